// llc as a witness: it prints the text and the bytes of the code that it generates.
#ifndef WF_COMPILER_H
#define WF_COMPILER_H

#include "oracles/base/names.h"
#include "oracles/subjects/subject.h"

typedef struct {
  wf_span function, text, bytes; // bits that wait for a fixup are 0
} wf_compiled;

typedef struct {
  wf_answer outcome; // ok, or why there is no code
  wf_compiled *instructions;
  size_t count;
  wf_arena arena;
} wf_compilation;

static inline bool wf_is_ir(const char *path) {
  return strrchr(path, '.') && !strcmp(strrchr(path, '.'), ".ll");
}

// Adds the .ll files at or below a path; or if that is NULL, the shipped ones.
void wf_find_programs(const char *path, wf_names *out);

// A shipped program is for one family, and is named from the product's data on.
bool wf_program_suits(const char *path, const wf_gpu *gpu);
const char *wf_program_name(const char *path);

// The tool of this name, such as llc, beside a subject's llvm-mc; or NULL. The caller frees it.
char *wf_find_tool(const wf_subject *subject, const char *name);

bool wf_llc_knows(const char *llc, const wf_machine *machine);

// Sends each function of a compilation for R600 as a case of `dis`, with llc's text as its answer.
void wf_send_programs(const wf_compilation *code, const wf_machine *machine, wf_case_sink sink);

// `source` is LLVM IR.
wf_compilation wf_compile(const char *llc, const wf_machine *machine, wf_span source);
void wf_compilation_free(wf_compilation *compilation);

#endif
