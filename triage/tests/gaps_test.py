"""What a test suite leaves untested, and the lit tests that close the gaps."""
import json
import os
import re

from support import Test, main

RUN = "// RUN: llvm-mc -triple=amdgcn -mcpu=gfx1100 -show-encoding %s | FileCheck %s\n"
LIT = "/usr/lib/llvm-22/bin/lit"
CONFIGURATION = """
import lit.formats
config.name, config.suffixes, config.test_format = "MC", [".s", ".txt"], lit.formats.ShTest()
"""


class Gaps(Test):
    def coverage(self, *words):
        return json.loads(self.wavefuzz("coverage", "--cpu", "gfx1100", "--format", "json", *words).stdout)

    def test_it_names_what_is_untested_and_what_repeats(self):
        self.write("MC/a.s", RUN + "s_xor_b32 s0, s1, s2\ns_or_b32 s0, s1, s2\ns_xor_b32 s0, s1, s2\n")
        self.write("MC/errors.s", "// RUN: not llvm-mc -triple=amdgcn -mcpu=gfx1100 %s 2>&1 | FileCheck %s\ns_and_b32 s0, s1, s2\n")
        report = self.coverage("--only", "s_xor_b32,s_and_b32", "MC")
        self.assertEqual({(each["mnemonic"], each["field"]) for each in report["untested"]},
                         {("s_and_b32", None), ("s_xor_b32", "sdst"), ("s_xor_b32", "ssrc0"), ("s_xor_b32", "ssrc1")})
        self.assertEqual([(each["file"], each["line"], each["first"]) for each in report["duplicates"]], [("MC/a.s", 4, "MC/a.s:2")])

    def test_the_tests_that_it_writes_pass_under_lit_and_leave_no_gap(self):
        self.write("MC/AMDGPU/a.s", RUN + "s_endpgm\n// CHECK: s_endpgm\n")
        self.assertGreater(len(self.coverage("MC")["untested"]), 3000)
        said = self.wavefuzz("coverage", "--cpu", "gfx1100", "--subject", "llvm:22", "--depth", "full", "--format", "lit", "-o", "MC", "MC").stderr
        self.assertNotRegex(said, "not tried")
        self.assertEqual(self.coverage("MC")["untested"], [])
        self.assertTrue(list(self.dir.glob("MC/AMDGPU/*vop3*.s")) and list(self.dir.glob("MC/Disassembler/AMDGPU/*vop3*.txt")))
        self.write("MC/lit.cfg", CONFIGURATION)
        printed = self.run_program(LIT, "MC", env=dict(os.environ, PATH="/usr/lib/llvm-22/bin:/usr/bin:/bin")).stdout
        self.assertRegex(printed, r"Passed: \d\d \(100")

    def test_by_default_each_untested_form_gets_one_test_in_a_file_of_the_tree(self):
        own = self.write("MC/AMDGPU/sop2.s", RUN + "s_xor_b32 s0, s1, s2\n// CHECK: s_xor_b32 s0, s1, s2\n")
        self.wavefuzz("coverage", "--cpu", "gfx1100", "--subject", "llvm:22", "--only", "s_?or_b32,s_and_b32", "--format", "lit", "-o", "MC", "MC")
        self.assertEqual(list(self.dir.glob("MC/AMDGPU/*")), [own])
        self.assertEqual(sorted(re.findall(r"(?m)^s_\w+", own.read_text())), ["s_and_b32", "s_nor_b32", "s_xor_b32"])
        self.write("MC/lit.cfg", CONFIGURATION)
        self.run_program(LIT, "MC", env=dict(os.environ, PATH="/usr/lib/llvm-22/bin:/usr/bin:/bin"))

    def test_findings_go_to_the_folders_of_their_verbs(self):
        self.write("cases.tsv", "dis\tgfx900\t-\tf718084c\nasm\tgfx900\t-\ts_nop 0x12345\n")
        self.wavefuzz("replay", "--subject", "llvm:22", "--out", "out", "cases.tsv", status=1)
        self.wavefuzz("report", "out", "--format", "lit", "-o", "MC/")
        (assembling,), (decoding,) = self.dir.glob("MC/AMDGPU/*.s"), self.dir.glob("MC/Disassembler/AMDGPU/*.txt")
        self.assertRegex(assembling.read_text(), "(?s)^// .*RUN: not llvm-mc.*s_nop")
        self.assertRegex(decoding.read_text(), r"(?s)^# .*-4.0, v12 +; encoding: \[0xf7")
        self.assertNotIn("sed", assembling.read_text() + decoding.read_text())
        self.wavefuzz("report", "out", self.findings()[0]["id"], "--format", "lit", "-o", "one/")
        self.assertEqual(len([path for path in self.dir.glob("one/**/*") if path.is_file()]), 1)


main(needs=["llvm-mc-22", LIT])
