// The code that two builds of llc generate for one program, compared instruction by instruction.
#ifndef WF_CODE_CHANGES_H
#define WF_CODE_CHANGES_H

#include "oracles/subjects/llvm/compiler.h"
#include "triage/diff/changes.h"

// Adds to the list what differs between two compilations of the program `name`. Two instructions are compared
// if the filter's patterns allow either; `--only kernels` allows every instruction. The program and its GPU
// count as compared only if some instruction was, or if the two builds end differently.
void wf_compare_code(wf_changes *list, const wf_filter *filter, const wf_machine *machine, const char *name,
                     const wf_compilation *old, const wf_compilation *new);

#endif
