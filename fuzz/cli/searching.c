#include "fuzz/cli/searching.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/subjects/build_digest.h"
#include "oracles/subjects/slot.h"
#include "triage/report/report.h"
#include "triage/run/conclusion.h"
#include "triage/run/sightings.h"
#include "triage/run/stored_rows.h"

#define SHOWN_GPUS 8
#define MOST_SHARDS 1000000

static void name_targets(const char *heading, const wf_target *targets, size_t count) {
  if (!targets) return;
  wf_buffer text = {0};
  wf_buffer_text(&text, heading);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && targets[end].gpu == targets[first].gpu) end++;
    wf_target modes[WF_MAX_MODES];
    wf_buffer_printf(&text, "%s%s", first ? ", " : "", wf_gpu_name(wf_machine_of(&targets[first])));
    if (end - first < wf_gpu_modes(targets[first].gpu, modes))
      for (size_t i = first; i < end; i++)
        wf_buffer_printf(&text, "%s%s%s", i == first ? " (" : "; ", wf_target_features(&targets[i]),
                         i + 1 == end ? ")" : "");
    else if (end - first > 1)
      wf_buffer_printf(&text, " (%zu modes)", end - first);
  }
  wf_buffer_text(&text, "\n");
  print_text(&text);
}

// A target that the accepted build knew is asked all the same, so that its answers show as lost.
static bool is_owed(const wf_session *session, const wf_machine *machine) {
  return (session->baseline && wf_parts_have_answer(&session->baseline->answers.parts, machine)) ||
         (session->previous && wf_subject_knows(session->previous, machine));
}

// The shipped recordings are a help, not a need: without them the laws are still checked.
static bool both_know(const wf_session *session, const arguments *given, const wf_target *target) {
  const wf_machine *machine = wf_machine_of(target);
  return (wf_subject_knows(session->judge.subject, machine) || is_owed(session, machine)) &&
         (!VALUE(given, AGAINST) || wf_subject_knows(session->judge.reference, machine));
}

// Shards make one whole only if they have all of this in common.
static const char *plan_of(const arguments *given, const wf_subject *subject) {
  static const option choosing[] = {
      OPTION_CPU,        OPTION_MATTR,          OPTION_DEPTH,      OPTION_ONLY,      OPTION_SKIP,
      OPTION_VALID_ONLY, OPTION_CANONICAL,      OPTION_EXHAUSTIVE, OPTION_SHARD_SET, OPTION_STRICT,
      OPTION_OMIT,       OPTION_REQUIRE_FIELDS, OPTION_DIALECT};
  wf_buffer text = {0};
  wf_buffer_printf(&text, "%s of %s %s", given->command, subject->name, subject->version);
  if (!VALUE(given, SHARD_SET))
    wf_buffer_printf(&text, " (build %08" PRIx32 ")", (uint32_t)wf_build_digest(subject));
  for (size_t i = 0; i < WF_COUNT(choosing); i++) put_option(&text, given, choosing[i]);
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

wf_split split_option(const arguments *given) {
  wf_split split = {.jobs = jobs_option(given), .set = VALUE(given, SHARD_SET)};
  const char *text = VALUE(given, SHARD);
  if (!text) return split;
  char *end = NULL;
  split.shard = strtoul(text, &end, 10);
  if (end > text && *end == '/') split.shards = strtoul(end + 1, &end, 10);
  if (*end || strchr(text, '-') || split.shard >= split.shards || split.shards > MOST_SHARDS)
    wf_die(WF_EXIT_BAD_INPUT, "--shard takes K/N, with K from 0 to N - 1, not '%s'", text);
  return split;
}

// An instrumented plug-in chooses the engine, unless --engine does.
static void suit_engine_to(const wf_subject *subject, const arguments *given, wf_engine_plan *plan) {
  if (!subject->instrumented) return;
  wf_engine_kind own = strcmp(subject->engine, wf_engine_name(WF_AFL)) ? WF_LIBFUZZER : WF_AFL;
  if (VALUE(given, ENGINE) && own != plan->kind)
    wf_die(WF_EXIT_CANNOT_RUN, "the plug-in is instrumented for --engine %s, not %s; " WF_PLUGIN_FLAGS,
           subject->engine, wf_engine_name(plan->kind));
  plan->kind = own;
  plan->plugin = subject->instrumented;
}

static void describe_search(wf_session *session, const wf_engine_plan *plan) {
  const size_t *counters = wf_session_tally(session)->counters;
  wf_buffer text = {0};
  wf_buffer_printf(
      &text,
      "Checked %zu recorded cases and %zu systematic ones; %s%s ran %zu inputs of bytes and %zu of text",
      counters[WF_RECORDED], counters[WF_SWEPT], plan->kind == WF_AFL ? "AFL++" : "libFuzzer",
      plan->plugin ? ", guided by the plug-in's coverage," : "", counters[WF_BYTE_INPUTS],
      counters[WF_TEXT_INPUTS]);
  if (counters[WF_KERNEL_INPUTS])
    wf_buffer_printf(&text, "; %zu kernel cases were mutated", counters[WF_KERNEL_INPUTS]);
  wf_buffer_text(&text, "\n");
  print_text(&text);
}

static bool asks_instructions(const wf_session *session, const wf_campaign *plan) {
  bool asks = false;
  for (size_t i = 0; i < plan->engines.target_count && !asks; i++)
    for (wf_verb verb = WF_DIS; verb <= WF_ENC && !asks; verb++)
      asks = wf_subject_has_verb(session->judge.subject, wf_machine_of(&plan->engines.targets[i]), verb);
  return asks;
}

static void describe_sweep(wf_session *session, const wf_campaign *plan, wf_buffer *out) {
  const wf_tally *tally = wf_session_tally(session);
  wf_names swept = {0}; // a resumed folder also has its old findings asked, on any GPU
  for (size_t i = 0; i < plan->engines.target_count; i++) {
    const char *gpu = wf_gpu_name(wf_machine_of(&plan->engines.targets[i]));
    if (wf_names_has(&tally->names[WF_GPUS], gpu)) (void)wf_names_add(&swept, gpu);
  }
  wf_buffer_printf(out, "Swept %zu cases%s", tally->counters[WF_CASES], swept.count ? " on " : "");
  wf_buffer_names(out, &swept, SHOWN_GPUS);
  wf_names_free(&swept);
  if (plan->split.shards) wf_buffer_printf(out, ", as shard %zu/%zu", plan->split.shard, plan->split.shards);
  wf_buffer_text(out, ". ");
  if (session->judge.subject->list || session->judge.reference->list)
    wf_buffer_text(out, "Only those that the recording holds were compared.");
  else if (!asks_instructions(session, plan))
    wf_put_depth(out, tally->depths, &(wf_filter){.only = WF_KERNELS});
  else
    wf_put_depth(out, tally->depths, &session->filter);
  wf_put_spared(out, tally->counters[WF_SPARED_CASES]);
  wf_buffer_text(out, "\n");
}

static bool resume(wf_session *session) {
  size_t others = 0;
  bool resumes = wf_session_resume(session, &others);
  if (others)
    (void)fprintf(
        stderr,
        "wavefuzz: %zu of the findings in the folder are another subject's, and are left as they are\n",
        others);
  return resumes;
}

wf_exit search(const arguments *given, wf_campaign *plan, wf_exit (*run)(wf_session *, const wf_campaign *)) {
  wf_target *asked = NULL, *chosen = NULL, *skipped = NULL;
  size_t count = targets_option(given, &asked), skipped_count = 0;
  wf_session session;
  plan->deadline = plan->split.seconds > 0 ? wf_seconds() + plan->split.seconds : INFINITY;
  wf_real_code code = code_option(given, asked, count);
  start_session(&session, given, "wavefuzz-out");
  if (plan->split.shards) plan->split.plan = plan_of(given, session.judge.subject);
  wf_catch_interrupts();
  wf_stop_asking_at(plan->deadline + WF_CLOSING_SECONDS +
                    (wf_is_live(&session.judge) ? 0 : session.judge.subject->timeout));
  if (run == wf_run_campaign) suit_engine_to(session.judge.subject, given, &plan->engines);
  if (run == wf_run_campaign) wf_engine_check(plan->engines.kind);
  for (size_t i = 0; i < count; i++) {
    if (both_know(&session, given, &asked[i]))
      WF_PUSH(chosen, plan->engines.target_count, asked[i]);
    else
      WF_PUSH(skipped, skipped_count, asked[i]);
  }
  plan->engines.targets = chosen;
  plan->engines.filter = session.filter;
  plan->engines.spares_core = session.judge.subject->kind != WF_SUBJECT_CORE;
  name_targets("Targets: ", chosen, plan->engines.target_count);
  name_targets("Skipped, as one side does not know them: ", skipped, skipped_count);
  wf_flush();
  describe_route(session.judge.subject), describe_route(session.judge.reference);
  if (session.previous) describe_route(session.previous);
  if (!chosen) wf_die(WF_EXIT_CANNOT_RUN, "there is no target that both the subject and the reference know");
  if (run == wf_run_exhaustive) wf_prepare_exhaustive(&session, plan);
  bool resumes = resume(&session);
  if (!session.results.coverage && run != wf_run_exhaustive) session.results.coverage = wf_coverage_open();
  for (size_t i = 0; session.results.coverage && i < plan->engines.target_count; i++)
    wf_coverage_include(session.results.coverage, chosen[i].gpu);
  if (code.instructions) wf_session_try_code(&session, &code);
  wf_session_describe(&session, true);
  wf_update_standings(&session.results);
  // The earlier summary lists that run's findings as all there are, which would hide this run's after a kill.
  if (resumes || session.results.findings.count) wf_publish(&session.results, session.folder, false);
  wf_exit failure = run(&session, plan);
  wf_session_note_passes(&session, chosen, plan->engines.target_count);
  if (failure)
    wf_session_note_gap(&session,
                        "an error cut the run short; its findings are saved, but not its latest counts");
  else if (wf_interrupted && run != wf_run_campaign)
    wf_session_note_gap(&session, "the sweep was interrupted");
  if (failure && !session.results.findings.count && !wf_session_tally(&session)->counters[WF_CASES]) {
    wf_publish(&session.results, session.folder, true);
    exit((int)failure); // a job has said why, and printing counts of nothing would bury that
  }
  if (run == wf_run_campaign) describe_search(&session, &plan->engines);
  wf_buffer last_line = {0};
  if (run == wf_run_sweep) describe_sweep(&session, plan, &last_line);
  wf_exit status = finish_session(
      &session, given,
      (request){asked, VALUE(given, CPU) && !wf_interrupted && !failure ? count : 0, .code = &code});
  wf_real_code_free(&code);
  print_text(&last_line);
  if (failure == WF_EXIT_BAD_INPUT) status = failure;
  free(asked);
  free(chosen);
  free(skipped);
  return status;
}
