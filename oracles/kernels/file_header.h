// The header of a code object's ELF file.
#ifndef WF_FILE_HEADER_H
#define WF_FILE_HEADER_H

#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

// The e_flags for this ABI version, which may be WF_UNKNOWN_OFFSET for the newest. `target` is the text of
// .amdgcn_target, or NULL. Returns WF_UNKNOWN_OFFSET if releases differ.
uint64_t wf_elf_flags(const wf_machine *machine, uint64_t abi_version, const char *target);

void wf_compare_file_headers(const wf_machine *machine, const wf_object *right, const wf_object *given,
                             wf_step step, wf_breaches *out);

#endif
