#include "triage/describe/axis.h"

#include <stdlib.h>

#define RANDOM_VALUES 8

static bool is_valid(const wf_recipe *recipe, wf_arena *arena) {
  wf_case one;
  wf_unit unit;
  return wf_make_input(recipe, arena, &one) && wf_case_unit(&one, &unit) == WF_VALID;
}

static wf_recipe without_edit(wf_recipe recipe, const char *name) {
  const wf_edit *edit = wf_edit_of(&recipe, name);
  if (edit) recipe.edits[edit - recipe.edits] = recipe.edits[--recipe.count];
  return recipe;
}

// A state names only the first thing that is wrong with a case. A change that would spoil a valid case adds a
// second, and what the subject then does says nothing about the first.
static bool adds_defect(const wf_recipe *recipe, const wf_recipe *changed, const wf_properties *properties,
                        const char *name, wf_arena *arena) {
  const char *blank = strrchr(properties->state, ' '), *culprit = blank ? blank + 1 : WF_MISSING;
  if (!wf_edit_of(recipe, culprit) || !strcmp(culprit, name)) return false;
  const wf_recipe before = without_edit(*recipe, culprit), after = without_edit(*changed, culprit);
  return !is_valid(&after, arena) && is_valid(&before, arena);
}

// The length of an undefined instruction is not known, so one that names the literal may lack it, which is a
// second defect too.
static bool may_lack_literal(const wf_case *one, const wf_claim *before, const wf_claim *changed) {
  wf_unit unit;
  return one->verb == WF_DIS && changed->is_operand && before && before->value != changed->value &&
         changed->value == wf_family_of(one->machine->target.gpu)->literal_code &&
         wf_case_unit(one, &unit) == WF_UNDEFINED;
}

bool wf_vary(const wf_recipe *recipe, const wf_properties *properties, const char *name, uint64_t value,
             wf_arena *arena, wf_properties *out) {
  wf_recipe changed = *recipe;
  wf_case one;
  wf_recipe_set(&changed, name, value);
  if (!wf_make_input(&changed, arena, &one) || !wf_may_have_state(&one, properties->state) ||
      adds_defect(recipe, &changed, properties, name, arena))
    return false;

  *out = wf_properties_of(&one, arena);
  const wf_claim *made = wf_property(out, name);
  return made && made->value == value && !strcmp(out->state, properties->state) &&
         wf_same_site(out, properties) && !may_lack_literal(&one, wf_property(properties, name), made);
}

static wf_trial *make_trial(const wf_axis *axis, const wf_recipe *recipe, const wf_properties *properties,
                            uint64_t value, wf_arena *arena) {
  wf_trial made = {0};
  wf_recipe start = *recipe;
  if (axis->partner) wf_recipe_set(&start, axis->partner, value);
  if (!wf_vary(&start, properties, axis->property.field, value, arena, &made.properties)) return NULL;
  const wf_claim *partner = axis->partner ? wf_property(&made.properties, axis->partner) : NULL;
  if (axis->partner && (!partner || partner->value != value)) return NULL;
  return memcpy(wf_arena_aligned(arena, sizeof made), &made, sizeof made);
}

void wf_axis_add(wf_axis *axis, const wf_recipe *recipe, const wf_properties *properties, uint64_t value,
                 wf_arena *arena) {
  size_t at = axis->count;
  while (at && axis->points[at - 1].value > value) at--;
  if (at && axis->points[at - 1].value == value) return;
  axis->points = wf_grow(axis->points, axis->count, sizeof *axis->points);
  memmove(axis->points + at + 1, axis->points + at, (axis->count++ - at) * sizeof *axis->points);
  axis->points[at] = (wf_point_on_axis){value, make_trial(axis, recipe, properties, value, arena)};
}

// Apart from the case's own value and its neighbours, these depend on the mask alone.
static void add_points(wf_axis *axis, const wf_recipe *recipe, const wf_properties *properties,
                       wf_arena *arena) {
  uint64_t mask = axis->property.mask, own = axis->property.value;
  if (!wf_is_wide(&axis->property)) {
    for (uint64_t value = 0; value < (axis->property.is_operand ? WF_OPERAND_CODES : mask + 1); value++)
      wf_axis_add(axis, recipe, properties, value, arena);
    return;
  }
  const uint64_t usual[] = {0, mask, mask - 1, own, own - 1, own + 1};
  for (size_t i = 0; i < WF_COUNT(usual); i++) wf_axis_add(axis, recipe, properties, usual[i] & mask, arena);
  for (uint64_t rest = mask; rest; rest &= rest - 1) {
    uint64_t bit = rest & -rest;
    const uint64_t values[] = {bit, (bit - 1) & mask, own ^ bit};
    for (size_t i = 0; i < WF_COUNT(values); i++) wf_axis_add(axis, recipe, properties, values[i], arena);
  }
  for (uint64_t i = 1; i <= RANDOM_VALUES; i++)
    wf_axis_add(axis, recipe, properties, wf_hash_text("", i) & mask, arena);
}

wf_axis wf_joint_axis(const wf_axis *axis, const char *partner, const wf_recipe *recipe,
                      const wf_properties *properties, wf_arena *arena) {
  wf_axis joint = {axis->property, true, NULL, 0, partner};
  add_points(&joint, recipe, properties, arena);
  return joint;
}

void wf_axis_fill(wf_axis *axis, const wf_recipe *recipe, const wf_properties *properties, wf_arena *arena) {
  const wf_claim *here = wf_property(properties, axis->property.field);
  if (!here) return;
  for (size_t i = 0; i < axis->count; i++)
    if (!axis->points[i].trial)
      axis->points[i].trial = make_trial(axis, recipe, properties, axis->points[i].value, arena);
  if (here->is_operand || axis->property.is_operand || !(here->mask & ~axis->property.mask)) return;
  axis->property.mask |= here->mask;
  add_points(axis, recipe, properties, arena);
}

// A case of fields has an axis for each; but for ignored, missing and following bytes only if it has any. A
// case of words has one for each edited word.
size_t wf_axes_of(const wf_recipe *recipe, const wf_properties *properties, wf_arena *arena, wf_axis **out) {
  bool by_words = false;
  size_t count = 0;
  *out = NULL;
  for (size_t i = 0; i < recipe->count; i++) by_words |= wf_is_spelling(recipe->edits[i].name);
  for (size_t i = 0; i < properties->values.count; i++) {
    wf_axis next = {properties->values.items[i], wf_edit_of(recipe, properties->values.items[i].field), NULL,
                    0, NULL};
    const char *name = next.property.field;
    bool is_extra =
        by_words || wf_is_other_field(name) || !strcmp(name, WF_MISSING) || !strcmp(name, WF_FOLLOWING);
    if (wf_is_spelling(name) != by_words || (is_extra && !next.is_edited)) continue;
    if (wf_is_other_field(name)) {
      uint64_t masks[2];
      (void)wf_other_masks(recipe->plain, masks);
      next.property.mask = masks[strcmp(name, wf_other_fields[0]) != 0];
    }
    if (next.property.mask || next.property.is_operand) add_points(&next, recipe, properties, arena);
    WF_PUSH(*out, count, next);
  }
  return count;
}

void wf_axes_free(wf_axis *axes, size_t count) {
  while (count) free(axes[--count].points);
  free(axes);
}
