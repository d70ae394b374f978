// What tells people what a finding is. Each text is plain ASCII, and lives for ever.
#ifndef WF_TITLE_H
#define WF_TITLE_H

#include "triage/describe/reach.h"

#define WF_LONGEST_TITLE 120

// Such as "assembler drops 'sc1' in global_atomic_*". It quotes only words of the case and its answers.
// `back` is as in wf_finding.
const char *wf_title(const wf_reach *reach, const wf_trial *example, const wf_answer *back);

// A sentence as a title: what does not fit is cut off, between two words.
const char *wf_fit_title(wf_span sentence);

// Adds ` in FUNCTION` for a crash whose text has a stack.
void wf_put_crashing_function(wf_buffer *out, const wf_difference *death);

// ---- detail.c ----

// Sentences on what a title leaves out: how the value is wrong, when, and why the input is invalid.
const char *wf_detail(const wf_signature *signature, const wf_trial *example);

#endif
