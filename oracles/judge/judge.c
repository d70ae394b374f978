// Gathers the evidence for a batch of cases, in two rounds of questions to each side.
#include <stdlib.h>

#include "oracles/judge/dialect.h"
#include "oracles/judge/laws.h"
#include "oracles/judge/releases.h"

typedef struct {
  wf_case *cases;
  wf_answer **replies; // where each answer goes
  size_t count;
} questions;

static void pose(questions *to, wf_case question, wf_answer *reply) {
  to->replies = wf_grow(to->replies, to->count, sizeof(wf_answer *));
  to->replies[to->count] = reply;
  WF_PUSH(to->cases, to->count, question);
}

static void put_to(wf_asker *ask, wf_subject *subject, wf_limits limits, questions *list, wf_arena *arena) {
  wf_answer *answers = wf_allocate(list->count, sizeof *answers);
  if (list->count) ask(subject, limits, list->cases, list->count, answers, arena);
  for (size_t i = 0; i < list->count; i++) *list->replies[i] = answers[i];
  free(answers);
  free(list->cases);
  free(list->replies);
  *list = (questions){0};
}

static bool answered(const wf_answer *answer) {
  return wf_has_instruction(answer) || answer->status == WF_STATUS_REJECT;
}

static void pose_reverse(questions *to, const wf_case *question, const wf_answer *about, wf_answer *reply) {
  if (wf_has_instruction(about) &&
      (question->verb != WF_DIS || (about->text.size && !wf_is_fields(about->text))))
    pose(to, wf_reverse_case(question, about), reply);
}

static bool needs_reassembly(wf_reassembly policy, const wf_evidence *evidence, bool same) {
  if (policy == WF_REASSEMBLE_ALL) return true;
  if (same) return false;
  if (!evidence->subject.writer->slow_assembler) return true;
  wf_unit read, decoded;
  return wf_case_unit(&(wf_case){WF_ASM, evidence->question->machine, evidence->subject.first.text}, &read) !=
             WF_VALID ||
         wf_case_unit(evidence->question, &decoded) != WF_VALID || !wf_same(&read, &decoded);
}

// A decoder may refuse ignored bits only if it takes the instruction without them. So after a refusal it
// is asked the canonical bytes of the first release of LLVM for which these bytes are not canonical.
static void pose_canonical(questions *to, const wf_case *question, wf_side *side, wf_arena *arena) {
  wf_unit unit;
  if (question->verb != WF_DIS || side->first.status != WF_STATUS_REJECT) return;
  wf_readings all = wf_readings_of(question->machine);
  for (const wf_machine *each = all.first; each < all.end; each++) {
    if (wf_decode_on(each, question->input, &unit) != WF_VALID || !wf_ignored_bits(&unit, NULL)) continue;
    char *bytes = wf_arena_take(arena, WF_MAX_BYTES);
    pose(to, (wf_case){WF_DIS, question->machine, {bytes, wf_encode_canonical(&unit, (uint8_t *)bytes)}},
         &side->canonical);
    return;
  }
}

// With no reference, a round trip that changes the bytes is taken one step further.
static void pose_again(questions *to, wf_evidence *evidence) {
  wf_side *side = &evidence->subject;
  if (!wf_lacks_reference(evidence) || wf_is_kernel_case(evidence->question) ||
      wf_span_equal(side->first.bytes, side->back.bytes))
    return;
  wf_case back = wf_reverse_case(evidence->question, &side->first);
  pose_reverse(to, &back, &side->back, &side->again);
}

static void follow_up(wf_evidence *evidence, wf_reassembly policy, questions *subject, questions *reference,
                      wf_arena *arena) {
  const wf_case *question = evidence->question;
  const wf_answer *given = &evidence->subject.first, *expected = &evidence->reference.first;
  if (wf_is_kernel_case(question)) return;
  bool is_alone = wf_lacks_reference(evidence) || wf_is_dialect_statement(evidence),
       is_in_dialect = question->verb == WF_DIS && given->status == WF_STATUS_OK &&
                       evidence->subject.writer->offers.has_dialect;
  if (is_alone || is_in_dialect) pose_reverse(subject, question, given, &evidence->subject.back);
  if (is_alone || !answered(given) || !answered(expected) || given->status == WF_STATUS_ILLEGAL ||
      expected->status == WF_STATUS_ILLEGAL)
    return;
  bool same = wf_answer_alike(evidence);
  if (question->verb == WF_DIS && !is_in_dialect && evidence->subject.kind != WF_SUBJECT_CORE &&
      (evidence->subject.kind == WF_SUBJECT_STORED || wf_has_instruction(expected)) &&
      wf_has_instruction(given) && needs_reassembly(policy, evidence, same))
    pose_reverse(subject, question, given, &evidence->subject.back);
  if (same) return;
  pose_canonical(subject, question, &evidence->subject, arena);
  pose_canonical(reference, question, &evidence->reference, arena);
  if (evidence->reference.kind == WF_SUBJECT_CORE) return;
  pose_reverse(reference, question, wf_has_instruction(expected) ? expected : given,
               &evidence->reference.back);
  if (question->verb == WF_DIS && evidence->reference.kind == WF_SUBJECT_LIVE && wf_has_instruction(expected))
    pose_reverse(reference, question, given, &evidence->reading);
}

static wf_side side_of(wf_subject *subject) {
  const wf_answer unasked = {.status = WF_STATUS_UNRECORDED};
  return (wf_side){subject->kind, subject, false, unasked, unasked, unasked, unasked};
}

static void check_laws(const wf_case *one, wf_judgement *out, wf_arena *arena) {
  const wf_target *target = &one->machine->target;
  const char *law = one->verb == WF_DIS ? wf_check_bytes(target, wf_bytes_of(one->input), one->input.size)
                                        : wf_check_text(target, one->input.data, one->input.size);
  if (!law) return;
  wf_difference broken = wf_difference_of(WF_VERDICT_ROUNDTRIP, WF_BREAKS_LAW, law);
  out->verdict = WF_VERDICT_ROUNDTRIP;
  out->is_finding = true;
  wf_keep_differences(&(wf_differences){&broken, 1}, out, arena);
}

static void conclude(const wf_evidence *evidence, wf_judgement *out, wf_arena *arena) {
  const wf_case *one = evidence->question;
  wf_decide(evidence, out, arena);
  if (evidence->judge->checks_laws && !out->is_finding && one->machine->known && one->verb <= WF_ASM)
    check_laws(one, out, arena);
  wf_rate_differences(one, out);
}

// A second answer may clear a finding, or change its differences. So neither the breaker nor the end of the
// run may withhold it, or one answer would be judged in two ways.
static void complete_findings(wf_evidence *all, size_t count, wf_limits limits, wf_judgement *out,
                              wf_arena *arena) {
  questions withheld = {0};
  size_t *indices = NULL, open = 0;
  for (size_t i = 0; i < count; i++) {
    wf_side *side = &all[i].subject;
    if (!out[i].is_finding) continue;
    size_t before = withheld.count;
    if (wf_was_withheld(&side->back)) pose_reverse(&withheld, all[i].question, &side->first, &side->back);
    if (wf_was_withheld(&side->canonical)) pose_canonical(&withheld, all[i].question, side, arena);
    if (wf_was_withheld(&side->again)) pose_again(&withheld, &all[i]);
    if (withheld.count > before) WF_PUSH(indices, open, i);
  }
  if (open) put_to(wf_ask_owed, all->judge->subject, limits, &withheld, arena);
  for (size_t i = 0; i < open; i++) conclude(&all[indices[i]], &out[indices[i]], arena);
  free(indices);
}

// `answers` is NULL if the subject has yet to be asked.
static void judge_all(wf_judge *judge, const wf_case *cases, const wf_answer *answers, size_t count,
                      wf_reassembly policy, const bool *always, wf_judgement *out, wf_arena *arena) {
  wf_evidence *evidence = wf_resize(NULL, count, sizeof *evidence);
  questions subject = {0}, reference = {0};
  wf_limits limits = wf_usual_limits(judge->subject);
  if (judge->limits.timeout > 0) limits.timeout = judge->limits.timeout;
  if (judge->limits.breaker) limits.breaker = judge->limits.breaker;
  for (size_t i = 0; i < count; i++) {
    evidence[i] = (wf_evidence){judge, &cases[i], side_of(judge->subject), side_of(judge->reference),
                                .reading.status = WF_STATUS_UNRECORDED};
    if (answers)
      evidence[i].subject.first = answers[i];
    else
      pose(&subject, cases[i], &evidence[i].subject.first);
    pose(&reference, cases[i], &evidence[i].reference.first);
  }
  put_to(wf_ask_within, judge->subject, limits, &subject, arena);
  put_to(wf_ask_within, judge->reference, wf_usual_limits(judge->reference), &reference, arena);
  if (judge->subject->kind != WF_SUBJECT_LIVE || judge->strict) policy = WF_REASSEMBLE_ALL;
  for (size_t i = 0; i < count; i++)
    follow_up(&evidence[i], always && always[i] ? WF_REASSEMBLE_ALL : policy, &subject, &reference, arena);
  put_to(wf_ask_within, judge->subject, limits, &subject, arena);
  put_to(wf_ask_within, judge->reference, wf_usual_limits(judge->reference), &reference, arena);
  for (size_t i = 0; i < count; i++) pose_again(&subject, &evidence[i]);
  put_to(wf_ask_within, judge->subject, limits, &subject, arena);
  const bool is_llvm[] = {wf_is_llvm(judge->reference), wf_is_llvm(judge->subject)};
  for (size_t i = 0; i < count; i++) {
    evidence[i].reference.is_llvm = is_llvm[0];
    evidence[i].subject.is_llvm = is_llvm[1];
    conclude(&evidence[i], &out[i], arena);
  }
  complete_findings(evidence, count, limits, out, arena);
  free(evidence);
}

void wf_judge_cases(wf_judge *judge, const wf_case *cases, size_t count, wf_reassembly policy,
                    const bool *always, wf_judgement *out, wf_arena *arena) {
  judge_all(judge, cases, NULL, count, policy, always, out, arena);
}

void wf_judge_answers(wf_judge *judge, const wf_case *cases, const wf_answer *answers, size_t count,
                      wf_reassembly policy, wf_judgement *out, wf_arena *arena) {
  judge_all(judge, cases, answers, count, policy, NULL, out, arena);
}
