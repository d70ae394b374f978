// Asks again the wrong answers that were stored: those of a baseline, and those of an earlier run in the
// folder.
#ifndef WF_STORED_ROWS_H
#define WF_STORED_ROWS_H

#include "triage/run/sweeping.h"

// Asks the rows of the baseline, if there is one, that the run has not met. With `count` targets, only the
// rows for those.
void wf_session_ask_baseline(wf_session *session, const wf_target *targets, size_t count,
                             wf_share_of_work share);

// Goes on with the findings and the coverage that the folder holds. The rows of the findings are asked again,
// and a finding whose example is right now is fixed. Returns whether the folder holds any results. `others`
// gets the number of findings that are left alone, since they are another subject's.
bool wf_session_resume(wf_session *session, size_t *others);

#endif
