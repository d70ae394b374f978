#include "fuzz/bench/bench.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"

static char *working_folder;
static pid_t owner;

static void remove_working_folder(void) {
  if (getpid() == owner) wf_remove_tree(working_folder);
}

// The folder goes when the program ends, even if a measurement fails.
static char *make_working_folder(void) {
  const char *parent = getenv("TMPDIR");
  working_folder = wf_text("%s/wavefuzz-bench-XXXXXX", parent && *parent ? parent : "/tmp");
  owner = getpid();
  if (!mkdtemp(working_folder) || atexit(remove_working_folder))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot make %s: %s", working_folder, strerror(errno));
  return working_folder;
}

static void start(wf_bench *bench) {
  wf_clock_start();
  bench->folder = make_working_folder();
  bench->program = realpath("/proc/self/exe", NULL);
  if (!bench->program) wf_die(WF_EXIT_CANNOT_RUN, "cannot find this program's own path: %s", strerror(errno));
}

void wf_bench_run_inside(wf_bench *bench, const char *gpus) {
  start(bench);
  wf_bench_inside(bench, gpus);
  free(bench->program);
}

void wf_bench_run(wf_bench *bench, char *const *files, size_t file_count) {
  start(bench);
  wf_bench_start_up(bench); // first, since a child's peak of memory starts at its parent's
  if (!wf_subject_has_verb(bench->llvm, bench->machine, WF_DIS))
    wf_die(WF_EXIT_CANNOT_RUN, "LLVM %s has no disassembler for %s", bench->llvm->version,
           bench->machine->cpu);
  wf_workload loads[] = {wf_kernel_workload(bench, files, file_count), wf_generated_workload(bench)};
  for (const wf_workload *load = loads; load < loads + WF_COUNT(loads); load++) {
    wf_bench_decoding(bench, load);
    wf_bench_programs(bench, load);
    wf_bench_judging(bench, load);
  }
  wf_bench_exhaustive(bench, &loads[0]);
  wf_bench_replay(bench);
  wf_bench_engines(bench, &loads[1]);
  wf_bench_campaigns(bench);
  for (size_t i = 0; i < WF_COUNT(loads); i++) wf_workload_free(&loads[i]);
  free(bench->program);
}
