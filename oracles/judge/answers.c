// The third stage: how the subject's answer differs from the standard.
#include <stdlib.h>

#include "oracles/judge/effects.h"
#include "oracles/judge/field_names.h"
#include "oracles/judge/fields.h"
#include "oracles/judge/habits.h"
#include "oracles/judge/omissions.h"
#include "oracles/judge/releases.h"
#include "oracles/judge/stages.h"

// Gives this kind to the differences from number `first` on.
static void set_kinds(wf_decision *decision, size_t first, wf_verdict kind) {
  for (size_t i = first; i < decision->differences.count; i++) decision->differences.items[i].kind = kind;
}

// The kind of the first difference. A case is `lossy` or `renamed` only if it has nothing worse.
static wf_verdict verdict_of(const wf_differences *all) {
  wf_verdict verdict = all->count ? WF_VERDICT_RENAMED : WF_VERDICT_AGREE;
  for (const wf_difference *each = all->items; each < all->items + all->count; each++)
    if (verdict == WF_VERDICT_RENAMED || each->kind == WF_VERDICT_LENGTH ||
        (verdict == WF_VERDICT_LOSSY && each->kind != WF_VERDICT_RENAMED))
      verdict = each->kind;
  return verdict;
}

static void note_length(wf_decision *decision, wf_verdict kind, size_t right, size_t given) {
  wf_difference found = wf_difference_of(kind, WF_WRONG_LENGTH, "");
  found.right = right, found.given = given;
  WF_PUSH(decision->differences.items, decision->differences.count, found);
}

// Ignored bits count only in what an assembler gives, and only if no release fills them so.
static void clear_harmless_bits(const wf_case *question, wf_span bytes, wf_unit *unit) {
  uint8_t room[WF_MAX_BYTES];
  wf_span canonical = {(char *)room, wf_encode_canonical(unit, room)};
  if (question->verb == WF_DIS || wf_same_but_fill(question->machine, canonical, bytes))
    *unit = wf_canonical(unit);
}

// Notes how two encodings differ.
static void note_bytes(wf_decision *decision, wf_span right, wf_span given) {
  const wf_machine *machine = decision->question->machine;
  wf_differences *all = &decision->differences;
  size_t first = all->count;
  wf_unit a, b;
  wf_defect defect = wf_decode_whole(machine, right, &a)
                         ? wf_decode_nearest(&machine->target, wf_bytes_of(given), given.size, &b)
                         : WF_DEFECT_FORMAT;
  bool is_near = defect < WF_DEFECT_OPCODE, is_whole = !defect && b.size == given.size;
  if (is_whole)
    clear_harmless_bits(decision->question, right, &a), clear_harmless_bits(decision->question, given, &b);
  if (is_near && b.size == given.size)
    wf_compare_units(&a, &b, all);
  else if (right.size != given.size)
    note_length(decision, WF_VERDICT_MEANING, right.size, given.size);
  else
    (void)wf_note(decision, WF_VERDICT_MEANING, WF_AS_VERDICT_SAYS, "");
  decision->out->is_masked |=
      !is_whole || strcmp(wf_format(&a), wf_format(&b)) != 0 || all->items[first].wrong == WF_AS_VERDICT_SAYS;
  bool does_the_same = is_whole && wf_does_the_same(&a, &b);
  for (wf_difference *each = all->items + first; is_whole && each < all->items + all->count; each++)
    each->does_the_same |= does_the_same || wf_is_other_field(each->field);
}

// ---- Assembling ----

static wf_verdict compare_assemblies(wf_decision *decision) {
  const wf_answer *given = &decision->evidence->subject.first, *expected = &decision->standard.first;
  if (wf_has_instruction(given) != wf_has_instruction(expected))
    return wf_has_instruction(given) ? WF_VERDICT_ACCEPTS : WF_VERDICT_REJECTS;
  if (!wf_has_instruction(given) ||
      wf_same_but_fill(decision->question->machine, expected->bytes, given->bytes))
    return WF_VERDICT_AGREE;
  note_bytes(decision, expected->bytes, given->bytes);
  set_kinds(decision, 0, WF_VERDICT_MEANING);
  return WF_VERDICT_MEANING;
}

// ---- Decoding: each function returns whether it could check the whole instruction ----

static bool may_omit(const wf_decision *decision, const char *field) {
  return wf_may_omit(decision->evidence->judge, decision->outcome <= WF_ILLEGAL ? decision->unit : NULL,
                     field);
}

// A subject that gives text, or mnemonics, for some instructions gives them for all.
static bool is_owed(const wf_decision *decision, wf_habit habit) {
  const wf_evidence *evidence = decision->evidence;
  return evidence->judge->requires_fields ||
         wf_has_habit(evidence->subject.writer, decision->question->machine, habit);
}

static bool check_silence(wf_decision *decision) {
  decision->out->by_length = true;
  if (!may_omit(decision, "*") && is_owed(decision, WF_GIVES_TEXT))
    (void)wf_note(decision, WF_VERDICT_MEANING, WF_UNREADABLE, "");
  return false;
}

// The claims of the subject's reply, in whatever notation. Returns false if its text cannot be read.
static bool claims_given(const wf_decision *decision, const wf_unit *unit, wf_claims *out) {
  const wf_machine *machine = decision->question->machine;
  const wf_reading *given = &decision->given;
  wf_unit printed;
  if (given->notation == WF_IN_FIELDS)
    *out = wf_claims_of_fields(unit, given->text, decision->evidence->subject.writer, machine);
  else if (given->notation == WF_IN_OWN_SYNTAX)
    *out = wf_claims_of_mnemonic(unit, wf_first_word(given->text));
  else if (wf_decode_whole(machine, given->meaning, &printed))
    *out = wf_claims_of_unit(&printed);
  else
    return false;
  return true;
}

// A standard in fields names all that is expected, and a stored one wants each of those.
static void compare_with_fields(wf_decision *decision, const wf_unit *unit, wf_claims *claimed) {
  wf_claims right = wf_claims_of_fields(unit, decision->expected.text, decision->standard.writer,
                                        decision->question->machine);
  size_t first = decision->differences.count;
  if (!right.mnemonic.size) right.mnemonic = claimed->mnemonic;
  if (!right.second.size) right.second = claimed->second;
  if (!*right.form) right.form = wf_form(unit);
  claimed->format = "";
  wf_compare(&right, claimed, &decision->differences);
  set_kinds(decision, first, WF_VERDICT_MEANING);
  if (decision->given.notation == WF_IN_FIELDS && decision->standard.kind == WF_SUBJECT_STORED)
    wf_require_claims(&right, claimed, &decision->differences);
  wf_claims_free(&right);
}

// A decoder that takes the bytes for such an opcode gives that one's fields, which is no further fault.
static bool names_opcode_of_other_shape(const wf_unit *unit, wf_span name) {
  wf_unit other;
  size_t next = 0, count = 0;
  if (!name.size || wf_span_is(name, wf_mnemonic(unit))) return false;
  for (; wf_next_example(&unit->target, name.data, name.size, &next, &other); count++)
    if (wf_shape_number(&other) == wf_shape_number(unit)) return false;
  return count;
}

static bool compare_with_unit(wf_decision *decision, const wf_unit *unit, const wf_claims *claimed) {
  wf_differences *all = &decision->differences;
  wf_claims right = wf_claims_of_unit(unit);
  size_t first = all->count;
  wf_compare(&right, claimed, all);
  wf_claims_free(&right);
  bool has_other_fields = names_opcode_of_other_shape(unit, claimed->mnemonic);
  if (!has_other_fields)
    decision->names_ignored_bits = wf_find_absent_modifiers(unit, decision->given.text, all);
  if (all->count == first && decision->outcome == WF_VALID) // a misread field can bring an operand with it
    decision->names_ignored_bits |= wf_find_absent_operands(unit, decision->given.text, all);
  set_kinds(decision, first, WF_VERDICT_MEANING);
  decision->out->is_masked = has_other_fields;
  if (has_other_fields) return true;
  bool says_nothing = !claimed->count && !claimed->mnemonic.size,
       is_named = claimed->mnemonic.size && (claimed->second.size || !*wf_second_mnemonic(unit));
  if (!is_named && (says_nothing || claimed->mnemonic.size || is_owed(decision, WF_GIVES_MNEMONIC)))
    wf_note_not_given(claimed->mnemonic.size ? WF_SECOND_MNEMONIC_FIELD : WF_MNEMONIC_FIELD, all);
  if (!says_nothing || may_omit(decision, WF_MNEMONIC_FIELD)) wf_require_fields(unit, claimed, all);
  return is_named || (!says_nothing && may_omit(decision, WF_MNEMONIC_FIELD));
}

static bool compare_fields(wf_decision *decision) {
  wf_unit unit;
  wf_claims claimed;
  if ((decision->out->by_length =
           !wf_decode_whole(decision->question->machine, decision->standard.first.bytes, &unit)) ||
      !claims_given(decision, &unit, &claimed))
    return false;
  decision->out->by_length = !claimed.count && !claimed.mnemonic.size;
  decision->out->by_fields = decision->given.notation == WF_IN_FIELDS;
  bool is_whole = decision->given.notation != WF_IN_OWN_SYNTAX;
  if (decision->expected.notation == WF_IN_FIELDS)
    compare_with_fields(decision, &unit, &claimed);
  else
    is_whole = compare_with_unit(decision, &unit, &claimed);
  wf_claims_free(&claimed);
  return is_whole;
}

// Returns whether the first word of the text is the mnemonic of the unit.
static bool check_mnemonic(wf_decision *decision, const wf_unit *unit) {
  size_t before = decision->differences.count;
  wf_claims claimed = wf_claims_of_mnemonic(unit, wf_first_word(decision->given.text));
  wf_compare(&(wf_claims){.mnemonic = wf_span_of(wf_mnemonic(unit)), .format = "", .form = ""}, &claimed,
             &decision->differences);
  return decision->differences.count == before;
}

// The subject's own assembler must take its text back to the same instruction. Returns whether it was asked.
static bool check_round_trip(wf_decision *decision) {
  const wf_machine *machine = decision->question->machine;
  const wf_answer *back = &decision->evidence->subject.back;
  wf_span bytes = decision->standard.first.bytes;
  size_t first = decision->differences.count;
  if (back->status == WF_STATUS_CRASH)
    (void)wf_note_death(decision, WF_VERDICT_UNASSEMBLABLE, back->text);
  else if (wf_refuses_own_text(decision))
    (void)wf_note(decision, WF_VERDICT_UNASSEMBLABLE, WF_AS_VERDICT_SAYS, "");
  else if (!wf_has_instruction(back))
    return false;
  else if (!wf_same_instruction(machine, bytes, back->bytes)) {
    if (wf_has_no_text(machine, bytes)) return false;
    note_bytes(decision, bytes, back->bytes);
    set_kinds(decision, first, WF_VERDICT_ROUNDTRIP);
  }
  return true;
}

// The core reads only the mnemonic of a dialect.
static bool compare_dialect(wf_decision *decision) {
  wf_unit unit;
  if ((decision->out->by_length =
           !wf_decode_whole(decision->question->machine, decision->standard.first.bytes, &unit)))
    return false;
  decision->out->is_masked = !check_mnemonic(decision, &unit);
  decision->out->by_mnemonic = !decision->out->is_masked && !check_round_trip(decision);
  return !decision->out->by_mnemonic;
}

// The hardware ignores the low bits of a tuple of SGPRs that is not aligned, so a decoder may show it
// without.
static bool is_aligned_down(uint64_t code, uint32_t width, uint64_t shown) {
  return code < WF_SCALAR_CODES && width > 1 && shown == (code & (width > 2 ? ~UINT64_C(3) : ~UINT64_C(1)));
}

// Text that no assembler reads must still have the right mnemonic, and where it has the shape of the right
// text, the same registers.
static bool compare_words(wf_decision *decision) {
  wf_words given = wf_split_statement(decision->given.text),
           right = wf_split_statement(decision->expected.text);
  if (!check_mnemonic(decision, decision->unit) || given.operands != right.operands) return false;
  for (size_t i = 1; i <= given.operands; i++) {
    const wf_target *target = &decision->unit->target;
    wf_span words[] = {wf_without_modifiers(given.items[i]), wf_without_modifiers(right.items[i])};
    wf_operand shown, own;
    if (wf_operand_read(target, words[0].data, words[0].size, &shown) && shown.width &&
        wf_operand_read(target, words[1].data, words[1].size, &own) && own.width &&
        shown.named != own.named && !is_aligned_down(own.named, own.width, shown.named))
      (void)wf_note(decision, WF_VERDICT_MEANING, WF_UNREADABLE, wf_unreadable_shape(given.items[i]));
  }
  return false;
}

static bool has_unreadable_word(const wf_differences *all) {
  for (size_t i = 0; i < all->count; i++)
    if (all->items[i].wrong == WF_UNREADABLE || all->items[i].wrong == WF_WRONG_OPCODE) return true;
  return false;
}

static bool compare_texts(wf_decision *decision) {
  const wf_machine *machine = decision->question->machine;
  wf_span bytes = decision->standard.first.bytes, given = decision->given.meaning,
          expected = decision->expected.notation == WF_NO_TEXT ? bytes : decision->expected.meaning;
  size_t first = decision->differences.count;
  bool is_mended = has_unreadable_word(&decision->differences), is_right = decision->given.is_verbatim;
  decision->out->is_masked = !is_right && !given.size;
  if (!is_right && !given.size) return !is_mended && compare_words(decision);
  is_right = is_right || wf_same_instruction(machine, expected, given) ||
             (wf_may_be_printed_as(machine, bytes, given) && wf_may_be_printed_as(machine, bytes, expected));
  if (!is_right && !expected.size)
    (void)wf_note(decision, WF_VERDICT_MEANING, WF_AS_VERDICT_SAYS, "");
  else if (!is_right)
    note_bytes(decision, expected, given);
  if (is_mended || decision->evidence->subject.first.bytes.size != bytes.size) return true;
  if (!is_right && wf_kind_of_wrong_text(decision) == WF_VERDICT_UNASSEMBLABLE)
    set_kinds(decision, first, WF_VERDICT_UNASSEMBLABLE);
  if (is_right && decision->outcome != WF_ILLEGAL) (void)check_round_trip(decision);
  decision->out->text_is_right = is_right && decision->differences.count > first;
  return true;
}

// If one field alone makes the bytes undefined, notes what the subject read it as, which tells different
// faults apart.
static wf_verdict note_accepted(wf_decision *decision) {
  const wf_machine *machine = decision->question->machine;
  wf_span input = decision->question->input;
  wf_unit nearest, printed;
  wf_defect defect = machine->known
                         ? wf_decode_nearest(&machine->target, wf_bytes_of(input), input.size, &nearest)
                         : WF_DEFECT_FORMAT;
  if (defect == WF_DEFECT_OPCODE)
    (void)wf_note_other_mnemonic(decision, WF_VERDICT_ACCEPTS, decision->given.text);
  if ((defect != WF_DEFECT_FIELD && defect != WF_DEFECT_TUPLE) ||
      !wf_decode_whole(machine, decision->given.meaning, &printed))
    return WF_VERDICT_ACCEPTS;
  wf_differences all = {0};
  wf_compare_units(&nearest, &printed, &all);
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].wrong == WF_WRONG_OPCODE || !strcmp(all.items[i].field, wf_culprit(&nearest)))
      WF_PUSH(decision->differences.items, decision->differences.count, all.items[i]);
  free(all.items);
  set_kinds(decision, 0, WF_VERDICT_ACCEPTS);
  return WF_VERDICT_ACCEPTS;
}

// An illegal instruction that names the literal has no certain length, since its form may have no literal at
// all.
static bool is_about_doubtful_literal(const wf_decision *decision, const wf_difference *difference) {
  const wf_unit *unit = decision->unit;
  size_t index = wf_field_named(unit, wf_span_of(difference->field)).index;
  return decision->evidence->subject.first.bytes.size != unit->size &&
         wf_field_named(unit, wf_span_of(WF_LITERAL)).index != SIZE_MAX && !wf_fuses(unit) &&
         (difference->wrong == WF_WRONG_LENGTH || !strcmp(difference->field, WF_LITERAL) ||
          (index != SIZE_MAX && wf_claim_of_field(unit, index).reads_literal));
}

// Some forms have no spelling of their own, and their right text is that of another.
static bool is_spelled_as(const wf_unit *unit, const char *form) {
  char text[WF_MAX_TEXT];
  wf_unit plain, read;
  return wf_example_like(unit, &plain) &&
         wf_parse(&unit->target, text, wf_print(&plain, text), NULL, &read, NULL) == WF_ASSEMBLED &&
         !strcmp(wf_form(&read), form);
}

static bool is_no_difference(const wf_decision *decision, const wf_difference *difference) {
  if (difference->is_left_out && may_omit(decision, difference->field)) return true;
  if (decision->outcome != WF_ILLEGAL) return false;
  bool shows_nothing = difference->wrong == WF_UNREADABLE && *difference->field; // as `src0=invalid` does
  if (shows_nothing || difference->does_the_same || is_about_doubtful_literal(decision, difference))
    return true;
  if (difference->wrong == WF_WRONG_FORM) return is_spelled_as(decision->unit, difference->text);
  if (difference->wrong != WF_WRONG_VALUE || !difference->is_operand) return false;
  wf_named_field field = wf_field_named(decision->unit, wf_span_of(difference->field));
  return field.index != SIZE_MAX &&
         is_aligned_down(difference->right, wf_claim_of_field(decision->unit, field.index).width,
                         difference->given);
}

static void drop_non_differences(wf_decision *decision) {
  wf_differences *all = &decision->differences;
  size_t kept = 0;
  for (size_t i = 0; i < all->count; i++)
    if (!is_no_difference(decision, &all->items[i])) all->items[kept++] = all->items[i];
  all->count = kept;
}

// Under --strict, spellings are told apart by the first word that the standard does not have.
static wf_verdict compare_spellings(wf_decision *decision) {
  const wf_case *question = decision->question;
  wf_span given = decision->given.text, expected = decision->expected.text;
  if (decision->given.notation != WF_IN_LLVM_SYNTAX || decision->expected.notation != WF_IN_LLVM_SYNTAX ||
      wf_same_words(given, expected) ||
      (wf_some_release_prints(question, given) && wf_some_release_prints(question, expected)))
    return WF_VERDICT_AGREE;
  wf_verdict verdict = decision->outcome == WF_VALID && wf_ignored_bits(decision->unit, NULL)
                           ? WF_VERDICT_IGNORED_BITS
                           : WF_VERDICT_SPELLING;
  wf_words words = wf_split_statement(given), right = wf_split_statement(expected);
  size_t at = 0;
  while (at < words.count && wf_has_word(&right, words.items[at])) at++;
  return decision->evidence->judge->strict && at && at < words.count
             ? wf_note(decision, verdict, WF_UNREADABLE, wf_unreadable_shape(words.items[at]))
             : verdict;
}

static bool compare_descriptions(wf_decision *decision) {
  wf_notation given = decision->given.notation, expected = decision->expected.notation;
  if (given == WF_NO_TEXT) return check_silence(decision);
  if (given == WF_IN_FIELDS || expected == WF_IN_FIELDS) return compare_fields(decision);
  if (given == WF_IN_OWN_SYNTAX) return compare_dialect(decision);
  decision->out->by_length = expected == WF_NO_TEXT && decision->outcome > WF_ILLEGAL;
  return !decision->out->by_length && compare_texts(decision);
}

// They are words of a reply in fields, or of a comment after text.
static void compare_effects(wf_decision *decision) {
  wf_span reply = decision->evidence->subject.first.text;
  if (decision->outcome != WF_VALID || !wf_gives_effects(reply)) return;
  decision->out->by_length = false;
  decision->out->effect_keys = (uint8_t)wf_count_effects(decision->question, reply);
  wf_compare_effects(decision->unit, decision->standard.first.text, reply, &decision->differences);
}

static wf_verdict compare_decodings(wf_decision *decision) {
  const wf_answer *given = &decision->evidence->subject.first, *expected = &decision->standard.first;
  if (given->status != WF_STATUS_OK) {
    decision->out->is_masked = expected->status == WF_STATUS_OK; // a mark comes with a length and text
    if (expected->status == WF_STATUS_OK) return WF_VERDICT_REJECTS;
    return given->status == expected->status ? WF_VERDICT_AGREE
                                             : WF_VERDICT_ILLEGAL; // one side marks the bytes
  }
  if (!wf_has_instruction(expected) ||
      (expected->status == WF_STATUS_ILLEGAL && decision->outcome > WF_ILLEGAL))
    return note_accepted(decision);
  if (given->bytes.size != expected->bytes.size)
    note_length(decision, WF_VERDICT_LENGTH, expected->bytes.size, given->bytes.size);
  bool is_whole = compare_descriptions(decision);
  drop_non_differences(decision);
  compare_effects(decision);
  if (decision->differences.count) return verdict_of(&decision->differences);
  if (!is_whole) return WF_VERDICT_PARTIAL;
  return decision->names_ignored_bits ? WF_VERDICT_IGNORED_BITS : compare_spellings(decision);
}

wf_verdict wf_find_differences(wf_decision *decision) {
  return decision->question->verb == WF_DIS ? compare_decodings(decision) : compare_assemblies(decision);
}
