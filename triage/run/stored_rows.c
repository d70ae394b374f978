#include "triage/run/stored_rows.h"

#include <stdlib.h>

#include "oracles/cases/inputs.h"
#include "triage/gate/migration.h"
#include "triage/run/crashes.h"

// ---- Asking a row again ----

// A crash of the core is tried in the harness, since it would end this program too.
static bool ends_core(const wf_session *session, const wf_answer_row *row) {
  return row->ends_core || (session->judge.subject->kind == WF_SUBJECT_CORE &&
                            wf_is_death(row->judgement.verdict) && row->one.machine->known);
}

static bool can_be_asked(const wf_session *session, const wf_answer_row *row) {
  if (wf_needs_strict(row->judgement.verdict) && !session->judge.strict) return false;
  return ends_core(session, row) || wf_is_own_statement(row) || wf_filter_passes(&session->filter, &row->one);
}

static void hold_stored(void *session, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_session_hold(session, one, WF_FROM_TEST);
}

// `earlier` has the rows of the cases that must come first.
static void ask_again(wf_session *session, const wf_answer_row *row, const char *earlier) {
  wf_subject *subject = session->judge.subject;
  wf_source source = wf_is_own_statement(row) ? WF_FROM_DIALECT : WF_FROM_TEST;
  bool has_reply = !strcmp(row->against, WF_OWN_REPLY) && wf_has_opinion(&row->judgement.expected);
  if (ends_core(session, row)) {
    (void)wf_triage_case(session, &row->one);
    return;
  }
  if (!has_reply && !*earlier) {
    wf_session_add(session, &row->one, source);
    return;
  }
  wf_subject *replies = has_reply ? wf_open_expectations() : NULL;
  wf_session_flush(session);
  if (replies) wf_expect(replies, &row->one, &row->judgement.expected);
  if (*earlier && subject->forget) subject->forget(subject);
  wf_session_expect(session, replies);
  (void)wf_read_rows(wf_span_of(earlier), (wf_case_sink){hold_stored, session}, &(size_t){0});
  wf_session_hold(session, &row->one, source);
  wf_session_flush(session);
  wf_session_expect(session, NULL);
  if (replies) wf_subject_close(replies);
}

static bool was_judged(const wf_answers *run, uint64_t key) {
  return wf_rows_find(&run->wrong, key) || wf_map_get(&run->right, key);
}

// ---- A baseline ----

void wf_session_ask_baseline(wf_session *session, const wf_target *targets, size_t count,
                             wf_share_of_work share) {
  const wf_baseline *baseline = session->baseline;
  wf_session_flush(session);
  for (size_t i = 0; baseline && i < baseline->answers.wrong.count; i++) {
    const wf_answer_row *row = &baseline->answers.wrong.items[i];
    uint64_t key = wf_case_key(&row->one);
    if (was_judged(&session->results.answers, key) ||
        (count && !wf_is_among_targets(row->one.machine, targets, count)) || !can_be_asked(session, row) ||
        !(ends_core(session, row) ? !share.shard && !share.job : wf_is_own_case(share, &row->one)))
      continue;
    const wf_entry *entry = wf_entry_named(baseline, row->labels->finding);
    ask_again(session, row, wf_case_key(&entry->one) == key ? entry->earlier : "");
  }
  wf_session_flush(session);
}

// ---- An earlier run ----

// Leaves in the store the findings of this subject, and returns how many others there were.
static size_t take_own_findings(wf_findings *stored, wf_results *to) {
  size_t others = 0;
  for (wf_finding *each = stored->findings; each < stored->findings + stored->count; each++)
    if (!strcmp(each->setting.subject, to->setting.subject))
      (void)wf_findings_add(&to->findings, *each);
    else
      wf_finding_free(each), others++;
  stored->count = 0;
  return others;
}

// The index of today's difference that a stored one has become, or SIZE_MAX.
static size_t successor_of(const wf_answer_row *stored, size_t difference, const wf_answer_row *now) {
  const wf_difference *own = &stored->judgement.differences.items[difference];
  size_t same = wf_find_difference(&now->judgement, own);
  for (size_t i = 0; same == SIZE_MAX && stored->is_vague && i < now->judgement.differences.count; i++)
    if (now->judgement.differences.items[i].kind == own->kind) same = i;
  return same;
}

// Whether the example of a finding has been asked again, and has none of the finding's differences now.
static bool is_fixed(const wf_finding *finding, const wf_rows *stored, const wf_answers *run) {
  uint64_t key = wf_case_key(&finding->example);
  const wf_answer_row *before = wf_rows_find(stored, key), *now = wf_rows_find(&run->wrong, key);
  bool has_label = false;
  if (!before || !was_judged(run, key) || finding->repeat == WF_FLAKY) return false;
  for (size_t i = 0; now && i < before->judgement.differences.count; i++) {
    bool is_own = !strcmp(before->labels[i].finding, finding->id);
    if (is_own && successor_of(before, i, now) != SIZE_MAX) return false;
    has_label |= is_own;
  }
  return !now || has_label;
}

// A wrong answer that is as it was goes to the finding that it had, and so is not shrunk again. A row that
// could not be asked stays as it is, and so does the example of a flaky finding. A stored case is gated like
// one of a corpus, unless this run's own list has it too.
static void carry_over(wf_results *results, const wf_answer_row *stored) {
  uint64_t key = wf_case_key(&stored->one);
  wf_answer_row *now = wf_rows_find(&results->answers.wrong, key);
  if (now) now->is_trial = stored->is_trial, now->is_random = true;
  for (size_t i = 0; i < stored->judgement.differences.count; i++) {
    wf_finding *finding = wf_findings_find(&results->findings, stored->labels[i].finding);
    size_t same = now ? successor_of(stored, i, now) : SIZE_MAX;
    if (!finding || finding->standing == WF_FIXED) continue;
    if (same != SIZE_MAX && !*now->labels[same].finding) // the earlier run has counted it
      now->labels[same].finding = stored->labels[i].finding;
    if (!now && (!was_judged(&results->answers, key) || finding->repeat == WF_FLAKY)) {
      (void)wf_rows_add(&results->answers.wrong, stored);
      return;
    }
  }
}

static const wf_finding *own_finding(const wf_results *results, const wf_answer_row *row) {
  const wf_finding *found = NULL;
  for (size_t i = 0; !found && i < row->judgement.differences.count; i++)
    found = wf_findings_find(&results->findings, row->labels[i].finding);
  return found;
}

// The jobs share the run's coverage already, so the stored one is added to it.
static void take_coverage(wf_results *stored, wf_results *to) {
  wf_buffer text = {0};
  if (stored->coverage) {
    if (!to->coverage) to->coverage = wf_coverage_open();
    wf_coverage_write(stored->coverage, &text);
    (void)wf_coverage_read(to->coverage, wf_buffer_span(&text));
  }
  to->growth = stored->growth, to->growth_count = stored->growth_count;
  stored->growth = NULL;
  wf_buffer_free(&text);
}

bool wf_session_resume(wf_session *session, size_t *others) {
  wf_results stored = {0}, *results = &session->results;
  const wf_rows *rows = &stored.answers.wrong;
  bool has_results = wf_results_load(&stored, session->folder, true);
  wf_give_findings_rows(&stored);
  *others = take_own_findings(&stored.findings, results);
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++) {
    const wf_finding *finding = own_finding(results, row);
    if (finding && !wf_is_lost(row) && can_be_asked(session, row))
      ask_again(session, row,
                wf_case_key(&finding->example) == wf_case_key(&row->one) ? finding->earlier : "");
  }
  wf_session_flush(session);
  for (wf_finding *each = results->findings.findings;
       each < results->findings.findings + results->findings.count; each++) {
    if (each->kind == WF_VERDICT_UNSUPPORTED || is_fixed(each, rows, &results->answers))
      each->standing = WF_FIXED;
    if (each->standing != WF_FIXED) wf_known_add(&session->describer.known, each);
  }
  for (size_t i = 0; i < rows->count; i++) carry_over(results, &rows->items[i]);
  if (!stored.setting.subject || !strcmp(stored.setting.subject, results->setting.subject))
    take_coverage(&stored, results);
  wf_results_free(&stored);
  return has_results;
}
