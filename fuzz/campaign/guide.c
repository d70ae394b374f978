#include "fuzz/campaign/guide.h"

#include "fuzz/campaign/corpus.h"
#include "oracles/subjects/coverage/subject_coverage.h"
#include "triage/run/sweeping.h"

#define RECENT 256 // cases of the pool, whose GPUs get half of the turns

bool wf_needs_guide(const wf_subject *subject, const wf_engine_plan *plan) {
  return subject->coverage && !plan->plugin && plan->search >= WF_AIMED;
}

size_t wf_guiding_edges(const wf_subject *subject) {
  const wf_subject_coverage *inside = subject->coverage;
  size_t count = 0;
  for (size_t i = 0; inside && inside->keeps_discoveries && i < inside->monitor->edges.count; i++)
    count += inside->monitor->seen[i] != 0;
  return count;
}

static void add_to_pool(wf_guidance *guidance, const wf_discovery *found) {
  const wf_case *one = &found->question;
  if (!one->input.size || one->input.size > WF_LONGEST_POOLED) return;
  wf_pooled_case *kept = &guidance->pool[guidance->pooled++ % WF_POOL_SIZE];
  *kept = (wf_pooled_case){
      wf_target_number(&one->machine->target), found->is_new_edge, (uint8_t)one->input.size, {0}};
  memcpy(kept->input, one->input.data, one->input.size);
}

static uint16_t choose_focus(const wf_engine_plan *plan, const wf_guidance *guidance, uint64_t random) {
  uint32_t recent = guidance->pooled < RECENT ? guidance->pooled : RECENT;
  if (recent && random % 2)
    return guidance->pool[(guidance->pooled - 1 - random / 2 % recent) % WF_POOL_SIZE].target;
  return wf_target_number(&plan->targets[random / 2 % plan->target_count]);
}

void wf_guide_engine(wf_subject *subject, const wf_engine *engine, const char *folder, uint64_t random,
                     wf_guidance *guidance) {
  wf_discoveries *list = &subject->coverage->discoveries[engine->verb];
  for (size_t i = 0; i < list->count; i++) {
    const wf_discovery *found = &list->items[i];
    if (!wf_is_among_targets(found->question.machine, engine->plan->targets, engine->plan->target_count))
      continue;
    add_to_pool(guidance, found);
    if (found->is_new_edge) wf_corpus_keep_for_edge(folder, &found->question, found->edge);
  }
  wf_forget_discoveries(list);
  guidance->focus = choose_focus(engine->plan, guidance, random);
  guidance->has_focus = true;
}
