// The kinds of value that a field can hold: for coverage, and for carrying an operand to another field.
#include "isa/gcn/unit.h"

// The classes of the tables, and then the distinctions that only coverage makes.
enum {
  CLASS_inline_float = GCN_CLASS_COUNT,
  CLASS_named_sgpr,
  CLASS_high_half,
  CLASS_broken_tuple,
  CLASS_nothing
};

#define X(name) #name,
static const char *const class_names[] = {GCN_CLASSES(X) "inline_float", "named_sgpr", "high_half",
                                          "broken_tuple", "nothing"};
#undef X

uint32_t wf_gcn_pair_number(const wf_unit *unit) { return (uint32_t)(variant_of(unit) - wf_gcn_variants); }
uint32_t wf_gcn_shape_number(const wf_unit *unit) { return variant_of(unit)->shape; }

static uint8_t operand_class(const wf_unit *unit, const gcn_operand *operand) {
  if (direct_of(directs_of(unit), unit, operand)->marks & CLASS(vgpr)) return CLASS_vgpr;
  bool high = false;
  unsigned code = code_and_half(unit, operand, &high), width = width_of(unit, operand);
  uint32_t class = wf_gcn_class(mode_of(unit), code, width ? width : 1);
  if (!class) return wf_gcn_class(mode_of(unit), code, 1) ? CLASS_broken_tuple : CLASS_nothing;
  if (high) return CLASS_high_half;
  if (class == CLASS(inline) && code >= CODE_HALF) return CLASS_inline_float;
  if (class == CLASS(sgpr) && code > mode_of(unit)->last_sgpr) return CLASS_named_sgpr;
  return (uint8_t)__builtin_ctz(class);
}

size_t wf_gcn_points(const wf_unit *unit, wf_point *out) {
  uint32_t pair = wf_gcn_pair_number(unit);
  out[0] = (wf_point){pair, 0, unit->gcn.rule};
  if (unit->gcn.rule) return 1;
  uint8_t registers[GCN_SEATS] = {0}; // 1 + the class
  EACH_OPERAND(operand, unit)
  if (operand->syntax == SYNTAX_reg) registers[operand->seat] = (uint8_t)(1 + operand_class(unit, operand));
  const uint8_t *seats = wf_gcn_seats[shape_of(unit)->seats].of;
  const gcn_piece *piece = &wf_gcn_pieces[shape_of(unit)->pieces], *end = piece + shape_of(unit)->piece_count;
  uint8_t count = 1;
  for (; piece < end && count < WF_PLACES; count++) {
    uint32_t mask = 0;
    uint8_t field = piece->field, seat = seats[field];
    for (; piece < end && piece->field == field; piece++) mask |= piece->mask << piece->shift;
    out[count] = (wf_point){pair, count,
                            registers[seat] ? (uint8_t)(registers[seat] - 1)
                                            : wf_value_class(unit->gcn.field[seat], mask)};
  }
  return count;
}

static const gcn_operand *register_in(const wf_unit *unit, size_t index, uint32_t *mask) {
  gcn_field field = F_none;
  if (!wf_gcn_find_field(unit, index, &field, mask)) return NULL;
  EACH_OPERAND(operand, unit) if (operand->field == field && operand->syntax == SYNTAX_reg) return operand;
  return NULL;
}

bool wf_gcn_operand_get(const wf_unit *unit, size_t index, wf_operand *out) {
  uint32_t mask = 0;
  const gcn_operand *operand = register_in(unit, index, &mask);
  if (operand)
    *out = (wf_operand){(value_of(unit, operand) << operand->scale) + operand->bias,
                        class_names[operand_class(unit, operand)]};
  return operand;
}

bool wf_gcn_operand_value(const wf_unit *unit, size_t index, uint32_t code, uint64_t *out) {
  uint32_t mask = 0;
  const gcn_operand *operand = register_in(unit, index, &mask);
  if (!operand || code < operand->bias || (code - operand->bias) & low_bits(operand->scale)) return false;
  *out = (uint64_t)((code - operand->bias) >> operand->scale) << operand->low;
  return !(*out & ~(uint64_t)mask);
}
