// How a number becomes an inline constant or a literal, which depends on the operand's type.
#include "isa/gcn/syntax.h"

#define FLOAT_CONSTANTS (CODE_INVERSE_2PI - CODE_HALF + 1)

typedef struct {
  uint8_t size; // of a value, in bits
  uint8_t exponent_bits, fraction_bits;
  const uint64_t *floats; // the values of the codes from CODE_HALF on
} number_type;

static const uint64_t f16_floats[] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118};
static const uint64_t bf16_floats[] = {0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000,
                                       0xc000, 0x4080, 0xc080, 0x3e22};
static const uint64_t splat_floats[] = {0x38003800, 0xb800b800, 0x3c003c00, 0xbc00bc00, 0x40004000,
                                        0xc000c000, 0x44004400, 0xc400c400, 0x31183118};
static const uint64_t f32_floats[] = {0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000,
                                      0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983};
static const uint64_t f64_floats[] = {0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000,
                                      0xbff0000000000000, 0x4000000000000000, 0xc000000000000000,
                                      0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};

// A 16-bit integer operand gets the low half of a 32-bit constant.
static const number_type types[GCN_CONSTANTS_COUNT] = {
    [CONSTANTS_b32] = {32, 8, 23, f32_floats},       [CONSTANTS_i16] = {32, 8, 23, f32_floats},
    [CONSTANTS_f16] = {16, 5, 10, f16_floats},       [CONSTANTS_bf16] = {16, 8, 7, bf16_floats},
    [CONSTANTS_v2f16] = {32, 5, 10, f16_floats},     [CONSTANTS_v2bf16] = {32, 8, 7, bf16_floats},
    [CONSTANTS_splat16] = {32, 5, 10, splat_floats}, [CONSTANTS_i64] = {64, 11, 52, f64_floats},
    [CONSTANTS_f64] = {64, 11, 52, f64_floats},
};

static uint64_t all_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

// Whether it is a signed or an unsigned number of this many bits.
static bool fits(uint64_t value, unsigned bits) {
  return value <= all_bits(bits) || value >= ~all_bits(bits - 1);
}

// Rounds a double to the nearest even. Fails on overflow, and where a tiny value loses bits.
static bool narrow(uint64_t bits, unsigned exponent_bits, unsigned fraction_bits, uint64_t *out) {
  uint64_t sign = bits >> 63 << (exponent_bits + fraction_bits), infinity = all_bits(exponent_bits)
                                                                            << fraction_bits;
  int exponent = (int)(bits >> 52 & 0x7ff);
  *out = sign | (exponent == 0x7ff ? infinity : 0);
  if (exponent == 0x7ff || !(bits << 1)) return true;
  exponent += (int)all_bits(exponent_bits - 1) - 1023;
  unsigned dropped = 52 - fraction_bits + (exponent < 1 ? (unsigned)(1 - exponent) : 0);
  if (dropped > 53) return false;
  uint64_t significand = (bits & all_bits(52)) | UINT64_C(1) << 52;
  uint64_t kept = significand >> dropped, rest = significand & all_bits(dropped),
           half = UINT64_C(1) << (dropped - 1);
  kept += rest > half || (rest == half && kept & 1);
  uint64_t magnitude = kept + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction_bits);
  *out |= magnitude;
  return magnitude < infinity && (magnitude >> fraction_bits || !rest);
}

unsigned wf_gcn_inline_code(const wf_unit *unit, const gcn_operand *operand, uint64_t value) {
  const number_type *type = &types[operand->constants];
  if (value <= 64) return CODE_ZERO + (unsigned)value;
  uint64_t below = all_bits(type->size) - value;
  if (below < 16) return CODE_MINUS_ONE + (unsigned)below;
  if (value == type->floats[FLOAT_CONSTANTS - 1]) return FEATURE(unit, inverse_2pi) ? CODE_INVERSE_2PI : 0;
  for (unsigned i = 0; !(value & 0x7f) && i < FLOAT_CONSTANTS - 1; i++) // the others are powers of two
    if (type->floats[i] == value) return CODE_HALF + i;
  return 0;
}

bool wf_gcn_constant_bits(const wf_unit *unit, const gcn_operand *operand, unsigned code, uint64_t *out) {
  bool is_float = code >= CODE_HALF && code <= CODE_INVERSE_2PI,
       is_high_half = operand->constants == CONSTANTS_f64 && unit->gcn.literal_size == 4;
  *out = is_float ? types[operand->constants].floats[code - CODE_HALF]
                  : unit->gcn.literal << (is_high_half ? 32 : 0);
  return is_float || reads_literal(unit, operand);
}

static uint64_t fold(const gcn_number *number, uint64_t value, unsigned size) {
  uint64_t sign = UINT64_C(1) << (size - 1);
  return (number->abs ? value & ~sign : value) ^ (number->neg ? sign : 0);
}

static wf_reason convert_narrow(const gcn_operand *operand, gcn_number number, uint64_t *value) {
  const number_type *type = &types[operand->constants];
  bool halfword = type->size == 16 || operand->constants == CONSTANTS_i16;
  if (!number.is_float) {
    if (!fits(number.bits, halfword ? 16 : 32))
      return halfword ? WF_REASON(over_16_bits, "this does not fit in 16 bits")
                      : WF_REASON(over_32_bits, "this does not fit in 32 bits");
    bool keeps_sign = operand->syntax == SYNTAX_constant;
    *value = fold(&number, number.bits, type->size) & all_bits(keeps_sign ? 32 : type->size);
    return WF_NO_REASON;
  }
  uint64_t bits = fold(&number, number.bits, 64);
  if ((operand->constants == CONSTANTS_i16 && !narrow(bits, 5, 10, value)) ||
      !narrow(bits, type->exponent_bits, type->fraction_bits, value))
    return WF_REASON(float_range, "this is out of the range of the operand's type");
  // The hardware's bf16 constant is cut, not rounded, so its usual spelling has to be told apart.
  if (type->floats == bf16_floats && bits == 0x3fc45f306725feed) *value = bf16_floats[FLOAT_CONSTANTS - 1];
  return WF_NO_REASON;
}

// A 32-bit literal is the high half of a double, and the low half of an integer.
static wf_reason convert_wide(const wf_unit *unit, const gcn_operand *operand, gcn_number number,
                              unsigned *code, uint64_t *literal) {
  bool is_double = operand->constants == CONSTANTS_f64, always = operand->syntax == SYNTAX_constant;
  bool only_long = always || TRAIT(unit, long_constant),
       can_be_long = always || operand->accepts & CLASS(literal64);
  if (!number.is_float && (number.neg || number.abs))
    return WF_REASON(modified_integer, "neg and abs of an integer need the e64 form here");
  uint64_t value = fold(&number, number.bits, 64);
  if (number.forcing == SHORTEST && !always && (*code = wf_gcn_inline_code(unit, operand, value)))
    return WF_NO_REASON;
  if (!number.is_float && number.modified)
    return WF_REASON(modified_integer, "a 64-bit literal with neg or abs must be written as a float");
  if (number.is_float && !is_double)
    return WF_REASON(float_for_integer, "a float for a 64-bit integer must be an inline constant");
  bool is_short = !number.is_float && fits(value, 32);
  if (number.forcing == FORCE_LITERAL && !number.is_float && !is_short)
    return WF_REASON(over_32_bits, "this does not fit in 32 bits");
  if (number.forcing != SHORTEST && FEATURE(unit, long_literals)) {
    *code = number.forcing == FORCE_LITERAL64 || only_long ? CODE_LITERAL64 : CODE_LITERAL;
    if (number.forcing == FORCE_LITERAL && only_long)
      value = is_short ? value << 32 : value;
    else if (number.forcing == FORCE_LITERAL)
      value = number.is_float ? value >> 32 : value & UINT32_MAX;
    *literal = value;
    return WF_NO_REASON;
  }
  bool high_only = is_double && FEATURE(unit, long_literals) && !(value & UINT32_MAX);
  if (!number.is_float && !is_short && !can_be_long && !high_only)
    return WF_REASON(over_32_bits, "this does not fit in 32 bits");
  if (is_double && is_short) value <<= 32;
  if (number.forcing == SHORTEST && !always && (*code = wf_gcn_inline_code(unit, operand, value)))
    return WF_NO_REASON;
  bool is_long = can_be_long && (only_long || (is_double ? value & UINT32_MAX : value >> 31));
  *code = is_long ? CODE_LITERAL64 : CODE_LITERAL;
  *literal = is_long ? value : is_double ? value >> 32 : value & UINT32_MAX;
  return WF_NO_REASON;
}

wf_reason wf_gcn_convert(const wf_unit *unit, const gcn_operand *operand, gcn_number number, unsigned *code,
                         uint64_t *literal) {
  const number_type *type = &types[operand->constants];
  if (type->size == 64) return convert_wide(unit, operand, number, code, literal);
  if (number.forcing == FORCE_LITERAL64) return WF_REASON(no_literal64, "this operand has no 64-bit literal");
  wf_reason why = convert_narrow(operand, number, literal);
  if (why.code) return why;
  bool only_literal = (operand->accepts & (CLASS(inline) | CLASS(literal))) == CLASS(literal);
  *code = number.forcing == SHORTEST && operand->syntax != SYNTAX_constant && !only_literal
              ? wf_gcn_inline_code(unit, operand, *literal)
              : 0;
  if (!*code) *code = CODE_LITERAL;
  return WF_NO_REASON;
}

char *wf_gcn_put_inline(char *at, const gcn_operand *operand, unsigned code) {
  static const char *const floats[] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                       "-2.0", "4.0",  "-4.0", "0.15915494"};
  if (code < CODE_MINUS_ONE) return wf_put_decimal(at, code - CODE_ZERO);
  if (code < CODE_HALF) return wf_put_decimal(PUT(at, "-"), code - CODE_MINUS_ONE + 1);
  const number_type *type = &types[operand->constants];
  if (type->floats == splat_floats)
    return wf_put_hex(at, splat_floats[code - CODE_HALF]); // no float means this
  at = wf_put_text(at, floats[code - CODE_HALF]);
  return code == CODE_INVERSE_2PI && type->size == 64 ? PUT(at, "309189532") : at;
}
