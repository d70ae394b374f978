#include "oracles/judge/encodings.h"

#include "oracles/cases/statement.h"
#include "oracles/judge/departures.h"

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

static void put_plain_word(wf_buffer *out, const wf_target *target, wf_span word) {
  wf_span value = word, name = wf_span_cut(&value, '(');
  if (wf_span_is(name, "lit") || wf_span_is(name, "lit64"))
    wf_buffer_add(out, wf_span_cut(&value, ')'));
  else if (!put_as_tuple(out, target, word))
    wf_buffer_add(out, word);
}

// The encoding that the assembler chooses once the unit's text is rid of all that only selects an encoding.
static bool choose_encoding(const wf_unit *unit, wf_unit *out) {
  char room[WF_MAX_TEXT];
  wf_span text = {room, wf_print(unit, room)};
  wf_words words = wf_split_statement(text);
  wf_buffer plain = {0};
  wf_buffer_add(&plain, wf_without_suffix(words.items[0]));
  for (size_t i = 1; i < words.count; i++) {
    const char *gap = words.items[i - 1].data + words.items[i - 1].size;
    if (has_no_effect(words.items[i], text)) continue;
    wf_buffer_add(&plain, (wf_span){gap, (size_t)(words.items[i].data - gap)});
    put_plain_word(&plain, &unit->target, words.items[i]);
  }
  bool is_chosen = !wf_inexpressible_bits(unit, NULL) &&
                   wf_parse(&unit->target, plain.data, plain.size, NULL, out, NULL) == WF_ASSEMBLED;
  wf_buffer_free(&plain);
  return is_chosen;
}

bool wf_does_the_same(const wf_unit *a, const wf_unit *b) {
  wf_unit first, second;
  return wf_same(a, b) ||
         (!wf_family_of(a->target.gpu)->has_programs && !wf_rule(a) && !wf_rule(b) &&
          choose_encoding(a, &first) && choose_encoding(b, &second) && wf_same(&first, &second));
}
