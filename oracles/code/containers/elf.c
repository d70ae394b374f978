// ELF files: a code object for a GPU, or a host file with code objects in it.
#include <stdio.h>
#include <stdlib.h>

#include "isa/kernel/descriptor.h"
#include "oracles/base/amdgpu_elf.h"
#include "oracles/base/elf_file.h"
#include "oracles/code/containers/pal_metadata.h"
#include "oracles/code/containers/readers.h"

#define MALFORMED "the ELF file is malformed or cut short"

// From LLVM's "User Guide for AMDGPU Backend".
enum { WAVE32_BYTE = 57, WAVE32_BIT = 4 };
// Code object version 2, and Mesa, put an amd_kernel_code_t before each kernel and mark its symbol.
enum { STT_KERNEL_WITH_HEADER = 10, KERNEL_HEADER_SIZE = 256, WAVE_SIZE_LOG2_BYTE = 103 };
enum { SHT_LLVM_OFFLOADING = 0x6fff4c0b };

typedef struct {
  wf_symbol symbol;
  size_t section;
} code_symbol;

typedef struct {
  const wf_elf_file *file;
  wf_code_object object;
  wf_map wave_sizes; // by the hash of a kernel's or a shader's name
  code_symbol *symbols;
  size_t symbol_count;
  wf_object_descriptor *descriptors;
  wf_arena names;
} reader;

static int compare_symbols(const void *a, const void *b) {
  const code_symbol *first = a, *second = b;
  if (first->section != second->section) return first->section < second->section ? -1 : 1;
  if (first->symbol.offset != second->symbol.offset)
    return first->symbol.offset < second->symbol.offset ? -1 : 1;
  if (first->symbol.header_size !=
      second->symbol.header_size) // the header belongs to the last name of a place
    return first->symbol.header_size ? 1 : -1;
  return strcmp(first->symbol.name, second->symbol.name);
}

// The bytes of a symbol's section, from the symbol on.
static wf_span bytes_at(const wf_elf_file *file, const wf_elf_symbol *symbol) {
  wf_span bytes = file->sections[symbol->section].bytes;
  return symbol->offset < bytes.size && symbol->type != STT_SECTION ? wf_span_after(bytes, symbol->offset)
                                                                    : (wf_span){0};
}

static bool is_in_code(const wf_elf_file *file, const wf_elf_symbol *symbol) {
  return file->sections[symbol->section].flags & SHF_EXECINSTR;
}

// A kernel's descriptor has the kernel's name with .kd after it. The span is empty for any other symbol.
static wf_span kernel_described_by(const wf_elf_file *file, const wf_elf_symbol *symbol) {
  size_t length = strlen(symbol->name), stem = length - strlen(".kd");
  bool is_descriptor = length > strlen(".kd") && !strcmp(symbol->name + stem, ".kd") &&
                       bytes_at(file, symbol).size >= WF_DESCRIPTOR_SIZE;
  return (wf_span){symbol->name, is_descriptor ? stem : 0};
}

static int compare_descriptors(const void *a, const void *b) {
  const wf_object_descriptor *first = a, *second = b;
  return first->bytes == second->bytes  ? strcmp(first->kernel, second->kernel)
         : first->bytes < second->bytes ? -1
                                        : 1;
}

static void read_descriptors(reader *from) {
  size_t count = 0;
  for (size_t i = 0; i < from->file->symbol_count; i++) {
    const wf_elf_symbol *symbol = &from->file->symbols[i];
    wf_span kernel = kernel_described_by(from->file, symbol);
    const uint8_t *bytes = wf_bytes_of(bytes_at(from->file, symbol));
    if (!kernel.size || !bytes) continue;
    wf_object_descriptor next = {wf_arena_copy(&from->names, kernel).data, bytes};
    *wf_map_at(&from->wave_sizes, wf_hash(kernel, 0)) = bytes[WAVE32_BYTE] & WAVE32_BIT ? 32 : 64;
    if (!is_in_code(from->file, symbol)) WF_PUSH(from->descriptors, count, next);
  }
  if (count) qsort(from->descriptors, count, sizeof *from->descriptors, compare_descriptors);
  from->object.descriptors = from->descriptors, from->object.descriptor_count = count;
}

static void read_code_symbols(reader *from) {
  for (size_t i = 0; i < from->file->symbol_count; i++) {
    const wf_elf_symbol *each = &from->file->symbols[i];
    wf_span bytes = bytes_at(from->file, each);
    if (!*each->name || !bytes.size || !is_in_code(from->file, each)) continue;
    code_symbol next = {{each->name, each->offset,
                         .wave_size = (unsigned)wf_map_get(&from->wave_sizes, wf_hash_text(each->name, 0))},
                        each->section};
    if (each->type == STT_KERNEL_WITH_HEADER && bytes.size >= KERNEL_HEADER_SIZE) {
      next.symbol.header_size = KERNEL_HEADER_SIZE;
      next.symbol.wave_size = bytes.data[WAVE_SIZE_LOG2_BYTE] == 5 ? 32 : 64;
    }
    wf_span kernel = kernel_described_by(from->file, each);
    if (kernel.size)
      next.symbol.header_size = WF_DESCRIPTOR_SIZE,
      next.symbol.kernel = wf_arena_copy(&from->names, kernel).data;
    WF_PUSH(from->symbols, from->symbol_count, next);
  }
  if (from->symbols) qsort(from->symbols, from->symbol_count, sizeof *from->symbols, compare_symbols);
}

// The note has the sizes of two names, and then the major and minor version and the stepping. On gfx9 the
// stepping after a GPU's own stands for that GPU with XNACK.
static const wf_gpu *gpu_of_isa_note(wf_span note) {
  uint64_t sizes = 0, major = 0, minor = 0, stepping = 0;
  if (!wf_take_number(&note, 4, &sizes) || !wf_take_number(&note, 4, &major) ||
      !wf_take_number(&note, 4, &minor) || !wf_take_number(&note, 4, &stepping))
    return NULL;
  char name[64];
  wf_target target;
  if (major == 9 && minor == 0 && stepping < 8) stepping &= ~UINT64_C(1);
  (void)snprintf(name, sizeof name, "gfx%u%u%x", (unsigned)major, (unsigned)minor, (unsigned)stepping);
  return wf_target_open(&target, name, NULL, NULL) ? target.gpu : NULL;
}

// Early objects of version 2 name their GPU only in a note.
static void read_notes(reader *from) {
  for (size_t i = 0; i < from->file->note_count; i++) {
    const wf_elf_note *note = &from->file->notes[i];
    if (strcmp(note->owner, wf_owner_of_note(note->type)) != 0) continue;
    if (note->type == NT_AMD_HSA_ISA_VERSION && !(from->file->header.e_flags & EF_AMDGPU_MACH))
      from->object.gpu = gpu_of_isa_note(note->content);
    if (note->type == NT_AMD_PAL_METADATA)
      from->object.wave_size = wf_read_pal_registers(note->content, &from->wave_sizes);
    if (note->type == NT_AMDGPU_METADATA)
      from->object.wave_size = wf_read_pal_metadata(note->content, &from->wave_sizes);
  }
}

static void name_object(wf_code_object *object, const GElf_Ehdr *header) {
  static const char *const sramecc[] = {"", "", ":sramecc-", ":sramecc+"}, *const xnack[] = {
                                                                               "", "", ":xnack-", ":xnack+"};
  for (size_t i = 0; i < wf_gpu_count(); i++)
    if (wf_gpu_at(i)->number == (header->e_flags & EF_AMDGPU_MACH)) object->gpu = wf_gpu_at(i);
  uint32_t flags = header->e_ident[EI_ABIVERSION] >= WF_ABI_OF_V4 ? header->e_flags : 0;
  if (object->gpu)
    (void)snprintf(object->id, sizeof object->id, "%s%s%s", object->gpu->name,
                   sramecc[flags >> EF_AMDGPU_SRAMECC_LOW_V4 & 3], xnack[flags >> EF_AMDGPU_XNACK_LOW & 3]);
  else
    (void)snprintf(object->id, sizeof object->id, "an unknown GPU (number %#x)",
                   header->e_flags & EF_AMDGPU_MACH);
}

static int compare_relocations(const void *a, const void *b) {
  const wf_section_relocation *first = a, *second = b;
  return first->offset != second->offset ? (first->offset < second->offset ? -1 : 1)
                                         : (first->type > second->type) - (first->type < second->type);
}

// Adds the entries of a table to the section that they are for.
static void read_relocations(const wf_elf_file *file, const wf_elf_section *table, wf_section *section) {
  GElf_Rela *entries = NULL;
  wf_section_relocation *all = (wf_section_relocation *)section->relocations;
  for (size_t i = 0, count = wf_elf_read_relocations(file, table, &entries); i < count; i++) {
    size_t index = GELF_R_SYM(entries[i].r_info);
    const wf_elf_symbol *symbol =
        index < file->symbol_count ? &file->symbols[index] : &(wf_elf_symbol){.name = ""};
    wf_section_relocation next = {entries[i].r_offset - section->address,
                                  (unsigned)GELF_R_TYPE(entries[i].r_info), symbol->name,
                                  is_in_code(file, symbol), entries[i].r_addend};
    if (next.offset < section->bytes.size) WF_PUSH(all, section->relocation_count, next);
  }
  section->relocations = all;
  free(entries);
}

// `listed` has the place in `sections` of each of the file's sections, from 1, or 0.
static void read_all_relocations(const wf_elf_file *file, const size_t *listed, wf_section *sections) {
  for (const wf_elf_section *table = file->sections; table < file->sections + file->section_count; table++)
    if ((table->type == SHT_RELA || table->type == SHT_REL) && table->info < file->section_count &&
        listed[table->info])
      read_relocations(file, table, &sections[listed[table->info] - 1]);
  for (const wf_section *each = sections; each < sections + file->section_count; each++)
    if (each->relocations)
      qsort((void *)each->relocations, each->relocation_count, sizeof *each->relocations,
            compare_relocations);
}

static void visit_code(const wf_elf_file *file, wf_object_visitor visitor) {
  wf_section *sections = wf_allocate(file->section_count, sizeof *sections);
  reader from = {file, .object = {.sections = sections}};
  read_notes(&from);
  name_object(&from.object, &file->header);
  read_descriptors(&from);
  read_code_symbols(&from);
  wf_symbol *symbols = wf_allocate(from.symbol_count, sizeof *symbols);
  size_t *listed = wf_allocate(file->section_count, sizeof *listed);
  for (size_t i = 1, next = 0; i < file->section_count; i++) {
    const wf_elf_section *each = &file->sections[i];
    if (!(each->flags & SHF_EXECINSTR) || !each->bytes.size) continue;
    wf_section *section = &sections[from.object.section_count++];
    listed[i] = from.object.section_count;
    *section = (wf_section){each->name, each->address, each->bytes, .symbols = symbols + next};
    for (; next < from.symbol_count && from.symbols[next].section == i; section->symbol_count++, next++) {
      symbols[next] = from.symbols[next].symbol;
      if (!from.object.wave_size) from.object.wave_size = symbols[next].wave_size;
    }
  }
  read_all_relocations(file, listed, sections);
  visitor.visit(visitor.context, &from.object);
  for (size_t i = 0; i < from.object.section_count; i++) free((void *)sections[i].relocations);
  free(symbols), free(sections), free(listed), free(from.symbols), free(from.descriptors);
  wf_arena_free(&from.names);
  wf_map_free(&from.wave_sizes);
}

static const char *visit_embedded(const wf_elf_file *file, wf_object_visitor visitor, unsigned depth) {
  const char *why = NULL;
  for (size_t i = 1; i < file->section_count && !why; i++) {
    const wf_elf_section *each = &file->sections[i];
    wf_span name = wf_span_of(each->name);
    if (wf_span_is(name, ".rocm_kpack_ref"))
      why = "its kernels lie outside it, in a kpack archive; unpack that and give the code objects";
    else if (wf_span_starts(name, WF_BUNDLE_MAGIC) && !wf_span_starts(name, WF_BUNDLE_MAGIC "host"))
      why = wf_read_member(each->bytes, visitor, depth);
    else if (wf_span_is(name, ".hip_fatbin") || wf_span_starts(name, ".llvm.offloading") ||
             each->type == SHT_LLVM_OFFLOADING)
      why = wf_read_containers(each->bytes, visitor, depth + 1);
  }
  return why;
}

const char *wf_read_elf(wf_span *whole, wf_object_visitor visitor, unsigned depth) {
  wf_elf_file file;
  const char *why = NULL;
  if (!wf_elf_open(&file, *whole))
    why = MALFORMED;
  else if (file.header.e_machine == EM_AMDGPU)
    wf_elf_read_tables(&file), visit_code(&file, visitor);
  else if (file.header.e_machine == EM_CUDA)
    wf_leave_out(visitor, "an embedded file: it is code for an NVIDIA GPU");
  else
    why = visit_embedded(&file, visitor, depth);
  wf_elf_close(&file);
  *whole = wf_span_after(*whole, whole->size);
  return why;
}
