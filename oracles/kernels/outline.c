#include "oracles/kernels/outline.h"

// Assemblers leave such a name out of the object.
static bool is_temporary(const char *symbol) { return wf_span_starts(wf_span_of(symbol), ".L"); }

// ---- What both objects know ----

// An outline need not list its data. Returns false if more than metadata is dropped for that.
static bool drop_unlisted_data(wf_object *object, const wf_object *other) {
  size_t kept = 0;
  bool is_complete = true;
  for (const wf_object_section *each = object->sections; each < object->sections + object->section_count;
       each++)
    if (each->is_code || !other->is_outline || wf_section_of(other, each->name))
      object->sections[kept++] = *each;
    else
      is_complete &= wf_span_starts(wf_span_of(each->name), ".note");
  object->section_count = kept;
  return is_complete;
}

static bool is_in_gap(const wf_object *object, const wf_object_relocation *relocation) {
  for (const wf_object_gap *each = object->gaps; each < object->gaps + object->gap_count; each++)
    if (!strcmp(each->section, relocation->section) && relocation->offset >= each->offset &&
        relocation->offset - each->offset < each->size)
      return true;
  return false;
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
        wf_is_descriptor(other, each) ? wf_section_of(other, each->section) : NULL;
    if (section && section->is_code && !has_entry(outline, &entry) && has_entry(other, &entry))
      WF_PUSH(outline->gaps, outline->gap_count,
              ((wf_object_gap){entry.section, entry.offset, sizeof(int64_t)}));
  }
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
    for (wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count; each++)
      if (!strcmp(each->section, section->name)) each->section = WF_ALL_CODE, each->value += all.size;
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
  (void)wf_add_section(object, WF_ALL_CODE, true, wf_buffer_span(&all));
  wf_buffer_free(&all);
}

// ---- Relocations ----

bool wf_is_same_section(const char *a, const char *b) {
  return wf_span_equal((wf_span){a, strcspn(a, "#)")}, (wf_span){b, strcspn(b, "#)")});
}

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
  if (!own || !*own->section || (wf_has_offset(symbol) && own->value != symbol->value)) return false;
  wf_span traits = wf_span_of(own->traits), binding = wf_span_word(&traits),
          visibility = wf_span_word(&traits);
  return wf_span_is(binding, "weak") ||
         (wf_span_is(binding, "global") && !wf_span_is(visibility, "hidden") &&
          !wf_span_is(visibility, "protected") && !wf_span_is(visibility, "internal"));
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
  const char *home = wf_section_symbol_of(own, symbol);
  if (wf_section_of(own, symbol->section) ? !strcmp(home, its->symbol)
                                          : wf_is_same_section(home, its->symbol)) {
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

bool wf_make_outlines(wf_object *right, wf_object *given) {
  bool is_complete = drop_unlisted_data(right, given);
  is_complete &= drop_unlisted_data(given, right);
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
  return is_complete && !right->gap_count && !given->gap_count;
}
