#include "isa/kernel/section.h"

#include <string.h>

#define CODE (WF_ALLOC | WF_EXECINSTR)
#define WRITABLE (WF_ALLOC | WF_WRITE)

// The first that fits a name counts. One that ends with * stands for all that start so. One that ends with a
// dot is a stem, as `.text.` is of `.text` and `.text.k`.
static const struct usual_section {
  const char *name;
  uint64_t type, flags;
  wf_section_role role;
} usual_sections[] = {
    {".text.", WF_PROGBITS, CODE, WF_SECTION_OF_SOURCE},
    {".init", WF_PROGBITS, CODE, WF_SECTION_OF_SOURCE},
    {".fini", WF_PROGBITS, CODE, WF_SECTION_OF_SOURCE},
    {".rodata.cst*", WF_PROGBITS, WF_UNKNOWN_OFFSET, WF_SECTION_OF_SOURCE}, // LLVM alone merges these
    {".rodata.", WF_PROGBITS, WF_ALLOC, WF_SECTION_OF_SOURCE},
    {".rodata1", WF_PROGBITS, WF_ALLOC, WF_SECTION_OF_SOURCE},
    {".data.", WF_PROGBITS, WRITABLE, WF_SECTION_OF_SOURCE},
    {".data1", WF_PROGBITS, WRITABLE, WF_SECTION_OF_SOURCE},
    {".bss.", WF_NOBITS, WRITABLE, WF_SECTION_OF_SOURCE},
    {".tdata.", WF_PROGBITS, WRITABLE | WF_TLS, WF_SECTION_OF_SOURCE},
    {".tbss.", WF_NOBITS, WRITABLE | WF_TLS, WF_SECTION_OF_SOURCE},
    {".init_array.", WF_INIT_ARRAY, WRITABLE, WF_SECTION_OF_SOURCE},
    {".fini_array.", WF_FINI_ARRAY, WRITABLE, WF_SECTION_OF_SOURCE},
    {".preinit_array.", WF_PREINIT_ARRAY, WRITABLE, WF_SECTION_OF_SOURCE},
    {".gcc_except_table", WF_PROGBITS, WF_UNKNOWN_OFFSET, WF_SECTION_OF_SOURCE}, // and loads these
    {".llvm_stackmaps", WF_PROGBITS, WF_UNKNOWN_OFFSET, WF_SECTION_OF_SOURCE},
    {".llvm_faultmaps", WF_PROGBITS, WF_UNKNOWN_OFFSET, WF_SECTION_OF_SOURCE},
    {WF_NOTE_SECTION, WF_NOTE, WF_UNKNOWN_OFFSET, WF_SECTION_OF_METADATA},
    {".note*", WF_NOTE, 0, WF_SECTION_OF_SOURCE},
    {".eh_frame", WF_PROGBITS, WF_UNKNOWN_OFFSET, WF_SECTION_OF_METADATA},
    {".sframe", WF_UNKNOWN_OFFSET, WF_UNKNOWN_OFFSET, WF_SECTION_OF_METADATA},
    {".amdgpu.info", WF_PROGBITS, WF_UNKNOWN_OFFSET, WF_SECTION_OF_METADATA},
    {".debug*", WF_PROGBITS, 0, WF_SECTION_OF_DEBUG_INFO},
    {".comment", WF_PROGBITS, 0, WF_SECTION_OF_DEBUG_INFO},
    {".llvm_addrsig", WF_UNKNOWN_OFFSET, 0, WF_SECTION_OF_DEBUG_INFO},
    {".llvm.call-graph-profile", WF_UNKNOWN_OFFSET, 0, WF_SECTION_OF_DEBUG_INFO},
    {"*", WF_PROGBITS, 0, WF_SECTION_OF_SOURCE},
};

static bool fits(const char *pattern, const char *name, size_t length) {
  size_t size = strlen(pattern);
  bool is_stem = pattern[size - 1] == '.', is_start = pattern[size - 1] == '*';
  size -= is_stem || is_start;
  return length >= size && !memcmp(name, pattern, size) &&
         (length == size || is_start || (is_stem && name[size] == '.'));
}

static const struct usual_section *usual_section_of(const char *name, size_t length) {
  const struct usual_section *each = usual_sections;
  while (!fits(each->name, name, length)) each++;
  return each;
}

const char *wf_section_type_name(uint64_t type) {
  static const char *const names[] = {[WF_PROGBITS] = "progbits",     [WF_NOTE] = "note",
                                      [WF_NOBITS] = "nobits",         [WF_INIT_ARRAY] = "init_array",
                                      [WF_FINI_ARRAY] = "fini_array", [WF_PREINIT_ARRAY] = "preinit_array"};
  return type < sizeof names / sizeof *names ? names[type] : NULL;
}

wf_section_header wf_usual_header(const char *name, size_t length) {
  const struct usual_section *usual = usual_section_of(name, length);
  return (wf_section_header){usual->type, usual->flags, .alignment = 1};
}

wf_section_role wf_role_of_section(const char *name, size_t length) {
  return usual_section_of(name, length)->role;
}

// PAL and Mesa read their registers from .AMDGPU.config.
bool wf_is_loaded(const char *name, size_t length, const wf_section_header *header) {
  return header->flags & CODE || header->type == WF_NOTE || fits(".AMDGPU*", name, length);
}
