#include "triage/gate/accept.h"

#include <stdlib.h>

#include "triage/gate/asked.h"
#include "triage/gate/gate.h"
#include "triage/gate/masking.h"

typedef struct {
  wf_baseline *baseline;
  const wf_results *results;
  bool prunes;
  wf_answer_extent *extents; // while pruning: that of each accepted row in the runs
  wf_map tried, shrunk,
      grown;       // entries by name: the runs have asked a row of theirs; they lose one; they gain one
  wf_map shown;    // and those that the runs still show, or that have a row which no run has asked
  wf_map families; // the number of the entry that each gets, from 1
} update;

static bool has(const wf_map *names, const char *name) { return wf_map_get(names, wf_hash_text(name, 0)); }
static void add(wf_map *names, const char *name) { (void)wf_map_add(names, wf_hash_text(name, 0)); }

// ---- Pruning ----

static wf_fate fate_of(const update *update, const wf_answer_row *row, size_t label) {
  if (wf_entry_named(update->baseline, row->labels[label].finding)->flaky) return WF_UNTRIED;
  return wf_fate_of(row, label, update->results,
                    update->extents[row - update->baseline->answers.wrong.items]);
}

// The example of an entry is often a case that only shrinking has asked. It goes with the last of the other
// rows.
static const char *entry_unless_mended(void *context, const wf_answer_row *row, size_t label) {
  update *update = context;
  const char *name = row->labels[label].finding;
  bool is_left_alone = row->is_trial && has(&update->tried, name) && !has(&update->shown, name);
  if (fate_of(update, row, label) != WF_MENDED && !is_left_alone) return name;
  add(&update->shrunk, name);
  return NULL;
}

static void prune(update *update) {
  const wf_rows *rows = &update->baseline->answers.wrong, *met = &update->results->answers.wrong;
  const wf_answers *run = &update->results->answers;
  wf_cases list = {0};
  for (size_t i = 0; i < rows->count; i++) wf_cases_add(&list, rows->items[i].one);
  update->extents = wf_allocate(rows->count, sizeof *update->extents);
  wf_look_up_extents(run, &list, update->extents);
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++) {
    if (!strcmp(row->against, WF_OWN_REPLY)) // the sweep has held it against another reference
      update->extents[row - rows->items] = (wf_answer_extent)wf_map_get(&run->right, wf_case_key(&row->one));
    for (size_t i = 0; i < row->judgement.differences.count; i++) {
      wf_fate fate = fate_of(update, row, i);
      if (fate != WF_UNTRIED) add(&update->tried, row->labels[i].finding);
      if (fate == WF_STILL_SHOWS || (fate == WF_UNTRIED && !row->is_trial))
        add(&update->shown, row->labels[i].finding);
    }
  }
  for (const wf_answer_row *row = met->items; row < met->items + met->count; row++)
    for (size_t i = 0; i < row->judgement.differences.count; i++)
      if (row->labels[i].standing == WF_KNOWN) add(&update->shown, row->labels[i].entry);
  wf_baseline_relabel(update->baseline, entry_unless_mended, update);
  free(update->extents);
  wf_cases_free(&list);
}

// ---- Accepting ----

static void set_example(wf_entry *entry, const wf_case *one, const wf_answer *answer,
                        const wf_answer *expected, const char *against) {
  entry->one = *one, entry->answer = *answer;
  entry->reply = strcmp(against, WF_OWN_REPLY) ? (wf_answer){.status = WF_STATUS_UNRECORDED} : *expected;
  entry->has_new_example = true;
}

// A finding widens the entry that has its name. The other new findings of a family share a new entry, which
// is named after the first.
static const char *entry_for_finding(update *update, const wf_finding *finding) {
  const wf_entry *named = wf_entry_named(update->baseline, finding->id);
  if (named) return named->name;
  uint64_t *number = wf_map_at(&update->families, wf_hash_text(finding->family, 0));
  if (!*number) {
    wf_entry *entry = wf_baseline_add_entry(update->baseline, finding->id);
    entry->title = finding->title, entry->signature = finding->signature, entry->earlier = finding->earlier;
    entry->flaky = finding->repeat == WF_FLAKY;
    set_example(entry, &finding->example, &finding->answer, &finding->expected, finding->setting.against);
    *number = update->baseline->entries.count;
  }
  return update->baseline->entries.items[*number - 1].name;
}

// Whether a finding has a difference that is like nothing in the baseline.
static bool needs_entry(const wf_finding *finding) { return finding->standing <= WF_NEW; }

// The entry that gets a difference, or NULL if it needs none.
static const char *entry_for_label(update *update, const wf_answer_row *row, const wf_label *label) {
  const wf_finding *finding = wf_findings_find(&update->results->findings, label->finding);
  if (row->is_trial) return finding && needs_entry(finding) ? entry_for_finding(update, finding) : NULL;
  return label->standing > WF_NEW ? label->entry : entry_for_finding(update, finding);
}

// Where an answer has got worse with the same differences, those go to the entries that describe it now.
static void merge_row(const update *update, const wf_answer_row *accepted) {
  wf_rows *rows = &update->baseline->answers.wrong;
  const wf_judgement *now = &accepted->judgement;
  const wf_answer_row *before = wf_rows_find(rows, wf_case_key(&accepted->one));
  const bool is_worse = before && wf_is_worse_unseen(before, accepted);
  wf_answer_row *kept = wf_rows_add(rows, accepted);
  if (update->prunes && !accepted->is_trial && wf_has_opinion(&now->answer))
    wf_rows_replace_answers(rows, kept, accepted);
  for (size_t i = 0; is_worse && i < now->differences.count; i++)
    kept->labels[wf_find_difference(&kept->judgement, &now->differences.items[i])] = accepted->labels[i];
}

static void accept_row(update *update, const wf_answer_row *met) {
  const wf_rows *rows = &update->baseline->answers.wrong;
  wf_answer_row row = *met;
  wf_differences *all = &row.judgement.differences;
  const wf_answer_row *before = wf_rows_find(rows, wf_case_key(&met->one));
  if (before && met->is_trial) return;
  *all = (wf_differences){wf_allocate(all->count, sizeof(wf_difference)), 0};
  row.labels = wf_allocate(met->judgement.differences.count, sizeof *row.labels);
  row.is_random = false;
  for (size_t i = 0; i < met->judgement.differences.count; i++) {
    const char *entry = entry_for_label(update, met, &met->labels[i]);
    if (!entry) continue;
    if (!before || met->labels[i].standing != WF_KNOWN) add(&update->grown, entry);
    row.labels[all->count] = (wf_label){entry, "", .standing = WF_KNOWN};
    all->items[all->count++] = met->judgement.differences.items[i];
  }
  if (all->count) merge_row(update, &row);
  free(all->items);
  free(row.labels);
}

static void accept_answers(update *update) {
  const wf_answers *run = &update->results->answers;
  const wf_findings *store = &update->results->findings;
  wf_answers *kept = &update->baseline->answers;
  for (size_t i = 0; i < store->count; i++) // the entries get the order of the report
    if (needs_entry(&store->findings[i])) (void)entry_for_finding(update, &store->findings[i]);
  for (size_t i = 0; i < run->wrong.count; i++) accept_row(update, &run->wrong.items[i]);
  for (size_t i = 0; i < run->parts.count; i++)
    if (run->parts.items[i].is_whole) (void)wf_parts_add(&kept->parts, &run->parts.items[i]);
  for (size_t i = 0; i < run->pass_count; i++) wf_answers_add_pass(kept, run->passes[i]);
  for (const struct wf_map_entry *each = run->right.entries; each < run->right.entries + run->right.capacity;
       each++)
    if (each->value && !wf_rows_find(&kept->wrong, each->key))
      wf_answers_note_right(kept, each->key, (wf_answer_extent)each->value);
}

// ---- The text ----

static bool has_label(const wf_answer_row *row, const char *entry, size_t labels) {
  for (size_t i = 0; row && i < labels; i++)
    if (row->labels[i].finding == entry) return true;
  return false;
}

// Counts the rows of each entry. An entry whose example is gone takes its shortest row.
static void count_rows(update *update) {
  wf_baseline *baseline = update->baseline;
  const wf_rows *rows = &baseline->answers.wrong;
  wf_map renewed = {0};
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++)
    for (size_t i = 0; i < row->judgement.differences.count; i++) {
      wf_entry *entry = wf_entry_named(baseline, row->labels[i].finding);
      if (has_label(row, entry->name, i)) continue;
      const wf_answer_row *own = entry->row_count++ ? NULL : wf_rows_find(rows, wf_case_key(&entry->one));
      bool is_gone = entry->row_count == 1 && has(&update->shrunk, entry->name) &&
                     !has_label(own, entry->name, own ? own->judgement.differences.count : 0);
      if (!is_gone && !(has(&renewed, entry->name) && row->one.input.size < entry->one.input.size)) continue;
      set_example(entry, &row->one, &row->judgement.answer, &row->judgement.expected, row->against);
      entry->earlier = "";
      add(&renewed, entry->name);
    }
  wf_map_free(&renewed);
}

// The rule of an earlier release is needed until a sweep has given the entry its rows on each of its GPUs.
static bool is_rule_replaced(const wf_baseline *baseline, const wf_entry *entry) {
  const wf_names *gpus = &entry->old_rule.gpus;
  bool is_swept = wf_was_swept(&baseline->answers, &entry->one, WF_OPCODES);
  for (size_t i = 0; i < gpus->count; i++) {
    bool has_pass = !strcmp(gpus->items[i], "*");
    for (size_t k = 0; k < baseline->answers.pass_count; k++)
      has_pass |= !strcmp(wf_gpu_name(baseline->answers.passes[k].machine), gpus->items[i]);
    is_swept &= has_pass;
  }
  return is_swept;
}

wf_baseline_changes wf_accept(wf_baseline *baseline, const wf_results *results, bool prunes) {
  update state = {baseline, .results = results, .prunes = prunes};
  wf_baseline_changes changes = {0};
  size_t earlier = baseline->entries.count;
  if (prunes) prune(&state);
  accept_answers(&state);
  count_rows(&state);
  for (size_t i = 0; i < earlier; i++) {
    wf_entry *entry = &baseline->entries.items[i];
    entry->is_removed = prunes && !wf_entry_named(baseline, entry->name)->row_count;
    entry->has_old_rule = entry->has_old_rule && !is_rule_replaced(baseline, entry);
    changes.removed += entry->is_removed;
    if (entry->is_removed) continue;
    changes.widened += has(&state.grown, entry->name);
    changes.narrowed += has(&state.shrunk, entry->name);
    changes.untried += prunes && !has(&state.tried, entry->name);
    changes.old_rule += entry->has_old_rule;
  }
  changes.added = baseline->entries.count - earlier;
  wf_map *const maps[] = {&state.tried, &state.shrunk, &state.grown, &state.shown, &state.families};
  for (size_t i = 0; i < WF_COUNT(maps); i++) wf_map_free(maps[i]);
  return changes;
}
