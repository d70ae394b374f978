// The command `compare`: the findings of a run, asked of each of several subjects.
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "triage/describe/family.h"
#include "triage/report/votes.h"
#include "triage/run/comparison.h"

static bool has_answered(const wf_votes *votes, size_t subject) {
  for (size_t i = 0; i < votes->findings->count; i++)
    if (wf_vote_at(votes, i, subject)->kind != WF_UNANSWERED) return true;
  return !votes->findings->count;
}

// The findings of a run with --like are judged as that run judged them.
static void restore_borrowed_tables(wf_findings *store) {
  for (wf_finding *each = store->findings; each < store->findings + store->count; each++) {
    const wf_machine *own = each->example.machine,
                     *like = *each->setting.like
                                 ? wf_machine_named(wf_span_of(each->setting.like), (wf_span){0})
                                 : NULL;
    if (!like || !like->known) continue;
    wf_machine_like(own->cpu, like->target.gpu);
    each->example.machine = wf_machine_named(wf_span_of(own->cpu), wf_span_of(own->features));
  }
}

wf_exit run_compare(const arguments *given) {
  static const char *const formats[] = {"text", "json", "markdown"};
  static wf_votes_reporter *const reporters[] = {wf_votes_text, wf_votes_json, wf_votes_markdown};
  size_t format = choice_option(given, OPTION_FORMAT, formats, WF_COUNT(formats));
  if (given->path_count < 2)
    wf_die(WF_EXIT_BAD_INPUT,
           "compare needs the output folder of a run, and at least one subject: " WF_SUBJECTS);
  wf_results results = {0};
  load_results(&results, *given->paths);
  conclude_results(&results, given, NULL);
  wf_sort_into_families(&results.findings);
  restore_borrowed_tables(&results.findings);
  wf_votes votes = {&results.findings, .subject_count = given->path_count - 1};
  votes.subjects = wf_allocate(votes.subject_count, sizeof *votes.subjects);
  votes.votes = wf_allocate(votes.subject_count * results.findings.count, sizeof *votes.votes);
  wf_judge judge = {.reference = wf_open_builtin(),
                    .requires_fields = VALUE(given, REQUIRE_FIELDS),
                    .omit = VALUE(given, OMIT)};
  if (VALUE(given, ALIASES)) judge.aliases = wf_read_aliases(VALUE(given, ALIASES));
  const char *silent = NULL;
  for (size_t i = 0; i < votes.subject_count; i++) {
    judge.subject = subject_option(given, OPTION_SUBJECT, given->paths[i + 1]);
    votes.subjects[i] = (wf_setting){given->paths[i + 1], wf_intern(wf_span_of(judge.subject->name)),
                                     .version = wf_intern(wf_span_of(judge.subject->version))};
    wf_ask_findings(&votes, i, &judge);
    wf_subject_close(judge.subject);
    if (!has_answered(&votes, i)) silent = given->paths[i + 1];
  }
  wf_buffer text = {0};
  reporters[format](&votes, &text);
  wf_write_file(VALUE(given, OUTPUT) ? VALUE(given, OUTPUT) : "-", wf_buffer_span(&text));
  if (silent) wf_die(WF_EXIT_CANNOT_RUN, "%s answered none of the findings' cases", silent);
  wf_buffer_free(&text);
  wf_subject_close(judge.reference);
  wf_arena_free(&votes.arena);
  free(judge.aliases.items), free(votes.votes), free(votes.subjects);
  wf_results_free(&results);
  return WF_EXIT_CLEAN;
}
