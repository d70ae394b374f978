#include "oracles/kernels/object.h"

#include <ctype.h>
#include <stdlib.h>

#include "isa/kernel/relocation.h"
#include "oracles/base/elf_file.h"

wf_object_section *wf_section_of(const wf_object *object, const char *name) {
  for (size_t i = 0; i < object->section_count; i++)
    if (!strcmp(object->sections[i].name, name)) return &object->sections[i];
  return NULL;
}

const wf_object_symbol *wf_symbol_of(const wf_object *object, const char *name) {
  for (size_t i = 0; i < object->symbol_count; i++)
    if (!strcmp(object->symbols[i].name, name)) return &object->symbols[i];
  return NULL;
}

bool wf_names_descriptor(const char *symbol) {
  const char *ending = strrchr(symbol, '.');
  return ending && ending > symbol && !strcmp(ending, WF_DESCRIPTOR_SUFFIX);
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
  for (size_t i = 0; i < type->size; i++)
    section->bytes[relocation->offset + i] = (uint8_t)((uint64_t)distance >> 8 * i);
  return true;
}

void wf_object_free(wf_object *object) {
  free(object->sections), free(object->symbols), free(object->relocations), free(object->descriptors);
  wf_arena_free(&object->arena);
  *object = (wf_object){0};
}

wf_kernel_target wf_kernel_target_of(const wf_machine *machine) {
  return (wf_kernel_target){machine->target, wf_kernel_features_in(machine->cpu, machine->features)};
}

static const char *keep(wf_object *object, wf_span text) { return wf_arena_copy(&object->arena, text).data; }

static void add_section(wf_object *object, const char *name, bool is_code, wf_span bytes) {
  WF_PUSH(object->sections, object->section_count,
          ((wf_object_section){name, is_code, (uint8_t *)keep(object, bytes), bytes.size}));
}

static void add_descriptor(void *context, const char *kernel, size_t length, const uint8_t *bytes) {
  wf_object *object = context;
  wf_object_descriptor next = {.kernel = keep(object, (wf_span){kernel, length})};
  memcpy(next.bytes, bytes, sizeof next.bytes);
  memset(next.bytes + WF_DESCRIPTOR_ENTRY, 0, sizeof(int64_t));
  WF_PUSH(object->descriptors, object->descriptor_count, next);
}

// ---- From source ----

static void add_relocation(void *context, const wf_relocation *found) {
  wf_object *object = context;
  object->has_misfit_addend |= found->addend && found->place_size && found->place_size != found->type->size;
  const char *symbol =
      found->symbol ? keep(object, (wf_span){found->symbol, found->symbol_length}) : WF_ABSOLUTE;
  WF_PUSH(object->relocations, object->relocation_count,
          ((wf_object_relocation){WF_ALL_CODE, found->offset, found->type->name, symbol, found->addend}));
}

// Assemblers leave labels such as .L1 out of the object, and differ in what they make of odd characters.
static void add_label(void *context, const char *name, size_t length, size_t offset) {
  wf_object *object = context;
  if (!wf_is_plain_name((wf_span){name, length})) return;
  WF_PUSH(
      object->symbols, object->symbol_count,
      ((wf_object_symbol){keep(object, (wf_span){name, length}), WF_ALL_CODE, offset, .traits = WF_LABEL}));
}

bool wf_object_of_source(const wf_machine *machine, wf_span source, wf_object *out, wf_source_error *error) {
  const wf_kernel_target target = wf_kernel_target_of(machine);
  const wf_source_options options = {WF_MOST_KERNEL_CODE, .context = out, &target.features,
                                     add_descriptor,      add_relocation, add_label};
  uint8_t *code = NULL;
  size_t size = 0;
  *out = (wf_object){.is_outline = true};
  if (!wf_assemble_source(&target.isa, source.data, source.size, &options, &code, &size, error)) return false;
  add_section(out, WF_ALL_CODE, true, (wf_span){(char *)code, size});
  free(code);
  size_t kept = 0; // .reloc may name a place outside the code
  for (size_t i = 0; i < out->relocation_count; i++)
    if (out->relocations[i].offset < size) out->relocations[kept++] = out->relocations[i];
  out->relocation_count = kept;
  return true;
}

// ---- From an ELF file ----

// Debug information may be laid out in many ways, and the tables of symbols and relocations are read apart.
static bool has_meaning(const wf_elf_section *section) {
  return section->bytes.size && (section->flags & (SHF_ALLOC | SHF_EXECINSTR) || section->type == SHT_NOTE ||
                                 wf_span_starts(wf_span_of(section->name), ".AMDGPU."));
}

// Several sections can have one name, so each after the first gets a number.
static const char *own_name(wf_object *object, const char *name) {
  char *text = wf_text("%s", name);
  for (size_t number = 2; wf_section_of(object, text); number++)
    free(text), text = wf_text("%s#%zu", name, number);
  const char *kept = keep(object, wf_span_of(text));
  free(text);
  return kept;
}

static const char *traits_of(wf_object *object, const wf_elf_symbol *symbol) {
  static const char *const bindings[] = {"local", "global", "weak"},
                           *const visibilities[] = {"", " internal", " hidden", " protected"},
                           *const types[] = {"", " object", " function"};
  char *text = wf_text("%s%s%s", symbol->binding < WF_COUNT(bindings) ? bindings[symbol->binding] : "unique",
                       visibilities[symbol->visibility],
                       symbol->type < WF_COUNT(types) ? types[symbol->type] : " special");
  const char *kept = keep(object, wf_span_of(text));
  free(text);
  return kept;
}

// `names` has the object's name for each section of the file.
static void read_symbols(wf_object *out, const wf_elf_file *file, const char *const *names) {
  for (const wf_elf_symbol *each = file->symbols; each < file->symbols + file->symbol_count; each++) {
    if (!*each->name || each->type == STT_SECTION || each->type == STT_FILE) continue;
    wf_object_symbol next = {keep(out, wf_span_of(each->name)),
                             each->is_absolute ? WF_ABSOLUTE : names[each->section], each->offset, each->size,
                             traits_of(out, each)};
    WF_PUSH(out->symbols, out->symbol_count, next);
    wf_span bytes = file->sections[each->section].bytes;
    if (wf_names_descriptor(next.name) && next.value <= bytes.size &&
        bytes.size - next.value >= WF_DESCRIPTOR_SIZE)
      add_descriptor(out, next.name, strlen(next.name) - strlen(WF_DESCRIPTOR_SUFFIX),
                     wf_bytes_of(bytes) + next.value);
  }
}

// For PAL and Mesa, an addend is kept in the bytes that the linker fills in. Clears those, and returns it. A
// branch has none.
static int64_t take_addend(wf_object_section *section, uint64_t offset, const wf_relocation_type *type) {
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
  size_t section = table->info;
  const wf_relocation_type *type = wf_relocation_numbered((unsigned)GELF_R_TYPE(entry->r_info));
  size_t index = GELF_R_SYM(entry->r_info);
  const wf_elf_symbol *symbol =
      index && index < file->symbol_count ? &file->symbols[index] : &(wf_elf_symbol){.is_absolute = true};
  wf_object_relocation next = {names[section], entry->r_offset, type ? type->name : "R_AMDGPU_UNKNOWN",
                               .addend = entry->r_addend};
  if (table->type == SHT_REL) next.addend = take_addend(wf_section_of(out, next.section), next.offset, type);
  if (symbol->section == section &&
      wf_apply_relocation(wf_section_of(out, next.section), &next, symbol->offset))
    return;
  bool is_local = symbol->section && symbol->binding == STB_LOCAL;
  char *name = is_local ? wf_text("(%s)", names[symbol->section])
                        : wf_text("%s", symbol->is_absolute ? WF_ABSOLUTE : symbol->name);
  next.symbol = keep(out, wf_span_of(name));
  if (is_local || symbol->is_absolute) next.addend = (int64_t)((uint64_t)next.addend + symbol->offset);
  WF_PUSH(out->relocations, out->relocation_count, next);
  free(name);
}

static void read_elf(wf_object *out, wf_elf_file *file) {
  const char **names = wf_allocate(file->section_count, sizeof *names);
  wf_elf_read_tables(file);
  out->flags = (uint64_t)file->header.e_ident[EI_ABIVERSION] << 32 | file->header.e_flags;
  names[0] = "";
  for (size_t i = 1; i < file->section_count; i++) {
    const wf_elf_section *each = &file->sections[i];
    names[i] = has_meaning(each) ? own_name(out, each->name) : keep(out, wf_span_of(each->name));
    if (has_meaning(each)) add_section(out, names[i], each->flags & SHF_EXECINSTR, each->bytes);
  }
  read_symbols(out, file, names);
  for (const wf_elf_section *each = file->sections; each < file->sections + file->section_count; each++) {
    if ((each->type != SHT_RELA && each->type != SHT_REL) || each->info >= file->section_count ||
        !has_meaning(&file->sections[each->info]))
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
