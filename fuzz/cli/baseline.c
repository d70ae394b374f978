#include <stdio.h>

#include "fuzz/cli/cli.h"
#include "triage/describe/family.h"
#include "triage/gate/baseline_update.h"

wf_exit run_baseline(const arguments *given) {
  if (given->path_count < 2)
    wf_die(WF_EXIT_BAD_INPUT, "baseline needs its file, and the output folder of a run");
  wf_accepted *baseline = wf_accepted_open(*given->paths, true);
  wf_results results = {0};
  for (size_t i = 1; i < given->path_count; i++) load_results(&results, given->paths[i]);
  wf_sort_into_families(&results.findings);
  wf_names gaps = wf_results_gaps(&results);
  if (gaps.count && VALUE(given, PRUNE))
    wf_die(WF_EXIT_CANNOT_RUN, "--prune needs runs that are complete, but %s", *gaps.items);
  wf_baseline_changes changes = wf_update_baseline(baseline, &results, VALUE(given, PRUNE));
  (void)fprintf(stderr, "Added %zu, widened %zu, narrowed %zu and removed %zu; the baseline now has %zu\n",
                changes.added, changes.widened, changes.narrowed, changes.removed,
                baseline->file->count - changes.removed);
  if (changes.untried)
    (void)fprintf(stderr, "Kept %zu that these runs did not try; a run with --baseline tries them all\n",
                  changes.untried);
  wf_accepted_close(baseline);
  wf_names_free(&gaps);
  wf_results_free(&results);
  return WF_EXIT_CLEAN;
}
