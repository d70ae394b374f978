#include "oracles/judge/omissions.h"

#include <ctype.h>
#include <stdio.h>

#include "oracles/cases/patterns.h"
#include "oracles/cases/tokens.h"
#include "oracles/judge/field_names.h"
#include "oracles/judge/fields.h"
#include "oracles/judge/raw_bits.h"

#define LONGEST_NAME 64
#define SGPR_BITS 7
#define VGPR_BITS 8

// ---- Fields that a subject does not model ----

static bool matches(wf_span patterns, const wf_unit *unit, const char *name) {
  char qualified[LONGEST_NAME];
  (void)snprintf(qualified, sizeof qualified, "%s.%s", unit ? wf_format(unit) : "", name);
  return wf_patterns_match(patterns.data, patterns.size, (wf_opcode_names){qualified, name});
}

static bool matches_any_name(wf_span patterns, const wf_unit *unit, const char *field) {
  for (const wf_field_synonym *each = wf_field_synonyms; each < wf_field_synonyms + wf_field_synonym_count;
       each++)
    if (!each->beside && !strcmp(each->field, field) && unit &&
        wf_field_named(unit, wf_span_of(each->name)).synonym && matches(patterns, unit, each->name))
      return true;
  return matches(patterns, unit, field);
}

bool wf_may_omit(const wf_judge *judge, const wf_unit *unit, const char *field) {
  if (judge->omit && matches_any_name(wf_span_of(judge->omit), unit, field)) return true;
  for (wf_span rest = judge->subject->offers.list; rest.size && !judge->requires_fields;) {
    wf_span offer = wf_span_trim(wf_span_cut(&rest, ','));
    if (wf_span_starts(offer, WF_OMIT_OFFER) &&
        matches_any_name(wf_span_after(offer, strlen(WF_OMIT_OFFER)), unit, field))
      return true;
  }
  return false;
}

// ---- Fields that a reply leaves out ----

void wf_note_not_given(const char *field, wf_differences *out) {
  wf_difference missing = wf_difference_of(WF_VERDICT_LOSSY, WF_NOT_GIVEN, "");
  missing.field = field, missing.is_left_out = true;
  WF_PUSH(out->items, out->count, missing);
}

// Whether the name of some operand shows this change, as `s5` shows SDWA's `scalar`, and `v4.h` shows op_sel.
static bool is_shown_by_operand(const wf_unit *unit, const wf_unit *changed, const wf_claims *given) {
  for (size_t i = 0; i < wf_field_count(unit) && i < wf_field_count(changed); i++) {
    wf_claim own = wf_claim_of_field(unit, i);
    const wf_claim *claim = wf_claim_on(given, own.field);
    char before[WF_MAX_FIELD_VALUE], after[WF_MAX_FIELD_VALUE];
    if (!own.is_operand || !claim || claim->is_raw) continue;
    if (wf_claim_of_field(changed, i).value != own.value) return true;
    (void)wf_print_field_value(unit, i, before), (void)wf_print_field_value(changed, i, after);
    if (claim->names_half && strcmp(before, after) != 0) return true;
  }
  return false;
}

// Whether a reply that leaves out this bit of a field could be that of another instruction. The disabled
// sources of an export are ignored bits, for example.
static bool needs_bit(const wf_unit *unit, size_t index, uint64_t value, uint64_t bit,
                      const wf_claims *given) {
  uint8_t bytes[WF_MAX_BYTES];
  wf_unit changed;
  size_t size = wf_encode(unit, bytes);
  wf_field_write(unit, index, value ^ bit, bytes);
  if (wf_decode(&unit->target, bytes, size, &changed) > WF_ILLEGAL ||
      wf_pair_number(&changed) != wf_pair_number(unit))
    return !(wf_file_bits(unit, index) & bit);
  return !wf_same(unit, &changed) && !is_shown_by_operand(unit, &changed, given);
}

static bool is_missing(const wf_unit *unit, size_t index, const wf_claims *given) {
  wf_field field;
  wf_operand operand;
  wf_field_peek(unit, index, &field);
  if (wf_operand_get(unit, index, &operand)) return operand.width && !wf_claim_on(given, field.name);
  // The pattern of DPP's lanes has no default, since no text leaves it out.
  bool has_default = field.optional && !wf_span_starts(wf_span_of(field.name), "dpp");
  uint64_t wanted = has_default ? field.value ^ field.initial : field.mask;
  for (const wf_claim *each = given->items; wanted && each < given->items + given->count; each++)
    if (!strcmp(each->field, field.name)) wanted &= each->unstated;
  for (; wanted; wanted &= wanted - 1)
    if (needs_bit(unit, index, field.value, wanted & -wanted, given)) return true;
  return false;
}

void wf_require_fields(const wf_unit *unit, const wf_claims *given, wf_differences *out) {
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++)
    if (is_missing(unit, i, given)) wf_note_not_given(wf_claim_of_field(unit, i).field, out);
}

void wf_require_claims(const wf_claims *wanted, const wf_claims *given, wf_differences *out) {
  for (size_t i = 0; i < wanted->count; i++)
    if (!wf_claim_on(given, wanted->items[i].field)) wf_note_not_given(wanted->items[i].field, out);
}

// ---- Modifiers that the instruction lacks ----

// A tool may give every member of its structure, so a modifier may be at its default, or be the bits that lie
// where like instructions have it. Returns true if it passes only as ignored bits.
static bool check_absent(const wf_unit *unit, const wf_field_synonym *name, uint64_t given,
                         wf_differences *out) {
  const wf_absent_field *field = wf_absent_field_of(unit, name->field);
  uint64_t mask = name->width ? (UINT64_C(1) << name->width) - 1 : UINT64_MAX;
  if (given == (field->initial >> name->shift & mask)) return false;
  if (!field->has_place && wf_lies_in_ignored_bits(unit, given, name->width)) return true;
  for (size_t i = 0; i < field->layout_count; i++)
    if (!(given & ~(wf_bits_in_layout(unit, &field->layouts[i]) >> name->shift))) return false;
  wf_difference found = wf_difference_of(WF_VERDICT_MEANING, WF_WRONG_VALUE, "");
  found.field = field->name, found.given = given << name->shift;
  WF_PUSH(out->items, out->count, found);
  return false;
}

// The core's spelling of a name that some field of the GPU has, or NULL.
static const char *field_of_gpu(const wf_unit *unit, wf_span name) {
  const wf_names *all = wf_field_names(unit->target.gpu);
  for (size_t i = 0; i < all->count; i++)
    if (wf_equal_folded(name, wf_span_of(all->items[i]))) return all->items[i];
  return NULL;
}

// The modifier that a name means in other instructions of the GPU. Its `field` is NULL if there is none.
static wf_field_synonym modifier_named(const wf_unit *unit, wf_span name) {
  const char *own = field_of_gpu(unit, name);
  if (own && wf_absent_field_of(unit, own)->is_modifier) return (wf_field_synonym){own, own, .width = 0};
  for (const wf_field_synonym *each = wf_field_synonyms; each < wf_field_synonyms + wf_field_synonym_count;
       each++)
    if (!each->beside && wf_equal_folded(name, wf_span_of(each->name)) &&
        wf_absent_field_of(unit, each->field)->is_modifier)
      return *each;
  return (wf_field_synonym){0};
}

bool wf_find_absent_modifiers(const wf_unit *unit, wf_span reply, wf_differences *out) {
  bool names_ignored_bits = false;
  for (wf_span rest = reply; rest.size;) {
    wf_span value = wf_span_word(&rest), name = wf_span_cut(&value, '=');
    int64_t number = 0;
    if (wf_span_is(value, "0") || wf_field_named(unit, name).index != SIZE_MAX ||
        !wf_read_number(value, &number) || !number)
      continue;
    wf_field_synonym meant = modifier_named(unit, name);
    if (meant.field) names_ignored_bits |= check_absent(unit, &meant, (uint64_t)number, out);
  }
  return names_ignored_bits;
}

// ---- Operands that the instruction lacks ----

static bool is_numbered(const wf_target *target, uint32_t code) {
  char name[WF_MAX_OPERAND_NAME];
  wf_operand_name(target, code, name);
  return wf_register_prefix(name, strlen(name));
}

// A tool may name an implicit operand, or one operand twice. The name says which way it goes: a destination
// is written, the data of a memory instruction goes either way, and all else is read.
static bool is_used_as(const wf_unit *unit, const char *field, uint32_t code) {
  wf_effects effects;
  bool is_destination = strstr(field, "dst");
  return wf_effects_of(unit, &effects) &&
         ((!is_destination && wf_has_register(&effects.reads.allowed, code)) ||
          ((is_destination || strstr(field, "data")) && wf_has_register(&effects.writes.allowed, code)));
}

// Whether the opcode would have the operand if its bits were 0, as with saddr.
static bool is_turned_on_by_zero(const wf_unit *unit, const char *field, const wf_field_layout *layout) {
  uint8_t bytes[WF_MAX_BYTES];
  size_t size = wf_encode(unit, bytes);
  wf_unit changed;
  wf_operand operand;
  wf_clear_layout(layout, bytes);
  if (wf_decode(&unit->target, bytes, size, &changed) > WF_ILLEGAL ||
      strcmp(wf_mnemonic(&changed), wf_mnemonic(unit)) != 0)
    return false;
  size_t index = wf_field_named(&changed, wf_span_of(field)).index;
  return index != SIZE_MAX && wf_operand_get(&changed, index, &operand) && operand.width;
}

// As with a modifier, an operand may be the bits that lie where like instructions have it, or be left at 0.
// Ignored bits may count in pairs or fours of SGPRs.
static bool fits_bits(const wf_unit *unit, const char *name, uint32_t code) {
  const wf_absent_field *field = wf_absent_operand_of(unit, name);
  bool may_be_zero = true, has_ignored_bits = wf_ignored_bits(unit, NULL);
  for (const wf_field_layout *each = field->layouts; each < field->layouts + field->layout_count; each++) {
    uint64_t bits = wf_bits_in_layout(unit, each);
    if (!((code ^ bits) & UINT8_MAX) || (has_ignored_bits && (code == 2 * bits || code == 4 * bits)))
      return true;
    may_be_zero &= !is_turned_on_by_zero(unit, name, each);
  }
  return !(code & UINT8_MAX) && may_be_zero;
}

// Whether ignored bits hold the register, in a field that no like instruction has.
static bool is_in_unknown_field(const wf_unit *unit, const char *name, uint32_t code) {
  return !wf_absent_operand_of(unit, name)->layout_count &&
         wf_lies_in_ignored_bits(unit, code & UINT8_MAX, code < WF_SCALAR_CODES ? SGPR_BITS : VGPR_BITS);
}

bool wf_find_absent_operands(const wf_unit *unit, wf_span reply, wf_differences *out) {
  bool names_ignored_bits = false;
  for (wf_span rest = reply; rest.size;) {
    wf_span value = wf_span_word(&rest), name = wf_span_cut(&value, '=');
    if (!value.size || !isalpha(*wf_bytes_of(value))) continue;
    wf_named_field named = wf_field_in_reply(unit, name, reply);
    wf_operand own, given;
    bool is_absent = named.index == SIZE_MAX;
    if (!is_absent && (!wf_operand_get(unit, named.index, &own) || own.width)) continue;
    const char *field = is_absent ? field_of_gpu(unit, name) : named.field.name;
    if (is_absent && field && named.synonym) field = named.synonym->field;
    if (!field || !*field || !wf_read_field_register(&unit->target, value, &given) ||
        !is_numbered(&unit->target, given.named) || is_used_as(unit, field, given.named) ||
        fits_bits(unit, field, given.named))
      continue;
    if (is_in_unknown_field(unit, field, given.named)) {
      names_ignored_bits = true;
      continue;
    }
    wf_difference found = wf_difference_of(WF_VERDICT_MEANING, WF_WRONG_VALUE, "");
    found.field = field, found.given = given.named;
    if (!is_absent) found.is_operand = true, found.right = own.named;
    WF_PUSH(out->items, out->count, found);
  }
  return names_ignored_bits;
}
