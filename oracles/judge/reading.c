// The second stage: what the text of each decoder stands for.
#include "oracles/judge/effects.h"
#include "oracles/judge/habits.h"
#include "oracles/judge/opcodes.h"
#include "oracles/judge/stages.h"

#define MOST_UNREADABLE 3 // words of one text

bool wf_refuses_own_text(const wf_decision *decision) {
  const wf_answer *back = &decision->evidence->subject.back;
  // No assembler has to take an illegal or a disputed instruction.
  bool may_refuse =
      decision->outcome == WF_ILLEGAL || (decision->outcome == WF_VALID && wf_dispute(decision->unit));
  return wf_has_died(back) || (back->status == WF_STATUS_REJECT && !may_refuse);
}

wf_verdict wf_kind_of_wrong_text(const wf_decision *decision) {
  return wf_refuses_own_text(decision) && !wf_has_died(&decision->evidence->subject.back)
             ? WF_VERDICT_UNASSEMBLABLE
             : WF_VERDICT_MEANING;
}

bool wf_note_other_mnemonic(wf_decision *decision, wf_verdict kind, wf_span text) {
  const wf_machine *machine = decision->question->machine;
  wf_span input = decision->question->input, word = wf_without_suffix(wf_name_given(text));
  wf_unit own;
  uint64_t number = 0;
  const char *name = machine->known && word.size ? wf_meaning(&machine->target, word.data, word.size) : NULL;
  if (!name ||
      wf_decode_nearest(&machine->target, wf_bytes_of(input), input.size, &own) == WF_DEFECT_FORMAT ||
      !wf_opcode_number(&machine->target, wf_format(&own), wf_form(&own), name, &number) ||
      number == wf_opcode_in(&own, input))
    return false;
  (void)wf_note(decision, kind, WF_WRONG_OPCODE, name);
  decision->differences.items[decision->differences.count - 1].field = "op";
  return true;
}

static wf_span with_replaced(wf_span text, wf_span part, wf_span replacement, wf_arena *arena) {
  size_t start = (size_t)(part.data - text.data);
  wf_buffer changed = {0};
  wf_buffer_add(&changed, wf_span_first(text, start));
  wf_buffer_add(&changed, replacement);
  wf_buffer_add(&changed, wf_span_after(text, start + part.size));
  wf_span kept = wf_arena_copy(arena, wf_span_trim(wf_buffer_span(&changed)));
  wf_buffer_free(&changed);
  return kept;
}

// The subject's text with our mnemonic, by the aliases file or because its own name is a mere renaming.
static wf_span with_our_mnemonic(wf_decision *decision, wf_span own) {
  const wf_side *subject = &decision->evidence->subject;
  wf_span text = wf_with_our_names(&decision->evidence->judge->aliases, decision->question, own,
                                   decision->arena),
          name = wf_without_suffix(wf_name_given(text));
  if (decision->outcome > WF_ILLEGAL || subject->is_llvm ||
      !wf_is_renaming(subject->writer, decision->question->machine, decision->unit, name))
    return text;
  (void)wf_note(decision, WF_VERDICT_RENAMED, WF_AS_VERDICT_SAYS, wf_intern(name));
  return with_replaced(text, name, wf_span_of(wf_mnemonic(decision->unit)), decision->arena);
}

static wf_notation notation_of(wf_span text, const wf_side *side) {
  if (!wf_span_trim(text).size) return WF_NO_TEXT;
  if (wf_is_fields(text)) return WF_IN_FIELDS;
  return side->writer && side->writer->offers.has_dialect ? WF_IN_OWN_SYNTAX : WF_IN_LLVM_SYNTAX;
}

// `assembled` is what a live reference's assembler makes of the text, which goes before the core's reading.
// The core's own text stands for its bytes, unless it has left out bits that have no spelling.
static wf_span meaning_of(const wf_decision *decision, const wf_side *side, wf_span text,
                          const wf_answer *assembled) {
  const wf_machine *machine = decision->question->machine;
  wf_span bytes = side->first.bytes;
  wf_unit own;
  bool is_whole = wf_decode_whole(machine, bytes, &own);
  if (side->kind == WF_SUBJECT_CORE && !(is_whole && wf_lacks_spelling(&own))) return bytes;
  if (assembled && assembled->status == WF_STATUS_OK) return assembled->bytes;
  if (side->kind == WF_SUBJECT_STORED && is_whole && wf_is_partial(&machine->target, text.data, text.size)) {
    uint8_t amended[WF_MAX_BYTES];
    return wf_amend(&own, text.data, text.size, amended)
               ? wf_arena_copy(decision->arena, (wf_span){(char *)amended, own.size})
               : (wf_span){0};
  }
  wf_span read = wf_bytes_of_text(machine, text, decision->outcome == WF_ILLEGAL, decision->arena);
  if (read.size) return read;
  if (side->kind == WF_SUBJECT_CORE) return bytes;
  // A later LLVM may have words that the core lacks. Another subject's syntax is its own only if it says so.
  bool defines_syntax = side->is_llvm || side != &decision->evidence->subject || !machine->known;
  return defines_syntax && side->back.status == WF_STATUS_OK ? side->back.bytes : read;
}

// The index of the word at which the core stops reading the text.
static size_t unreadable_word(const wf_machine *machine, wf_span text, const wf_words *words,
                              const wf_words *right) {
  wf_unit unit;
  wf_error error = {0};
  if (machine->known) (void)wf_parse(&machine->target, text.data, text.size, NULL, &unit, &error);
  size_t at = 0;
  while (at < words->count && words->items[at].data + words->items[at].size <= text.data + error.offset) at++;
  // An unknown word for an operand is a symbol to the core, which then blames the whole statement.
  while (!error.offset && at < words->count && wf_has_word(right, words->items[at])) at++;
  return at;
}

// A word that cannot be read must not hide the other faults of the text, or a baseline that accepts the word
// would accept those too. So it is taken out if it is one too many, or gives its place to the right word.
// Where neither helps, the difference stands for the whole text.
static void read_past_wrong_words(wf_decision *decision) {
  const wf_machine *machine = decision->question->machine;
  wf_verdict kind = wf_kind_of_wrong_text(decision);
  wf_words right = wf_split_statement(decision->expected.text);
  wf_span text = decision->given.text;
  for (size_t round = 0; round < MOST_UNREADABLE && !decision->given.meaning.size; round++) {
    if (wf_note_other_mnemonic(decision, kind, text)) return;
    wf_words words = wf_split_statement(text);
    size_t at = unreadable_word(machine, text, &words, &right);
    (void)wf_note(decision, kind, WF_UNREADABLE,
                  at < words.count ? wf_unreadable_shape(words.items[at]) : "");
    bool is_extra = at > right.operands && words.count > right.count;
    if (at == words.count || wf_has_word(&right, words.items[at]) || (!is_extra && at >= right.count) ||
        wf_span_find(text, "/*")) { // a comment is no list of operands
      decision->differences.items[decision->differences.count - 1].given = wf_hash(text, 0);
      return;
    }
    text = with_replaced(text, words.items[at], is_extra ? (wf_span){0} : right.items[at], decision->arena);
    decision->given.meaning = wf_bytes_of_text(machine, text, false, decision->arena);
  }
}

// No assembler reads such text, so it can only be held against the core's word by word.
static bool has_no_syntax(const wf_decision *decision) {
  const char *dispute = decision->outcome == WF_VALID ? wf_dispute(decision->unit) : NULL;
  return decision->outcome == WF_ILLEGAL || (dispute && !strcmp(dispute, "no_assembler"));
}

void wf_read_decodings(wf_decision *decision) {
  const wf_evidence *evidence = decision->evidence;
  const wf_side *subject = &evidence->subject, *standard = &decision->standard;
  wf_reading *given = &decision->given, *expected = &decision->expected;
  if (decision->question->verb != WF_DIS || subject->first.status != WF_STATUS_OK) return;
  wf_span own = wf_without_effects(subject->first.text), right = wf_without_effects(standard->first.text);
  bool is_alike = wf_same_words(own, right);
  given->text = is_alike || !wf_has_instruction(&standard->first) ? own : with_our_mnemonic(decision, own);
  given->notation = notation_of(given->text, subject);
  decision->out->in_dialect = given->notation == WF_IN_OWN_SYNTAX;
  if (wf_has_instruction(&standard->first)) expected->text = right;
  expected->notation = notation_of(expected->text, standard);
  given->is_verbatim = is_alike && !wf_refuses_own_text(decision);
  if (given->notation != WF_IN_LLVM_SYNTAX || given->is_verbatim) return;
  given->meaning =
      meaning_of(decision, subject, given->text, decision->is_replaced ? NULL : &evidence->reading);
  if (expected->notation == WF_NO_TEXT && decision->outcome > WF_ILLEGAL)
    return; // nothing says what is right
  if (!wf_has_instruction(&standard->first)) return;
  if (expected->notation == WF_IN_LLVM_SYNTAX)
    expected->meaning = meaning_of(decision, standard, expected->text,
                                   standard->kind == WF_SUBJECT_LIVE ? &standard->back : NULL);
  if (!given->meaning.size && !has_no_syntax(decision)) read_past_wrong_words(decision);
}
