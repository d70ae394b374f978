#include "triage/shrink/respell.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"

bool wf_same_modifier(wf_span a, wf_span b) {
  return wf_span_equal(wf_span_cut(&a, ':'), wf_span_cut(&b, ':'));
}

// Returns an empty span if there is no such word.
static wf_span word_of(const wf_recipe *recipe, const wf_edit *edit, wf_arena *arena) {
  wf_buffer shape = {0}, word = {0};
  (void)wf_read_quoted(wf_span_of(edit->name), &shape);
  wf_span own = wf_buffer_span(&shape);
  if (wf_span_starts(own, WF_NAMED_REGISTER)) {
    uint32_t width = (uint32_t)strtoul(shape.data + strlen(WF_NAMED_REGISTER), NULL, 10);
    const char *name = wf_register_name(&recipe->machine->target, (uint32_t)edit->value, width);
    wf_buffer_text(&word, name ? name : "");
  } else if (wf_span_starts(own, "*") && wf_span_starts(wf_span_of(edit->name), WF_MNEMONIC_WORD)) {
    wf_buffer_printf(&word, "%s%s", wf_mnemonic(recipe->plain), shape.data + 1);
  } else {
    wf_put_word_of_shape(&word, own, edit->value);
  }
  wf_span kept = wf_arena_copy(arena, wf_buffer_span(&word));
  wf_buffer_free(&shape);
  wf_buffer_free(&word);
  return kept;
}

typedef struct {
  wf_span operands[WF_MOST_WORDS]; // the mnemonic first
  bool after_comma[WF_MOST_WORDS];
  size_t operand_count;
  wf_words kept, added; // modifiers
} statement;

static statement take_apart(wf_span text, const wf_edit *count) {
  wf_words words = wf_split_statement(text);
  statement parts = {.operand_count = 1 + (count ? count->value : words.operands)};
  for (size_t i = 0; i < WF_MOST_WORDS; i++) {
    bool is_there = i <= words.operands && i < words.count;
    parts.after_comma[i] = i > 1 && (!is_there || words.items[i - 1].data[words.items[i - 1].size] == ',');
    if (is_there) parts.operands[i] = words.items[i];
    if (!is_there && i < words.count) parts.kept.items[parts.kept.count++] = words.items[i];
  }
  return parts;
}

static bool place_word(statement *parts, const char *name, wf_span word) {
  if (wf_span_starts(wf_span_of(name), WF_MODIFIER_WORD)) {
    for (size_t i = 0; i < parts->kept.count; i++)
      if (wf_same_modifier(parts->kept.items[i], word)) parts->kept.items[i].size = 0;
    parts->added.items[parts->added.count++] = word;
    return true;
  }
  size_t place = wf_span_starts(wf_span_of(name), WF_OPERAND_WORD)
                     ? strtoul(name + strlen(WF_OPERAND_WORD), NULL, 10)
                     : 0;
  if (place < parts->operand_count) parts->operands[place] = word;
  return place < parts->operand_count;
}

static void put_words(wf_buffer *out, const wf_span *words, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (words[i].size) wf_buffer_printf(out, " %.*s", WF_SPAN_ARGS(words[i]));
}

// The added modifiers come after `before` of the others.
static void put_together(const statement *parts, size_t before, wf_buffer *out) {
  out->size = 0;
  for (size_t i = 0; i < parts->operand_count; i++)
    wf_buffer_printf(out, "%s%.*s",
                     parts->after_comma[i] ? ", "
                     : i                   ? " "
                                           : "",
                     WF_SPAN_ARGS(parts->operands[i]));
  put_words(out, parts->kept.items, before);
  put_words(out, parts->added.items, parts->added.count);
  put_words(out, parts->kept.items + before, parts->kept.count - before);
}

// 2 if the core takes the statement, 1 if it at least knows each modifier where it stands, and 0 if not.
static size_t progress_in(const wf_recipe *recipe, wf_span text) {
  wf_unit unit;
  wf_error error;
  if (wf_parse(&recipe->machine->target, text.data, text.size, NULL, &unit, &error) != WF_REFUSED) return 2;
  return strcmp(error.code, "unknown_modifier") != 0 && strcmp(error.code, "missing_modifier") != 0;
}

bool wf_respell(const wf_recipe *recipe, wf_span text, wf_arena *arena, wf_span *out) {
  size_t spelled = 0;
  for (size_t i = 0; i < recipe->count; i++) spelled += wf_is_spelling(recipe->edits[i].name);
  if (!spelled) return *out = wf_arena_copy(arena, text), true;
  statement parts = take_apart(text, wf_edit_of(recipe, WF_OPERAND_COUNT));
  if (parts.operand_count > WF_MOST_WORDS) return false;
  for (const wf_edit *edit = recipe->edits; edit < recipe->edits + recipe->count; edit++) {
    if (!strchr(edit->name, '\'')) continue;
    wf_span word = word_of(recipe, edit, arena);
    if (!word.size || !place_word(&parts, edit->name, word)) return false;
  }
  for (size_t i = 0; i < parts.operand_count; i++)
    if (!parts.operands[i].size) return false;
  // Modifiers have an order, so the added ones go to the place where the core parses the statement furthest.
  wf_buffer line = {0};
  size_t best = parts.kept.count, most = 0;
  for (size_t before = parts.added.count && parts.kept.count ? best + 1 : 0; before--;) {
    put_together(&parts, before, &line);
    size_t progress = progress_in(recipe, wf_buffer_span(&line));
    if (progress > most) best = before, most = progress;
  }
  put_together(&parts, best, &line);
  *out = wf_arena_copy(arena, wf_buffer_span(&line));
  wf_buffer_free(&line);
  return true;
}
