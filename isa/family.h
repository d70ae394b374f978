// What each family of GPUs provides. isa.h says what the functions do; dispatch.c chooses between them, and
// clears the rest of a mask.
#ifndef WF_FAMILY_H
#define WF_FAMILY_H

#include "isa/text/lexer.h"

// The VLIW GPUs before GCN, for which a unit is a whole program.
static inline bool wf_is_r600(const wf_gpu *gpu) { return gpu->number < 0x20; }

// clang-format off
// The result, the name, the parameters, the arguments, and the target.
#define WF_FAMILY_FUNCTIONS(X) \
  X(wf_outcome, decode, (const wf_target *t, const uint8_t *bytes, size_t size, wf_unit *out), (t, bytes, size, out), t) \
  X(wf_defect, decode_nearest, (const wf_target *t, const uint8_t *bytes, size_t size, wf_unit *out), (t, bytes, size, out), t) \
  X(size_t, encode, (const wf_unit *u, uint8_t *out), (u, out), &u->target) \
  X(size_t, encode_canonical, (const wf_unit *u, uint8_t *out), (u, out), &u->target) \
  X(bool, equal, (const wf_unit *u, const wf_unit *other), (u, other), &u->target) \
  X(const char *, mnemonic, (const wf_unit *u), (u), &u->target) \
  X(const char *, format, (const wf_unit *u), (u), &u->target) \
  X(const char *, form, (const wf_unit *u), (u), &u->target) \
  X(const char *, encoding, (const wf_unit *u), (u), &u->target) \
  X(const char *, rule, (const wf_unit *u), (u), &u->target) \
  X(const char *, rule_text, (const wf_unit *u), (u), &u->target) \
  X(const char *, rule_name, (const wf_target *t, unsigned number), (t, number), t) \
  X(size_t, print, (const wf_unit *u, char *out), (u, out), &u->target) \
  X(size_t, print_fields, (const wf_unit *u, char *out), (u, out), &u->target) \
  X(wf_assembly, parse, (const wf_target *t, const char *text, size_t length, const wf_scope *scope, wf_unit *out, wf_error *error), \
    (t, text, length, scope, out, error), t) \
  X(size_t, field_count, (const wf_unit *u), (u), &u->target) \
  X(wf_outcome, field_set, (wf_unit *u, size_t index, uint64_t value), (u, index, value), &u->target) \
  X(bool, operand_get, (const wf_unit *u, size_t index, wf_operand *out), (u, index, out), &u->target) \
  X(bool, operand_value, (const wf_unit *u, size_t index, uint32_t code, uint64_t *out), (u, index, code, out), &u->target) \
  X(bool, operand_write, (const wf_unit *u, size_t index, uint32_t named, uint8_t *bytes), (u, index, named, bytes), &u->target) \
  X(size_t, example_count, (const wf_target *t), (t), t) \
  X(bool, example, (const wf_target *t, size_t index, wf_unit *out), (t, index, out), t) \
  X(bool, example_like, (const wf_unit *u, wf_unit *out), (u, out), &u->target) \
  X(uint32_t, pair_number, (const wf_unit *u), (u), &u->target) \
  X(uint32_t, shape_number, (const wf_unit *u), (u), &u->target) \
  X(size_t, points, (const wf_unit *u, wf_point *out), (u, out), &u->target) \
  X(const char *, meaning, (const wf_target *t, const char *word, size_t length), (t, word, length), t)

#define WF_DECLARE(result, name, parameters, arguments, target) result wf_gcn_##name parameters; result wf_r600_##name parameters;
WF_FAMILY_FUNCTIONS(WF_DECLARE)

WF_DECLARE(void, copy, (wf_unit *to, const wf_unit *from), , )
WF_DECLARE(bool, ignored_bits, (const wf_unit *unit, uint8_t *mask), , )
WF_DECLARE(void, field_get, (const wf_unit *unit, size_t index, wf_field *out), , )
WF_DECLARE(void, field_write, (const wf_unit *unit, size_t index, uint64_t value, uint8_t *bytes), , )
WF_DECLARE(void, opcode_bits, (const wf_unit *unit, uint8_t *mask), , )
WF_DECLARE(void, each_word, (const wf_target *target, void (*visit)(void *context, const char *word), void *context), , )
// clang-format on

// The pair numbers of R600 follow those of GCN, which has this many.
extern const uint32_t wf_gcn_variant_count;

// GCN alone has these.
bool wf_gcn_inexpressible_bits(const wf_unit *unit, uint8_t *mask);
bool wf_gcn_same(const wf_unit *a, const wf_unit *b);
void wf_gcn_field_peek(const wf_unit *unit, size_t index, wf_field *out);
const char *wf_gcn_example_mnemonic(const wf_target *target, size_t index); // without making the example
const char *wf_gcn_dispute(const wf_unit *unit);
bool wf_gcn_fuses(const wf_unit *unit);
wf_outcome wf_gcn_parse_fields(const wf_target *target, const char *text, size_t length, wf_unit *out,
                               wf_error *error);
char *wf_gcn_put_field_value(char *at, const wf_unit *unit, size_t index);
bool wf_gcn_field_is_signed(const wf_unit *unit, size_t index);
bool wf_gcn_takes_constants(const wf_unit *unit, size_t index);
bool wf_gcn_branch_distance(const wf_unit *unit, int64_t *out);
void wf_gcn_effects_of(const wf_unit *unit, wf_effects *out);
wf_flow wf_gcn_flow(const wf_unit *unit);
const char *wf_gcn_second_mnemonic(const wf_unit *unit);
const char *wf_gcn_culprit(const wf_unit *unit);
uint64_t wf_gcn_file_bits(const wf_unit *unit, size_t index);
bool wf_gcn_operand_inlined(const wf_unit *unit, size_t index, uint32_t *out);
bool wf_gcn_operand_bits(const wf_unit *unit, size_t index, uint64_t *out);
bool wf_gcn_operand_read(const wf_target *target, const char *text, size_t length, wf_operand *out);
char *wf_gcn_put_operand_name(char *at, uint32_t code); // writes nothing for a code that goes by its number

// wf_parse, for a caller that has read the first token of `text`.
wf_assembly wf_gcn_parse_from(const wf_target *target, const wf_lexer *statement, const char *text,
                              wf_unit *out, wf_error *error);

// Each value of a small field is a class. A wider one has 0, 1, all ones, and its lower and upper half.
static inline uint8_t wf_value_class(uint32_t value, uint32_t mask) {
  if (mask < 32) return (uint8_t)value;
  return value <= 1 ? (uint8_t)value : value == mask ? 2 : value <= mask / 2 ? 3 : 4;
}

#endif
