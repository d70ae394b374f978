// What a session keeps of a judged batch: a row for each wrong answer, and how far each other case was
// answered.
#ifndef WF_WRONG_ANSWERS_H
#define WF_WRONG_ANSWERS_H

#include "triage/run/session.h"

typedef struct {
  wf_judge judge; // that has judged it
  const wf_case *cases;
  const wf_place *places;
  wf_judgement *judgements;
  size_t count;
  wf_arena *arena;
  bool is_search;  // otherwise the user has given its cases, and findings are about those
  bool is_sweep;   // a case without a place stands in for an opcode that the filter stops
  bool is_random;  // as in wf_answer_row
  bool is_endless; // its right answers are not remembered, and nor are all the wrong ones of a bucket
} wf_batch;

// Asks the previous build about each wrong or missing answer that the baseline does not settle.
void wf_keep_answers(wf_session *session, const wf_batch *batch);

// Whether the baseline has the case for a fault that shows only if its text is reassembled.
bool wf_failed_round_trip(const wf_session *session, const wf_case *one);

#endif
