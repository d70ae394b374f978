// Mutators that know the ISA. They need only libc and the core, and every one changes all the cases of an
// input: one that is left as it was would be checked for nothing.
#ifndef WF_MUTATE_H
#define WF_MUTATE_H

#include "fuzz/harness/guidance.h"
#include "oracles/cases/packed.h"

typedef struct {
  uint64_t state;
} wf_random;

static inline uint64_t wf_draw(wf_random *from) {
  uint64_t bits = from->state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

static inline size_t wf_below(wf_random *from, size_t bound) {
  return (size_t)((wf_draw(from) >> 32) * bound >> 32);
}
static inline bool wf_one_in(wf_random *from, size_t odds) { return !wf_below(from, odds); }

#define WF_PICK(from, array) ((array)[wf_below(from, sizeof(array) / sizeof *(array))])

// Writes a packed input of at most `room` bytes, made from `data`, which may be anything. Returns its size.
size_t wf_mutate(wf_random *random, wf_packed_kind kind, const uint8_t *data, size_t size, uint8_t *out,
                 size_t room);

// The kind of input, bytes or text, of the harness that libFuzzer's mutator is linked into.
extern const wf_packed_kind wf_mutated_kind;

// ---- catalogue.c: what a target has, kept for quick choices ----

typedef struct {
  struct wf_listed {
    const char *name;
    size_t example;
  } * by_mnemonic, *by_encoding; // the pairs that have an example, with those of one name together
  size_t pair_count;
  const char **words; // other than mnemonics and aliases; sorted
  size_t word_count;
  struct wf_other_name {
    const char *word, *meaning;
  } * aliases;
  size_t alias_count;
} wf_catalogue;

const wf_catalogue *wf_catalogue_of(const wf_target *target);

// One of the target's words that start with these characters, or NULL.
const char *wf_pick_word(wf_random *random, const wf_target *target, const char *prefix, size_t length);

// A count for each field of each pair of an opcode and a form, which lasts as long as the process.
uint16_t *wf_turn_of(const wf_unit *unit, size_t field);

// A plain example that has this mnemonic or this encoding, either of which may be NULL. Otherwise each pair
// comes once before any comes again.
void wf_pick_example(wf_random *random, const wf_target *target, const char *mnemonic, const char *encoding,
                     wf_unit *out);

// ---- fields.c ----

// Each changes a unit, which stays valid or illegal. Values that are taken `in_turn` do not come again soon,
// so such a unit should be written as it is.
void wf_vary_unit(wf_random *random, wf_unit *unit);
void wf_scramble_unit(wf_random *random, wf_unit *unit, bool in_turn);

// Writes the unit's bytes, now and then with a change that may make them no instruction. Returns their size.
size_t wf_write_bytes(wf_random *random, const wf_unit *unit, uint8_t out[WF_MAX_BYTES]);

// ---- guided.c ----

// NULL unless the subject is an instrumented LLVM.
wf_guidance *wf_get_guidance(void);

// Writes the input for the next case that the engine has not been given yet. Returns its size, or 0 if there
// is none.
size_t wf_hand_over_discovery(wf_guidance *guidance, wf_packed_kind kind, uint8_t *out, size_t room);

// Opens a case of the pool as an input, if there is any.
bool wf_draw_discovery(wf_random *random, const wf_guidance *guidance, wf_packed_kind kind,
                       const wf_target *target, wf_packed *out);

// A constant that the subject has compared with this number or word, or with another. They give false and
// NULL without guidance.
bool wf_compared_number(wf_random *random, uint64_t value, uint64_t *out);
const char *wf_compared_word(wf_random *random, const char *word, size_t length);

// ---- template.c ----

// Writes a random text and a terminator, and returns the length. What does not fit is left out.
//
// In a template:
//   {a;b}   is one of the alternatives, which may be empty
//   #       is a number below 8
//   %       is any value: mostly a number at the edge of a range, and now and then an expression or a symbol
//   $HW_$   is one of the target's words that start with HW_
//   `...'   is {...} as it stands
size_t wf_expand_template(wf_random *random, const wf_target *target, const char *template, char *out,
                          size_t room);

// ---- source_file.c: whole files of assembly source ----

// Writes a file of at most `room` bytes, made from `old`, which may be empty. Returns its size. It adds no
// line that includes another file, and none that emits more than 256 KiB. `compared` may be NULL.
size_t wf_mutate_source(wf_random *random, const wf_target *target, const wf_comparisons *compared,
                        const char *old, size_t size, char *out, size_t room);

// ---- syntax.c: the parts of a statement that have a grammar of their own ----

// Whether the target has this syntax, and the run wants invalid text of any opcode.
bool wf_aims_at_syntax(const wf_target *target);

// Each writes a text that is often well-formed, and otherwise nearly so.
#define WF_PIECE_ROOM 160
void wf_write_operand(wf_random *random, const wf_target *target, char out[WF_PIECE_ROOM]);
void wf_write_modifier(wf_random *random, const wf_target *target, char out[WF_PIECE_ROOM]);

// A whole statement, of an opcode that takes such an operand as hwreg(...) or swizzle(...).
void wf_write_special_statement(wf_random *random, const wf_target *target, char out[WF_PIECE_ROOM]);

// ---- text.c ----

// Changes how a statement is written, or what it says. Returns the new length.
size_t wf_vary_text(wf_random *random, const wf_target *target, char text[WF_MAX_TEXT], size_t length);

#endif
