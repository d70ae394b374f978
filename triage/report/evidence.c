// What the formats share: a case, its answers and the counts, as plain text.
#include "oracles/cases/statement.h"
#include "triage/report/report.h"

#define LONGEST_TEXT 600
#define SHOWN_PLACES 3

void wf_put_answer(wf_buffer *out, const wf_answer *answer) {
  wf_buffer_text(out, wf_status_name(answer->status));
  if (answer->bytes.size) wf_buffer_text(out, " ");
  wf_buffer_hex(out, answer->bytes);
  if (answer->text.size) wf_buffer_text(out, "  ");
  wf_buffer_escaped(out, wf_span_first(answer->text, LONGEST_TEXT));
}

void wf_put_meaning(wf_buffer *out, const wf_finding *finding) {
  wf_unit unit;
  char text[WF_MAX_TEXT];
  if (finding->example.verb != WF_DIS && !*finding->report && wf_has_instruction(&finding->answer) &&
      wf_decode_on(finding->example.machine, finding->answer.bytes, &unit) <= WF_ILLEGAL)
    wf_buffer_add(out, (wf_span){text, wf_print(&unit, text)});
}

void wf_put_answers(wf_buffer *out, const char *indent, const wf_finding *finding) {
  wf_buffer meaning = {0};
  wf_put_meaning(&meaning, finding);
  wf_buffer_printf(out, "%sgot:      ", indent);
  wf_put_answer(out, &finding->answer);
  if (meaning.size && !wf_same_words(wf_buffer_span(&meaning), finding->answer.text)) {
    wf_buffer_printf(out, "\n%swhich is: ", indent);
    wf_buffer_escaped(out, wf_span_first(wf_buffer_span(&meaning), LONGEST_TEXT));
  }
  if (wf_has_opinion(&finding->expected)) {
    wf_buffer_printf(out, "\n%sexpected: ", indent);
    wf_put_answer(out, &finding->expected);
  }
  for (size_t i = 0; i < finding->location.count && i < SHOWN_PLACES; i++) {
    wf_buffer_printf(out, "\n%s%-10s", indent,
                     i                                                                       ? ""
                     : finding->kind == WF_VERDICT_CRASH || finding->kind == WF_VERDICT_HANG ? "at:"
                                                                                             : "look at:");
    wf_put_source_place(out, &finding->location.items[i]);
  }
  wf_buffer_text(out, "\n");
  wf_buffer_free(&meaning);
}

void wf_put_evidence(wf_buffer *out, const wf_finding *finding) {
  wf_buffer_text(out, "case:     ");
  size_t start = out->size;
  wf_write_case(out, &finding->example);
  for (char *at = out->data + start; *at; at++) *at = (char)(*at == '\t' ? ' ' : *at);
  wf_buffer_text(out, "\n");
  wf_put_answers(out, "", finding);
}

void wf_put_impacts(wf_buffer *out, const wf_findings *store) {
  size_t counts[WF_IMPACT_COUNT] = {0};
  const char *before = "";
  for (size_t i = 0; i < store->count; i += wf_family_size(store, i))
    counts[store->findings[i].impact] += store->findings[i].standing != WF_FIXED;
  for (wf_impact impact = WF_IMPACT_COUNT; impact--;)
    if (counts[impact])
      wf_buffer_printf(out, "%s%zu %s", before, counts[impact], wf_impact_names[impact]), before = ", ";
}

void wf_put_lines(wf_buffer *out, wf_span text) {
  while (text.size) {
    wf_buffer_tamed(out, wf_span_cut(&text, '\n'));
    wf_buffer_text(out, "\n");
  }
}
