// A job has four sources of cases, which take turns: the sweep, an engine for each harness, and whole files.
#include "fuzz/campaign/campaign.h"

#include <math.h>
#include <stdlib.h>

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/guide.h"
#include "fuzz/campaign/kernel_search.h"
#include "fuzz/campaign/runner.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "triage/store/folder.h"

#define FIRST_QUOTA 8192 // bytes of input: the shipped seeds of a GPU, and then some mutants
#define FIRST_SWEPT 512  // cases
#define FILES_OF_TURN 16
#define REPEATABLE_QUOTA 32768 // to which turns grow in a run that must not depend on the clock
#define FIRST_EPOCH_SECONDS \
  120 // after each epoch the corpus is minimised, and the engines start anew from it
#define LONGEST_EPOCH_SECONDS 900
#define EPOCH_CASES 50000000 // in a repeatable run

#define BREADTH_SHARE 0.3 // of --time, after which nothing waits for the sweep to have asked each opcode
#define LAST_SHARE 0.1    // of --time, in which describing may use the budget of a run's end

enum { KERNELS = WF_ASM + 1, SWEEP, SOURCES };

// The sweep goes first while it lasts, since it misses nothing. Text can cost an assembler far more than
// bytes cost a decoder, so the shares are of time.
static const double shares[SOURCES] = {[WF_DIS] = 2, [WF_ASM] = 1, [KERNELS] = 0.5, [SWEEP] = 4};

// An instrumented LLVM is too slow for the sweep to end soon, and most of its code is the parser's.
static const double guided_shares[SOURCES] = {[WF_DIS] = 1, [WF_ASM] = 3, [KERNELS] = 2, [SWEEP] = 2};

// This much more is divided among the sources by how fast each has lately taken new edges of LLVM.
#define SHARES_BY_YIELD 3

// A run of its llvm-mc costs as much as a hundred cases, so its turns are never short.
static const size_t least_guided_quotas[SOURCES] = {[WF_DIS] = 16384, [WF_ASM] = 65536, [SWEEP] = 2048};

typedef struct {
  wf_job *job;
  wf_session *session;
  const wf_campaign *plan;
  wf_verbs verbs;
  bool is_sweeping;
  wf_runner runners[2];
  wf_kernel_search kernels;
  bool mutates[SWEEP];    // by source
  size_t quotas[SOURCES]; // for the sweep, in cases
  double spent[SOURCES], started, turn_started, deadline, epoch_seconds, epoch_end;
  size_t epoch_cases;
  double yields[SOURCES]; // new edges a second; the last turn counts for half
  size_t edges_before_turn;
} campaign;

static size_t cases_of(campaign *campaign) { return wf_session_tally(campaign->session)->counters[WF_CASES]; }

static bool is_over(campaign *campaign) {
  return wf_interrupted || wf_seconds() >= campaign->deadline ||
         (campaign->plan->cases && cases_of(campaign) * campaign->job->share.jobs >= campaign->plan->cases);
}

// Fields are made of bytes.
static bool has_use_for(const campaign *campaign, wf_verb verb) {
  return campaign->verbs.has[verb] || (verb == WF_DIS && campaign->verbs.has[WF_ENC]);
}

static void take_finding(void *context, const wf_case *one, const wf_answer *expected) {
  const campaign *campaign = context;
  (void)expected;
  wf_buffer packed = {0};
  char *corpus = wf_corpus_path(campaign->session->folder, one->verb);
  if (one->machine->known && wf_pack_case(&packed, one)) wf_save_input(corpus, wf_buffer_span(&packed));
  free(corpus);
  wf_buffer_free(&packed);
}

// ---- Turns ----

static void end_epoch(campaign *campaign) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_runner_reset(&campaign->runners[verb]);
  char *work = wf_text("%s/minimising", campaign->job->folder);
  if (!campaign->job->share.job)
    wf_corpus_minimise(campaign->session->folder, &campaign->plan->engines, work, campaign->deadline);
  free(work);
  campaign->epoch_seconds = fmin(2 * campaign->epoch_seconds, LONGEST_EPOCH_SECONDS);
  campaign->epoch_end = wf_seconds() + campaign->epoch_seconds;
  campaign->epoch_cases = cases_of(campaign);
}

static bool has_used_share(const campaign *campaign, double share) {
  return wf_seconds() > campaign->started + share * (campaign->deadline - campaign->started);
}

// Neither the engines nor describing get a turn until each opcode has been asked.
static bool waits_for_breadth(campaign *campaign) {
  return campaign->is_sweeping && !wf_session_tally(campaign->session)->depths &&
         !has_used_share(campaign, BREADTH_SHARE);
}

static void update_yield(campaign *campaign, size_t source, double seconds) {
  double edges = (double)(wf_guiding_edges(campaign->session->judge.subject) - campaign->edges_before_turn);
  if (seconds > 0) campaign->yields[source] = (campaign->yields[source] + edges / seconds) / 2;
}

static double earned_share(const campaign *campaign, size_t source) {
  double total = 0;
  for (size_t i = 0; i < SOURCES; i++) total += campaign->yields[i];
  return total > 0 ? SHARES_BY_YIELD * campaign->yields[source] / total : 0;
}

static void start_turn(campaign *campaign) {
  campaign->edges_before_turn = wf_guiding_edges(campaign->session->judge.subject);
  campaign->turn_started = wf_seconds();
}

// Counts the time of the turn that has just ended, and sizes the next.
static void end_turn(campaign *campaign, size_t source) {
  static const size_t units_of_case[SOURCES] = {[WF_DIS] = 8, [WF_ASM] = 16, [SWEEP] = 1};
  double seconds = wf_seconds() - campaign->turn_started, cost = campaign->plan->is_repeatable ? 1 : seconds;
  size_t *quota = &campaign->quotas[source];
  bool is_guided = wf_needs_guide(campaign->session->judge.subject, &campaign->plan->engines);
  if (is_guided) update_yield(campaign, source, cost);
  campaign->spent[source] +=
      cost / (is_guided ? guided_shares[source] + earned_share(campaign, source) : shares[source]);
  *quota = campaign->plan->is_repeatable
               ? wf_next_quota(*quota, 0, source == SWEEP ? WF_BATCH : REPEATABLE_QUOTA)
               : wf_next_quota(*quota, seconds, wf_session_batch(campaign->session) * units_of_case[source]);
  if (is_guided && *quota < least_guided_quotas[source]) *quota = least_guided_quotas[source];
  if (!waits_for_breadth(campaign))
    wf_session_describe(campaign->session, has_used_share(campaign, 1 - LAST_SHARE));
  if (wf_job_checkpoint(campaign->job, 0) && !campaign->plan->is_repeatable)
    for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_runner_collect(&campaign->runners[verb]);
  if (campaign->plan->is_repeatable ? cases_of(campaign) - campaign->epoch_cases > EPOCH_CASES
                                    : wf_seconds() > campaign->epoch_end)
    end_epoch(campaign);
  start_turn(campaign);
}

// Gives the sources of mutants turns until each has had `due`.
static void run_engines(campaign *campaign, double due) {
  while (!is_over(campaign)) {
    size_t next = SWEEP;
    for (size_t source = WF_DIS; source < SWEEP; source++)
      if (campaign->mutates[source] &&
          campaign->spent[source] < (next == SWEEP ? due : campaign->spent[next]))
        next = source;
    if (next == SWEEP) return;
    if (next == KERNELS)
      wf_kernel_search_turn(&campaign->kernels, FILES_OF_TURN);
    else
      wf_runner_turn(&campaign->runners[next], campaign->quotas[next], campaign->deadline);
    end_turn(campaign, next);
  }
}

static bool share_with_engines(void *context, double done) {
  campaign *campaign = context;
  (void)done;
  if (campaign->session->pending_work < campaign->quotas[SWEEP]) return true;
  wf_session_flush(campaign->session);
  end_turn(campaign, SWEEP);
  if (!waits_for_breadth(campaign)) run_engines(campaign, campaign->spent[SWEEP]);
  return !is_over(campaign);
}

// ---- The whole ----

static void take_recorded(void *context, const wf_case *one, const wf_answer *expected) {
  campaign *campaign = context;
  const wf_engine_plan *plan = &campaign->plan->engines;
  (void)expected;
  if (wf_is_stopping() || !has_use_for(campaign, one->verb) ||
      !wf_is_among_targets(one->machine, plan->targets, plan->target_count) ||
      !wf_is_own_case(campaign->job->share, one))
    return;
  wf_session_tally(campaign->session)->counters[WF_RECORDED]++;
  if (plan->search >= WF_PLAIN && one->verb <= WF_ASM)
    wf_sample_offer(&campaign->runners[one->verb].sample, one);
  wf_session_add(campaign->session, one, WF_FROM_LONG_LIST);
}

static void check_recordings(campaign *campaign, wf_subject *side) {
  for (size_t i = 0; side->list && i < campaign->plan->engines.target_count; i++)
    if (wf_starts_gpu(campaign->plan->engines.targets, i))
      side->list(side, campaign->plan->engines.targets[i].gpu, (wf_case_sink){take_recorded, campaign});
  wf_session_flush(campaign->session);
}

static uint64_t seed_of_source(const campaign *campaign, size_t source) {
  uint64_t place[] = {campaign->job->share.shard, campaign->job->share.job, source};
  return wf_hash((wf_span){(char *)place, sizeof place}, campaign->plan->seed);
}

static void fuzz(wf_job *job, void *context) {
  const wf_campaign *plan = context;
  const wf_engine_plan *engines = &plan->engines;
  wf_session *session = job->session;
  const wf_judge *judge = &session->judge;
  campaign state = {job,
                    session,
                    plan,
                    wf_verbs_of(session, engines->targets, engines->target_count),
                    .quotas = {FIRST_QUOTA, FIRST_QUOTA, [SWEEP] = FIRST_SWEPT},
                    .deadline = plan->deadline,
                    .started = wf_seconds()};
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    wf_runner_open(&state.runners[verb], job, engines, verb, seed_of_source(&state, verb));
    state.mutates[verb] = has_use_for(&state, verb) &&
                          wf_filter_leaves_opcodes(&session->filter, engines->targets, engines->target_count);
  }
  session->on_finding = (wf_case_sink){take_finding, &state};
  check_recordings(&state, judge->reference);
  check_recordings(&state, judge->subject);
  start_turn(&state);
  bool is_live = wf_is_live(judge);
  // Without a live subject nothing can time out, so the allowance for a last timeout is spent on the recorded
  // cases instead.
  if (!is_live) state.deadline += fmin(state.turn_started - state.started, judge->subject->timeout);
  wf_stop_asking_at(state.deadline + WF_CLOSING_SECONDS);
  state.epoch_end = wf_seconds() + (state.epoch_seconds = FIRST_EPOCH_SECONDS);
  bool answers_any_case = is_live && !judge->reference->list && !judge->subject->list;
  state.is_sweeping = engines->search >= WF_BLACK_BOX && answers_any_case;
  state.mutates[KERNELS] = engines->search >= WF_AIMED && answers_any_case &&
                           wf_kernel_search_open(&state.kernels, session, engines, state.verbs.has[WF_FILE],
                                                 seed_of_source(&state, KERNELS));
  if (state.is_sweeping)
    wf_session_sweep(session, &(wf_sweep_task){engines->targets, engines->target_count, plan->depth,
                                               state.verbs, job->share, share_with_engines, &state});
  state.is_sweeping = false;
  run_engines(&state, INFINITY);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_runner_close(&state.runners[verb]);
  wf_kernel_search_close(&state.kernels);
  wf_session_describe(session, true);
  session->on_finding.take = NULL;
}

wf_exit wf_run_campaign(wf_session *session, const wf_campaign *plan) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    char *corpus = wf_corpus_path(session->folder, verb);
    wf_make_folder(corpus);
    free(corpus);
  }
  char *work = wf_text("%s/" WF_WORK_FOLDER, session->folder);
  wf_corpus_minimise(session->folder, &plan->engines, work, plan->deadline);
  free(work);
  return wf_run_jobs(session, &plan->split, fuzz, (void *)plan);
}
