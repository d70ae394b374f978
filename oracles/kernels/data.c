#include "oracles/kernels/data.h"

#define WORD 4
#define LONGEST_SHOWN 12 // of the bytes that are shown in place of their digest

// Gives the section the descriptors that the other object has there, and clears its places to relocate.
static void adopt_places(wf_object_section *section, const wf_object *other) {
  for (const wf_object_symbol *each = other->symbols; each < other->symbols + other->symbol_count; each++) {
    const wf_object_descriptor *descriptor = wf_descriptor_at(other, each);
    if (descriptor && !strcmp(each->section, section->name) && each->value < section->size &&
        section->size - each->value >= WF_DESCRIPTOR_SIZE)
      memcpy(section->bytes + each->value, descriptor->bytes, WF_DESCRIPTOR_SIZE);
  }
  for (const wf_object_relocation *each = other->relocations;
       each < other->relocations + other->relocation_count; each++) {
    const wf_relocation_type *type = wf_relocation_named(each->type, strlen(each->type));
    if (type && !strcmp(each->section, section->name)) wf_blank(section, each->offset, type->size);
  }
}

// A wrong descriptor or relocation changes a digest too, but is a breach of its own.
static void match_digests(wf_object *object, const wf_object *other) {
  for (wf_object_section *each = object->sections; each < object->sections + object->section_count; each++) {
    const wf_object_section *its = wf_section_of(other, each->name);
    if (each->is_code || each->digest || !its || !its->digest) continue;
    each->digest = wf_digest_of(object, each);
    if (!strcmp(each->digest, its->digest)) continue;
    adopt_places(each, other);
    if (!strcmp(wf_digest_of(object, each), its->digest)) each->digest = its->digest;
  }
}

void wf_match_digests(wf_object *right, wf_object *given) {
  match_digests(right, given), match_digests(given, right);
}

static void add(wf_breaches *out, wf_step step, const char *section, const char *place, const char *right,
                const char *given) {
  const char *kind = wf_breach_text(out, "%.*s", (int)(1 + strcspn(section + !!*section, ".#")), section);
  wf_add_breach(out, (wf_breach){step, WF_ABOUT_DATA, kind, place, right, given});
}

static const char *hex_of(wf_span bytes, wf_breaches *list) {
  wf_buffer hex = {0};
  wf_buffer_hex(&hex, bytes);
  const char *kept = hex.size ? wf_breach_span(list, wf_buffer_span(&hex)) : WF_NOTHING;
  wf_buffer_free(&hex);
  return kept;
}

static wf_span word_at(wf_span bytes, size_t offset) {
  return offset < bytes.size ? wf_span_first(wf_span_after(bytes, offset), WORD) : (wf_span){0};
}

// Only the first wrong word is shown.
static void compare_bytes(const char *section, wf_span wanted, wf_span got, wf_step step, wf_breaches *out) {
  wf_buffer place = {0}, hex = {0};
  for (size_t at = 0; at < wanted.size || at < got.size; at += WORD) {
    if (wf_span_equal(word_at(wanted, at), word_at(got, at))) continue;
    const bool is_first = !place.size;
    place.size = hex.size = 0;
    wf_buffer_printf(&place, "%s+0x%zx", section, at);
    wf_buffer_hex(&hex, word_at(got, at));
    const char *given = hex.size ? hex.data : WF_NOTHING;
    if (is_first)
      add(out, step, section, place.data, hex_of(word_at(wanted, at), out), given);
    else
      wf_add_unshown(out, wf_hash_given(place.data, given));
  }
  wf_buffer_free(&place), wf_buffer_free(&hex);
}

static const char *text_of(const wf_object_section *section, wf_breaches *list) {
  return section->bytes && section->size <= LONGEST_SHOWN ? hex_of(wf_bytes_in(section), list)
                                                          : section->digest;
}

void wf_compare_data(const wf_object *right, const wf_object *given, wf_step step, wf_breaches *out) {
  for (const wf_object_section *each = right->sections; each < right->sections + right->section_count;
       each++) {
    const wf_object_section *got = wf_section_of(given, each->name);
    if (each->is_code) continue;
    if (!each->digest) {
      compare_bytes(each->name, wf_bytes_in(each), wf_bytes_in(got), step, out);
    } else if (!got || !got->digest) {
      add(out, step, each->name, each->name, each->digest, got ? "code" : WF_NOTHING);
    } else if (strcmp(each->digest, got->digest) != 0) {
      bool is_comparable = wf_is_own_digest(each->digest) == wf_is_own_digest(got->digest) &&
                           !wf_has_gap(right, each->name) && !wf_has_gap(given, each->name);
      if (is_comparable)
        add(out, step, each->name, each->name, text_of(each, out), text_of(got, out));
      else
        out->is_partial = true;
    }
  }
}
