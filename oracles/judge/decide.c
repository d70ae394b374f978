// From the evidence about one case to its verdict and its differences.
#include <stdlib.h>
#include <strings.h>

#include "oracles/base/names.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/departures.h"
#include "oracles/judge/evidence.h"
#include "oracles/judge/fields.h"
#include "oracles/judge/opcodes.h"
#include "oracles/judge/releases.h"
#include "oracles/subjects/llvm/markers.h"
#include "oracles/subjects/stack.h"

#define LONGEST_MESSAGE 200

typedef struct {
  const wf_evidence *evidence;
  const wf_target *target; // NULL if the core does not know the machine
  bool strict;
  wf_differences differences;
  wf_judgement *out;
} decision;

static bool decode(const decision *of, wf_span bytes, wf_unit *out) {
  return wf_decode_on(of->evidence->question->machine, bytes, out) <= WF_ILLEGAL && out->size == bytes.size;
}

// A disputed instruction has a text, though no assembler takes it.
static bool lacks_spelling(const wf_unit *unit) {
  return wf_inexpressible_bits(unit, NULL) && !wf_dispute(unit);
}

// Whether the bytes start with an instruction that has bits with no spelling in this mode.
static bool has_no_text(const decision *of, wf_span bytes) {
  wf_unit unit;
  return wf_decode_on(of->evidence->question->machine, bytes, &unit) <= WF_ILLEGAL && lacks_spelling(&unit);
}

static bool same_instruction(const decision *of, wf_span a, wf_span b) {
  wf_unit first, second;
  return wf_span_equal(a, b) || (decode(of, a, &first) && decode(of, b, &second) && wf_same(&first, &second));
}

// ---- Differences ----

static wf_verdict note(decision *of, wf_verdict verdict, wf_wrong wrong, const char *text) {
  WF_PUSH(of->differences.items, of->differences.count, wf_difference_of(verdict, wrong, text));
  return verdict;
}

static wf_verdict note_length(decision *of, wf_verdict verdict, size_t right, size_t given) {
  wf_difference found = wf_difference_of(verdict, WF_WRONG_LENGTH, "");
  found.right = right, found.given = given;
  WF_PUSH(of->differences.items, of->differences.count, found);
  return verdict;
}

// Gives every difference this kind.
static wf_verdict all_as(decision *of, wf_verdict verdict) {
  for (size_t i = 0; i < of->differences.count; i++) of->differences.items[i].kind = verdict;
  return verdict;
}

// A case is `lossy` only if each of its differences is.
static wf_verdict worst_difference(const decision *of) {
  for (size_t i = 0; i < of->differences.count; i++)
    if (of->differences.items[i].kind != WF_VERDICT_LOSSY) return WF_VERDICT_MEANING;
  return of->differences.count ? WF_VERDICT_LOSSY : WF_VERDICT_AGREE;
}

// Whether a word of a message is about this case alone: a number, an address, a register or the mnemonic.
static bool is_particular(wf_span word, const char *mnemonic) {
  for (size_t i = 0; i < word.size; i++)
    if (word.data[i] >= '0' && word.data[i] <= '9') return true;
  size_t length = strlen(mnemonic);
  for (size_t i = 0; length && i + length <= word.size; i++)
    if (!strncasecmp(word.data + i, mnemonic, length)) return true;
  return false;
}

// A stack tells crashes apart best: one overrun can land in many kinds of memory.
static wf_verdict note_death(decision *of, wf_verdict verdict, wf_span message) {
  wf_span stack = wf_cut_stack(&message);
  const char *quote = memmem(message.data, message.size, WF_BEFORE_QUOTE, strlen(WF_BEFORE_QUOTE));
  if (quote) message.size = (size_t)(quote - message.data);
  wf_buffer text = {0};
  wf_unit unit;
  const char *mnemonic = wf_case_unit(of->evidence->question, &unit) <= WF_ILLEGAL ? wf_mnemonic(&unit) : "";
  if (stack.size) wf_buffer_printf(&text, WF_STACK_PREFIX "%.*s", WF_SPAN_ARGS(stack));
  for (message = wf_span_first(message, stack.size ? 0 : LONGEST_MESSAGE); message.size;) {
    wf_span word = wf_span_word(&message);
    if (!is_particular(word, mnemonic))
      wf_buffer_printf(&text, "%s%.*s", text.size ? " " : "", WF_SPAN_ARGS(word));
  }
  (void)note(of, verdict, WF_DIES, wf_intern(wf_buffer_span(&text)));
  wf_buffer_free(&text);
  return verdict;
}

static void make_canonical(wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES];
  wf_target target = unit->target;
  if (wf_ignored_bits(unit, NULL)) (void)wf_decode(&target, bytes, wf_encode_canonical(unit, bytes), unit);
}

// Notes how two encodings differ. Ignored bits count only in what an assembler gives.
static wf_verdict note_bytes(decision *of, wf_span right, wf_span given) {
  wf_unit a, b;
  wf_defect defect = decode(of, right, &a) ? wf_decode_nearest(of->target, wf_bytes_of(given), given.size, &b)
                                           : WF_DEFECT_FORMAT;
  bool is_near = defect < WF_DEFECT_OPCODE, is_whole = !defect && b.size == given.size;
  if (is_whole && of->evidence->question->verb == WF_DIS) make_canonical(&a), make_canonical(&b);
  if (is_near && b.size == given.size)
    wf_compare_units(&a, &b, &of->differences);
  else if (right.size != given.size)
    (void)note_length(of, WF_VERDICT_MEANING, right.size, given.size);
  else
    (void)note(of, WF_VERDICT_MEANING, WF_AS_VERDICT_SAYS, "");
  if (is_whole) wf_mark_equivalents(&a, &b, &of->differences);
  return worst_difference(of);
}

// Notes that the subject names another instruction of the same format, which has another number.
static bool note_other_mnemonic(decision *of, wf_verdict verdict) {
  wf_span input = of->evidence->question->input,
          word = wf_without_suffix(wf_name_given(of->evidence->subject.first.text));
  wf_unit own;
  uint64_t number = 0;
  const char *name = of->target && word.size ? wf_meaning(of->target, word.data, word.size) : NULL;
  wf_defect defect =
      name ? wf_decode_nearest(of->target, wf_bytes_of(input), input.size, &own) : WF_DEFECT_FORMAT;
  if (defect == WF_DEFECT_FORMAT ||
      !wf_opcode_number(of->target, wf_format(&own), wf_form(&own), name, &number) ||
      number == wf_opcode_in(&own, input))
    return false;
  wf_difference found = wf_difference_of(verdict, WF_WRONG_OPCODE, name);
  found.field = "op";
  WF_PUSH(of->differences.items, of->differences.count, found);
  return true;
}

// Notes the word at which the core stops reading the subject's text.
static wf_verdict note_unreadable(decision *of, wf_verdict verdict) {
  wf_span text = of->evidence->subject.first.text;
  wf_unit unit;
  wf_error error = {0};
  if (of->target) (void)wf_parse(of->target, text.data, text.size, NULL, &unit, &error);
  if (note_other_mnemonic(of, verdict)) return verdict;
  wf_words words = wf_split_statement(text);
  size_t at = 0;
  while (at < words.count && words.items[at].data + words.items[at].size <= text.data + error.offset) at++;
  // An unknown word for an operand is a symbol to the core, which then blames the whole statement.
  wf_words right = wf_split_statement(of->evidence->reference.first.text);
  while (!error.offset && at < words.count && wf_has_word(&right, words.items[at])) at++;
  return note(of, verdict, WF_UNREADABLE, at < words.count ? wf_unreadable_shape(words.items[at]) : "");
}

// ---- Reading text ----

// True16 mode reads the spellings of both modes, and the case's own mode is tried first.
static bool core_reads(const decision *of, wf_span text, uint8_t room[WF_MAX_BYTES], wf_span *out) {
  wf_target modes[WF_MAX_MODES];
  size_t count = of->target ? wf_gpu_modes(of->target->gpu, modes) : 0;
  for (size_t i = 0; i < 2 * count; i++) {
    const wf_target *mode = &modes[i < count ? i : i - count];
    wf_unit unit;
    if (mode->wave64 != of->target->wave64 || (mode->true16 == of->target->true16) != (i < count)) continue;
    wf_target writer = wf_target_for_llvm(mode, wf_target_llvm(of->target));
    if (!wf_read_statement(&writer, text, &unit)) continue;
    *out = (wf_span){(char *)room, wf_encode(&unit, room)};
    return true;
  }
  return false;
}

// The bytes that one side's text stands for. The core's text stands for its bytes, unless it has left out
// bits that have no spelling.
static bool read_text(const decision *of, const wf_side *side, uint8_t room[WF_MAX_BYTES], wf_span *out) {
  *out = side->first.bytes;
  if (side->kind == WF_SUBJECT_CORE && !has_no_text(of, *out)) return true;
  bool by_reference = side == &of->evidence->subject && of->evidence->reading.status == WF_STATUS_OK;
  const wf_answer *assembled = by_reference ? &of->evidence->reading : &side->back;
  *out = assembled->bytes;
  if (by_reference || (side == &of->evidence->reference && side->kind == WF_SUBJECT_LIVE &&
                       assembled->status == WF_STATUS_OK))
    return true;
  wf_unit own;
  if (side->kind == WF_SUBJECT_STORED && of->target &&
      wf_is_partial(of->target, side->first.text.data, side->first.text.size) &&
      decode(of, side->first.bytes, &own)) {
    *out = (wf_span){(char *)room, own.size};
    return wf_amend(&own, side->first.text.data, side->first.text.size, room);
  }
  if (core_reads(of, side->first.text, room, out)) return true;
  if (side->kind == WF_SUBJECT_CORE) *out = side->first.bytes;
  return side->kind == WF_SUBJECT_CORE || assembled->status == WF_STATUS_OK;
}

// ---- Assembling ----

static wf_verdict decide_assembly(decision *of) {
  const wf_answer *given = &of->evidence->subject.first, *expected = &of->evidence->reference.first;
  if (wf_has_instruction(given) != wf_has_instruction(expected))
    return wf_has_instruction(given) ? WF_VERDICT_ACCEPTS : WF_VERDICT_REJECTS;
  if (!wf_has_instruction(given) || wf_span_equal(given->bytes, expected->bytes)) return WF_VERDICT_AGREE;
  if (of->evidence->question->verb == WF_ENC && same_instruction(of, expected->bytes, given->bytes))
    return WF_VERDICT_IGNORED_BITS;
  (void)note_bytes(of, expected->bytes, given->bytes);
  return all_as(of, WF_VERDICT_MEANING);
}

// ---- Decoding ----

// The fields of a side's reply, or of the instruction that its text stands for. Returns false if the text
// cannot be read.
static bool claims_of_side(const decision *of, const wf_side *side, const wf_unit *unit, wf_claims *out) {
  wf_span text = side->first.text, read;
  uint8_t room[WF_MAX_BYTES];
  wf_unit printed;
  if (side->has_dialect)
    *out = wf_claims_of_mnemonic(unit, wf_first_word(text));
  else if (!text.size || wf_is_fields(text))
    *out = wf_claims_of_fields(unit, text, side->writer, of->evidence->question->machine);
  else if (core_reads(of, text, room, &read) && decode(of, read, &printed))
    *out = wf_claims_of_unit(&printed);
  else
    return false;
  return true;
}

// The subject's reply or the reference's is in fields, which name only what they give. A row of a case file
// wants each of its own.
static wf_verdict decide_fields(decision *of) {
  const wf_side *subject = &of->evidence->subject, *reference = &of->evidence->reference;
  bool is_expected = wf_is_fields(reference->first.text), gives_fields = wf_is_fields(subject->first.text);
  wf_unit unit;
  wf_claims claimed;
  if ((of->out->by_length = !decode(of, subject->first.bytes, &unit))) return WF_VERDICT_AGREE;
  if (!claims_of_side(of, subject, &unit, &claimed)) return note_unreadable(of, WF_VERDICT_MEANING);
  wf_claims right = is_expected ? wf_claims_of_fields(&unit, reference->first.text, reference->writer,
                                                      of->evidence->question->machine)
                                : wf_claims_of_unit(&unit);
  if (is_expected && !right.mnemonic.size) right.mnemonic = claimed.mnemonic;
  if (is_expected && !right.second.size) right.second = claimed.second;
  if (is_expected && !*right.form) right.form = wf_form(&unit);
  if (is_expected) claimed.format = "";
  of->out->by_length = !claimed.count && !claimed.mnemonic.size;
  of->out->by_fields = gives_fields;
  wf_compare(&right, &claimed, &of->differences);
  (void)all_as(of, WF_VERDICT_MEANING);
  if (subject->must_give_operands && !subject->has_dialect)
    wf_require_operands(&unit, &claimed, &of->differences);
  if (is_expected && gives_fields && reference->kind == WF_SUBJECT_STORED)
    wf_require_claims(&right, &claimed, &of->differences);
  wf_claims_free(&right);
  wf_claims_free(&claimed);
  return worst_difference(of);
}

// The core reads only the mnemonic of a dialect. The subject's own assembler must take the text back to the
// same instruction.
static wf_verdict decide_dialect(decision *of) {
  const wf_side *subject = &of->evidence->subject;
  wf_span bytes = subject->first.bytes;
  wf_unit unit;
  if ((of->out->by_length = !decode(of, bytes, &unit))) return WF_VERDICT_AGREE;
  wf_claims claimed = wf_claims_of_mnemonic(&unit, wf_first_word(subject->first.text));
  wf_compare(&(wf_claims){.mnemonic = wf_span_of(wf_mnemonic(&unit)), .format = "", .form = ""}, &claimed,
             &of->differences);
  of->out->by_mnemonic = !wf_has_opinion(&subject->back) || has_no_text(of, bytes);
  if (of->differences.count || of->out->by_mnemonic) return worst_difference(of);
  if (subject->back.status == WF_STATUS_CRASH)
    return note_death(of, WF_VERDICT_UNASSEMBLABLE, subject->back.text);
  if (!wf_has_instruction(&subject->back)) return WF_VERDICT_UNASSEMBLABLE;
  if (same_instruction(of, bytes, subject->back.bytes)) return WF_VERDICT_AGREE;
  (void)note_bytes(of, bytes, subject->back.bytes);
  return all_as(of, WF_VERDICT_ROUNDTRIP);
}

// Text that its own assembler does not take may be wrong, or the assembler may be.
static wf_verdict decide_unassemblable(decision *of) {
  const wf_side *subject = &of->evidence->subject;
  uint8_t room[WF_MAX_BYTES];
  wf_span read;
  if (!core_reads(of, subject->first.text, room, &read)) return note_unreadable(of, WF_VERDICT_UNASSEMBLABLE);
  of->out->text_is_right = same_instruction(of, subject->first.bytes, read);
  if (!of->out->text_is_right)
    (void)note_bytes(of, subject->first.bytes, read);
  else if (subject->back.status == WF_STATUS_CRASH)
    (void)note_death(of, WF_VERDICT_UNASSEMBLABLE, subject->back.text);
  return all_as(of, WF_VERDICT_UNASSEMBLABLE);
}

// Under --strict, spellings are told apart by the first word that the reference does not have.
static wf_verdict note_spelling(decision *of, wf_verdict verdict) {
  if (!of->strict) return verdict;
  wf_words given = wf_split_statement(of->evidence->subject.first.text),
           right = wf_split_statement(of->evidence->reference.first.text);
  size_t at = 0;
  while (at < given.count && wf_has_word(&right, given.items[at])) at++;
  return at && at < given.count ? note(of, verdict, WF_UNREADABLE, wf_unreadable_shape(given.items[at]))
                                : verdict;
}

static wf_verdict decide_texts(decision *of, bool has_ignored_bits) {
  const wf_side *subject = &of->evidence->subject, *reference = &of->evidence->reference;
  wf_span bytes = subject->first.bytes;
  if (subject->has_dialect && of->evidence->reading.status != WF_STATUS_OK) return decide_dialect(of);
  if (subject->is_llvm && wf_llvm_marks_reserved(subject->first.text)) return WF_VERDICT_ILLEGAL;
  if (wf_has_died(&subject->back) || subject->back.status == WF_STATUS_REJECT)
    return decide_unassemblable(of);
  if (wf_is_fields(subject->first.text) || wf_is_fields(reference->first.text) ||
      (subject->must_give_operands && !subject->first.text.size))
    return decide_fields(of);
  of->out->by_length = !subject->first.text.size || !reference->first.text.size;
  bool same_text = of->out->by_length || wf_same_words(subject->first.text, reference->first.text);
  if (!same_text) {
    uint8_t rooms[2][WF_MAX_BYTES];
    wf_span given, expected;
    if (!read_text(of, subject, rooms[0], &given)) return note_unreadable(of, WF_VERDICT_MEANING);
    if (!read_text(of, reference, rooms[1], &expected)) return WF_VERDICT_MEANING;
    if (!same_instruction(of, expected, given)) return note_bytes(of, expected, given);
  }
  if (subject->back.status == WF_STATUS_OK && !same_instruction(of, bytes, subject->back.bytes) &&
      !has_no_text(of, bytes)) {
    of->out->text_is_right = true;
    (void)note_bytes(of, bytes, subject->back.bytes);
    return all_as(of, WF_VERDICT_ROUNDTRIP);
  }
  if (same_text) return WF_VERDICT_AGREE;
  return note_spelling(of, has_ignored_bits ? WF_VERDICT_IGNORED_BITS : WF_VERDICT_SPELLING);
}

// Bytes that ask for a literal where none is allowed are wrong already, so a decoder need not wait for it.
static bool is_illegal_once_whole(const decision *of) {
  char whole[WF_GCN_BYTES] = {0};
  wf_span input = of->evidence->question->input;
  wf_unit unit;
  if (input.size >= sizeof whole || wf_family_of(of->target->gpu)->has_programs) return false;
  memcpy(whole, input.data, input.size);
  return wf_decode(of->target, (uint8_t *)whole, sizeof whole, &unit) == WF_ILLEGAL &&
         !strcmp(wf_rule(&unit), "operand_class");
}

// If one field alone makes the bytes undefined, notes what the subject read it as, which tells different
// faults apart.
static wf_verdict note_accepted(decision *of) {
  wf_span input = of->evidence->question->input, text = of->evidence->subject.first.text, read;
  uint8_t room[WF_MAX_BYTES];
  wf_unit nearest, printed;
  wf_defect defect =
      of->target ? wf_decode_nearest(of->target, wf_bytes_of(input), input.size, &nearest) : WF_DEFECT_FORMAT;
  if (defect == WF_DEFECT_OPCODE) (void)note_other_mnemonic(of, WF_VERDICT_ACCEPTS);
  if ((defect != WF_DEFECT_FIELD && defect != WF_DEFECT_TUPLE) || !text.size || wf_is_fields(text) ||
      of->evidence->subject.has_dialect)
    return WF_VERDICT_ACCEPTS;
  if (!core_reads(of, text, room, &read) || !decode(of, read, &printed)) return WF_VERDICT_ACCEPTS;
  wf_differences all = {0};
  wf_compare_units(&nearest, &printed, &all);
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].wrong == WF_WRONG_OPCODE || !strcmp(all.items[i].field, wf_culprit(&nearest)))
      WF_PUSH(of->differences.items, of->differences.count, all.items[i]);
  free(all.items);
  return all_as(of, WF_VERDICT_ACCEPTS);
}

static wf_verdict decide_decoding(decision *of) {
  const wf_side *subject = &of->evidence->subject, *reference = &of->evidence->reference;
  const wf_answer *given = &subject->first, *expected = &reference->first;
  wf_unit unit;
  wf_outcome outcome = wf_decode_on(of->evidence->question->machine, of->evidence->question->input, &unit);
  if (outcome == WF_ILLEGAL || expected->status == WF_STATUS_ILLEGAL) return WF_VERDICT_ILLEGAL;
  bool has_ignored_bits = outcome == WF_VALID && wf_ignored_bits(&unit, NULL);
  bool is_inexpressible = outcome == WF_VALID && lacks_spelling(&unit);
  bool takes = given->status == WF_STATUS_OK;
  if (takes != (expected->status == WF_STATUS_OK)) {
    if (!takes && given->status == WF_STATUS_ILLEGAL && !wf_has_instruction(expected))
      return WF_VERDICT_AGREE;
    if (takes && outcome == WF_UNDEFINED && subject->is_llvm && wf_llvm_marks_invalid(given->text))
      return WF_VERDICT_ILLEGAL;
    if (takes && outcome == WF_TRUNCATED && is_illegal_once_whole(of)) return WF_VERDICT_ILLEGAL;
    if (is_inexpressible) return WF_VERDICT_UNSUPPORTED; // it has no text to give
    if (has_ignored_bits && (takes ? reference : subject)->canonical.status != WF_STATUS_REJECT &&
        given->status != WF_STATUS_ILLEGAL)
      return WF_VERDICT_IGNORED_BITS;
    return takes ? note_accepted(of) : WF_VERDICT_REJECTS;
  }
  if (!takes) return WF_VERDICT_AGREE;
  if (is_inexpressible && given->bytes.size == unit.size &&
      (subject->back.status == WF_STATUS_REJECT || (subject->is_llvm && wf_llvm_marks_invalid(given->text))))
    return WF_VERDICT_UNSUPPORTED; // neither side has a text for it
  if (given->bytes.size == expected->bytes.size) return decide_texts(of, has_ignored_bits);
  // Refusing a fused pair for its ignored bits leaves the first of the two, which is valid alone.
  if (has_ignored_bits && given->bytes.size < unit.size && decode(of, given->bytes, &unit) && wf_fuses(&unit))
    return WF_VERDICT_IGNORED_BITS;
  return note_length(of, WF_VERDICT_LENGTH, expected->bytes.size, given->bytes.size);
}

// With no second opinion, bits that the text does not carry have to be taken for ignored ones.
static wf_verdict decide_alone(decision *of) {
  const wf_side *subject = &of->evidence->subject;
  wf_unit unit;
  bool decodes = of->evidence->question->verb == WF_DIS;
  if (!wf_has_instruction(&subject->first) || !wf_has_opinion(&subject->back)) return WF_VERDICT_AGREE;
  if (wf_decode_on(of->evidence->question->machine, subject->first.bytes, &unit) == WF_ILLEGAL)
    return WF_VERDICT_ILLEGAL;
  if (!wf_has_instruction(&subject->back)) return decodes ? WF_VERDICT_UNASSEMBLABLE : WF_VERDICT_ROUNDTRIP;
  if (wf_span_equal(subject->first.bytes, subject->back.bytes)) return WF_VERDICT_AGREE;
  return decodes && wf_same_words(subject->first.text, subject->again.text) ? WF_VERDICT_IGNORED_BITS
                                                                            : WF_VERDICT_ROUNDTRIP;
}

// ---- Faults of the reference ----

static bool reference_contradicts_itself(const decision *of) {
  const wf_case *question = of->evidence->question;
  const wf_answer *given = &of->evidence->subject.first, *first = &of->evidence->reference.first,
                  *back = &of->evidence->reference.back;
  if (of->evidence->reference.kind == WF_SUBJECT_CORE) return false;
  if (question->verb == WF_DIS && !wf_has_instruction(first)) // it refuses bytes that its assembler makes
    return wf_has_instruction(back) && wf_span_equal(back->bytes, given->bytes);
  if (wf_has_died(back) || (wf_has_instruction(first) && back->status == WF_STATUS_REJECT)) return true;
  if (!wf_has_instruction(back)) return false;
  if (question->verb == WF_DIS) return !same_instruction(of, first->bytes, back->bytes);
  return wf_has_instruction(first) ? back->bytes.size != first->bytes.size
                                   : wf_same_words(back->text, given->text);
}

static bool is_fault(wf_verdict verdict) {
  return verdict >= WF_VERDICT_ACCEPTS && verdict <= WF_VERDICT_MEANING;
}

static wf_verdict decide_verb(decision *of) {
  return of->evidence->question->verb == WF_DIS ? decide_decoding(of) : decide_assembly(of);
}

static wf_verdict excuse(decision *of, wf_verdict verdict) {
  of->differences.count = 0;
  return verdict;
}

// A subject may refuse a contested instruction, in either direction. If it takes it, the core says what it
// means.
static wf_verdict decide_contested(decision *of, const wf_unit *unit) {
  const wf_evidence *first = of->evidence;
  const wf_answer *given = &first->subject.first;
  of->differences.count = 0;
  if (!wf_has_instruction(given) || (first->subject.is_llvm && wf_llvm_marks_invalid(given->text)))
    return WF_VERDICT_CONTESTED;
  char bytes[WF_MAX_BYTES], text[WF_MAX_TEXT];
  wf_evidence second = *first;
  second.reading.status = WF_STATUS_UNRECORDED;
  second.reference = (wf_side){
      .kind = WF_SUBJECT_CORE,
      .first = {WF_STATUS_OK, {bytes, wf_encode(unit, (uint8_t *)bytes)}, {text, wf_print(unit, text)}}};
  if (second.subject.back.status == WF_STATUS_REJECT) second.subject.back.status = WF_STATUS_UNRECORDED;
  // Where no assembler defines a syntax, the core's is no more right than another.
  second.subject.has_dialect |= wf_dispute(unit) && !strcmp(wf_dispute(unit), "no_assembler") &&
                                !wf_read_statement(of->target, given->text, &(wf_unit){0});
  of->evidence = &second;
  wf_verdict verdict = decide_verb(of);
  of->evidence = first;
  return is_fault(verdict) || verdict == WF_VERDICT_ROUNDTRIP ? verdict : excuse(of, WF_VERDICT_CONTESTED);
}

static wf_verdict decide_answers(decision *of) {
  const wf_evidence *evidence = of->evidence;
  const wf_answer *given = &evidence->subject.first;
  wf_verdict verdict = decide_verb(of);
  if (!is_fault(verdict) || !of->target) return verdict;
  wf_unit unit;
  const wf_departure *found = wf_contest_of(evidence->question, &unit);
  if (found) verdict = decide_contested(of, &unit);
  if (found && verdict == WF_VERDICT_CONTESTED) of->out->departure = found->name;
  if (!is_fault(verdict) || evidence->reference.kind != WF_SUBJECT_CORE) return verdict;
  if (given->status == WF_STATUS_REJECT && wf_lacks_halves(evidence->question))
    return excuse(of, WF_VERDICT_AGREE);
  found = wf_departure_with(evidence->question, given);
  if (found && found->side == WF_SIDE_RELEASE) return excuse(of, WF_VERDICT_AGREE);
  if (found && found->side == WF_SIDE_HARMLESS && verdict != WF_VERDICT_UNASSEMBLABLE) {
    of->out->departure = found->name;
    return excuse(of, WF_VERDICT_SPELLING);
  }
  if (verdict == WF_VERDICT_UNASSEMBLABLE) { // it is the subject's assembler that may be known to refuse
    const wf_case statement = wf_reverse_case(evidence->question, given);
    found = wf_departure_with(&statement, &evidence->subject.back);
  }
  if (found && evidence->subject.is_llvm) of->out->departure = found->name;
  return verdict;
}

// A reference that is at fault excuses no answer: the core takes its place, if the subject is not the core.
static wf_verdict decide_against_core(decision *of, wf_arena *arena) {
  const wf_evidence *first = of->evidence;
  of->differences.count = 0;
  if (first->subject.kind == WF_SUBJECT_CORE || !of->target || first->question->machine->ahead)
    return WF_VERDICT_REFERENCE_FAULT;
  wf_evidence second = *first;
  second.reading.status = WF_STATUS_UNRECORDED;
  second.reference = (wf_side){.kind = WF_SUBJECT_CORE, .first = wf_core_answer(first->question, arena)};
  of->evidence = &second;
  wf_verdict verdict = wf_has_opinion(&second.reference.first) ? decide_answers(of) : WF_VERDICT_UNSUPPORTED;
  of->evidence = first;
  if (!is_fault(verdict)) return WF_VERDICT_REFERENCE_FAULT;
  of->out->expected = second.reference.first;
  return verdict;
}

static wf_verdict decide(decision *of, wf_arena *arena) {
  const wf_evidence *evidence = of->evidence;
  const wf_answer *given = &evidence->subject.first, *expected = &evidence->reference.first;
  if (given->status == WF_STATUS_CRASH) return note_death(of, WF_VERDICT_CRASH, given->text);
  if (given->status == WF_STATUS_HANG) return WF_VERDICT_HANG;
  if (wf_lacks_reference(evidence) && wf_has_opinion(given)) return decide_alone(of);
  if (given->status == WF_STATUS_UNSUPPORTED || expected->status == WF_STATUS_UNSUPPORTED ||
      wf_was_withheld(given) || wf_was_withheld(expected))
    return WF_VERDICT_UNSUPPORTED;
  if (given->status == WF_STATUS_UNRECORDED || expected->status == WF_STATUS_UNRECORDED)
    return WF_VERDICT_UNRECORDED;
  if (wf_has_died(expected) || reference_contradicts_itself(of)) return decide_against_core(of, arena);
  wf_verdict verdict = decide_answers(of);
  bool departs = is_fault(verdict) && evidence->reference.is_llvm && of->target &&
                 wf_departure_with(evidence->question, expected);
  return departs ? decide_against_core(of, arena) : verdict;
}

static bool is_finding(const wf_judgement *of, bool strict) {
  if (of->verdict == WF_VERDICT_ILLEGAL) // unless neither side took them for valid
    return strict && (of->answer.status == WF_STATUS_OK || of->expected.status == WF_STATUS_OK);
  if (wf_needs_strict(of->verdict)) return strict;
  return of->verdict <= WF_VERDICT_HANG || is_fault(of->verdict) || of->verdict == WF_VERDICT_ROUNDTRIP;
}

// ---- Harmless differences between releases ----

// The best verdict that one side gets from the core in any reading of the machine; WF_VERDICT_COUNT if each
// is a finding. `first` is the number of readings to pass over.
static wf_verdict decide_in_readings(const decision *of, const wf_side *side, size_t first, wf_arena *arena) {
  wf_machine readings[WF_MOST_READINGS];
  wf_case question = *of->evidence->question;
  wf_verdict best = WF_VERDICT_COUNT;
  for (size_t i = first, count = wf_readings_of(question.machine, readings);
       i < count && best != WF_VERDICT_AGREE; i++) {
    question.machine = &readings[i];
    wf_evidence evidence = {&question,
                            *side,
                            {.kind = WF_SUBJECT_CORE, .first = wf_core_answer(&question, arena)},
                            {.status = WF_STATUS_UNRECORDED}};
    wf_judgement judgement = {.answer = side->first, .expected = evidence.reference.first};
    decision again = {&evidence, &readings[i].target, of->strict, .out = &judgement};
    judgement.verdict = decide(&again, arena);
    free(again.differences.items);
    if (!is_finding(&judgement, of->strict) && (best == WF_VERDICT_COUNT || judgement.verdict > best))
      best = judgement.verdict;
  }
  return best;
}

// Two sides do not disagree if each answers as the core does for some release.
static wf_verdict forgive_release(decision *of, wf_arena *arena) {
  const wf_side *subject = &of->evidence->subject, *reference = &of->evidence->reference;
  bool is_core = subject->kind == WF_SUBJECT_CORE, against_core = reference->kind == WF_SUBJECT_CORE;
  if (!of->target || of->out->verdict <= WF_VERDICT_HANG || wf_lacks_reference(of->evidence) ||
      (is_core && against_core))
    return WF_VERDICT_COUNT;
  wf_verdict verdict = is_core ? WF_VERDICT_AGREE : decide_in_readings(of, subject, against_core, arena);
  if (against_core || verdict == WF_VERDICT_COUNT) return verdict;
  wf_side other = *reference;
  if (!wf_has_instruction(&other.first))
    other.back.status = WF_STATUS_UNRECORDED; // it is about the subject's answer
  wf_verdict second = decide_in_readings(of, &other, 0, arena);
  return verdict < WF_VERDICT_IGNORED_BITS || second < WF_VERDICT_IGNORED_BITS || second == WF_VERDICT_COUNT
             ? WF_VERDICT_COUNT
         : second < verdict ? second
                            : verdict;
}

void wf_keep_differences(const wf_differences *differences, wf_judgement *out, wf_arena *arena) {
  size_t size = differences->count * sizeof *differences->items;
  out->differences =
      (wf_differences){memcpy(wf_arena_aligned(arena, size), differences->items, size), differences->count};
}

void wf_decide(const wf_evidence *evidence, bool strict, wf_judgement *out, wf_arena *arena) {
  const wf_machine *machine = evidence->question->machine;
  decision state = {evidence, machine->known ? &machine->target : NULL, strict, .out = out};
  out->verdict = decide(&state, arena);
  wf_verdict forgiven = is_finding(out, strict) ? forgive_release(&state, arena) : WF_VERDICT_COUNT;
  if (forgiven != WF_VERDICT_COUNT) out->verdict = forgiven, out->departure = NULL;
  out->is_finding = is_finding(out, strict);
  if (out->is_finding && !state.differences.count) (void)note(&state, out->verdict, WF_AS_VERDICT_SAYS, "");
  if (out->is_finding) wf_keep_differences(&state.differences, out, arena);
  free(state.differences.items);
}
