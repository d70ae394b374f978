// Measures the product beside its peers. A rate is per second of processor time, but for two figures that are
// counts.
#ifndef WF_BENCH_H
#define WF_BENCH_H

#include "oracles/subjects/subject.h"
#include "oracles/sweep/generate.h"

// Valid instructions on which the core and LLVM agree, as bytes and as lines.
typedef struct {
  const char *name;
  wf_cases bytes, lines;
  wf_buffer code;                  // the bytes, one after another
  char *source_file, *object_file; // the lines, and what llvm-mc makes of them
} wf_workload;

typedef struct {
  const char *id, *work, *input;
  const char *unit, *peer, *peer_unit;
  double rate, peer_rate;
  double target; // the least ratio of the two that is wanted, or 0
} wf_figure;

typedef struct {
  const wf_machine *machine;
  wf_subject *llvm;
  double seconds; // roughly the processor time of all the measurements together
  wf_depth depth; // of the sweep and the diff that are measured
  char *folder;   // for working files
  char *program;  // this one
  wf_figure *figures;
  size_t figure_count;
  size_t start_up_bytes; // resident, at the most
} wf_bench;

#define WF_BENCH_RESIDENT_LIMIT 10000000

// ---- bench.c ----

// Fills in the figures, which the caller frees. The kernels come from the files, or without any, from the
// shipped programs. The process stays on one core afterwards.
void wf_bench_run(wf_bench *bench, char *const *files, size_t file_count);

// The same for an instrumented LLVM, which has figures of its own. `gpus` is a value for --cpu, or NULL for
// all.
void wf_bench_run_inside(wf_bench *bench, const char *gpus);

// The instructions in a workload, and the least time for which a measurement is repeated.
static inline size_t wf_bench_size(const wf_bench *bench) { return 100 + (size_t)(bench->seconds * 2500); }
static inline double wf_bench_slice(const wf_bench *bench) { return bench->seconds / 200; }

static inline void wf_bench_note(wf_bench *bench, wf_figure figure) {
  WF_PUSH(bench->figures, bench->figure_count, figure);
}

// ---- clock.c ----

// Binds this process and its children to one core. Orphaned descendants are adopted, so that their time
// counts.
void wf_clock_start(void);

// User and system time so far. The first counts every descendant, living or not; the second adds this
// process.
double wf_descendants_seconds(void);
double wf_processor_seconds(void);

// Repeats the work, which returns how many things it did, for a slice. Returns the things per second.
double wf_rate_of(const wf_bench *bench, size_t (*work)(void *context), void *context);

// Runs a program that must succeed, with its output thrown away. Returns its peak of resident memory, in
// bytes.
size_t wf_run_silently(const wf_bench *bench, const char *const *arguments);

// The rate of a program that does `count` things each time it runs.
double wf_program_rate(const wf_bench *bench, const char *const *arguments, size_t count);

// ---- peers.c ----

// A program in the folder of the real llvm-mc. The caller frees its path.
char *wf_llvm_part(const wf_bench *bench, const char *name);

// The arguments that name the bench's machine to LLVM's programs. They live for ever.
const char *wf_llvm_cpu(const wf_bench *bench);
const char *wf_llvm_features(const wf_bench *bench);

// Notes the figure with the rate of the work, and of libLLVM decoding and printing the workload in this
// process.
void wf_beside_library(wf_bench *bench, const wf_workload *load, wf_figure figure,
                       size_t (*work)(void *context), void *context);

// The processor time that libLLVM, in this process, and llvm-mc need for these requests.
double wf_seconds_of_llvm_alone(const wf_bench *bench, const wf_cases *requests);

// The same for kernel cases: one run for each of the object, the text and the listing of a file, and for the
// text and the object of a program. Nothing is assembled again.
double wf_seconds_of_tools_alone(const wf_bench *bench, const wf_cases *requests);

// ---- slow_subject.c ----

// With this variable set, `wavefuzz bench` is the slow subject of its own measurement.
#define WF_SLOW_SUBJECT_VARIABLE "WAVEFUZZ_SLOW_SUBJECT"
void wf_serve_slowly(void);

// ---- workload.c ----

wf_workload wf_kernel_workload(const wf_bench *bench, char *const *files, size_t file_count);
wf_workload wf_generated_workload(const wf_bench *bench);
void wf_workload_free(wf_workload *load);

// ---- core.c, programs.c, judging.c, engines.c, campaigns.c and inside.c: each notes its figures ----

void wf_bench_decoding(wf_bench *bench, const wf_workload *load);
void wf_bench_exhaustive(wf_bench *bench, const wf_workload *load);
void wf_bench_start_up(wf_bench *bench);
void wf_bench_programs(wf_bench *bench, const wf_workload *load);
void wf_bench_judging(wf_bench *bench, const wf_workload *load);
void wf_bench_replay(wf_bench *bench);
void wf_bench_engines(wf_bench *bench, const wf_workload *load);
void wf_bench_campaigns(wf_bench *bench);
void wf_bench_inside(wf_bench *bench, const char *gpus);

// The rate of one `llvm-mc -show-encoding` over all the lines, which is how the judge runs it.
double wf_batched_llvm_mc_rate(const wf_bench *bench, const wf_workload *load);

#endif
