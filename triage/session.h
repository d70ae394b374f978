// One run of the judge: cases go in, and findings and a summary come out.
#ifndef WF_SESSION_H
#define WF_SESSION_H

#include "oracles/filter.h"
#include "triage/findings.h"

typedef struct {
  wf_judge judge;
  wf_findings findings;
  wf_filter filter;
  wf_cases pending;
  size_t filtered, by_mnemonic;
  size_t cases, compared, verdicts[WF_VERDICT_COUNT];
  size_t answered_by_reference;
  wf_map checked;     // how many cases the subject answered, by GPU number
  wf_map seen, named; // by the key of a case that can shrink: how often it came, and its finding's index
  double started;
  wf_case_sink on_finding; // gets the case of each new finding; `take` may be NULL
} wf_session;

// `folder` may be NULL.
void wf_session_start(wf_session *session, wf_subject *subject, wf_subject *reference, bool strict,
                      const char *folder);

// Cases are judged in batches; wf_session_flush judges those that wait.
void wf_session_add(wf_session *session, const wf_case *one);
void wf_session_hold(wf_session *session, const wf_case *one); // adds it, and leaves it waiting in any case
void wf_session_flush(wf_session *session);
wf_case_sink wf_session_sink(wf_session *session);

// Counts a case that was judged elsewhere.
void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement, wf_span report);

// ---- summary.c ----

// Judges what waits, saves and prints the summary, and frees the session's findings.
wf_exit wf_session_finish(wf_session *session);

#endif
