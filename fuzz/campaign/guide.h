// The driver's side of fuzz/harness/guidance.h.
#ifndef WF_GUIDE_H
#define WF_GUIDE_H

#include "fuzz/campaign/engine.h"
#include "fuzz/harness/guidance.h"
#include "oracles/subjects/subject.h"

// Whether the engines must be told of this subject's coverage. A plug-in runs in their own process.
bool wf_needs_guide(const wf_subject *subject, const wf_engine_plan *plan);

// How many of the subject's edges this job has taken, or 0 if they do not guide it.
size_t wf_guiding_edges(const wf_subject *subject);

// Moves what the subject has discovered in the engine's verb to the guidance, and to the corpus in the run's
// `folder`. It then chooses the GPU of the next turn, by the number `random`.
void wf_guide_engine(wf_subject *subject, const wf_engine *engine, const char *folder, uint64_t random,
                     wf_guidance *guidance);

#endif
