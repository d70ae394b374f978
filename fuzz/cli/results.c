// Reads the output folders that report, merge, baseline and regress are given.
#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "triage/gate/baseline_update.h"

void load_results(wf_results *results, const char *folder) {
  if (!wf_results_load(results, folder, false))
    wf_die(WF_EXIT_BAD_INPUT, "%s %s", folder,
           wf_exists(folder) ? "is not the output folder of a run: it has no summary.json and no findings"
                             : "does not exist");
}

void apply_baseline(wf_results *results, const arguments *given) {
  results->fail_on = fail_on_option(given);
  if (!VALUE(given, BASELINE)) return;
  wf_accepted *baseline = wf_accepted_open(VALUE(given, BASELINE), false);
  wf_apply_baseline(baseline, results);
  wf_accepted_close(baseline);
}
