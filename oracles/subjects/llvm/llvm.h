// LLVM as a subject: the decoder through libLLVM's C API, and the assembler through llvm-mc.
#ifndef WF_LLVM_H
#define WF_LLVM_H

#include "oracles/base/fork_server.h"
#include "oracles/subjects/isolate.h"

// From gfx1250 on, LLVM's printer remembers this instruction's operand. This makes it forget.
#define WF_LLVM_RESET "s_set_vgpr_msb 0"

// Loads the library whose path is the argument.
extern const wf_isolated_code wf_llvm_decoder;

// Questions to llvm-mc. All are for one machine, spelled as llvm-mc wants it, and text is one statement.
typedef struct {
  wf_limits limits;
  const char *program;
  wf_fork_server *server;
  const wf_case *cases;
  wf_answer *answers;
  wf_arena *arena;
  struct wf_subject_coverage *coverage; // NULL unless it is instrumented
} wf_mc;

// Under the monitor, which takes the stacks, a sanitizer need not.
#define WF_LLVM_SANITIZER_SETTINGS                                                      \
  "ASAN_OPTIONS=symbolize=0:detect_leaks=0:malloc_context_size=0:quarantine_size_mb=4", \
      "UBSAN_OPTIONS=symbolize=0"

// Each answers cases[i] in answers[i] for each i in `chosen`, which it leaves in disorder.
void wf_llvm_assemble(const wf_mc *with, size_t *chosen, size_t count);
void wf_llvm_disassemble(const wf_mc *with, size_t *chosen, size_t count);
void wf_llvm_show_encoding(const wf_mc *with, size_t *chosen, size_t count); // all have one verb

// libLLVM's C API has no encoder. This gives llvm-mc the instructions that the library has found in invalid
// bytes, to decode and encode again, and replaces an answer only with a crash or a hang.
void wf_llvm_encode_decoded(const wf_mc *with, const size_t *chosen, size_t count);

// ---- find.c: the caller frees each path ----

// `which` is what follows "llvm:" in a subject's name. It is an error if there is no such program.
char *wf_find_llvm_mc(const char *which);

// That of this version, or with 0 the newest that is in PATH; or NULL.
char *wf_installed_llvm_mc(unsigned version);

// The libLLVM that the program loads, or NULL. One that only lies beside it may be of an older build.
char *wf_find_llvm_library(const char *program);

// The paths of the shared libraries that the program loads, whose names match the pattern.
wf_names wf_find_libraries(const char *program, const char *pattern);

// ---- mc.c: batches ----

// Makes an answer of all that a case printed, and of its first diagnostic. `column` is 0 if there is none.
typedef wf_answer wf_mc_reader(const wf_case *one, wf_span printed, size_t column, wf_span message,
                               wf_arena *arena);

// Each case is one line, and lines follow it that leave a mark in the output.
typedef struct {
  const char *options[2]; // always two, since the runs of a fork server have one number of arguments
  void (*write)(wf_buffer *source, wf_span input);
  const char *marker;     // the line that ends each case
  const char *tracer;     // a line that gives a warning, which unlike the output is not lost in a crash
  const char *diagnostic; // the kind that a refusal has
  wf_mc_reader *read;
  const char *echo; // the end of what the marker prints
  bool is_source;   // the cases are statements, and the parser may read past the end of one
} wf_mc_job;

void wf_mc_run(const wf_mc *with, const wf_mc_job *job, size_t *chosen, size_t count);

// Runs a file that has the case and nothing else, for what the monitor records of it.
void wf_mc_run_bare(const wf_mc *with, const wf_mc_job *job, const wf_case *one);

// The jobs of `-show-encoding`, in assembler.c and disassembler.c.
wf_mc_job wf_llvm_assembling(void);
wf_mc_job wf_llvm_decoding(void);

// Gives the bytes of WF_LLVM_RESET, or returns 0 on a GPU without it.
size_t wf_llvm_reset_bytes(const wf_machine *machine, uint8_t out[WF_MAX_BYTES]);

#endif
