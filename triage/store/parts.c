#include "triage/store/parts.h"

#include <stdlib.h>

#include "oracles/base/names.h"

wf_answer_extent wf_extent_of(const wf_judgement *judgement) {
  if (judgement->answer.status == WF_STATUS_SPARED) return WF_LEFT_OUT_FOR_HANGS;
  if (judgement->answer.status == WF_STATUS_UNSUPPORTED) return WF_NOT_ANSWERED;
  if (!wf_has_opinion(&judgement->answer) || wf_was_withheld(&judgement->expected)) return WF_NOT_ASKED;
  if (judgement->verdict == WF_VERDICT_UNRECORDED) return WF_NOT_COMPARED;
  // A wrong refusal, a death or a wrong mnemonic in a dialect does not show how much the right answer will
  // have.
  bool hides_extent =
      judgement->is_finding && (!wf_has_instruction(&judgement->answer) || judgement->in_dialect);
  if (judgement->by_length || judgement->by_mnemonic || hides_extent) return WF_PARTLY_ANSWERED;
  if (judgement->is_settled) return judgement->is_doubtful_refusal ? WF_REFUSED_ALIKE : WF_SETTLED;
  return (wf_answer_extent)(WF_FULLY_ANSWERED + judgement->effect_keys);
}

// ---- Extents ----

static uint32_t end_of(const wf_extents *extents) {
  return extents->count ? extents->items[extents->count - 1].end : 0;
}

static void extend(wf_extents *extents, uint32_t end, wf_answer_extent extent) {
  if (end <= end_of(extents)) return;
  if (extents->count && extents->items[extents->count - 1].extent == extent)
    extents->items[extents->count - 1].end = end;
  else
    WF_PUSH(extents->items, extents->count, ((wf_stretch){end, extent}));
}

wf_answer_extent wf_greatest_extent(const wf_extents *extents) {
  wf_answer_extent most = WF_NOT_ASKED;
  for (size_t i = 0; i < extents->count; i++)
    if (extents->items[i].extent > most) most = extents->items[i].extent;
  return most;
}

void wf_extents_note(wf_extents *extents, uint32_t index, wf_answer_extent extent) {
  if (extent == WF_NOT_ASKED) return;
  extend(extents, index, WF_NOT_ASKED);
  extend(extents, index + 1, extent);
}

// The first stretch that ends after this index, or one that has no end.
static wf_stretch stretch_at(const wf_extents *extents, uint32_t index) {
  size_t low = 0, high = extents->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (extents->items[middle].end <= index)
      low = middle + 1;
    else
      high = middle;
  }
  return low < extents->count ? extents->items[low] : (wf_stretch){UINT32_MAX, WF_NOT_ASKED};
}

wf_answer_extent wf_extent_at(const wf_extents *extents, uint32_t index) {
  return stretch_at(extents, index).extent;
}

static void keep_greater(wf_extents *kept, const wf_extents *other) {
  wf_extents both = {0};
  while (end_of(&both) < end_of(kept) || end_of(&both) < end_of(other)) {
    wf_stretch a = stretch_at(kept, end_of(&both)), b = stretch_at(other, end_of(&both));
    extend(&both, a.end < b.end ? a.end : b.end, a.extent > b.extent ? a.extent : b.extent);
  }
  free(kept->items);
  *kept = both;
}

// ---- Parts ----

static uint64_t key_of(const wf_part *part) {
  return wf_hash_text(part->site, part->machine->hash + part->depth);
}

wf_part *wf_parts_find(const wf_parts *parts, const wf_part *like) {
  uint64_t number = wf_map_get(&parts->numbers, key_of(like));
  return number ? &parts->items[number - 1] : NULL;
}

static void forget_extents(wf_part *part) {
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++) {
    free(part->by_verb[verb].items);
    part->by_verb[verb] = (wf_extents){0};
  }
}

wf_part *wf_parts_add(wf_parts *parts, const wf_part *from) {
  uint64_t *number = wf_map_at(&parts->numbers, key_of(from));
  if (!*number) {
    wf_part next = {from->machine, from->depth, .site = wf_intern(wf_span_of(from->site))};
    WF_PUSH(parts->items, parts->count, next);
    *number = parts->count;
  }
  wf_part *kept = &parts->items[*number - 1];
  if (kept->is_whole && from->is_whole && kept->digest != from->digest) forget_extents(kept);
  if (from->is_whole) kept->digest = from->digest, kept->is_whole = true;
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++)
    if (from->by_verb[verb].count) keep_greater(&kept->by_verb[verb], &from->by_verb[verb]);
  return kept;
}

bool wf_parts_have_answer(const wf_parts *parts, const wf_machine *machine) {
  for (const wf_part *each = parts->items; each < parts->items + parts->count; each++)
    for (wf_verb verb = WF_DIS; each->machine == machine && verb < WF_VERB_COUNT; verb++)
      if (wf_greatest_extent(&each->by_verb[verb]) > WF_NOT_ANSWERED) return true;
  return false;
}

void wf_parts_free(wf_parts *parts) {
  for (size_t i = 0; i < parts->count; i++) forget_extents(&parts->items[i]);
  free(parts->items);
  wf_map_free(&parts->numbers);
  *parts = (wf_parts){0};
}

// ---- Walking the sweep ----

typedef struct {
  uint64_t digest;
  uint32_t counts[WF_VERB_COUNT];
} progress;

typedef struct {
  wf_parts *parts;
  wf_place_sink sink;
  progress *progress; // of each part
  size_t count;
  wf_buffer site; // of the next case
  wf_depth depth;
  wf_part *current; // NULL until the site has a case
} walk;

static void enter_site(void *context, const char *name, wf_depth depth) {
  walk *walk = context;
  walk->site.size = 0;
  wf_buffer_text(&walk->site, name);
  walk->depth = depth;
  walk->current = NULL;
}

static void take_case(void *context, const wf_case *one, const wf_answer *expected) {
  walk *walk = context;
  (void)expected;
  if (!walk->current || walk->current->machine != one->machine)
    walk->current = wf_parts_add(walk->parts, &(wf_part){one->machine, walk->depth, .site = walk->site.data});
  while (walk->count < walk->parts->count) WF_PUSH(walk->progress, walk->count, (progress){0});
  uint32_t part = (uint32_t)(walk->current - walk->parts->items);
  progress *own = &walk->progress[part];
  own->digest = wf_hash(one->input, own->digest + one->verb);
  walk->sink.take(walk->sink.context, one, (wf_place){part, own->counts[one->verb]++});
}

void wf_walk_sweep(const wf_target *targets, size_t count, wf_sweep_plan plan, wf_parts *parts,
                   wf_place_sink sink) {
  walk state = {parts, .sink = sink};
  plan.has_kernels = true;
  plan.sink = (wf_case_sink){take_case, &state};
  plan.sites = (wf_site_listener){enter_site, &state};
  wf_generate_cases(targets, count, &plan);
  for (size_t i = 0; i < state.count && !(plan.stop && *plan.stop); i++)
    if (state.progress[i].digest) {
      parts->items[i].digest = (uint32_t)state.progress[i].digest;
      parts->items[i].is_whole = true;
    }
  free(state.progress);
  wf_buffer_free(&state.site);
}
