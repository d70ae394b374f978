// From the evidence about one case to its verdict.
#include <stdlib.h>

#include "oracles/departures.h"
#include "oracles/difference.h"
#include "oracles/evidence.h"
#include "oracles/partial.h"

typedef struct {
  const wf_evidence *evidence;
  const wf_target *target; // NULL if the core does not know the machine
  wf_buffer sentence, cause;
  bool by_mnemonic;
} hearing;

bool wf_same_words(wf_span a, wf_span b) {
  if (wf_span_equal(a, b)) return true;
  for (;;) {
    a = wf_span_trim(a);
    b = wf_span_trim(b);
    if (!a.size || !b.size) return a.size == b.size;
    if (!wf_span_equal(wf_span_cut(&a, ' '), wf_span_cut(&b, ' '))) return false;
  }
}

static bool decode(const hearing *of, wf_span bytes, wf_unit *out) {
  return wf_decode_on(of->evidence->question->machine, bytes, out) <= WF_ILLEGAL && out->size == bytes.size;
}

static bool same_instruction(const hearing *of, wf_span a, wf_span b) {
  wf_unit first, second;
  return wf_span_equal(a, b) || (decode(of, a, &first) && decode(of, b, &second) && wf_same(&first, &second));
}

static wf_verdict say(hearing *of, wf_verdict verdict, const char *what, wf_span particulars) {
  wf_buffer_text(&of->cause, what);
  wf_buffer_text(&of->sentence, what);
  if (particulars.size)
    wf_buffer_printf(&of->sentence, ": %.*s", WF_SPAN_ARGS(wf_span_first(particulars, 200)));
  return verdict;
}

// A reason is part of the cause too, without the numbers in it.
static wf_verdict say_reason(hearing *of, wf_verdict verdict, const char *what, wf_span reason) {
  (void)say(of, verdict, what, reason);
  for (size_t i = 0; i < reason.size; i++)
    if (reason.data[i] < '0' || reason.data[i] > '9')
      wf_buffer_add(&of->cause, (wf_span){&reason.data[i], 1});
  return verdict;
}

static wf_verdict say_difference(hearing *of, wf_span right, wf_span given, bool can_be_lossy) {
  wf_unit a, b;
  if (decode(of, right, &a) && decode(of, given, &b))
    return wf_describe_difference(&a, &b, &of->cause, &of->sentence) && can_be_lossy ? WF_VERDICT_LOSSY
                                                                                     : WF_VERDICT_MEANING;
  (void)say(of, WF_VERDICT_MEANING, "it gives other bytes", (wf_span){0});
  wf_buffer_text(&of->sentence, ": ");
  wf_buffer_hex(&of->sentence, given);
  return WF_VERDICT_MEANING;
}

static bool has_died(const wf_answer *answer) {
  return answer->status == WF_STATUS_CRASH || answer->status == WF_STATUS_HANG;
}

// Whether the reference contradicts itself, or is known to be wrong here.
static bool reference_is_at_fault(const hearing *of) {
  const wf_case *question = of->evidence->question;
  const wf_answer *given = &of->evidence->subject.first, *first = &of->evidence->reference.first,
                  *back = &of->evidence->reference.back;
  if (of->evidence->reference.kind == WF_SUBJECT_CORE) return false;
  if (has_died(back) || (wf_has_instruction(first) && back->status == WF_STATUS_REJECT)) return true;
  if (wf_has_instruction(back)) {
    if (question->verb == WF_DIS && !same_instruction(of, first->bytes, back->bytes)) return true;
    if (question->verb == WF_ASM && wf_has_instruction(first) && back->bytes.size != first->bytes.size)
      return true;
    if (question->verb == WF_ASM && !wf_has_instruction(first) && wf_same_words(back->text, given->text))
      return true;
  }
  return false;
}

static bool is_listed(const hearing *of) {
  const wf_evidence *evidence = of->evidence;
  if (!evidence->reference.has_departures || !of->target) return false;
  const wf_answer *given = &evidence->subject.first, *expected = &evidence->reference.first;
  if (evidence->question->verb == WF_ASM) {
    wf_buffer statement = {0};
    wf_buffer_add(&statement, evidence->question->input);
    if (given->status == WF_STATUS_REJECT) wf_buffer_printf(&statement, " ; %.*s", WF_SPAN_ARGS(given->text));
    bool listed = wf_find_departure(of->target->gpu, wf_buffer_span(&statement), false);
    wf_buffer_free(&statement);
    return listed;
  }
  return (wf_has_instruction(given) && wf_find_departure(of->target->gpu, given->text, false)) ||
         (wf_has_instruction(expected) && wf_find_departure(of->target->gpu, expected->text, false));
}

static wf_verdict weigh_assembly(hearing *of) {
  const wf_answer *given = &of->evidence->subject.first, *expected = &of->evidence->reference.first;
  if (!wf_has_instruction(expected))
    return wf_has_instruction(given)
               ? say_reason(of, WF_VERDICT_ACCEPTS, "it assembles what the reference refuses", expected->text)
               : WF_VERDICT_AGREE;
  if (!wf_has_instruction(given))
    return say_reason(of, WF_VERDICT_REJECTS, "it refuses a valid statement", given->text);
  return wf_span_equal(given->bytes, expected->bytes)
             ? WF_VERDICT_AGREE
             : say_difference(of, expected->bytes, given->bytes, false);
}

// The bytes that one side's text stands for. True16 mode reads the spellings of both modes. The core's text
// stands for its bytes, unless it has left out bits that have no spelling.
static bool read_text(const hearing *of, const wf_testimony *side, uint8_t room[WF_MAX_BYTES], wf_span *out) {
  *out = side->first.bytes;
  wf_unit own;
  if (side->kind == WF_SUBJECT_CORE && !(decode(of, *out, &own) && wf_inexpressible_bits(&own, NULL)))
    return true;
  bool by_reference = side == &of->evidence->subject && of->evidence->reading.status == WF_STATUS_OK;
  const wf_answer *assembled = by_reference ? &of->evidence->reading : &side->back;
  *out = assembled->bytes;
  if (by_reference || (side == &of->evidence->reference && side->kind == WF_SUBJECT_LIVE &&
                       assembled->status == WF_STATUS_OK))
    return true;
  wf_target modes[WF_MAX_MODES];
  size_t count = of->target ? wf_gpu_modes(of->target->gpu, modes) : 0;
  for (size_t i = 0; i < 2 * count; i++) { // the case's own mode first
    const wf_target *mode = &modes[i < count ? i : i - count];
    wf_unit unit;
    if (mode->wave64 != of->target->wave64 || (mode->true16 == of->target->true16) != (i < count)) continue;
    if (wf_parse(mode, side->first.text.data, side->first.text.size, NULL, &unit, NULL) != WF_ASSEMBLED)
      continue;
    *out = (wf_span){(char *)room, wf_encode(&unit, room)};
    return true;
  }
  if (side->kind == WF_SUBJECT_CORE) *out = side->first.bytes;
  return side->kind == WF_SUBJECT_CORE || assembled->status == WF_STATUS_OK;
}

// Fields, or text in a dialect, can be held only against what the core knows of the bytes.
static wf_verdict weigh_partial(hearing *of) {
  const wf_answer *given = &of->evidence->subject.first;
  wf_unit unit;
  if (!decode(of, given->bytes, &unit)) return WF_VERDICT_AGREE;
  if (wf_is_fields(given->text))
    return wf_fields_agree(&unit, given->text, &of->cause, &of->sentence) ? WF_VERDICT_AGREE
                                                                          : WF_VERDICT_MEANING;
  wf_span text = wf_span_trim(given->text), first = wf_span_cut(&text, ' '), word = wf_span_cut(&first, '\t');
  char *as_field = wf_text("mnemonic=%.*s", WF_SPAN_ARGS(word));
  bool agree = wf_fields_agree(&unit, wf_span_of(as_field), &of->cause, &of->sentence);
  free(as_field);
  of->by_mnemonic = true;
  return agree ? WF_VERDICT_AGREE : WF_VERDICT_MEANING;
}

static wf_verdict weigh_texts(hearing *of, bool has_ignored_bits) {
  const wf_testimony *subject = &of->evidence->subject, *reference = &of->evidence->reference;
  wf_span bytes = subject->first.bytes;
  if (has_died(&subject->back))
    return say_reason(of, WF_VERDICT_UNASSEMBLABLE, "its assembler dies on its own text", subject->back.text);
  if (subject->back.status == WF_STATUS_REJECT)
    return say_reason(of, WF_VERDICT_UNASSEMBLABLE, "its assembler refuses its own text", subject->back.text);
  if (wf_is_fields(subject->first.text) ||
      (subject->has_dialect && of->evidence->reading.status != WF_STATUS_OK))
    return weigh_partial(of);
  bool same_text = !subject->first.text.size || !reference->first.text.size ||
                   wf_same_words(subject->first.text, reference->first.text);
  if (!same_text) {
    uint8_t rooms[2][WF_MAX_BYTES];
    wf_span given, expected;
    if (!read_text(of, subject, rooms[0], &given))
      return say(of, WF_VERDICT_MEANING, "its text is not an instruction", subject->first.text);
    if (!read_text(of, reference, rooms[1], &expected))
      return say(of, WF_VERDICT_MEANING, "the reference prints another instruction", reference->first.text);
    if (!same_instruction(of, expected, given)) return say_difference(of, expected, given, true);
  }
  wf_unit unit;
  if (subject->back.status == WF_STATUS_OK && !same_instruction(of, bytes, subject->back.bytes) &&
      !(decode(of, bytes, &unit) && wf_inexpressible_bits(&unit, NULL))) {
    wf_buffer_text(&of->sentence, "its own text assembles to another instruction: ");
    (void)say_difference(of, bytes, subject->back.bytes, false);
    return WF_VERDICT_ROUNDTRIP;
  }
  if (same_text) return WF_VERDICT_AGREE;
  return has_ignored_bits
             ? say(of, WF_VERDICT_IGNORED_BITS, "it prints ignored bits differently", subject->first.text)
             : say(of, WF_VERDICT_SPELLING, "it is spelled differently", subject->first.text);
}

static wf_verdict weigh_decoding(hearing *of) {
  const wf_testimony *subject = &of->evidence->subject, *reference = &of->evidence->reference;
  const wf_answer *given = &subject->first, *expected = &reference->first;
  wf_unit unit;
  wf_outcome outcome = wf_decode_on(of->evidence->question->machine, of->evidence->question->input, &unit);
  if (outcome == WF_ILLEGAL) return say(of, WF_VERDICT_ILLEGAL, wf_rule_text(&unit), (wf_span){0});
  if (expected->status == WF_STATUS_ILLEGAL)
    return say(of, WF_VERDICT_ILLEGAL, "the reference calls it illegal", (wf_span){0});
  bool has_ignored_bits = outcome == WF_VALID && wf_ignored_bits(&unit, NULL);
  bool takes = given->status == WF_STATUS_OK;
  if (takes != (expected->status == WF_STATUS_OK)) {
    if (!takes && given->status == WF_STATUS_ILLEGAL && !wf_has_instruction(expected))
      return WF_VERDICT_AGREE;
    if (outcome == WF_VALID && wf_inexpressible_bits(&unit, NULL))
      return WF_VERDICT_UNSUPPORTED; // it has no text to give
    if (has_ignored_bits && (takes ? reference : subject)->canonical.status != WF_STATUS_REJECT &&
        given->status != WF_STATUS_ILLEGAL)
      return say(of, WF_VERDICT_IGNORED_BITS, "one side refuses it for its ignored bits", (wf_span){0});
    return takes ? say(of, WF_VERDICT_ACCEPTS, "it decodes what the reference calls undefined", given->text)
                 : say(of, WF_VERDICT_REJECTS, "it refuses a valid instruction", expected->text);
  }
  if (!takes) return WF_VERDICT_AGREE;
  if (given->bytes.size == expected->bytes.size) return weigh_texts(of, has_ignored_bits);
  wf_buffer_printf(&of->cause, "it reads %zu bytes instead of %zu", given->bytes.size, expected->bytes.size);
  wf_buffer_add(&of->sentence, wf_buffer_span(&of->cause));
  return WF_VERDICT_LENGTH;
}

static wf_verdict weigh(hearing *of) {
  const wf_answer *given = &of->evidence->subject.first, *expected = &of->evidence->reference.first;
  if (given->status == WF_STATUS_CRASH) return say_reason(of, WF_VERDICT_CRASH, "it crashes", given->text);
  if (given->status == WF_STATUS_HANG)
    return say(of, WF_VERDICT_HANG, "it does not answer in time", (wf_span){0});
  if (given->status == WF_STATUS_UNSUPPORTED || expected->status == WF_STATUS_UNSUPPORTED)
    return WF_VERDICT_UNSUPPORTED;
  if (given->status == WF_STATUS_UNRECORDED || expected->status == WF_STATUS_UNRECORDED)
    return WF_VERDICT_UNRECORDED;
  if (has_died(expected)) return WF_VERDICT_REFERENCE_FAULT;
  wf_verdict verdict = of->evidence->question->verb == WF_DIS ? weigh_decoding(of) : weigh_assembly(of);
  bool is_fault = verdict >= WF_VERDICT_ACCEPTS && verdict <= WF_VERDICT_MEANING;
  return reference_is_at_fault(of) || (is_fault && is_listed(of)) ? WF_VERDICT_REFERENCE_FAULT : verdict;
}

void wf_weigh(const wf_evidence *evidence, wf_judgement *out, wf_arena *arena) {
  const wf_machine *machine = evidence->question->machine;
  hearing state = {.evidence = evidence, .target = machine->known ? &machine->target : NULL};
  out->verdict = weigh(&state);
  out->by_mnemonic = state.by_mnemonic;
  if (state.sentence.size) {
    out->sentence = wf_arena_copy(arena, wf_buffer_span(&state.sentence));
    out->cause = wf_arena_copy(arena, wf_buffer_span(&state.cause));
  }
  wf_buffer_free(&state.sentence);
  wf_buffer_free(&state.cause);
}
