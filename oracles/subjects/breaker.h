// Keeps crashes and hangs from eating a run, by sparing a subject the cases that are likely to end it again.
#ifndef WF_BREAKER_H
#define WF_BREAKER_H

#include "oracles/base/map.h"
#include "oracles/cases/case.h"

// All zeros spares nothing.
typedef struct {
  // If this is not 0, a site that has hung so many times is spared each case that has what those hangs
  // have in common; or all, if its plain example hangs. That does not depend on the clock, so the sweep can
  // use it.
  unsigned most_hangs;
  // wf_ask_within asks spared cases after all, with a short timeout, until so many of them have hung.
  size_t most_short_hangs, short_hangs;
  // If this is not 0 and `lost` has passed it, each site that has died is spared, and so is each format with
  // several such sites. This is for cases of which nobody claims that they were all asked.
  double allowance;
  double lost, lost_to_hangs; // in seconds
  wf_map hangs, deaths;       // by site; `deaths` also has the number of such sites by format
  // By site: the fields in which some hang differs from the plain example, and those in which some hang does
  // not.
  wf_map varied_by_any, kept_by_any;
  wf_map ones, zeros; // by site and field: the bits that are 1, and 0, in the value of some hang
} wf_breaker;

static inline bool wf_breaker_is_on(const wf_breaker *breaker) {
  return breaker->most_hangs || breaker->allowance > 0;
}

// A hash of the case's GPU, verb, opcode and form. For a statement, the first word stands for the last two.
// Each kernel case is a site of its own.
uint64_t wf_site_hash(const wf_case *one);

// Records that the case has crashed or hung the subject, and how many seconds that cost.
void wf_breaker_note(wf_breaker *breaker, const wf_case *one, const wf_answer *answer, double seconds);

// Records a hang of several cases at once, where the stop leaves no time to find the one that is to blame.
static inline void wf_breaker_note_unblamed(wf_breaker *breaker, double seconds) {
  breaker->lost_to_hangs += seconds;
}

static inline wf_answer wf_stopped_answer(void) {
  return (wf_answer){WF_STATUS_STOPPED, {0}, wf_span_of("the run has ended")};
}

// Takes the cases to be spared out of `chosen`, gives them WF_STATUS_SPARED, and returns how many are left.
// Once the run is stopping, it takes them all, with WF_STATUS_STOPPED.
size_t wf_breaker_sift(const wf_breaker *breaker, const wf_case *cases, size_t *chosen, size_t count,
                       wf_answer *answers);

void wf_breaker_free(wf_breaker *breaker);

#endif
