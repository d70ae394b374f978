// llvm-reduce, with a function of ours for its test.
#ifndef WF_REDUCER_H
#define WF_REDUCER_H

#include "oracles/subjects/subject.h"

// Gives `has_fault` each program that llvm-reduce tries, until that ends or the deadline comes. It takes the
// llvm-reduce beside the subject's llvm-mc, or else the newest that is installed; without any, it does
// nothing.
void wf_reduce_program(const wf_subject *subject, wf_span program, double deadline,
                       bool (*has_fault)(void *context, wf_span program), void *context);

#endif
