#include "triage/session.h"

#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"

void wf_session_start(wf_session *session, wf_subject *subject, wf_subject *reference, bool strict,
                      const char *folder) {
  *session = (wf_session){
      .judge = {.subject = subject, .reference = reference, .strict = strict, .checks_laws = true},
      .findings = {.folder = folder, .subject = subject->spec, .strict = strict},
      .started = wf_seconds(),
  };
  if (folder) wf_make_folder(folder);
}

void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                      wf_span report) {
  session->cases++;
  session->verdicts[judgement->verdict]++;
  session->compared += judgement->compared;
  session->by_mnemonic += judgement->by_mnemonic;
  wf_status expected = judgement->expected.status, given = judgement->answer.status;
  session->answered_by_reference += expected != WF_STATUS_UNSUPPORTED && expected != WF_STATUS_UNRECORDED;
  if (one->machine->known && given != WF_STATUS_UNSUPPORTED && given != WF_STATUS_UNRECORDED)
    ++*wf_map_at(&session->checked, one->machine->target.gpu->number);
  if (judgement->is_finding &&
      wf_findings_add(&session->findings, one, judgement, session->judge.reference->spec, report) &&
      session->on_finding.take && !report.size)
    session->on_finding.take(session->on_finding.context, one, NULL);
}

void wf_session_flush(wf_session *session) {
  wf_judgement *judgements = wf_resize(NULL, WF_BATCH, sizeof *judgements);
  for (size_t first = 0; first < session->pending.count; first += WF_BATCH) {
    const wf_case *cases = session->pending.cases + first;
    size_t count = session->pending.count - first < WF_BATCH ? session->pending.count - first : WF_BATCH;
    wf_arena arena = {0};
    wf_judge_cases(&session->judge, cases, count, judgements, &arena);
    for (size_t i = 0; i < count; i++) wf_session_count(session, &cases[i], &judgements[i], (wf_span){0});
    wf_arena_free(&arena);
  }
  free(judgements);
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
