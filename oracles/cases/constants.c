#include "oracles/cases/constants.h"

#include "isa/text/lexer.h"

static bool find(void *context, const char *name, size_t length, wf_value *out) {
  wf_constants_table *table = context;
  uint64_t key = wf_hash((wf_span){name, length}, 0);
  bool is_known = wf_map_get(&table->is_known, key);
  *out = (wf_value){(int64_t)wf_map_get(&table->values, key), .deferred = !is_known, .external = !is_known};
  table->was_used |= is_known;
  return true;
}

bool wf_note_assignment(wf_constants_table *table, wf_span statement) {
  const wf_scope scope = {find, table, 0};
  wf_lexer lexer;
  wf_value value;
  wf_lex_start(&lexer, statement.data, statement.size, &scope);
  bool is_directive = WF_LEX_IS(&lexer, ".set") || WF_LEX_IS(&lexer, ".equ") || WF_LEX_IS(&lexer, ".equiv");
  if (is_directive) wf_lex_next(&lexer);
  if (lexer.kind != TOKEN_WORD || wf_lex_peek(&lexer) != (is_directive ? ',' : '=')) return false;
  uint64_t key = wf_hash((wf_span){lexer.start, lexer.length}, 0);
  wf_lex_next(&lexer), wf_lex_next(&lexer);
  bool is_known = wf_read_expression(&lexer, &value) && lexer.kind == TOKEN_END && !value.external;
  *wf_map_at(&table->is_known, key) = is_known;
  *wf_map_at(&table->values, key) = is_known ? (uint64_t)value.number : 0;
  return true;
}

// The statement keeps its own mnemonic, with or without a suffix, where that gives the same form.
static void put_resolved(wf_buffer *out, wf_span statement, const wf_unit *unit) {
  char room[WF_MAX_TEXT];
  wf_unit again;
  wf_span whole = {room, wf_print(unit, room)}, operands = whole;
  (void)wf_span_word(&operands);
  wf_buffer_printf(out, "%.*s %.*s", WF_SPAN_ARGS(wf_first_word(statement)), WF_SPAN_ARGS(operands));
  if (wf_parse(&unit->target, out->data, out->size, NULL, &again, NULL) == WF_ASSEMBLED &&
      wf_equal(unit, &again))
    return;
  out->size = 0;
  wf_buffer_add(out, whole);
}

wf_resolution wf_resolve(wf_constants_table *table, const wf_target *target, wf_span statement,
                         wf_buffer *out) {
  const wf_scope scope = {find, table, 0};
  wf_unit unit;
  table->was_used = false;
  out->size = 0;
  wf_assembly alone = wf_parse(target, statement.data, statement.size, NULL, &unit, NULL);
  if (alone == WF_ASSEMBLED) return WF_HAS_NO_SYMBOL;
  wf_assembly outcome = wf_parse(target, statement.data, statement.size, &scope, &unit, NULL);
  if (!table->was_used) return alone == WF_NEEDS_RELOCATION ? WF_UNRESOLVED : WF_HAS_NO_SYMBOL;
  if (outcome != WF_ASSEMBLED) return WF_UNRESOLVED;
  put_resolved(out, statement, &unit);
  return WF_RESOLVED;
}

void wf_constants_free(wf_constants_table *table) {
  wf_map_free(&table->is_known), wf_map_free(&table->values);
}
