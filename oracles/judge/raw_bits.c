#include "oracles/judge/raw_bits.h"

#include "oracles/base/map.h"

#define VALUE_BITS 64
#define NOWHERE UINT16_MAX
#define SMALL_MASK 15
#define PREFIX_MASK 0xfc // in the last byte of the first word, the bits that tell most encodings apart

static wf_field_layout layout_of(const wf_unit *unit, size_t index, uint64_t mask) {
  wf_field_layout layout;
  for (size_t bit = 0; bit < VALUE_BITS; bit++) {
    uint8_t bytes[WF_MAX_BYTES];
    size_t at = 0;
    layout.places[bit] = NOWHERE;
    if (!(mask >> bit & 1)) continue;
    wf_field_write(unit, index, UINT64_C(1) << bit, memset(bytes, 0, sizeof bytes));
    while (at < unit->size && !bytes[at]) at++;
    if (at < unit->size) layout.places[bit] = (uint16_t)(8 * at + (size_t)__builtin_ctz(bytes[at]));
  }
  return layout;
}

// Takes the further bits of another instruction's field, if that has the same name and the same places for
// the bits of this one.
static void widen(wf_field_layout *own, uint64_t *mask, const char *name, const wf_unit *other,
                  const uint8_t *taken, size_t size) {
  for (size_t i = 0, count = wf_field_count(other); i < count; i++) {
    wf_field field;
    wf_field_peek(other, i, &field);
    if (strcmp(field.name, name) != 0 || !(field.mask & ~*mask) || !(field.mask & *mask)) continue;
    wf_field_layout wider = layout_of(other, i, field.mask);
    for (size_t bit = 0; bit < VALUE_BITS; bit++)
      if ((field.mask & *mask) >> bit & 1 && wider.places[bit] != own->places[bit]) return;
    for (size_t bit = 0; bit < VALUE_BITS; bit++) {
      size_t place = wider.places[bit];
      if (place / 8 < size && own->places[bit] == NOWHERE && !(taken[place / 8] >> place % 8 & 1))
        own->places[bit] = (uint16_t)place, *mask |= UINT64_C(1) << bit;
    }
  }
}

// The tables give an instruction only the bits that it uses, so the rest of a field is found in those that
// use more.
static wf_field_layout whole_layout(const wf_unit *unit, size_t index) {
  wf_field field;
  wf_unit other;
  uint8_t taken[WF_MAX_BYTES];
  wf_field_peek(unit, index, &field);
  wf_opcode_bits(unit, taken);
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++) wf_field_write(unit, i, UINT64_MAX, taken);
  wf_field_layout layout = layout_of(unit, index, field.mask);
  for (size_t i = 0; i < wf_example_count(&unit->target); i++)
    if (wf_example(&unit->target, i, &other))
      widen(&layout, &field.mask, field.name, &other, taken, unit->size);
  return layout;
}

uint64_t wf_raw_bits(const wf_unit *unit, size_t index) {
  static wf_map numbers; // of the layouts, from 1
  static wf_field_layout *layouts;
  static size_t count;
  uint64_t *number =
      wf_map_at(&numbers, wf_hash_text("", (uint64_t)wf_shape_number(unit) << 32 | unit->size << 16 | index));
  if (!layouts || !*number) {
    WF_PUSH(layouts, count, whole_layout(unit, index));
    *number = count;
  }
  return wf_bits_in_layout(unit, &layouts[*number - 1]);
}

uint64_t wf_bits_in_layout(const wf_unit *unit, const wf_field_layout *layout) {
  uint8_t bytes[WF_MAX_BYTES];
  uint64_t value = 0;
  (void)wf_encode(unit, bytes);
  for (size_t bit = 0; bit < VALUE_BITS; bit++) {
    size_t place = layout->places[bit];
    if (place != NOWHERE) value |= (uint64_t)(bytes[place / 8] >> place % 8 & 1) << bit;
  }
  return value;
}

void wf_clear_layout(const wf_field_layout *layout, uint8_t bytes[WF_MAX_BYTES]) {
  for (const uint16_t *place = layout->places; place < layout->places + VALUE_BITS; place++)
    if (*place != NOWHERE) bytes[*place / 8] &= (uint8_t) ~(1U << *place % 8);
}

// ---- Fields that the instruction lacks ----

bool wf_lies_in_ignored_bits(const wf_unit *unit, uint64_t value, unsigned width) {
  uint8_t bytes[WF_MAX_BYTES], ignored[WF_MAX_BYTES] = {0};
  size_t bits = 8 * wf_encode(unit, bytes);
  while (width < VALUE_BITS && value >> width) width++;
  for (size_t first = wf_ignored_bits(unit, ignored) ? 0 : bits; first + width <= bits; first++) {
    uint64_t held = 0;
    bool has_ignored = false;
    for (size_t bit = first; bit < first + width; bit++) {
      held |= (uint64_t)(bytes[bit / 8] >> bit % 8 & 1) << (bit - first);
      has_ignored |= ignored[bit / 8] >> bit % 8 & 1;
    }
    if (has_ignored && held == value) return true;
  }
  return false;
}

// Equal for encodings such as VOP3, VOP3P and MFMA, which a tool may take apart alike.
static uint64_t likeness_of(const wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES];
  wf_field last = {.name = ""};
  size_t size = wf_encode(unit, bytes), count = wf_field_count(unit);
  if (count) wf_field_peek(unit, count - 1, &last);
  if (!strcmp(last.name, "literal")) size -= (size_t)__builtin_popcountll(last.mask) / 8;
  uint64_t extension = strstr(wf_form(unit), "dpp8")        ? 1
                       : !strcmp(wf_encoding(unit), "DPP")  ? 2
                       : !strcmp(wf_encoding(unit), "SDWA") ? 3
                                                            : 0;
  return size << 8 | (bytes[3] >> 7 ? bytes[3] & PREFIX_MASK : 0) | extension;
}

// The further addresses of an image are optional too, and other fields are parts of operands.
static bool is_modifier(const wf_unit *unit, size_t index, const wf_field *field) {
  return field->optional && !wf_file_bits(unit, index) && !wf_span_starts(wf_span_of(field->name), "vaddr") &&
         !wf_span_starts(wf_span_of(field->name), "vsrc");
}

static wf_absent_field find_absent_field(const wf_unit *unit, const char *name, bool is_operand) {
  wf_absent_field found = {name, .is_modifier = false};
  wf_map seen = {0};
  wf_unit other;
  uint64_t likeness = likeness_of(unit);
  for (size_t i = 0; i < wf_example_count(&unit->target); i++)
    for (size_t index = wf_example(&unit->target, i, &other) ? wf_field_count(&other) : 0; index--;) {
      wf_field field;
      wf_field_peek(&other, index, &field);
      if (strcmp(field.name, name) != 0 || !(is_operand ? wf_operand_get(&other, index, &(wf_operand){0})
                                                        : is_modifier(&other, index, &field)))
        continue;
      bool is_like = likeness_of(&other) == likeness;
      found.has_place |= is_like || !strcmp(wf_format(&other), wf_format(unit));
      found.is_modifier |= found.has_place || field.mask <= SMALL_MASK;
      found.initial |= field.initial;
      if (is_like && wf_map_add(&seen, wf_hash_text(wf_encoding(&other), field.mask)))
        WF_PUSH(found.layouts, found.layout_count, whole_layout(&other, index));
    }
  wf_map_free(&seen);
  return found;
}

static const wf_absent_field *absent_field(const wf_unit *unit, const char *name, bool is_operand) {
  static wf_map numbers; // of the fields, from 1
  static wf_absent_field *fields;
  static size_t count;
  uint64_t *number = wf_map_at(
      &numbers, wf_hash_text(name, wf_hash_text(wf_format(unit),
                                                (uintptr_t)unit->target.tables << 16 ^ likeness_of(unit))) +
                    is_operand);
  if (!fields || !*number) {
    WF_PUSH(fields, count, find_absent_field(unit, name, is_operand));
    *number = count;
  }
  return &fields[*number - 1];
}

const wf_absent_field *wf_absent_field_of(const wf_unit *unit, const char *name) {
  return absent_field(unit, name, false);
}

const wf_absent_field *wf_absent_operand_of(const wf_unit *unit, const char *name) {
  return absent_field(unit, name, true);
}
