"""What is compared of an object besides its code, by an llvm-mc whose input is changed on its way in."""
import json
import shutil

from support import ROOT, Test, main

KERNEL = ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n"
COMDAT = '.section .text.f,"axG",@progbits,f,comdat\nf: s_endpgm\n'
NAMESAKES = '.section .b,"aw",@nobits,unique,1\nfirst: .zero 4\n.section .b,"aw",@nobits,unique,2\nsecond: .zero 4\n.text\n.long second\n'


class Objects(Test):
    def changed(self, script):
        (self.dir / "wrong/bin").mkdir(parents=True, exist_ok=True)
        self.write("wrong/bin/llvm-mc", f"#!/bin/bash\nsed '{script}' | llvm-mc-22 \"$@\"\n").chmod(0o755)
        return "llvm:wrong"

    def assert_found(self, *cases):
        """Each case is a source, a script for sed, and words of the finding's title against the core."""
        for source, script, title in cases:
            replay = "replay", "--cpu", "gfx803", self.write("k.s", source), "--subject"
            with self.subTest(source=source, script=script):
                self.assertIn("agree 1", self.wavefuzz(*replay, "llvm:22").stdout)
                self.wavefuzz(*replay, self.changed(script), "--against", "llvm:22", status=1)
                shutil.rmtree(self.dir / "out", ignore_errors=True)
                self.wavefuzz(*replay, "llvm:wrong", "--out", "out", status=1)
                self.assertIn(title, " | ".join(each["title"] for each in self.findings()))

    def test_each_member_of_a_header(self):
        self.assert_found(
            (".bss\n.zero 8\n", "s/zero 8/zero 4/", "section .bss size 4, not 8"),
            (".lcomm x, 8\n", "s/x, *8/x, 4/", "section .bss size 4, not 8"),
            ('.section .x,"aw"\n.long 1\n', 's/"aw"/"a"/', 'section .x flags "a", not "wa"'),
            ('.section .x,"a",@progbits\n.long 1\n', "s/progbits/note/", "section .x type note, not progbits"),
            (".p2align 8\ns_endpgm\n", "s/p2align.8/p2align 4/", "section .text alignment 16, not 256"),
            ('.section .x,"aM",@progbits,8\n.quad 1\n', "s/,8$/,4/", "section .x entry size 4, not 8"),
            (COMDAT, "s/,comdat//", "section .text.f group f, not f,comdat"),
            (COMDAT, "s/,f,comdat/,g,comdat/", "section .text.f group g,comdat, not f,comdat"),
            ('f: s_nop 0\n.data\ng: .long 0\n.section .x,"ao",@progbits,f\n.long 1\n', "s/progbits,f/progbits,g/", "section .x link"),
            (".amdhsa_code_object_version 5\n", "s/version 5/version 4/", "header ABI version 2, not 3"))

    def test_a_section_that_is_lost_or_added(self):
        self.assert_found(
            (".bss\n.zero 8\n", "/zero/d", "no section .bss for 8 bytes"),
            ("s_endpgm\n", "s/s_endpgm/&\\n.bss\\n.zero 4/", "a needless section .bss"),
            ("s_endpgm\n", "s/s_endpgm/&\\n.data\\n.long 4/", "a needless data .data"),
            (".section .x\n.long 5\n", "s/long.5/long 6/", "data .x+0x0 06000000, not 05000000"),
            (NAMESAKES, "s/long.second/long first/", "first+0, not R_AMDGPU_ABS32 second+0"))

    def test_each_trait_of_a_symbol(self):
        self.assert_found(
            (".globl k\nk: s_endpgm\n", "/globl/d", "symbol k as local, not global"),
            (".weak far\n.long far\n", "s/weak/globl/", "symbol far as global, not weak"),
            (".hidden k\nk: s_endpgm\n", "s/hidden/protected/", "as local protected, not local hidden"),
            (".type k,@function\nk: s_endpgm\n", "s/function/object/", "as local object, not local function"),
            ("k: s_endpgm\n.size k, .-k\n", "s/^.size.*/.size k, 8/", "symbol k size 8, not 4"),
            (".globl n\nn = 5\n", "s/= 5/= 6/", "at (absolute)+0x6, size 0, not"),
            (".comm x, 8, 4\n", "s/4$/3/", "symbol x common global object aligned to 8"),
            (".type k,@function\nk: s_endpgm\n", "s/function/gnu_indirect_function/", "as local special, not local function"),
            ("k: s_endpgm\n.size k, 4\ng = k\n", "s/= k/&\\n.size g, 2/", "symbol g size 2"),
            ("s_endpgm\n", "s/s_endpgm/.globl z\\nz: &/", "a needless symbol z"),
            (".amdgpu_lds x, 16\n.long x\n", "s/x, 16/x, 8/", "symbol x size 8, not 16"),
            (".globl far\n", "/globl/d", "no symbol far"),
            (".globl far\n", "s/$/\\nfar = 1/", "symbol far global at (absolute)+0x1"),
            (".data\n.globl d\nd: .long 1\n", "s/^d://; /globl/d", "no symbol d"),
            (".globl k\n" + KERNEL, "s/end_amdhsa_kernel/&\\n.hidden k.kd/", "symbol k.kd as global hidden object"))

    def test_what_an_assembler_may_choose(self):
        replay = "replay", "--cpu", "gfx803", self.write("k.s", ".p2align 4\ns_endpgm\n"), "--subject"
        for script in "s/p2align.4/p2align 8/", 's/s_endpgm/&\\n.ident "x"/':
            self.assertIn("1 compared", self.wavefuzz(*replay, self.changed(script)).stdout)

    def test_the_core_reads_each_way_to_state_a_section_or_a_symbol(self):
        for source in (".section .x,#alloc,#write\n.long 1\n", '.section .x,"3"\n.long 1\n', '.pushsection .x, 0, "a"\n.long 1\n', ".tbss\nt: .zero 4\n",
                       '.section .x,"ax",@nobits\n.zero 4\n', '.section .rodata.cst4,"aM",@progbits,4\n.long 1\n', ".section .init_array\n.quad 0\n",
                       ".local x\n.comm x, 3, 4\n.lcomm y, 2\n.long x, y\n", ".amdgpu_lds x, 16\n", ".weak k.kd\nk:\n" + KERNEL,
                       ".type f,@function\nf: s_endpgm\n.size f, 4\n.globl g\ng = f\n", '.section .debug_x\n.uleb128 1\n',
                       's_endpgm\n.amd_amdgpu_isa "amdgcn-amd-mesa3d--gfx803"\n'):
            self.assertIn("agree 1", self.wavefuzz("replay", "--cpu", "gfx803", "--subject", "llvm:22", self.write("k.s", source)).stdout, source)

    def test_data_that_the_core_cannot_tell_is_not_checked_in_a_row_either(self):
        row = "file\tgfx803\t-\t.data\\n.long 5, d-.\\n.uleb128 1\\nd:\\n\n"
        for path in "own.tsv", "night/corpus/kernels/a", "night/findings/0123/case.tsv":
            self.write(path, row)
        self.wavefuzz("replay", "--subject", self.changed("s/long.5/long 6/"), "night", status=1)
        self.assertIn("partial", self.wavefuzz("replay", "--subject", "llvm:22", "night").stdout)
        for paths in ("own.tsv",), ("night", "own.tsv", "night"):
            self.assertIn("--against llvm:VERSION) in 1 of the rows", self.wavefuzz("replay", "--subject", "llvm:22", *paths, status=3).stderr)
        self.wavefuzz("replay", "--subject", "llvm:22", "--against", "llvm:22", "own.tsv")

    def test_a_file_of_which_the_core_cannot_tell_all_is_not_checked(self):
        for source in (".bss\nn = 4\n.zero n\n", ".globl n\nn = 5\nn = 7\n", ".type k,@gnu_unique_object\nk:\n", ".section .debug_x\n.weakref a, b\n",
                       ".org 16\ns_mov_b32 v0, 1\n"):
            self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx803", self.write("k.s", source), status=3)

    def test_stored_answers_with_digests(self):
        """The recording is of LLVM 22. The baseline is of one that makes `.long 5` into `.long 6`."""
        shutil.copytree(ROOT / "oracles/tests/digests", self.dir, dirs_exist_ok=True)
        against = "replay", "llvm.tsv.zst", "--against", "recorded:llvm.tsv.zst", "--out"
        self.wavefuzz(*against, "same", "--subject", "llvm:22")
        self.wavefuzz("replay", "llvm.tsv.zst", "--against", "builtin", "--subject", "recorded:llvm.tsv.zst")
        self.wavefuzz(*against, "field", "--subject", self.changed("s/free_vgpr 8/free_vgpr 64/"), status=1)
        self.assertEqual([each["title"] for each in self.findings("field")], ["assembler gives granulated_workitem_vgpr_count 15, not 1"])
        self.wavefuzz(*against, "both", "--subject", self.changed("s/free_vgpr 8/free_vgpr 64/; s/long.7/long 8/"), status=1)
        self.assertEqual(len(self.findings("both")), 2)
        for script, status in ("s/long.5/long 6/", 0), ("s/long.5/long 7/", 1):
            self.wavefuzz("replay", "llvm.tsv.zst", "--against", "builtin", "--subject", self.changed(script), "--baseline", "known.txt", status=status)
        for subject, status in ("llvm:22", 0), (self.changed("s/long.5/long 6/"), 1):
            said = self.wavefuzz("diff", "recorded:llvm.tsv.zst", subject, "llvm.tsv.zst", "--format", "json", status=status).stdout
            self.assertEqual(len(json.loads(said)["changes"]), status)


main(needs=["llvm-mc-22"])
