#include "oracles/kernels/notes.h"

#include <inttypes.h>
#include <sys/param.h>

#include "oracles/base/message_pack.h"

#define WORD 4
#define ISA_NAME "isa_name"
#define ISA_FEATURES ".features"
#define LONGEST_SHOWN 24 // of a string
#define LONGEST_KEY 64

static size_t padding_of(uint64_t size) { return (0 - size) % WF_NOTE_ALIGNMENT; }

static void put_padded(wf_buffer *out, wf_span bytes) {
  wf_buffer_add(out, bytes);
  wf_buffer_number(out, 0, padding_of(bytes.size));
}

void wf_put_note(wf_buffer *notes, uint32_t type, wf_span content) {
  const wf_span owner = {wf_owner_of_note(type), strlen(wf_owner_of_note(type)) + 1};
  wf_buffer_number(notes, owner.size, WORD), wf_buffer_number(notes, content.size, WORD);
  wf_buffer_number(notes, type, WORD);
  put_padded(notes, owner), put_padded(notes, content);
}

// ---- All the notes as one map of MessagePack ----

static bool take_padded(wf_span *rest, uint64_t size, wf_span *out) {
  if (size + padding_of(size) > rest->size) return false;
  *out = wf_span_first(*rest, size), *rest = wf_span_after(*rest, size + padding_of(size));
  return true;
}

static void pack_string(wf_buffer *out, wf_span text) {
  wf_pack_scalar(out, (wf_pack_item){WF_PACK_STRING, .text = text});
}

static void pack_registers(wf_buffer *out, wf_span pairs) {
  wf_end_pack(out, wf_begin_pack(out, WF_PACK_MAP), pairs.size / WORD / 2);
  for (uint64_t number = 0; wf_take_number(&pairs, WORD, &number);)
    wf_pack_scalar(out, (wf_pack_item){WF_PACK_UNSIGNED, .number = number});
}

// Whether the name is amdgcn, or one of those that later releases give this processor, as amdgpu9 and
// amdgpu9.0a for gfx90a.
static bool is_architecture_of(wf_span name, wf_span processor) {
  static const char stem[] = "amdgpu";
  if (!wf_span_starts(name, stem)) return wf_span_is(name, "amdgcn");
  wf_span number = wf_span_after(processor, MIN(processor.size, strlen("gfx")));
  for (wf_span rest = wf_span_after(name, strlen(stem)); rest.size; rest = wf_span_after(rest, 1)) {
    if (*rest.data == '.') continue;
    if (wf_span_starts(number, "-")) number = wf_span_after(number, 1);
    if (!number.size || *number.data != *rest.data) return false;
    number = wf_span_after(number, 1);
  }
  return true;
}

// As amdgcn-amd-amdpal--gfx900:xnack-, where `unknown` is an empty part too.
static void pack_isa_name(wf_buffer *out, wf_span features) {
  static const char *const keys[] = {".architecture", ".vendor", ".os", ".environment", ".processor"};
  wf_span name = wf_span_cut(&features, ':'), parts[WF_COUNT(keys)];
  for (size_t i = 0; i < WF_COUNT(keys); i++)
    parts[i] = i + 1 < WF_COUNT(keys) ? wf_span_cut(&name, '-') : name;
  if (is_architecture_of(parts[0], name)) parts[0] = wf_span_of("amdgcn");
  wf_end_pack(out, wf_begin_pack(out, WF_PACK_MAP), WF_COUNT(keys) + (features.size > 0));
  for (size_t i = 0; i < WF_COUNT(keys); i++)
    pack_string(out, wf_span_of(keys[i])),
        pack_string(out, wf_span_is(parts[i], "unknown") ? (wf_span){0} : parts[i]);
  if (features.size) pack_string(out, wf_span_of(ISA_FEATURES)), pack_string(out, features);
}

// The key is how a report names the note. That of the metadata proper is empty, since its own keys say
// enough.
static void pack_note(wf_buffer *out, wf_span owner, uint32_t type, wf_span content, wf_map *counts) {
  wf_buffer key = {0};
  bool has_usual_owner =
           wf_span_equal(owner, (wf_span){wf_owner_of_note(type), strlen(wf_owner_of_note(type)) + 1}),
       is_isa_name = has_usual_owner && type == NT_AMD_HSA_ISA_NAME,
       has_registers = has_usual_owner && type == NT_AMD_PAL_METADATA &&
                       content.size / WORD / 2 * 2 * WORD == content.size,
       is_packed = has_usual_owner && type == NT_AMDGPU_METADATA && content.size &&
                   wf_take_pack_value(&(wf_span){content.data, content.size}).size == content.size;
  if (is_isa_name || has_registers)
    wf_buffer_text(&key, is_isa_name ? ISA_NAME : "registers");
  else if (!is_packed)
    wf_buffer_printf(&key, "%.*s/%" PRIu32, WF_SPAN_ARGS(owner), type);
  uint64_t count = ++*wf_map_at(counts, wf_hash(wf_buffer_span(&key), 0));
  if (count > 1) wf_buffer_printf(&key, "#%" PRIu64, count);
  pack_string(out, wf_buffer_span(&key));
  (is_packed       ? wf_buffer_add
   : has_registers ? pack_registers
   : is_isa_name   ? pack_isa_name
                   : pack_string)(out, content);
  wf_buffer_free(&key);
}

static bool pack_notes(wf_buffer *out, wf_span notes) {
  size_t place = wf_begin_pack(out, WF_PACK_MAP), count = 0;
  wf_map counts = {0};
  bool is_whole = true;
  for (; notes.size && is_whole; count++) {
    uint64_t owner_size = 0, content_size = 0, type = 0;
    wf_span owner, content;
    is_whole = wf_take_number(&notes, WORD, &owner_size) && wf_take_number(&notes, WORD, &content_size) &&
               wf_take_number(&notes, WORD, &type) && take_padded(&notes, owner_size, &owner) &&
               take_padded(&notes, content_size, &content);
    if (is_whole) pack_note(out, owner, (uint32_t)type, content, &counts);
  }
  wf_end_pack(out, place, count);
  wf_map_free(&counts);
  return is_whole;
}

// ---- Comparing: each value is a span, which is empty if that side lacks it ----

typedef struct {
  const wf_object *right, *given;
  wf_buffer path; // as amdhsa.kernels[0].name
  wf_breaches *out;
} comparison;

// Shows the part in which it first differs from the other. A report does not keep white space as it is.
static void put_string(wf_buffer *out, wf_span text, wf_span other) {
  size_t at = 0;
  while (at < text.size && at < other.size && text.data[at] == other.data[at]) at++;
  const size_t start = at - MIN(at, LONGEST_SHOWN / 2);
  const wf_span shown = wf_span_first(wf_span_after(text, start), LONGEST_SHOWN);
  wf_buffer_printf(out, "\"%s%.*s%s\"", start ? "..." : "", WF_SPAN_ARGS(shown),
                   start + shown.size < text.size ? "..." : "");
  if (at < text.size && !isgraph(wf_bytes_of(text)[at]))
    wf_buffer_printf(out, " with 0x%02x at %zu", wf_bytes_of(text)[at], at);
}

static const char *text_of(wf_span value, wf_span other, wf_breaches *list) {
  const wf_pack_item item = wf_pack_item_at(value);
  wf_buffer text = {0};
  switch (item.type) {
  case WF_PACK_NOTHING: return WF_NOTHING;
  case WF_PACK_UNSIGNED:
    return wf_breach_text(list, item.number > UINT16_MAX ? "0x%" PRIx64 : "%" PRIu64, item.number);
  case WF_PACK_NEGATIVE: return wf_breach_text(list, "%" PRId64, (int64_t)item.number);
  case WF_PACK_BOOLEAN: return item.number ? "true" : "false";
  case WF_PACK_ARRAY: return "an array";
  case WF_PACK_MAP: return "a map";
  case WF_PACK_OTHER:
    wf_buffer_text(&text, "the bytes "), wf_buffer_hex(&text, wf_span_first(item.text, LONGEST_SHOWN));
    break;
  case WF_PACK_STRING: put_string(&text, item.text, wf_pack_item_at(other).text);
  }
  const char *kept = wf_breach_span(list, wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

// Whether this value may be on one side only, and so missing from `lacking`. LLVM by design
// leaves the features that the source states out of the name of an ISA. And it gives PAL's first pipeline an
// empty map of registers, and makes that pipeline if there is none.
static bool may_be_absent(const comparison *to, const wf_object *lacking, wf_span value) {
  static const struct {
    const char *path, *packed;
  } defaults[] = {{"amdpal.pipelines", "\x91\x81\xaa.registers\x80"},
                  {"amdpal.pipelines[0]", "\x81\xaa.registers\x80"},
                  {"amdpal.pipelines[0].registers", "\x80"}};
  const wf_span path = wf_buffer_span(&to->path);
  for (size_t i = 0; i < WF_COUNT(defaults); i++)
    if (wf_span_is(path, defaults[i].path)) return wf_span_is(value, defaults[i].packed);
  return wf_span_is(path, ISA_NAME ISA_FEATURES) && !lacking->is_of_core &&
         wf_span_find(to->right->source, wf_breach_span(to->out, wf_pack_item_at(value).text));
}

static void compare_values(comparison *to, wf_span field, unsigned depth, wf_span right, wf_span given);

static void compare_arrays(comparison *to, wf_span field, unsigned depth, wf_span right, wf_span given) {
  for (size_t i = 0, length = to->path.size; right.size || given.size; i++, to->path.size = length) {
    wf_buffer_printf(&to->path, "[%zu]", i);
    compare_values(to, field, depth, wf_take_pack_value(&right), wf_take_pack_value(&given));
  }
}

static void compare_entry(comparison *to, wf_span field, unsigned depth, wf_span key, wf_span right,
                          wf_span given) {
  const wf_pack_item item = wf_pack_item_at(key);
  const size_t length = to->path.size;
  if (item.type == WF_PACK_STRING) {
    field = wf_span_first(item.text, LONGEST_KEY);
    wf_buffer_printf(&to->path, "%s%.*s", !length || wf_span_starts(field, ".") ? "" : "/",
                     WF_SPAN_ARGS(field));
  } else {
    wf_buffer_printf(&to->path, "[0x%" PRIx64 "]", item.number);
  }
  compare_values(to, field, depth, right, given);
  to->path.size = length;
}

static uint64_t hash_of(wf_span value) {
  const wf_pack_item item = wf_pack_item_at(value);
  return item.children ? wf_hash(value, 0) : wf_hash_pack_scalar(item);
}

// Of two entries with one key, the second has no partner.
static void compare_maps(comparison *to, wf_span field, unsigned depth, wf_span right, wf_span given) {
  wf_map unpaired = {0}, paired = {0}; // the offsets of the given values: by their keys, and as a set
  for (wf_span rest = given; rest.size; (void)wf_take_pack_value(&rest)) {
    uint64_t *offset = wf_map_at(&unpaired, hash_of(wf_take_pack_value(&rest)));
    if (!*offset) *offset = given.size - rest.size;
  }
  while (right.size) {
    const wf_span key = wf_take_pack_value(&right);
    uint64_t *offset = wf_map_at(&unpaired, hash_of(key));
    wf_span partner = wf_span_after(given, *offset ? *offset : given.size);
    (void)wf_map_add(&paired, *offset), *offset = 0;
    compare_entry(to, field, depth, key, wf_take_pack_value(&right), wf_take_pack_value(&partner));
  }
  for (wf_span rest = given; rest.size;) {
    const wf_span key = wf_take_pack_value(&rest);
    bool is_paired = wf_map_get(&paired, given.size - rest.size);
    const wf_span value = wf_take_pack_value(&rest);
    if (!is_paired) compare_entry(to, field, depth, key, (wf_span){0}, value);
  }
  wf_map_free(&unpaired), wf_map_free(&paired);
}

// `field` is the last key in the path that is a string.
static void compare_values(comparison *to, wf_span field, unsigned depth, wf_span right, wf_span given) {
  wf_span right_children = right, given_children = given;
  const wf_pack_item wanted = wf_take_pack_item(&right_children), got = wf_take_pack_item(&given_children);
  bool has_children = wanted.children || got.children;
  if (wf_span_equal(right, given) ||
      (!has_children && wf_hash_pack_scalar(wanted) == wf_hash_pack_scalar(got)) ||
      (!right.size && may_be_absent(to, to->right, given)) ||
      (!given.size && may_be_absent(to, to->given, right)))
    return;
  const bool is_full = wf_is_full(to->out);
  if (!is_full && has_children && wanted.type == got.type && depth <= WF_DEEPEST_METADATA) {
    (got.type == WF_PACK_MAP ? compare_maps : compare_arrays)(to, field, depth + 1, right_children,
                                                              given_children);
    return;
  }
  if (!is_full)
    wf_add_breach(to->out, (wf_breach){WF_OF_OBJECT, WF_ABOUT_METADATA, wf_breach_span(to->out, field),
                                       wf_breach_span(to->out, wf_buffer_span(&to->path)),
                                       text_of(right, given, to->out), text_of(given, right, to->out)});
  if (is_full || got.children || got.text.size)
    wf_add_unshown(to->out, wf_hash(wf_buffer_span(&to->path), hash_of(given)));
}

// The core's encoding need not be an assembler's, so a digest says nothing against it.
void wf_compare_notes(wf_object *right, wf_object *given, wf_breaches *out) {
  wf_object_section *wanted = wf_section_of(right, WF_NOTE_SECTION),
                    *got = wf_section_of(given, WF_NOTE_SECTION);
  wf_buffer right_notes = {0}, given_notes = {0};
  comparison to = {right, given, .out = out};
  bool is_done = false;
  if ((wanted && wanted->digest) || (got && got->digest)) {
    is_done = wanted && got && (right->is_of_core || given->is_of_core);
    out->is_partial |= is_done;
  } else if (pack_notes(&right_notes, wf_bytes_in(wanted)) && pack_notes(&given_notes, wf_bytes_in(got))) {
    compare_values(&to, (wf_span){0}, 0, wf_buffer_span(&right_notes), wf_buffer_span(&given_notes));
    is_done = true;
  }
  if (is_done && wanted) wanted->size = 0, wanted->digest = NULL;
  if (is_done && got) got->size = 0, got->digest = NULL;
  wf_buffer_free(&right_notes), wf_buffer_free(&given_notes), wf_buffer_free(&to.path);
}
