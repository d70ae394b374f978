#include "triage/run/session.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/sweep/own_text.h"
#include "triage/run/field_use.h"
#include "triage/run/wrong_answers.h"

#define LONGEST_GAP 1000
#define WORK_OF_A_FILE 1000

#define MOST_HANGS 3          // of one site; then like cases get a short timeout, and `fuzz` leaves them out
#define MOST_SHORT_HANGS 1000 // of one job; then any command does
#define FREE_SECONDS 1        // that crashes and hangs may cost the engines,
#define DEATH_SHARE 0.25      // and this share of the run
#define SPARE_OVERTIME 0.5    // seconds, for the owed questions that do not hang

// The trials of describing, for each case that is judged.
#define TRIALS_OF_FUZZ 0.3
#define TRIALS_OF_OTHERS 1.0
#define LEAST_TRIALS 200000 // at the end of a run
#define LEAST_SECONDS 40    // that they may take at a stretch; otherwise as long as the run so far

typedef struct {
  bool is_search; // its texts come as cases too, so the right ones need not be reassembled; hanging sites are
                  // left
  bool is_endless;   // its cases are too many to remember, and those like a crash may be left out
  bool sends_fields; // each valid instruction in bytes is also sent as fields, if the subject is an encoder
  enum { LAWS_NEVER, LAWS_OF_CORE, LAWS_ALWAYS } laws; // OF_CORE: only if the core is the subject
} source_traits;

static const source_traits traits[WF_SOURCE_COUNT] = {
    [WF_FROM_SWEEP] = {true, false, true, LAWS_OF_CORE},
    [WF_FROM_LONG_LIST] = {true, true, true, LAWS_OF_CORE},
    [WF_FROM_ENGINE] = {true, true, true, LAWS_NEVER},
    [WF_FROM_BROKEN_LAW] = {true, true, true, LAWS_ALWAYS},
    [WF_FROM_EXPLORING] = {true, true, true, LAWS_OF_CORE},
    [WF_FROM_DIALECT] = {true, false, false, LAWS_OF_CORE},
    [WF_FROM_CORPUS] = {false, false, true, LAWS_ALWAYS},
    [WF_FROM_TEST] = {false, false, false, LAWS_ALWAYS},
};

// ---- Starting ----

// The options that change how the subject's replies are read, which a reproducing command must repeat.
static const char *options_of(const wf_judge *judge) {
  wf_buffer text = {0};
  if (judge->subject->offers.has_dialect) wf_buffer_text(&text, " --dialect");
  if (judge->requires_fields) wf_buffer_text(&text, " --require-fields");
  if (judge->omit) wf_buffer_text(&text, " --omit "), wf_buffer_quoted(&text, wf_span_of(judge->omit));
  if (judge->aliases.path)
    wf_buffer_text(&text, " --aliases "), wf_buffer_quoted(&text, wf_span_of(judge->aliases.path));
  const char *kept = wf_intern(wf_span_trim(wf_buffer_span(&text)));
  wf_buffer_free(&text);
  return kept;
}

static const char *kept_text(const char *text) { return wf_intern(wf_span_of(text ? text : "")); }

static void announce(void *context, const wf_finding *finding) {
  wf_session *session = context;
  if (session->folder) wf_save_finding(session->folder, finding, true);
  if (session->on_finding.take && !*finding->report)
    session->on_finding.take(session->on_finding.context, &finding->example, NULL);
}

void wf_session_start(wf_session *session) {
  const wf_judge *judge = &session->judge;
  const wf_subject *subject = judge->subject;
  session->started = wf_seconds();
  // The question in hand at the stop may hang, and must then be given as long by the previous build.
  wf_allow_overtime((session->previous ? 2 : 1) * subject->timeout + SPARE_OVERTIME);
  session->results.setting = (wf_setting){kept_text(subject->spec),
                                          kept_text(subject->name),
                                          kept_text(subject->version),
                                          kept_text(subject->tool),
                                          kept_text(judge->reference->spec),
                                          kept_text(session->like),
                                          judge->strict,
                                          options_of(judge)};
  wf_describer_start(&session->describer, judge, &session->filter, &session->results);
  session->describer.listener.take = announce, session->describer.listener.context = session;
  WF_PUSH(session->results.runs, session->results.run_count, ((wf_tally){.id = wf_new_run()}));
  wf_session_note_gap(session, WF_NOT_ENDED);
  if (session->folder) wf_make_folder(session->folder);
}

// A subject that a forked child can use in place of its parent's.
static wf_subject *reopen(wf_subject *subject) {
  if (!subject || subject->kind != WF_SUBJECT_LIVE) return subject;
  wf_subject *own = wf_subject_open(subject->spec, subject->timeout);
  own->offers.has_dialect = subject->offers.has_dialect;        // which --dialect may have set
  own->probed = subject->probed, own->styles = subject->styles; // the job's copies of them
  return own;
}

void wf_session_become_job(wf_session *session) {
  session->judge.subject = reopen(session->judge.subject);
  session->judge.reference = reopen(session->judge.reference);
  session->previous = reopen(session->previous);
  session->differ = (wf_differ){session->previous, session->judge.subject, .core = session->describer.core};
  memset(session->latest, 0, sizeof session->latest);
  *wf_session_tally(session) = (wf_tally){.id = wf_new_run()};
  session->results.answers.unanswered.count = 0;
  session->describer.trials.cost = 0;
}

// ---- Counting ----

void wf_session_note_gap(wf_session *session, const char *format, ...) {
  char text[LONGEST_GAP];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(text, sizeof text, format, values);
  va_end(values);
  (void)wf_names_add(&wf_session_tally(session)->names[WF_GAPS], text);
}

static void note_answer(wf_session *session, const wf_machine *machine, wf_verb verb) {
  if (machine == session->latest[verb]) return;
  session->latest[verb] = machine;
  char *name = wf_text("%s %s %s", wf_gpu_name(machine), wf_mode_name(machine), wf_verb_name(verb));
  (void)wf_names_add(&wf_session_tally(session)->names[WF_GPUS], wf_gpu_name(machine));
  (void)wf_names_add(&wf_session_tally(session)->names[WF_ANSWERED], name);
  free(name);
}

void wf_session_count(wf_session *session, const wf_case *one, const wf_judgement *judgement) {
  wf_tally *tally = wf_session_tally(session);
  tally->counters[WF_CASES]++;
  tally->verdicts[judgement->verdict]++;
  tally->counters[WF_COMPARED] += judgement->compared && judgement->verdict != WF_VERDICT_UNSUPPORTED;
  tally->counters[WF_BY_MNEMONIC] += judgement->by_mnemonic && !wf_is_kernel_case(one);
  tally->counters[WF_BY_LENGTH] += judgement->by_length;
  tally->counters[WF_IN_DIALECT] += judgement->in_dialect;
  if (judgement->by_fields) wf_count_fields(tally, &session->shapes, one->machine, &judgement->answer);
  tally->counters[WF_BY_REFERENCE] += wf_has_opinion(&judgement->expected);
  tally->counters[WF_SPARED_CASES] +=
      judgement->answer.status == WF_STATUS_SPARED || judgement->expected.status == WF_STATUS_SPARED;
  if (wf_has_opinion(&judgement->answer)) note_answer(session, one->machine, one->verb);
  if (session->on_judged.take) session->on_judged.take(session->on_judged.context, one, judgement);
}

// Whether a decoding reaches something that this process has not asked yet.
static bool is_fresh(wf_session *session, const wf_case *one) {
  wf_unit unit;
  if (!session->results.coverage || one->verb != WF_DIS) return false;
  if (!session->asked) session->asked = wf_coverage_open();
  return wf_decode_on(one->machine, one->input, &unit) <= WF_ILLEGAL &&
         wf_coverage_note(session->asked, &unit);
}

// Only a case that the subject has answered counts. While it answers all that are fresh, no other can add
// anything.
static void note_coverage(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                          bool is_new) {
  wf_unit unit;
  bool is_answered = wf_has_opinion(&judgement->answer);
  session->has_unanswered |= is_new && !is_answered;
  bool may_add = one->verb == WF_ENC || (one->verb == WF_DIS && (is_new || session->has_unanswered));
  if (session->results.coverage && is_answered && may_add && wf_case_unit(one, &unit) <= WF_ILLEGAL)
    (void)wf_coverage_note(session->results.coverage, &unit);
}

// ---- Cases that answers give rise to ----

static void keep_case(void *list, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  if (list) wf_cases_add(list, *one);
}

// A change to valid text need not be valid. The first depth is for breadth, and so gets no changes.
static bool varies_text(const wf_session *session, wf_place place) {
  return !session->filter.valid_only && !session->filter.canonical &&
         (!wf_is_place(place) || session->results.answers.parts.items[place.part].depth > WF_OPCODES);
}

// A sweep of a GPU that the core knows only names what it meets, since it is the same list on every run.
static void follow_answer(wf_session *session, const wf_case *one, const wf_judgement *judgement,
                          wf_place place) {
  if (judgement->in_dialect && one->verb == WF_DIS && !judgement->by_mnemonic && !judgement->is_finding &&
      varies_text(session, place))
    wf_vary_own_text(&session->own_texts, one, judgement->answer.text,
                     (wf_case_sink){keep_case, &session->varied});
  if (judgement->doubts_decoder) wf_cases_add(&session->explored, wf_reverse_case(one, &judgement->answer));
  if (one->machine->ahead || judgement->verdict == WF_VERDICT_ACCEPTS)
    wf_explore(
        &session->explorer, one, &judgement->answer,
        (wf_case_sink){keep_case, session->is_fuzz || one->machine->ahead ? &session->explored : NULL});
}

// ---- Judging ----

static void set_breakers(wf_session *session, const source_traits *source) {
  wf_subject *const sides[] = {session->judge.subject, session->judge.reference, session->previous};
  double allowance = FREE_SECONDS + DEATH_SHARE * (wf_seconds() - session->started);
  // Where each death is new, it fails the run, and so no case that is spared for it can make that pass.
  bool spares = session->is_fuzz &&
                (source->is_endless || (source->is_search && !session->baseline && !session->previous));
  for (size_t i = 0; i < WF_COUNT(sides) && sides[i]; i++) {
    sides[i]->breaker.most_hangs = source->is_search ? MOST_HANGS : 0;
    // The previous build is asked only about wrong answers, and one that it is spared would be called new.
    bool is_asked_all = sides[i] == session->previous && !session->changes;
    sides[i]->breaker.most_short_hangs = is_asked_all ? SIZE_MAX : session->is_fuzz ? 0 : MOST_SHORT_HANGS;
    sides[i]->breaker.allowance = spares && !is_asked_all ? allowance : 0;
  }
}

static void judge_batch(wf_session *session, const wf_case *cases, const wf_place *places, size_t count) {
  const source_traits *source = &traits[session->source];
  bool *fresh = wf_allocate(count, sizeof *fresh), *reassembles = wf_allocate(count, sizeof *reassembles);
  wf_arena arena = {0};
  wf_batch batch = {session->judge,
                    cases,
                    places,
                    wf_resize(NULL, count, sizeof(wf_judgement)),
                    count,
                    &arena,
                    .is_search = source->is_search,
                    .is_sweep = session->source == WF_FROM_SWEEP,
                    .is_random = session->source == WF_FROM_CORPUS || session->source == WF_FROM_EXPLORING ||
                                 (session->is_fuzz && source->is_search),
                    .is_endless =
                        source->is_endless || (session->is_fuzz && session->source == WF_FROM_DIALECT)};
  if (session->replies) batch.judge.reference = session->replies;
  batch.judge.checks_laws = source->laws == LAWS_ALWAYS ||
                            (source->laws == LAWS_OF_CORE && batch.judge.subject->kind == WF_SUBJECT_CORE);
  for (size_t i = 0; i < count; i++) {
    fresh[i] = is_fresh(session, &cases[i]);
    reassembles[i] =
        (fresh[i] && session->source != WF_FROM_SWEEP) || wf_failed_round_trip(session, &cases[i]);
  }
  wf_judge_cases(&batch.judge, cases, count, source->is_search ? WF_REASSEMBLE_DOUBTFUL : WF_REASSEMBLE_ALL,
                 reassembles, batch.judgements, &arena);
  wf_keep_answers(session, &batch);
  for (size_t i = 0; i < count; i++) {
    const wf_judgement *each = &batch.judgements[i];
    note_coverage(session, &cases[i], each, fresh[i]);
    if (each->answer.status == WF_STATUS_STOPPED) continue;
    wf_session_count(session, &cases[i], each);
    if (source->is_search) follow_answer(session, &cases[i], each, places[i]);
  }
  wf_arena_free(&arena);
  free(batch.judgements);
  free(reassembles);
  free(fresh);
}

static void compare_batch(wf_session *session, const wf_case *cases, const wf_place *places, size_t count) {
  wf_compare_answers(&session->differ, session->changes, cases, count, &session->explorer,
                     (wf_follow_ups){{keep_case, &session->explored},
                                     {keep_case, &session->varied},
                                     varies_text(session, places[count - 1]) ? &session->own_texts : NULL});
  wf_session_tally(session)->counters[WF_CASES] += count;
}

static void judge_pending(wf_session *session) {
  wf_cases *list = &session->pending;
  for (size_t first = 0, most = wf_session_batch(session); first < list->count; first += most) {
    set_breakers(session, &traits[session->source]);
    (session->changes ? compare_batch : judge_batch)(session, list->cases + first, session->places + first,
                                                     list->count - first < most ? list->count - first : most);
  }
  wf_cases_free(list);
  session->pending_work = 0;
}

// ---- Waiting ----

static void add_pending(wf_session *session, const wf_case *one, wf_place place) {
  bool is_in_dialect = session->source == WF_FROM_DIALECT; // which the probes of a verb are not
  if (session->changes && !is_in_dialect && !wf_both_have_verb(&session->differ, session->changes, one))
    return;
  session->places = wf_grow(session->places, session->pending.count, sizeof place);
  session->places[session->pending.count] = place;
  wf_cases_add(&session->pending, *one);
  session->pending_work += one->verb >= WF_FILE ? WORK_OF_A_FILE : 1;
}

static bool either_encodes(const wf_session *session) {
  const wf_subject *subject = session->judge.subject, *previous = session->previous;
  if (session->changes && (subject->list || previous->list))
    return false; // only what is recorded is compared
  return subject->offers.encodes || (previous && previous->offers.encodes);
}

static void hold(wf_session *session, const wf_case *one, wf_source source, wf_place place) {
  char room[WF_MAX_TEXT];
  wf_case fields;
  if (source != session->source) judge_pending(session);
  session->source = source;
  bool encodes =
      traits[source].sends_fields && one->verb == WF_DIS && one->machine->known && either_encodes(session);
  if (encodes && wf_as_fields(one, room, &fields)) add_pending(session, &fields, place);
  if (!encodes || session->previous || wf_subject_has_verb(session->judge.subject, one->machine, WF_DIS))
    add_pending(session, one, place);
}

void wf_session_hold(wf_session *session, const wf_case *one, wf_source source) {
  if (source == WF_FROM_DIALECT || wf_filter_passes(&session->filter, one)) // which cannot read a dialect
    hold(session, one, source, WF_NO_PLACE);
  else
    wf_session_tally(session)->counters[WF_FILTERED]++;
}

void wf_session_hold_swept(wf_session *session, const wf_case *one, wf_place place) {
  if (wf_filter_validity(&session->filter, one))
    hold(session, one, WF_FROM_SWEEP, place);
  else
    wf_session_tally(session)->counters[WF_FILTERED]++;
}

void wf_session_add(wf_session *session, const wf_case *one, wf_source source) {
  wf_session_hold(session, one, source);
  if (session->pending_work >= wf_session_batch(session)) wf_session_flush(session);
}

static void judge_follow_ups(wf_session *session, wf_cases *waiting, wf_source source) {
  wf_cases list = *waiting;
  *waiting = (wf_cases){0};
  for (size_t i = 0; i < list.count; i++) wf_session_hold(session, &list.cases[i], source);
  wf_cases_free(&list);
  judge_pending(session);
}

// What crashes in the warm-up of an instrumented LLVM has crashed in every case, so no filter may hide it.
static void judge_failed_warm_ups(wf_session *session) {
  wf_subject_coverage *inside = session->judge.subject->coverage;
  while (inside && inside->asked_warm_ups < inside->failed_warm_ups.count) {
    const wf_case one = inside->failed_warm_ups.cases[inside->asked_warm_ups++];
    hold(session, &one, WF_FROM_TEST, WF_NO_PLACE);
    judge_pending(session);
  }
}

void wf_session_flush(wf_session *session) {
  judge_pending(session);
  judge_failed_warm_ups(session);
  while (session->varied.count || session->explored.count) {
    judge_follow_ups(session, &session->varied, WF_FROM_DIALECT);
    judge_follow_ups(session, &session->explored, WF_FROM_EXPLORING);
  }
}

void wf_session_expect(wf_session *session, wf_subject *replies) {
  if (session->replies != replies) wf_session_flush(session);
  session->replies = replies;
}

// ---- Ending ----

void wf_session_describe(wf_session *session, bool is_at_end) {
  double share = session->is_fuzz ? TRIALS_OF_FUZZ : TRIALS_OF_OTHERS;
  size_t budget = (size_t)(share * (double)wf_session_tally(session)->counters[WF_CASES]);
  wf_session_flush(session);
  wf_describe(&session->describer, is_at_end && budget < LEAST_TRIALS ? LEAST_TRIALS : budget,
              fmax(LEAST_SECONDS, wf_seconds() - session->started));
}

void wf_session_settle(wf_session *session) {
  wf_tally *tally = wf_session_tally(session);
  wf_breaker *breaker = &session->judge.subject->breaker;
  tally->filter = session->filter;
  wf_names_add_all(&tally->names[WF_UNKNOWN], &session->explorer.unknown);
  wf_names_add_all(&tally->names[WF_FIELD_STYLES], &session->judge.subject->styles);
  tally->seconds = wf_seconds() - session->started;
  tally->seconds_hung += breaker->lost_to_hangs;
  breaker->lost_to_hangs = 0;
}

void wf_session_close_subjects(wf_session *session) {
  wf_subject *const sides[] = {session->judge.subject, session->judge.reference, session->previous};
  for (size_t i = 0; i < WF_COUNT(sides) && sides[i]; i++) wf_subject_close(sides[i]);
}

void wf_session_free(wf_session *session) {
  wf_session_close_subjects(session);
  wf_baseline_close(session->baseline);
  wf_results_free(&session->results);
  wf_describer_free(&session->describer);
  wf_differ_free(&session->differ);
  wf_explorer_free(&session->explorer);
  wf_coverage_close(session->asked);
  wf_map_free(&session->shapes), wf_map_free(&session->own_texts), wf_map_free(&session->random_rows);
  wf_patch_free(&session->patch);
  free(session->places);
  free(session->judge.aliases.items);
}
