// The reply of a tool that reads descriptors, such as `kernarg_size=8 priority=1`, against the expected one.
#ifndef WF_DESCRIPTOR_FIELDS_H
#define WF_DESCRIPTOR_FIELDS_H

#include "oracles/kernels/breach.h"

// Adds a breach for each field of the descriptor `bytes` that the answer has wrong, leaves out or invents.
void wf_compare_descriptor_fields(wf_span bytes, wf_span expected, wf_span answer, wf_breaches *out);

// Whether the answer has any of the expected fields.
bool wf_gives_descriptor_field(wf_span expected, wf_span answer);

#endif
