"""What users stored with releases 0.1 and 0.2 opens whole. Those releases wrote the files in release-0.1/ and release-0.2/."""
import re
import shutil

from support import ROOT, Test, edited, main, with_product_on_path

FAULTS = "s/\\ts_xor_b32 /\\ts_xnor_b32 /;/\\ts_cmp_eq_i32/s/ 0\\.5$/ 1.0/"
REASONS = {"s_xor_b32": "waits for the new tables", "s_cmp_eq_i32": "the printer's table of constants"}
COMMENTED = "# Seen in the nightly run.\nreason: waits for the\n    new tables\n"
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
        self.assertIn("To extend the baseline", self.wavefuzz(*SWEEP, "--subject", edited(FAULTS), "--baseline", "made.txt", "--out", "out", status=3).stderr)

    def test_a_search_goes_on_in_an_output_folder(self):
        corpus, subject = set(self.dir.glob("run/corpus/bytes/*")), self.findings("run")[0]["subject"]
        self.wavefuzz("fuzz", "--subject", subject, "--cpu", "gfx900", "--only", "s_xor_b32,s_cmp_eq_i32", "--cases", 300, "--seed", 1, "--out", "run",
                      status=1, env=with_product_on_path())
        self.assertLessEqual(set(self.stored), {each["id"] for each in self.findings("run") if each["status"] == "new"})
        self.assertLessEqual(corpus, set(self.dir.glob("run/corpus/bytes/*")))


class First(Release, Test):
    release = "0.1"

    def test_an_entry_accepts_only_the_answer_that_its_title_tells(self):
        others = FAULTS.replace("s_xnor", "s_nand"), FAULTS.replace(" 1.0", " 2.0"), FAULTS + ";s/\\ts_xnor_b32 s8/\\ts_xnor_b32 s9/"
        for at, faults in enumerate(others):
            with self.subTest(faults):
                self.wavefuzz("replay", "--subject", edited(faults), "--baseline", "known.txt", "--out", at, status=1)
                self.assertIn("changed", {each["status"] for each in self.findings(str(at))})

    def test_nor_does_another_case_pass_with_another_answer(self):
        case = "replay", "--cpu", "gfx900", "--hex", "09f000bf", "--baseline", "known.txt", "--subject"
        self.wavefuzz(*case, edited(FAULTS))
        self.wavefuzz(*case, edited(FAULTS + ";s/ s9, 1.0$/ s9, 2.0/"), status=3)

    def test_nor_does_a_finding_of_an_old_folder(self):
        baseline = self.dir / "known.txt"
        baseline.write_text(baseline.read_text().replace("is 0xf2 instead", "is 0xf4 instead"))
        self.wavefuzz("report", "run", "--baseline", "known.txt", status=1)

    def test_an_entry_accepts_only_the_loss_of_the_bits_that_it_names(self):
        self.write("lost.txt", "finding: a ds_read_b32: offset (bit 0) is left out\nkind: lossy\ncase: dis gfx900 - 03006cd801000002\nfields: offset\n")
        for offset, status in (2, 0), (1, 1), (0, 1):
            self.wavefuzz("replay", "--subject", edited(f"s/offset:3/offset:{offset}/"), "--baseline", "lost.txt", status=status)

    def test_a_corpus_and_a_recording_replay(self):
        self.assertIn("2 cases", self.wavefuzz("replay", "--against", "builtin", "run/corpus").stdout)
        self.assertIn("52 compared", self.wavefuzz("replay", "gfx900.tsv.zst").stdout)
        self.wavefuzz("replay", "--subject", edited(FAULTS), "gfx900.tsv.zst", status=1)


class Second(Release, Test):
    release = "0.2"

    def test_a_fault_that_is_now_told_in_other_terms_is_not_new(self):
        self.write("lit.txt", "finding: a\nsignature: dis meaning; src0 becomes an inline constant; valid; in any\nkind: meaning\n"
                              "case: dis gfx900 - ff06087e01000000\nanswer: ok ff06087e01000000 v_cvt_i32_f64_e32 v4, 0x1\n")
        subject = edited("/^ok.*f64_e32/s/lit[(]0x1[)]$/0x1/")
        self.wavefuzz("sweep", "--cpu", "gfx900", "--only", "v_cvt_i32_f64,v_ceil_f64", "--depth", "broad", "--subject", subject, "--baseline", "lit.txt", status=3)

    def test_a_fault_outside_a_signature_does_not_pass(self):
        self.wavefuzz(*SWEEP, "--subject", edited(FAULTS + ";/\\ts_cmp_eq_i32/s/ -16$/ 16/"), "--baseline", "known.txt", "--out", "out", status=3)
        self.assertEqual([each["signature"] for each in self.findings() if each["status"] == "similar"], ["dis meaning; ssrc1 is read as 16; valid; when ssrc1=-16; in s_cmp_eq_i32"])


main()
