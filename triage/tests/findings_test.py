"""One fault gives one finding, under an id that does not depend on how it was found."""
import random
import shutil
import sys

import planted
from support import BUILD, ENGINES, PLANTED, ROOT, WAVEFUZZ, Test, edited, main, with_faults

# It crashes on a branch if it has seen a barrier, or in the one process that finds the file `once`.
UNSTEADY = r"""
import os, sys
print("wavefuzz-pipe 1\tunsteady\t0", flush=True)
seen = False
for line in sys.stdin:
    code = line.split("\t")[3].strip()
    seen |= code == "00008abf"
    if code == "010082bf" and seen: os.abort()
    if code == "020082bf" and os.path.exists("once"): os.remove("once"); os.abort()
    print(f"ok\t{code[:8]}\t", flush=True)
"""

# It gives the fields of SOP2. It has the sources the wrong way round, and one register for the pair of s_and_b64.
FIELDS = r"""
import sys
print("wavefuzz-pipe 1\tfields\t0", flush=True)
for line in sys.stdin:
    verb, _, _, code = line.split("\t")
    given = bytes.fromhex(code) if verb == "dis" else b""
    if len(given) < 4 or given[3] >> 6 != 2 or given[3] >> 4 == 0xB:
        print("unsupported\t-\t", flush=True)
        continue
    opcode, sdst = (given[3] << 1 | given[2] >> 7) & 0x7F, given[2] & 0x7F
    register = f"s{sdst}" if opcode == 13 and sdst < 102 else sdst
    print(f"ok\t{given[:8 if 255 in given[:2] else 4].hex()}\tsdst={register} ssrc0={given[1]} ssrc1={given[0]}", flush=True)
"""


class Findings(Test):
    def test_a_fault_that_only_a_case_file_shows_is_not_flaky(self):
        contested = self.write("case.tsv", "dis gfx1030 - 040082d508010000 ok 040082d508010000 v_readfirstlane_b32_e64 s4, v8\n")
        self.wavefuzz("replay", "--subject", edited("s/^ok\t040082d5.*/reject\t-\t/"), contested, "--out", "out", status=1)
        self.assertEqual([each["repeats"] for each in self.findings()], ["always"])

    def test_a_swept_case_that_the_filter_takes_for_another_opcodes_is_not_flaky(self):
        self.run_program("cc", "-shared", "-fPIC", f"-I{ROOT}/oracles", ROOT / "docs/examples/plugin.c", "-o", "example.so")
        self.wavefuzz("sweep", "--subject", "plugin:./example.so", "--cpu", "gfx900", "--only", "s_cmp_eq_i32", "--depth", "broad", "--jobs", 1, "--out", "out", status=1)
        self.assertEqual({each["repeats"] for each in self.findings()}, {"always"})

    def test_a_tools_own_recording_does_not_move_the_blame_to_its_assembler(self):
        subject = edited("/^ok\t0c100888/s/s_xor/s_xnor/")
        self.wavefuzz("record", "--subject", subject, "--cpu", "gfx900", "--only", "s_xor_b32", "--depth", "opcodes", "-o", "own.tsv")
        self.wavefuzz("replay", "--subject", subject, "own.tsv", "--out", "out", status=1)
        self.assertEqual([each["title"] for each in self.findings()], ["disassembler reads s_xor_b32 as s_xnor_b32"])

    def test_five_faults_at_a_time_give_five_findings(self):
        for names in (["crash-format", "lossy-everywhere", "rejects-opcodes", "length-literal", "meaning-swap"],
                      ["accepts-opcodes", "garbled-format", "meaning-opcode", "rejects-assembler", "lossy-format"]):
            found, others = planted.search(names, self.dir / names[0], "--cases", 150000, "--seed", 1, "--jobs", 1)
            self.assertEqual({name: [each["kind"] for each in found[name]] for name in names}, {name: [planted.KINDS[name]] for name in names})
            self.assertEqual(others, [])
            for (finding,) in found.values():
                self.reproduce(finding, env=with_faults(*names))
                self.reproduce(finding, status=0)

    def test_an_id_does_not_depend_on_the_case_or_the_gpu(self):
        ids = set()
        for cpu, line in ("gfx900", "v_add_f32_e64 v1, s2, v3 clamp"), ("gfx900", "v_fma_f64 v[2:3], -v[8:9], 1.0, s[4:5] clamp"), ("gfx1030", "v_sin_f32_e64 v7, |v9| clamp"):
            code = self.ask("builtin", [("asm", cpu, "-", line)])[0][1]
            self.wavefuzz("replay", "--subject", PLANTED, "--cpu", cpu, "--hex", code, "--out", code, status=1, env=with_faults("lossy-everywhere"))
            (finding,) = self.findings(code)
            self.assertRegex(finding["title"], "^disassembler drops 'clamp' in ")
            self.assertGreater(len(finding["opcodes"]), 300)
            ids.add(finding["id"])
        self.assertEqual(len(ids), 1)

    def test_one_finding_lists_every_gpu(self):
        self.wavefuzz("fuzz", "--subject", PLANTED, "--cpu", "gfx803,gfx900", "--only", "SOP2", "--cases", 5000, "--out", "out", status=1, env=with_faults("meaning-opcode"))
        self.assertEqual([(each["gpus"], each["opcodes"]) for each in self.findings()], [(["gfx803", "gfx900"], ["s_xor_b32"])])

    def test_a_wrong_width_and_swapped_sources_are_two_findings(self):
        self.wavefuzz("fuzz", "--subject", f"pipe:{sys.executable} {self.write('fields.py', FIELDS)}", "--cpu", "gfx900", "--valid-only", "--only", "SOP2", "--omit", "literal",
                      "--cases", 5000, "--seed", 1, "--jobs", 1, "--out", "out", status=1)
        self.assertEqual(sorted((each["fields"], each["family"] == each["id"]) for each in self.findings()), [(["sdst"], True), (["ssrc0", "ssrc1"], True)])

    def test_bits_that_have_no_spelling_are_no_fault_of_a_subject(self):
        self.write("cases.tsv", "dis\tgfx1100\t-real-true16\t08197667\ndis\tgfx1030\t-\t040020cc0819fe03ffffff7f\ndis\tgfx900\t-\t010080bf\n")
        self.wavefuzz("replay", "--subject", PLANTED, "cases.tsv", env=with_faults("spelling"))

    def unsteady(self, *codes):
        self.write("cases.tsv", "".join(f"dis\tgfx900\t-\t{code}\n" for code in codes))
        self.wavefuzz("replay", "--subject", f"pipe:{sys.executable} {self.write('unsteady.py', UNSTEADY)}", "--out", "out", "cases.tsv", status=1)
        (finding,) = self.findings()
        return finding

    def test_a_crash_that_needs_an_earlier_case_is_marked_and_reproduces(self):
        finding = self.unsteady("000080bf", "00008abf", "010080bf", "020080bf", "010082bf")
        self.assertEqual((finding["repeats"], finding["earlier"]), ("needs-earlier-cases", "dis\tgfx900\t-\t00008abf\n"))
        self.reproduce(finding)

    def test_a_crash_that_does_not_repeat_is_marked(self):
        self.write("once", "")
        self.assertEqual(self.unsteady("020082bf")["repeats"], "flaky")


class CrashFiles(Test):
    def test_files_of_both_engines_give_one_finding_for_each_cause(self):
        chance, faulty = random.Random(1), set()
        for at in range(300):
            faulty.add(source := chance.randrange(100))
            noise = b"".join(bytes([chance.randrange(100), 0, 0x80, 0xBF]) for _ in range(chance.randrange(6)))
            self.write(f"found/crash-{at}" if at % 2 else f"found/default/crashes/id:{at:06},sig:06", b"B1\xc1\x02" + noise + bytes([source, 5, 0x0A, 3]))
        self.write("found/default/crashes/README.txt", "Command line used to find this crash:\n")
        self.run_program(BUILD / "faulty/encoder/wavefuzz", "triage", "--against", "builtin", "--out", "out", "found", status=1)
        (finding,) = self.findings()
        self.assertEqual((finding["kind"], len(finding["input"])), ("roundtrip", 8))
        self.assertEqual(finding["count"], len(faulty))
        self.wavefuzz("triage", "--against", "builtin", "found")

    def test_operands_that_are_lost_under_other_conditions_are_two_families(self):
        subject = f"pipe:{WAVEFUZZ} serve --subject plugin:{BUILD}/effect-mutants.so | sed -u -E 's/ ssrc0=\\S+//; s/ ssrc1=m0//'"
        self.wavefuzz("sweep", "--subject", subject, "--cpu", "gfx900", "--only", "s_xor_b32", "--canonical", "--depth", "broad", "--out", "out", status=1)
        lost = {field: {each["family"] for each in self.findings() if f"{field} is not given" in each["signature"]} for field in ("ssrc0", "ssrc1")}
        self.assertTrue(lost["ssrc0"] and lost["ssrc1"] and lost["ssrc0"].isdisjoint(lost["ssrc1"]), lost)

    def test_a_missing_literal_is_no_condition_of_accepting_invalid_bytes(self):
        subject = f"pipe:sed -u -E 's/^(dis\\t.*\\t..03)fdbe/\\188be/' | {WAVEFUZZ} serve | sed -u -E 's/^(ok\\t..03)88be/\\1fdbe/'"
        self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx700", "--hex", "0c03fdbe", "--out", "out", status=1)
        self.assertNotIn("ssrc0", self.findings()[0]["signature"])

    def test_a_frame_of_a_template_is_named_without_its_return_type(self):
        self.write("report", "#0 0x1 in std::pair<Unit, int> decode<Unit>(int) a.cpp:1\n#1 0x2 in main a.cpp:2\n")
        subject = "pipe:printf 'wavefuzz-pipe 1\\tt\\t0\\n'; read line; cat report >&2; exit 1"
        self.assertIn("[in decode<Unit> < main]", self.ask(subject, [("dis", "gfx900", "-", "000080bf")])[0][2])

    def test_a_sanitizer_report_is_grouped_by_its_stack(self):
        program = BUILD / "faulty/printer/wavefuzz"
        self.run_program(program.parent / f"wavefuzz-bytes-{ENGINES[0]}", "-seed=1", "-runs=2000000", status=None)
        (crash,) = self.dir.glob("crash-*")
        for at in range(20):
            shutil.copy(crash, self.write(f"found/{at}", ""))
        self.run_program(program, "triage", "--against", "builtin", "--out", "out", "found", status=1)
        (finding,) = self.findings()
        self.assertIn("in planted_overrun", finding["title"])

    def test_another_kind_of_file_is_refused(self):
        self.assertIn("crashed between inputs", self.wavefuzz("triage", self.write("crash-da39", ""), status=3).stderr)
        self.assertIn("notes is not an input", self.wavefuzz("triage", self.write("notes", "hello"), status=2).stderr)


main()
