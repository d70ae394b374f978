"""Whether families follow causes, with ten mutants planted at once: families_benchmark.py [DRAWS [SEED [FOLDER]]]

Each draw is a broad sweep of the mutants' opcodes. A finding belongs to the mutant that alone gives its case the same wrong
answer; one that takes several mutants belongs to none. With FOLDER, the sweeps are kept there, and are not run again.
"""
import collections
import concurrent.futures
import json
import os
import pathlib
import sys
import tempfile

import mutants

AT_ONCE = 10
CPUS = "gfx700", "gfx900", "gfx950", "gfx1030"


def sweep(generator, planted, folder):
    """Sweeps, and saves which mutant each finding belongs to."""
    only = ",".join(sorted({each.example.mnemonic for each in planted}))
    mutants.wavefuzz("sweep", "--subject", generator.subject, "--cpu", generator.cpu, "--mattr", "-", "--only", only, "--depth", "broad", "--jobs", 1,
                     "--out", folder, mutants=planted)
    findings = [json.loads(path.read_text()) for path in folder.glob("findings/*/finding.json")]
    cases = [(each["verb"], each["input"]) for each in findings]
    right, together, *alone = (generator.answers(cases, *present) for present in [[], planted, *([each] for each in planted)])
    owners = {}
    for at, finding in enumerate(findings):
        causes = [str(mutant) for mutant, answers in zip(planted, alone) if answers[at] != right[at]]
        if len(causes) == 1 and together[at] == alone[list(map(str, planted)).index(causes[0])][at]:
            owners[finding["id"]] = causes[0]
    (folder / "owners.json").write_text(json.dumps(owners))


def check_draw(generator, planted, folder, say):
    if not (folder / "owners.json").exists():
        sweep(generator, planted, folder)
    owners = json.loads((folder / "owners.json").read_text())
    findings = [each for each in json.loads(mutants.wavefuzz("report", folder, "--format", "json").stdout)["findings"] if each["id"] in owners]
    counts = collections.Counter(draws=1)
    for name, key, other in (("families", lambda each: each["family"], lambda each: owners[each["id"]]),
                             ("mutants", lambda each: owners[each["id"]], lambda each: each["family"])):
        for group in {key(each) for each in findings}:
            members = [each for each in findings if key(each) == group]
            counts[name] += 1
            if len(set(map(other, members))) > 1:
                counts[f"{name} mixed"] += 1
                say(f"{name} mixed in {folder.name}:" + "".join(f"\n  {each['family']} {owners[each['id']]}: {each['signature']}" for each in members))
    return counts


def measure(draws, seed, root, say=print):
    """Counts of the families and of those that hold two mutants, and of the mutants that own a finding and those that have two families."""
    generators = [mutants.Generator(cpu, seed) for cpu in CPUS[:draws]]
    work = [(generator := generators[at % len(generators)], [generator.draw() for _ in range(AT_ONCE)], root / str(at), say) for at in range(draws)]
    with concurrent.futures.ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count()))) as pool:
        return sum(pool.map(lambda each: check_draw(*each), work), collections.Counter())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        draws, seed, root = [*sys.argv[1:], *["100", "1", scratch][len(sys.argv) - 1:]]
        print(*(f"| {name} | {count} |" for name, count in sorted(measure(int(draws), int(seed), pathlib.Path(root)).items())), sep="\n")
