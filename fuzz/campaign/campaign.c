// A job has three sources of cases, which take turns: the sweep, and an engine for each harness.
#include "fuzz/campaign/campaign.h"

#include <math.h>
#include <stdlib.h>

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/runner.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/judge/dialect.h"
#include "triage/store/folder.h"

#define TURN_SECONDS 0.3
#define FIRST_QUOTA 8192 // bytes of input: the shipped seeds of a GPU, and then some mutants
#define FIRST_SWEPT 512  // cases
#define LEAST_QUOTA 512
#define REPEATABLE_QUOTA 32768 // to which turns grow in a run that must not depend on the clock
#define FIRST_EPOCH_SECONDS \
  120 // after each epoch the corpus is minimised, and the engines start anew from it
#define LONGEST_EPOCH_SECONDS 900
#define EPOCH_CASES 50000000 // in a repeatable run

// The reducer's backlog gets a share of the run: a small one until the search has some breadth.
#define BREADTH_CASES 100000
#define EARLY_BACKLOG_SHARE 0.05
#define BACKLOG_SHARE 0.3
#define LAST_SHARE 0.1    // of --time, in which the backlog goes first
#define BREADTH_SHARE 0.3 // of --time, after which wrong answers no longer wait for the first depth to end

enum { SWEEP = WF_ASM + 1, SOURCES };

// The sweep goes first while it lasts, since it misses nothing. Text can cost an assembler far more than
// bytes cost a decoder, so the shares are of time.
static const double shares[SOURCES] = {[WF_DIS] = 2, [WF_ASM] = 1, [SWEEP] = 4};

typedef struct {
  wf_job *job;
  wf_session *session;
  const wf_campaign *plan;
  bool has_engines, has_verb[WF_VERB_COUNT], stop;
  wf_runner runners[2];
  size_t quotas[SOURCES]; // for the sweep, in cases
  double spent[SOURCES], turn_started, deadline, epoch_seconds, epoch_end;
  size_t epoch_cases;
  const wf_machine **machines;  // of the targets
  size_t work_done, work;       // of a sweep alone
  double started, backlog_cost; // in seconds, or in a repeatable run in cases
} campaign;

static size_t cases_of(campaign *of) { return wf_session_tally(of->session)->counters[WF_CASES]; }

static bool is_over(campaign *of) {
  return of->stop = wf_interrupted || wf_seconds() >= of->deadline ||
                    (of->plan->cases && cases_of(of) * of->job->count >= of->plan->cases);
}

static bool is_wanted(const campaign *of, const wf_case *one) {
  const wf_engine_plan *plan = &of->plan->engines;
  for (size_t i = 0; i < plan->target_count && of->has_verb[one->verb]; i++)
    if (plan->targets[i].gpu == one->machine->target.gpu &&
        plan->targets[i].tables == one->machine->target.tables)
      return (of->job->count == 1 && !of->job->split->shards) || wf_is_own(of->job, wf_hash(one->input, 0));
  return false;
}

static void take_finding(void *context, const wf_case *one, const wf_answer *expected) {
  const campaign *of = context;
  (void)expected;
  wf_buffer packed = {0};
  char *corpus = wf_corpus_path(of->session->folder, one->verb);
  if (of->has_engines && one->machine->known && wf_pack_case(&packed, one))
    wf_save_input(corpus, wf_buffer_span(&packed));
  free(corpus);
  wf_buffer_free(&packed);
}

// ---- Turns ----

static void end_epoch(campaign *of) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_runner_reset(&of->runners[verb]);
  char *work = wf_text("%s/minimising", of->job->folder);
  if (!of->job->index) wf_corpus_minimise(of->session->folder, &of->plan->engines, work);
  free(work);
  of->epoch_seconds = fmin(2 * of->epoch_seconds, LONGEST_EPOCH_SECONDS);
  of->epoch_end = wf_seconds() + of->epoch_seconds;
  of->epoch_cases = cases_of(of);
}

static bool has_used_share(const campaign *of, double share) {
  return wf_seconds() > of->started + share * (of->deadline - of->started);
}

static double cost_so_far(campaign *of) {
  return of->plan->is_repeatable ? (double)(cases_of(of) + of->session->reducer.trials.asked)
                                 : wf_seconds() - of->started;
}

static void work_off_backlog(campaign *of) {
  bool is_broad = cases_of(of) > BREADTH_CASES, any = true;
  while (any && !of->session->defers &&
         ((is_broad && has_used_share(of, 1 - LAST_SHARE)) ||
          of->backlog_cost < (is_broad ? BACKLOG_SHARE : EARLY_BACKLOG_SHARE) * cost_so_far(of))) {
    double before = cost_so_far(of);
    any = wf_reduce_backlog(&of->session->reducer);
    of->backlog_cost += cost_so_far(of) - before;
  }
}

// Counts the time of the turn that has just ended, and sizes the next so that a slow subject does not overrun
// --time.
static void end_turn(campaign *of, size_t source) {
  double seconds = wf_seconds() - of->turn_started;
  size_t *quota = &of->quotas[source], most = wf_session_batch(of->session) * (source == SWEEP    ? 1U
                                                                               : source == WF_DIS ? 8U
                                                                                                  : 16U);
  of->spent[source] += (of->plan->is_repeatable ? 1 : seconds) / shares[source];
  seconds -= of->session->reducing_seconds; // which a smaller batch would only add to
  of->session->reducing_seconds = 0;
  if (of->plan->is_repeatable) seconds = 0, most = source == SWEEP ? WF_BATCH : REPEATABLE_QUOTA;
  if (seconds > 4 * TURN_SECONDS && *quota > LEAST_QUOTA) *quota /= 2;
  if (seconds < TURN_SECONDS) *quota = 4 * *quota < most ? 4 * *quota : most;
  of->session->judge.subject->breaker.allowance = of->session->judge.reference->breaker.allowance =
      1 + (wf_seconds() - of->started) / 4;
  if (has_used_share(of, BREADTH_SHARE)) wf_session_catch_up(of->session);
  work_off_backlog(of);
  if (wf_job_checkpoint(of->job, of->work ? (double)of->work_done / (double)of->work : 0) &&
      of->has_engines && !of->plan->is_repeatable)
    for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_runner_collect(&of->runners[verb]);
  if (of->has_engines &&
      (of->plan->is_repeatable ? cases_of(of) - of->epoch_cases > EPOCH_CASES : wf_seconds() > of->epoch_end))
    end_epoch(of);
  of->turn_started = wf_seconds();
}

// Gives the engines turns until they have had `due`.
static void run_engines(campaign *of, double due) {
  while (!is_over(of) && of->has_engines) {
    wf_verb verb = !of->has_verb[WF_ASM] || (of->has_verb[WF_DIS] && of->spent[WF_DIS] <= of->spent[WF_ASM])
                       ? WF_DIS
                       : WF_ASM;
    if (of->spent[verb] >= due) return;
    of->session->sends_text = false;
    wf_runner_turn(&of->runners[verb], of->quotas[verb], of->deadline);
    end_turn(of, verb);
  }
}

static void take_listed(campaign *of, const wf_case *one, wf_counter counter) {
  if (of->stop || !is_wanted(of, one)) return;
  (counter == WF_SWEPT ? wf_session_hold_swept : wf_session_hold)(of->session, one);
  wf_session_tally(of->session)->counters[counter]++;
  if (counter == WF_RECORDED && of->plan->engines.search >= WF_PLAIN && one->verb != WF_ENC)
    wf_sample_offer(&of->runners[one->verb].sample, one);
  if (of->session->pending.count < (counter == WF_SWEPT ? of->quotas[SWEEP] : WF_BATCH)) return;
  of->session->sends_text = counter == WF_SWEPT;
  wf_session_flush(of->session);
  of->stop = wf_interrupted || wf_is_stopping();
  if (counter == WF_RECORDED) return;
  end_turn(of, SWEEP);
  run_engines(of, of->session->defers ? 0 : of->spent[SWEEP]);
}

static void take_recorded(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  take_listed(context, one, WF_RECORDED);
}

static void take_generated(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  take_listed(context, one, WF_SWEPT);
}

static void check_recordings(campaign *of, wf_subject *side) {
  for (size_t i = 0; side->list && i < of->plan->engines.target_count; i++)
    if (wf_starts_gpu(of->plan->engines.targets, i))
      side->list(side, of->plan->engines.targets[i].gpu, (wf_case_sink){take_recorded, of});
  wf_session_flush(of->session);
}

// Each depth covers every GPU before the next begins. Neither the engines nor triage get a turn until each
// opcode has been asked.
static void sweep(campaign *of) {
  const wf_target *targets = of->plan->engines.targets;
  size_t count = of->plan->engines.target_count;
  wf_sweep_plan plan = {WF_OPCODES,           of->plan->depth, {take_generated, of},
                        &of->session->filter, &of->stop,       .work_done = &of->work_done};
  if (!of->has_engines) of->work = wf_sweep_work(targets, count, &plan);
  of->session->defers = true;
  for (; plan.first <= of->plan->depth && !of->stop; plan.first++) {
    plan.last = plan.first;
    for (size_t i = 0; i < count && !of->stop; i++)
      if (wf_starts_gpu(targets, i)) wf_generate_cases(&targets[i], count - i, &plan);
    of->session->sends_text = true;
    wf_session_flush(of->session);
    wf_session_catch_up(of->session);
    if (!of->stop && !wf_is_stopping()) wf_session_tally(of->session)->depths++;
  }
}

static void begin(campaign *of, wf_job *job, const wf_campaign *plan, bool has_engines) {
  *of = (campaign){job,
                   job->session,
                   plan,
                   has_engines,
                   .quotas = {FIRST_QUOTA, FIRST_QUOTA, FIRST_SWEPT},
                   .deadline = plan->deadline,
                   .started = wf_seconds()};
  wf_judge *judge = &of->session->judge;
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++)
    for (size_t i = 0; i < plan->engines.target_count && !of->has_verb[verb]; i++) {
      const wf_machine *machine = wf_machine_of(&plan->engines.targets[i]);
      of->has_verb[verb] = wf_subject_has_verb(judge->subject, machine, verb) &&
                           !(verb == WF_ASM && wf_reads_only_dialect(judge->subject, machine));
    }
  of->has_verb[WF_DIS] |= of->has_verb[WF_ENC]; // fields are made of bytes
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    uint64_t place[] = {job->split->shard, job->index, verb};
    if (has_engines)
      wf_runner_open(&of->runners[verb], job, &plan->engines, verb,
                     wf_hash((wf_span){(char *)place, sizeof place}, plan->seed));
  }
  of->session->on_finding = (wf_case_sink){take_finding, of};
  wf_session_search(of->session);
  of->session->asks_all = !has_engines;
  of->session->reducer.all_are_new = !of->session->baseline;
  of->session->keeps_backlog = of->session->reducer.postpones = has_engines;
  of->session->reducer.machines = of->machines =
      wf_allocate(plan->engines.target_count, sizeof(wf_machine *));
  of->session->reducer.machine_count = plan->engines.target_count;
  for (size_t i = 0; i < plan->engines.target_count; i++)
    of->machines[i] = wf_machine_of(&plan->engines.targets[i]);
  judge->checks_laws = judge->subject->kind == WF_SUBJECT_CORE;
  judge->subject->breaker.allowance = judge->reference->breaker.allowance = 1;
  of->turn_started = wf_seconds();
}

static void end(campaign *of) {
  wf_reducer *reducer = &of->session->reducer;
  wf_session_flush(of->session);
  while (wf_reduce_backlog(reducer)) continue;
  reducer->untriaged += wf_queue_length(&reducer->postponed);
  of->session->on_finding.take = NULL;
  of->session->reducer.machine_count = 0;
  free(of->machines);
}

static void fuzz(wf_job *job, void *context) {
  const wf_campaign *plan = context;
  campaign state;
  begin(&state, job, plan, true);
  const wf_judge *judge = &job->session->judge;
  check_recordings(&state, judge->reference);
  check_recordings(&state, judge->subject);
  state.turn_started = wf_seconds();
  bool is_live = wf_is_live(judge);
  // Without a live subject nothing can time out, so the allowance for a last timeout is spent on the recorded
  // cases instead.
  if (!is_live) state.deadline += fmin(state.turn_started - state.started, judge->subject->timeout);
  wf_stop_asking_at(state.deadline + WF_CLOSING_SECONDS);
  state.epoch_end = wf_seconds() + (state.epoch_seconds = FIRST_EPOCH_SECONDS);
  if (plan->engines.search == WF_FULL_SEARCH && is_live && !judge->reference->list && !judge->subject->list)
    sweep(&state);
  run_engines(&state, INFINITY);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_runner_close(&state.runners[verb]);
  end(&state);
}

static void sweep_alone(wf_job *job, void *context) {
  campaign state;
  begin(&state, job, context, false);
  sweep(&state);
  end(&state);
}

wf_exit wf_run_campaign(wf_session *session, const wf_campaign *plan) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    char *corpus = wf_corpus_path(session->folder, verb);
    wf_make_folder(corpus);
    free(corpus);
  }
  char *work = wf_text("%s/" WF_WORK_FOLDER, session->folder);
  wf_corpus_minimise(session->folder, &plan->engines, work);
  free(work);
  return wf_run_jobs(session, &plan->split, fuzz, (void *)plan);
}

wf_exit wf_run_sweep(wf_session *session, const wf_campaign *plan) {
  return wf_run_jobs(session, &plan->split, sweep_alone, (void *)plan);
}
