// A pipe subject that gives the effects in LLVM's instruction descriptions, which only C++ can reach:
//
//   c++ $(llvm-config --cxxflags) llvm_effects.cpp $(llvm-config --ldflags --libs) -o llvm-effects
//   wavefuzz sweep --subject pipe:./llvm-effects --cpu gfx90a --canonical --valid-only
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <string>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace {

struct Machine {
  std::unique_ptr<MCSubtargetInfo> subtarget;
  std::unique_ptr<MCContext> context;
  std::unique_ptr<MCDisassembler> decoder;
};

class Describer {
public:
  explicit Describer(const Target &target) : target(target) {
    for (unsigned opcode = 0; opcode < instructions->getNumOpcodes(); opcode++)
      if (instructions->get(opcode).isPseudo()) pseudos[instructions->getName(opcode)] = opcode;
  }

  std::string answer(StringRef cpu, StringRef features, StringRef hex) {
    const Machine &machine = open(cpu, features == "-" ? "" : features);
    const std::string bytes = fromHex(hex);
    MCInst instruction;
    uint64_t size = 0;
    if (!machine.decoder || machine.decoder->getInstruction(instruction, size, arrayRefFromStringRef(bytes),
                                                            0, nulls()) != MCDisassembler::Success)
      return "unsupported\t-\t";
    return "ok\t" + hex.take_front(2 * size).str() + "\t" + effectsOf(instruction, size);
  }

private:
  const Target &target;
  const Triple triple{"amdgcn"};
  const MCTargetOptions options;
  const std::unique_ptr<MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  const std::unique_ptr<MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
  const std::unique_ptr<MCInstrInfo> instructions{target.createMCInstrInfo()};
  const std::unique_ptr<MCInstrAnalysis> analysis{target.createMCInstrAnalysis(instructions.get())};
  StringMap<unsigned> pseudos;
  std::map<std::string, Machine> machines;

  const Machine &open(StringRef cpu, StringRef features) {
    Machine &machine = machines[(cpu + " " + features).str()];
    if (machine.subtarget) return machine;
    machine.subtarget.reset(target.createMCSubtargetInfo(triple, cpu, features));
    machine.context =
        std::make_unique<MCContext>(triple, syntax.get(), registers.get(), machine.subtarget.get());
    if (machine.subtarget->isCPUStringValid(cpu) && !cpu.starts_with("gfx6") &&
        !cpu.starts_with("gfx7")) // LLVM cannot decode those
      machine.decoder.reset(target.createMCDisassembler(*machine.subtarget, *machine.context));
    return machine;
  }

  // A real instruction extends the name of its pseudo instruction, and may leave its flags and implicit
  // registers to that.
  const MCInstrDesc &pseudoOf(unsigned opcode) const {
    for (StringRef name = instructions->getName(opcode); name.contains('_');) {
      name = name.rsplit('_').first;
      if (pseudos.contains(name)) return instructions->get(pseudos.lookup(name));
    }
    return instructions->get(opcode);
  }

  // Adds the smallest parts of a register, such as VGPR4_LO16 or TTMP0_gfx9plus_LO16, as `v4` or `ttmp0`.
  void add(std::set<std::string> &names, MCRegister whole) const {
    static const std::pair<Regex, const char *> rewrites[] = {
        {Regex("_(lo|hi)16$"), ""},
        {Regex("_(vi|ci|gfx[a-z0-9]*)(_|$)"), "\\2"},
        {Regex("^([sva])gpr([0-9])"), "\\1\\2"},
        {Regex("^flat_scr_"), "flat_scratch_"},
        {Regex("^(sgpr_null|src_(shared|private|flat|pops)).*"), "null"}};
    for (MCPhysReg part : registers->subregs_inclusive(whole)) {
      if (!registers->subregs(part).empty()) continue;
      std::string name = StringRef(registers->getName(part)).lower();
      for (const auto &[pattern, replacement] : rewrites) name = pattern.sub(replacement, name);
      names.insert(name);
    }
  }

  std::string effectsOf(const MCInst &instruction, uint64_t size) const {
    const MCInstrDesc &real = instructions->get(instruction.getOpcode()),
                      &pseudo = pseudoOf(instruction.getOpcode());
    std::set<std::string> reads, writes;
    for (unsigned i = 0; i < instruction.getNumOperands(); i++)
      if (instruction.getOperand(i).isReg() && instruction.getOperand(i).getReg())
        add(i < real.getNumDefs() ? writes : reads, instruction.getOperand(i).getReg());
    const MCInstrDesc &implicit = real.NumImplicitUses + real.NumImplicitDefs ? real : pseudo;
    for (MCPhysReg used : implicit.implicit_uses()) add(reads, used);
    for (MCPhysReg defined : implicit.implicit_defs()) add(writes, defined);
    uint64_t to = 0;
    bool isDirect = analysis->evaluateBranch(instruction, 0, size, to);
    const char *flow = pseudo.isCall()                           ? "call"
                       : pseudo.isReturn()                       ? "end"
                       : pseudo.isIndirectBranch()               ? "indirect"
                       : pseudo.isBranch() && pseudo.isBarrier() ? "jump"
                       : pseudo.isBranch()                       ? "conditional"
                                                                 : "next";
    return "reads=" + join(reads, ",") + " writes=" + join(writes, ",") + " flow=" + flow +
           (isDirect ? " to=" + std::to_string(static_cast<int64_t>(to)) : "");
  }
};

} // namespace

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  std::string error;
  Describer describer(*TargetRegistry::lookupTarget(Triple("amdgcn"), error));
  std::cout << "wavefuzz-pipe 1\tllvm-effects\t" LLVM_VERSION_STRING "\tomit=*" << std::endl;
  for (std::string line; std::getline(std::cin, line);) {
    SmallVector<StringRef> request;
    StringRef(line).split(request, '\t');
    std::cout << (request[0] == "dis" ? describer.answer(request[1], request[2], request[3])
                                      : "unsupported\t-\t")
              << std::endl;
  }
}
