// What only memory and export instructions have: hints, formats, lists of addresses, export sources.
#include "isa/gcn/syntax.h"

// ---- th:TH_LOAD_NT ----

enum { SCOPE_SYS = 3, HINT_WITH_SYSTEM_SCOPE = 8 };

static gcn_name hint_name(const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  gcn_name name = FIELD(unit, scope) == SCOPE_SYS
                      ? wf_gcn_name_of(unit, operand->set, value + HINT_WITH_SYSTEM_SCOPE)
                      : 0;
  return name ? name : wf_gcn_name_of(unit, operand->set, value);
}

bool wf_gcn_check_hint(wf_unit *unit, const gcn_operand *operand) { return hint_name(unit, operand) != 0; }

char *wf_gcn_print_hint(char *at, const wf_unit *unit, const gcn_operand *operand) {
  return value_of(unit, operand) ? put_name(PUT(at, "th:"), hint_name(unit, operand)) : at;
}

gcn_parsed wf_gcn_parse_hint(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (!skip_label(lexer, operand)) return ABSENT;
  int64_t value = 0;
  // Every kind of access has a name for the default, and any of them will do.
  for (gcn_set set = SET_th_load; set <= SET_th_atomic; set++) {
    const gcn_symbol *symbol = wf_gcn_find_symbol(UINT32_MAX, set, lexer->start, lexer->length);
    if (!symbol || symbol->value) continue;
    wf_lex_next(lexer);
    return PARSED;
  }
  if (wf_gcn_read_symbol(parser, operand->set, &value) != PARSED ||
      value % HINT_WITH_SYSTEM_SCOPE > low_bits(operand->bits))
    return refuse(parser, parser->places[operand - operands_of(parser->unit)],
                  WF_REASON(unknown_hint, "this instruction has no such temporal hint"));
  set_value(parser->unit, operand, (uint32_t)value % HINT_WITH_SYSTEM_SCOPE);
  parser->widths[operand - operands_of(parser->unit)] = (uint8_t)value;
  return PARSED;
}

bool wf_gcn_hint_fits_scope(const wf_unit *unit, const gcn_operand *operand, unsigned written) {
  return !written || wf_gcn_name_of(unit, operand->set, written) == hint_name(unit, operand);
}

// ---- format:[BUF_FMT_32_FLOAT]. Before gfx10 the field is a data format and a number format. ----

char *wf_gcn_print_format(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  if (value == operand->initial) return at;
  at = PUT(at, "format:");
  if (FEATURE(unit, unified_formats)) {
    gcn_name name = wf_gcn_name_of(unit, SET_format, value);
    return name ? PUT(put_name(PUT(at, "["), name), "]") : wf_put_decimal(at, value);
  }
  at = PUT(at, "[");
  if (value % 16 != operand->initial)
    at = PUT(put_name(at, wf_gcn_name_of(unit, SET_data_format, value % 16)), ",");
  if (value / 16) at = PUT(put_name(at, wf_gcn_name_of(unit, SET_num_format, value / 16)), ",");
  return PUT(at - 1, "]");
}

// The unified format whose name is made of the two.
static bool unify(const wf_unit *unit, int64_t data, int64_t number, int64_t *out) {
  const char *size =
      name_text(wf_gcn_name_of(unit, SET_data_format, (uint32_t)data)) + sizeof "BUF_DATA_FORMAT";
  const char *type =
      name_text(wf_gcn_name_of(unit, SET_num_format, (uint32_t)number)) + sizeof "BUF_NUM_FORMAT";
  char name[2 * GCN_MAX_NAME], *end = wf_put_text(PUT(name, "BUF_FMT_"), size);
  if (data || number) end = wf_put_text(PUT(end, "_"), type);
  const gcn_symbol *symbol =
      wf_gcn_find_symbol(mode_of(unit)->isa_bit, SET_format, name, (size_t)(end - name));
  if (symbol) *out = symbol->value;
  return symbol;
}

static bool read_format_names(gcn_parser *parser, int64_t *out) {
  wf_lexer *lexer = &parser->lexer;
  const char *start = lexer->start;
  gcn_parsed result = wf_gcn_read_symbol(parser, SET_format, out);
  if (result != ABSENT) return result == PARSED;
  int64_t data = -1, number = -1;
  do {
    result = data < 0 ? wf_gcn_read_symbol(parser, SET_data_format, &data) : ABSENT;
    if (result == ABSENT && number < 0) result = wf_gcn_read_symbol(parser, SET_num_format, &number);
    if (result != PARSED)
      return result == ABSENT &&
             wf_lex_fail(lexer,
                         WF_REASON(format_part, "expected a data format and a number format, each once"));
  } while (wf_lex_skip(lexer, ','));
  data = data < 0 ? 1 : data;
  number = number < 0 ? 0 : number;
  *out = data + 16 * number;
  return !FEATURE(parser->unit, unified_formats) || unify(parser->unit, data, number, out) ||
         wf_lex_fail_at(lexer, start, WF_REASON(unknown_format, "this GPU has no such format"));
}

gcn_parsed wf_gcn_parse_format(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (parser->has_format || !skip_label(lexer, operand)) return ABSENT;
  if (!wf_lex_skip(lexer, '[')) return wf_gcn_read_raw(parser, operand, false);
  int64_t value = 0;
  if (!read_format_names(parser, &value)) return FAILED;
  set_value(parser->unit, operand, (uint32_t)value);
  return parsed_if(wf_lex_expect(lexer, ']'));
}

char *wf_gcn_print_old_format(char *at, const wf_unit *unit, const gcn_operand *operand) {
  return wf_gcn_print_carried(at, unit, operand);
}

gcn_parsed wf_gcn_parse_old_format(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (FEATURE(parser->unit, unified_formats)) {
    parser->has_format = skip_label(lexer, operand);
    return parser->has_format ? wf_gcn_read_raw(parser, operand, false) : ABSENT;
  }
  int64_t data = -1, number = -1;
  for (;; (void)wf_lex_skip(lexer, ',')) {
    bool is_data = data < 0 && SKIP_OPENING(lexer, "dfmt", ':');
    if (!is_data && (number >= 0 || !SKIP_OPENING(lexer, "nfmt", ':'))) break;
    if (!(is_data ? wf_read_bounded(lexer, 0, 15, "dfmt", &data)
                  : wf_read_bounded(lexer, 0, 7, "nfmt", &number)))
      return FAILED;
    parser->has_format = true;
  }
  set_value(parser->unit, operand, (uint32_t)((data < 0 ? 1 : data) + 16 * (number < 0 ? 0 : number)));
  return parser->has_format ? PARSED : ABSENT;
}

// ---- The address of an image: one tuple, or [v1, v7, v[2:3]] ----

static size_t encoded_count(const wf_unit *unit, const gcn_operand *operand) {
  size_t count = part_count(unit->gcn.address_parts);
  return count < operand->count ? count : operand->count;
}

// Any one VGPR will do, so only the wider parts are looked at.
bool wf_gcn_check_address(wf_unit *unit, const gcn_operand *operand) {
  uint64_t parts = unit->gcn.address_parts = wf_gcn_address_parts(unit, operand);
  size_t count = encoded_count(unit, operand);
  const uint32_t *values = &unit->gcn.field[operand->index];
  for (uint64_t wide = parts & ~(UINT64_MAX / 15); wide;) {
    size_t i = (size_t)__builtin_ctzll(wide) / 4;
    if (i < count && !wf_gcn_check_register(unit, operand, CODE_VGPR + values[i], part_width(parts, i)))
      return false;
    wide &= ~(UINT64_C(15) << 4 * i);
  }
  for (size_t i = count; i < operand->count; i++)
    wf_gcn_mark(unit, (gcn_field)(operand->field + i), values[i], unit->gcn.ignored);
  return true;
}

char *wf_gcn_print_address(char *at, const wf_unit *unit, const gcn_operand *operand) {
  const gcn_mode *mode = mode_of(unit);
  const uint32_t *values = &unit->gcn.field[operand->index];
  uint64_t parts = unit->gcn.address_parts;
  size_t count = encoded_count(unit, operand);
  if (count > 1) at = PUT(at, "[");
  const gcn_direct *singles = direct_at(mode, CODE_VGPR, 1);
  for (size_t i = 0; i < count; i++, parts >>= 4)
    at = PUT(part_width(parts, 0) == 1
                 ? put_direct(at, &singles[values[i]])
                 : wf_gcn_put_register(at, mode, CODE_VGPR + values[i], part_width(parts, 0)),
             ", ");
  return count > 1 ? PUT(at - 2, "]") : at - 2;
}

gcn_parsed wf_gcn_parse_address(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  bool list = wf_lex_skip(lexer, '[');
  do {
    const char *at = lexer->start;
    gcn_register reg;
    if (!wf_gcn_read_register(parser, &reg)) return FAILED;
    if (reg.code < CODE_VGPR || reg.code >= CODE_AGPR || reg.half)
      return refuse(parser, at, WF_REASON(expected_vgpr, "expected a VGPR"));
    if (parser->address_count == operand->count)
      return refuse(parser, at, WF_REASON(too_many_addresses, "there are too many addresses for this GPU"));
    parser->unit->gcn.field[operand->index + parser->address_count] = reg.code - CODE_VGPR;
    parser->addresses[parser->address_count++] = (uint8_t)reg.width;
  } while (list && wf_lex_skip(lexer, ','));
  return parsed_if(!list || wf_lex_expect(lexer, ']'));
}

bool wf_gcn_addresses_fit(const gcn_parser *parser, const gcn_operand *operand) {
  uint64_t parts = wf_gcn_address_parts(parser->unit, operand);
  // Old code rounds a tuple of five to seven up to eight.
  if (operand->count == 1 && parser->addresses[0] == 8 && parts >= 5 && parts <= 7) return true;
  for (size_t i = 0; i < parser->address_count; i++)
    if (parser->addresses[i] != part_width(parts, i)) return false;
  return part_count(parts) == parser->address_count;
}

// ---- The sources of an export. With compr, each of the first two registers fills two places. ----

unsigned wf_gcn_export_field(const wf_unit *unit, const gcn_operand *operand) {
  return F_vsrc0 + (FIELD(unit, compr) ? operand->source / 2U : operand->source);
}

bool wf_gcn_check_export(wf_unit *unit, const gcn_operand *operand) {
  uint32_t enabled = FIELD(unit, en) >> operand->source & 1;
  if (FIELD(unit, compr)) {
    enabled = FIELD(unit, en) >> 2 * operand->source & 3;
    if (enabled == 1 || enabled == 2)
      wf_gcn_mark(unit, F_en, 3U << 2 * operand->source, unit->gcn.inexpressible);
  }
  if (!enabled) wf_gcn_mark(unit, operand->field, value_of(unit, operand), unit->gcn.ignored);
  return true;
}

char *wf_gcn_print_export(char *at, const wf_unit *unit, const gcn_operand *operand) {
  if (!source_bit(unit, F_en, operand)) return PUT(at, "off");
  return wf_gcn_put_register(at, mode_of(unit),
                             CODE_VGPR + field_of(unit, wf_gcn_export_field(unit, operand)), 1);
}

gcn_parsed wf_gcn_parse_export(gcn_parser *parser, const gcn_operand *operand) {
  if (wf_gcn_parse_off(parser, operand) == PARSED) return PARSED;
  set_field(parser->unit, F_en, FIELD(parser->unit, en) | GCN_BIT(operand->source));
  return wf_gcn_parse_reg(parser, operand);
}

void wf_gcn_compress_export(wf_unit *unit) {
  set_field(unit, F_vsrc1, FIELD(unit, vsrc2));
  set_field(unit, F_vsrc2, 0);
  set_field(unit, F_vsrc3, 0);
  set_field(unit, F_en, (FIELD(unit, en) & 5) * 3);
}

// ---- A descriptor, or rsrcidx(register) ----

#define SCALAR_INDEX 128 // added to the code of an SGPR that holds an index; a VGPR has its usual code

static unsigned index_code(uint32_t value) { return value < CODE_VGPR ? value - SCALAR_INDEX : value; }

bool wf_gcn_check_descriptor(wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  if (value >= SCALAR_INDEX + (unsigned)mode_of(unit)->first_ttmp &&
      value < CODE_VGPR) // no temporary holds an index
    break_rule(unit, RULE_operand_class, operand);
  return value < SCALAR_INDEX ? wf_gcn_check_register(unit, operand, value, operand->width)
                              : wf_gcn_check_register(unit, operand, index_code(value), 1);
}

unsigned wf_gcn_descriptor_code(const wf_unit *unit, const gcn_operand *operand, unsigned *width) {
  uint32_t value = value_of(unit, operand);
  *width = value < SCALAR_INDEX ? operand->width : 1;
  return value < SCALAR_INDEX ? value : index_code(value);
}

char *wf_gcn_print_descriptor(char *at, const wf_unit *unit, const gcn_operand *operand) {
  unsigned width = 0, code = wf_gcn_descriptor_code(unit, operand, &width);
  if (width > 1) return wf_gcn_put_register(at, mode_of(unit), code, width);
  return PUT(wf_gcn_put_register(PUT(at, "rsrcidx("), mode_of(unit), code, 1), ")");
}

// A single register is an index even without rsrcidx.
gcn_parsed wf_gcn_parse_descriptor(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (lexer->kind == TOKEN_END) return ABSENT;
  bool is_wrapped = SKIP_OPENING(lexer, "rsrcidx", '(');
  const char *at = lexer->start;
  gcn_register reg;
  if (!wf_gcn_read_register(parser, &reg) || (is_wrapped && !wf_lex_expect(lexer, ')'))) return FAILED;
  bool is_index = is_wrapped || reg.width == 1;
  unsigned width = is_index ? 1 : operand->width;
  uint32_t class = wf_gcn_class(mode_of(parser->unit), reg.code, width);
  if (reg.half || !(class & (is_index ? operand->accepts : CLASS(sgpr))))
    return refuse(parser, at,
                  WF_REASON(operand_class, "expected a tuple of SGPRs, or one SGPR or VGPR as an index"));
  if (reg.width != width) return parsed_if(wf_gcn_wrong_width(parser, at, width, ""));
  set_value(parser->unit, operand, reg.code + (is_index && reg.code < CODE_VGPR ? SCALAR_INDEX : 0));
  return PARSED;
}
