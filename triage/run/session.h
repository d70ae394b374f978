// The pipeline that sweep, fuzz, replay and diff share: cases go in, are asked in batches, and results come
// out.
#ifndef WF_SESSION_H
#define WF_SESSION_H

#include "oracles/sweep/explore.h"
#include "triage/describe/describer.h"
#include "triage/diff/differ.h"
#include "triage/diff/patch.h"
#include "triage/gate/baseline.h"

// Where a case comes from. That alone decides how it is judged; session.c has the table.
typedef enum {
  WF_FROM_SWEEP,
  WF_FROM_LONG_LIST,  // of a search: a recording, or all first words
  WF_FROM_ENGINE,     // whose harness has checked the core's laws
  WF_FROM_BROKEN_LAW, // the same, where it has found one broken
  WF_FROM_EXPLORING,  // around an instruction that the core does not know
  WF_FROM_DIALECT,    // the subject's own text, with a change
  WF_FROM_CORPUS,     // a file of cases without replies
  WF_FROM_TEST, // a case that must be settled as it is: one with a reply, a single one, real code, a stored
                // row
  WF_SOURCE_COUNT
} wf_source;

#define WF_NO_PLACE ((wf_place){UINT32_MAX, 0}) // of a case that belongs to no site of the sweep

static inline bool wf_is_place(wf_place place) { return place.part != WF_NO_PLACE.part; }

typedef struct {
  // The caller sets these, and then calls wf_session_start. The session takes over the subjects and the
  // baseline.
  wf_judge judge;
  wf_subject *previous;  // the last accepted build, or NULL
  wf_baseline *baseline; // may be NULL
  wf_filter filter;
  const char *folder; // NULL to keep nothing
  const char *like;   // the GPU of --like, or NULL
  wf_patch patch;     // whose lines the report accounts for; all zeros for none
  bool is_fuzz;       // the run makes no claim to have asked any one case
  wf_changes
      *changes; // for `diff`, where each answer that differs from that of `previous` goes; otherwise NULL

  // Each `take` may be NULL.
  wf_case_sink on_finding; // gets the case of each new finding
  struct {
    void (*take)(void *context, const wf_case *one, const wf_judgement *judgement);
    void *context;
  } on_judged;

  wf_results results; // with this run's tally alone
  double started;

  // The cases that wait, which all have one source.
  wf_cases pending;
  wf_place *places;
  size_t pending_work; // in cases of one instruction
  wf_source source;
  wf_subject *replies;       // that they are held against in place of the reference, or NULL
  wf_cases explored, varied; // cases that answers have given rise to; they wait for the next batch

  wf_describer describer;
  wf_differ differ;
  wf_explorer explorer;
  wf_map shapes, own_texts;                // for wf_count_fields and wf_vary_own_text
  wf_map random_rows;                      // how many of the engines' wrong answers are kept, by bucket
  wf_coverage *asked;                      // by this process, answered or not
  bool has_unanswered;                     // among the cases that were new to that
  const wf_machine *latest[WF_VERB_COUNT]; // that the subject has answered for, by verb
} wf_session;

static inline wf_tally *wf_session_tally(wf_session *session) { return session->results.runs; }

// The session must not be moved afterwards, since it points into itself.
void wf_session_start(wf_session *session);

// Makes a forked copy into a job: it gets subjects and a tally of its own.
void wf_session_become_job(wf_session *session);

// How many cases are judged at once. Each batch costs a slow assembler several starts.
static inline size_t wf_session_batch(const wf_session *session) {
  bool is_slow = session->judge.subject->slow_assembler || session->judge.reference->slow_assembler ||
                 (session->previous && session->previous->slow_assembler);
  return is_slow ? 8 * WF_BATCH : WF_BATCH;
}

// Adds a case if the filter passes it, and judges the cases that wait once they are a batch.
void wf_session_add(wf_session *session, const wf_case *one, wf_source source);

// The same, but it judges them only if they have another source.
void wf_session_hold(wf_session *session, const wf_case *one, wf_source source);
void wf_session_hold_swept(wf_session *session, const wf_case *one, wf_place place);

// Judges the cases that wait, and those that their answers give rise to.
void wf_session_flush(wf_session *session);

// From now on cases are held against these stored replies, or with NULL, against the reference.
void wf_session_expect(wf_session *session, wf_subject *replies);

// Describes wrong answers, within a budget that grows with the cases that have been judged. At the end of a
// run the budget has a floor, so that a short run is described too.
void wf_session_describe(wf_session *session, bool is_at_end);

// Counts a case that was judged elsewhere.
void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement);

// Says why the run is not complete.
void wf_session_note_gap(wf_session *session, const char *format, ...) WF_PRINTF(2, 3);

// Brings the tally up to date with the clock and the subjects.
void wf_session_settle(wf_session *session);
void wf_session_close_subjects(wf_session *session);
void wf_session_free(wf_session *session);

#endif
