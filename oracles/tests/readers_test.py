"""The kinds of file that dis, asm and import read, made by hand so that no other tool is needed."""
import gzip
import os
import random
import re
import struct
import zlib

from support import BUILD, Test, main

CODE = bytes.fromhex("870084be" "000081bf")
LINES = ["s_mov_b32 s4, 7", "s_endpgm"]
COMPARISON = bytes.fromhex("0003287c")  # v_cmp_gt_f32 on gfx1100
GFX803, GFX1100, EM_AMDGPU, EM_X86_64 = 0x2A, 0x41, 224, 62

OBJDUMP = """
k.o:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001000 <k>:
\ts_mov_b32 s4, 7                                            // 000000001000: BE840087
\t\t...
\ts_endpgm                                                   // 000000001010: BF810000 <k+0x10>
"""


def elf(machine, flags, *sections):
    """Each section is a name, a type, flags and its content. Symbols have their names in the section after theirs,
    and relocations are for the first section."""
    names = b"\0" + b"".join(name + b"\0" for name, *_ in sections)
    body, table = b"", [bytes(64)]
    for name, kind, bits, content in (*sections, (b"", 3, 0, names)):
        table.append(struct.pack("<II4QIIQ8x", names.index(name + b"\0"), kind, bits, 0, 64 + len(body), len(content), len(table) + 1, 1, 4))
        body += content + bytes(-len(content) % 8)
    return elf_header(machine, flags, 0, 64 + len(body), len(table)) + body + b"".join(table)


def elf_header(machine, flags, segments, table, sections):
    return struct.pack("<4s5B7xHHIQQQI6H", b"\x7fELF", 2, 1, 1, 0, 0, 1, machine, 1, 0, segments and 64, table, flags, 64, 56, segments, 64, sections, max(sections - 1, 0))


def symbol(name, section, value):
    return struct.pack("<IBxHQ8x", name, 0x10, section, value)


def without_section_table(flags, code):
    """A linked kernel `k`, whose descriptor says wave64. Each address is its own offset."""
    data = bytes(64) + bytes(24) + symbol(1, 1, 464) + symbol(3, 1, 232) + b"\0k\0k.kd\0".ljust(48, b"\0")
    dynamic = struct.pack("<6Q", 6, 296, 5, 368, 0, 0)
    segments = (1, 4, 232, len(data)), (2, 6, 416, len(dynamic)), (1, 5, 464, len(code))
    return (elf_header(EM_AMDGPU, flags, 3, 0, 0) + b"".join(struct.pack("<2I6Q", kind, bits, at, at, at, size, size, 4) for kind, bits, at, size in segments)
            + data + dynamic + code)


def packed(value):
    """MessagePack, for small maps and lists."""
    if isinstance(value, dict):
        return bytes([0x80 + len(value)]) + b"".join(packed(key) + packed(each) for key, each in value.items())
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(packed, value))
    return b"\xce" + value.to_bytes(4, "big") if isinstance(value, int) else bytes([0xA0 + len(value)]) + value.encode()


def shaders(owner, kind, metadata):
    """A pixel shader and a vertex shader, each of one comparison."""
    note = struct.pack("<3I", len(owner) + 1, len(metadata), kind) + owner + bytes(4 - len(owner) % 4) + metadata + bytes(-len(metadata) % 4)
    return elf(EM_AMDGPU, GFX1100, (b".text", 1, 6, COMPARISON * 2), (b".note", 7, 0, note),
               (b".symtab", 2, 0, bytes(24) + symbol(1, 1, 0) + symbol(17, 1, 4)), (b".strtab", 3, 0, b"\0_amdgpu_ps_main\0_amdgpu_vs_main\0"))


def bsd_archive(member):
    return b"!<arch>\n%-48s%-10d`\n" % (b"#1/12", 12 + len(member)) + b"long-name.o\0" + member


def zstd_frame(content):
    """One block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(content)) + (len(content) << 3 | 1).to_bytes(3, "little") + content


def offload_binary_3(image, compress=None):
    rest = struct.pack("<24x2Q", 80, len(image)) + image
    stored = compress(rest) if compress else rest
    return struct.pack("<4sI4Q", b"\x10\xff\x10\xad", 3, 40 + len(stored), 40, 1, 40 + len(rest) if compress else 0) + stored


def archive(*members):
    return b"!<arch>\n" + b"".join(b"%-48s%-10d`\n" % (b"member/", len(each)) + each + b"\n" * (len(each) % 2) for each in members)


def offload_binary(image, version=1):
    return struct.pack("<4sI3Q", b"\x10\xff\x10\xad", version, 72 + len(image), 32, 40 if version == 1 else 1) + struct.pack("<24x2Q", 72, len(image)) + image


TEXT = b".text", 1, 6, CODE
OBJECT = elf(EM_AMDGPU, GFX803, TEXT)
HOST = elf(EM_X86_64, 0, (b".llvm.offloading", 1, 0, offload_binary(b"BC\xc0\xde....") + offload_binary(OBJECT)))
NOTE = b".note", 7, 2, struct.pack("<3I4s2H3I", 4, 28, 3, b"AMD", 4, 7, 8, 0, 3) + b"AMD\0AMDGPU\0\0"
CONTAINERS = {"offload": offload_binary(OBJECT), "offload-2": offload_binary(OBJECT, 2), "host": HOST, "archive": archive(b"odd", HOST),
              "named-in-a-note": elf(EM_AMDGPU, 0, TEXT, NOTE), "bsd": bsd_archive(HOST), "segments": without_section_table(GFX803, CODE),
              "offload-3": offload_binary_3(OBJECT), "offload-zlib": offload_binary_3(OBJECT, zlib.compress), "offload-zstd": offload_binary_3(OBJECT, zstd_frame),
              "relocations": elf(EM_AMDGPU, GFX803, TEXT, (b".rela.text", 4, 0, struct.pack("<Q2Iq", 4, 10, 1, -4)), (b".rel.text", 9, 0, struct.pack("<Q2I", 0, 6, 1)),
                                 (b".symtab", 2, 0, bytes(24) + symbol(1, 0, 0)), (b".strtab", 3, 0, b"\0far\0")),
              "relocatable": elf(EM_X86_64, 0, (b".llvm.offloading.relocatable", 1, 0, offload_binary(OBJECT)))}
SHADERS = {  # the pixel shader is wave64, and the vertex shader wave32
    "stages": shaders(b"AMDGPU", 32, packed({"amdpal.version": [3, 0], "amdpal.pipelines": [{".hardware_stages": {
        ".ps": {".entry_point": "_amdgpu_ps_main", ".wavefront_size": 64}, ".vs": {".wavefront_size": 32}}}]})),
    "registers": shaders(b"AMDGPU", 32, packed({"amdpal.pipelines": [{".registers": {0x2C0A: 0, 0x2C4A: 0, 0xA2D5: 1 << 23}}]})),
    "legacy": shaders(b"AMD", 12, struct.pack("<6I", 0x2C0A, 0, 0x2C4A, 0, 0xA2D5, 1 << 23))}
BUNDLED = "".join(f"\n# __CLANG_OFFLOAD_BUNDLE____START__ {name}\n{text}\n# __CLANG_OFFLOAD_BUNDLE____END__ {name}\n" for name, text in (
    ("hip-amdgcn-amd-amdhsa--gfx1100", '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\nk: s_nop 1'), ("host-x86_64-unknown-linux-gnu-", ".text\nk: rep_nop"),
    ("hip-amdgcn-amd-amdhsa--gfx90a", '.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"\nk: s_nop 2')))
DEFINING = """// DEFINE: %{gpu} = gfx900
// DEFINE: %{mc} = llvm-mc -triple=amdgcn \\
// DEFINE:   -mcpu=%{gpu}
// RUN: %{mc} %s
// REDEFINE: %{gpu} = gfx1200
// RUN: not %{mc} %s
// RUN: %{elsewhere} %s
s_nop 1
"""
DUMPS = {"bytes.c": "#include <stdint.h>\nunsigned char code[] = { 0x87, 0, 0x84,0xbe, /* 1, 2 */\n 0x00,0x00,0x81,0xbf };\nunsigned code_len = 8;\n",
         "words.h": "// {not this}\nstatic const uint32_t trap[2] = {\n\t0xbe840087U, 0xBF810000,\n};\n", "bare.inc": "0xbe840087,\n0xbf810000\n",
         "listing.txt": OBJDUMP, "coloured.txt": OBJDUMP.replace("BE840087", "\033[1;32mBE840087\033[0m"),
         "array.cpp": "[[maybe_unused]] constexpr std::array<uint32_t, 2> code{{0xbe84'0087, 0xbf810000}};\n",
         "rows.c": 'const char *s = "};";\nuint16_t code[2][2] __attribute__((aligned(4))) = {{0x87, 0xbe84}, {0, 0xbf81}};\n',
         "hidden.h": "#ifndef H\nuint32_t code[] = {\n#if 0\n0xbf800001, don't\n# if 1\n2,\n# endif\n#else\n0xbe840087,\n#endif\n0xbf810000};\n#endif\n",
         "aco.txt": "Pixel Shader:\nBB0:\n\ts_mov_b32 s4, 7      ; be840087\n\ts_endpgm      ; bf810000\n"}


class Readers(Test):
    def listed(self, *words):
        lines = [line.split("//")[0].strip() for line in self.wavefuzz("dis", *words).stdout.splitlines() if line.startswith("\t")]
        return [line for line in lines if line.startswith("s_")]

    def imported(self, *words):
        return [line.split("\t") for line in self.wavefuzz("import", "-o", "-", *words).stdout.splitlines()[1:]]

    def test_each_container_gives_its_code(self):
        for name, content in CONTAINERS.items():
            with self.subTest(name):
                self.assertEqual(self.listed(self.write(name, content)), LINES)
                self.assertEqual([row[1] for row in self.imported(name)], ["gfx803"] * 2)
                self.assertIn("cut short", self.wavefuzz("dis", self.write("cut", content[:-7]), status=2).stderr)

    def test_relocations_follow_their_instructions(self):
        self.assertRegex(self.wavefuzz("dis", self.write("k.o", CONTAINERS["relocations"])).stdout,
                         r"s4, 7.*\n\t// .reloc .-4, R_AMDGPU_ABS32, far\n\ts_endpgm.*\n\t// .reloc .-4, R_AMDGPU_REL32_LO, far-4\n")

    def test_containers_cannot_nest_for_ever(self):
        nested = OBJECT
        for _ in range(10):
            nested = archive(nested)
        self.assertIn("nested too deeply", self.wavefuzz("dis", self.write("nested", nested), status=2).stderr)

    def test_each_dump_gives_its_bytes_however_it_was_saved(self):
        for name, text in DUMPS.items():
            for content in text.encode(), text.replace("\n", "\r\n").encode("utf-16"):
                with self.subTest(name):
                    self.assertEqual(self.listed("--cpu", "gfx900", self.write(name, content)), LINES)
                    self.assertLessEqual({"870084be", "000081bf"}, {row[3][:8] for row in self.imported("--cpu", "gfx900", name) if row[0] == "dis"})
            self.assertIn("--cpu", self.wavefuzz("dis", name, status=2).stderr)

    def test_a_file_of_another_kind_is_refused_by_name(self):
        for content, kind in (gzip.compress(OBJECT), "gzip"), (b"BC\xc0\xde" + bytes(40), "bitcode"), (zlib.compress(OBJECT), "zlib"), (b"KPAK" + bytes(40), "kpack"), \
                (elf(EM_X86_64, 0, (b".hip_fatbin", 8, 0, b""), (b".rocm_kpack_ref", 1, 0, b"x")), "kpack"), \
                (b"NEW!" + bytes(40) + zstd_frame(CODE), "zstd"), (b"NEW!" + OBJECT, "ELF"), (b"Dear reader,\nthis is a letter.\n", "text"):
            for command in ["dis"], ["import", "-o", "-"]:
                self.assertIn(kind, self.wavefuzz(*command, "--cpu", "gfx900", self.write("other", content), status=2).stderr)
            self.wavefuzz("dis", "--raw", "--cpu", "gfx900", "other")

    def test_noise_is_not_imported(self):
        noise = self.write("noise", random.Random(1).randbytes(5000))
        self.assertIn("compressed or random", self.wavefuzz("import", "--cpu", "gfx900", "-o", "-", noise, status=2).stderr)

    def test_what_is_left_out_is_named(self):
        self.write("strings.c", DUMPS["words.h"] + 'const char *names[] = {"a"};\nvoid f(void) { run((uint32_t[]){0xbf800001}); }\n')
        for path, name in (self.write("host", HOST), "bitcode"), ("strings.c", "the array names in line 5"), ("strings.c", "the numbers in line 6"):
            for command in ["dis"], ["import", "-o", "-"]:
                self.assertRegex(self.wavefuzz(*command, "--cpu", "gfx803", path).stderr, f"Left out .*{name}")

    def test_an_array_that_needs_a_compiler_is_an_error(self):
        for elements in "0xbf820000 | 3", "S_NOP(1)", "-1", "0x1bf800001", "\n#ifdef X\n1,\n#endif\n", '\n#include "more"\n':
            self.write("a.c", f"uint32_t a[] = {{0xbf800001}};\nuint32_t b[] = {{{elements}}};\n")
            for command in ["dis"], ["import", "-o", "-"]:
                self.assertRegex(self.wavefuzz(*command, "--cpu", "gfx900", "a.c", status=2).stderr, r"a.c: line [23]: .* b\n")

    def test_each_shader_has_its_own_wave_size(self):
        for name, content in SHADERS.items():
            listing = self.wavefuzz("dis", self.write(name, content)).stdout
            self.assertRegex(listing, r"ps_main:\n\tv_cmp_gt_f32_e32 vcc, .*\n\n_amdgpu_vs_main:\n\tv_cmp_gt_f32_e32 vcc_lo,")
        self.assertIn("k:\n\tv_cmp_gt_f32_e32 vcc, ", self.wavefuzz("dis", self.write("linked", without_section_table(GFX1100, COMPARISON))).stdout)
        dump = "Pixel Shader:\nv_cmp_gt_f32_e32 vcc, v0, v1 ; 7c280300\n(then repeated 2 times)\n"
        self.assertEqual(self.wavefuzz("dis", "--cpu", "gfx1100", self.write("dump", dump)).stdout.count("_e32 vcc, "), 3)

    def test_each_part_of_a_text_has_its_own_gpu(self):
        both = [["asm", "gfx1100", "-", "s_nop 1"], ["asm", "gfx90a", "-", "s_nop 2"]]
        self.assertEqual(self.imported(self.write("bundled.s", BUNDLED)), both)
        self.assertEqual(self.imported("--cpu", "gfx90a", "bundled.s"), both[1:])
        self.assertEqual(self.wavefuzz("asm", "--cpu", "gfx90a", "bundled.s").stdout, "s_nop 2 ; encoding: [0x02,0x00,0x80,0xbf]\n")
        self.assertIn("gfx900", self.wavefuzz("asm", "--cpu", "gfx900", "bundled.s", status=2).stderr)
        self.assertIn("several GPUs", self.wavefuzz("asm", "bundled.s", status=2).stderr)
        alone = self.write("alone.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\n.rept 2\ns_endpgm\n.endr\n')
        self.assertEqual(self.wavefuzz("asm", alone).stdout, "s_endpgm ; encoding: [0x00,0x00,0xb0,0xbf]\n" * 2)
        joined = "".join(line + "\n" for line in BUNDLED.splitlines() if "amdgcn_target" in line or "s_nop" in line)
        self.assertEqual(self.imported(self.write("joined.s", '; .amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n' + joined)), both)
        listings = "".join(OBJDUMP.replace("amdgpu\n", f'amdgpu\n\t.amdgcn_target "amdgpu-amd-amdhsa-unknown-{cpu}"\n') for cpu in ("gfx803", "gfx900"))
        self.assertEqual({row[1] for row in self.imported(self.write("listings", listings))}, {"gfx803", "gfx900"})

    def test_a_lit_test_may_define_substitutions(self):
        done = self.wavefuzz("import", "-o", "-", self.write("a.s", DEFINING))
        self.assertEqual(done.stdout.splitlines()[1:], ["asm\tgfx900\t-\ts_nop 1", "asm\tgfx1200\t-\ts_nop 1"])
        self.assertIn("Left out 1 RUN line", done.stderr)

    def test_an_endless_or_huge_input_is_refused(self):
        os.truncate(self.write("huge", ""), (4 << 30) + 1)
        for words in ("asm", "--cpu", "gfx900", "/dev/zero"), ("replay", "/dev/zero"), ("dis", "huge"):
            self.assertIn("the limit is 4 GiB", self.wavefuzz(*words, status=2).stderr)

    def test_a_plain_llvm_mc_counts_if_it_comes_first_in_path(self):
        for path in "tree/llvm-mc", "system/llvm-mc", "system/llvm-mc-19":
            self.write(path, f"#!/bin/sh\necho error: {path} >&2\nexit 1\n").chmod(0o755)
        for folders, chosen in (("tree", "system"), "tree/llvm-mc\n"), (("system", "tree"), "system/llvm-mc-19\n"):
            env = {"PATH": ":".join(str(self.dir / each) for each in folders)}
            self.assertIn(chosen, self.wavefuzz("asm", "--cpu", "gfx900", input=".rept 1\n.endr\n", env=env, status=2).stderr)

    def test_raw_code_keeps_bytes_that_look_like_line_ends(self):
        self.assertEqual(self.imported("--cpu", "gfx900", self.write("raw", bytes.fromhex("0d0080be")))[0][3], "0d0080be")

    def test_constants_are_resolved_and_other_symbols_counted(self):
        source = ".set base, 4\nnext = base + 1\n/* a comment\nof two lines */\ns_mov_b32 s[base], 7\nv_mov_b32 v[next], base\ns_branch far\n"
        done = self.wavefuzz("import", "--cpu", "gfx900", "-o", "-", self.write("k.s", source), env={"PATH": ""})
        self.assertEqual([line.split("\t")[3] for line in done.stdout.splitlines()[1:]], ["s_mov_b32 s4, 7", "v_mov_b32 v5, 4"])
        self.assertIn("Left out 1 line with a label, or a symbol", done.stderr)

    def test_asm_checks_descriptors_targets_and_relocations(self):
        start = ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n"
        end = ".end_amdhsa_kernel\n"
        for source, cause in ((start + ".amdhsa_kernarg_sise 8\n" + end, "5:1: error: unknown directive; did you mean .amdhsa_kernarg_size?"),
                              (start + ".amdhsa_ieee_mode late\n" + end + "late = 2\n", "out of range for .amdhsa_ieee_mode"),
                              (start + ".amdhsa_ieee_mode 2 + a\n" + end + "a = b\nb = 0\n", "out of range for .amdhsa_ieee_mode"),
                              (start + end + ".amdhsa_ieee_mode 1\n", "belongs after .amdhsa_kernel"), (start, "2:1: error: this block does not end"),
                              ((start + end) * 2, "already has a descriptor"),
                              ('.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"\n' + start + ".amdhsa_reserve_xnack_mask 1\n" + end, "xnack"),
                              ('.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"\n', "for another GPU, gfx1030"),
                              (".data\na: .long 1\nb:\n.text\ns_mov_b32 s0, b - a\n", "neither a number"),
                              (".data\na: .long 1\nsize = . - a\n.text\n.long size\n", "neither a number"), (".reloc 0, R_X86_64_32, x\n", "name of a relocation")):
            self.assertIn(cause, self.wavefuzz("asm", "--cpu", "gfx900", "-o", "code", input=source, status=2).stderr)

    def test_a_descriptor_comes_back_from_directives_from_data_and_from_fields(self):
        for descriptor in bytes(48) + struct.pack("<2I8x", 0xAC0083, 0x80), bytes(range(16)) + bytes(8) + bytes(range(40)):
            self.write("k.o", elf(EM_AMDGPU, GFX803, TEXT, (b".rodata", 1, 2, descriptor), (b".symtab", 2, 0, bytes(24) + symbol(1, 2, 0)), (b".strtab", 3, 0, b"\0k.kd\0")))
            self.assertIn(".amdhsa_kernel k\n", self.wavefuzz("dis", "k.o").stdout)
            for option in "--exact", "--fields":
                listing = self.wavefuzz("dis", option, "k.o").stdout
                self.assertIn(f"; descriptor of k: {descriptor.hex()}\n", self.wavefuzz("asm", "--cpu", "gfx803", input=listing).stdout)

    def test_high_vgprs_follow_the_state_and_the_flow(self):
        move, constant = "v_mov_b32 v4, v6\n", "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, "
        for cpu, source, meant in (("gfx1250", f"s_set_vgpr_msb 0x42\n{move}s_set_vgpr_msb 0x4200\n{move}", ["260", "518"]),
                                   ("gfx1250", f"{constant}0, 4), 0x3000\n{move}", ["772"]),  # whatever bits it names
                                   ("gfx1251", f"{constant}12, 8), 1\n{constant}0, 4), 0x3000\n{constant}14, 2), 2\n{move}", ["260", "518"]),
                                   ("gfx1250", f"s_set_vgpr_msb 1\ns_cbranch_scc0 on\n{move}s_set_vgpr_msb 2\ns_endpgm\non: {move}s_endpgm\n{move}", ["262", "262"])):
            self.wavefuzz("asm", "--cpu", cpu, "-o", "code", input=source)
            self.assertEqual(re.findall(r"/\*v(\d+)\*/", self.wavefuzz("dis", "--raw", "--cpu", cpu, "code").stdout), meant, source)

    def test_effects_name_the_high_vgprs_that_are_meant(self):
        source = "ds_load_b128 v[254:257], v2\ns_set_vgpr_msb 0xe4\nv_fmamk_f32 v0, v1, 0x1234, v2\nv_fmac_f32 v0, v1, v2\n"
        self.wavefuzz("asm", "--cpu", "gfx1250", "-o", "code", input=source)
        listing = self.wavefuzz("dis", "--raw", "--effects", "--cpu", "gfx1250", "code").stdout
        self.assertEqual(re.findall(r"reads=exec_lo,(\S+) writes=(\S+)", listing), [("v2", "v[254:257]"), ("v1,v514", "v768"), ("v1,v258,v768", "v768")])

    def test_what_would_change_the_code_is_never_passed_over(self):
        for source, words in (("s_branch l\n. = . + 8\nl: s_endpgm\n", "`.` cannot be set"), (".set ., 16\ns_endpgm\n", "`.` cannot be set"),
                              ('.data\n.error "stop"\n.text\ns_nop 2\n', "raises an error"), ("a: s_nop 0\nb:\n.if b-a\n.endif\n", "neither labels"),
                              ("s_nop 0\n.section .mine\nv_mov_b32_e32 v0, v1\n", "not executable")):
            self.assertIn(words, self.wavefuzz("asm", "--cpu", "gfx900", input=source, status=2).stderr)
        self.wavefuzz("asm", "--cpu", "gfx900", "-o", "code", input=".data\n. = . + 8\n.section .init\ns_mov_b32 s0, alignto(5, 64)\n")
        self.assertEqual((self.dir / "code").read_bytes().hex(), "c00080be")

    def test_a_cycle_of_symbols_is_named(self):
        self.assertIn("bar -> foo -> bar", self.wavefuzz("asm", "--cpu", "gfx900", input="foo = bar\nbar = foo\ns_mov_b32 s0, foo\n", status=2).stderr)
        self.assertIn("0x05,0x00,0x00,0x00", self.wavefuzz("asm", "--cpu", "gfx900", input="a = b\nb = c\nc = 5\ns_mov_b32 s0, a\n").stdout)

    def test_cpu_never_relabels_a_lit_test(self):
        self.write("lit/a.s", "// RUN: llvm-mc -triple=amdgpu9.42 %s\ns_nop 1\n")
        self.write("lit/b.txt", "# RUN: llvm-mc -triple=amdgpu12.00 -mattr=+wavefrontsize64 -disassemble %s\n0x87,0x00,0x84,0xbe\n")
        self.write("lit/c.s", "// RUN: clang -mcpu=gfx1100 %s\ns_nop 2\n")
        self.assertEqual(self.imported("--cpu", "gfx900", "lit"), [["asm", "gfx942", "-", "s_nop 1"], ["dis", "gfx1200", "+wavefrontsize64", "870084be"]])

    def test_a_file_that_is_written_again_keeps_its_mode_and_its_links(self):
        self.write("kept/old", "").chmod(0o640)
        for name in "old", "new":
            (self.dir / f"kept/to-{name}").symlink_to(name)
            self.wavefuzz("asm", "--cpu", "gfx900", "-o", f"kept/to-{name}", input="\n".join(LINES))
            self.assertEqual(((self.dir / f"kept/to-{name}").is_symlink(), (self.dir / f"kept/{name}").read_bytes()), (True, CODE))
        self.assertEqual((self.dir / "kept/old").stat().st_mode & 0o777, 0o640)

    def test_the_readers_survive_a_short_fuzzing(self):
        for name, content in (CONTAINERS | SHADERS | DUMPS | {"raw": CODE * 200, "packed": b"NEW!" + zstd_frame(CODE), "bundled.s": BUNDLED, "lit.s": DEFINING, "k.s": ".set n, 4\ns_mov_b32 s[n], n\n"}).items():
            self.write(f"corpus/{name}", content)
        self.run_program(BUILD / "wavefuzz-files-libfuzzer", "-seed=1", "-runs=20000", "corpus")


main()
