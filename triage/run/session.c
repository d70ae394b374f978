#include "triage/run/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/sweep/own_text.h"
#include "triage/run/field_use.h"

#define LONGEST_GAP 1000

static void announce(void *context, const wf_finding *finding) {
  wf_session *session = context;
  if (session->folder) wf_save_finding(session->folder, finding, true);
  if (session->on_finding.take && !*finding->report)
    session->on_finding.take(session->on_finding.context, &finding->example, NULL);
}

void wf_session_start(wf_session *session, wf_subject *subject, wf_subject *reference, bool strict,
                      const char *folder) {
  *session = (wf_session){
      .judge = {.subject = subject, .reference = reference, .strict = strict, .checks_laws = true},
      .folder = folder,
      .results = {.subject = subject->spec,
                  .against = reference->spec,
                  .answered = folder ? wf_coverage_open() : NULL},
      .started = wf_seconds(),
  };
  wf_reducer_start(&session->reducer, &session->judge, &session->filter, &session->results.findings);
  session->reducer.listener.take = announce, session->reducer.listener.context = session;
  WF_PUSH(session->results.runs, session->results.run_count, ((wf_tally){.id = wf_new_run()}));
  wf_session_note_gap(session, WF_NOT_ENDED);
  if (folder) wf_make_folder(folder);
}

void wf_session_search(wf_session *session) {
  session->sends_fields = session->explores = session->reducer.hurries = session->reducer.searches = true;
  session->reassembly = WF_REASSEMBLE_DOUBTFUL;
}

void wf_session_note_gap(wf_session *session, const char *format, ...) {
  char text[LONGEST_GAP];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(text, sizeof text, format, values);
  va_end(values);
  (void)wf_names_add(&wf_session_tally(session)->names[WF_GAPS], text);
}

const char *wf_answered_name(const wf_machine *machine, wf_verb verb) {
  char *name = wf_text("%s %s %s", wf_gpu_name(machine), wf_mode_name(machine), wf_verb_name(verb));
  const char *kept = wf_intern(wf_span_of(name));
  free(name);
  return kept;
}

void wf_session_note_answer(wf_session *session, const wf_machine *machine, wf_verb verb) {
  if (machine == session->latest[verb]) return;
  session->latest[verb] = machine;
  (void)wf_names_add(&wf_session_tally(session)->names[WF_GPUS], wf_gpu_name(machine));
  (void)wf_names_add(&wf_session_tally(session)->names[WF_ANSWERED], wf_answered_name(machine, verb));
}

void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement) {
  wf_tally *tally = wf_session_tally(session);
  tally->counters[WF_CASES]++;
  tally->verdicts[judgement->verdict]++;
  tally->counters[WF_COMPARED] += judgement->compared;
  tally->counters[WF_BY_MNEMONIC] += judgement->by_mnemonic;
  tally->counters[WF_BY_LENGTH] += judgement->by_length;
  tally->counters[WF_IN_DIALECT] += judgement->in_dialect;
  tally->counters[WF_IN_GUESSED_DIALECT] +=
      judgement->in_dialect && !session->judge.subject->offers.has_dialect;
  if (judgement->by_fields) wf_count_fields(tally, &session->shapes, one->machine, &judgement->answer);
  tally->counters[WF_BY_REFERENCE] += wf_has_opinion(&judgement->expected);
  if (wf_has_opinion(&judgement->answer)) wf_session_note_answer(session, one->machine, one->verb);
  if (!judgement->compared && !judgement->is_finding && session->on_uncompared.take)
    session->on_uncompared.take(session->on_uncompared.context, one, &judgement->answer);
}

void wf_session_tally_finding(wf_session *session, wf_finding *finding) {
  ++*wf_finding_share(finding, wf_session_tally(session)->id);
}

// Which decodings reach something that this process has not asked yet. Their text is always reassembled.
static bool *find_fresh(wf_session *session, const wf_case *cases, size_t count) {
  if (!session->results.coverage) return NULL;
  if (!session->asked) session->asked = wf_coverage_open();
  bool *fresh = wf_allocate(count, sizeof *fresh);
  for (size_t i = 0; i < count; i++) {
    wf_unit unit;
    fresh[i] = cases[i].verb == WF_DIS &&
               wf_decode_on(cases[i].machine, cases[i].input, &unit) <= WF_ILLEGAL &&
               wf_coverage_note(session->asked, &unit);
  }
  return fresh;
}

// Only a case that the subject has answered counts. While it answers all that are fresh, no other can add
// anything.
static void note_coverage(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                          bool is_fresh) {
  wf_results *results = &session->results;
  wf_unit unit;
  bool is_answered = wf_has_opinion(&judgement->answer);
  session->has_unanswered |= is_fresh && !is_answered;
  bool may_add = one->verb == WF_DIS ? is_fresh || session->has_unanswered
                                     : results->answered && session->judge.subject->kind == WF_SUBJECT_LIVE;
  if (!is_answered || !(may_add || one->verb == WF_ENC) || (judgement->in_dialect && one->verb == WF_ASM) ||
      wf_case_unit(one, &unit) > WF_ILLEGAL)
    return;
  if (results->answered) (void)wf_coverage_note(results->answered, &unit);
  if (results->coverage && one->verb != WF_ASM) (void)wf_coverage_note(results->coverage, &unit);
}

static void raise_case(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_cases_add(context, *one);
}

static void raise_statement(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_cases_add(&((wf_session *)context)->statements, *one);
}

// A change to valid text need not be valid.
static void vary_own_text(wf_session *session, const wf_case *one, const wf_judgement *judgement) {
  if (session->explores && !session->defers && judgement->in_dialect && one->verb == WF_DIS &&
      !judgement->by_mnemonic && !judgement->is_finding && !session->filter.valid_only &&
      !session->filter.canonical)
    wf_vary_own_text(&session->varied, one, judgement->answer.text, (wf_case_sink){raise_statement, session});
}

typedef struct {
  wf_session *session;
  const wf_case *cases;
} counted_batch;

static void count_case(void *context, size_t index, wf_finding *finding) {
  const counted_batch *of = context;
  wf_session *session = of->session;
  wf_session_tally_finding(session, finding);
  if (session->on_shown.take) session->on_shown.take(session->on_shown.context, &of->cases[index], finding);
}

static void reduce(wf_session *session, const wf_case *cases, const wf_judgement *judgements, size_t count) {
  double start = wf_seconds();
  wf_reduce(&session->reducer,
            &(wf_batch){cases, judgements, 0, count, NULL, count_case, &(counted_batch){session, cases}});
  while (!session->keeps_backlog && wf_reduce_backlog(&session->reducer)) continue;
  session->reducing_seconds += wf_seconds() - start;
}

struct wf_judged_batch {
  wf_cases list;
  wf_judgement *judgements;
  wf_arena arena;
};

static void free_batch(struct wf_judged_batch *batch) {
  wf_cases_free(&batch->list);
  wf_arena_free(&batch->arena);
  free(batch->judgements);
}

void wf_session_catch_up(wf_session *session) {
  session->defers = false;
  for (struct wf_judged_batch *each = session->deferred; each < session->deferred + session->deferred_count;
       each++) {
    reduce(session, each->list.cases, each->judgements, each->list.count);
    free_batch(each);
  }
  free(session->deferred);
  session->deferred = NULL, session->deferred_count = 0;
}

// The breaker spares cases that only look like one that has crashed. Those that no finding covers go round
// again.
static bool is_asked_again(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                           wf_arena *arena) {
  if (!session->asks_all || judgement->answer.status != WF_STATUS_SPARED) return false;
  wf_properties own = wf_properties_of(one, arena);
  if (wf_is_known_fatal(&session->reducer.known, &own)) return false;
  wf_cases_add(&session->raised, *one);
  wf_map_free(&session->judge.subject->breaker.deaths);
  return true;
}

static void judge_batch(wf_session *session, const wf_case *cases, size_t count) {
  struct wf_judged_batch batch = {.judgements = wf_resize(NULL, count, sizeof(wf_judgement))};
  const wf_judgement *judgements = batch.judgements;
  for (size_t i = 0; session->defers && i < count; i++) wf_cases_add(&batch.list, cases[i]);
  if (session->defers) cases = batch.list.cases;
  bool *fresh = find_fresh(session, cases, count), any = false, waits = session->defers;
  wf_judge_cases(&session->judge, cases, count, session->reassembly, session->sends_text ? NULL : fresh,
                 batch.judgements, &batch.arena);
  for (size_t i = 0; i < count; i++)
    any |= judgements[i].is_finding, waits &= judgements[i].verdict > WF_VERDICT_HANG;
  if (any && !waits) reduce(session, cases, judgements, count);
  for (size_t i = 0; i < count; i++) {
    const wf_judgement *each = &judgements[i];
    note_coverage(session, &cases[i], each, fresh ? fresh[i] : session->results.answered != NULL);
    if (each->verdict == WF_VERDICT_UNSUPPORTED &&
        (each->answer.status == WF_STATUS_STOPPED || is_asked_again(session, &cases[i], each, &batch.arena)))
      continue;
    wf_session_count(session, &cases[i], each);
    wf_session_tally(session)->counters[WF_SPARED_CASES] +=
        each->verdict == WF_VERDICT_UNSUPPORTED &&
        (each->answer.status == WF_STATUS_SPARED || each->expected.status == WF_STATUS_SPARED);
    vary_own_text(session, &cases[i], each);
    if (session->explores && (cases[i].machine->ahead || each->verdict == WF_VERDICT_ACCEPTS))
      wf_explore(&session->explorer, &cases[i], &each->answer, (wf_case_sink){raise_case, &session->raised});
  }
  free(fresh);
  if (any && waits)
    WF_PUSH(session->deferred, session->deferred_count, batch);
  else
    free_batch(&batch);
}

void wf_session_flush(wf_session *session) {
  while (session->pending.count) {
    for (size_t first = 0, most = wf_session_batch(session); first < session->pending.count; first += most)
      judge_batch(session, session->pending.cases + first,
                  session->pending.count - first < most ? session->pending.count - first : most);
    wf_cases_free(&session->pending);
    session->pending = session->statements, session->statements = (wf_cases){0};
    for (size_t i = 0; i < session->raised.count; i++) wf_session_hold(session, &session->raised.cases[i]);
    wf_cases_free(&session->raised);
  }
}

static void hold_if(wf_session *session, const wf_case *one, bool passes_filter) {
  wf_subject *subject = session->judge.subject;
  char room[WF_MAX_TEXT];
  wf_case fields;
  if (!passes_filter) {
    wf_session_tally(session)->counters[WF_FILTERED]++;
    return;
  }
  bool encodes =
      session->sends_fields && one->verb == WF_DIS && subject->offers.encodes && one->machine->known;
  if (encodes && wf_as_fields(one, room, &fields)) wf_cases_add(&session->pending, fields);
  if (!encodes || wf_subject_has_verb(subject, one->machine, WF_DIS)) wf_cases_add(&session->pending, *one);
}

void wf_session_hold(wf_session *session, const wf_case *one) {
  hold_if(session, one, wf_filter_passes(&session->filter, one));
}

void wf_session_hold_swept(wf_session *session, const wf_case *one) {
  hold_if(session, one, wf_filter_validity(&session->filter, one));
}

void wf_session_add(wf_session *session, const wf_case *one) {
  wf_session_hold(session, one);
  if (session->pending.count >= wf_session_batch(session)) wf_session_flush(session);
}

static void take(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_session_add(context, one);
}

wf_case_sink wf_session_sink(wf_session *session) { return (wf_case_sink){take, session}; }

void wf_session_settle(wf_session *session) {
  wf_tally *tally = wf_session_tally(session);
  tally->counters[WF_UNTRIAGED] += session->reducer.untriaged;
  session->reducer.untriaged = 0;
  tally->filter = session->filter;
  wf_names_add_all(&tally->names[WF_UNKNOWN], &session->explorer.unknown);
  wf_names_add_all(&tally->names[WF_FIELD_STYLES], &session->judge.subject->styles);
  tally->seconds = wf_seconds() - session->started;
}

void wf_session_free(wf_session *session) {
  wf_subject *const sides[] = {session->judge.subject, session->judge.reference};
  for (size_t i = 0; i < WF_COUNT(sides); i++) wf_subject_close(sides[i]);
  wf_accepted_close(session->baseline);
  wf_results_free(&session->results);
  wf_reducer_free(&session->reducer);
  wf_explorer_free(&session->explorer);
  wf_coverage_close(session->asked);
  wf_map_free(&session->shapes), wf_map_free(&session->varied);
  free(session->judge.aliases.items);
}
