// One run of the judge: cases go in, and results come out.
#ifndef WF_SESSION_H
#define WF_SESSION_H

#include "oracles/sweep/explore.h"
#include "triage/describe/reducer.h"
#include "triage/gate/acceptance.h"

typedef struct {
  wf_judge judge;
  wf_filter filter;
  const char *folder;    // NULL to keep nothing
  wf_accepted *baseline; // may be NULL
  wf_results results;    // with this run's tally alone
  wf_reducer reducer;
  wf_explorer explorer;
  wf_cases pending;
  wf_cases raised;     // by exploring; they wait for the next batch
  wf_cases statements; // made of the subject's own text, which the filter cannot read; they wait too
  bool explores;       // it makes its own cases, and so also tries those around what the core does not know
  bool asks_all;       // a case is spared only if a finding says that it crashes or hangs the subject
  bool sends_fields;   // each valid instruction in bytes is also sent as fields, if the subject is an encoder
  wf_map shapes, varied; // for wf_count_fields and wf_vary_own_text
  wf_reassembly reassembly;
  bool sends_text; // each instruction comes as text too, so not even a new point of coverage is reassembled
  bool defers;     // wrong answers wait for wf_session_catch_up, unless there is a crash or a hang among them
  struct wf_judged_batch *deferred;
  size_t deferred_count;
  bool keeps_backlog;  // the caller gives the reducer's backlog its turns; otherwise it is worked off after
                       // each batch
  wf_coverage *asked;  // by this process, answered or not
  bool has_unanswered; // among the cases that were new to that
  double reducing_seconds;
  const wf_machine *latest[WF_VERB_COUNT]; // that the subject has answered for, by verb
  double started;
  wf_case_sink on_finding; // gets the case of each new finding; `take` may be NULL
  wf_case_sink
      on_uncompared; // gets each case that was not compared, with the subject's answer; `take` may be NULL
  struct {
    void (*take)(void *context, const wf_case *one, wf_finding *finding); // may be NULL
    void *context;
  } on_shown; // gets each case that is counted towards a finding
} wf_session;

static inline wf_tally *wf_session_tally(wf_session *session) { return session->results.runs; }

// The session takes over the subjects. It must not be moved afterwards, since it points into itself.
void wf_session_start(wf_session *session, wf_subject *subject, wf_subject *reference, bool strict,
                      const char *folder);

// Sets the session up for fuzz or sweep, which make their own cases.
void wf_session_search(wf_session *session);

// How many cases are judged at once. Each batch costs a slow assembler several starts.
static inline size_t wf_session_batch(const wf_session *session) {
  return session->judge.subject->slow_assembler || session->judge.reference->slow_assembler ? 8 * WF_BATCH
                                                                                            : WF_BATCH;
}

// Cases are judged in batches; wf_session_flush judges those that wait.
void wf_session_add(wf_session *session, const wf_case *one);
void wf_session_hold(wf_session *session, const wf_case *one); // adds it, and leaves it waiting in any case
void wf_session_hold_swept(wf_session *session,
                           const wf_case *one); // the sweep has applied --only and --skip
void wf_session_flush(wf_session *session);
wf_case_sink wf_session_sink(wf_session *session);

// Reduces the wrong answers that have been deferred, and defers no more.
void wf_session_catch_up(wf_session *session);

// Counts a case that was judged elsewhere.
void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement);

// Notes that the subject has answered a case of this machine and verb.
void wf_session_note_answer(wf_session *session, const wf_machine *machine, wf_verb verb);
const char *wf_answered_name(const wf_machine *machine, wf_verb verb); // as WF_ANSWERED has it

// Counts a case once more towards a finding.
void wf_session_tally_finding(wf_session *session, wf_finding *finding);

// Says why the run is not complete.
void wf_session_note_gap(wf_session *session, const char *format, ...) WF_PRINTF(2, 3);

// Brings the tally up to date with the clock and the subjects.
void wf_session_settle(wf_session *session);
void wf_session_free(wf_session *session);

#endif
