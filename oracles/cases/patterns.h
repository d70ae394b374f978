// The patterns of --only and --skip. This needs only libc and the core, so the mutators can aim by it.
#ifndef WF_PATTERNS_H
#define WF_PATTERNS_H

#include "isa/isa.h"

#define WF_KERNELS "kernels" // takes the place of the format for each kernel case

// What a pattern can match. A name that is not known is empty, as the mnemonic of an unassigned opcode is.
typedef struct {
  const char *format, *mnemonic;
} wf_opcode_names;

static inline wf_opcode_names wf_names_of_opcode(const wf_unit *unit) {
  return (wf_opcode_names){wf_format(unit), wf_mnemonic(unit)};
}

// Whether one of the shell patterns, which have commas between them, matches the format or the mnemonic.
bool wf_patterns_match(const char *list, size_t length, wf_opcode_names names);

// Whether the opcode is among `only` and not among `skip`. A list that is NULL or empty is not looked at.
bool wf_patterns_allow_names(const char *only, const char *skip, wf_opcode_names names);

static inline bool wf_patterns_allow(const char *only, const char *skip, const wf_unit *unit) {
  return wf_patterns_allow_names(only, skip, wf_names_of_opcode(unit));
}

#endif
