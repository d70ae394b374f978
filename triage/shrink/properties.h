// A case as a list of named values, on which a signature can put conditions. They follow from the case and
// the core alone, and never from an answer.
#ifndef WF_PROPERTIES_H
#define WF_PROPERTIES_H

#include "oracles/cases/state.h"
#include "oracles/judge/claims.h"
#include "triage/store/rows.h"

// Besides the fields of its instruction, a case of bytes has these properties.
#define WF_OPCODE_NUMBER "op"    // if it is unassigned
#define WF_MISSING "missing"     // how many bytes the instruction lacks
#define WF_FOLLOWING "following" // how many come after it
#define WF_SIZE "size"           // of bytes that are like no instruction
#define WF_WORD_SIZE 4
#define WF_MOST_LOOSE_WORDS 6
extern const char
    *const wf_loose_words[WF_MOST_LOOSE_WORDS]; // the bytes after the instruction, or with none, all

// A statement has a property for each of its words, named by its place and its shape: `operand2 'lit($)'`,
// `modifier 'offset:$'`, `mnemonic '*_e64'`. The value is the word's integer.
#define WF_MNEMONIC_WORD "mnemonic"
#define WF_OPERAND_WORD "operand"
#define WF_MODIFIER_WORD "modifier"
#define WF_OPERAND_COUNT "operands"
#define WF_WHOLE_TEXT "text" // the shape of the whole statement
#define WF_NAMED_REGISTER \
  "<register" // and its width and `>`: the shape of vcc and its like, whose value is a code

typedef struct {
  wf_case one;
  const char
      *state; // what the core makes of it: `valid`, `illegal constant_bus src1`, `refused out_of_range`
  const char *opcode, *form; // together they are its site
  const char *format;
  bool has_unit;     // it is an instruction, or near to one
  bool has_odd_bits; // ignored ones, or ones that have no spelling
  wf_claims values;
} wf_properties;

// What it points to lives in the arena, or as long as the case.
wf_properties wf_properties_of(const wf_case *one, wf_arena *arena);

// The same for a row. Where the core cannot read the case, the state is empty; a statement in a dialect then
// has the site of the bytes that it gives.
wf_properties wf_properties_of_row(const wf_answer_row *row, wf_arena *arena);

// Whether the state could be the case's. It is much quicker than finding its properties.
bool wf_may_have_state(const wf_case *one, const char *state);

static inline const wf_claim *wf_property(const wf_properties *properties, const char *name) {
  return wf_claim_on(&properties->values, name);
}

// The name of a site, as findings list it: `v_add_f32/e64`.
#define WF_LONGEST_SITE_NAME 256
const char *wf_site_name(const wf_properties *properties, char room[WF_LONGEST_SITE_NAME]);

// The form of a unit as sites have it. That of a dual has its second opcode.
const char *wf_site_form(const wf_unit *unit);

static inline bool wf_same_site(const wf_properties *a, const wf_properties *b) {
  return !strcmp(a->opcode, b->opcode) && !strcmp(a->form, b->form);
}

// Whether a property is about how a statement is written.
static inline bool wf_is_spelling(const char *name) {
  return strchr(name, '\'') || !strcmp(name, WF_OPERAND_COUNT);
}

// The usual name of a register that goes by no number, such as vcc_lo; or NULL.
const char *wf_register_name(const wf_target *target, uint32_t code, uint32_t width);

// A number that the registers of one file share, as do the inline integers, and the inline floats.
uint64_t wf_class_of_operand(const wf_machine *machine, uint64_t code);
#define WF_FLOAT_CLASS 2

// Text between single quotes, with no quote, semicolon or control character left in it; and the way back,
// which returns what comes after the closing quote.
void wf_put_quoted(wf_buffer *out, wf_span text);
wf_span wf_read_quoted(wf_span quoted, wf_buffer *out);

#endif
