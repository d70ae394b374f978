#include "triage/describe/signature.h"

#include <stdlib.h>

#include "oracles/base/names.h"

bool wf_condition_holds(const wf_condition *condition, uint64_t value) {
  bool is_in_range = false;
  for (size_t i = 0; i < condition->count; i++)
    is_in_range |= value >= condition->ranges[i].first && value <= condition->ranges[i].last;
  switch (condition->test) {
  case WF_IN_RANGES: return is_in_range;
  case WF_OUTSIDE_RANGES: return !is_in_range;
  case WF_WITH_BITS: return (value & condition->mask) == condition->bits;
  case WF_WITHOUT_BITS: return (value & condition->mask) != condition->bits;
  default: return true;
  }
}

bool wf_condition_is_met(const wf_condition *condition, const wf_properties *properties) {
  const wf_claim *own = wf_property(properties, condition->name);
  if (!own || condition->test != WF_SAME_VALUE) return own && wf_condition_holds(condition, own->value);
  const wf_claim *other = wf_property(properties, condition->other);
  return other && other->value == own->value;
}

const char *wf_equal_partner(const wf_signature *signature, const char *name) {
  for (const wf_condition *each = signature->conditions; each < signature->conditions + signature->count;
       each++) {
    if (each->test != WF_SAME_VALUE) continue;
    if (!strcmp(each->name, name)) return each->other;
    if (!strcmp(each->other, name)) return each->name;
  }
  return NULL;
}

const wf_condition *wf_condition_on(const wf_signature *signature, const char *name) {
  for (size_t i = 0; i < signature->count; i++)
    if (!strcmp(signature->conditions[i].name, name)) return &signature->conditions[i];
  return NULL;
}

bool wf_signature_covers(const wf_signature *signature, const wf_properties *properties) {
  if (signature->verb != properties->one.verb || strcmp(signature->state, properties->state) != 0)
    return false;
  for (const wf_condition *each = signature->conditions; each < signature->conditions + signature->count;
       each++)
    if (!wf_condition_is_met(each, properties)) return false;
  return true;
}

void wf_signature_add(wf_signature *signature, wf_condition condition) {
  condition.name = wf_intern(wf_span_of(condition.name));
  WF_PUSH(signature->conditions, signature->count, condition);
  wf_condition *all = signature->conditions;
  size_t at = signature->count - 1;
  for (; at && strverscmp(all[at - 1].name, condition.name) > 0; at--) all[at] = all[at - 1];
  all[at] = condition;
}

void wf_signature_free(wf_signature *signature) {
  while (signature->count) free(signature->conditions[--signature->count].ranges);
  free(signature->conditions);
  signature->conditions = NULL;
}
