#include <stdio.h>

#include "fuzz/cli/cli.h"
#include "triage/describe/family.h"
#include "triage/gate/accept.h"
#include "triage/gate/migration.h"
#include "triage/run/conclusion.h"

static void put_changes(const wf_baseline *baseline, wf_baseline_changes changes) {
  (void)fprintf(stderr, "Added %zu, widened %zu, narrowed %zu and removed %zu; the baseline now has %zu\n",
                changes.added, changes.widened, changes.narrowed, changes.removed,
                baseline->entries.count - changes.removed);
  if (changes.untried)
    (void)fprintf(stderr, "Kept %zu that these runs did not try; `replay --baseline` tries them all\n",
                  changes.untried);
  if (changes.old_rule)
    (void)fprintf(
        stderr,
        "%zu still match by the rule of an earlier release, until a sweep of their GPUs is accepted\n",
        changes.old_rule);
}

wf_exit run_baseline(const arguments *given) {
  if (given->path_count < 2)
    wf_die(WF_EXIT_BAD_INPUT, "baseline needs its file, and the output folder of a run");
  wf_results results = {0};
  for (size_t i = 1; i < given->path_count; i++) load_results(&results, given->paths[i]);
  wf_names gaps = wf_results_gaps(&results);
  if (gaps.count && VALUE(given, PRUNE))
    wf_die(WF_EXIT_CANNOT_RUN, "--prune needs runs that are complete, but %s", *gaps.items);
  wf_baseline *baseline = wf_baseline_open_to_change(*given->paths);
  wf_give_findings_rows(&results);
  // A wrong answer that only --previous has accepted is not in the baseline yet.
  for (size_t i = 0; i < results.answers.wrong.count; i++)
    results.answers.wrong.items[i].has_previous = false;
  wf_conclude(&results, baseline, NULL);
  wf_sort_into_families(&results.findings);
  wf_baseline_changes changes = wf_accept(baseline, &results, VALUE(given, PRUNE));
  wf_baseline_save(baseline);
  put_changes(baseline, changes);
  wf_baseline_close(baseline);
  wf_names_free(&gaps);
  wf_results_free(&results);
  return WF_EXIT_CLEAN;
}
