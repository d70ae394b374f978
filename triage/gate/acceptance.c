#include "triage/gate/acceptance.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "triage/describe/samples.h"

#define SHOWN_NAMES 6

static void free_signatures(wf_accepted *baseline) {
  while (baseline->count) wf_signature_free(&baseline->signatures[--baseline->count]);
  free(baseline->signatures);
}

void wf_accepted_reread(wf_accepted *baseline) {
  const wf_baseline *file = baseline->file;
  free_signatures(baseline);
  baseline->signatures = wf_allocate(baseline->count = file->count, sizeof *baseline->signatures);
  for (size_t i = 0; i < file->count; i++) {
    const wf_entry *entry = &file->entries[i];
    if (*entry->signature &&
        !wf_signature_read(entry->signature, entry->one.machine, &baseline->signatures[i]))
      wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: the signature of the entry %s is malformed", file->path, entry->line,
             entry->id);
  }
}

wf_accepted *wf_accepted_open(const char *path, bool may_be_new) {
  wf_accepted *baseline = wf_allocate(1, sizeof *baseline);
  baseline->file = wf_baseline_open(path, may_be_new);
  wf_accepted_reread(baseline);
  return baseline;
}

void wf_accepted_close(wf_accepted *baseline) {
  if (!baseline) return;
  free_signatures(baseline);
  wf_baseline_close(baseline->file);
  free(baseline);
}

bool wf_entry_accepts(const wf_accepted *baseline, size_t index, const wf_properties *of,
                      const wf_difference *difference) {
  const wf_signature *signature = wf_signature_of_entry(baseline, index);
  const wf_entry *entry = &baseline->file->entries[index];
  return signature && !entry->is_removed && wf_signature_fits(signature, of, difference) &&
         wf_lists_case(&entry->lists, of);
}

// The wording of a refusal and the addresses in a crash are no part of the fault.
bool wf_same_answer(const wf_answer *a, const wf_answer *b, wf_verb verb) {
  return a->status == b->status &&
         (!wf_has_instruction(a) ||
          (wf_span_equal(a->bytes, b->bytes) && (verb != WF_DIS || wf_same_words(a->text, b->text))));
}

typedef struct {
  const wf_accepted *baseline;
  const wf_finding *finding;
  wf_signature signature;
  bool has_cases; // its signature says which cases show it
  wf_acceptance result;
  wf_arena arena;
} inquiry;

static void add_entry(inquiry *of, size_t index) {
  for (size_t i = 0; i < of->result.count; i++)
    if (of->result.entries[i] == index) return;
  WF_PUSH(of->result.entries, of->result.count, index);
}

static bool has_same_case(const wf_entry *entry, const wf_finding *finding) {
  return wf_case_hash(&entry->one) == wf_case_hash(&finding->example);
}

// An entry with no signature takes those that its case has today. A fault that shows without any field is not
// the one that depended on some.
static bool has_case_of(inquiry *of, const wf_entry *entry) {
  const wf_finding *finding = of->finding;
  if (entry->kind != WF_VERDICT_COUNT && entry->kind != finding->kind) return false;
  if (has_same_case(entry, finding) || (!*finding->signature && !strcmp(entry->id, finding->id))) return true;
  if (entry->fields.count && !finding->guilty.count) return false;
  if (wf_names_has(&finding->entries, entry->id)) return true;
  if (!of->has_cases)
    return finding->sampled &&
           (!strcmp(entry->id, finding->id) || (entry->flaky && finding->repeat == WF_FLAKY));
  if (entry->state != WF_UNTRIED) return false;
  wf_properties own = wf_properties_of(&entry->one, &of->arena);
  wf_difference predicted;
  char room[WF_LONGEST_SITE];
  return wf_signature_covers(&of->signature, &own) &&
         wf_symptom_predicts(&of->signature.symptom, &own, &predicted) &&
         wf_names_has(&finding->sites, wf_site_name(&own, room));
}

static void find_equal_entries(inquiry *of) {
  const wf_baseline *file = of->baseline->file;
  for (size_t i = 0; i < of->baseline->count; i++) {
    const wf_entry *entry = &file->entries[i];
    bool by_signature = *entry->signature && *of->finding->signature;
    if (!entry->is_removed &&
        (by_signature ? wf_same_but_scope(entry->signature, of->finding->signature) : has_case_of(of, entry)))
      add_entry(of, i);
  }
}

// What none of the entries found so far lists. A site counts on each of the finding's GPUs.
static wf_names unlisted(const inquiry *of) {
  const wf_finding *finding = of->finding;
  const wf_entry *entries = of->baseline->file->entries;
  const wf_names *sites = finding->sites.count ? &finding->sites : &finding->opcodes;
  wf_names names = {0};
  for (size_t g = 0; g < finding->gpus.count; g++) {
    const char *gpu = finding->gpus.items[g];
    bool has_gpu = false;
    for (size_t i = 0; i < of->result.count; i++)
      has_gpu |= wf_lists_machine(&entries[of->result.entries[i]].lists, gpu, NULL);
    if (!has_gpu) (void)wf_names_add(&names, gpu);
    for (size_t s = 0; has_gpu && s < sites->count; s++) {
      const char *opcode = wf_site_opcode(sites->items[s]), *form = wf_site_form_of(sites->items[s]);
      bool has_opcode = false, has_site = false;
      for (size_t i = 0; i < of->result.count; i++) {
        const wf_scope_lists *lists = &entries[of->result.entries[i]].lists;
        if (!wf_lists_machine(lists, gpu, NULL)) continue;
        has_opcode |= wf_lists_site(lists, opcode, NULL);
        has_site |= wf_lists_site(lists, opcode, form);
      }
      if (!has_site && (has_opcode || *opcode != '(' || *entries[of->result.entries[0]].signature))
        (void)wf_names_add(&names, has_opcode ? sites->items[s] : opcode);
    }
  }
  for (size_t m = 0; m < finding->modes.count; m++) {
    bool has_mode = false;
    for (size_t i = 0; i < of->result.count; i++)
      has_mode |= wf_lists_machine(&entries[of->result.entries[i]].lists, NULL, finding->modes.items[m]);
    if (!has_mode) (void)wf_names_add(&names, finding->modes.items[m]);
  }
  return names;
}

// Returns the first of the finding's cases that no entry accepts, as text, or NULL.
static const char *check_samples(inquiry *of) {
  const wf_accepted *baseline = of->baseline;
  const wf_signature **alike = wf_allocate(baseline->count, sizeof(wf_signature *));
  size_t count = 0;
  for (size_t i = 0; i < baseline->count; i++) {
    const wf_signature *each = wf_signature_of_entry(baseline, i);
    if (each && each->verb == of->signature.verb && each->symptom.kind == of->finding->kind &&
        !strcmp(each->symptom.field, of->signature.symptom.field) &&
        !strcmp(each->state, of->signature.state))
      alike[count++] = each;
  }
  wf_scope_lists lists = count ? wf_lists_of_finding(of->finding) : (wf_scope_lists){0};
  const wf_machine **machines = NULL;
  const char *refused = NULL;
  for (size_t m = 0, all = count ? wf_listed_machines(&of->finding->example, &lists, &machines) : 0; m < all;
       m++) {
    wf_properties *samples = NULL;
    size_t sample_count =
        wf_samples(&(wf_sampling){&of->signature, &of->finding->example, &lists, alike, count}, machines[m],
                   &of->arena, &samples);
    for (const wf_properties *each = samples; each < samples + sample_count; each++) {
      wf_difference predicted;
      bool is_accepted = false;
      (void)wf_symptom_predicts(&of->signature.symptom, each, &predicted);
      for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)(alike[i] - baseline->signatures);
        if (wf_entry_accepts(baseline, index, each, &predicted)) add_entry(of, index), is_accepted = true;
      }
      if (is_accepted || refused) continue;
      wf_answer own = wf_core_answer(&each->one, &of->arena);
      refused = wf_intern(each->one.verb != WF_DIS   ? each->one.input
                          : wf_has_instruction(&own) ? own.text
                                                     : wf_span_of("other values"));
    }
    free(samples);
    wf_arena_free(&of->arena);
  }
  wf_lists_free(&lists);
  free(machines);
  free(alike);
  return refused;
}

// The entry whose own case now has another wrong answer, which is this finding's; or NULL.
static const wf_entry *changed_entry(const inquiry *of) {
  const wf_finding *finding = of->finding;
  const wf_baseline *file = of->baseline->file;
  for (const wf_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
    if (entry->is_removed || entry->flaky) continue;
    bool is_other_fault = of->result.standing != WF_KNOWN;
    if (wf_names_has(&finding->changed, wf_entry_key(entry)) &&
        (is_other_fault || wf_same_but_scope(entry->signature, finding->signature)))
      return entry;
    if (is_other_fault && has_same_case(entry, finding) && wf_has_opinion(&entry->answer) &&
        !wf_same_answer(&entry->answer, &finding->answer, entry->one.verb))
      return entry;
  }
  return NULL;
}

static const char *sentence(const char *start, const wf_names *names, const char *end) {
  wf_buffer text = {0};
  wf_buffer_text(&text, start);
  wf_buffer_names(&text, names, SHOWN_NAMES);
  wf_buffer_text(&text, end);
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

wf_acceptance wf_accept_finding(const wf_accepted *baseline, const wf_finding *finding) {
  inquiry state = {baseline, finding, .result = {WF_NEW, "", NULL, 0}};
  state.has_cases = wf_signature_read(finding->signature, finding->example.machine, &state.signature) &&
                    *state.signature.state;
  find_equal_entries(&state);
  wf_names more = state.result.count ? unlisted(&state) : (wf_names){0};
  if (state.has_cases && (!state.result.count || more.count)) {
    const char *refused = check_samples(&state);
    wf_names_free(&more);
    if (state.result.count) more = unlisted(&state);
    if (refused && !more.count) (void)wf_names_add(&more, refused);
  }
  if (state.result.count) {
    state.result.standing = more.count ? WF_SPREAD : WF_KNOWN;
    state.result.reason = more.count ? sentence("it has spread to ", &more, "")
                                     : baseline->file->entries[*state.result.entries].reason;
  }
  const wf_entry *changed = changed_entry(&state);
  if (changed) {
    state.result.standing = WF_CHANGED;
    state.result.reason = sentence("the case of the entry ", &(wf_names){(const char *[]){changed->id}, 1},
                                   " has another wrong answer now");
  }
  wf_names_free(&more);
  wf_signature_free(&state.signature);
  wf_arena_free(&state.arena);
  return state.result;
}

void wf_apply_baseline(const wf_accepted *baseline, wf_results *results) {
  for (wf_finding *each = results->findings.findings;
       each < results->findings.findings + results->findings.count; each++) {
    if (each->standing == WF_FIXED) continue;
    wf_acceptance result =
        baseline ? wf_accept_finding(baseline, each) : (wf_acceptance){WF_NEW, "", NULL, 0};
    each->standing = result.standing, each->reason = result.reason;
    free(result.entries);
  }
  results->entries = baseline ? baseline->count : 0;
  wf_names_free(&results->untried);
  for (size_t i = 0; baseline && i < baseline->count; i++) {
    const wf_entry *entry = &baseline->file->entries[i];
    if (entry->state == WF_UNTRIED) (void)wf_names_add(&results->untried, entry->id);
    if (entry->state == WF_STALE && !entry->flaky) (void)wf_names_add(&results->stale, entry->id);
  }
}
