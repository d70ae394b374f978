// JUnit's XML, for CI.
#include <stdlib.h>

#include "triage/report/report.h"

static void put_entities(wf_buffer *out, wf_span text) {
  for (size_t i = 0; i < text.size; i++)
    if (strchr("<>&\"'", text.data[i]))
      wf_buffer_printf(out, "&#%d;", text.data[i]);
    else
      wf_buffer_add(out, (wf_span){text.data + i, 1});
}

static void put_xml(wf_buffer *out, const char *before, wf_span text, bool as_lines) {
  wf_buffer tame = {0};
  (as_lines ? wf_put_lines : wf_buffer_tamed)(&tame, text);
  wf_buffer_text(out, before);
  put_entities(out, wf_buffer_span(&tame));
  wf_buffer_free(&tame);
}

static void put_testcase(wf_buffer *out, const char *folder, const wf_finding *finding, wf_impact fail_on) {
  wf_buffer_printf(out, "    <testcase classname=\"wavefuzz.%s\" name=\"%s", wf_verdict_name(finding->kind),
                   finding->id);
  put_xml(out, " ", wf_span_of(finding->title), false);
  wf_buffer_text(out, "\">");
  if (finding->standing > WF_NEW && finding->standing != WF_FIXED) {
    wf_buffer_printf(out, "<skipped message=\"%s", wf_standing_name(finding->standing));
    put_xml(out, ": ", wf_span_of(finding->reason), false);
    wf_buffer_text(out, "\"/>");
  } else if (finding->standing != WF_FIXED && !wf_fails_run(finding, fail_on)) {
    wf_buffer_printf(out, "<skipped message=\"it showed only with less impact than --fail-on %s\"/>",
                     wf_impact_names[fail_on]);
  } else if (finding->standing != WF_FIXED) {
    wf_buffer body = {0}, command = wf_reproducer(folder, finding);
    wf_buffer_printf(&body, "impact:   %s\n", wf_impact_names[finding->impact]);
    wf_put_evidence(&body, finding);
    if (*finding->detail) wf_buffer_printf(&body, "%s\n", finding->detail);
    wf_buffer_add(&body, wf_buffer_span(&command));
    wf_buffer_printf(out, "<failure type=\"%s\"", wf_verdict_name(finding->kind));
    put_xml(out, " message=\"", wf_span_of(*finding->reason ? finding->reason : finding->title), false);
    put_xml(out, "\">", wf_buffer_span(&body), true);
    wf_buffer_text(out, "</failure>");
    wf_buffer_free(&command);
    wf_buffer_free(&body);
  }
  wf_buffer_text(out, "</testcase>\n");
}

void wf_report_junit(wf_results *results, const char *folder, wf_buffer *out) {
  const wf_findings *store = &results->findings;
  wf_tally total = wf_results_total(results);
  wf_names gaps = wf_results_gaps(results);
  size_t fresh = wf_count_failing(store, results->fail_on),
         tests = store->count + results->stale.count + gaps.count;
  wf_buffer_printf(out,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                   "  <testsuite name=\"wavefuzz\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                   "skipped=\"%zu\" time=\"%.3f\">\n",
                   tests + !tests, fresh + results->stale.count, gaps.count,
                   wf_findings_count(store, WF_KNOWN) - fresh, total.seconds);
  if (!tests)
    wf_buffer_text(
        out,
        "    <testcase classname=\"wavefuzz\" name=\"no findings\"/>\n"); // an empty suite counts as an error
  const wf_finding **ranked = wf_findings_by_rank(store);
  for (size_t i = 0; i < store->count; i++) put_testcase(out, folder, ranked[i], results->fail_on);
  free(ranked);
  for (size_t i = 0; i < results->stale.count; i++) {
    put_xml(out, "    <testcase classname=\"wavefuzz.baseline\" name=\"", wf_span_of(results->stale.items[i]),
            false);
    wf_buffer_text(out,
                   "\"><failure type=\"stale\" message=\"this entry no longer reproduces\"/></testcase>\n");
  }
  for (size_t i = 0; i < gaps.count; i++) {
    put_xml(out, "    <testcase classname=\"wavefuzz.run\" name=\"complete: ", wf_span_of(gaps.items[i]),
            false);
    put_xml(out, "\"><error type=\"incomplete\" message=\"", wf_span_of(gaps.items[i]), false);
    wf_buffer_text(out, "\"/></testcase>\n");
  }
  wf_names_free(&gaps);
  wf_buffer_text(out, "  </testsuite>\n</testsuites>\n");
  wf_tally_free(&total);
}
