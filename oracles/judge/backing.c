#include "oracles/judge/backing.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/names.h"
#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/departures.h"
#include "oracles/judge/encodings.h"

// Releases fill unused fields differently.
static bool same_bytes(const wf_machine *machine, wf_span a, wf_span b) {
  wf_unit first, second;
  return wf_span_equal(a, b) || (a.size == b.size && wf_decode_on(machine, a, &first) == WF_VALID &&
                                 wf_decode_on(machine, b, &second) == WF_VALID && wf_same(&first, &second));
}

static bool same_answer(const wf_case *one, const wf_answer *a, const wf_answer *b) {
  if (!wf_has_instruction(a) || !wf_has_instruction(b)) return a->status == b->status;
  return same_bytes(one->machine, a->bytes, b->bytes) &&
         (one->verb != WF_DIS || wf_same_words(a->text, b->text));
}

static wf_answer look_up(wf_subject *recorded, wf_case one) {
  wf_answer answer;
  wf_ask(recorded, &one, 1, &answer, NULL);
  return answer;
}

static bool has_plain_example(wf_subject *recorded, const wf_unit *unit) {
  wf_target modes[WF_MAX_MODES];
  wf_unit plain;
  if (!wf_example_like(unit, &plain)) return false;
  char bytes[WF_MAX_BYTES], text[WF_MAX_TEXT];
  wf_span code = {bytes, wf_encode(&plain, (uint8_t *)bytes)}, line = {text, wf_print(&plain, text)};
  for (size_t i = 0, count = wf_gpu_modes(unit->target.gpu, modes); i < count; i++) {
    const wf_machine *machine = wf_machine_of(&modes[i]);
    if (same_bytes(machine, look_up(recorded, (wf_case){WF_ASM, machine, line}).bytes, code)) return true;
  }
  return false;
}

// What one release's recordings say of the core's answer.
typedef enum {
  SILENT,
  BACKS_FORM,
  BACKS_USED_BITS,
  BACKS_TEXT,
  BACKS_CASE,
  BACKS_SUBJECT,
  THIRD_ANSWER
} support;

static const char *const supports[] = {
    [SILENT] = "do not hold this case",
    [BACKS_FORM] = "confirm the expected opcode and form, but do not hold this case",
    [BACKS_USED_BITS] = "assemble the expected text to these bytes, but for bits that it does not use",
    [BACKS_TEXT] = "assemble the expected text to these bytes",
    [BACKS_CASE] = "give the expected answer to this very case",
    [BACKS_SUBJECT] = "give the same answer as the tested tool",
    [THIRD_ANSWER] = "give a third answer",
};

static support ask_recordings(wf_subject *recorded, const wf_case *one, const wf_judgement *judgement,
                              const wf_unit *unit) {
  wf_answer answer = look_up(recorded, *one);
  if (wf_has_opinion(&answer))
    return same_answer(one, &answer, &judgement->expected) ? BACKS_CASE
           : same_answer(one, &answer, &judgement->answer) ? BACKS_SUBJECT
                                                           : THIRD_ANSWER;
  if (unit && one->verb == WF_DIS) {
    wf_span bytes = look_up(recorded, (wf_case){WF_ASM, one->machine, judgement->expected.text}).bytes;
    if (same_bytes(one->machine, bytes, judgement->expected.bytes))
      return wf_span_equal(bytes, judgement->expected.bytes) ? BACKS_TEXT : BACKS_USED_BITS;
  }
  return unit && has_plain_example(recorded, unit) ? BACKS_FORM : SILENT;
}

static bool matches(wf_span pattern, wf_span word) {
  return !fnmatch(wf_intern(pattern), wf_intern(wf_span_first(word, 80)), FNM_EXTMATCH | FNM_CASEFOLD);
}

static const char *word_of_amd(const wf_case *one, const wf_judgement *judgement, const wf_unit *unit) {
  static wf_buffer table;
  if (!table.size) {
    char *path = wf_data_path("amd-tables.tsv");
    table = wf_read_file(path);
    free(path);
  }
  for (wf_span rest = wf_buffer_span(&table); rest.size;) {
    wf_span row = wf_span_cut(&rest, '\n');
    if (!wf_span_is(wf_span_cut(&row, '\t'), one->machine->target.gpu->isa)) continue;
    wf_span unlisted = wf_span_cut(&row, '\t'),
            text = one->verb == WF_DIS ? judgement->answer.text : one->input;
    if (unit)
      return matches(unlisted, wf_span_of(wf_mnemonic(unit)))
                 ? "do not list this instruction"
                 : "confirm the expected opcode and field positions";
    if (matches(row, wf_without_suffix(wf_first_word(text))))
      return "side with the tested tool: they list this instruction";
    wf_unit near;
    bool is_unassigned = one->verb == WF_DIS &&
                         wf_decode_nearest(&one->machine->target, wf_bytes_of(one->input), one->input.size,
                                           &near) >= WF_DEFECT_OPCODE &&
                         !wf_opcode_of_undefined(one);
    return is_unassigned ? "have no instruction with this opcode" : "say nothing of operands and modifiers";
  }
  return "do not cover this GPU";
}

static bool backs_case(support given) { return given == BACKS_TEXT || given == BACKS_CASE; }

void wf_describe_backing(wf_subject *recorded, const wf_case *one, const wf_judgement *judgement,
                         wf_buffer *out) {
  static wf_subject *newest;
  if (!newest) newest = wf_open_shipped(WF_NEWEST_LLVM);
  wf_unit room;
  const wf_unit *unit = wf_case_unit(one, &room) <= WF_ILLEGAL ? &room : NULL;
  bool is_new_gpu = wf_is_new_gpu(one->machine->target.gpu);
  support old = is_new_gpu ? SILENT : ask_recordings(recorded, one, judgement, unit),
          new = ask_recordings(newest, one, judgement, unit);
  if (is_new_gpu)
    wf_buffer_printf(out, "Recorded runs of LLVM %d %s.", WF_NEWEST_LLVM, supports[new]);
  else if (old == new)
    wf_buffer_printf(out, "Recorded runs of LLVM %d and %d %s.", WF_OLDEST_LLVM, WF_NEWEST_LLVM,
                     supports[old]);
  else
    wf_buffer_printf(out, "Recorded runs of LLVM %d %s; those of LLVM %d %s.", WF_OLDEST_LLVM, supports[old],
                     WF_NEWEST_LLVM, supports[new]);
  wf_buffer_printf(out, " AMD's tables %s.", word_of_amd(one, judgement, unit));
  const wf_departure *known = wf_departure_with(one, &judgement->answer);
  if (known && known->last_release < WF_NEWEST_LLVM)
    wf_buffer_printf(out, " LLVM %u gives the same answer, and LLVM %u changed it.", known->last_release,
                     known->last_release + 1);
  else if (known && known->first_release > WF_OLDEST_LLVM)
    wf_buffer_printf(out, " LLVM has given this answer since release %u.", known->first_release);
  else if (old == BACKS_SUBJECT && backs_case(new))
    wf_buffer_printf(out, " LLVM changed its answer after release %d.", WF_OLDEST_LLVM);
  else if (!backs_case(old) && !backs_case(new))
    wf_buffer_text(out, " For this very case, the expected answer is only wavefuzz's own.");
}

// Whether the texts are one instruction. A text that the core cannot read is like no other.
static bool spell_one_instruction(const wf_machine *machine, wf_span a, wf_span b) {
  if (wf_same_words(a, b)) return true;
  wf_arena arena = {0};
  wf_span first = wf_bytes_of_text(machine, a, true, &arena),
          second = wf_bytes_of_text(machine, b, true, &arena);
  bool are_same = first.size && second.size && wf_same_instruction(machine, first, second);
  wf_arena_free(&arena);
  return are_same;
}

bool wf_contradicts_itself(const wf_case *one, const wf_answer *answer, const wf_answer *expected,
                           const wf_answer *back) {
  const wf_machine *machine = one->machine;
  bool decodes = one->verb == WF_DIS, is_taken_back = back->status == WF_STATUS_OK;
  if (!wf_has_opinion(back) || wf_has_died(back) || !machine->known || wf_is_fields(back->text)) return false;
  if (answer->status != WF_STATUS_OK) // it refuses what it gives
    return is_taken_back && (decodes ? wf_same_instruction(machine, back->bytes, expected->bytes)
                                     : wf_same_words(back->text, one->input));
  if (!is_taken_back) return true;
  if (decodes) return !wf_same_instruction(machine, back->bytes, answer->bytes);
  return back->bytes.size != answer->bytes.size ||
         (back->text.size && !wf_same_words(back->text, answer->text) &&
          !spell_one_instruction(machine, back->text, one->input));
}
