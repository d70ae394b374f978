// The check of one operand, in full.
#include "isa/gcn/check.h"

uint32_t wf_gcn_class(const gcn_mode *mode, unsigned code, unsigned width) {
  if (code >= CODE_VGPR && code % 256 + width > 256 && !(mode->features & GCN_BIT(FEATURE_more_vgprs)))
    return 0;
  if (code >= CODE_VGPR) return code >= CODE_AGPR ? CLASS(agpr) : CLASS(vgpr);
  const gcn_scalar *scalar = scalar_of(mode, code, width);
  if (width <= 2 || scalar->classes & (CLASS(null) | CLASS(inline) | CLASS(literal))) return scalar->classes;
  if (runs_into_vcc(mode, code, width)) return CLASS(sgpr);
  unsigned last = code < mode->first_ttmp ? mode->last_sgpr : CODE_LAST_TTMP;
  return code + width - 1 <= last ? CLASS(sgpr) : 0;
}

static void need_literal(wf_unit *unit, const gcn_operand *operand, uint8_t size) {
  if (unit->gcn.literal_size && unit->gcn.literal_size != size) break_rule(unit, RULE_one_literal, operand);
  if (size > unit->gcn.literal_size) unit->gcn.literal_size = size;
}

// Whether a tuple of SGPRs runs past the last one only because it is not aligned, as s[105:106] does.
static bool overruns_by_misalignment(const gcn_mode *mode, unsigned code, unsigned width) {
  return code < CODE_VGPR && scalar_of(mode, code, 1)->classes == CLASS(sgpr) &&
         !scalar_of(mode, code, 1)->name &&
         wf_gcn_class(mode, code - code % (width > 2 ? 4 : width), width) == CLASS(sgpr);
}

bool wf_gcn_check_register(wf_unit *unit, const gcn_operand *operand, unsigned code, unsigned width) {
  uint32_t class = wf_gcn_class(mode_of(unit), code, width);
  if (!class && overruns_by_misalignment(mode_of(unit), code, width)) class = CLASS(sgpr);
  if (!(class & operand->accepts)) break_rule(unit, RULE_operand_class, operand);
  if (class & (CLASS(literal) | CLASS(literal64))) need_literal(unit, operand, code == CODE_LITERAL ? 4 : 8);
  if (class == CLASS(sgpr) && code % (width > 2 ? 4 : width)) break_rule(unit, RULE_sgpr_alignment, operand);
  if (code >= CODE_VGPR && code % 2 && (width > 1 || HAS(operand, even)) && FEATURE(unit, aligned_vgprs) &&
      !(TRAIT(unit, unaligned) && operand->field == F_vdst))
    break_rule(unit, RULE_vgpr_alignment, operand);
  return class != 0;
}

// Not inlined, so that the common kinds of operand do not pay for saving its registers.
__attribute__((noinline)) static bool check_reg(wf_unit *unit, const gcn_operand *operand) {
  unsigned width = width_of(unit, operand);
  if (!width) {
    wf_gcn_mark(unit, operand->field, value_of(unit, operand), unit->gcn.ignored);
    return true;
  }
  bool high = false;
  unsigned code = code_and_half(unit, operand, &high);
  if (high && !unit->target.true16 && TRAIT(unit, halves) != HALVES_IN_ANY_MODE)
    wf_gcn_mark(unit, operand->field, 128, unit->gcn.inexpressible);
  if (HAS(operand, inexpressible) && (!operand->initial || code == operand->initial))
    wf_gcn_mark(unit, operand->field, UINT32_MAX, unit->gcn.inexpressible);
  uint32_t marks = direct_at(mode_of(unit), code, width)->marks;
  if (!(marks & (GCN_UNKNOWN | GCN_LITERAL)) && marks & operand->accepts && !HAS(operand, even)) return true;
  return wf_gcn_check_register(unit, operand, code, width);
}

bool wf_gcn_check_operand(wf_unit *unit, const gcn_operand *operand) {
  switch ((gcn_syntax)operand->syntax) {
  case SYNTAX_reg: return check_reg(unit, operand);
  case SYNTAX_constant: need_literal(unit, operand, (uint8_t)(4 * operand->width)); return true;
  case SYNTAX_number: return wf_gcn_check_number(unit, operand);
  case SYNTAX_symbol:
    return HAS(operand, open) || wf_gcn_name_of(unit, operand->set, value_of(unit, operand));
  case SYNTAX_bits: return wf_gcn_check_bits(unit, operand);
  case SYNTAX_attribute: return wf_gcn_check_attribute(unit, operand);
  case SYNTAX_dpp_ctrl: return wf_gcn_check_dpp_ctrl(unit, operand);
  case SYNTAX_swizzle: return wf_gcn_check_swizzle(unit, operand);
  case SYNTAX_counters: return wf_gcn_check_counters(unit, operand);
  case SYNTAX_delay: return wf_gcn_check_delay(unit, operand);
  case SYNTAX_message: return wf_gcn_check_message(unit, operand);
  case SYNTAX_hint: return wf_gcn_check_hint(unit, operand);
  case SYNTAX_address: return wf_gcn_check_address(unit, operand);
  case SYNTAX_descriptor: return wf_gcn_check_descriptor(unit, operand);
  case SYNTAX_export: return wf_gcn_check_export(unit, operand);
  default: return true;
  }
}
