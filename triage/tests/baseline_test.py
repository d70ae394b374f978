"""Known wrong answers keep CI green; new ones, changed ones, lost answers and rotten waivers do not."""
import itertools
import json
import re
import shutil
import subprocess

from support import ROOT, WAVEFUZZ, Test, edited, main, without

ONE = edited("s/\\ts_xor_b32 /\\ts_xnor_b32 /")
TWO = edited("s/\\ts_xor_b32 /\\ts_xnor_b32 /;s/\\ts_and_b32 /\\ts_nand_b32 /")
NARROW = edited("/\\ts_cmp_(eq|lg|gt)_i32/s/^ok\\t(\\w{8})\\w{8}/ok\\t\\1/")
WIDE = edited("/\\ts_cmp_.._i32/s/^ok\\t(\\w{8})\\w{8}/ok\\t\\1/")
SOUND = edited("")

# As the first release wrote them.
OLD_SUMMARY = {"format": 1, "subject": SOUND, "against": "builtin", "cases": 7, "compared": 7, "seconds": 0.5,
               "verdicts": {"meaning": 2, "agree": 5}, "findings": 1, "new_findings": 1}
OLD_FINDING = {"format": 1, "id": "0123456789ab", "kind": "meaning", "title": "s_xor_b32: an old title", "subject": ONE, "against": "builtin",
               "cpu": "gfx900", "features": "-", "verb": "dis", "input": "01020088", "count": 2, "reproduce": "wavefuzz replay --cpu gfx900 --hex 01020088"}


class Baselines(Test):
    def judge(self, subject, out, *words, cpu="gfx900", status=1):
        lines = "s_xor_b32 s0, s1, s2", "s_and_b32 s0, s1, s2", "s_cmp_eq_i32 s0, 0x1234"
        self.write("cases.tsv", "".join(f"dis\t{cpu}\t-\t{reply[1]}\n" for reply in self.ask("builtin", [("asm", cpu, "-", line) for line in lines])))
        return self.wavefuzz("replay", "--subject", subject, "--out", out, "cases.tsv", *words, status=status).stdout

    def accept(self, subject):
        self.judge(subject, "first")
        self.wavefuzz("baseline", "known.txt", "first")
        return self.dir / "known.txt"

    def test_known_findings_pass_and_new_ones_fail(self):
        self.accept(ONE)
        self.assertIn("1 finding, 0 new", self.judge(ONE, "same", "--baseline", "known.txt", status=0))
        self.judge(TWO, "more", "--baseline", "known.txt")
        self.assertEqual({each["opcodes"][0]: each["status"] for each in self.findings("more")}, {"s_xor_b32": "known", "s_and_b32": "new"})
        self.wavefuzz("report", "same", "--baseline", "known.txt")
        self.wavefuzz("report", "more", "--baseline", "known.txt", status=1)

    def test_a_fault_that_grows_fails(self):
        only = "--only", "s_cmp_*_i32"
        self.sweep(NARROW, "first", *only, status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        self.sweep(NARROW, "same", *only, "--baseline", "known.txt", status=0)
        self.assertIn("s_cmp_ge_i32", self.sweep(WIDE, "wider", *only, "--baseline", "known.txt", status=1))
        self.wavefuzz("baseline", "known.txt", "wider")
        self.sweep(WIDE, "widened", *only, "--baseline", "known.txt", status=0)

    def test_a_fault_that_follows_no_rule_is_held_to_its_values(self):
        def wrong_on(digits):
            return edited(f"/\\ts_movk_i32 s[0-9]+, 0x[0-9a-f]*[{digits}]0$/s/0$/1/")
        words = "sweep", "--cpu", "gfx900", "--only", "s_movk_i32", "--jobs", 1
        self.wavefuzz(*words, "--subject", wrong_on("c4"), "--out", "first", status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        for digits, status in ("c4", 0), ("4", 0), ("c48", 1):
            self.wavefuzz(*words, "--subject", wrong_on(digits), "--baseline", "known.txt", "--out", digits, status=status)

    def test_a_like_case_that_the_baseline_never_asked_is_not_passed(self):
        self.accept(NARROW)
        self.assertIn("wavefuzz baseline known.txt", self.wavefuzz("replay", "--subject", NARROW, "--baseline", "known.txt", "--cpu", "gfx900",
                                                                   "--hex", "03ff00bf78560000", "--out", "like", status=3).stderr)
        self.wavefuzz("replay", "--subject", NARROW, "--baseline", "known.txt", "--cpu", "gfx900", "--hex", "03ff00bf78560000", "--previous", NARROW)
        self.wavefuzz("replay", "--subject", NARROW, "--baseline", "known.txt", "--cpu", "gfx900", "--hex", "03ff00bf78560000", "--previous", SOUND, status=1)

    def test_fuzz_passes_like_cases_only_under_a_swept_baseline(self):
        words = "fuzz", "--subject", NARROW, "--cpu", "gfx900", "--only", "s_cmp_eq_i32", "--cases", 20000, "--seed", 1, "--baseline", "known.txt"
        self.wavefuzz("sweep", "--subject", NARROW, "--cpu", "gfx900", "--only", "s_cmp_eq_i32", "--depth", "brief", "--out", "brief", status=1)
        self.wavefuzz("baseline", "known.txt", "brief")
        self.assertIn("sweep --depth broad", self.wavefuzz(*words, "--out", "early", status=3).stderr)
        self.sweep(NARROW, "swept", "--only", "s_cmp_eq_i32", status=1)
        self.wavefuzz("baseline", "known.txt", "swept")
        self.wavefuzz(*words, "--out", "out")
        self.assertIn("similar", {each["status"] for each in self.findings()})

    def test_the_previous_build_decides_without_a_baseline(self):
        for at, (subject, previous, status) in enumerate([(ONE, ONE, 0), (ONE, TWO, 0), (TWO, ONE, 1), (SOUND, TWO, 0)]):
            self.sweep(subject, at, "--only", "s_xor_b32,s_and_b32", "--previous", previous, status=status)
        self.assertEqual({each["opcodes"][0]: each["status"] for each in self.findings("2")}, {"s_xor_b32": "known", "s_and_b32": "new"})

    def test_a_lost_answer_fails(self):
        only, mute = ("--only", "s_xor_b32,s_or_b32"), edited("s/\\ts_xor_b32 /\\ts_xnor_b32 /;/\\ts_or_b32 s[0-9]+, 0x/s/.*/unsupported\\t-\\t/")
        self.sweep(ONE, "first", *only, status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        for at, accepted in enumerate([("--baseline", "known.txt"), ("--previous", ONE)]):
            self.sweep(mute, at, *only, *accepted, status=1)
            self.assertEqual({(each["kind"], *each["opcodes"]) for each in self.findings(str(at)) if each["status"] == "new"}, {("unsupported", "s_or_b32")})
        for finding in self.findings("0"):
            self.reproduce(finding)

    def test_a_run_against_a_recording_prunes_nothing_that_the_core_has_found(self):
        only = "--cpu", "gfx900", "--only", "s_xor_b32"
        self.wavefuzz("sweep", "--subject", ONE, *only, "--depth", "broad", "--out", "first", status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        self.wavefuzz("record", "--subject", ONE, *only, "--depth", "brief", "-o", "own.zst")
        self.wavefuzz("sweep", "--subject", ONE, *only, "--depth", "brief", "--against", "recorded:own.zst", "--out", "brief", status=None)
        self.assertEqual(self.summary("brief")["verdicts"]["unrecorded"], 0)
        self.wavefuzz("sweep", "--subject", ONE, *only, "--depth", "broad", "--against", "recorded:own.zst", "--out", "broad", status=None)
        self.wavefuzz("baseline", "known.txt", "--prune", "broad")
        self.wavefuzz("sweep", "--subject", ONE, *only, "--depth", "broad", "--baseline", "known.txt", "--out", "again")

    def test_a_decoder_that_gives_only_lengths_passes_once_it_is_mended(self):
        lengths = "s/^(ok\\t\\w+\\t).*/\\1/;"
        words = "sweep", "--cpu", "gfx900", "--only", "s_cmp_eq_i32", "--canonical", "--depth", "brief", "--jobs", 1
        for at, fault in enumerate(["s/^ok\\t(\\w{8})\\w{8}/ok\\t\\1/", "s/^ok\\t\\w{16}.*/reject\\t-\\t/"]):
            self.wavefuzz(*words, "--subject", edited(lengths + fault), "--out", at, status=1)
            self.wavefuzz("baseline", f"{at}.txt", at)
            self.wavefuzz(*words, "--subject", edited(lengths), "--previous", edited(lengths + fault), "--out", f"previous{at}")
            self.wavefuzz(*words, "--subject", edited(lengths), "--baseline", f"{at}.txt", "--out", f"mended{at}")
            self.wavefuzz("baseline", f"{at}.txt", "--prune", f"mended{at}")
            self.wavefuzz(*words, "--subject", edited(lengths), "--baseline", f"{at}.txt", "--out", f"pruned{at}")
            self.wavefuzz(*words, "--subject", edited(lengths + fault), "--baseline", f"{at}.txt", "--out", f"back{at}", status=1)

    def test_an_answer_that_a_recording_could_not_judge_can_be_lost(self):
        only = "--cpu", "gfx900", "--only", "s_xor_b32", "--depth"
        self.wavefuzz("record", "--subject", SOUND, *only, "opcodes", "-o", "few.zst")
        words = "sweep", *only, "broad", "--against", "recorded:few.zst"
        self.wavefuzz(*words, "--subject", SOUND, "--out", "first")
        self.wavefuzz("baseline", "known.txt", "first")
        self.wavefuzz(*words, "--subject", SOUND, "--baseline", "known.txt", "--out", "same")
        self.wavefuzz(*words, "--subject", edited("s/^ok.*src_scc.*/unsupported\\t-\\t/"), "--baseline", "known.txt", "--out", "out", status=1)

    def test_a_replay_of_a_tools_own_recording_wants_each_answer_again(self):
        self.wavefuzz("record", "--subject", SOUND, "--cpu", "gfx900", "--only", "s_xor_b32", "--depth", "opcodes", "-o", "own.zst")
        no_assembler = f"pipe:sed -u 's/^asm/none/' | {WAVEFUZZ} serve"
        for subject, status in (SOUND, 0), (no_assembler, 3), (edited("s/^(ok.[^\\t]*.).*/\\1/"), 3):
            self.wavefuzz("replay", "--subject", subject, "own.zst", status=status)
        self.wavefuzz("replay", "--subject", no_assembler + " | sed -u '1s/\\twavefuzz/\\tother/'", "own.zst")

    def test_what_a_folder_holds_counts_as_a_corpus_unless_the_run_asks_it_too(self):
        words = "sweep", "--subject", ONE, "--cpu", "gfx900", "--only", "s_xor_b32", "--depth"
        self.wavefuzz(*words, "broad", "--out", "accepted", status=1)
        self.wavefuzz("baseline", "known.txt", "accepted")
        for depth, status in ("full", 3), ("full", 3), ("broad", 0):
            self.wavefuzz(*words, depth, "--baseline", "known.txt", "--out", "out", status=status)

    def test_rows_of_version_1_gate_as_they_are(self):
        shutil.copytree(ROOT / "triage/tests/answers-1", self.dir, dirs_exist_ok=True)
        words = "sweep", "--cpu", "gfx900", "--only", "s_xor_b32", "--depth", "opcodes", "--baseline", "known.txt"
        self.wavefuzz(*words, "--subject", edited("s/\\ts_xor_b32 /\\ts_xnor_b32 /"), "--out", "out")
        self.assertEqual([each["status"] for each in self.findings()], ["known"])

    def test_a_lost_mode_or_gpu_fails(self):
        words = "sweep", "--only", "v_cmp_eq_f32", "--depth", "opcodes", "--jobs", 1
        self.wavefuzz(*words, "--subject", SOUND, "--out", "first")
        self.wavefuzz("baseline", "known.txt", "first")
        for at, (lost, accepted) in enumerate(itertools.product(("\\+wavefrontsize64", "gfx1030"), (("--baseline", "known.txt"), ("--previous", SOUND)))):
            self.wavefuzz(*words, "--subject", without(lost), *accepted, "--out", at, status=1)
            self.assertEqual({each["kind"] for each in self.findings(str(at))}, {"unsupported"})

    def test_the_gate_does_not_depend_on_jobs_or_shards(self):
        words = "sweep", "--subject", WIDE, "--cpu", "gfx900", "--only", "sopc", "--depth", "broad"
        self.wavefuzz(*words, "--jobs", 3, "--out", "first", status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        for shard in 0, 1:
            self.wavefuzz(*words, "--jobs", 1 + shard, "--shard", f"{shard}/2", "--baseline", "known.txt", "--out", shard)
        self.wavefuzz("merge", "--out", "out", "--baseline", "known.txt", 0, 1)
        self.wavefuzz("baseline", "again.txt", "out")
        self.wavefuzz("report", "first", "--baseline", "again.txt")

    def test_a_narrower_sweep_passes_under_a_wider_baseline(self):
        self.sweep(WIDE, "first", "--only", "sopc", status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        self.sweep(WIDE, "out", "--only", "s_cmp_le_i32", "--baseline", "known.txt", status=0)

    def test_accepting_the_same_again_changes_no_byte(self):
        self.sweep(TWO, "first", "--only", "sop2", status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        files = [self.dir / "known.txt", self.dir / "known.txt.rows.zst"]
        before = [path.read_bytes() for path in files]
        files[0].chmod(0o640)
        self.sweep(TWO, "same", "--only", "sop2", "--baseline", "known.txt", status=0)
        self.wavefuzz("baseline", "known.txt", "--prune", "same")
        self.assertEqual([path.read_bytes() for path in files], before)
        self.assertEqual(files[0].stat().st_mode & 0o777, 0o640)

    def test_two_commands_on_one_file_lose_nothing(self):
        self.judge(ONE, "one")
        self.judge(NARROW, "other")
        for name in "abcde":
            both = [subprocess.Popen([WAVEFUZZ, "baseline", name, run], cwd=self.dir, stderr=subprocess.DEVNULL) for run in ("one", "other")]
            self.assertEqual([each.wait() for each in both], [0, 0])
            for run in "one", "other":
                self.wavefuzz("report", run, "--baseline", name)

    def test_a_deleted_entry_is_no_longer_accepted(self):
        path = self.accept(TWO)
        path.write_text("\n\n".join(part for part in path.read_text().split("\n\n") if "s_nand_b32" not in part))
        self.judge(ONE, "kept", "--baseline", "known.txt", status=0)
        self.judge(TWO, "deleted", "--baseline", "known.txt")

    def test_a_text_without_its_rows_is_refused(self):
        self.accept(ONE)
        (self.dir / "known.txt.rows.zst").unlink()
        self.assertIn("known.txt.rows.zst", self.wavefuzz("replay", "--subject", ONE, "--baseline", "known.txt", status=2).stderr)

    def test_rows_that_git_lfs_has_not_fetched_are_named_as_such(self):
        self.accept(ONE)
        self.write("known.txt.rows.zst", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 49012\n")
        self.assertIn("git lfs pull", self.wavefuzz("replay", "--subject", ONE, "--baseline", "known.txt", status=2).stderr)

    def test_a_wider_fault_does_not_hide_behind_an_entry(self):
        self.accept(WIDE)
        self.judge(edited("/\\ts_cmp_.._i32/s/^ok\\t(....)[0-9a-f]*/ok\\t\\1/"), "wider", "--baseline", "known.txt")
        self.assertEqual([each["status"] for each in self.findings("wider")], ["changed"])

    def test_another_subject_leaves_the_findings_of_a_folder_alone(self):
        self.sweep(ONE, "out", "--only", "s_xor_b32", status=1)
        before = self.findings()
        self.sweep(SOUND, "out", "--only", "s_xor_b32", status=0)
        self.assertEqual(self.findings(), before)

    def test_text_that_cannot_be_read_hides_no_other_fault(self):
        cut = "/\\ts_xor_b32 /s/ s2$//"
        self.accept(edited(cut))
        self.judge(edited(cut), "same", "--baseline", "known.txt", status=0)
        for at, fault in enumerate([cut + ";/\\ts_xor_b32 /s/ s0,/ s3,/", "s/\\ts_xor_b32 .*/\\t/"]):
            self.judge(edited(fault), at, "--baseline", "known.txt")

    def test_another_wrong_answer_or_a_crash_is_a_change(self):
        self.accept(ONE)
        for at, subject in enumerate([edited("s/\\ts_xor_b32 /\\ts_nand_b32 /"), edited("/\\ts_xor_b32 /s/.*/garbage/")]):
            printed = self.wavefuzz("replay", "--subject", subject, "--baseline", "known.txt", "--only", "s_xor_b32", "--out", at, status=1).stdout
            self.assertNotIn("no longer", printed)
            self.assertEqual({each["status"] for each in self.findings(str(at))}, {"changed"})

    def sweep(self, subject, out, *words, status):
        return self.wavefuzz("sweep", "--subject", subject, "--cpu", "gfx900", "--depth", "broad", "--jobs", 1, "--out", out, *words, status=status).stdout

    def test_one_misread_constant_does_not_hide_another(self):
        faults = ["s/ 0.5/ 1.0/", "s/ -1$/ 1/", "s/ 0.5/ 0x3800/"]
        self.sweep(edited(faults[0]), "first", "--only", "s_mov_b32", status=1)
        self.wavefuzz("baseline", "known.txt", "first")
        for at, fault in enumerate(faults):
            self.sweep(edited(fault), at, "--only", "s_mov_b32", "--baseline", "known.txt", status=int(at > 0))

    def test_a_partial_fix_passes_and_prune_keeps_it_fixed(self):
        only = ("--only", "s_cmp_*_i32", "--baseline", "known.txt")
        self.sweep(WIDE, "whole", *only[:2], status=1)
        self.wavefuzz("baseline", "known.txt", "whole")
        self.sweep(edited("/\\ts_cmp_(lg|gt)_i32/s/^ok\\t(\\w{8})\\w{8}/ok\\t\\1/"), "fixed", *only, status=0)
        self.wavefuzz("baseline", "known.txt", "--prune", "fixed")
        self.sweep(edited("/\\ts_cmp_(lg|gt)_i32/s/^ok\\t(\\w{8})\\w{8}/ok\\t\\1/"), "still", *only, status=0)
        self.sweep(WIDE, "back", *only, status=1)

    def test_prune_keeps_what_a_filtered_run_did_not_try(self):
        path = self.accept(TWO)
        self.sweep(SOUND, "filtered", "--only", "s_and_b32", "--baseline", "known.txt", status=0)
        self.wavefuzz("baseline", "known.txt", "--prune", "filtered")
        self.assertEqual(re.findall(r"(?m)^answer: ok \w+ (\w+)", path.read_text()), ["s_xnor_b32"])

    def test_an_entry_is_matched_by_its_case(self):
        path = self.accept(ONE)
        path.write_text(path.read_text().replace(self.findings("first")[0]["id"], "another-name"))
        self.judge(ONE, "same", "--baseline", "known.txt", status=0)

    def test_a_waiver_cannot_rot_unless_it_is_flaky(self):
        path = self.accept(ONE)
        self.assertIn("1 finding, 0 new", self.wavefuzz("replay", "--subject", ONE, "--baseline", "known.txt").stdout)
        self.assertIn("no longer", self.wavefuzz("replay", "--subject", SOUND, "--baseline", "known.txt", status=1).stdout)
        path.write_text(path.read_text() + "flaky: yes\n")
        self.wavefuzz("replay", "--subject", SOUND, "--baseline", "known.txt")

    def test_what_people_wrote_stays_and_only_prune_removes(self):
        path = self.accept(ONE)
        written = path.read_text().replace("reason:", "# a note\nreason: waits for the\n    new tables")
        path.write_text(written)
        self.judge(NARROW, "other")
        self.wavefuzz("baseline", "known.txt", "other")
        self.assertTrue(path.read_text().startswith(written))
        self.assertEqual(path.read_text().count("finding:"), 2)
        self.wavefuzz("baseline", "known.txt", "--prune", "first")
        self.assertEqual(path.read_text(), written)
        self.judge(ONE, "same", "--baseline", "known.txt", status=0)
        self.assertEqual(self.findings("same")[0]["reason"], "waits for the new tables")

    def test_a_bad_baseline_is_named_and_left_alone(self):
        self.judge(ONE, "first")
        for content, message in ("finding: a\nkind: crash\n", "known.txt:1: the entry a has no case"), ("# wavefuzz-baseline 4\n", "newer"), ("hello\n", "known.txt:1"):
            path = self.write("known.txt", content)
            self.assertIn(message, self.wavefuzz("baseline", "known.txt", "first", status=2).stderr)
            self.assertEqual(path.read_text(), content)

    def test_one_command_makes_a_regression_case(self):
        self.judge(ONE, "first")
        for _ in range(2):
            self.wavefuzz("regress", "-o", "fixed.tsv", f"first/findings/{self.findings('first')[0]['id']}")
        self.assertEqual((self.dir / "fixed.tsv").read_text().count("\ndis\t"), 1)
        self.wavefuzz("replay", "--subject", ONE, "fixed.tsv", status=1)
        self.wavefuzz("replay", "--subject", SOUND, "fixed.tsv")

    def test_a_folder_of_the_first_release_opens_whole(self):
        self.write("old/summary.json", json.dumps(OLD_SUMMARY))
        self.write("old/findings/0123456789ab/finding.json", json.dumps(OLD_FINDING))
        for _ in range(2):
            self.wavefuzz("merge", "--out", "out", "old", status=1)
        self.assertLessEqual({key: OLD_FINDING[key] for key in OLD_FINDING if key != "reproduce"}.items(), self.findings()[0].items())
        self.assertEqual((self.summary()["cases"], self.summary()["verdicts"]["agree"]), (7, 5))
        for name in "html", "json", "junit", "markdown":
            self.assertIn("an old title", self.wavefuzz("report", "old", "--format", name).stdout)
        self.wavefuzz("baseline", "known.txt", "old")
        self.judge(ONE, "same", "--baseline", "known.txt", status=0)
        self.wavefuzz("fuzz", "--subject", ONE, "--cpu", "gfx900", "--only", "s_xor_b32", "--cases", 100, "--out", "old", status=1)
        self.assertEqual((self.findings("old")[0]["id"], self.findings("old")[0]["status"]), (OLD_FINDING["id"], "new"))


main()
