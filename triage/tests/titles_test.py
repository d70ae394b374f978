"""A title quotes only what was said, and blames the verb that is at fault."""
import json
import re

import mutants
from support import Test, main

CULPRITS = {"dis": ("disassembler ", "decoder "), "asm": ("assembler ", "encoder ")}


def words(text):
    return set(re.split(r"(?:\\n|\\t|,?\s)+", text))


class Titles(Test):
    def titled(self, folder):
        findings = json.loads(self.wavefuzz("report", folder, "--format", "json").stdout)["findings"]
        for each in findings:
            said = words(" ".join([each["input"], *(each[side]["text"] for side in ("answer", "expected", "round_trip") if side in each)]))
            quoted = re.findall(r"(?<= )'(.*?)'(?=$|[ ,:])", each["title"].removesuffix(" ..."))
            with self.subTest(each["title"]):
                self.assertLessEqual(len(each["title"]), 120)
                self.assertLessEqual(words(" ".join(quoted)) - {""}, said)
        return findings

    def test_titles_of_mutants(self):
        for interface, count in ("text", 60), ("fields", 15), ("enc", 15):
            generator = mutants.Generator("gfx900", 2, interface=interface)
            for at in range(count):
                mutant, folder = generator.draw(), f"{interface}{at}"
                with self.subTest(f"{interface} {mutant}"):
                    self.wavefuzz("sweep", "--subject", generator.subject, "--cpu", "gfx900", "--only", mutant.example.mnemonic, "--depth", "broad", "--jobs", 1,
                                  "--out", folder, status=None, env={"WF_MUTANTS": str(mutant)})
                    for each in self.titled(folder):
                        self.assertTrue(each["title"].startswith(CULPRITS[mutant.verb]), each["title"])

    def test_titles_of_llvm(self):
        for release, cpu in (22, "gfx700"), (22, "gfx950"), (22, "gfx1100"), (24, "gfx1200"), (24, "gfx1250"):
            self.wavefuzz("sweep", "--subject", f"recorded:{release}", "--cpu", cpu, "--depth", "brief", "--out", cpu, status=None)
            self.assertTrue(self.titled(cpu))


class RankingOfLlvm(Test):
    def ranked(self):
        return json.loads(self.wavefuzz("report", "out", "--format", "json").stdout)["findings"]

    def test_a_form_that_compiled_code_lacks_is_rare_however_common_its_opcode(self):
        cases = self.write("dpp.tsv", "dis\tgfx1200\t-\tfa180802081b80ff\ndis\tgfx1200\t-\t040022ccfa18420408b100ff\n")
        self.wavefuzz("replay", "--subject", "llvm:22", "--out", "out", cases, status=1)
        self.assertRegex(" ".join(each["title"] for each in self.ranked()), "quad_perm.*v_cndmask_b32")

    def test_one_fault_for_each_value_or_each_modifier_is_one_family(self):
        for cpu, opcode, depth, words in ("gfx1200", "v_pk_fmac_f16", "full", "assembles to other bytes"), ("gfx1250", "v_tanh_bf16", "broad", "assembler refuses 'v_tanh"):
            self.wavefuzz("sweep", "--subject", "llvm:22", "--cpu", cpu, "--only", opcode, "--depth", depth, "--out", "out", status=1)
            families = [each["family"] for each in self.ranked() if words in each["title"] and each["opcodes"][0] == opcode]
            self.assertEqual((len(families) > 2, len(set(families))), (True, 1))

    def test_one_fault_in_each_source_or_on_valid_and_invalid_input_is_one_family(self):
        for opcodes, way, kinds in (("v_cvt_f16_u16,v_mad_u16,s_cmp_lt_f16", "becomes the literal", ["src0", "src2", "ssrc1"]),
                                    ("v_cvt_pk_f16_fp8", "takes the form", ["; valid", "; illegal"])):
            with self.subTest(way):
                self.wavefuzz("sweep", "--subject", "llvm:22", "--cpu", "gfx1250", "--only", opcodes, "--depth", "broad", "--out", "out", status=1)
                found = [each for each in self.ranked() if way in each["signature"]]
                for kind in kinds:
                    self.assertIn(kind, " ".join(each["signature"] for each in found))
                self.assertEqual(len({each["family"] for each in found}), 1, [each["signature"] for each in found])


main(needs=["llvm-mc-22"])
