// Scanning asks the points on the axes of a shrunk case. It finds how general the symptom is, and the
// conditions.
#ifndef WF_SCAN_H
#define WF_SCAN_H

#include "triage/describe/axis.h"

typedef struct {
  wf_trials *trials;
  const wf_example_case *example;
  wf_symptom symptom;
  bool takes_samples; // as wf_must_sample says
  wf_axis *axes;
  size_t count;
} wf_scan;

// Asks the axes of a case that has a recipe.
wf_scan wf_scan_open(wf_trials *trials, const wf_example_case *example);

// Asks the points that have been made since.
void wf_scan_again(wf_scan *scan);

// The signature that the trials so far show, without its scope. The caller frees it.
wf_signature wf_scan_signature(const wf_scan *scan);

void wf_scan_close(wf_scan *scan);

#endif
