#include "triage/describe/describer.h"

#include <stdlib.h>

#include "oracles/base/process.h"
#include "triage/describe/draft.h"
#include "triage/describe/kernels.h"
#include "triage/describe/title.h"
#include "triage/shrink/kernels.h"
#include "triage/shrink/unsteady.h"

#define MOST_SIGNATURES 32 // of one bucket: a fault that follows no rule would give one for each of its cases
#define OVERDRAFT 100000   // of the budget, in cases, to finish the finding in hand
#define MOST_AT_ONCE 256   // cases of one bucket that are shrunk together

// One difference of one row.
typedef struct {
  size_t row, difference;
  const wf_answer_row *decoding; // as in wf_meeting
} waiting_item;

// The differences of one bucket, impact and standing, in the order in which they were met.
typedef struct wf_waiting {
  waiting_item *items;
  size_t count, next; // those before `next` have their findings
  wf_impact impact;
  bool is_similar; // it gets one turn, since the baseline has its like and the run passes
  size_t turns, signatures;
  size_t at_once;  // how many are shrunk in its next turn
  wf_cases before; // the first, as in wf_meeting; and then that one's own case
} queue;

// An item whose turn it is.
typedef struct {
  queue *queue;
  waiting_item item;
  const char *against;
  wf_trial trial;
  const wf_difference *difference;
  bool is_taken;
} suspect;

static bool is_fatal(void *known, const wf_properties *one) { return wf_is_known_fatal(known, one); }

void wf_describer_start(wf_describer *describer, const wf_judge *judge, const wf_filter *filter,
                        wf_results *results) {
  *describer =
      (wf_describer){judge, results, .known.findings = &results->findings,
                     .trials = {&describer->trial_judge, filter, is_fatal, .context = &describer->known},
                     .core = wf_open_builtin()};
}

// ---- Waiting ----

static queue *queue_for(wf_describer *describer, const wf_answer_row *row, size_t difference,
                        wf_meeting meeting) {
  const wf_label *label = &row->labels[difference];
  queue next = {.impact = row->judgement.differences.items[difference].impact,
                .is_similar = label->standing == WF_SIMILAR,
                .at_once = 1};
  uint64_t *number = wf_map_at(&describer->queue_numbers, label->bucket + 2U * next.impact + next.is_similar);
  if (*number) return &describer->queues[*number - 1];
  for (size_t i = meeting.earlier_count > WF_BATCH ? meeting.earlier_count - WF_BATCH : 0;
       i < meeting.earlier_count; i++)
    wf_cases_add(&next.before, meeting.earlier[i]);
  wf_cases_add(&next.before, meeting.decoding ? meeting.decoding->one : row->one);
  WF_PUSH(describer->queues, describer->queue_count, next);
  *number = describer->queue_count;
  return &describer->queues[*number - 1];
}

static const wf_answer_row *keep_decoding(const wf_answer_row *decoding, wf_arena *arena) {
  wf_answer_row *copy = wf_arena_aligned(arena, sizeof *copy);
  *copy = *decoding;
  copy->one.input = wf_arena_copy(arena, decoding->one.input);
  copy->judgement = wf_copy_judgement(&decoding->judgement, arena);
  return copy;
}

void wf_describer_add(wf_describer *describer, const wf_answer_row *row, wf_meeting meeting) {
  waiting_item next = {.row = (size_t)(row - describer->results->answers.wrong.items)};
  for (; next.difference < row->judgement.differences.count && !wf_is_lost(row); next.difference++) {
    const wf_label *label = &row->labels[next.difference];
    // Renamings need no shrinking, and all of them become the one finding of their bucket.
    bool is_renaming = row->judgement.differences.items[next.difference].kind == WF_VERDICT_RENAMED;
    if (*label->finding || label->standing == WF_KNOWN || is_renaming) continue;
    if (meeting.decoding && !next.decoding)
      next.decoding = keep_decoding(meeting.decoding, &describer->arena);
    queue *to = queue_for(describer, row, next.difference, meeting);
    WF_PUSH(to->items, to->count, next);
  }
}

// ---- Findings ----

static wf_answer_row *row_of(const wf_describer *describer, waiting_item item) {
  return &describer->results->answers.wrong.items[item.row];
}

static bool has_finding(const wf_describer *describer, waiting_item item) {
  return *row_of(describer, item)->labels[item.difference].finding;
}

static void settle(wf_describer *describer, waiting_item item, wf_finding *finding) {
  wf_answer_row *row = row_of(describer, item);
  wf_add_to_finding(describer->results, &row->labels[item.difference], &row->one, finding);
}

// The example becomes a row, so that a baseline accepts it with the others.
static void keep_example(wf_describer *describer, const wf_finding *finding, const wf_trial *example) {
  wf_rows *rows = &describer->results->answers.wrong;
  if (wf_rows_find(rows, wf_case_key(&example->properties.one))) return;
  wf_answer_row *row =
      wf_rows_add(rows, &(wf_answer_row){example->properties.one, *example->judgement,
                                         .against = finding->setting.against, .is_trial = true});
  for (size_t i = 0; i < row->judgement.differences.count; i++)
    row->labels[i].finding = wf_intern(wf_span_of(finding->id));
}

static void locate(wf_describer *describer, wf_finding *finding) {
  wf_judge judge = *describer->judge;
  if (judge.reference->kind == WF_SUBJECT_STORED) judge.reference = describer->core;
  if (!*finding->report)
    finding->location = wf_locate(&describer->locator, &judge, &finding->example, finding->kind);
}

// Crashes come first, since a stack costs one question.
void wf_locate_other_findings(wf_describer *describer) {
  const wf_findings *store = &describer->results->findings;
  for (int takes_crashes = 1; takes_crashes >= 0; takes_crashes--)
    for (wf_finding *each = store->findings; each < store->findings + store->count; each++) {
      bool is_own =
          each->standing != WF_FIXED && !strcmp(each->setting.subject, describer->results->setting.subject);
      if (wf_is_stopping()) return;
      if (is_own && !each->location.count && (each->kind == WF_VERDICT_CRASH) == takes_crashes)
        locate(describer, each);
    }
}

// A finding that an earlier run has given this signature keeps its id.
static wf_finding *keep(wf_describer *describer, wf_finding next, const wf_trial *example) {
  wf_findings *store = &describer->results->findings;
  const wf_finding *before = wf_findings_find(store, next.signature);
  bool is_new = !before || before->standing == WF_FIXED;
  if (before) memcpy(next.id, before->id, sizeof next.id);
  keep_example(describer, &next, example);
  locate(describer, &next);
  wf_finding *kept = wf_findings_add(store, next);
  wf_known_add(&describer->known, kept);
  if (is_new && describer->listener.take) describer->listener.take(describer->listener.context, kept);
  return kept;
}

static bool needs_other_mode(wf_describer *describer, const wf_trial *example, const wf_symptom *symptom) {
  const wf_case *one = &example->properties.one;
  const wf_machine *usual = wf_in_default_mode(&describer->results->setting, one->machine);
  if (usual == one->machine) return false;
  wf_trials *trials = &describer->trials;
  wf_case same = {one->verb, usual, one->input};
  char text[WF_MAX_TEXT];
  wf_unit unit;
  if (one->verb == WF_ASM && wf_case_unit(&same, &unit) > WF_ILLEGAL &&
      wf_decode_on(usual, example->judgement->expected.bytes, &unit) == WF_VALID)
    same.input = (wf_span){text, wf_print(&unit, text)}; // that mode spells it in another way
  wf_trial moved = {wf_properties_of(&same, &trials->scratch), NULL};
  wf_try_all(trials, symptom, &moved, 1);
  return !moved.judgement->is_finding && moved.judgement->verdict != WF_VERDICT_UNSUPPORTED &&
         moved.judgement->verdict != WF_VERDICT_UNRECORDED;
}

// Frees the reach. A fault that does not follow from its case gets no further questions.
static wf_finding draft(wf_describer *describer, const char *against, const wf_trial *example,
                        wf_reach reach) {
  wf_setting setting = describer->results->setting;
  wf_answer back = {.status = WF_STATUS_UNRECORDED};
  wf_arena arena = {0};
  wf_case question;
  bool is_steady = *reach.signature.state;
  setting.against = against;
  if (is_steady && wf_question_back(&example->properties.one, &example->judgement->answer,
                                    &example->judgement->expected, &question))
    back = wf_ask_in_trial(&describer->trials, &question, &arena);
  wf_finding finding = wf_draft_finding(setting, example, &reach, &back);
  finding.needs_other_mode = is_steady && needs_other_mode(describer, example, &reach.signature.symptom);
  wf_reach_free(&reach);
  wf_arena_free(&arena);
  return finding;
}

// For a fault that does not follow from what the core makes of its case. The signature has no conditions.
static wf_reach reach_of_no_case(const wf_trial *trial, const wf_difference *difference, const char *scope) {
  char room[WF_LONGEST_SITE_NAME];
  wf_reach reach = {.signature = {trial->properties.one.verb, wf_symptom_of(difference), "", NULL, 0, scope}};
  (void)wf_names_add(&reach.sites, wf_site_name(&trial->properties, room));
  return reach;
}

// For a wrong answer that does not repeat when its case is asked alone.
static wf_finding *keep_unsteady(wf_describer *describer, const suspect *one) {
  const wf_cases *before = &one->queue->before;
  wf_reach reach = reach_of_no_case(&one->trial, one->difference, WF_ANY_SCOPE);
  reach.signature.symptom.varies = one->difference->wrong > WF_BREAKS_LAW;
  wf_finding next = draft(describer, one->against, &one->trial, reach);
  const char *earlier =
      wf_case_key(&before->cases[before->count - 1]) == wf_case_key(&next.example)
          ? wf_find_earlier(&describer->trials, before->cases, before->count - 1, one->difference->kind)
          : NULL;
  next.repeat = earlier ? WF_NEEDS_EARLIER : WF_FLAKY;
  next.earlier = earlier ? earlier : "";
  return keep(describer, next, &one->trial);
}

// The core cannot read a statement in a dialect, so it can neither shrink it nor name its conditions.
static wf_finding *keep_own_statement(wf_describer *describer, const suspect *one) {
  const char *format = one->trial.properties.format;
  wf_reach reach = reach_of_no_case(&one->trial, one->difference, *format ? format : WF_ANY_SCOPE);
  return keep(describer, draft(describer, one->against, &one->trial, reach), &one->trial);
}

static wf_finding *keep_as_it_is(wf_describer *describer, const char *against, const wf_trial *trial,
                                 wf_symptom symptom) {
  wf_arena arena = {0};
  wf_finding *kept =
      keep(describer, draft(describer, against, trial, wf_reach_of_one(trial, &symptom, &arena)), trial);
  wf_arena_free(&arena);
  return kept;
}

wf_finding *wf_describe_harness_death(wf_describer *describer, wf_answer_row *row, wf_span report) {
  const wf_difference *death = row->judgement.differences.items;
  wf_trial trial = {wf_properties_of_row(row, &describer->arena), &row->judgement};
  wf_reach reach = {.signature = {row->one.verb, wf_symptom_of(death), "", NULL, 0, WF_HARNESS_SCOPE}};
  wf_finding next = draft(describer, row->against, &trial, reach);
  char *title =
      wf_text("wavefuzz's own ISA code %s%s%s", death->kind == WF_VERDICT_HANG ? "hangs" : "crashes",
              *death->text ? " " : "", death->text);
  next.title = wf_fit_title(wf_span_of(title));
  next.report = wf_intern(report);
  free(title);
  wf_finding *kept = keep(describer, next, &trial);
  wf_add_to_finding(describer->results, row->labels, &row->one, kept);
  return kept;
}

// ---- Choosing ----

// Trials need a subject and a reference that answer any case. The core stands in for stored replies that it
// agrees with. The sweep of an opcode also has cases that the filter takes for another's, and lets no trial
// ask.
static bool can_be_tried(const wf_describer *describer, const suspect *one, wf_arena *arena) {
  const wf_judge *judge = &describer->trial_judge;
  const wf_case *asked = &one->trial.properties.one;
  if (judge->subject->kind == WF_SUBJECT_STORED || !wf_filter_passes(describer->trials.filter, asked))
    return false;
  if (one->difference->wrong == WF_BREAKS_LAW) return judge->subject->kind == WF_SUBJECT_CORE;
  if (!strcmp(one->against, judge->reference->spec)) return true;
  if (judge->subject->kind == WF_SUBJECT_CORE) return false;
  wf_answer own = wf_core_answer(asked, arena);
  return wf_is_death(one->difference->kind) ||
         wf_same_answer(&own, &one->trial.judgement->expected, asked->verb);
}

static suspect suspect_of(const wf_describer *describer, queue *from, waiting_item item, wf_arena *arena) {
  const wf_answer_row *row = item.decoding ? item.decoding : row_of(describer, item);
  wf_judgement *judgement = wf_arena_aligned(arena, sizeof *judgement); // the rows move as examples are added
  *judgement = row->judgement;
  size_t last = judgement->differences.count - 1;
  return (suspect){from,
                   item,
                   row->against,
                   {wf_properties_of_row(row, arena), judgement},
                   .difference =
                       &judgement->differences.items[item.difference < last ? item.difference : last]};
}

static bool is_spent(const queue *queue) {
  return queue->signatures >= MOST_SIGNATURES || (queue->is_similar && queue->turns);
}

// A kernel case takes its trials by itself, and is kept as far as it has shrunk when the budget ends.
static wf_finding *describe_kernel(wf_describer *describer, const suspect *one) {
  wf_finding *finding =
      wf_explaining_kernel(&describer->results->findings, &one->trial.properties.one, one->difference);
  if (!finding) {
    wf_trials *trials = &describer->trials;
    wf_arena others = trials->scratch;
    wf_trial example = one->trial;
    wf_setting setting = describer->results->setting;
    setting.against = one->against;
    trials->scratch = (wf_arena){0};
    if (trials->judge->subject->kind == WF_SUBJECT_LIVE &&
        !strcmp(one->against, trials->judge->reference->spec))
      wf_shrink_kernel(trials, one->difference, &example);
    const wf_difference *shown = wf_same_kernel_fault(example.judgement, one->difference);
    finding = keep(describer, wf_draft_kernel_finding(setting, &example, shown), &example);
    wf_arena_free(&trials->scratch);
    trials->scratch = others;
  }
  wf_add_kernel_sites(finding, &one->trial, one->difference);
  return finding;
}

// Returns false if the item needs trials together with others.
static bool settle_without_trials(wf_describer *describer, queue *from, waiting_item item) {
  if (has_finding(describer, item)) return true;
  wf_arena arena = {0};
  size_t findings = describer->results->findings.count;
  suspect one = suspect_of(describer, from, item, &arena);
  wf_finding *finding = wf_is_kernel_case(&one.trial.properties.one)
                            ? describe_kernel(describer, &one)
                            : wf_explaining(&describer->known, &one.trial.properties, one.difference);
  if (!finding && wf_is_own_statement(row_of(describer, item)))
    finding = keep_own_statement(describer, &one);
  else if (!finding && !can_be_tried(describer, &one, &arena))
    finding = keep_as_it_is(describer, one.against, &one.trial, wf_symptom_of(one.difference));
  if (finding) settle(describer, item, finding);
  from->signatures += describer->results->findings.count - findings;
  wf_arena_free(&arena);
  return finding;
}

typedef struct {
  suspect *items;
  size_t count;
  wf_arena arena;
} suspects;

static void add_suspects(wf_describer *describer, queue *from, suspects *to) {
  for (size_t at = from->next, taken = 0; at < from->count && taken < from->at_once && !is_spent(from);
       at++) {
    if (settle_without_trials(describer, from, from->items[at])) {
      from->next += at == from->next;
    } else {
      WF_PUSH(to->items, to->count, suspect_of(describer, from, from->items[at], &to->arena));
      taken++;
    }
  }
}

// The queues that have had the fewest turns get one, the worst impact first. Returns false if nothing waits.
static bool choose_suspects(wf_describer *describer, suspects *out) {
  queue *const first = describer->queues, *const end = first + describer->queue_count;
  size_t fewest = SIZE_MAX;
  for (const queue *each = first; each < end; each++)
    if (each->next < each->count && !is_spent(each) && each->turns < fewest) fewest = each->turns;
  for (wf_impact impact = WF_IMPACT_COUNT; impact--;)
    for (queue *each = first; each < end; each++)
      if (each->impact == impact && each->turns == fewest) add_suspects(describer, each, out);
  return fewest != SIZE_MAX;
}

// ---- Trials ----

// The core may excuse an answer that a stored reply does not, as where the instruction is contested.
static bool repeats_against_reply(wf_describer *describer, const suspect *one) {
  const wf_case *asked = &one->trial.properties.one;
  if (!strcmp(one->against, describer->trial_judge.reference->spec)) return false;
  wf_answer again = wf_ask_in_trial(&describer->trials, asked, &describer->trials.scratch);
  return wf_same_answer(&again, &one->trial.judgement->answer, asked->verb);
}

// Returns NULL if its trials were cut short.
static wf_finding *keep_shrunk(wf_describer *describer, const suspect *one, const wf_example_case *shrunk) {
  wf_trials *trials = &describer->trials;
  const char *against = describer->trial_judge.reference->spec;
  bool repeats = shrunk->trial.judgement &&
                 wf_repeats_alone(trials, &shrunk->trial.properties.one, shrunk->symptom.kind);
  if (wf_trials_were_cut_short(trials)) return NULL;
  if (!repeats && repeats_against_reply(describer, one))
    return keep_as_it_is(describer, one->against, &one->trial, wf_symptom_of(one->difference));
  if (!repeats) return keep_unsteady(describer, one);
  if (!shrunk->has_recipe) return keep_as_it_is(describer, against, &shrunk->trial, shrunk->symptom);
  wf_arena others = trials->scratch; // of the cases that were shrunk with this one
  trials->scratch = (wf_arena){0};
  wf_reach reach = wf_find_reach(trials, shrunk);
  wf_finding *kept = NULL;
  if (wf_trials_were_cut_short(trials))
    wf_reach_free(&reach);
  else
    kept = keep(describer, draft(describer, against, &shrunk->trial, reach), &shrunk->trial);
  wf_arena_free(&trials->scratch);
  trials->scratch = others;
  return kept;
}

// A queue shrinks one case at a time while each is a fault of its own. While its cases only shrink to known
// faults, it takes ever more at once, since a batch has a cost of its own.
static void conclude(wf_describer *describer, const suspect *one, const wf_example_case *shrunk,
                     size_t budget) {
  queue *from = one->queue;
  wf_finding *finding = NULL;
  if (settle_without_trials(describer, from, one->item)) return;
  if (shrunk->trial.judgement)
    (void)wf_match_known(&describer->known, &one->trial.properties, &shrunk->trial.properties,
                         wf_shown(&shrunk->symptom, &shrunk->trial), &finding);
  if (finding) {
    if (from->at_once < MOST_AT_ONCE) from->at_once++;
  } else if (describer->trials.cost < budget && from->signatures < MOST_SIGNATURES) {
    finding = keep_shrunk(describer, one, shrunk);
    from->signatures += finding != NULL;
    from->at_once = 1;
  }
  if (finding) settle(describer, one->item, finding);
}

static wf_known_match look_up(void *known, const wf_properties *original, const wf_properties *trial,
                              const wf_difference *shown) {
  return wf_match_known(known, original, trial, shown, &(wf_finding *){NULL});
}

// Shrinks together the suspects that have the kind of the first.
static void describe_kind(wf_describer *describer, suspect *first, suspect *end, size_t budget) {
  wf_trials *trials = &describer->trials;
  suspect **chosen = wf_allocate((size_t)(end - first), sizeof(suspect *));
  wf_example_case *examples = NULL;
  size_t count = 0;
  for (suspect *each = first; each < end; each++) {
    if (each->is_taken || each->difference->kind != first->difference->kind ||
        each->trial.judgement->text_is_right != first->trial.judgement->text_is_right)
      continue;
    each->is_taken = true;
    trials->asks_fatal |= wf_is_known_fatal(&describer->known, &each->trial.properties);
    chosen[count] = each;
    WF_PUSH(examples, count,
            ((wf_example_case){.trial = each->trial, .symptom = wf_symptom_of(each->difference)}));
  }
  wf_shrink(trials, (wf_known_faults){look_up, &describer->known}, examples, count);
  for (size_t i = 0; i < count && !wf_trials_were_cut_short(trials); i++) {
    conclude(describer, chosen[i], &examples[i], budget);
    bool is_last_of_queue = i + 1 == count || chosen[i + 1]->queue != chosen[i]->queue;
    chosen[i]->queue->turns += is_last_of_queue && has_finding(describer, chosen[i]->item);
  }
  trials->asks_fatal = false;
  wf_trials_release(trials, false);
  free(examples);
  free(chosen);
}

static bool may_begin(const wf_describer *describer, size_t budget) {
  return describer->trials.cost < budget && !wf_trials_were_cut_short(&describer->trials);
}

void wf_describe(wf_describer *describer, size_t budget, double seconds) {
  wf_judge *own = &describer->trial_judge;
  *own = *describer->judge;
  if (own->reference->kind == WF_SUBJECT_STORED) own->reference = describer->core;
  describer->trials.limit = budget + OVERDRAFT;
  describer->trials.deadline = wf_seconds() + seconds;
  own->checks_laws = own->subject->kind == WF_SUBJECT_CORE;
  for (bool waits = true; waits && may_begin(describer, budget);) {
    suspects round = {0};
    waits = choose_suspects(describer, &round);
    for (suspect *each = round.items; each < round.items + round.count; each++)
      if (!each->is_taken && may_begin(describer, budget))
        describe_kind(describer, each, round.items + round.count, budget);
    free(round.items);
    wf_arena_free(&round.arena);
  }
}

void wf_describer_free(wf_describer *describer) {
  for (queue *each = describer->queues; each < describer->queues + describer->queue_count; each++) {
    free(each->items);
    wf_cases_free(&each->before);
  }
  free(describer->queues);
  wf_map_free(&describer->queue_numbers);
  wf_subject_close(describer->core);
  wf_trials_release(&describer->trials, true);
  wf_known_free(&describer->known);
  wf_locator_free(&describer->locator);
  wf_arena_free(&describer->arena);
}
