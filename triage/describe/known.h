// The signatures that a run has found so far, to tell at once whether a wrong answer is one of theirs.
#ifndef WF_KNOWN_H
#define WF_KNOWN_H

#include "triage/describe/signature.h"
#include "triage/shrink/shrink.h"
#include "triage/store/findings.h"

typedef struct {
  wf_signature signature;
  const char *id; // of its finding
  size_t next;    // with the same key, from 1
} wf_known_signature;

typedef struct {
  wf_findings *findings;
  wf_known_signature *items;
  size_t count;
  wf_map firsts;              // by verb and symptom, from 1
  size_t *fatal, fatal_count; // the crashes and hangs
} wf_known;

// Takes note of a finding that is in the store, if its signature says which cases show it.
void wf_known_add(wf_known *known, const wf_finding *finding);

// The finding that has this difference of this case, at its site; or NULL.
wf_finding *wf_explaining(const wf_known *known, const wf_properties *properties,
                          const wf_difference *difference);

// Whether a finding says that the case crashes or hangs the subject.
bool wf_is_known_fatal(const wf_known *known, const wf_properties *properties);

// Whether a known finding covers a shrunk trial, and whether it also covers the original case. `finding` gets
// the one that covers the trial.
wf_known_match wf_match_known(const wf_known *known, const wf_properties *original,
                              const wf_properties *trial, const wf_difference *shown, wf_finding **finding);

void wf_known_free(wf_known *known);

#endif
