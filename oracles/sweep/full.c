// The full depth: every value of each field of one opcode in one form and mode.
#include <stdlib.h>

#include "oracles/sweep/generator.h"
#include "oracles/sweep/values.h"

#define STATEMENT_SIZE 8 // of the shortest in a program

typedef struct {
  wf_assignment *items;
  size_t count;
} assignments;

static assignments all_class_values(const wf_unit *unit) {
  assignments all = {0};
  wf_assignment values[WF_MOST_VALUES];
  for (size_t field = 0, fields = wf_field_count(unit); field < fields; field++)
    for (size_t i = 0, count = wf_class_values(unit, field, values); i < count; i++)
      WF_PUSH(all.items, all.count, values[i]);
  return all;
}

typedef struct {
  wf_generator *to;
  const wf_unit *unit;
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  size_t size;
  assignments classes;
} base;

static void open_base(base *out, wf_generator *to, const wf_unit *unit) {
  out->to = to, out->unit = unit;
  out->size = wf_encode_padded(unit, out->bytes);
  out->classes = all_class_values(unit);
}

static bool write_both(const base *from, wf_assignment first, wf_assignment second, uint8_t *bytes) {
  return first.field != second.field &&
         wf_assign(from->unit, first, memcpy(bytes, from->bytes, from->size)) &&
         wf_assign(from->unit, second, bytes);
}

static bool suits(const base *from, wf_assignment other, wf_assignment value, uint8_t *bytes) {
  wf_unit changed;
  return write_both(from, other, value, bytes) &&
         wf_is_plain_variant(from->unit, wf_decode(&from->unit->target, bytes, from->size, &changed),
                             &changed);
}

// Returns the index of a class that makes the value count, looking from `start` on; or SIZE_MAX.
static size_t find_suitable(const base *from, wf_assignment value, size_t start, uint8_t *bytes) {
  for (size_t i = 0; i < from->classes.count; i++) {
    size_t at = (start + i) % from->classes.count;
    if (suits(from, from->classes.items[at], value, bytes)) return at;
  }
  return SIZE_MAX;
}

// A value that is wrong or ignored in the plain example may be right once another field changes: an address
// that is off until `offen` is set, or a register that clashes with the bank of another. The search is slow,
// so each opcode starts from the result for the model of its shape.
static void emit_where_it_suits(const base *from, const base *model, uint64_t shape, wf_assignment value) {
  enum { NOT_SOUGHT, NONE, FIRST_CLASS };
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  const uint64_t key[] = {value.value, value.field, value.is_code};
  uint64_t *known = wf_map_at(&from->to->seen, wf_hash((wf_span){(const char *)key, sizeof key}, shape));
  if (*known == NOT_SOUGHT) {
    size_t found = find_suitable(model, value, 0, bytes);
    *known = found == SIZE_MAX ? NONE : FIRST_CLASS + found;
  }
  if (*known != NONE && find_suitable(from, value, *known - FIRST_CLASS, bytes) != SIZE_MAX)
    wf_emit_bytes(from->to, bytes, from->size);
}

// Whether a 16-bit field is several narrow ones, as those of s_waitcnt, s_sendmsg and ds_swizzle_b32 are.
// Their text names the parts, in parentheses.
static bool has_parts(const wf_unit *unit, const wf_assignment *values, size_t count) {
  char text[WF_MAX_TEXT];
  wf_unit changed;
  for (size_t i = 0; i < count; i++)
    if (wf_try_assignment(unit, values[i], &changed) && memchr(text, '(', wf_print(&changed, text)))
      return true;
  return false;
}

// Without a `model`, each value is sent only in the plain example.
static void emit_field(const base *from, const base *model, size_t field, uint64_t shape) {
  wf_assignment values[WF_MOST_VALUES];
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  wf_field own;
  wf_unit changed;
  size_t count = wf_every_value(from->unit, field, values);
  wf_field_peek(from->unit, field, &own);
  bool is_whole =
      own.mask == UINT16_MAX && strcmp(own.name, "literal") != 0 && has_parts(from->unit, values, count);
  for (size_t i = 0; i < (is_whole ? own.mask + 1 : count); i++) {
    wf_assignment value = is_whole ? (wf_assignment){i, (uint16_t)field, false} : values[i];
    (void)wf_assign(from->unit, value, memcpy(bytes, from->bytes, from->size));
    wf_outcome outcome = wf_emit_decoded(from->to, bytes, from->size, &changed);
    if (model && !is_whole && !wf_is_plain_variant(from->unit, outcome, &changed))
      emit_where_it_suits(from, model, shape, value);
  }
}

static uint64_t key_of_field(const wf_unit *unit, size_t index) {
  wf_field field;
  wf_field_peek(unit, index, &field);
  return wf_hash_text(field.name, field.mask);
}

// Some values bring a field that the plain example lacks, such as a literal or another address.
static void emit_dependent_fields(const base *from) {
  wf_map own = {0}, done = {0};
  wf_unit changed;
  for (size_t i = wf_field_count(from->unit); i--;) (void)wf_map_add(&own, key_of_field(from->unit, i));
  for (const wf_assignment *cause = from->classes.items; cause < from->classes.items + from->classes.count;
       cause++)
    for (size_t i = wf_try_assignment(from->unit, *cause, &changed) ? wf_field_count(&changed) : 0; i--;) {
      uint64_t key = key_of_field(&changed, i);
      if (wf_map_get(&own, key) || !wf_map_add(&done, key + cause->field)) continue;
      base other = {from->to, &changed, .size = 0};
      other.size = wf_encode_padded(&changed, other.bytes);
      emit_field(&other, NULL, i, 0);
    }
  wf_map_free(&own), wf_map_free(&done);
}

// A fault that drops or copies one field shows only if that is not at its default, so each class is also
// tried with as many of the other fields changed as can be.
static void emit_busy(const base *from) {
  wf_unit busy, next;
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  size_t fields = wf_field_count(from->unit);
  wf_copy(&busy, from->unit);
  for (const wf_assignment *each = from->classes.items; each < from->classes.items + from->classes.count;
       each++)
    if (!wf_operand_get(from->unit, each->field, &(wf_operand){0}) &&
        wf_try_assignment(&busy, *each, &next) && wf_field_count(&next) == fields)
      wf_copy(&busy, &next);
  size_t size = wf_encode_padded(&busy, bytes);
  if (wf_same(&busy, from->unit)) return;
  wf_emit_bytes(from->to, bytes, size);
  for (const wf_assignment *each = from->classes.items; each < from->classes.items + from->classes.count;
       each++)
    if (wf_try_assignment(&busy, *each, &next) && !wf_same(&next, &busy))
      wf_emit_bytes(from->to, bytes, wf_encode_padded(&next, bytes));
}

static void emit_pairs(const base *from) {
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  for (size_t i = 0; i < from->classes.count; i++)
    for (size_t k = 0; k < i; k++)
      if (write_both(from, from->classes.items[k], from->classes.items[i], bytes))
        wf_emit_bytes(from->to, bytes, from->size);
}

static void emit_spellings(const base *from) {
  wf_unit changed;
  wf_emit_word_spellings(from->to, from->unit);
  for (size_t i = 0; i < from->classes.count; i++)
    if (wf_try_assignment(from->unit, from->classes.items[i], &changed))
      wf_emit_word_spellings(from->to, &changed);
}

// The example of an opcode that needs a program around it has statements that many other examples have too.
static bool is_in_known_frame(const base *from, size_t index) {
  wf_field field;
  size_t start = 0;
  if (!wf_part_count(from->unit)) return false;
  wf_field_get(from->unit, index, &field);
  uint8_t opcode[WF_MAX_BYTES];
  wf_opcode_bits(from->unit, opcode);
  while (start < from->unit->size && !field.bits[start]) start++;
  start -= start % STATEMENT_SIZE;
  for (size_t i = 0; i < from->unit->size; i++)
    if (opcode[i] && i / STATEMENT_SIZE * STATEMENT_SIZE <= start) return false;
  return !wf_is_first(from->to, field.name,
                      wf_hash((wf_span){(const char *)from->bytes + start, STATEMENT_SIZE}, start));
}

void wf_emit_full(wf_generator *to, const wf_unit *unit) {
  uint64_t shape = wf_hash_text(wf_form(unit), wf_shape_number(unit) ^ to->machine->hash),
           *model_index = wf_map_at(&to->seen, wf_hash_text("model", shape)); // from 1
  bool is_model = !*model_index;
  if (is_model) *model_index = to->example + 1;
  // Only a model, or a statement of a program, decides anything for the sites that follow it.
  wf_unit model_unit;
  if ((!to->site.is_wanted && !is_model && !wf_part_count(unit)) ||
      !wf_example(&unit->target, *model_index - 1, &model_unit))
    return;
  // The forms that extend another, and duals, are so many that one of each shape stands for the rest.
  bool is_basic = !wf_is_extension(unit) && !*wf_second_mnemonic(unit) && !wf_part_count(unit);
  base plain, model;
  open_base(&plain, to, unit);
  open_base(&model, to, &model_unit);
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++)
    if (!is_in_known_frame(&plain, i) && to->site.is_wanted) emit_field(&plain, &model, i, shape);
  if (to->site.is_wanted) {
    emit_dependent_fields(&plain);
    emit_busy(&plain);
    wf_emit_mnemonic_spellings(to, unit);
    if (is_model || is_basic) emit_pairs(&plain);
    if (is_basic) wf_emit_other_bits(to, unit);
    if (wf_is_extension(unit)) wf_emit_near_misses(to, unit); // the broad depth has those of the other forms
  }
  if (is_model) emit_spellings(&plain);
  free(plain.classes.items), free(model.classes.items);
}
