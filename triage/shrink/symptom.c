#include "triage/shrink/symptom.h"

#include "oracles/judge/opcodes.h"

wf_symptom wf_symptom_of(const wf_difference *difference) {
  wf_wrong wrong = difference->wrong;
  bool has_sizes = wrong == WF_WRONG_LENGTH || wrong == WF_WRONG_WIDTH;
  return (wf_symptom){difference->kind,
                      wrong,
                      difference->field,
                      difference->text,
                      wrong == WF_WRONG_VALUE ? WF_CONSTANT : 0,
                      has_sizes || wrong == WF_WRONG_VALUE || wrong == WF_MADE_LITERAL ? difference->given
                                                                                       : 0,
                      has_sizes || wrong == WF_DIES ? difference->right : 0,
                      .is_operand = wrong == WF_WRONG_VALUE && difference->is_operand};
}

// `own` is the field as the case has it, and `right` its value once ignored bits are left out.
static bool wrong_value(const wf_symptom *symptom, const wf_properties *properties, const wf_claim *own,
                        uint64_t right, uint64_t *out) {
  const wf_claim *other = symptom->relation == WF_COPIED ? wf_property(properties, symptom->text) : own;
  uint64_t amount = symptom->amount, mask = own->mask ? UINT64_MAX >> __builtin_clzll(own->mask) : UINT64_MAX;
  if (!other) return false;
  const uint64_t values[WF_RELATION_COUNT] = {[WF_LEFT_OUT] = own->initial,
                                              [WF_CONSTANT] = amount,
                                              [WF_COPIED] = other->value,
                                              [WF_CLEARED] = right & ~amount,
                                              [WF_SET] = right | amount,
                                              [WF_FLIPPED] = right ^ amount,
                                              [WF_ADDED] = (right + amount) & mask,
                                              [WF_NEGATED] = (0 - right) & mask,
                                              [WF_MULTIPLIED] = right << amount % 64 & mask,
                                              [WF_DIVIDED] = right >> amount % 64};
  *out = values[symptom->relation];
  return true;
}

// The form of an unassigned opcode has its format before it.
static const char *form_in_table(const wf_properties *properties) {
  return wf_property(properties, WF_OPCODE_NUMBER) && strchr(properties->form, ':')
             ? strchr(properties->form, ':') + 1
             : properties->form;
}

static bool number_of(const wf_properties *properties, const char *mnemonic, uint64_t *out) {
  const wf_claim *unassigned =
      mnemonic == properties->opcode ? wf_property(properties, WF_OPCODE_NUMBER) : NULL;
  if (unassigned) *out = unassigned->value;
  return unassigned ||
         (properties->has_unit && wf_opcode_number(&properties->one.machine->target, properties->format,
                                                   form_in_table(properties), mnemonic, out));
}

bool wf_make_shift(wf_symptom *symptom, const wf_properties *properties) {
  uint64_t own = 0, other = 0;
  if (symptom->wrong != WF_WRONG_OPCODE || !number_of(properties, properties->opcode, &own) ||
      !number_of(properties, symptom->text, &other))
    return false;
  symptom->relation = WF_ADDED, symptom->amount = other - own, symptom->text = "";
  return true;
}

bool wf_symptom_fits(const wf_symptom *symptom, const wf_properties *properties,
                     const wf_difference *difference) {
  if (symptom->kind != difference->kind || symptom->wrong != difference->wrong ||
      strcmp(symptom->field, difference->field) != 0)
    return false;
  if (symptom->varies) return true;
  if (symptom->wrong != WF_WRONG_VALUE) {
    wf_symptom own = wf_symptom_of(difference);
    if (wf_is_shift(symptom) && !wf_make_shift(&own, properties)) return false;
    if (symptom->wrong == WF_DIES && !symptom->right) own.right = 0; // a signature's text has only the stack
    return own.amount == symptom->amount && own.right == symptom->right && !strcmp(own.text, symptom->text);
  }
  const wf_claim *field = wf_property(properties, symptom->field), unknown = {.initial = difference->initial};
  uint64_t value = 0;
  return !*difference->text &&
         wrong_value(symptom, properties, field ? field : &unknown, difference->right, &value) &&
         value == difference->given;
}

bool wf_symptom_predicts(const wf_symptom *symptom, const wf_properties *properties, wf_difference *out) {
  *out = (wf_difference){symptom->kind,
                         symptom->wrong,
                         symptom->field,
                         symptom->text,
                         symptom->right,
                         symptom->amount,
                         .is_operand = symptom->is_operand};
  const wf_claim *own = wf_property(properties, symptom->field),
                 *other = wf_property(properties, symptom->text);
  if (symptom->varies) out->text = "?"; // no other symptom fits this
  uint64_t number = 0;
  if (wf_is_shift(symptom)) {
    const char *name = number_of(properties, properties->opcode, &number)
                           ? wf_opcode_numbered(&properties->one.machine->target, properties->format,
                                                form_in_table(properties), number + symptom->amount)
                           : NULL;
    out->text = name ? name : "";
    return name;
  }
  if (symptom->varies || symptom->wrong < WF_WRONG_WIDTH) return true;
  if (!own) return false;
  switch (symptom->wrong) {
  case WF_WRONG_WIDTH: return own->width == symptom->right;
  case WF_NOT_GIVEN: return !own->is_operand || own->width;
  case WF_NOT_EXTENDED:
  case WF_EXTENDED: return own->value > own->mask / 2;
  case WF_SWAPPED: return other && other->value != own->value;
  case WF_MADE_LITERAL: return !own->reads_literal;
  case WF_MADE_INLINE: return own->inlined;
  default:
    out->text = "", out->right = own->value, out->initial = own->initial;
    return wrong_value(symptom, properties, own, own->value, &out->given) && out->given != own->value;
  }
}
