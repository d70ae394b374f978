// Expressions that a relocation can give: a symbol and a constant, perhaps less a label of this section.
#ifndef WF_RELOCATABLE_H
#define WF_RELOCATABLE_H

#include "isa/kernel/relocation.h"
#include "isa/text/lexer.h"

// The bytes that an expression stands for.
typedef struct {
  int64_t address; // in their section
  unsigned size;
  bool is_relative; // a symbol with no specifier counts from them
} wf_place;

// Reads an expression, and fills all of `out` but its offset. Returns false if it is not of that form.
bool wf_read_relocatable(wf_lexer *lexer, wf_place place, wf_relocation *out);

#endif
