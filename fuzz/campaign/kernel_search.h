// Whole files as a source of cases. Asking one costs several runs of a tool, so the driver mutates them
// itself, and keeps each that gets a new kind of answer or takes a new edge of an instrumented subject. A
// reader of descriptors is sent random ones.
#ifndef WF_KERNEL_SEARCH_H
#define WF_KERNEL_SEARCH_H

#include "fuzz/campaign/engine.h"
#include "fuzz/mutate/mutate.h"
#include "triage/run/session.h"

typedef struct {
  wf_session *session;
  bool has_files, has_descriptors; // whether cases of `file`, and of `kd`, are made
  wf_target *targets;              // those that have kernels
  size_t target_count;
  wf_random random;
  wf_cases pool;
  wf_map kinds; // of answers
} wf_kernel_search;

// Starts from the files that the folder's corpus has, and from then on learns from each file that the session
// judges. Returns false if the subject takes neither files nor descriptors, no target has kernels, or the
// filter stops them. The search must be closed either way.
bool wf_kernel_search_open(wf_kernel_search *search, wf_session *session, const wf_engine_plan *plan,
                           bool has_files, uint64_t seed);

// Makes and judges this many files, and descriptors of about the same cost.
void wf_kernel_search_turn(wf_kernel_search *search, size_t count);
void wf_kernel_search_close(wf_kernel_search *search);

#endif
