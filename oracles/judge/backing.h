// Checks whether LLVM's recordings or AMD's tables support the core's answer.
#ifndef WF_BACKING_H
#define WF_BACKING_H

#include "oracles/judge/judge.h"

// Adds a sentence on the shipped recordings of each release, and one on AMD's tables. A third names the
// release that changed the answer, or says that only the core speaks. `recorded` is the subject of that name.
void wf_describe_backing(wf_subject *recorded, const wf_case *one, const wf_judgement *judgement,
                         wf_buffer *out);

// Whether a wrong answer shows with no reference at all. `back` is the subject's own answer in the other
// direction: about its first answer, or if that is not `ok`, about the expected one.
bool wf_contradicts_itself(const wf_case *one, const wf_answer *answer, const wf_answer *expected,
                           const wf_answer *back);

#endif
