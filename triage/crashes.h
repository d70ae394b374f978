// Crash files of the harnesses: which case is to blame, and where it crashes.
#ifndef WF_CRASHES_H
#define WF_CRASHES_H

#include "triage/session.h"

// The path of a harness, which the caller frees. `engine` is libfuzzer or afl.
char *wf_harness_path(wf_verb verb, const char *engine);

// Runs a packed input through the sanitized harness. If that crashes or hangs, the case to blame becomes a
// finding; otherwise the cases are judged as usual. Returns false if the bytes are not a packed input.
bool wf_triage_input(wf_session *session, wf_span packed);

#endif
