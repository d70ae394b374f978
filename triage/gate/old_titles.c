#include "triage/gate/old_titles.h"

#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/names.h"
#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/field_names.h"

#define WHOLE_ANSWER "answer"
#define LONGEST_QUOTE 200 // of an answer in a title

// ---- Reading ----

static void add(wf_names *given, const char *what, wf_span value) {
  char *text = wf_text("%s=%.*s", what, WF_SPAN_ARGS(value));
  (void)wf_names_add(given, text);
  free(text);
}

// Takes off all up to the end of the phrase, if the text has it.
static bool skip_past(wf_span *text, const char *phrase) {
  const char *at = wf_span_find(*text, phrase);
  if (at) *text = wf_span_after(*text, (size_t)(at - text->data) + strlen(phrase));
  return at;
}

static wf_span before(wf_span text, const char *phrase) {
  const char *at = wf_span_find(text, phrase);
  return at ? wf_span_first(text, (size_t)(at - text.data)) : text;
}

static void add_claim(wf_names *given, const char *field, wf_claim claim) {
  char *number = wf_text("%" PRIu64, claim.value);
  add(given, field, wf_span_of(number));
  if (claim.reads_literal) add(given, field, wf_span_of(WF_LITERAL));
  free(number);
}

// A title has the bits of a field, where a difference has the code of an operand.
static void add_bits(wf_names *given, const wf_case *example, const char *field, uint64_t bits) {
  wf_unit unit;
  wf_claim claim = {.value = bits};
  if (wf_case_unit(example, &unit) <= WF_ILLEGAL) {
    size_t index = wf_field_named(&unit, wf_span_of(field)).index;
    if (index != SIZE_MAX && wf_field_set(&unit, index, bits) <= WF_ILLEGAL)
      claim = wf_claim_of_field(&unit, index);
  }
  add_claim(given, field, claim);
}

// `places` lists the bits of the instruction that the subject has left at their defaults, as `15:8, 3`.
static void add_left_out(wf_names *given, const wf_case *example, const char *field, wf_span places) {
  wf_unit unit;
  uint8_t bytes[WF_MAX_BYTES] = {0};
  if (wf_case_unit(example, &unit) > WF_ILLEGAL) return;
  size_t size = wf_encode_canonical(&unit, bytes);
  while (places.size) {
    char *end = NULL;
    size_t high = strtoul(wf_intern(wf_span_cut(&places, ',')), &end, 10);
    for (size_t bit = *end == ':' ? strtoul(end + 1, NULL, 10) : high; bit <= high && bit < 8 * size; bit++)
      bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
  }
  if (wf_decode_on(example->machine, (wf_span){(char *)bytes, size}, &unit) > WF_ILLEGAL) return;
  size_t index = wf_field_named(&unit, wf_span_of(field)).index;
  if (index != SIZE_MAX) add_claim(given, field, wf_claim_of_field(&unit, index));
}

// `ssrc1 (bits 15:8) is 0xf2 instead of 0xf0`, `sc1 (bit 25) is left out`, or `src0 is v2 instead of v1`.
static void read_field(wf_span clause, const wf_case *example, wf_names *given) {
  wf_span value = clause;
  if (!skip_past(&value, " is ")) return;
  wf_span name = wf_span_first(clause, (size_t)(value.data - clause.data));
  wf_span places = name;
  bool has_bits = skip_past(&places, " (bit") && skip_past(&places, " ");
  for (name = before(name, " (bit"); skip_past(&name, ": ");) continue;
  const char *field = wf_intern(wf_first_word(name));
  if (has_bits && wf_span_starts(value, "left out")) add_left_out(given, example, field, places);
  if (!wf_span_find(value, " instead of ")) return;
  if (has_bits)
    add_bits(given, example, field, strtoull(wf_intern(value), NULL, 16));
  else
    add(given, field, before(value, " instead of "));
}

void wf_read_old_title(const char *title, const wf_case *example, wf_names *given) {
  wf_span text = before(before(wf_span_of(title), ", when "), ", with ");
  if (skip_past(&text, "text is not an instruction: ") || skip_past(&text, "it gives other bytes: "))
    add(given, WHOLE_ANSWER, text);
  else if (skip_past(&text, " form becomes ") && wf_span_word(&text).size)
    add(given, "form", wf_first_word(text));
  else if (skip_past(&text, " becomes ") || skip_past(&text, "it is called "))
    add(given, "op", wf_without_suffix(wf_first_word(text)));
  else if (skip_past(&text, "it reads "))
    add(given, "length", wf_first_word(text));
  else
    while (text.size) read_field(wf_span_trim(wf_span_cut(&text, ';')), example, given);
}

// ---- Comparing ----

static bool says(const wf_names *given, const char *what, wf_span value) {
  char *text = wf_text("%s=%.*s", what, WF_SPAN_ARGS(value));
  bool has = wf_names_has(given, text);
  free(text);
  return has;
}

static bool says_number(const wf_names *given, const char *what, uint64_t number) {
  char *text = wf_text("%" PRIu64, number);
  bool has = says(given, what, wf_span_of(text));
  free(text);
  return has;
}

static bool quotes_answer(const wf_names *given, const wf_answer_row *row) {
  wf_buffer quote = {0};
  if (row->one.verb == WF_DIS)
    wf_buffer_escaped(&quote, wf_span_first(row->judgement.answer.text, LONGEST_QUOTE));
  else
    wf_buffer_hex(&quote, row->judgement.answer.bytes);
  bool has = says(given, WHOLE_ANSWER, wf_buffer_span(&quote));
  wf_buffer_free(&quote);
  return has;
}

// A finding in an old folder has no differences either, but it has a title.
static bool allows_title(const wf_names *given, const wf_case *one, const char *title) {
  wf_names told = {0};
  wf_read_old_title(title, one, &told);
  bool has_all = true;
  for (size_t i = 0; i < told.count; i++) has_all &= wf_names_has(given, told.items[i]);
  wf_names_free(&told);
  return has_all;
}

bool wf_old_title_allows(const wf_names *given, const wf_answer_row *row, const wf_difference *difference) {
  const char *field = difference->field;
  const char *title = row->labels[difference - row->judgement.differences.items].old_title;
  if (given->count && title) return allows_title(given, &row->one, title);
  wf_span quoted = wf_value_in(row->judgement.answer.text, field);
  if (!given->count || quotes_answer(given, row) || (quoted.size && says(given, field, quoted))) return true;
  switch (difference->wrong) {
  case WF_WRONG_LENGTH: return says_number(given, "length", difference->given);
  case WF_WRONG_OPCODE: return says(given, "op", wf_without_suffix(wf_span_of(difference->text)));
  case WF_WRONG_FORM: return says(given, "form", wf_span_of(difference->text));
  case WF_MADE_LITERAL: return says(given, field, wf_span_of(WF_LITERAL));
  default: return says_number(given, field, difference->given);
  }
}
