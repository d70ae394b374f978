#include "triage/describe/relation.h"

#include "oracles/base/names.h"

typedef struct {
  const wf_example_case *example;
  const wf_axis *axes;
  size_t count;
  wf_symptom best;
  size_t best_score;
} search;

// Scores a relation: two points for each trial that it explains, and one if it needs no condition on the
// wrong field. A tie keeps the first, so a single wrong value is named as such.
static void consider(search *search, wf_relation relation, uint64_t amount, const char *other) {
  wf_symptom symptom = search->example->symptom;
  symptom.relation = relation, symptom.amount = amount, symptom.text = other;
  symptom.is_operand &= relation == WF_CONSTANT;
  if (!wf_shown(&symptom, &search->example->trial)) return;
  size_t score = 2;
  bool is_cleared = false;
  for (const wf_axis *axis = search->axes; axis < search->axes + search->count; axis++)
    for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++) {
      wf_result result =
          each->trial ? wf_result_of(&symptom, each->trial, search->example->trial.properties.has_odd_bits)
                      : WF_MOOT;
      score += result == WF_SHOWS ? 2 : 0;
      is_cleared |= result == WF_CLEARS && !strcmp(axis->property.field, symptom.field);
    }
  if (score + !is_cleared > search->best_score)
    search->best = symptom, search->best_score = score + !is_cleared;
}

// All the bits that any trial loses without gaining one, or the reverse.
static uint64_t all_changed_bits(const search *search, bool lost) {
  uint64_t bits = 0;
  for (const wf_axis *axis = search->axes; axis < search->axes + search->count; axis++)
    for (const wf_point_on_axis *point = axis->points; point < axis->points + axis->count; point++) {
      const wf_judgement *judgement = point->trial ? point->trial->judgement : NULL;
      for (size_t i = 0; judgement && i < judgement->differences.count; i++) {
        const wf_difference *each = &judgement->differences.items[i];
        uint64_t changed = each->right ^ each->given;
        if (each->wrong == WF_WRONG_VALUE && each->kind == search->best.kind &&
            !strcmp(each->field, search->best.field) && !(changed & (lost ? each->given : each->right)))
          bits |= changed;
      }
    }
  return bits;
}

wf_symptom wf_best_relation(const wf_example_case *example, const wf_axis *axes, size_t count) {
  const wf_difference *own = wf_shown(&example->symptom, &example->trial);
  const wf_properties *properties = &example->trial.properties;
  const wf_claim *field = wf_property(properties, own->field);
  search state = {example, axes, count, example->symptom, 0};
  uint64_t changed = own->right ^ own->given, more = own->given - own->right;
  uint64_t span = field && field->mask ? (UINT64_MAX >> __builtin_clzll(field->mask)) + 1 : 0;
  if (span && (more &= span - 1) >= span / 2) more -= span; // the shorter way round
  if (field && field->is_optional) consider(&state, WF_LEFT_OUT, 0, "");
  consider(&state, WF_CONSTANT, own->given, "");
  for (const wf_claim *other = properties->values.items;
       other < properties->values.items + properties->values.count; other++)
    if (other != field && other->value == own->given && !wf_is_spelling(other->field))
      consider(&state, WF_COPIED, 0, wf_intern(wf_span_of(other->field)));
  consider(&state, WF_CLEARED, changed, "");
  consider(&state, WF_CLEARED, all_changed_bits(&state, true), "");
  consider(&state, WF_SET, changed, "");
  consider(&state, WF_SET, all_changed_bits(&state, false), "");
  consider(&state, WF_FLIPPED, changed, "");
  consider(&state, WF_ADDED, more, "");
  consider(&state, WF_NEGATED, 0, "");
  for (uint64_t shift = 1; shift <= 16; shift++) {
    consider(&state, WF_MULTIPLIED, shift, "");
    consider(&state, WF_DIVIDED, shift, "");
  }
  return state.best;
}
