// Simpler spellings of a statement, for shrinking.
#ifndef WF_SIMPLER_TEXT_H
#define WF_SIMPLER_TEXT_H

#include "oracles/cases/case.h"

// Each word taken away, or replaced by that of the plain example or by the core's own spelling of it.
void wf_simpler_words(const wf_case *statement, wf_cases *out);

// The words that stay odd, with runs of their tokens taken away, or one token replaced by a usual one.
void wf_simpler_tokens(const wf_case *statement, wf_cases *out);

#endif
