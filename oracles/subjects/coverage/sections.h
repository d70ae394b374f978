// The sections of an instrumented program or library, by name.
#ifndef WF_SECTIONS_H
#define WF_SECTIONS_H

#include <gelf.h>

#include "oracles/base/memory.h"

typedef struct {
  uint64_t address, size;
  wf_span bytes; // good until the file is closed
} wf_elf_section;

// Returns NULL if the file cannot be read. elf_end closes it.
Elf *wf_map_elf(const char *path);

// All zeros if there is none, or if `file` is NULL or no ELF file.
wf_elf_section wf_section_named(Elf *file, const char *name);

#endif
