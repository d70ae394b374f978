// How every judging command starts and ends.
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/jobs.h"
#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/subjects/llvm/printing.h"
#include "triage/describe/family.h"
#include "triage/report/report.h"
#include "triage/run/conclusion.h"
#include "triage/run/sightings.h"
#include "triage/store/folder.h"

#define LOCATING_SHARE 0.05

void print_text(wf_buffer *text) {
  wf_output(wf_buffer_span(text));
  wf_buffer_free(text);
}

void name_passed_over(wf_names *files) {
  wf_buffer text = {0};
  wf_put_passed_over(&text, files);
  if (text.size) (void)fputs(text.data, stderr);
  wf_buffer_free(&text);
  wf_names_free(files);
}

void describe_route(wf_subject *subject) {
  if (!wf_runs_llvm_mc(subject)) return;
  wf_buffer route = {0}, text = {0};
  wf_put_decoding_route(&route, subject);
  wf_buffer_tamed(&text, wf_buffer_span(&route));
  (void)fprintf(stderr, "%s\n", text.data);
  wf_buffer_free(&route), wf_buffer_free(&text);
}

void start_session(wf_session *session, const arguments *given, const char *folder) {
  wf_filter filter = filter_option(given);
  wf_impact fail_on = fail_on_option(given);
  wf_baseline *baseline = VALUE(given, BASELINE) ? wf_baseline_open(VALUE(given, BASELINE)) : NULL;
  wf_aliases aliases = VALUE(given, ALIASES) ? wf_read_aliases(VALUE(given, ALIASES)) : (wf_aliases){0};
  wf_subject *subject = subject_option(given, OPTION_SUBJECT, "builtin");
  if (VALUE(given, LIKE) && subject->kind == WF_SUBJECT_CORE)
    wf_die(WF_EXIT_BAD_INPUT, "--like needs a --subject that knows %s", VALUE(given, CPU));
  wf_subject *reference =
      subject_option(given, OPTION_AGAINST, subject->kind == WF_SUBJECT_CORE ? "recorded" : "builtin");
  wf_subject *previous = VALUE(given, PREVIOUS) ? subject_option(given, OPTION_PREVIOUS, NULL) : NULL;
  wf_patch patch = patch_option(given, subject);
  if (VALUE(given, OUT)) folder = VALUE(given, OUT);
  if (folder) wf_claim_folder(folder);
  if (folder && !VALUE(given, EXHAUSTIVE)) wf_forget_exhaustive(folder);
  *session = (wf_session){{subject, reference, .strict = VALUE(given, STRICT), .aliases = aliases,
                           .requires_fields = VALUE(given, REQUIRE_FIELDS), .omit = VALUE(given, OMIT)},
                          previous,
                          baseline,
                          filter,
                          folder,
                          VALUE(given, LIKE),
                          .is_fuzz = !strcmp(given->command, "fuzz"),
                          .patch = patch,
                          .results.fail_on = fail_on};
  wf_session_start(session);
  if (folder) wf_reopen_summary(folder);
}

wf_exit exit_for(const wf_results *results) {
  wf_names gaps = wf_results_gaps(results);
  wf_exit status = wf_count_failing(&results->findings, results->fail_on) ? WF_EXIT_FINDINGS
                   : gaps.count                                           ? WF_EXIT_CANNOT_RUN
                                                                          : WF_EXIT_CLEAN;
  wf_flush();
  for (size_t i = 0; i < gaps.count; i++) {
    wf_buffer text = {0};
    wf_buffer_tamed(&text, wf_span_of(gaps.items[i]));
    (void)fprintf(stderr, "wavefuzz: %s\n", text.data);
    wf_buffer_free(&text);
  }
  wf_names_free(&gaps);
  return status;
}

static const char *why_unchecked(const wf_session *session, const wf_target *modes, size_t count) {
  const wf_subject *subject = session->judge.subject;
  bool is_of_kernels = wf_wants_only_kernels(&session->filter);
  if (is_of_kernels && subject->kind == WF_SUBJECT_LIVE && !subject->offers.takes_files &&
      !subject->offers.reads_descriptors)
    return "the subject offers neither `" WF_FILE_OFFER "` nor `" WF_KD_OFFER "`";
  if (!is_of_kernels && !wf_filter_leaves_opcodes(&session->filter, modes, count))
    return "the filters leave none of its opcodes";
  return "the subject answered none of its cases";
}

// Whether the subject answers any opcode that the filters pass.
static bool answers_any_opcode(const wf_session *session, const wf_machine *machine) {
  bool answers = false;
  for (wf_verb verb = WF_DIS; verb <= WF_ENC && !answers && machine->known; verb++) {
    if (!wf_subject_has_verb(session->judge.subject, machine, verb)) continue;
    wf_cases all = wf_each_opcode(machine, verb);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
      if (wf_filter_passes(&session->filter, &all.cases[i])) all.cases[kept++] = all.cases[i];
    all.count = kept;
    answers = wf_any_answer(session->judge.subject, all, wf_has_opinion, 0);
  }
  return answers;
}

// A narrow sweep can have fewer sites than shards, and a tool may have only the opcodes of other shards.
static bool is_left_to_shards(const wf_session *session, const wf_tally *tally, const wf_machine *machine) {
  return tally->counters[WF_LEFT_TO_SHARDS] &&
         (!tally->counters[WF_CASES] ||
          (machine && !session->is_fuzz && answers_any_opcode(session, machine)));
}

// A run that has checked nothing must not look like a clean one. With the core for a subject, its laws are a
// check.
static void note_unchecked(wf_session *session, const arguments *given, const wf_target *requested,
                           size_t count) {
  const wf_tally *tally = wf_session_tally(session);
  const wf_names *gpus = &tally->names[WF_GPUS];
  size_t deaths = tally->verdicts[WF_VERDICT_CRASH] + tally->verdicts[WF_VERDICT_HANG];
  const wf_parts *parts = &session->results.answers.parts;
  if (session->is_fuzz && tally->seconds_hung > tally->seconds * (double)jobs_option(given) / 2)
    wf_session_note_gap(session,
                        "the subject's hangs took most of the time; try a shorter --timeout, or --skip");
  if (!session->is_fuzz && tally->counters[WF_SPARED_CASES]) wf_session_note_gap(session, WF_TOO_MANY_HANGS);
  for (size_t first = 0, end = 0; first < count; first = end) {
    const char *gpu = wf_gpu_name(wf_machine_of(&requested[first]));
    while (end < count && requested[end].gpu == requested[first].gpu) end++;
    if (!wf_names_has(gpus, gpu) && !is_left_to_shards(session, tally, wf_machine_of(&requested[first])))
      wf_session_note_gap(session, "nothing was checked for %s: %s", gpu,
                          why_unchecked(session, &requested[first], end - first));
  }
  bool needs_reference = VALUE(given, AGAINST) || session->judge.subject->kind != WF_SUBJECT_CORE;
  if (tally->names[WF_GAPS].count) return;
  if (!gpus->count && is_left_to_shards(session, tally, parts->count ? parts->items->machine : NULL)) return;
  if (!gpus->count)
    wf_session_note_gap(session, tally->counters[WF_CASES]
                                     ? "nothing was checked: the subject answered none of the cases"
                                     : "nothing was checked: there was no case");
  else if (needs_reference && !tally->counters[WF_COMPARED] && tally->counters[WF_CASES] > deaths)
    wf_session_note_gap(session, "the reference %s answered none of the cases%s",
                        session->results.setting.against,
                        tally->counters[WF_BY_REFERENCE] ? " that the subject took" : "");
}

// By now the time of a `fuzz` is over, so it gets a little more. Other commands have no limit.
static void locate_other_findings(wf_session *session) {
  double seconds = session->judge.subject->timeout + LOCATING_SHARE * wf_session_tally(session)->seconds;
  if (!wf_interrupted) wf_put_off_stop(seconds);
  wf_locate_other_findings(&session->describer);
}

wf_exit finish_session(wf_session *session, const arguments *given, request asked) {
  wf_results *results = &session->results;
  wf_buffer text = {0};
  wf_session_describe(session, true);
  wf_session_settle(session);
  wf_names_remove(&wf_session_tally(session)->names[WF_GAPS], WF_NOT_ENDED);
  note_unchecked(session, given, asked.targets, asked.target_count);
  wf_conclude(results, session->baseline, session->folder);
  wf_subject_coverage *inside = session->judge.subject->coverage;
  if (inside) locate_other_findings(session);
  if (inside) wf_source_coverage_join(&results->source, wf_measure_source(inside));
  if (session->patch.count) results->patch = wf_patch_coverage_json(&session->patch, inside);
  if (asked.code) wf_count_sightings(results, asked.code);
  if (session->folder) wf_publish(results, session->folder, true);
  if (!session->folder) wf_sort_into_families(&results->findings);
  wf_report_terminal(results, session->folder, &text);
  if (session->folder) wf_write_aliases(results, &session->judge.aliases, session->folder, &text);
  if (session->patch.count) wf_put_patch_coverage(&text, &session->patch, inside);
  print_text(&text);
  wf_exit status = exit_for(results);
  if (asked.fails_if_stale && results->stale.count && status == WF_EXIT_CLEAN) status = WF_EXIT_FINDINGS;
  wf_session_free(session);
  return status;
}
