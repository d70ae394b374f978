// Relocations: what an assembler leaves for a linker to fill in.
#ifndef WF_RELOCATION_H
#define WF_RELOCATION_H

#include "isa/isa.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *name;      // R_AMDGPU_REL32_LO
  const char *specifier; // rel32@lo, as in `table@rel32@lo`; NULL if none asks for it
  unsigned number;       // in an ELF file
  unsigned size;         // of what the linker writes, in bytes
  bool is_relative;      // to the place that it writes
} wf_relocation_type;

// Each returns NULL if there is no such type. A name may also be one of BFD's, as .reloc takes them, and a
// specifier may be in any case.
const wf_relocation_type *wf_relocation_at(size_t index);
const wf_relocation_type *wf_relocation_numbered(unsigned number);
const wf_relocation_type *wf_relocation_named(const char *name, size_t length);
const wf_relocation_type *wf_relocation_specified(const char *specifier, size_t length);

#define WF_ADDRESS_RELOCATION "R_AMDGPU_ABS32" // for a bare symbol that stands for its address
#define WF_UNKNOWN_OFFSET UINT64_MAX           // outside the code, after data whose size the core cannot tell

// Where a source has defined a symbol.
typedef enum { WF_NOT_DEFINED, WF_DEFINED_IN_CODE, WF_DEFINED_IN_DATA, WF_DEFINED_AS_NUMBER } wf_definition;

typedef struct wf_relocation {
  const wf_relocation_type *type;
  uint64_t offset;    // of the bytes to fill in
  const char *symbol; // within the text that was given, and so with no terminator
  size_t symbol_length;
  int64_t addend;
  unsigned place_size; // of the operand or the data, which may not be that of the type; 0 for a .reloc
  bool is_bare;        // it is for an operand that has neither a specifier nor a label to subtract
  // The rest is set only in a whole source, whose sections have numbers.
  bool is_entry; // of a kernel descriptor
  size_t section;
  wf_definition definition;
  bool is_label;         // the symbol is defined by `NAME:`
  size_t symbol_section; // in code or data
  uint64_t symbol_value; // its offset in that section, or the number
} wf_relocation;

// The relocation of an instruction for which wf_parse answers WF_NEEDS_RELOCATION, with its offset within the
// instruction. Returns false for any other text, and where no relocation can give the operand, as for `a *
// 2`. A symbol with no specifier counts from the literal, as a label does.
bool wf_needed_relocation(const wf_target *target, const char *text, size_t length, const wf_scope *scope,
                          wf_relocation *out);

#ifdef __cplusplus
}
#endif

#endif
