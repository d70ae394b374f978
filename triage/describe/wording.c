#include "triage/describe/wording.h"

#include "oracles/cases/statement.h"
#include "oracles/judge/effects.h"
#include "oracles/judge/field_names.h"

#define NO_WORD ((wf_span){0})

static void add_word(wf_buffer *out, wf_span word) {
  if (word.size) wf_buffer_printf(out, "%s%.*s", out->size ? " " : "", WF_SPAN_ARGS(word));
}

// Operands keep their commas.
static void add_item(wf_buffer *out, const wf_words *statement, size_t at) {
  if (out->size && at <= statement->operands) wf_buffer_text(out, ",");
  add_word(out, statement->items[at]);
}

static wf_span name_of(wf_span modifier) { return wf_span_cut(&modifier, ':'); }

// The word of `other` that stands for word number `at` of `own`: the same operand, or the modifier of that
// name.
static wf_span counterpart(const wf_words *own, size_t at, const wf_words *other) {
  if (at <= own->operands && own->operands == other->operands)
    return at < other->count ? other->items[at] : NO_WORD;
  for (size_t i = 1; i < other->count; i++)
    if (wf_span_equal(name_of(own->items[at]), name_of(other->items[i]))) return other->items[i];
  return NO_WORD;
}

// Gives the field the value that the subject has given it, or if that cannot be, the nearest other.
static bool change_field(wf_unit *unit, const wf_difference *difference) {
  wf_named_field named = wf_field_named(unit, wf_span_of(difference->field));
  uint32_t pair = wf_pair_number(unit);
  wf_unit changed;
  if (named.index == SIZE_MAX) return false;
  uint64_t flipped = difference->wrong == WF_WRONG_VALUE && !difference->is_operand
                         ? difference->given ^ named.field.value
                         : 0;
  for (uint64_t bits = named.field.mask; bits || flipped; flipped = bits & -bits, bits &= bits - 1) {
    wf_copy(&changed, unit);
    if (flipped && wf_field_set(&changed, named.index, named.field.value ^ flipped) <= WF_ILLEGAL &&
        wf_pair_number(&changed) == pair) {
      wf_copy(unit, &changed);
      return true;
    }
  }
  return false;
}

// Marks the words of `text` that stand for the wrong field, and returns whether there is one.
static bool mark_field(const wf_case *one, const wf_difference *difference, const wf_words *text,
                       bool marks[WF_MOST_WORDS]) {
  char rooms[2][WF_MAX_TEXT];
  wf_unit unit;
  bool has_any = false;
  if (wf_case_unit(one, &unit) > WF_ILLEGAL || wf_part_count(&unit)) return false;
  const wf_words own = wf_split_statement((wf_span){rooms[0], wf_print(&unit, rooms[0])});
  if (!change_field(&unit, difference)) return false;
  const wf_words changed = wf_split_statement((wf_span){rooms[1], wf_print(&unit, rooms[1])});
  for (size_t at = 1; at < own.count; at++) {
    wf_span word =
        wf_span_equal(own.items[at], counterpart(&own, at, &changed)) ? NO_WORD : counterpart(&own, at, text);
    for (size_t i = 1; word.size && i < text->count; i++)
      if (text->items[i].data == word.data) has_any = marks[i] = true;
  }
  return has_any;
}

static void put_field_words(wf_buffer *out, const wf_case *one, const wf_difference *difference,
                            wf_span text) {
  bool marks[WF_MOST_WORDS] = {0};
  const wf_words words = wf_split_statement(text);
  wf_unit unit;
  if (!wf_is_fields(text)) (void)mark_field(one, difference, &words, marks);
  for (size_t i = 0; i < words.count; i++)
    if (marks[i]) add_item(out, &words, i);
  for (wf_span rest = wf_is_fields(text) && wf_case_unit(one, &unit) <= WF_ILLEGAL ? text : NO_WORD;
       rest.size;) {
    wf_span word = wf_span_word(&rest), value = word;
    wf_span name = wf_span_cut(&value, '=');
    wf_named_field named = wf_field_in_reply(&unit, name, text);
    if (named.index != SIZE_MAX)
      name = wf_span_of(named.field.name);
    else if (named.synonym)
      name = wf_span_of(named.synonym->field); // of a field that the instruction lacks
    bool holds_literal = !strcmp(difference->field, WF_LITERAL) && named.index != SIZE_MAX &&
                         wf_claim_of_field(&unit, named.index).reads_literal;
    if (holds_literal || wf_equal_folded(name, wf_span_of(difference->field))) add_word(out, word);
  }
}

// With `marks`, only the marked words of the right text are looked at.
static void compare_words(const wf_words *right, const wf_words *given, const bool *marks, wf_wording *out) {
  for (size_t at = 1; at < right->count; at++) {
    wf_span other = counterpart(right, at, given);
    if ((!marks || marks[at]) && !wf_span_equal(right->items[at], other)) {
      if (other.size && out->given.size && at <= given->operands) wf_buffer_text(&out->given, ",");
      add_item(&out->right, right, at), add_word(&out->given, other);
    }
  }
  for (size_t at = 1; !marks && at < given->count; at++)
    if (!counterpart(given, at, right).size) add_item(&out->given, given, at);
}

wf_wording wf_wording_of_decoding(const wf_trial *example, const wf_difference *difference) {
  const wf_case *one = &example->properties.one;
  wf_span answer = example->judgement->answer.text, expected = example->judgement->expected.text;
  wf_wording words = {0};
  if (wf_is_fields(answer) || wf_is_fields(expected)) {
    put_field_words(&words.right, one, difference, expected);
    put_field_words(&words.given, one, difference, answer);
    return words;
  }
  const wf_words right = wf_split_statement(wf_without_effects(expected)),
                 given = wf_split_statement(wf_without_effects(answer));
  bool marks[WF_MOST_WORDS] = {0};
  if (difference->wrong != WF_SWAPPED && mark_field(one, difference, &right, marks))
    compare_words(&right, &given, marks, &words);
  if (!words.right.size) compare_words(&right, &given, NULL, &words);
  bool is_in_mnemonic = difference->wrong == WF_WRONG_FORM || (!words.right.size && !words.given.size);
  if (is_in_mnemonic && right.count && given.count && !wf_span_equal(*right.items, *given.items)) {
    words.right.size = words.given.size = 0;
    add_word(&words.right, *right.items), add_word(&words.given, *given.items);
  }
  return words;
}

wf_wording wf_wording_of_statement(const wf_case *statement, const wf_difference *difference) {
  wf_wording words = {0};
  put_field_words(&words.right, statement, difference, statement->input);
  return words;
}

void wf_put_unusual_words(wf_buffer *out, const wf_case *one, wf_span text) {
  const wf_words words = wf_split_statement(text);
  wf_span name = wf_without_suffix(wf_first_word(text));
  const char *mnemonic =
      one->machine->known && name.size ? wf_meaning(&one->machine->target, name.data, name.size) : NULL;
  wf_buffer fewest = {0};
  wf_unit plain;
  bool has_any = false;
  for (size_t next = 0;
       mnemonic && wf_next_example(&one->machine->target, mnemonic, strlen(mnemonic), &next, &plain);) {
    char room[WF_MAX_TEXT];
    const wf_words usual = wf_split_statement((wf_span){room, wf_print(&plain, room)});
    wf_buffer own = {0};
    for (size_t i = 1; i < words.count; i++)
      if (!wf_has_word(&usual, words.items[i])) add_item(&own, &words, i);
    bool is_fewer = !has_any || own.size < fewest.size;
    wf_buffer_free(is_fewer ? &fewest : &own);
    if (is_fewer) fewest = own;
    has_any = true;
  }
  add_word(out, wf_buffer_span(&fewest));
  wf_buffer_free(&fewest);
}

void wf_wording_free(wf_wording *words) { wf_buffer_free(&words->right), wf_buffer_free(&words->given); }
