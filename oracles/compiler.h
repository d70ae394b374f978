// llc as a witness: it prints the text and the bytes of the code that it generates.
#ifndef WF_COMPILER_H
#define WF_COMPILER_H

#include "oracles/subject.h"

typedef struct {
  wf_span function, text, bytes; // bits that wait for a fixup are 0
} wf_compiled;

typedef struct {
  wf_answer outcome; // ok, or why there is no code
  wf_compiled *instructions;
  size_t count;
  wf_arena arena;
} wf_compilation;

// The llc beside a subject's llvm-mc, which the caller frees; or NULL.
char *wf_find_llc(const wf_subject *subject);

bool wf_llc_knows(const char *llc, const wf_machine *machine);

// `source` is LLVM IR.
wf_compilation wf_compile(const char *llc, const wf_machine *machine, wf_span source);
void wf_compilation_free(wf_compilation *compilation);

#endif
