// The driver: it seeds and runs the engines, and judges every case that their harnesses make.
#ifndef WF_CAMPAIGN_H
#define WF_CAMPAIGN_H

#include "fuzz/engine.h"
#include "triage/session.h"

// `seconds` counts from when the engines start; 0 runs until the program is interrupted.
// The session must have a folder.
void wf_run_campaign(wf_session *session, const wf_target *targets, size_t count, wf_engine_kind engine,
                     double seconds);

#endif
