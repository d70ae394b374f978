// Whole inputs. Their cases are varied or replaced one by one, and fresh ones fill the room that is left.
#include "fuzz/mutate/mutate.h"

#include <string.h>

#include "fuzz/harness/settings.h"

#define MOST_MISFITS 4
#define LONG_INPUT 256
#define ONE_SPECIAL_IN 16 // statements
#define ONE_UNGUIDED_IN 3 // cases

static size_t write_blindly(wf_random *random, wf_packed_kind kind, uint8_t *out, size_t room) {
  for (size_t i = WF_PACKED_HEADER; i < room; i++) {
    out[i] = (uint8_t)wf_draw(random);
    if (kind == WF_PACKED_TEXT) out[i] = out[i] < 8 ? '\n' : ' ' + out[i] % 95;
  }
  return room;
}

// The next case of the old input as an instruction of the new target, which may be another GPU.
static bool take_old(wf_packed *old, const wf_target *target, wf_unit *out) {
  char text[WF_MAX_TEXT];
  if (!wf_packed_peek(old)) return false;
  bool is_unit = old->kind == WF_PACKED_TEXT
                     ? wf_parse(target, (const char *)old->input, old->size, NULL, out, NULL) == WF_ASSEMBLED
                     : wf_decode(&old->target, old->input, old->size, out) <= WF_ILLEGAL;
  wf_packed_pass(old, is_unit ? out->size : 0);
  if (!is_unit || out->target.tables == target->tables) return is_unit;
  return wf_parse(target, text, wf_print(out, text), NULL, out, NULL) == WF_ASSEMBLED;
}

static size_t write_case(wf_random *random, wf_packed *old, const wf_target *target, bool keeps,
                         char out[WF_MAX_TEXT]) {
  wf_unit unit;
  if (old->kind == WF_PACKED_TEXT && wf_aims_at_syntax(target) && wf_one_in(random, ONE_SPECIAL_IN)) {
    wf_write_special_statement(random, target, out);
    return wf_one_in(random, 4) ? wf_vary_text(random, target, out, strlen(out)) : strlen(out);
  }
  if (keeps && old->kind == WF_PACKED_TEXT && wf_one_in(random, 2) && wf_packed_next(old) &&
      old->size < WF_MAX_TEXT)
    return wf_vary_text(random, target, memcpy(out, old->input, old->size), old->size);
  bool is_old = keeps && take_old(old, target, &unit), in_turn = !is_old && wf_below(random, 3);
  if (!is_old) wf_pick_example(random, target, NULL, NULL, &unit);
  if (is_old || (!in_turn && wf_one_in(random, 2)))
    wf_vary_unit(random, &unit);
  else
    wf_scramble_unit(random, &unit, in_turn);
  if (old->kind == WF_PACKED_BYTES)
    return in_turn ? wf_encode(&unit, (uint8_t *)out) : wf_write_bytes(random, &unit, (uint8_t *)out);
  size_t length = wf_print(&unit, out);
  return wf_one_in(random, 2) ? length : wf_vary_text(random, target, out, length);
}

// Many discoveries are invalid, and so cannot be changed as instructions.
static size_t vary_discovery(wf_random *random, wf_packed *found, const wf_target *target,
                             char out[WF_MAX_TEXT]) {
  wf_packed whole = *found;
  wf_unit unit;
  if (wf_one_in(random, found->kind == WF_PACKED_TEXT ? 8 : 2) && take_old(&whole, target, &unit))
    return write_case(random, found, target, true, out);
  size_t size = (size_t)(found->end - found->next);
  memcpy(out, found->next, size);
  if (found->kind == WF_PACKED_TEXT) return wf_vary_text(random, target, out, size);
  uint8_t *bytes = (uint8_t *)out;
  do
    bytes[wf_below(random, size)] ^=
        (uint8_t)(wf_one_in(random, 2) ? 1U << wf_below(random, 8) : wf_draw(random));
  while (wf_one_in(random, 3));
  for (; size % 4; size++) out[size] = 0;
  return size;
}

size_t wf_mutate(wf_random *random, wf_packed_kind kind, const uint8_t *data, size_t size, uint8_t *out,
                 size_t room) {
  const wf_settings *settings = wf_get_settings();
  if (room <= WF_PACKED_HEADER) return 0;
  wf_guidance *guidance = wf_get_guidance();
  size_t discovery = guidance ? wf_hand_over_discovery(guidance, kind, out, room) : 0;
  if (discovery) return discovery;
  wf_packed old;
  wf_target target = settings->targets[wf_below(random, settings->target_count)];
  if (!wf_packed_open(&old, data, size) || old.kind != kind)
    old = (wf_packed){.kind = kind, .target = target};
  else if (settings->wanted[wf_target_number(&old.target)] && wf_one_in(random, 2))
    target = old.target;
  if (guidance) (void)wf_target_from_number(&target, guidance->focus);
  wf_packed_header(kind, &target, out);
  if (settings->search == WF_BLIND) return write_blindly(random, kind, out, room);
  size_t used = WF_PACKED_HEADER, last = 0;
  // Short inputs are for a plug-in's coverage, which is followed by small changes. The tables are better
  // covered afresh.
  bool keeps = wf_one_in(random, room < LONG_INPUT ? 2 : 4);
  for (size_t misfits = 0; misfits < (last ? 1 : MOST_MISFITS);) {
    char one[WF_MAX_TEXT];
    wf_packed found;
    size_t length = guidance && !wf_one_in(random, ONE_UNGUIDED_IN) &&
                            wf_draw_discovery(random, guidance, kind, &target, &found)
                        ? vary_discovery(random, &found, &target, one)
                        : write_case(random, &old, &target, keeps, one);
    if (kind == WF_PACKED_TEXT) one[length++] = '\n';
    misfits += used + length > room;
    if (used + length > room) continue;
    memcpy(out + used, one, last = length);
    used += length;
  }
  bool cuts = kind == WF_PACKED_BYTES && last > 4 && wf_one_in(random, 2); // its literal, or its last word
  return used - (!cuts ? 0 : wf_one_in(random, 4) ? 1 + wf_below(random, 3) : 4);
}
