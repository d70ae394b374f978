// What the formats share: a case, its answers and the counts, as plain text.
#include "oracles/cases/statement.h"
#include "oracles/judge/effects.h"
#include "oracles/judge/kernels.h"
#include "oracles/subjects/stack.h"
#include "triage/report/report.h"

#define LONGEST_TEXT 600
#define SHOWN_PLACES 3
#define SHOWN_LINES 20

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
  if ((finding->example.verb == WF_ASM || finding->example.verb == WF_ENC) && !*finding->report &&
      wf_has_instruction(&finding->answer) &&
      wf_decode_on(finding->example.machine, finding->answer.bytes, &unit) <= WF_ILLEGAL)
    wf_buffer_add(out, (wf_span){text, wf_print(&unit, text)});
}

wf_sides wf_sides_of_kernel(const wf_finding *finding) {
  wf_breaches all = wf_breaches_of(&finding->example, &finding->answer, &finding->expected);
  const wf_breach *breach = wf_breach_named_in(&all, finding->signature);
  wf_buffer text = {0};
  if (!breach) wf_put_answer(&text, &finding->answer);
  if (breach && (breach->topic <= WF_ABOUT_ACCEPTANCE || !*breach->given))
    wf_buffer_text(&text, breach->topic == WF_ABOUT_REFUSAL      ? "error: "
                          : breach->topic == WF_ABOUT_ACCEPTANCE ? "no error"
                          : breach->topic == WF_ABOUT_DIRECTIVE  ? "that line"
                                                                 : "nothing");
  if (breach) wf_buffer_text(&text, breach->given);
  bool is_of_field = breach && (breach->topic == WF_ABOUT_DESCRIPTOR || breach->step == WF_OF_READING);
  wf_sides sides = {wf_intern(wf_span_of(is_of_field ? breach->cause
                                         : breach    ? breach->place
                                                     : "")),
                    wf_intern(wf_buffer_span(&text)), wf_intern(wf_span_of(breach ? breach->right : ""))};
  wf_buffer_free(&text);
  wf_breaches_free(&all);
  return sides;
}

static void put_kernel_answers(wf_buffer *out, const char *indent, const wf_finding *finding) {
  wf_sides sides = wf_sides_of_kernel(finding);
  if (*sides.place) wf_buffer_printf(out, "%sfor:      ", indent), wf_put_lines(out, wf_span_of(sides.place));
  wf_buffer_printf(out, "%sgot:      ", indent), wf_buffer_tamed(out, wf_span_of(sides.given));
  if (*sides.right)
    wf_buffer_printf(out, "\n%sexpected: ", indent), wf_buffer_tamed(out, wf_span_of(sides.right));
}

static void put_step(wf_buffer *out, const char *indent, const char *label, const wf_answer *answer) {
  wf_answer shown = *answer;
  wf_span stack = wf_has_died(answer) ? wf_cut_stack(&shown.text) : (wf_span){0};
  wf_buffer_printf(out, "%s%-10s", indent, label);
  wf_put_answer(out, &shown);
  if (stack.size) wf_buffer_printf(out, "\n%sstack:    ", indent), wf_buffer_escaped(out, stack);
}

static void put_right_effects(wf_buffer *out, const char *indent, const wf_case *one) {
  char text[WF_MAX_EFFECTS];
  wf_effects effects;
  wf_unit unit;
  if (wf_case_unit(one, &unit) == WF_VALID && wf_effects_of(&unit, &effects) &&
      wf_print_effects(&unit.target, &effects, text))
    wf_buffer_printf(out, "\n%s%-10s%s", indent, "", text);
}

static void put_instruction_answers(wf_buffer *out, const char *indent, const wf_finding *finding) {
  wf_buffer meaning = {0};
  bool has_round_trip = wf_has_round_trip(finding), is_of_answer = finding->answer.status == WF_STATUS_OK;
  wf_put_meaning(&meaning, finding);
  put_step(out, indent, "got:", &finding->answer);
  if (has_round_trip && is_of_answer) {
    wf_buffer_text(out, "\n"), put_step(out, indent, "and back:", &finding->back);
  } else if (meaning.size && !wf_same_words(wf_buffer_span(&meaning), finding->answer.text)) {
    wf_buffer_printf(out, "\n%swhich is: ", indent);
    wf_buffer_escaped(out, wf_span_first(wf_buffer_span(&meaning), LONGEST_TEXT));
  }
  if (wf_has_opinion(&finding->expected))
    wf_buffer_text(out, "\n"), put_step(out, indent, "expected:", &finding->expected);
  if (wf_gives_effects(finding->answer.text) && !wf_gives_effects(finding->expected.text))
    put_right_effects(out, indent, &finding->example);
  if (has_round_trip && !is_of_answer)
    wf_buffer_text(out, "\n"), put_step(out, indent, "and back:", &finding->back);
  wf_buffer_free(&meaning);
}

void wf_put_file(wf_buffer *out, const char *indent, const wf_case *one) {
  wf_span rest = one->verb >= WF_FILE ? one->input : (wf_span){0};
  for (size_t i = 0; rest.size && i < SHOWN_LINES; i++)
    wf_buffer_printf(out, "%s%-10s", indent, i ? "" : "file:"),
        wf_buffer_tamed(out, wf_span_first(wf_span_cut(&rest, '\n'), LONGEST_TEXT)),
        wf_buffer_text(out, "\n");
  if (rest.size) wf_buffer_printf(out, "%s%-10s...\n", indent, "");
}

static void put_answers(wf_buffer *out, const char *indent, const wf_finding *finding, size_t places) {
  wf_put_file(out, indent, &finding->example);
  (wf_is_kernel_case(&finding->example) ? put_kernel_answers : put_instruction_answers)(out, indent, finding);
  for (size_t i = 0; i < finding->location.count && i < places; i++) {
    wf_buffer_printf(out, "\n%s%-10s", indent,
                     i                                                                       ? ""
                     : finding->kind == WF_VERDICT_CRASH || finding->kind == WF_VERDICT_HANG ? "at:"
                                                                                             : "look at:");
    wf_put_source_place(out, &finding->location.items[i]);
  }
  wf_buffer_text(out, "\n");
}

void wf_put_answers(wf_buffer *out, const char *indent, const wf_finding *finding) {
  put_answers(out, indent, finding, SHOWN_PLACES);
}

void wf_put_evidence(wf_buffer *out, const wf_finding *finding) {
  wf_buffer_text(out, "case:     ");
  size_t start = out->size;
  wf_case shown = finding->example;
  if (shown.verb >= WF_FILE) shown.input.size = 0; // it has lines of its own
  wf_write_case(out, &shown);
  for (char *at = out->data + start; *at; at++) *at = (char)(*at == '\t' ? ' ' : *at);
  wf_buffer_text(out, "\n");
  put_answers(out, "", finding, wf_is_death(finding->kind) ? WF_MOST_PLACES : SHOWN_PLACES);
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
    wf_span line = wf_span_cut(&text, '\n');
    for (const char *tab; (tab = wf_span_find(line, "\t"));
         line = wf_span_after(line, (size_t)(tab + 1 - line.data)))
      wf_buffer_tamed(out, wf_span_first(line, (size_t)(tab - line.data))), wf_buffer_text(out, "\t");
    wf_buffer_tamed(out, line);
    wf_buffer_text(out, "\n");
  }
}
