// Kernel cases, answered by llvm-mc and by the llvm-objdump and llc that lie beside it.
#ifndef WF_KERNEL_TOOLS_H
#define WF_KERNEL_TOOLS_H

#include "oracles/base/fork_server.h"
#include "oracles/subjects/subject.h"

// All zeros but for the first two members is one that has run nothing yet.
typedef struct {
  const char *llvm_mc;
  struct wf_subject_coverage *coverage; // NULL unless llvm-mc is instrumented
  char *objdump, *llc;                  // NULL where there is none
  wf_fork_server assembler, lister;
  int object; // the file in memory that the tools write and read
} wf_kernel_tools;

// The program of this name beside an llvm-mc, with the same number after it; or NULL. The caller frees it.
char *wf_find_beside(const char *llvm_mc, const char *name);

// `features` are those of the case's machine, as this LLVM spells them.
wf_answer wf_llvm_answer_kernel(wf_kernel_tools *tools, wf_limits limits, const wf_case *one,
                                const char *features, wf_arena *arena);

void wf_kernel_tools_close(wf_kernel_tools *tools);

#endif
