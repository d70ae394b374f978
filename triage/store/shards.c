#include "triage/store/shards.h"

#include <stdlib.h>

#define SHOWN_SHARDS 20

static uint64_t slot_of(size_t shard, size_t shards) { return (uint64_t)shards << 32 | shard; }
static bool counts(const wf_tally *run) { return run->shards && !run->is_superseded; }

void wf_supersede_shards(wf_results *results, const wf_names *earlier) {
  wf_tally *first = results->runs, *end = first + results->run_count;
  wf_map later = {0}, complete = {0};
  bool is_run_again = false;
  for (const wf_tally *run = first; run < end; run++) {
    if (counts(run) && !wf_names_has(earlier, run->id))
      (void)wf_map_add(&later, slot_of(run->shard, run->shards));
    if (counts(run) && !run->names[WF_GAPS].count)
      (void)wf_map_add(&complete, slot_of(run->shard, run->shards));
  }
  for (const wf_tally *run = first; run < end; run++)
    is_run_again |= counts(run) && wf_names_has(earlier, run->id) && !run->names[WF_GAPS].count &&
                    wf_map_get(&later, slot_of(run->shard, run->shards));
  for (wf_tally *run = first; is_run_again && run < end; run++) {
    if (!counts(run) || !wf_names_has(earlier, run->id)) continue;
    run->is_superseded = true;
    if (!run->names[WF_GAPS].count) --*wf_map_at(&complete, slot_of(run->shard, run->shards));
  }
  for (wf_tally *run = first; run < end; run++)
    run->is_superseded |=
        counts(run) && run->names[WF_GAPS].count && wf_map_get(&complete, slot_of(run->shard, run->shards));
  wf_map_free(&later);
  wf_map_free(&complete);
}

static uint64_t slot_in_plan(const wf_tally *run, size_t shard) {
  return wf_hash_text(run->plan ? run->plan : "", slot_of(shard, run->shards));
}

// Names the plan only where there are several.
static char *say_missing(const wf_results *results, const wf_tally *run, size_t shard) {
  for (const wf_tally *other = results->runs; other < results->runs + results->run_count; other++)
    if (run->plan && counts(other) && other->plan != run->plan)
      return wf_text("shard %zu/%zu of `%s` is missing", shard, run->shards, run->plan);
  return wf_text("shard %zu/%zu is missing", shard, run->shards);
}

void wf_name_missing_shards(const wf_results *results, wf_names *out) {
  const wf_tally *first = results->runs, *end = first + results->run_count;
  wf_map present = {0};
  size_t named = 0;
  for (const wf_tally *run = first; run < end; run++)
    if (counts(run)) (void)wf_map_add(&present, slot_in_plan(run, run->shard));
  for (const wf_tally *run = first; run < end; run++)
    for (size_t shard = 0; counts(run) && shard < run->shards && named <= SHOWN_SHARDS; shard++) {
      if (!wf_map_add(&present, slot_in_plan(run, shard))) continue;
      char *text = named++ < SHOWN_SHARDS ? say_missing(results, run, shard) : wf_text("so are more");
      (void)wf_names_add(out, text);
      free(text);
    }
  wf_map_free(&present);
}

void wf_name_other_sets(const wf_results *results, const char *set, wf_names *out) {
  for (const wf_tally *run = results->runs; run < results->runs + results->run_count; run++) {
    if (!counts(run) || (run->set && !strcmp(run->set, set))) continue;
    char *text = wf_text("shard %zu/%zu is not of the set %s", run->shard, run->shards, set);
    (void)wf_names_add(out, text);
    free(text);
  }
}
