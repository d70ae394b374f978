// The ways to write an instruction that its printer does not choose. Candidates are made by general rules and
// from the target's vocabulary, and those that the core assembles are sent.
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/sweep/generator.h"

#define LONGEST_WORD 200

typedef struct {
  wf_generator *to;
  const wf_unit *unit;
  wf_span text, part; // the part of the text that is replaced
} respelling;

WF_PRINTF(2, 3) static void propose(const respelling *respelling, const char *format, ...) {
  char line[WF_MAX_TEXT + 2 * LONGEST_WORD], middle[2 * LONGEST_WORD];
  if (!respelling->to->site.is_wanted) return;
  va_list values;
  va_start(values, format);
  (void)vsnprintf(middle, sizeof middle, format, values);
  va_end(values);
  size_t before = (size_t)(respelling->part.data - respelling->text.data);
  wf_span after = wf_span_after(respelling->text, before + respelling->part.size);
  char *end = mempcpy(stpcpy(mempcpy(line, respelling->text.data, before), middle), after.data, after.size);
  wf_unit unit;
  if (!wf_span_is(respelling->part, middle) &&
      wf_parse(&respelling->to->machine->target, line, (size_t)(end - line), NULL, &unit, NULL) ==
          WF_ASSEMBLED)
    wf_emit_text(respelling->to, wf_span_trim((wf_span){line, (size_t)(end - line)}));
}

static respelling with_part(const respelling *this_respelling, wf_span part) {
  return (respelling){this_respelling->to, this_respelling->unit, this_respelling->text, part};
}

static void propose_capitals(const respelling *respelling) {
  char capitals[LONGEST_WORD];
  for (size_t i = 0; i < respelling->part.size; i++)
    capitals[i] = (char)toupper(wf_bytes_of(respelling->part)[i]);
  propose(respelling, "%.*s", (int)respelling->part.size, capitals);
}

// ---- Mnemonics ----

void wf_emit_mnemonic_spellings(wf_generator *to, const wf_unit *unit) {
  char room[WF_MAX_TEXT];
  wf_span text = {room, wf_print(unit, room)};
  const respelling state = {to, unit, text, wf_span_first(wf_first_word(text), LONGEST_WORD)};
  for (size_t i = 0; i <= WF_FORM_SUFFIXES; i++)
    propose(&state, "%.*s%s", WF_SPAN_ARGS(wf_without_suffix(state.part)), i ? wf_form_suffixes[i - 1] : "");
  propose_capitals(&state);
}

typedef struct {
  wf_generator *to;
  const wf_target *target;
  bool in_each_form;
} aliasing;

static void emit_alias(void *context, const char *word) {
  const aliasing *aliasing = context;
  const char *meaning = wf_meaning(aliasing->target, word, strlen(word));
  wf_unit unit;
  char room[WF_MAX_TEXT];
  if (!meaning || !strcmp(meaning, word)) return;
  for (size_t next = 0; wf_next_example(aliasing->target, meaning, strlen(meaning), &next, &unit);) {
    wf_span text = {room, wf_print(&unit, room)}, own = wf_first_word(text);
    const char *suffix = room + wf_without_suffix(own).size, *operands = room + own.size;
    (strcmp(aliasing->target->gpu->isa, aliasing->to->machine->target.gpu->isa)
         ? wf_enter_foreign
         : wf_enter_opcode)(aliasing->to, &unit);
    if (wf_is_first(aliasing->to, word,
                    wf_hash_text(operands, aliasing->in_each_form ? aliasing->to->machine->hash : 0)))
      wf_emit_spliced(aliasing->to, wf_span_of(word), operands, (wf_span){0});
    if (!aliasing->in_each_form) return;
    if (suffix < operands) wf_emit_spliced(aliasing->to, wf_span_of(word), suffix, (wf_span){0});
  }
}

void wf_emit_aliases(wf_generator *to, const wf_target *target, bool in_each_form) {
  wf_each_word(target, emit_alias, &(aliasing){to, target, in_each_form});
}

// ---- Operands and modifiers ----

static void propose_integers(const respelling *respelling, int64_t number) {
  uint64_t bits = (uint64_t)number;
  propose(respelling, "%" PRId64, number);
  propose(respelling, "0x%" PRIx64, bits);
  propose(respelling, "0%" PRIo64, bits);
  propose(respelling, "0%" PRIx64 "h", bits);
  propose(respelling, "(%" PRId64 "-1)+1", number);
  if (number == 0 || number == 1) propose(respelling, "0b%" PRIu64, bits);
  if (number < 0)
    propose(respelling, "0x%" PRIx32, (uint32_t)bits), propose(respelling, "0x%x", (uint16_t)bits);
  if (number > INT16_MAX) propose(respelling, "%" PRId32, bits <= UINT16_MAX ? (int16_t)bits : (int32_t)bits);
}

static void propose_floats(const respelling *respelling, double number) {
  float single = (float)number;
  uint32_t single_bits = 0;
  uint64_t bits = 0;
  memcpy(&single_bits, &single, sizeof single), memcpy(&bits, &number, sizeof number);
  propose(respelling, "%e", number);
  propose(respelling, "%a", number);
  propose(respelling, "0x%" PRIx32, single_bits);
  propose(respelling, "0x%" PRIx64, bits);
}

// `v4` as `v[4]`, `v[4:4]` and `[v4]`; `v[4:5]` as `[v4,v5]`.
static void propose_registers(const respelling *respelling, const char *word) {
  int letters = (int)strspn(word, "abcdefghijklmnopqrstuvwxyz");
  char *end = NULL;
  unsigned long first = strtoul(word + letters + (word[letters] == '['), &end, 10),
                last = *end == ':' ? strtoul(end + 1, &end, 10) : first;
  if (!letters || !isdigit((unsigned char)end[-1])) return;
  end += *end == ']';
  wf_buffer list = {0};
  for (unsigned long i = first; i <= last && list.size < LONGEST_WORD; i++)
    wf_buffer_printf(&list, "%c%.*s%lu", i == first ? '[' : ',', letters, word, i);
  propose(respelling, "%s]%s", list.data ? list.data : "", end);
  propose(respelling, "%.*s[%lu:%lu]%s", letters, word, first, last, end);
  propose(respelling, "%.*s[%lu+0:%lu+0]%s", letters, word, first, last, end);
  if (first == last)
    propose(respelling, "%.*s[%lu]%s", letters, word, first, end),
        propose(respelling, "%.*s%lu", letters, word, first);
  wf_buffer_free(&list);
}

static void propose_values(const respelling *respelling) {
  char word[LONGEST_WORD + 1], *end = NULL;
  *(char *)mempcpy(word, respelling->part.data, respelling->part.size) = 0;
  uint64_t integer = strtoull(word, &end, 0);
  if (end > word && !*end) propose_integers(respelling, (int64_t)integer);
  bool is_integer = !*end;
  double number = strtod(word, &end);
  if (!is_integer && !*end) propose_floats(respelling, number);
  if (!*end) propose(respelling, "lit(%s)", word), propose(respelling, "lit64(%s)", word);
  propose_registers(respelling, word);
}

// A symbolic operand can also be the number in its field.
static void propose_field_values(const respelling *respelling, const char *name) {
  for (size_t i = wf_field_count(respelling->unit); i--;) {
    wf_field field;
    wf_field_peek(respelling->unit, i, &field);
    if (!wf_operand_get(respelling->unit, i, &(wf_operand){0}))
      propose(respelling, "%s%" PRIu64, name, field.value);
  }
}

static void propose_word(void *context, const char *word) {
  const respelling *respelling = context;
  if (!wf_meaning(&respelling->unit->target, word, strlen(word))) propose(respelling, "%s", word);
}

// Each name within the word gives its place to each word of the vocabulary, once for each format.
static void propose_vocabulary(const respelling *this_respelling, bool is_operand) {
  const char *start = this_respelling->part.data, *end = start + this_respelling->part.size;
  for (const char *at = start, *next = NULL; at < end; at = next + (next == at)) {
    for (next = at; next < end && wf_is_in_word(*next);) next++;
    uint64_t place =
        wf_hash((wf_span){start, (size_t)(at - start)}, this_respelling->to->machine->hash + is_operand);
    if (next > at && !isdigit((unsigned char)*at) &&
        wf_is_first(this_respelling->to, wf_encoding(this_respelling->unit),
                    wf_hash((wf_span){at, strcspn(at, "0123456789[(:,) ")}, place))) {
      respelling name = with_part(this_respelling, (wf_span){at, (size_t)(next - at)});
      if (this_respelling->to->site.is_wanted)
        wf_each_word(&this_respelling->unit->target, propose_word, &name);
    }
  }
}

static void respell_operand(const respelling *this_respelling) {
  respelling core = with_part(this_respelling, wf_without_modifiers(this_respelling->part));
  bool has_modifiers = core.part.size < this_respelling->part.size;
  propose_values(has_modifiers && isdigit(*wf_bytes_of(core.part)) && *this_respelling->part.data == '-'
                     ? this_respelling
                     : &core);
  if (has_modifiers)
    propose(this_respelling,
            *this_respelling->part.data != '-'         ? "abs(%.*s)"
            : wf_span_find(this_respelling->part, "|") ? "neg(abs(%.*s))"
                                                       : "neg(%.*s)",
            WF_SPAN_ARGS(core.part));
  if (!has_modifiers && wf_span_find(this_respelling->part, "(")) propose_field_values(this_respelling, "");
  // Some operands may be left out, such as vcc; and so may commas.
  const char *end = this_respelling->part.data + this_respelling->part.size;
  bool has_comma = *end == ',';
  respelling whole = with_part(
      this_respelling, has_comma ? (wf_span){this_respelling->part.data, this_respelling->part.size + 1}
                                 : (wf_span){this_respelling->part.data - 2, this_respelling->part.size + 2});
  if (has_comma || *whole.part.data == ',') propose(&whole, "%s", "");
  if (has_comma) propose(&whole, "%.*s", WF_SPAN_ARGS(this_respelling->part));
}

static void respell_modifier(const respelling *this_respelling) {
  wf_span value = this_respelling->part, name = wf_span_cut(&value, ':');
  respelling own_value = with_part(this_respelling, value);
  propose(this_respelling, "%s", "");
  propose(this_respelling, ", %.*s", WF_SPAN_ARGS(this_respelling->part));
  propose(this_respelling, "no%.*s", WF_SPAN_ARGS(this_respelling->part));
  if (!value.size) return;
  propose(this_respelling, "%.*s : %.*s", WF_SPAN_ARGS(name), WF_SPAN_ARGS(value));
  propose(&own_value, "0");
  propose_values(&own_value);
  if (isalpha(*wf_bytes_of(value)) || *value.data == '[') propose_field_values(&own_value, "");
}

void wf_emit_word_spellings(wf_generator *to, const wf_unit *unit) {
  char room[WF_MAX_TEXT];
  wf_span text = {room, wf_print(unit, room)};
  wf_words words = wf_split_statement(text);
  wf_buffer shape = {0};
  for (size_t i = 1; i < words.count; i++) {
    const respelling state = {to, unit, text, words.items[i]};
    bool is_operand = i <= words.operands;
    shape.size = 0;
    (void)wf_put_shape(&shape, state.part, &(uint64_t){0});
    if (state.part.size > LONGEST_WORD ||
        !wf_is_first(to, shape.data,
                     wf_hash_text(wf_form(unit), to->machine->hash ^ wf_shape_number(unit)) +
                         (is_operand ? i : 0)))
      continue;
    (is_operand ? respell_operand : respell_modifier)(&state);
    propose_capitals(&state);
    propose_vocabulary(&state, is_operand);
  }
  wf_buffer_free(&shape);
}
