// What an answer says about an instruction. Text, fields and assembled bytes are all read into this one form.
#ifndef WF_CLAIMS_H
#define WF_CLAIMS_H

#include "oracles/cases/case.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/field_names.h"

#define WF_SCALAR_CODES 128 // the operand codes of scalar registers, which a tool may number as s0 to s127

// The words of a reply in fields that are about no one field.
#define WF_MNEMONIC_FIELD "mnemonic"
#define WF_SECOND_MNEMONIC_FIELD "mnemonic_y"
#define WF_FORM_FIELD "form"

// The bits outside the fields and the opcode, as far as they are off their usual value, count as two fields.
extern const char *const wf_other_fields[2];

static inline bool wf_is_other_field(const char *name) {
  return !strcmp(name, wf_other_fields[0]) || !strcmp(name, wf_other_fields[1]);
}

typedef struct {
  const char *field;
  uint64_t value;  // for an operand, its code
  bool is_operand; // a register or a constant
  uint32_t width;  // of a register operand; 0 if there is no claim
  bool reads_literal;
  uint32_t inlined; // the code of the inline constant that equals the literal which it reads, or 0
  bool is_optional; // text can leave it out, and it is then `initial`
  uint64_t initial;
  uint64_t mask;                    // of a value that is no operand: the bits that it can have
  wf_span unreadable;               // the value as it was given, if it is neither a number nor an operand
  bool has_wrong_sign, is_negative; // its bits are right, but the subject writes this field in the other way
  // Of a reply in fields:
  uint64_t unstated; // the bits of `value` that it does not give, as the high byte of `offset0=4`
  bool is_raw;       // the operand is the bits of its field, which need not tell its register file
  bool names_half;   // the operand has .h
} wf_claim;

// A name is empty where there is no claim.
typedef struct {
  wf_span mnemonic, second; // the second is that of a dual
  const char *format, *form;
  wf_claim *items;
  size_t count;
} wf_claims;

// All that the core knows of an instruction.
wf_claims wf_claims_of_unit(const wf_unit *unit);

wf_claim wf_claim_of_field(const wf_unit *unit, size_t index);

// The one claim that can be read from text in an unknown syntax.
wf_claims wf_claims_of_mnemonic(const wf_unit *unit, wf_span mnemonic);

const wf_claim *wf_claim_on(const wf_claims *claims, const char *field); // the first, or NULL
void wf_claims_free(wf_claims *claims);

// Where wf_other_fields start in the bytes of the unit, and which of their bits are outside its fields and
// opcode.
size_t wf_other_masks(const wf_unit *unit, uint64_t masks[2]);

// What a decoder calls the instruction, in text or in fields.
wf_span wf_name_given(wf_span text);

#endif
