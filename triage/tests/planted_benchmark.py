"""How long each kind of search takes to find the planted faults: planted_benchmark.py [SECONDS [SEEDS [SEARCH...]]]

A SEARCH is ENGINE:AIDS. All the faults are on at once but do no harm, and the plug-in notes when each would first have changed
an answer. So the times are of the search alone, without restarts and triage. A fault that is not found counts as SECONDS.
"""
import array
import pathlib
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from planted import KINDS, PLANTED, WAVEFUZZ, with_faults

SEARCHES = ["libfuzzer:blind", *(f"{engine}:{aids}" for aids in ("plain", "aimed", "full") for engine in ("libfuzzer", "afl"))]


def times_to_find(search, seconds, seed):
    """By fault, the seconds from the start of the program. Those that were not found are left out."""
    engine, aids = search.split(":")
    with tempfile.TemporaryDirectory() as folder:
        clocks = pathlib.Path(folder, "clocks")
        clocks.write_bytes(bytes(4096))
        start, found = time.monotonic(), {}
        with subprocess.Popen([WAVEFUZZ, "fuzz", "--subject", PLANTED, "--cpu", "gfx900", "--jobs", "1", "--seed", str(seed), "--time", "0", "--out", f"{folder}/out", "--engine", engine, "--search", aids],
                              env=dict(with_faults(*KINDS), WF_PLANTED_CLOCKS=str(clocks)), stdout=subprocess.DEVNULL) as run:
            while len(found) < len(KINDS) and time.monotonic() < start + seconds:
                time.sleep(0.1)
                assert run.poll() is None, f"{search} has ended"
                found = {name: at - start for name, at in zip(KINDS, array.array("d", clocks.read_bytes())) if 0 < at <= start + seconds}
            run.send_signal(signal.SIGINT)
    return found


if __name__ == "__main__":
    seconds, seeds = map(int, [*sys.argv[1:3], *["60", "5"][len(sys.argv) - 1:]])
    print(f"{len(KINDS)} faults, {seeds} seeds, {seconds} s\n| Search | Found | Median | Mean | Last, in the median run | Missed |\n|---|---|---|---|---|---|")
    results = {search: [] for search in sys.argv[3:] or SEARCHES}
    for seed in range(1, seeds + 1):  # a machine's speed drifts, so the searches take turns
        for search, runs in results.items():
            runs.append(times_to_find(search, seconds, seed))
    for search, runs in results.items():
        times = [[run.get(name, seconds) for name in KINDS] for run in runs]
        missed = ", ".join(name for name in KINDS if any(name not in run for run in runs))
        print(f"| {search} | {sum(map(len, runs))} of {seeds * len(KINDS)} | {statistics.median(sum(times, [])):.3f} s | {statistics.mean(sum(times, [])):.1f} s"
              f" | {statistics.median(map(max, times)):.1f} s | {missed} |", flush=True)
