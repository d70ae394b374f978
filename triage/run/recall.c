#include "triage/run/recall.h"

#include <stdlib.h>

#include "oracles/base/process.h"
#include "triage/describe/samples.h"
#include "triage/run/stored_cases.h"

#define FIRST_SAMPLES 16 // that are asked together; four times as many each time

// ---- A fault may be fixed in its own case and left in others, so those are tried too ----

typedef struct {
  bool shows;       // in some sample
  bool is_answered; // some sample has been, and none has gone unanswered
  bool is_filtered; // some sample is
} sample_results;

static bool is_covered(const wf_session *session, const wf_signature *signature, const wf_properties *of) {
  wf_difference predicted;
  return wf_symptom_predicts(&signature->symptom, of, &predicted) &&
         wf_explaining(&session->reducer.known, of, &predicted);
}

static void count_case(void *context, size_t index, wf_finding *finding) {
  (void)index;
  wf_session_tally_finding(context, finding);
}

// Only the samples that have the symptom are reduced: any other fault of theirs is for a search to find.
static void try_samples(wf_session *session, const wf_signature *signature, wf_trial *trials, size_t count,
                        sample_results *out) {
  wf_case *cases = wf_allocate(count, sizeof *cases);
  wf_judgement *judgements = wf_allocate(count, sizeof *judgements);
  wf_difference *differences = wf_allocate(count, sizeof *differences);
  wf_arena arena = {0};
  for (size_t i = 0; i < count; i++) cases[i] = trials[i].properties.one;
  wf_judge_cases(&session->judge, cases, count, WF_REASSEMBLE_ALL, NULL, judgements, &arena);
  for (size_t i = 0; i < count; i++) {
    trials[i].judgement = &judgements[i];
    const wf_difference *shown = wf_shown(&signature->symptom, &trials[i]);
    out->is_answered &= wf_has_opinion(&judgements[i].answer);
    out->shows |= shown != NULL;
    if (wf_has_opinion(&judgements[i].answer))
      wf_session_note_answer(session, cases[i].machine, cases[i].verb);
    if ((judgements[i].is_finding = shown))
      differences[i] = *shown, judgements[i].differences = (wf_differences){&differences[i], 1};
  }
  wf_reduce(&session->reducer, &(wf_batch){cases, judgements, 0, count, NULL, count_case, session});
  wf_arena_free(&arena);
  free(differences);
  free(judgements);
  free(cases);
}

// Those that today's findings cover need not be asked.
static sample_results replay_samples(wf_session *session, const wf_sampling *sampling,
                                     const wf_machine *machine) {
  wf_arena arena = {0};
  wf_properties *samples = NULL;
  size_t count = wf_samples(sampling, machine, &arena, &samples), passing = 0;
  wf_trial *trials = wf_allocate(count, sizeof *trials);
  sample_results results = {.is_answered = true};
  for (size_t next = 0, most = wf_is_costly(&sampling->signature->symptom) ? 1 : FIRST_SAMPLES; next < count;
       most *= 4) {
    size_t used = 0;
    for (; next < count && used < most; next++) {
      if (!wf_filter_passes(&session->filter, &samples[next].one)) continue;
      passing++;
      if (is_covered(session, sampling->signature, &samples[next]))
        results.shows = true;
      else
        trials[used++] = (wf_trial){samples[next], NULL};
    }
    if (used) try_samples(session, sampling->signature, trials, used, &results);
  }
  results.is_answered &= passing || !count;
  results.is_filtered = passing < count;
  free(trials);
  free(samples);
  wf_arena_free(&arena);
  return results;
}

static bool has_samples(const wf_session *session, const wf_stored_case *stored) {
  return stored->signature && *stored->signature->state && !stored->reply &&
         session->judge.subject->kind == WF_SUBJECT_LIVE &&
         (!wf_needs_strict(stored->kind) || session->judge.strict);
}

// ---- Baselines ----

static bool is_accepted(const wf_accepted *baseline, const wf_properties *of,
                        const wf_difference *difference) {
  for (size_t i = 0; i < baseline->count; i++)
    if (wf_entry_accepts(baseline, i, of, difference)) return true;
  return false;
}

// Whether the entry's own case has a wrong answer that the baseline does not have. Where a case has two
// faults, and one is fixed, its answer is another but its remaining differences are accepted.
static bool has_changed(const wf_accepted *baseline, const wf_entry *entry, const wf_stored_case *stored,
                        wf_arena *arena) {
  const wf_judgement *now = &stored->judgement;
  if (!now->is_finding || entry->flaky) return false;
  if (!stored->signature || !*stored->signature->state) {
    bool has_kind = entry->kind == WF_VERDICT_COUNT || entry->kind == now->verdict;
    for (size_t i = 0; i < now->differences.count; i++)
      has_kind |= now->differences.items[i].kind == entry->kind;
    return !has_kind;
  }
  wf_properties own = wf_properties_of(&entry->one, arena);
  bool is_same =
           !wf_has_opinion(&entry->answer) || wf_same_answer(&entry->answer, &now->answer, entry->one.verb),
       has_own = false, has_other = false;
  for (const wf_difference *each = now->differences.items;
       each < now->differences.items + now->differences.count; each++) {
    has_own |= wf_signature_fits(stored->signature, &own, each);
    has_other |= !is_accepted(baseline, &own, each);
  }
  // These symptoms do not say all that is wrong with an answer.
  wf_wrong wrong = stored->signature->symptom.wrong;
  bool is_partial =
      wrong == WF_AS_VERDICT_SAYS || wrong == WF_UNREADABLE || stored->signature->symptom.varies;
  return has_own ? !is_same && is_partial : has_other;
}

static void note_replayed(wf_session *session, const wf_entry *entry, const char *gpu) {
  char *name = wf_text("%s %s", wf_entry_key(entry), gpu);
  (void)wf_names_add(&wf_session_tally(session)->names[WF_REPLAYED], name);
  free(name);
}

// The entry is stale only if all of it has been tried.
static void replay_rest_of_entry(wf_session *session, wf_entry *entry, const wf_stored_case *stored) {
  const wf_machine **machines = NULL;
  wf_names unanswered = {0};
  bool is_whole = true;
  size_t count = wf_listed_machines(&entry->one, &entry->lists, &machines);
  for (size_t i = 0; i < count; i++) {
    sample_results results = replay_samples(
        session, &(wf_sampling){stored->signature, &entry->one, &entry->lists, NULL, 0}, machines[i]);
    if (results.shows) entry->state = WF_REPRODUCES;
    if (!results.is_answered) (void)wf_names_add(&unanswered, wf_gpu_name(machines[i]));
    is_whole &= results.is_answered && !results.is_filtered;
  }
  for (size_t i = 0; i < count; i++)
    if (!wf_names_has(&unanswered, wf_gpu_name(machines[i])))
      note_replayed(session, entry, wf_gpu_name(machines[i]));
  if (entry->state == WF_STALE && !is_whole) entry->state = WF_UNTRIED;
  wf_names_free(&unanswered);
  free(machines);
}

void wf_session_recall_baseline(wf_session *session) {
  const wf_accepted *baseline = session->baseline;
  if (!baseline) return;
  wf_entry *entries = baseline->file->entries;
  wf_stored_case *all = wf_allocate(baseline->count, sizeof *all);
  wf_arena arena = {0};
  for (size_t i = 0; i < baseline->count; i++)
    all[i] = (wf_stored_case){entries[i].one, entries[i].kind, wf_signature_of_entry(baseline, i),
                              wf_has_opinion(&entries[i].reply) ? &entries[i].reply : NULL,
                              .earlier = entries[i].earlier};
  wf_replay_stored(session, all, baseline->count, &arena);
  for (size_t i = 0; i < baseline->count; i++) {
    wf_entry *entry = &entries[i];
    bool is_changed = has_changed(baseline, entry, &all[i], &arena);
    entry->state = !all[i].was_tried ? WF_UNTRIED
                   : is_changed || (all[i].judgement.is_finding && !has_samples(session, &all[i]))
                       ? WF_REPRODUCES
                       : WF_STALE;
    for (size_t k = 0; k < all[i].signatures.count; k++) {
      wf_finding *finding = wf_findings_find(&session->results.findings, all[i].signatures.items[k]);
      (void)wf_names_add(&finding->entries, entry->id);
      if (is_changed) (void)wf_names_add(&finding->changed, wf_entry_key(entry));
      if (wf_same_but_scope(finding->signature, entry->signature)) entry->state = WF_REPRODUCES;
    }
    if (has_samples(session, &all[i]))
      replay_rest_of_entry(session, entry, &all[i]);
    else if (all[i].was_tried)
      note_replayed(session, entry, wf_gpu_name(entry->one.machine));
    if (entry->state == WF_STALE && wf_is_stopping()) entry->state = WF_UNTRIED;
    wf_names_free(&all[i].signatures);
  }
  wf_arena_free(&arena);
  free(all);
}

// ---- Resuming ----

// Today's finding for a stored one: that of its signature, or else the first of its kind that its case comes
// to.
static wf_finding *successor_of(const wf_findings *store, const wf_finding *old,
                                const wf_stored_case *stored) {
  wf_finding *same = wf_findings_find(store, old->signature);
  for (size_t i = 0; !same && !*old->signature && i < stored->signatures.count; i++) {
    wf_finding *each = wf_findings_find(store, stored->signatures.items[i]);
    if (each->kind == old->kind) same = each;
  }
  return same;
}

// A finding of a release without signatures keeps its id, and so its folder. One whose signature no longer
// shows is fixed, though a narrower one may have come of its cases.
static void take_up(wf_findings *store, wf_finding old, const wf_stored_case *stored, wf_map *renamed) {
  wf_finding *now = successor_of(store, &old, stored);
  if (now && !wf_map_add(renamed, wf_hash_text(now->signature, 0))) now = NULL;
  bool goes_on = !*old.signature && stored->judgement.is_finding && stored->judgement.verdict == old.kind;
  if (now && strcmp(now->id, old.id) != 0) wf_findings_rename(store, now, old.id);
  if (now || (stored->was_tried && !goes_on && old.repeat != WF_FLAKY && !wf_is_stopping()))
    old.standing = WF_FIXED;
  (void)wf_findings_add(store, old);
}

bool wf_session_resume(wf_session *session) {
  wf_results stored = {.coverage = session->results.coverage}, *results = &session->results;
  bool has_results = wf_results_load(&stored, session->folder, true);
  size_t count = stored.findings.count;
  wf_finding *old = stored.findings.findings;
  wf_stored_case *all = wf_allocate(count, sizeof *all);
  wf_signature *signatures = wf_allocate(count, sizeof *signatures);
  wf_arena arena = {0};
  wf_map renamed = {0};
  for (size_t i = 0; i < count; i++)
    all[i] = (wf_stored_case){
        old[i].example, old[i].kind,
        wf_signature_read(old[i].signature, old[i].example.machine, &signatures[i]) ? &signatures[i] : NULL,
        wf_is_expectation(&old[i]) && wf_has_opinion(&old[i].expected) ? &old[i].expected : NULL,
        .earlier = old[i].earlier};
  const char *folder = session->folder;
  session->folder = NULL; // nothing is saved before it has its id
  wf_replay_stored(session, all, count, &arena);
  for (size_t i = 0; i < count; i++) {
    wf_scope_lists lists = old[i].standing != WF_FIXED && has_samples(session, &all[i])
                               ? wf_lists_of_finding(&old[i])
                               : (wf_scope_lists){0};
    const wf_machine **machines = NULL;
    for (size_t k = 0, listed = lists.gpus.count ? wf_listed_machines(&old[i].example, &lists, &machines) : 0;
         k < listed; k++)
      (void)replay_samples(session, &(wf_sampling){&signatures[i], &old[i].example, &lists, NULL, 0},
                           machines[k]);
    free(machines);
    wf_lists_free(&lists);
  }
  session->folder = folder;
  for (size_t i = 0; i < count; i++) {
    take_up(&results->findings, old[i], &all[i], &renamed);
    wf_signature_free(&signatures[i]);
    wf_names_free(&all[i].signatures);
  }
  stored.findings.count = 0;
  results->coverage = stored.coverage;
  results->growth = stored.growth;
  results->growth_count = stored.growth_count;
  stored.coverage = NULL;
  stored.growth = NULL;
  wf_results_free(&stored);
  wf_map_free(&renamed);
  wf_arena_free(&arena);
  free(signatures);
  free(all);
  return has_results;
}
