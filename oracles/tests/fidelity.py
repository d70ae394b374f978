#!/usr/bin/env python3
"""Of the random bytes that LLVM 22 decodes and assembles back unchanged, how many does the core match?

    oracles/tests/fidelity.py [CASES [SEED]]     CASES for each mode of each ISA that LLVM can decode
"""
import os
import pathlib
import random
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]
WAVEFUZZ = pathlib.Path(os.environ.get("WF_BUILD", ROOT / "build")) / "wavefuzz"


def ask(subject, verb, cpu, features, inputs):
    lines = "".join(f"{verb}\t{cpu}\t{features}\t{each}\n" for each in inputs)
    done = subprocess.run([WAVEFUZZ, "serve", "--subject", subject], input=lines, capture_output=True, text=True, check=True)
    return [line.split("\t") for line in done.stdout.splitlines()[1:]]


def targets():
    for cpu in sorted(path.name for path in (ROOT / "seeds/bytes").glob("gfx*") if path.name[3] not in "67"):
        waves = ["+wavefrontsize32", "+wavefrontsize64"] if cpu[3] == "1" else ["-"]
        halves = [",+real-true16", ",-real-true16"] if cpu[3:5] in ("11", "12") else [""]
        yield from ((cpu, wave + half) for wave in waves for half in halves)


def measure(cpu, features, count, seed):
    """Returns how many cases LLVM takes both ways, and the misses among them."""
    source = random.Random(f"{seed} {cpu} {features}")
    decoded = [r for r in ask("llvm:22", "dis", cpu, features, (source.randbytes(24).hex() for _ in range(count))) if r[0] == "ok"]
    again = ask("llvm:22", "asm", cpu, features, (r[2] for r in decoded))
    stable = [r for r, back in zip(decoded, again) if back[:2] == r[:2]]
    texts = ask("builtin", "dis", cpu, features, (r[1] for r in stable))
    codes = ask("builtin", "asm", cpu, features, (r[2] for r in stable))
    return len(stable), [r for r, text, code in zip(stable, texts, codes)
                         if text[:2] != r[:2] or text[2].split() != r[2].split() or code[:2] != r[:2]]


if __name__ == "__main__":
    for target in targets():
        total, misses = measure(*target, int(sys.argv[1]) if sys.argv[1:] else 100000, sys.argv[2:])
        print(f"{target[0]:15}{target[1]:32}{total - len(misses)}/{total} = {1 - len(misses) / total:.3%}", *misses[:1], flush=True)
