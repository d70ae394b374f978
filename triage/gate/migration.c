#include "triage/gate/migration.h"

#include "oracles/subjects/llvm/markers.h"

#define ANY_NAME "*"

bool wf_old_rule_prepare(wf_old_rule *rule, const wf_machine *machine) {
  return !*rule->signature || wf_signature_read(rule->signature, machine, &rule->parsed);
}

static bool allows(const wf_names *list, const char *name) {
  return !list->count || wf_names_has(list, ANY_NAME) || wf_names_has(list, name);
}

static bool lists_case(const wf_old_rule *rule, const wf_properties *one) {
  char room[WF_LONGEST_SITE_NAME];
  return allows(&rule->gpus, wf_gpu_name(one->one.machine)) &&
         allows(&rule->modes, wf_mode_name(one->one.machine)) && allows(&rule->opcodes, one->opcode) &&
         allows(&rule->forms, one->form) && !wf_names_has(&rule->except, wf_site_name(one, room));
}

// `some` and `in many ways` would fit answers that were never wrong.
static bool is_guess(const wf_signature *signature) {
  bool has_some = false;
  for (size_t i = 0; i < signature->count; i++) has_some |= signature->conditions[i].test == WF_SOME_VALUES;
  return has_some || signature->symptom.varies;
}

static bool fits_signature(const wf_signature *signature, const wf_properties *one,
                           const wf_difference *difference) {
  return signature->verb == one->one.verb && wf_symptom_fits(&signature->symptom, one, difference) &&
         !is_guess(signature) && wf_signature_covers(signature, one);
}

// Version 1 names the fields that a fault depends on, so another case must have the example's values in
// those.
static bool is_like_example(const wf_old_rule *rule, const wf_case *example, const wf_properties *other,
                            const wf_difference *difference) {
  if (rule->kind != difference->kind || example->verb != other->one.verb || !*other->state ||
      !rule->opcodes.count || (*difference->field && !wf_names_has(&rule->fields, difference->field)) ||
      !lists_case(rule, other))
    return false;
  wf_arena arena = {0};
  wf_properties own = wf_properties_of(example, &arena);
  bool is_like = !strcmp(own.state, other->state);
  for (size_t i = 0; i < rule->fields.count; i++) {
    const wf_claim *first = wf_property(&own, rule->fields.items[i]),
                   *second = wf_property(other, rule->fields.items[i]);
    is_like &= !first || (second && first->value == second->value);
  }
  wf_arena_free(&arena);
  return is_like;
}

bool wf_old_rule_accepts(const wf_old_rule *rule, const wf_case *example, const wf_properties *other,
                         const wf_difference *difference) {
  return *rule->signature ? fits_signature(&rule->parsed, other, difference) && lists_case(rule, other)
                          : is_like_example(rule, example, other, difference);
}

void wf_old_rule_free(wf_old_rule *rule) {
  wf_names *const lists[] = {&rule->fields, &rule->gpus,   &rule->modes, &rule->opcodes,
                             &rule->forms,  &rule->except, &rule->given};
  for (size_t i = 0; i < WF_COUNT(lists); i++) wf_names_free(lists[i]);
  wf_signature_free(&rule->parsed);
}

static wf_difference foretold(const wf_answer_row *row, const char *text) {
  wf_difference difference = wf_difference_of(row->judgement.verdict, WF_AS_VERDICT_SAYS, ""), exact;
  wf_signature signature;
  if (!wf_signature_read(text, row->one.machine, &signature)) return difference;
  wf_arena arena = {0};
  wf_properties own = wf_properties_of_row(row, &arena);
  if (wf_symptom_predicts(&signature.symptom, &own, &exact)) {
    difference = exact;
    difference.text = wf_intern(wf_span_of(exact.text));
  }
  wf_arena_free(&arena);
  wf_signature_free(&signature);
  return difference;
}

wf_answer_row *wf_add_vague_row(wf_rows *rows, wf_answer_row example, const char *signature,
                                const char *name) {
  wf_judgement *judgement = &example.judgement;
  wf_difference difference = foretold(&example, signature);
  difference.impact = example.ends_core ? WF_MISREADS
                                        : wf_impact_of_verdict(judgement->verdict, &example.one,
                                                               &judgement->answer, &judgement->expected);
  judgement->is_finding = example.is_vague = true;
  judgement->differences = (wf_differences){&difference, 1};
  example.labels = &(wf_label){name, "", .standing = WF_NEW};
  return wf_rows_add(rows, &example);
}

bool wf_is_stored_answer(const wf_answer_row *vague, const wf_answer *answer) {
  wf_answer stored = vague->judgement.answer;
  if (answer->status == WF_STATUS_ILLEGAL) wf_classify_llvm_answer(&vague->one, &stored);
  return wf_same_answer(&stored, answer, vague->one.verb);
}

static void copy_titles(wf_results *results) {
  const wf_rows *rows = &results->answers.wrong;
  for (wf_answer_row *row = rows->items; row < rows->items + rows->count; row++)
    for (size_t i = 0; row->is_vague && i < row->judgement.differences.count; i++) {
      const wf_finding *finding = wf_findings_find(&results->findings, row->labels[i].finding);
      row->labels[i].old_title = finding ? finding->title : "";
    }
}

void wf_give_findings_rows(wf_results *results) {
  wf_rows *rows = &results->answers.wrong;
  wf_map labelled = {0};
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++)
    for (size_t i = 0; i < row->judgement.differences.count; i++)
      (void)wf_map_add(&labelled, wf_hash_text(row->labels[i].finding, 0));
  for (const wf_finding *each = results->findings.findings;
       each < results->findings.findings + results->findings.count; each++) {
    if (each->standing == WF_FIXED || wf_map_get(&labelled, wf_hash_text(each->id, 0))) continue;
    const char *id = wf_intern(wf_span_of(each->id));
    wf_answer_row example = {each->example,
                             {each->kind, .answer = each->answer, .expected = each->expected},
                             .against = each->setting.against,
                             .is_random = true,
                             .ends_core = *each->report};
    wf_answer_row *row = wf_add_vague_row(rows, example, each->signature, id);
    for (size_t i = 0; i < row->judgement.differences.count; i++)
      if (row->labels[i].finding == id)
        row->labels[i].standing = each->standing, row->judgement.differences.items[i].impact = each->impact;
  }
  wf_map_free(&labelled);
  copy_titles(results);
}
