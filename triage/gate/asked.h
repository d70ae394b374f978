// Which cases an earlier sweep has asked. The sweep is made again, and each part of it counts only if it
// still has the digest that was stored.
#ifndef WF_ASKED_H
#define WF_ASKED_H

#include "triage/store/answers.h"

// Gives the extent to which each case was answered, in the sweep or outside it. A wrong answer does not count
// outside it.
void wf_look_up_extents(const wf_answers *answers, const wf_cases *list, wf_answer_extent *out);

// What a comparison of two sweeps could not settle.
typedef struct {
  size_t other_parts;  // that have another list of cases now
  const wf_part *mute; // one of those which was answered and now is not, or NULL
} wf_unmatched;

// Sends each case of the sweep that `before` has answered, and `now` has not, or less fully. The answer
// that goes with it is `unsupported`, or else `unrecorded`, since no run keeps its right answers.
wf_unmatched wf_find_lost_answers(const wf_answers *before, const wf_answers *now, wf_case_sink sink);

// Whether the case's opcode has had a whole sweep, to at least this depth, in the case's mode.
bool wf_was_swept(const wf_answers *answers, const wf_case *one, wf_depth depth);

#endif
