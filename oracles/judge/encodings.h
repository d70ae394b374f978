// When two encodings are one instruction, and what a text stands for.
#ifndef WF_ENCODINGS_H
#define WF_ENCODINGS_H

#include "oracles/cases/case.h"

// Whether the bytes are one instruction, valid or illegal, and no more.
static inline bool wf_decode_whole(const wf_machine *machine, wf_span bytes, wf_unit *out) {
  return wf_decode_on(machine, bytes, out) <= WF_ILLEGAL && out->size == bytes.size;
}

// The unit with its ignored bits as an assembler writes them.
wf_unit wf_canonical(const wf_unit *unit);

// Whether the bytes are equal but for ignored bits.
bool wf_same_instruction(const wf_machine *machine, wf_span a, wf_span b);

// Whether two valid instructions have one effect, though they may differ in form: a literal for an inline
// constant, `-1.0` for `neg(1.0)`, `offset:0x0` for no offset, or a list of neighbouring registers for a
// tuple.
bool wf_does_the_same(const wf_unit *a, const wf_unit *b);

// Whether the unit has bits that its mode cannot spell. A disputed one has a text, though no assembler takes
// it.
static inline bool wf_lacks_spelling(const wf_unit *unit) {
  return wf_inexpressible_bits(unit, NULL) && !wf_dispute(unit);
}

// The bytes of a decoder's text, or an empty span. It may be spelled with True16 or without, and the
// machine's own mode is tried first. Text that breaks a rule is read only if `may_be_illegal`.
wf_span wf_bytes_of_text(const wf_machine *machine, wf_span text, bool may_be_illegal, wf_arena *arena);

#endif
