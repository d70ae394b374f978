#include "oracles/kernels/sections.h"

#include <inttypes.h>
#include <sys/param.h>

#define CODE_ALIGNMENT 4 // which every instruction has, whatever its section says

// Of a name such as `.text#2`, without its number.
static size_t plain_length(const char *name) { return strcspn(name, "#"); }

static wf_section_role role_of(const char *name) { return wf_role_of_section(name, plain_length(name)); }

static bool is_loaded(const wf_object *object, const char *name) {
  const wf_object_header *own = wf_header_of(object, name);
  const wf_section_header usual = wf_usual_header(name, plain_length(name));
  return wf_is_loaded(name, plain_length(name), own ? &own->header : &usual);
}

// A statement that the core does not know may add any section. It leaves a gap with no end.
static bool may_have_unknown_statement(const wf_object *core) {
  for (const wf_object_gap *each = core->gaps; each < core->gaps + core->gap_count; each++)
    if (each->size == WF_UNKNOWN_OFFSET && role_of(each->section) != WF_SECTION_OF_METADATA) return true;
  return false;
}

// Whether an object need not list a section of the other. An outline may leave out any. But the core's, as
// the reference, lacks only what an assembler may add, and what it cannot tell.
static bool may_lack(const wf_object *object, bool is_reference, const wf_object *other, const char *name) {
  if (!object->is_outline) return !object->has_headers && other->has_headers && !is_loaded(other, name);
  return !is_reference || !object->is_of_core || !is_loaded(other, name) || wf_has_gap(object, name) ||
         may_have_unknown_statement(object) || role_of(name) == WF_SECTION_OF_DEBUG_INFO ||
         (role_of(name) == WF_SECTION_OF_METADATA && object->lacks_metadata);
}

// ---- What both list ----

static void drop_relocations_in(wf_object *object, const char *section) {
  size_t kept = 0;
  for (size_t i = 0; i < object->relocation_count; i++)
    if (strcmp(object->relocations[i].section, section) != 0)
      object->relocations[kept++] = object->relocations[i];
  object->relocation_count = kept;
}

// A digest of unknown size may be that of nothing.
static bool drop_unlisted_data(wf_object *object, const wf_object *other, bool is_other_reference) {
  size_t kept = 0;
  bool is_complete = true;
  for (size_t i = 0; i < object->section_count; i++) {
    const wf_object_section each = object->sections[i];
    if (each.is_code || wf_section_of(other, each.name) ||
        !(may_lack(other, is_other_reference, object, each.name) ||
          (other->is_outline && each.size == SIZE_MAX))) {
      object->sections[kept++] = each;
      continue;
    }
    is_complete &= role_of(each.name) == WF_SECTION_OF_DEBUG_INFO;
    drop_relocations_in(object, each.name);
  }
  object->section_count = kept;
  return is_complete;
}

// The number in the name of a section of data means nothing unless both objects list that section.
static const char *common_name(wf_object *object, const wf_object *other, const char *name) {
  if (!name[plain_length(name)]) return name;
  const wf_object_section *own = wf_section_of(object, name);
  bool is_common = (own && (own->is_code || wf_section_of(other, name))) ||
                   (wf_header_of(object, name) && wf_header_of(other, name));
  return is_common ? name : wf_object_keep(object, (wf_span){name, plain_length(name)});
}

static void use_common_names(wf_object *object, const wf_object *other) {
  for (size_t i = 0; i < object->symbol_count; i++)
    object->symbols[i].section = common_name(object, other, object->symbols[i].section);
  for (size_t i = 0; i < object->entry_count; i++)
    object->entries[i].section = common_name(object, other, object->entries[i].section);
  for (wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++) {
    if (*each->symbol != '(' || !strchr(each->symbol, '#')) continue;
    const char *section = wf_object_keep(object, (wf_span){each->symbol + 1, strlen(each->symbol) - 2});
    each->symbol = wf_section_symbol(object, common_name(object, other, section));
  }
}

bool wf_keep_common_sections(wf_object *right, wf_object *given) {
  bool is_complete = drop_unlisted_data(right, given, false);
  is_complete &= drop_unlisted_data(given, right, true);
  use_common_names(right, given), use_common_names(given, right);
  return is_complete;
}

// ---- Headers ----

typedef enum { TYPE, FLAGS, SIZE, ALIGNMENT, ENTRY_SIZE, MEMBER_COUNT } member;

static const char *const member_names[MEMBER_COUNT] = {"type", "flags", "size", "alignment", "entry size"};

// Only a section that a linker may merge needs the size of its entries.
static uint64_t value_of(const wf_section_header *header, member which) {
  const uint64_t flags = header->flags == WF_UNKNOWN_OFFSET ? 0 : header->flags,
                 values[MEMBER_COUNT] = {header->type, header->flags, header->size,
                                         MAX(header->alignment, flags & WF_EXECINSTR ? CODE_ALIGNMENT : 1),
                                         header->flags & WF_MERGE ? header->entry_size : 0};
  return values[which];
}

// As `.section` has it.
static const char *text_of(member which, uint64_t value, wf_breaches *list) {
  static const char all[] = WF_FLAG_LETTERS;
  if (which == TYPE && wf_section_type_name(value)) return wf_section_type_name(value);
  if (which != FLAGS) return wf_breach_text(list, "%" PRIu64, value);
  char letters[sizeof all] = "";
  uint64_t rest = value;
  for (size_t bit = 0, count = 0; all[bit]; bit++)
    if (value >> bit & 1 && all[bit] != ' ') letters[count++] = all[bit], rest ^= UINT64_C(1) << bit;
  return rest ? wf_breach_text(list, "0x%" PRIx64, value) : wf_breach_text(list, "\"%s\"", letters);
}

static void compare_named_member(const char *kind, const char *section, const char *wanted, const char *got,
                                 wf_step step, wf_breaches *out) {
  if (!wanted || !got)
    wf_note_uncompared(out, !wanted);
  else if (strcmp(wanted, got) != 0)
    wf_add_breach(out, (wf_breach){step, WF_ABOUT_SECTION, kind, section, wanted,
                                   wf_breach_text(out, "%s %s", kind, got)});
}

// An assembler may align a section further than its source asks, but must then do so each time. A size
// that differs with the bytes is found with those, and notes may have any.
static void compare_header(const wf_object_header *right, const wf_object_header *given, bool has_other_bytes,
                           wf_step step, wf_breaches *out) {
  for (member which = TYPE; which < MEMBER_COUNT; which++) {
    uint64_t wanted = value_of(&right->header, which), got = value_of(&given->header, which);
    if (wanted == WF_UNKNOWN_OFFSET || got == WF_UNKNOWN_OFFSET) {
      wf_note_uncompared(out, wanted == WF_UNKNOWN_OFFSET);
    } else if (wanted != got && (which != SIZE || !has_other_bytes) &&
               (which != ALIGNMENT || step != WF_OF_OBJECT || got < wanted)) {
      wf_add_breach(out,
                    (wf_breach){step, WF_ABOUT_SECTION, member_names[which], right->name,
                                text_of(which, wanted, out),
                                wf_breach_text(out, "%s %s", member_names[which], text_of(which, got, out))});
    }
  }
  uint64_t flags = right->header.flags & given->header.flags;
  if (flags & WF_GROUP) compare_named_member("group", right->name, right->group, given->group, step, out);
  if (flags & WF_LINK_ORDER) compare_named_member("link", right->name, right->link, given->link, step, out);
}

// A section with bytes that only one object has is found with the code or the data.
static void note_lone_headers(const wf_object *object, const wf_object *other, bool is_other_reference,
                              wf_step step, wf_breaches *out) {
  for (const wf_object_header *each = object->headers; each < object->headers + object->header_count;
       each++) {
    if (wf_header_of(other, each->name) || role_of(each->name) == WF_SECTION_OF_DEBUG_INFO) continue;
    const char *size = wf_breach_text(out, "%" PRIu64 " bytes", each->header.size);
    if (each->header.type != WF_NOBITS || each->header.size == WF_UNKNOWN_OFFSET ||
        may_lack(other, is_other_reference, object, each->name))
      out->is_partial = true;
    else if (is_other_reference)
      wf_add_breach(out, (wf_breach){step, WF_ABOUT_SECTION, "added", each->name, WF_NOTHING, size});
    else
      wf_add_breach(out, (wf_breach){step, WF_ABOUT_SECTION, "missing", each->name, size, WF_NOTHING});
  }
}

void wf_compare_headers(const wf_object *right, const wf_object *given, wf_step step, wf_breaches *out) {
  if (!right->has_headers || !given->has_headers) {
    out->is_partial = true;
    return;
  }
  for (const wf_object_header *each = right->headers; each < right->headers + right->header_count; each++) {
    const wf_object_header *got = wf_header_of(given, each->name);
    const wf_object_section *wanted = wf_section_of(right, each->name),
                            *bytes = wf_section_of(given, each->name);
    bool has_other_bytes = (step == WF_OF_OBJECT && !strcmp(each->name, WF_NOTE_SECTION)) ||
                           (wanted && bytes && bytes->size != SIZE_MAX && wanted->size != bytes->size);
    if (got) compare_header(each, got, has_other_bytes, step, out);
  }
  note_lone_headers(right, given, false, step, out), note_lone_headers(given, right, true, step, out);
}
