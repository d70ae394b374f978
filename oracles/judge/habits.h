// What a decoder does for instructions in general. It is asked the plain example of each opcode, once, so
// that the verdict on one case does not depend on which others a run has.
#ifndef WF_HABITS_H
#define WF_HABITS_H

#include "oracles/subjects/subject.h"

typedef enum {
  WF_GIVES_TEXT, // fields count as text
  WF_GIVES_MNEMONIC,
  WF_GIVES_EFFECTS,
  WF_GIVES_LITERAL_APART, // as `literal=N`, where only a source reads it
} wf_habit;

// Whether the subject does this for any instruction of the machine.
bool wf_has_habit(wf_subject *subject, const wf_machine *machine, wf_habit habit);

// Whether `name` is merely the subject's name for the unit's opcode, as v_cmp_lg_i32 may be for v_cmp_ne_i32:
// it gives that name to no other opcode of the format, and no GPU has another instruction of that name.
bool wf_is_renaming(wf_subject *subject, const wf_machine *machine, const wf_unit *unit, wf_span name);

#endif
