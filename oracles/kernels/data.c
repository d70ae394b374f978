#include "oracles/kernels/data.h"

#define WORD 4
#define LONGEST_SHOWN 12 // of the bytes that are shown in place of their digest

// Calls `visit` for both sides of each section of data that both objects have.
static void visit_data(wf_object *right, wf_object *given,
                       void (*visit)(wf_object *owner, wf_object_section *own,
                                     const wf_object_section *other)) {
  for (wf_object_section *each = right->sections; each < right->sections + right->section_count; each++) {
    wf_object_section *got = wf_section_of(given, each->name);
    if (!got || each->is_code || got->is_code) continue;
    const wf_object_section wanted = *each;
    visit(right, each, got), visit(given, got, &wanted);
  }
}

static bool may_be_digest(const wf_object_section *section) { return section->digest && section->bytes; }

static void settle(wf_object *owner, wf_object_section *own, const wf_object_section *other) {
  (void)owner;
  if (!may_be_digest(own)) return;
  if (own->size == other->size && !may_be_digest(other))
    own->digest = NULL;
  else
    own->bytes = NULL, own->size = SIZE_MAX;
}

static void match(wf_object *owner, wf_object_section *own, const wf_object_section *other) {
  if (other->digest && !own->digest) own->digest = wf_digest_of(owner, own);
}

void wf_tell_digests_from_bytes(wf_object *right, wf_object *given) { visit_data(right, given, settle); }
void wf_match_digests(wf_object *right, wf_object *given) { visit_data(right, given, match); }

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

static void compare_bytes(const char *section, wf_span wanted, wf_span got, wf_step step, wf_breaches *out) {
  size_t at = 0;
  while (at < wanted.size && at < got.size && wanted.data[at] == got.data[at]) at++;
  at -= at % WORD;
  if (!wf_span_equal(wanted, got))
    add(out, step, section, wf_breach_text(out, "%s+0x%zx", section, at),
        hex_of(wf_span_first(wf_span_after(wanted, at), WORD), out),
        hex_of(wf_span_first(wf_span_after(got, at), WORD), out));
}

static const char *text_of(const wf_object_section *section, wf_breaches *list) {
  return section->bytes && section->size <= LONGEST_SHOWN ? hex_of(wf_bytes_in(section), list)
                                                          : section->digest;
}

// A wrong descriptor or relocation changes a digest too.
static bool is_explained(const wf_breaches *found, const char *section) {
  for (const wf_breach *each = found->items; each < found->items + found->count; each++)
    if (each->topic == WF_ABOUT_DESCRIPTOR ||
        (each->topic == WF_ABOUT_RELOCATION &&
         wf_span_is((wf_span){each->place, strcspn(each->place, "+")}, section)))
      return true;
  return false;
}

static bool has_gap(const wf_object *object, const char *section) {
  for (size_t i = 0; i < object->gap_count; i++)
    if (!strcmp(object->gaps[i].section, section)) return true;
  return false;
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
                           !has_gap(right, each->name) && !has_gap(given, each->name);
      if (is_comparable && !is_explained(out, each->name))
        add(out, step, each->name, each->name, text_of(each, out), text_of(got, out));
      else
        out->is_partial = true;
    }
  }
}
