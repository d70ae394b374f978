// Makes the cases of findings as plain as they can be, and names what had to stay.
#ifndef WF_SHRINK_H
#define WF_SHRINK_H

#include "oracles/judge.h"

// Whether this is a finding about bytes that the core decodes, and both sides can be asked about others.
bool wf_can_shrink(const wf_judge *judge, const wf_case *one, const wf_judgement *judgement);

// Whether the verdict says nothing of its cause, so that only shrinking tells two faults of a format apart.
bool wf_is_mute(wf_verdict verdict);

// Replaces cases[i] and judgements[i] for each i in `chosen`, all of which can shrink. The replacements
// live in `arena`.
void wf_shrink(wf_judge *judge, wf_case *cases, wf_judgement *judgements, const size_t *chosen, size_t count,
               wf_arena *arena);

#endif
