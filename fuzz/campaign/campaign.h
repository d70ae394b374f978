// The searches: fuzzing, and the systematic sweep.
#ifndef WF_CAMPAIGN_H
#define WF_CAMPAIGN_H

#include "fuzz/campaign/engine.h"
#include "fuzz/campaign/jobs.h"
#include "oracles/sweep/generate.h"

typedef struct {
  wf_engine_plan engines;
  wf_split split;
  double deadline; // on the clock of wf_seconds; INFINITY to run until an interrupt
  wf_depth depth;  // of the sweep
  size_t cases;    // after which it ends too; may be 0
  uint64_t seed;
  bool is_repeatable; // turns are measured in cases, and not in time
} wf_campaign;

// The session must have a folder. Each returns the worst exit of its jobs.
wf_exit wf_run_campaign(wf_session *session, const wf_campaign *plan);

// ---- sweep.c ----

// Under a baseline it also asks those of the baseline's cases that are not in the sweep.
wf_exit wf_run_sweep(wf_session *session, const wf_campaign *plan);

// ---- exhaustive.c ----

// One of these two must come before a run changes the results in its folder: the first for an exhaustive
// sweep, and the second for any other.
void wf_prepare_exhaustive(const wf_session *session, const wf_campaign *plan);
void wf_forget_exhaustive(const char *folder);

// Checks the laws of bytes on all 2^32 first words; with a subject other than the core, each word is judged
// too. Blocks that the folder marks as done are skipped.
wf_exit wf_run_exhaustive(wf_session *session, const wf_campaign *plan);

#endif
