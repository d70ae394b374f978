#include "oracles/judge/encodings.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/judge/departures.h"
#include "oracles/judge/field_names.h"

wf_unit wf_canonical(const wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES];
  wf_unit canonical;
  bool differs = wf_ignored_bits(unit, NULL) &&
                 wf_decode(&unit->target, bytes, wf_encode_canonical(unit, bytes), &canonical) <= WF_ILLEGAL;
  return differs ? canonical : *unit;
}

bool wf_same_instruction(const wf_machine *machine, wf_span a, wf_span b) {
  wf_unit first, second;
  return wf_span_equal(a, b) || (wf_decode_whole(machine, a, &first) &&
                                 wf_decode_whole(machine, b, &second) && wf_same(&first, &second));
}

wf_span wf_bytes_of_text(const wf_machine *machine, wf_span text, bool may_be_illegal, wf_arena *arena) {
  const wf_target *own = &machine->target;
  wf_target modes[WF_MAX_MODES];
  size_t count = machine->known ? wf_gpu_modes(own->gpu, modes) : 0;
  for (size_t i = 0; i < 2 * count; i++) {
    const wf_target *mode = &modes[i < count ? i : i - count];
    if (mode->wave64 != own->wave64 || (mode->true16 == own->true16) != (i < count)) continue;
    wf_target writer = wf_target_for_llvm(mode, wf_target_llvm(own));
    wf_unit unit;
    wf_error error;
    uint8_t bytes[WF_MAX_BYTES];
    if (wf_read_statement(&writer, text, &unit) ||
        (may_be_illegal && wf_parse(&writer, text.data, text.size, NULL, &unit, &error) == WF_REFUSED &&
         error.has_unit))
      return wf_arena_copy(arena, (wf_span){(char *)bytes, wf_encode(&unit, bytes)});
  }
  return (wf_span){0};
}

// ---- Encodings with one effect ----

// SDWA that selects whole registers does what the other forms do, and so does an offset of 0.
static bool has_no_effect(wf_span modifier, wf_span text) {
  return wf_span_is(modifier, "offset:0x0") || wf_span_find(modifier, "_sel:DWORD") ||
         (wf_span_starts(modifier, "dst_unused:") && wf_span_find(text, "dst_sel:DWORD"));
}

// Writes `[v4, v5]` as `v[4:5]`. Returns false, and writes nothing, for any other word.
static bool put_as_tuple(wf_buffer *out, const wf_target *target, wf_span list) {
  wf_operand first = {0}, next;
  uint32_t width = 0;
  if (!wf_span_starts(list, "[v")) return false;
  for (wf_span rest = {list.data + 1, list.size - 2}; rest.size; width += next.width) {
    wf_span item = wf_span_trim(wf_span_cut(&rest, ','));
    if (!wf_operand_read(target, item.data, item.size, &next)) return false;
    if (!width) first = next;
    if (next.named != first.named + width) return false;
  }
  uint32_t number = first.named & UINT8_MAX;
  wf_buffer_printf(out, "v[%u:%u]", number, number + width - 1);
  return true;
}

static void put_plain_word(wf_buffer *out, const wf_target *target, wf_span word, bool keeps_lit) {
  wf_span value = word, name = wf_span_cut(&value, '(');
  if (!keeps_lit && (wf_span_is(name, "lit") || wf_span_is(name, "lit64")))
    wf_buffer_add(out, wf_span_cut(&value, ')'));
  else if (!put_as_tuple(out, target, word))
    wf_buffer_add(out, word);
}

// Assembles the unit's text, rid of all that only selects an encoding.
static bool assemble_plain_text(const wf_unit *unit, bool keeps_lit, wf_unit *out) {
  char room[WF_MAX_TEXT];
  wf_span text = {room, wf_print(unit, room)};
  wf_words words = wf_split_statement(text);
  wf_buffer plain = {0};
  wf_buffer_add(&plain, wf_without_suffix(words.items[0]));
  for (size_t i = 1; i < words.count; i++) {
    const char *gap = words.items[i - 1].data + words.items[i - 1].size;
    if (has_no_effect(words.items[i], text)) continue;
    wf_buffer_add(&plain, (wf_span){gap, (size_t)(words.items[i].data - gap)});
    put_plain_word(&plain, &unit->target, words.items[i], keeps_lit);
  }
  bool is_taken = wf_parse(&unit->target, plain.data, plain.size, NULL, out, NULL) == WF_ASSEMBLED;
  wf_buffer_free(&plain);
  return is_taken;
}

typedef struct {
  bool exists, could_be_inline;
  uint64_t value; // in the type of the operand that reads it
} literal;

static literal literal_of(const wf_unit *given) {
  wf_unit unit = wf_canonical(given);
  wf_named_field stored = wf_field_named(&unit, wf_span_of(WF_LITERAL));
  if (stored.index == SIZE_MAX) return (literal){0};
  literal found = {.exists = true, .value = stored.field.value};
  wf_operand operand;
  for (size_t i = 0; i < wf_field_count(&unit); i++)
    if (wf_operand_get(&unit, i, &operand) && wf_span_starts(wf_span_of(operand.kind), WF_LITERAL)) {
      found.could_be_inline = wf_operand_inlined(&unit, i, &(uint32_t){0});
      (void)wf_operand_bits(&unit, i, &found.value);
    }
  return found;
}

static bool keeps_literal_value(const wf_unit *before, const wf_unit *after) {
  literal old = literal_of(before), new = literal_of(after);
  return !old.exists || (new.exists ? new.value == old.value : old.could_be_inline);
}

// The encoding that the assembler prefers for what the unit does. For a double, lit() can select more than an
// encoding: `lit(1)` is the high half, and `1` is the low one.
static bool choose_encoding(const wf_unit *unit, wf_unit *out) {
  return !wf_inexpressible_bits(unit, NULL) &&
         ((assemble_plain_text(unit, false, out) && keeps_literal_value(unit, out)) ||
          assemble_plain_text(unit, true, out));
}

static bool have_one_preferred_encoding(const wf_unit *a, const wf_unit *b) {
  wf_unit first, second;
  return choose_encoding(a, &first) && choose_encoding(b, &second) && wf_same(&first, &second);
}

static bool assemble_half(const wf_target *target, wf_span half, wf_unit *out) {
  half = wf_span_after(half, strlen("v_dual"));
  char *text = wf_text("v%.*s", (int)half.size, half.data);
  bool is_taken = wf_parse(target, text, strlen(text), NULL, out, NULL) == WF_ASSEMBLED;
  free(text);
  return is_taken;
}

// Gives each half of a dual as an instruction of its own, into whose constants the assembler folds neg.
static bool split_dual(const wf_unit *unit, wf_unit halves[2]) {
  char room[WF_MAX_TEXT];
  wf_span text = {room, wf_print(unit, room)};
  const char *middle = wf_span_find(text, " :: ");
  size_t size = middle ? (size_t)(middle - room) : 0;
  return middle && assemble_half(&unit->target, wf_span_first(text, size), &halves[0]) &&
         assemble_half(&unit->target, wf_span_after(text, size + strlen(" :: ")), &halves[1]);
}

bool wf_does_the_same(const wf_unit *a, const wf_unit *b) {
  wf_unit first[2], second[2];
  if (wf_same(a, b)) return true;
  if (wf_family_of(a->target.gpu)->has_programs || wf_rule(a) || wf_rule(b)) return false;
  return have_one_preferred_encoding(a, b) ||
         (split_dual(a, first) && split_dual(b, second) && have_one_preferred_encoding(first, second) &&
          have_one_preferred_encoding(first + 1, second + 1));
}
