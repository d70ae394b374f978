"""How often the faulty function is among the first three places of a location: location_benchmark.py LLVM_SOURCE FOLDER

Twenty one-line faults of LLVM 22, chosen before any was located, are planted in two instrumented builds. Each has a sweep that meets
no other fault of its build. With the clean build as --previous, the first new wrong answer in that sweep's report is scored.
Then each row of docs/llvm-faults.md that names a function is replayed on the clean build, and its first finding is scored.
The builds are kept in FOLDER, and are not made again: after changing a fault, delete its build there. All of it uses one core.
"""
import collections
import json
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "isa/tests"))
from support import ROOT, WAVEFUZZ

TARGET = "llvm/lib/Target/AMDGPU"
PARSER, DECODER = "AsmParser/AMDGPUAsmParser.cpp", "Disassembler/AMDGPUDisassembler.cpp"
PRINTER, ENCODER = "MCTargetDesc/AMDGPUInstPrinter.cpp", "MCTargetDesc/AMDGPUMCCodeEmitter.cpp"

Fault = collections.namedtuple("Fault", "file function old new cpu only")
BUILDS = {
    "first": [Fault(PARSER, "cvtExp", "0x3 << i * 2", "0x3 << i", "gfx900", "exp"),
              Fault(PARSER, "validateMIMGGatherDMask", " || DMask == 0x8", "", "gfx900", "image_gather4"),
              Fault(PARSER, "parseDelay", "Shift = 7", "Shift = 8", "gfx1100", "s_delay_alu"),
              Fault(DECODER, "decodeSMEMOffset", "<21>", "<20>", "gfx900", "s_load_dword"),
              Fault(DECODER, "decodeSpecialReg64", "SRC_SHARED_LIMIT", "SRC_PRIVATE_LIMIT", "gfx900", "s_mov_b64"),
              Fault(PRINTER, "printDPPCtrl", "Imm & 0x30", "Imm & 0x10", "gfx900", "v_not_b32"),
              Fault(PRINTER, "printOModSI", "mul:4", "mul:2", "gfx900", "v_fma_f32"),
              Fault(PRINTER, "printSWaitCnt", "getLgkmcntBitMask", "getExpcntBitMask", "gfx900", "s_waitcnt"),
              Fault(ENCODER, "encodeInstruction", "(-NumExtraAddrs)", "NumExtraAddrs", "gfx1030", "image_sample"),
              Fault(ENCODER, "getImplicitOpSelHiEncoding", "return OP_SEL_HI_2", "return OP_SEL_HI_1", "gfx900", "v_pk_add_u16")],
    "second": [Fault(PARSER, "validateFlatOffset", " | SIInstrFlags::FlatScratch", "", "gfx900", "scratch_load_dword"),
               Fault(PARSER, "parseInterpAttr", '".w", 3', '".w", 2', "gfx900", "v_interp_p1_f32"),
               Fault(DECODER, "convertMIMGInst", "(DstSize + 1) / 2", "DstSize / 2", "gfx900", "image_load"),
               Fault(DECODER, "decodeVOPDDstYOp", "~XDstReg", "XDstReg", "gfx1100", "v_dual_mul_f32"),
               Fault(DECODER, "decodeSDWASrc", "isGFX10Plus", "isGFX11Plus", "gfx1030", "v_mov_b32"),
               Fault(PRINTER, "printSwizzle", "formatDec(XorMask + 1)", "formatDec(XorMask)", "gfx900", "ds_swizzle_b32"),
               Fault(PRINTER, "printCPol", "isGFX10Plus", "isGFX11Plus", "gfx1030", "buffer_load_dword"),
               Fault(ENCODER, "getLit16Encoding", "return 245", "return 244", "gfx900", "v_fma_f16"),
               Fault(ENCODER, "getSDWAVopcDstEncoding", "|= SDWA9EncValues", "&= SDWA9EncValues", "gfx900", "v_cmp_eq_u32"),
               Fault(ENCODER, "getAVOperandEncoding", "IsAGPR << 9", "IsAGPR << 8", "gfx908", "v_mfma_f32_4x4x1f32")]}


def planted(text, fault):
    (body,) = re.finditer(rf"^\w[^\n(]*\b{fault.function}\(.*?^}}", text, re.M | re.S)
    assert body[0].count(fault.old) == 1, fault
    return text[:body.start()] + body[0].replace(fault.old, fault.new) + text[body.end():]


def build(source, folder, name, faults):
    """The subject with these faults. All are compiled in one place, so that only the first takes long."""
    checkout, work, kept = folder / "checkout", folder / "work", folder / name
    if not (kept / "bin/llvm-mc").exists():
        for part in "cmake", TARGET, "llvm/tools/llvm-mc":
            if not (checkout / part).exists():
                shutil.copytree(source / part, checkout / part)
        for file in PARSER, DECODER, PRINTER, ENCODER:
            text = (source / TARGET / file).read_text()
            for fault in faults:
                text = planted(text, fault) if fault.file == file else text
            if text != (checkout / TARGET / file).read_text():
                (checkout / TARGET / file).write_text(text)
        subprocess.run([WAVEFUZZ, "instrument", checkout, "--with", "llvm:22", "--jobs", "1", "-o", work], stdout=sys.stderr, check=True)
        shutil.copytree(work / "bin", kept / "bin", symlinks=True)
    return f"llvm:{kept}"


def findings(*words):
    """The new findings of a run, in the order of its report."""
    with tempfile.TemporaryDirectory() as out:
        run = subprocess.run([WAVEFUZZ, *words, "--out", out], capture_output=True, text=True)
        assert run.returncode in (0, 1), run.stderr
        report = subprocess.run([WAVEFUZZ, "report", out, "--format", "json"], capture_output=True, text=True)
    return [each for each in json.loads(report.stdout)["findings"] if each["status"] == "new"]


def score(function, found):
    """Prints a line, and says whether it is a hit. No finding is a miss."""
    places = [each["function"].split("::")[-1] for each in found[0].get("location", [])[:3]] if found else []
    case = f"{found[0]['cpu']} {found[0]['verb']} {found[0]['input']}" if found else "no finding"
    print(f"| {function} | {places.index(function) + 1 if function in places else 'miss'} | {', '.join(places)} | {case} |", flush=True)
    return function in places


def score_planted(fault, subject, clean):
    found = findings("sweep", "--subject", subject, "--previous", clean, "--cpu", fault.cpu, "--only", fault.only, "--depth", "full", "--jobs", "1")
    return score(fault.function, [each for each in found if each["kind"] not in ("crash", "hang")])


def score_real(clean):
    rows = re.findall(r"\(in `(\w+)`\) \| `llvm-mc-22 \S+ -mcpu=(\w+) (\S+) <<< '?(.*?)'?` \|", (ROOT / "docs/llvm-faults.md").read_text())
    return [score(function, findings("replay", "--subject", clean, "--cpu", cpu, "--hex" if verb == "-disassemble" else "--text", case))
            for function, cpu, verb, case in rows]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    source, folder = (pathlib.Path(each).resolve() for each in sys.argv[1:])
    clean = build(source, folder, "clean", [])
    subjects = {name: build(source, folder, name, faults) for name, faults in BUILDS.items()}
    hits = [score_planted(fault, subjects[name], clean) for name, faults in BUILDS.items() for fault in faults]
    real_hits = score_real(clean)
    print(f"Planted faults: {sum(hits)} of {len(hits)}\nReal faults: {sum(real_hits)} of {len(real_hits)}")
