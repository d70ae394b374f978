// What the readers of dumps share: a code object that is built up from numbers.
#ifndef WF_DUMP_BUILDER_H
#define WF_DUMP_BUILDER_H

#include "oracles/cases/case.h"
#include "oracles/code/containers/containers.h"

typedef struct {
  const wf_machine *machine; // NULL unless the text names one
  unsigned wave_size;        // or 0
  wf_section *sections;
  size_t section_count;
  wf_arena arena;
  // The section in hand.
  const char *name; // NULL for .text
  uint64_t address;
  wf_buffer bytes;
  wf_symbol *symbols;
  size_t symbol_count;
} wf_dump;

void wf_dump_add_number(wf_dump *dump, uint64_t number, size_t size);
void wf_dump_add_symbol(wf_dump *dump, wf_span name);
void wf_dump_end_section(wf_dump *dump);

// Returns whether the dump has any code, which `visitor` gets unless it is NULL. The dump is then empty
// again.
bool wf_dump_finish(wf_dump *dump, const wf_object_visitor *visitor);

// A base of 0 reads an integer of C or C++, with any suffix.
bool wf_dump_read_number(wf_span word, int base, uint64_t *out);

// ---- listings.c: each returns false if the text is no such listing ----

bool wf_read_objdump(wf_span text, wf_object_visitor visitor);
bool wf_read_shader_dump(wf_span text, wf_object_visitor visitor);

// ---- arrays.c: returns as wf_read_dump does ----

// Each array of integers is a section. The text may also be nothing but hexadecimal numbers.
const char *wf_read_arrays(wf_span text, wf_object_visitor visitor);

#endif
