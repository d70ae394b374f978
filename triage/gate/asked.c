#include "triage/gate/asked.h"

#include <stdlib.h>

#include "oracles/cases/state.h"

#define MOST_PATTERNS 64 // more opcodes than this are not worth a filter

// ---- Making the sweep again ----

// A search among the cases of some stored parts.
typedef struct {
  const wf_parts *stored;
  bool (*is_wanted)(void *context, const wf_case *one, const wf_part *stored, uint32_t index);
  void (*take)(void *context, const wf_case *one, const wf_part *stored, uint32_t index);
  void *context;
  bool wants_fields; // the cases of `enc` are made too

  bool *is_matched; // for each stored part: the sweep has made it again
  wf_parts made;
  wf_cases hits; // they wait until their parts are whole, and can be held against the stored ones
  wf_place *places;
} search;

static void offer(search *search, const wf_case *one, const wf_part *stored, wf_place place) {
  if (search->hits.count > WF_MOST_ROWS || !search->is_wanted(search->context, one, stored, place.index))
    return;
  search->places = wf_grow(search->places, search->hits.count, sizeof place);
  search->places[search->hits.count] = place;
  wf_cases_add(&search->hits, *one);
}

static void take_made(void *context, const wf_case *one, wf_place place) {
  search *search = context;
  char room[WF_MAX_TEXT];
  wf_case fields;
  const wf_part *stored = wf_parts_find(search->stored, &search->made.items[place.part]);
  if (!stored || search->is_matched[stored - search->stored->items]) return;
  offer(search, one, stored, place);
  if (search->wants_fields && wf_as_fields(one, room, &fields)) offer(search, &fields, stored, place);
}

static const wf_part *stored_twin(const search *search, const wf_part *made) {
  const wf_part *stored = wf_parts_find(search->stored, made);
  return stored && stored->is_whole && stored->digest == made->digest ? stored : NULL;
}

static void search_list(search *search, const wf_target *modes, size_t count, wf_sweep_plan plan) {
  wf_walk_sweep(modes, count, plan, &search->made, (wf_place_sink){take_made, search});
  for (size_t i = 0; i < search->hits.count; i++) {
    const wf_part *stored = stored_twin(search, &search->made.items[search->places[i].part]);
    if (stored) search->take(search->context, &search->hits.cases[i], stored, search->places[i].index);
  }
  for (size_t i = 0; i < search->made.count; i++) {
    const wf_part *stored = stored_twin(search, &search->made.items[i]);
    if (stored) search->is_matched[stored - search->stored->items] = true;
  }
  wf_parts_free(&search->made);
  wf_cases_free(&search->hits);
}

// Narrows the plan to end at the last of its depths at which the mode has a part that is not matched yet.
// Returns false if there is none. Without a `mode`, any of the GPU's will do.
static bool narrow_to_unmatched(const search *search, const wf_gpu *gpu, const wf_target *mode,
                                wf_sweep_plan *plan) {
  const wf_machine *machine = mode ? wf_machine_of(mode) : NULL;
  size_t depths = 0;
  for (const wf_part *each = search->stored->items; each < search->stored->items + search->stored->count;
       each++)
    if (each->machine->known && each->machine->target.gpu == gpu && (!mode || each->machine == machine) &&
        each->depth >= plan->first && each->depth <= plan->last && each->depth >= depths &&
        !search->is_matched[each - search->stored->items])
      depths = each->depth + 1U;
  if (depths) plan->last = (wf_depth)(depths - 1);
  return depths;
}

// Up to the broad depth, a sweep of all the modes leaves out of each what an earlier one has had. So it has
// other parts than a sweep of one mode, as --mattr gives.
static void search_gpu(search *search, const wf_gpu *gpu, const wf_filter *at_full_depth) {
  wf_target modes[WF_MAX_MODES], usual[WF_MAX_MODES];
  size_t count = wf_gpu_modes(gpu, modes), usual_count = 0;
  for (size_t i = 0; i < count; i++)
    if (wf_target_has_hardware(&modes[i])) usual[usual_count++] = modes[i];
  wf_sweep_plan plan = {WF_OPCODES, .last = WF_BROAD};
  if (usual_count > 1 && narrow_to_unmatched(search, gpu, NULL, &plan))
    search_list(search, usual, usual_count, plan);
  for (size_t i = 0; i < count; i++) {
    wf_sweep_plan plans[] = {{WF_OPCODES, .last = WF_BROAD}, {WF_FULL, WF_FULL, .filter = at_full_depth}};
    for (size_t k = 0; k < (at_full_depth ? 2U : 1U); k++)
      if (narrow_to_unmatched(search, gpu, &modes[i], &plans[k])) search_list(search, &modes[i], 1, plans[k]);
  }
}

// `gpus` has their addresses for keys. Without a filter for the full depth, that depth is not searched.
static void search_gpus(search *search, const wf_map *gpus, const wf_filter *at_full_depth) {
  search->is_matched = wf_allocate(search->stored->count, sizeof *search->is_matched);
  for (size_t i = 0; i < wf_gpu_count(); i++)
    if (wf_map_get(gpus, (uintptr_t)wf_gpu_at(i))) search_gpu(search, wf_gpu_at(i), at_full_depth);
  free(search->is_matched);
  free(search->places);
}

// ---- Looking cases up ----

// The map has 1 more than the extent of each case that is wanted.
static bool is_looked_up(void *extents, const wf_case *one, const wf_part *stored, uint32_t index) {
  (void)stored, (void)index;
  return wf_map_get(extents, wf_case_key(one));
}

static void note_extent(void *extents, const wf_case *one, const wf_part *stored, uint32_t index) {
  uint64_t *kept = wf_map_at(extents, wf_case_key(one)),
           found = 1U + wf_extent_at(&stored->by_verb[one->verb], index);
  if (*kept < found) *kept = found;
}

// The full depth is long, and its cases of an opcode are made from that opcode.
static wf_buffer patterns_for(const wf_cases *list) {
  wf_names opcodes = {0};
  wf_buffer patterns = {0};
  bool has_all = true;
  for (size_t i = 0; i < list->count && has_all; i++) {
    wf_unit unit;
    has_all = wf_state_of(&list->cases[i], &unit).defect < WF_DEFECT_OPCODE && opcodes.count < MOST_PATTERNS;
    if (has_all) (void)wf_names_add(&opcodes, wf_mnemonic(&unit));
  }
  for (size_t i = 0; has_all && i < opcodes.count; i++) wf_buffer_printf(&patterns, "%s,", opcodes.items[i]);
  wf_names_free(&opcodes);
  return patterns;
}

void wf_look_up_extents(const wf_answers *answers, const wf_cases *list, wf_answer_extent *out) {
  wf_map extents = {0}, gpus = {0};
  search state = {&answers->parts, is_looked_up, note_extent, .context = &extents};
  for (const wf_case *each = list->cases; each < list->cases + list->count; each++) {
    *wf_map_at(&extents, wf_case_key(each)) = 1 + wf_map_get(&answers->right, wf_case_key(each));
    if (each->machine->known) (void)wf_map_add(&gpus, (uintptr_t)each->machine->target.gpu);
    state.wants_fields |= each->verb == WF_ENC;
  }
  wf_buffer patterns = answers->parts.count ? patterns_for(list) : (wf_buffer){0};
  search_gpus(&state, &gpus, &(wf_filter){.only = patterns.data});
  for (size_t i = 0; i < list->count; i++)
    out[i] = (wf_answer_extent)(wf_map_get(&extents, wf_case_key(&list->cases[i])) - 1);
  wf_buffer_free(&patterns);
  wf_map_free(&extents), wf_map_free(&gpus);
}

// ---- Lost answers ----

typedef struct {
  const wf_answers *before, *now;
  wf_case_sink sink;
} loss;

static bool has_other_list(const wf_part *before, const wf_part *now) {
  return now->is_whole && now->digest != before->digest;
}

// A partial answer is not lost if it is wrong, or was wrong in the baseline: the case's row decides then.
static bool is_lost(void *context, const wf_case *one, const wf_part *before, uint32_t index) {
  const loss *loss = context;
  const wf_part *now = wf_parts_find(&loss->now->parts, before);
  if (!now || has_other_list(before, now)) return false;
  wf_answer_extent extent = wf_extent_at(&now->by_verb[one->verb], index);
  if (!wf_has_lost(wf_extent_at(&before->by_verb[one->verb], index), extent)) return false;
  uint64_t key = wf_case_key(one);
  const wf_answer_row *accepted = wf_rows_find(&loss->before->wrong, key);
  bool may_be_wrong = extent == WF_PARTLY_ANSWERED || (wf_is_kernel_case(one) && extent == WF_FULLY_ANSWERED);
  return !may_be_wrong || (!wf_rows_find(&loss->now->wrong, key) && (!accepted || wf_is_lost(accepted)));
}

static void send_lost(void *context, const wf_case *one, const wf_part *before, uint32_t index) {
  const loss *loss = context;
  bool is_answered =
      wf_extent_at(&wf_parts_find(&loss->now->parts, before)->by_verb[one->verb], index) > WF_NOT_ANSWERED;
  const wf_answer none = {.status = WF_STATUS_UNSUPPORTED},
                  less = {.status = WF_STATUS_UNRECORDED,
                          .text = wf_span_of("in part: the answer has less than the baseline's had")};
  loss->sink.take(loss->sink.context, one, is_answered ? &less : &none);
}

// Each stretch of one list is held against each that overlaps it in the other.
static bool has_lost_any(const wf_extents *before, const wf_extents *now) {
  for (size_t i = 0, k = 0; i < before->count && k < now->count;) {
    const wf_stretch *first = &before->items[i], *second = &now->items[k];
    if (wf_has_lost(first->extent, second->extent)) return true;
    i += first->end <= second->end, k += second->end <= first->end;
  }
  return false;
}

wf_unmatched wf_find_lost_answers(const wf_answers *before, const wf_answers *now, wf_case_sink sink) {
  wf_unmatched unmatched = {0};
  wf_map gpus = {0};
  bool is_at_full_depth = false;
  search state = {&before->parts, is_lost, send_lost, .context = &(loss){before, now, sink}};
  for (const wf_part *part = now->parts.items; part < now->parts.items + now->parts.count; part++) {
    const wf_part *earlier = wf_parts_find(&before->parts, part);
    unmatched.other_parts += earlier && has_other_list(earlier, part);
    for (wf_verb verb = WF_DIS; earlier && verb < WF_VERB_COUNT; verb++) {
      const wf_extents *first = &earlier->by_verb[verb], *second = &part->by_verb[verb];
      if (has_other_list(earlier, part) || !part->machine->known) {
        if (wf_has_lost(wf_greatest_extent(first), wf_greatest_extent(second))) unmatched.mute = part;
      } else if (has_lost_any(first, second)) {
        (void)wf_map_add(&gpus, (uintptr_t)part->machine->target.gpu);
        state.wants_fields |= verb == WF_ENC;
        is_at_full_depth |= part->depth == WF_FULL;
      }
    }
  }
  search_gpus(&state, &gpus, is_at_full_depth ? &(wf_filter){0} : NULL);
  wf_map_free(&gpus);
  return unmatched;
}

// ---- Passes ----

static bool covers(const wf_pass *pass, const wf_case *one, wf_depth depth) {
  return pass->depths > depth && !strcmp(wf_gpu_name(pass->machine), wf_gpu_name(one->machine)) &&
         (pass->machine == one->machine || !one->machine->known || !pass->machine->known ||
          wf_mode_name(pass->machine) == wf_mode_name(one->machine)) &&
         wf_filter_passes(&pass->filter, one);
}

bool wf_was_swept(const wf_answers *answers, const wf_case *one, wf_depth depth) {
  wf_map seen = {0}, counts = {0}; // the shards that cover the case, and how many those are of each number
  bool is_whole = false;
  for (const wf_pass *pass = answers->passes; !is_whole && pass < answers->passes + answers->pass_count;
       pass++)
    if (covers(pass, one, depth) && wf_map_add(&seen, (uint64_t)pass->shards << 32 | pass->shard))
      is_whole = ++*wf_map_at(&counts, pass->shards) == pass->shards;
  wf_map_free(&seen), wf_map_free(&counts);
  return is_whole;
}
