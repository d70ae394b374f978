#include "triage/describe/sites.h"

#define MOST_FILLING_SITES 16
#define UNSUITED UINT64_MAX
#define REGISTER_FILE 256 // operand codes
#define OTHER_VALUES 12   // that are tried where the case's own does not suit a site

// `plain` is room for the example.
static wf_recipe recipe_at(const wf_site *site, wf_unit *plain) {
  wf_recipe recipe = *site->recipe;
  (void)wf_example(&recipe.machine->target, site->example, plain);
  recipe.plain = plain;
  return recipe;
}

uint64_t wf_form_key(const wf_properties *properties) {
  return wf_hash((wf_span){properties->form, strcspn(properties->form, ":")},
                 wf_hash_text(properties->format, 0));
}

static uint64_t widths_key(const wf_properties *properties) {
  uint64_t hash = wf_form_key(properties);
  for (const wf_claim *each = properties->values.items;
       each < properties->values.items + properties->values.count; each++)
    if (each->width > 1 || (wf_is_wide(each) && !wf_is_spelling(each->field)))
      hash = wf_hash_text(each->field, hash + each->mask);
  return hash + 1;
}

void wf_fill_axes(wf_axis *axes, size_t axis_count, const wf_site *sites, size_t count, wf_arena *arena) {
  wf_map seen = {0};
  size_t used = 0;
  for (int by_widths = 0; by_widths < 2; by_widths++)
    for (const wf_site *site = sites; site < sites + count && used < MOST_FILLING_SITES; site++) {
      const wf_properties *own = &site->trial.properties;
      bool has_new_widths = !wf_map_get(&seen, widths_key(own));
      if (by_widths ? !has_new_widths : !wf_map_add(&seen, wf_form_key(own))) continue;
      (void)wf_map_add(&seen, widths_key(own));
      wf_unit plain;
      wf_recipe recipe = recipe_at(site, &plain);
      for (size_t i = 0; i < axis_count; i++) wf_axis_fill(&axes[i], &recipe, own, arena);
      used++;
    }
  wf_map_free(&seen);
}

static bool has_field(const wf_unit *unit, const char *name) {
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++) {
    wf_field field;
    wf_field_peek(unit, i, &field);
    if (!strcmp(field.name, name)) return true;
  }
  return false;
}

// Only saves time: a site that lacks a field of the case cannot be covered.
static bool has_fields_of(const wf_unit *plain, const wf_signature *signature, const wf_unit *own) {
  for (size_t i = 0; i <= signature->count; i++) {
    const char *name = i < signature->count ? signature->conditions[i].name : signature->symptom.field;
    if (strcmp(name, WF_LITERAL) != 0 && !has_field(plain, name) && has_field(own, name)) return false;
  }
  return true;
}

static bool is_covered(const wf_signature *signature, const wf_recipe *recipe, wf_arena *arena,
                       wf_properties *out) {
  wf_difference predicted;
  wf_case one;
  if (!wf_make_input(recipe, arena, &one)) return false;
  if (!wf_may_have_state(&one, signature->state)) return false;
  *out = wf_properties_of(&one, arena);
  return wf_signature_covers(signature, out) && wf_symptom_predicts(&signature->symptom, out, &predicted);
}

// The ends of the condition's ranges and the values beside them. With no ranges, the register of the same
// number in each other file, and the values near the case's own.
static uint64_t other_value(const wf_condition *condition, uint64_t own, size_t index) {
  bool has_ranges = condition && condition->test == WF_IN_RANGES;
  if (!has_ranges && index >= OTHER_VALUES - WF_OPERAND_CODES / REGISTER_FILE)
    return own % REGISTER_FILE + (OTHER_VALUES - 1 - index) * REGISTER_FILE;
  if (!has_ranges) return index % 2 ? own ^ UINT64_C(1) << index / 2 : (own & ~UINT64_C(3)) - 2 * index;
  const wf_range *range = &condition->ranges[index / 3 * condition->count / (OTHER_VALUES / 3)];
  return index % 3 == 0 ? range->first : index % 3 == 1 ? range->last : (range->first + 3) & ~UINT64_C(3);
}

// Changes a value of the recipe, if need be, so that its case meets the signature.
static bool fit_recipe(const wf_signature *signature, wf_recipe *recipe, wf_arena *arena,
                       wf_properties *out) {
  if (is_covered(signature, recipe, arena, out)) return true;
  for (wf_edit *edit = recipe->edits; edit < recipe->edits + recipe->count; edit++) {
    const wf_condition *condition = wf_condition_on(signature, edit->name);
    const char *partner = wf_equal_partner(signature, edit->name);
    uint64_t own = edit->value, tried = own;
    bool has_value =
        !wf_is_spelling(edit->name) || strchr(edit->name, '$') || (condition && condition->count);
    for (size_t i = 0; has_value && i < OTHER_VALUES; i++) {
      edit->value = other_value(condition, own, i);
      if (edit->value == own || edit->value == tried ||
          (condition && !wf_condition_holds(condition, edit->value)))
        continue;
      if (partner) wf_recipe_set(recipe, partner, edit->value);
      if (is_covered(signature, recipe, arena, out)) return true;
      tried = edit->value;
    }
    edit->value = own;
    if (partner) wf_recipe_set(recipe, partner, own);
  }
  return false;
}

// Another plain example may not meet a condition that the case's own does, or have a value that hides the
// symptom.
static wf_recipe with_needed_values(const wf_signature *signature, wf_recipe recipe,
                                    const wf_properties *properties) {
  const wf_claim *wrong = wf_property(properties, signature->symptom.field);
  bool by_words = false;
  for (size_t i = 0; i < recipe.count; i++) by_words |= wf_is_spelling(recipe.edits[i].name);
  for (size_t i = 0; i < signature->count; i++) {
    const wf_claim *own = wf_property(properties, signature->conditions[i].name);
    if (own) wf_recipe_set(&recipe, own->field, own->value);
    if (own && signature->conditions[i].other)
      wf_recipe_set(&recipe, signature->conditions[i].other, own->value);
  }
  if (wrong && !by_words && signature->symptom.wrong == WF_WRONG_VALUE && !wrong->is_operand)
    wf_recipe_set(&recipe, wrong->field, wrong->value);
  return recipe;
}

size_t wf_carry(const wf_signature *signature, const wf_recipe *from, const wf_properties *properties,
                wf_arena *arena, wf_site **out) {
  const wf_machine *machine = properties->one.machine;
  size_t count = 0;
  *out = NULL;
  if (!from->plain || !machine->known) return 0;
  const wf_recipe start = with_needed_values(signature, *from, properties);
  bool stays = wf_edit_of(from, WF_OPCODE_NUMBER); // the number of an opcode means nothing in another format
  wf_map made = {0}, shapes = {0};                 // by shape: a site whose values suit it, from 1
  for (size_t i = 0, all = wf_example_count(&machine->target); i < all; i++) {
    wf_unit plain;
    wf_site next = {.example = i};
    if (!wf_example(&machine->target, i, &plain) ||
        (stays &&
         (wf_mnemonic(&plain) != wf_mnemonic(from->plain) || wf_form(&plain) != wf_form(from->plain))) ||
        !has_fields_of(&plain, signature, from->plain))
      continue;
    next.shape = wf_shape_number(&plain);
    uint64_t *first = wf_map_at(&shapes, wf_hash_text("", next.shape));
    wf_recipe recipe = count && *first && *first != UNSUITED ? *(*out)[*first - 1].recipe : start;
    recipe.machine = machine, recipe.plain = &plain;
    bool is_made = *first == UNSUITED ? is_covered(signature, &recipe, arena, &next.trial.properties)
                                      : fit_recipe(signature, &recipe, arena, &next.trial.properties);
    if (!is_made && !*first) *first = UNSUITED;
    if (!is_made || !wf_map_add(&made, wf_hash(next.trial.properties.one.input, 0))) continue;
    *first = count + 1;
    recipe.plain = NULL;
    next.recipe = memcpy(wf_arena_aligned(arena, sizeof recipe), &recipe, sizeof recipe);
    WF_PUSH(*out, count, next);
  }
  wf_map_free(&made), wf_map_free(&shapes);
  return count;
}
