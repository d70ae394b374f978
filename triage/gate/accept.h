// What the command `baseline` does to a baseline.
#ifndef WF_ACCEPT_H
#define WF_ACCEPT_H

#include "triage/gate/baseline.h"

// Counts of entries.
typedef struct {
  size_t added, widened, narrowed, removed;
  size_t untried;  // that pruning has left, since the runs have asked none of their rows
  size_t old_rule; // that keep the rule of an earlier release, since the runs have not swept their GPUs
} wf_baseline_changes;

// Makes the baseline accept the wrong answers of the results, and notes what those have asked. The results
// must have been held against it, and sorted into families. `prunes` also takes away each row that they show
// to be mended.
wf_baseline_changes wf_accept(wf_baseline *baseline, const wf_results *results, bool prunes);

#endif
