"""Whichever LLVM this machine has: as a subject, and to expand source."""
import glob
import re
import shutil

from support import Test, code_of, main

LLVM_MC = next(filter(None, (shutil.which(f"llvm-mc-{version}") for version in range(40, 10, -1))), "llvm-mc")

KERNEL = r"""
.include "registers.inc"
.macro put number
  s_mov_b32 s[base], \number
.endm
.if wide
  put 7
.endif
1:
.rept 2
  v_mov_b32 v[base + 1], base
.endr
  v_nop_e64  // LLVM prints this as v_nop, which is shorter
  s_cbranch_scc0 1b
  s_endpgm
"""


class Subject(Test):
    def test_it_decodes_and_assembles(self):
        replies = self.ask("llvm", [("dis", "gfx900", "-", "010080bf"), ("asm", "gfx900", "-", "s_nop 1"), ("asm", "gfx900", "-", "s_nope")])
        self.assertEqual([reply[:2] for reply in replies], [["ok", "010080bf"], ["ok", "010080bf"], ["reject", "-"]])

    def test_wave64_is_wave64_in_every_release(self):
        for program in glob.glob("/usr/bin/llvm-mc-[0-9]*"):
            requests = [("dis", "gfx1030", "+wavefrontsize64", "0103027c"), ("asm", "gfx1030", "+wavefrontsize64", "v_cmp_lt_f32_e64 s0, v1, v1")]
            decoded, refused = self.ask("llvm:" + program.rsplit("-", 1)[1], requests)
            self.assertEqual((decoded[2], refused[0]), ("v_cmp_lt_f32_e32 vcc, v1, v1", "reject"), program)

    def test_a_library_is_used_only_if_llvm_mc_loads_it_and_the_way_is_named(self):
        words = "--cpu", "gfx900", "--only", "s_nop", "--depth", "opcodes"
        self.write("tree/bin/llvm-mc", f'#!/bin/sh\nexec {LLVM_MC} "$@"\n').chmod(0o755)
        self.write("tree/lib/libLLVM.so", "of an older build")
        said = self.wavefuzz("diff", "llvm", "llvm:./tree", *words).stderr
        self.assertRegex(said, r"through \S+/libLLVM\S+, which its llvm-mc loads\n.* through ./tree/bin/llvm-mc, which loads no libLLVM")

    def test_a_library_that_does_not_load_leaves_the_work_to_llvm_mc(self):
        self.write("asan/library.c", "#include <stdlib.h>\nextern int in_llvm_mc __attribute__((weak));\n__attribute__((constructor)) void start(void) { if (!&in_llvm_mc) abort(); }")
        self.write("asan/main.c", f'#include <unistd.h>\nint in_llvm_mc;\nint main(int count, char **words) {{ return execv(*words = "{LLVM_MC}", words); }}')
        (self.dir / "asan/bin").mkdir()
        self.run_program("cc", "-shared", "-fPIC", "asan/library.c", "-o", "asan/libLLVM.so")
        self.run_program("cc", "asan/main.c", "-rdynamic", "-Lasan", "-Wl,--no-as-needed", "-lLLVM", f"-Wl,-rpath,{self.dir}/asan", "-o", "asan/bin/llvm-mc")
        said = self.wavefuzz("sweep", "--subject", "llvm:./asan", "--cpu", "gfx900", "--only", "s_nop", "--depth", "opcodes", "--out", "out").stderr
        self.assertIn("since its library does not load here", said)
        self.assertEqual(self.summary()["compared"], 2)

    def test_a_release_that_wants_the_gpu_in_the_triple_gets_it(self):
        self.write("new/bin/llvm-mc", f"""#!/bin/sh
            case $1 in -triple=amdgcn) exit 1 ;; -triple=amdgpu9.0?) echo $1 >>{self.dir}/triples; shift; set -- -triple=amdgcn "$@" ;; esac
            exec {LLVM_MC} "$@"\n""").chmod(0o755)
        self.assertEqual(self.ask("llvm:./new", [("asm", "gfx90a", "-", "s_nop 1")])[0][1], "010080bf")
        self.assertIn("amdgpu9.0a", (self.dir / "triples").read_text())


class Expansion(Test):
    def setUp(self):
        super().setUp()
        self.write("kernel/registers.inc", ".set base, 4\n")
        self.source = self.write("kernel/k.s", KERNEL)

    def test_asm_gives_the_bytes_that_llvm_mc_gives(self):
        self.run_program(LLVM_MC, "-triple=amdgcn", "-mcpu=gfx900", "-defsym=wide=1", "-Ikernel", "-filetype=obj", self.source, "-o", "k.o")
        self.wavefuzz("asm", "--cpu", "gfx900", "--defsym", "wide=1", self.source, "-o", "k.bin")
        self.assertEqual((self.dir / "k.bin").read_bytes(), code_of((self.dir / "k.o").read_bytes()))

    def test_import_gives_plain_statements_and_counts_the_rest(self):
        done = self.wavefuzz("import", "--cpu", "gfx900", "--defsym", "wide=1", self.source, "-o", "-")
        self.assertEqual([line.split("\t")[3].split()[0] for line in done.stdout.splitlines()[1:]], ["s_mov_b32", "v_mov_b32", "v_nop_e64", "s_endpgm"])
        self.assertIn("v_mov_b32 v5, 4", done.stdout)
        self.assertIn("Left out 1 line with a label", done.stderr)

    def with_each_llvm_mc(self):
        """Environments whose PATH has one of the installed llvm-mc, and no other."""
        for number, program in enumerate(glob.glob("/usr/bin/llvm-mc-[0-9]*") or [shutil.which(LLVM_MC)]):
            folder = self.dir / f"path{number}"
            if not folder.exists():
                folder.mkdir()
                (folder / "llvm-mc").symlink_to(program)
            yield {"PATH": str(folder)}

    def check_expansion(self, cpu, source, plain):
        expected = self.wavefuzz("asm", "--cpu", cpu, input=plain, env={"PATH": ""}).stdout
        for env in self.with_each_llvm_mc():
            self.assertEqual(self.wavefuzz("asm", "--cpu", cpu, self.write("kernel/m.s", source), env=env).stdout, expected, env)

    def test_llvm_mc_need_not_know_the_gpu(self):
        for cpu, own in ("gfx942", "global_load_dword v0, v[0:1], off sc0 nt"), ("gfx1170", "v_dot2_f32_bf16 v0, v1, v2, v3"), ("gfx1310", "s_wait_loadcnt 1"):
            plain = f"s_and_b32 s0, s1, s2\nV_ADD_F32 v0, v1, v2\n{own}\n"
            self.check_expansion(cpu, f".rept 1\n{plain}.endr\n", plain)
            for env in self.with_each_llvm_mc():
                rows = self.wavefuzz("import", "--cpu", cpu, "-o", "-", "kernel/m.s", env=env).stdout.splitlines()[1:]
                self.assertEqual([row.split("\t")[3] for row in rows], plain.splitlines())

    def test_conditions_see_the_version_of_the_gpu(self):
        self.check_expansion("gfx942", ".if .amdgcn.gfx_generation_minor == 4 && .option.machine_version_major == 9\ns_nop 1\n.endif\n", "s_nop 1\n")

    def test_macros_may_join_mnemonics_and_replace_them(self):
        self.write("kernel/own.inc", ".macro v_nop\ns_nop 5\n.endm\n")
        self.check_expansion("gfx1030", '.include "own.inc"\n.irp op, min, max\nv_\\op\\()_u32_e64 v0,\tv1, v2\n.endr\nv_nop\n',
                             "v_min_u32_e64 v0, v1, v2\nv_max_u32_e64 v0, v1, v2\ns_nop 5\n")

    def test_an_operand_may_be_a_string(self):
        plain = 'ds_swizzle_b32 v5, v1 offset:swizzle(BITMASK_PERM, "01pip")\nds_swizzle_b32 v5, v[1 + 1] offset:swizzle(SWAP, 2) // "x"\n'
        self.check_expansion("gfx942", f".rept 1\n{plain}.endr\n", plain)

    def test_numeric_labels_are_found_in_any_operand(self):
        self.check_expansion("gfx942", "1: s_branch 1f\n2: s_add_u32 s0, s0, 1f-1b\n1: s_cbranch_scc0 2b\n", "a: s_branch c\nb: s_add_u32 s0, s0, c-a\nc: s_cbranch_scc0 b\n")
        self.wavefuzz("asm", "--cpu", "gfx942", input="1: s_branch 1f\n", status=2)

    def test_a_file_may_name_its_own_target(self):
        for cpu, target in ("gfx942", "amdhsa--gfx942:sramecc+:xnack-"), ("gfx1100", "amdpal--gfx1100"):
            self.check_expansion(cpu, f'.amdgcn_target "amdgcn-amd-{target}"\n.rept 2\ns_nop 1\n.endr\n', "s_nop 1\ns_nop 1\n")

    def test_what_only_llvm_mc_could_encode_is_refused(self):
        for env in self.with_each_llvm_mc():
            self.wavefuzz("asm", "--cpu", "gfx1310", input=".rept 1\nv_mac_f16 v0, v1, v2\n.endr\n", env=env, status=2)
        self.assertIn("not an operand", self.wavefuzz("asm", "--cpu", "gfx900", input=".macro m\ns_nop \\@\n.endm\nm\n", status=2).stderr)

    def test_an_error_names_its_cause(self):
        self.assertRegex(self.wavefuzz("asm", "--cpu", "gfx900", self.source, status=2).stderr, "cannot expand it: .*:6:.*error")
        self.assertIn("which need llvm-mc", self.wavefuzz("asm", "--cpu", "gfx900", self.source, status=2, env={"PATH": ""}).stderr)

    def test_a_kernel_header_is_data_in_source_and_in_an_object(self):
        source = self.write("v2.s", ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nwavefront_sgpr_count = 9\n.end_amd_kernel_code_t\ns_mov_b32 s4, 7\n")
        self.run_program(LLVM_MC, "-triple=amdgcn-mesa-mesa3d", "-mcpu=gfx803", "-filetype=obj", source, "-o", "k.o")
        code = code_of((self.dir / "k.o").read_bytes())
        self.wavefuzz("asm", "--cpu", "gfx803", source, "-o", "k.bin")
        self.assertEqual((len(code), (self.dir / "k.bin").read_bytes()), (260, code))
        self.assertEqual(self.wavefuzz("import", "k.o", "-o", "-").stdout.splitlines()[1:], ["dis\tgfx803\t-\t870084be"])
        listing = self.wavefuzz("dis", "--exact", "k.o").stdout
        self.assertEqual(re.findall(r"^\t([a-z]\w+)", listing, re.M), ["s_mov_b32"])
        self.wavefuzz("asm", "--cpu", "gfx803", self.write("again.s", listing), "-o", "again.bin")
        self.assertEqual((self.dir / "again.bin").read_bytes(), code)


main(needs=[LLVM_MC])
