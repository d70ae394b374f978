// Statements that are one change away from a valid one. Most of them are invalid, and must be refused.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/sweep/generator.h"
#include "oracles/sweep/values.h"

#define LONGEST_WORD 120

static void emit_replaced(wf_generator *to, wf_span text, wf_span part, const char *with) {
  size_t start = (size_t)(part.data - text.data);
  wf_emit_spliced(to, wf_span_first(text, start), with, wf_span_after(text, start + part.size));
}

static void emit_in_each_operand(wf_generator *to, wf_span text, const char *const *words, size_t count) {
  wf_words own = wf_split_statement(text);
  for (size_t i = 1; i <= own.operands; i++)
    for (size_t k = 0; k < count; k++) emit_replaced(to, text, own.items[i], words[k]);
}

void wf_emit_wrong_operands(wf_generator *to, wf_span text) {
  static const char *const operands[] = {"v[2:4]", "s2",  "0x12345", "-v2",  "a2",       "v256",
                                         "s[2:3]", "1.0", "|v2|",    "v2.h", "sext(v2)", "off"};
  wf_words own = wf_split_statement(text);
  for (size_t i = 1; i <= own.operands; i++)
    wf_emit_text(to, wf_span_trim((wf_span){text.data, (size_t)(own.items[i].data - text.data)}));
  wf_emit_spliced(to, text, ", v1", (wf_span){0});
  emit_in_each_operand(to, text, operands, WF_COUNT(operands));
}

// ---- The modifiers of a GPU ----

// Modifiers count as one if they differ only in their values. A list of another length is another modifier.
static uint64_t kind_of_modifier(wf_span word) {
  uint64_t commas = 0;
  for (size_t i = 0; i < word.size; i++) commas += word.data[i] == ',';
  wf_span name = wf_span_cut(&word, ':');
  return wf_hash(name, wf_span_starts(word, "[") ? commas : 0);
}

static void add_modifiers_of(const wf_unit *unit, wf_map *kinds, wf_names *out) {
  char text[WF_MAX_TEXT];
  wf_words words = wf_split_statement((wf_span){text, wf_print(unit, text)});
  for (size_t i = words.operands + 1; i < words.count && !*wf_second_mnemonic(unit); i++)
    if (!wf_span_find(words.items[i], "(") && wf_map_add(kinds, kind_of_modifier(words.items[i])))
      (void)wf_names_add(out, wf_intern(words.items[i]));
}

wf_names wf_list_modifiers(const wf_target *target) {
  wf_names modifiers = {0};
  wf_map shapes = {0}, kinds = {0};
  wf_assignment values[WF_MOST_VALUES];
  wf_unit unit, changed;
  for (size_t i = 0; i < wf_example_count(target) && !wf_family_of(target->gpu)->has_programs; i++) {
    if (!wf_example(target, i, &unit) || !wf_map_add(&shapes, wf_shape_number(&unit) + 1)) continue;
    for (size_t index = 0; index < wf_field_count(&unit); index++) {
      wf_field field;
      wf_field_peek(&unit, index, &field);
      if (!field.optional ||
          !wf_map_add(&shapes, wf_hash_text(field.name, wf_hash_text(wf_encoding(&unit), field.mask))))
        continue;
      for (size_t k = 0, count = wf_every_value(&unit, index, values); k < count; k++)
        if (wf_try_assignment(&unit, values[k], &changed)) add_modifiers_of(&changed, &kinds, &modifiers);
    }
  }
  wf_map_free(&shapes), wf_map_free(&kinds);
  return modifiers;
}

// A modifier that the opcode takes is also tried twice, and with a literal for its number.
static void emit_modifier(wf_generator *to, wf_span text, const char *modifier) {
  char line[WF_MAX_TEXT + LONGEST_WORD];
  wf_unit unit;
  wf_span whole = {line, (size_t)snprintf(line, sizeof line, "%.*s %.100s", WF_SPAN_ARGS(text), modifier)};
  const char *colon = strchr(line + text.size, ':');
  wf_emit_text(to, whole);
  if (wf_parse(&to->machine->target, line, whole.size, NULL, &unit, NULL) != WF_ASSEMBLED) return;
  wf_emit_spliced(to, whole, line + text.size, (wf_span){0});
  if (!colon || !isdigit((unsigned char)colon[1])) return;
  emit_replaced(to, whole, wf_span_of(colon), ":lit(1)");
  emit_replaced(to, whole, wf_span_of(colon), ":lit64(1)");
}

// ---- op_sel against the halves of registers ----

// The list has an element for each source, and then one for the destination. It goes before other modifiers.
static void emit_with_op_sel(wf_generator *to, wf_span text, const wf_words *words, size_t operand,
                             bool is_high) {
  wf_span half = wf_span_after(words->items[operand], words->items[operand].size - 1),
          last = words->items[words->operands];
  size_t half_at = (size_t)(half.data - text.data), end = (size_t)(last.data + last.size - text.data),
         element = operand == 1 ? words->operands - 1 : operand - 2;
  wf_buffer start = {0};
  wf_buffer_add(&start, wf_span_first(text, end));
  start.data[half_at] = is_high ? 'h' : 'l';
  for (size_t i = 0; i < words->operands; i++)
    wf_buffer_printf(&start, "%s%d", i ? "," : " op_sel:[", i == element && !is_high);
  wf_emit_spliced(to, wf_buffer_span(&start), "]", wf_span_after(text, end));
  wf_buffer_free(&start);
}

static void emit_contradicted_halves(wf_generator *to, wf_span text) {
  wf_words words = wf_split_statement(text);
  for (size_t i = 1; i <= words.operands; i++) {
    wf_span word = words.items[i];
    if (word.size < 2 || !wf_span_is(wf_span_after(word, word.size - 2), ".l")) continue;
    emit_with_op_sel(to, text, &words, i, true);
    emit_with_op_sel(to, text, &words, i, false);
    emit_replaced(to, text, wf_span_after(word, word.size - 2), ""); // a whole register among halves
  }
}

void wf_emit_near_misses(wf_generator *to, const wf_unit *unit) {
  static const char *const literals[] = {"lit(1)", "lit(0x1234)", "lit64(1)"};
  char room[WF_MAX_TEXT];
  if (!to->site.is_wanted || wf_family_of(unit->target.gpu)->has_programs) return;
  wf_span text = {room, wf_print(unit, room)};
  for (size_t i = 0; i < to->modifiers.count; i++) emit_modifier(to, text, to->modifiers.items[i]);
  emit_contradicted_halves(to, text);
  emit_in_each_operand(to, text, literals, WF_COUNT(literals));
  wf_emit_wrong_operands(to, text);
}
