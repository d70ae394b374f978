// From the rows of a run to the statuses of its findings.
#ifndef WF_CONCLUSION_H
#define WF_CONCLUSION_H

#include "triage/gate/baseline.h"

// Holds the results against the baseline, which may be NULL, and gives every wrong answer a finding. It asks
// no subject. `folder` is where the results are kept, and may be NULL.
void wf_conclude(wf_results *results, wf_baseline *baseline, const char *folder);

// The same for results that were loaded, where each row keeps the standing that it has.
void wf_conclude_as_stored(wf_results *results, const char *folder);

// Only gives each finding the standing of its rows, as a run does while it goes on.
void wf_update_standings(wf_results *results);

#endif
