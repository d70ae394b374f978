// From a shrunk case to its signature, and to the sites at which that holds.
#ifndef WF_REACH_H
#define WF_REACH_H

#include "triage/describe/sites.h"

typedef struct {
  wf_signature signature;
  wf_names sites;   // that show the fault
  wf_names assumed; // that were not asked, since all of a sample of their like had crashed or hung
} wf_reach;

// Scans the case, and carries it to the other sites of its GPU. It must have a recipe.
wf_reach wf_find_reach(wf_trials *trials, const wf_example_case *example);

// For a case on which no trials can be made. Its conditions are all that sets it apart from a plain example.
wf_reach wf_reach_of_one(const wf_trial *trial, const wf_symptom *symptom, wf_arena *arena);

void wf_reach_free(wf_reach *reach);

#endif
