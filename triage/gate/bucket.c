#include "triage/gate/bucket.h"

#include "oracles/cases/state.h"

static bool is_printable(wf_span text) {
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] != '\t' && (text.data[i] < ' ' || text.data[i] > '~')) return false;
  return true;
}

// A refusal's code is that of the first fault in the statement. A byte that is no character comes before all
// of those, since a lexer meets it whatever else is wrong.
static uint64_t hash_of_state(const wf_answer_row *row) {
  wf_unit unit;
  if (row->ends_core || wf_is_own_statement(row) || wf_is_lost(row)) return 0;
  if (row->one.verb == WF_ASM && !is_printable(row->one.input)) return 1;
  wf_state state = wf_state_of(&row->one, &unit);
  return wf_hash_text(state.culprit, wf_hash_text(state.reason, wf_hash_text(state.kind, 0)));
}

// A stack and a message tell a crash's cause better than its input does, and so does the cause of a breach.
static uint64_t bucket_of(wf_verb verb, uint64_t state, const wf_difference *difference) {
  uint64_t hash = (uint64_t)verb << 16 | (uint64_t)difference->kind << 8 | difference->wrong;
  if (wf_has_stack(difference)) return wf_hash_text(difference->text, hash + difference->given);
  if (difference->wrong == WF_IN_KERNEL)
    return wf_hash_text(difference->field, wf_hash_text(difference->text, hash));
  return wf_hash_text(difference->field, hash + (difference->kind == WF_VERDICT_RENAMED ? 0 : state));
}

void wf_set_buckets(wf_answer_row *row) {
  const wf_differences *all = &row->judgement.differences;
  if (row->labels[all->count - 1].bucket) return;
  uint64_t state = hash_of_state(row);
  for (size_t i = 0; i < all->count; i++)
    row->labels[i].bucket = bucket_of(row->one.verb, state, &all->items[i]);
}
