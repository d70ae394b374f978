// The list of fixes for a decoder's author: a row for each opcode and each thing that differs in it on valid
// input.
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/judge/effects.h"
#include "triage/describe/signature.h"
#include "triage/report/report.h"
#include "triage/store/json.h"

#define LONGEST_CELL 200

enum { OPCODE, FORM, VERB, WHAT, FIELD, EXPECTED, GOT, CASES, GPU, FEATURES, INPUT, FINDING, COLUMNS };

static const char *const headings[COLUMNS] = {"opcode", "form",  "verb", "what",     "field", "expected",
                                              "got",    "cases", "cpu",  "features", "input", "finding"};

// All the cases of one site that are wrong in one way. Its example does not depend on their order.
typedef struct {
  const wf_answer_row *row;
  size_t difference, count;
  const char *opcode, *form, *what;
} fix;

static const char *name_effect(const wf_difference *difference) {
  char *text =
      wf_text("%s %s", difference->wrong == WF_MISSING_EFFECT ? "missing" : "extra", difference->text);
  const char *kept = wf_intern(wf_span_of(text));
  free(text);
  return kept;
}

static const char *what_differs(const wf_difference *difference) {
  switch (difference->wrong) {
  case WF_WRONG_LENGTH: return "length";
  case WF_WRONG_OPCODE: return "opcode";
  case WF_WRONG_FORM: return "form";
  case WF_WRONG_WIDTH: return "width";
  case WF_NOT_GIVEN: return "missing";
  case WF_NOT_EXTENDED:
  case WF_EXTENDED: return "sign";
  case WF_UNREADABLE: return "text";
  case WF_MISSING_EFFECT:
  case WF_EXTRA_EFFECT: return name_effect(difference);
  case WF_WRONG_EFFECT: return "effect";
  default: break;
  }
  if (difference->wrong < WF_SWAPPED) return wf_verdict_name(difference->kind);
  return difference->is_operand ? "operand" : !difference->given ? "missing" : "number";
}

static void put_side(wf_buffer *out, const fix *fix, bool is_expected) {
  const wf_difference *difference = &fix->row->judgement.differences.items[fix->difference];
  uint64_t value = is_expected ? difference->right : difference->given;
  bool is_literal = difference->wrong == WF_MADE_LITERAL && !is_expected;
  const char *name = difference->is_operand && !is_literal
                         ? wf_register_name(&fix->row->one.machine->target, (uint32_t)value, 1)
                         : NULL;
  if (difference->wrong == WF_WRONG_LENGTH || difference->wrong == WF_WRONG_WIDTH) {
    wf_buffer_printf(out, "%" PRIu64, value);
  } else if (difference->wrong == WF_WRONG_OPCODE || difference->wrong == WF_WRONG_FORM) {
    wf_buffer_text(out, !is_expected                         ? difference->text
                        : difference->wrong == WF_WRONG_FORM ? fix->form
                                                             : fix->opcode);
  } else if (wf_is_about_effects(difference->wrong)) {
    wf_put_effect(out, &fix->row->one, is_expected ? (wf_span){0} : fix->row->judgement.answer.text,
                  difference->field);
  } else if (difference->wrong >= WF_SWAPPED && name) {
    wf_buffer_text(out, name);
  } else if (difference->wrong >= WF_SWAPPED) {
    wf_put_value(out, fix->row->one.machine, value, difference->is_operand && !is_literal);
  } else {
    wf_arena arena = {0};
    wf_judgement judgement = wf_judgement_of_row(fix->row, &arena);
    wf_put_answer(out, is_expected ? &judgement.expected : &judgement.answer);
    wf_arena_free(&arena);
  }
}

static void put_cell(wf_buffer *out, const fix *fix, size_t column) {
  const wf_case *one = &fix->row->one;
  const char *const texts[COLUMNS] = {[OPCODE] = fix->opcode,
                                      [FORM] = fix->form,
                                      [VERB] = wf_verb_name(one->verb),
                                      [WHAT] = fix->what,
                                      [FIELD] = fix->row->judgement.differences.items[fix->difference].field,
                                      [GPU] = one->machine->cpu,
                                      [FEATURES] = one->machine->features,
                                      [FINDING] = fix->row->labels[fix->difference].finding};
  out->size = 0;
  if (texts[column]) wf_buffer_escaped(out, wf_span_of(texts[column]));
  if (column == EXPECTED || column == GOT) put_side(out, fix, column == EXPECTED);
  if (column == CASES) wf_buffer_printf(out, "%zu", fix->count);
  if (column == INPUT) wf_put_input(out, one);
}

static int compare_fixes(const void *a, const void *b) {
  const fix *first = a, *second = b;
  int order = strcmp(first->opcode, second->opcode);
  if (!order) order = strcmp(first->form, second->form);
  if (!order) order = (int)first->row->one.verb - (int)second->row->one.verb;
  if (!order) order = strcmp(first->what, second->what);
  return order ? order
               : strcmp(first->row->judgement.differences.items[first->difference].field,
                        second->row->judgement.differences.items[second->difference].field);
}

// The caller frees them. Only the rows of the store's findings count.
static fix *find_fixes(const wf_results *results, size_t *count) {
  const wf_rows *rows = &results->answers.wrong;
  fix *all = NULL;
  wf_map numbers = {0};
  wf_unit unit;
  *count = 0;
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++) {
    if (row->is_trial || row->ends_core || wf_is_own_statement(row) ||
        wf_case_unit(&row->one, &unit) != WF_VALID || wf_ignored_bits(&unit, NULL))
      continue;
    for (size_t i = 0; i < row->judgement.differences.count; i++) {
      if (!wf_findings_find(&results->findings, row->labels[i].finding)) continue;
      const wf_difference *difference = &row->judgement.differences.items[i];
      const fix next = {row, i, 0, wf_mnemonic(&unit), wf_site_form(&unit), what_differs(difference)};
      uint64_t *number = wf_map_at(
          &numbers,
          wf_hash_text(
              difference->field,
              wf_hash_text(next.what, wf_hash_text(next.form, wf_hash_text(next.opcode, row->one.verb)))));
      if (!all || !*number) WF_PUSH(all, *count, next), *number = *count;
      fix *own = &all[*number - 1];
      if (wf_case_key(&row->one) < wf_case_key(&own->row->one)) own->row = row, own->difference = i;
      own->count++;
    }
  }
  if (all) qsort(all, *count, sizeof *all, compare_fixes);
  wf_map_free(&numbers);
  return all;
}

json_t *wf_fixes_json(const wf_results *results) {
  size_t count = 0;
  fix *all = find_fixes(results, &count);
  json_t *list = json_array();
  wf_buffer cell = {0};
  for (size_t i = 0; i < count; i++) {
    json_t *object = wf_json_set(list, NULL, json_object());
    for (size_t column = 0; column < COLUMNS; column++) {
      put_cell(&cell, &all[i], column);
      (void)wf_json_set(object, headings[column],
                        column == CASES ? json_integer((json_int_t)all[i].count)
                                        : wf_json_text(wf_span_first(wf_buffer_span(&cell), LONGEST_CELL)));
    }
  }
  wf_buffer_free(&cell);
  free(all);
  return list;
}

// A spreadsheet would take a cell that starts with one of these signs for a formula, unless it is a number.
static void put_csv_cell(wf_buffer *out, const wf_buffer *cell) {
  const char *text = wf_buffer_span(cell).data;
  bool is_formula =
      cell->size > 1 && strchr("=+-@", *text) && strspn(text + 1, "0123456789.") < cell->size - 1;
  wf_buffer_text(out, is_formula ? "\"'" : "\"");
  for (size_t i = 0; i < cell->size; i++)
    wf_buffer_add(out, text[i] == '"' ? wf_span_of("\"\"") : (wf_span){text + i, 1});
  wf_buffer_text(out, "\"");
}

void wf_report_csv(wf_results *results, const char *folder, wf_buffer *out) {
  size_t count = 0;
  fix *all = find_fixes(results, &count);
  wf_buffer cell = {0};
  (void)folder;
  for (size_t column = 0; column < COLUMNS; column++)
    wf_buffer_printf(out, "%s%s", headings[column], column + 1 < COLUMNS ? "," : "\n");
  for (size_t i = 0; i < count * COLUMNS; i++) {
    put_cell(&cell, &all[i / COLUMNS], i % COLUMNS);
    put_csv_cell(out, &cell);
    wf_buffer_text(out, (i + 1) % COLUMNS ? "," : "\n");
  }
  wf_buffer_free(&cell);
  free(all);
}
