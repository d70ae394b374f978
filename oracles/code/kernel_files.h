// The kernel cases in a file of assembly source or of LLVM IR.
#ifndef WF_KERNEL_FILES_H
#define WF_KERNEL_FILES_H

#include "oracles/cases/case.h"

bool wf_is_kernel_file(const char *path); // by its ending: .s or .ll

// Sends a case for each GPU and set of options that the file names, in its RUN lines or as its target. If it
// names no GPU, it is for `assumed`, which may be NULL. Returns NULL, or why it has no case.
const char *wf_read_kernel_file(const char *path, const wf_machine *assumed, wf_case_sink sink);

#endif
