#include "oracles/kernels/object.h"

#include <ctype.h>
#include <stdlib.h>

#include "oracles/base/elf_file.h"
#include "oracles/kernels/traits.h"

wf_object_section *wf_section_of(const wf_object *object, const char *name) {
  for (size_t i = 0; i < object->section_count; i++)
    if (!strcmp(object->sections[i].name, name)) return &object->sections[i];
  return NULL;
}

const wf_object_header *wf_header_of(const wf_object *object, const char *name) {
  for (size_t i = 0; i < object->header_count; i++)
    if (!strcmp(object->headers[i].name, name)) return &object->headers[i];
  return NULL;
}

const wf_object_symbol *wf_symbol_of(const wf_object *object, const char *name) {
  for (size_t i = 0; i < object->symbol_count; i++)
    if (!strcmp(object->symbols[i].name, name)) return &object->symbols[i];
  return NULL;
}

bool wf_has_gap(const wf_object *object, const char *section) {
  for (size_t i = 0; i < object->gap_count; i++)
    if (!strcmp(object->gaps[i].section, section)) return true;
  return false;
}

bool wf_has_same_place(const wf_object_relocation *a, const wf_object_relocation *b) {
  return a->offset == b->offset && !strcmp(a->section, b->section);
}

wf_span wf_bytes_in(const wf_object_section *section) {
  return section && section->bytes ? (wf_span){(char *)section->bytes, section->size} : (wf_span){0};
}

void wf_blank(wf_object_section *section, uint64_t offset, uint64_t size) {
  if (section && section->bytes && offset < section->size)
    memset(section->bytes + offset, 0, size < section->size - offset ? size : section->size - offset);
}

bool wf_names_descriptor(const char *symbol) {
  const char *ending = strrchr(symbol, '.');
  return ending && ending > symbol && !strcmp(ending, WF_DESCRIPTOR_SUFFIX);
}

const wf_object_descriptor *wf_descriptor_at(const wf_object *object, const wf_object_symbol *symbol) {
  for (size_t i = 0; i < object->descriptor_count && wf_names_descriptor(symbol->name); i++)
    if (wf_span_is((wf_span){symbol->name, strlen(symbol->name) - strlen(WF_DESCRIPTOR_SUFFIX)},
                   object->descriptors[i].kernel))
      return &object->descriptors[i];
  return NULL;
}

bool wf_is_plain_name(wf_span name) {
  bool is_plain = name.size && !isdigit(*wf_bytes_of(name));
  for (size_t i = 0; i < name.size; i++) is_plain &= isalnum(wf_bytes_of(name)[i]) || name.data[i] == '_';
  return is_plain;
}

// A branch counts in words, from the instruction after it.
bool wf_apply_relocation(wf_object_section *section, const wf_object_relocation *relocation,
                         uint64_t target) {
  const wf_relocation_type *type = wf_relocation_named(relocation->type, strlen(relocation->type));
  if (!type || !type->is_relative || strstr(type->name, "GOT") || section->size < type->size ||
      relocation->offset > section->size - type->size)
    return false;
  int64_t distance = (int64_t)(target + (uint64_t)relocation->addend - relocation->offset);
  if (strstr(type->name, "_HI")) distance >>= 32;
  if (type->size == 2) distance = distance / 4 - 1;
  for (size_t i = 0; section->bytes && i < type->size; i++)
    section->bytes[relocation->offset + i] = (uint8_t)((uint64_t)distance >> 8 * i);
  return true;
}

void wf_object_free(wf_object *object) {
  free(object->sections), free(object->symbols), free(object->relocations), free(object->descriptors);
  free(object->gaps), free(object->headers), free(object->entries);
  wf_arena_free(&object->arena);
  *object = (wf_object){0};
}

wf_kernel_target wf_kernel_target_of(const wf_machine *machine) {
  return (wf_kernel_target){machine->target, wf_kernel_features_in(machine->cpu, machine->features)};
}

const char *wf_object_keep(wf_object *object, wf_span text) {
  return wf_arena_copy(&object->arena, text).data;
}

bool wf_has_meaning(const char *name, const wf_section_header *header) {
  static const uint64_t tables[] = {SHT_NULL, SHT_SYMTAB, SHT_STRTAB,      SHT_RELA,
                                    SHT_REL,  SHT_GROUP,  SHT_SYMTAB_SHNDX};
  bool has_meaning = wf_role_of_section(name, strlen(name)) != WF_SECTION_OF_DEBUG_INFO;
  for (size_t i = 0; i < WF_COUNT(tables); i++) has_meaning &= header->type != tables[i];
  return header->size && (has_meaning || header->flags & (WF_ALLOC | WF_EXECINSTR));
}

const char *wf_add_section(wf_object *object, wf_object_header section, bool is_code, wf_span bytes) {
  if (!wf_has_meaning(section.name, &section.header)) return wf_object_keep(object, wf_span_of(section.name));
  char *text = wf_text("%s", section.name);
  for (size_t number = 2; wf_header_of(object, text); number++)
    free(text), text = wf_text("%s#%zu", section.name, number);
  section.name = wf_object_keep(object, wf_span_of(text));
  free(text);
  WF_PUSH(object->headers, object->header_count, section);
  if (section.header.type != WF_NOBITS)
    WF_PUSH(object->sections, object->section_count,
            ((wf_object_section){section.name, is_code, (uint8_t *)wf_object_keep(object, bytes), bytes.size,
                                 NULL}));
  return section.name;
}

const char *wf_group_text(wf_object *object, wf_span signature, bool is_comdat) {
  char *text = wf_text("%.*s%s", WF_SPAN_ARGS(signature), is_comdat ? "," WF_COMDAT : "");
  const char *kept = wf_object_keep(object, wf_span_of(text));
  free(text);
  return kept;
}

const char *wf_section_text(const char *name) { return strcmp(name, WF_ALL_CODE) ? name : "code"; }

const char *wf_section_symbol(wf_object *object, const char *section) {
  char *text = wf_text("(%s)", section);
  const char *kept = wf_object_keep(object, wf_span_of(text));
  free(text);
  return kept;
}

bool wf_has_offset(const wf_object_symbol *symbol) {
  return symbol && (symbol->value != WF_UNKNOWN_OFFSET || !strcmp(symbol->section, WF_ABSOLUTE));
}

const char *wf_section_symbol_of(wf_object *object, const wf_object_symbol *symbol) {
  return strcmp(symbol->section, WF_ABSOLUTE) ? wf_section_symbol(object, symbol->section) : WF_ABSOLUTE;
}

void wf_refer_to_section(wf_object *object, wf_object_relocation *relocation,
                         const wf_object_symbol *symbol) {
  relocation->symbol = wf_section_symbol_of(object, symbol);
  relocation->addend = (int64_t)((uint64_t)relocation->addend + symbol->value);
}

void wf_add_relocation(wf_object *object, wf_object_relocation relocation, const wf_object_symbol *symbol) {
  wf_object_section *section = wf_section_of(object, relocation.section);
  bool is_absolute = !strcmp(symbol->section, WF_ABSOLUTE),
       is_local = *symbol->section && !is_absolute && wf_span_starts(wf_span_of(symbol->traits), "local");
  if (section && !strcmp(symbol->section, section->name) &&
      wf_apply_relocation(section, &relocation, symbol->value))
    return;
  relocation.symbol = symbol->name;
  if (is_local || is_absolute) wf_refer_to_section(object, &relocation, symbol);
  WF_PUSH(object->relocations, object->relocation_count, relocation);
}

void wf_add_descriptor(wf_object *object, wf_span kernel, const uint8_t *bytes) {
  wf_object_descriptor next = {.kernel = wf_object_keep(object, kernel)};
  memcpy(next.bytes, bytes, sizeof next.bytes);
  memset(next.bytes + WF_DESCRIPTOR_ENTRY, 0, sizeof(int64_t));
  WF_PUSH(object->descriptors, object->descriptor_count, next);
}

// ---- From an ELF file ----

static wf_section_header header_of(const wf_elf_section *section) {
  return (wf_section_header){section->type, section->flags, section->size, section->alignment,
                             section->entry_size};
}

static bool has_bytes_with_meaning(const wf_elf_section *section) {
  const wf_section_header header = header_of(section);
  return section->bytes.size && wf_has_meaning(section->name, &header);
}

// `names` has the object's name for each section of the file.
static wf_object_symbol symbol_of(wf_object *object, const wf_elf_symbol *symbol, const char *const *names) {
  char traits[WF_MAX_TRAITS];
  wf_write_traits(
      (wf_traits){symbol->binding, symbol->visibility, symbol->type, symbol->special_section, false}, traits);
  return (wf_object_symbol){wf_object_keep(object, wf_span_of(symbol->name)),
                            symbol->special_section == SHN_ABS ? WF_ABSOLUTE : names[symbol->section],
                            symbol->offset, symbol->size, wf_object_keep(object, wf_span_of(traits))};
}

static void read_symbols(wf_object *out, const wf_elf_file *file, const char *const *names) {
  for (const wf_elf_symbol *each = file->symbols; each < file->symbols + file->symbol_count; each++) {
    if (!*each->name || each->type == STT_SECTION || each->type == STT_FILE) continue;
    wf_object_symbol next = symbol_of(out, each, names);
    WF_PUSH(out->symbols, out->symbol_count, next);
    wf_span bytes = file->sections[each->section].bytes;
    if (wf_names_descriptor(next.name) && next.value <= bytes.size &&
        bytes.size - next.value >= WF_DESCRIPTOR_SIZE)
      wf_add_descriptor(out, (wf_span){next.name, strlen(next.name) - strlen(WF_DESCRIPTOR_SUFFIX)},
                        wf_bytes_of(bytes) + next.value);
  }
}

int64_t wf_take_addend(wf_object_section *section, uint64_t offset, const wf_relocation_type *type) {
  if (!type || type->size < sizeof(int32_t) || section->size < type->size ||
      offset > section->size - type->size)
    return 0;
  uint64_t value = 0;
  for (size_t i = 0; i < type->size; i++) value |= (uint64_t)section->bytes[offset + i] << 8 * i;
  memset(section->bytes + offset, 0, type->size);
  return type->size == sizeof(int32_t) ? (int32_t)value : (int64_t)value;
}

static void read_relocation(wf_object *out, const wf_elf_file *file, const char *const *names,
                            const wf_elf_section *table, const GElf_Rela *entry) {
  const wf_relocation_type *type = wf_relocation_numbered((unsigned)GELF_R_TYPE(entry->r_info));
  size_t index = GELF_R_SYM(entry->r_info);
  const wf_object_symbol symbol = symbol_of(out,
                                            index && index < file->symbol_count
                                                ? &file->symbols[index]
                                                : &(wf_elf_symbol){.name = "", .special_section = SHN_ABS},
                                            names);
  wf_object_relocation next = {names[table->info], entry->r_offset, type ? type->name : "R_AMDGPU_UNKNOWN",
                               .addend = entry->r_addend};
  if (table->type == SHT_REL)
    next.addend = wf_take_addend(wf_section_of(out, next.section), next.offset, type);
  wf_add_relocation(out, next, &symbol);
}

// Gives each member of a group its text. The words of a group are its flags, and then its sections.
static void read_groups(wf_object *out, const wf_elf_file *file, const char **groups) {
  for (const wf_elf_section *each = file->sections; each < file->sections + file->section_count; each++) {
    const char *text = NULL;
    for (size_t at = 0; each->type == SHT_GROUP && each->info < file->symbol_count &&
                        at + sizeof(uint32_t) <= each->bytes.size;
         at += sizeof(uint32_t)) {
      uint32_t word = 0;
      memcpy(&word, each->bytes.data + at, sizeof word);
      if (!at) text = wf_group_text(out, wf_span_of(file->symbols[each->info].name), word & GRP_COMDAT);
      if (at && word < file->section_count) groups[word] = text;
    }
  }
}

// Only the sections before this one have their `names`.
static const char *link_of(wf_object *object, const wf_elf_file *file, size_t section,
                           const char *const *names) {
  const size_t link = file->sections[section].link;
  if (!(file->sections[section].flags & SHF_LINK_ORDER)) return NULL;
  if (!link || link >= file->section_count) return WF_NO_SECTION;
  return link < section ? names[link] : wf_object_keep(object, wf_span_of(file->sections[link].name));
}

static void read_sections(wf_object *out, const wf_elf_file *file, const char **names) {
  const char **groups = wf_allocate(file->section_count, sizeof *groups);
  read_groups(out, file, groups);
  out->has_headers = true;
  names[0] = "";
  for (size_t i = 1; i < file->section_count; i++) {
    const wf_elf_section *each = &file->sections[i];
    const char *group = groups[i] || !(each->flags & SHF_GROUP) ? groups[i] : WF_NO_SECTION;
    names[i] = wf_add_section(
        out, (wf_object_header){each->name, header_of(each), group, link_of(out, file, i, names)},
        each->flags & SHF_EXECINSTR, each->bytes);
  }
  free(groups);
}

static void read_elf(wf_object *out, wf_elf_file *file) {
  const char **names = wf_allocate(file->section_count, sizeof *names);
  wf_elf_read_tables(file);
  out->abi_version = file->header.e_ident[EI_ABIVERSION], out->flags = file->header.e_flags;
  read_sections(out, file, names);
  read_symbols(out, file, names);
  for (const wf_elf_section *each = file->sections; each < file->sections + file->section_count; each++) {
    if ((each->type != SHT_RELA && each->type != SHT_REL) || each->info >= file->section_count ||
        !has_bytes_with_meaning(&file->sections[each->info]))
      continue;
    GElf_Rela *entries = NULL;
    for (size_t i = 0, count = wf_elf_read_relocations(file, each, &entries); i < count; i++)
      read_relocation(out, file, names, each, &entries[i]);
    free(entries);
  }
  free(names);
}

bool wf_object_of_elf(wf_span bytes, wf_object *out) {
  wf_elf_file file;
  bool is_good = wf_elf_open(&file, bytes);
  *out = (wf_object){0};
  if (is_good) read_elf(out, &file);
  wf_elf_close(&file);
  return is_good;
}
