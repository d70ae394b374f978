#include "oracles/kernels/comparison.h"

#include <inttypes.h>
#include <stdlib.h>

#include "isa/kernel/relocation.h"
#include "oracles/kernels/data.h"
#include "oracles/kernels/file_header.h"
#include "oracles/kernels/notes.h"
#include "oracles/kernels/outline.h"
#include "oracles/kernels/sections.h"
#include "oracles/kernels/symbols.h"

#define WORD 4

void wf_compare_descriptors(const wf_machine *machine, const uint8_t *right, const uint8_t *given,
                            wf_step step, wf_breaches *out) {
  if (!memcmp(right, given, WF_DESCRIPTOR_SIZE)) return;
  const wf_kernel_target target = wf_kernel_target_of(machine);
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  for (size_t i = 0, count = wf_descriptor_fields(&target, fields); i < count; i++) {
    uint64_t wanted = wf_descriptor_get(right, &fields[i]), got = wf_descriptor_get(given, &fields[i]);
    if (wanted != got)
      wf_add_breach(out, (wf_breach){step, WF_ABOUT_DESCRIPTOR, fields[i].name, fields[i].directive,
                                     wf_breach_text(out, "%" PRIu64, wanted),
                                     wf_breach_text(out, "%" PRIu64, got)});
  }
}

void wf_compare_kernels(const wf_machine *machine, const wf_object *right, const wf_object *given,
                        wf_step step, wf_breaches *out) {
  for (const wf_object_descriptor *wanted = right->descriptors;
       wanted < right->descriptors + right->descriptor_count; wanted++) {
    const wf_object_descriptor *got = NULL;
    for (size_t i = 0; i < given->descriptor_count && !got; i++)
      if (!strcmp(given->descriptors[i].kernel, wanted->kernel)) got = &given->descriptors[i];
    if (got)
      wf_compare_descriptors(machine, wanted->bytes, got->bytes, step, out);
    else if (right->is_outline ||
             !given->is_outline) // the core takes no label in the code for a descriptor's
      wf_add_breach(out, (wf_breach){step, WF_ABOUT_SYMBOL, "missing",
                                     wf_breach_text(out, "%s" WF_DESCRIPTOR_SUFFIX, wanted->kernel),
                                     "a descriptor", WF_NOTHING});
  }
}

// ---- Code ----

typedef struct {
  wf_unit unit;
  bool is_instruction; // otherwise it is a word of data
  wf_span bytes;
} piece;

// A release may have True16 on by default, and some opcodes exist only in that mode.
static void read_piece(const wf_machine *machine, wf_span code, piece *out) {
  wf_target modes[WF_MAX_MODES];
  out->is_instruction = wf_decode_on(machine, code, &out->unit) <= WF_ILLEGAL;
  for (size_t i = machine->known ? wf_gpu_modes(machine->target.gpu, modes) : 0; i-- && !out->is_instruction;)
    out->is_instruction = modes[i].wave64 == machine->target.wave64 &&
                          wf_decode(&modes[i], wf_bytes_of(code), code.size, &out->unit) == WF_VALID;
  out->bytes = wf_span_first(code, out->is_instruction ? out->unit.size : WORD);
}

static const char *text_of(const piece *one, bool with_bytes, wf_breaches *list) {
  char text[WF_MAX_TEXT] = "";
  wf_buffer hex = {0};
  if (one->is_instruction) (void)wf_print(&one->unit, text);
  if (with_bytes) wf_buffer_hex(&hex, one->bytes);
  const char *kept = wf_breach_text(list, "%s %s", hex.size ? hex.data : with_bytes ? WF_NOTHING : "", text);
  wf_buffer_free(&hex);
  return kept;
}

// The first thing in which two pieces differ.
static const char *cause_of(const piece *right, const piece *given) {
  if (!right->is_instruction || !given->is_instruction)
    return right->bytes.size == given->bytes.size ? "data" : "length";
  if (strcmp(wf_mnemonic(&right->unit), wf_mnemonic(&given->unit)) != 0) return "opcode";
  if (strcmp(wf_form(&right->unit), wf_form(&given->unit)) != 0) return "form";
  if (right->bytes.size != given->bytes.size) return "length";
  for (size_t i = 0; i < wf_field_count(&right->unit) && i < wf_field_count(&given->unit); i++) {
    wf_field wanted, got;
    wf_field_peek(&right->unit, i, &wanted), wf_field_peek(&given->unit, i, &got);
    if (wanted.value != got.value) return wanted.name;
  }
  return "other bits";
}

// Once an instruction has another length, each branch across it differs too. So the lengths come first.
bool wf_compare_instructions(const wf_machine *machine, wf_span right, wf_span given, wf_step step,
                             wf_breaches *out) {
  bool has_other_size = right.size != given.size, is_in_step = true;
  if (wf_span_equal(right, given)) return true;
  piece wanted, got;
  for (; is_in_step && (right.size || given.size);
       right = wf_span_after(right, wanted.bytes.size), given = wf_span_after(given, got.bytes.size)) {
    read_piece(machine, right, &wanted), read_piece(machine, given, &got);
    is_in_step = wanted.bytes.size == got.bytes.size;
    if (is_in_step && (has_other_size || wf_span_equal(wanted.bytes, got.bytes) ||
                       (wanted.is_instruction && got.is_instruction && wf_same(&wanted.unit, &got.unit))))
      continue;
    wf_add_breach(out, (wf_breach){step, WF_ABOUT_CODE, cause_of(&wanted, &got), text_of(&wanted, false, out),
                                   text_of(&wanted, true, out), text_of(&got, true, out)});
  }
  return is_in_step;
}

// ---- What is compared apart from the bytes of a section ----

// All but its entry.
static void blank_descriptor(wf_object_section *section, uint64_t start) {
  const size_t rest = WF_DESCRIPTOR_ENTRY + sizeof(int64_t);
  if (start == WF_UNKNOWN_OFFSET) return;
  wf_blank(section, start, WF_DESCRIPTOR_ENTRY), wf_blank(section, start + rest, WF_DESCRIPTOR_SIZE - rest);
}

// Blanks the descriptors and the places to relocate that `owner` has, in both objects.
static void blank_places(const wf_object *owner, wf_object *other) {
  const wf_object *const both[] = {owner, other};
  for (size_t side = 0; side < WF_COUNT(both); side++) {
    for (const wf_object_symbol *each = owner->symbols; each < owner->symbols + owner->symbol_count; each++)
      if (wf_descriptor_at(owner, each))
        blank_descriptor(wf_section_of(both[side], each->section), each->value);
    for (const wf_object_relocation *each = owner->relocations;
         each < owner->relocations + owner->relocation_count; each++) {
      const wf_relocation_type *type = wf_relocation_named(each->type, strlen(each->type));
      wf_blank(wf_section_of(both[side], each->section), each->offset, type ? type->size : 0);
    }
  }
}

// ---- The parts of an object ----

typedef struct {
  const wf_machine *machine;
  wf_object *right, *given;
  wf_step step;
  wf_breaches *out;
  uint64_t *fillings; // for each relocation of `right`, a hash of the bytes that `given` has in its place
} comparison;

static void add(const comparison *comparison, wf_topic topic, const char *cause, const char *place,
                const char *right, const char *given) {
  wf_add_breach(comparison->out, (wf_breach){comparison->step, topic, cause, place, right, given});
}

// Returns false if some code lies at other places.
static bool compare_code(const comparison *comparison) {
  bool is_in_step = true;
  for (const wf_object_section *each = comparison->right->sections;
       each < comparison->right->sections + comparison->right->section_count; each++)
    if (each->is_code)
      is_in_step &= wf_compare_instructions(comparison->machine, wf_bytes_in(each),
                                            wf_bytes_in(wf_section_of(comparison->given, each->name)),
                                            comparison->step, comparison->out);
  return is_in_step;
}

static void find_added_sections(const comparison *comparison) {
  for (const wf_object_section *each = comparison->given->sections;
       each < comparison->given->sections + comparison->given->section_count; each++) {
    if (!each->size || wf_section_of(comparison->right, each->name)) continue;
    add(comparison, WF_ABOUT_DATA, "another section", each->name, WF_NOTHING,
        each->digest ? each->digest : wf_breach_text(comparison->out, "%zu bytes", each->size));
    wf_add_unshown(comparison->out, wf_hash(wf_bytes_in(each), 0));
  }
}

// Of all that cannot be compared once the code is out of step.
static uint64_t hash_of_contents(const wf_object *object) {
  uint64_t hash = 0;
  for (const wf_object_section *each = object->sections; each < object->sections + object->section_count;
       each++)
    hash += wf_hash(each->digest ? wf_span_of(each->digest) : wf_bytes_in(each), wf_hash_text(each->name, 0));
  for (const wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count; each++)
    hash += wf_hash_text(each->name,
                         wf_hash_text(each->section, each->value) + wf_hash_text(each->traits, each->size));
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++)
    hash += wf_hash_text(each->type, wf_hash_text(each->section, each->offset) +
                                         wf_hash_text(each->symbol, (uint64_t)each->addend));
  return hash;
}

// The low half of a sum does not depend on the high half of its addend.
static bool has_same_addend(const wf_object_relocation *a, const wf_object_relocation *b) {
  return strstr(a->type, "_LO") ? (uint32_t)a->addend == (uint32_t)b->addend : a->addend == b->addend;
}

static const char *text_of_relocation(const comparison *comparison, const wf_object_relocation *one) {
  return one ? wf_breach_text(comparison->out, "%s %s%+" PRId64, one->type, one->symbol, one->addend)
             : WF_NOTHING;
}

// How far two relocations agree. Each step includes those before it.
typedef enum { IN_NOTHING, IN_PLACE, IN_TYPE, IN_SYMBOL, IN_ADDEND } likeness;

static likeness likeness_of(const wf_object_relocation *a, const wf_object_relocation *b) {
  if (!a || !b || !wf_has_same_place(a, b)) return IN_NOTHING;
  if (strcmp(a->type, b->type) != 0) return IN_PLACE;
  if (strcmp(a->symbol, b->symbol) != 0) return IN_TYPE;
  return has_same_addend(a, b) ? IN_ADDEND : IN_SYMBOL;
}

static void compare_relocation(const comparison *comparison, const wf_object_relocation *wanted,
                               const wf_object_relocation *got) {
  const wf_object_relocation *either = wanted ? wanted : got;
  likeness alike = likeness_of(wanted, got);
  const char *cause = !wanted && !strcmp(got->symbol, WF_ABSOLUTE) ? "for a constant"
                      : alike < IN_TYPE
                          ? wf_breach_text(comparison->out, "%s for %s", got ? got->type : WF_NOTHING,
                                           wanted ? wanted->type : WF_NOTHING)
                      : alike == IN_TYPE   ? "symbol"
                      : alike == IN_SYMBOL ? "addend"
                                           : NULL;
  if (cause)
    add(comparison, WF_ABOUT_RELOCATION, cause,
        wf_breach_text(comparison->out, "%s+0x%" PRIx64, wf_section_text(either->section), either->offset),
        text_of_relocation(comparison, wanted), text_of_relocation(comparison, got));
}

// Several relocations may have one place, in any order. Each has at most one partner, and the most alike are
// paired first.
static void compare_relocations(const comparison *comparison) {
  const wf_object *right = comparison->right, *given = comparison->given;
  size_t *partners = wf_allocate(right->relocation_count, sizeof *partners); // from 1
  bool *is_paired = wf_allocate(given->relocation_count, sizeof *is_paired);
  for (likeness least = IN_ADDEND; least >= IN_PLACE; least--)
    for (size_t i = 0; i < right->relocation_count; i++)
      for (size_t k = 0; k < given->relocation_count && !partners[i]; k++)
        if (!is_paired[k] && likeness_of(&right->relocations[i], &given->relocations[k]) >= least)
          partners[i] = k + 1, is_paired[k] = true;
  for (size_t i = 0; i < right->relocation_count; i++) {
    compare_relocation(comparison, &right->relocations[i],
                       partners[i] ? &given->relocations[partners[i] - 1] : NULL);
    if (!partners[i]) wf_add_unshown(comparison->out, comparison->fillings[i]);
  }
  for (size_t k = 0; k < given->relocation_count; k++)
    if (!is_paired[k]) compare_relocation(comparison, NULL, &given->relocations[k]);
  free(partners), free(is_paired);
}

// Where a relocation is missing, those bytes stay as they are.
static uint64_t *hash_fillings(const wf_object *right, const wf_object *given) {
  uint64_t *hashes = wf_allocate(right->relocation_count, sizeof *hashes);
  for (size_t i = 0; i < right->relocation_count; i++) {
    const wf_object_relocation *each = &right->relocations[i];
    const wf_relocation_type *type = wf_relocation_named(each->type, strlen(each->type));
    const wf_span bytes = wf_bytes_in(wf_section_of(given, each->section));
    if (type && each->offset < bytes.size)
      hashes[i] =
          wf_hash(wf_span_first(wf_span_after(bytes, (size_t)each->offset), type->size), each->offset);
  }
  return hashes;
}

static bool has_unknown_parts(const wf_object *object) {
  return object->gap_count || object->has_unknown_addend;
}

void wf_compare_objects(const wf_machine *machine, wf_object *right, wf_object *given, wf_step step,
                        wf_breaches *out) {
  comparison state = {machine, right, given, step, out, NULL};
  wf_compare_kernels(machine, right, given, step, out);
  wf_compare_file_headers(machine, right, given, step, out);
  wf_compare_headers(right, given, step, out);
  out->is_partial |= !wf_keep_common_sections(right, given);
  if (right->is_outline || given->is_outline) wf_make_outlines(right, given);
  if (has_unknown_parts(right) || has_unknown_parts(given)) wf_note_uncompared(out, has_unknown_parts(right));
  // Two assemblers may encode a note in two ways, but one must give the same bytes each time.
  if (step == WF_OF_OBJECT) wf_compare_notes(right, given, out);
  find_added_sections(&state);
  wf_match_digests(right, given);
  state.fillings = hash_fillings(right, given);
  blank_places(right, given), blank_places(given, right);
  if (compare_code(&state)) {
    compare_relocations(&state);
    wf_compare_data(right, given, step, out);
    wf_compare_symbols(machine, right, given, step, out);
  } else {
    wf_add_unshown(out, hash_of_contents(given));
  }
  free(state.fillings);
}
