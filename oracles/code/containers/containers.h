// Code in files: ELF code objects, and the bundles, offload binaries, host files and archives that hold them.
#ifndef WF_CONTAINERS_H
#define WF_CONTAINERS_H

#include "isa/isa.h"
#include "oracles/base/names.h"

typedef struct {
  const char *name;
  size_t offset;      // in its section
  unsigned wave_size; // 32 or 64 for a kernel that says so, otherwise 0
  size_t header_size; // of the amd_kernel_code_t or the descriptor that it starts with, or 0
  const char *kernel; // whose descriptor that is; otherwise NULL
} wf_symbol;

typedef struct {
  size_t offset;
  unsigned type;      // as ELF numbers it
  const char *symbol; // may be empty
  bool is_defined;    // in this object's code
  int64_t addend;     // 0 where the code itself holds it
} wf_section_relocation;

typedef struct {
  const char *kernel;
  const uint8_t *bytes;
} wf_object_descriptor;

typedef struct {
  const char *name;
  uint64_t address;
  wf_span bytes;
  const wf_symbol *symbols; // in the order of their offsets
  size_t symbol_count;
  const wf_section_relocation *relocations; // in the same order
  size_t relocation_count;
} wf_section;

// Offsets in a section. No instruction runs across a symbol, and a kernel's header is no code.
typedef struct {
  size_t start, code, end;
} wf_extent;

// The bytes between symbol `next` - 1 and symbol `next`. `next` may be 0, or the number of symbols.
static inline wf_extent wf_extent_before(const wf_section *section, size_t next) {
  size_t start = next ? section->symbols[next - 1].offset : 0,
         code = start + (next ? section->symbols[next - 1].header_size : 0),
         end = next < section->symbol_count ? section->symbols[next].offset : section->bytes.size;
  return (wf_extent){start, code < end ? code : end, end};
}

typedef struct {
  const wf_gpu *gpu;          // NULL if the core does not know it, or the file names none
  char id[64];                // gfx90a:xnack+
  unsigned wave_size;         // of its first kernel, or 0
  const wf_section *sections; // the executable ones
  size_t section_count;
  const wf_object_descriptor *descriptors; // those outside the executable sections
  size_t descriptor_count;
} wf_code_object;

// The object is good only during the call.
typedef struct {
  void (*visit)(void *context, const wf_code_object *object);
  void *context;
  wf_names *left_out; // gets a phrase for each part of the file that may be code but is not read; may be NULL
} wf_object_visitor;

void wf_leave_out(wf_object_visitor visitor, const char *format, ...) WF_PRINTF(2, 3);
void wf_put_left_out(wf_buffer *out, const wf_names *left_out); // a line for each

// Whether the file starts as one of those kinds does.
bool wf_is_container(wf_span file);

// Returns NULL, or what is wrong with the file.
const char *wf_each_code_object(wf_span file, wf_object_visitor visitor);

// The mode of a GPU with this wave size, or with `otherwise`'s if the size is 0 or not one that it has.
wf_target wf_with_wave_size(const wf_target *otherwise, unsigned wave_size);

#endif
