// The sentence that tells people what a finding is.
#ifndef WF_TITLE_H
#define WF_TITLE_H

#include "triage/describe/reach.h"

// Such as "assembler drops sc1 in global_atomic_*". It is plain ASCII, and lives for ever.
const char *wf_title(const wf_reach *reach, const wf_trial *example);

// A sentence as a title, which lives for ever.
const char *wf_fit_title(wf_span sentence);

#endif
