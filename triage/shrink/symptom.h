// A symptom is the way in which the answers of one fault are wrong, such as "clamp is left out".
#ifndef WF_SYMPTOM_H
#define WF_SYMPTOM_H

#include "oracles/judge/compare.h"
#include "triage/shrink/properties.h"

// How the wrong value of a field follows from the right one.
typedef enum {
  WF_LEFT_OUT, // it is the field's default
  WF_CONSTANT, // it is `amount`
  WF_COPIED,   // it is the value of the field `text`
  WF_CLEARED,  // the bits `amount` are 0
  WF_SET,      // they are 1
  WF_FLIPPED,  // they are inverted
  WF_ADDED,    // it is more by `amount`
  WF_NEGATED,
  WF_MULTIPLIED, // by 2 to the power `amount`
  WF_DIVIDED,
  WF_RELATION_COUNT
} wf_relation;

// What the differences of one fault have in common.
typedef struct {
  wf_verdict kind;
  wf_wrong wrong;
  const char *field, *text;
  wf_relation relation; // for WF_WRONG_VALUE; and WF_ADDED for an opcode whose number is off
  uint64_t amount;      // also the given length, width or literal
  uint64_t right;       // length or width
  bool is_operand;
  bool varies; // in more ways than can be listed, so only the first three members count
} wf_symptom;

// The symptom of this difference and of no other.
wf_symptom wf_symptom_of(const wf_difference *difference);

static inline bool wf_is_shift(const wf_symptom *symptom) {
  return symptom->wrong == WF_WRONG_OPCODE && symptom->relation == WF_ADDED;
}

// Turns "this opcode is taken for that one" into "its number is off by so much". Returns false if the two are
// not in one table.
bool wf_make_shift(wf_symptom *symptom, const wf_properties *properties);

bool wf_symptom_fits(const wf_symptom *symptom, const wf_properties *properties,
                     const wf_difference *difference);

// The difference that a case with this symptom has. Returns false if the answer would be right.
bool wf_symptom_predicts(const wf_symptom *symptom, const wf_properties *properties, wf_difference *out);

// Whether asking a case that has the symptom costs a restart of the subject, or a timeout.
static inline bool wf_is_costly(const wf_symptom *symptom) {
  return symptom->kind == WF_VERDICT_HANG || symptom->wrong == WF_DIES;
}

#endif
