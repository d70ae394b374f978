// The judge of kernel cases.
#ifndef WF_JUDGE_KERNELS_H
#define WF_JUDGE_KERNELS_H

#include "oracles/judge/evidence.h"
#include "oracles/kernels/breach.h"

// For a subject that has answered, and has neither crashed nor hung. It adds a difference for each breach,
// and leaves in out->expected the answer that the subject was held to.
wf_verdict wf_judge_kernel(const wf_evidence *evidence, wf_judgement *out, wf_differences *differences,
                           wf_arena *arena);

// All the breaches of an answer: those that it states, and those against `expected`, which need have no
// opinion.
wf_breaches wf_breaches_of(const wf_case *one, const wf_answer *answer, const wf_answer *expected);

// An answer with no `section` lines, as older recordings have them, may also have digests for its data.
// Returns whether the two answers give one object, and one of them in less detail than the other.
bool wf_restates_object(const wf_case *one, const wf_answer *before, const wf_answer *after);

// Whether they do, and `before` had this difference of that object, in its own terms.
bool wf_restates_difference(const wf_case *one, const wf_judgement *before, const wf_answer *after,
                            const wf_difference *difference);

// The difference that stands for a breach. Its `field` is the step and the topic, as in `listing_descriptor`.
wf_difference wf_difference_of_breach(const wf_breach *breach);

// Whether the breach has the field and the text of the difference; and the first that has, or NULL.
bool wf_is_breach_like(const wf_breach *breach, const wf_difference *difference);
const wf_breach *wf_breach_like(const wf_breaches *all, const wf_difference *difference);

// The breach that the signature of a finding is about, or NULL.
const wf_breach *wf_breach_named_in(const wf_breaches *all, const char *signature);

#endif
