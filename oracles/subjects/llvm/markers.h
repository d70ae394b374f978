// LLVM's disassembler shows what it can of bytes that it knows to be wrong, and marks the wrong operand. Such
// an answer has the status `illegal`, whether it is live or recorded.
#ifndef WF_LLVM_MARKERS_H
#define WF_LLVM_MARKERS_H

#include "oracles/subjects/subject.h"

void wf_classify_llvm_answer(const wf_case *question, wf_answer *answer);

// From now on, that is done to each answer of a live LLVM.
void wf_classify_answers_of(wf_subject *llvm);

#endif
