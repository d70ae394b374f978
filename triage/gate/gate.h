// The gate holds a run's answers against those of an accepted build, and so decides the exit code. It asks no
// subject, and depends on no signature, finding or clock.
#ifndef WF_GATE_H
#define WF_GATE_H

#include "triage/gate/baseline.h"

// Sets the standing of each difference as far as the baseline's rows and the row itself tell. wf_gate may
// later find that the baseline's sweep has had the case right. `baseline` may be NULL, here and there.
void wf_gate_row(wf_baseline *baseline, wf_answer_row *row);

// Sets the standing of every difference of the results, adds a row for each lost answer, and notes the
// entries that no longer show.
void wf_gate(wf_baseline *baseline, wf_results *results);

// What a run says of one difference of a baseline's row.
typedef enum { WF_UNTRIED, WF_STILL_SHOWS, WF_MENDED } wf_fate;

// `right` is the extent to which the run has answered the case, if it has no row for it.
wf_fate wf_fate_of(const wf_answer_row *accepted, size_t difference, const wf_results *run,
                   wf_answer_extent right);

#endif
