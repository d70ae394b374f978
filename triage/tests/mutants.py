"""Draws faults for mutants.c at random: over opcode, field, value and way of being wrong, for both verbs.

The opcodes and values come from real cases: the shipped recordings, or any other case files.
"""
import collections
import os
import pathlib
import random
import re
import subprocess
import sys

sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "isa/tests"))
from support import BUILD, ROOT, WAVEFUZZ

SUBJECT = f"plugin:{BUILD}/mutants.so"
INTERFACES = {"text": ["dis", "asm"], "fields": ["dis"], "dialect": ["dis", "asm"], "enc": ["asm"]}  # and the verbs of their mutants
SCOPES = ["site", "site", "opcode", "opcode", "some", "form", "format", "all"]
TESTS = ["any", "equal", "equal", "equal", "above", "near", "set", "bit"]
FIXES = ["opcode", "opcodes", "others", "form", "value", "values", "scattered"]
IRREGULAR_TESTS = ["quarter", "half", "bytes"]
FIELD_HARMS = ["drop", "flip", "clear", "add", "double", "fix", "swap", "copy"]
HARMS = {"dis": FIELD_HARMS + ["rename", "refuse", "crash", "garble", "shorten", "omit", "omit", "silence", "accept"],
         "asm": FIELD_HARMS + ["rename", "refuse", "crash", "accept"]}
STRAY_MODIFIERS = ["clamp", "mul:2", "gds", "tfe", "offen", "unorm"]

Example = collections.namedtuple("Example", "code text mnemonic fields as_fields")


class Mutant(collections.namedtuple("Mutant", "example verb scope field test harm target argument fix")):
    def __str__(self):
        return " ".join(map(str, [self.verb, self.example.code, *self[2:]]))

    def case(self):
        return self.verb, self.example.code if self.verb == "dis" else self.example.text


def wavefuzz(*words, mutants=(), marks="", trace="", text=None):
    environment = dict(os.environ, WF_MUTANTS=";".join(map(str, mutants)), WF_MUTANT_MARKS=str(marks), WAVEFUZZ_TRACE=str(trace))
    return subprocess.run([WAVEFUZZ, *map(str, words)], env=environment, input=text, text=True, capture_output=True)


class Generator:
    def __init__(self, cpu, seed, source=None, interface="text"):
        """`source` is a case file that xz or zstd has compressed."""
        self.cpu, self.random, self.interface = cpu, random.Random(seed), interface
        self.subject = SUBJECT if interface == "text" else f"plugin:{BUILD}/mutants-{interface}.so"
        source = pathlib.Path(source or ROOT / f"oracles/recorded/{cpu}.tsv.zst")
        rows = [line.split("\t") for line in subprocess.check_output(["xz" if source.suffix == ".xz" else "zstd", "-dc", source], text=True).splitlines()]
        codes = sorted({row[5] for row in rows if len(row) > 5 and row[0] == "asm" and row[4] == "ok"})
        codes = self.random.sample(codes, min(len(codes), 20000))
        decoded = {reply[1]: reply[2] for reply in self.answers([("dis", code) for code in codes]) if reply[0] == "ok"}
        again = self.answers([("asm", text) for text in decoded.values()])
        codes = [code for code, reply in zip(decoded, again) if reply[1] == code]
        listing = subprocess.check_output([WAVEFUZZ, "dis", "--cpu", cpu, "--fields", "-"], input=bytes.fromhex("".join(code + "000080bf" for code in codes))).decode()
        lines = re.findall(r"mnemonic=\S+(?: \w+=\S+)*", listing)[::2]
        described = [dict(word.split("=") for word in line.split()) for line in lines]
        assert len(described) == len(codes)
        self.examples = [Example(code, decoded[code], fields.pop("mnemonic"), {name: value for name, value in fields.items() if name not in ("mnemonic_y", "form")}, line)
                         for code, fields, line in zip(codes, described, lines)]
        self.by_mnemonic, self.by_fields = collections.defaultdict(list), collections.defaultdict(list)
        for each in self.examples:
            self.by_mnemonic[each.mnemonic].append(each)
            self.by_fields[tuple(each.fields)].append(each)

    def answers(self, cases, *mutants):
        printed = wavefuzz("serve", "--subject", SUBJECT, mutants=mutants, text="".join(f"{verb}\t{self.cpu}\t-\t{given}\n" for verb, given in cases)).stdout
        return [reply[:1] if reply[0] != "ok" else reply for reply in (line.split("\t") for line in printed.splitlines()[1:])]

    def replay_options(self, mutant):
        """The case that shows the mutant through this interface."""
        if self.interface == "enc":
            return "--text", mutant.example.as_fields
        return ("--text", mutant.example.text) if mutant.verb == "asm" and self.interface == "text" else ("--hex", mutant.example.code)

    def way(self, example, verb):
        """A harm, with its target and argument."""
        harm, names = self.random.choice(HARMS[verb]), list(example.fields) or ["-"]
        argument = {"flip": 1 << self.random.randrange(8), "clear": 1 << self.random.randrange(8), "add": self.random.choice([1, 2, 4, 16]),
                    "fix": self.random.choice([0, 1, 2, 128, 242, 256, 260]), "swap": self.random.choice(names), "copy": self.random.choice(names),
                    "rename": self.random.choice(self.by_fields[tuple(example.fields)]).mnemonic, "garble": self.random.choice(["foo", "bar", "v1", "7"]),
                    "accept": self.random.choice(STRAY_MODIFIERS) if verb == "asm" else "-"}
        return {"harm": harm, "target": self.random.choice(names) if harm in [*FIELD_HARMS, "omit"] else "-", "argument": argument.get(harm, "-")}

    def any_mutant(self):
        # Each set of fields is as likely as any other, or nearly all examples would be of the vector ALU.
        example, verb = self.random.choice(self.random.choice(list(self.by_fields.values()))), self.random.choice(INTERFACES[self.interface])
        way = self.way(example, verb)
        field = way["target"] if way["target"] != "-" and self.random.random() < 0.6 else self.random.choice(list(example.fields) or ["-"])
        mutant = Mutant(example, verb, self.random.choice(SCOPES), field, self.random.choice(TESTS), **way, fix="none")
        return self.with_invalid_example(mutant) if mutant.harm == "accept" else mutant

    def with_invalid_example(self, mutant):
        """A modifier is added where LLVM's syntax is read, and a first source in the first byte gets a reserved code."""
        example = mutant.example
        if mutant.verb == "asm" and self.interface == "text":
            example = example._replace(text=f"{example.text} {mutant.argument}")
        elif mutant.verb == "dis" and len(example.code) == 8 and "ssrc0" in example.fields:
            example = example._replace(code="e6" + example.code[2:])
        return mutant._replace(example=example, test="any")

    def any_single_condition(self):
        """One that is wrong for one operand or modifier: the field that it harms, if any, is the field that it tests."""
        mutant = self.any_mutant()
        return mutant._replace(field=mutant.target) if mutant.target != "-" else mutant

    def any_irregular(self):
        """A hash decides where it strikes, and for half of those that harm a field, what the field becomes."""
        mutant = self.any_mutant()._replace(test=self.random.choice(IRREGULAR_TESTS))
        return mutant._replace(harm="scramble", argument=self.random.randrange(100)) if mutant.target != "-" and self.random.random() < 0.5 else mutant

    def any_irregular_neighbour(self, of):
        """It does the same harm to other values, or other harm to the same ones."""
        example = self.random.choice(self.by_mnemonic[of.example.mnemonic])
        return of._replace(**self.random.choice([{"example": example}, {"example": example, "test": self.random.choice([*IRREGULAR_TESTS, "any"])},
                                                 {"argument": self.random.randrange(100)} if of.harm == "scramble" else self.way(of.example, of.verb)]))

    def any_neighbour(self, of):
        """It differs in one respect: the value, the opcode, the field, the scope or the way of being wrong."""
        example, names = of.example, list(of.example.fields) or ["-"]
        field = self.random.choice(names)
        return of._replace(**self.random.choice([
            {"example": self.random.choice(self.by_mnemonic[example.mnemonic])}, {"example": self.random.choice(self.by_fields[tuple(example.fields)])},
            {"field": field, "target": field if of.target == of.field else of.target}, {"target": field}, self.way(example, of.verb),
            {"argument": self.way(example, of.verb)["argument"] if of.harm in ("swap", "copy", "rename", "garble") else 1 << self.random.randrange(6)},
            {"scope": self.random.choice(SCOPES), "example": self.random.choice(self.by_fields[tuple(example.fields)])}]))

    def is_excused(self, mutant):
        """A tool may refuse a contested instruction, or give no text for any, so those are no faults."""
        if mutant.harm == "silence":
            return mutant.scope == "all"
        return mutant.harm == "refuse" and wavefuzz("replay", "--subject", self.subject, "--cpu", self.cpu, *self.replay_options(mutant),
                                                    mutants=[mutant]).stdout.startswith("contested:")

    def draw(self, make=None, unlike=None):
        """A mutant whose answer to its own case is wrong, and is not that of the mutant `unlike`."""
        for _ in range(200):
            mutant = (make or self.any_mutant)()
            own = self.answers([mutant.case()], mutant)
            if own != self.answers([mutant.case()]) and not (unlike and own == self.answers([mutant.case()], unlike)) and not self.is_excused(mutant):
                return mutant
        return self.draw(unlike=unlike)

    def pair(self, is_close, is_irregular):
        make, make_neighbour = (self.any_irregular, self.any_irregular_neighbour) if is_irregular else (self.any_mutant, self.any_neighbour)
        first = self.draw(make)
        return first, self.draw((lambda: make_neighbour(first)) if is_close else make, unlike=first)
