#include "fuzz/campaign/runner.h"

#include <stdlib.h>
#include <unistd.h>

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/guide.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/cases/packed.h"
#include "oracles/subjects/coverage/subject_coverage.h"

#define RECENT_CASES (1 << 18) // a plain mutation leaves most cases of an input as they were
#define KEPT_SEEDS 300         // files of an earlier corpus that AFL++ starts from; libFuzzer is quicker
#define KEPT_GUIDED_SEEDS 50
#define FRUITLESS_STARTS 3

void wf_runner_open(wf_runner *runner, wf_job *job, const wf_engine_plan *plan, wf_verb verb, uint64_t seed) {
  *runner = (wf_runner){
      .job = job, .seed = seed, .sample.seed = seed, .recent = wf_allocate(RECENT_CASES, sizeof(uint64_t))};
  wf_engine_prepare(&runner->engine, plan, verb, job->folder);
  wf_queue_open(&runner->queue);
  wf_subject *subject = job->session->judge.subject;
  if (wf_needs_guide(subject, plan)) subject->coverage->keeps_discoveries = plan->search == WF_FULL_SEARCH;
}

// The shipped seeds of an ISA serve each of its GPUs and modes.
static void take_seed(void *context, const wf_case *one, const wf_answer *expected) {
  wf_runner *runner = context;
  const wf_engine_plan *plan = runner->engine.plan;
  (void)expected;
  for (size_t i = 0; i < plan->target_count; i++)
    if (!strcmp(plan->targets[i].gpu->isa, one->machine->target.gpu->isa))
      wf_sample_offer(&runner->sample, &(wf_case){one->verb, wf_machine_of(&plan->targets[i]), one->input});
}

static void sow(wf_runner *runner, uint64_t seed) {
  const wf_engine *engine = &runner->engine;
  char *name = wf_text("seeds/%s", wf_harness_name(engine->verb)), *shipped = wf_data_path(name);
  wf_sample_save(&runner->sample, engine->seeds);
  wf_read_cases(shipped, (wf_case_sink){take_seed, runner});
  wf_sample_save(&runner->sample, engine->seeds);
  // With a slow subject, asking an old corpus again would take the whole epoch. The pool outlasts the engine.
  bool is_guided = wf_needs_guide(runner->job->session->judge.subject, engine->plan);
  size_t kept = is_guided ? KEPT_GUIDED_SEEDS : engine->plan->kind == WF_AFL ? KEPT_SEEDS : 10 * KEPT_SEEDS;
  wf_corpus_copy_sample(runner->job->session->folder, engine, kept, seed);
  free(shipped);
  free(name);
}

// Reads a file of the engine the first time that it is there and not empty.
static bool read_new(wf_runner *runner, const char *path, wf_buffer *out) {
  uint64_t name = wf_hash_text(path, 0);
  return !wf_map_get(&runner->files, name) && wf_try_read_file(path, out) && out->size &&
         wf_map_add(&runner->files, name);
}

static void keep_input(void *context, const char *path) {
  wf_runner *runner = context;
  wf_buffer file = {0};
  wf_packed packed;
  if (read_new(runner, path, &file) && wf_packed_open(&packed, (uint8_t *)file.data, file.size)) {
    char *corpus =
        wf_corpus_path(runner->job->session->folder, packed.kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM);
    wf_save_input(corpus, wf_buffer_span(&file));
    free(corpus);
  }
  wf_buffer_free(&file);
}

static void remove_copy(void *context, const char *path) {
  wf_buffer file = {0};
  if (wf_try_read_file(path, &file) && wf_span_equal(wf_buffer_span(&file), wf_buffer_span(context)))
    (void)unlink(path);
  wf_buffer_free(&file);
}

// A seed that crashes would end libFuzzer at every start, so it is taken out.
static void take_crash(void *context, const char *path) {
  wf_runner *runner = context;
  wf_buffer file = {0};
  if (read_new(runner, path, &file) && wf_crash_files_add(&runner->crashes, wf_buffer_span(&file))) {
    runner->crash_count++;
    if (runner->engine.plan->kind == WF_LIBFUZZER) wf_each_file(runner->engine.seeds, remove_copy, &file);
    if (runner->engine.plan->kind == WF_LIBFUZZER) wf_each_file(runner->engine.corpus, remove_copy, &file);
  }
  wf_buffer_free(&file);
}

static void triage_crashes(wf_runner *runner) {
  wf_session *session = runner->job->session;
  if (wf_is_folder(runner->engine.crashes)) wf_each_file(runner->engine.crashes, take_crash, runner);
  if (wf_is_folder(runner->engine.hangs)) wf_each_file(runner->engine.hangs, take_crash, runner);
  wf_triage_files(session, &runner->crashes);
  wf_session_flush(session);
}

void wf_runner_collect(wf_runner *runner) {
  if (wf_is_folder(runner->engine.corpus)) wf_each_file(runner->engine.corpus, keep_input, runner);
  triage_crashes(runner);
}

static void keep_running(wf_runner *runner) {
  bool was_running = runner->engine.child != 0;
  if (!wf_engine_has_ended(&runner->engine)) return;
  uint64_t seed = wf_hash((wf_span){(char *)&runner->starts, sizeof runner->starts}, runner->seed);
  size_t crashes = runner->crash_count;
  if (was_running) triage_crashes(runner);
  if (!was_running) sow(runner, seed);
  if (was_running && crashes == runner->crash_count && ++runner->fruitless >= FRUITLESS_STARTS)
    wf_engine_fail(&runner->engine);
  wf_engine_start(&runner->engine, runner->queue.setting, (uint32_t)seed);
  runner->starts++;
}

// A subject's answer should not depend on the bytes after an instruction, so they do not make a case new.
static void take_inputs(wf_runner *runner, wf_span input, wf_source source) {
  wf_packed packed;
  if (!wf_packed_open(&packed, wf_bytes_of(input), input.size)) return;
  const wf_guidance *guidance = &runner->queue.channel->guidance;
  wf_target target = packed.target;
  if (guidance->has_focus) (void)wf_target_from_number(&target, guidance->focus);
  wf_case one = {runner->engine.verb, wf_machine_of(&target), {0}};
  while (wf_packed_next(&packed)) {
    one.input = (wf_span){(const char *)packed.input, packed.size};
    size_t step = (size_t)(packed.next - packed.input);
    uint64_t hash = wf_hash(wf_span_first(one.input, step > 4 || one.verb == WF_ASM ? step : 8),
                            one.machine->hash),
             *seen = &runner->recent[hash % RECENT_CASES];
    if (*seen != hash && packed.size) wf_session_hold(runner->job->session, &one, source);
    *seen = hash;
  }
}

static void hold_if_planned(void *context, const wf_case *one, const wf_answer *expected) {
  wf_runner *runner = context;
  (void)expected;
  const wf_engine_plan *plan = runner->engine.plan;
  if (wf_is_among_targets(one->machine, plan->targets, plan->target_count))
    wf_session_hold(runner->job->session, one, WF_FROM_ENGINE);
}

// The first turn asks what earlier runs have discovered, and so discovers it again.
static void guide_next_turn(wf_runner *runner) {
  wf_session *session = runner->job->session;
  wf_subject *subject = session->judge.subject;
  if (!wf_needs_guide(subject, runner->engine.plan)) return;
  if (!runner->turns++) {
    wf_corpus_read_edges(session->folder, runner->engine.verb, (wf_case_sink){hold_if_planned, runner});
    wf_session_flush(session);
  }
  uint64_t random = wf_hash((wf_span){(char *)&runner->turns, sizeof runner->turns}, runner->seed);
  wf_guide_engine(subject, &runner->engine, session->folder, random, &runner->queue.channel->guidance);
}

void wf_runner_turn(wf_runner *runner, size_t quota, double deadline) {
  wf_session *session = runner->job->session;
  guide_next_turn(runner);
  wf_queue_grant(&runner->queue, quota);
  do keep_running(runner);
  while (!wf_queue_await(&runner->queue) && !wf_interrupted && wf_seconds() < deadline);
  wf_span packed;
  for (bool breaks_law = false; wf_queue_next(&runner->queue, &packed, &breaks_law);) {
    wf_session_tally(session)->counters[runner->engine.verb == WF_DIS ? WF_BYTE_INPUTS : WF_TEXT_INPUTS]++;
    runner->fruitless = 0;
    take_inputs(runner, packed, breaks_law ? WF_FROM_BROKEN_LAW : WF_FROM_ENGINE);
  }
  wf_session_flush(session);
  const wf_subject_coverage *inside = session->judge.subject->coverage;
  if (inside && inside->keeps_discoveries)
    runner->queue.channel->guidance.comparisons = inside->monitor->comparisons;
}

void wf_runner_reset(wf_runner *runner) {
  const wf_engine_plan *plan = runner->engine.plan;
  wf_verb verb = runner->engine.verb;
  wf_engine_stop(&runner->engine);
  wf_runner_collect(runner);
  wf_engine_free(&runner->engine);
  wf_engine_prepare(&runner->engine, plan, verb, runner->job->folder);
  wf_map_free(&runner->files);
}

void wf_runner_close(wf_runner *runner) {
  if (runner->turns) guide_next_turn(runner); // for the corpus
  wf_runner_reset(runner);
  wf_sample_save(&runner->sample, NULL);
  wf_engine_free(&runner->engine);
  wf_queue_close(&runner->queue);
  wf_crash_files_free(&runner->crashes);
  free(runner->recent);
}
