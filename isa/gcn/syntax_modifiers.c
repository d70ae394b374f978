// The general modifiers: flags, numbers, named values and arrays of bits.
#include "isa/gcn/syntax.h"

static bool is_left_out(const wf_unit *unit, const gcn_operand *operand) {
  bool needed =
      HAS(operand, always) || HAS(operand, required) || (HAS(operand, positional) && !HAS(operand, optional));
  return HAS(operand, implied) || (!needed && value_of(unit, operand) == operand->initial);
}

static char *put_label(char *at, const gcn_operand *operand) {
  return HAS(operand, positional) ? at : PUT(put_name(at, operand->name), ":");
}

static bool at_operand(wf_lexer *lexer, const gcn_operand *operand) {
  return HAS(operand, positional) ? lexer->kind != TOKEN_END : skip_label(lexer, operand);
}

char *wf_gcn_print_carried(char *at, const wf_unit *unit, const gcn_operand *operand) {
  (void)unit, (void)operand;
  return at;
}

gcn_parsed wf_gcn_parse_carried(gcn_parser *parser, const gcn_operand *operand) {
  (void)parser, (void)operand;
  return ABSENT;
}

char *wf_gcn_print_flag(char *at, const wf_unit *unit, const gcn_operand *operand) {
  return value_of(unit, operand) ? put_name(at, operand->name) : at;
}

gcn_parsed wf_gcn_parse_flag(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  size_t length = wf_gcn_names[operand->name].length;
  bool negated = lexer->kind == TOKEN_WORD && lexer->length == length + 2 && !memcmp(lexer->start, "no", 2) &&
                 !memcmp(lexer->start + 2, name_text(operand->name), length);
  if (!negated && !at_name(lexer, operand->name)) return ABSENT;
  set_value(parser->unit, operand, !negated);
  wf_lex_next(lexer);
  return PARSED;
}

static int64_t number_of(const wf_unit *unit, const gcn_operand *operand) {
  int64_t value = value_of(unit, operand);
  bool is_signed = HAS(operand, signed) || (HAS(operand, inline_style) && operand->bits == 32);
  return (is_signed && value >> (operand->bits - 1) ? value - (INT64_C(1) << operand->bits) : value) -
         operand->bias;
}

bool wf_gcn_check_number(wf_unit *unit, const gcn_operand *operand) {
  if (operand->most && value_of(unit, operand) > operand->most) break_rule(unit, RULE_too_large, operand);
  if (HAS(operand, non_negative) && number_of(unit, operand) < 0) break_rule(unit, RULE_value_range, operand);
  if (HAS(operand, wide) && number_of(unit, operand) < 256)
    wf_gcn_mark(unit, operand->field, UINT32_MAX, unit->gcn.inexpressible);
  return true;
}

char *wf_gcn_print_number(char *at, const wf_unit *unit, const gcn_operand *operand) {
  if (is_left_out(unit, operand)) return at;
  int64_t value = number_of(unit, operand);
  at = put_label(at, operand);
  if (HAS(operand, inline_style) ? value < -16 || value > 64 : HAS(operand, decimal_to_10) && value > 10)
    return wf_put_hex(at, value_of(unit, operand));
  if (!HAS(operand, hex)) return wf_put_signed(at, value);
  uint64_t magnitude = wf_put_sign(&at, value);
  return wf_put_hex(at, magnitude);
}

// llc prints a negative 16-bit immediate as its 32 bits, as in `s_monitor_sleep 0xffff8000`.
static bool read_sign_extended(wf_lexer *lexer, int64_t least, int64_t *out) {
  if (lexer->kind != TOKEN_INTEGER || lexer->value > UINT32_MAX || lexer->value <= INT32_MAX ||
      (int32_t)lexer->value < least)
    return false;
  wf_lexer after = *lexer;
  wf_lex_next(&after);
  if (after.kind != TOKEN_END) return false;
  *out = (int32_t)lexer->value;
  *lexer = after;
  return true;
}

// A symbol may have the name of a modifier that comes after this operand. The modifier goes first.
static bool at_later_modifier(const gcn_parser *parser, const gcn_operand *operand) {
  const gcn_operand *end = operands_of(parser->unit) + shape_of(parser->unit)->operand_count;
  while (++operand < end)
    if (!HAS(operand, positional) &&
        wf_lex_is(&parser->lexer, name_text(operand->name), strlen(name_text(operand->name))))
      return true;
  return false;
}

gcn_parsed wf_gcn_parse_number(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (HAS(operand, positional) &&
      (wf_gcn_at_register(lexer) || (HAS(operand, optional) && lexer->kind == TOKEN_WORD &&
                                     (!lexer->scope || at_later_modifier(parser, operand)))))
    return ABSENT;
  if (!at_operand(lexer, operand)) return ABSENT;
  int64_t most = low_bits(operand->bits),
          least = HAS(operand, signed) || HAS(operand, wraps) ? -(most / 2) - 1 : 0;
  int64_t value = 0;
  if (!(HAS(operand, inline_style) && read_sign_extended(lexer, least, &value)) &&
      !wf_read_bounded(lexer, least, (HAS(operand, signed) ? most / 2 : most) - operand->bias,
                       name_text(operand->name), &value))
    return FAILED;
  set_value(parser->unit, operand, (uint32_t)(value + operand->bias));
  return PARSED;
}

char *wf_gcn_print_symbol(char *at, const wf_unit *unit, const gcn_operand *operand) {
  if (is_left_out(unit, operand)) return at;
  gcn_name name = wf_gcn_name_of(unit, operand->set, value_of(unit, operand));
  at = put_label(at, operand);
  return name ? put_name(at, name) : wf_put_decimal(at, value_of(unit, operand));
}

gcn_parsed wf_gcn_parse_symbol(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (!at_operand(lexer, operand)) return ABSENT;
  if (lexer->kind != TOKEN_WORD && HAS(operand, numeric)) return wf_gcn_read_raw(parser, operand, false);
  if (lexer->kind == TOKEN_INTEGER) { // a name may start with a digit, as 2D does
    wf_lexer rest = *lexer;
    wf_lex_next(&rest);
    if (rest.kind == TOKEN_WORD && rest.start == lexer->start + lexer->length) lexer->length += rest.length;
    lexer->kind = TOKEN_WORD;
  }
  int64_t value = 0;
  gcn_parsed result = wf_gcn_read_symbol(parser, operand->set, &value);
  set_value(parser->unit, operand, (uint32_t)value);
  if (result != ABSENT) return result;
  return parsed_if(wf_lex_fail_with(lexer, lexer->start, WF_REASON(unknown_value, "this is not a value of "),
                                    name_text(operand->name), ""));
}

// The bits that the text says through .l and .h.
static uint32_t spelled_halves(const wf_unit *unit) {
  uint32_t bits = 0;
  EACH_OPERAND(operand, unit)
  if (HAS(operand, op_sel_half) && code_of(unit, operand) >= CODE_VGPR) bits |= GCN_BIT(operand->source);
  return bits;
}

static uint32_t mapped_bits(const gcn_operand *operand) {
  uint32_t bits = 0;
  for (const char *element = name_text(operand->map); *element; element++)
    if (*element >= '0' && *element <= '9') bits |= GCN_BIT(*element - '0');
  return bits;
}

bool wf_gcn_check_bits(wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  if (HAS(operand, hidden) && value)
    wf_gcn_mark(unit, operand->field, value & ~spelled_halves(unit), unit->gcn.inexpressible);
  return true;
}

char *wf_gcn_print_bits(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  if (!HAS(operand, always) && !((value ^ operand->initial) & mapped_bits(operand))) return at;
  if (HAS(operand, implied) && !(value & ~spelled_halves(unit))) return at;
  at = PUT(put_label(at, operand), "[");
  for (const char *element = name_text(operand->map); *element && *element != '/'; element++) {
    *at++ = *element <= '9' && value >> (*element - '0') & 1 ? '1' : '0';
    *at++ = ',';
  }
  at[-1] = ']';
  return at;
}

static wf_reason place_element(gcn_parser *parser, const gcn_operand *operand, char element, bool value) {
  if (element == 'x') return value ? WF_REASON(unused_element, "this element must be 0") : WF_NO_REASON;
  if (element == '_') return WF_NO_REASON;
  unsigned bit = (unsigned)(element - '0');
  if (operand->field >= GCN_SOURCE_FIELDS)
    parser->unit->gcn.field[operand->index] |= (uint32_t)value << bit;
  else if (!wf_gcn_decide(parser, operand->field, bit, value))
    return WF_REASON(op_sel_conflict, "op_sel contradicts the .l or .h of a register");
  return WF_NO_REASON;
}

gcn_parsed wf_gcn_parse_bits(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (HAS(operand, hidden) || !skip_label(lexer, operand)) return ABSENT;
  if (!wf_lex_expect(lexer, '[')) return FAILED;
  const char *element = name_text(operand->map);
  size_t count = 0;
  do {
    const char *at = lexer->start;
    int64_t value = 0;
    if (!wf_read_bounded(lexer, 0, 1, name_text(operand->name), &value)) return FAILED;
    element += *element == '/';
    wf_reason why = *element ? place_element(parser, operand, *element++, value) : WF_NO_REASON;
    if (why.code) return refuse(parser, at, why);
  } while (++count < 4 && wf_lex_skip(lexer, ','));
  return parsed_if(wf_lex_expect(lexer, ']'));
}

char *wf_gcn_print_omod(char *at, const wf_unit *unit, const gcn_operand *operand) {
  static const char *const texts[] = {"", "mul:2", "mul:4", "div:2"};
  return wf_put_text(at, texts[value_of(unit, operand)]);
}

gcn_parsed wf_gcn_parse_omod(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  bool multiplies = SKIP_OPENING(lexer, "mul", ':');
  if (!multiplies && !SKIP_OPENING(lexer, "div", ':')) return ABSENT;
  const char *at = lexer->start;
  int64_t factor = 0;
  if (!wf_read_integer(lexer, &factor)) return FAILED;
  if (factor != 1 && factor != 2 && (factor != 4 || !multiplies))
    return refuse(parser, at, WF_REASON(output_modifier, "an output modifier is mul:2, mul:4 or div:2"));
  set_value(parser->unit, operand, factor == 1 ? 0 : multiplies ? (uint32_t)factor / 2 : 3);
  return PARSED;
}

#define LAST_ATTRIBUTE 32

static const char channels[] = "xyzw";

// LLVM's tests expect its decoder to print a higher attribute, and its assembler to refuse one.
bool wf_gcn_check_attribute(wf_unit *unit, const gcn_operand *operand) {
  if (value_of(unit, operand) % 64 > LAST_ATTRIBUTE) break_rule(unit, RULE_too_large, operand);
  return true;
}

char *wf_gcn_print_attribute(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  return wf_put(PUT(wf_put_decimal(PUT(at, "attr"), value % 64), "."), &channels[value / 64], 1);
}

gcn_parsed wf_gcn_parse_attribute(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  const char *word = lexer->start, *end = word + lexer->length;
  const char *channel = lexer->kind == TOKEN_WORD && lexer->length >= 7 ? strchr(channels, end[-1]) : NULL;
  bool good = channel && end[-2] == '.' && !memcmp(word, "attr", 4);
  uint32_t number = 0;
  for (size_t i = 4; good && i < lexer->length - 2; i++) {
    number = number * 10 + (uint32_t)(word[i] - '0');
    good = word[i] >= '0' && word[i] <= '9' && number <= LAST_ATTRIBUTE;
  }
  if (!good)
    return refuse(parser, word, WF_REASON(attribute, "expected an attribute from attr0.x to attr32.w"));
  set_value(parser->unit, operand, number + 64 * (uint32_t)(channel - channels));
  wf_lex_next(lexer);
  return PARSED;
}
