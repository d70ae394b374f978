// Whole files as a source of cases. Asking one costs several runs of a tool, so the driver mutates them
// itself, and keeps each that gets a new kind of answer or takes a new edge of an instrumented subject.
#ifndef WF_KERNEL_SEARCH_H
#define WF_KERNEL_SEARCH_H

#include "fuzz/campaign/engine.h"
#include "fuzz/mutate/mutate.h"
#include "triage/run/session.h"

typedef struct {
  wf_session *session;
  wf_target *targets; // those that have kernels
  size_t target_count;
  wf_random random;
  wf_cases pool;
  wf_map kinds; // of answers
} wf_kernel_search;

// Starts from the files that the folder's corpus has, and from then on learns from each file that the session
// judges. Returns false if no target has kernels, or the filter stops them; it must be closed either way.
bool wf_kernel_search_open(wf_kernel_search *search, wf_session *session, const wf_engine_plan *plan,
                           uint64_t seed);

// Makes and judges this many files.
void wf_kernel_search_turn(wf_kernel_search *search, size_t count);
void wf_kernel_search_close(wf_kernel_search *search);

#endif
