// What the judge adds to the cost of a subject, and what a recording saves.
#include <stdlib.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/files.h"
#include "oracles/cases/inputs.h"
#include "oracles/cases/recording.h"
#include "triage/run/session.h"

typedef struct {
  wf_session session;
  const wf_cases *list;
} judging;

static size_t judge_all(void *context) {
  judging *job = context;
  for (size_t i = 0; i < job->list->count; i++)
    wf_session_add(&job->session, &job->list->cases[i], WF_FROM_ENGINE);
  wf_session_flush(&job->session);
  return job->list->count;
}

// The session is set up as a campaign's is. The first pass over the bytes, in which every coverage point is
// new and so is reassembled, is not counted: a campaign pays for that once.
void wf_bench_judging(wf_bench *bench, const wf_workload *load) {
  judging job = {.list = &load->bytes};
  wf_session *session = &job.session;
  session->judge = (wf_judge){.subject = wf_subject_open(bench->llvm->spec, bench->llvm->timeout),
                              .reference = wf_open_builtin()};
  session->is_fuzz = true;
  wf_session_start(session);
  session->results.coverage = wf_coverage_open();
  (void)judge_all(&job);
  wf_beside_library(bench, load,
                    (wf_figure){"judge-dis", "Judging LLVM, dis", load->name, "cases", .target = 0.5},
                    judge_all, &job);
  job.list = &load->lines;
  wf_bench_note(bench,
                (wf_figure){"judge-asm", "Judging LLVM, asm", load->name, "cases", "llvm-mc", "instructions",
                            wf_rate_of(bench, judge_all, &job), wf_batched_llvm_mc_rate(bench, load), 0.7});
  wf_session_free(session);
}

typedef struct {
  wf_subject *llvm;
  wf_cases list;
} asking;

static void keep_case(void *context, const wf_case *one, const wf_answer *expected) {
  if (!expected || !wf_has_died(expected)) wf_cases_add(context, *one); // one hang would outweigh all else
}

static void drop_answer(void *context, const wf_case *one, const wf_answer *answer) {
  (void)context, (void)one, (void)answer;
}

static size_t ask_all(void *context) {
  const asking *job = context;
  wf_ask_all(job->llvm, &job->list, (wf_case_sink){drop_answer, NULL});
  return job->list.count;
}

void wf_bench_replay(wf_bench *bench) {
  char *name = wf_text("recorded/%s" WF_RECORDING_SUFFIX, bench->machine->target.gpu->isa),
       *path = wf_data_path(name);
  asking job = {.llvm = bench->llvm};
  wf_cases all = {0};
  wf_read_cases(path, (wf_case_sink){keep_case, &all});
  wf_ask_all(job.llvm, &all, (wf_case_sink){keep_case, &job.list});
  wf_cases_free(&all);
  const char *const replay[] = {bench->program, "replay", path, NULL};
  wf_bench_note(bench, (wf_figure){"replay", "wavefuzz replay", "recording", "cases", "live LLVM", "cases",
                                   wf_program_rate(bench, replay, job.list.count),
                                   wf_rate_of(bench, ask_all, &job), 5});
  wf_cases_free(&job.list);
  free(path);
  free(name);
}
