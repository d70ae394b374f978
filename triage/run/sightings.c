#include "triage/run/sightings.h"

#include "oracles/base/process.h"

static bool can_be_asked(wf_subject *subject, const wf_case *one) {
  if (one->verb == WF_ENC) return subject->offers.encodes;
  return wf_subject_has_verb(subject, one->machine, one->verb) &&
         !(one->verb == WF_ASM && subject->offers.has_dialect);
}

// Text goes before bytes. Where right text does not assemble, the finding is then about the assembler.
void wf_session_try_code(wf_session *session, const wf_real_code *code) {
  static const wf_verb order[] = {WF_ASM, WF_ENC, WF_DIS};
  wf_tally *tally = wf_session_tally(session);
  for (size_t i = 0; i < WF_COUNT(order); i++) {
    const wf_cases *list = &code->by_verb[order[i]];
    for (const wf_case *each = list->cases; each < list->cases + list->count && !wf_is_stopping(); each++)
      if (can_be_asked(session->judge.subject, each)) wf_session_add(session, each, WF_FROM_TEST);
    wf_session_flush(session);
  }
  tally->counters[WF_REAL_INSTRUCTIONS] += code->instructions;
  wf_names_add_all(&tally->names[WF_PASSED_OVER], &code->passed_over);
  if (wf_is_stopping()) wf_session_note_gap(session, "the run stopped before it had tried all of --code");
}

// An instruction is tried in several verbs, and is one sighting however many of them show the finding.
void wf_count_sightings(wf_results *results, const wf_real_code *code) {
  const wf_rows *rows = &results->answers.wrong;
  wf_map counted = {0}, sums = {0}; // pairs of a finding and a case; by finding and verb
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++) {
    uint64_t hash = wf_case_hash(&row->one), count = wf_map_get(&code->counts, hash);
    for (size_t i = 0; count && i < row->judgement.differences.count; i++) {
      wf_finding *finding = wf_findings_find(&results->findings, row->labels[i].finding);
      if (!finding || !wf_map_add(&counted, wf_hash_text(finding->id, hash))) continue;
      uint64_t *sum = wf_map_at(&sums, wf_hash_text(finding->id, row->one.verb));
      *sum += count;
      if (*sum > finding->seen) finding->seen = *sum;
    }
  }
  wf_map_free(&counted);
  wf_map_free(&sums);
}
