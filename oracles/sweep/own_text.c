#include "oracles/sweep/own_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/cases/tokens.h"
#include "oracles/judge/claims.h"

#define ONE_IN 8 // of the later texts gets a change
#define LONGEST_NUMBER 24
#define ALL SIZE_MAX

typedef struct {
  const wf_machine *machine;
  wf_span text;
  wf_case_sink sink;
  size_t wanted, count; // the number of the one change to send, or ALL; and of those so far
} variation;

static void replace(variation *variation, wf_span part, wf_span with) {
  if (variation->wanted != variation->count++ && variation->wanted != ALL) return;
  wf_buffer changed = {0};
  size_t start = (size_t)(part.data - variation->text.data);
  wf_buffer_add(&changed, wf_span_first(variation->text, start));
  wf_buffer_add(&changed, with);
  wf_buffer_add(&changed, wf_span_after(variation->text, start + part.size));
  if (variation->sink.take)
    variation->sink.take(variation->sink.context,
                         &(wf_case){WF_ASM, variation->machine, wf_buffer_span(&changed)}, NULL);
  wf_buffer_free(&changed);
}

// Replaces a number with the next one, with the ends of the usual ranges, and with itself plus a bit that
// overflows a field of 8, 16 or 32 bits.
static void vary_number(variation *variation, wf_token number) {
  const uint64_t own = (uint64_t)number.value,
                 values[] = {own + 1, 0, UINT64_MAX, 255, own + 0x100, own + 0x10000, own + 0x100000000};
  for (size_t i = 0; i < WF_COUNT(values); i++) {
    char digits[LONGEST_NUMBER];
    bool is_hex = wf_span_starts(number.text, "0x") && (int64_t)values[i] >= 0;
    (void)(is_hex ? snprintf(digits, sizeof digits, "0x%" PRIx64, values[i])
                  : snprintf(digits, sizeof digits, "%" PRId64, (int64_t)values[i]));
    replace(variation, number.text, wf_span_of(digits));
  }
}

// The ways in which assemblers write a source modifier, of which a decoder prints only some.
static void add_modifier(variation *variation, wf_span operand) {
  static const char *const around[][2] = {{"-", ""}, {"|", "|"}, {"abs(", ")"}, {"sext(", ")"}};
  for (size_t i = 0; i < WF_COUNT(around); i++) {
    char *word = wf_text("%s%.*s%s", around[i][0], WF_SPAN_ARGS(operand), around[i][1]);
    replace(variation, operand, wf_span_of(word));
    free(word);
  }
}

// A word is left out, gives its place to a literal or to the word before it, or gets a modifier.
static void vary(variation *variation) {
  wf_words words = wf_split_statement(variation->text);
  for (size_t i = 1; i < words.count; i++) {
    const wf_span others[] = {wf_span_of(""), wf_span_of("100"), words.items[i - 1]};
    for (size_t k = 0; k < WF_COUNT(others) - (i == 1); k++) replace(variation, words.items[i], others[k]);
    if (i > 1 && i <= words.operands) add_modifier(variation, words.items[i]);
    wf_span rest = words.items[i];
    for (wf_token each; (each = wf_cut_token(&rest)).text.size;)
      if (each.is_integer) vary_number(variation, each);
  }
}

// An instruction has one literal, so a new number is taken only where no other operand reads that.
static uint64_t literal_readers(const wf_unit *unit) {
  uint64_t readers = 0;
  for (size_t i = 0; i < wf_field_count(unit); i++)
    readers = 2 * readers + wf_claim_of_field(unit, i).reads_literal;
  return readers;
}

void wf_vary_own_text(wf_map *seen, const wf_case *decoded, wf_span text, wf_case_sink sink) {
  wf_unit unit;
  uint64_t hash = wf_hash(text, 0);
  if (wf_case_unit(decoded, &unit) != WF_VALID) return;
  variation state = {decoded->machine, text, .wanted = ALL};
  if (!wf_map_add(seen, decoded->machine->hash + (literal_readers(&unit) << 32) + wf_pair_number(&unit))) {
    if (hash % ONE_IN) return;
    state.wanted = ALL - 1;
    vary(&state); // only counts them
    state.wanted = state.count ? hash / ONE_IN % state.count : 0, state.count = 0;
  }
  state.sink = sink;
  vary(&state);
}
