#!/usr/bin/env python3
"""Does the core know the kernel descriptor as LLVM does?

    oracles/tests/descriptor_audit.py --llvm-mc llvm-mc-22 [--count 10000] [--cpu LIST] [LIBRARY...]

For each GPU that this llvm-mc knows, random blocks of directives are drawn until --count of them have given the same bytes. The
core must give the same bytes, and refuse what LLVM refuses, but for the DEPARTURES below. `dis --exact` of LLVM's
object must then assemble to the same descriptors, with `asm` and with llvm-mc. So must that of each GPU's code in
each LIBRARY, against the bytes that this script finds there. The exit is 1 if anything else differs.
"""
import argparse
import collections
import os
import pathlib
import random
import re
import struct
import subprocess
import sys
import tempfile
from typing import Iterator, Union

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("WF_BUILD", ROOT / "build"))
R600_ISAS = "r600", "rv710", "cypress", "cayman"
# One GPU of each ISA, and those that differ from theirs in the descriptor.
GPUS = sorted({path.name for path in (ROOT / "seeds/bytes").iterdir()}.difference(R600_ISAS) | {"gfx802", "gfx805", "gfx90c"})

# The core's refusals of what LLVM takes.
DEPARTURES = {"out_of_range .amdhsa_named_barrier_count": "LLVM keeps the low three bits of any number of named barriers"}

# From the user guide, and not from the core's tables: the largest value that any GPU takes.
FLAGS = """user_sgpr_private_segment_buffer user_sgpr_dispatch_ptr user_sgpr_queue_ptr user_sgpr_kernarg_segment_ptr
    user_sgpr_dispatch_id user_sgpr_flat_scratch_init user_sgpr_private_segment_size wavefront_size32 uses_dynamic_stack
    system_sgpr_private_segment_wavefront_offset enable_private_segment system_sgpr_workgroup_id_x system_sgpr_workgroup_id_y
    system_sgpr_workgroup_id_z system_sgpr_workgroup_info reserve_vcc reserve_flat_scratch reserve_xnack_mask dx10_clamp ieee_mode
    round_robin_scheduling fp16_overflow tg_split workgroup_processor_mode memory_ordered forward_progress
    exception_fp_ieee_invalid_op exception_fp_denorm_src exception_fp_ieee_div_zero exception_fp_ieee_overflow
    exception_fp_ieee_underflow exception_fp_ieee_inexact exception_int_div_zero""".split()
LARGEST = dict.fromkeys(FLAGS, 1) | {
    "group_segment_fixed_size": 2**32 - 1, "private_segment_fixed_size": 2**32 - 1, "kernarg_size": 2**32 - 1, "user_sgpr_count": 63,
    "system_vgpr_workitem_id": 3, "float_round_mode_32": 3, "float_round_mode_16_64": 3, "float_denorm_mode_32": 3,
    "float_denorm_mode_16_64": 3, "shared_vgpr_count": 15, "inst_pref_size": 255, "named_barrier_count": 7, "next_free_vgpr": 1024,
    "next_free_sgpr": 112, "accum_offset": 256, "user_sgpr_kernarg_preload_length": 32, "user_sgpr_kernarg_preload_offset": 511}
REQUIRED = "next_free_vgpr", "next_free_sgpr", "accum_offset"


def run(*command: Union[str, pathlib.Path], text: str = "") -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")


def descriptors_in(elf: memoryview) -> list[str]:
    """Those of one code object, in the order of their places, without the entry that a linker fills in."""
    table, count = struct.unpack_from("<Q12xH", elf, 40)
    sections = [struct.unpack_from("<4xI8xQQQI", elf, table + 64 * i) for i in range(count)]
    _, _, start, size, names = min(each for each in sections if each[0] in (2, 11))  # SHT_SYMTAB, or else SHT_DYNSYM
    strings = bytes(elf[sections[names][2]:][:sections[names][3]])
    places = sorted(sections[index][2] + value - sections[index][1] for name, index, value in struct.iter_unpack("<I2xHQ8x", elf[start:start + size])
                    if index and strings[name:strings.index(0, name)].endswith(b".kd"))
    return [(bytes(elf[at:at + 16]) + bytes(8) + bytes(elf[at + 24:at + 64])).hex() for at in places]


class Audit:
    def __init__(self, llvm_mc: str, folder: pathlib.Path) -> None:
        self.llvm_mc, self.object, self.reader = llvm_mc, folder / "k.o", folder / "reader"
        self.release = "22" if "version 22." in run(llvm_mc, "--version").stdout else "24"
        self.totals: collections.Counter[str] = collections.Counter()
        subprocess.run(["cc", f"-I{ROOT}", ROOT / "oracles/tests/descriptor_reader.c", BUILD / "isa/libwavefuzz-isa.a", "-o", self.reader], check=True)

    def differ(self, kind: str, example: str) -> None:
        self.totals[f"DIFFERENT: {kind}"] += 1
        if self.totals[f"DIFFERENT: {kind}"] == 1:
            print(f"{kind}\n{example}\n")

    def assemble(self, cpu: str, features: str, source: str) -> "subprocess.CompletedProcess[str]":
        return run(self.llvm_mc, "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", f"-mattr={features}", "-filetype=obj", "-o", self.object, text=source)

    def by_llvm(self, cpu: str, features: str, blocks: list[str]) -> list[str]:
        """The bytes or the error for each block. Those that are taken are left in the object."""
        kernels = [f".amdhsa_kernel k{i}\n{block}.end_amdhsa_kernel\n\n" for i, block in enumerate(blocks)]
        owners = [i for i, kernel in enumerate(kernels) for _ in range(kernel.count("\n"))]
        errors = self.assemble(cpu, features, "".join(kernels)).stderr
        refused = {owners[int(line) - 1]: message for line, message in reversed(re.findall(r"^<stdin>:(\d+):\d+: (error: .*)", errors, re.M))}
        self.assemble(cpu, features, ".rodata\n" + "".join(each for i, each in enumerate(kernels) if i not in refused)).check_returncode()
        found = iter(descriptors_in(memoryview(self.object.read_bytes())) if len(refused) < len(blocks) else [])
        return [refused[i] if i in refused else next(found) for i in range(len(blocks))]

    def check_listing(self, path: pathlib.Path, cpu: str, expected: list[str]) -> None:
        listing = run(BUILD / "wavefuzz", "dis", "--exact", "--llvm", self.release, "--cpu", cpu, path).stdout
        source = "".join(re.findall(r"^\t\.pushsection.*?^\t\.popsection\n", listing, re.M | re.S))
        options = listing.split("\n")[0].split()[1:]
        ours = re.findall(r"^; descriptor of .*: (\w+)$", run(BUILD / "wavefuzz", "asm", *options, text=source).stdout, re.M)
        done = self.assemble(cpu.split(":")[0], "", source)
        theirs = [] if done.returncode else descriptors_in(memoryview(self.object.read_bytes()))
        for tool, again in ("asm", ours), ("llvm-mc", theirs):
            if again != expected:
                self.differ(f"the listing, through {tool}", f"{cpu} {path} {done.stderr[:300]}")
        self.totals["listed and assembled again"] += len(expected)
        self.totals["of those, listed as data"] += source.count(".kd:\n")

    def compare(self, cpu: str, features: str, blocks: list[str]) -> int:
        """Returns for how many blocks both give the same bytes."""
        ours = run(self.reader, cpu, features, self.release, text="".join(block + "\0" for block in blocks)).stdout.splitlines()
        theirs = self.by_llvm(cpu, features, blocks)
        for block, core, llvm in zip(blocks, ours, theirs, strict=True):
            if core == llvm or (" " in llvm and " " in core):
                self.totals["the same bytes" if core == llvm else "refused by both"] += 1
            elif core in DEPARTURES:
                self.totals[f"departure: {DEPARTURES[core]}"] += 1
            else:
                kind = f"LLVM alone refuses: {llvm[:40]}" if " " in llvm else f"the core alone refuses: {core}" if " " in core else "other bytes"
                self.differ(f"{cpu} {features}: {kind}", f"{block}{core}\n{llvm}")
        taken = [each for each in theirs if " " not in each]
        if taken:
            self.check_listing(self.object, cpu, taken)
        return sum(map(str.__eq__, ours, theirs))

    def check_gpu(self, cpu: str, count: int, seed: int) -> None:
        if not self.knows(cpu):
            return
        chance = random.Random(f"{seed} {cpu}")
        settings = [""] + ["+xnack", "-xnack"] * bool(re.match("gfx(801|810|9|101|125)", cpu))
        settings += ["+wavefrontsize64", "+cumode"] * bool(re.match("gfx1(?!25|2-5)", cpu))
        settings += ["+tgsplit"] * bool(re.match("gfx9(0a|4|5|-4)", cpu) and self.knows(cpu, "+tgsplit"))
        base = {"next_free_vgpr": 8, "next_free_sgpr": 8}
        trials = [base | extra | {name: 4 if name in REQUIRED else value} for name in LARGEST for value in (0, 1) for extra in (base, {"accum_offset": 4})]
        answers = self.by_llvm(cpu, "", [block_of(list(each.items())) for each in trials])
        usual = [name for name in LARGEST if any(" " not in answer and name in trial for trial, answer in zip(trials, answers))]
        for features in settings:
            left = -(-count // len(settings))
            while left > 0:
                taken = self.compare(cpu, features, [draw_block(chance, usual) for _ in range(left + 50)])
                if not taken:
                    return self.differ("no block gives the same bytes", f"{cpu} {features}")
                left -= taken
        self.totals["GPUs"] += 1

    def knows(self, cpu: str, features: str = "") -> bool:
        done = self.assemble(cpu, features, "")
        return not done.returncode and not re.search("not a recognized|does not support", done.stderr)

    def check_library(self, path: pathlib.Path) -> None:
        by_target: dict[str, list[str]] = collections.defaultdict(list)
        for target, elf in bundled_objects(path.read_bytes()):
            by_target[target] += descriptors_in(elf)
        for target, expected in by_target.items():
            self.check_listing(path, target, expected)
            self.totals["shipped"] += len(expected)


def bundled_objects(library: bytes) -> Iterator[tuple[str, memoryview]]:
    for bundle in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", library):
        at = bundle.end() + 8
        for _ in range(struct.unpack_from("<Q", library, bundle.end())[0]):
            offset, size, length = struct.unpack_from("<3Q", library, at)
            name, at = library[at + 24:at + 24 + length].decode(), at + 24 + length
            if size:
                yield name.split("--")[1], memoryview(library)[bundle.start() + offset:][:size]


def block_of(directives: list[tuple[str, int]]) -> str:
    return "".join(f".amdhsa_{name} {value}\n" for name, value in directives)


def draw_block(chance: random.Random, usual: list[str]) -> str:
    """Mostly directives that the GPU has, with values of any magnitude; now and then one mistake."""
    density, directives = chance.random(), []
    for name in usual:
        if name in REQUIRED or chance.random() < (density / 3 if name == "reserve_xnack_mask" else density):
            value = chance.randint(0, LARGEST[name] >> chance.choice((0, 0, 1, 2, 3, chance.randrange(32))) or 1)
            directives.append((name, value // 16 * 4 + 4 if name == "accum_offset" and chance.random() < 0.8 else value))
    if chance.random() < 0.1:
        directives.pop(chance.randrange(len(directives)))
    if chance.random() < 0.2:
        name = chance.choice(list(LARGEST))
        directives = [each for each in directives if each[0] != name or chance.random() < 0.1]
        directives.append((name, chance.choice((-1, 0, LARGEST[name], LARGEST[name] + 1, LARGEST[name] // 2 + 1))))
    chance.shuffle(directives)
    return block_of(directives)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", type=pathlib.Path, metavar="LIBRARY")
    parser.add_argument("--llvm-mc", required=True)
    parser.add_argument("--count", default=10000, type=int, help="descriptors for each GPU")
    parser.add_argument("--cpu", default=GPUS, type=lambda text: text.split(","), metavar="LIST")
    parser.add_argument("--seed", default=1, type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        audit = Audit(args.llvm_mc, pathlib.Path(folder))
        for cpu in args.cpu if args.count else []:
            audit.check_gpu(cpu, args.count, args.seed)
        for path in args.libraries:
            audit.check_library(path)
    for kind, number in sorted(audit.totals.items()):
        print(f"{number:9} {kind}")
    return int(not audit.totals or any(kind.startswith("DIFFERENT") for kind in audit.totals))


if __name__ == "__main__":
    sys.exit(main())
