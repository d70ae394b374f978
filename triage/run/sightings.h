// Judges real code, and counts for each finding the instructions that show it.
#ifndef WF_SIGHTINGS_H
#define WF_SIGHTINGS_H

#include "oracles/code/real_code.h"
#include "triage/run/session.h"

// If the run stops before all of the code is tried, it is not complete.
void wf_session_try_code(wf_session *session, const wf_real_code *code);

// Sets `seen` of each finding, once the results are concluded.
void wf_count_sightings(wf_results *results, const wf_real_code *code);

#endif
