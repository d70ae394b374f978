// Makes a finding of a signature and its example.
#ifndef WF_DRAFT_H
#define WF_DRAFT_H

#include "triage/describe/spread.h"
#include "triage/store/findings.h"

// `judge` has judged the example. `like` is the GPU of --like. `recorded` gets the shipped recordings, if it
// is NULL and they are needed.
wf_finding wf_draft_finding(const wf_judge *judge, const wf_trial *example, const wf_reach *reach,
                            const char *like, wf_subject **recorded);

#endif
