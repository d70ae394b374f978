"""How long each kind of search takes to find the planted faults: planted_benchmark.py [SECONDS [SEEDS]]

The faults run five at a time on one job. A fault that is not found counts as SECONDS.
"""
import json
import pathlib
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from planted import KINDS, PLANTED, WAVEFUZZ, causes, groups, with_faults

SEARCHES = [("libfuzzer", "blind"), *((engine, aids) for aids in ("plain", "aimed", "full") for engine in ("libfuzzer", "afl"))]


def times_to_find(names, seconds, *options):
    found, seen = {}, set()
    with tempfile.TemporaryDirectory() as out, subprocess.Popen(
            [WAVEFUZZ, "fuzz", "--subject", PLANTED, "--cpu", "gfx900", "--timeout", "0.5", "--jobs", "1", "--time", str(seconds), "--out", out, *options],
            env=with_faults(*names), stdout=subprocess.DEVNULL) as run:
        start = time.monotonic()
        while run.poll() is None and len(found) < len(names):
            time.sleep(0.05)
            fresh, now = sorted(set(pathlib.Path(out).glob("findings/[0-9a-f]*/finding.json")) - seen), time.monotonic() - start
            seen.update(fresh)
            for about in causes([json.loads(path.read_text()) for path in fresh], names) if fresh else []:
                found = dict.fromkeys(about, now) | found
        run.send_signal(signal.SIGINT)
    return [found.get(name) for name in names]


if __name__ == "__main__":
    seconds, seeds = map(int, [*sys.argv[1:], *["60", "5"][len(sys.argv) - 1:]])
    print(f"{len(KINDS)} faults, {seeds} seeds, {seconds} s\n| Engine | Search | Found | Median time |\n|---|---|---|---|")
    for engine, aids in SEARCHES:
        times = [each for seed in range(1, seeds + 1) for names in groups(seed)
                 for each in times_to_find(names, seconds, "--engine", engine, "--search", aids, "--seed", str(seed))]
        print(f"| {engine} | {aids} | {sum(each is not None for each in times)} of {len(times)} | {statistics.median(each or seconds for each in times):.1f} s |", flush=True)
