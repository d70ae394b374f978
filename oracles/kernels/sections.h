// Which sections two objects are compared in, and the headers of those.
#ifndef WF_OBJECT_SECTIONS_H
#define WF_OBJECT_SECTIONS_H

#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

// Takes out of each object the data that the other need not list, and does not. Returns false if that is more
// than debug information.
bool wf_keep_common_sections(wf_object *right, wf_object *given);

void wf_compare_headers(const wf_object *right, const wf_object *given, wf_step step, wf_breaches *out);

#endif
