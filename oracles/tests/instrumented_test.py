"""LLVM 22 as `wavefuzz instrument` builds it. WF_LLVM_SOURCE names its source, which the tests copy and edit."""
import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile

from support import ENGINES, ROOT, WAVEFUZZ, Test, main

SOURCE = pathlib.Path(os.environ.get("WF_LLVM_SOURCE", "/no/WF_LLVM_SOURCE/is/set"))
TARGET = "llvm/lib/Target/AMDGPU"
ENCODER = f"{TARGET}/MCTargetDesc/AMDGPUMCCodeEmitter.cpp"
WORK = tempfile.TemporaryDirectory()
CHECKOUT, CLEAN, EDITED = (pathlib.Path(WORK.name, name) for name in ("checkout", "clean", "edited"))

# A wrong value, a line that nothing reaches, and undefined behaviour in every case.
EDITS = [("    return 246;", "    return 247;"),
         ("  uint64_t RegEnc = 0;", "  uint64_t RegEnc = 1 - 1;"),
         ("  int Opcode = MI.getOpcode();", "  int Opcode = MI.getOpcode(); volatile int Most = 0x7fffffff; Most = Most + 1;")]


def instrument():
    subprocess.run([WAVEFUZZ, "instrument", CHECKOUT, "--with", "llvm:22", "-o", EDITED], check=True)
    return (EDITED / "build.log").read_text()


def setUpModule():
    global rebuild_log, patch
    for part in "cmake", TARGET, "llvm/tools/llvm-mc":
        shutil.copytree(SOURCE / part, CHECKOUT / part)
    instrument()
    shutil.copytree(EDITED / "bin", CLEAN / "bin", symlinks=True)
    text = (CHECKOUT / ENCODER).read_text()
    for old, new in EDITS:
        start = text.index("static uint32_t getLit64Encoding")
        text = text[:start] + text[start:].replace(old, new, 1)
    (CHECKOUT / ENCODER).write_text(text)
    rebuild_log = instrument()
    patch = subprocess.run(["diff", "-u", SOURCE / ENCODER, ENCODER], cwd=CHECKOUT, capture_output=True, text=True).stdout


def line_of(text):
    return 1 + next(number for number, line in enumerate((CHECKOUT / ENCODER).read_text().splitlines()) if text in line)


def places(finding):
    return [(pathlib.Path(each["file"]).name, each["line"]) for each in finding["location"]]


class Instrumented(Test):
    def sweep(self, subject, cpu, only, depth, *more, status=1):
        return self.wavefuzz("sweep", "--subject", f"llvm:{subject}", "--cpu", cpu, "--only", only, "--depth", depth, "--jobs", 2, "--out", "out", *more, status=status)

    def test_a_crash_blames_its_case_in_any_batch(self):
        requests = [("asm", "gfx950", "-", line) for line in ("s_nop 1", "v_alignbit_b32 v4, v8, v12, off", "s_nope")]
        requests += [("dis", "gfx900", "-", code) for code in ("ff02007e", "000081bf", "ff02007e")]
        replies = self.ask(f"llvm:{CLEAN}", requests)
        self.assertEqual([reply[0] for reply in replies], ["ok", "crash", "reject", "crash", "ok", "crash"])
        self.assertRegex(replies[1][2], r"Assertion .*AMDGPUAsmParser.cpp:1023.*\[in AMDGPUOperand::getModifiers < ")
        self.assertIn("runtime error: reference binding to null pointer", replies[3][2])
        self.assertEqual(replies, [self.ask(f"llvm:{CLEAN}", [each])[0] for each in requests])

    def test_the_sweep_finds_what_only_assertions_show(self):
        for cpu, only, place in (("gfx950", "v_alignbit_b32", ("AMDGPUAsmParser.cpp", 1023)), ("gfx1250", "v_wmma_f32_16x16x128_f8f6f4", ("AMDGPUBaseInfo.cpp", 616)),
                                 ("gfx1200", "image_sample_l", ("AMDGPUDisassembler.cpp", 274)), ("gfx950", "v_mfma_f32_16x16x1_4b_f32", ("AMDGPUMCCodeEmitter.cpp", 562))):
            with self.subTest(only):
                shutil.rmtree(self.dir / "out", ignore_errors=True)
                self.sweep(CLEAN, cpu, only, "brief")
                self.assertTrue(any(place in places(each)[:2] for each in self.findings() if each["kind"] == "crash"))

    def test_each_failed_check_in_the_manual_fails_there(self):
        rows = re.findall(r"^\| (\w+):(\d+) \| (gfx\w+) \| `(.*?)` \|", (ROOT / "docs/llvm-faults.md").read_text(), re.M)
        self.assertGreater(len(rows), 15)
        self.write("rows.tsv", "".join(f"{'asm' if ' ' in case else 'dis'}\t{cpu}\t-\t{case}\n" for _, _, cpu, case in rows))
        self.wavefuzz("replay", "--subject", f"llvm:{CLEAN}", "--out", "out", "rows.tsv", status=1)
        found = {place for each in self.findings() for place in places(each)[:2]}
        self.assertEqual({(f"AMDGPU{file}.cpp", int(line)) for file, line, _, _ in rows} - found, set())

    def test_a_build_with_only_edges_has_lines_and_stacks(self):
        """That is what LLVM_USE_SANITIZE_COVERAGE gives."""
        shutil.copytree(CLEAN, self.dir / "edges", symlinks=True)
        self.run_program("llvm-objcopy-22", "--remove-section=__llvm_covfun", "edges/bin/llvm-mc")
        self.wavefuzz("replay", "--subject", "llvm:./edges", "--cpu", "gfx900", "--text", "s_nop alignto(1)", "--out", "out", status=1)
        self.assertEqual(places(self.findings()[0])[0], ("AMDGPUMCExpr.cpp", 169))
        parser = self.summary()["subject_coverage"][f"{TARGET}/AsmParser/AMDGPUAsmParser.cpp"]
        self.assertTrue(100 < parser["reached"] < parser["lines"] / 2)

    def test_a_hang_has_its_stack(self):
        self.write("row.tsv", "asm\tgfx1030\t-\timage_load v0, [16\\x8a\n")
        self.wavefuzz("replay", "--subject", f"llvm:{CLEAN}", "--timeout", 0.3, "--out", "out", "row.tsv", status=1)
        self.assertIn("AMDGPUAsmParser::parseInstruction", [each["function"] for each in self.findings()[0]["location"]])

    def test_an_edit_compiles_one_file(self):
        self.assertEqual((rebuild_log.count("Building CXX"), rebuild_log.count("] Generating")), (1, 0))

    def test_a_wrong_answer_is_located(self):
        self.wavefuzz("replay", "--subject", f"llvm:{EDITED}", "--cpu", "gfx900", "--text", "v_add_f64 v[2:3], 4.0, v[4:5]", "--out", "out", status=1)
        (finding,) = [each for each in self.findings() if each["kind"] != "crash"]
        self.assertIn("getLit64Encoding", [each["function"] for each in finding["location"][:3]])

    def test_a_report_in_every_case_is_one_finding(self):
        self.sweep(EDITED, "gfx900", "s_nop,s_mov_b32,v_mov_b32", "opcodes")
        crashes = [each for each in self.findings() if each["kind"] == "crash"]
        self.assertEqual({places(each)[0] for each in crashes}, {("AMDGPUMCCodeEmitter.cpp", line_of("volatile int Most"))})
        self.assertEqual({opcode for each in crashes for opcode in each["opcodes"]}, {"s_nop"})
        self.assertGreater(self.summary()["verdicts"]["agree"], 5)

    def test_no_filter_hides_that_report(self):
        self.sweep(EDITED, "gfx900", "s_mov_b32", "opcodes")
        self.assertEqual({opcode for each in self.findings() if each["kind"] == "crash" for opcode in each["opcodes"]}, {"s_nop"})

    def test_a_patch_that_was_not_built_is_refused(self):
        other = self.write("other.diff", patch.replace("return 247", "return 248"))
        self.assertIn("run `wavefuzz instrument` again", self.sweep(EDITED, "gfx900", "s_nop", "opcodes", "--patch", other, status=2).stderr)

    def test_a_build_that_fails_leaves_no_program(self):
        text = (CHECKOUT / ENCODER).read_text()
        self.addCleanup(instrument)
        self.addCleanup((CHECKOUT / ENCODER).write_text, text)
        (CHECKOUT / ENCODER).write_text("#include <missing.h>\n" + text)
        self.wavefuzz("instrument", CHECKOUT, "--with", "llvm:22", "-o", EDITED, status=3)
        self.assertIn("there is no program", self.sweep(EDITED, "gfx900", "s_nop", "opcodes", status=3).stderr)

    def test_diff_names_the_changed_lines_that_it_has_not_reached(self):
        words = "diff", f"llvm:{CLEAN}", f"llvm:{EDITED}", "--cpu", "gfx900", "--only", "s_mov_b32", "--depth", "opcodes", "--format", "json"
        reach = json.loads(self.wavefuzz(*words, "--patch", self.write("edit.diff", patch), status=1).stdout)["patch"]
        self.assertEqual((reach["lines"], reach["reached"]), (3, 1))
        self.assertIn({"file": ENCODER, "line": line_of("1 - 1"), "function": "AMDGPUMCCodeEmitter::getSDWASrcEncoding"}, reach["missed"])

    def test_each_engine_keeps_what_takes_new_edges(self):
        for engine in ENGINES:
            with self.subTest(engine):
                self.wavefuzz("fuzz", "--subject", f"llvm:{CLEAN}", "--cpu", "gfx803", "--engine", engine, "--only", "SOP1,SOP2", "--valid-only", "--depth", "opcodes",
                              "--cases", 4000, "--seed", 1, "--out", engine, status=None)
                corpus = self.dir / engine / "corpus/text"
                discovered = {path.read_bytes() for path in corpus.glob("edge-*")}
                kept_by_engine = {path.read_bytes() for path in corpus.iterdir() if not path.name.startswith("edge-")}
                self.assertGreater(len(discovered & kept_by_engine), 20)
                parser = self.summary(engine)["subject_coverage"][f"{TARGET}/AsmParser/AMDGPUAsmParser.cpp"]
                self.assertGreater(parser["reached"], 0.15 * parser["lines"])


main(needs=["llvm-config-22", "clang-22", f"{SOURCE}/{TARGET}/CMakeLists.txt"])
