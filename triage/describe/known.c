#include "triage/describe/known.h"

#include <stdlib.h>

// A hash that all the symptoms which can fit one difference share.
static uint64_t symptom_key(wf_verb verb, const wf_symptom *symptom) {
  return wf_hash_text(symptom->field, (uint64_t)verb << 16 | (uint64_t)symptom->kind << 8 | symptom->wrong);
}

static const wf_known_signature *first_for(const wf_known *known, wf_verb verb, wf_symptom symptom) {
  uint64_t number = wf_map_get(&known->firsts, symptom_key(verb, &symptom));
  return number ? &known->items[number - 1] : NULL;
}

#define EACH_KNOWN(each, known, verb, symptom)                                 \
  for (const wf_known_signature *each = first_for(known, verb, symptom); each; \
       each = each->next ? &(known)->items[each->next - 1] : NULL)

void wf_known_add(wf_known *known, const wf_finding *finding) {
  wf_known_signature next = {.id = wf_intern(wf_span_of(finding->id))};
  if (!wf_signature_read(finding->signature, finding->example.machine, &next.signature)) return;
  const wf_signature *own = &next.signature;
  bool is_needed = *own->state && !own->symptom.varies;
  EACH_KNOWN(each, known, own->verb, own->symptom) is_needed &= each->id != next.id;
  if (!is_needed) {
    wf_signature_free(&next.signature);
    return;
  }
  uint64_t *first = wf_map_at(&known->firsts, symptom_key(own->verb, &own->symptom));
  next.next = *first;
  if (wf_is_death(own->symptom.kind)) WF_PUSH(known->fatal, known->fatal_count, known->count);
  WF_PUSH(known->items, known->count, next);
  *first = known->count;
}

static bool has_site(const wf_finding *finding, const wf_properties *properties) {
  char room[WF_LONGEST_SITE_NAME];
  return wf_names_has(&finding->sites, wf_site_name(properties, room));
}

static bool has_machine(const wf_finding *finding, const wf_machine *machine) {
  return wf_names_has(&finding->gpus, wf_gpu_name(machine)) &&
         wf_names_has(&finding->modes, wf_mode_name(machine));
}

// A case with a worse impact than a finding's own is reduced, so that it becomes the finding's example.
static bool is_as_bad(const wf_finding *finding, const wf_difference *difference) {
  return finding->impact >= difference->impact;
}

static const wf_known_signature *explaining(const wf_known *known, const wf_properties *properties,
                                            const wf_difference *difference) {
  EACH_KNOWN(each, known, properties->one.verb, wf_symptom_of(difference)) {
    if (!wf_signature_fits(&each->signature, properties, difference)) continue;
    const wf_finding *finding = wf_findings_find(known->findings, each->id);
    if (is_as_bad(finding, difference) && has_site(finding, properties)) return each;
  }
  return NULL;
}

wf_finding *wf_explaining(const wf_known *known, const wf_properties *properties,
                          const wf_difference *difference) {
  const wf_known_signature *found = explaining(known, properties, difference);
  return found ? wf_findings_find(known->findings, found->id) : NULL;
}

bool wf_is_known_fatal(const wf_known *known, const wf_properties *properties) {
  for (size_t i = 0; i < known->fatal_count; i++) {
    const wf_known_signature *each = &known->items[known->fatal[i]];
    if (!wf_signature_covers(&each->signature, properties)) continue;
    const wf_finding *finding = wf_findings_find(known->findings, each->id);
    if (has_machine(finding, properties->one.machine) && has_site(finding, properties)) return true;
  }
  return false;
}

// A case with another state, or with a word that is written in a more roundabout way, may still have the
// fault. One with a value that trials have shown to be right has another.
static bool rules_out(const wf_signature *signature, const wf_finding *finding,
                      const wf_properties *properties) {
  bool by_words = false;
  for (const wf_condition *each = signature->conditions; each < signature->conditions + signature->count;
       each++) {
    const wf_claim *own = wf_property(properties, each->name);
    by_words |= wf_is_spelling(each->name);
    if (own ? !wf_condition_is_met(each, properties) && strcmp(each->name, WF_OPERAND_COUNT) != 0
            : !wf_is_spelling(each->name) && properties->has_unit)
      return true;
  }
  return !by_words && properties->has_unit && !has_site(finding, properties);
}

wf_known_match wf_match_known(const wf_known *known, const wf_properties *original,
                              const wf_properties *trial, const wf_difference *shown, wf_finding **finding) {
  const wf_known_signature *found = explaining(known, trial, shown);
  *finding = found ? wf_findings_find(known->findings, found->id) : NULL;
  return !found                                             ? WF_UNKNOWN_FAULT
         : rules_out(&found->signature, *finding, original) ? WF_OTHER_FAULT
                                                            : WF_KNOWN_FAULT;
}

void wf_known_free(wf_known *known) {
  while (known->count) wf_signature_free(&known->items[--known->count].signature);
  free(known->items);
  free(known->fatal);
  wf_map_free(&known->firsts);
}
