#include "triage/describe/reducer.h"

#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/cases/statement.h"
#include "triage/describe/draft.h"
#include "triage/shrink/unsteady.h"

#define HURRIED_SECONDS 0.5
#define MOST_AT_ONCE 512 // cases that are shrunk together
#define MOST_ATTEMPTS 3  // to find a signature that covers the case itself, and not only what it shrinks to
#define MOST_VARIETY \
  32 // signatures of one field and way of being wrong, before the next takes in all the rest
#define MOST_UNSHRUNK 20 // findings that are made of cases as they are, when the run stops
#define LEAST_PORTION 16 // eight times as many for a slow assembler
#define LARGEST_PORTION 1024
#define MOST_WAITING (1 << 20)
#define NO_CASE SIZE_MAX

// One difference of one case.
typedef struct {
  wf_trial trial;
  const wf_difference *difference;
  size_t index; // in the batch; NO_CASE for one of the backlog
  const wf_signature *stored;
  unsigned attempts;
  bool is_settled;
} suspect;

typedef struct {
  wf_reducer *reducer;
  const wf_batch *batch; // NULL for the backlog
  suspect *suspects;
  size_t count;
  wf_arena arena;
  bool is_postponed;
} reduction;

// ---- Findings ----

static wf_finding *keep(wf_reducer *reducer, wf_finding next, const wf_signature *signature) {
  const wf_finding *before = wf_findings_find(reducer->known.findings, next.signature);
  bool is_new = !before || before->standing == WF_FIXED;
  wf_finding *kept = wf_findings_add(reducer->known.findings, next);
  if (*signature->state) wf_known_add(&reducer->known, signature, kept);
  if (is_new && reducer->listener.take) reducer->listener.take(reducer->listener.context, kept);
  return kept;
}

static wf_finding *keep_reach(wf_reducer *reducer, const wf_judge *judge, const wf_trial *example,
                              wf_reach reach) {
  wf_finding *kept = keep(
      reducer, wf_draft_finding(judge, example, &reach, reducer->like, &reducer->recorded), &reach.signature);
  wf_reach_free(&reach);
  return kept;
}

static void settle(reduction *of, suspect *one, wf_finding *finding) {
  one->is_settled = true;
  if (finding && one->index != NO_CASE && of->batch->count_case)
    of->batch->count_case(of->batch->context, one->index, finding);
}

// A fault that follows no rule that trials can find would give a signature for each of its cases. Those that
// hold for one opcode are counted by site, and the others together.
static uint64_t *variety_of(wf_reducer *reducer, const wf_properties *of, const wf_symptom *symptom,
                            bool by_site) {
  uint64_t key = wf_hash_text(of->state, wf_symptom_key(of->one.verb, symptom));
  return wf_map_at(&reducer->variety,
                   by_site ? wf_hash_text(of->form, wf_hash_text(of->opcode, key))
                           : wf_hash_text(symptom->wrong == WF_WRONG_VALUE ? "" : of->format, key));
}

static bool has_too_many_ways(wf_reducer *reducer, const wf_properties *of, const wf_symptom *symptom) {
  bool has_particulars = symptom->wrong != WF_AS_VERDICT_SAYS;
  return *variety_of(reducer, of, symptom, true) >= MOST_VARIETY ||
         (has_particulars && *variety_of(reducer, of, symptom, false) >= MOST_VARIETY);
}

static wf_finding *keep_as_it_is(wf_reducer *reducer, const wf_judge *judge, const wf_trial *trial,
                                 wf_symptom symptom, bool by_site) {
  symptom.varies |= ++*variety_of(reducer, &trial->properties, &symptom, by_site) > MOST_VARIETY;
  return keep_reach(reducer, judge, trial, wf_reach_of_one(trial, &symptom, &reducer->trials.scratch));
}

// For a fault that does not repeat alone. Its case is not the cause, so the signature has no conditions.
static wf_reach reach_of_no_case(const wf_trial *trial, const wf_difference *difference) {
  char room[WF_LONGEST_SITE];
  wf_reach reach = {
      .signature = {trial->properties.one.verb, wf_symptom_of(difference), "", NULL, 0, WF_ANY_SCOPE}};
  reach.signature.symptom.varies = difference->wrong > WF_BREAKS_LAW;
  (void)wf_names_add(&reach.sites, wf_site_name(&trial->properties, room));
  return reach;
}

static wf_finding *keep_unsteady(reduction *of, const suspect *one) {
  wf_reducer *reducer = of->reducer;
  if (one->difference->kind ==
      WF_VERDICT_HANG) { // a subject that was only slow gets its full time from now on
    bool was_hurried = one->index == NO_CASE || reducer->judge->limits.timeout > 0;
    reducer->hurries = false;
    if (was_hurried) return NULL;
  }
  wf_reach reach = reach_of_no_case(&one->trial, one->difference);
  wf_finding next =
      wf_draft_finding(&reducer->trial_judge, &one->trial, &reach, reducer->like, &reducer->recorded);
  const wf_finding *before = wf_findings_find(reducer->known.findings, next.signature);
  const char *earlier =
      (before && before->standing != WF_FIXED) || one->index == NO_CASE
          ? NULL
          : wf_find_earlier(&reducer->trials, of->batch->cases, one->index, one->difference->kind);
  next.repeat = earlier ? WF_NEEDS_EARLIER : WF_FLAKY;
  next.earlier = earlier ? earlier : "";
  wf_finding *kept = keep(reducer, next, &reach.signature);
  wf_reach_free(&reach);
  return kept;
}

// The core cannot read a statement in a dialect, so it can neither shrink it nor name its conditions. The
// bytes that it gives say where it belongs.
static void keep_own_statement(reduction *of, const wf_trial *asked, size_t index) {
  const wf_judgement *judgement = asked->judgement;
  wf_trial trial = *asked;
  if (wf_has_instruction(&judgement->answer))
    trial.properties = wf_properties_of(
        &(wf_case){WF_DIS, asked->properties.one.machine, judgement->answer.bytes}, &of->arena);
  trial.properties.one = asked->properties.one;
  wf_reach reach = reach_of_no_case(&trial, judgement->differences.items);
  reach.signature.symptom.varies = false;
  if (*trial.properties.format && judgement->verdict > WF_VERDICT_HANG)
    reach.signature.scope = trial.properties.format;
  settle(of, &(suspect){.index = index}, keep_reach(of->reducer, of->reducer->judge, &trial, reach));
}

wf_finding *wf_reduce_harness_death(wf_reducer *reducer, const wf_case *one, const wf_judgement *judgement,
                                    wf_span report) {
  // The core must not read the case here, since it is the core that dies of it.
  wf_trial trial = {{.one = *one, .state = "", .opcode = "(unknown)", .form = "-", .format = ""}, judgement};
  wf_reach reach = {
      .signature = {one->verb, wf_symptom_of(judgement->differences.items), "", NULL, 0, "the harness"}};
  wf_finding next = wf_draft_finding(reducer->judge, &trial, &reach, reducer->like, &reducer->recorded);
  char *title =
      wf_text("wavefuzz's own ISA code %s%s%s", judgement->verdict == WF_VERDICT_HANG ? "hangs" : "crashes",
              *judgement->differences.items->text ? " " : "", judgement->differences.items->text);
  next.title = wf_intern(wf_span_of(title));
  next.report = wf_intern(report);
  free(title);
  return keep(reducer, next, &reach.signature);
}

// ---- Neighbours ----

static void add_neighbour(void *context, const wf_case *one, const wf_answer *expected) {
  wf_reducer *reducer = context;
  (void)expected;
  if (reducer->neighbours.list.count < MOST_WAITING) wf_cases_add(&reducer->neighbours.list, *one);
}

static void note_failure(void *context, const wf_trial *trial) {
  wf_reducer *reducer = context;
  if (reducer->searches) WF_PUSH(reducer->failures, reducer->failure_count, *trial);
}

// Trials that are wrong in a way that no finding has yet are neighbours too.
static void pass_on_failures(wf_reducer *reducer) {
  for (const wf_trial *each = reducer->failures; each < reducer->failures + reducer->failure_count; each++) {
    const wf_differences *all = &each->judgement->differences;
    size_t explained = 0;
    while (explained < all->count &&
           wf_explaining(&reducer->known, &each->properties, &all->items[explained]))
      explained++;
    wf_case one = each->judgement->text_is_right
                      ? wf_reverse_case(&each->properties.one, &each->judgement->answer)
                      : each->properties.one;
    if (explained < all->count) add_neighbour(reducer, &one, NULL);
  }
  free(reducer->failures);
  reducer->failures = NULL, reducer->failure_count = 0;
}

// ---- From a shrunk case to its finding ----

// Returns NULL if the case does not repeat, or the run stops.
static wf_finding *spread(wf_reducer *reducer, const wf_example_case *example, const wf_signature *stored) {
  const wf_properties *own = &example->trial.properties;
  wf_spread_options options = {
      stored ? NULL
             : wf_known_in_other_mode(&reducer->known, own, wf_shown(&example->symptom, &example->trial)),
      stored ? stored->symptom.varies : has_too_many_ways(reducer, own, &example->symptom),
      {reducer->searches ? add_neighbour : NULL, reducer},
      reducer->machines,
      reducer->machine_count};
  if (!options.like && !wf_repeats_alone(&reducer->trials, &own->one, example->symptom.kind)) return NULL;
  if (!example->has_recipe) {
    wf_symptom symptom = example->symptom;
    symptom.varies = options.varies;
    return keep_as_it_is(reducer, &reducer->trial_judge, &example->trial, symptom, true);
  }
  wf_arena others = reducer->trials.scratch; // of the cases that were shrunk with this one
  reducer->trials.scratch = (wf_arena){0};
  wf_reach reach = wf_spread(&reducer->trials, example, &options);
  wf_finding *kept = NULL;
  if (!options.like)
    ++*variety_of(reducer, own, &example->symptom, !strcmp(reach.signature.scope, own->opcode));
  if (wf_is_stopping())
    wf_reach_free(&reach);
  else
    kept = keep_reach(reducer, &reducer->trial_judge, &example->trial, reach);
  pass_on_failures(reducer);
  wf_arena_free(&reducer->trials.scratch);
  reducer->trials.scratch = others;
  return kept;
}

static wf_example_case example_of(const suspect *one) {
  return (wf_example_case){.trial = one->trial, .symptom = wf_symptom_of(one->difference)};
}

static bool settle_if_known(reduction *of, suspect *one) {
  wf_finding *finding =
      one->is_settled ? NULL : wf_explaining(&of->reducer->known, &one->trial.properties, one->difference);
  if (finding) settle(of, one, finding);
  return one->is_settled;
}

static bool postpone_if_like_known(reduction *of, suspect *one) {
  wf_reducer *reducer = of->reducer;
  const wf_properties *own = &one->trial.properties;
  wf_cases *waiting = &reducer->postponed.list;
  if (!reducer->postpones || one->index == NO_CASE || one->difference->kind <= WF_VERDICT_HANG ||
      waiting->count >= MOST_WAITING ||
      !(wf_resembles_known(&reducer->known, own, one->difference) ||
        (reducer->all_are_new && wf_has_like_misreading(&reducer->known, own->one.verb, one->difference))))
    return false;
  if (!waiting->count || wf_case_hash(&waiting->cases[waiting->count - 1]) != wf_case_hash(&own->one))
    wf_cases_add(waiting, own->one);
  return one->is_settled = true;
}

static wf_known_match acquaintance_of(const wf_reducer *reducer, const suspect *one,
                                      const wf_example_case *shrunk, wf_finding **finding) {
  return wf_match_known(&reducer->known, &one->trial.properties, &shrunk->trial.properties,
                        wf_shown(&shrunk->symptom, &shrunk->trial), finding);
}

// Returns whether that gave a new signature.
static bool conclude(reduction *of, suspect *one, const wf_example_case *shrunk) {
  wf_reducer *reducer = of->reducer;
  wf_finding *finding = NULL;
  if (settle_if_known(of, one) || wf_is_stopping() || postpone_if_like_known(of, one)) return false;
  bool is_new = shrunk->trial.judgement && !acquaintance_of(reducer, one, shrunk, &finding);
  if (is_new) finding = spread(reducer, shrunk, NULL);
  if (wf_is_stopping()) return false;
  if (!finding)
    settle(of, one, keep_unsteady(of, one));
  else if (!settle_if_known(of, one) && (++one->attempts >= MOST_ATTEMPTS ||
                                         acquaintance_of(reducer, one, shrunk, &finding) != WF_OTHER_FAULT))
    settle(of, one, finding);
  return is_new;
}

static wf_known_match look_up(void *context, const wf_properties *original, const wf_properties *trial,
                              const wf_difference *shown) {
  return wf_match_known(context, original, trial, shown, &(wf_finding *){NULL});
}

// Cases of one key are likely to have one signature.
static uint64_t key_of(const suspect *one) {
  const wf_properties *own = &one->trial.properties;
  wf_symptom symptom = wf_symptom_of(one->difference);
  return wf_hash_text(own->state, wf_symptom_key(own->one.verb, &symptom));
}

// Takes up to `quota` cases of each key among those of one kind. Returns how many there were, and in `news`
// how many gave new signatures.
static size_t reduce_some(reduction *of, size_t quota, size_t *news) {
  wf_reducer *reducer = of->reducer;
  suspect *chosen[MOST_AT_ONCE];
  wf_example_case *examples = NULL;
  wf_map taken = {0};
  size_t count = 0;
  for (suspect *each = of->suspects; each < of->suspects + of->count && count < MOST_AT_ONCE; each++) {
    if (each->is_settled || (count && each->difference->kind != chosen[0]->difference->kind) ||
        wf_map_get(&taken, key_of(each)) >= (each->difference->kind <= WF_VERDICT_HANG ? 1 : quota) ||
        settle_if_known(of, each) || postpone_if_like_known(of, each))
      continue;
    if (count && each->trial.judgement->text_is_right != chosen[0]->trial.judgement->text_is_right) continue;
    ++*wf_map_at(&taken, key_of(each));
    reducer->trials.asks_fatal |= wf_is_known_fatal(&reducer->known, &each->trial.properties);
    chosen[count] = each;
    WF_PUSH(examples, count, example_of(each));
  }
  wf_shrink(&reducer->trials, (wf_known_faults){look_up, &reducer->known}, examples, count);
  pass_on_failures(reducer);
  for (size_t i = 0; i < count; i++) *news += conclude(of, chosen[i], &examples[i]);
  reducer->trials.asks_fatal = false;
  wf_arena_free(&reducer->trials.scratch);
  wf_map_free(&taken);
  free(examples);
  return count;
}

// Its case was shrunk when it was stored, and shrinking it again could lead to another fault.
static void reduce_stored(reduction *of, suspect *one) {
  wf_reducer *reducer = of->reducer;
  wf_example_case example = example_of(one);
  wf_case made;
  example.has_recipe = wf_recipe_for(one->stored, &one->trial.properties, &of->arena, &example.recipe) &&
                       wf_make_input(&example.recipe, &of->arena, &made) &&
                       wf_span_equal(made.input, one->trial.properties.one.input);
  for (size_t i = 0; i < one->stored->count; i++)
    example.has_recipe &= !wf_span_starts(wf_span_of(one->stored->conditions[i].name), WF_WHOLE_TEXT " ");
  wf_finding *finding = spread(reducer, &example, one->stored);
  if (finding) settle(of, one, finding);
}

// What is left when the run stops is not lost: a new kind of wrong answer becomes a finding as it is.
static void settle_the_rest(reduction *of) {
  wf_reducer *reducer = of->reducer;
  size_t unshrunk = 0;
  for (suspect *each = of->suspects; each < of->suspects + of->count; each++) {
    if (settle_if_known(of, each)) continue;
    bool is_hurried_hang = each->difference->kind == WF_VERDICT_HANG && reducer->judge->limits.timeout > 0;
    if (each->index == NO_CASE && !of->is_postponed) continue; // no case of the run has shown it
    if (each->index == NO_CASE || is_hurried_hang ||
        wf_resembles_known(&reducer->known, &each->trial.properties, each->difference) ||
        unshrunk++ >= MOST_UNSHRUNK)
      reducer->untriaged++;
    else
      settle(of, each,
             keep_as_it_is(reducer, reducer->judge, &each->trial, wf_symptom_of(each->difference), true));
  }
}

static void reduce_suspects(reduction *of) {
  wf_reducer *reducer = of->reducer;
  for (suspect *each = of->suspects; each < of->suspects + of->count; each++)
    if (each->stored && !wf_is_stopping()) reduce_stored(of, each);
  for (size_t quota = 1, taken = 1; taken && !wf_is_stopping();) {
    size_t news = 0;
    taken = reduce_some(of, quota, &news);
    quota = 2 * news > taken ? 1 : quota < MOST_AT_ONCE ? 4 * quota : quota;
  }
  settle_the_rest(of);
  pass_on_failures(reducer);
  bool has_hung = false;
  for (size_t i = 0; i < reducer->known.fatal_count; i++)
    has_hung |= reducer->known.items[reducer->known.fatal[i]].signature.symptom.kind == WF_VERDICT_HANG;
  bool hurries = reducer->hurries && has_hung && reducer->judge->subject->timeout > HURRIED_SECONDS;
  reducer->judge->limits.timeout = hurries ? HURRIED_SECONDS : 0;
  free(of->suspects);
  wf_arena_free(&of->arena);
  wf_trials_release(&reducer->trials, false);
}

// ---- Suspects ----

static void add_suspects(reduction *of, const wf_trial *trial, size_t index, const wf_signature *stored) {
  const wf_differences *all = &trial->judgement->differences;
  for (const wf_difference *each = all->items; each < all->items + all->count; each++) {
    suspect next = {*trial, each,
                    index,  stored && wf_signature_fits(stored, &trial->properties, each) ? stored : NULL,
                    0,      false};
    if (next.stored || !(settle_if_known(of, &next) || postpone_if_like_known(of, &next)))
      WF_PUSH(of->suspects, of->count, next);
  }
}

static bool is_explained(const wf_known *known, const wf_trial *trial) {
  const wf_differences *all = &trial->judgement->differences;
  for (size_t i = 0; i < all->count; i++)
    if (!wf_explaining(known, &trial->properties, &all->items[i])) return false;
  return true;
}

// Right text that does not assemble is a fault of the assembler, which a search also meets as a case of
// `asm`. A replay takes it for that only if it is a known one, and otherwise gives the case its own kind.
static void blame_assembler(reduction *of) {
  wf_reducer *reducer = of->reducer;
  size_t count = of->count, used = 0;
  wf_trial *texts = wf_allocate(count, sizeof *texts);
  size_t *owners = wf_allocate(count, sizeof *owners);
  for (size_t i = 0; i < count; i++) {
    const wf_trial *own = &of->suspects[i].trial;
    if (!own->judgement->text_is_right || of->suspects[i].stored || own->properties.one.machine->ahead)
      continue;
    wf_case back = wf_reverse_case(&own->properties.one, &own->judgement->answer);
    texts[used].properties = wf_properties_of(&back, &of->arena);
    owners[used++] = i;
  }
  if (reducer->searches || reducer->known.count)
    wf_try_all(&reducer->trials, &(wf_symptom){.kind = WF_VERDICT_CRASH, .wrong = WF_DIES}, texts, used);
  for (size_t i = 0; i < used && texts[i].judgement; i++) {
    if (!texts[i].judgement->is_finding || !(reducer->searches || is_explained(&reducer->known, &texts[i])))
      continue;
    of->suspects[owners[i]].is_settled = true;
    add_suspects(of, &texts[i], of->suspects[owners[i]].index, NULL);
  }
  free(owners);
  free(texts);
}

// Trials need a subject and a reference that answer any case. The core stands in for a recording that it
// agrees with.
static bool can_be_tried(wf_reducer *reducer, const wf_trial *trial, wf_arena *arena) {
  const wf_judge *judge = reducer->judge;
  const wf_case *one = &trial->properties.one;
  if (judge->subject->kind == WF_SUBJECT_STORED) return false;
  if (trial->judgement->differences.items->wrong == WF_BREAKS_LAW)
    return judge->subject->kind == WF_SUBJECT_CORE;
  if (judge->reference->kind != WF_SUBJECT_STORED) return true;
  if (judge->subject->kind == WF_SUBJECT_CORE) return false;
  wf_answer own = wf_core_answer(one, arena);
  const wf_answer *stored = &trial->judgement->expected;
  return trial->judgement->verdict <= WF_VERDICT_HANG ||
         (own.status == stored->status && wf_span_equal(own.bytes, stored->bytes) &&
          (one->verb != WF_DIS || !wf_has_instruction(&own) || wf_same_words(own.text, stored->text)));
}

static void prepare_trials(wf_reducer *reducer) {
  const wf_judge *judge = reducer->judge;
  wf_judge *own = &reducer->trial_judge;
  wf_subject *reference = judge->reference->kind == WF_SUBJECT_STORED ? reducer->core : judge->reference;
  if (own->reference && own->reference->kind != reference->kind) wf_trials_release(&reducer->trials, true);
  *own = *judge;
  own->reference = reference;
  own->checks_laws = judge->subject->kind == WF_SUBJECT_CORE;
}

void wf_reduce(wf_reducer *reducer, const wf_batch *batch) {
  reduction state = {.reducer = reducer, .batch = batch};
  prepare_trials(reducer);
  for (size_t i = batch->first; i < batch->count; i++) {
    if (!batch->judgements[i].is_finding) continue;
    wf_trial trial = {wf_properties_of(&batch->cases[i], &state.arena), &batch->judgements[i]};
    size_t first = state.count;
    if (trial.judgement->in_dialect && batch->cases[i].verb == WF_ASM) {
      keep_own_statement(&state, &trial, i);
      continue;
    }
    add_suspects(&state, &trial, i, batch->stored ? batch->stored[i] : NULL);
    if (first == state.count || can_be_tried(reducer, &trial, &state.arena)) continue;
    for (suspect *each = state.suspects + first; each < state.suspects + state.count; each++) {
      wf_symptom symptom = wf_symptom_of(each->difference);
      symptom.varies = each->stored && each->stored->symptom.varies;
      settle(&state, each, keep_as_it_is(reducer, reducer->judge, &trial, symptom, each->stored));
    }
    state.count = first;
  }
  blame_assembler(&state);
  reduce_suspects(&state);
}

bool wf_reduce_backlog(wf_reducer *reducer) {
  reduction state = {.reducer = reducer, .is_postponed = wf_queue_length(&reducer->postponed)};
  wf_case_queue *queue = state.is_postponed ? &reducer->postponed : &reducer->neighbours;
  size_t left = wf_queue_length(queue), known = reducer->known.count,
         most = reducer->portion * (reducer->judge->subject->slow_assembler ? 8U : 1U),
         count = left < most ? left : most;
  if (!count || wf_is_stopping()) return false;
  wf_trial *trials = wf_allocate(count, sizeof *trials);
  prepare_trials(reducer);
  for (size_t i = 0; i < count; i++) {
    wf_case one = queue->list.cases[queue->next++];
    one.input = wf_arena_copy(&state.arena, one.input);
    trials[i].properties = wf_properties_of(&one, &state.arena);
  }
  if (count == left) wf_cases_free(&queue->list), queue->next = 0;
  reducer->trials.on_failure = NULL;
  wf_try_all(&reducer->trials, &(wf_symptom){.kind = WF_VERDICT_MEANING}, trials, count);
  reducer->trials.on_failure = note_failure;
  for (size_t i = 0; i < count; i++) add_suspects(&state, &trials[i], NO_CASE, NULL);
  blame_assembler(&state);
  reduce_suspects(&state);
  if (reducer->known.count > known + 1 && reducer->portion > LEAST_PORTION) reducer->portion /= 2;
  if (reducer->known.count <= known + 1 && reducer->portion < LARGEST_PORTION) reducer->portion *= 2;
  free(trials);
  return true;
}

static bool is_fatal(void *context, const wf_properties *of) {
  return wf_is_known_fatal(&((wf_reducer *)context)->known, of);
}

void wf_reducer_start(wf_reducer *reducer, wf_judge *judge, const wf_filter *filter, wf_findings *findings) {
  *reducer = (wf_reducer){.judge = judge,
                          .like = "",
                          .portion = LEAST_PORTION,
                          .known.findings = findings,
                          .trials = {.judge = &reducer->trial_judge, filter, is_fatal, note_failure, reducer},
                          .core = wf_open_builtin()};
}

void wf_reducer_free(wf_reducer *reducer) {
  wf_subject_close(reducer->core);
  if (reducer->recorded) wf_subject_close(reducer->recorded);
  wf_trials_release(&reducer->trials, true);
  wf_known_free(&reducer->known);
  wf_map_free(&reducer->variety);
  wf_cases_free(&reducer->postponed.list);
  wf_cases_free(&reducer->neighbours.list);
}
