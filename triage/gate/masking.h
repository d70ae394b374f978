// A wrong answer can get worse and keep its differences, since some faults keep the judge from comparing the
// rest.
#ifndef WF_MASKING_H
#define WF_MASKING_H

#include "triage/store/rows.h"

// Whether a fault masks a part of today's answer that has become worse: a byte or a word that is neither
// right nor as it was. `now` must have its expected answer.
bool wf_masks_new_fault(const wf_answer *before, const wf_judgement *now, wf_verb verb);

// Whether an answer is worse than each accepted one in a way that none of its differences shows: it has lost
// a key of effects, or has a new fault behind one that masks it.
bool wf_is_worse_unseen(const wf_answer_row *accepted, const wf_answer_row *now);

#endif
