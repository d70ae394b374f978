#include "oracles/kernels/outline.h"

#include "oracles/kernels/traits.h"

static bool is_temporary(const char *symbol) { return wf_is_temporary(symbol, strlen(symbol)); }

// ---- What both objects know ----

static bool lies_in_gap(const wf_object *object, const wf_object_gap *part) {
  for (const wf_object_gap *each = object->gaps; each < object->gaps + object->gap_count; each++)
    if (!strcmp(each->section, part->section) && part->offset >= each->offset &&
        (each->size == WF_UNKNOWN_OFFSET ||
         (part->size <= each->size && part->offset - each->offset <= each->size - part->size)))
      return true;
  return false;
}

static bool is_in_gap(const wf_object *object, const wf_object_relocation *relocation) {
  return lies_in_gap(object, &(wf_object_gap){relocation->section, relocation->offset, 1});
}

static bool has_place(const wf_object *object, const wf_object_relocation *relocation) {
  const wf_object_section *section = wf_section_of(object, relocation->section);
  return section && relocation->offset < section->size;
}

static void drop_unknown_relocations(wf_object *object, const wf_object *other) {
  size_t kept = 0;
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++)
    if (has_place(object, each) && !is_in_gap(object, each) && !is_in_gap(other, each))
      object->relocations[kept++] = *each;
  object->relocation_count = kept;
}

static void blank_gaps(wf_object *object, const wf_object *owner) {
  for (const wf_object_gap *each = owner->gaps; each < owner->gaps + owner->gap_count; each++) {
    wf_object_section *section = wf_section_of(object, each->section);
    wf_blank(section, each->offset, each->size);
    if (section && !section->is_code && each->size == WF_UNKNOWN_OFFSET && each->offset < section->size &&
        !section->digest)
      section->size = (size_t)each->offset;
  }
}

static bool has_entry(const wf_object *object, const wf_object_relocation *entry) {
  static const char none[sizeof(int64_t)];
  for (size_t i = 0; i < object->relocation_count; i++)
    if (wf_has_same_place(&object->relocations[i], entry)) return true;
  wf_span bytes = wf_span_after(wf_bytes_in(wf_section_of(object, entry->section)), (size_t)entry->offset);
  return !wf_span_equal(wf_span_first(bytes, sizeof none), (wf_span){none, sizeof none});
}

// An outline need not have the entry of a descriptor that lies among the code.
static void note_missing_entries(wf_object *outline, const wf_object *other) {
  for (const wf_object_symbol *each = other->symbols; each < other->symbols + other->symbol_count; each++) {
    const wf_object_relocation entry = {each->section, each->value + WF_DESCRIPTOR_ENTRY, .type = ""};
    const wf_object_section *section =
        wf_descriptor_at(other, each) ? wf_section_of(other, each->section) : NULL;
    if (section && section->is_code && !has_entry(outline, &entry) && has_entry(other, &entry))
      WF_PUSH(outline->gaps, outline->gap_count,
              ((wf_object_gap){entry.section, entry.offset, sizeof(int64_t)}));
  }
}

static void move_symbols(wf_object_symbol *symbols, size_t count, const char *section, size_t start) {
  for (wf_object_symbol *each = symbols; each < symbols + count; each++)
    if (!strcmp(each->section, section))
      each->section = WF_ALL_CODE, each->value += wf_has_offset(each) ? start : 0;
}

// Puts the sections of code one after another.
static void join_code(wf_object *object) {
  wf_buffer all = {0};
  size_t kept = 0;
  for (const wf_object_section *section = object->sections;
       section < object->sections + object->section_count; section++) {
    if (!section->is_code) {
      object->sections[kept++] = *section;
      continue;
    }
    const char *symbol = wf_section_symbol(object, section->name);
    move_symbols(object->symbols, object->symbol_count, section->name, all.size);
    move_symbols(object->entries, object->entry_count, section->name, all.size);
    for (wf_object_relocation *each = object->relocations;
         each < object->relocations + object->relocation_count; each++) {
      if (!strcmp(each->section, section->name)) each->section = WF_ALL_CODE, each->offset += all.size;
      if (strcmp(each->symbol, symbol) != 0) continue;
      each->symbol = wf_section_symbol(object, WF_ALL_CODE);
      each->addend = (int64_t)((uint64_t)each->addend + all.size);
    }
    wf_buffer_add(&all, wf_bytes_in(section));
  }
  object->section_count = kept;
  WF_PUSH(object->sections, object->section_count,
          ((wf_object_section){WF_ALL_CODE, true, (uint8_t *)wf_object_keep(object, wf_buffer_span(&all)),
                               all.size, NULL}));
  wf_buffer_free(&all);
}

// ---- Relocations ----

// What the reference knows of a name, unless only the other object knows its offset.
static const wf_object_symbol *find_symbol(const wf_object *right, const wf_object *given, const char *name) {
  const wf_object_symbol *wanted = wf_symbol_of(right, name), *got = wf_symbol_of(given, name);
  return wanted && (wf_has_offset(wanted) || !got) ? wanted : got;
}

// The relocation of `other` that names a section in place of this one's symbol, or NULL.
static const wf_object_relocation *find_counterpart(const wf_object *other, const wf_object_relocation *own) {
  const wf_object_relocation *found = NULL;
  for (const wf_object_relocation *each = other->relocations;
       each < other->relocations + other->relocation_count; each++) {
    if (!wf_has_same_place(each, own)) continue;
    bool has_type = !strcmp(each->type, own->type);
    if (has_type && !strcmp(each->symbol, own->symbol)) return NULL;
    if (*each->symbol == '(' && (!found || has_type)) found = each;
  }
  return found;
}

// Whether the object lets another define the symbol instead, so that its section cannot stand for it.
static bool is_preemptible(const wf_object *object, const wf_object_symbol *symbol) {
  const wf_object_symbol *own = wf_symbol_of(object, symbol->name);
  wf_traits traits;
  return own && *own->section && (!wf_has_offset(symbol) || own->value == symbol->value) &&
         wf_read_traits(own->traits, &traits) &&
         (traits.binding == WF_WEAK || (traits.binding == WF_GLOBAL && !traits.visibility));
}

// An outline's relocation names a label as the source does. An assembler fills in the distance to it, or
// names its section. Returns false if nothing is left to relocate.
static bool restate(wf_object *own, wf_object *other, wf_object_relocation *relocation,
                    const wf_object_symbol *symbol) {
  const wf_object_relocation *its = find_counterpart(other, relocation);
  wf_object_section *section = wf_section_of(own, relocation->section);
  if (!strcmp(relocation->symbol, wf_section_symbol(own, section->name)))
    return !wf_apply_relocation(section, relocation, 0);
  if (wf_has_offset(symbol) && !strcmp(symbol->section, section->name) &&
      wf_apply_relocation(section, relocation, symbol->value))
    return false;
  if (!own->is_outline && !is_temporary(relocation->symbol)) return true;
  if (!its || !symbol || !*symbol->section || is_preemptible(other, symbol)) return true;
  if (wf_has_offset(symbol)) wf_refer_to_section(own, relocation, symbol);
  if (!strcmp(wf_section_symbol_of(own, symbol), its->symbol)) {
    relocation->symbol = its->symbol;
    if (!wf_has_offset(symbol)) relocation->addend = its->addend;
  }
  return true;
}

static void restate_relocations(wf_object *own, wf_object *right, wf_object *given) {
  size_t kept = 0;
  for (wf_object_relocation *each = own->relocations; each < own->relocations + own->relocation_count; each++)
    if (restate(own, own == right ? given : right, each, find_symbol(right, given, each->symbol)))
      own->relocations[kept++] = *each;
  own->relocation_count = kept;
}

static bool lacks_temporary(const wf_object *object, const wf_object_relocation *relocation) {
  return is_temporary(relocation->symbol) && !wf_symbol_of(object, relocation->symbol);
}

void wf_locate_temporaries(const wf_machine *machine, wf_span source, wf_object *object) {
  wf_object core = {0};
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++) {
    if (!lacks_temporary(object, each)) continue;
    if (!core.is_outline) {
      if (!wf_outline_of_source(machine, source, object, &core, &(wf_source_error){0})) break;
      if (wf_section_of(object, WF_ALL_CODE)) join_code(&core);
    }
    const wf_object_symbol *found = wf_symbol_of(&core, each->symbol);
    if (found)
      WF_PUSH(object->symbols, object->symbol_count,
              ((wf_object_symbol){each->symbol, wf_object_keep(object, wf_span_of(found->section)),
                                  found->value, .traits = WF_ALIAS}));
  }
  wf_object_free(&core);
}

void wf_keep_gaps_of_core(const wf_machine *machine, wf_span source, wf_object *object) {
  wf_object core = {0};
  size_t kept = 0;
  if (!object->gap_count) return;
  bool is_taken = wf_outline_of_source(machine, source, object, &core, &(wf_source_error){0});
  for (const wf_object_gap *each = object->gaps; is_taken && each < object->gaps + object->gap_count; each++)
    if (lies_in_gap(&core, each)) object->gaps[kept++] = *each;
  object->gap_count = kept;
  wf_object_free(&core);
}

void wf_make_outlines(wf_object *right, wf_object *given) {
  drop_unknown_relocations(right, given), drop_unknown_relocations(given, right);
  if (wf_section_of(right, WF_ALL_CODE) || wf_section_of(given, WF_ALL_CODE))
    join_code(right), join_code(given);
  if (given->is_outline) note_missing_entries(given, right);
  if (right->is_outline && !given->is_outline) note_missing_entries(right, given);
  drop_unknown_relocations(right, given), drop_unknown_relocations(given, right);
  wf_object *whole = right->is_outline ? given : right;
  restate_relocations(whole, right, given);
  restate_relocations(whole == right ? given : right, right, given);
  blank_gaps(right, right), blank_gaps(right, given), blank_gaps(given, right), blank_gaps(given, given);
}
