#include "triage/gate/baseline_update.h"

#include <stdlib.h>

#include "triage/describe/samples.h"
#include "triage/run/session.h"

typedef struct {
  wf_accepted *baseline;
  const wf_results *results;
  wf_acceptance *before; // of each finding
  bool *is_split; // for each entry: it is left for the GPUs that were not tried, and must not take the others
                  // back
  wf_baseline_changes changes;
} update;

// ---- What the runs have tried ----

static bool has_same_classes(const wf_unit *a, const wf_unit *b) {
  wf_point first[WF_MAX_POINTS], second[WF_MAX_POINTS];
  size_t count = wf_points(a, first), same = 0;
  if (wf_points(b, second) != count) return false;
  while (same < count && first[same].class == second[same].class) same++;
  return same == count;
}

// Whether an entry's case stands for its whole class, as ISA coverage has them: then any case of the class
// tries it.
static bool is_true_of_class(const wf_signature *signature, const wf_entry *entry, const wf_unit *unit) {
  wf_arena arena = {0};
  wf_properties own = wf_properties_of(&entry->one, &arena);
  wf_recipe recipe;
  wf_axis *axes = NULL;
  size_t conditions = 0;
  bool is_true = wf_recipe_for(signature, &own, &arena, &recipe) && signature->count <= 1;
  size_t axis_count = is_true ? wf_axes_of(&recipe, &own, &arena, &axes) : 0;
  for (const wf_axis *axis = axes; axis < axes + axis_count; axis++) {
    conditions += wf_condition_on(signature, axis->property.field) && !wf_is_spelling(axis->property.field);
    for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++) {
      wf_unit other;
      if (each->trial && !wf_signature_covers(signature, &each->trial->properties) &&
          !wf_nearest_unit(&each->trial->properties.one, &other))
        is_true &= !has_same_classes(unit, &other);
    }
  }
  wf_axes_free(axes, axis_count);
  wf_arena_free(&arena);
  return is_true && conditions == signature->count;
}

// Whether the run has tried the entry. If it neither replayed the entry nor found its fault, the coverage of
// what the subject answered decides.
static bool is_reached(const update *of, size_t index, const char *gpu) {
  const wf_entry *entry = &of->baseline->file->entries[index];
  const wf_signature *signature = wf_signature_of_entry(of->baseline, index);
  const wf_results *results = of->results;
  wf_unit unit;
  if (strcmp(gpu, wf_gpu_name(entry->one.machine)) != 0 && !signature) return false;
  bool has_swept = results->run_count > 0;
  for (size_t i = 0; i < results->run_count; i++)
    has_swept &= results->runs[i].depths == WF_DEPTH_COUNT || results->runs[i].is_superseded;
  bool is_in_sweep = signature && signature->count <= 1 &&
                     !(signature->count && wf_is_spelling(signature->conditions->name));
  if (has_swept && is_in_sweep) return true;
  return !strcmp(gpu, wf_gpu_name(entry->one.machine)) && results->answered &&
         wf_case_unit(&entry->one, &unit) == WF_VALID && !wf_ignored_bits(&unit, NULL) &&
         wf_coverage_has(results->answered, &unit) &&
         (!signature || is_true_of_class(signature, entry, &unit));
}

static bool has_answered(const wf_tally *run, const wf_entry *entry, const char *gpu) {
  const wf_machine **machines = NULL;
  size_t count = wf_listed_machines(&entry->one, &entry->lists, &machines), own = 0, answered = 0;
  for (size_t i = 0; i < count; i++) {
    if (strcmp(wf_gpu_name(machines[i]), gpu) != 0) continue;
    own++;
    answered += wf_names_has(&run->names[WF_ANSWERED], wf_answered_name(machines[i], entry->one.verb));
  }
  free(machines);
  return own && answered == own;
}

// A run that has tried the entry on this GPU, as far as its filter goes; or NULL.
static const wf_tally *run_that_tried(const update *of, size_t index, const char *gpu, bool is_met) {
  const wf_entry *entry = &of->baseline->file->entries[index];
  char *replayed = wf_text("%s %s", wf_entry_key(entry), gpu);
  const wf_tally *found = NULL;
  for (const wf_tally *run = of->results->runs; run < of->results->runs + of->results->run_count; run++) {
    if (run->is_superseded || (found && wf_filters_any(&run->filter))) continue;
    if (wf_names_has(&run->names[WF_REPLAYED], replayed) ||
        (!wf_needs_strict(entry->kind) && has_answered(run, entry, gpu) &&
         (is_met || is_reached(of, index, gpu))))
      found = run;
  }
  free(replayed);
  return found;
}

// The opcodes of an entry that a filter keeps from being tried.
static void add_filtered(const update *of, size_t index, const wf_filter *filter, wf_names *out) {
  const wf_entry *entry = &of->baseline->file->entries[index];
  const wf_signature *signature = wf_signature_of_entry(of->baseline, index);
  wf_arena arena = {0};
  wf_properties *samples = NULL;
  const wf_machine **machines = NULL;
  if (!wf_filters_any(filter)) return;
  if (!signature || !*signature->state) (void)wf_names_add(out, WF_ANY_NAME);
  for (size_t m = 0, all = signature ? wf_listed_machines(&entry->one, &entry->lists, &machines) : 0; m < all;
       m++) {
    for (size_t i = wf_samples(&(wf_sampling){signature, &entry->one, &entry->lists, NULL, 0}, machines[m],
                               &arena, &samples);
         i--;)
      if (!wf_filter_passes(filter, &samples[i].one)) (void)wf_names_add(out, samples[i].opcode);
    free(samples);
  }
  free(machines);
  wf_arena_free(&arena);
}

// ---- Pruning ----

static bool is_of_entry(const update *of, size_t finding, size_t index) {
  for (size_t i = 0; i < of->before[finding].count; i++)
    if (of->before[finding].entries[i] == index) return true;
  return false;
}

static void keep_names(wf_names *list, const wf_names *wanted, bool are_kept) {
  size_t used = 0;
  for (size_t i = 0; i < list->count; i++)
    if (wf_names_has(wanted, list->items[i]) == are_kept) list->items[used++] = list->items[i];
  list->count = used;
}

// Whether the finding is all that the entry accepts on these GPUs.
static bool is_whole_entry(const wf_entry *entry, const wf_finding *finding, const wf_names *gpus) {
  wf_scope_lists own = wf_lists_of_finding(finding);
  const wf_names *const pairs[][2] = {{gpus, &own.gpus},
                                      {&entry->lists.modes, &own.modes},
                                      {&entry->lists.opcodes, &own.opcodes},
                                      {&entry->lists.forms, &own.forms}};
  bool is_whole = wf_same_but_scope(entry->signature, finding->signature);
  for (size_t i = 0; i < WF_COUNT(pairs); i++)
    for (size_t k = 0; k < pairs[i][0]->count; k++)
      is_whole &= wf_names_has(pairs[i][1], pairs[i][0]->items[k]);
  for (size_t i = 0; i < own.except.count; i++)
    is_whole &= !wf_lists_site(&entry->lists, wf_site_opcode(own.except.items[i]),
                               wf_site_form_of(own.except.items[i]));
  wf_lists_free(&own);
  return is_whole;
}

typedef struct {
  wf_names gpus, tried,
      filtered;              // the entry's GPUs, those of them that were tried, and the opcodes that were not
  wf_names met;              // the opcodes of the findings that it accepts
  const wf_finding *closest; // the one of those that is most like it
  bool is_whole;             // and that one is all of it
} entry_survey;

static entry_survey survey_entry(const update *of, size_t index) {
  const wf_entry *entry = &of->baseline->file->entries[index];
  const wf_findings *store = &of->results->findings;
  entry_survey found = {0};
  wf_names met_on = {0};
  for (size_t i = 0; i < store->count; i++) {
    const wf_finding *each = &store->findings[i];
    if (!is_of_entry(of, i, index)) continue;
    wf_names_add_all(&found.met, &each->opcodes), wf_names_add_all(&found.met, &each->assumed);
    wf_names_add_all(&met_on, &each->gpus);
    if (!found.closest || wf_same_but_scope(entry->signature, each->signature)) found.closest = each;
  }
  if (!wf_lists_any(&entry->lists.gpus)) wf_names_add_all(&found.gpus, &entry->lists.gpus);
  if (!found.gpus.count) (void)wf_names_add(&found.gpus, wf_gpu_name(entry->one.machine));
  for (size_t i = 0; i < found.gpus.count; i++) {
    const wf_tally *run =
        run_that_tried(of, index, found.gpus.items[i], wf_names_has(&met_on, found.gpus.items[i]));
    if (run)
      (void)wf_names_add(&found.tried, found.gpus.items[i]),
          add_filtered(of, index, &run->filter, &found.filtered);
  }
  found.is_whole = found.closest && is_whole_entry(entry, found.closest, &found.tried);
  wf_names_free(&met_on);
  return found;
}

static bool has_entry_for(const wf_baseline *file, const wf_entry *other_than, const wf_finding *finding) {
  for (const wf_entry *each = file->entries; each < file->entries + file->count; each++)
    if (each != other_than && !each->is_removed && wf_same_but_scope(each->signature, finding->signature))
      return true;
  return false;
}

// What is taken from an entry here and still shows comes back as a new entry, with the same reason.
static void narrow(update *of, size_t index, entry_survey *found) {
  wf_entry *entry = &of->baseline->file->entries[index];
  wf_scope_lists *lists = &entry->lists;
  bool is_all_tried = found->tried.count == found->gpus.count;
  size_t opcodes = lists->opcodes.count;
  if (found->filtered.count) {
    wf_names_add_all(&found->met, &found->filtered);
    if (is_all_tried && !wf_lists_any(&lists->opcodes) && !wf_names_has(&found->met, WF_ANY_NAME))
      keep_names(&lists->opcodes, &found->met, true);
    of->changes.narrowed += entry->has_new_lists = lists->opcodes.count < opcodes;
  } else if (!is_all_tried) {
    keep_names(&lists->gpus, &found->tried, false);
    of->changes.narrowed += entry->has_new_lists = of->is_split[index] = true;
  } else if (found->closest && !has_entry_for(of->baseline->file, entry, found->closest)) {
    wf_entry_take_case(entry, found->closest);
    wf_lists_free(lists);
    *lists = wf_lists_of_finding(found->closest);
    of->changes.narrowed += entry->has_new_lists = true;
  } else {
    of->changes.removed += entry->is_removed = true;
  }
}

static void prune_entry(update *of, size_t index) {
  wf_entry *entry = &of->baseline->file->entries[index];
  entry_survey found = survey_entry(of, index);
  // Lists that allow anything are someone's choice, and an entry with no signature is about to get one.
  bool is_left_wide = found.closest && (!*entry->signature || wf_lists_any(&entry->lists.opcodes) ||
                                        wf_lists_any(&entry->lists.gpus));
  bool is_stale = wf_names_has(&of->results->stale, entry->id) && !found.closest &&
                  (!*entry->signature || found.tried.count == found.gpus.count);
  if (is_stale)
    of->changes.removed += entry->is_removed = true;
  else if (found.tried.count && !found.is_whole && !is_left_wide)
    narrow(of, index, &found);
  of->changes.untried += !found.closest && !entry->is_removed && !entry->has_new_lists;
  wf_names *const all[] = {&found.gpus, &found.tried, &found.filtered, &found.met};
  for (size_t i = 0; i < WF_COUNT(all); i++) wf_names_free(all[i]);
}

// ---- Accepting ----

static void accept_finding(update *of, size_t number) {
  wf_baseline *file = of->baseline->file;
  const wf_finding *finding = &of->results->findings.findings[number];
  wf_acceptance now = wf_accept_finding(of->baseline, finding);
  wf_entry *own = NULL;
  for (size_t i = 0; i < now.count && !own; i++) {
    wf_entry *each = &file->entries[now.entries[i]];
    bool is_same =
        !*each->signature || !*finding->signature || wf_same_but_scope(each->signature, finding->signature);
    if (is_same && !of->is_split[now.entries[i]]) own = each;
  }
  bool gains_signature = own && !*own->signature && *finding->signature;
  if (gains_signature || (own && now.standing == WF_CHANGED)) wf_entry_take_case(own, finding);
  if (own && now.standing != WF_KNOWN && wf_lists_widen(&own->lists, finding))
    of->changes.widened += own->has_new_lists = true;
  if (!own && now.standing != WF_KNOWN) {
    const wf_acceptance *before = &of->before[number];
    wf_baseline_add(file, finding, before->count ? file->entries[*before->entries].reason : "");
    of->changes.added++;
  }
  free(now.entries);
}

wf_baseline_changes wf_update_baseline(wf_accepted *baseline, const wf_results *results, bool prune) {
  const wf_findings *store = &results->findings;
  size_t entries = baseline->count;
  update state = {baseline,
                  results,
                  wf_allocate(store->count, sizeof(wf_acceptance)),
                  wf_allocate(entries + store->count, sizeof(bool)),
                  {0}};
  for (size_t i = 0; i < store->count; i++)
    if (store->findings[i].standing != WF_FIXED)
      state.before[i] = wf_accept_finding(baseline, &store->findings[i]);
  for (size_t i = 0; prune && i < entries; i++)
    if (!baseline->file->entries[i].flaky) prune_entry(&state, i);
  wf_accepted_reread(baseline);
  for (size_t i = 0; i < store->count; i++)
    if (store->findings[i].standing != WF_FIXED) accept_finding(&state, i);
  for (size_t i = 0; i < store->count; i++) free(state.before[i].entries);
  free(state.before);
  free(state.is_split);
  wf_baseline_save(baseline->file);
  return state.changes;
}
