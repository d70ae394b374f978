// Where in an instrumented subject's source a fault is.
#ifndef WF_LOCATION_H
#define WF_LOCATION_H

#include "oracles/judge/judge.h"
#include "oracles/subjects/coverage/subject_coverage.h"

// What is known of the subject's usual paths. All zeros is one that knows nothing yet.
typedef struct {
  struct wf_usual_paths {
    uint32_t *cases; // for each piece of the subject's code, how many of some varied cases run it
    size_t total;
  } by_verb[WF_VERB_COUNT];
} wf_locator;

// The likeliest places first. For a crash or a hang they are the failed check and then the stack. For a wrong
// answer there is one for each function. There are none if the subject is a black box, or if the run is
// stopping.
wf_places wf_locate(wf_locator *locator, const wf_judge *judge, const wf_case *one, wf_verdict kind);

void wf_locator_free(wf_locator *locator);

#endif
