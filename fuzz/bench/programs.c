// Whole processes, against LLVM's programs.
#include <stdlib.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/files.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OURS(bench, command, ...)                                                                         \
  WORDS((bench)->program, command, "--cpu", (bench)->machine->cpu, "--mattr", (bench)->machine->features, \
        __VA_ARGS__)
#define LLVM_MC(bench, ...) \
  WORDS((bench)->llvm->tool, "--triple=amdgcn", wf_llvm_cpu(bench), wf_llvm_features(bench), __VA_ARGS__)

void wf_bench_start_up(wf_bench *bench) {
  char *nop = wf_text("%s/nop.txt", bench->folder);
  wf_write_file(nop, wf_span_of("0x00,0x00,0x80,0xbf\n"));
  const char *const *ours = OURS(bench, "dis", "--hex", "000080bf");
  bench->start_up_bytes = wf_run_silently(bench, ours);
  wf_bench_note(bench, (wf_figure){"start-up", "Start-up of dis --hex", "s_nop", "starts", "llvm-mc",
                                   "starts", wf_program_rate(bench, ours, 1),
                                   wf_program_rate(bench, LLVM_MC(bench, "--disassemble", nop), 1), 1});
  free(nop);
}

// What llvm-mc assembles is then disassembled.
void wf_bench_programs(wf_bench *bench, const wf_workload *load) {
  size_t count = load->lines.count;
  char *objdump = wf_llvm_part(bench, "llvm-objdump"), *code = wf_text("%s/code", bench->folder);
  wf_bench_note(
      bench,
      (wf_figure){
          "asm", "wavefuzz asm", load->name, "instructions", "llvm-mc", "instructions",
          wf_program_rate(bench, OURS(bench, "asm", "-o", code, load->source_file), count),
          wf_program_rate(bench, LLVM_MC(bench, "--filetype=obj", "-o", load->object_file, load->source_file),
                          count),
          20});
  wf_bench_note(bench,
                (wf_figure){"dis", "wavefuzz dis", load->name, "instructions", "llvm-objdump", "instructions",
                            wf_program_rate(bench, OURS(bench, "dis", load->object_file), count),
                            wf_program_rate(bench,
                                            WORDS(objdump, "-d", wf_llvm_cpu(bench), wf_llvm_features(bench),
                                                  load->object_file),
                                            count),
                            30});
  free(code);
  free(objdump);
}

double wf_batched_llvm_mc_rate(const wf_bench *bench, const wf_workload *load) {
  return wf_program_rate(bench, LLVM_MC(bench, "--show-encoding", load->source_file), load->lines.count);
}
