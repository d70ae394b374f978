// What the coverage of an instrumented LLVM adds to a search, and what the search costs beside that llvm-mc
// alone.
#include <stdlib.h>
#include <sys/wait.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/subjects/llvm/triples.h"
#include "oracles/subjects/trace.h"
#include "triage/store/results.h"

#define SAMPLE_STEP 4 // the bare loop is given one request in so many
#define SILENT_SECONDS 60

typedef struct {
  wf_source_coverage source;
  wf_cases sample; // of its requests
  size_t requests;
  double seconds; // of the processor
} search;

static void count_request(void *context, const wf_case *one, const wf_answer *expected) {
  search *run = context;
  (void)expected;
  if (run->requests++ % SAMPLE_STEP == 0) wf_cases_add(&run->sample, wf_case_trimmed(*one));
}

static search run_search(const wf_bench *bench, const char *aids, const char *gpus) {
  char *trace = wf_text("%s/trace", bench->folder), *out = wf_text("%s/%s", bench->folder, aids),
       *seconds = wf_text("%f", bench->seconds);
  const char *const words[] = {bench->program,
                               "fuzz",
                               "--subject",
                               bench->llvm->spec,
                               "--search",
                               aids,
                               "--time",
                               seconds,
                               "--timeout",
                               "1",
                               "--jobs",
                               "1",
                               "--out",
                               out,
                               gpus ? "--cpu" : NULL,
                               gpus,
                               NULL};
  wf_remove_tree(trace);
  if (setenv(WF_TRACE_VARIABLE, trace, 1)) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  search run = {.seconds = -wf_descendants_seconds()};
  (void)wf_run_silently(bench, words);
  run.seconds += wf_descendants_seconds();
  (void)unsetenv(WF_TRACE_VARIABLE);

  wf_buffer rows = wf_read_file(trace);
  size_t line = 0;
  const char *why = wf_read_rows(wf_buffer_span(&rows), (wf_case_sink){count_request, &run}, &line);
  if (why) wf_die(WF_EXIT_CANNOT_RUN, "%s:%zu: %s", trace, line, why);
  wf_results results = {0};
  (void)wf_results_load(&results, out, false);
  run.source = results.source;
  results.source = (wf_source_coverage){0};
  wf_results_free(&results);
  wf_buffer_free(&rows);
  free(seconds), free(out), free(trace);
  return run;
}

static int compare_machines(const void *a, const void *b) {
  const wf_case *first = a, *second = b;
  if (first->verb != second->verb) return first->verb < second->verb ? -1 : 1;
  return (first->machine->hash > second->machine->hash) - (first->machine->hash < second->machine->hash);
}

// Returns whether llvm-mc has come to the end. An empty line after each statement takes what a bad token
// swallows.
static bool run_bare(const char *program, const wf_case *cases, size_t count) {
  wf_buffer source = {0};
  for (const wf_case *each = cases; each < cases + count; each++) {
    if (each->verb == WF_DIS) wf_buffer_text(&source, "[");
    (each->verb == WF_DIS ? wf_put_byte_list : wf_buffer_add)(&source, each->input);
    wf_buffer_text(&source, each->verb == WF_DIS ? "]\n" : "\n\n");
  }
  const wf_machine *machine = cases->machine;
  char *triple = wf_text("-triple=%s", wf_llvm_architecture(program, wf_gpu_name(machine))),
       *cpu = wf_text("-mcpu=%s", wf_gpu_name(machine)),
       *features = wf_text("-mattr=%s", strcmp(machine->features, "-") ? machine->features : "");
  const char *action = cases->verb == WF_DIS ? "-disassemble" : "-assemble";
  wf_run run = wf_run_program(
      (const char *[]){program, triple, cpu, features, action, "-show-encoding", NULL},
      (const char *[]){"LLVM_DISABLE_SYMBOLIZATION=1", NULL}, wf_buffer_span(&source), SILENT_SECONDS);
  bool has_ended = !run.timed_out && WIFEXITED(run.status);
  wf_run_free(&run);
  wf_buffer_free(&source);
  free(features), free(cpu), free(triple);
  return has_ended;
}

// One run of llvm-mc for each verb and machine. The trace has no request that crashes, but bytes after an
// instruction may, and such a run does not count.
static double bare_rate(const char *program, wf_cases *requests) {
  double seconds = 0, done = 0;
  if (requests->count) qsort(requests->cases, requests->count, sizeof *requests->cases, compare_machines);
  for (size_t first = 0, end = 0; first < requests->count; first = end) {
    while (end < requests->count && !compare_machines(&requests->cases[first], &requests->cases[end])) end++;
    double start = wf_descendants_seconds();
    if (!run_bare(program, requests->cases + first, end - first)) continue;
    seconds += wf_descendants_seconds() - start;
    done += (double)(end - first);
  }
  if (done <= 0)
    wf_die(WF_EXIT_CANNOT_RUN, "the search has asked too little to measure; give a longer --time");
  return done / seconds;
}

static void note_lines(wf_bench *bench, const wf_source_coverage *source) {
  static const char *const names[] = {"AMDGPUAsmParser.cpp", "AMDGPUDisassembler.cpp",
                                      "AMDGPUInstPrinter.cpp", "AMDGPUMCCodeEmitter.cpp"};
  wf_figure figure = {"inside-lines", "Lines reached", "four files", "lines",
                      "all lines",    "lines",         .target = 0.9};
  for (const wf_file_coverage *file = source->files; file < source->files + source->file_count; file++)
    for (size_t i = 0; i < WF_COUNT(names); i++) {
      if (strcmp(basename(file->file), names[i]) != 0) continue;
      figure.rate += (double)(file->lines - file->missed_count);
      figure.peer_rate += (double)file->lines;
    }
  if (figure.peer_rate > 0) wf_bench_note(bench, figure);
}

void wf_bench_inside(wf_bench *bench, const char *gpus) {
  static const char *const peers[][2] = {{"inside-edges-black-box", "black-box"},
                                         {"inside-edges-plain", "plain"}};
  search guided = run_search(bench, "full", gpus);
  note_lines(bench, &guided.source);
  for (size_t i = 0; i < WF_COUNT(peers); i++) {
    search peer = run_search(bench, peers[i][1], gpus);
    wf_bench_note(bench,
                  (wf_figure){peers[i][0], "Edges taken", "fuzz", "edges", peers[i][1], "edges",
                              (double)guided.source.edges_reached, (double)peer.source.edges_reached, 1});
    wf_source_coverage_free(&peer.source);
    wf_cases_free(&peer.sample);
  }
  wf_bench_note(bench, (wf_figure){"inside-rate", "fuzz on LLVM", "its requests", "requests", "llvm-mc alone",
                                   "requests", (double)guided.requests / guided.seconds,
                                   bare_rate(bench->llvm->coverage->path, &guided.sample), 0.5});
  wf_source_coverage_free(&guided.source);
  wf_cases_free(&guided.sample);
}
