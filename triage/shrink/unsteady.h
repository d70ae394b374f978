// A subject that keeps state can give a wrong answer that its case alone does not cause.
#ifndef WF_UNSTEADY_H
#define WF_UNSTEADY_H

#include "triage/shrink/trials.h"

// Whether a case has a difference of this kind when it is the first that a new child is asked.
bool wf_repeats_alone(wf_trials *trials, const wf_case *one, wf_verdict kind);

// The fewest of the cases before cases[index] that it needs, as rows; or NULL if even all of them do not do.
const char *wf_find_earlier(wf_trials *trials, const wf_case *cases, size_t index, wf_verdict kind);

#endif
