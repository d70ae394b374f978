"""What a run of days needs: a seed, resuming, surviving a kill or a full disk, shards and merging."""
import json
import os
import pathlib
import resource
import signal
import subprocess
import time

from support import ENGINES, PLANTED, WAVEFUZZ, Test, edited, main, with_faults

FUZZ = "fuzz", "--subject", PLANTED, "--cpu", "gfx900"
FAULTS = "meaning-opcode", "rejects-opcodes", "lossy-format"


def limit_files():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))


class LongRuns(Test):
    def fuzz(self, out, *words, faults=FAULTS, status=1, **options):
        return self.wavefuzz(*FUZZ, "--cases", 60000, "--out", out, *words, status=status, env=with_faults(*faults), **options)

    def files(self, folder):
        return {str(path.relative_to(self.dir / folder)): path.read_bytes() for path in (self.dir / folder).rglob("*") if path.is_file()}

    def test_a_seed_repeats_a_run(self):
        def outcome(out, seed):
            self.fuzz(out, "--jobs", 1, "--seed", seed)
            return self.summary(out)["verdicts"], [(each["id"], each["count"]) for each in self.findings(out)], sorted(self.files(f"{out}/corpus"))
        first = outcome("a", 5)
        self.assertEqual(outcome("b", 5), first)
        self.assertNotEqual(outcome("c", 6), first)

    def test_resuming_marks_what_is_fixed_and_what_comes_back(self):
        self.fuzz("out")
        points = self.points("out")
        self.fuzz("out", faults=FAULTS[1:])
        self.assertEqual({each["kind"]: each["status"] for each in self.findings()}, {"meaning": "fixed", "rejects": "new", "lossy": "new"})
        self.assertGreaterEqual(self.points("out"), points)
        self.fuzz("out", faults=(), status=0)
        self.fuzz("out", faults=FAULTS[:1])
        self.assertEqual([each["kind"] for each in self.findings() if each["status"] == "new"], ["meaning"])

    def assert_whole(self, folder):
        for name, content in self.files(folder).items():
            if name.endswith(".json") and "/." not in f"/{name}":
                self.assertEqual(json.loads(content)["format"], 1)
        self.assertEqual(len(list((self.dir / folder).glob("findings/[0-9a-f]*"))), len(self.findings(folder)))

    def kill_after_a_finding(self, delay=0, only_its_job=False):
        """The ids that were saved before the kill, the exit status, and what the run said on standard error."""
        with subprocess.Popen([WAVEFUZZ, *FUZZ, "--time", "60", "--out", self.dir / "out", *["--jobs", "1"] * only_its_job], text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=dict(with_faults(*FAULTS), TEST_FOLDER=self.dir)) as run:
            while not self.findings() and run.poll() is None:
                time.sleep(0.01)
            time.sleep(delay)
            saved = {each["id"] for each in self.findings()}
            victim = int(pathlib.Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()[-1]) if only_its_job else run.pid
            os.kill(victim, signal.SIGKILL)
            errors = run.communicate(timeout=60)[1]
        self.assertTrue(saved)
        return saved, run.returncode, errors

    def reported(self):
        return {each["id"] for each in json.loads(self.wavefuzz("report", "--format", "json", "out").stdout)["findings"]}

    def test_a_kill_loses_no_finding_and_leaves_no_process(self):
        saved = set()
        self.fuzz("out", faults=(), status=0)  # its summary says that there is no finding
        for delay in 0, 0.05, 0.4:
            saved |= self.kill_after_a_finding(delay)[0]
            for _ in range(200):
                time.sleep(0.05 * bool(self.processes_here()))
            self.assertEqual(self.processes_here(), [])
            self.assert_whole("out")
            self.assertLessEqual(saved, self.reported())
        self.write("out/.wavefuzz-1.part/case.tsv", "")
        self.fuzz("out")
        self.assertEqual(self.summary()["new_findings"], len(FAULTS))
        self.assertEqual(list(self.dir.glob("out/.*")), [])

    def test_the_findings_of_a_job_that_dies_are_in_the_report(self):
        saved, status, errors = self.kill_after_a_finding(only_its_job=True)
        self.assertEqual((status, self.summary()["complete"]), (1, False))
        self.assertRegex(errors, r"^wavefuzz: job 0 died: Killed\nwavefuzz: .* cut the run short.*\n$")
        self.assertLessEqual(saved, self.reported())
        self.assertLessEqual(saved, set(self.summary()["finding_ids"]))

    def test_a_lost_terminal_ends_a_run_with_its_report_unless_it_is_under_nohup(self):
        for before, cases in ([], 10 ** 12), (["nohup"], 200000):
            out = self.dir / str(cases)
            with subprocess.Popen([*before, WAVEFUZZ, *FUZZ, "--cases", str(cases), "--time", "100", "--jobs", "1", "--out", out], stdin=subprocess.DEVNULL,
                                  stdout=subprocess.DEVNULL, env=with_faults(*FAULTS)) as run:
                while not self.findings(out) and run.poll() is None:
                    time.sleep(0.01)
                run.send_signal(signal.SIGHUP)
            self.assertEqual(run.returncode, 1)
            self.assertLess(self.summary(out)["seconds"], 100)
            self.assertEqual(self.summary(out)["cases"] >= cases, bool(before))

    def test_an_engine_that_cannot_start_says_why_in_plain_text_and_nothing_looks_checked(self):
        for engine in ENGINES:  # AddressSanitizer needs terabytes of addresses
            failed = self.run_program("prlimit", f"--as={16 << 30}", WAVEFUZZ, *FUZZ, "--search", "aimed", "--engine", engine, "--out", "out", status=3)
            self.assertRegex(failed.stderr, f"^wavefuzz: {engine} cannot run the bytes harness:\n")
            self.assertNotIn("\\x", failed.stderr)
            self.assertEqual((failed.stdout, self.summary()["cases"]), ("Targets: gfx900\n", 0))

    def test_a_time_can_have_a_unit(self):
        for text in "0.5s", "0.0084m", "0.00014h", "0.0000058d":
            self.wavefuzz(*FUZZ, "--time", text, "--jobs", 1, "--out", text)
            self.assertGreaterEqual(self.summary(text)["seconds"], 0.5)
        for text in "h", "1w", "1hh":
            self.assertIn("such as 30m", self.wavefuzz(*FUZZ, "--time", text, status=2).stderr)

    def test_a_finding_that_cannot_be_written_leaves_no_draft(self):
        failed = self.wavefuzz("replay", "--subject", edited("s/s_endpgm/s_nop 0/"), "--cpu", "gfx900", "--hex", "000081bf", "--out", "out",
                               status=3, preexec_fn=limit_files)
        self.assertIn("finding.json: File too large", failed.stderr)
        self.assertEqual([path.name for path in (self.dir / "out").rglob("*")], ["findings"])

    def test_a_write_that_fails_is_an_error_and_spoils_nothing(self):
        self.fuzz("out")
        before = [each["id"] for each in self.findings()]
        self.assertIn("File too large", self.fuzz("out", status=3, preexec_fn=limit_files).stderr)
        self.assert_whole("out")
        self.assertEqual([each["id"] for each in self.findings()], before)

    def test_shards_merge_once_and_a_missing_one_is_named(self):
        shards = [f"shard{at}" for at in range(3)]
        for at, folder in enumerate(shards):
            self.fuzz(folder, "--shard", f"{at}/3", "--jobs", 1, status=None)
        self.assertIn("shard 1/3 is missing", self.wavefuzz("merge", "--out", "out", shards[0], shards[2], status=3).stderr)
        self.wavefuzz("merge", "--out", "out", *shards, status=1)
        self.assertEqual(self.summary()["cases"], sum(self.summary(each)["cases"] for each in shards))
        self.assertEqual(sum(each["count"] for each in self.findings()), sum(each["count"] for folder in shards for each in self.findings(folder)))
        self.assertEqual(len(self.findings()), len(FAULTS))
        self.assertEqual(set(self.files("out/corpus")), {name for each in shards for name in self.files(f"{each}/corpus")})
        self.assertGreater(self.points("out"), max(map(self.points, shards)))
        once = self.files("out")
        self.wavefuzz("merge", "--out", "out", *reversed(shards), status=1)
        self.assertEqual(self.files("out"), once)

    def points(self, folder):
        return sum(each["points"] for each in self.summary(folder)["coverage"]["gfx900"].values())

    def test_the_coverage_of_another_subject_is_not_resumed(self):
        for subject, only, formats in ("builtin", "sopk", ["SOPK"]), ("builtin", "sopc", ["SOPC", "SOPK"]), (PLANTED, "sopp", ["SOPP"]):
            self.wavefuzz("sweep", "--subject", subject, "--against", "builtin", "--cpu", "gfx900", "--only", only, "--depth", "opcodes", "--out", "out")
            self.assertEqual(sorted(name for name, each in self.summary()["coverage"]["gfx900"].items() if each["pairs"]), formats)

    def test_each_mode_alone_gets_the_whole_sweep(self):
        for at, features in enumerate(("+wavefrontsize32", "+wavefrontsize64")):
            self.wavefuzz("sweep", "--cpu", "gfx1010", "--mattr", features, "--only", "SOPK", "--against", "builtin", "--out", at)
        self.assertEqual(self.summary("0")["cases"], self.summary("1")["cases"])

    def test_the_shards_and_jobs_of_a_sweep_cover_it_exactly(self):
        def swept(out, *words):
            self.wavefuzz("sweep", "--cpu", "gfx600", "--only", "SOPK", "--against", "builtin", "--out", out, *words)
            return self.summary(out)["cases"]
        self.assertEqual(swept("a", "--shard", "0/2", "--jobs", 2) + swept("b", "--shard", "1/2", "--jobs", 1), swept("whole", "--jobs", 1))


main()
