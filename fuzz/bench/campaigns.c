// Whole searches: how they spend a subject's time. Each is read from its trace of requests.
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/subjects/trace.h"
#include "triage/store/results.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SLOW_SHARE (1.0 / 3) // of the bench's seconds, for which the slow subject is fuzzed
#define LEAST_SECONDS 0.3
#define FUZZED_WORKLOADS 4 // the cases of `fuzz` on LLVM, in sizes of a workload

typedef struct {
  wf_cases requests, own_requests; // the second list is without the trials of describing
  double seconds;                  // of the processor
  char *out;                       // the folder of the run
} traced_run;

static void keep_case(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_cases_add(context, *one);
}

static void read_requests(wf_span rows, const char *trace, wf_cases *out) {
  const char *why = wf_read_rows(rows, (wf_case_sink){keep_case, out}, &(size_t){0});
  if (why) wf_die(WF_EXIT_CANNOT_RUN, "%s: %s", trace, why);
}

static void read_trace(const char *trace, traced_run *run) {
  wf_buffer rows = wf_read_file(trace);
  read_requests(wf_buffer_span(&rows), trace, &run->requests);
  for (const char *first = rows.data; first;) {
    const char *trials = strstr(first, WF_TRIALS_BEGIN);
    read_requests(trials ? (wf_span){first, (size_t)(trials - first)} : wf_span_of(first), trace,
                  &run->own_requests);
    first = trials ? strstr(trials, WF_TRIALS_END) : NULL;
  }
  wf_buffer_free(&rows);
}

// Runs a command on the bench's machine, with one job. `filter` is the option that gets the word `kernels`,
// and `last` the one that gets the folder.
static traced_run run_filtered(const wf_bench *bench, const char *const *words, const char *filter,
                               const char *last) {
  char *trace = wf_text("%s/trace", bench->folder);
  traced_run run = {.out = wf_text("%s/out", bench->folder)};
  const char **all = NULL;
  size_t count = 0;
  WF_PUSH(all, count, (const char *)bench->program);
  for (; *words; words++) WF_PUSH(all, count, *words);
  const char *const rest[] = {"--cpu",   bench->machine->cpu,
                              "--mattr", bench->machine->features,
                              "--jobs",  "1",
                              filter,    WF_KERNELS,
                              last,      run.out,
                              NULL};
  for (size_t i = 0; i < WF_COUNT(rest); i++) WF_PUSH(all, count, rest[i]);
  wf_remove_tree(trace), wf_remove_tree(run.out);
  if (setenv(WF_TRACE_VARIABLE, trace, 1)) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  run.seconds = -wf_descendants_seconds();
  (void)wf_run_silently(bench, all);
  run.seconds += wf_descendants_seconds();
  (void)unsetenv(WF_TRACE_VARIABLE);
  read_trace(trace, &run);
  free(all), free(trace);
  return run;
}

static traced_run run_traced(const wf_bench *bench, const char *const *words, const char *last) {
  return run_filtered(bench, words, "--skip", last);
}

static void free_run(traced_run *run) {
  wf_cases_free(&run->requests), wf_cases_free(&run->own_requests);
  free(run->out);
}

// ---- A slow subject ----

static size_t cases_judged(const char *folder) {
  wf_results results = {0};
  (void)wf_results_load(&results, folder, false);
  wf_tally total = wf_results_total(&results);
  size_t cases = total.counters[WF_CASES];
  wf_tally_free(&total);
  wf_results_free(&results);
  return cases;
}

// Returns how many requests it took until the last opcode and form had been asked in both verbs. `asked` gets
// the number of such opcodes and forms.
static size_t requests_for_breadth(const wf_cases *requests, size_t *asked) {
  uint8_t *verbs = wf_allocate(wf_pair_limit(), 1);
  size_t last = 0;
  for (size_t i = 0; i < requests->count; i++) {
    wf_unit unit;
    if (wf_case_unit(&requests->cases[i], &unit) != WF_VALID) continue;
    uint8_t *own = &verbs[wf_pair_number(&unit)], before = *own;
    *own |= (uint8_t)(1U << requests->cases[i].verb);
    if (*own != before && *own == (1U << WF_DIS | 1U << WF_ASM)) ++*asked, last = i + 1;
  }
  free(verbs);
  return last;
}

// A disputed instruction has no text that assembles, so it cannot be asked in both verbs.
static size_t count_pairs(const wf_target *target) {
  size_t count = 0;
  wf_unit unit;
  for (size_t i = wf_example_count(target); i--;) count += wf_example(target, i, &unit) && !wf_dispute(&unit);
  return count;
}

static void measure_slow_subject(wf_bench *bench) {
  wf_buffer subject = {0};
  char *seconds = wf_text("%f", fmax(LEAST_SECONDS, SLOW_SHARE * bench->seconds));
  wf_buffer_text(&subject, "pipe:" WF_SLOW_SUBJECT_VARIABLE "=1 exec ");
  wf_buffer_quoted(&subject, wf_span_of(bench->program));
  wf_buffer_text(&subject, " bench");
  traced_run run = run_traced(bench, WORDS("fuzz", "--subject", subject.data, "--time", seconds), "--out");
  size_t asked = 0, needed = requests_for_breadth(&run.requests, &asked);
  if (asked < count_pairs(&bench->machine->target)) needed = run.requests.count;
  wf_bench_note(bench, (wf_figure){"new-cases", "New cases", "slow tool", "cases", "requests", "requests",
                                   (double)cases_judged(run.out), (double)run.requests.count, 0.7});
  wf_bench_note(bench, (wf_figure){"breadth", "Opcodes and forms", "slow tool", "pairs", "requests",
                                   "requests", (double)asked, (double)needed, 1.0 / 3});
  free_run(&run);
  wf_buffer_free(&subject);
  free(seconds);
}

// ---- LLVM ----

// `slowdown` is how many times as long as LLVM alone the command may take.
static void note_beside_llvm(wf_bench *bench, const char *id, const char *work, double slowdown,
                             traced_run *run) {
  double count = (double)run->own_requests.count;
  wf_bench_note(bench,
                (wf_figure){id, work, "its own cases", "requests", "LLVM alone", "requests",
                            count / run->seconds, count / wf_seconds_of_llvm_alone(bench, &run->own_requests),
                            1 / slowdown});
  free_run(run);
}

static void measure_kernels(wf_bench *bench) {
  const char *depth = wf_depth_names[bench->depth < WF_BRIEF ? WF_BRIEF : bench->depth];
  traced_run run = run_filtered(bench, WORDS("sweep", "--subject", bench->llvm->spec, "--depth", depth),
                                "--only", "--out");
  double count = (double)run.own_requests.count;
  wf_bench_note(bench, (wf_figure){"kernel-sweep", "A sweep of kernels", "its own cases", "files",
                                   "LLVM alone", "files", count / run.seconds,
                                   count / wf_seconds_of_tools_alone(bench, &run.own_requests), 1 / 1.5});
  free_run(&run);
}

void wf_bench_campaigns(wf_bench *bench) {
  const char *llvm = bench->llvm->spec, *depth = wf_depth_names[bench->depth];
  char *cases = wf_text("%zu", FUZZED_WORKLOADS * wf_bench_size(bench)),
       *known = wf_text("%s/known.txt", bench->folder);
  measure_slow_subject(bench);
  traced_run run = run_traced(bench, WORDS("sweep", "--subject", llvm, "--depth", depth), "--out");
  (void)wf_run_silently(bench, WORDS(bench->program, "baseline", known, run.out));
  note_beside_llvm(bench, "whole-sweep", "A first sweep", 3, &run);
  run = run_traced(bench, WORDS("sweep", "--subject", llvm, "--depth", depth, "--baseline", known), "--out");
  note_beside_llvm(bench, "gated-sweep", "sweep, baseline", 1.3, &run);
  // A baseline that is less than broad cannot pass `fuzz`, but the previous build can.
  run = run_traced(bench,
                   WORDS("fuzz", "--subject", llvm, "--cases", cases, "--baseline", known,
                         bench->depth < WF_BROAD ? "--previous" : NULL, llvm),
                   "--out");
  note_beside_llvm(bench, "whole-fuzz", "fuzz, baseline", 1.3, &run);
  run = run_traced(bench, WORDS("diff", llvm, llvm, "--depth", depth), "-o");
  note_beside_llvm(bench, "whole-diff", "diff on LLVM", 1.3, &run);
  measure_kernels(bench);
  free(cases), free(known);
}
