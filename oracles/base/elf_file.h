// The tables of an ELF file, whatever its machine. A file with no section table is read through its program
// headers.
#ifndef WF_ELF_FILE_H
#define WF_ELF_FILE_H

#include <gelf.h>

#include "oracles/base/memory.h"

typedef struct {
  const char *name;
  uint64_t address, type, flags;
  size_t link, info;
  uint64_t size, alignment, entry_size; // as a section table has them
  wf_span bytes;
} wf_elf_section;

typedef struct {
  const char *name; // of its section, for a section's own symbol; never NULL
  unsigned type;
  size_t section; // 0 unless the symbol is defined in one
  uint64_t offset, size;
  unsigned binding, visibility;
  unsigned special_section; // its st_shndx, if that is no section of the file, as SHN_ABS; or else 0
} wf_elf_symbol;

typedef struct {
  const char *owner;
  unsigned type;
  wf_span content;
} wf_elf_note;

typedef struct {
  Elf *elf;
  wf_span bytes;
  char *aligned_copy;
  GElf_Ehdr header;
  bool has_section_table;
  wf_elf_section *sections; // the first is empty
  size_t section_count;
  // wf_elf_read_tables fills these.
  wf_elf_symbol *symbols; // as the file numbers them
  size_t symbol_count;
  wf_elf_note *notes;
  size_t note_count;
} wf_elf_file;

// Returns false if the file is malformed. It must be closed either way.
bool wf_elf_open(wf_elf_file *out, wf_span bytes);
void wf_elf_read_tables(wf_elf_file *file);

// The entries of a section of relocations, which the caller frees. Without addends of their own, they get 0.
size_t wf_elf_read_relocations(const wf_elf_file *file, const wf_elf_section *section, GElf_Rela **out);

void wf_elf_close(wf_elf_file *file);

#endif
