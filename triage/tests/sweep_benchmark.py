"""Whether `sweep` and `diff` catch mutants: sweep_benchmark.py [MUTANTS [SEED [FOLDER [CPU...]]]]

MUTANTS are drawn for each GPU. Their opcodes and values come from FOLDER/CPU.tsv.xz if a folder of case files is given,
and otherwise from the shipped recordings. Each mutant is run through both commands, narrowed to its opcode by --only.
One whole sweep is run too, with all the mutants present but harmless, and the plug-in notes which of them would have changed an answer.

INTERFACE in the environment is one of mutants.INTERFACES.
"""
import collections
import os
import pathlib
import sys
import tempfile

import mutants

COLUMNS = ["mutants", "sweep", "diff", "whole sweep"]


def met_in_whole_sweep(subject, cpu, drawn, folder):
    marks = folder / "marks"
    marks.write_bytes(bytes(len(drawn)))
    done = mutants.wavefuzz("sweep", "--subject", subject, "--cpu", cpu, "--jobs", 1, "--out", folder / "whole", mutants=drawn, marks=marks)
    assert done.returncode == 0, done.stdout + done.stderr
    return marks.read_bytes()


def measure(count, seed, cpu, source=None, say=print, interface="text"):
    generator = mutants.Generator(cpu, seed, source, interface)
    subject, sound = generator.subject, f"pipe:WF_MUTANTS= {mutants.WAVEFUZZ} serve --subject {generator.subject}"
    drawn, counts = [generator.draw(generator.any_single_condition) for _ in range(count)], collections.Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        unchanged = mutants.wavefuzz("diff", sound, subject, "--cpu", cpu, "--depth", "brief")
        assert unchanged.returncode == 0, unchanged.stdout
        for at, (mutant, is_met) in enumerate(zip(drawn, met_in_whole_sweep(subject, cpu, drawn, folder))):
            narrowed = "--cpu", cpu, "--only", mutant.example.mnemonic, "--jobs", 1
            caught = {"mutants": True, "whole sweep": is_met,
                      "sweep": mutants.wavefuzz("sweep", "--subject", subject, *narrowed, "--out", folder / str(at), mutants=[mutant]).returncode == 1,
                      "diff": mutants.wavefuzz("diff", sound, subject, *narrowed, mutants=[mutant]).returncode == 1}
            counts.update(name for name in COLUMNS if caught[name])
            if not all(caught.values()):
                say(f"missed by {', '.join(name for name in COLUMNS if not caught[name])}: {cpu} {mutant}  ({mutant.example.text})")
    return counts


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:3], *["400", "1"][len(sys.argv) - 1:]])
    results = {cpu: measure(count, seed, cpu, sys.argv[3:] and f"{sys.argv[3]}/{cpu}.tsv.xz", lambda text: print(text, flush=True),
                            os.environ.get("INTERFACE", "text"))
               for cpu in sys.argv[4:] or ["gfx700", "gfx900", "gfx950", "gfx1100", "gfx1250"]}
    print("| GPU |", " | ".join(COLUMNS), "|")
    print(*(f"| {cpu} | {' | '.join(str(counts[name]) for name in COLUMNS)} |" for cpu, counts in results.items()), sep="\n")
    sys.exit(any(counts[name] < count for counts in results.values() for name in COLUMNS))
