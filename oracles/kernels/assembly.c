// The outline that the core assembles from a source.
#include <elf.h>
#include <stdlib.h>

#include "isa/kernel/relocation.h"
#include "oracles/kernels/file_header.h"
#include "oracles/kernels/metadata.h"
#include "oracles/kernels/notes.h"
#include "oracles/kernels/options.h"
#include "oracles/kernels/outline.h"
#include "oracles/kernels/traits.h"

typedef struct {
  size_t section, end;
} branch;

typedef struct {
  wf_object *object;
  struct section_note {
    const char *name;
    bool is_code;
    size_t size;    // 0 if the object has no bytes for it
    wf_buffer data; // as far as it is known
  } * sections;     // by their numbers in the source
  branch *branches;
  wf_object_relocation *directives; // what .reloc has asked for
  size_t section_count, branch_count, directive_count, data_size;
  wf_system system;
  const char *target; // the string of .amdgcn_target, or NULL
  wf_buffer notes;
  bool has_pal_note;
  wf_map padded, addresses; // the ends of branches, and the places of literals, by key_of
  wf_map relocated;         // the names that relocations have
  wf_map *only_used;        // for wf_names_only_used, or NULL
} assembly;

static void add_gap(wf_object *object, const char *section, uint64_t offset, uint64_t size) {
  WF_PUSH(object->gaps, object->gap_count, ((wf_object_gap){section, offset, size}));
}

static void add_whole_gap(wf_object *object, const char *section) {
  if (!wf_has_gap(object, section)) add_gap(object, section, 0, WF_UNKNOWN_OFFSET);
}

static void add_section(void *context, const wf_source_section *section) {
  assembly *state = context;
  wf_object *object = state->object;
  const wf_object_header next = {
      wf_object_keep(object, (wf_span){section->name, section->name_length}), section->header,
      section->group
          ? wf_group_text(object, (wf_span){section->group, section->group_length}, section->is_comdat)
          : NULL,
      section->link < state->section_count ? state->sections[section->link].name : NULL};
  const size_t earlier = object->section_count;
  const char *own = wf_add_section(object, next, section->is_code, (wf_span){0});
  if (next.header.type == WF_NOBITS && next.header.size == WF_UNKNOWN_OFFSET)
    add_gap(object, own, 0, WF_UNKNOWN_OFFSET);
  WF_PUSH(state->sections, state->section_count,
          ((struct section_note){
              own, section->is_code, object->section_count > earlier ? (size_t)next.header.size : 0, {0}}));
}

static void set_version(void *context, uint32_t version) {
  ((assembly *)context)->object->abi_version = version - 4 + WF_ABI_OF_V4;
}

static void add_data(void *context, size_t number, uint64_t offset, const uint8_t *bytes, size_t size,
                     uint64_t count) {
  assembly *state = context;
  struct section_note *section = &state->sections[number];
  if (!section->size) return;
  if (!bytes) add_gap(state->object, section->name, offset, count);
  if (!bytes || offset != section->data.size || count > (WF_MOST_DATA - state->data_size) / size) return;
  for (state->data_size += count * size; count--;)
    wf_buffer_add(&section->data, (wf_span){(const char *)bytes, size});
}

// With SHT_REL, this is for a relocation whose addend has no bytes of its own.
static void note_misfit_addend(const assembly *state, const char *section, uint64_t offset, uint64_t size) {
  if (wf_section_of(state->object, section)->is_code)
    state->object->has_misfit_addend = true;
  else if (state->system != WF_HSA)
    add_gap(state->object, section, offset, size);
}

static void add_descriptor(void *context, const char *kernel, size_t length, const uint8_t *bytes) {
  wf_add_descriptor(((assembly *)context)->object, (wf_span){kernel, length}, bytes);
}

// Lists a name that is set to a value. Returns false if it has had another value before.
static bool add_alias(wf_object *object, const wf_object_symbol *alias) {
  const wf_object_symbol *earlier = wf_symbol_of(object, alias->name);
  if (earlier) return earlier->value == alias->value && !strcmp(earlier->section, alias->section);
  WF_PUSH(object->symbols, object->symbol_count, *alias);
  return true;
}

static bool names_section(const assembly *state, const char *symbol) {
  for (size_t i = 0; i < state->section_count; i++)
    if (!strcmp(state->sections[i].name, symbol)) return true;
  return false;
}

// An assembler may merge several notes for PAL, or keep the last.
static void add_metadata(void *context, wf_metadata_kind kind, const char *text, size_t length) {
  assembly *state = context;
  wf_object *object = state->object;
  bool is_for_pal = kind == WF_PAL_METADATA || kind == WF_PAL_REGISTERS;
  if (kind == WF_TARGET_ID)
    state->target = wf_object_keep(object, (wf_span){text, length});
  else if (kind == WF_OTHER_METADATA)
    add_whole_gap(object, wf_object_keep(object, (wf_span){text, length}));
  else if ((is_for_pal && state->has_pal_note) ||
           !wf_put_note_of_source(&state->notes, kind, (wf_span){text, length}))
    add_whole_gap(object, WF_NOTE_SECTION);
  state->has_pal_note |= is_for_pal;
}

// Only HSA loads its notes.
static void add_notes(const assembly *state) {
  wf_object *object = state->object;
  const wf_object_header next = {WF_NOTE_SECTION, .header = {WF_NOTE, state->system == WF_HSA ? WF_ALLOC : 0,
                                                             state->notes.size, WF_NOTE_ALIGNMENT, 0}};
  if (!state->notes.size) return;
  if (names_section(state, WF_NOTE_SECTION) || state->notes.size > WF_MOST_DATA - state->data_size)
    add_whole_gap(object, WF_NOTE_SECTION);
  if (!wf_has_gap(object, WF_NOTE_SECTION))
    (void)wf_add_section(object, next, false, wf_buffer_span(&state->notes));
}

static void add_descriptor_label(wf_object *object, const char *section, uint64_t entry) {
  char *name = wf_text("%s" WF_DESCRIPTOR_SUFFIX, object->descriptors[object->descriptor_count - 1].kernel);
  WF_PUSH(object->symbols, object->symbol_count,
          ((wf_object_symbol){wf_object_keep(object, wf_span_of(name)), section, entry - WF_DESCRIPTOR_ENTRY,
                              .traits = WF_DATA_LABEL}));
  free(name);
}

static void add_relocation(void *context, const wf_relocation *found) {
  assembly *state = context;
  wf_object *object = state->object;
  const struct section_note *section = &state->sections[found->section];
  if (found->offset >= section->size) return; // .reloc may name a place past the end
  if (found->addend && found->place_size > found->type->size)
    note_misfit_addend(state, section->name, found->offset, found->place_size);
  if (found->place_size && found->place_size < found->type->size && (found->addend || !section->is_code))
    note_misfit_addend(state, section->name, found->offset, found->type->size);
  if (found->is_entry) add_descriptor_label(object, section->name, found->offset);
  const char *symbol =
      found->symbol ? wf_object_keep(object, (wf_span){found->symbol, found->symbol_length}) : WF_ABSOLUTE;
  wf_object_relocation next = {section->name, found->offset, found->type->name, symbol, found->addend};
  if (state->system != WF_HSA && found->type->size == sizeof(int32_t) && !strstr(next.type, "_HI") &&
      next.addend == (uint32_t)next.addend)
    next.addend = (int32_t)next.addend; // as its bytes will be read
  if (found->definition == WF_NOT_DEFINED) {
    if (names_section(state, symbol)) next.symbol = wf_section_symbol(object, symbol);
  } else {
    const char *home =
        found->definition == WF_DEFINED_AS_NUMBER ? WF_ABSOLUTE : state->sections[found->symbol_section].name;
    const wf_object_symbol target = {symbol, home, found->symbol_value, .traits = WF_ALIAS};
    bool is_listed = found->is_label || add_alias(object, &target);
    if (!is_listed && wf_has_offset(&target)) wf_refer_to_section(object, &next, &target);
    object->has_unknown_addend |= !wf_has_offset(&target);
    if (!wf_has_offset(&target) && found->type->is_relative && home == section->name)
      add_gap(object, home, found->offset, found->type->size); // an assembler may fill in the distance
  }
  (void)wf_map_add(&state->relocated, wf_hash_text(next.symbol, 0));
  if (found->place_size)
    WF_PUSH(object->relocations, object->relocation_count, next);
  else
    WF_PUSH(state->directives, state->directive_count, next);
}

static const wf_relocation_type *type_of(const wf_object_relocation *relocation) {
  return wf_relocation_named(relocation->type, strlen(relocation->type));
}

static bool covers(const wf_object_relocation *one, const wf_object_relocation *other) {
  return !strcmp(one->section, other->section) && other->offset - one->offset < type_of(one)->size;
}

// With SHT_REL, LLVM by design stores no addend for a .reloc. Its addend is then whatever its bytes hold.
// That is not known if an assembler may fill in a distance there, or if they hold part of another addend.
static void take_addend_of_directive(const assembly *state, wf_object_relocation *directive) {
  const wf_object *object = state->object;
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++) {
    bool is_unclear = wf_has_same_place(each, directive)
                          ? type_of(each)->is_relative
                          : each->addend && (covers(each, directive) || covers(directive, each));
    if (!is_unclear) continue;
    note_misfit_addend(state, each->section, each->offset, type_of(each)->size);
    note_misfit_addend(state, each->section, directive->offset, type_of(directive)->size);
  }
  directive->addend =
      wf_take_addend(wf_section_of(object, directive->section), directive->offset, type_of(directive));
}

// These come last, since a linker applies them over what the assembler has filled in.
static void add_directives(const assembly *state) {
  for (size_t i = 0; i < state->directive_count; i++) {
    if (state->system != WF_HSA) take_addend_of_directive(state, &state->directives[i]);
    WF_PUSH(state->object->relocations, state->object->relocation_count, state->directives[i]);
  }
}

static void add_label(void *context, const char *name, size_t length, size_t section, size_t offset) {
  assembly *state = context;
  wf_object *object = state->object;
  const struct section_note *own = &state->sections[section];
  WF_PUSH(object->symbols, object->symbol_count,
          ((wf_object_symbol){wf_object_keep(object, (wf_span){name, length}), own->name, offset,
                              .traits = own->is_code ? WF_LABEL : WF_DATA_LABEL}));
}

static void add_entry(void *context, const wf_source_symbol *symbol) {
  assembly *state = context;
  wf_object *object = state->object;
  if (symbol->is_unknown) {
    add_whole_gap(object, WF_SYMBOL_TABLE);
    return;
  }
  const uint64_t hash = wf_hash((wf_span){symbol->name, symbol->length}, 0);
  bool is_needed = !symbol->needs_relocation || wf_map_get(&state->relocated, hash),
       is_only_used = symbol->needs_relocation && !symbol->is_common; // so its relocations say all of it
  if (is_only_used && state->only_used) (void)wf_map_add(state->only_used, hash);
  if (is_only_used && !is_needed && !symbol->size) return;
  const unsigned special_section = !symbol->is_common ? 0 : symbol->is_in_lds ? SHN_AMDGPU_LDS : SHN_COMMON;
  char traits[WF_MAX_TRAITS], *name = wf_text("%.*s%s", (int)symbol->length, symbol->name,
                                              symbol->is_descriptor ? WF_DESCRIPTOR_SUFFIX : "");
  wf_write_traits((wf_traits){symbol->binding, symbol->visibility, symbol->type, special_section,
                              is_only_used || !is_needed},
                  traits);
  const char *section = symbol->section == WF_NOWHERE     ? ""
                        : symbol->section == WF_AS_NUMBER ? WF_ABSOLUTE
                                                          : state->sections[symbol->section].name;
  WF_PUSH(object->entries, object->entry_count,
          ((wf_object_symbol){wf_object_keep(object, wf_span_of(name)), section, symbol->value, symbol->size,
                              wf_object_keep(object, wf_span_of(traits))}));
  free(name);
}

static uint64_t key_of(size_t section, uint64_t offset) { return (uint64_t)section << 32 | offset; }
static bool is_padded(const assembly *state, branch one) {
  return wf_map_get(&state->padded, key_of(one.section, one.end));
}

static bool takes_address(void *context, size_t section, size_t offset) {
  return wf_map_get(&((assembly *)context)->addresses, key_of(section, offset));
}

static bool pads_branch(void *context, size_t section, size_t end) {
  assembly *state = context;
  const branch one = {section, end};
  if (state->section_count) WF_PUSH(state->branches, state->branch_count, one); // this is the last pass
  return is_padded(state, one);
}

static void fill_sections(const assembly *state, wf_span code) {
  wf_object *out = state->object;
  wf_object_section *next = out->sections;
  for (const struct section_note *each = state->sections; each < state->sections + state->section_count;
       each++) {
    if (!each->size) continue;
    wf_span bytes = each->is_code ? wf_span_first(code, each->size) : wf_buffer_span(&each->data);
    if (each->is_code) code = wf_span_after(code, each->size);
    if (bytes.size < each->size) add_gap(out, each->name, bytes.size, WF_UNKNOWN_OFFSET);
    next->bytes = (uint8_t *)wf_object_keep(out, bytes), next++->size = bytes.size;
  }
}

static bool assemble(const wf_machine *machine, wf_span source, assembly *state, wf_source_error *error) {
  const wf_kernel_target target = wf_kernel_target_of(machine);
  const wf_source_options options = {WF_MOST_KERNEL_CODE,
                                     .context = state,
                                     .features = &target.features,
                                     .descriptor_listener = add_descriptor,
                                     .relocation_listener = add_relocation,
                                     .label_listener = add_label,
                                     .section_listener = add_section,
                                     .pads_branch =
                                         wf_target_has_branch_bug(&target.isa) ? pads_branch : NULL,
                                     .takes_address = state->addresses.count ? takes_address : NULL,
                                     .data_listener = add_data,
                                     .symbol_listener = add_entry,
                                     .version_listener = set_version,
                                     .metadata_listener = add_metadata};
  wf_object *out = state->object;
  uint8_t *code = NULL;
  size_t size = 0;
  *out = (wf_object){.is_outline = true,
                     .is_of_core = true,
                     .has_headers = true,
                     .abi_version = state->system == WF_HSA ? WF_UNKNOWN_OFFSET : 0};
  state->target = NULL, state->has_pal_note = false;
  state->section_count = state->branch_count = state->directive_count = state->data_size = 0;
  bool is_taken = wf_assemble_source(&target.isa, source.data, source.size, &options, &code, &size, error);
  if (is_taken) fill_sections(state, (wf_span){(char *)code, size}), add_directives(state), add_notes(state);
  out->flags = wf_elf_flags(machine, out->abi_version, state->target);
  wf_buffer_free(&state->notes), wf_map_free(&state->relocated);
  for (size_t i = 0; i < state->section_count; i++) wf_buffer_free(&state->sections[i].data);
  free(code);
  return is_taken;
}

// Where `object` keeps the source's section of this number, or NULL. `start` gets its offset in joined code.
static const wf_object_section *find_section(const assembly *state, const wf_object *object, size_t number,
                                             size_t *start) {
  const wf_object_section *all = wf_section_of(object, WF_ALL_CODE);
  *start = 0;
  for (size_t i = 0; all && i < number; i++)
    *start += state->sections[i].is_code ? state->sections[i].size : 0;
  return all ? all : wf_section_of(object, state->sections[number].name);
}

// How many times s_nop 0 follows the branch in this object.
static size_t count_idle(const wf_machine *machine, const assembly *state, const wf_object *object,
                         branch one) {
  size_t at = 0, count = 0;
  const wf_object_section *section = find_section(state, object, one.section, &at);
  at += one.end;
  wf_unit idle;
  uint8_t bytes[WF_MAX_BYTES];
  if (!section || !wf_idle_instruction(&machine->target, &idle)) return 0;
  for (size_t size = wf_encode(&idle, bytes);
       at + size <= section->size && !memcmp(section->bytes + at, bytes, size); at += size)
    count++;
  return count;
}

// The first branch that `like` pads and the outline does not, or NULL. Beyond it the two are out of step.
static const branch *first_to_pad(const wf_machine *machine, const assembly *state, const wf_object *like) {
  const branch *first = NULL;
  for (const branch *each = state->branches; each < state->branches + state->branch_count; each++)
    if ((!first || each->section < first->section) && !is_padded(state, *each) &&
        count_idle(machine, state, like, *each) > count_idle(machine, state, state->object, *each))
      first = each;
  return first;
}

static size_t count_addresses(const wf_object *object, const char *section, uint64_t offset) {
  const wf_object_relocation place = {.section = section, .offset = offset};
  size_t count = 0;
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++)
    count += wf_has_same_place(each, &place) && !strcmp(each->type, WF_ADDRESS_RELOCATION);
  return count;
}

// Notes each place where `like` asks for an address and the outline does not. Returns whether there is any.
static bool note_addresses(assembly *state, const wf_object *like) {
  for (size_t i = 0, start = 0; i < state->section_count; i++) {
    const wf_object_section *section =
        state->sections[i].is_code ? find_section(state, like, i, &start) : NULL;
    for (const wf_object_relocation *each = like->relocations;
         section && each < like->relocations + like->relocation_count; each++) {
      uint64_t offset = each->offset - start;
      if (!strcmp(each->type, WF_ADDRESS_RELOCATION) && !strcmp(each->section, section->name) &&
          offset < state->sections[i].size &&
          count_addresses(like, section->name, each->offset) >
              count_addresses(state->object, state->sections[i].name, offset))
        (void)wf_map_add(&state->addresses, key_of(i, offset));
    }
  }
  return state->addresses.count;
}

static void free_assembly(assembly *state) {
  free(state->sections), free(state->branches), free(state->directives);
  wf_map_free(&state->padded), wf_map_free(&state->addresses);
}

bool wf_outline_of_source(const wf_machine *machine, wf_span source, const wf_object *like, wf_object *out,
                          wf_source_error *error) {
  assembly state = {.object = out, .system = wf_system_of(source)};
  bool is_taken = assemble(machine, source, &state, error);
  for (const branch *next; is_taken && like && (next = first_to_pad(machine, &state, like));) {
    (void)wf_map_add(&state.padded, key_of(next->section, next->end));
    wf_object_free(out);
    is_taken = assemble(machine, source, &state, error);
  }
  if (is_taken && like && note_addresses(&state, like)) {
    wf_object_free(out);
    is_taken = assemble(machine, source, &state, error);
  }
  free_assembly(&state);
  return is_taken;
}

wf_map wf_names_only_used(const wf_machine *machine, wf_span source) {
  wf_map names = {0};
  wf_object outline;
  assembly state = {.object = &outline, .system = wf_system_of(source), .only_used = &names};
  (void)assemble(machine, source, &state, &(wf_source_error){0});
  free_assembly(&state), wf_object_free(&outline);
  return names;
}
