#include "oracles/judge/compare.h"

#include "oracles/base/names.h"
#include "oracles/cases/statement.h"

#define LONGEST_WORD 64

const char *wf_unreadable_shape(wf_span word) {
  wf_buffer shape = {0};
  (void)wf_put_shape(&shape, wf_span_first(wf_without_modifiers(word), LONGEST_WORD), &(uint64_t){0});
  const char *kept = wf_intern(wf_buffer_span(&shape));
  wf_buffer_free(&shape);
  return kept;
}

static void compare_names(wf_span right, wf_span given, const char *field, wf_differences *out) {
  if (!given.size || wf_span_equal(right, given)) return;
  wf_difference found =
      wf_difference_of(WF_VERDICT_MEANING, WF_WRONG_OPCODE, wf_intern(wf_span_first(given, LONGEST_WORD)));
  found.field = field;
  WF_PUSH(out->items, out->count, found);
}

// A program has a field of one name in each of its statements, so the place counts where it can.
static const wf_claim *counterpart(const wf_claims *among, const wf_claims *own, const wf_claim *claim) {
  size_t index = (size_t)(claim - own->items);
  bool are_aligned = *own->format && *among->format && index < among->count;
  return are_aligned && !strcmp(among->items[index].field, claim->field) ? &among->items[index]
                                                                         : wf_claim_on(among, claim->field);
}

// The other operand, if the two have each other's values.
static const wf_claim *swapped_with(const wf_claims *right, const wf_claims *given, const wf_claim *wanted,
                                    const wf_claim *got) {
  for (const wf_claim *other = right->items; other < right->items + right->count; other++) {
    if (other == wanted || !other->is_operand || other->value != got->value) continue;
    const wf_claim *its = counterpart(given, right, other);
    if (its && its->is_operand && its->value == wanted->value) return other;
  }
  return NULL;
}

static void compare_values(const wf_claims *right, const wf_claims *given, const wf_claim *got,
                           wf_differences *out) {
  const wf_claim *wanted = counterpart(right, given, got);
  if (!wanted || wanted->is_operand != got->is_operand) return;
  wf_difference found = {WF_VERDICT_MEANING, WF_WRONG_VALUE, wanted->field,      "",
                         wanted->value,      got->value,     wanted->is_operand, .initial = wanted->initial};
  const wf_claim *other = NULL, *literal = wf_claim_on(given, WF_LITERAL);
  if (got->unreadable.size) {
    found.wrong = WF_UNREADABLE;
    found.text = wf_unreadable_shape(got->unreadable);
  } else if (got->has_wrong_sign) {
    found.wrong = got->is_negative ? WF_EXTENDED : WF_NOT_EXTENDED;
  } else if (wanted->value == got->value) {
    // Of two whole instructions, the width follows from other fields, which are compared too.
    if (*given->format || !got->width || !wanted->width || got->width == wanted->width) return;
    found.wrong = WF_WRONG_WIDTH;
    found.right = wanted->width, found.given = got->width;
  } else if (got->is_operand && (other = swapped_with(right, given, wanted, got))) {
    if (other < wanted) return; // the first of the two stands for both
    found.wrong = WF_SWAPPED;
    found.text = other->field;
  } else if (got->reads_literal && !wanted->reads_literal && literal) {
    found.wrong = WF_MADE_LITERAL;
    found.given = literal->value;
    found.does_the_same = got->inlined && got->inlined == wanted->value;
  } else if (wanted->inlined && wanted->inlined == got->value) {
    found.wrong = WF_MADE_INLINE;
    found.does_the_same = true;
  } else if (wanted->is_optional && !((wanted->value ^ got->value) & (got->value ^ wanted->initial))) {
    found.kind = WF_VERDICT_LOSSY;
    found.is_left_out = got->value == wanted->initial;
  }
  for (const wf_difference *each = out->items; each < out->items + out->count;
       each++) // several operands can claim the literal
    if (each->field == found.field && each->wrong == found.wrong && each->given == found.given &&
        each->text == found.text)
      return;
  WF_PUSH(out->items, out->count, found);
}

void wf_compare(const wf_claims *right, const wf_claims *given, wf_differences *out) {
  size_t before = out->count;
  compare_names(right->mnemonic, given->mnemonic, "op", out);
  compare_names(right->second, given->second, "opy", out);
  bool has_same_form = !*given->form || !strcmp(right->form, given->form);
  if (!has_same_form && out->count == before)
    WF_PUSH(out->items, out->count, wf_difference_of(WF_VERDICT_MEANING, WF_WRONG_FORM, given->form));
  if (*given->format && strcmp(right->format, given->format) != 0) return; // its fields mean other things
  for (size_t i = 0; i < given->count; i++) compare_values(right, given, &given->items[i], out);
}

void wf_compare_units(const wf_unit *right, const wf_unit *given, wf_differences *out) {
  wf_claims wanted = wf_claims_of_unit(right), got = wf_claims_of_unit(given);
  size_t before = out->count;
  wf_compare(&wanted, &got, out);
  if (out->count == before)
    WF_PUSH(out->items, out->count, wf_difference_of(WF_VERDICT_MEANING, WF_AS_VERDICT_SAYS, ""));
  wf_claims_free(&wanted);
  wf_claims_free(&got);
}
