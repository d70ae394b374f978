"""Campaigns on the real engines; and planted faults, which show that the checks can fail."""
import ctypes
import os
import pty
import shutil
import signal
import subprocess

from support import BUILD, ENGINES, PLANTED, ROOT, WAVEFUZZ, Test, main


def faulty(name):
    return BUILD / "faulty" / name / "wavefuzz"


class Campaigns(Test):
    def test_live_llvm_is_asked_every_case(self):
        self.wavefuzz("fuzz", "--cpu", "gfx900", "--against", "llvm:22", "--time", 3, "--out", "out", status=None)
        self.assertEqual(self.summary()["verdicts"]["unrecorded"], 0)
        self.assertGreater(self.summary()["compared"], 1000)

    def test_minimising_a_large_corpus_leaves_time_for_the_search_and_drops_nothing_when_cut_off(self):
        """The plug-in never loads in the harness that minimises."""
        self.write("slow.c", (ROOT / "docs/examples/plugin.c").read_text() + """
            #include <string.h>
            #include <unistd.h>
            __attribute__((constructor)) static void stall(int count, char **words) {
              if (count > 1 && !strcmp(words[1], "-merge=1")) pause();
            }""")
        self.run_program("clang", "-fsanitize=fuzzer-no-link", "-shared", "-fPIC", f"-I{ROOT}/oracles", "slow.c", "-o", "slow.so")
        self.wavefuzz("fuzz", "--cpu", "gfx900", "--time", 1, "--out", "out")
        header = next(self.dir.glob("out/corpus/bytes/*")).read_bytes()[:4]
        xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
        xxh3.restype, xxh3.argtypes = ctypes.c_uint64, (ctypes.c_char_p, ctypes.c_size_t)
        inputs = {self.dir / f"out/corpus/bytes/{xxh3(each, len(each)):016x}": each for each in (header + n.to_bytes(4, "little") for n in range(6100))}
        for path, each in inputs.items():
            path.write_bytes(each)
        self.wavefuzz("fuzz", "--subject", "plugin:./slow.so", "--cpu", "gfx900", "--time", 4, "--out", "out", status=None)
        self.assertGreater(self.summary()["compared"], 0)
        self.assertEqual(sum(path.exists() for path in inputs), len(inputs))

    def test_a_terminal_shows_progress_and_ctrl_c_gives_the_summary(self):
        ours, theirs = pty.openpty()
        with subprocess.Popen([WAVEFUZZ, "fuzz", "--cpu", "gfx900", "--time", "0", "--out", self.dir / "out"],
                              stdout=subprocess.PIPE, stderr=theirs, text=True) as run:
            os.close(theirs)
            self.assertRegex(os.read(ours, 200).decode(), r"\r\d+ s  \d+ cases")
            self.assertIn("another run", self.wavefuzz("fuzz", "--out", "out", status=2).stderr)
            run.send_signal(signal.SIGINT)
            self.assertIn("No findings", run.communicate(timeout=60)[0])
        os.close(ours)
        self.assertEqual((run.returncode, self.processes_here()), (0, []))

    def test_the_harnesses_run_directly(self):
        for harness, seeds in ("bytes", "bytes"), ("text", "text"), ("source", "text"):
            (self.dir / harness).mkdir()
            self.run_program(BUILD / f"wavefuzz-{harness}-libfuzzer", "-seed=1", "-runs=2000", "-max_len=200", harness, ROOT / "seeds" / seeds)
            self.assertTrue(any((self.dir / harness).iterdir()))
            self.run_program(BUILD / f"wavefuzz-{harness}-afl", ROOT / "seeds" / seeds / "gfx900")


class PlantedFaults(Test):
    def search(self, name, engine):
        """With the core as its own reference, only the engine and the laws can find anything."""
        printed = self.run_program(faulty(name), "fuzz", "--cpu", "gfx900", "--against", "builtin", "--engine", engine, "--time", 12,
                                   "--out", engine, status=1).stdout
        self.assertIn("Checked 0 recorded cases", printed)
        return self.findings(engine)

    def test_a_fault_in_the_encoder_breaks_a_law(self):
        self.write("input", b"B1\xc1\x02" + bytes.fromhex("01050a03"))
        direct = self.run_program(faulty("encoder").parent / "wavefuzz-bytes-libfuzzer", "input", status=77)
        self.assertIn("the Bytes law is broken by this case:\ndis\tgfx900\t-\t01050a03", direct.stderr)
        for engine in ENGINES:
            with self.subTest(engine):
                (finding,) = [each for each in self.search("encoder", engine) if each["verb"] == "dis"]
                self.assertEqual(finding["kind"], "roundtrip")
                self.assertIn("Bytes law", finding["title"])
                self.assertGreater(finding["count"], 1, "the run went on")
                self.reproduce(finding, faulty("encoder"))
                self.reproduce(finding, status=0)

    def test_for_another_subject_only_the_start_of_an_input_goes_through_the_laws(self):
        self.write("input", b"B1\xc1\x02" + bytes.fromhex("000080bf" * 3 + "01050a03"))
        for law_bytes, status in ("", 77), ("17", 77), ("16", 0):
            self.run_program(faulty("encoder").parent / "wavefuzz-bytes-libfuzzer", "input", status=status, env={"WAVEFUZZ_LAW_BYTES": law_bytes})
        for subject, law_bytes in ("builtin", ""), (PLANTED, "192"):
            self.run_program("strace", "-f", "-v", "-s", 99, "-e", "trace=execve", "-o", "trace", WAVEFUZZ, "fuzz", "--subject", subject, "--against", "builtin",
                             "--cpu", "gfx900", "--search", "aimed", "--cases", 1, "--jobs", 1)
            self.assertIn(f'"WAVEFUZZ_LAW_BYTES={law_bytes}"', (self.dir / "trace").read_text())

    def test_a_fault_in_both_directions_passes_the_laws_but_not_the_recordings(self):
        self.run_program(faulty("tables"), "replay", "--against", "builtin", ROOT / "oracles/recorded/gfx900.tsv.zst")
        for program in BUILD.glob("wavefuzz-*-libfuzzer"):
            shutil.copy(program, faulty("tables").parent)
        self.run_program(faulty("tables"), "fuzz", "--cpu", "gfx900", "--time", 1, "--out", "out", status=1, env={"PATH": ""})
        findings = self.findings()
        self.assertEqual({each["verb"] for each in findings if each["kind"] == "meaning"}, {"dis", "asm"})
        for finding in findings:
            self.assertRegex(finding["title"], "v_(sub|mul)_f32")
            self.reproduce(finding, faulty("tables"))
            self.reproduce(finding, status=0)

    def test_a_sanitizer_report_becomes_a_finding(self):
        for engine in ENGINES:
            with self.subTest(engine):
                finding = self.search("printer", engine)[0]
                self.assertEqual(finding["kind"], "crash")
                self.assertIn("in planted_overrun", finding["title"])
                self.assertIn("AddressSanitizer", (self.dir / engine / "findings" / finding["id"] / "report.txt").read_text())
                self.reproduce(finding, faulty("printer"))
                self.reproduce(finding, status=0)


main(needs=["llvm-mc-22"])
