#!/usr/bin/env python3
"""A decoder for three instructions of one GPU. It has a bug to find."""
import sys

NAMES = {0: "s_nop", 2: "s_branch", 14: "s_sleep"}


def decode(code: bytes) -> str:
    word = int.from_bytes(code[:4], "little")
    name = NAMES.get(word >> 16 & 0x7F)
    if len(code) < 4 or word >> 23 != 0x17F or name is None:
        return "unsupported\t-\t"
    return f"ok\t{code[:4].hex()}\t{name} {word & 0x7FFF}"  # the bug: the field has 16 bits


print("wavefuzz-pipe 1\texample\t1.0", flush=True)
for line in sys.stdin:
    verb, cpu, features, given = line.rstrip("\n").split("\t")
    known = verb == "dis" and cpu == "gfx900" and given != "-"
    print(decode(bytes.fromhex(given)) if known else "unsupported\t-\t", flush=True)
