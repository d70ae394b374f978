// The commands that run the judge: fuzz, replay and triage.
#include <stdlib.h>

#include "fuzz/campaign.h"
#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/inputs.h"
#include "triage/crashes.h"

#define DEFAULT_SECONDS 30

static const char *patterns_option(const char *list) {
  wf_span idle = list ? wf_idle_pattern(list) : (wf_span){0};
  if (idle.size) wf_die(WF_EXIT_BAD_INPUT, "no format or mnemonic matches '%.*s'", WF_SPAN_ARGS(idle));
  return list;
}

static void start(wf_session *session, const arguments *given, const char *folder) {
  wf_filter filter = {VALUE(given, VALID_ONLY), patterns_option(VALUE(given, ONLY)),
                      patterns_option(VALUE(given, SKIP))};
  wf_subject *subject = subject_option(given, OPTION_SUBJECT, "builtin");
  wf_subject *reference =
      subject_option(given, OPTION_AGAINST, subject->kind == WF_SUBJECT_CORE ? "recorded" : "builtin");
  wf_session_start(session, subject, reference, VALUE(given, STRICT),
                   VALUE(given, OUT) ? VALUE(given, OUT) : folder);
  session->filter = filter;
}

// A run that has checked nothing must not look like a clean one.
static wf_exit finish(wf_session *session, const arguments *given, const wf_target *requested, size_t count) {
  wf_exit status = wf_session_finish(session);
  session->judge.subject->close(session->judge.subject);
  session->judge.reference->close(session->judge.reference);
  for (size_t i = 0; i < count; i++)
    if (!wf_map_get(&session->checked, requested[i].gpu->number))
      wf_die(WF_EXIT_CANNOT_RUN, "nothing was checked for %s: the subject answered none of its cases",
             requested[i].gpu->name);
  if (VALUE(given, AGAINST) && !session->answered_by_reference)
    wf_die(WF_EXIT_CANNOT_RUN, "the reference %s answered none of the cases", VALUE(given, AGAINST));
  if (!session->checked.count && status == WF_EXIT_CLEAN && !session->compared)
    wf_die(WF_EXIT_CANNOT_RUN, "nothing was checked: the subject answered none of the cases");
  wf_map_free(&session->checked);
  wf_map_free(&session->judge.dialects);
  return status;
}

static void name_targets(const char *heading, const wf_target *targets, size_t count) {
  if (!count) return;
  wf_buffer text = {0};
  wf_buffer_text(&text, heading);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && targets[end].gpu == targets[first].gpu) end++;
    wf_target modes[WF_MAX_MODES];
    wf_buffer_printf(&text, "%s%s", first ? ", " : "", targets[first].gpu->name);
    if (end - first < wf_gpu_modes(targets[first].gpu, modes))
      for (size_t i = first; i < end; i++)
        wf_buffer_printf(&text, "%s%s%s", i == first ? " (" : "; ", wf_target_features(&targets[i]),
                         i + 1 == end ? ")" : "");
    else if (end - first > 1)
      wf_buffer_printf(&text, " (%zu modes)", end - first);
  }
  wf_buffer_text(&text, "\n");
  wf_output(wf_buffer_span(&text));
  wf_buffer_free(&text);
}

// The shipped recordings are a help, not a need: without them the laws are still checked.
static bool both_know(const wf_session *session, const arguments *given, const wf_target *target) {
  const wf_machine *machine = wf_machine_of(target);
  return wf_subject_knows(session->judge.subject, machine) &&
         (!VALUE(given, AGAINST) || wf_subject_knows(session->judge.reference, machine));
}

static wf_engine_kind engine_option(const arguments *given) {
  const char *const names[] = {wf_engine_name(WF_LIBFUZZER), wf_engine_name(WF_AFL)},
                    *name = VALUE(given, ENGINE);
  if (!name || !strcmp(name, names[WF_LIBFUZZER])) return WF_LIBFUZZER;
  if (strcmp(name, names[WF_AFL]) != 0) fail_unknown("engine", name, "fuzz", names, WF_COUNT(names));
  return WF_AFL;
}

wf_exit run_fuzz(const arguments *given) {
  wf_engine_kind engine = engine_option(given);
  double seconds = seconds_option(given, OPTION_TIME, DEFAULT_SECONDS);
  wf_target *asked = NULL, *run = NULL, *skipped = NULL;
  size_t count = targets_option(given, &asked), run_count = 0, skipped_count = 0;
  wf_session session;
  start(&session, given, "wavefuzz-out");
  for (size_t i = 0; i < count; i++) {
    if (both_know(&session, given, &asked[i]))
      WF_PUSH(run, run_count, asked[i]);
    else
      WF_PUSH(skipped, skipped_count, asked[i]);
  }
  name_targets("Targets: ", run, run_count);
  name_targets("Skipped, as one side does not know them: ", skipped, skipped_count);
  wf_flush();
  if (!run_count)
    wf_die(WF_EXIT_CANNOT_RUN, "there is no target that both the subject and the reference know");
  wf_run_campaign(&session, run, run_count, engine, seconds);
  wf_exit status = finish(&session, given, asked, VALUE(given, CPU) ? count : 0);
  free(asked);
  free(run);
  free(skipped);
  return status;
}

typedef struct {
  wf_session session;
  const arguments *given;
  const wf_machine *only; // of --cpu
  wf_subject *reference, *expectations;
  size_t taken;
} replay;

static void judge_against(replay *of, wf_subject *reference) {
  if (of->session.judge.reference != reference) wf_session_flush(&of->session);
  of->session.judge.reference = reference;
}

static void take_case(void *context, const wf_case *found, const wf_answer *expected) {
  replay *of = context;
  wf_case one = *found;
  if (of->only && !(one.machine->known && one.machine->target.gpu == of->only->target.gpu)) return;
  if (VALUE(of->given, MATTR) && !strcmp(one.machine->features, "-"))
    one.machine = wf_machine_named(wf_span_of(one.machine->cpu), wf_span_of(VALUE(of->given, MATTR)));
  if (!one.machine->known && of->session.judge.subject->kind == WF_SUBJECT_CORE)
    wf_die(WF_EXIT_BAD_INPUT, "%s", one.machine->error.message);
  bool by_own_reply = expected && !VALUE(of->given, AGAINST);
  judge_against(of, by_own_reply ? of->expectations : of->reference);
  if (by_own_reply) wf_expect(of->expectations, &one, expected);
  // Rows with replies wait for each other, since a later one may hold the way back of an earlier.
  (by_own_reply ? wf_session_hold : wf_session_add)(&of->session, &one);
  of->taken++;
}

wf_exit run_replay(const arguments *given) {
  size_t single = (size_t) !!VALUE(given, HEX) + !!VALUE(given, WORDS) + !!VALUE(given, TEXT);
  if (single + (given->path_count > 0) != 1)
    wf_die(WF_EXIT_BAD_INPUT, "replay takes either paths, or --cpu with one of --hex, --words and --text");
  replay state = {.given = given, .only = machine_option(given), .expectations = wf_open_expectations()};
  const wf_machine *machine = state.only;
  if (single && !machine) wf_die(WF_EXIT_BAD_INPUT, "one case needs --cpu");
  wf_buffer bytes = single && !VALUE(given, TEXT) ? bytes_option(given) : (wf_buffer){0};
  start(&state.session, given, NULL);
  state.reference = state.session.judge.reference;
  if (single)
    take_case(&state,
              &(wf_case){bytes.size ? WF_DIS : WF_ASM, machine,
                         bytes.size ? wf_buffer_span(&bytes) : wf_span_of(VALUE(given, TEXT))},
              NULL);
  for (size_t i = 0; i < given->path_count; i++)
    wf_read_cases(given->paths[i], (wf_case_sink){take_case, &state});
  if (!state.taken)
    wf_die(WF_EXIT_CANNOT_RUN, "nothing was checked: there is no case%s in what was given",
           state.only ? " for that GPU" : "");
  wf_subject *unused =
      state.session.judge.reference == state.reference ? state.expectations : state.reference;
  wf_exit status = finish(&state.session, given, NULL, 0);
  unused->close(unused);
  wf_buffer_free(&bytes);
  return status;
}

typedef struct {
  wf_session session;
  bool in_folder;
} triage;

static void take_crash_file(void *context, const char *path) {
  triage *of = context;
  wf_buffer file = wf_read_file(path);
  if (!wf_triage_input(&of->session, wf_buffer_span(&file)) && !of->in_folder)
    wf_die(WF_EXIT_BAD_INPUT, "%s is not an input of the bytes or text harness", path);
  wf_buffer_free(&file);
}

wf_exit run_triage(const arguments *given) {
  if (!given->path_count) wf_die(WF_EXIT_BAD_INPUT, "triage needs crash files, or folders of them");
  triage state;
  start(&state.session, given, NULL);
  for (size_t i = 0; i < given->path_count; i++) {
    state.in_folder = wf_is_folder(given->paths[i]);
    wf_each_file(given->paths[i], take_crash_file, &state);
  }
  return finish(&state.session, given, NULL, 0);
}
