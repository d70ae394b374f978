// What the core makes of a case, whether or not it is an instruction.
#ifndef WF_STATE_H
#define WF_STATE_H

#include "oracles/cases/case.h"

#define WF_MOST_KERNEL_CODE ((size_t)1 << 26) // that the core assembles for a kernel case

// Its text lives for ever, and is empty where there is none.
typedef struct {
  wf_defect defect;    // WF_DEFECT_FORMAT if the case is like no instruction
  const char *kind;    // valid, illegal, truncated, undefined, overlong, unassigned, unknown or refused
  const char *reason;  // the rule that is broken, or the code of a refusal
  const char *culprit; // the field to blame
} wf_state;

// `nearest` gets the instruction that the case is, or is nearest to, unless it is like none. A refused
// statement has one only if it breaks a rule.
wf_state wf_state_of(const wf_case *one, wf_unit *nearest);

// Bytes in the state `unassigned` may have an opcode that exists, but not in that form, or not with a bit
// that it fixes, as ds_gws_init without gds. Returns its mnemonic, or NULL.
const char *wf_opcode_of_undefined(const wf_case *one);

// wave64, wave32+true16; or `-` for a GPU that the core does not know.
const char *wf_mode_name(const wf_machine *machine);

#endif
