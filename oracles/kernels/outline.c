#include "oracles/kernels/outline.h"

// Assemblers leave such a name out of the object.
static bool is_temporary(const char *symbol) { return wf_span_starts(wf_span_of(symbol), ".L"); }

// ---- From a whole object ----

static bool is_entry_of_descriptor(const wf_object *object, const wf_object_relocation *relocation) {
  for (const wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count; each++)
    if (wf_names_descriptor(each->name) && !strcmp(each->section, relocation->section) &&
        relocation->offset - each->value == WF_DESCRIPTOR_ENTRY)
      return true;
  return false;
}

static void drop_data(wf_object *object) {
  size_t kept = 0;
  for (size_t i = 0; i < object->section_count; i++)
    if (object->sections[i].is_code) object->sections[kept++] = object->sections[i];
  object->section_count = kept, kept = 0;
  for (wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++) {
    const wf_object_section *section = wf_section_of(object, each->section);
    if (section && each->offset < section->size &&
        (object->is_outline || !is_entry_of_descriptor(object, each)))
      object->relocations[kept++] = *each;
  }
  object->relocation_count = kept;
}

// Puts the sections one after another.
static void join_code(wf_object *object) {
  wf_buffer all = {0};
  for (const wf_object_section *section = object->sections;
       section < object->sections + object->section_count; section++) {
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
    wf_buffer_add(&all, (wf_span){(char *)section->bytes, section->size});
  }
  object->section_count = 0;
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

// An outline's relocation names a label as the source does. An assembler fills in the distance to it, or
// names its section. Returns false if nothing is left to relocate.
static bool restate(wf_object *own, wf_object *other, wf_object_relocation *relocation,
                    const wf_object_symbol *symbol) {
  const wf_object_relocation *its = find_counterpart(other, relocation);
  wf_object_section *code = wf_section_of(own, relocation->section);
  if (!strcmp(relocation->symbol, wf_section_symbol(own, code->name)))
    return !wf_apply_relocation(code, relocation, 0);
  if (wf_has_offset(symbol) && !strcmp(symbol->section, code->name) &&
      wf_apply_relocation(code, relocation, symbol->value))
    return false;
  if (!own->is_outline && !is_temporary(relocation->symbol)) return true;
  if (!its || !symbol || !*symbol->section) return true;
  if (wf_has_offset(symbol)) wf_refer_to_section(own, relocation, symbol);
  bool is_in_data = !wf_section_of(own, symbol->section);
  if (is_in_data && wf_is_same_section(wf_section_symbol_of(own, symbol), its->symbol)) {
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

void wf_make_outlines(wf_object *right, wf_object *given) {
  drop_data(right), drop_data(given);
  if (wf_section_of(right, WF_ALL_CODE) || wf_section_of(given, WF_ALL_CODE))
    join_code(right), join_code(given);
  wf_object *whole = right->is_outline ? given : right;
  restate_relocations(whole, right, given);
  restate_relocations(whole == right ? given : right, right, given);
}
