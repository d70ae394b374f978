// Compares the sections that are not code. A reply may give a digest of one in place of its bytes.
#ifndef WF_OBJECT_DATA_H
#define WF_OBJECT_DATA_H

#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

// Where one object has a digest of a section, gives the other one too. This comes before any byte is blanked.
void wf_match_digests(wf_object *right, wf_object *given);

void wf_compare_data(const wf_object *right, const wf_object *given, wf_step step, wf_breaches *out);

#endif
