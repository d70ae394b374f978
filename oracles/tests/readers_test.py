"""The kinds of file that dis, asm and import read, made by hand so that no other tool is needed."""
import gzip
import struct

from support import BUILD, Test, main

CODE = bytes.fromhex("870084be" "000081bf")
LINES = ["s_mov_b32 s4, 7", "s_endpgm"]
GFX803, EM_AMDGPU, EM_X86_64 = 0x2A, 224, 62

OBJDUMP = """
k.o:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001000 <k>:
\ts_mov_b32 s4, 7                                            // 000000001000: BE840087
\t\t...
\ts_endpgm                                                   // 000000001010: BF810000 <k+0x10>
"""


def elf(machine, flags, *sections):
    """Each section is a name, a type, flags and its content."""
    names = b"\0" + b"".join(name + b"\0" for name, *_ in sections)
    body, table = b"", [bytes(64)]
    for name, kind, bits, content in (*sections, (b"", 3, 0, names)):
        table.append(struct.pack("<II4Q8xQ8x", names.index(name + b"\0"), kind, bits, 0, 64 + len(body), len(content), 4))
        body += content + bytes(-len(content) % 8)
    header = struct.pack("<4s5B7xHHIQQQI6H", b"\x7fELF", 2, 1, 1, 0, 0, 1, machine, 1, 0, 0, 64 + len(body), flags, 64, 0, 0, 64, len(table), len(table) - 1)
    return header + body + b"".join(table)


def archive(*members):
    return b"!<arch>\n" + b"".join(b"%-48s%-10d`\n" % (b"member/", len(each)) + each + b"\n" * (len(each) % 2) for each in members)


def offload_binary(image, version=1):
    return struct.pack("<4sI3Q", b"\x10\xff\x10\xad", version, 72 + len(image), 32, 40 if version == 1 else 1) + struct.pack("<24x2Q", 72, len(image)) + image


TEXT = b".text", 1, 6, CODE
OBJECT = elf(EM_AMDGPU, GFX803, TEXT)
HOST = elf(EM_X86_64, 0, (b".llvm.offloading", 1, 0, offload_binary(b"BC\xc0\xde....") + offload_binary(OBJECT)))
NOTE = b".note", 7, 2, struct.pack("<3I4s2H3I", 4, 28, 3, b"AMD", 4, 7, 8, 0, 3) + b"AMD\0AMDGPU\0\0"
CONTAINERS = {"offload": offload_binary(OBJECT), "offload-2": offload_binary(OBJECT, 2), "host": HOST, "archive": archive(b"odd", HOST),
              "named-in-a-note": elf(EM_AMDGPU, 0, TEXT, NOTE)}
DUMPS = {"bytes.c": "#include <stdint.h>\nunsigned char code[] = { 0x87, 0, 0x84,0xbe, /* 1, 2 */\n 0x00,0x00,0x81,0xbf };\nunsigned code_len = 8;\n",
         "words.h": "// {not this}\nstatic const uint32_t trap[2] = {\n\t0xbe840087U, 0xBF810000,\n};\n", "bare.inc": "0xbe840087,\n0xbf810000\n",
         "listing.txt": OBJDUMP}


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
                self.assertIn("cut short", self.wavefuzz("dis", self.write("cut", content[:-30]), status=2).stderr)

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
        for content, kind in (gzip.compress(OBJECT), "gzip"), (b"BC\xc0\xde" + bytes(40), "bitcode"), (b"Dear reader,\nthis is a letter.\n", "text"):
            for command in ["dis"], ["import", "-o", "-"]:
                self.assertIn(kind, self.wavefuzz(*command, "--cpu", "gfx900", self.write("other", content), status=2).stderr)
            self.wavefuzz("dis", "--raw", "--cpu", "gfx900", "other")

    def test_raw_code_keeps_bytes_that_look_like_line_ends(self):
        self.assertEqual(self.imported("--cpu", "gfx900", self.write("raw", bytes.fromhex("0d0080be")))[0][3], "0d0080be")

    def test_constants_are_resolved_and_other_symbols_counted(self):
        source = ".set base, 4\nnext = base + 1\n/* a comment\nof two lines */\ns_mov_b32 s[base], 7\nv_mov_b32 v[next], base\ns_branch far\n"
        done = self.wavefuzz("import", "--cpu", "gfx900", "-o", "-", self.write("k.s", source), env={"PATH": ""})
        self.assertEqual([line.split("\t")[3] for line in done.stdout.splitlines()[1:]], ["s_mov_b32 s4, 7", "v_mov_b32 v5, 4"])
        self.assertIn("Left out 1 line with a label, or a symbol", done.stderr)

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
        for name, content in (CONTAINERS | DUMPS | {"k.s": ".set n, 4\ns_mov_b32 s[n], n\n"}).items():
            self.write(f"corpus/{name}", content)
        self.run_program(BUILD / "wavefuzz-files-libfuzzer", "-seed=1", "-runs=20000", "corpus")


main()
