#include "triage/shrink/trials.h"

#include <math.h>
#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/subjects/trace.h"

#define MOST_KEPT (1 << 21)
#define MOST_FAILURES_KEPT (1 << 17)
#define SECONDS_FOR_OTHER_DEATHS 2 // in one batch; then cases like them are spared
#define HANG_SECONDS_LEAST 0.1
#define HANG_SHARE 0.05     // of the user's timeout
#define COST_OF_A_START 200 // in cases
#define COST_OF_A_HANG 5000
#define MOST_DEATHS_AT_ONCE 64 // that are risked between two looks at the limit

// The judgement of a case that is no finding is its verdict alone.
static const wf_judgement *plain_judgement(wf_verdict verdict) {
  static wf_judgement all[WF_VERDICT_COUNT];
  all[verdict].verdict = verdict;
  return &all[verdict];
}

static const wf_judgement *keep(wf_trials *trials, const wf_judgement *judgement) {
  if (!judgement->is_finding) return plain_judgement(judgement->verdict);
  wf_judgement *copy = wf_arena_aligned(&trials->kept, sizeof *copy);
  *copy = wf_copy_judgement(judgement, &trials->kept);
  trials->failures++;
  return copy;
}

static size_t cost_of(const wf_judgement *results, size_t count, const wf_subject *subject) {
  size_t cost = count + (count && subject->slow_assembler ? COST_OF_A_START : 0);
  for (size_t i = 0; i < count; i++) {
    if (results[i].verdict == WF_VERDICT_HANG) cost += COST_OF_A_HANG;
    if (results[i].verdict == WF_VERDICT_CRASH && !subject->survives_crashes) cost += COST_OF_A_START;
  }
  return cost;
}

// A fault of the assembler shows in a decoding only if right text is reassembled too.
static wf_reassembly policy_for(const wf_symptom *wanted) {
  bool needs_assembler = wanted->kind == WF_VERDICT_ROUNDTRIP ||
                         (wanted->kind == WF_VERDICT_UNASSEMBLABLE && wanted->wrong <= WF_DIES);
  return needs_assembler ? WF_REASSEMBLE_ALL : WF_REASSEMBLE_DOUBTFUL;
}

// Trials of a hang get less time. Crashes and hangs that are not looked for must not eat the run.
static void judge(wf_trials *trials, const wf_symptom *wanted, const wf_case *cases, size_t count,
                  wf_judgement *out, wf_arena *arena) {
  wf_judge limited = *trials->judge;
  wf_breaker breaker = {.allowance = wf_is_costly(wanted) ? 0 : SECONDS_FOR_OTHER_DEATHS};
  limited.limits.breaker = &breaker;
  if (wanted->kind == WF_VERDICT_HANG)
    limited.limits.timeout =
        fmin(limited.subject->timeout, fmax(HANG_SECONDS_LEAST, HANG_SHARE * limited.subject->timeout));
  wf_trace_mark(WF_TRIALS_BEGIN);
  wf_judge_cases(&limited, cases, count, policy_for(wanted), NULL, out, arena);
  wf_trace_mark(WF_TRIALS_END);
  wf_breaker_free(&breaker);
}

bool wf_must_sample(const wf_trials *trials, wf_verb verb, const wf_symptom *symptom) {
  return wf_is_costly(symptom) &&
         !(verb == WF_DIS && symptom->kind == WF_VERDICT_CRASH && trials->judge->subject->survives_crashes);
}

static uint64_t key_of(const wf_symptom *wanted, const wf_case *one) {
  return wf_case_hash(one) + (one->verb == WF_DIS ? policy_for(wanted) : 0);
}

static const wf_judgement *look_up(const wf_trials *trials, uint64_t key) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds numbers
  return (const wf_judgement *)(uintptr_t)wf_map_get(&trials->judgements, key);
}

bool wf_trials_were_cut_short(const wf_trials *trials) {
  return wf_is_stopping() || trials->cost >= trials->limit || wf_seconds() >= trials->deadline;
}

void wf_try(wf_trials *trials, const wf_symptom *wanted, wf_trial *const *list, size_t count) {
  wf_case *cases = wf_allocate(count, sizeof *cases);
  wf_trial **asked = wf_allocate(count, sizeof(wf_trial *));
  wf_map pending = {0};
  size_t used = 0;
  for (size_t i = 0; i < count; i++) {
    const wf_properties *properties = &list[i]->properties;
    if (list[i]->judgement || (list[i]->judgement = look_up(trials, key_of(wanted, &properties->one))))
      continue;
    bool is_spared = !wf_is_costly(wanted) && !trials->asks_fatal && trials->is_fatal &&
                     trials->is_fatal(trials->context, properties);
    if (!is_spared && wf_filter_passes(trials->filter, &properties->one) &&
        wf_map_add(&pending, key_of(wanted, &properties->one)))
      asked[used] = list[i], cases[used++] = properties->one;
  }
  wf_arena arena = {0};
  wf_judgement *results = wf_resize(NULL, used, sizeof *results);
  size_t judged = 0, most = used && wf_must_sample(trials, cases->verb, wanted) ? MOST_DEATHS_AT_ONCE : used;
  while (judged < used && !wf_trials_were_cut_short(trials)) {
    size_t next = used - judged < most ? used - judged : most;
    judge(trials, wanted, cases + judged, next, results + judged, &arena);
    trials->cost += cost_of(results + judged, next, trials->judge->subject);
    judged += next;
  }
  for (size_t i = 0; i < judged; i++) {
    asked[i]->judgement = keep(trials, &results[i]);
    bool was_asked = !wf_was_withheld(&results[i].answer) && !wf_is_stopping();
    if (was_asked)
      *wf_map_at(&trials->judgements, key_of(wanted, &cases[i])) = (uintptr_t)asked[i]->judgement;
  }
  for (size_t i = 0; i < count; i++)
    if (!list[i]->judgement &&
        !(list[i]->judgement = look_up(trials, key_of(wanted, &list[i]->properties.one))))
      list[i]->judgement = plain_judgement(WF_VERDICT_UNSUPPORTED);
  wf_arena_free(&arena);
  wf_map_free(&pending);
  free(results);
  free(asked);
  free(cases);
}

void wf_try_all(wf_trials *trials, const wf_symptom *wanted, wf_trial *array, size_t count) {
  wf_trial **list = wf_allocate(count, sizeof(wf_trial *));
  for (size_t i = 0; i < count; i++) list[i] = &array[i];
  wf_try(trials, wanted, list, count);
  free(list);
}

wf_answer wf_ask_in_trial(wf_trials *trials, const wf_case *one, wf_arena *arena) {
  wf_subject *subject = trials->judge->subject;
  wf_answer answer = {.status = WF_STATUS_UNRECORDED};
  wf_breaker breaker = {0};
  if (wf_is_stopping() || !one->machine->known || !wf_subject_has_verb(subject, one->machine, one->verb) ||
      subject->offers.has_dialect)
    return answer;
  wf_trace_mark(WF_TRIALS_BEGIN);
  subject->ask(subject, (wf_limits){subject->timeout, &breaker}, one, 1, &answer, arena);
  wf_trace_mark(WF_TRIALS_END);
  wf_breaker_free(&breaker);
  return answer;
}

void wf_trials_release(wf_trials *trials, bool all) {
  wf_arena_free(&trials->scratch);
  if (!all && trials->judgements.count < MOST_KEPT && trials->failures < MOST_FAILURES_KEPT) return;
  wf_arena_free(&trials->kept);
  wf_map_free(&trials->judgements);
  trials->failures = 0;
}

const wf_difference *wf_shown(const wf_symptom *symptom, const wf_trial *trial) {
  const wf_differences *all = &trial->judgement->differences;
  for (size_t i = 0; i < all->count; i++)
    if (wf_symptom_fits(symptom, &trial->properties, &all->items[i])) return &all->items[i];
  return NULL;
}

// A case gets the first verdict that applies, so an earlier one hides a later. Lost and wrong fields are
// found together.
static bool hides(wf_verdict verdict, wf_verdict wanted) {
  bool says_nothing = verdict >= WF_VERDICT_UNSUPPORTED && verdict <= WF_VERDICT_REFERENCE_FAULT;
  return says_nothing || (verdict < wanted && !(verdict == WF_VERDICT_LOSSY && wanted == WF_VERDICT_MEANING));
}

wf_result wf_result_of(const wf_symptom *symptom, const wf_trial *trial, bool has_odd_bits) {
  wf_difference predicted;
  if (!trial->judgement) return WF_UNASKED;
  if (wf_shown(symptom, trial)) return WF_SHOWS;
  if (hides(trial->judgement->verdict, symptom->kind) || (trial->properties.has_odd_bits && !has_odd_bits) ||
      !wf_symptom_predicts(symptom, &trial->properties, &predicted))
    return WF_MOOT;
  // The value may be as predicted, but of another kind: lost in one case, and wrong in the next.
  const wf_differences *all = &trial->judgement->differences;
  for (const wf_difference *each = all->items; each < all->items + all->count; each++) {
    wf_difference other = *each;
    other.kind = symptom->kind;
    bool is_same_value = each->is_operand && each->wrong != symptom->wrong &&
                         !strcmp(each->field, symptom->field) &&
                         each->given == predicted.given; // as when it looks like a swap by chance
    if (is_same_value || wf_symptom_fits(symptom, &trial->properties, &other)) return WF_MOOT;
  }
  return WF_CLEARS;
}
