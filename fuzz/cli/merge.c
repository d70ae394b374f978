#include "fuzz/campaign/corpus.h"
#include "fuzz/cli/cli.h"
#include "triage/report/report.h"
#include "triage/store/folder.h"
#include "triage/store/shards.h"

// Adds the ids of a folder's runs to `merged` if it has several, and otherwise to `single`.
static bool load_for_merge(wf_results *results, const char *folder, wf_names *merged, wf_names *single) {
  wf_names runs = wf_runs_in(folder);
  wf_names_add_all(runs.count > 1 ? merged : single, &runs);
  wf_names_free(&runs);
  return wf_results_load(results, folder, false);
}

// What is there is merged even if something is missing.
wf_exit run_merge(const arguments *given) {
  const char *folder = VALUE(given, OUT);
  if (!folder || !given->path_count) wf_die(WF_EXIT_BAD_INPUT, "merge needs --out and the folders to join");
  wf_results results = {0};
  wf_names absent = {0}, earlier = {0}, later = {0};
  wf_buffer text = {0};
  for (size_t i = 0; i < given->path_count; i++) {
    if (load_for_merge(&results, given->paths[i], &earlier, &later)) continue;
    wf_buffer_printf(&text, "%s holds no results", given->paths[i]);
    (void)wf_names_add(&absent, text.data);
    text.size = 0;
  }
  if (!results.run_count && !results.findings.count)
    wf_die(WF_EXIT_BAD_INPUT, "%s", absent.count ? *absent.items : "there is nothing to merge");
  wf_claim_folder(folder);
  wf_names lost = results.lost; // what an earlier merge lacked is made up for by merging again
  results.lost = (wf_names){0};
  (void)load_for_merge(&results, folder, &earlier, &earlier);
  wf_names_free(&results.lost), wf_names_free(&results.absent);
  for (size_t i = 0; i < later.count; i++) wf_names_remove(&earlier, later.items[i]);
  wf_supersede_shards(&results, &earlier);
  wf_name_missing_shards(&results, &absent);
  if (VALUE(given, SHARD_SET)) wf_name_other_sets(&results, VALUE(given, SHARD_SET), &absent);
  results.lost = lost, results.absent = absent;
  for (size_t i = 0; i < given->path_count; i++) wf_corpus_merge(folder, given->paths[i]);
  conclude_results(&results, given, folder);
  wf_publish(&results, folder, true);
  wf_report_terminal(&results, folder, &text);
  print_text(&text);
  wf_exit status = exit_for(&results);
  if (absent.count) status = WF_EXIT_CANNOT_RUN;
  wf_names_free(&earlier), wf_names_free(&later);
  wf_results_free(&results);
  return status;
}
