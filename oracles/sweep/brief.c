// The brief depth, which is what the shipped recordings hold.
#include "oracles/sweep/generator.h"
#include "oracles/sweep/values.h"

#define SOURCE_MASK 511 // of a field that can hold any source

static void emit_boundaries(wf_generator *to, const wf_unit *unit, const wf_field *field) {
  const wf_codes codes = wf_family_of(unit->target.gpu)->edge_codes;
  // Where literals meet the inline constants.
  static const uint32_t literals[] = {64,      65,         0x3c00,     0xffef,    0xffff,
                                      0x10000, 0x3f800000, 0x3ff00000, 0xffffffef};
  unsigned width = (unsigned)__builtin_popcountll(field->mask);
  uint64_t most = UINT64_MAX >> (64 - width);
  for (uint64_t value = 0; value <= (width <= 4 ? most : 1); value++)
    wf_emit_with_bits(to, unit, field->bits, value);
  if (width <= 4) return;
  const uint64_t edges[] = {most / 2, most / 2 + 1, most - 1, most};
  for (size_t i = 0; i < WF_COUNT(edges); i++) wf_emit_with_bits(to, unit, field->bits, edges[i]);
  for (size_t i = 0; !field->optional && width <= WF_NARROW_BITS && i < codes.count && codes.items[i] < most;
       i++)
    wf_emit_with_bits(to, unit, field->bits, codes.items[i]);
  for (size_t i = 0; width >= 32 && i < WF_COUNT(literals); i++)
    wf_emit_with_bits(to, unit, field->bits, literals[i]);
  for (unsigned bit = 1; (width > WF_NARROW_BITS || field->optional) && width < 32 && bit < width; bit++)
    wf_emit_with_bits(to, unit, field->bits, UINT64_C(1) << bit);
}

static void emit_near_misses(wf_generator *to, wf_span text, bool thorough) {
  static const char *const endings[] = {" clamp", " mul:2",           " glc",          " gds",
                                        " tfe",   " offset:16777216", " op_sel:[1,0]", " row_shl:1"};
  for (size_t i = 0; i < (thorough ? WF_COUNT(endings) : 2); i++)
    wf_emit_spliced(to, text, endings[i], (wf_span){0});
  if (thorough) wf_emit_wrong_operands(to, text);
}

// Sources that both name the literal share one word, which a decoder may count twice. In text, they must have
// one value. Only the first two sources are tried unless `of_each_pair`.
static void emit_two_literals(wf_generator *to, const wf_unit *unit, bool of_each_pair) {
  uint16_t code = wf_family_of(unit->target.gpu)->literal_code;
  for (size_t second = 1; second < wf_field_count(unit); second++)
    for (size_t first = 0; first < second; first++) {
      uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
      char text[WF_MAX_TEXT];
      wf_unit both;
      size_t size = wf_encode_padded(unit, bytes);
      if (!wf_takes_constants(unit, first) || !wf_takes_constants(unit, second) ||
          !wf_operand_write(unit, first, code, bytes) || !wf_operand_write(unit, second, code, bytes) ||
          wf_decode(&unit->target, bytes, size, &both) != WF_VALID)
        continue;
      wf_emit_bytes(to, bytes, size);
      wf_span line = {text, wf_print(&both, text)};
      const char *literal = wf_span_find(line, WF_TRAILING_LITERAL);
      if (literal)
        wf_emit_spliced(to, (wf_span){text, (size_t)(literal - text)}, "0x4321",
                        wf_span_of(literal + strlen(WF_TRAILING_LITERAL)));
      if (!of_each_pair) return;
    }
}

// What one row of the tables could have wrong: the modifiers that it takes, and the types of its operands.
static void emit_each_modifier(wf_generator *to, const wf_unit *unit, wf_span text) {
  emit_near_misses(to, text, false);
  for (size_t i = 0; i < wf_field_count(unit); i++) {
    wf_field field;
    wf_field_get(unit, i, &field);
    if (!field.optional && field.mask == SOURCE_MASK)
      wf_emit_with_bits(to, unit, field.bits, wf_family_of(unit->target.gpu)->float_code);
    if (field.optional && field.mask > 1 && field.mask < 16)
      wf_emit_with_bits(to, unit, field.bits, ~field.value);
  }
}

void wf_emit_brief(wf_generator *to, const wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES];
  char room[WF_MAX_TEXT];
  wf_span code = {(char *)bytes, wf_encode(unit, bytes)}, text = {room, wf_print(unit, room)},
          operands = text;
  if (!wf_map_add(&to->seen, wf_hash(text, wf_hash(code, 0)))) return;
  if (!wf_is_first(to, "pair", wf_pair_number(unit)))
    wf_emit_bytes(to, bytes, code.size); // the first depth has the first

  uint64_t form = wf_hash_text(wf_form(unit), wf_hash_text(wf_format(unit), 0)), shape = form;
  wf_field field;
  for (size_t i = 0; i < wf_field_count(unit); i++) {
    wf_field_get(unit, i, &field);
    shape = wf_hash_text(field.name, shape + field.mask);
  }
  // Opcodes with the same fields and the same operands are tried further only once. A dual counts by its
  // first half.
  (void)wf_span_cut(&operands, ' ');
  const char *second = wf_span_find(operands, "::");
  bool new_shape = wf_map_add(
      &to->seen,
      wf_hash(wf_span_first(operands, second ? (size_t)(second - operands.data) : SIZE_MAX), shape));
  bool new_opcode =
      wf_map_add(&to->seen, wf_hash_text(wf_mnemonic(unit), unit->size)) && !strstr(wf_form(unit), "dpp");
  if (new_shape || new_opcode) emit_two_literals(to, unit, new_shape);
  if (!new_shape && new_opcode) emit_each_modifier(to, unit, text);
  if (!new_shape) return;
  bool first_of_form = wf_map_add(&to->seen, form);
  if (first_of_form) wf_emit_other_bits(to, unit);
  emit_near_misses(to, text, first_of_form);
  for (size_t i = 0; i < wf_field_count(unit); i++) {
    wf_field_get(unit, i, &field);
    if (wf_map_add(
            &to->seen,
            wf_hash_text(field.name, wf_hash_text(wf_format(unit),
                                                  wf_hash((wf_span){(char *)field.bits, unit->size}, 0)))))
      emit_boundaries(to, unit, &field);
    else if (field.mask < 16 || !field.optional)
      wf_emit_with_bits(to, unit, field.bits,
                        field.optional ? ~field.value : wf_family_of(unit->target.gpu)->literal_code);
  }
}
