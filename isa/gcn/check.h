// Whether fields make an instruction: the step that the decoder and the assembler share. What most
// instructions need is inline, and check.c has the rest.
#ifndef WF_GCN_CHECK_H
#define WF_GCN_CHECK_H

#include "isa/gcn/syntax.h"

bool wf_gcn_check_operand(wf_unit *unit, const gcn_operand *operand);

// Checks each of these operands alone and finds the size of the literal. `marks` is the sum of those of the
// operands that need no check. Returns false if one names nothing.
static inline bool check_operands(wf_unit *unit, const gcn_shape *shape, uint32_t operands, uint32_t marks) {
  const gcn_operand *first = &wf_gcn_operands[shape->operands];
  for (uint32_t rest = operands; rest; rest &= rest - 1) {
    const gcn_operand *operand = first + __builtin_ctz(rest);
    uint32_t own = operand->direct
                       ? direct_of(directs_of(unit), unit, operand)->marks & gcn_marks_for(operand)
                       : GCN_UNKNOWN;
    if (own & (GCN_REFUSALS | GCN_LITERAL)) {
      own = HAS(operand, bus) || operand->syntax == SYNTAX_constant ? GCN_ON_BUS : 0;
      if (!wf_gcn_check_operand(unit, operand)) {
        unit->gcn.culprit = (uint8_t)(operand - first);
        return false;
      }
    }
    marks += own;
  }
  unit->gcn.bus_reads = (uint8_t)(marks % GCN_LITERAL / GCN_ON_BUS);
  unit->size = (size_t)shape->size + unit->gcn.literal_size;
  return true;
}

// The assembler prefers the short encoding of a dual, and no spelling asks for the long one.
static inline bool has_shorter_twin(const wf_unit *unit, const gcn_shape *shape) {
  return shape->traits[TRAIT_x_short] && shape->traits[TRAIT_y_short] && !FIELD(unit, neg) &&
         (FIELD(unit, vdst) ^ FIELD(unit, vdsty)) & 1;
}

// The rest of the check, once the literal is there.
static inline wf_outcome check_whole(wf_unit *unit, const gcn_shape *shape) {
  if (has_shorter_twin(unit, shape)) unit->gcn.inexpressible[0] |= shape->fixed[0];
  if (unit->gcn.literal_size > (shape->has_plain_literal ? 4 : 0)) wf_gcn_check_literal(unit);
  uint32_t rules = shape->rules;
  if (unit->gcn.bus_reads < 2) rules &= ~GCN_BIT(RULE_narrow_bus);
  if (unit->gcn.bus_reads < 2 + FEATURE(unit, two_scalars)) rules &= ~GCN_BIT(RULE_constant_bus);
  if (rules && !unit->gcn.rule) wf_gcn_check_rules(unit, rules);
  return unit->gcn.rule ? WF_ILLEGAL : WF_VALID;
}

#endif
