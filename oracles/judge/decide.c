// From the evidence about one case to its verdict and its differences.
#include <stdlib.h>
#include <strings.h>

#include "oracles/base/names.h"
#include "oracles/judge/departures.h"
#include "oracles/judge/dialect.h"
#include "oracles/judge/effects.h"
#include "oracles/judge/kernels.h"
#include "oracles/judge/stages.h"
#include "oracles/subjects/stack.h"

#define LONGEST_MESSAGE 200

// Whether a word of a message is about this case alone: a number, an address, a register or the mnemonic.
static bool is_particular(wf_span word, const char *mnemonic) {
  for (size_t i = 0; i < word.size; i++)
    if (word.data[i] >= '0' && word.data[i] <= '9') return true;
  size_t length = strlen(mnemonic);
  for (size_t i = 0; length && i + length <= word.size; i++)
    if (!strncasecmp(word.data + i, mnemonic, length)) return true;
  return false;
}

static bool is_memory_fault(wf_span message) {
  return wf_span_find(message, "AddressSanitizer") || wf_span_find(message, "SIGSEGV") ||
         wf_span_find(message, "SIGBUS");
}

// A stack tells crashes apart best, since one overrun can land in many kinds of memory. But one function can
// fail several checks.
wf_verdict wf_note_death(wf_decision *decision, wf_verdict kind, wf_span message) {
  wf_span stack = wf_cut_stack(&message);
  const char *quote = memmem(message.data, message.size, WF_BEFORE_QUOTE, strlen(WF_BEFORE_QUOTE));
  if (quote) message.size = (size_t)(quote - message.data);
  wf_buffer text = {0};
  wf_unit unit;
  const char *mnemonic = wf_case_unit(decision->question, &unit) <= WF_ILLEGAL ? wf_mnemonic(&unit) : "";
  for (message = wf_span_first(message, LONGEST_MESSAGE); message.size;) {
    wf_span word = wf_span_word(&message);
    if (!is_particular(word, mnemonic))
      wf_buffer_printf(&text, "%s%.*s", text.size ? " " : "", WF_SPAN_ARGS(word));
  }
  wf_difference death = wf_difference_of(kind, WF_DIES, "");
  if (stack.size) {
    death.given = wf_hash(wf_buffer_span(&text), 0);
    death.right = is_memory_fault(wf_buffer_span(&text)) ? 1 : death.given | 2;
    text.size = 0;
    wf_buffer_printf(&text, WF_STACK_PREFIX "%.*s", WF_SPAN_ARGS(stack));
  }
  death.text = wf_intern(wf_buffer_span(&text));
  WF_PUSH(decision->differences.items, decision->differences.count, death);
  wf_buffer_free(&text);
  return kind;
}

// With no second opinion, bits that the text does not carry have to be taken for ignored ones.
static wf_verdict check_round_trip_alone(const wf_evidence *evidence) {
  const wf_side *subject = &evidence->subject;
  wf_unit unit;
  bool decodes = evidence->question->verb == WF_DIS;
  if (subject->first.status == WF_STATUS_ILLEGAL) return WF_VERDICT_ILLEGAL;
  if (!wf_has_instruction(&subject->first) || !wf_has_opinion(&subject->back)) return WF_VERDICT_PARTIAL;
  if (wf_decode_on(evidence->question->machine, subject->first.bytes, &unit) == WF_ILLEGAL)
    return WF_VERDICT_ILLEGAL;
  if (!wf_has_instruction(&subject->back)) return decodes ? WF_VERDICT_UNASSEMBLABLE : WF_VERDICT_ROUNDTRIP;
  if (wf_span_equal(subject->first.bytes, subject->back.bytes)) return WF_VERDICT_PARTIAL;
  return decodes && wf_same_words(subject->first.text, subject->again.text) ? WF_VERDICT_IGNORED_BITS
                                                                            : WF_VERDICT_ROUNDTRIP;
}

// The row of departures.tsv that knows this wrong answer of LLVM's.
static const char *departure_of(const wf_decision *decision, wf_verdict fault) {
  const wf_side *subject = &decision->evidence->subject;
  if (!subject->is_llvm || decision->standard.kind != WF_SUBJECT_CORE || !decision->question->machine->known)
    return NULL;
  const wf_case statement = wf_reverse_case(decision->question, &subject->first);
  const wf_departure *found = fault == WF_VERDICT_UNASSEMBLABLE
                                  ? wf_departure_with(&statement, &subject->back)
                                  : wf_departure_with(decision->question, &subject->first);
  return found ? found->name : NULL;
}

// The reference's own reply counts, even where the core has taken its place as the standard.
static bool lacks_stored_effects(const wf_decision *decision) {
  const wf_evidence *evidence = decision->evidence;
  return decision->question->verb == WF_DIS && evidence->reference.kind == WF_SUBJECT_STORED &&
         wf_lacks_effects(evidence->judge, decision->outcome <= WF_ILLEGAL ? decision->unit : NULL,
                          evidence->reference.first.text, evidence->subject.first.text);
}

static wf_verdict run_stages(wf_decision *decision) {
  wf_choose_standard(decision);
  if (!wf_has_opinion(&decision->standard.first) || wf_has_died(&decision->standard.first))
    return decision->caveat;
  wf_read_decodings(decision);
  wf_verdict verdict = wf_find_differences(decision);
  if (wf_is_fault(verdict)) {
    verdict = wf_excuse(decision, verdict);
    if (!wf_is_fault(verdict)) decision->differences.count = 0;
  }
  decision->out->lacks_effects = lacks_stored_effects(decision);
  if (verdict == WF_VERDICT_AGREE && decision->out->lacks_effects) verdict = WF_VERDICT_PARTIAL;
  if (!wf_is_fault(verdict)) return decision->caveat == WF_VERDICT_AGREE ? verdict : decision->caveat;
  decision->out->expected = decision->standard.first;
  decision->out->departure = departure_of(decision, verdict);
  return verdict;
}

static wf_verdict decide(wf_decision *decision) {
  const wf_evidence *evidence = decision->evidence;
  const wf_answer *given = &evidence->subject.first, *expected = &evidence->reference.first;
  if (given->status == WF_STATUS_CRASH) return wf_note_death(decision, WF_VERDICT_CRASH, given->text);
  if (given->status == WF_STATUS_HANG) return WF_VERDICT_HANG;
  if (wf_is_kernel_case(decision->question) && wf_has_opinion(given))
    return wf_judge_kernel(evidence, decision->out, &decision->differences, decision->arena);
  if (wf_is_dialect_statement(evidence))
    return wf_check_own_statement(evidence, decision->out, &decision->differences);
  if (wf_lacks_reference(evidence) && wf_has_opinion(given)) return check_round_trip_alone(evidence);
  if (wf_has_opinion(given) && wf_has_opinion(expected)) return run_stages(decision);
  bool is_unrecorded = (wf_has_opinion(given) || given->status == WF_STATUS_UNRECORDED) &&
                       (wf_has_opinion(expected) || expected->status == WF_STATUS_UNRECORDED);
  return is_unrecorded ? WF_VERDICT_UNRECORDED : WF_VERDICT_UNSUPPORTED;
}

static bool is_finding(const wf_judgement *judgement, bool strict) {
  bool is_taken = judgement->answer.status == WF_STATUS_OK || judgement->expected.status == WF_STATUS_OK;
  if (judgement->verdict == WF_VERDICT_ILLEGAL && !is_taken) return false;
  return wf_is_fault(judgement->verdict) || (strict && wf_needs_strict(judgement->verdict));
}

void wf_keep_differences(const wf_differences *differences, wf_judgement *out, wf_arena *arena) {
  size_t size = differences->count * sizeof *differences->items;
  out->differences =
      (wf_differences){memcpy(wf_arena_aligned(arena, size), differences->items, size), differences->count};
}

void wf_decide(const wf_evidence *evidence, wf_judgement *out, wf_arena *arena) {
  const wf_case *question = evidence->question;
  wf_unit unit;
  wf_decision decision = {evidence, question, arena, out, .unit = &unit};
  decision.outcome = question->verb == WF_DIS ? wf_case_unit(question, &unit) : WF_UNDEFINED;
  *out = (wf_judgement){.answer = evidence->subject.first, .expected = evidence->reference.first};
  if (wf_is_dialect_statement(evidence)) out->expected = (wf_answer){.status = WF_STATUS_UNRECORDED};
  out->in_dialect = wf_is_dialect_statement(evidence);
  out->text_hangs = question->verb == WF_DIS && evidence->subject.back.status == WF_STATUS_HANG;
  out->compared = wf_has_opinion(&out->answer) && wf_has_opinion(&out->expected);
  out->verdict = decide(&decision);
  out->is_finding = is_finding(out, evidence->judge->strict && !wf_is_kernel_case(question));
  if (out->is_finding && wf_lacks_reference(evidence))
    out->expected = (wf_answer){.status = WF_STATUS_UNRECORDED}; // it is another GPU's
  if (out->is_finding && !wf_is_fault(out->verdict)) // a caveat takes the place of the verdict that was noted
    for (size_t i = 0; i < decision.differences.count; i++) decision.differences.items[i].kind = out->verdict;
  if (out->is_finding && !decision.differences.count)
    (void)wf_note(&decision, out->verdict, WF_AS_VERDICT_SAYS, "");
  if (out->is_finding) wf_keep_differences(&decision.differences, out, arena);
  free(decision.differences.items);
}
