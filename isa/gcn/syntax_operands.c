// Registers and constants as operands, with their source modifiers.
#include "isa/gcn/syntax.h"

typedef struct {
  const char *start;
  bool neg, abs, sext;
  bool is_register;
  gcn_register reg;
  gcn_number number;
  bool deferred, external, is_label;
} source;

static bool is_constant(const wf_unit *unit, unsigned code) {
  return code < CODE_VGPR &&
         scalar_of(mode_of(unit), code, 1)->classes & (CLASS(inline) | CLASS(literal) | CLASS(literal64));
}

static bool shows_halves(const wf_unit *unit) {
  bool high = unit->target.true16;
  if (high || TRAIT(unit, halves) != HALVES_IN_ANY_MODE) return high;
  EACH_OPERAND(operand, unit) if (!high && HAS(operand, high_bit))(void) code_and_half(unit, operand, &high);
  return high;
}

char *wf_gcn_put_operand(char *at, const wf_unit *unit, const gcn_operand *operand) {
  bool high = false;
  unsigned code = code_and_half(unit, operand, &high), width = width_of(unit, operand);
  if (!width) return PUT(at, "off");
  if (is_constant(unit, code))
    return is_literal_code(unit, code) ? wf_gcn_put_literal(at, unit, operand)
                                       : wf_gcn_put_inline(at, operand, code);
  at = wf_gcn_put_register(at, mode_of(unit), code, width);
  if (high) return PUT(at, ".h");
  bool is_half =
      code >= CODE_VGPR && (HAS(operand, high_bit) || HAS(operand, op_sel_half)) && shows_halves(unit);
  return is_half ? PUT(at, ".l") : at;
}

// Not inlined, so that operands without a modifier do not pay for saving its registers.
__attribute__((noinline)) static char *put_modified(char *at, const wf_unit *unit,
                                                    const gcn_operand *operand) {
  bool neg = HAS(operand, neg) && source_bit(unit, F_neg, operand);
  bool abs = HAS(operand, abs) && source_bit(unit, F_abs, operand);
  bool sext = HAS(operand, sext) && source_bit(unit, F_sext, operand);
  bool spelled = neg && !abs && is_constant(unit, code_of(unit, operand)); // -1 is not neg(1)
  if (neg) at = spelled ? PUT(at, "neg(") : PUT(at, "-");
  if (sext) at = PUT(at, "sext(");
  char *start = at;
  at = wf_gcn_put_operand(abs ? PUT(at, "|") : at, unit, operand);
  if (abs && start[1] == 'l') // llvm-mc overlooks a lit() between bars
    return PUT(wf_gcn_put_operand(PUT(start, "abs("), unit, operand), ")");
  if (abs) at = PUT(at, "|");
  return spelled || sext ? PUT(at, ")") : at;
}

char *wf_gcn_print_reg(char *at, const wf_unit *unit, const gcn_operand *operand) {
  if (HAS(operand, hidden)) return at;
  bool has_modifier = FIELD(unit, neg) | FIELD(unit, abs) | FIELD(unit, sext);
  return has_modifier ? put_modified(at, unit, operand) : wf_gcn_put_operand(at, unit, operand);
}

// A minus sign is a modifier before a register or abs, and otherwise part of a number.
static bool skip_minus_modifier(wf_lexer *lexer) {
  if (lexer->kind != '-') return false;
  wf_lexer after = *lexer;
  wf_lex_next(&after);
  if (after.kind != '|' && !WF_LEX_IS(&after, "abs") && !wf_gcn_at_register(&after)) return false;
  *lexer = after;
  return true;
}

// A word with a colon after it is a modifier, wherever it stands.
static bool at_value(const wf_lexer *lexer) {
  if (lexer->kind == TOKEN_WORD) return wf_lex_peek(lexer) != ':';
  return lexer->kind != TOKEN_END && lexer->kind != ':' && lexer->kind != ',' && lexer->kind != '[';
}

static bool read_number(wf_lexer *lexer, bool between_bars, source *out) {
  if (!at_value(lexer))
    return wf_lex_fail(lexer, WF_REASON(expected_operand, "expected a register or a number"));
  wf_lexer after = *lexer;
  bool negative = wf_lex_skip(&after, '-');
  if (after.kind == TOKEN_FLOAT) {
    out->number.is_float = true;
    out->number.bits = after.value | (uint64_t)negative << 63;
    *lexer = after;
    wf_lex_next(lexer);
    return true;
  }
  wf_value value;
  if (!(between_bars ? wf_read_primary(lexer, &value) : wf_read_expression(lexer, &value))) return false;
  out->deferred = value.deferred;
  out->is_label = value.labels == 1 && !value.external;
  out->external = value.external || (value.labels && !out->is_label);
  out->number.bits = out->external ? 0 : (uint64_t)value.number;
  return true;
}

static bool read_value(gcn_parser *parser, bool between_bars, source *out) {
  wf_lexer *lexer = &parser->lexer;
  out->is_register = wf_gcn_at_register(lexer);
  if (out->is_register) return wf_gcn_read_register(parser, &out->reg);
  if (!WF_LEX_IS(lexer, "lit") && !WF_LEX_IS(lexer, "lit64")) return read_number(lexer, between_bars, out);
  out->number.forcing = lexer->length == 3 ? FORCE_LITERAL : FORCE_LITERAL64;
  if (out->number.forcing == FORCE_LITERAL64 && !FEATURE(parser->unit, long_literals))
    return wf_lex_fail(lexer, WF_REASON(no_literal64, "this GPU has no 64-bit literal"));
  wf_lex_next(lexer);
  if (!wf_lex_expect(lexer, '(') || !read_number(lexer, false, out)) return false;
  return out->deferred ? wf_lex_fail_at(lexer, out->start,
                                        WF_REASON(not_constant, "lit needs a number that is known here"))
                       : wf_lex_expect(lexer, ')');
}

// Steps over `word(`, and counts the parenthesis that must close.
static bool open_function(wf_lexer *lexer, const char *word, bool *flag, unsigned *open) {
  if (!wf_lex_is(lexer, word, strlen(word))) return true;
  *flag = true;
  ++*open;
  wf_lex_next(lexer);
  return wf_lex_expect(lexer, '(');
}

static bool read_source(gcn_parser *parser, const gcn_operand *operand, source *out) {
  wf_lexer *lexer = &parser->lexer;
  *out = (source){.start = lexer->start};
  if ((HAS(operand, neg) || HAS(operand, folds)) && lexer->kind == '-' && wf_lex_peek(lexer) == '-')
    return wf_lex_fail(lexer, WF_REASON(double_minus, "write neg(-x) for two minus signs"));
  unsigned open = 0;
  if (!open_function(lexer, "sext", &out->sext, &open)) return false;
  if (!out->sext) {
    out->neg = skip_minus_modifier(lexer);
    if (!out->neg && !open_function(lexer, "neg", &out->neg, &open)) return false;
    if (!open_function(lexer, "abs", &out->abs, &open)) return false;
  }
  bool bars = !out->sext && !out->abs && wf_lex_skip(lexer, '|');
  out->abs |= bars;
  if (!read_value(parser, bars, out) || (bars && !wf_lex_expect(lexer, '|'))) return false;
  while (open--)
    if (!wf_lex_expect(lexer, ')')) return false;
  if (out->deferred && (out->neg || out->abs || out->sext))
    return wf_lex_fail_at(lexer, out->start,
                          WF_REASON(not_constant, "a source modifier needs a number that is known here"));
  return true;
}

static wf_reason place_number(gcn_parser *parser, const gcn_operand *operand, source *from, unsigned *code) {
  wf_unit *unit = parser->unit;
  from->number.modified = from->neg || from->abs;
  if (HAS(operand, folds)) {
    from->number.neg = from->neg;
    from->number.abs = from->abs;
    from->neg = from->abs = false;
  }
  uint64_t literal = 0;
  if (from->deferred) {
    bool is_long =
        operand->syntax == SYNTAX_constant ? operand->width == 2 : operand->accepts & CLASS(literal64);
    *code = is_long ? CODE_LITERAL64 : CODE_LITERAL;
    if (from->is_label) // it counts from the literal itself
      from->number.bits -= (uint64_t)parser->lexer.scope->address + shape_of(unit)->size;
    literal = is_long ? from->number.bits : from->number.bits & UINT32_MAX;
    parser->needs_relocation |= from->external;
  } else {
    wf_reason why = wf_gcn_convert(unit, operand, from->number, code, &literal);
    if (why.code) return why;
  }
  if (!is_literal_code(unit, *code)) return WF_NO_REASON;
  if (parser->has_literal && unit->gcn.literal != literal)
    return WF_REASON(one_literal, "an instruction has room for one literal value");
  parser->has_literal = true;
  unit->gcn.literal = literal;
  return WF_NO_REASON;
}

static const char *class_text(uint32_t class) {
  static const char *const texts[GCN_CLASS_COUNT] = {[CLASS_vgpr] = "a VGPR",
                                                     [CLASS_agpr] = "an AGPR",
                                                     [CLASS_sgpr] = "an SGPR",
                                                     [CLASS_m0] = "m0",
                                                     [CLASS_exec_lo] = "exec",
                                                     [CLASS_exec_hi] = "exec_hi",
                                                     [CLASS_null] = "null",
                                                     [CLASS_condition] = "a condition bit",
                                                     [CLASS_aperture] = "this read-only register",
                                                     [CLASS_lds] = "lds_direct",
                                                     [CLASS_inline] = "a constant",
                                                     [CLASS_literal] = "a literal",
                                                     [CLASS_literal64] = "a 64-bit literal"};
  return class ? texts[__builtin_ctz(class)] : "this";
}

static const char *width_text(unsigned width) {
  static const char *const texts[] = {"off",         "one register", "a pair of registers", "3 registers",
                                      "4 registers", "5 registers",  "6 registers",         "7 registers",
                                      "8 registers", "9 registers",  "10 registers",        "11 registers",
                                      "12 registers"};
  return width <= 12 ? texts[width] : width == 16 ? "16 registers" : "32 registers";
}

bool wf_gcn_wrong_width(gcn_parser *parser, const char *at, unsigned wanted, const char *reason) {
  return wf_lex_fail_with(&parser->lexer, at, WF_REASON(register_width, "expected "), width_text(wanted),
                          reason);
}

static wf_reason place_half(gcn_parser *parser, const gcn_operand *operand, const gcn_register *reg,
                            unsigned *code) {
  bool is_vgpr = *code >= CODE_VGPR && *code < CODE_AGPR;
  bool true16 = parser->unit->target.true16;
  bool is_half = is_vgpr && (true16 || TRAIT(parser->unit, halves) == HALVES_IN_ANY_MODE) &&
                 (HAS(operand, high_bit) || HAS(operand, op_sel_half));
  if (reg->half && !is_half)
    return true16 ? WF_REASON(unwanted_half, "this operand is a whole register")
                  : WF_REASON(needs_true16, "half a register needs +real-true16");
  parser->has_halves |= reg->half != 0;
  parser->has_wholes |= is_half && !reg->half;
  if (parser->has_wholes && (true16 || parser->has_halves))
    return WF_REASON(mixed_halves, "write every 16-bit VGPR with .l or .h");
  if (is_vgpr && HAS(operand, high_bit)) {
    if (*code & 128)
      return WF_REASON(half_out_of_reach, "this form reaches only v0 to v127 for 16-bit operands");
    *code |= reg->half == 'h' ? 128 : 0;
  }
  if (is_half && HAS(operand, op_sel_half))
    (void)wf_gcn_decide(parser, F_op_sel, operand->source, reg->half == 'h');
  return WF_NO_REASON;
}

static wf_reason place_code(gcn_parser *parser, const gcn_operand *operand, unsigned code) {
  wf_unit *unit = parser->unit;
  if (code >= CODE_VGPR && HAS(operand, acc_bit) &&
      !wf_gcn_decide(parser, F_acc, operand->source, code >= CODE_AGPR))
    return WF_REASON(mixed_agprs, "these operands must be all VGPRs or all AGPRs");
  if (code >= CODE_AGPR) code -= CODE_AGPR - CODE_VGPR;
  if (code < CODE_VGPR && HAS(operand, scalar_bit)) {
    (void)wf_gcn_decide(parser, F_scalar, operand->source, true);
    code += CODE_VGPR;
  }
  if (HAS(operand, other_parity) && !((code ^ FIELD(unit, vdst)) & 1))
    return WF_REASON(dual_parity, "one destination must be even and the other odd");
  if (!HAS(operand, other_parity) && code & low_bits(operand->scale))
    return WF_REASON(sgpr_alignment, "this tuple of SGPRs is not aligned");
  if (code < operand->bias || (code - operand->bias) >> operand->scale > low_bits(operand->bits))
    return operand->field == F_none
               ? WF_REASON(needs_vcc, "this form can only use vcc here")
               : WF_REASON(register_out_of_reach, "this register does not fit the operand's field");
  set_value(unit, operand, (code - operand->bias) >> operand->scale);
  return WF_NO_REASON;
}

static wf_reason place_modifiers(gcn_parser *parser, const gcn_operand *operand, const source *from) {
  if (from->neg && !HAS(operand, neg)) return WF_REASON(unwanted_neg, "this operand cannot be negated");
  if (from->abs && !HAS(operand, abs)) return WF_REASON(unwanted_abs, "this operand does not take abs");
  if (from->sext && !HAS(operand, sext)) return WF_REASON(unwanted_sext, "this operand does not take sext");
  uint32_t *fields = parser->unit->gcn.field;
  fields[F_neg] |= (uint32_t)from->neg << operand->source;
  fields[F_abs] |= (uint32_t)from->abs << operand->source;
  fields[F_sext] |= (uint32_t)from->sext << operand->source;
  return WF_NO_REASON;
}

static bool at_vcc(const wf_lexer *lexer) {
  return WF_LEX_IS(lexer, "vcc") || WF_LEX_IS(lexer, "vcc_lo") || lexer->kind == '[';
}

gcn_parsed wf_gcn_parse_reg(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  wf_unit *unit = parser->unit;
  if (HAS(operand, hidden) || (HAS(operand, optional) && (parser->skips_vcc || !at_vcc(lexer))))
    return ABSENT;
  parser->took_vcc |= HAS(operand, optional);
  if (HAS(operand, may_be_off) && wf_gcn_parse_off(parser, operand) == PARSED) return PARSED;
  if (lexer->kind == TOKEN_END) return ABSENT;
  source from;
  if (!read_source(parser, operand, &from)) return FAILED;
  unsigned code = from.reg.code, width = from.reg.width ? from.reg.width : operand->width;
  wf_reason why = from.is_register ? WF_NO_REASON : place_number(parser, operand, &from, &code);
  if (why.code) return refuse(parser, from.start, why);
  uint32_t class = wf_gcn_class(mode_of(unit), code, width);
  if (!(class & operand->accepts))
    return parsed_if(wf_lex_fail_with(lexer, from.start, WF_REASON(operand_class, ""), class_text(class),
                                      " is not allowed here"));
  parser->widths[operand - operands_of(unit)] = (uint8_t)width;
  if (operand->sizer == SIZER_fixed && width != operand->width)
    return parsed_if(wf_gcn_wrong_width(parser, from.start, operand->width, ""));
  if ((why = place_half(parser, operand, &from.reg, &code)).code ||
      (why = place_code(parser, operand, code)).code || (why = place_modifiers(parser, operand, &from)).code)
    return refuse(parser, from.start, why);
  return PARSED;
}

char *wf_gcn_print_constant(char *at, const wf_unit *unit, const gcn_operand *operand) {
  return wf_gcn_put_literal(at, unit, operand);
}

gcn_parsed wf_gcn_parse_constant(gcn_parser *parser, const gcn_operand *operand) {
  if (parser->lexer.kind == TOKEN_END) return ABSENT;
  source from;
  if (!read_source(parser, operand, &from)) return FAILED;
  unsigned code = 0;
  wf_reason why = from.is_register ? WF_REASON(expected_number, "expected a number")
                                   : place_number(parser, operand, &from, &code);
  if (!why.code) why = place_modifiers(parser, operand, &from);
  return why.code ? refuse(parser, from.start, why) : PARSED;
}

char *wf_gcn_print_off(char *at, const wf_unit *unit, const gcn_operand *operand) {
  (void)unit, (void)operand;
  return PUT(at, "off");
}

gcn_parsed wf_gcn_parse_off(gcn_parser *parser, const gcn_operand *operand) {
  bool is_null = operand->accepts == CLASS(null) && WF_LEX_IS(&parser->lexer, "null");
  if (!WF_LEX_IS(&parser->lexer, "off") && !is_null) return ABSENT;
  wf_lex_next(&parser->lexer);
  return PARSED;
}

char *wf_gcn_print_second(char *at, const wf_unit *unit, const gcn_operand *operand) {
  (void)operand;
  return put_name(PUT(at, ":: "), variant_of(unit)->second);
}

gcn_parsed wf_gcn_parse_second(gcn_parser *parser, const gcn_operand *operand) {
  (void)operand;
  wf_lexer *lexer = &parser->lexer;
  if (lexer->kind != ':' || lexer->start + 1 == lexer->end || lexer->start[1] != ':')
    return refuse(parser, lexer->start, WF_REASON(expected_second, "expected '::' and a second operation"));
  wf_lex_from(lexer, lexer->start + 2);
  gcn_suffix suffix = GCN_SUFFIX_COUNT;
  gcn_name name = wf_gcn_mnemonic_named(mode_of(parser->unit), lexer, &suffix);
  if (name != variant_of(parser->unit)->second)
    return refuse(parser, lexer->start,
                  WF_REASON(unknown_second, "this cannot be the second half of a dual here"));
  wf_lex_next(lexer);
  return PARSED;
}
