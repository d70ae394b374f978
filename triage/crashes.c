#include "triage/crashes.h"

#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/inputs.h"
#include "oracles/packed.h"

#define SECONDS 20
#define FRAMES 3 // that name a crash

char *wf_harness_path(wf_verb verb, const char *engine) {
  char *name = wf_text("wavefuzz-%s-%s", verb == WF_DIS ? "bytes" : "text", engine),
       *path = wf_program_path(name);
  if (access(path, X_OK))
    wf_die(WF_EXIT_CANNOT_RUN, "the harness %s was not built; it needs %s", path,
           strcmp(engine, "afl") ? "clang and its sanitizer runtime" : "AFL++");
  free(name);
  return path;
}

// With nowhere to send its cases, the harness goes on after a broken law, which the judge then finds.
static wf_run run_harness(const char *harness, wf_span packed) {
  static const char *const settings[] = {"WAVEFUZZ_QUEUE=/dev/null",
                                         "ASAN_OPTIONS=symbolize=1:handle_abort=1:detect_leaks=0",
                                         "UBSAN_OPTIONS=print_stacktrace=1", NULL};
  return wf_run_program((const char *[]){harness, "-exact_artifact_path=/dev/null", "/dev/stdin", NULL},
                        settings, packed, SECONDS);
}

static bool crashes(const char *harness, wf_span packed) {
  wf_run run = run_harness(harness, packed);
  wf_run_free(&run);
  return run.status != 0;
}

// The first frames of the first stack, as "    #0 0x55 in name file:line" gives them, less the runtime's.
static void name_frames(wf_span report, wf_buffer *out) {
  for (size_t count = 0; report.size && count < FRAMES;) {
    wf_span line = wf_span_trim(wf_span_cut(&report, '\n'));
    const char *in = wf_span_starts(line, "#") ? wf_span_find(line, " in ") : NULL;
    if (!in && count) break;
    if (!in) continue;
    wf_span rest = wf_span_after(line, (size_t)(in - line.data) + strlen(" in ")),
            name = wf_span_cut(&rest, ' ');
    if (wf_span_starts(name, "__") || wf_span_starts(name, "fuzzer::") || wf_span_is(name, "abort") ||
        wf_span_is(name, "raise"))
      continue;
    wf_buffer_printf(out, "%s%.*s", count++ ? " < " : " in ", WF_SPAN_ARGS(name));
  }
}

static bool report_crash(wf_session *session, const char *harness, const wf_case *one) {
  wf_buffer packed = {0}, sentence = {0};
  (void)wf_pack_case(&packed, one);
  wf_run run = run_harness(harness, wf_buffer_span(&packed));
  if (run.status) {
    wf_buffer_text(&sentence, run.timed_out ? "the core hangs" : "the core crashes");
    name_frames(wf_buffer_span(&run.errors), &sentence);
    wf_buffer_text(&run.errors, "\n");
    wf_judgement judgement = {.verdict = run.timed_out ? WF_VERDICT_HANG : WF_VERDICT_CRASH,
                              .is_finding = true,
                              .answer.status = run.timed_out ? WF_STATUS_HANG : WF_STATUS_CRASH,
                              .expected.status = WF_STATUS_UNRECORDED,
                              .sentence = wf_buffer_span(&sentence),
                              .cause = wf_buffer_span(&sentence)};
    wf_session_count(session, one, &judgement, wf_buffer_span(&run.errors));
  }
  wf_run_free(&run);
  wf_buffer_free(&sentence);
  wf_buffer_free(&packed);
  return run.status != 0;
}

// The cases are not unpacked with the core's help here, since it is the core that crashes. A case of bytes
// starts at a whole word, so the shortest prefix that crashes ends with it.
static void blame(wf_session *session, const char *harness, const wf_packed *input, wf_span packed) {
  size_t good = WF_PACKED_HEADER, bad = packed.size;
  while (bad - good > 1) {
    size_t middle = good + (bad - good) / 2;
    *(crashes(harness, wf_span_first(packed, middle)) ? &bad : &good) = middle;
  }
  wf_case one = {input->kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM, wf_machine_of(&input->target), {0}};
  wf_span body = wf_span_after(wf_span_first(packed, bad), WF_PACKED_HEADER);
  for (size_t start = body.size; start--;) {
    one.input = wf_span_after(body, start);
    bool can_start = !start || (one.verb == WF_DIS ? start % 4 == 0 : body.data[start - 1] == '\n');
    if (can_start && report_crash(session, harness, &one)) return;
  }
  wf_die(WF_EXIT_CANNOT_RUN, "%s fails on an input, but not every time or not because of it", harness);
}

bool wf_triage_input(wf_session *session, wf_span packed) {
  wf_packed input;
  if (!wf_packed_open(&input, wf_bytes_of(packed), packed.size)) return false;
  char *harness = wf_harness_path(input.kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM, "libfuzzer");
  if (crashes(harness, packed))
    blame(session, harness, &input, packed);
  else
    (void)wf_unpack_cases(packed, wf_session_sink(session));
  free(harness);
  return true;
}
