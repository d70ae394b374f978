// The code that two builds of llc generate for one program, compared instruction by instruction.
#ifndef WF_CODE_CHANGES_H
#define WF_CODE_CHANGES_H

#include "oracles/subjects/llvm/compiler.h"
#include "triage/diff/changes.h"

// `name` is the program's. An instruction counts if the filter's patterns allow it on either side, or name
// the kernels, which a program is one of.
void wf_compare_code(wf_changes *list, const wf_filter *filter, const wf_machine *machine, const char *name,
                     const wf_compilation *old, const wf_compilation *new);

#endif
