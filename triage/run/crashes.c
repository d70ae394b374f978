#include "triage/run/crashes.h"

#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/cases/packed.h"
#include "oracles/subjects/stack.h"
#include "triage/gate/gate.h"

#define SECONDS (6 * WF_HANG_SECONDS)
#define LAWS_ASIDE "WAVEFUZZ_QUEUE=/dev/null" // a broken law is left for the judge to find

char *wf_harness_path(wf_verb verb, const char *engine) {
  char *name = wf_text("wavefuzz-%s-%s", verb == WF_DIS ? "bytes" : "text", engine),
       *path = wf_program_path(name);
  if (access(path, X_OK))
    wf_die(WF_EXIT_CANNOT_RUN, "the harness %s was not built; it needs %s", path,
           strcmp(engine, "afl") ? "clang and its sanitizer runtime" : "AFL++");
  free(name);
  return path;
}

static void add_sized(wf_buffer *to, wf_span packed) {
  wf_buffer_add(to, (wf_span){(const char *)&(uint32_t){(uint32_t)packed.size}, sizeof(uint32_t)});
  wf_buffer_add(to, packed);
}

static wf_span cut_sized(wf_span *rest) {
  uint32_t size = 0;
  memcpy(&size, rest->data, sizeof size);
  wf_span packed = {rest->data + sizeof size, size};
  *rest = wf_span_after(*rest, sizeof size + size);
  return packed;
}

static wf_buffer sort_inputs(const char *harness, wf_span inputs) {
  static const char *const settings[] = {LAWS_ASIDE, WF_SORT_VARIABLE "=1",
                                         "ASAN_OPTIONS=symbolize=0:detect_leaks=0", NULL};
  wf_run run = wf_run_program((const char *[]){harness, NULL}, settings, inputs, SECONDS);
  if (run.status) wf_die(WF_EXIT_CANNOT_RUN, "%s does not run: %.500s", harness, run.errors.data);
  wf_buffer_free(&run.errors);
  return run.output;
}

static uint64_t place_of_death(const char *harness, wf_span packed) {
  wf_buffer input = {0};
  add_sized(&input, packed);
  wf_buffer line = sort_inputs(harness, wf_buffer_span(&input));
  uint64_t place = strtoull(line.data, NULL, 16);
  wf_buffer_free(&line);
  wf_buffer_free(&input);
  return place;
}

const wf_finding *wf_triage_case(wf_session *session, const wf_case *one) {
  static const char *const settings[] = {LAWS_ASIDE, "ASAN_OPTIONS=symbolize=1:handle_abort=1:detect_leaks=0",
                                         "UBSAN_OPTIONS=print_stacktrace=1", NULL};
  wf_buffer packed = {0}, stack = {0}, frames = {0};
  if (!wf_pack_case(&packed, one)) return NULL;
  char *harness = wf_harness_path(one->verb, "libfuzzer"),
       *limit = wf_text("-timeout=%d", WF_HANG_SECONDS / 2);
  wf_run run =
      wf_run_program((const char *[]){harness, limit, "-exact_artifact_path=/dev/null", "/dev/stdin", NULL},
                     settings, wf_buffer_span(&packed), SECONDS);
  wf_finding *found = NULL;
  if (run.status) {
    bool hangs = run.timed_out || wf_span_find(wf_buffer_span(&run.errors), "libFuzzer: timeout");
    if (!hangs) wf_name_frames(wf_buffer_span(&run.errors), &frames); // where a loop is stopped is chance
    if (frames.size) wf_buffer_printf(&stack, WF_STACK_PREFIX "%s", frames.data);
    wf_buffer_text(&run.errors, "\n");
    wf_difference death =
        hangs ? wf_difference_of(WF_VERDICT_HANG, WF_AS_VERDICT_SAYS, "")
              : wf_difference_of(WF_VERDICT_CRASH, WF_DIES, wf_intern(wf_buffer_span(&stack)));
    death.impact = WF_MISREADS; // the input may be valid: the core cannot be asked, as it would die here too
    wf_judgement judgement = {.verdict = death.kind,
                              .is_finding = true,
                              .answer.status = hangs ? WF_STATUS_HANG : WF_STATUS_CRASH,
                              .expected.status = WF_STATUS_UNRECORDED,
                              .differences = {&death, 1}};
    wf_session_count(session, one, &judgement);
    wf_answer_row *row =
        wf_rows_add(&session->results.answers.wrong,
                    &(wf_answer_row){*one, judgement, .against = session->results.setting.against,
                                     .is_random = true, .ends_core = true});
    wf_gate_row(session->baseline, row);
    found = wf_describe_harness_death(&session->describer, row, wf_buffer_span(&run.errors));
  } else {
    wf_session_count(session, one,
                     &(wf_judgement){WF_VERDICT_UNRECORDED, .expected.status = WF_STATUS_UNRECORDED});
    wf_answers_note_right(&session->results.answers, wf_case_key(one), WF_FULLY_ANSWERED);
  }
  wf_run_free(&run);
  wf_buffer_free(&frames);
  wf_buffer_free(&stack);
  wf_buffer_free(&packed);
  free(limit);
  free(harness);
  return found;
}

static bool dies_alone(const char *harness, const wf_case *one, uint64_t place) {
  wf_buffer packed = {0};
  bool dies = wf_pack_case(&packed, one) && place_of_death(harness, wf_buffer_span(&packed)) == place;
  wf_buffer_free(&packed);
  return dies;
}

// The cases are not unpacked with the core's help here, since it is the core that crashes. A case of bytes
// starts at a whole word, so the shortest prefix that crashes ends with it.
static const wf_finding *blame(wf_session *session, const char *harness, wf_case one, wf_span packed,
                               uint64_t place) {
  size_t good = WF_PACKED_HEADER, bad = packed.size;
  while (bad - good > 1) {
    size_t middle = good + (bad - good) / 2;
    *(place_of_death(harness, wf_span_first(packed, middle)) == place ? &bad : &good) = middle;
  }
  wf_span body = wf_span_after(wf_span_first(packed, bad), WF_PACKED_HEADER);
  for (size_t start = body.size; start--;) {
    one.input = wf_span_after(body, start);
    bool can_start = !start || (one.verb == WF_DIS ? start % 4 == 0 : body.data[start - 1] == '\n');
    if (can_start && dies_alone(harness, &one, place)) return wf_triage_case(session, &one);
  }
  wf_die(WF_EXIT_CANNOT_RUN, "%s fails on an input, but not every time or not because of it", harness);
}

bool wf_crash_files_add(wf_crash_files *files, wf_span packed) {
  wf_packed input;
  if (packed.size > UINT32_MAX || !wf_packed_open(&input, wf_bytes_of(packed), packed.size)) return false;
  add_sized(&files->inputs[input.kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM], packed);
  return true;
}

static void count_death(wf_session *session, wf_crash_files *files, const char *harness, wf_verb verb,
                        wf_span packed, uint64_t place) {
  wf_packed input;
  (void)wf_packed_open(&input, wf_bytes_of(packed), packed.size);
  wf_case one = {verb, wf_machine_of(&input.target), {0}};
  uint64_t *number = wf_map_at(&files->findings, place);
  if (!*number) {
    const wf_finding *found = blame(session, harness, one, packed, place);
    if (!found) wf_die(WF_EXIT_CANNOT_RUN, "%s fails on an input, but not every time", harness);
    WF_PUSH(files->signatures, files->count, found->signature);
    *number = files->count;
    return;
  }
  wf_finding *known = wf_findings_find(&session->results.findings, files->signatures[*number - 1]);
  ++*wf_finding_share(known, wf_session_tally(session)->id);
  (void)wf_names_add(&known->gpus, wf_gpu_name(one.machine));
  wf_session_tally(session)->counters[WF_CASES]++;
  wf_session_tally(session)->verdicts[known->kind]++;
}

static void judge_case(void *session, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_session_add(session, one, WF_FROM_CORPUS);
}

void wf_triage_files(wf_session *session, wf_crash_files *files) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    if (!files->inputs[verb].size) continue;
    char *harness = wf_harness_path(verb, "libfuzzer");
    wf_buffer places = sort_inputs(harness, wf_buffer_span(&files->inputs[verb]));
    char *line = places.data;
    for (wf_span rest = wf_buffer_span(&files->inputs[verb]); rest.size;) {
      wf_span packed = cut_sized(&rest);
      uint64_t place = strtoull(line, &line, 16);
      if (place)
        count_death(session, files, harness, verb, packed, place);
      else
        (void)wf_unpack_cases(packed, (wf_case_sink){judge_case, session});
    }
    files->inputs[verb].size = 0;
    wf_buffer_free(&places);
    free(harness);
  }
}

void wf_crash_files_free(wf_crash_files *files) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_buffer_free(&files->inputs[verb]);
  wf_map_free(&files->findings);
  free(files->signatures);
}
