// What a reply in fields must give, and what it must not.
#ifndef WF_OMISSIONS_H
#define WF_OMISSIONS_H

#include "oracles/judge/judge.h"

// Whether --omit or an offer says that the subject does not model this field. A pattern matches our name for
// the field, or AMD's, with or without the format before it, as in `mimg.glc`. `unit` may be NULL.
bool wf_may_omit(const wf_judge *judge, const wf_unit *unit, const char *field);

void wf_note_not_given(const char *field, wf_differences *out);

// Adds a difference for each operand that the claims leave out, and for each modifier that is off its
// default.
void wf_require_fields(const wf_unit *unit, const wf_claims *given, wf_differences *out);

// The same for each of some other claims.
void wf_require_claims(const wf_claims *wanted, const wf_claims *given, wf_differences *out);

// Adds a difference for each modifier that the reply sets, though the instruction's bytes do not.
// Returns whether it has passed one that is ignored bits, taken for a field that no like instruction has.
bool wf_find_absent_modifiers(const wf_unit *unit, wf_span reply, wf_differences *out);

// Adds a difference for each register that the reply gives as an operand which is off, or which the
// instruction lacks. It returns the same.
bool wf_find_absent_operands(const wf_unit *unit, wf_span reply, wf_differences *out);

#endif
