// Words for where a fault shows: its opcode, or what its opcodes and forms have in common.
#ifndef WF_PLACE_H
#define WF_PLACE_H

#include "triage/describe/reach.h"

// Such as `v_add_f32`, `v_add_f32 (SDWA)`, `DPP8`, `global_atomic_*`, `VOP2 instructions` or `v_add_u16 and
// 44 more`. It is empty if the case is like no instruction, and lives for ever.
const char *wf_place_of(const wf_reach *reach, const wf_properties *example);

#endif
