// The numbered registers in the text of an instruction, as the core prints it.
#ifndef WF_REGISTER_NAMES_H
#define WF_REGISTER_NAMES_H

#include "isa/text/lexer.h"

typedef struct {
  char file; // v, s or a
  unsigned first, last;
  const char *half, *end; // `.l` or `.h` lies between these, or nothing
} wf_register_name;

// Steps to the next v4, s[2:3] or v1.h, and past it. Returns false at the end of the text.
bool wf_next_register_name(wf_lexer *lexer, wf_register_name *out);

#endif
