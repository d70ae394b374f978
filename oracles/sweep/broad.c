// The broad depth: each class of value in each field, and what an opcode must not be.
#include <stdlib.h>

#include "oracles/sweep/generator.h"
#include "oracles/sweep/values.h"

#define WIDE_STEP 5 // between the bits of a wide field that are inverted

// An example that another mode has with the same bytes and text needs no second look.
static bool is_new_example(wf_generator *to, const wf_unit *unit) {
  char bytes[WF_MAX_BYTES], text[WF_MAX_TEXT];
  return wf_map_add(&to->seen, wf_hash((wf_span){text, wf_print(unit, text)},
                                       wf_hash((wf_span){bytes, wf_encode(unit, (uint8_t *)bytes)}, 0)));
}

static void emit_each_form(wf_generator *to, const wf_unit *unit) {
  static const char *const forms[][2] = {{"", ""},
                                         {"_e32", ""},
                                         {"_e64", ""},
                                         {"_sdwa", ""},
                                         {"_sdwa", " src0_sel:BYTE_0"},
                                         {"_dpp", " row_shl:1"},
                                         {"_dpp", " row_newbcast:1"},
                                         {"_dpp", " dpp8:[7,6,5,4,3,2,1,0]"},
                                         {"_e64_dpp", " row_shl:1"},
                                         {"_e64_dpp", " dpp8:[7,6,5,4,3,2,1,0]"}};
  char room[WF_MAX_TEXT];
  wf_span operands = {room, wf_print(unit, room)};
  (void)wf_span_cut(&operands, ' ');
  for (size_t i = 0; i < (*room == 'v' ? WF_COUNT(forms) : 3); i++) {
    char *start = wf_text("%s%s %.*s", wf_mnemonic(unit), forms[i][0], WF_SPAN_ARGS(operands));
    wf_emit_spliced(to, wf_span_trim(wf_span_of(start)), forms[i][1], (wf_span){0});
    free(start);
  }
}

// A decoder may want the fields that an instruction does not use to be 0, so each count of fields has a turn.
static void emit_unassigned(wf_generator *to, const wf_unit *unit) {
  uint8_t mask[WF_MAX_BYTES], bytes[WF_MAX_BYTES + WF_TRAILING];
  size_t size = wf_encode_padded(unit, bytes), places[64], width = 0;
  wf_opcode_bits(unit, mask);
  wf_enter_unassigned(to, unit);
  for (size_t bit = 0; bit < 8 * unit->size && width < 12; bit++)
    if (mask[bit / 8] >> bit % 8 & 1) places[width++] = bit;
  for (uint32_t opcode = 0; !(opcode >> width); opcode++) {
    for (size_t i = 0; i < width; i++)
      bytes[places[i] / 8] =
          (uint8_t)((bytes[places[i] / 8] & ~(1U << places[i] % 8)) | (opcode >> i & 1) << places[i] % 8);
    wf_unit other;
    if (wf_decode(&unit->target, bytes, size, &other) == WF_UNDEFINED) wf_emit_bytes(to, bytes, size);
  }
  wf_enter_opcode(to, unit);
}

static uint64_t other_value(const wf_field *field) { return field->value ^ (field->mask & -field->mask); }

// The last two words are also tried in the other order.
static void emit_pair(wf_generator *to, const wf_unit *unit, size_t first, size_t second) {
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  size_t size = wf_encode_padded(unit, bytes);
  wf_field a, b;
  wf_field_get(unit, first, &a);
  wf_field_get(unit, second, &b);
  if (!a.optional || !b.optional) return;
  wf_field_write(unit, first, other_value(&a), bytes);
  wf_field_write(unit, second, other_value(&b), bytes);
  wf_emit_bytes(to, bytes, size);
  wf_unit both;
  char text[WF_MAX_TEXT];
  if (wf_decode(&unit->target, bytes, size, &both) != WF_VALID || !wf_print(&both, text)) return;
  char *last = strrchr(text, ' '), *before = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
  if (before && before[-1] != ',' && last[-1] != ',')
    wf_emit_spliced(to, (wf_span){text, (size_t)(before - text)}, last,
                    (wf_span){before, (size_t)(last - before)});
}

// The printer chooses the spelling of a literal, and an assembler must also convert the others.
static void emit_floats(wf_generator *to, const wf_target *target, const uint8_t *bytes, size_t size) {
  wf_unit unit;
  char text[WF_MAX_TEXT];
  if (to->bytes_only || wf_decode(target, bytes, size, &unit) != WF_VALID) return;
  wf_span line = {text, wf_print(&unit, text)};
  const char *at = wf_span_find(line, " " WF_TRAILING_LITERAL);
  static const char *const floats[] = {" 0.5", " 100.0"};
  for (size_t i = 0; at && i < WF_COUNT(floats); i++)
    wf_emit_spliced(to, (wf_span){text, (size_t)(at - text)}, floats[i],
                    wf_span_of(at + strlen(" " WF_TRAILING_LITERAL)));
}

// One value of each class of operand, each value of a small field, and each bit of a narrow one.
static void emit_classes(wf_generator *to, const wf_unit *unit, size_t index) {
  const wf_family *family = wf_family_of(unit->target.gpu);
  static const uint32_t literals[] = {1, 0x3800, 0xffef, 0x12345678, 0x3f000000};
  wf_field field;
  wf_operand operand;
  wf_field_get(unit, index, &field);
  if (!wf_operand_get(unit, index, &operand)) {
    for (uint64_t value = 0; value <= field.mask && field.mask < 8; value++)
      if (value != field.value) wf_emit_with_bits(to, unit, field.bits, value);
    unsigned step = field.mask >> WF_NARROW_BITS ? WIDE_STEP : 1;
    for (uint64_t bit = 1; field.mask >= 8 && bit && bit <= field.mask; bit <<= step)
      wf_emit_with_bits(to, unit, field.bits, field.value ^ bit);
    if (field.mask >= 32) wf_emit_with_bits(to, unit, field.bits, UINT64_MAX); // -1, if it has a sign
    return;
  }
  for (size_t i = 0; i < family->class_codes.count; i++) {
    uint16_t code = family->class_codes.items[i];
    uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
    uint64_t value = 0;
    if (!wf_operand_value(unit, index, code, &value)) continue;
    size_t size = wf_encode_padded(unit, bytes);
    wf_field_write(unit, index, value, bytes);
    wf_emit_bytes(to, bytes, size);
    if (code != family->literal_code) continue;
    emit_floats(to, &unit->target, bytes, size);
    for (size_t k = 0; unit->size <= 8 && k < WF_COUNT(literals); k++) {
      for (size_t at = 0; at < 4; at++) bytes[unit->size + at] = (uint8_t)(literals[k] >> 8 * at);
      wf_emit_bytes(to, bytes, size);
    }
  }
}

void wf_emit_broad(wf_generator *to, const wf_unit *unit) {
  if (!is_new_example(to, unit)) return;
  size_t count = wf_field_count(unit);
  uint64_t form = wf_hash_text(wf_form(unit), wf_hash_text(wf_format(unit), 0));
  // A family with programs has so few opcodes that each is treated as a shape of its own.
  bool new_shape = wf_is_first(to, "shape",
                               wf_family_of(unit->target.gpu)->has_programs ? wf_pair_number(unit)
                                                                            : wf_shape_number(unit)),
       is_extension = wf_is_extension(unit);
  if (!is_extension && wf_is_first(to, wf_mnemonic(unit), unit->target.true16)) emit_each_form(to, unit);
  // A dual counts by its first half.
  if (is_extension ? wf_is_first(to, "near misses", form)
                   : wf_is_first(to, wf_mnemonic(unit), form + unit->target.true16))
    wf_emit_near_misses(to, unit);
  to->bytes_only = true;
  if (wf_is_first(to, "unassigned", form + (is_extension ? 0 : count))) emit_unassigned(to, unit);
  if (new_shape) wf_emit_other_bits(to, unit);
  to->bytes_only = is_extension && !new_shape; // the text of such forms goes through code that they share
  for (size_t i = 0; i < count; i++) emit_classes(to, unit, i);
  to->bytes_only = false;
  for (size_t i = 0; i < count && new_shape; i++)
    for (size_t k = 0; k < i; k++) emit_pair(to, unit, k, i);
}
