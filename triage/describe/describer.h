// From wrong answers to findings. The buckets take turns. In its turn, a bucket's first answer that no
// finding explains is shrunk and scanned, which gives a signature. All this only makes a report readable, so
// it has a budget.
#ifndef WF_DESCRIBER_H
#define WF_DESCRIBER_H

#include "triage/describe/known.h"
#include "triage/describe/location.h"
#include "triage/store/results.h"

typedef struct {
  const wf_judge *judge; // of the run
  wf_results *results;
  struct {
    void (*take)(void *context, const wf_finding *finding); // gets each new one
    void *context;
  } listener;

  struct wf_waiting *queues;
  size_t queue_count;
  wf_map queue_numbers; // from 1
  wf_known known;
  wf_locator locator;
  wf_trials trials;
  wf_judge trial_judge;
  wf_subject *core;
  wf_arena arena;
} wf_describer;

// The describer must not be moved afterwards, since it points into itself.
void wf_describer_start(wf_describer *describer, const wf_judge *judge, const wf_filter *filter,
                        wf_results *results);

// How a run has met a row.
typedef struct {
  const wf_case *earlier; // the cases of its batch that came before it, on which its answer may depend
  size_t earlier_count;
  const wf_answer_row
      *decoding; // NULL, or the case that the user gave, whose text is the row's: the finding is about that
} wf_meeting;

// Lets each difference of a row of the results wait, unless it is known or has a finding. The row must have
// its buckets.
void wf_describer_add(wf_describer *describer, const wf_answer_row *row, wf_meeting meeting);

// Describes what waits, until all trials so far have cost `budget` cases, the seconds are over, or the run
// stops.
void wf_describe(wf_describer *describer, size_t budget, double seconds);

// Gives a finding to a row that crashes or hangs the sanitized harness. `report` is the sanitizer's.
wf_finding *wf_describe_harness_death(wf_describer *describer, wf_answer_row *row, wf_span report);

// Gives a location to each finding of the run's subject that has none, such as those that were never shrunk,
// until the run stops.
void wf_locate_other_findings(wf_describer *describer);

void wf_describer_free(wf_describer *describer);

// ---- leftovers.c ----

// Gives a finding to each difference that has none, and asks nothing. What no signature explains goes to one
// finding for its bucket, made from the shortest case. The rows must have their buckets. Returns how many
// differences that are not known went to such findings.
size_t wf_describe_leftovers(wf_results *results);

#endif
