// A shorter file or program with the same fault.
#ifndef WF_SHRINK_KERNELS_H
#define WF_SHRINK_KERNELS_H

#include "triage/shrink/trials.h"

// The difference of the judgement that is about the same fault, whatever its values are; or NULL.
const wf_difference *wf_same_kernel_fault(const wf_judgement *judgement, const wf_difference *wanted);

// Takes out blocks, functions and lines, and gives a program to llvm-reduce if there is one. Leaves in
// `example` the shortest case that it has found before the trials were cut short, which lives in
// trials->scratch.
void wf_shrink_kernel(wf_trials *trials, const wf_difference *wanted, wf_trial *example);

#endif
