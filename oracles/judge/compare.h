// The one comparison of claims, and the differences that it finds.
#ifndef WF_COMPARE_H
#define WF_COMPARE_H

#include "oracles/judge/claims.h"
#include "oracles/judge/impact.h"

#define WF_STACK_PREFIX "in " // of the text of a death that has a stack

// The ways in which one answer can be wrong.
typedef enum {
  WF_AS_VERDICT_SAYS, // a refusal or a hang has no more to it; of a renaming, `text` is the subject's name
  WF_DIES, // `text` is the message without its particulars; or the stack. With a stack, `given` is a hash of
           // the message, and `right` tells failed checks apart: it is 1 for any fault of memory, and never 0
  WF_BREAKS_LAW,   // `text` names the law
  WF_IN_KERNEL,    // a breach: `field` has its step and topic, `text` its cause, and `given` is a hash of the
                   // rest
  WF_WRONG_LENGTH, // `given` bytes for `right`
  WF_WRONG_OPCODE, // `text` is the other mnemonic
  WF_WRONG_FORM,   // `text` is the other form
  WF_UNREADABLE,   // `text` is the shape of the word; `given` is a hash of all, if the rest is unread too
  WF_CUTS_NUMBER, // an assembler keeps only the low bits of a number; `text` names its place in the statement
  WF_REPLACES_NUMBER, // or gives another number for it
  WF_DROPS_MODIFIER,  // an assembler takes a modifier around a register and ignores it; `text` is its shape
  WF_MISSING_EFFECT,  // `field` is reads or writes, and `text` names an operand or an implicit register
  WF_EXTRA_EFFECT,
  WF_WRONG_EFFECT, // `field` is the key, and `text` the flow that is given, or the shape of a word that is no
                   // register
  WF_WRONG_WIDTH,  // `given` registers for `right`
  WF_NOT_GIVEN,    // a reply in fields lacks it
  WF_NOT_EXTENDED, // a negative number is given without its sign
  WF_EXTENDED,     // or the reverse
  WF_SWAPPED,      // with the field that `text` names
  WF_MADE_LITERAL, // an operand becomes a literal with the value `given`
  WF_MADE_INLINE,  // a literal becomes the inline constant that equals it
  WF_WRONG_VALUE,  // `given` for `right`
} wf_wrong;

// Its text lives for ever, and is empty where there is none.
typedef struct {
  wf_verdict kind;
  wf_wrong wrong;
  const char *field, *text;
  uint64_t right, given;
  bool is_operand;    // the two values of a field are operand codes
  uint64_t initial;   // of a field that text can leave out
  bool does_the_same; // it is another encoding with the same effect, such as a literal for an inline constant
  wf_impact impact;
  bool is_left_out; // the field is not given, or is given as its default
} wf_difference;

typedef struct {
  wf_difference *items;
  size_t count;
} wf_differences;

static inline wf_difference wf_difference_of(wf_verdict kind, wf_wrong wrong, const char *text) {
  return (wf_difference){.kind = kind, .wrong = wrong, .field = "", .text = text};
}

// Adds each claim of `given` that `right` contradicts. One that only leaves bits of an optional field at
// their defaults is `lossy`, and any other is `meaning`.
void wf_compare(const wf_claims *right, const wf_claims *given, wf_differences *out);

// The same for two whole instructions that are known to differ; it adds at least one difference.
void wf_compare_units(const wf_unit *right, const wf_unit *given, wf_differences *out);

// The shape of a word, for WF_UNREADABLE.
const char *wf_unreadable_shape(wf_span word);

#endif
