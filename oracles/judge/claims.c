#include "oracles/judge/claims.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/judge/encodings.h"

const char *const wf_other_fields[2] = {"other", "other2"};

wf_span wf_name_given(wf_span text) {
  return wf_is_fields(text) ? wf_value_in(text, WF_MNEMONIC_FIELD) : wf_first_word(text);
}

const wf_claim *wf_claim_on(const wf_claims *claims, const char *field) {
  for (size_t i = 0; i < claims->count; i++)
    if (*claims->items[i].field == *field && !strcmp(claims->items[i].field, field)) return &claims->items[i];
  return NULL;
}

void wf_claims_free(wf_claims *claims) {
  free(claims->items);
  *claims = (wf_claims){0};
}

// ---- From a unit ----

static uint64_t word_at(const uint8_t *bytes, size_t size, size_t start) {
  uint64_t word = 0;
  for (size_t i = start; i < start + sizeof word && i < size; i++)
    word |= (uint64_t)bytes[i] << 8 * (i - start);
  return word;
}

size_t wf_other_masks(const wf_unit *unit, uint64_t masks[2]) {
  uint8_t taken[WF_MAX_BYTES];
  wf_opcode_bits(unit, taken);
  size_t start = 0; // in a program, the statement that has the opcode
  while (start < unit->size && !taken[start]) start++;
  start = start < unit->size ? start / sizeof *masks * sizeof *masks : 0;
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++) wf_field_write(unit, i, UINT64_MAX, taken);
  for (size_t i = 0; i < unit->size; i++) taken[i] = (uint8_t)~taken[i];
  for (size_t i = 0; i < 2; i++) masks[i] = word_at(taken, unit->size, start + i * sizeof *masks);
  return start;
}

// The bits of a literal that no operand reads do not count.
static uint32_t inline_code(const wf_unit *unit, size_t index) {
  wf_unit canonical = wf_canonical(unit);
  uint32_t code = 0;
  return wf_operand_inlined(&canonical, index, &code) ? code : 0;
}

wf_claim wf_claim_of_field(const wf_unit *unit, size_t index) {
  wf_field field;
  wf_operand operand;
  wf_field_peek(unit, index, &field);
  if (!wf_operand_get(unit, index, &operand))
    return (wf_claim){field.name, field.value & ~wf_file_bits(unit, index), .is_optional = field.optional,
                      .initial = field.initial, .mask = field.mask & ~wf_file_bits(unit, index)};
  wf_claim claim = {field.name, operand.named, true, operand.width,
                    .reads_literal = wf_span_starts(wf_span_of(operand.kind), WF_LITERAL)};
  if (claim.reads_literal) claim.inlined = inline_code(unit, index);
  return claim;
}

wf_claims wf_claims_of_unit(const wf_unit *unit) {
  wf_claims claims = {wf_span_of(wf_mnemonic(unit)),
                      wf_span_of(wf_second_mnemonic(unit)),
                      wf_format(unit),
                      wf_form(unit),
                      NULL,
                      0};
  size_t count = wf_field_count(unit);
  claims.items = wf_resize(NULL, count + WF_COUNT(wf_other_fields), sizeof *claims.items);
  for (size_t i = 0; i < count; i++) claims.items[claims.count++] = wf_claim_of_field(unit, i);
  uint8_t ignored[WF_MAX_BYTES];
  uint64_t masks[2] = {0};
  size_t start =
      wf_ignored_bits(unit, NULL) && wf_ignored_bits(unit, ignored) ? wf_other_masks(unit, masks) : 0;
  for (size_t i = 0; i < 2; i++) {
    uint64_t bits = masks[i] ? masks[i] & word_at(ignored, unit->size, start + i * sizeof bits) : 0;
    claims.items[claims.count++] = (wf_claim){.field = wf_other_fields[i], .value = bits};
  }
  return claims;
}

// ---- From a mnemonic ----

// An alias is whatever the assembler takes in the mnemonic's place.
static bool is_alias(const wf_unit *unit, wf_span word) {
  char own[WF_MAX_TEXT];
  (void)wf_print(unit, own);
  char *text = wf_text("%.*s%s", WF_SPAN_ARGS(word), own + strlen(wf_mnemonic(unit)));
  wf_unit other;
  bool same = wf_parse(&unit->target, text, strlen(text), NULL, &other, NULL) == WF_ASSEMBLED &&
              !strcmp(wf_mnemonic(&other), wf_mnemonic(unit));
  free(text);
  return same;
}

wf_claims wf_claims_of_mnemonic(const wf_unit *unit, wf_span mnemonic) {
  wf_span word = wf_without_suffix(mnemonic), own = wf_span_of(wf_mnemonic(unit));
  return (wf_claims){.mnemonic =
                         word.size && (wf_equal_folded(word, own) || is_alias(unit, word)) ? own : word,
                     .format = "",
                     .form = ""};
}
