"""The exhaustive sweep, on the smallest shards that it has."""
import os
import pty
import signal
import subprocess
import time

from support import BUILD, WAVEFUZZ, Test, main

BLOCK = 2 ** 20
SWEEP = "sweep", "--exhaustive", "--cpu", "gfx900", "--out", "out"


class Exhaustive(Test):
    def marks(self):
        return sorted(int(path.name.rsplit("-", 1)[1], 16) for path in self.dir.glob("out/exhaustive/*/gfx*"))

    def test_a_shard_tries_its_words_once_and_states_the_filler(self):
        printed = self.wavefuzz(*SWEEP, "--shard", "5/2048", "--jobs", 2).stdout
        self.assertIn("0x04120501", printed)
        self.assertEqual(self.summary()["cases"], 2 * BLOCK)
        self.assertEqual(self.marks(), [5 * BLOCK, (2048 + 5) * BLOCK])
        self.assertIn("0 to do, 2 done before", self.wavefuzz(*SWEEP, "--shard", "5/2048").stdout)
        self.assertIn("2 to do, 2 done before", self.wavefuzz(*SWEEP, "--shard", "5/1024").stdout)
        for options in ("--omit", "glc"), ("--strict",):
            self.assertIn("1 to do, 0 done before", self.wavefuzz(*SWEEP, "--shard", "5/4096", *options).stdout)

    def test_it_shows_progress_and_goes_on_after_an_interrupt(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with subprocess.Popen([WAVEFUZZ, *SWEEP, "--jobs", "1"], cwd=self.dir, stdout=subprocess.DEVNULL, stderr=terminal) as sweep:
            os.close(terminal)
            try:
                shown, deadline = b"", time.monotonic() + 60
                while not (b"%" in shown and self.marks()) and time.monotonic() < deadline:
                    shown += os.read(screen, 1000)
            finally:
                sweep.send_signal(signal.SIGINT)
        self.assertRegex(shown, rb"\d+ cases .* [\d.]+%")
        self.assertEqual(sweep.returncode, 3)
        self.assertEqual(self.marks(), [BLOCK * at for at in range(len(self.marks()))])
        self.assertIn("1 to do, 1 done before", self.wavefuzz(*SWEEP, "--shard", "0/2048").stdout)

    def test_it_finds_a_fault_of_the_encoder_only_where_it_is(self):
        faulty = BUILD / "faulty/encoder/wavefuzz"  # it loses bit 24 of a VOP2
        self.run_program(faulty, *SWEEP, "--shard", "15/4096")
        self.run_program(faulty, *SWEEP, "--shard", "16/4096", status=1)
        self.assertEqual({finding["kind"] for finding in self.findings()}, {"roundtrip"})
        self.reproduce(self.findings()[0], faulty)
        self.run_program(faulty, *SWEEP, "--shard", "16/4096", status=1)

    def test_another_build_starts_again(self):
        for program, status in 2 * ((BUILD / "faulty/encoder/wavefuzz", 1), (WAVEFUZZ, 0)):
            self.run_program(program, *SWEEP, "--shard", "16/4096", status=status)

    def test_so_does_the_same_build_after_another_command_has_found_its_faults_fixed(self):
        faulty = BUILD / "faulty/encoder/wavefuzz"
        self.run_program(faulty, *SWEEP, "--shard", "16/4096", status=1)
        self.wavefuzz("sweep", "--cpu", "gfx900", "--only", "vop2", "--depth", "opcodes", "--out", "out")
        self.run_program(faulty, *SWEEP, "--shard", "16/4096", status=1)

    def test_a_tool_that_may_load_other_files_resumes_only_under_a_name(self):
        sweep = *SWEEP, "--shard", "3048/4096", "--only", "s_mov_b32", "--subject", "pipe:sh tool.sh"
        self.write("tool.sh", ". ./module.sh\n")
        self.write("module.sh", f"exec {WAVEFUZZ} serve\n")
        self.assertIn("--shard-set", self.wavefuzz(*sweep).stdout)
        for name, done in ("abc", 0), ("abc", 1), ("def", 0):
            self.assertIn(f"{done} done before", self.wavefuzz(*sweep, "--shard-set", name).stdout)
        self.write("module.sh", f"{WAVEFUZZ} serve | sed -u 's/s_mov_b32 s5, s7$/s_mov_b32 s5, s8/'\n")
        self.wavefuzz(*sweep, status=1)

    def test_wrong_usage_is_refused(self):
        self.assertIn("4096 shards", self.wavefuzz(*SWEEP, "--shard", "0/4097", status=2).stderr)
        self.assertIn("--cpu", self.wavefuzz("sweep", "--exhaustive", status=2).stderr)
        self.assertIn("GCN", self.wavefuzz("sweep", "--exhaustive", "--cpu", "cayman", status=2).stderr)


main()
