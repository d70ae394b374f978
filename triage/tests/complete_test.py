"""Work that was not done never ends in exit 0, and nothing of a user's is overwritten."""
import json
import shutil
import signal
import subprocess
import time

from support import WAVEFUZZ, Test, edited, main, without

SOUND = edited("")
WRONG = edited("s/\\ts_xor_b32 /\\ts_xnor_b32 /")
SMALL = "--cpu", "gfx900", "--only", "s_xor_b32", "--depth", "brief", "--jobs", 1


class Completeness(Test):
    def interrupted_sweep(self, out, *words):
        with subprocess.Popen([WAVEFUZZ, "sweep", "--subject", SOUND, "--cpu", "gfx1100", "--jobs", "1", "--out", out, *words], cwd=self.dir, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as sweep:
            sweep.stdout.readline()
            time.sleep(0.3)
            sweep.send_signal(signal.SIGTERM)
            self.assertIn("interrupted", sweep.communicate(timeout=60)[1])
        self.assertEqual((sweep.returncode, self.summary(out)["complete"]), (3, False))

    def test_a_sweep_that_is_cut_short_and_all_that_is_made_of_it(self):
        self.interrupted_sweep("cut")
        self.write("known.txt", "")
        self.wavefuzz("merge", "--out", "out", "cut", status=3)
        self.wavefuzz("report", "out", "--baseline", "known.txt", status=3)
        self.assertIn("complete", self.wavefuzz("baseline", "known.txt", "--prune", "cut", status=3).stderr)

    def test_a_fuzz_that_a_signal_ends_is_complete(self):
        with subprocess.Popen([WAVEFUZZ, "fuzz", "--subject", SOUND, "--cpu", "gfx900", "--time", "0", "--jobs", "1", "--out", "out"], cwd=self.dir, stdout=subprocess.PIPE) as fuzz:
            fuzz.stdout.readline()
            time.sleep(1)
            fuzz.send_signal(signal.SIGINT)
            fuzz.communicate(timeout=60)
        self.assertEqual((fuzz.returncode, self.summary()["complete"]), (0, True))

    def test_an_old_shard_does_not_stand_in_for_a_missing_new_one(self):
        for night in "old", "new":
            for shard in 0, 1:
                self.wavefuzz("sweep", "--subject", SOUND, *SMALL, "--shard", f"{shard}/2", "--out", f"{night}{shard}")
        self.wavefuzz("merge", "--out", "out", "old0", "old1")
        self.assertIn("shard 1/2 is missing", self.wavefuzz("merge", "--out", "out", "new0", status=3).stderr)
        self.wavefuzz("merge", "--out", "out", "new1")

    def test_a_shard_of_another_sweep_does_not_stand_in_either(self):
        self.wavefuzz("sweep", "--subject", SOUND, *SMALL, "--shard", "0/2", "--out", "xor0")
        self.wavefuzz("sweep", "--subject", SOUND, "--cpu", "gfx900", "--only", "s_or_b32", "--depth", "brief", "--shard", "1/2", "--out", "or1")
        self.assertRegex(self.wavefuzz("merge", "--out", "out", "xor0", "or1", status=3).stderr, "shard 1/2 of `sweep .*s_xor_b32` is missing")

    def test_nor_does_a_shard_of_another_version_of_the_subject(self):
        for shard in 0, 1:
            self.wavefuzz("sweep", "--subject", f"pipe:{WAVEFUZZ} serve | sed -u '1s/$/.{shard}/'", *SMALL, "--shard", f"{shard}/2", "--out", shard)
        self.assertRegex(self.wavefuzz("merge", "--out", "out", 0, 1, status=3).stderr, r"shard 1/2 of `sweep of wavefuzz \S+\.0 .*` is missing")

    def test_nor_does_one_of_another_build_unless_both_name_one_set(self):
        for shard in 0, 1:
            self.write("tool.sh", f"# build {shard}\nexec {WAVEFUZZ} serve\n")
            case = "sweep", "--subject", "pipe:sh tool.sh 2> log", *SMALL, "--shard"
            self.wavefuzz(*case, f"{shard}/2", "--out", shard)
            self.wavefuzz(*case, f"{shard}/2", "--shard-set", "abc", "--out", f"named{shard}")
        self.assertIn("is missing", self.wavefuzz("merge", "--out", "mixed", 0, 1, status=3).stderr)
        self.write("log", "grown")
        self.wavefuzz(*case, "0/2", "--out", 0)
        self.wavefuzz("merge", "--out", "out", 0, 1)
        self.wavefuzz("merge", "--out", "named", "--shard-set", "abc", "named0", "named1")
        self.assertIn("not of the set def", self.wavefuzz("merge", "--out", "stale", "--shard-set", "def", "named0", "named1", status=3).stderr)

    def test_a_shard_that_compares_less_is_not_of_the_set(self):
        for shard, options in enumerate(((), ("--omit", "*"))):
            self.wavefuzz("sweep", "--subject", SOUND, *SMALL, *options, "--shard", f"{shard}/2", "--out", shard)
        self.assertIn("is missing", self.wavefuzz("merge", "--out", "out", 0, 1, status=3).stderr)

    def test_a_shard_need_not_have_an_opcode_of_a_partial_tool(self):
        sweep = "sweep", "--subject", edited("1!{/\\ts_nop /!s/.*/unsupported\\t-\\t/}"), "--cpu", "gfx900", "--depth", "brief", "--jobs", 1, "--only"
        for only, status in ("sopp", 0), ("sop2", 3):
            for shard in range(3):
                self.wavefuzz(*sweep, only, "--shard", f"{shard}/3", "--out", f"{only}{shard}", status=status)
            self.wavefuzz("merge", "--out", only, *(f"{only}{shard}" for shard in range(3)), status=status)

    def test_a_second_run_in_a_folder_counts_no_case_again(self):
        counts = set()
        for _ in range(2):
            self.wavefuzz("sweep", "--subject", WRONG, *SMALL, "--out", "out", status=1)
            counts |= {each["count"] for each in self.findings()}
        self.assertEqual(len(counts), 1)

    def test_a_build_is_known_by_a_path_with_blanks_too(self):
        for shard in 0, 1:
            self.write("my tool.sh", f"# build {shard}\nexec {WAVEFUZZ} serve\n")
            self.wavefuzz("sweep", "--subject", "pipe:sh 'my tool.sh'", *SMALL, "--shard", f"{shard}/2", "--out", shard)
        self.assertIn("is missing", self.wavefuzz("merge", "--out", "out", 0, 1, status=3).stderr)

    def test_a_file_with_no_case_is_named(self):
        good = self.write("good.tsv", "asm\tgfx900\t-\ts_nop 0\n")
        for text in "", "# wavefuzz-cases 1\n":
            self.assertIn("none.tsv", self.wavefuzz("replay", "--subject", SOUND, good, self.write("none.tsv", text)).stdout)

    def test_shards_that_are_all_empty_check_nothing(self):
        for shard in 0, 1:
            self.wavefuzz("sweep", "--subject", SOUND, "--cpu", "gfx900", "--only", "v_prng_b32", "--depth", "opcodes", "--shard", f"{shard}/2", "--out", shard, status=3)
        self.assertIn("nothing was checked", self.wavefuzz("merge", "--out", "out", 0, 1, status=3).stderr)

    def test_a_shard_may_be_empty_where_another_has_the_cases(self):
        for shard in range(4):
            self.wavefuzz("sweep", "--subject", SOUND, "--cpu", "gfx900", "--only", "s_nop", "--depth", "opcodes", "--shard", f"{shard}/4", "--out", shard)
        self.assertIn(0, [self.summary(str(shard))["cases"] for shard in range(4)])
        self.wavefuzz("merge", "--out", "out", *range(4))

    def test_a_diff_names_a_lost_assembler_decoder_or_mode(self):
        for lost in "^asm", "^dis", "\\+wavefrontsize64":
            changes = json.loads(self.wavefuzz("diff", "builtin", without(lost), "--cpu", "gfx1030", "--only", "s_nop", "--depth", "brief", "--format", "json", status=1).stdout)["changes"]
            self.assertEqual({each["kind"] for each in changes}, {"newly refused"})

    def test_a_row_that_expects_an_answer_must_get_one(self):
        good = "dis\tgfx900\t-\t000081bf\tok\t000081bf\ts_endpgm\n"
        self.write("cases.tsv", good + "asm\tgfx900\t-\ts_nop 1\tok\t010080bf\ts_nop 1\n")
        self.assertIn("s_nop 1", self.wavefuzz("replay", "--subject", without("^asm"), "cases.tsv", status=3).stderr)
        self.write("cases.tsv", good + good.replace("gfx900", "gfx9000"))
        self.assertIn("gfx9000", self.wavefuzz("replay", "--subject", SOUND, "cases.tsv", status=3).stderr)

    def test_a_run_that_checked_nothing_or_lost_its_findings(self):
        self.write("known.txt", "")
        self.wavefuzz("replay", "--subject", without("."), "--cpu", "gfx900", "--hex", "000081bf", "--out", "nothing", status=3)
        self.wavefuzz("sweep", "--subject", WRONG, *SMALL, "--out", "lost", status=1)
        shutil.rmtree(self.dir / "lost/findings")
        self.wavefuzz("report", "lost", "--baseline", "known.txt", status=1)
        (self.dir / "lost/answers.zst").unlink()
        for folder in "nothing", "lost":
            self.wavefuzz("report", folder, "--baseline", "known.txt", status=3)
            self.wavefuzz("merge", "--out", f"merged-{folder}", folder, status=3)

    def test_each_file_in_a_folder_is_read_or_named(self):
        self.write("cases/typed.tsv", "dis gfx900 - 0c100888\n")
        self.write("elsewhere/linked.tsv", "asm\tgfx900\t-\ts_nop 1\n")
        self.write("cases/notes.txt", "hello\n")
        (self.dir / "cases/link").symlink_to(self.dir / "elsewhere")
        self.wavefuzz("replay", "--subject", WRONG, "--out", "out", "cases", status=1)
        self.assertEqual((self.summary()["cases"], self.summary()["passed_over"]), (2, ["cases/notes.txt"]))

    def test_a_diff_reads_the_source_files_in_a_folder(self):
        self.write("code/kernel.s", "s_mov_b32 s1, 0x13572468\n")
        words = "diff", "builtin", edited("s/0x13572468/0x0/"), "--cpu", "gfx900", "--depth", "opcodes"
        self.wavefuzz(*words)
        self.wavefuzz(*words, "code", status=1)

    def test_coverage_counts_only_what_the_subject_answered(self):
        printed = self.wavefuzz("sweep", "--subject", edited("/\\ts_nop /!s/.*/unsupported\\t-\\t/"), "--cpu", "gfx900", "--depth", "brief").stdout
        self.assertRegex(printed, r"Coverage of gfx900: 1 of \d+ opcodes")

    def test_files_of_a_user_are_left_alone(self):
        kept = self.write("out/.work/notes", "mine")
        self.wavefuzz("sweep", "--subject", SOUND, *SMALL, "--out", "out")
        page, source = self.write("site/report.html", "mine"), self.write("a.s", "s_nop 0\n")
        self.assertIn("report.html", self.wavefuzz("sweep", "--subject", SOUND, *SMALL, "--out", "site", status=2).stderr)
        self.assertIn("overwrite", self.wavefuzz("asm", "--cpu", "gfx900", "-o", "a.s", "a.s", status=2).stderr)
        self.assertEqual([path.read_text() for path in (kept, page, source)], ["mine", "mine", "s_nop 0\n"])


main()
