// A signature says what trials have shown of a fault: which answers are wrong, and how. A finding's id is the
// hash of its text, such as
//
//   dis meaning; src0 is read as 1.0; valid; when src0=0.5; in VOP2
#ifndef WF_SIGNATURE_H
#define WF_SIGNATURE_H

#include "triage/shrink/symptom.h"

typedef struct {
  uint64_t first, last;
} wf_range;

// The values of one property for which a fault shows.
typedef struct {
  const char *name;
  enum {
    WF_ANY_VALUE,   // the case only has to have the property
    WF_SOME_VALUES, // of a wide field, which follow no rule that trials could find; it holds for any
    WF_SAME_VALUE,  // it equals the property `other`
    WF_IN_RANGES,
    WF_OUTSIDE_RANGES,
    WF_WITH_BITS,   // value & mask == bits
    WF_WITHOUT_BITS // value & mask != bits
  } test;
  bool is_operand;
  wf_range *ranges;
  size_t count;
  uint64_t mask, bits;
  const char *other; // it lives for ever
} wf_condition;

// Its text lives for ever.
typedef struct {
  wf_verb verb;
  wf_symptom symptom;
  const char *state; // as in wf_properties; empty for a fault that does not follow from its case
  wf_condition *conditions;
  size_t count;
  const char *scope; // the one opcode, or the one format, that its sites have; or `any`
} wf_signature;

#define WF_ANY_SCOPE "any"
#define WF_HARNESS_SCOPE "the harness"

// Whether the property may have this value, as far as that does not depend on other properties.
bool wf_condition_holds(const wf_condition *condition, uint64_t value);

// Whether the case has the property, with a value that meets the condition.
bool wf_condition_is_met(const wf_condition *condition, const wf_properties *properties);

// The property that a condition of the signature wants equal to this one, or NULL.
const char *wf_equal_partner(const wf_signature *signature, const char *name);

const wf_condition *wf_condition_on(const wf_signature *signature, const char *name); // or NULL

// Whether a case has the verb and the state, and meets the conditions. Its site is not looked at.
bool wf_signature_covers(const wf_signature *signature, const wf_properties *properties);

static inline bool wf_signature_fits(const wf_signature *signature, const wf_properties *properties,
                                     const wf_difference *difference) {
  return wf_symptom_fits(&signature->symptom, properties, difference) &&
         wf_signature_covers(signature, properties);
}

// Takes over the condition's ranges, and keeps the conditions in the order of their names.
void wf_signature_add(wf_signature *signature, wf_condition condition);
void wf_signature_free(wf_signature *signature);

// ---- signature_text.c. Operands are named as on `machine`. ----

const char *wf_signature_text(const wf_signature *signature, const wf_machine *machine); // it lives for ever

// Returns false if the text is no signature.
bool wf_signature_read(const char *text, const wf_machine *machine, wf_signature *out);

void wf_put_value(wf_buffer *out, const wf_machine *machine, uint64_t value, bool is_operand);
void wf_put_symptom(wf_buffer *out, const wf_machine *machine, const wf_symptom *symptom);
void wf_put_condition(wf_buffer *out, const wf_machine *machine, const wf_condition *condition);

#endif
