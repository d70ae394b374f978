// Answers that are worked out here so that the common case need not ask at run time. None adds a fact:
// without any one of them, the core takes its general way to the same result.
#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

#define CLASS(name) ((uint16_t)GCN_BIT(CLASS_##name))
#define FLAG(name) GCN_BIT(FLAG_##name)

// Tuples that could be out of line or out of range are left to the general way, and so are literals.
static uint16_t harmless_class(const gcn_mode *mode, const gcn_scalar *scalar, unsigned code,
                               unsigned width) {
  if (!scalar) {
    bool is_odd = code % 2 && width > 1 && mode->features & GCN_BIT(FEATURE_aligned_vgprs);
    return code + width > CODE_AGPR || is_odd ? 0 : CLASS(vgpr);
  }
  if (width > 2) return code % 4 || code + width - 1 > mode->last_sgpr ? 0 : CLASS(sgpr);
  if (scalar->classes == CLASS(sgpr) && code % width) return 0;
  return scalar->classes & (uint16_t) ~(CLASS(literal) | CLASS(literal64));
}

static gcn_direct describe(const gcn_mode *mode, unsigned code, unsigned width) {
  const gcn_scalar *scalars = (const gcn_scalar *)(void *)made.scalars.items + mode->scalars,
                   *scalar = code < CODE_VGPR ? &scalars[(width > 1 ? CODE_VGPR : 0) + code] : NULL;
  gcn_direct out = {.classes = harmless_class(mode, scalar, code, width)};
  if (!out.classes) return out;
  out.on_bus = !(out.classes & (CLASS(vgpr) | CLASS(inline)));
  char text[GCN_MAX_NAME] = "", file = scalar ? 's' : 'v';
  int length = 0;
  if (scalar && scalar->name)
    length = snprintf(text, sizeof text, "%s", made.names[scalar->name]);
  else if (!scalar || code <= mode->last_sgpr)
    length = snprintf(text, sizeof text, width > 1 ? "%c[%u:%u]" : "%c%u", file, code % 256,
                      code % 256 + width - 1);
  else if (code >= CODE_ZERO && code < CODE_MINUS_ONE)
    length = snprintf(text, sizeof text, "%u", code - CODE_ZERO);
  if (length > 0 && (size_t)length < sizeof out.text) memcpy(out.text, text, out.length = (uint8_t)length);
  return out;
}

void describe_directs(gcn_mode *mode) {
  gcn_direct *table = allocate(GCN_DIRECTS, sizeof *table);
  for (unsigned width = 1; width <= GCN_DIRECT_WIDTHS; width++)
    for (unsigned code = 0; code < CODE_AGPR; code++)
      table[gcn_direct_index(code, width)] = describe(mode, code, width);
  mode->directs = pool_add(&made.directs, table, GCN_DIRECTS);
  free(table);
}

static void mark_direct(gcn_operand *operand) {
  if (operand->syntax != SYNTAX_reg || operand->sizer != SIZER_fixed || operand->low ||
      operand->flags & (GCN_INDIRECT | FLAG(inexpressible) | FLAG(even)) || !operand->width ||
      operand->width > GCN_DIRECT_WIDTHS)
    return;
  uint64_t mask = (UINT64_C(1) << operand->bits) - 1;
  if ((mask << operand->scale) + operand->bias >= CODE_AGPR) return;
  operand->direct = (uint16_t)gcn_direct_index(operand->bias, operand->width);
  operand->direct_mask = (uint16_t)mask;
}

static bool is_always_valid(const gcn_operand *operand) {
  switch ((gcn_syntax)operand->syntax) {
  case SYNTAX_flag:
  case SYNTAX_off:
  case SYNTAX_second:
  case SYNTAX_carried:
  case SYNTAX_dpp8:
  case SYNTAX_old_bound_ctrl:
  case SYNTAX_branch:
  case SYNTAX_omod: return true;
  case SYNTAX_reg:
    return operand->direct && operand->width == 1 && operand->bias >= CODE_VGPR &&
           operand->accepts & CLASS(vgpr);
  case SYNTAX_number: return !(operand->flags & (FLAG(non_negative) | FLAG(wide)));
  case SYNTAX_bits: return !(operand->flags & FLAG(hidden));
  default: return false;
  }
}

static bool is_silent_at_zero(const gcn_operand *operand) {
  return !operand->initial && !(operand->flags & (FLAG(positional) | FLAG(always) | FLAG(required))) &&
         (operand->syntax == SYNTAX_flag || operand->syntax == SYNTAX_omod ||
          operand->syntax == SYNTAX_bits || operand->syntax == SYNTAX_number);
}

static bool may_read_unusual_literal(const gcn_operand *operand) {
  bool may_read =
      operand->syntax == SYNTAX_constant ||
      (operand->syntax == SYNTAX_reg && (operand->bias < CODE_VGPR || operand->flags & FLAG(scalar_bit)));
  return may_read && operand->constants != CONSTANTS_b32;
}

static void summarize(gcn_shape *shape) {
  const gcn_operand *operands = (const gcn_operand *)(void *)made.operands.items + shape->operands;
  const gcn_piece *pieces = (const gcn_piece *)(void *)made.pieces.items + shape->pieces;
  shape->has_plain_literal = true;
  for (unsigned i = 0; i < shape->operand_count; i++) {
    if (!is_always_valid(&operands[i])) shape->checked |= GCN_BIT(i);
    if (may_read_unusual_literal(&operands[i])) shape->has_plain_literal = false;
    if (is_silent_at_zero(&operands[i])) shape->silent |= GCN_BIT(i);
  }
  for (const gcn_piece *each = pieces; each < pieces + shape->piece_count; each++) {
    shape->has_fixed_field |= each->word < 2 && shape->fixed[each->word] >> each->low & each->mask;
    if (each == pieces || each[-1].field != each->field) shape->field_count++;
  }
}

void add_shortcuts(void) {
  gcn_operand *operands = (void *)made.operands.items;
  gcn_shape *shapes = (void *)made.shapes.items;
  gcn_variant *variants = (void *)made.variants.items;
  for (size_t i = 0; i < made.operands.count; i++) mark_direct(&operands[i]);
  for (size_t i = 0; i < made.shapes.count; i++) summarize(&shapes[i]);
  for (size_t i = 1; i < made.variants.count; i++) variants[i].fixed = shapes[variants[i].shape].fixed[0];
}
