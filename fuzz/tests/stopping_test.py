"""--time and a signal end a command soon, with its report, whatever the subject does. The limits here are loose: each
run would take many minutes if it waited for its batch."""
import signal
import subprocess
import sys
import time

from support import ROOT, WAVEFUZZ, Test, main

PIPE = r"""
import sys, time
print("wavefuzz-pipe 1\tslow\t0", flush=True)
for line in sys.stdin:
    time.sleep(float(sys.argv[1]))
    print("reject\t-\t", flush=True)
"""
PLUGIN = r"""
#include <unistd.h>
#include "wavefuzz_plugin.h"
static wf_plugin_status decode(const char *c, const char *f, const uint8_t *b, size_t n, wf_plugin_reply *r) {
  for (int i = 0; i < SECONDS * 10; i++) usleep(100000);
  return WF_PLUGIN_REJECT;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "slow", "0", decode, 0};
"""
LIMIT = 15


class Stopping(Test):
    def subjects(self):
        for seconds in 0.2, 1000:
            yield f"pipe:{sys.executable} {self.write('slow.py', PIPE)} {seconds}"
            self.run_program("cc", "-shared", "-fPIC", f"-DSECONDS={seconds}", "-I", ROOT / "oracles", self.write("slow.c", PLUGIN), "-o", f"{seconds}.so")
            yield f"plugin:{seconds}.so"

    def test_time_ends_a_search_with_its_findings(self):
        for at, subject in enumerate(self.subjects()):
            with self.subTest(subject):
                self.wavefuzz("fuzz", "--subject", subject, "--cpu", "gfx900", "--time", 2, "--timeout", 0.5, "--jobs", 1, "--out", at, status=1)
                self.assertLess(self.summary(str(at))["seconds"], LIMIT)

    def test_a_hang_that_outlasts_the_time_does_not_pass(self):
        subject = f"pipe:sed -u '2000{{e sleep 1000\n}}' | {WAVEFUZZ} serve"
        run = self.wavefuzz("fuzz", "--subject", subject, "--cpu", "gfx900", "--time", 3, "--timeout", 6, "--jobs", 1, "--out", "out", status=3)
        self.assertIn("hangs took most of the time", run.stderr)

    def test_a_search_by_count_ends_if_the_filters_leave_no_opcode(self):
        for at, filters in enumerate((["--only", "MUL_IEEE"], ["--only", "SOPC", "--skip", "s_*", "--valid-only"])):
            with self.subTest(filters):
                run = self.wavefuzz("fuzz", "--cpu", "gfx900", *filters, "--cases", 2000, "--jobs", 1, "--out", at, status=3)
                self.assertIn("leave none of its opcodes", run.stderr)

    def test_a_signal_ends_each_command_with_its_report(self):
        for subject in self.subjects():
            commands = [["sweep", "--subject", subject, "--jobs", "1"], ["diff", "builtin", subject, "--jobs", "1"], ["replay", "--subject", subject, ROOT / "oracles/recorded/gfx900.tsv.zst"]]
            runs = [subprocess.Popen([WAVEFUZZ, *words, "--cpu", "gfx900", "--timeout", "0.5"], cwd=self.dir, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for words in commands]
            time.sleep(2)
            for run in runs:
                self.addCleanup(run.kill)
                run.send_signal(signal.SIGTERM)
            for run in runs:
                with self.subTest(run.args):
                    printed, errors = run.communicate(timeout=LIMIT)
                    self.assertIn(run.returncode, (1, 3))
                    self.assertRegex(printed, r"\d+ cases?")
                    self.assertIn("interrupted", errors)

    def test_a_second_interrupt_ends_it_at_once(self):
        with subprocess.Popen([WAVEFUZZ, "fuzz", "--subject", f"pipe:{sys.executable} {self.write('slow.py', PIPE)} 1000", "--timeout", "1000"], cwd=self.dir) as run:
            for _ in range(2):
                time.sleep(0.7)
                run.send_signal(signal.SIGINT)
            self.assertEqual(run.wait(LIMIT), -signal.SIGINT)


main()
