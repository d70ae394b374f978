// Mutations of an instruction's fields and bits.
#include <string.h>

#include "fuzz/mutate/mutate.h"

#define TRIES 12
#define MOST_PARTS 12
#define MOST_IN_TURN 511
#define TURNS_AT_ONCE 4
#define STRIDE 317U // odd, and near the golden section of 512, so that any few turns are spread out

// Most faults hang on one value, or on an edge of a range. `favoured` is picked more often than others,
// unless it is 0.
static uint64_t pick_value(wf_random *random, uint64_t mask, uint64_t favoured) {
  static const uint32_t literals[] = {0,          1,          64,         65,         0x3118,     0x3800,
                                      0x3c00,     0x3f80,     0x7fff,     0x8000,     0xc400,     0xffef,
                                      0xfff0,     0xffff,     0x10000,    0x3c003c00, 0x3e22f983, 0x3f000000,
                                      0x3f800000, 0x3ff00000, 0x7f800000, 0x80000000, 0xffffffef, 0xfffffff0};
  uint64_t bits = wf_draw(random), top = (mask >> 1) + 1;
  if (mask <= 511) return (favoured && mask >= favoured && wf_one_in(random, 12) ? favoured : bits) & mask;
  switch (wf_below(random, 6)) {
  case 0: return top >> wf_below(random, (size_t)__builtin_popcountll(mask));
  case 1: return (top - bits % 2) & mask;
  case 2: return mask >= UINT32_MAX ? WF_PICK(random, literals) : mask - bits % 2;
  case 3: return bits & mask >> wf_below(random, (size_t)__builtin_popcountll(mask));
  default: return bits & mask;
  }
}

// Returns the outcome, or WF_UNDEFINED for another opcode. The unit changes only if that is the wanted one.
static wf_outcome try_value(wf_random *random, wf_unit *unit, size_t index, uint64_t value,
                            wf_outcome wanted) {
  uint8_t bytes[WF_MAX_BYTES + 8];
  size_t size = wf_encode(unit, bytes);
  uint64_t literal = pick_value(random, UINT32_MAX, 0);
  memcpy(bytes + size, &literal, sizeof literal);
  wf_field_write(unit, index, value, bytes);
  wf_unit changed;
  bool needs_layout = wf_family_of(unit->target.gpu)->has_programs && wanted == WF_VALID; // for its literals
  if (needs_layout) wf_copy(&changed, unit);
  wf_outcome outcome = needs_layout ? wf_field_set(&changed, index, value)
                                    : wf_decode(&unit->target, bytes, size + sizeof literal, &changed);
  if (outcome > WF_ILLEGAL || wf_mnemonic(&changed) != wf_mnemonic(unit)) return WF_UNDEFINED;
  if (outcome == wanted) wf_copy(unit, &changed);
  return outcome;
}

// Returns whether the field now has a new value.
static bool try_field(wf_random *random, wf_unit *unit, size_t index, wf_outcome wanted) {
  wf_field field;
  wf_field_peek(unit, index, &field);
  uint64_t value =
      pick_value(random, field.mask, field.optional ? 0 : wf_family_of(unit->target.gpu)->literal_code);
  uint64_t compared = 0;
  if (wf_compared_number(random, field.value, &compared) && compared <= field.mask && wf_one_in(random, 4))
    value = compared;
  return value != field.value && try_value(random, unit, index, value, wanted) == wanted;
}

static bool change_a_field(wf_random *random, wf_unit *unit, wf_outcome wanted) {
  for (size_t i = 0, count = wf_field_count(unit); count && i < TRIES; i++)
    if (try_field(random, unit, wf_below(random, count), wanted)) return true;
  return false;
}

// Drawing at random would try some values of a field five times before it has tried them all, so each field
// of each opcode goes through its values in turn. One that breaks a rule gets another chance, unless the
// instruction was still plain. Returns false if the field is too wide for that.
static bool take_turn(wf_random *random, wf_unit *unit, size_t index, bool is_plain) {
  wf_field field;
  wf_field_peek(unit, index, &field);
  if (field.mask > MOST_IN_TURN || wf_family_of(unit->target.gpu)->has_programs) return false;
  uint16_t *turn = wf_turn_of(unit, index);
  if (!*turn) *turn = (uint16_t)wf_draw(random);
  for (size_t i = 0; i < TURNS_AT_ONCE; i++) {
    wf_outcome outcome = try_value(random, unit, index, (uint64_t)*turn * STRIDE & field.mask, WF_VALID);
    if (outcome == WF_ILLEGAL && !is_plain) break;
    ++*turn;
    if (outcome == WF_VALID) break;
  }
  return true;
}

// A modifier is often left alone, since many of them together hide each other.
void wf_scramble_unit(wf_random *random, wf_unit *unit, bool in_turn) {
  size_t odds = 1 + wf_below(random, 4), count = wf_field_count(unit), first = wf_below(random, count);

  for (size_t step = 0; step < wf_field_count(unit); step++) {
    size_t i = step < count ? (first + step) % count : step; // a literal that has appeared comes last
    wf_operand operand;
    if (i >= wf_field_count(unit) || (!wf_one_in(random, odds) && !wf_operand_get(unit, i, &operand)))
      continue;
    if (in_turn && take_turn(random, unit, i, !step)) continue;
    if (!try_field(random, unit, i, WF_VALID)) (void)try_field(random, unit, i, WF_VALID);
  }
}

// Another opcode, form or GPU takes over each field that it has too and that leaves it valid.
static void inherit_fields(wf_unit *heir, const wf_unit *from) {
  for (size_t i = 0; i < wf_field_count(heir) && i < wf_field_count(from); i++) {
    wf_field own, other;
    wf_field_peek(heir, i, &own);
    wf_field_peek(from, i, &other);
    if (strcmp(own.name, other.name) == 0 && own.value != other.value &&
        wf_field_set(heir, i, other.value & own.mask) == WF_ILLEGAL)
      (void)wf_field_set(heir, i, own.value);
  }
}

// An R600 program grows by the statements of another, or loses one of its own.
static bool change_parts(wf_random *random, wf_unit *unit) {
  size_t count = wf_part_count(unit);
  if (count > 2 && wf_one_in(random, count > MOST_PARTS ? 1 : 4))
    return wf_drop(unit, wf_below(random, count));
  wf_unit other;
  wf_pick_example(random, &unit->target, NULL, NULL, &other);
  wf_scramble_unit(random, &other, false);
  return wf_join(unit, &other, wf_one_in(random, 2));
}

void wf_vary_unit(wf_random *random, wf_unit *unit) {
  if (wf_family_of(unit->target.gpu)->has_programs && wf_one_in(random, 3) && change_parts(random, unit))
    return;
  size_t choice = wf_below(random, 16);
  if (choice < 2 && change_a_field(random, unit, WF_ILLEGAL)) return;
  if (choice >= 2 && choice < 12 && change_a_field(random, unit, WF_VALID)) return;
  wf_unit other;
  wf_pick_example(random, &unit->target, choice % 2 ? wf_mnemonic(unit) : NULL, wf_encoding(unit), &other);
  inherit_fields(&other, unit);
  wf_copy(unit, &other);
}

// In the unit's bytes, gives a field a value that names nothing, if one turns up soon, and else any.
static void write_nonsense(wf_random *random, const wf_unit *unit, uint8_t out[WF_MAX_BYTES]) {
  wf_unit changed;
  uint8_t intact[WF_MAX_BYTES];
  memcpy(intact, out, unit->size);
  for (size_t i = 0; i < TRIES; i++) {
    wf_field_write(unit, wf_below(random, wf_field_count(unit)), wf_draw(random),
                   memcpy(out, intact, unit->size));
    if (wf_decode(&unit->target, out, unit->size, &changed) == WF_UNDEFINED) return;
  }
}

size_t wf_write_bytes(wf_random *random, const wf_unit *unit, uint8_t out[WF_MAX_BYTES]) {
  size_t size = wf_encode(unit, out), count = wf_field_count(unit), choice = wf_below(random, 16);
  uint8_t mask[WF_MAX_BYTES];
  if (choice == 0) { // an opcode that may be unassigned
    wf_opcode_bits(unit, mask);
    for (size_t i = 0; i < size; i++) out[i] ^= mask[i] & (uint8_t)wf_draw(random);
  } else if (choice < 3 && count) {
    write_nonsense(random, unit, out);
  } else if (choice < 5) { // an ignored bit, or a fixed one
    wf_opcode_bits(unit, mask);
    for (size_t i = 0; i < count; i++) wf_field_write(unit, i, UINT64_MAX, mask);
    size_t bit = wf_below(random, 8 * size);
    for (size_t i = 0; i < TRIES && mask[bit / 8] >> bit % 8 & 1; i++) bit = wf_below(random, 8 * size);
    out[bit / 8] ^= (uint8_t)(1U << bit % 8);
  }
  return size;
}
