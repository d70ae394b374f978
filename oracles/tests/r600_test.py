"""The VLIW GPUs, against llc."""
import collections
import re
import struct

from support import R600_ISAS, ROOT, Test, code_of, main

PROGRAMS = ROOT / "seeds/programs/r600"


def words(*values):
    return struct.pack(f"<{len(values)}I", *values).hex()


def mnemonics(listing):
    """llc prints literals as bare numbers, and has two names for the opcode of LDS_WRITE."""
    names = re.findall(r"^\s+([A-Z][A-Za-z0-9_]*)\b(?! clause)", listing, re.M)
    return collections.Counter(re.sub("^LDS_WRXCHG$", "LDS_WRITE", name) for name in names if name not in ("PAD", "LITERAL"))


class R600(Test):
    def test_every_processor_of_llc_is_known(self):
        names = re.findall(r"^  (\w+) +- Select the", self.run_program("llc-22", "-mtriple=r600", "-mcpu=help", input="").stderr, re.M)
        self.assertEqual(len(set(names)), 16)
        self.assertEqual({reply[0] for reply in self.ask("builtin", [("asm", name, "-", "CF_END") for name in names])}, {"ok"})

    def test_objects_of_llc_come_back_exactly_under_its_names(self):
        for cpu, program in [(cpu, "shaders") for cpu in R600_ISAS] + [("cypress", "kernels"), ("cayman", "kernels")]:
            with self.subTest(cpu=cpu, program=program):
                llc = "llc-22", "-mtriple=r600", f"-mcpu={cpu}", PROGRAMS / f"{program}.ll", "-o"
                self.run_program(*llc, "k.o", "-filetype=obj")
                listing = self.wavefuzz("dis", "--exact", "k.o").stdout
                self.wavefuzz("asm", "--cpu", cpu, "-o", "ours.bin", self.write("k.s", listing))
                self.assertEqual((self.dir / "ours.bin").read_bytes(), code_of((self.dir / "k.o").read_bytes()))
                self.assertNotIn(".long", listing)
                self.assertEqual(*(self.wavefuzz("import", "--cpu", cpu, "-o", "-", name).stdout for name in ("k.s", "k.o")))
                self.assertEqual(mnemonics(listing), mnemonics(self.run_program(*llc, "-").stdout))

    def test_a_field_swapped_for_its_neighbour_is_caught(self):
        rows = self.run_program("zstd", "-dc", ROOT / "oracles/recorded/cypress.tsv.zst").stdout.splitlines()
        for name, pattern, swapped in (("fetch", r"(VTX_READ_\w+ )T(\d)([.\w]*), T(?!\2)(\d)", r"\1T\4\3, T\2"),
                                       ("literals", r":: ([1-9]\d*\(\S+\)), (?!\1)([1-9]\d*\(\S+\))", r":: \2, \1"),
                                       ("address", r"(ALU \d+, @)(\d+)(.*?ALU \d+, @)(\d+)", r"\1\4\3\2")):
            with self.subTest(name):
                row = min((row for row in rows if re.search(pattern, row) and "ATOMIC" not in row), key=len)
                self.wavefuzz("replay", self.write("right.tsv", row + "\n"))
                self.wavefuzz("replay", self.write("wrong.tsv", re.sub(pattern, swapped, row, count=1) + "\n"), status=1)

    def test_a_bad_clause_address_breaks_a_rule(self):
        end, move = (0, 0x80200000), (0x80000000, 0xC90)
        programs = {"good": (2, 0xA0000000, *end, *move), "itself": (0, 0xA0000000, *end, *move),
                    "overlapping": (3, 0xA0040000, 4, 0xA0000000, *end, *move, *move), "far": (0x3FFFFF, 0xA0000000, *end, *move)}
        replies = self.ask("builtin", [("dis", "cypress", "-", words(*program)) for program in programs.values()])
        self.assertEqual([reply[0] for reply in replies], ["ok", "illegal", "illegal", "illegal"])

    def test_each_engine_runs_clean(self):
        for engine in "libfuzzer", "afl":
            self.wavefuzz("fuzz", "--cpu", "rv710,cayman", "--engine", engine, "--cases", 12000, "--jobs", 1, "--out", engine)
            self.assertGreater(self.summary(engine)["byte_inputs"], 100)


main(needs=["llvm-mc-22"])
