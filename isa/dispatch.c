// The functions of isa.h, each of which goes to the family of its target.
#include <string.h>

#include "isa/family.h"
#include "isa/gcn/model.h"
#include "isa/r600/model.h"

#define OF_FAMILY(target, name) (wf_is_r600((target)->gpu) ? wf_r600_##name : wf_gcn_##name)

#pragma GCC diagnostic push
#if __GNUC__ >= 11 || __clang_major__ >= 15
#pragma GCC diagnostic ignored "-Warray-parameter" // isa.h gives the sizes of the arrays
#endif
#define X(result, name, parameters, arguments, target)                                     \
  result wf_##name parameters {                                                            \
    return wf_is_r600((target)->gpu) ? wf_r600_##name arguments : wf_gcn_##name arguments; \
  }
WF_FAMILY_FUNCTIONS(X)
#undef X
#pragma GCC diagnostic pop

static uint8_t *cleared(uint8_t *mask) { return mask ? memset(mask, 0, WF_MAX_BYTES) : NULL; }

static bool is_gcn(const wf_unit *unit) { return !wf_is_r600(unit->target.gpu); }

void wf_copy(wf_unit *to, const wf_unit *from) { OF_FAMILY(&from->target, copy)(to, from); }

// Out of line, since a sanitizer marks all of its stack at each call.
__attribute__((noinline)) static bool encode_alike(const wf_unit *a, const wf_unit *b) {
  uint8_t first[WF_MAX_BYTES], second[WF_MAX_BYTES];
  return wf_encode_canonical(a, first) == wf_encode_canonical(b, second) && !memcmp(first, second, a->size);
}

bool wf_same(const wf_unit *a, const wf_unit *b) {
  return is_gcn(a) && is_gcn(b) ? wf_gcn_same(a, b) : encode_alike(a, b);
}

bool wf_ignored_bits(const wf_unit *unit, uint8_t mask[WF_MAX_BYTES]) {
  return OF_FAMILY(&unit->target, ignored_bits)(unit, cleared(mask));
}

bool wf_inexpressible_bits(const wf_unit *unit, uint8_t mask[WF_MAX_BYTES]) {
  (void)cleared(mask);
  return is_gcn(unit) && wf_gcn_inexpressible_bits(unit, mask);
}

bool wf_fuses(const wf_unit *unit) { return is_gcn(unit) && wf_gcn_fuses(unit); }
bool wf_branch_distance(const wf_unit *unit, int64_t *out) {
  return is_gcn(unit) && wf_gcn_branch_distance(unit, out);
}
wf_flow wf_flow_of(const wf_unit *unit) { return is_gcn(unit) ? wf_gcn_flow(unit) : WF_FLOW_NEXT; }
bool wf_effects_of(const wf_unit *unit, wf_effects *out) {
  if (is_gcn(unit)) wf_gcn_effects_of(unit, out);
  return is_gcn(unit);
}
const char *wf_second_mnemonic(const wf_unit *unit) {
  return is_gcn(unit) ? wf_gcn_second_mnemonic(unit) : "";
}

const char *wf_dispute(const wf_unit *unit) { return is_gcn(unit) ? wf_gcn_dispute(unit) : NULL; }

const char *wf_culprit(const wf_unit *unit) { return is_gcn(unit) ? wf_gcn_culprit(unit) : ""; }

uint64_t wf_file_bits(const wf_unit *unit, size_t index) {
  return is_gcn(unit) ? wf_gcn_file_bits(unit, index) : 0;
}

bool wf_operand_bits(const wf_unit *unit, size_t index, uint64_t *out) {
  return is_gcn(unit) && wf_gcn_operand_bits(unit, index, out);
}

bool wf_operand_inlined(const wf_unit *unit, size_t index, uint32_t *out) {
  return is_gcn(unit) && wf_gcn_operand_inlined(unit, index, out);
}

bool wf_operand_read(const wf_target *target, const char *text, size_t length, wf_operand *out) {
  return !wf_is_r600(target->gpu) && wf_gcn_operand_read(target, text, length, out);
}

void wf_operand_name(const wf_target *target, uint32_t code, char out[WF_MAX_OPERAND_NAME]) {
  char *end = wf_is_r600(target->gpu) ? out : wf_gcn_put_operand_name(out, code);
  *(end > out ? end : wf_put_decimal(PUT(out, "code"), code)) = 0;
}

wf_outcome wf_parse_fields(const wf_target *target, const char *text, size_t length, wf_unit *out,
                           wf_error *error) {
  if (!wf_is_r600(target->gpu)) return wf_gcn_parse_fields(target, text, length, out, error);
  if (error)
    wf_fault_to_error(&(wf_fault){text, WF_REASON(no_fields, "a program cannot be given as fields"), "", ""},
                      text, error);
  return WF_UNDEFINED;
}

size_t wf_print_field_value(const wf_unit *unit, size_t index, char out[WF_MAX_FIELD_VALUE]) {
  wf_field field;
  if (!is_gcn(unit)) wf_field_get(unit, index, &field);
  char *end = is_gcn(unit) ? wf_gcn_put_field_value(out, unit, index) : wf_put_decimal(out, field.value);
  *end = 0;
  return (size_t)(end - out);
}

bool wf_field_is_signed(const wf_unit *unit, size_t index) {
  return is_gcn(unit) && wf_gcn_field_is_signed(unit, index);
}
bool wf_takes_constants(const wf_unit *unit, size_t index) {
  return is_gcn(unit) && wf_gcn_takes_constants(unit, index);
}

void wf_field_get(const wf_unit *unit, size_t index, wf_field *out) {
  (void)cleared(out->bits);
  OF_FAMILY(&unit->target, field_get)(unit, index, out);
}

void wf_field_peek(const wf_unit *unit, size_t index, wf_field *out) {
  (is_gcn(unit) ? wf_gcn_field_peek : wf_field_get)(unit, index, out);
}

void wf_field_write(const wf_unit *unit, size_t index, uint64_t value, uint8_t bytes[WF_MAX_BYTES]) {
  OF_FAMILY(&unit->target, field_write)(unit, index, value, bytes);
}

void wf_opcode_bits(const wf_unit *unit, uint8_t mask[WF_MAX_BYTES]) {
  OF_FAMILY(&unit->target, opcode_bits)(unit, cleared(mask));
}

static bool is_called(const char *name, const char *word, size_t length) {
  size_t i = 0;
  while (i < length && name[i] && wf_small_letter(name[i]) == wf_small_letter(word[i])) i++;
  return i == length && !name[i];
}

bool wf_next_example(const wf_target *target, const char *mnemonic, size_t length, size_t *next,
                     wf_unit *out) {
  for (size_t count = wf_example_count(target); *next < count;) {
    size_t index = (*next)++;
    if (!wf_is_r600(target->gpu) && !is_called(wf_gcn_example_mnemonic(target, index), mnemonic, length))
      continue;
    if (wf_example(target, index, out) && is_called(wf_mnemonic(out), mnemonic, length)) return true;
  }
  return false;
}

uint32_t wf_pair_limit(void) { return wf_gcn_variant_count + wf_r600_pair_count; }

void wf_each_word(const wf_target *target, void (*visit)(void *context, const char *word), void *context) {
  OF_FAMILY(target, each_word)(target, visit, context);
}
