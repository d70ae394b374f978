#include "isa/gcn/vgpr_msb.h"

#include "isa/gcn/syntax.h"
#include "isa/text/register_names.h"

enum { SLOT_src0, SLOT_src1, SLOT_src2, SLOT_dst, NO_SLOT };
enum { HW_REG_MODE = 1, FIRST_MODE_BIT = 12 };

#define LONGEST_TEXT 512 // of an instruction of these GPUs

bool wf_has_vgpr_msbs(const wf_target *target) {
  return wf_meaning(target, "s_set_vgpr_msb", strlen("s_set_vgpr_msb"));
}

static bool is_named(const wf_unit *unit, const char *mnemonic) {
  return !strcmp(wf_mnemonic(unit), mnemonic);
}

// MODE has the destination's bits first.
wf_vgpr_msbs wf_vgpr_msbs_after(const wf_unit *unit, wf_vgpr_msbs before) {
  if (strncmp(wf_mnemonic(unit), "s_set", strlen("s_set")) != 0) return before;
  uint32_t simm16 = FIELD(unit, simm16), offset = simm16 >> 6 & 31, size = (simm16 >> 11) + 1;
  if (is_named(unit, "s_set_vgpr_msb")) return (wf_vgpr_msbs)simm16;
  bool is_constant = is_named(unit, "s_setreg_imm32_b32");
  if (!(is_constant || is_named(unit, "s_setreg_b32")) || (simm16 & 63) != HW_REG_MODE) return before;
  if (is_constant && ((const gcn_mode *)unit->target.tables)->features & GCN_BIT(FEATURE_setreg_msbs))
    offset = 0, size = 32;
  uint32_t written = low_bits(size) << offset, value = is_constant ? FIELD(unit, imm32) << offset : 0;
  uint32_t mode = (uint32_t)(uint8_t)(before << 2 | before >> 6) << FIRST_MODE_BIT;
  uint8_t bits = (uint8_t)(((mode & ~written) | (value & written)) >> FIRST_MODE_BIT);
  return (wf_vgpr_msbs)(bits >> 2 | bits << 6);
}

bool wf_falls_through(const wf_unit *unit) {
  wf_flow flow = wf_flow_of(unit);
  return flow != WF_FLOW_JUMP && flow != WF_FLOW_INDIRECT && flow != WF_FLOW_END;
}

// A constant between the sources, as in v_fmamk_f32, makes the second VGPR the third source.
static unsigned slot_of(const wf_unit *unit, const gcn_operand *operand, bool follows_constant) {
  switch (operand->field) {
  case F_src0:
  case F_vsrc0:
  case F_srcy0:
  case F_addr:
  case F_vaddr: return SLOT_src0;
  case F_src1:
  case F_vsrc1:
  case F_vsrcy1: return follows_constant ? SLOT_src2 : SLOT_src1;
  case F_data0: return SLOT_src1;
  case F_src2:
  case F_vsrc2:
  case F_vsrcy2:
  case F_data1: return SLOT_src2;
  case F_vdst:
  case F_vdsty: return SLOT_dst;
  case F_vdata: return stored_at(unit, F_srsrc) == F_none ? SLOT_src1 : SLOT_dst; // a buffer has no vdst
  default: return NO_SLOT;
  }
}

unsigned wf_gcn_vgpr_base(const wf_unit *unit, const gcn_operand *operand, wf_vgpr_msbs msbs) {
  bool follows_constant = operand > operands_of(unit) && operand[-1].syntax == SYNTAX_constant;
  return (msbs >> 2 * slot_of(unit, operand, follows_constant) & 3U) << 8;
}

static bool prints_vgpr(const wf_unit *unit, const gcn_operand *operand) {
  return operand->syntax == SYNTAX_reg && !HAS(operand, hidden) && code_of(unit, operand) >= CODE_VGPR &&
         width_of(unit, operand);
}

static char *put_meant(char *at, const wf_register_name *name, unsigned base) {
  at = wf_gcn_put_vgprs(PUT(at, " /*"), base + name->first, name->last - name->first + 1);
  if (name->first == name->last) at = wf_put(at, name->half, (size_t)(name->end - name->half));
  return PUT(at, "*/");
}

// The VGPRs in the text are the operands that print one, in the same order.
size_t wf_print_with_msbs(const wf_unit *unit, wf_vgpr_msbs msbs, char out[WF_MAX_TEXT]) {
  size_t length = wf_print(unit, out);
  char text[LONGEST_TEXT], *at = out;
  if (!msbs || length > sizeof text) return length;
  const char *copied = memcpy(text, out, length);
  wf_lexer lexer;
  wf_lex_start(&lexer, text, length, NULL);
  EACH_OPERAND(operand, unit) {
    wf_register_name name = {0};
    while (prints_vgpr(unit, operand) && name.file != 'v' && wf_next_register_name(&lexer, &name)) continue;
    unsigned base = name.file == 'v' ? wf_gcn_vgpr_base(unit, operand, msbs) : 0;
    if (base) at = put_meant(wf_put(at, copied, (size_t)(name.end - copied)), &name, base), copied = name.end;
  }
  at = wf_put(at, copied, (size_t)(text + length - copied));
  *at = 0;
  return (size_t)(at - out);
}
