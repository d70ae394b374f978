// Cases that differ from a given one in one thing.
#ifndef WF_NEAR_CASES_H
#define WF_NEAR_CASES_H

#include "oracles/cases/case.h"

// Each has another value in one field or one number, lacks one modifier, or has another opcode. They have the
// verb and the machine of `one`, and need not be valid. Those that come early differ in different things.
wf_cases wf_near_cases(const wf_case *one);

#endif
