#include "triage/describe/draft.h"

#include <stdlib.h>

#include "oracles/judge/backing.h"
#include "oracles/judge/effects.h"
#include "triage/describe/title.h"

#define LONGEST_SIMILAR 200

// No witnesses are cited where the subject contradicts itself.
static const char *backing_of(const wf_trial *example, wf_verdict kind) {
  static wf_subject *recorded;
  const wf_case *one = &example->properties.one;
  if (!one->machine->known || one->machine->ahead || wf_is_death(kind) || kind == WF_VERDICT_UNSUPPORTED ||
      kind == WF_VERDICT_UNASSEMBLABLE || kind == WF_VERDICT_ROUNDTRIP)
    return "";
  if (!recorded) recorded = wf_open_recorded("");
  wf_buffer text = {0};
  wf_describe_backing(recorded, one, example->judgement, &text);
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

static void add_sites(wf_finding *to, const wf_names *sites, wf_names *opcodes) {
  wf_names_add_all(&to->sites, sites);
  for (size_t i = 0; i < sites->count; i++) (void)wf_names_add(opcodes, wf_site_opcode(sites->items[i]));
}

static bool is_field(const char *name) {
  return *name && !wf_is_spelling(name) && !wf_span_starts(wf_span_of(name), "word") &&
         strcmp(name, WF_MISSING) != 0 && strcmp(name, WF_FOLLOWING) != 0 && strcmp(name, WF_SIZE) != 0;
}

// The fields that are wrong, and those that the fault depends on.
static void add_fields_involved(const wf_signature *signature, wf_names *out) {
  const wf_symptom *symptom = &signature->symptom;
  if (is_field(symptom->field)) (void)wf_names_add(out, symptom->field);
  if (symptom->wrong == WF_SWAPPED && *symptom->text) (void)wf_names_add(out, symptom->text);
  if (!strcmp(signature->state, "unassigned")) (void)wf_names_add(out, WF_OPCODE_NUMBER);
  const char *culprit = strrchr(signature->state, ' ');
  if (culprit && !wf_span_starts(wf_span_of(signature->state), "refused"))
    (void)wf_names_add(out, culprit + 1);
  for (size_t i = 0; i < signature->count; i++)
    if (is_field(signature->conditions[i].name)) (void)wf_names_add(out, signature->conditions[i].name);
}

wf_finding wf_draft_finding(wf_setting setting, const wf_trial *example, const wf_reach *reach,
                            const wf_answer *back) {
  const wf_case *one = &example->properties.one;
  const char *signature = wf_signature_text(&reach->signature, one->machine);
  wf_finding finding = wf_finding_blank(wf_hash_text(signature, 0));
  wf_finding_set_example(&finding, one, example->judgement);
  finding.kind = reach->signature.symptom.kind;
  finding.impact = wf_shown(&reach->signature.symptom, example)->impact;
  finding.signature = signature;
  finding.departure = example->judgement->departure ? example->judgement->departure : "";
  finding.setting = setting;
  if (!one->machine->ahead) finding.setting.like = "";
  finding.back = wf_interned_answer(back);
  finding.title = wf_title(reach, example, back);
  finding.detail = wf_detail(&reach->signature, example);
  add_fields_involved(&reach->signature, &finding.guilty);
  (void)wf_names_add(&finding.gpus, wf_gpu_name(one->machine));
  (void)wf_names_add(&finding.modes, wf_mode_name(one->machine));
  add_sites(&finding, &reach->sites, &finding.opcodes);
  add_sites(&finding, &reach->assumed, &finding.assumed);
  if (one->verb != WF_DIS || wf_has_instruction(&finding.answer)) {
    wf_buffer text = {0};
    wf_buffer_escaped(&text,
                      wf_span_first(one->verb != WF_DIS ? one->input : finding.answer.text, LONGEST_SIMILAR));
    if (text.size) (void)wf_names_add(&finding.similar, wf_intern(wf_buffer_span(&text)));
    wf_buffer_free(&text);
  }
  finding.sampled = !*reach->signature.state;
  if (wf_contradicts_itself(one, &finding.answer, &finding.expected, back))
    finding.backing = "The tool contradicts itself, so this needs no reference.";
  else if (wf_is_about_effects(reach->signature.symptom.wrong))
    finding.backing = wf_gives_effects(finding.expected.text)
                          ? ""
                          : "wavefuzz's effects are held to LLVM's instruction descriptions and AMD's "
                            "machine-readable ISA, where those have the GPU.";
  else if (!strcmp(setting.against, WF_CORE_NAME) && strcmp(setting.subject, WF_CORE_NAME) != 0 &&
           !finding.sampled)
    finding.backing = backing_of(example, finding.kind);
  return finding;
}

const wf_machine *wf_in_default_mode(const wf_setting *setting, const wf_machine *machine) {
  wf_target usual;
  bool is_other = !strcmp(setting->name, "llvm") && machine->known && strcmp(machine->features, "-") != 0 &&
                  wf_target_open_for_llvm(&usual, machine->cpu, "-",
                                          (unsigned)strtoul(setting->version, NULL, 10), NULL) &&
                  wf_target_number(&usual) != wf_target_number(&machine->target);
  return is_other ? wf_machine_of(&usual) : machine;
}

void wf_add_to_finding(wf_results *results, wf_label *label, const wf_case *one, wf_finding *finding) {
  label->finding = wf_intern(wf_span_of(finding->id));
  ++*wf_finding_share(finding, results->run_count ? results->runs->id : "");
  (void)wf_names_add(&finding->gpus, wf_gpu_name(one->machine));
  (void)wf_names_add(&finding->modes, wf_mode_name(one->machine));
}

void wf_add_site(wf_finding *finding, const wf_properties *one) {
  char room[WF_LONGEST_SITE_NAME];
  if (!wf_is_kernel_case(&one->one) && wf_names_add(&finding->sites, wf_site_name(one, room)))
    (void)wf_names_add(&finding->opcodes, one->opcode);
}
