// LLVM with nothing of the product around it.
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/names.h"
#include "oracles/base/process.h"
#include "oracles/subjects/llvm/llvm.h"

#define TURNS 3
#define LONGEST_SOURCE (32 << 20) // for one llvm-mc, whose output is held in memory

char *wf_llvm_part(const wf_bench *bench, const char *name) {
  const char *tool = bench->llvm->tool;
  char *program = strchr(tool, '/') ? wf_text("%s", tool) : wf_find_program(tool);
  char *real = program ? realpath(program, NULL) : NULL;
  if (!real) wf_die(WF_EXIT_CANNOT_RUN, "cannot find %s", tool);
  char *path = wf_text("%.*s/%s", (int)(strrchr(real, '/') - real), real, name);
  if (access(path, X_OK)) wf_die(WF_EXIT_CANNOT_RUN, "bench needs %s", path);
  free(real);
  free(program);
  return path;
}

static const char *features_of(const wf_bench *bench) {
  return strcmp(bench->machine->features, "-") ? bench->machine->features : "";
}

static const char *argument(const char *name, const char *value) {
  char *text = wf_text("--%s=%s", name, value);
  const char *lasting = wf_intern(wf_span_of(text));
  free(text);
  return lasting;
}

const char *wf_llvm_cpu(const wf_bench *bench) { return argument("mcpu", wf_gpu_name(bench->machine)); }
const char *wf_llvm_features(const wf_bench *bench) { return argument("mattr", features_of(bench)); }

typedef struct {
  size_t (*decode)(void *context, const uint8_t *bytes, uint64_t size, uint64_t address, char *text,
                   size_t room);
  void (*dispose)(void *context);
  void *context;
  wf_span code;
} disassembler;

static void find(void *library, const char *name, void *function) {
  void *address = library ? dlsym(library, name) : NULL;
  if (!address) wf_die(WF_EXIT_CANNOT_RUN, "cannot load libLLVM: %s", dlerror());
  memcpy(function, &address, sizeof address);
}

static size_t decode_all(void *context) {
  const disassembler *with = context;
  size_t count = 0;
  char text[1000];
  for (wf_span rest = with->code; rest.size; count++) {
    size_t size = with->decode(with->context, wf_bytes_of(rest), rest.size, 0, text, sizeof text);
    if (!size) wf_die(WF_EXIT_CANNOT_RUN, "libLLVM refuses an instruction that it took before");
    rest = wf_span_after(rest, size);
  }
  return count;
}

static disassembler open_disassembler(const wf_bench *bench) {
  static const char *const steps[] = {"LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
                                      "LLVMInitializeAMDGPUDisassembler"};
  char *program = wf_llvm_part(bench, "llvm-mc"), *path = wf_find_llvm_library(program);
  if (!path) wf_die(WF_EXIT_CANNOT_RUN, "bench needs a libLLVM, and %s has none", program);
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  free(path);
  free(program);
  for (size_t i = 0; i < WF_COUNT(steps); i++) {
    void (*step)(void) = NULL;
    find(library, steps[i], &step);
    step();
  }
  void *(*create)(const char *triple, const char *cpu, const char *features, void *info, int tag,
                  void *operand_callback, void *symbol_callback) = NULL;
  disassembler with = {0};
  find(library, "LLVMCreateDisasmCPUFeatures", &create);
  find(library, "LLVMDisasmDispose", &with.dispose);
  find(library, "LLVMDisasmInstruction", &with.decode);
  with.context = create("amdgcn", wf_gpu_name(bench->machine), features_of(bench), NULL, 0, NULL, NULL);
  if (!with.context) wf_die(WF_EXIT_CANNOT_RUN, "libLLVM has no disassembler for %s", bench->machine->cpu);
  return with;
}

// A core's speed drifts with what its neighbours do, so the two take turns.
void wf_beside_library(wf_bench *bench, const wf_workload *load, wf_figure figure,
                       size_t (*work)(void *context), void *context) {
  disassembler with = open_disassembler(bench);
  with.code = wf_buffer_span(&load->code);
  figure.peer = "libLLVM";
  figure.peer_unit = "instructions";
  for (int turn = 0; turn < TURNS; turn++) {
    figure.rate += wf_rate_of(bench, work, context) / TURNS;
    figure.peer_rate += wf_rate_of(bench, decode_all, &with) / TURNS;
  }
  with.dispose(with.context);
  wf_bench_note(bench, figure);
}

static void assemble_alone(const wf_bench *bench, wf_buffer *source) {
  wf_run run = wf_run_program((const char *[]){bench->llvm->tool, "--triple=amdgcn", wf_llvm_cpu(bench),
                                               wf_llvm_features(bench), "--show-encoding", NULL},
                              NULL, wf_buffer_span(source), bench->llvm->timeout + bench->seconds);
  if (run.timed_out || !WIFEXITED(run.status))
    wf_die(WF_EXIT_CANNOT_RUN, "%s fails on the lines that it has answered before", bench->llvm->tool);
  wf_run_free(&run);
  wf_buffer_free(source);
}

double wf_seconds_of_llvm_alone(const wf_bench *bench, const wf_cases *requests) {
  disassembler with = open_disassembler(bench);
  wf_buffer source = {0};
  char text[1000];
  double start = wf_processor_seconds();
  for (const wf_case *each = requests->cases; each < requests->cases + requests->count; each++)
    if (each->verb == WF_DIS)
      (void)with.decode(with.context, wf_bytes_of(each->input), each->input.size, 0, text, sizeof text);
  double seconds = wf_processor_seconds() - start - wf_descendants_seconds();
  for (const wf_case *each = requests->cases; each < requests->cases + requests->count; each++) {
    if (each->verb == WF_ASM) wf_buffer_add(&source, each->input), wf_buffer_text(&source, "\n\n");
    if (source.size > LONGEST_SOURCE) assemble_alone(bench, &source);
  }
  assemble_alone(bench, &source);
  with.dispose(with.context);
  return seconds + wf_descendants_seconds();
}

static bool run_alone(const wf_bench *bench, const char *tool, const char *triple, const char *filetype,
                      const wf_case *one) {
  char *output = wf_text("-o=%s/alone", bench->folder);
  wf_run run = wf_run_program(
      (const char *[]){tool, triple, wf_llvm_cpu(bench), wf_llvm_features(bench), filetype, output, NULL},
      (const char *[]){"LLVM_DISABLE_SYMBOLIZATION=1", NULL}, one->input,
      bench->llvm->timeout + bench->seconds);
  bool is_taken = !run.status;
  wf_run_free(&run);
  free(output);
  return is_taken;
}

double wf_seconds_of_tools_alone(const wf_bench *bench, const wf_cases *requests) {
  char *llc = wf_llvm_part(bench, "llc"), *objdump = wf_llvm_part(bench, "llvm-objdump"),
       *object = wf_text("%s/alone", bench->folder);
  double start = wf_descendants_seconds();
  for (const wf_case *each = requests->cases; each < requests->cases + requests->count; each++) {
    const char *tool = each->verb == WF_LLC ? llc : bench->llvm->tool,
               *triple = each->verb == WF_LLC ? "-mtriple=amdgcn-amd-amdhsa" : "-triple=amdgcn-amd-amdhsa";
    if (each->verb < WF_FILE || !run_alone(bench, tool, triple, "-filetype=asm", each) ||
        !run_alone(bench, tool, triple, "-filetype=obj", each) || each->verb == WF_LLC)
      continue;
    wf_run run = wf_run_program((const char *[]){objdump, "-D", wf_llvm_cpu(bench), object, NULL}, NULL,
                                (wf_span){0}, bench->llvm->timeout + bench->seconds);
    wf_run_free(&run);
  }
  free(llc), free(objdump), free(object);
  return wf_descendants_seconds() - start;
}
