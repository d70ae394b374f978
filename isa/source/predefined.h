// The symbols that LLVM's assembler defines before it reads a file.
#ifndef WF_PREDEFINED_H
#define WF_PREDEFINED_H

#include "isa/isa.h"

typedef enum { WF_MAJOR, WF_MINOR, WF_STEPPING } wf_version_part;

// gfx90a has the version 9.0.10. A generic GPU has the version that LLVM gives it.
unsigned wf_gpu_version(const wf_gpu *gpu, wf_version_part part);

typedef struct {
  const char *name;
  wf_version_part part;
} wf_predefined_symbol;

// The symbols that hold a part of the GPU's version. Returns how many there are.
size_t wf_version_symbols(const wf_predefined_symbol **out);

#endif
