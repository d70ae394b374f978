// Says how two instructions differ, down to the field.
#ifndef WF_DIFFERENCE_H
#define WF_DIFFERENCE_H

#include "isa/isa.h"
#include "oracles/base/memory.h"

// Adds the names of what differs to `names`, and the same with bits and values to `details`.
// Returns true if `given` differs only by leaving fields at their defaults.
bool wf_describe_difference(const wf_unit *right, const wf_unit *given, wf_buffer *names, wf_buffer *details);

#endif
