#include "oracles/kernels/well_formed.h"

#include <inttypes.h>

#include "oracles/base/elf_file.h"

typedef struct {
  wf_topic topic;
  const char *place;
  wf_breaches *out;
} part;

static void add(part in, const char *member, const char *right, uint64_t got) {
  wf_add_breach(in.out, (wf_breach){WF_OF_OBJECT, in.topic, member, in.place, right,
                                    wf_breach_text(in.out, "%s %" PRIu64, member, got)});
}

static void expect(part in, const char *member, uint64_t wanted, uint64_t got) {
  if (wanted != got) add(in, member, wf_breach_text(in.out, "%" PRIu64, wanted), got);
}

static void check_header(const wf_elf_file *file, wf_system system, part in) {
  expect(in, "e_type", ET_REL, file->header.e_type);
  expect(in, "e_machine", EM_AMDGPU, file->header.e_machine);
  expect(in, "OS/ABI", system, file->header.e_ident[EI_OSABI]);
  expect(in, "e_shentsize", gelf_fsize(file->elf, ELF_T_SHDR, 1, EV_CURRENT), file->header.e_shentsize);
}

static void check_section(const wf_elf_file *file, const wf_elf_section *section, part in) {
  static const struct table {
    uint64_t type, linked_type;
    Elf_Type entry;
  } tables[] = {{SHT_SYMTAB, SHT_STRTAB, ELF_T_SYM},
                {SHT_RELA, SHT_SYMTAB, ELF_T_RELA},
                {SHT_REL, SHT_SYMTAB, ELF_T_REL},
                {SHT_GROUP, SHT_SYMTAB, ELF_T_WORD}};
  if (section->alignment & (section->alignment - 1))
    add(in, "sh_addralign", "a power of two", section->alignment);
  for (const struct table *table = tables; table < tables + WF_COUNT(tables); table++) {
    if (section->type != table->type) continue;
    const size_t entry_size = gelf_fsize(file->elf, table->entry, 1, EV_CURRENT);
    expect(in, "sh_entsize", entry_size, section->entry_size);
    if (entry_size && section->size % entry_size) add(in, "sh_size", "that of whole entries", section->size);
    if (section->link >= file->section_count || file->sections[section->link].type != table->linked_type)
      add(in, "sh_link", "that of the table that it needs", section->link);
  }
  if (section->type != SHT_SYMTAB) return;
  size_t locals = 0;
  for (size_t i = 0; i < file->symbol_count; i++)
    if (file->symbols[i].binding == STB_LOCAL && i != locals++)
      add((part){WF_ABOUT_SYMBOL, file->symbols[i].name, in.out}, "index", "one before all global symbols",
          i);
  expect(in, "sh_info", locals, section->info);
}

static void check_symbol(const wf_elf_symbol *symbol, part in) {
  const unsigned special = symbol->special_section;
  if (special && special != SHN_ABS && special != SHN_COMMON && special != SHN_AMDGPU_LDS)
    add(in, "st_shndx", "that of a section", special);
  if (!special && !symbol->section && symbol->offset)
    add(in, "st_value", "0, since it is undefined", symbol->offset);
}

void wf_check_well_formed(wf_span elf, wf_system system, wf_breaches *out) {
  wf_elf_file file;
  if (wf_elf_open(&file, elf)) {
    wf_elf_read_tables(&file);
    check_header(&file, system, (part){WF_ABOUT_HEADER, "", out});
    for (const wf_elf_section *each = file.sections; each < file.sections + file.section_count; each++)
      check_section(&file, each, (part){WF_ABOUT_SECTION, each->name, out});
    for (const wf_elf_symbol *each = file.symbols; each < file.symbols + file.symbol_count; each++)
      check_symbol(each, (part){WF_ABOUT_SYMBOL, each->name, out});
  }
  wf_elf_close(&file);
}
