#include "oracles/subjects/llvm/failure.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "oracles/subjects/coverage/symbols.h"
#include "oracles/subjects/stack.h"

#define UBSAN "reported by UBSan"
#define UNREACHABLE "UNREACHABLE executed at "

// llvm-mc exits 1 if it has refused a line, and so does a sanitizer or a fatal error.
bool wf_llvm_has_ended_well(const wf_run *run, const wf_subject_coverage *coverage) {
  wf_span errors = wf_buffer_span(&run->errors);
  if (run->timed_out || !WIFEXITED(run->status) || WEXITSTATUS(run->status) > 1 ||
      wf_span_find(errors, "LLVM ERROR"))
    return false;
  if (coverage) return !coverage->monitor->run.has_failed;
  return !wf_span_find(errors, "\nSUMMARY: UndefinedBehaviorSanitizer") &&
         !wf_span_find(errors, "==ERROR: AddressSanitizer");
}

// What is left of standard error without the diagnostics about the input, each of which quotes a line and
// points at it, and without LLVM's request for a bug report.
static wf_buffer report_in(wf_span errors) {
  wf_buffer report = {0};
  while (errors.size && !wf_span_starts(errors, "PLEASE submit")) {
    wf_span line = wf_span_cut(&errors, '\n'), rest = errors;
    if (!wf_span_starts(line, WF_LLVM_PLACE)) {
      wf_buffer_printf(&report, "%.*s\n", WF_SPAN_ARGS(line));
      continue;
    }
    (void)wf_span_cut(&rest, '\n');
    wf_span pointer = wf_span_cut(&rest, '\n');
    if (wf_span_find(pointer, "^") && strspn(pointer.data, " ~^") >= pointer.size) errors = rest;
  }
  return report;
}

// Reads the place in one of these lines:
//   llvm-mc: FILE:LINE: FUNCTION: Assertion `...' failed.
//   UNREACHABLE executed at FILE:LINE!
//   FILE:LINE:COLUMN: runtime error: ...
static wf_source_place failed_check_in(wf_span report) {
  while (report.size) {
    wf_span line = wf_span_cut(&report, '\n');
    const char *assertion = wf_span_find(line, ": Assertion `");
    if (assertion)
      (void)wf_span_word(&line);
    else if (wf_span_starts(line, UNREACHABLE))
      line = wf_span_after(line, strlen(UNREACHABLE));
    else if (!wf_span_find(line, ": runtime error: "))
      continue;
    wf_span file = wf_span_cut(&line, ':'), number = wf_span_cut(&line, ':'), function = {"", 0};
    if (assertion && line.size && assertion > line.data)
      function = (wf_span){line.data, (size_t)(assertion - line.data)};
    return (wf_source_place){wf_plain_path(file), wf_plain_function_name(function),
                             number.size ? (unsigned)strtoul(number.data, NULL, 10) : 0};
  }
  return (wf_source_place){0};
}

// Adds the cause to `how`, then its place and the stack, and frees it.
static wf_answer crash_with(wf_buffer *how, wf_span errors, wf_subject_coverage *coverage,
                            const wf_raw_stack *raw, wf_arena *arena) {
  wf_buffer report = report_in(errors), frames = {0};
  wf_describe_death(wf_buffer_span(&report), how);
  wf_source_place check = failed_check_in(wf_buffer_span(&report));
  if (check.line) wf_buffer_printf(how, " (%s:%u)", basename(check.file), check.line);
  if (coverage) {
    coverage->failed_check = check;
    wf_places stack = wf_name_stack(coverage, raw);
    for (size_t i = 0; i < stack.count; i++)
      wf_buffer_printf(&frames, "#%zu 0x0 in %s\n", i, stack.items[i].function);
    wf_describe_death(wf_buffer_span(&frames), how);
  }
  wf_answer answer = {WF_STATUS_CRASH, {0}, wf_arena_copy(arena, wf_buffer_span(how))};
  wf_buffer_free(&frames);
  wf_buffer_free(&report);
  wf_buffer_free(how);
  return answer;
}

// The length of what the warm-up has written to standard error.
static size_t warm_up_size(wf_span errors, const wf_subject_coverage *coverage) {
  const char *end =
      coverage && coverage->monitor->run.cases_ended ? wf_span_find(errors, WF_LLVM_PLACE) : NULL;
  return end ? (size_t)(end - errors.data) : 0;
}

wf_answer wf_llvm_failure(const wf_run *run, wf_subject_coverage *coverage, wf_arena *arena) {
  if (run->timed_out || (coverage && coverage->monitor->run.has_hung))
    return (wf_answer){WF_STATUS_HANG, {0}, wf_span_of("no answer in time")};
  wf_buffer how = {0};
  wf_span errors = wf_buffer_span(&run->errors);
  errors = wf_span_after(errors, warm_up_size(errors, coverage));
  if (coverage && wf_span_find(errors, ": runtime error: "))
    wf_buffer_text(&how, UBSAN);
  else
    wf_describe_status(&how, run->status);
  return crash_with(&how, errors, coverage, coverage ? &coverage->monitor->run.stack : NULL, arena);
}

wf_answer wf_llvm_warm_up_failure(const wf_run *run, wf_subject_coverage *coverage, wf_arena *arena) {
  wf_buffer how = {0};
  wf_span errors = wf_buffer_span(&run->errors);
  wf_buffer_text(&how, UBSAN);
  return crash_with(&how, wf_span_first(errors, warm_up_size(errors, coverage)), coverage,
                    &coverage->monitor->run.warm_up_stack, arena);
}
