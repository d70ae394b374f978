"""`learn`, held against the rows that the tables already have."""
import re

from support import ROOT, Test, edited, main

TABLES = ROOT / "isa/gcn/tables"


def lines_of(text):
    return [words for words in (line.split("#")[0].split() for line in text.splitlines()) if words]


TARGETS = lines_of((TABLES / "targets.tbl").read_text())
ISAS = [words[1] for words in TARGETS if words[0] == "isa"]
SETS = {words[1]: words[2:] for words in TARGETS if words[0] == "set"}


def holds(condition, isa):
    """A condition of the tables, in wave64 and without True16."""
    def members(name):
        return [i for i, each in enumerate(ISAS) if each == name or (name in SETS and holds("&".join(SETS[name]), each))]

    def atom(text):
        if text.startswith("!"):
            return not atom(text[1:])
        first, _, last = text.rstrip("+").partition("..")
        if last or text.endswith("+"):
            return members(first)[0] <= ISAS.index(isa) <= (members(last)[-1] if last else len(ISAS))
        return text in ("-", "wave64") or ISAS.index(isa) in members(text)

    return all(any(map(atom, term.split("|"))) for term in condition.split("&"))


def rows_of(lines, isa):
    """The rows that an assembler takes on a GPU that reads the column gfx8-9."""
    rows = set()
    for mnemonic, form, signature, _, opcode, _, _, _, _, where, *flags in lines:
        flags = frozenset(flag.split("@")[0] for flag in flags if holds((flag + "@-").split("@")[1], isa)) - {"amd_e64"}
        if form in ("VOP3", "VOP3P"):
            flags -= {"dpp"}  # these have that form only from gfx11 on
        if opcode != "-" and holds(where, isa) and "no_assembler" not in flags:
            rows.add((mnemonic, form, signature, int(opcode, 16), flags))
    return rows


class Learn(Test):
    def learn(self, subject, cpu, like):
        """The lines of each section, by its heading."""
        parts = re.split(r"\n# ([A-Z][a-z ]+): \d+\n", self.wavefuzz("learn", "--subject", subject, "--cpu", cpu, "--like", like).stdout)
        return dict(zip(parts[1::2], parts[2::2]))

    def test_it_gives_back_the_rows_in_which_gfx950_differs_from_gfx942(self):
        tables = [words for name in ("scalar", "vector", "matrix", "memory") for words in lines_of((TABLES / f"{name}.tbl").read_text())]
        old, new = rows_of(tables, "gfx942"), rows_of(tables, "gfx950")
        sections = self.learn("llvm:22", "gfx950", "gfx942")
        gone = rows_of(lines_of(sections.pop("Gone")), "gfx942")
        drafted = rows_of(lines_of("".join(sections.values())), "gfx950")
        right, differing = len(drafted & (new - old)) + len(gone & (old - new)), len({row[0] for row in old ^ new})
        print(f"{right} of {differing} rows are exact")
        self.assertGreater(differing, 90)
        self.assertGreaterEqual(right, 0.95 * differing, sorted((new - old) - drafted))
        self.assertLessEqual({row[0] for row in drafted | gone}, {row[0] for row in old ^ new})
        self.assertIn("v_mfma_scale_f32_16x16x128_f8f6f4", sections["Not explained by any row"])

    def test_a_gpu_does_not_differ_from_itself(self):
        self.assertEqual("".join(self.learn("builtin", "gfx1100", "gfx1100").values()), "")

    def test_what_llvm_lacks_on_both_gpus_is_not_gone(self):
        self.assertEqual(self.learn("llvm:22", "gfx1151", "gfx1150")["Gone"], "")

    def test_it_finds_an_opcode_that_moved(self):
        moved = lines_of(self.learn("llvm:22", "gfx1100", "gfx1030")["Moved to another opcode"])
        self.assertIn(("s_mov_b32", "0x00"), [(words[0], words[5]) for words in moved])

    def test_it_drafts_rows_for_a_gpu_that_the_core_does_not_know(self):
        subject = self.write("subject", f"#!/bin/sh\nsed -u s/gfx999/gfx906/ | {edited('')[len('pipe:'):]}\n")
        subject.chmod(0o755)
        self.assertRegex(self.learn(f"pipe:{subject}", "gfx999", "gfx900")["New"], r"(?m)^v_fmac_f32 +VOP2 +f32,f32,f32 +- 0x3b .* gfx999 e64 dpp")

    def test_it_needs_a_subject_that_decodes_the_gpu(self):
        self.wavefuzz("learn", "--subject", "llvm:22", "--cpu", "gfx999", "--like", "gfx900", status=3)
        self.wavefuzz("learn", "--subject", "recorded", "--cpu", "gfx950", "--like", "gfx942", status=2)
        self.wavefuzz("learn", "--subject", "llvm:22", "--cpu", "gfx950", status=2)


main(needs=["llvm-mc-22"])
