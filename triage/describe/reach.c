#include "triage/describe/reach.h"

#include <stdlib.h>

#include "triage/describe/scan.h"

#define CRASH_SAMPLES 24 // sites that must all crash before the rest of their group is assumed to
#define HANG_SAMPLES 4
#define FEWEST_SHIFTED 3 // opcodes

typedef struct {
  wf_trials *trials;
  const wf_example_case *example;
  wf_signature signature;
  wf_site *sites;
  size_t count;
} survey;

static wf_result result_at(const survey *survey, const wf_site *site) {
  return site->is_assumed ? WF_SHOWS : wf_result_of(&survey->signature.symptom, &site->trial, true);
}

// ---- Asking the sites ----

static uint64_t group_of(const wf_site *site, bool by_form) {
  return by_form ? wf_form_key(&site->trial.properties) : 1;
}

// Asks an even sample of each group. Where all of it shows the fault, the rest is assumed to.
static void ask_samples(survey *survey, bool by_form) {
  size_t samples = survey->signature.symptom.kind == WF_VERDICT_HANG ? HANG_SAMPLES : CRASH_SAMPLES, used = 0;
  wf_trial **list = wf_allocate(survey->count, sizeof(wf_trial *));
  wf_map sizes = {0}, seen = {0}, failed = {0};
  for (size_t i = 0; i < survey->count; i++) ++*wf_map_at(&sizes, group_of(&survey->sites[i], by_form));
  for (wf_site *site = survey->sites; site < survey->sites + survey->count; site++) {
    uint64_t size = wf_map_get(&sizes, group_of(site, by_form)),
             place = (*wf_map_at(&seen, group_of(site, by_form)))++;
    if (!site->is_assumed && (place * (samples - 1) % (size - (size > 1)) < samples - 1 || size <= samples))
      list[used++] = &site->trial;
  }
  wf_try(survey->trials, &survey->signature.symptom, list, used);
  for (wf_site *site = survey->sites; site < survey->sites + survey->count; site++)
    if (site->trial.judgement && result_at(survey, site) != WF_SHOWS)
      (void)wf_map_add(&failed, group_of(site, by_form));
  for (wf_site *site = survey->sites; site < survey->sites + survey->count; site++)
    site->is_assumed |= !site->trial.judgement && !wf_map_get(&failed, group_of(site, by_form));
  wf_map_free(&sizes), wf_map_free(&seen), wf_map_free(&failed);
  free(list);
}

// Leaves only the sites that show the fault.
static void ask_sites(survey *survey) {
  if (wf_must_sample(survey->trials, survey->signature.verb, &survey->signature.symptom))
    ask_samples(survey, false), ask_samples(survey, true);
  wf_trial **list = wf_allocate(survey->count, sizeof(wf_trial *));
  size_t used = 0;
  for (size_t i = 0; i < survey->count; i++)
    if (!survey->sites[i].is_assumed) list[used++] = &survey->sites[i].trial;
  wf_try(survey->trials, &survey->signature.symptom, list, used);
  free(list);
  used = 0;
  for (size_t i = 0; i < survey->count; i++)
    if (result_at(survey, &survey->sites[i]) == WF_SHOWS) survey->sites[used++] = survey->sites[i];
  survey->count = used;
}

static size_t count_opcodes(const survey *survey, const wf_symptom *symptom) {
  wf_names opcodes = {0};
  for (const wf_site *site = survey->sites; site < survey->sites + survey->count; site++)
    if (site->trial.judgement && wf_shown(symptom, &site->trial))
      (void)wf_names_add(&opcodes, site->trial.properties.opcode);
  size_t count = opcodes.count;
  wf_names_free(&opcodes);
  return count;
}

// An opcode that is taken for another may be one of a table that is shifted.
static void consider_shift(survey *survey, wf_scan *scan) {
  wf_symptom shift = scan->symptom;
  if (wf_is_shift(&shift) || !wf_make_shift(&shift, &survey->example->trial.properties)) return;
  wf_trial **list = wf_allocate(survey->count, sizeof(wf_trial *));
  for (size_t i = 0; i < survey->count; i++) list[i] = &survey->sites[i].trial;
  wf_try(survey->trials, &shift, list, survey->count);
  size_t shifted = count_opcodes(survey, &shift);
  if (shifted >= FEWEST_SHIFTED && shifted > count_opcodes(survey, &scan->symptom))
    survey->signature.symptom = scan->symptom = shift;
  free(list);
}

// A value that the case's own opcode cannot take is tried with one that can, so that the conditions do not
// depend on where the fault was first seen.
static void try_other_values(survey *survey, wf_scan *scan) {
  wf_fill_axes(scan->axes, scan->count, survey->sites, survey->count, &survey->trials->scratch);
  wf_scan_again(scan);
}

// ---- The result ----

static const char *scope_of(const survey *survey) {
  const wf_properties *own = &survey->example->trial.properties;
  bool has_one_opcode = *own->opcode != '(', has_one_format = *own->format;
  for (const wf_site *site = survey->sites; site < survey->sites + survey->count; site++) {
    has_one_opcode &= !strcmp(site->trial.properties.opcode, own->opcode);
    has_one_format &= !strcmp(site->trial.properties.format, own->format);
  }
  return wf_intern(wf_span_of(has_one_opcode ? own->opcode : has_one_format ? own->format : WF_ANY_SCOPE));
}

static wf_reach conclude(const survey *survey) {
  char room[WF_LONGEST_SITE_NAME];
  wf_reach reach = {.signature = survey->signature};
  reach.signature.scope = scope_of(survey);
  (void)wf_names_add(&reach.sites, wf_site_name(&survey->example->trial.properties, room));
  for (const wf_site *site = survey->sites; site < survey->sites + survey->count; site++)
    (void)wf_names_add(site->is_assumed ? &reach.assumed : &reach.sites,
                       wf_site_name(&site->trial.properties, room));
  return reach;
}

wf_reach wf_find_reach(wf_trials *trials, const wf_example_case *example) {
  wf_scan scan = wf_scan_open(trials, example);
  survey state = {trials, example, wf_scan_signature(&scan), NULL, 0};
  state.count = wf_carry(&state.signature, &example->recipe, &example->trial.properties, &trials->scratch,
                         &state.sites);
  consider_shift(&state, &scan);
  ask_sites(&state);
  try_other_values(&state, &scan);
  wf_signature_free(&state.signature);
  state.signature = wf_scan_signature(&scan);
  wf_reach reach = conclude(&state);
  wf_scan_close(&scan);
  free(state.sites);
  return reach;
}

static void add_exact(wf_signature *to, const wf_claim *own) {
  wf_condition condition = {own->field, WF_ANY_VALUE, .is_operand = own->is_operand};
  if (!wf_is_spelling(own->field)) {
    condition.test = WF_IN_RANGES;
    WF_PUSH(condition.ranges, condition.count, ((wf_range){own->value, own->value}));
  }
  wf_signature_add(to, condition);
}

// The shape of a whole statement leaves its numbers open, so the fields that it gives are added.
wf_reach wf_reach_of_one(const wf_trial *trial, const wf_symptom *symptom, wf_arena *arena) {
  const wf_properties *own = &trial->properties;
  wf_example_case example = {.trial = *trial};
  survey state = {.example = &example,
                  .signature = {own->one.verb, *symptom, wf_intern(wf_span_of(own->state)), NULL, 0, ""}};
  if (!wf_recipe_by_fields(own, arena, &example.recipe)) example.recipe.count = 0;
  for (size_t i = 0; i < own->values.count; i++) {
    const wf_claim *each = &own->values.items[i];
    if (wf_edit_of(&example.recipe, each->field) ||
        wf_span_starts(wf_span_of(each->field), WF_WHOLE_TEXT " "))
      add_exact(&state.signature, each);
  }
  wf_reach reach = conclude(&state);
  if (!own->has_unit || own->one.verb == WF_ASM) reach.signature.scope = WF_ANY_SCOPE;
  return reach;
}

void wf_reach_free(wf_reach *reach) {
  wf_signature_free(&reach->signature);
  wf_names_free(&reach->sites);
  wf_names_free(&reach->assumed);
}
