// The first stage: the answer that the subject is held to. That is the reference's, unless there is a reason
// to doubt it. A doubtful reference excuses no answer, so the core's then takes its place.
#include "oracles/judge/departures.h"
#include "oracles/judge/stages.h"

static bool contradicts_itself(const wf_decision *decision) {
  const wf_case *question = decision->question;
  const wf_answer *given = &decision->evidence->subject.first, *first = &decision->standard.first,
                  *back = &decision->standard.back;
  if (question->verb == WF_DIS && !wf_has_instruction(first)) // it refuses bytes that its assembler makes
    return wf_has_instruction(back) && wf_span_equal(back->bytes, given->bytes);
  if (wf_has_died(back) || (wf_has_instruction(first) && back->status == WF_STATUS_REJECT)) return true;
  if (!wf_has_instruction(back)) return false;
  if (question->verb == WF_DIS) return !wf_same_instruction(question->machine, first->bytes, back->bytes);
  return wf_has_instruction(first)
             ? back->status == WF_STATUS_ILLEGAL || back->bytes.size != first->bytes.size
             : wf_same_words(back->text, given->text);
}

static bool is_at_fault(const wf_decision *decision) {
  const wf_side *reference = &decision->standard;
  return contradicts_itself(decision) || (reference->is_llvm && decision->question->machine->known &&
                                          wf_departure_with(decision->question, &reference->first));
}

// A decoder may refuse ignored bits only if it takes the instruction without them.
static bool refuses_ignored_bits(const wf_decision *decision) {
  return decision->outcome == WF_VALID && decision->standard.first.status == WF_STATUS_REJECT &&
         wf_ignored_bits(decision->unit, NULL) && decision->standard.canonical.status != WF_STATUS_REJECT;
}

// A reference that prints what the subject prints, as its own recording does, cannot tell which step of the
// subject's round trip is wrong.
static bool shares_failed_round_trip(const wf_decision *decision) {
  const wf_side *subject = &decision->evidence->subject;
  const wf_machine *machine = decision->question->machine;
  if (decision->question->verb != WF_DIS || decision->standard.kind == WF_SUBJECT_CORE || !machine->known ||
      machine->ahead)
    return false;
  return subject->back.status == WF_STATUS_REJECT ||
         (wf_has_instruction(&subject->back) &&
          !wf_same_instruction(machine, subject->first.bytes, subject->back.bytes));
}

static void replace(wf_decision *decision, wf_verdict caveat, wf_answer answer) {
  const wf_answer unasked = {.status = WF_STATUS_UNRECORDED};
  decision->standard = (wf_side){WF_SUBJECT_CORE, .first = answer, unasked, unasked, unasked};
  decision->is_replaced = true;
  decision->is_binding = false;
  decision->caveat = caveat;
}

// The core cannot vouch for itself, nor for a GPU that it does not know.
static void replace_by_core(wf_decision *decision, wf_verdict caveat) {
  bool can_judge = decision->evidence->subject.kind != WF_SUBJECT_CORE && !decision->question->machine->ahead;
  replace(decision, caveat,
          can_judge ? wf_core_answer(decision->question, decision->arena)
                    : (wf_answer){.status = WF_STATUS_UNSUPPORTED});
}

// If the subject takes a contested instruction that the reference refuses, the core says what it means.
static void replace_if_contested(wf_decision *decision) {
  wf_unit unit;
  char bytes[WF_MAX_BYTES], text[WF_MAX_TEXT];
  if (!wf_has_instruction(&decision->evidence->subject.first) ||
      wf_has_instruction(&decision->standard.first) || !decision->question->machine->known)
    return;
  const wf_departure *contest = wf_contest_of(decision->question, &unit);
  if (!contest) return;
  decision->out->departure = contest->name;
  replace(decision, WF_VERDICT_CONTESTED,
          (wf_answer){WF_STATUS_OK,
                      wf_arena_copy(decision->arena, (wf_span){bytes, wf_encode(&unit, (uint8_t *)bytes)}),
                      wf_arena_copy(decision->arena, (wf_span){text, wf_print(&unit, text)})});
}

void wf_choose_standard(wf_decision *decision) {
  const wf_evidence *evidence = decision->evidence;
  const wf_side *reference = &evidence->reference;
  bool is_marked = reference->first.status == WF_STATUS_ILLEGAL && decision->question->verb == WF_DIS;
  decision->standard = *reference;
  decision->is_binding = wf_is_case_file(reference->writer);
  bool is_illegal = is_marked || (decision->outcome == WF_ILLEGAL && !decision->is_binding);
  decision->caveat = is_illegal ? WF_VERDICT_ILLEGAL : WF_VERDICT_AGREE;
  if (wf_has_died(&reference->first)) {
    replace_by_core(decision, WF_VERDICT_REFERENCE_FAULT);
    return;
  }
  if (decision->is_binding) return;
  if (wf_answer_alike(evidence)) {
    if (shares_failed_round_trip(decision)) replace_by_core(decision, WF_VERDICT_REFERENCE_FAULT);
    return;
  }
  if (reference->kind != WF_SUBJECT_CORE) {
    if (is_illegal)
      replace_by_core(decision,
                      decision->outcome == WF_VALID ? WF_VERDICT_REFERENCE_FAULT : WF_VERDICT_ILLEGAL);
    else if (is_at_fault(decision))
      replace_by_core(decision, WF_VERDICT_REFERENCE_FAULT);
    else if (refuses_ignored_bits(decision) && wf_has_instruction(&evidence->subject.first))
      replace_by_core(decision, WF_VERDICT_IGNORED_BITS);
  }
  if (wf_has_opinion(&decision->standard.first)) replace_if_contested(decision);
}
