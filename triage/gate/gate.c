#include "triage/gate/gate.h"

#include <stdlib.h>

#include "oracles/judge/kernels.h"
#include "triage/gate/asked.h"
#include "triage/gate/bucket.h"
#include "triage/gate/masking.h"
#include "triage/gate/old_titles.h"

// ---- One case, then and now ----

// Whether the difference rests on a second answer of the subject, which the row does not hold.
static bool rests_on_round_trip(const wf_answer_row *row, const wf_difference *difference) {
  return row->judgement.in_dialect || difference->kind == WF_VERDICT_ROUNDTRIP ||
         (difference->kind == WF_VERDICT_UNASSEMBLABLE && difference->wrong <= WF_DIES);
}

// Whether the answer that a difference rests on is accepted, however this release of wavefuzz tells its
// differences.
static bool has_answer(const wf_answer_row *accepted, const wf_answer_row *now,
                       const wf_difference *difference) {
  const wf_judgement *before = &accepted->judgement, *after = &now->judgement;
  if (accepted->is_vague && !wf_has_opinion(&before->answer))
    return !wf_is_lost(now) && (before->verdict == WF_VERDICT_COUNT || before->verdict == after->verdict);
  if (wf_restates_difference(&now->one, before, &after->answer, difference)) return true;
  return wf_is_lost(accepted) == wf_is_lost(now) &&
         (accepted->is_vague ? wf_is_stored_answer(accepted, &after->answer)
                             : !rests_on_round_trip(now, difference) &&
                                   wf_same_answer(&before->answer, &after->answer, now->one.verb));
}

// The label of the accepted row that accepts this difference of the other, or NULL.
static const wf_label *accepting_label(const wf_answer_row *accepted, const wf_answer_row *now,
                                       size_t difference) {
  const wf_difference *own = &now->judgement.differences.items[difference];
  if (wf_is_worse_unseen(accepted, now)) return NULL;
  if (wf_has_difference(&accepted->judgement, own))
    return &accepted->labels[wf_find_difference(&accepted->judgement, own)];
  return has_answer(accepted, now, own) ? accepted->labels : NULL;
}

wf_fate wf_fate_of(const wf_answer_row *accepted, size_t difference, const wf_results *run,
                   wf_answer_extent right) {
  const wf_difference *own = &accepted->judgement.differences.items[difference];
  const wf_answer_row *now = wf_rows_find(&run->answers.wrong, wf_case_key(&accepted->one));
  if (now && (wf_find_difference(&now->judgement, own) != SIZE_MAX || has_answer(accepted, now, own)))
    return WF_STILL_SHOWS;
  // Only the core can clear what it has found: another reference may share the fault, and so agree.
  if (!strcmp(accepted->against, WF_CORE_NAME) && run->setting.against &&
      strcmp(run->setting.against, WF_CORE_NAME) != 0 && !wf_is_death(own->kind))
    return WF_UNTRIED;
  if (wf_needs_strict(own->kind) && !run->setting.strict) return WF_UNTRIED;
  if (wf_is_about_effects(own->wrong)) {
    unsigned keys = wf_count_effects(&accepted->one, accepted->judgement.answer.text);
    if (now ? wf_count_effects(&now->one, now->judgement.answer.text) < keys
            : right < WF_FULLY_ANSWERED + keys)
      return WF_UNTRIED;
  }
  if (now) return wf_is_lost(now) || now->is_vague ? WF_UNTRIED : WF_MENDED;
  bool needs_operands =
      own->wrong > WF_WRONG_OPCODE || wf_is_lost(accepted) || rests_on_round_trip(accepted, own);
  return right >= (needs_operands ? WF_FULLY_ANSWERED : WF_PARTLY_ANSWERED) ? WF_MENDED : WF_UNTRIED;
}

// ---- Like cases ----

static uint64_t key_of_kind(const wf_answer_row *row, const wf_difference *difference) {
  return wf_hash_text(wf_verdict_name(difference->kind), wf_site_hash(&row->one));
}

// Returns the number of the entry.
static uint64_t index_bucket(wf_baseline *baseline, const wf_answer_row *row, size_t difference,
                             const char *entry) {
  uint64_t number = (uint64_t)(wf_entry_named(baseline, entry) - baseline->entries.items) + 1;
  uint64_t *kept = wf_map_at(&baseline->buckets, row->labels[difference].bucket +
                                                     row->judgement.differences.items[difference].impact);
  if (!*kept || number < *kept) *kept = number;
  return number;
}

// baseline->buckets has the number of an entry, from 1, for each bucket with each impact, for each site that
// hangs, and for the site and kind of each row that is too vague to have a bucket.
static void index_buckets(wf_baseline *baseline) {
  const wf_rows *rows = &baseline->answers.wrong;
  for (wf_answer_row *row = rows->items; row < rows->items + rows->count; row++) {
    wf_set_buckets(row);
    for (size_t i = 0; i < row->judgement.differences.count; i++) {
      const wf_difference *each = &row->judgement.differences.items[i];
      uint64_t number = index_bucket(baseline, row, i, row->labels[i].finding);
      if (row->is_vague && each->wrong == WF_AS_VERDICT_SAYS && !row->ends_core)
        *wf_map_at(&baseline->buckets, key_of_kind(row, each)) = number;
      if (each->kind == WF_VERDICT_HANG && !row->ends_core)
        *wf_map_at(&baseline->buckets, wf_site_hash(&row->one)) = number;
    }
  }
}

static const char *entry_at(wf_baseline *baseline, uint64_t key) {
  if (!baseline->buckets.count) index_buckets(baseline);
  uint64_t number = wf_map_get(&baseline->buckets, key);
  return number ? baseline->entries.items[number - 1].name : NULL;
}

// An entry that has the bucket of the difference, with no lesser impact; or NULL.
static const char *entry_with_bucket(wf_baseline *baseline, wf_answer_row *row, size_t difference) {
  const char *entry = NULL;
  wf_set_buckets(row);
  for (wf_impact impact = row->judgement.differences.items[difference].impact;
       !entry && impact < WF_IMPACT_COUNT; impact++)
    entry = entry_at(baseline, row->labels[difference].bucket + impact);
  return entry;
}

// An entry of an earlier release whose rule accepts the difference, or NULL.
static const char *entry_with_rule(const wf_baseline *baseline, const wf_answer_row *row, size_t difference) {
  const wf_entries *file = &baseline->entries;
  const wf_difference *wrong = &row->judgement.differences.items[difference];
  const char *entry = NULL;
  wf_arena arena = {0};
  wf_properties own = {0};
  for (const wf_entry *each = file->items; !entry && each < file->items + file->count; each++) {
    if (!each->has_old_rule) continue;
    if (!own.state) own = wf_properties_of_row(row, &arena);
    if (wf_old_rule_accepts(&each->old_rule, &each->one, &own, wrong) &&
        wf_old_title_allows(&each->old_rule.given, row, wrong))
      entry = each->name;
  }
  wf_arena_free(&arena);
  return entry;
}

// ---- Standings ----

typedef struct {
  wf_standing standing;
  const char *entry; // may be NULL
} decision;

static decision decide_by_row(const wf_baseline *baseline, const wf_answer_row *accepted,
                              const wf_answer_row *row, size_t difference) {
  const wf_label *label = accepting_label(accepted, row, difference);
  if (label && accepted->is_vague &&
      !wf_old_title_allows(&wf_entry_named(baseline, label->finding)->old_rule.given, row,
                           &row->judgement.differences.items[difference]))
    label = NULL;
  const char *entry = label                ? label->finding
                      : accepted->is_vague ? entry_with_rule(baseline, row, difference)
                                           : NULL;
  return entry ? (decision){WF_KNOWN, entry} : (decision){WF_CHANGED, accepted->labels->finding};
}

// `asked` is the extent to which the accepted build has answered the case.
static decision decide(wf_baseline *baseline, wf_answer_row *row, size_t difference, wf_answer_extent asked) {
  const wf_answer_row *accepted =
      baseline ? wf_rows_find(&baseline->answers.wrong, wf_case_key(&row->one)) : NULL;
  const char *entry = NULL;
  if (accepted) return decide_by_row(baseline, accepted, row, difference);
  if (wf_is_lost(row) || (asked >= WF_NOT_ANSWERED && asked != WF_NOT_COMPARED))
    return (decision){WF_NEW, NULL};
  if (asked == WF_LEFT_OUT_FOR_HANGS && row->judgement.verdict == WF_VERDICT_HANG)
    entry = entry_at(baseline, wf_site_hash(&row->one));
  if (!entry && baseline) entry = entry_with_rule(baseline, row, difference);
  if (entry) return (decision){WF_KNOWN, entry};
  if (row->has_previous) return (decision){row->labels[difference].is_in_previous ? WF_KNOWN : WF_NEW, NULL};
  if (!baseline) return (decision){WF_NEW, NULL};
  if (!(entry = entry_with_bucket(baseline, row, difference))) {
    entry = row->ends_core
                ? NULL
                : entry_at(baseline, key_of_kind(row, &row->judgement.differences.items[difference]));
    return (decision){entry ? WF_UNDECIDED : WF_NEW, entry};
  }
  bool may_pass = row->is_random && !row->ends_core && wf_was_swept(&baseline->answers, &row->one, WF_BROAD);
  return (decision){may_pass ? WF_SIMILAR : WF_UNDECIDED, entry};
}

static void set_standings(wf_baseline *baseline, wf_answer_row *row, wf_answer_extent asked) {
  for (size_t i = 0; i < row->judgement.differences.count; i++) {
    decision made = decide(baseline, row, i, asked);
    row->labels[i].standing = made.standing;
    row->labels[i].entry = made.entry ? made.entry : "";
  }
}

void wf_gate_row(wf_baseline *baseline, wf_answer_row *row) {
  set_standings(baseline, row,
                baseline ? (wf_answer_extent)wf_map_get(&baseline->answers.right, wf_case_key(&row->one))
                         : WF_NOT_ASKED);
}

// Whether the standing of the row would be another if the baseline's sweep had its case.
static bool depends_on_sweep(const wf_baseline *baseline, const wf_answer_row *row) {
  bool is_new = row->judgement.verdict != WF_VERDICT_HANG;
  for (size_t i = 0; i < row->judgement.differences.count; i++) is_new &= row->labels[i].standing == WF_NEW;
  return !is_new && !row->is_trial && !row->ends_core &&
         !wf_rows_find(&baseline->answers.wrong, wf_case_key(&row->one));
}

static void add_lost(void *context, const wf_case *one, const wf_answer *answer) {
  wf_answers *to = context;
  wf_difference room;
  wf_answer_row row =
      wf_lost_row(one, answer, &(wf_answer){.status = WF_STATUS_UNRECORDED}, WF_CORE_NAME, &room);
  if (to->wrong.count < WF_MOST_ROWS)
    (void)wf_rows_add(&to->wrong, &row);
  else
    to->overflow++;
}

// Looks up the rows and the unanswered cases together, since that makes the sweep again.
static void consult_sweep(wf_baseline *baseline, wf_answers *run) {
  wf_cases open = {0};
  for (const wf_answer_row *row = run->wrong.items; row < run->wrong.items + run->wrong.count; row++)
    if (depends_on_sweep(baseline, row)) wf_cases_add(&open, row->one);
  size_t rows = open.count;
  for (size_t i = 0; i < run->unanswered.count; i++) wf_cases_add(&open, run->unanswered.cases[i]);
  wf_answer_extent *extents = wf_allocate(open.count, sizeof *extents);
  wf_look_up_extents(&baseline->answers, &open, extents);
  for (size_t i = 0; i < open.count; i++) {
    uint64_t key = wf_case_key(&open.cases[i]);
    if (i < rows)
      set_standings(baseline, wf_rows_find(&run->wrong, key), extents[i]);
    else if (wf_has_lost(extents[i], WF_NOT_ANSWERED) || wf_rows_find(&baseline->answers.wrong, key))
      add_lost(run, &open.cases[i], &(wf_answer){.status = WF_STATUS_UNSUPPORTED});
  }
  free(extents);
  wf_cases_free(&open);
}

// A run that had no baseline has kept only the keys of the cases that it answered in part.
static bool has_lesser_answer(const wf_answers *before, const wf_answers *now) {
  for (const struct wf_map_entry *each = now->right.entries; each < now->right.entries + now->right.capacity;
       each++)
    if (each->value &&
        wf_has_lost((wf_answer_extent)wf_map_get(&before->right, each->key), (wf_answer_extent)each->value) &&
        !wf_rows_find(&now->wrong, each->key) && !wf_rows_find(&before->wrong, each->key))
      return true;
  return false;
}

// An entry is stale if the run has asked all its rows, and no answer has anything to do with it.
static void list_stale_entries(const wf_baseline *baseline, wf_results *results) {
  const wf_rows *accepted = &baseline->answers.wrong, *met = &results->answers.wrong;
  wf_map alive = {0};
  for (const wf_answer_row *row = accepted->items; row < accepted->items + accepted->count; row++)
    for (size_t i = 0; i < row->judgement.differences.count; i++)
      if (wf_fate_of(row, i, results,
                     (wf_answer_extent)wf_map_get(&results->answers.right, wf_case_key(&row->one))) !=
          WF_MENDED)
        (void)wf_map_add(&alive, wf_hash_text(row->labels[i].finding, 0));
  for (const wf_answer_row *row = met->items; row < met->items + met->count; row++)
    for (size_t i = 0; !row->is_trial && i < row->judgement.differences.count; i++)
      (void)wf_map_add(&alive, wf_hash_text(row->labels[i].entry, 0));
  for (const wf_entry *each = baseline->entries.items;
       each < baseline->entries.items + baseline->entries.count; each++)
    if (!each->flaky && !wf_map_get(&alive, wf_hash_text(each->name, 0)))
      (void)wf_names_add(&results->stale, each->name);
  wf_map_free(&alive);
}

// An old entry has no buckets, but its own case shows which ones its answer has today.
static void index_old_examples(wf_baseline *baseline, wf_rows *met) {
  for (wf_answer_row *row = met->items; row < met->items + met->count; row++) {
    const wf_answer_row *accepted = wf_rows_find(&baseline->answers.wrong, wf_case_key(&row->one));
    if (!accepted || !accepted->is_vague) continue;
    if (!baseline->buckets.count) index_buckets(baseline);
    wf_gate_row(baseline, row);
    wf_set_buckets(row);
    for (size_t i = 0; i < row->judgement.differences.count; i++)
      if (row->labels[i].standing == WF_KNOWN) index_bucket(baseline, row, i, row->labels[i].entry);
  }
}

void wf_gate(wf_baseline *baseline, wf_results *results) {
  wf_answers *run = &results->answers;
  size_t met = run->wrong.count;
  wf_names_free(&results->stale);
  if (baseline) index_old_examples(baseline, &run->wrong);
  for (size_t i = 0; i < met; i++) wf_gate_row(baseline, &run->wrong.items[i]);
  if (!baseline) return;
  consult_sweep(baseline, run);
  wf_unmatched unmatched = wf_find_lost_answers(&baseline->answers, run, (wf_case_sink){add_lost, run});
  for (size_t i = met; i < run->wrong.count; i++) wf_gate_row(baseline, &run->wrong.items[i]);
  results->baseline = baseline->path;
  results->other_parts = unmatched.other_parts;
  results->mute_site = unmatched.mute                               ? unmatched.mute->site
                       : has_lesser_answer(&baseline->answers, run) ? "the files that were replayed"
                                                                    : NULL;
  list_stale_entries(baseline, results);
}
