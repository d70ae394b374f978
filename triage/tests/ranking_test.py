"""Impact, real code, and the same findings asked of other subjects."""
import json
import os

import mutants
from support import Test, edited, main

XOR, SUB, MUL = "0c100888", "08190804", "0819080a"
MISCOMPILES, REFUSES = f"asm {SUB} opcode - any swap src0 vsrc1 none", f"dis {XOR} opcode - any refuse - - none"
MISREADS = f"dis {MUL} opcode - any swap src0 vsrc1 none", f"dis {SUB} opcode - any add vdst 1 none"
SWEEP = "sweep", "--subject", mutants.SUBJECT, "--cpu", "gfx900", "--depth", "brief", "--only", "s_xor_b32,v_sub_f32,v_mul_f32", "--jobs", 1, "--out", "out"


def planted(*faults):
    return dict(os.environ, WF_MUTANTS=";".join(faults))


class Ranking(Test):
    def ranked(self):
        return json.loads(self.wavefuzz("report", "out", "--format", "json").stdout)["findings"]

    def test_the_impact_of_a_mutant_follows_from_how_it_was_made(self):
        generator = mutants.Generator("gfx900", 1)
        for at in range(40):
            mutant = generator.draw()
            wanted = ("lenient" if mutant.harm == "accept" else "refuses" if mutant.harm == "refuse" else "misreads" if mutant.verb == "dis" or mutant.harm == "crash" else "miscompiles")
            with self.subTest(str(mutant)):
                self.wavefuzz("replay", "--subject", mutants.SUBJECT, "--cpu", "gfx900", *generator.replay_options(mutant), "--out", at, status=1, env=planted(str(mutant)))
                self.assertEqual(json.loads(self.wavefuzz("report", at, "--format", "json").stdout)["findings"][0]["impact"], wanted)

    def test_invalid_input_has_a_lesser_impact(self):
        for script, option, given, impact in (("s/^reject.*/ok\\tffffffff\\ts_nop 0/", "--hex", "ffffffff", "lenient"), ("s/^reject.*/ok\\t000080bf\\t/", "--text", "s_nop 0x12345", "lenient"),
                                              ("s/^reject.*/ok\\tff0080be\\t/", "--text", "s_mov_b32 s0, v0", "miscompiles"), ("/^reject/Q", "--hex", "ffffffff", "fragile")):
            self.wavefuzz("replay", "--subject", edited(script), "--cpu", "gfx900", option, given, "--timeout", 0.3, "--out", "out", status=1)
            self.assertEqual(self.ranked()[0]["impact"], impact, given)

    def test_reports_put_the_worst_first_and_fail_on_draws_the_line(self):
        printed = self.wavefuzz(*SWEEP, status=1, env=planted(REFUSES, MISREADS[0], MISCOMPILES)).stdout
        self.assertEqual(list(dict.fromkeys(each["impact"] for each in self.ranked())), ["miscompiles", "misreads", "refuses"])
        self.assertRegex(printed, "(?s)new +miscompiles.*new +misreads.*new +refuses")
        for impact, status in ("misreads", 0), ("refuses", 1), ("lenient", 1):
            self.wavefuzz(*SWEEP[:-1], impact, "--fail-on", impact, status=status, env=planted(REFUSES))
        self.wavefuzz("report", "refuses", "--fail-on", "miscompiles")

    def test_real_code_ranks_findings_of_one_impact(self):
        for often, seldom in ("v_mul_f32", "v_sub_f32"), ("v_sub_f32", "v_mul_f32"):
            code = self.write("k.s", f"{often} v0, v1, v2\n{often} v3, v1, v2\n{often} v0, v1, v2\n{seldom} v0, v1, v2\ns_endpgm\n")
            self.wavefuzz(*SWEEP[:-1], often, "--code", code, status=1, env=planted(*MISREADS))
            findings = json.loads(self.wavefuzz("report", often, "--format", "json").stdout)["findings"]
            self.assertEqual([(each["opcodes"], each["seen"]) for each in findings[:2]], [([often], 3), ([seldom], 1)])

    def test_compare_tells_right_from_the_same_fault_and_another(self):
        self.wavefuzz("replay", "--subject", edited("s/s_xor_b32/s_or_b32/"), "--cpu", "gfx900", "--hex", XOR, "--out", "out", status=1)
        subjects = "builtin", edited("s/s_xor_b32/s_or_b32/"), edited("s/s_xor_b32/s_and_b32/")
        printed = self.wavefuzz("compare", "out", *subjects).stdout
        self.assertRegex(printed, "right +same fault +another fault")
        self.assertRegex(self.wavefuzz("compare", "out", *subjects, "--format", "markdown").stdout, r"\| right \| same fault \| another fault \|")
        self.assertRegex(self.wavefuzz("compare", "out", *subjects, "--format", "json").stdout, '(?s)"right".*"same-fault".*"another-fault"')


main()
