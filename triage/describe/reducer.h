// From wrong answers to findings. Each difference of each case either fits a signature that is known already,
// or is shrunk and spread to give a new one. None is passed over because it looks like another.
#ifndef WF_REDUCER_H
#define WF_REDUCER_H

#include "triage/describe/known.h"

typedef struct {
  wf_cases list;
  size_t next;
} wf_case_queue;

static inline size_t wf_queue_length(const wf_case_queue *queue) { return queue->list.count - queue->next; }

typedef struct {
  wf_judge *judge; // of the run
  const char *like;
  bool hurries; // after a first hang, the subject gets less time for each case
  // A search also looks for the neighbours of each finding, on these machines too. And where right text does
  // not assemble, it takes the text for the case.
  bool searches;
  const wf_machine *const *machines;
  size_t machine_count;
  struct {
    void (*take)(void *context, const wf_finding *finding); // gets each new one
    void *context;
  } listener;

  // Wrong answers that resemble a finding wait with the neighbours, and are not shrunk at once.
  bool postpones;
  // There is no baseline, so any finding fails the run, and an answer that is only like one can wait too.
  bool all_are_new;

  size_t untriaged; // wrong answers that were left when the run stopped
  wf_known known;
  wf_trials trials;
  wf_judge trial_judge;
  wf_subject *core, *recorded;
  wf_map variety; // how many signatures have come up, by field and way of being wrong
  wf_case_queue postponed, neighbours;
  size_t portion;     // of those that are tried at once; it grows while they give no new signature
  wf_trial *failures; // among the trials of the fault in hand
  size_t failure_count;
} wf_reducer;

// The reducer must not be moved afterwards, since it points into itself.
void wf_reducer_start(wf_reducer *reducer, wf_judge *judge, const wf_filter *filter, wf_findings *findings);

// Cases in the order in which they were judged. Those before `first` only lead up to the others.
typedef struct {
  const wf_case *cases;
  const wf_judgement *judgements;
  size_t first, count;
  // NULL, or for each case NULL or the signature that it was stored with. Such a case is not shrunk again.
  const wf_signature *const *stored;
  void (*count_case)(void *context, size_t index,
                     wf_finding *finding); // for each of its differences; may be NULL
  void *context;
} wf_batch;

void wf_reduce(wf_reducer *reducer, const wf_batch *batch);

// Tries some of the postponed cases, or failing those, of the neighbours. Returns false if none was waiting.
bool wf_reduce_backlog(wf_reducer *reducer);

// Adds a finding for a case that crashes or hangs the sanitized harness. `report` is the sanitizer's.
wf_finding *wf_reduce_harness_death(wf_reducer *reducer, const wf_case *one, const wf_judgement *judgement,
                                    wf_span report);

void wf_reducer_free(wf_reducer *reducer);

#endif
