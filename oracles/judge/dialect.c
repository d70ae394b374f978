#include "oracles/judge/dialect.h"

#include <stdlib.h>
#include <strings.h>

#include "oracles/cases/tokens.h"

// A statement, the subject's text for the bytes that it gave, and the core's text for those.
typedef struct {
  const wf_unit *unit;
  wf_words given, printed, core;
  wf_judgement *out;
  wf_differences *differences;
} round_trip;

// Whether the two are one pattern of bits at some width, as -1 and 0xffff are.
static bool have_same_bits(int64_t a, int64_t b) {
  uint64_t distance = a < b ? (uint64_t)b - (uint64_t)a : (uint64_t)a - (uint64_t)b,
           negative = (uint64_t)(a < b ? a : b);
  return a == b || ((a < 0) != (b < 0) && !(distance & (distance - 1)) && 0 - negative <= distance / 2);
}

// Whether `kept` is the low bits of `given`, with or without a sign.
static bool is_cut(int64_t given, int64_t kept) {
  uint64_t differing = (uint64_t)given ^ (uint64_t)kept, size = (uint64_t)(kept < 0 ? ~kept : kept);
  return (differing & (0 - differing)) > size;
}

// An operand goes by its number, and a modifier by its shape.
static const char *place_of(const wf_words *words, size_t index) {
  if (index > words->operands) return wf_unreadable_shape(words->items[index]);
  char *name = wf_text("operand%zu", index);
  const char *kept = wf_intern(wf_span_of(name));
  free(name);
  return kept;
}

static wf_span name_of_modifier(wf_span word) { return wf_span_cut(&word, ':'); }

// Whether word `core` of the core's text can be word `index` of the statement. Operands go by their place,
// which is known to within the number that one side leaves out. Modifiers go by their name, if the core has
// that.
static bool may_correspond(const round_trip *trip, size_t index, size_t core) {
  size_t given = trip->given.operands, own = trip->core.operands;
  if (index <= given)
    return core <= own && core + (given > own ? given - own : 0) >= index &&
           core <= index + (own > given ? own - given : 0);
  for (size_t i = own + 1; i < trip->core.count; i++)
    if (wf_equal_folded(name_of_modifier(trip->core.items[i]), name_of_modifier(trip->given.items[index])))
      return i == core;
  return core > own;
}

// Whether the core's word for this word of the statement passes the test.
static bool core_word_is(const round_trip *trip, size_t index,
                         bool (*test)(const wf_unit *, wf_span, int64_t), int64_t number) {
  for (size_t core = 1; core < trip->core.count; core++)
    if (may_correspond(trip, index, core) && test(trip->unit, trip->core.items[core], number)) return true;
  return false;
}

static bool has_number(const wf_unit *unit, wf_span word, int64_t number) {
  (void)unit;
  for (wf_token token; (token = wf_cut_token(&word)).text.size;)
    if (token.is_integer && have_same_bits(token.value, number)) return true;
  return false;
}

// Whether the word is a constant that has these bits in its operand's type, as a double has its literal's on
// top.
static bool has_typed_bits(const wf_unit *unit, wf_span word, int64_t number) {
  for (size_t i = 0; i < wf_field_count(unit); i++) {
    char text[WF_MAX_FIELD_VALUE];
    uint64_t bits = 0;
    if (wf_operand_bits(unit, i, &bits) && bits == (uint64_t)number &&
        wf_span_equal(wf_without_modifiers(word), (wf_span){text, wf_print_field_value(unit, i, text)}))
      return true;
  }
  return false;
}

static bool is_constant(const wf_unit *unit, wf_span word, int64_t unused) {
  (void)unused;
  wf_operand operand;
  word = wf_without_modifiers(word);
  return !wf_operand_read(&unit->target, word.data, word.size, &operand) || !operand.width;
}

static bool has_modifier(const wf_unit *unit, wf_span word, int64_t unused) {
  (void)unit, (void)unused;
  return wf_without_modifiers(word).size < word.size;
}

static bool ends_with(wf_span word, const char *ending) {
  return word.size >= strlen(ending) &&
         wf_equal_folded(wf_span_after(word, word.size - strlen(ending)), wf_span_of(ending));
}

// Numbers in brackets do not count: a tuple or a list often has parts that the bytes do not hold.
static void compare_numbers(round_trip *trip, size_t index) {
  wf_span given = trip->given.items[index], printed = trip->printed.items[index];
  // AMD writes the set bit of bound_ctrl as 0, and LLVM as 1. A dialect may put a sigil before the name.
  if (ends_with(given, "bound_ctrl:0") && ends_with(printed, "bound_ctrl:1")) return;
  int depth = 0;
  for (wf_token first, second;
       (first = wf_cut_token(&given), second = wf_cut_token(&printed), first.text.size);) {
    depth += (*first.text.data == '[' || *first.text.data == '(') -
             (*first.text.data == ']' || *first.text.data == ')');
    if (!first.is_integer || depth || have_same_bits(first.value, second.value)) continue;
    if (core_word_is(trip, index, has_typed_bits, first.value) ||
        (core_word_is(trip, index, has_number, first.value) &&
         !core_word_is(trip, index, has_number, second.value))) {
      trip->out->doubts_decoder = true; // the bytes hold the statement's number
      continue;
    }
    bool cut = is_cut(first.value, second.value);
    wf_difference found =
        wf_difference_of(cut ? WF_VERDICT_ACCEPTS : WF_VERDICT_MEANING,
                         cut ? WF_CUTS_NUMBER : WF_REPLACES_NUMBER, place_of(&trip->given, index));
    found.right = (uint64_t)first.value, found.given = (uint64_t)second.value;
    WF_PUSH(trip->differences->items, trip->differences->count, found);
    return;
  }
}

// Whether a list such as neg_lo has its element set for this word, which is the destination's or a source's.
static bool is_negated_by_list(const wf_unit *unit, size_t index) {
  for (size_t i = 0; i < wf_field_count(unit) && index >= 2; i++) {
    wf_field field;
    wf_field_peek(unit, i, &field);
    if (wf_span_starts(wf_span_of(field.name), "neg_") && field.value >> (index - 2) & 1) return true;
  }
  return false;
}

// A modifier around a constant may be folded into it, and one around a register may be held by a list.
static void check_dropped_modifier(round_trip *trip, size_t index) {
  wf_span word = trip->given.items[index], bare = wf_without_modifiers(word);
  if (core_word_is(trip, index, is_constant, 0) || is_negated_by_list(trip->unit, index)) return;
  if (core_word_is(trip, index, has_modifier, 0)) {
    trip->out->doubts_decoder = true;
    return;
  }
  size_t start = (size_t)(bare.data - word.data);
  char *shape =
      wf_text("%.*sx%.*s", (int)start, word.data, WF_SPAN_ARGS(wf_span_after(word, start + bare.size)));
  WF_PUSH(trip->differences->items, trip->differences->count,
          wf_difference_of(WF_VERDICT_MEANING, WF_DROPS_MODIFIER, wf_intern(wf_span_of(shape))));
  free(shape);
}

static bool is_printed_bare(const round_trip *trip, size_t index) {
  wf_span given = trip->given.items[index], printed = trip->printed.items[index];
  return !wf_span_equal(given, printed) && wf_span_equal(wf_without_modifiers(given), printed);
}

// Nothing follows from a text of another shape, since the subject may have put the statement in other words.
static void compare_words(round_trip *trip) {
  if (trip->given.count != trip->printed.count || !trip->given.count ||
      !wf_span_equal(trip->given.items[0], trip->printed.items[0]))
    return;
  for (size_t i = 1; i < trip->given.count; i++)
    if (!is_printed_bare(trip, i) && !wf_same_but_numbers(trip->given.items[i], trip->printed.items[i]))
      return;
  for (size_t i = 1; i < trip->given.count; i++)
    (is_printed_bare(trip, i) ? check_dropped_modifier : compare_numbers)(trip, i);
}

wf_verdict wf_check_own_statement(const wf_evidence *evidence, wf_judgement *out,
                                  wf_differences *differences) {
  const wf_answer *printed = &evidence->subject.back;
  wf_unit unit;
  char text[WF_MAX_TEXT];
  out->compared = wf_has_instruction(&out->answer);
  if (!out->compared) return wf_has_opinion(&out->answer) ? WF_VERDICT_UNRECORDED : WF_VERDICT_UNSUPPORTED;
  if (printed->status == WF_STATUS_OK) out->answer.text = printed->text;
  wf_outcome outcome = wf_decode_on(evidence->question->machine, out->answer.bytes, &unit);
  if (outcome > WF_ILLEGAL) return WF_VERDICT_ACCEPTS;
  if (unit.size != out->answer.bytes.size)
    WF_PUSH(differences->items, differences->count,
            ((wf_difference){WF_VERDICT_MEANING, WF_WRONG_LENGTH, "", "", unit.size,
                             .given = out->answer.bytes.size}));
  else if (printed->status == WF_STATUS_OK)
    compare_words(
        &(round_trip){&unit, wf_split_statement(evidence->question->input), wf_split_statement(printed->text),
                      wf_split_statement((wf_span){text, wf_print(&unit, text)}), out, differences});
  if (differences->count) return differences->items->kind;
  return outcome == WF_ILLEGAL ? WF_VERDICT_ILLEGAL : WF_VERDICT_PARTIAL;
}
