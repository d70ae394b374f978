// The last stage: the reasons for which an answer that differs from the standard is no fault. Each has a
// verdict of its own, and judge_test.c shows for each a neighbouring answer that it does not excuse.
#include "oracles/judge/departures.h"
#include "oracles/judge/field_names.h"
#include "oracles/judge/releases.h"
#include "oracles/judge/stages.h"

static const wf_answer *answer_of(const wf_decision *decision) { return &decision->evidence->subject.first; }

// Whether all that is wrong is that the subject's assembler does not read the text of its decoder.
static bool only_refuses_own_text(const wf_decision *decision, wf_verdict fault) {
  return fault == WF_VERDICT_UNASSEMBLABLE && decision->differences.count == 1 &&
         decision->differences.items->wrong == WF_AS_VERDICT_SAYS &&
         decision->evidence->subject.back.status == WF_STATUS_REJECT;
}

// Bytes that ask for a literal where none is allowed are wrong already, so a decoder need not wait for it.
static bool ends_before_forbidden_literal(const wf_decision *decision, wf_verdict fault) {
  const wf_target *target = &decision->question->machine->target;
  uint8_t whole[WF_GCN_BYTES] = {0};
  wf_span input = wf_span_first(decision->question->input, sizeof whole);
  wf_unit unit;
  if (fault != WF_VERDICT_ACCEPTS || decision->outcome != WF_TRUNCATED || !input.size ||
      wf_family_of(target->gpu)->has_programs)
    return false;
  memcpy(whole, input.data, input.size);
  if (wf_decode(target, whole, sizeof whole, &unit) != WF_ILLEGAL) return false;
  wf_named_field literal = wf_field_named(&unit, wf_span_of(WF_LITERAL));
  return literal.index != SIZE_MAX &&
         answer_of(decision)->bytes.size + (size_t)__builtin_popcountll(literal.field.mask) / 8 == unit.size;
}

// Bits with no spelling in this mode can only be refused, marked, or printed as what no assembler reads.
static bool has_no_text_to_give(const wf_decision *decision, wf_verdict fault) {
  const wf_differences *all = &decision->differences;
  bool is_only_unread =
      fault == WF_VERDICT_UNASSEMBLABLE && decision->evidence->subject.back.status == WF_STATUS_REJECT;
  for (size_t i = 0; i < all->count; i++)
    is_only_unread &= all->items[i].wrong == WF_UNREADABLE || all->items[i].wrong == WF_AS_VERDICT_SAYS;
  return (fault == WF_VERDICT_REJECTS || fault == WF_VERDICT_ACCEPTS || is_only_unread) &&
         decision->outcome == WF_VALID &&
         wf_has_no_text(decision->question->machine, decision->question->input);
}

// A decoder may refuse ignored bits only if it takes the instruction without them. Which bits are set
// depends on the release whose fill it knows.
static bool refuses_ignored_bits(const wf_decision *decision, wf_verdict fault) {
  const wf_side *subject = &decision->evidence->subject;
  return fault == WF_VERDICT_REJECTS && decision->outcome == WF_VALID &&
         subject->first.status == WF_STATUS_REJECT && subject->canonical.status != WF_STATUS_REJECT &&
         (wf_ignored_bits(decision->unit, NULL) || wf_has_instruction(&subject->canonical));
}

// Refusing a fused pair leaves the first of the two, which is valid alone.
static bool gives_first_of_pair(const wf_decision *decision, wf_verdict fault) {
  const wf_machine *machine = decision->question->machine;
  wf_span bytes = answer_of(decision)->bytes, meaning = decision->given.meaning;
  wf_unit first;
  if (fault != WF_VERDICT_LENGTH || !wf_decode_whole(machine, bytes, &first) || !wf_fuses(&first))
    return false;
  wf_span name = wf_claims_of_mnemonic(&first, wf_name_given(decision->given.text)).mnemonic;
  return (!name.size || wf_span_is(name, wf_mnemonic(&first))) &&
         (!meaning.size || wf_may_be_printed_as(machine, bytes, meaning));
}

static bool splits_illegal_pair(const wf_decision *decision, wf_verdict fault) {
  return decision->outcome == WF_ILLEGAL && gives_first_of_pair(decision, fault);
}

static bool splits_pair_for_ignored_bits(const wf_decision *decision, wf_verdict fault) {
  return gives_first_of_pair(decision, fault) && wf_some_release_ignores_bits(decision->question);
}

static bool cite(const wf_decision *decision, const wf_departure *row) {
  if (row) decision->out->departure = row->name;
  return row;
}

// A subject may refuse a contested instruction, in either direction.
static bool refuses_contested(const wf_decision *decision, wf_verdict fault) {
  wf_unit unit;
  return (fault == WF_VERDICT_REJECTS || only_refuses_own_text(decision, fault)) &&
         cite(decision, wf_contest_of(decision->question, &unit));
}

// Whether the standard is what the core answers in some release, so that departures.tsv speaks of it.
static bool has_standard_of_core(const wf_decision *decision) {
  return decision->standard.kind == WF_SUBJECT_CORE ||
         wf_some_release_assembles(decision->question, &decision->standard.first);
}

static bool is_listed(const wf_decision *decision, wf_verdict fault, wf_departure_side side) {
  if (fault == WF_VERDICT_UNASSEMBLABLE || !has_standard_of_core(decision)) return false;
  const wf_departure *row = wf_departure_with(decision->question, answer_of(decision));
  return row && row->side == side && cite(decision, row);
}

// One release takes a statement that another refuses, or chooses another form for it.
static bool follows_other_release(const wf_decision *decision, wf_verdict fault) {
  return (wf_some_release_assembles(decision->question, answer_of(decision)) &&
          has_standard_of_core(decision)) ||
         is_listed(decision, fault, WF_SIDE_RELEASE);
}

static bool has_harmless_syntax(const wf_decision *decision, wf_verdict fault) {
  return is_listed(decision, fault, WF_SIDE_HARMLESS);
}

static bool encodes_other_fill(const wf_decision *decision, wf_verdict fault) {
  return fault == WF_VERDICT_MEANING && decision->question->verb == WF_ENC &&
         wf_same_instruction(decision->question->machine, decision->standard.first.bytes,
                             answer_of(decision)->bytes);
}

// An encoder may choose any encoding that does the same.
static bool encodes_same_effect(const wf_decision *decision, wf_verdict fault) {
  const wf_machine *machine = decision->question->machine;
  wf_unit right, given;
  return fault == WF_VERDICT_MEANING && decision->question->verb == WF_ENC &&
         wf_decode_whole(machine, decision->standard.first.bytes, &right) &&
         wf_decode_whole(machine, answer_of(decision)->bytes, &given) && wf_does_the_same(&right, &given);
}

// The one excuse against a case file: its row has a valid statement and does not say whether True16 is on,
// and the releases' defaults differ on that GPU.
static bool assembles_in_other_mode(const wf_decision *decision) {
  return wf_has_instruction(&decision->standard.first) && wf_leaves_mode_open(decision->question->machine) &&
         wf_some_release_assembles(decision->question, answer_of(decision)) && has_standard_of_core(decision);
}

static const struct {
  bool (*applies)(const wf_decision *decision, wf_verdict fault);
  wf_verdict verdict;
} excuses[] = {
    // the first that applies counts
    {ends_before_forbidden_literal, WF_VERDICT_ILLEGAL},     {splits_illegal_pair, WF_VERDICT_ILLEGAL},
    {has_no_text_to_give, WF_VERDICT_UNSUPPORTED},           {refuses_ignored_bits, WF_VERDICT_IGNORED_BITS},
    {splits_pair_for_ignored_bits, WF_VERDICT_IGNORED_BITS}, {refuses_contested, WF_VERDICT_CONTESTED},
    {follows_other_release, WF_VERDICT_CONTESTED},           {has_harmless_syntax, WF_VERDICT_SPELLING},
    {encodes_other_fill, WF_VERDICT_IGNORED_BITS},           {encodes_same_effect, WF_VERDICT_EQUIVALENT},
};

wf_verdict wf_excuse(const wf_decision *decision, wf_verdict fault) {
  if (!decision->question->machine->known) return fault;
  if (decision->is_binding) return assembles_in_other_mode(decision) ? WF_VERDICT_CONTESTED : fault;
  for (size_t i = 0; i < WF_COUNT(excuses); i++)
    if (excuses[i].applies(decision, fault)) return excuses[i].verdict;
  return fault;
}
