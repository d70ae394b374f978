// Holds findings against a baseline. An entry accepts a case that has its signature, on a GPU, in a mode and
// at a site that it lists. A finding is known if each of its cases is accepted, so one that is left of an
// entry's fault after a partial fix is known too, whatever its own signature.
#ifndef WF_ACCEPTANCE_H
#define WF_ACCEPTANCE_H

#include "triage/describe/signature.h"
#include "triage/gate/baseline.h"
#include "triage/store/results.h"

// A baseline with its signatures read.
typedef struct {
  wf_baseline *file;
  wf_signature *signatures; // one for each entry, with no scope if the entry has none
  size_t count;
} wf_accepted;

// Ends the program if the file or a signature is malformed; or if the file is missing, unless it
// `may_be_new`.
wf_accepted *wf_accepted_open(const char *path, bool may_be_new);
void wf_accepted_reread(wf_accepted *baseline); // after its entries have changed
void wf_accepted_close(wf_accepted *baseline);  // which may be NULL

static inline const wf_signature *wf_signature_of_entry(const wf_accepted *baseline, size_t index) {
  return baseline->signatures[index].scope ? &baseline->signatures[index] : NULL;
}

// Whether an entry that has a signature accepts this difference of this case.
bool wf_entry_accepts(const wf_accepted *baseline, size_t index, const wf_properties *of,
                      const wf_difference *difference);

// Whether a case that had one answer has the same fault with the other.
bool wf_same_answer(const wf_answer *a, const wf_answer *b, wf_verb verb);

typedef struct {
  wf_standing standing;
  const char *reason;
  size_t *entries, count; // those that accept some of its cases, or have its signature
} wf_acceptance;

// The caller frees `entries`.
wf_acceptance wf_accept_finding(const wf_accepted *baseline, const wf_finding *finding);

// Sets the standing of each finding that is not fixed, and lists the stale entries. `baseline` may be NULL.
void wf_apply_baseline(const wf_accepted *baseline, wf_results *results);

#endif
