#!/usr/bin/env bash
# Builds the harnesses into $OUT for ClusterFuzzLite or OSS-Fuzz. Run it from the top of the checkout.
set -euo pipefail

: "${CC:?}" "${CXX:?}" "${OUT:?}" "${LIB_FUZZING_ENGINE:?}"
read -ra cflags <<<"${CFLAGS:-}"
read -ra cxxflags <<<"${CXXFLAGS:-${CFLAGS:-}}"
read -ra engine <<<"$LIB_FUZZING_ENGINE"

root=$PWD
mkdir -p "$OUT"
out=$(realpath "$OUT")
work=$(mktemp -d "${WORK:-${TMPDIR:-/tmp}}/wavefuzz.XXXXXX")
work=$(realpath "$work")
trap 'rm -rf "$work"' EXIT

# The tables and the mutators are built without instrumentation. The mutators have their own copy of the core:
# a sanitizer that stopped in it would leave no input to reproduce the fault with.
plain_cc=$CC plain=()
if [[ ${FUZZING_ENGINE:-} == afl ]]; then plain_cc=clang; fi # AFL++'s compiler instruments without being asked
for flag in "${cflags[@]}"; do
  if [[ $flag != -f*sanitize* && $flag != -fprofile* && $flag != -fcoverage* ]]; then plain+=("$flag"); fi
done
CC=$plain_cc CFLAGS="${plain[*]}" cmake -S . -B "$work/plain" -G Ninja -DCMAKE_BUILD_TYPE=None
cmake --build "$work/plain" --parallel "$(nproc)" --target fuzz/mutators.o

compile=(-std=gnu11 -D_GNU_SOURCE "-DWF_FOR_${FUZZING_ENGINE:-libfuzzer}" "-I$root" -c)
for folder in isa isa/{gcn,kernel,r600,source,text} oracles/{base,cases,kernels,subjects,judge,code} oracles/{subjects,code}/*/ fuzz/harness; do
  mkdir -p "$work/$folder"
  flags=("${cflags[@]}")
  # In the core, tracing every comparison costs more than the dictionaries leave it to find.
  if [[ $folder == isa* && ${CFLAGS:-} == *fuzzer-no-link* ]]; then flags+=(-fno-sanitize-coverage=trace-cmp); fi
  (cd "$work/$folder" && printf '%s\0' "$root/$folder"/*.c | xargs -0 -n 2 -P "$(nproc)" "$CC" "${compile[@]}" "${flags[@]}")
done
for name in for_libfuzzer source_for_libfuzzer; do
  "$CC" "${compile[@]}" "${cflags[@]}" "fuzz/mutate/$name.c" -o "$work/$name.o"
done
# The branches of the feedback are no coverage.
"$plain_cc" "${compile[@]}" "${plain[@]}" fuzz/harness/feedback.c -o "$work/fuzz/harness/feedback.o"

harnesses=(bytes text source files)
for name in "${harnesses[@]}"; do mv "$work/fuzz/harness/$name.o" "$work"; done
find "$work"/{isa,oracles,fuzz} "$work/plain/isa/CMakeFiles/wavefuzz-tables.dir" -name '*.o' -print0 |
  xargs -0 ar qcs "$work/common.a"

# The image that runs the harnesses has none of these libraries.
libraries=('-Wl,-Bstatic' -lelf -lmd -lzstd -lz -lxxhash -lyaml '-Wl,-Bdynamic' -ldl -lpthread)
for name in "${harnesses[@]}"; do
  objects=("$work/$name.o")
  if [[ $name == bytes || $name == text ]]; then
    objects+=("$work/for_libfuzzer.o" "$work/plain/fuzz/mutators.o")
    printf '[libfuzzer]\nmax_len = 1024\n' >"$out/wavefuzz-$name.options"
  elif [[ $name == source ]]; then
    objects+=("$work/source_for_libfuzzer.o" "$work/plain/fuzz/mutators.o")
  fi
  "$CXX" "${cxxflags[@]}" "${objects[@]}" "$work/common.a" "${engine[@]}" "${libraries[@]}" -o "$out/wavefuzz-$name"
done

# ship HARNESS DICTIONARY SEEDS
ship() {
  cp "seeds/$2.dict" "$out/wavefuzz-$1.dict"
  (cd "$3" && cmake -E tar cf "$out/wavefuzz-$1_seed_corpus.zip" --format=zip -- *)
}

mkdir "$work/files"
cp oracles/recorded/{r600,rv710}.tsv.zst "$work/files"
printf 'asm\tgfx900\t-\ts_nop 1\tok\t010080bf\ts_nop 1\ndis\tgfx900\t-\t000081bf\n' >"$work/files/cases.tsv"
printf '// RUN: llvm-mc -triple=amdgcn -mcpu=gfx900 %%s\ns_nop 1\n' >"$work/files/lit.s"
cp "$work/source.o" "$work/files/host.o"

ship bytes bytes seeds/bytes
ship text text seeds/text
ship source text seeds/text
ship files text "$work/files"
