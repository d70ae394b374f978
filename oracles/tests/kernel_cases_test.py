"""Whole files and programs as cases: the laws, and their way through the gate, the searches and the reports."""
import json
import os
import re

from support import ROOT, WAVEFUZZ, Test, main

BLOCK = ".rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n{}.end_amdhsa_kernel\n"
SOUND = ".globl far\nk: s_mov_b32 s0, far@abs32@lo\ns_cbranch_scc0 .L1\nv_mov_b32 v1, 2\n.L1: s_endpgm\n"
LATE = "s_nop 1\nv_mov_b32 v1, v2\ns_mov_b32 s0, n\ns_endpgm\nn = 0x1234\n"
PAL = '.amdgcn_target "amdgcn-amd-amdpal--gfx803"\n'
WIDE_LITERAL = """
define amdgpu_ps i64 @f(i64 inreg %x) {
  %y = add i64 %x, 3000000000
  ret i64 %y
}
"""
READER = """
#include <stdio.h>
#include <string.h>
#include "wavefuzz_plugin.h"
wf_plugin_status wavefuzz_plugin_read_descriptor(const char *cpu, const char *features, const uint8_t *bytes, wf_plugin_reply *reply) {
  snprintf(reply->text, reply->text_room, "kernarg_size=%u", bytes[8] | bytes[9] << 8 | bytes[10] << 16 | (unsigned)(bytes[11] & MASK) << 24);
  return WF_PLUGIN_OK;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "loader", "1"};
"""


def with_files(script):
    """The core as a pipe that offers to take files, with its replies passed through sed."""
    return f"pipe:{WAVEFUZZ} serve | sed -u -E '1s/$/\\tfile/; {script}'"


class Kernels(Test):
    def replay(self, subject, cpu, source, status, name="k.s"):
        self.wavefuzz("replay", "--subject", subject, "--cpu", cpu, "--out", "out", self.write(name, source), status=status)
        return [each for each in self.findings() if each["id"] in self.summary()["finding_ids"]]

    def test_a_sound_file_passes(self):
        for source in (SOUND, SOUND + "n = other+6\n.long n\n", ".rodata\n.reloc k, R_AMDGPU_NONE, far\n.text\nk: s_nop 0\n", ".quad undeclared+4\n",
                       PAL.replace("gfx803", "gfx1030") + "s_mov_b32 s0, llvm.amdgcn.lds@abs32@lo\n"):
            self.assertEqual(self.replay("llvm:22", "gfx1030", source, 0), [])
            self.assertEqual(self.summary()["verdicts"]["agree"], 1)

    def test_what_the_core_cannot_know_is_no_finding(self):
        for cpu, source, status in (("gfx1010", ".globl next\ns_branch next\nnext: s_endpgm\n", 0),  # padded against a bug of the GPU
                                    ("gfx900", "s_mov_b32 s2, .option.machine_version_major\n", 0),
                                    ("gfx900", "n = (next-k)&0xffffffff\n", 3),  # an error at its line, and then a fatal one
                                    ("gfx803", PAL + ".quad far@abs32@hi-4\n", 3),
                                    ("gfx803", PAL + ".reloc ., R_AMDGPU_ABS32, far\n.long k@rel32@lo\nk:\n", 3),
                                    ("gfx900", ".rodata\ns_nop 1\n", 3)):
            self.assertEqual(self.replay("llvm:22", cpu, source, status), [], source)

    def test_an_object_that_no_reference_has_seen_does_not_pass(self):
        (self.dir / "wrong/bin").mkdir(parents=True)
        self.write("wrong/bin/llvm-mc", '#!/bin/bash\nsed s/other/wrong/ | llvm-mc-22 "$@"\n').chmod(0o755)
        for at, start in enumerate((".rept 2\ns_nop 0\n.endr\n", ".org 16\n", PAL + ".quad far@abs32@hi-4\n", ".globl wrong\n.data\n.uleb128 1\n")):
            (self.dir / str(at)).mkdir()
            source = self.write(f"{at}/k.s", start + ".long other\n")
            for path in source, at:
                replay = "replay", "--cpu", "gfx803", path, "--subject"
                self.assertIn("try --against", self.wavefuzz(*replay, "llvm:wrong", status=3).stderr)
                self.wavefuzz(*replay, "llvm:wrong", "--against", "llvm:22", status=1)
                self.wavefuzz(*replay, "llvm:22", "--against", "llvm:22")
        self.assertIn("try --against", self.wavefuzz("replay", "--cpu", "gfx803", self.write("plain.s", "s_nop 1\n"), status=3).stderr)

    def test_the_data_of_an_llvm_is_held_to_each_reference(self):
        (self.dir / "wrong/bin").mkdir(parents=True)
        self.write("wrong/bin/llvm-mc", '#!/bin/bash\nsed "s/other/wrong/; s/long 5/long 6/; s/quad own/quad .data/" | llvm-mc-22 "$@"\n').chmod(0o755)
        for source in (".data\n.quad other\n", ".data\n.quad far\n.long 5\n", BLOCK.format("") + ".long 5\n", ".data\n.reloc ., R_AMDGPU_ABS32, other\n.long 0\n",
                       ".data\n.weak own\nown: .quad own\n"):
            replay = "replay", "--cpu", "gfx803", self.write("k.s", source), "--subject"
            for reference in "builtin", "llvm:22":
                with self.subTest(source=source, reference=reference):
                    self.wavefuzz(*replay, "llvm:wrong", "--against", reference, status=1)
                    self.wavefuzz(*replay, "llvm:22", "--against", reference)

    def test_a_source_in_a_folder_that_is_not_run_does_not_pass(self):
        (self.dir / "all").mkdir()
        self.write("all/sound.s", SOUND), self.write("all/late.s", '.include "other.s"\n' + LATE), self.write("all/nop.tsv", "asm gfx900 - s_nop 0\n")
        replay = "replay", "--cpu", "gfx900", "all", "--subject"
        self.assertIn("late.s was not checked", self.wavefuzz(*replay, "llvm:22", status=3).stderr)
        self.assertIn("Passed over 2 files", self.wavefuzz(*replay, f"pipe:{WAVEFUZZ} serve").stdout)

    def test_relocations_may_share_a_place(self):
        for source in (".reloc ., R_AMDGPU_ABS32, g\n.long far+8\n", PAL + ".reloc ., R_AMDGPU_ABS32, g\n.long far+8\n",
                       ".globl g\n.reloc ., R_AMDGPU_ABS32, g\n.long .La\ng:\n.La:\n", ".reloc ., R_AMDGPU_REL32, k+8\n.long k@rel32@lo\nk:\n"):
            self.assertEqual(self.replay("llvm:22", "gfx803", source, 0), [], source)
            self.assertEqual(self.summary()["verdicts"]["agree"], 1)

    def test_a_name_that_counts_from_a_label_is_no_finding(self):
        self.assertEqual(self.replay("llvm:22", "gfx900", "n = far-.\ns_mov_b32 s8, n\nn = 0x1234\n", 3), [])

    def test_a_crash_on_an_invalid_file_is_only_fragile(self):
        for source in ".size k, .-k\n.quad k\n", ".amdhsa_code_object_version 2\n":
            self.assertEqual([(each["kind"], each["impact"]) for each in self.replay("llvm:22", "gfx900", source, 1)], [("crash", "fragile")], source)

    def test_crashes_with_one_message_are_one_family(self):
        files = self.write("a.s", ".weak k\n.size k, next-k\n"), self.write("b.s", ".size k, next-k\nk:\n")
        self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx900", "--out", "out", *files, status=1)
        self.assertEqual([self.summary()[each] for each in ("findings", "families")], [2, 1])

    def test_a_size_may_name_a_later_label_or_belong_to_no_symbol(self):
        for source in "k: s_nop 0\n.size k, .Lend-k\ns_endpgm\n.Lend:\n", "s_nop 0\n.size k, .-k\n":
            self.assertEqual(self.replay("llvm:22", "gfx900", source, 0), [])
            self.assertEqual(self.summary()["verdicts"]["agree"], 1)

    def test_a_finding_is_shrunk_and_shows_with_llvm_alone(self):
        finding, = self.replay("llvm:22", "gfx900", LATE, 1)
        self.assertEqual((finding["verb"], finding["impact"], finding["input"]), ("file", "miscompiles", r"s_mov_b32 s0, n\nn = 0x1234\n"))
        self.reproduce(finding)
        self.assertIn("R_AMDGPU_REL32", self.run_program("bash", "-c", finding["native"]).stdout)

    def test_a_build_without_llvm_objdump_is_shown_with_the_one_in_path(self):
        (self.dir / "alone/bin").mkdir(parents=True)
        self.write("alone/bin/llvm-mc", '#!/bin/sh\nexec llvm-mc-22 "$@"\n').chmod(0o755)
        finding, = self.replay(f"llvm:{self.dir}/alone", "gfx900", LATE, 1)
        path = {"PATH": f"/usr/lib/llvm-22/bin:{os.environ['PATH']}"}
        self.assertIn("R_AMDGPU_REL32", self.run_program("bash", "-c", finding["native"], env=path).stdout)

    def test_a_build_without_llc_is_not_lent_the_one_in_path(self):
        (self.dir / "alone/bin").mkdir(parents=True)
        self.write("alone/bin/llvm-mc", '#!/bin/sh\nexec llvm-mc-22 "$@"\n').chmod(0o755)
        path = {"PATH": f"/usr/lib/llvm-22/bin:{os.environ['PATH']}"}
        self.assertIn("nothing was compared", self.wavefuzz("diff", "llvm:alone", "llvm:alone", "--cpu", "cayman", "--depth", "opcodes", env=path, status=3).stderr)

    def test_a_program_that_does_not_compile_is_named(self):
        (self.dir / "all").mkdir()
        good, bad = self.write("all/good.ll", "define void @f() {\n  ret void\n}\n"), self.write("all/bad.ll", "define nonsense\n")
        replay = "replay", "--subject", "llvm:22", "--cpu", "gfx900"
        self.assertIn("bad.ll was not checked", self.wavefuzz(*replay, good, bad, status=3).stderr)
        self.wavefuzz(*replay, "all", "--out", "out")
        self.assertEqual(self.summary()["passed_over"], ["all/bad.ll"])

    def test_the_laws_that_need_no_reference(self):
        for subject, cpu, source, words in (
                ("llvm:22", "gfx1100", BLOCK.format(""), "reserve_xnack_mask"),
                ("llvm:22", "gfx1030", BLOCK.format(".amdhsa_user_sgpr_count 7\n"), "user_sgpr_count"),
                ("llvm:22", "gfx1250", "s_call_i64 s[2:3], .Lf\ns_endpgm\n.Lf: s_endpgm\n", "no target"),
                ("llvm:22", "gfx1250", "s_setreg_imm32_b32 hwreg(1, 12, 8), 0x55055\nv_mov_b32 v0, v1\n", "v256")):
            self.assertIn(words, " ".join(each["title"] for each in self.replay(subject, cpu, source, 1)))

    def test_each_listed_fault_of_a_whole_file_is_found(self):
        rows = re.findall(r"^\| [^|]* \| (gfx\w+) \| `(.*)` \| 22", (ROOT / "docs/llvm-faults.md").read_text(), re.M)
        self.assertGreater(len(rows), 10)
        for cpu, text in rows:
            source = text.replace("\\n", "\n") + "\n"
            if text.startswith(".amdhsa_"):
                needed = [".amdhsa_next_free_vgpr 8", ".amdhsa_next_free_sgpr 8"] + [".amdhsa_accum_offset 4"] * (cpu == "gfx950")
                source = "\n".join([".rodata", ".amdhsa_kernel k", text, *(each for each in needed if each.split()[0] not in text), ".end_amdhsa_kernel", "n = 2\n"])
            with self.subTest(text):
                self.wavefuzz("replay", "--subject", os.environ.get("WF_FAULTY_LLVM", "llvm:22"), "--cpu", cpu, "--timeout", 1, self.write("fault.s", source), status=1)

    def test_a_reloc_directive_for_pal_stores_no_addend_and_is_still_compared(self):
        for relocation in "R_AMDGPU_REL32_HI, far+1", "R_AMDGPU_ABS32, far", "R_AMDGPU_NONE, far+1":
            source = f".reloc ., {relocation}\ns_nop 5\n.amd_amdgpu_pal_metadata 0x2e12, 256\n"
            self.assertEqual(self.replay("llvm:22", "gfx900", source, 0), [])
            self.assertEqual(self.summary()["verdicts"]["agree"], 1)
            self.assertEqual([each["kind"] for each in self.replay(with_files("s/far/near/"), "gfx900", source, 1)], ["meaning"])

    def test_an_addend_may_be_kept_in_the_code(self):
        source = ".amdgpu_pal_metadata\n.end_amdgpu_pal_metadata\n.globl far\n.long far+8\n.quad far-8\n" + "".join(
            f"s_mov_b32 s0, far@{each}\n" for each in ("abs32@lo+0x80000000", "rel32@lo+4", "rel32@hi-12", "gotpcrel+8"))
        self.assertEqual(self.replay("llvm:22", "gfx900", source, 0), [])
        self.assertEqual(self.summary()["verdicts"]["agree"], 1)

    def test_a_branch_to_an_expression_may_be_refused(self):
        files = self.write("sum.s", "next:\n  s_branch next+4\n"), self.write("label.s", "next:\n  s_branch next\n")
        self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx900", "--out", "out", *files)
        self.assertEqual([self.summary()["verdicts"][each] for each in ("agree", "unsupported")], [1, 1])

    def test_a_branch_to_a_sum_of_constants_may_not(self):
        subject = "pipe:printf 'wavefuzz-pipe 1\\tf\\t0\\tfile\\n'; while read -r r; do printf 'reject\\t-\\tline 2: no\\n'; done"
        self.assertEqual([each["kind"] for each in self.replay(subject, "gfx900", "n = 3\ns_branch n+1\n", 1)], ["rejects"])
        self.replay(subject, "gfx900", "n:\ns_branch n+4\n", 3)

    def test_the_sweep_has_the_limits_of_each_release(self):
        self.wavefuzz("sweep", "--subject", "recorded:24", "--cpu", "gfx1250", "--only", "kernels", "--depth", "brief", "--out", "out", status=1)
        self.assertIn("user_sgpr_count", " ".join(each["title"] for each in self.findings()))

    def test_a_listing_that_loses_or_changes_lines_is_a_finding(self):
        (self.dir / "llvm/bin").mkdir(parents=True)
        (self.dir / "llvm/bin/llvm-mc").symlink_to("/usr/lib/llvm-22/bin/llvm-mc")
        for script, cpu, source, words in (("/s_cbranch/d", "gfx900", SOUND, "leaves out 's_cbranch_scc0"), ("/s_endpgm/d", "gfx900", SOUND, "leaves out 's_endpgm'"),
                                           ("d", "gfx900", ".long -1\ns_endpgm\n", "leaves out 's_endpgm'"),
                                           ("d", "gfx900", SOUND, "leaves out 's_"), ("/amdhsa/d", "gfx803", BLOCK.format(""), "leaves out a descriptor"),
                                           ("s/kernarg_size 0/kernarg_size 4/", "gfx900", BLOCK.format(""), "kernarg_size 4, not 0")):  # beside a line that is refused
            self.write("llvm/bin/llvm-objdump", f"#!/bin/sh\n/usr/lib/llvm-22/bin/llvm-objdump \"$@\" | sed '{script}'\n").chmod(0o755)
            self.assertIn(words, " ".join(each["title"] for each in self.replay(f"llvm:{self.dir}/llvm", cpu, source, 1)))

    def test_an_old_release_has_the_wrong_relocation(self):
        source = ".globl far\nv_add3_u32 v0, far@abs32@lo, v1, v2\n"
        self.assertIn("R_AMDGPU_ABS32_LO", self.replay("llvm:14", "gfx1030", source, 1)[0]["title"])
        self.assertEqual(self.replay("llvm:22", "gfx1030", source, 0), [])

    def test_a_program_is_held_to_its_stated_size(self):
        finding, = self.replay("llvm:22", "gfx1250", WIDE_LITERAL, 1, "k.ll")
        self.assertRegex(finding["title"], r"compiler states \d+ bytes")
        self.assertEqual(self.replay("llvm:22", "gfx900", WIDE_LITERAL, 0, "k.ll"), [])

    def test_the_features_of_a_command_with_no_gpu_are_not_given_to_another(self):
        for features, status in ("+wavefrontsize64", 0), ("-fast-fmaf", 2):
            path = self.write("k.ll", f"; RUN: llc -mtriple=amdgcn -mattr={features} < %s\ndefine amdgpu_kernel void @k() {{\n  ret void\n}}\n")
            self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx1100", path, status=status)

    def test_a_file_that_includes_others_is_not_run(self):
        self.write("other.s", "s_nop 0\n")
        self.assertEqual(self.ask("llvm:22", [("file", "gfx900", "-", '.include "other.s"')])[0][0], "unsupported")

    def test_the_sweep_is_green_under_its_baseline_and_red_for_another_release(self):
        sweep = "sweep", "--cpu", "gfx1030", "--only", "kernels", "--depth", "brief"
        self.wavefuzz(*sweep, "--subject", "llvm:22", "--out", "out", status=1)
        self.assertIn("relocation", " ".join(each["title"] for each in self.findings()))
        self.wavefuzz("baseline", "known.txt", "out")
        self.wavefuzz(*sweep, "--subject", "llvm:22", "--out", "again", "--baseline", "known.txt", "--jobs", 2)
        self.wavefuzz(*sweep, "--subject", "llvm:16", "--out", "older", "--baseline", "known.txt", status=1)

    def test_diff_tells_two_releases_apart(self):
        source = self.write("k.s", ".globl far\nv_add3_u32 v0, far@abs32@lo, v1, v2\n")
        changes = json.loads(self.wavefuzz("diff", "llvm:14", "llvm:22", "--cpu", "gfx1030", "--only", "kernels", "--depth", "opcodes",
                                           "--format", "json", source, status=1).stdout)["changes"]
        self.assertEqual([each["direction"] for each in changes if each["verb"] == "file"], ["fixed"])

    def test_fuzzing_mutates_files_and_keeps_them(self):
        self.wavefuzz("fuzz", "--subject", "llvm:22", "--cpu", "gfx900", "--only", "kernels", "--depth", "opcodes", "--cases", 600,
                      "--seed", 1, "--jobs", 1, "--out", "out", status=1)
        self.assertEqual((self.summary()["byte_inputs"], self.summary()["text_inputs"]), (0, 0))
        self.assertGreaterEqual(self.summary()["kernel_inputs"], 600)
        kept = "".join(path.read_text() for path in (self.dir / "out/corpus/kernels").iterdir())
        for word in ".amdhsa_kernel", "@", ":", "=", ".rodata":
            self.assertIn(word, kept)
        for path, is_kept in ("out/corpus/kernels", True), (self.write("own.tsv", kept), False):
            self.assertEqual("cannot tell" not in self.wavefuzz("replay", "--subject", "llvm:22", path, status=1).stderr, is_kept)
        self.wavefuzz("merge", "--out", "both", "out", status=1)
        self.assertEqual(len(list((self.dir / "both/corpus/kernels").iterdir())), kept.count("# wavefuzz-cases 3"))

    def test_the_recordings_hold_the_core_to_llvms_descriptors(self):
        files = ROOT / "oracles/recorded/kernels/gfx900.tsv.zst"
        self.wavefuzz("replay", "--subject", with_files(""), files)
        self.wavefuzz("replay", "--subject", with_files(r"s/(descriptor\\tk0\\t.{16})00/\101/"), "--out", "out", files, status=1)
        self.assertIn("kernarg_size", self.findings()[0]["title"])

    def test_a_plug_in_reads_descriptors(self):
        self.write("reader.c", READER)
        for mask, status in ("0xff", 0), ("0x7f", 1):
            self.run_program("cc", "-shared", "-fPIC", f"-I{ROOT}/oracles", f"-DMASK={mask}", "reader.c", "-o", "reader.so")
            self.wavefuzz("sweep", "--subject", "plugin:reader.so", "--cpu", "gfx942", "--omit", "*", "--out", "out", status=status)
        self.assertRegex(self.findings()[0]["title"], "reader of descriptors gives kernarg_size")
        self.wavefuzz("sweep", "--subject", "plugin:reader.so", "--cpu", "gfx942", "--out", "all", status=1)
        self.assertIn("leaves out", " ".join(each["title"] for each in self.findings("all")))


main(needs=["llvm-mc-14", "llvm-mc-16", "llvm-mc-22", "llc-22"])
