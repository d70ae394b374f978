// What the command `baseline` does to a baseline.
#ifndef WF_BASELINE_UPDATE_H
#define WF_BASELINE_UPDATE_H

#include "triage/gate/acceptance.h"

typedef struct {
  size_t added, widened, narrowed, removed;
  size_t untried; // entries that pruning has left, since the runs say nothing of them
} wf_baseline_changes;

// Makes the baseline accept the open findings. `prune` also makes it accept no more than those, as far as the
// runs have tried its entries. The results must be complete for that.
wf_baseline_changes wf_update_baseline(wf_accepted *baseline, const wf_results *results, bool prune);

#endif
