// A case that can be written as a recipe loses its edits: most faults need none or one, so those are tried
// first. A statement whose spelling matters is first made simpler as text, and a program loses its
// statements.
#include "triage/shrink/shrink.h"

#include <stdlib.h>

#include "triage/shrink/simpler_text.h"

#define MOST_STEPS 200

typedef enum {
  AS_FIELDS, // whether its recipe by fields shows the fault
  AS_IT_IS,  // if not, whether the case does
  PARTS,
  WORDS,
  TOKENS,
  AS_RECIPE, // whether what is left can be written as a recipe after all
  NO_EDIT,
  ONE_EDIT,
  ALL_BUT_ONE,
  NEEDED_EDITS, // only those that could not be left out
  BITS,
  DONE
} step;

typedef struct {
  wf_example_case *best, original;
  wf_impact impact; // the worst that the fault has shown so far
  step step;
  uint64_t needless; // a bit for each edit that could be left out alone
  wf_map visited;
} shrinking;

typedef struct {
  size_t owner, edit; // the edit is the one that ALL_BUT_ONE has left out
  const wf_recipe *recipe;
} proposal;

typedef struct {
  wf_arena *arena;
  wf_trial *trials;
  proposal *proposals;
  size_t count;
} round_of_trials;

static void propose(round_of_trials *to, proposal which, wf_properties properties) {
  to->proposals = wf_grow(to->proposals, to->count, sizeof which);
  to->proposals[to->count] = which;
  WF_PUSH(to->trials, to->count, ((wf_trial){properties, NULL}));
}

static void propose_case(round_of_trials *to, size_t owner, wf_case one) {
  one.input = wf_arena_copy(to->arena, one.input);
  propose(to, (proposal){.owner = owner}, wf_properties_of(&one, to->arena));
}

static void propose_recipe(round_of_trials *to, proposal which, const wf_recipe *recipe) {
  wf_properties made;
  if (!wf_make_case(recipe, to->arena, &made)) return;
  which.recipe = memcpy(wf_arena_aligned(to->arena, sizeof *recipe), recipe, sizeof *recipe);
  propose(to, which, made);
}

// `kept` has a bit for each edit.
static void propose_edits(round_of_trials *to, proposal which, const wf_recipe *from, uint64_t kept) {
  wf_recipe fewer = *from;
  fewer.count = 0;
  for (size_t i = 0; i < from->count; i++)
    if (kept >> i & 1) fewer.edits[fewer.count++] = from->edits[i];
  if (fewer.count < from->count) propose_recipe(to, which, &fewer);
}

static void propose_parts(round_of_trials *to, size_t owner, const wf_case *one) {
  wf_unit unit, fewer;
  char input[WF_MAX_TEXT];
  for (size_t part = wf_case_unit(one, &unit) == WF_VALID ? wf_part_count(&unit) : 0; part--;) {
    wf_copy(&fewer, &unit);
    if (!wf_drop(&fewer, part)) continue;
    size_t size = one->verb == WF_DIS ? wf_encode(&fewer, (uint8_t *)input) : wf_print(&fewer, input);
    propose_case(to, owner, (wf_case){one->verb, one->machine, {input, size}});
  }
}

static void propose_texts(round_of_trials *to, size_t owner, const wf_case *one, step which) {
  wf_cases simpler = {0};
  if (one->verb == WF_ASM) (which == WORDS ? wf_simpler_words : wf_simpler_tokens)(one, &simpler);
  for (size_t i = 0; i < simpler.count; i++) propose_case(to, owner, simpler.cases[i]);
  wf_cases_free(&simpler);
}

// A value that is no operand keeps one of the bits in which it differs from the plain example, or loses one.
// The value of the wrong field is part of the symptom.
static void propose_bits(round_of_trials *to, size_t owner, const wf_example_case *example_case) {
  wf_recipe changed = example_case->recipe;
  wf_properties plain = {0};
  changed.count = 0;
  (void)wf_make_case(&changed, to->arena, &plain);
  changed.count = example_case->recipe.count;
  for (wf_edit *edit = changed.edits; edit < changed.edits + changed.count; edit++) {
    const wf_claim *own = wf_property(&example_case->trial.properties, edit->name),
                   *usual = wf_property(&plain, edit->name);
    bool is_count =
        !strcmp(edit->name, WF_FOLLOWING) || !strcmp(edit->name, WF_SIZE) || !strcmp(edit->name, WF_MISSING);
    if (!own || own->is_operand || wf_is_spelling(edit->name) ||
        !strcmp(edit->name, example_case->symptom.field))
      continue;
    uint64_t value = edit->value, base = usual ? usual->value : 0, flipped = is_count ? 0 : value ^ base;
    for (edit->value = WF_WORD_SIZE; is_count && edit->value < value; edit->value += WF_WORD_SIZE)
      propose_recipe(to, (proposal){.owner = owner}, &changed);
    for (int keeps = flipped & (flipped - 1) ? 2 : 0; keeps--;)
      for (uint64_t rest = flipped; rest; rest &= rest - 1) {
        edit->value = (keeps ? base : value) ^ (rest & -rest);
        propose_recipe(to, (proposal){.owner = owner}, &changed);
      }
    edit->value = value;
  }
}

static void propose_step(round_of_trials *to, const shrinking *shrinking, size_t owner) {
  const wf_properties *own = &shrinking->best->trial.properties;
  const wf_recipe *from = &shrinking->best->recipe;
  const proposal which = {.owner = owner};
  wf_recipe recipe;
  if ((shrinking->step == AS_FIELDS || shrinking->step == AS_RECIPE) &&
      wf_recipe_by_fields(own, to->arena, &recipe))
    propose_recipe(to, which, &recipe);
  if (shrinking->step == AS_RECIPE && wf_recipe_by_words(own, to->arena, &recipe))
    propose_recipe(to, which, &recipe);
  if (shrinking->step == AS_IT_IS) propose(to, which, *own);
  if (shrinking->step == PARTS) propose_parts(to, owner, &own->one);
  if (shrinking->step == WORDS || shrinking->step == TOKENS)
    propose_texts(to, owner, &own->one, shrinking->step);
  if (shrinking->step == NO_EDIT) propose_edits(to, which, from, 0);
  for (size_t i = 0; from->count > 1 && i < from->count; i++) {
    if (shrinking->step == ONE_EDIT) propose_edits(to, which, from, UINT64_C(1) << i);
    if (shrinking->step == ALL_BUT_ONE)
      propose_edits(to, (proposal){owner, i, NULL}, from, ~(UINT64_C(1) << i));
  }
  if (shrinking->step == NEEDED_EDITS && shrinking->needless) {
    propose_edits(to, which, from, ~shrinking->needless);
    propose_edits(to, which, from, ~(shrinking->needless & -shrinking->needless));
  }
  if (shrinking->step == BITS && shrinking->best->symptom.kind != WF_VERDICT_HANG)
    propose_bits(to, owner, shrinking->best);
}

static step next_step(const shrinking *shrinking, bool held) {
  switch (shrinking->step) {
  case AS_FIELDS: return held ? NO_EDIT : AS_IT_IS;
  case AS_IT_IS: return held ? PARTS : DONE;
  case AS_RECIPE: return held ? NO_EDIT : DONE;
  case NO_EDIT: return held ? DONE : ONE_EDIT;
  case ONE_EDIT: return held ? BITS : ALL_BUT_ONE;
  case ALL_BUT_ONE: return NEEDED_EDITS;
  case NEEDED_EDITS: return held ? ALL_BUT_ONE : BITS;
  default: return held ? shrinking->step : shrinking->step + 1;
  }
}

// What is accepted stays undefined for the same reason, or it would be another fault. Where bytes are
// undefined in two ways, the subject's text cannot be read, and may become readable once the second is gone.
static const wf_difference *still_shown(const shrinking *shrinking, const wf_trial *trial) {
  const wf_symptom *symptom = &shrinking->best->symptom;
  const wf_difference *shown = wf_shown(symptom, trial);
  if (symptom->kind != WF_VERDICT_ACCEPTS) return shown;
  if (strcmp(trial->properties.state, shrinking->original.trial.properties.state) != 0) return NULL;
  bool may_change = symptom->wrong == WF_AS_VERDICT_SAYS && trial->judgement->verdict == WF_VERDICT_ACCEPTS;
  return !shown && may_change && trial->judgement->is_finding ? trial->judgement->differences.items : shown;
}

// Takes the first trial that still shows the fault.
static void take_step(shrinking *shrinking, wf_known_faults known, const wf_trial *trials,
                      const proposal *proposals, size_t count) {
  wf_known_match match = WF_UNKNOWN_FAULT;
  bool held = false, is_textual = shrinking->step == WORDS || shrinking->step == TOKENS;
  if (shrinking->step == ALL_BUT_ONE) shrinking->needless = 0;
  for (size_t i = 0; i < count && !held; i++) {
    const wf_difference *shown = still_shown(shrinking, &trials[i]);
    if (!shown || shown->impact < shrinking->impact) continue;
    match = known.look_up ? known.look_up(known.context, &shrinking->original.trial.properties,
                                          &trials[i].properties, shown)
                          : WF_UNKNOWN_FAULT;
    if (match == WF_OTHER_FAULT) continue;
    if (shrinking->step == ALL_BUT_ONE && match != WF_KNOWN_FAULT) {
      shrinking->needless |= UINT64_C(1) << proposals[i].edit;
      continue;
    }
    if (is_textual && !wf_map_add(&shrinking->visited, wf_hash(trials[i].properties.one.input, 0))) continue;
    held = true;
    shrinking->best->trial = trials[i];
    shrinking->best->symptom = wf_symptom_of(shown);
    shrinking->impact = shown->impact;
    if ((shrinking->best->has_recipe = proposals[i].recipe)) shrinking->best->recipe = *proposals[i].recipe;
  }
  if (shrinking->step == AS_IT_IS && !held) shrinking->best->trial.judgement = NULL;
  shrinking->step = held && match == WF_KNOWN_FAULT ? DONE : next_step(shrinking, held);
}

// Returns whether any case has a later step.
static bool take_steps(wf_trials *trials, wf_known_faults known, shrinking *all, size_t count) {
  round_of_trials round = {.arena = &trials->scratch};
  for (size_t i = 0; i < count; i++)
    for (size_t before = round.count; all[i].step != DONE; all[i].step = next_step(&all[i], false)) {
      if (all[i].step == ALL_BUT_ONE) all[i].needless = 0;
      propose_step(&round, &all[i], i);
      if (round.count > before) break;
    }
  wf_try_all(trials, &all->original.symptom, round.trials, round.count);
  for (size_t first = 0, end = 0; first < round.count; first = end) {
    while (end < round.count && round.proposals[end].owner == round.proposals[first].owner) end++;
    take_step(&all[round.proposals[first].owner], known, round.trials + first, round.proposals + first,
              end - first);
  }
  free(round.trials);
  free(round.proposals);
  return round.count;
}

void wf_shrink(wf_trials *trials, wf_known_faults known, wf_example_case *cases, size_t count) {
  shrinking *all = wf_allocate(count, sizeof *all);
  for (size_t i = 0; i < count; i++) {
    cases[i].has_recipe = false;
    cases[i].recipe.count = 0;
    all[i] = (shrinking){.best = &cases[i],
                         .original = cases[i],
                         .impact = wf_shown(&cases[i].symptom, &cases[i].trial)->impact};
    (void)wf_map_add(&all[i].visited, wf_hash(cases[i].trial.properties.one.input, 0));
  }
  for (int i = 0; count && i < MOST_STEPS && take_steps(trials, known, all, count); i++) continue;
  for (size_t i = 0; i < count; i++) wf_map_free(&all[i].visited);
  free(all);
}
