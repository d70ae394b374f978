// Reads the output folders that report, merge, baseline and regress are given.
#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "triage/gate/migration.h"
#include "triage/run/conclusion.h"

void load_results(wf_results *results, const char *folder) {
  if (!wf_results_load(results, folder, false))
    wf_die(WF_EXIT_BAD_INPUT, "%s %s", folder,
           wf_exists(folder) ? "is not the output folder of a run: it has no summary.json and no findings"
                             : "does not exist");
}

void conclude_results(wf_results *results, const arguments *given, const char *folder) {
  results->fail_on = fail_on_option(given);
  wf_give_findings_rows(results);
  if (!VALUE(given, BASELINE)) {
    wf_conclude_as_stored(results, folder);
    return;
  }
  wf_baseline *baseline = wf_baseline_open(VALUE(given, BASELINE));
  wf_conclude(results, baseline, folder);
  wf_baseline_close(baseline);
}
