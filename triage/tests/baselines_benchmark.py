"""Whether baselines are exact, on pairs of mutants: baselines_benchmark.py [PAIRS [SEED [CPU...]]]

Every second pair is of close neighbours, and every third follows no rule. For each, a sweep of the two mutants'
opcodes on the first gives a baseline, under which the same sweep
  - must pass the first, with another number of jobs,
  - must pass a partial fix of it,
  - must fail the second, whether that comes alone or with the first.
A pair does not count if the sweep has no case that tells its mutants from each other and from the core.

In the environment, DEPTH is that of the sweep, INTERFACE is one of mutants.INTERFACES, and JOBS is the number of cores to use.
"""
import collections
import concurrent.futures
import json
import os
import pathlib
import sys
import tempfile

import mutants

FAILURES = ["hidden", "red unchanged", "red after a partial fix"]
BEYOND = "beyond the sweep"


def check_pair(generator, first, second, fix):
    """What went wrong, by name, and the number of families that the first mutant gives."""
    problems, only = {}, ",".join(sorted({first.example.mnemonic, second.example.mnemonic}))
    cases = "--cpu", generator.cpu, "--mattr", "-", "--only", only, "--depth", os.environ.get("DEPTH", "broad")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)

        def sweep(out, present, *options, jobs=1):
            done = mutants.wavefuzz("sweep", "--subject", generator.subject, *cases, "--jobs", jobs, "--out", folder / out, *options, mutants=present)
            assert done.returncode in (0, 1, 3), done.stderr
            return done

        def has_other_wrong_answer(present):
            """Goes by the raw replies to the sweep's cases, and so by nothing that the gate does."""
            trace = folder / f"trace{len(present)}"
            mutants.wavefuzz("diff", "builtin", generator.subject, *cases, "--jobs", 1, trace=trace)
            right, accepted, now = (mutants.wavefuzz("serve", "--subject", generator.subject, mutants=each, text=trace.read_text()).stdout.splitlines()
                                    for each in ([], [first], present))
            return any(own not in others for own, *others in zip(now, right, accepted))

        if not sweep("first", [first]).returncode:
            return {BEYOND: ""}, 0
        mutants.wavefuzz("baseline", folder / "known.txt", folder / "first")
        known = "--baseline", folder / "known.txt"
        for problem, mutant, jobs in ("red unchanged", first, 2), ("red after a partial fix", first._replace(fix=fix), 1):
            if (done := sweep(problem, [mutant], *known, jobs=jobs)).returncode:
                problems[problem] = done.stdout + done.stderr
        for present in [second], [second, first]:
            if (done := sweep(f"second{len(present)}", present, *known)).returncode == 1:
                continue
            is_excused = present == [second] and not sweep("unaided", present).returncode  # as a refusal of ignored bits is
            if done.returncode or (not is_excused and has_other_wrong_answer(present)):
                problems["hidden"] = done.stdout + done.stderr
            elif present == [second] and not problems:
                return {BEYOND: ""}, 0
        return problems, json.loads((folder / "first/summary.json").read_text())["families"]


def measure(pairs, seed, cpus, say=print, interface="text"):
    """Counts of the pairs, of the failures by name, and of the first mutants that give one family."""
    generators = [mutants.Generator(cpu, seed, interface=interface) for cpu in cpus]
    counts, drawn = collections.Counter(), 0
    with concurrent.futures.ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count()))) as pool:
        while counts["pairs"] < pairs:
            work = []
            for drawn in range(drawn + 1, drawn + 1 + pairs - counts["pairs"]):
                generator = generators[drawn // 6 % len(generators)]
                work.append((generator, *generator.pair(drawn % 2, drawn % 3 == 0), generator.random.choice(mutants.FIXES)))
            for (generator, first, second, fix), (problems, families) in zip(work, pool.map(lambda each: check_pair(*each), work)):
                counts.update(problems.keys())
                if BEYOND in problems:
                    continue
                counts.update(["pairs", *["that follow no rule"] * (first.test in mutants.IRREGULAR_TESTS), *["one family"] * (families == 1)])
                for problem, printed in problems.items():
                    say(f"{problem}: {generator.cpu} fix {fix}\n  first:  {first}  ({first.example.text})\n  second: {second}  ({second.example.text})\n{printed}")
    return counts


if __name__ == "__main__":
    pairs, seed = map(int, [*sys.argv[1:3], *["1000", "1"][len(sys.argv) - 1:]])
    counts = measure(pairs, seed, sys.argv[3:] or ["gfx700", "gfx900", "gfx950", "gfx1030"], lambda text: print(text, flush=True), os.environ.get("INTERFACE", "text"))
    print(*(f"| {name} | {counts[name]} |" for name in ["pairs", "that follow no rule", *FAILURES, "one family", BEYOND]), sep="\n")
    sys.exit(any(counts[name] for name in FAILURES))
