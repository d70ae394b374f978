#include "triage/describe/kernels.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/judge/kernels.h"
#include "oracles/kernels/laws.h"
#include "triage/describe/signature.h"
#include "triage/describe/title.h"

// ---- Signatures ----

// The kinds of line that a file has: its directives, and a word for each other kind.
static wf_names kinds_of_line(const wf_case *one) {
  wf_names kinds = {0};
  for (wf_span rest = one->verb == WF_FILE ? one->input : (wf_span){0}; rest.size;) {
    wf_span line = wf_source_line(wf_span_cut(&rest, '\n'), 1), word = wf_first_word(line);
    size_t plain = 0;
    while (plain < word.size && strchr("._0123456789abcdefghijklmnopqrstuvwxyz", word.data[plain])) plain++;
    if (!word.size || wf_span_is(word, ".end_amdhsa_kernel")) continue;
    (void)wf_names_add(&kinds, wf_span_find(word, ":")                               ? "label"
                               : wf_span_find(line, "=") || wf_span_is(word, ".set") ? "assignment"
                               : *word.data == '.' ? wf_intern(wf_span_first(word, plain))
                                                   : "instruction");
    if (wf_span_find(line, "@")) (void)wf_names_add(&kinds, "@");
  }
  return kinds;
}

// A death with no stack says nothing of its cause, so it goes by the kinds of line that its shrunk file has.
static bool goes_by_lines(const wf_difference *difference) {
  return wf_is_death(difference->kind) && !wf_has_stack(difference);
}

static const char *signature_of(const wf_case *one, const wf_difference *difference, const char *scope) {
  return wf_signature_text(&(wf_signature){one->verb, wf_symptom_of(difference), "", .scope = scope},
                           one->machine);
}

wf_finding *wf_explaining_kernel(const wf_findings *store, const wf_case *one,
                                 const wf_difference *difference) {
  const char *signature = signature_of(one, difference, WF_KERNELS);
  wf_finding *found = wf_findings_find(store, signature);
  wf_names own = goes_by_lines(difference) ? kinds_of_line(one) : (wf_names){0};
  for (wf_finding *each = store->findings; own.count && !found && each < store->findings + store->count;
       each++) {
    if (!wf_span_starts(wf_span_of(each->signature), signature)) continue;
    wf_span needed = wf_span_trim(wf_span_of(each->signature + strlen(signature)));
    while (needed.size && wf_names_has(&own, wf_intern(wf_first_word(needed)))) (void)wf_span_word(&needed);
    if (!needed.size) found = each;
  }
  wf_names_free(&own);
  return found && found->standing != WF_FIXED && found->impact >= difference->impact ? found : NULL;
}

// ---- Titles ----

static const char *const tools[WF_STEP_COUNT] = {"assembler", "reader of descriptors",
                                                 "assembler's printed source", "listing", "compiler's text"};

// For a part of an object other than its code and descriptors.
static void put_other_part(wf_buffer *out, const wf_breach *breach) {
  const char *topic = wf_topic_names[breach->topic],
             *name = breach->topic == WF_ABOUT_RELOCATION ? "" : breach->place, *blank = *name ? " " : "";
  if (!strcmp(breach->place, WF_THE_REPLY))
    wf_buffer_printf(out, "%s, not %s", breach->given, breach->right);
  else if (!strcmp(breach->right, WF_NOTHING))
    wf_buffer_printf(out, "a needless %s%s%s: %s", topic, blank, name, breach->given);
  else if (!strcmp(breach->given, WF_NOTHING))
    wf_buffer_printf(out, "no %s%s%s for %s", topic, blank, name, breach->right);
  else
    wf_buffer_printf(out, "the %s%s%s %s, not %s", topic, blank, name, breach->given, breach->right);
}

// The text of an instruction comes after its bytes. It is the core's, and so is not quoted.
static void put_other_code(wf_buffer *out, const wf_breach *breach) {
  wf_span mnemonic = wf_first_word(wf_span_of(breach->place));
  if (mnemonic.size && strcmp(breach->cause, "data") != 0)
    wf_buffer_printf(out, "another %s for %.*s",
                     strcmp(breach->cause, "other bits") ? breach->cause : "encoding",
                     WF_SPAN_ARGS(mnemonic));
  else
    wf_buffer_text(out, "other data among the code");
}

static void put_breach(wf_buffer *out, const wf_breach *breach) {
  const char *tool = tools[breach->step], *gives = breach->step >= WF_OF_PRINTED ? "assembles to" : "gives";
  bool names_line = *breach->place && strcmp(breach->place, ".end_amdhsa_kernel") != 0;
  switch (breach->topic) {
  case WF_ABOUT_REFUSAL:
    wf_buffer_printf(out, breach->step >= WF_OF_PRINTED ? "assembler refuses the %s" : "%s refuses",
                     breach->step == WF_OF_PRINTED ? "source that it prints" : tool);
    if (names_line) wf_buffer_printf(out, " '%s'", breach->place);
    wf_buffer_printf(out, "%s: %s", names_line || breach->step >= WF_OF_PRINTED ? "" : " valid input",
                     breach->given);
    return;
  case WF_ABOUT_ACCEPTANCE:
    wf_buffer_printf(out,
                     names_line ? "assembler accepts '%s'" : "assembler accepts an invalid descriptor%.0s",
                     breach->place);
    wf_buffer_printf(out, ": %s", breach->right);
    return;
  case WF_ABOUT_DESCRIPTOR:
    wf_buffer_printf(out, "%s %s %s %s, not %s", tool, gives, breach->cause, breach->given, breach->right);
    return;
  case WF_ABOUT_CODE: wf_buffer_printf(out, "%s %s ", tool, gives), put_other_code(out, breach); return;
  case WF_ABOUT_OMISSION:
    if (!strcmp(breach->cause, WF_AN_INSTRUCTION))
      wf_buffer_printf(out, "listing leaves out '%s'", breach->place);
    else if (breach->step == WF_OF_LISTING)
      wf_buffer_printf(out, "listing leaves out a descriptor%s%s", *breach->cause ? ": " : "", breach->cause);
    else
      wf_buffer_printf(out, "%s leaves out %s", tool, breach->cause);
    return;
  case WF_ABOUT_DIRECTIVE:
    wf_buffer_printf(out, "listing has '%s', which this GPU has no use for", breach->place);
    return;
  case WF_ABOUT_TARGET:
    wf_buffer_printf(out, "listing names %s target for '%s'", *breach->given ? "a wrong" : "no",
                     breach->place);
    return;
  case WF_ABOUT_REGISTER:
    wf_buffer_printf(out, "listing shows '%s' for '%s'", breach->given, breach->right);
    return;
  case WF_ABOUT_SIZE:
    wf_buffer_printf(out, "compiler states %s bytes of code for a function of %s", breach->given,
                     breach->right);
    return;
  default: wf_buffer_printf(out, "%s %s ", tool, gives), put_other_part(out, breach);
  }
}

static void put_death(wf_buffer *out, const wf_case *one, const wf_answer *answer,
                      const wf_difference *difference) {
  wf_step step = wf_step_of_death(answer);
  wf_buffer_printf(out, "%s %s",
                   step == WF_OF_LISTING    ? "listing"
                   : step == WF_OF_COMPILED ? "assembler"
                                            : wf_verb_table[one->verb].tool,
                   difference->kind == WF_VERDICT_HANG ? "hangs" : "crashes");
  wf_put_crashing_function(out, difference);
  if (one->verb != WF_FILE) {
    wf_buffer_text(out, step == WF_OF_COMPILED ? " on the compiler's text"
                        : one->verb == WF_LLC  ? " on writing an object"
                                               : "");
    return;
  }
  const char *before = step == WF_OF_PRINTED ? " on printing and assembling " : " on ";
  for (wf_span rest = one->input; rest.size; before = ", ") {
    wf_span line = wf_span_trim(wf_span_cut(&rest, '\n'));
    wf_buffer_printf(out, "%s'%.*s'", before, WF_SPAN_ARGS(line));
  }
}

// ---- Findings ----

void wf_add_kernel_sites(wf_finding *finding, const wf_trial *trial, const wf_difference *difference) {
  const wf_judgement *judgement = trial->judgement;
  wf_breaches all = wf_breaches_of(&trial->properties.one, &judgement->answer, &judgement->expected);
  for (const wf_breach *each = all.items; each < all.items + all.count; each++) {
    wf_span word = wf_without_suffix(wf_first_word(wf_span_of(each->place)));
    if (wf_is_breach_like(each, difference) && word.size &&
        (wf_span_starts(word, ".amdhsa_") ||
         wf_meaning(&trial->properties.one.machine->target, word.data, word.size)))
      (void)wf_names_add(&finding->opcodes, wf_intern(word));
  }
  wf_breaches_free(&all);
}

wf_finding wf_draft_kernel_finding(wf_setting setting, const wf_trial *example,
                                   const wf_difference *difference) {
  const wf_case *one = &example->properties.one;
  const wf_judgement *judgement = example->judgement;
  wf_buffer text = {0};
  wf_names kinds = goes_by_lines(difference) ? kinds_of_line(one) : (wf_names){0};
  wf_buffer_text(&text, WF_KERNELS);
  for (size_t i = 0; i < kinds.count; i++) wf_buffer_printf(&text, " %s", kinds.items[i]);
  const char *signature = signature_of(one, difference, text.data);
  wf_finding finding = wf_finding_blank(wf_hash_text(signature, 0));
  wf_finding_set_example(&finding, one, judgement);
  finding.kind = difference->kind, finding.impact = difference->impact;
  finding.signature = signature, finding.setting = setting, finding.setting.like = "";
  finding.sampled = true;
  (void)wf_names_add(&finding.gpus, wf_gpu_name(one->machine));
  (void)wf_names_add(&finding.modes, wf_mode_name(one->machine));
  wf_add_kernel_sites(&finding, example, difference);
  wf_breaches all = wf_breaches_of(one, &judgement->answer, &judgement->expected);
  const wf_breach *breach = wf_breach_like(&all, difference);
  text.size = 0;
  if (breach)
    put_breach(&text, breach);
  else if (wf_is_death(difference->kind))
    put_death(&text, one, &judgement->answer, difference);
  else
    wf_buffer_printf(&text, "%s %s", wf_verb_table[one->verb].tool,
                     difference->kind == WF_VERDICT_UNSUPPORTED ? "no longer answers a kernel case in full"
                                                                : "is wrong on a kernel case");
  finding.title = wf_fit_title(wf_buffer_span(&text));
  wf_breaches_free(&all);
  wf_names_free(&kinds);
  wf_buffer_free(&text);
  return finding;
}
