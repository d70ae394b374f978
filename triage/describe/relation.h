// One wrong value can be explained in many ways: 5 for 13 is a constant, a lost bit, or 8 too few.
#ifndef WF_RELATION_H
#define WF_RELATION_H

#include "triage/describe/axis.h"

// The symptom that explains the example's wrong value, and those of the most trials on its axes.
wf_symptom wf_best_relation(const wf_example_case *example, const wf_axis *axes, size_t count);

#endif
