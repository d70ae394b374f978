#include "oracles/judge/releases.h"

#include "oracles/cases/statement.h"
#include "oracles/judge/encodings.h"

#define MOST_READINGS 4

static size_t list_readings(const wf_machine *machine, wf_machine out[MOST_READINGS]) {
  static const unsigned releases[] = {WF_OLDEST_LLVM, WF_NEWEST_LLVM};
  size_t count = 1;
  *out = *machine;
  for (size_t defaults = 0; defaults < WF_COUNT(releases); defaults++) {
    wf_target mode;
    if (!wf_target_open_for_llvm(&mode, machine->target.gpu->name, machine->features, releases[defaults],
                                 NULL))
      continue;
    for (size_t writer = 0; writer < WF_COUNT(releases); writer++) {
      wf_target next = wf_target_for_llvm(&mode, releases[writer]);
      size_t same = 0;
      while (same < count && out[same].target.tables != next.tables) same++;
      if (same < count || count == MOST_READINGS) continue;
      out[count] = *machine;
      out[count++].target = next;
    }
  }
  return count;
}

wf_readings wf_readings_of(const wf_machine *machine) {
  static const wf_machine *latest;
  static wf_machine items[MOST_READINGS];
  static size_t count;
  if (machine != latest) count = machine->known ? list_readings(machine, items) : 0;
  latest = machine;
  return (wf_readings){items, items + count};
}

bool wf_leaves_mode_open(const wf_machine *machine) {
  wf_readings all = wf_readings_of(machine);
  for (const wf_machine *each = all.first; each < all.end; each++)
    if (each->target.true16 != machine->target.true16) return true;
  return false;
}

bool wf_same_but_fill(const wf_machine *machine, wf_span a, wf_span b) {
  if (wf_span_equal(a, b)) return true;
  wf_readings all = wf_readings_of(machine);
  for (const wf_machine *one = all.first; one < all.end; one++)
    for (const wf_machine *other = all.first; other < all.end; other++) {
      wf_unit first, second;
      uint8_t odd[2][WF_MAX_BYTES]; // the bits that are off each release's fill
      if (!wf_decode_whole(one, a, &first) || !wf_decode_whole(other, b, &second)) continue;
      (void)wf_ignored_bits(&first, odd[0]), (void)wf_ignored_bits(&second, odd[1]);
      if (!memcmp(odd[0], odd[1], a.size) && wf_same_instruction(machine, a, b)) return true;
    }
  return false;
}

bool wf_has_no_text(const wf_machine *machine, wf_span bytes) {
  wf_readings all = wf_readings_of(machine);
  wf_unit unit;
  for (const wf_machine *each = all.first; each < all.end; each++)
    if (wf_decode_on(each, bytes, &unit) <= WF_ILLEGAL && wf_lacks_spelling(&unit)) return true;
  return false;
}

bool wf_some_release_ignores_bits(const wf_case *bytes) {
  wf_readings all = wf_readings_of(bytes->machine);
  wf_unit unit;
  for (const wf_machine *each = all.first; each < all.end; each++)
    if (wf_decode_on(each, bytes->input, &unit) == WF_VALID && wf_ignored_bits(&unit, NULL)) return true;
  return false;
}

bool wf_some_release_prints(const wf_case *bytes, wf_span text) {
  wf_readings all = wf_readings_of(bytes->machine);
  wf_unit unit;
  char own[WF_MAX_TEXT];
  for (const wf_machine *each = all.first; each < all.end; each++)
    if (wf_decode_on(each, bytes->input, &unit) <= WF_ILLEGAL &&
        wf_same_words(text, (wf_span){own, wf_print(&unit, own)}))
      return true;
  return false;
}

bool wf_some_release_assembles(const wf_case *statement, const wf_answer *answer) {
  wf_readings all = wf_readings_of(statement->machine);
  for (const wf_machine *each = all.first; each < all.end && statement->verb == WF_ASM; each++) {
    wf_unit unit;
    uint8_t bytes[WF_MAX_BYTES];
    wf_assembly result =
        wf_parse(&each->target, statement->input.data, statement->input.size, NULL, &unit, NULL);
    if (wf_has_instruction(answer)
            ? result == WF_ASSEMBLED &&
                  wf_span_equal(answer->bytes, (wf_span){(char *)bytes, wf_encode(&unit, bytes)})
            : result == WF_REFUSED)
      return true;
  }
  return false;
}

bool wf_may_be_printed_as(const wf_machine *machine, wf_span bytes, wf_span meaning) {
  wf_readings all = wf_readings_of(machine);
  wf_arena arena = {0};
  bool may = wf_same_instruction(machine, bytes, meaning);
  for (const wf_machine *each = all.first; each < all.end && !may && meaning.size; each++) {
    wf_unit unit;
    char text[WF_MAX_TEXT];
    may = wf_decode_whole(each, bytes, &unit) && (wf_lacks_spelling(&unit) || wf_rule(&unit)) &&
          wf_same_instruction(each, meaning,
                              wf_bytes_of_text(each, (wf_span){text, wf_print(&unit, text)}, true, &arena));
  }
  wf_arena_free(&arena);
  return may;
}
