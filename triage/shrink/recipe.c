#include "triage/shrink/recipe.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "triage/shrink/respell.h"

#define PLAIN_LITERAL 0x1234
#define MOST_LOOSE_BYTES (WF_MOST_LOOSE_WORDS * WF_WORD_SIZE)

void wf_recipe_set(wf_recipe *recipe, const char *name, uint64_t value) {
  const wf_edit *old = wf_edit_of(recipe, name);
  size_t index = old ? (size_t)(old - recipe->edits) : recipe->count;
  if (index < WF_MOST_EDITS) recipe->edits[index] = (wf_edit){name, value};
  recipe->count += !old && index < WF_MOST_EDITS;
}

static uint64_t value_or(const wf_recipe *recipe, const char *name, uint64_t otherwise) {
  const wf_edit *edit = wf_edit_of(recipe, name);
  return edit ? edit->value : otherwise;
}

// ---- Making a case ----

static void put_loose_bytes(const wf_recipe *recipe, uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    bytes[i] = (uint8_t)(value_or(recipe, wf_loose_words[i / WF_WORD_SIZE], 0) >> 8 * (i % WF_WORD_SIZE));
}

static void write_opcode_number(const wf_unit *plain, uint64_t value, uint8_t *bytes) {
  uint8_t mask[WF_MAX_BYTES];
  wf_opcode_bits(plain, mask);
  for (size_t bit = 0; bit < 8 * plain->size; bit++) {
    uint8_t own = (uint8_t)(1U << bit % 8);
    if (!(mask[bit / 8] & own)) continue;
    bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~own) | (value & 1 ? own : 0));
    value >>= 1;
  }
}

static bool flip_other_bits(const wf_recipe *recipe, uint8_t *bytes) {
  const uint64_t flipped[] = {value_or(recipe, wf_other_fields[0], 0),
                              value_or(recipe, wf_other_fields[1], 0)};
  uint64_t masks[2];
  if (!flipped[0] && !flipped[1]) return true;
  size_t start = wf_other_masks(recipe->plain, masks);
  if (flipped[0] & ~masks[0] || flipped[1] & ~masks[1]) return false;
  for (size_t i = 0; i < sizeof flipped && start + i < recipe->plain->size; i++)
    bytes[start + i] ^= (uint8_t)(flipped[i / sizeof *flipped] >> 8 * (i % sizeof *flipped));
  return true;
}

// Operands come last, since each may set a bit of another field. Of fields with one name, the first is
// edited.
static bool write_fields(const wf_recipe *recipe, uint8_t *bytes) {
  const wf_unit *plain = recipe->plain;
  size_t operands[WF_MOST_EDITS], count = 0;
  uint64_t codes[WF_MOST_EDITS], done = 0;
  for (size_t i = 0, all = recipe->count ? wf_field_count(plain) : 0; i < all; i++) {
    wf_field field;
    wf_field_peek(plain, i, &field);
    const wf_edit *edit = wf_edit_of(recipe, field.name);
    if (!edit || done >> (edit - recipe->edits) & 1 || !strcmp(field.name, WF_LITERAL)) continue;
    done |= UINT64_C(1) << (edit - recipe->edits);
    if (wf_operand_get(plain, i, &(wf_operand){0})) {
      operands[count] = i, codes[count++] = edit->value;
      continue;
    }
    if (edit->value & ~field.mask) return false;
    wf_field_write(plain, i, edit->value | (field.value & wf_file_bits(plain, i)), bytes);
  }
  for (size_t i = 0; i < count; i++)
    if (codes[i] >= WF_OPERAND_CODES || !wf_operand_write(plain, operands[i], (uint32_t)codes[i], bytes))
      return false;
  return true;
}

static bool write_literal(const wf_recipe *recipe, const wf_unit *unit, uint8_t *bytes) {
  size_t count = wf_field_count(unit);
  wf_field last;
  if (count) wf_field_peek(unit, count - 1, &last);
  if (!count || strcmp(last.name, WF_LITERAL) != 0) return true;
  uint64_t value = value_or(recipe, WF_LITERAL, PLAIN_LITERAL);
  wf_field_write(unit, count - 1, value, bytes);
  return !(value & ~last.mask);
}

// Returns the size of the instruction, or 0.
static size_t make_instruction(const wf_recipe *recipe, uint8_t *bytes) {
  const wf_unit *plain = recipe->plain;
  const wf_edit *opcode = wf_edit_of(recipe, WF_OPCODE_NUMBER);
  size_t size = wf_encode(plain, bytes),
         room = size > WF_GCN_BYTES || wf_part_count(plain) ? size : WF_GCN_BYTES;
  wf_unit unit;
  memset(bytes + size, 0, room - size);
  if (opcode) write_opcode_number(plain, opcode->value, bytes);
  return write_fields(recipe, bytes) && flip_other_bits(recipe, bytes) &&
                 wf_decode_nearest(&plain->target, bytes, room, &unit) != WF_DEFECT_FORMAT &&
                 unit.size <= room && write_literal(recipe, &unit, bytes)
             ? unit.size
             : 0;
}

static bool make_text(const wf_recipe *recipe, wf_span bytes, wf_arena *arena, wf_span *out) {
  wf_unit unit;
  char text[WF_MAX_TEXT];
  if (wf_decode_on(recipe->machine, bytes, &unit) > WF_ILLEGAL) return false;
  if (recipe->verb == WF_ENC)
    return *out = wf_arena_copy(arena, (wf_span){text, wf_print_fields(&unit, text)}),
           !wf_rule(&unit) && !wf_ignored_bits(&unit, NULL);
  if (wf_inexpressible_bits(&unit, NULL)) return false;
  return wf_respell(recipe, (wf_span){text, wf_print(&unit, text)}, arena, out);
}

bool wf_make_input(const wf_recipe *recipe, wf_arena *arena, wf_case *out) {
  uint8_t bytes[WF_MAX_BYTES + MOST_LOOSE_BYTES];
  size_t size = recipe->plain ? make_instruction(recipe, bytes) : 0;
  uint64_t loose = value_or(recipe, recipe->plain ? WF_FOLLOWING : WF_SIZE, 0),
           missing = value_or(recipe, WF_MISSING, 0);
  *out = (wf_case){recipe->verb, recipe->machine, {0}};
  if ((recipe->plain && !size) || loose > MOST_LOOSE_BYTES || missing >= size + loose) return false;
  if (recipe->verb != WF_DIS) return make_text(recipe, (wf_span){(char *)bytes, size}, arena, &out->input);
  put_loose_bytes(recipe, bytes + size, loose);
  out->input = wf_arena_copy(arena, (wf_span){(char *)bytes, size + loose - missing});
  return true;
}

bool wf_make_case(const wf_recipe *recipe, wf_arena *arena, wf_properties *out) {
  wf_case one;
  if (!wf_make_input(recipe, arena, &one)) return false;
  *out = wf_properties_of(&one, arena);
  return true;
}

// ---- Finding the recipe of a case ----

// Returns false if there are too many.
static bool add_edits(wf_recipe *to, const wf_properties *properties, bool of_words, wf_arena *arena) {
  wf_properties plain = {0};
  if (to->plain && !wf_make_case(to, arena, &plain)) return false;
  for (const wf_claim *own = properties->values.items;
       own < properties->values.items + properties->values.count; own++) {
    if (wf_is_spelling(own->field) != of_words || wf_span_starts(wf_span_of(own->field), WF_WHOLE_TEXT " "))
      continue;
    const wf_claim *usual = wf_property(&plain, own->field);
    bool is_needed = of_words || !strcmp(own->field, WF_OPCODE_NUMBER);
    uint64_t unedited = usual ? usual->value : strcmp(own->field, WF_LITERAL) ? 0 : PLAIN_LITERAL;
    if (own->value == unedited && (usual || !is_needed)) continue;
    if (to->count == WF_MOST_EDITS) return false;
    to->edits[to->count++] = (wf_edit){own->field, own->value};
  }
  return true;
}

bool wf_recipe_by_fields(const wf_properties *properties, wf_arena *arena, wf_recipe *out) {
  *out = (wf_recipe){.verb = properties->one.verb, .machine = properties->one.machine};
  if (!properties->has_unit)
    return properties->one.verb == WF_DIS && add_edits(out, properties, false, arena);
  wf_unit unit, *plain = wf_arena_aligned(arena, sizeof *plain);
  out->plain = plain;
  return wf_state_of(&properties->one, &unit).defect != WF_DEFECT_FORMAT && wf_example_like(&unit, plain) &&
         add_edits(out, properties, false, arena);
}

bool wf_recipe_by_words(const wf_properties *properties, wf_arena *arena, wf_recipe *out) {
  wf_unit *plain = wf_arena_aligned(arena, sizeof *plain);
  *out = (wf_recipe){.verb = properties->one.verb, .machine = properties->one.machine, .plain = plain};
  return properties->one.verb == WF_ASM && wf_model_of(&properties->one, plain) &&
         add_edits(out, properties, true, arena);
}

static size_t likeness(const wf_words *a, const wf_words *b) {
  size_t score = 1;
  for (size_t i = 0; i < a->count && i < b->count; i++) {
    size_t same = wf_span_equal(a->items[i], b->items[i]) ? 2U : *a->items[i].data == *b->items[i].data;
    score += same * (i ? 1 : 8);
  }
  for (size_t i = b->operands + 1; i < b->count; i++) // a modifier such as dpp8 makes the form
    for (size_t k = 1; k < a->count; k++) score += 4U * wf_same_modifier(a->items[k], b->items[i]);
  return score + (a->operands == b->operands);
}

bool wf_model_of(const wf_case *statement, wf_unit *out) {
  const wf_target *target = &statement->machine->target;
  wf_words own = wf_split_statement(statement->input);
  wf_unit unit;
  if (!own.count || !statement->machine->known) return false;
  if (wf_state_of(statement, &unit).defect == WF_DEFECT_NONE) return wf_example_like(&unit, out);
  wf_span word = wf_without_suffix(own.items[0]);
  const char *opcode = wf_meaning(target, word.data, word.size);
  size_t best = 0;
  for (size_t next = 0; opcode && wf_next_example(target, opcode, strlen(opcode), &next, &unit);) {
    char text[WF_MAX_TEXT];
    wf_words other = wf_split_statement((wf_span){text, wf_print(&unit, text)});
    if (likeness(&own, &other) <= best) continue;
    best = likeness(&own, &other);
    wf_copy(out, &unit);
  }
  return best;
}
