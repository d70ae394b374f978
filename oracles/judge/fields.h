// Reads a reply in fields, such as `mnemonic=v_add_f32 vdst=v5 src0=257`, as claims about the instruction
// that was asked.
#ifndef WF_FIELDS_H
#define WF_FIELDS_H

#include "oracles/judge/compare.h"
#include "oracles/subjects/subject.h"

// `writer` is whose styles count, or NULL. Words about fields that the instruction lacks make no claim.
wf_claims wf_claims_of_fields(const wf_unit *unit, wf_span fields, wf_subject *writer,
                              const wf_machine *machine);

// Reads a register or an inline constant. `v[8:]` has no width. An emulator may number all the scalar
// registers as `s`, so that `s[106:]` is vcc.
bool wf_read_field_register(const wf_target *target, wf_span text, wf_operand *out);

// Whether the field is an operand that means this constant, inline or as the literal.
bool wf_is_constant_of(const wf_unit *unit, size_t index, int64_t number);

// Whether this value of an operand is that of the literal which it reads.
bool wf_gives_literal(const wf_unit *unit, size_t index, wf_span value);

#endif
