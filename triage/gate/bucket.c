#include "triage/gate/bucket.h"

#include "triage/shrink/properties.h"

// Two checks in one function fail with one stack, so a crash goes by the kind of input too.
static uint64_t bucket_of(wf_verb verb, const char *state, const wf_difference *difference) {
  uint64_t hash = (uint64_t)verb << 16 | (uint64_t)difference->kind << 8 | difference->wrong;
  hash = wf_hash_text(wf_has_stack(difference) ? difference->text : "", hash);
  return wf_hash_text(state, wf_hash_text(difference->field, hash));
}

void wf_set_buckets(wf_answer_row *row) {
  const wf_differences *all = &row->judgement.differences;
  if (row->labels[all->count - 1].bucket) return;
  wf_arena arena = {0};
  const char *state = wf_is_lost(row) ? "" : wf_properties_of_row(row, &arena).state;
  for (size_t i = 0; i < all->count; i++)
    row->labels[i].bucket =
        bucket_of(row->one.verb, all->items[i].kind == WF_VERDICT_RENAMED ? "" : state, &all->items[i]);
  wf_arena_free(&arena);
}
