#include "triage/run/conclusion.h"

#include <stdlib.h>

#include "triage/describe/describer.h"
#include "triage/describe/draft.h"
#include "triage/gate/bucket.h"
#include "triage/gate/gate.h"

#define LONGEST_CASE 120 // that a reason quotes

// Each label of each row that counts for the exit code.
#define EACH_LABEL(results, row, i)                                                  \
  for (wf_answer_row *row = (results)->answers.wrong.items;                          \
       row < (results)->answers.wrong.items + (results)->answers.wrong.count; row++) \
    for (size_t i = 0; !row->is_trial && i < row->judgement.differences.count; i++)

// ---- Known answers ----

// An entry that someone has renamed still needs an id.
static wf_finding blank_for(const wf_entry *entry) {
  wf_finding blank = wf_finding_blank(wf_hash_text(entry->name, 0));
  if (wf_is_id(entry->name))
    memcpy(blank.id, entry->name, WF_ID_SIZE), memcpy(blank.family, entry->name, WF_ID_SIZE);
  return blank;
}

// A signature starts with a verb and a verdict.
static bool names_kind(const wf_entry *entry, const wf_difference *difference) {
  wf_span start = wf_span_of(entry->signature);
  start = wf_span_cut(&start, ';');
  return wf_span_find(start, wf_verdict_name(difference->kind));
}

// The finding of an entry has the entry's own case if the run has met that, and otherwise this one.
static wf_finding *add_entry(wf_results *results, const wf_entry *entry, const wf_answer_row *row,
                             size_t difference) {
  const wf_answer_row *own = wf_rows_find(&results->answers.wrong, wf_case_key(&entry->one));
  wf_finding next = blank_for(entry);
  wf_arena arena = {0};
  for (size_t i = 0; own && i < own->judgement.differences.count; i++)
    if (own->labels[i].standing == WF_KNOWN && own->labels[i].entry == entry->name &&
        (row != own || names_kind(entry, &own->judgement.differences.items[i])))
      row = own, difference = i;
  wf_judgement judgement = wf_judgement_of_row(row, &arena);
  wf_finding_set_example(&next, &row->one, &judgement);
  next.kind = judgement.differences.items[difference].kind;
  next.impact = judgement.differences.items[difference].impact;
  next.title = entry->title, next.signature = entry->signature,
  next.earlier = row == own ? entry->earlier : "";
  next.standing = WF_KNOWN, next.sampled = true;
  next.setting = results->setting, next.setting.against = row->against;
  wf_arena_free(&arena);
  return wf_findings_add(&results->findings, next);
}

// A known answer is not shrunk again. It goes to a finding with the name and the title of its entry.
static void give_known_to_entries(wf_results *results, const wf_baseline *baseline) {
  EACH_LABEL(results, row, i) {
    wf_label *label = &row->labels[i];
    if (*label->finding || label->standing != WF_KNOWN || !*label->entry) continue;
    const wf_entry *entry = wf_entry_named(baseline, label->entry);
    wf_finding *finding = wf_findings_find(&results->findings, blank_for(entry).id);
    if (!finding || finding->standing == WF_FIXED) finding = add_entry(results, entry, row, i);
    wf_arena arena = {0};
    wf_properties own = wf_properties_of_row(row, &arena);
    wf_add_to_finding(results, label, &row->one, finding);
    wf_add_site(finding, &own);
    wf_arena_free(&arena);
  }
}

// ---- Findings ----

void wf_update_standings(wf_results *results) {
  wf_findings *store = &results->findings;
  bool *is_met = wf_allocate(store->count, sizeof *is_met);
  for (size_t i = 0; i < store->count; i++) store->findings[i].failing = 0;
  EACH_LABEL(results, row, i) {
    const wf_label *label = &row->labels[i];
    wf_finding *finding = wf_findings_find(store, label->finding);
    if (!finding) continue;
    if (!is_met[finding - store->findings] || label->standing < finding->standing)
      finding->standing = label->standing;
    is_met[finding - store->findings] = true;
    if (label->standing <= WF_NEW) finding->failing |= 1U << row->judgement.differences.items[i].impact;
  }
  free(is_met);
}

typedef struct {
  const wf_answer_row *first; // that has the finding's own standing
  const char *entry;          // of that
  size_t beyond, known;
} tally_of_rows;

static const char *reason_for(const wf_finding *finding, const tally_of_rows *rows,
                              const wf_baseline *baseline) {
  wf_buffer text = {0};
  if (finding->standing == WF_KNOWN)
    return *rows->entry ? wf_entry_named(baseline, rows->entry)->reason : "the previous build has it too";
  if (finding->standing == WF_CHANGED)
    wf_buffer_printf(&text, "a case of the entry %s has another wrong answer now", rows->entry);
  else if (finding->standing != WF_NEW)
    wf_buffer_printf(&text, "like the entry %s, whose build was never asked this", rows->entry);
  else if (rows->known)
    wf_buffer_printf(&text, "it has grown by %zu case%s", rows->beyond, rows->beyond == 1 ? "" : "s");
  if (rows->known && wf_case_key(&rows->first->one) != wf_case_key(&finding->example)) {
    wf_buffer_text(&text, ", such as ");
    wf_case shown = rows->first->one;
    shown.input = wf_span_first(shown.input, LONGEST_CASE);
    wf_put_input(&text, &shown);
  }
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

static void give_reasons(wf_results *results, const wf_baseline *baseline) {
  wf_findings *store = &results->findings;
  tally_of_rows *tallies = wf_allocate(store->count, sizeof *tallies);
  for (size_t i = 0; i < store->count; i++)
    wf_names_free(&store->findings[i].entries), wf_names_free(&store->findings[i].changed);
  EACH_LABEL(results, row, i) {
    const wf_label *label = &row->labels[i];
    wf_finding *finding = wf_findings_find(store, label->finding);
    tally_of_rows *own = &tallies[finding - store->findings];
    ++*(label->standing == WF_KNOWN ? &own->known : &own->beyond);
    if (!own->first && label->standing == finding->standing) own->first = row, own->entry = label->entry;
    if (label->standing == WF_CHANGED) (void)wf_names_add(&finding->changed, label->entry);
    if (*label->entry && (label->standing == WF_CHANGED || label->standing == WF_KNOWN))
      (void)wf_names_add(&finding->entries, label->entry);
  }
  for (size_t i = 0; i < store->count; i++)
    store->findings[i].reason =
        tallies[i].first ? reason_for(&store->findings[i], &tallies[i], baseline) : "";
  free(tallies);
}

// ---- What the gate cannot pass ----

static void add_doubt(wf_results *results, wf_buffer *text) {
  (void)wf_names_add(&results->doubts, text->data);
  wf_buffer_free(text);
}

static void put_word(wf_buffer *out, const char *before, const char *word) {
  wf_buffer_text(out, before);
  wf_buffer_quoted(out, wf_span_of(word));
}

// A sweep or a replay can be accepted as it is. After `fuzz`, what the baseline lacks is a broad sweep.
static void put_remedy(wf_buffer *out, const wf_results *results, const wf_names *gpus, bool is_random,
                       const char *folder) {
  wf_buffer_text(out, "To extend the baseline, run ");
  if (is_random) {
    wf_buffer_text(out, "`wavefuzz sweep --depth broad --cpu ");
    for (size_t i = 0; i < gpus->count; i++) put_word(out, i ? "," : "", gpus->items[i]);
    put_word(out, " --subject ", results->setting.subject);
    wf_buffer_printf(out, "%s%s --out accepted`", *results->setting.options ? " " : "",
                     results->setting.options);
  } else {
    wf_buffer_text(out, folder ? "this" : "this with `--out accepted`");
  }
  put_word(out, " on the accepted build, and then `wavefuzz baseline ",
           results->baseline ? results->baseline : "FILE");
  put_word(out, " ", folder && !is_random ? folder : "accepted");
  wf_buffer_text(out, "`; or name that build with --previous");
}

static void note_doubts(wf_results *results, const char *folder) {
  wf_names gpus = {0};
  wf_buffer text = {0};
  size_t undecided = 0;
  bool is_random = true;
  wf_names_free(&results->doubts);
  EACH_LABEL(results, row, i) {
    if (row->labels[i].standing != WF_UNDECIDED ||
        row->judgement.differences.items[i].impact < results->fail_on)
      continue;
    undecided++;
    is_random &= row->is_random;
    (void)wf_names_add(&gpus, wf_gpu_name(row->one.machine));
  }
  if (undecided) {
    wf_buffer_printf(&text,
                     "%zu wrong answer%s like known ones, but the baseline cannot tell whether %s old. ",
                     undecided, undecided == 1 ? " is" : "s are", undecided == 1 ? "it is" : "they are");
    put_remedy(&text, results, &gpus, is_random, folder);
    add_doubt(results, &text);
  }
  if (results->mute_site) {
    wf_buffer_printf(&text, "the subject used to answer cases of %s, and now answers less",
                     results->mute_site);
    add_doubt(results, &text);
  }
  if (results->answers.overflow) {
    wf_buffer_printf(
        &text, "a job keeps %zu wrong answers, and there were more; narrow the run with --only or --depth",
        WF_MOST_ROWS);
    add_doubt(results, &text);
  }
  wf_names_free(&gpus);
}

// ---- The whole ----

// Someone may have deleted the folder of a finding.
static void forget_missing_findings(wf_results *results) {
  EACH_LABEL(results, row, i)
  if (!wf_findings_find(&results->findings, row->labels[i].finding)) row->labels[i].finding = "";
}

static void give_all_findings(wf_results *results, const char *folder) {
  EACH_LABEL(results, row, i)
  if (!*row->labels[i].finding) wf_set_buckets(row);
  size_t left = wf_describe_leftovers(results);
  if (results->run_count) results->runs->counters[WF_UNTRIAGED] += left;
  wf_update_standings(results);
  note_doubts(results, folder);
}

void wf_conclude(wf_results *results, wf_baseline *baseline, const char *folder) {
  forget_missing_findings(results);
  wf_gate(baseline, results);
  give_known_to_entries(results, baseline);
  give_all_findings(results, folder);
  give_reasons(results, baseline);
}

void wf_conclude_as_stored(wf_results *results, const char *folder) {
  forget_missing_findings(results);
  give_all_findings(results, folder);
}
