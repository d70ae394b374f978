#!/usr/bin/env bash
# Prints how many lines of each file of isa/ the tests and a short fuzz run reach. Run `./run test` first: the
# harnesses are taken from its build, and what they run is not counted.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

# A job ends with _exit, which would lose its counts.
cmake -S "$root" -B "$build" -G Ninja -DWF_TESTS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='--coverage -Og -D_exit=exit' >&2
cmake --build "$build" --target wavefuzz core_test laws_test judge_test planted >&2
rm -r "$build/faulty"
ln -s "$root"/build/wavefuzz-*{-libfuzzer,-afl,.so} "$root/build/faulty" "$build"
ctest --test-dir "$build" --parallel "$(nproc)" -R '^(core|laws|judge|generator|files|cli|r600|recording|llvm)_test$' >&2
"$build/wavefuzz" fuzz --time 30 --out "$build/out" >&2

cd "$build"
find isa -name '*.gcda' ! -name '*_tables.*' -exec gcov --no-output {} + |
  awk -v prefix="File '$root/" '
    /^File / { name = index($0, prefix) == 1 ? substr($0, length(prefix) + 1, length($0) - length(prefix) - 1) : "" }
    /^Lines executed/ && name != "" {
      sub(/.*:/, "")
      printf "%6.1f%% of %4d  %s\n", $1, $3, name
      reached += $1 * $3; lines += $3; name = ""
    }
    END { printf "%6.1f%% of %4d  all\n", reached / lines, lines }'
