// The sections of a code object: their headers, and what their names imply.
#ifndef WF_SECTION_H
#define WF_SECTION_H

#include "isa/kernel/relocation.h"

#ifdef __cplusplus
extern "C" {
#endif

// ELF's numbers, for systems that have no elf.h.
enum { WF_PROGBITS = 1, WF_NOTE = 7, WF_NOBITS, WF_INIT_ARRAY = 14, WF_FINI_ARRAY, WF_PREINIT_ARRAY };
enum {
  WF_WRITE = 1,
  WF_ALLOC = 2,
  WF_EXECINSTR = 4,
  WF_MERGE = 0x10,
  WF_LINK_ORDER = 0x80,
  WF_GROUP = 0x200,
  WF_TLS = 0x400
};

// The letters of `.section` for the bits of the flags, from bit 0 on. A blank is a bit that has none.
#define WF_FLAG_LETTERS "wax MS o GT          R         e"

// Each member is WF_UNKNOWN_OFFSET if it is not known.
typedef struct {
  uint64_t type, flags, size, alignment, entry_size;
} wf_section_header;

#define WF_COMDAT "comdat"
#define WF_NOTE_SECTION ".note"

// A section as a source has it. Its texts lie in that source, and so have no terminator.
typedef struct wf_source_section {
  const char *name;
  size_t name_length;
  wf_section_header header;
  const char *group; // the signature, or NULL
  size_t group_length;
  size_t link; // the number of the section that the flag `o` ties it to, which is lower; or SIZE_MAX
  bool is_code, is_comdat;
} wf_source_section;

// The word of `.section` for a type, as `nobits`; or NULL.
const char *wf_section_type_name(uint64_t type);

// The type and flags that this name gives a section.
wf_section_header wf_usual_header(const char *name, size_t length);

typedef enum {
  WF_SECTION_OF_SOURCE,     // it holds what the source puts there, and no more
  WF_SECTION_OF_METADATA,   // an assembler adds to it, in a form that a loader reads
  WF_SECTION_OF_DEBUG_INFO, // debug information and the like, which may be laid out in many ways
} wf_section_role;

wf_section_role wf_role_of_section(const char *name, size_t length);

// Whether a linker or a driver needs the section to run the code.
bool wf_is_loaded(const char *name, size_t length, const wf_section_header *header);

#ifdef __cplusplus
}
#endif

#endif
