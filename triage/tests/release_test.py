"""What users stored with releases 0.1 and 0.2 opens whole. Those releases wrote the files in release-0.1/ and release-0.2/."""
import re
import shutil

from support import ROOT, Test, edited, main, with_product_on_path

FAULTS = "s/\\ts_xor_b32 /\\ts_xnor_b32 /;/\\ts_cmp_eq_i32/s/ 0\\.5$/ 1.0/"
REASONS = {"s_xor_b32": "waits for the new tables", "s_cmp_eq_i32": "the printer's table of constants"}
COMMENTED = "# Seen in the nightly run.\nreason: waits for the\n    new tables\n"
MARKED = """\
# wavefuzz-baseline 2

finding: 0dd87f43826e disassembler prints 'aN/*Invalid' in ds_add_u32, which the assembler refuses, when certain unused bits are set
signature: dis unassemblable; prints 'a$/*Invalid' for a word; valid; when other=some; in ds_add_u32
kind: unassemblable
case: dis gfx900 - 000000da04080000
answer: ok 000000da04080000 ds_add_u32 v4, a8/*Invalid register, operand has 'VGPR_32' register class*/
fields: other
gpus: gfx900
modes: wave64
opcodes: ds_add_u32
forms: plain
reason: mine
"""
SWEEP = "sweep", "--cpu", "gfx900", "--only", "s_xor_b32,s_cmp_eq_i32", "--depth", "broad", "--jobs", 1


class Release:
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / f"triage/tests/release-{self.release}", self.dir, dirs_exist_ok=True)
        self.stored = {each["id"]: each["count"] for each in self.findings("run")}

    def reasons(self, folder):
        return {each["opcodes"][0]: each["reason"] for each in self.findings(folder) if each["status"] == "known"}

    def test_a_baseline_gates_as_it_is(self):
        self.wavefuzz("replay", "--subject", edited(FAULTS), "--baseline", "known.txt", "--out", "out")
        self.assertEqual(self.reasons("out"), REASONS)
        self.wavefuzz(*SWEEP, "--subject", edited(FAULTS), "--baseline", "known.txt", "--out", "swept")
        self.assertEqual(self.reasons("swept"), REASONS)
        self.assertIn("no longer", self.wavefuzz("replay", "--subject", edited(""), "--baseline", "known.txt", status=1).stdout)

    def test_a_sweep_gives_a_baseline_its_rows_and_leaves_what_people_wrote(self):
        self.wavefuzz(*SWEEP, "--subject", edited(FAULTS), "--out", "out", status=1)
        self.wavefuzz("baseline", "known.txt", "out")
        text = (self.dir / "known.txt").read_text()
        self.assertEqual(re.findall(r"(?m)^finding: (\w+)", text), re.findall(r"(?m)^finding: (\w+)", (ROOT / f"triage/tests/release-{self.release}/known.txt").read_text()))
        self.assertIn(COMMENTED, text)
        self.assertNotIn("opcodes:", text)
        self.wavefuzz(*SWEEP, "--subject", edited(FAULTS), "--baseline", "known.txt", "--out", "again")
        self.assertEqual(self.reasons("again"), REASONS)
        self.wavefuzz(*SWEEP, "--subject", edited(FAULTS + ";/\\ts_cmp_eq_i32/s/ -16$/ 16/"), "--baseline", "known.txt", "--out", "worse", status=1)

    def test_an_output_folder_is_reported_merged_and_held_against_its_baseline(self):
        for name in "text", "html", "json", "junit", "markdown":
            self.assertRegex(self.wavefuzz("report", "run", "--format", name, "--baseline", "known.txt").stdout, "s_xor_b32(: it becomes| as) s_xnor_b32")
        self.wavefuzz("merge", "--out", "out", "run", status=1)
        self.assertEqual({each["id"]: each["count"] for each in self.findings()}, self.stored)
        self.assertEqual(self.summary()["cases"], self.summary("run")["cases"])
        for finding in self.findings("run"):
            self.reproduce(finding)

    def test_an_output_folder_makes_a_baseline(self):
        self.wavefuzz("baseline", "made.txt", "run")
        self.wavefuzz("report", "run", "--baseline", "made.txt")
        self.wavefuzz("replay", "--subject", edited(FAULTS), "--baseline", "made.txt")

    def test_a_search_goes_on_in_an_output_folder(self):
        corpus, subject = set(self.dir.glob("run/corpus/bytes/*")), self.findings("run")[0]["subject"]
        self.wavefuzz("fuzz", "--subject", subject, "--cpu", "gfx900", "--only", "s_xor_b32,s_cmp_eq_i32", "--cases", 300, "--seed", 1, "--out", "run",
                      status=1, env=with_product_on_path())
        self.assertLessEqual(set(self.stored), {each["id"] for each in self.findings("run") if each["status"] == "new"})
        self.assertLessEqual(corpus, set(self.dir.glob("run/corpus/bytes/*")))


class First(Release, Test):
    release = "0.1"

    def test_a_corpus_and_a_recording_replay(self):
        self.assertIn("2 cases", self.wavefuzz("replay", "--against", "builtin", "run/corpus").stdout)
        self.assertIn("52 compared", self.wavefuzz("replay", "gfx900.tsv.zst").stdout)
        self.wavefuzz("replay", "--subject", edited(FAULTS), "gfx900.tsv.zst", status=1)


class Second(Release, Test):
    release = "0.2"

    def test_an_entry_for_what_llvm_marks_as_invalid_keeps_its_case_and_reason(self):
        self.write("marked.txt", MARKED)
        sweep = "sweep", "--subject", "llvm:22", "--cpu", "gfx900", "--only", "ds_add_u32", "--depth", "broad", "--jobs", 1
        self.wavefuzz(*sweep, "--out", "out", status=1)
        self.wavefuzz("baseline", "marked.txt", "out")
        self.wavefuzz(*sweep, "--baseline", "marked.txt", "--out", "again")
        self.wavefuzz("replay", "--subject", "llvm:22", "--baseline", "marked.txt", "--out", "own")
        self.assertIn("mine", [each["reason"] for each in self.findings("own")])

    def test_an_entry_whose_case_has_gone_to_another_can_be_pruned(self):
        self.write("marked.txt", MARKED.replace("ds_add_u32 v4, a8", "ds_add_u32 v5, a8"))
        replay = "replay", "--subject", "llvm:22", "--baseline", "marked.txt", "--out"
        self.wavefuzz(*replay, "changed", status=1)
        self.wavefuzz("baseline", "marked.txt", "changed")
        self.assertIn("no longer", self.wavefuzz(*replay, "stale", status=1).stdout)
        self.wavefuzz("baseline", "--prune", "marked.txt", "stale")
        self.wavefuzz(*replay, "pruned")

    def test_a_fault_outside_a_signature_does_not_pass(self):
        self.wavefuzz(*SWEEP, "--subject", edited(FAULTS + ";/\\ts_cmp_eq_i32/s/ -16$/ 16/"), "--baseline", "known.txt", "--out", "out", status=3)
        self.assertEqual([each["signature"] for each in self.findings() if each["status"] == "similar"], ["dis meaning; ssrc1 is read as 16; valid; when ssrc1=-16; in s_cmp_eq_i32"])


main()
