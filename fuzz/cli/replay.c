#include <stdlib.h>

#include "fuzz/campaign/jobs.h"
#include "fuzz/cli/cli.h"
#include "oracles/cases/inputs.h"
#include "oracles/code/kernel_files.h"
#include "oracles/judge/file_acceptance.h"
#include "triage/report/report.h"
#include "triage/run/sightings.h"
#include "triage/run/stored_rows.h"
#include "triage/store/json.h"

#define LONGEST_SHOWN 120

typedef struct {
  size_t count;
  wf_buffer first;
} row_count;

typedef struct {
  wf_session session;
  const arguments *given;
  const wf_machine *only; // of --cpu
  // The replies in case files, and those in recordings, whose subject may be one with known departures.
  wf_subject *expectations, *recordings;
  bool is_in_recording, is_single;
  const char *path;        // of the file in hand
  const char *kernel_file; // the same if that is a .s or .ll file, or else NULL
  bool is_in_test;         // the `file` rows in hand are someone's own, and not those that a run has kept
  size_t taken;
  wf_names unknown_gpus; // of cases that were not compared
  row_count unanswered;  // they get none of their expected answer, or only part
  row_count unchecked;   // they have a whole file and no reply, and the reference cannot tell its object
} replay;

// Those that have replies wait for the end.
static void judge_waiting_rows(replay *replay) {
  if (!replay->session.replies) wf_session_flush(&replay->session);
}

static void start_file(void *context, const char *recorded_subject) {
  replay *replay = context;
  replay->is_in_recording = recorded_subject;
  if (!recorded_subject || !strcmp(recorded_subject, replay->recordings->name)) return;
  wf_session_flush(&replay->session);
  replay->recordings->name = recorded_subject;
}

// A corpus names a case by its hash. A finding counts only if the core has shown it, and so could again.
static bool is_kept_by_run(const char *path, const wf_case *one) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  char *in_corpus = wf_kernel_file_name(one), *folder = wf_text("%.*s.", (int)(name - path), path);
  json_t *finding = strcmp(name, "case.tsv") ? NULL : wf_json_load(folder, "finding.json");
  bool is_kept = !strcmp(name, in_corpus) || !strcmp(wf_json_get_text(finding, "against"), WF_CORE_NAME);
  json_decref(finding);
  free(in_corpus), free(folder);
  return is_kept;
}

static void note_whether_test(replay *replay, const wf_case *one) {
  bool is_test = !replay->is_in_recording && !is_kept_by_run(replay->path, one);
  if (is_test != replay->is_in_test) judge_waiting_rows(replay);
  replay->is_in_test = is_test;
}

static void take_case(void *context, const wf_case *found, const wf_answer *expected) {
  replay *replay = context;
  wf_case one = *found;
  if (wf_interrupted) return;
  if (replay->only && one.machine->known && one.machine->target.gpu != replay->only->target.gpu) {
    wf_session_tally(&replay->session)->counters[WF_FILTERED]++;
    return;
  }
  if (one.verb == WF_ASM && replay->is_in_recording && replay->session.judge.subject->offers.has_dialect &&
      wf_is_llvm(replay->recordings)) {
    wf_session_tally(&replay->session)->counters[WF_FILTERED]++;
    return;
  }
  if (VALUE(replay->given, MATTR) && !strcmp(one.machine->features, "-"))
    one.machine = wf_machine_named(wf_span_of(one.machine->cpu), wf_span_of(VALUE(replay->given, MATTR)));
  if (!one.machine->known && replay->only) {
    (void)wf_names_add(&replay->unknown_gpus, one.machine->error.message);
    return;
  }
  if (!one.machine->known && replay->session.judge.subject->kind == WF_SUBJECT_CORE)
    wf_die(WF_EXIT_BAD_INPUT, "%s", one.machine->error.message);
  if (one.verb == WF_FILE) note_whether_test(replay, found);
  wf_subject *replies = !expected || VALUE(replay->given, AGAINST) ? NULL
                        : replay->is_in_recording                  ? replay->recordings
                                                                   : replay->expectations;
  wf_session_expect(&replay->session, replies);
  if (replies) wf_expect(replies, &one, expected);
  // Rows with replies are judged together at the end, since a later row may hold the reassembly of an earlier
  // row's text.
  (replies ? wf_session_hold : wf_session_add)(&replay->session, &one,
                                               replies || replay->is_single ? WF_FROM_TEST : WF_FROM_CORPUS);
  replay->taken++;
}

static void pass_over(void *context, const char *path) {
  (void)wf_names_add(&wf_session_tally(&((replay *)context)->session)->names[WF_PASSED_OVER], path);
}

// Such a case takes long, so it does not wait for a batch.
static bool take_kernel_file(void *context, const char *path, bool is_in_folder) {
  replay *replay = context;
  replay->path = path;
  if (!wf_is_kernel_file(path)) return false;
  judge_waiting_rows(replay);
  replay->is_in_recording = false, replay->is_single = !is_in_folder;
  replay->kernel_file = path;
  const char *why =
      wf_interrupted ? NULL : wf_read_kernel_file(path, replay->only, (wf_case_sink){take_case, replay});
  if (why && !is_in_folder) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, why);
  if (why) pass_over(replay, path);
  judge_waiting_rows(replay);
  replay->is_single = false, replay->kernel_file = NULL;
  return true;
}

// A tool may do only part of what another tool's recording holds. But a row of a case file is a test that
// someone wants run, and what the tool itself once answered, it has lost.
static bool is_unanswered(const replay *replay, const wf_case *one, const wf_judgement *judgement) {
  wf_subject *replies = replay->session.replies;
  bool is_own = replies == replay->recordings && !strcmp(replies->name, replay->session.judge.subject->name);
  wf_answer expected;
  if (!is_own && replies != replay->expectations) return false;
  if (judgement->compared)
    return judgement->lacks_effects ||
           (is_own && judgement->expected.status == WF_STATUS_OK && judgement->expected.text.size &&
            one->verb == WF_DIS && !judgement->answer.text.size);
  wf_ask(replies, one, 1, &expected, NULL);
  return wf_has_opinion(&expected) && !wf_has_opinion(&judgement->answer);
}

// An object that obeys the laws without a reference may still be wrong. A refusal of a valid file has been
// judged, and found to be allowed.
static bool is_unchecked(const wf_case *one, const wf_judgement *judgement) {
  if (one->verb == WF_FILE && wf_has_instruction(&judgement->answer))
    return !wf_has_instruction(&judgement->expected) || judgement->is_partly_unchecked;
  if (one->verb == WF_FILE && wf_refuses_for_lack_of_directive(one, &judgement->answer, &judgement->expected))
    return true;
  return judgement->verdict == WF_VERDICT_UNSUPPORTED &&
         !(judgement->answer.status == WF_STATUS_REJECT && wf_has_instruction(&judgement->expected));
}

static const char *remedy_of(const replay *replay) {
  return replay->session.judge.reference->kind == WF_SUBJECT_LIVE ? "" : " (try --against llvm:VERSION)";
}

// A folder may also hold source for another kind of subject, and programs for another release of llc.
static void note_unchecked_file(replay *replay, const wf_case *one, const wf_judgement *judgement) {
  bool is_taken = wf_has_instruction(&judgement->answer);
  wf_span why = (is_taken ? &judgement->expected : &judgement->answer)->text;
  if (judgement->is_partly_unchecked)
    why = wf_span_of("it cannot tell some data, metadata, flags or symbols");
  if (replay->is_single || is_taken ||
      (one->verb == WF_FILE && wf_subject_has_verb(replay->session.judge.subject, one->machine, WF_FILE)))
    wf_session_note_gap(&replay->session, "%s was not checked, since the %s does not take it%s%s%.*s",
                        replay->kernel_file, is_taken ? "reference" : "subject",
                        is_taken ? remedy_of(replay) : "", why.size ? ": " : "",
                        WF_SPAN_ARGS(wf_span_first(why, LONGEST_SHOWN)));
  else
    pass_over(replay, replay->kernel_file);
}

static void count_row(row_count *rows, const wf_case *one) {
  if (rows->count++) return;
  wf_write_case(&rows->first, &(wf_case){one->verb, one->machine, wf_span_first(one->input, LONGEST_SHOWN)});
  for (char *at = rows->first.data; *at; at++) *at = (char)(*at == '\t' ? ' ' : *at);
}

static void note_uncompared(replay *replay, const wf_case *one, const wf_judgement *judgement) {
  if (!one->machine->known && !judgement->compared) {
    (void)wf_names_add(&replay->unknown_gpus, one->machine->error.message);
  } else if (replay->kernel_file && wf_is_kernel_case(one) && is_unchecked(one, judgement)) {
    note_unchecked_file(replay, one, judgement);
  } else if (is_unanswered(replay, one, judgement)) {
    count_row(&replay->unanswered, one);
  } else if (replay->is_in_test && !replay->session.replies && one->verb == WF_FILE &&
             wf_has_instruction(&judgement->answer) && is_unchecked(one, judgement)) {
    count_row(&replay->unchecked, one);
  }
}

// A finding explains itself in the report. Any other verdict on a single case is explained here.
static void take_judged(void *context, const wf_case *one, const wf_judgement *judgement) {
  replay *replay = context;
  wf_buffer text = {0};
  if (judgement->is_finding) return;
  note_uncompared(replay, one, judgement);
  if (replay->is_single) wf_put_explanation(&text, one, judgement);
  print_text(&text);
}

static void note_gaps(replay *replay) {
  wf_session *session = &replay->session;
  for (size_t i = 0; i < replay->unknown_gpus.count; i++)
    wf_session_note_gap(session, "some cases were not checked: %s", replay->unknown_gpus.items[i]);
  if (replay->unanswered.count)
    wf_session_note_gap(session,
                        "the subject answers `unsupported`, says too little, or differs from a doubtful "
                        "recorded reply in %zu of the rows that expect an answer, such as: %s",
                        replay->unanswered.count, replay->unanswered.first.data);
  if (replay->unchecked.count)
    wf_session_note_gap(session,
                        "the reference cannot tell the whole object%s in %zu of the rows, such as: %s",
                        remedy_of(replay), replay->unchecked.count, replay->unchecked.first.data);
  if (wf_interrupted)
    wf_session_note_gap(session, "the replay was interrupted");
  else if (!replay->taken && replay->given->path_count)
    wf_session_note_gap(session, "nothing was checked: there is no case%s in what was given",
                        replay->only ? " for that GPU" : "");
}

static void replay_one(replay *replay, wf_case one) {
  replay->is_single = true;
  take_case(replay, &one, NULL);
  wf_session_flush(&replay->session);
  replay->is_single = false;
}

wf_exit run_replay(const arguments *given) {
  size_t single = (size_t) !!VALUE(given, HEX) + !!VALUE(given, WORDS) + !!VALUE(given, TEXT);
  if (single + (given->path_count > 0) != 1 && (single || !(VALUE(given, BASELINE) || VALUE(given, CODE))))
    wf_die(
        WF_EXIT_BAD_INPUT,
        "replay takes paths, or --cpu with one of --hex, --words and --text, or --baseline or --code alone");
  replay state = {.given = given,
                  .only = machine_option(given),
                  .expectations = wf_open_expectations(),
                  .recordings = wf_open_expectations()};
  if (single && !state.only) wf_die(WF_EXIT_BAD_INPUT, "one case needs --cpu");
  wf_buffer bytes = single && !VALUE(given, TEXT) ? bytes_option(given) : (wf_buffer){0};
  wf_target *targets = NULL;
  size_t target_count = state.only ? targets_option(given, &targets) : 0;
  wf_real_code code = code_option(given, targets, target_count);
  start_session(&state.session, given, NULL);
  wf_catch_interrupts();
  if (code.instructions) wf_session_try_code(&state.session, &code);
  state.session.on_judged.take = take_judged, state.session.on_judged.context = &state;
  if (state.only && bytes.size) replay_one(&state, (wf_case){WF_DIS, state.only, wf_buffer_span(&bytes)});
  if (state.only && VALUE(given, TEXT)) {
    wf_span text = wf_span_of(VALUE(given, TEXT));
    replay_one(&state,
               (wf_case){wf_span_starts(text, WF_MNEMONIC_FIELD "=") ? WF_ENC : WF_ASM, state.only, text});
  }
  for (size_t i = 0; i < given->path_count; i++)
    wf_read_case_files(given->paths[i], (wf_case_reader){{take_case, &state},
                                                         start_file,
                                                         pass_over,
                                                         state.session.judge.subject->offers.has_dialect,
                                                         take_kernel_file});
  wf_session_flush(&state.session);
  wf_session_expect(&state.session, NULL);
  state.session.on_judged.take = NULL;
  wf_session_ask_baseline(&state.session, NULL, 0, (wf_share_of_work){.shards = 1, .jobs = 1});
  note_gaps(&state);
  wf_exit status = finish_session(&state.session, given, (request){.code = &code, .fails_if_stale = true});
  wf_real_code_free(&code);
  free(targets);
  state.expectations->close(state.expectations);
  state.recordings->close(state.recordings);
  wf_names_free(&state.unknown_gpus);
  wf_buffer_free(&state.unanswered.first), wf_buffer_free(&state.unchecked.first);
  wf_buffer_free(&bytes);
  return status;
}
