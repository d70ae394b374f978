#include "triage/report/report.h"
#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "triage/describe/family.h"
#include "triage/report/lit.h"

// Keeps the findings whose ids follow the folder, if any do.
static void select_findings(wf_findings *store, const arguments *given) {
  if (given->path_count < 2) return;
  wf_findings kept = {0};
  wf_names ids = {0};
  for (size_t i = 1; i < given->path_count; i++) {
    const wf_finding *found = wf_findings_find(store, given->paths[i]);
    if (!found)
      wf_die(WF_EXIT_BAD_INPUT, "%s has no finding with the id '%s'", *given->paths, given->paths[i]);
    (void)wf_names_add(&ids, found->id);
  }
  for (wf_finding *each = store->findings; each < store->findings + store->count; each++)
    if (wf_names_has(&ids, each->id))
      (void)wf_findings_add(&kept, *each);
    else
      wf_finding_free(each);
  store->count = 0;
  wf_findings_free(store);
  wf_names_free(&ids);
  *store = kept;
}

wf_exit run_report(const arguments *given) {
  static const char *const names[] = {"text", "html", "json", "junit", "lit", "markdown", "csv"};
  static wf_reporter *const reporters[] = {wf_report_text,  wf_report_html, wf_report_json,
                                           wf_report_junit, NULL,           wf_report_markdown,
                                           wf_report_csv};
  size_t format = choice_option(given, OPTION_FORMAT, names, WF_COUNT(names));
  if (!given->path_count) wf_die(WF_EXIT_BAD_INPUT, "report needs the output folder of a run");
  wf_results results = {0};
  wf_buffer text = {0};
  load_results(&results, *given->paths);
  conclude_results(&results, given, *given->paths);
  select_findings(&results.findings, given);
  wf_sort_into_families(&results.findings);
  if (reporters[format]) {
    reporters[format](&results, *given->paths, &text);
    wf_write_file(VALUE(given, OUTPUT) ? VALUE(given, OUTPUT) : "-", wf_buffer_span(&text));
  } else {
    wf_lit tests = {0};
    wf_lit_add_findings(&tests, &results.findings);
    wf_lit_write(&tests, VALUE(given, OUTPUT));
  }
  wf_exit status = VALUE(given, BASELINE) || VALUE(given, FAIL_ON) ? exit_for(&results) : WF_EXIT_CLEAN;
  wf_buffer_free(&text);
  wf_results_free(&results);
  return status;
}
