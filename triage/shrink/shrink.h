// Shrinking makes a case as like a plain example as it can be, while it keeps exactly the same symptom
// and no lesser impact.
#ifndef WF_SHRINK_H
#define WF_SHRINK_H

#include "triage/shrink/trials.h"

typedef enum {
  WF_UNKNOWN_FAULT,
  WF_KNOWN_FAULT, // a finding covers the trial, so shrinking has reached its goal
  WF_OTHER_FAULT, // a finding covers the trial but rules out the case, so the trial must not be taken
} wf_known_match;

typedef struct {
  wf_known_match (*look_up)(void *context, const wf_properties *original, const wf_properties *trial,
                            const wf_difference *shown); // may be NULL
  void *context;
} wf_known_faults;

// Each case comes with its trial and symptom, and is left shrunk. Those that do not show the symptom again
// are left with no judgement. All take each step together, since a batch has a cost of its own, so their
// symptoms must be of one kind.
void wf_shrink(wf_trials *trials, wf_known_faults known, wf_example_case *cases, size_t count);

#endif
