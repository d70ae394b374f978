// Telling whether a run of llvm-mc has failed, and saying how. `coverage` is NULL unless it is instrumented.
#ifndef WF_LLVM_FAILURE_H
#define WF_LLVM_FAILURE_H

#include "oracles/base/process.h"
#include "oracles/subjects/coverage/subject_coverage.h"

// The start of a diagnostic about a line of the input.
#define WF_LLVM_PLACE "<stdin>:"

bool wf_llvm_has_ended_well(const wf_run *run, const wf_subject_coverage *coverage);

// The crash or hang of the last case that the run began.
wf_answer wf_llvm_failure(const wf_run *run, wf_subject_coverage *coverage, wf_arena *arena);

// The report that UBSan has made in the warm-up of a run, as a crash.
wf_answer wf_llvm_warm_up_failure(const wf_run *run, wf_subject_coverage *coverage, wf_arena *arena);

#endif
