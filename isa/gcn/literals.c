// Spelling a literal so that it assembles to itself, and what it means where nothing does.
#include "isa/gcn/syntax.h"

#define HIGH_HALF 0xffff0000U

static bool is_halfword(const gcn_operand *operand) {
  return operand->constants == CONSTANTS_i16 || operand->constants == CONSTANTS_f16 || operand->constants == CONSTANTS_bf16;
}

static bool gives(const wf_unit *unit, const gcn_operand *operand, gcn_number number, uint64_t wanted) {
  unsigned code = 0;
  uint64_t literal = 0;
  return !wf_gcn_convert(unit, operand, number, &code, &literal) && literal == wanted &&
         code == (unit->gcn.literal_size == 8 ? CODE_LITERAL64 : CODE_LITERAL);
}

static uint64_t float_to_double(uint64_t bits) {
  float narrow = 0;
  memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
  memcpy(&bits, &(double){narrow}, sizeof bits);
  return bits;
}

// Tries spellings in the order of LLVM's preference, with the assembler's own conversion as the judge.
static bool spell(const wf_unit *unit, const gcn_operand *operand, uint64_t literal, gcn_number *out) {
  if (unit->gcn.literal_size == 8) {
    bool high_only = operand->constants == CONSTANTS_f64 && !(literal & UINT32_MAX);
    *out = (gcn_number){.bits = high_only ? literal >> 32 : literal};
    if (literal >> 32 && gives(unit, operand, *out, literal)) return true;
    *out = (gcn_number){.bits = literal, .forcing = FORCE_LITERAL64};
    return gives(unit, operand, *out, literal);
  }
  bool finite = (literal >> 23 & 0xff) != 0xff;
  for (unsigned attempt = 0; attempt < (is_halfword(operand) ? 4U + 2U * finite : 2U); attempt++) {
    *out = (gcn_number){.bits = literal, .is_float = attempt >= 4, .forcing = attempt % 2 ? FORCE_LITERAL : SHORTEST};
    if (attempt >= 2) out->bits = out->is_float ? float_to_double(literal) : (uint64_t)(int32_t)literal;
    if (gives(unit, operand, *out, literal)) return true;
  }
  return false;
}

// op_sel can point a 16-bit operand at the high half, and a mixed-precision one can take all 32 bits.
static bool needs_high_half(const wf_unit *unit, const gcn_operand *operand) {
  if (!is_halfword(operand)) return true;
  if (operand->syntax != SYNTAX_reg) return false;
  return source_bit(unit, F_op_sel, operand) || (TRAIT(unit, mixed) && !source_bit(unit, F_op_sel_hi, operand));
}

static bool all_can_spell(const wf_unit *unit, uint64_t literal) {
  gcn_number number;
  EACH_OPERAND(operand, unit) if (reads_literal(unit, operand) && !spell(unit, operand, literal, &number)) return false;
  return true;
}

void wf_gcn_check_literal(wf_unit *unit) {
  uint64_t literal = unit->gcn.literal;
  bool whole = unit->gcn.literal_size == 8, plain = !whole;
  EACH_OPERAND(operand, unit) {
    if (!reads_literal(unit, operand)) continue;
    whole |= needs_high_half(unit, operand);
    plain &= operand->constants == CONSTANTS_b32;
  }
  if (plain) return; // any 32 bits can be written
  if (!whole) wf_gcn_mark_literal(unit, literal & HIGH_HALF, unit->gcn.ignored);
  if (whole && !all_can_spell(unit, literal)) wf_gcn_mark_literal(unit, UINT64_MAX, unit->gcn.inexpressible);
}

// A hexadecimal float, which needs no rounding.
static char *put_double(char *at, uint64_t bits) {
  if (bits >> 63) at = PUT(at, "-");
  if (!(bits << 1)) return PUT(at, "0.0");
  at = wf_put_digits(PUT(at, "0x1."), bits >> 28, 6);
  return wf_put_signed(PUT(at, "p"), (int64_t)(bits >> 52 & 0x7ff) - 1023);
}

char *wf_gcn_put_literal(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint64_t literal = unit->gcn.literal;
  if (is_halfword(operand) && literal & HIGH_HALF && !wf_inexpressible_bits(unit, NULL) && !all_can_spell(unit, literal))
    literal &= ~HIGH_HALF;
  gcn_number number;
  if (!spell(unit, operand, literal, &number)) return wf_put_hex(at, literal);
  if (number.forcing != SHORTEST) at = number.forcing == FORCE_LITERAL ? PUT(at, "lit(") : PUT(at, "lit64(");
  if (number.is_float)
    at = put_double(at, number.bits);
  else
    at = number.bits >> 63 && unit->gcn.literal_size == 4 ? wf_put_signed(at, (int64_t)number.bits) : wf_put_hex(at, number.bits);
  return number.forcing == SHORTEST ? at : PUT(at, ")");
}
