"""The real LLVM 22 as a subject and as a reference."""
import pathlib
import re
import shutil
import sys

import fidelity
import mnemonics
from support import ROOT, Test, main


class Subject(Test):
    def test_a_crash_blames_its_case_and_loses_no_other(self):
        inputs = ["01050a02", "ff02007e", "f91236290f25c50f", "000081bf"]
        replies = self.ask("llvm:22", [("dis", "gfx900", "-", each) for each in inputs])
        self.assertEqual([reply[0] for reply in replies], ["ok", "crash", "crash", "ok"])
        self.assertEqual(replies[3], ["ok", "000081bf", "s_endpgm"])

    def test_no_line_can_swallow_the_batch(self):
        lines = ["s_nop 1 /* open", ".if 0", ".macro m", ".end", "x: s_nop 2", "x = 1", "s_nop 3\\ns_nop 4", 'v_mov_b32 v0, "',
                 "v_mov_b32 v0, vcc_l", "s_nop 5"]
        replies = self.ask("llvm:22", [("asm", "gfx900", "-", line) for line in lines])
        self.assertEqual([reply[0] for reply in replies], ["unsupported"] * 9 + ["ok"])
        self.assertEqual(replies[-1][1], "050080bf")

    def behind(self, script):
        self.write("wrapped/bin/llvm-mc", script).chmod(0o755)
        return "llvm:./wrapped"

    def test_a_crash_behind_a_bash_script_is_a_crash(self):
        subject = self.behind('#!/bin/bash\nexec llvm-mc-22 "$@"\n')
        replies = self.ask(subject, [("dis", "gfx900", "-", each) for each in ("08190848ff000000", "000081bf")])
        self.assertEqual([reply[0] for reply in replies], ["crash", "ok"])

    def test_a_run_that_ends_without_an_answer_has_crashed_whatever_its_status(self):
        for status in 0, 1:
            subject = self.behind(f'#!/bin/sh\ntext=$(cat)\ncase $text in *v_nop*) exit {status}; esac\necho "$text" | llvm-mc-22 "$@"\n')
            replies = self.ask(subject, [("asm", "gfx900", "-", line) for line in ("s_nop 1", "v_nop", "s_nope")])
            self.assertEqual([reply[0] for reply in replies], ["ok", "crash", "reject"])

    def test_a_label_or_a_symbol_with_an_at_sign_is_no_instruction(self):
        replies = self.ask("llvm:22", [("asm", "gfx900", "-", line) for line in ("s_nop@a:", "s_nop@ = 1", "s_nop@a")])
        self.assertEqual([reply[0] for reply in replies], ["unsupported", "unsupported", "reject"])

    def test_a_statement_that_reads_past_its_line_is_asked_as_the_last_one(self):
        lines = "s_nop 1", r"image_load v0, [16\x8a", "s_nop 2"
        replies = self.wavefuzz("serve", "--subject", "llvm:22", "--timeout", "1", input="".join(f"asm\tgfx1030\t-\t{line}\n" for line in lines))
        self.assertEqual([reply.split("\t")[0] for reply in replies.stdout.splitlines()[1:]], ["ok", "hang", "ok"])

    def test_the_encoder_is_given_what_the_decoder_makes_of_invalid_bytes(self):
        replies = self.ask("llvm:22", [("dis", "gfx950", "-", each) for each in ("0000c1d300001500", "f8a4087e", "000081bf")])
        self.assertEqual([reply[0] for reply in replies], ["illegal", "crash", "ok"])

    def test_what_llvm_does_not_know_is_unsupported(self):
        requests = [("asm", "gfx9999", "-", "s_nop 0"), ("asm", "gfx900", "+nothing", "s_nop 0"), ("dis", "tahiti", "-", "000080bf")]
        self.assertEqual([reply[0] for reply in self.ask("llvm:22", requests)], ["unsupported"] * 3)

    def test_one_case_does_not_change_the_next(self):
        for verb, first, second in ("dis", "ff0086bf", "0103007e"), ("asm", "s_set_vgpr_msb 255", "v_mov_b32 v0, v1"):
            replies = self.ask("llvm:22", [(verb, "gfx1250", "-", each) for each in (first, second)])
            self.assertEqual(replies[1], ["ok", "0103007e", "v_mov_b32_e32 v0, v1"])

    def test_a_missing_llvm_cannot_run(self):
        self.assertIn("llvm-mc-3", self.wavefuzz("serve", "--subject", "llvm:3", status=3).stderr)

    def test_a_build_tree_with_no_shared_library_answers_alike(self):
        self.write("tree/bin/llvm-mc", '#!/bin/sh\nexec llvm-mc-22 "$@"\n').chmod(0o755)
        requests = [("dis", "gfx900", "-", code) for code in ("000080bf", "ffffffff", "ff02007e", "ff02007e34120000000080bf", "0000")] + [("asm", "gfx900", "-", "s_nop 1")]
        self.assertEqual(*([reply if reply[0] == "ok" else reply[0] for reply in self.ask(subject, requests)] for subject in ("llvm:./tree", "llvm:22")))

    def test_each_version_answers_and_knows_its_limits(self):
        for version in 14, 16, 19:
            replies = self.ask(f"llvm:{version}", [("dis", "gfx900", "-", "010080bf"), ("asm", "gfx900", "-", "s_nop 1"), ("dis", "gfx1250", "-", "010080bf")])
            self.assertEqual([reply[:2] for reply in replies], [["ok", "010080bf"], ["ok", "010080bf"], ["unsupported", "-"]])

    def families(self, verb, cpu, *inputs):
        """The findings that these cases give, in a list for each family."""
        folder = f"{cpu}-{inputs[0]}"
        cases = self.write("cases.tsv", "".join(f"{verb}\t{cpu}\t-\t{each}\n" for each in inputs))
        self.wavefuzz("replay", "--subject", "llvm:22", "--out", folder, cases, status=1)
        findings = self.findings(folder)
        return [[each for each in findings if each["family"] == family] for family in {each["family"] for each in findings}]

    def test_known_faults_are_findings(self):
        for cpu, code, kind in (("gfx900", "ff02007e", "crash"), ("gfx900", "e6d08410", "accepts"), ("gfx900", "f7040a4c", "meaning"),
                                ("gfx1100", "9256677054858d71", "unassemblable"), ("gfx1200", "0308b0f480680b24", "unassemblable"),
                                ("gfx1200", "020835d501050200", "lossy"), ("gfx1030", "047020cc01fffd03004a804b", "meaning")):
            with self.subTest(code):
                (family,) = self.families("dis", cpu, code)
                self.assertEqual({each["kind"] for each in family}, {kind})
                self.reproduce(family[0])

    def test_crashes_with_one_stack_are_one_family(self):
        literal_in_vop3_and_mubuf, cut_literal, bad_sdwa = ("0400c1d1ff18420434120000", "080050e0080402ff34120000"), "ff02007e", "f91236290f25c50f"
        families = self.families("dis", "gfx900", *literal_in_vop3_and_mubuf, cut_literal, bad_sdwa)
        self.assertEqual(sorted([each["kind"] for each in family] for family in families), [["crash"], ["crash"] * 3])

    def test_one_complaint_about_two_formats_is_one_family(self):
        (family,) = self.families("dis", "gfx1200", "fc0004ee0400000008000000", "060210f4100000f8")
        self.assertLessEqual({"global_load_u8", "s_load_b32"}, {opcode for each in family for opcode in each["opcodes"]})

    def test_a_misread_field_is_one_family_however_it_shows(self):
        (family,) = self.families("dis", "gfx1030", "e9ae087e08ff000034120000")
        self.assertEqual({each["kind"] for each in family}, {"length", "meaning"})
        self.assertTrue(all("dpp8" in each["signature"] for each in family))

    def test_bytes_that_are_read_as_another_format_are_a_finding_that_says_so(self):
        ((finding,),) = self.families("dis", "gfx1200", "0080a2d30410000014000000")
        self.assertRegex(finding["title"], "prints '.*' for invalid bytes")

    def test_one_way_to_misprint_a_constant_is_one_family(self):
        (family,) = self.families("dis", "gfx900", "040004d2f4184204", "f9104c7df5888606")
        self.assertEqual(sum(each["count"] for each in family), 2)

    def test_a_departure_is_known_in_any_spelling(self):
        lines = [f"v_dual_subrev_f32 v4, v8, v34 :: v_dual_mul_f32 v19, v23, {register}" for register in ("v34", "v[34]")]
        (family,) = self.families("asm", "gfx1200", *lines)
        self.assertEqual(({each["departure"] for each in family}, sum(each["count"] for each in family)), ({"dual-shared-vgpr"}, 2))

    def test_a_decoder_need_not_wait_for_a_literal_that_is_not_allowed(self):
        self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx1100", "--hex", "040003cdff184204", "--out", "out")
        self.assertEqual(self.summary()["verdicts"]["illegal"], 1)


class Reference(Test):
    def test_the_core_knows_every_gpu_and_old_name(self):
        listing = self.run_program("llvm-mc-22", "-triple=amdgcn", "-mcpu=help", input="").stderr
        names = [name for name in re.findall(r"^  (\S+) +- Select the", listing, re.M) if not name.startswith("generic")]
        self.assertGreater(len(names), 60)
        lines = ["s_endpgm", "s_mov_b32 s0, xnack_mask_lo", "v_mad_mix_f32 v0, v1, v2, v3", "v_dot2_f32_f16 v0, v1, v2, v3",
                 "flat_load_dword v0, v[2:3]", "v_add_f16 v0.l, v1.l, v2.h", "s_add_f32 s0, s1, s2", "image_load v0, v0, s[0:7] d16 dmask:3",
                 "image_load v0, v0, s[0:7] dmask:3 d16", "v_ceil_f64 v[0:1], v[2:3] row_share:1", "v_cvt_f32_fp8 v0, v1"]
        requests = [("asm", name, "-", line) for name in names for line in lines]
        for request, ours, theirs in zip(requests, self.ask("builtin", requests), self.ask("llvm:22", requests)):
            self.assertEqual(ours[:2], theirs[:2], request)

    def test_the_core_knows_every_mnemonic(self):
        words = mnemonics.words_in(pathlib.Path(re.search(r"libLLVM\S* => (\S+)", self.run_program("ldd", shutil.which("llvm-mc-22")).stdout)[1]))
        for cpu in "gfx700", "gfx950", "gfx1030", "gfx1200":
            theirs, ours = mnemonics.compare("llvm:22", cpu, "+real-true16" if cpu == "gfx1200" else "-", words)
            self.assertGreater(len(theirs), 800)
            self.assertEqual(theirs - ours, set(), cpu)

    def test_the_core_takes_what_llc_emits(self):
        self.write("tests/lane.ll", """; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s
            define amdgpu_ps i32 @lane(i32 inreg %value, i32 inreg %lane, i32 %old) {
              %written = call i32 @llvm.amdgcn.writelane(i32 %value, i32 %lane, i32 %old)
              ret i32 %written
            }""")
        self.run_program(sys.executable, "-B", ROOT / "oracles/tests/compiled_code.py", "--llc", "llc-22", "--subject", "llvm:22", "--keep", "emitted.tsv", "tests")
        self.assertRegex((self.dir / "emitted.tsv").read_text(), r"v_writelane_b32 v\d+, s\d+, m0")

    def test_random_bytes_agree(self):
        for target in fidelity.targets("llvm:22"):
            total, misses = fidelity.measure("llvm:22", *target, 2000, "1")
            self.assertGreater(total, 300)
            if target[0].startswith("gfx125"):  # here the core follows LLVM 24, which has dropped registers and opcodes
                misses = [miss for miss in misses if miss[1][0] != "reject" or miss[2][0] != "reject"]
            self.assertLessEqual(len(misses), total * 0.005, (target, misses))


main(needs=["llvm-mc-14", "llvm-mc-16", "llvm-mc-19", "llvm-mc-22"])
