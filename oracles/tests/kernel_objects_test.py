"""What is compared of an object besides its code, by an llvm-mc whose input is changed on its way in."""
import json
import shutil

from support import ROOT, Test, main

KERNEL = ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n"
COMDAT = '.section .text.f,"axG",@progbits,f,comdat\nf: s_endpgm\n'
NAMESAKES = '.section .b,"aw",@nobits,unique,1\nfirst: .zero 4\n.section .b,"aw",@nobits,unique,2\nsecond: .zero 4\n.text\n.long second\n'
HSA = ".amdgpu_metadata\n---\namdhsa.version: [1, 0]\namdhsa.kernels: []\n%s\n...\n.end_amdgpu_metadata\n"
PAL = ".amdgpu_pal_metadata\n%s\n.end_amdgpu_pal_metadata\n"
REGISTERS = PAL % "amdpal.pipelines:\n  - .registers:\n      '0x2e12 (COMPUTE_PGM_RSRC1)': 5"


class Objects(Test):
    def changed(self, script, options=""):
        (self.dir / "wrong/bin").mkdir(parents=True, exist_ok=True)
        self.write("wrong/bin/llvm-mc", f"#!/bin/bash\nsed '{script}' | llvm-mc-22 \"$@\" {options}\n").chmod(0o755)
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
            ('f: s_nop 0\n.section .x,"ao",@progbits,f\n.long 1\n', "s/progbits,f/progbits,0/", "section .x link (undefined), not .text"),
            (".amdhsa_code_object_version 5\n", "s/version 5/version 4/", "header ABI version 2, not 3"))

    def test_a_section_that_is_lost_or_added(self):
        self.assert_found(
            (".bss\n.zero 8\n", "/zero/d", "no section .bss for 8 bytes"),
            ("s_endpgm\n", "s/s_endpgm/&\\n.bss\\n.zero 4/", "a needless section .bss"),
            ("s_endpgm\n", "s/s_endpgm/&\\n.data\\n.long 4/", "a needless data .data"),
            (".data\n.quad far\n", 's/^.data/.section .x,"aw"/', "no data .data+0x0"),
            (".section .x\n.long 5\n", "s/long.5/long 6/", "data .x+0x0 06000000, not 05000000"),
            (NAMESAKES, "s/long.second/long first/", "first+0, not R_AMDGPU_ABS32 second+0"))

    def test_each_trait_of_a_symbol(self):
        self.assert_found(
            (".globl k\nk: s_endpgm\n", "/globl/d", "symbol k as local, not global"),
            (".weak far\n.long far\n", "s/weak/globl/", "symbol far as global, not weak"),
            ("s_mov_b32 s0, far@rel32@lo\n", "s/^s_mov/.weak far\\n&/", "symbol far as weak, not global"),
            (".data\n.long far\n", "s/^.long/.hidden far\\n&/", "symbol far as global hidden, not global"),
            (".hidden k\nk: s_endpgm\n", "s/hidden/protected/", "as local protected, not local hidden"),
            (".type k,@function\nk: s_endpgm\n", "s/function/object/", "as local object, not local function"),
            ("k: s_endpgm\n.size k, .-k\n", "s/^.size.*/.size k, 8/", "symbol k size 8, not 4"),
            (".globl n\nn = 5\n", "s/= 5/= 6/", "at (absolute)+0x6, size 0, not"),
            (".comm x, 8, 4\n", "s/4$/3/", "symbol x aligned to 8, size 8, not aligned to 16"),
            (".type k,@function\nk: s_endpgm\n", "s/function/gnu_indirect_function/", "as local special, not local function"),
            ("k: s_endpgm\n.size k, 4\ng = k\n", "s/= k/&\\n.size g, 2/", "symbol g size 2"),
            ("s_endpgm\n", "s/s_endpgm/.globl z\\nz: &/", "a needless symbol z"),
            (".amdgpu_lds x, 16\n.long x\n", "s/x, 16/x, 8/", "symbol x size 8, not 16"),
            (".amdgpu_lds x, 16\n.long 0\n.reloc 0, R_AMDGPU_ABS32, x\n", "s/x, 16/x, 8/", "symbol x size 8, not 16"),
            (".globl x\n.amdgpu_lds x, 16, 4\n", "s/.amdgpu_lds.*/.comm x, 16, 2/", "as global object common, not global object lds"),
            (".globl x\n.type x,@object\n.size x, 4\n", "s/^.size.*/.comm x, 4/", "as global object common, not global object"),
            ("s_endpgm\n", "s/s_endpgm/&\\n.globl end/", "a needless symbol end"),
            (".type k,@function\nk: s_mov_b32 s0, 1 ; z\n", "s/^k:/.globl function, s0, z\\n&/", "a needless symbol function"),
            (".no_dead_strip z\n", "s/no_dead_strip/weak/", "a needless symbol z"),
            (".comm x, 8, 4\n", "s/.comm.*/.globl x\\n.type x,@object\\n.size x, 8/", "symbol x"),
            ("s_endpgm\n", "s/s_endpgm/&\\n.comm z, 4/", "a needless symbol z"),
            (".globl far\n", "/globl/d", "no symbol far"),
            (".globl far\n", "s/$/\\nfar = 1/", "symbol far global at (absolute)+0x1"),
            (".data\n.globl d\nd: .long 1\n", "s/^d://; /globl/d", "no symbol d"),
            (".globl k\n" + KERNEL, "s/end_amdhsa_kernel/&\\n.hidden k.kd/", "symbol k.kd as global hidden object"))

    def test_each_kind_of_note(self):
        self.assert_found(
            (HSA % "amdhsa.printf: [abc]", "s/abc/xyz/", 'metadata amdhsa.printf[0] "xyz", not "abc"'),
            (HSA % "a: {.b: [0, 70000]}", "s/70000/-70000/", "metadata a.b[1] -70000, not 0x11170"),
            (HSA % "a: !str 12", "s/!str//", 'metadata a 12, not "12"'),
            (HSA % "a: true", "/^a:/d", "no metadata a for true"),
            (HSA % "a: [1]", "s/.1]$/[1, 2]/", "a needless metadata a[1]: 2"),
            (HSA % f"a: {'x' * 100}y", "s/xy/xz/", 'metadata a "...xxxxxxxxxxxxz", not "...xxxxxxxxxxxxy"'),
            (HSA % "a: b  c", "s/b  c/b c/", 'metadata a "b c", not "b c" with 0x20 at 2'),
            (HSA % "", "/^.amdgpu_metadata/,$d", "no metadata for a map"),
            ("s_endpgm\n", "s/s_endpgm/&\\n" + (HSA % "").replace("\n", "\\n") + "/", "a needless data .note"),
            (PAL % "amdpal.pipelines: [{.a: 1}]", "s/}]/}, {}]/", "a needless metadata amdpal.pipelines[1]"),
            (PAL % "amdpal.pipelines: [{.a: 1, .ps: {}}]", "s/, .ps: {}//", "no metadata amdpal.pipelines[0].ps"),
            (REGISTERS, "s/: 5/: 6/", "metadata amdpal.pipelines[0].registers[0x2e12] 6, not 5"),
            (".amd_amdgpu_pal_metadata 9, 1, 0x2e12, 5\n", "s/, *5$/, 6/", "metadata registers[0x2e12] 6, not 5"),
            ('.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx803"\n', "/isa/d", "no metadata isa_name"))

    def test_the_core_reads_metadata_as_people_type_it(self):
        for source in (HSA % "a: [n, 010, -0x10, !int 5, !bool true, \"a\\nb\", 'it''s'] # c", HSA % "a: b ; it's\n// c\nd: {}", 2 * (HSA % ""),
                       (HSA % "a: b").replace("\n", "\r\n"), PAL % "amdpal.version: [3, 0]", PAL % "amdpal.pipelines: [{.a: 1}]",
                       ".cfi_sections .debug_frame\n.cfi_startproc\ns_endpgm\n.cfi_endproc\n"):
            self.assertIn("agree 1", self.wavefuzz("replay", "--cpu", "gfx803", "--subject", "llvm:22", self.write("k.s", source)).stdout, source)

    def test_the_features_and_the_system_in_the_header(self):
        for cpu, source, options, title in (
                ("gfx906", "s_endpgm\n", "-mattr=+sramecc", "e_flags 0xd2f, not 0x52f (sramecc)"),
                ("gfx906:xnack-", "s_endpgm\n", "-mattr=+xnack", "e_flags 0x72f, not 0x62f (xnack)"),
                ("gfx906", REGISTERS, "-mattr=-sramecc", "e_flags 0x12f, not 0x32f (sramecc)"),
                ("gfx1250", "s_endpgm\n", "-mattr=-xnack", "e_flags 0x649, not 0x549"),
                ("gfx9-generic", "s_endpgm\n", "-amdgpu-force-generic-version=2", "e_flags 0x2000151, not 0x1000151"),
                ("gfx803", "s_endpgm\n", "-triple=amdgcn-amd-amdpal", "ABI version 0, not one of HSA"),
                ("gfx803", REGISTERS, "-triple=amdgcn-mesa-mesa3d", "OS/ABI 66, not 65")):
            replay = "replay", "--cpu", cpu, self.write("k.s", source), "--subject"
            with self.subTest(cpu=cpu, options=options):
                self.assertIn("agree 1", self.wavefuzz(*replay, "llvm:22").stdout)
                self.assertIn(title, self.wavefuzz(*replay, self.changed("", options), status=1).stdout)

    def object_of(self, source, system="amdhsa", cpu="gfx803"):
        self.run_program("llvm-mc-22", f"-triple=amdgcn-amd-{system}", f"-mcpu={cpu}", "-filetype=obj", "-o", "k.o", self.write("k.s", source))
        return (self.dir / "k.o").read_bytes()

    def assert_verdict(self, elf, words, status, cpu="gfx803"):
        """Of k.s, with an llvm-mc that writes this object."""
        (self.dir / "damaged.o").write_bytes(elf)
        subject = self.changed("", "&& [[ ${@: -2:1} == *obj ]] && o=${@: -1} && cp damaged.o ${o#-o=}; :")
        self.assertIn(words, self.wavefuzz("replay", "--cpu", cpu, "--subject", subject, "k.s", status=status).stdout)

    def test_the_name_of_the_isa(self):
        elf = self.object_of('.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx803"\n', "amdpal")
        name = b"amdgcn-amd-amdpal--gfx803"
        for other, words, status in ((b"amdgpu8-amd-amdpal--gfx803", "agree 1", 0), (b"amdgpu9-amd-amdpal--gfx803", "isa_name.architecture", 1),
                                     (b"r600-amd-amdpal--gfx803:x-", "isa_name.architecture", 1), (name + b":x+", "isa_name.features", 1)):
            at = elf.index(name)
            self.assert_verdict(elf[:at - 12] + bytes([len(other)]) + elf[at - 11:at] + other + elf[at + len(other):], words, status)

    def test_an_object_that_no_linker_would_take(self):
        elf = self.object_of(".data\n.long far\nnear:\n")
        sections = {elf[at + 4]: at for at in range(int.from_bytes(elf[40:48], "little"), len(elf), 64)}  # by type
        rela, symtab = sections[4], sections[2]
        far = int.from_bytes(elf[symtab + 24:symtab + 32], "little") + 48
        self.assert_verdict(elf, "agree 1", 0)
        self.assert_verdict(elf[:far - 24] + elf[far:far + 24] + elf[far - 24:far] + elf[far + 24:], "symbol near index 2", 1)
        for at, title in ((far + 8, "symbol far st_value 7"), (18, "e_machine 7, not 224"), (rela + 56, "sh_entsize 7, not 24"), (rela + 40, "sh_link 7"),
                          (symtab + 44, "sh_info 7, not 2"), (sections[1] + 48, "sh_addralign 7"), (far + 7, "symbol far st_shndx 1792")):
            self.assert_verdict(elf[:at] + b"\7" + elf[at + 1:], title, 1)

    def test_a_known_fault_cannot_grow_behind_what_its_report_shows(self):
        """Each case has a source, a known fault, that fault grown, and if there is one, a partial fix of the latter."""
        words, same = ".data\n.long 5, 1, 7\n", "s_nop 1\ns_nop 0\ns_nop 1\n"
        longer = "s/s_nop.1/s_mov_b32 s0, 99/"
        for source, known, grown, mended in (
                (words, "s/long.5/long 6/", "s/long.5/long 6/; s/, 7/, 8/", "s/, 7/, 8/"),
                (".data\n.fill 99, 4, 5\n.long 7\n", "s/4, 5/4, 6/", "s/4, 5/4, 6/; s/long.7/long 8/", None),
                (".data\n.quad far ; x\n", "s/far ; x/0/", "s/far ; x/5/", None),
                ("s_nop 1\n" + 99 * "s_sleep 1\n", "s/sleep 1/sleep 2/", "s/1/2/", "s/sleep 1/sleep 2/"),
                (same, "1s/nop.1/nop 2/", "s/nop.1/nop 2/", "3s/nop.1/nop 2/"),
                (KERNEL + KERNEL.replace(" k", " l"), "3s/8/64/", "s/vgpr 8/vgpr 64/", "8s/8/64/"),
                ("s_nop 1\n" + words, longer, longer + "; s/, 7/, 8/", None),
                ("s_nop 1\n.globl k\nk:\n", longer, longer + "; s/globl/weak/", None),
                ("s_endpgm ; x\n", "s/; x/\\n.data\\n.long 4/", "s/; x/\\n.data\\n.long 5/", None),
                (HSA % "a: 1", "s/a: 1/&\\nb: {c: 1}/", "s/a: 1/&\\nb: {c: 2}/", None),
                (HSA % f"a: a{'x' * 99}y", "s/ax/bx/", "s/ax/bx/; s/xy/xz/", None)):
            replay = "replay", "--cpu", "gfx803", self.write("k.s", source), "--subject", "llvm:wrong"
            with self.subTest(source=source, grown=grown):
                for name in "known.txt", "known.txt.rows.zst":
                    (self.dir / name).unlink(missing_ok=True)
                self.changed(known)
                self.wavefuzz(*replay, "--out", "out", status=1)
                self.wavefuzz("baseline", "known.txt", "out")
                self.wavefuzz(*replay, "--baseline", "known.txt")
                shutil.copytree(self.dir / "wrong", self.dir / "before", dirs_exist_ok=True)
                self.changed(grown)
                self.wavefuzz(*replay, "--previous", "llvm:before", status=1)
                self.assertIn("changed", self.wavefuzz(*replay, "--baseline", "known.txt", "--out", "out", status=1).stdout)
                self.wavefuzz("baseline", "known.txt", "out")
                shutil.rmtree(self.dir / "out")
                self.changed(mended or grown)
                self.wavefuzz(*replay, "--baseline", "known.txt")

    def test_what_an_assembler_may_choose(self):
        replay = "replay", "--cpu", "gfx803", self.write("k.s", ".p2align 4\ns_endpgm\n"), "--subject"
        for script in "s/p2align.4/p2align 8/", 's/s_endpgm/&\\n.ident "x"/':
            self.assertIn("1 compared", self.wavefuzz(*replay, self.changed(script)).stdout)

    def test_the_core_reads_each_way_to_state_a_section_or_a_symbol(self):
        for source in (".section .x,#alloc,#write\n.long 1\n", '.section .x,"3"\n.long 1\n', '.pushsection .x, 0, "a"\n.long 1\n', ".tbss\nt: .zero 4\n",
                       '.section .x,"ax",@nobits\n.zero 4\n', '.section .rodata.cst4,"aM",@progbits,4\n.long 1\n', ".section .init_array\n.quad 0\n",
                       ".local x\n.comm x, 3, 4\n.lcomm y, 2\n.long x, y\n", ".amdgpu_lds x, 16\n", ".weak k.kd\nk:\n" + KERNEL, "k: .long k.kd\n" + KERNEL,
                       ".type f,@function\nf: s_endpgm\n.size f, 4\n.globl g\ng = f\n", '.section .debug_x\n.uleb128 1\n',
                       "a = b + 1\n.no_dead_strip c\n.addrsig\n.addrsig_sym d\n", ".section .debug_x\n.uleb128 1\n.long a, b\n",
                       '.section .x,"aG",@progbits,f,comdat\n.long f\n', ".size z, 4\na = z\n",
                       's_endpgm\n.amd_amdgpu_isa "amdgcn-amd-mesa3d--gfx803"\n'):
            self.assertIn("agree 1", self.wavefuzz("replay", "--cpu", "gfx803", "--subject", "llvm:22", self.write("k.s", source)).stdout, source)

    def test_data_that_the_core_cannot_tell_is_not_checked_in_a_row_either(self):
        row = "file\tgfx803\t-\t.data\\n.long 5, d-.\\n.uleb128 1\\nd:\\n\n"
        for path in "own.tsv", "mine/corpus/kernels/0123456789abcdef.tsv", "mine/findings/0123/case.tsv":
            self.write(path, row)
        self.wavefuzz("replay", "--subject", self.changed("s/long.5/long 6/"), "own.tsv", "--out", "night", status=1)
        next(self.dir.glob("night/findings/*/case.tsv")).write_text(row)
        self.wavefuzz("replay", "--subject", self.changed("s/leb128.1/leb128 2/"), "--against", "llvm:22", "own.tsv", "--out", "other", status=1)
        for path in "mine/corpus", "mine/findings", "other/findings":
            self.wavefuzz("replay", "--subject", "llvm:22", path, status=3)
        self.wavefuzz("replay", "--subject", self.changed("s/long.5/long 6/"), "night", status=1)
        self.assertIn("partial", self.wavefuzz("replay", "--subject", "llvm:22", "night").stdout)
        for paths in ("own.tsv",), ("night", "own.tsv", "night"):
            self.assertIn("--against llvm:VERSION) in 1 of the rows", self.wavefuzz("replay", "--subject", "llvm:22", *paths, status=3).stderr)
        self.wavefuzz("replay", "--subject", "llvm:22", "--against", "llvm:22", "own.tsv")

    def test_a_file_of_which_the_core_cannot_tell_all_is_not_checked(self):
        for source in (".bss\nn = 4\n.zero n\n", ".globl n\nn = 5\nn = 7\n", ".type k,@gnu_unique_object\nk:\n", ".section .debug_x\n.weakref a, b\n",
                       ".org 16\ns_mov_b32 v0, 1\n", "n = 4\n.comm x, 8, n\n", '.section .rodata.cst4,"a"\n.long 1\n',
                       '.section .gcc_except_table,"a"\n.long 1\n', ".cfi_startproc\ns_endpgm\n.cfi_endproc\n",
                       HSA % "a: 1.5", HSA % "a: '12'", HSA % "a:", HSA % ("a: " + "{a: " * 40 + "1" + "}" * 40), 2 * REGISTERS,
                       "n = 1\n.amd_amdgpu_pal_metadata 9, n\n"):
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
