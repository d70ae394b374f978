// Holds the effects that a reply gives to those of the instruction.
#ifndef WF_EFFECTS_H
#define WF_EFFECTS_H

#include "oracles/judge/compare.h"
#include "oracles/judge/judge.h"

#define WF_READS "reads"
#define WF_WRITES "writes"
#define WF_FLOW "flow"
#define WF_TARGET "to"
#define WF_OTHER_REGISTER "other"

bool wf_is_effect_key(wf_span name);
bool wf_gives_effects(wf_span reply);

// The reply up to its `;`, if effects follow that; otherwise the whole reply.
wf_span wf_without_effects(wf_span reply);

#define WF_EFFECT_KEYS 4

// Whether the reply lacks a key that `standard` has, and that the subject may not omit. `unit` may be NULL.
bool wf_lacks_effects(const wf_judge *judge, const wf_unit *unit, wf_span standard, wf_span reply);

// How many of the keys a reply gives about this case. Where there is no target, `flow` stands for `to` as
// well.
unsigned wf_count_effects(const wf_case *one, wf_span reply);

static inline bool wf_is_about_effects(wf_wrong wrong) {
  return wrong >= WF_MISSING_EFFECT && wrong <= WF_WRONG_EFFECT;
}

// The value that a reply has for a key; without a reply, the right one.
void wf_put_effect(wf_buffer *out, const wf_case *one, wf_span reply, const char *key);

// `standard` is a reply whose effects replace the core's, or empty. An operand that is already among the
// differences adds no more.
void wf_compare_effects(const wf_unit *unit, wf_span standard, wf_span reply, wf_differences *all);

#endif
