// The text of a kernel descriptor, as directives and as fields.
#include "isa/kernel/descriptor_model.h"
#include "isa/text/writer.h"

// ---- Writing ----

static char *put_field(char *at, const wf_descriptor_field *field, const uint8_t *bytes) {
  return wf_put_decimal(PUT(wf_put_text(at, field->name), "="), wf_descriptor_get(bytes, field));
}

size_t wf_descriptor_print_fields(const wf_kernel_target *target, const uint8_t bytes[WF_DESCRIPTOR_SIZE],
                                  char out[WF_MAX_DESCRIPTOR_TEXT]) {
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  char *at = out;
  for (size_t i = 0, count = wf_descriptor_fields(target, fields); i < count; i++)
    if (wf_descriptor_get(bytes, &fields[i]) ||
        strncmp(fields[i].name, KD_RESERVED, strlen(KD_RESERVED)) != 0)
      at = put_field(at == out ? at : PUT(at, " "), &fields[i], bytes);
  *at = 0;
  return (size_t)(at - out);
}

static char *put_lost_fields(char *at, const wf_kernel_target *target, const uint8_t *bytes,
                             const uint8_t *again) {
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  for (size_t i = 0, count = wf_descriptor_fields(target, fields); i < count; i++)
    if (wf_descriptor_get(bytes, &fields[i]) != wf_descriptor_get(again, &fields[i]))
      at = PUT(put_field(PUT(at, "\t; no directive gives "), &fields[i], bytes), "\n");
  return at;
}

size_t wf_descriptor_print(const wf_kernel_target *target, const uint8_t bytes[WF_DESCRIPTOR_SIZE],
                           char out[WF_MAX_DESCRIPTOR_TEXT], bool *is_exact) {
  kd_tables tables;
  kd_settings settings;
  wf_kd_open_tables(&tables, target);
  wf_kd_decode(&tables, bytes, &settings);
  char *at = out;
  for (size_t i = 0; i < tables.count; i++)
    if (settings.is_given[i])
      at = PUT(
          wf_put_decimal(PUT(wf_put_text(PUT(at, "\t"), tables.rows[i]->directive), " "), settings.values[i]),
          "\n");
  uint8_t again[WF_DESCRIPTOR_SIZE];
  const char *culprit = NULL;
  wf_reason why = wf_kd_encode(&tables, &settings, again, &culprit);
  memcpy(again + WF_DESCRIPTOR_ENTRY, bytes + WF_DESCRIPTOR_ENTRY, sizeof(int64_t));
  bool is_same = !memcmp(again, bytes, sizeof again);
  if (!is_same) at = put_lost_fields(at, target, bytes, again);
  if (why.code) at = PUT(wf_put_text(wf_put_text(PUT(at, "\t; illegal: "), why.message), culprit), "\n");
  *is_exact = is_same && !why.code;
  *at = 0;
  return (size_t)(at - out);
}

// ---- Reading ----

void wf_kd_begin(kd_block *block, const wf_kernel_target *target) {
  *block = (kd_block){0};
  wf_kd_open_tables(&block->tables, target);
}

static bool is_word(const wf_lexer *lexer, const char *word) {
  return word && wf_lex_is(lexer, word, strlen(word));
}

static bool fail_for_unknown_directive(const kd_tables *tables, wf_lexer *lexer) {
  for (size_t i = 0; wf_kd_any_directive(i); i++)
    if (is_word(lexer, wf_kd_any_directive(i)))
      return wf_lex_fail_with(lexer, lexer->start, WF_REASON(directive_of_other_gpu, "this GPU has no "),
                              wf_kd_any_directive(i), "");
  const char *nearest = NULL;
  for (size_t i = 0, best = 4; i < tables->count; i++) {
    const char *name = tables->rows[i]->directive;
    size_t distance = name ? wf_name_distance(lexer->start, lexer->length, name, strlen(name)) : SIZE_MAX;
    if (distance < best) best = distance, nearest = name;
  }
  return nearest
             ? wf_lex_fail_with(lexer, lexer->start,
                                WF_REASON(unknown_directive, "unknown directive; did you mean "), nearest,
                                "?")
             : wf_lex_fail(lexer, WF_REASON(unknown_directive,
                                            "expected a directive of a descriptor, or .end_amdhsa_kernel"));
}

static bool read_directive(kd_block *block, wf_lexer *lexer) {
  const kd_tables *tables = &block->tables;
  size_t index = 0;
  while (index < tables->count && !is_word(lexer, tables->rows[index]->directive)) index++;
  if (index == tables->count) return fail_for_unknown_directive(tables, lexer);
  const kd_row *row = tables->rows[index];
  if (block->settings.is_given[index])
    return wf_lex_fail_with(lexer, lexer->start, WF_REASON(repeated_directive, "the descriptor already has "),
                            row->directive, "");
  wf_lex_next(lexer);
  const char *at = lexer->start;
  wf_value value;
  if (!wf_read_expression(lexer, &value)) return false;
  block->settings.is_given[index] = block->has_directives = true;
  block->settings.values[index] = (uint64_t)value.number;
  if (block->is_provisional) return true;
  if (value.external || value.labels)
    return wf_lex_fail_with(lexer, at, WF_REASON(not_constant, "no linker can fill in "), row->directive, "");
  // The limits of the two counts of registers depend on other directives, so they wait for the end.
  wf_directive limits = wf_kd_directive(tables, row);
  bool is_count = row->role == ROLE_vgprs || row->role == ROLE_sgprs;
  return (value.number >= (int64_t)limits.least && (is_count || (uint64_t)value.number <= limits.most)) ||
         wf_lex_fail_with(lexer, at,
                          row->role == ROLE_reserve_xnack_mask
                              ? WF_REASON(xnack_mismatch, "the target's setting of xnack contradicts ")
                              : KD_OUT_OF_RANGE,
                          row->directive, "");
}

static bool read_fields(kd_block *block, wf_lexer *lexer) {
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  size_t count = wf_descriptor_fields(&block->tables.target, fields);
  for (block->has_fields = true; lexer->kind != TOKEN_END; wf_lex_next(lexer)) {
    size_t index = 0;
    while (index < count && !is_word(lexer, fields[index].name)) index++;
    if (index == count)
      return wf_lex_fail(lexer, WF_REASON(unknown_field, "the descriptor has no such field on this GPU"));
    if (block->has_field[index])
      return wf_lex_fail(lexer, WF_REASON(repeated_field, "this field is given twice"));
    block->has_field[index] = true;
    wf_lex_next(lexer);
    if (!wf_lex_expect(lexer, '=')) return false;
    if (lexer->kind != TOKEN_INTEGER || lexer->value > kd_largest(fields[index].width))
      return wf_lex_fail(lexer, WF_REASON(out_of_range, "expected a number that fits the field"));
    wf_descriptor_set(block->bytes, &fields[index], lexer->value);
  }
  return true;
}

bool wf_kd_read_line(kd_block *block, wf_lexer *lexer) {
  if (lexer->kind == TOKEN_END || lexer->kind == '#') return true;
  bool is_field = lexer->kind == TOKEN_WORD && *lexer->start != '.' && wf_lex_peek(lexer) == '=';
  if (is_field ? block->has_directives : block->has_fields)
    return wf_lex_fail(lexer,
                       WF_REASON(fields_among_directives, "a descriptor is either directives or fields"));
  return (is_field ? read_fields(block, lexer) : read_directive(block, lexer)) &&
         (lexer->kind == TOKEN_END ||
          wf_lex_fail(lexer, WF_REASON(expected_line_end, "expected the end of the line")));
}

bool wf_kd_end(kd_block *block, wf_lexer *lexer) {
  if (block->has_fields || block->is_provisional) return true;
  const char *culprit = NULL;
  wf_reason why = wf_kd_encode(&block->tables, &block->settings, block->bytes, &culprit);
  return !why.code || wf_lex_fail_with(lexer, lexer->start, why, culprit, "");
}

bool wf_descriptor_parse(const wf_kernel_target *target, const char *text, size_t length,
                         uint8_t out[WF_DESCRIPTOR_SIZE], wf_error *error) {
  kd_block block;
  wf_lexer lexer;
  wf_kd_begin(&block, target);
  const wf_functions functions = wf_kd_functions(&block.tables);
  bool good = true;
  for (size_t start = 0; good && (!start || start < length);) {
    const char *line = text + start, *last = text + length, *end = memchr(line, '\n', (size_t)(last - line));
    wf_lex_start(&lexer, line, (size_t)((end ? end : last) - line), NULL);
    lexer.functions = &functions;
    good = wf_kd_read_line(&block, &lexer);
    start = (size_t)(lexer.end - text) + 1;
  }
  if (!good || !wf_kd_end(&block, &lexer)) return wf_fault_to_error(&lexer.fault, text, error), false;
  memcpy(out, block.bytes, sizeof block.bytes);
  return true;
}
