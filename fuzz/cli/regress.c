#include <stdio.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/cases/inputs.h"
#include "triage/describe/family.h"

static void note_case(void *seen, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  (void)wf_map_add(seen, wf_case_hash(one));
}

wf_exit run_regress(const arguments *given) {
  const char *path = VALUE(given, OUTPUT);
  if (!path || !given->path_count)
    wf_die(WF_EXIT_BAD_INPUT, "regress needs -o, and the folder of a finding or of a run");
  wf_results results = {0};
  for (size_t i = 0; i < given->path_count; i++) {
    wf_finding one;
    if (wf_is_folder(given->paths[i]) && wf_load_finding(given->paths[i], &one))
      (void)wf_findings_add(&results.findings, one);
    else
      load_results(&results, given->paths[i]);
  }
  conclude_results(&results, given, NULL);
  wf_sort_into_families(&results.findings);
  wf_buffer text = strcmp(path, "-") != 0 && wf_exists(path) ? wf_read_file(path) : (wf_buffer){0};
  wf_map seen = {0};
  size_t line = 0, added = 0;
  if (text.size) wf_normalize_text(&text);
  const char *why = wf_read_rows(wf_buffer_span(&text), (wf_case_sink){note_case, &seen}, &line);
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: %s", path, line, why);
  wf_buffer_text(&text, !text.size ? WF_CASE_FILE_HEADER : text.data[text.size - 1] != '\n' ? "\n" : "");
  for (const wf_finding *each = results.findings.findings;
       each < results.findings.findings + results.findings.count; each++) {
    if (!wf_map_add(&seen, wf_case_hash(&each->example))) continue;
    wf_buffer_printf(&text, "# %s: ", wf_verdict_name(each->kind));
    wf_buffer_tamed(&text, wf_span_of(each->title));
    wf_buffer_text(&text, "\n");
    wf_put_rows(&text, each, each->kind != WF_VERDICT_ROUNDTRIP && !*each->earlier);
    wf_suit_version(&text, each->example.verb);
    added++;
  }
  wf_write_file(path, wf_buffer_span(&text));
  (void)fprintf(stderr, "Added %zu of %zu\n", added, results.findings.count);
  wf_buffer_free(&text);
  wf_map_free(&seen);
  wf_results_free(&results);
  return WF_EXIT_CLEAN;
}
