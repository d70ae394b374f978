#include "triage/session.h"

#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "triage/shrink.h"

void wf_session_start(wf_session *session, wf_subject *subject, wf_subject *reference, bool strict,
                      const char *folder) {
  *session = (wf_session){
      .judge = {.subject = subject, .reference = reference, .strict = strict, .checks_laws = true},
      .findings = {.folder = folder, .subject = subject->spec, .strict = strict},
      .started = wf_seconds(),
  };
  if (folder) wf_make_folder(folder);
}

static void count_verdict(wf_session *session, const wf_case *one, const wf_judgement *judgement) {
  session->cases++;
  session->verdicts[judgement->verdict]++;
  session->compared += judgement->compared;
  session->by_mnemonic += judgement->by_mnemonic;
  wf_status expected = judgement->expected.status, given = judgement->answer.status;
  session->answered_by_reference += expected != WF_STATUS_UNSUPPORTED && expected != WF_STATUS_UNRECORDED;
  if (one->machine->known && given != WF_STATUS_UNSUPPORTED && given != WF_STATUS_UNRECORDED)
    ++*wf_map_at(&session->checked, one->machine->target.gpu->number);
}

static size_t add_finding(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                          wf_span report) {
  size_t before = session->findings.count;
  size_t index = wf_findings_add(&session->findings, one, judgement, session->judge.reference->spec, report);
  if (index == before && session->on_finding.take && !report.size)
    session->on_finding.take(session->on_finding.context, one, NULL);
  return index;
}

void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                      wf_span report) {
  count_verdict(session, one, judgement);
  if (judgement->is_finding) (void)add_finding(session, one, judgement, report);
}

// What a case is named must not depend on the breaker.
static void shrink_fully(wf_judge *judge, wf_case *cases, wf_judgement *judgements, const size_t *chosen,
                         size_t count, wf_arena *arena) {
  double started = judge->subject->breaker.started;
  judge->subject->breaker.started = 0;
  wf_shrink(judge, cases, judgements, chosen, count, arena);
  judge->subject->breaker.started = started;
}

// Of the cases with one key, the first, second, fourth and so on are shrunk. The others count towards the
// finding that the latest of those came to.
static void judge_batch(wf_session *session, wf_case *cases, size_t count) {
  wf_arena arena = {0};
  wf_judgement *judgements = wf_resize(NULL, count, sizeof *judgements);
  uint64_t *keys = wf_allocate(count, sizeof *keys);
  size_t *chosen = wf_allocate(count, sizeof *chosen), chosen_count = 0;
  wf_judge_cases(&session->judge, cases, count, judgements, &arena);
  for (size_t i = 0; i < count; i++) {
    if (!wf_can_shrink(&session->judge, &cases[i], &judgements[i])) continue;
    keys[i] = wf_finding_key(&cases[i], &judgements[i], wf_is_mute(judgements[i].verdict));
    uint64_t seen = ++*wf_map_at(&session->seen, keys[i]);
    if (!(seen & (seen - 1))) chosen[chosen_count++] = i;
  }
  if (chosen_count) shrink_fully(&session->judge, cases, judgements, chosen, chosen_count, &arena);
  for (size_t i = 0, next = 0; i < count; i++) {
    count_verdict(session, &cases[i], &judgements[i]);
    bool is_shrunk = next < chosen_count && chosen[next] == i;
    next += is_shrunk;
    if (keys[i] && !is_shrunk) {
      wf_finding_tally(&session->findings.findings[wf_map_get(&session->named, keys[i])], &cases[i],
                       &judgements[i]);
    } else if (judgements[i].is_finding) {
      size_t index = add_finding(session, &cases[i], &judgements[i], (wf_span){0});
      if (is_shrunk) *wf_map_at(&session->named, keys[i]) = index;
    }
  }
  free(chosen);
  free(keys);
  free(judgements);
  wf_arena_free(&arena);
}

void wf_session_flush(wf_session *session) {
  for (size_t first = 0; first < session->pending.count; first += WF_BATCH)
    judge_batch(session, session->pending.cases + first,
                session->pending.count - first < WF_BATCH ? session->pending.count - first : WF_BATCH);
  wf_cases_free(&session->pending);
}

void wf_session_hold(wf_session *session, const wf_case *one) {
  if (wf_filter_passes(&session->filter, one))
    wf_cases_add(&session->pending, *one);
  else
    session->filtered++;
}

void wf_session_add(wf_session *session, const wf_case *one) {
  wf_session_hold(session, one);
  if (session->pending.count >= WF_BATCH) wf_session_flush(session);
}

static void take(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_session_add(context, one);
}

wf_case_sink wf_session_sink(wf_session *session) { return (wf_case_sink){take, session}; }
