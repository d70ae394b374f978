// State across instructions: gfx1250 has 1,024 VGPRs, and an operand has eight bits to name one. Two more
// bits for each kind of operand come from the MODE register, where an earlier instruction has put them.
#ifndef WF_VGPR_MSB_H
#define WF_VGPR_MSB_H

#include "isa/isa.h"

#ifdef __cplusplus
extern "C" {
#endif

// As s_set_vgpr_msb has them: two bits each for src0, src1, src2 and the destination, from the lowest on. A
// kernel and a function start with 0.
typedef uint8_t wf_vgpr_msbs;

bool wf_has_vgpr_msbs(const wf_target *target);

// The bits for the instruction that runs next. Those that a register's value decides are taken as 0.
wf_vgpr_msbs wf_vgpr_msbs_after(const wf_unit *unit, wf_vgpr_msbs before);

// Whether the next instruction in memory can run after this one.
bool wf_falls_through(const wf_unit *unit);

// wf_print, with the register that is meant in a comment after each that is written otherwise: `v4 /*v260*/`.
size_t wf_print_with_msbs(const wf_unit *unit, wf_vgpr_msbs msbs, char out[WF_MAX_TEXT]);

// wf_effects_of, with the VGPRs that are meant.
void wf_effects_with_msbs(const wf_unit *unit, wf_vgpr_msbs msbs, wf_effects *out);

#ifdef __cplusplus
}
#endif

#endif
