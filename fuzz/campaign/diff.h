// Runs the systematic cases, and any others, on two subjects and compares their answers.
#ifndef WF_DIFF_H
#define WF_DIFF_H

#include "triage/run/session.h"

typedef struct {
  const wf_target *targets; // with the modes of a GPU together
  size_t target_count, jobs;
  wf_depth depth;
  const wf_cases *given;
  const wf_names *programs; // paths of LLVM IR
  bool with_defaults;       // the subjects' own default features are compared too
} wf_diff;

// The old side is the session's previous build, and what differs goes to its changes. Returns the worst exit
// of the jobs.
wf_exit wf_run_diff(wf_session *session, const wf_diff *plan);

#endif
