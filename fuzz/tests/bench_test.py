"""bench gives every figure, well formed. How large they are depends on the machine, and is not tested."""
import json
import math
import os

from support import Test, main

ON_BOTH_INPUTS = "decode-print", "decode", "asm", "dis", "judge-dis", "judge-asm"
ON_ONE = "start-up", "exhaustive", "replay", "libfuzzer", "afl", "new-cases", "breadth", "whole-fuzz", "whole-sweep", "gated-sweep", "whole-diff", "kernel-sweep"
QUICK = "bench", "--cpu", "gfx803", "--time", "0.05"


class Bench(Test):
    def test_every_figure_is_positive_and_nothing_is_left_behind(self):
        printed = self.wavefuzz(*QUICK, "--format", "json", env=dict(os.environ, TMPDIR=str(self.dir))).stdout
        result = json.loads(printed)
        self.assertEqual(sorted(each["id"] for each in result["figures"]), sorted(2 * ON_BOTH_INPUTS + ON_ONE))
        for each in result["figures"]:
            self.assertEqual(each["target"] > 0, each["id"] != "libfuzzer")
            for key in "rate", "peer_rate", "ratio":
                self.assertTrue(0 < each[key] < math.inf, each)
            self.assertTrue(math.isclose(each["ratio"], each["rate"] / each["peer_rate"], rel_tol=1e-4), each)
        self.assertGreater(result["resident_bytes"], 0)
        self.assertEqual(list(self.dir.iterdir()), [])
        self.assertEqual(self.processes_here(), [])

    def test_kernels_can_come_from_a_code_object(self):
        self.run_program("llvm-mc-22", "-triple=amdgcn", "-mcpu=gfx803", "-filetype=obj", "-o", "k.o", input="s_endpgm\n")
        self.assertRegex(self.wavefuzz(*QUICK, "k.o").stdout, r"\nDecode alone +kernels +\d+ +libLLVM +\d+ +[\d.]+ +50.00")
        self.assertIn("no instruction for gfx900", self.wavefuzz("bench", "--cpu", "gfx900", "--time", 0.05, "k.o", status=2).stderr)

    def test_wrong_usage_is_refused(self):
        for words in ["--time", 0], ["--cpu", "cayman"], ["--subject", "builtin"], ["--format", "html"]:
            self.assertEqual(self.wavefuzz("bench", *words, status=2).stdout, "")
        self.assertIn("no code object", self.wavefuzz(*QUICK, self.write("k.txt", "text"), status=2).stderr)


main(needs=["llvm-mc-22"])
