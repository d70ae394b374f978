#!/usr/bin/env python3
"""An encoder for four instructions of one GPU, in two forms. It has a bug to find."""
import sys

OPCODES = {"v_add_f32": 1, "v_sub_f32": 2, "v_subrev_f32": 3, "v_mul_f32": 5}


def encode(mnemonic: str, form: str, field: dict[str, int]) -> list[int]:
    """The words of the instruction. With the offer enc=raw, each field comes as the number that its bits hold."""
    opcode = OPCODES[mnemonic]
    if form == "e32":
        words = [opcode << 25 | field["vdst"] << 17 | field["vsrc1"] << 9 | field["src0"]]
        return words + [field["literal"]] if "literal" in field else words
    return [0xD1000000 | opcode << 16 | field["clamp"] << 15 | field["abs"] << 8 | field["vdst"],
            field["neg"] << 29 | field["src1"] << 9 | field["src0"]]  # the bug: omod belongs at bit 27


print("wavefuzz-pipe 1\texample\t1.0\tenc=raw", flush=True)
for line in sys.stdin:
    verb, cpu, _, given = line.rstrip("\n").split("\t")
    request = dict(word.split("=") for word in given.split()) if verb == "enc" and cpu == "gfx900" else {}
    mnemonic, form = request.pop("mnemonic", ""), request.pop("form", "")
    if mnemonic in OPCODES and form in ("e32", "e64"):
        words = encode(mnemonic, form, {name: int(value) for name, value in request.items()})
        print("ok\t" + "".join(word.to_bytes(4, "little").hex() for word in words) + "\t", flush=True)
    else:
        print("unsupported\t-\t", flush=True)
