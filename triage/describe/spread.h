// From a shrunk case to its signature, and to the sites at which that holds.
#ifndef WF_SPREAD_H
#define WF_SPREAD_H

#include "triage/describe/sites.h"

typedef struct {
  wf_signature signature;
  wf_names sites;   // that show the fault
  wf_names assumed; // that were not asked, since all of a sample of their like had crashed or hung
} wf_reach;

typedef struct {
  const wf_signature *like; // of this fault in another mode of the GPU, which saves finding it again; or NULL
  bool varies;              // the fault has come up in too many ways to list
  // Gets cases that may show faults akin to this one, but that its signature does not cover: the same operand
  // in another field, and the same case on each of these machines. `take` may be NULL.
  wf_case_sink neighbours;
  const wf_machine *const *machines;
  size_t machine_count;
} wf_spread_options;

wf_reach wf_spread(wf_trials *trials, const wf_example_case *example, const wf_spread_options *options);

// For a case on which no trials can be made. Its conditions are all that sets it apart from a plain example.
wf_reach wf_reach_of_one(const wf_trial *trial, const wf_symptom *symptom, wf_arena *arena);

void wf_reach_free(wf_reach *reach);

#endif
