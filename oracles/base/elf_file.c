#include "oracles/base/elf_file.h"

#include <stdlib.h>

#define MOST_SEGMENTS 64 // that are searched for each symbol

// `total` keeps sections that overlap from making the work grow faster than the file.
static bool find_bytes(const wf_elf_file *file, uint64_t offset, uint64_t size, uint64_t *total,
                       wf_span *out) {
  if (size && (offset > file->bytes.size || size > file->bytes.size - offset)) return false;
  *out = (wf_span){file->bytes.data + (size ? offset : 0), size};
  return (*total += size) <= file->bytes.size;
}

static bool read_sections(wf_elf_file *file) {
  size_t names = 0;
  if (elf_getshdrnum(file->elf, &file->section_count) || elf_getshdrstrndx(file->elf, &names)) return false;
  if (!file->section_count) return false; // libelf's answer to a table past the end
  file->sections = wf_allocate(file->section_count, sizeof *file->sections);
  uint64_t total = 0;
  for (size_t i = 1; i < file->section_count; i++) {
    GElf_Shdr each;
    if (!gelf_getshdr(elf_getscn(file->elf, i), &each)) return false;
    wf_elf_section *section = &file->sections[i];
    *section = (wf_elf_section){elf_strptr(file->elf, names, each.sh_name),
                                each.sh_addr,
                                each.sh_type,
                                each.sh_flags,
                                .link = each.sh_link,
                                .info = each.sh_info,
                                .size = each.sh_size,
                                .alignment = each.sh_addralign,
                                .entry_size = each.sh_entsize};
    if (!section->name || !find_bytes(file, each.sh_offset, each.sh_type == SHT_NOBITS ? 0 : each.sh_size,
                                      &total, &section->bytes))
      return false;
  }
  return true;
}

// Notes and the dynamic table lie within the loaded segments, so they are counted apart.
static bool read_segments(wf_elf_file *file) {
  size_t count = 0;
  if (elf_getphdrnum(file->elf, &count) || !count) return false;
  file->sections = wf_allocate(file->section_count = count + 1, sizeof *file->sections);
  uint64_t loaded = 0, others = 0;
  for (size_t i = 0; i < count; i++) {
    GElf_Phdr each;
    if (!gelf_getphdr(file->elf, (int)i, &each)) return false;
    bool is_code = each.p_type == PT_LOAD && each.p_flags & PF_X;
    wf_elf_section *section = &file->sections[i + 1];
    *section = (wf_elf_section){is_code ? ".text" : "", each.p_vaddr, .flags = is_code ? SHF_EXECINSTR : 0};
    section->type = each.p_type == PT_LOAD      ? SHT_PROGBITS
                    : each.p_type == PT_NOTE    ? SHT_NOTE
                    : each.p_type == PT_DYNAMIC ? SHT_DYNAMIC
                                                : SHT_NULL;
    if (section->type && !find_bytes(file, each.p_offset, each.p_filesz,
                                     each.p_type == PT_LOAD ? &loaded : &others, &section->bytes))
      return false;
  }
  return true;
}

bool wf_elf_open(wf_elf_file *out, wf_span bytes) {
  *out = (wf_elf_file){.bytes = bytes};
  if ((uintptr_t)bytes.data % 8) // libelf reads in place
    out->bytes.data = out->aligned_copy = memcpy(wf_allocate(bytes.size, 1), bytes.data, bytes.size);
  (void)elf_version(EV_CURRENT);
  out->elf = elf_memory((char *)out->bytes.data, bytes.size);
  if (!out->elf || !gelf_getehdr(out->elf, &out->header) || out->header.e_shoff % 4) return false;
  out->has_section_table = out->header.e_shoff;
  return out->has_section_table ? read_sections(out) : read_segments(out);
}

static size_t find_section(const wf_elf_file *file, uint64_t type) {
  for (size_t i = 1; i < file->section_count; i++)
    if (file->sections[i].type == type) return i;
  return 0;
}

// Some of the file's bytes, as an array of this type. NULL if there are none.
static Elf_Data *table_in(const wf_elf_file *file, wf_span bytes, Elf_Type type) {
  return bytes.size ? elf_getdata_rawchunk(file->elf, bytes.data - file->bytes.data, bytes.size, type) : NULL;
}

// The loaded segment that holds an address, or 0.
static size_t segment_at(const wf_elf_file *file, uint64_t address) {
  for (size_t i = 1; i < file->section_count && i < MOST_SEGMENTS; i++)
    if (file->sections[i].type == SHT_PROGBITS &&
        address - file->sections[i].address < file->sections[i].bytes.size)
      return i;
  return 0;
}

static wf_span bytes_from(const wf_elf_file *file, uint64_t address) {
  const wf_elf_section *segment = &file->sections[segment_at(file, address)];
  return segment->bytes.size ? wf_span_after(segment->bytes, address - segment->address) : segment->bytes;
}

// The dynamic table does not give the number of symbols. They end where the next thing that it locates
// starts.
static wf_span find_dynamic_symbols(const wf_elf_file *file, wf_span *names) {
  Elf_Data *table = table_in(file, file->sections[find_section(file, SHT_DYNAMIC)].bytes, ELF_T_DYN);
  uint64_t start = 0;
  wf_span symbols = {0};
  GElf_Dyn each;
  for (int i = 0; table && gelf_getdyn(table, i, &each); i++) {
    if (each.d_tag == DT_SYMTAB) symbols = bytes_from(file, start = each.d_un.d_ptr);
    if (each.d_tag == DT_STRTAB) *names = bytes_from(file, each.d_un.d_ptr);
  }
  for (int i = 0; table && gelf_getdyn(table, i, &each); i++)
    if ((each.d_tag == DT_STRTAB || each.d_tag == DT_HASH || each.d_tag == DT_GNU_HASH ||
         each.d_tag == DT_VERSYM) &&
        each.d_un.d_ptr > start)
      symbols = wf_span_first(symbols, each.d_un.d_ptr - start);
  return symbols;
}

static void read_symbols(wf_elf_file *file) {
  size_t section = find_section(file, SHT_SYMTAB);
  const wf_elf_section *table = &file->sections[section ? section : find_section(file, SHT_DYNSYM)];
  wf_span names = file->sections[table->link < file->section_count ? table->link : 0].bytes;
  Elf_Data *symbols = table_in(
               file, file->has_section_table ? table->bytes : find_dynamic_symbols(file, &names), ELF_T_SYM),
           *indexes = table_in(file, file->sections[find_section(file, SHT_SYMTAB_SHNDX)].bytes, ELF_T_WORD);
  while (names.size && names.data[names.size - 1]) names.size--;
  GElf_Sym each;
  Elf32_Word wide_index = 0;
  for (int i = 0; symbols && gelf_getsymshndx(symbols, indexes, i, &each, &wide_index); i++) {
    size_t index = each.st_shndx == SHN_XINDEX     ? wide_index
                   : each.st_shndx < SHN_LORESERVE ? each.st_shndx
                                                   : 0;
    if (index && !file->has_section_table) index = segment_at(file, each.st_value);
    wf_elf_symbol symbol = {each.st_name < names.size ? names.data + each.st_name : "",
                            GELF_ST_TYPE(each.st_info), .section = index < file->section_count ? index : 0};
    symbol.size = each.st_size, symbol.special_section = symbol.section ? 0 : each.st_shndx;
    symbol.binding = GELF_ST_BIND(each.st_info), symbol.visibility = GELF_ST_VISIBILITY(each.st_other);
    symbol.offset = each.st_value - file->sections[symbol.section].address;
    if (symbol.type == STT_SECTION && symbol.section) symbol.name = file->sections[symbol.section].name;
    WF_PUSH(file->symbols, file->symbol_count, symbol);
  }
}

static void read_notes(wf_elf_file *file, const wf_elf_section *section) {
  Elf_Data *data = table_in(file, section->bytes, ELF_T_NHDR);
  GElf_Nhdr header;
  for (size_t at = 0, name = 0, content = 0;
       data && (at = gelf_getnote(data, at, &header, &name, &content));) {
    const char *bytes = data->d_buf;
    wf_elf_note note = {header.n_namesz && !bytes[name + header.n_namesz - 1] ? bytes + name : "",
                        header.n_type,
                        {bytes + content, header.n_descsz}};
    WF_PUSH(file->notes, file->note_count, note);
  }
}

void wf_elf_read_tables(wf_elf_file *file) {
  read_symbols(file);
  for (size_t i = 1; i < file->section_count; i++)
    if (file->sections[i].type == SHT_NOTE) read_notes(file, &file->sections[i]);
}

size_t wf_elf_read_relocations(const wf_elf_file *file, const wf_elf_section *section, GElf_Rela **out) {
  bool has_addends = section->type == SHT_RELA;
  Elf_Data *table = table_in(file, section->bytes, has_addends ? ELF_T_RELA : ELF_T_REL);
  size_t count = 0;
  GElf_Rela each;
  GElf_Rel plain;
  for (*out = NULL; table && (has_addends ? gelf_getrela(table, (int)count, &each) != NULL
                                          : gelf_getrel(table, (int)count, &plain) != NULL);) {
    if (!has_addends) each = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    WF_PUSH(*out, count, each);
  }
  return count;
}

void wf_elf_close(wf_elf_file *file) {
  (void)elf_end(file->elf);
  free(file->sections), free(file->symbols), free(file->notes), free(file->aligned_copy);
}
