#include "triage/run/comparison.h"

#include <stdlib.h>

#include "oracles/cases/inputs.h"
#include "triage/describe/signature.h"

// Another tool, or another build, has other stacks and messages, and may or may not have an assembler to
// refuse its own text. So a crash is like any crash of the case, and the kind of a wrong field does not
// count.
static bool has_same_fault(const wf_finding *finding, const wf_judgement *now, wf_arena *arena) {
  if (finding->kind <= WF_VERDICT_HANG) return now->verdict == finding->kind;
  wf_signature signature;
  if (!wf_signature_read(finding->signature, finding->example.machine, &signature))
    return now->verdict == finding->kind &&
           wf_same_answer(&now->answer, &finding->answer, finding->example.verb);
  wf_properties own = wf_properties_of(&finding->example, arena);
  bool fits = false;
  for (size_t i = 0; i < now->differences.count; i++) {
    wf_difference each = now->differences.items[i];
    if (each.wrong != WF_AS_VERDICT_SAYS) each.kind = finding->kind;
    fits |= wf_symptom_fits(&signature.symptom, &own, &each);
  }
  wf_signature_free(&signature);
  return fits;
}

// A fault in reassembling cannot count as fixed in a subject that has no assembler.
static bool is_answered(wf_subject *subject, const wf_finding *finding, const wf_judgement *now) {
  bool needs_assembler = finding->kind == WF_VERDICT_ROUNDTRIP && finding->example.verb == WF_DIS;
  return now->compared && now->verdict != WF_VERDICT_UNSUPPORTED && !now->by_length && !now->by_mnemonic &&
         (!needs_assembler || wf_subject_has_verb(subject, finding->example.machine, WF_ASM));
}

static wf_vote vote_of(wf_votes *votes, wf_subject *subject, const wf_finding *finding,
                       const wf_judgement *now) {
  bool is_wrong = now->is_finding && (!wf_needs_strict(now->verdict) || wf_needs_strict(finding->kind));
  bool survives = finding->kind <= WF_VERDICT_HANG && wf_has_opinion(&now->answer);
  wf_vote_kind kind = is_wrong
                          ? (has_same_fault(finding, now, &votes->arena) ? WF_SAME_FAULT : WF_ANOTHER_FAULT)
                      : survives || is_answered(subject, finding, now) ? WF_RIGHT
                                                                       : WF_UNANSWERED;
  return (wf_vote){kind,
                   now->verdict,
                   {now->answer.status, wf_arena_copy(&votes->arena, now->answer.bytes),
                    wf_arena_copy(&votes->arena, now->answer.text)}};
}

static void gather(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_cases_add(context, *one);
}

// The cases of the findings that are listed come last in the batch.
static void ask(wf_votes *votes, size_t column, wf_judge *judge, const wf_cases *batch, const size_t *listed,
                size_t count) {
  wf_judgement *judgements = wf_allocate(batch->count, sizeof *judgements);
  wf_arena arena = {0};
  wf_judge_cases(judge, batch->cases, batch->count, WF_REASSEMBLE_ALL, NULL, judgements, &arena);
  for (size_t i = 0; i < count; i++)
    *wf_vote_at(votes, listed[i], column) = vote_of(
        votes, judge->subject, &votes->findings->findings[listed[i]], &judgements[batch->count - count + i]);
  wf_arena_free(&arena);
  free(judgements);
}

// For a finding that needs earlier cases, or that was judged against the reply in a case file.
static void ask_alone(wf_votes *votes, size_t column, wf_judge judge, size_t index) {
  const wf_finding *finding = &votes->findings->findings[index];
  bool has_reply = wf_is_expectation(finding) && wf_has_opinion(&finding->expected);
  wf_cases batch = {0};
  (void)wf_read_rows(wf_span_of(finding->earlier), (wf_case_sink){gather, &batch}, &(size_t){0});
  wf_cases_add(&batch, finding->example);
  if (has_reply) wf_expect(judge.reference = wf_open_expectations(), &finding->example, &finding->expected);
  if (*finding->earlier && judge.subject->forget) judge.subject->forget(judge.subject);
  ask(votes, column, &judge, &batch, &index, 1);
  if (has_reply) judge.reference->close(judge.reference);
  wf_cases_free(&batch);
}

void wf_ask_findings(wf_votes *votes, size_t column, wf_judge *judge) {
  const wf_findings *store = votes->findings;
  size_t *listed = wf_allocate(store->count, sizeof *listed);
  wf_cases batch = {0};
  for (size_t i = 0; i < store->count; i++) judge->strict |= wf_needs_strict(store->findings[i].kind);
  for (size_t i = 0; i < store->count; i++) {
    const wf_finding *each = &store->findings[i];
    if (*each->report) // it crashes the core, which the judge runs in this process
      *wf_vote_at(votes, i, column) =
          (wf_vote){WF_UNANSWERED, WF_VERDICT_UNSUPPORTED, {.status = WF_STATUS_UNSUPPORTED}};
    else if (*each->earlier || wf_is_expectation(each))
      ask_alone(votes, column, *judge, i);
    else
      listed[batch.count] = i, wf_cases_add(&batch, each->example);
  }
  ask(votes, column, judge, &batch, listed, batch.count);
  wf_cases_free(&batch);
  free(listed);
}
