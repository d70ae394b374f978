// llvm-mc prints nothing until its input ends, so it runs once for each batch.
#include <stdlib.h>
#include <sys/wait.h>

#include "oracles/base/process.h"
#include "oracles/subjects/llvm.h"

// A line can give both an error and bytes, or neither, so a marker follows each.
#define MARKER ".byte 7"
#define MARKER_ECHO ".byte\t7"
#define ENCODING "; encoding: "

static wf_answer read_encoding(wf_span line, const char *comment, wf_arena *arena) {
  size_t at = (size_t)(comment - line.data);
  wf_span list = wf_span_after(line, at + strlen(ENCODING));
  wf_buffer bytes = {0};
  wf_answer answer = {WF_STATUS_UNSUPPORTED, {0}, wf_span_of("a symbol here needs a relocation")};
  if (!wf_span_find(list, "A") && !wf_read_typed_bytes(list, false, &bytes)) // a fixup's bits are shown as A
    answer = (wf_answer){WF_STATUS_OK, wf_arena_copy(arena, wf_buffer_span(&bytes)),
                         wf_arena_copy(arena, wf_span_trim(wf_span_first(line, at)))};
  wf_buffer_free(&bytes);
  return answer;
}

// Returns whether every marker came back.
static bool read_output(wf_span rest, const size_t *chosen, size_t count, wf_answer *answers,
                        wf_arena *arena) {
  size_t index = 0;
  while (rest.size && index < count) {
    wf_span line = wf_span_trim(wf_span_cut(&rest, '\n'));
    const char *comment = wf_span_find(line, ENCODING);
    if (wf_span_is(line, MARKER_ECHO))
      index++;
    else if (comment && answers[chosen[index]].status == WF_STATUS_UNRECORDED)
      answers[chosen[index]] = read_encoding(line, comment, arena);
    else if (wf_span_find(line, "fixup A"))
      answers[chosen[index]] =
          (wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of("a symbol here needs a relocation")};
  }
  return index == count;
}

static void read_errors(wf_span rest, size_t lines_per_case, const size_t *chosen, size_t count,
                        wf_answer *answers, wf_arena *arena) {
  while (rest.size) {
    wf_span line = wf_span_cut(&rest, '\n');
    const char *message = wf_span_starts(line, "<stdin>:") ? wf_span_find(line, ": error: ") : NULL;
    if (!message) continue;
    size_t number = strtoul(line.data + strlen("<stdin>:"), NULL, 10) - 1;
    if (number % lines_per_case || number / lines_per_case >= count) continue;
    wf_answer *answer = &answers[chosen[number / lines_per_case]];
    if (answer->status == WF_STATUS_REJECT) continue;
    wf_span reason = wf_span_after(line, (size_t)(message - line.data) + strlen(": error: "));
    *answer = (wf_answer){WF_STATUS_REJECT, {0}, wf_arena_copy(arena, reason)};
  }
}

static wf_answer describe_failure(const wf_run *run, wf_arena *arena) {
  if (run->timed_out) return (wf_answer){WF_STATUS_HANG, {0}, wf_span_of("no answer in time")};
  wf_buffer how = {0};
  wf_describe_status(&how, run->status);
  wf_span errors = wf_buffer_span(&run->errors), first = wf_span_cut(&errors, '\n');
  if (first.size && !wf_span_starts(first, "PLEASE"))
    wf_buffer_printf(&how, ": %.*s", WF_SPAN_ARGS(wf_span_first(first, 300)));
  wf_answer answer = {WF_STATUS_CRASH, {0}, wf_arena_copy(arena, wf_buffer_span(&how))};
  wf_buffer_free(&how);
  return answer;
}

void wf_llvm_assemble(const char *program, double timeout, const wf_case *cases, const size_t *chosen,
                      size_t count, wf_answer *answers, wf_arena *arena) {
  const wf_machine *machine = cases[*chosen].machine;
  uint8_t reset[WF_MAX_BYTES];
  bool resets = wf_llvm_reset_bytes(machine, reset);
  wf_buffer source = {0};
  for (size_t i = 0; i < count; i++) {
    answers[chosen[i]] = (wf_answer){.status = WF_STATUS_UNRECORDED};
    wf_buffer_add(&source, cases[chosen[i]].input);
    wf_buffer_text(&source, resets ? "\n" WF_LLVM_RESET "\n" MARKER "\n" : "\n" MARKER "\n");
  }
  char *cpu = wf_text("-mcpu=%s", machine->cpu),
       *features = wf_text("-mattr=%s", strcmp(machine->features, "-") ? machine->features : "");
  const char *const arguments[] = {program, "-triple=amdgcn", cpu, features, "-show-encoding", NULL};
  const char *const settings[] = {"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1", NULL};
  wf_run run =
      wf_run_program(arguments, settings, wf_buffer_span(&source), timeout + 1 + (double)count / 200);
  bool ended_well = !run.timed_out && WIFEXITED(run.status) && WEXITSTATUS(run.status) <= 1;
  bool whole = ended_well && read_output(wf_buffer_span(&run.output), chosen, count, answers, arena);
  if (ended_well && (whole || count == 1))
    read_errors(wf_buffer_span(&run.errors), resets ? 3 : 2, chosen, count, answers, arena);
  for (size_t i = 0; i < count; i++)
    if (answers[chosen[i]].status == WF_STATUS_UNRECORDED)
      answers[chosen[i]] = whole || count > 1
                               ? (wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of("llvm-mc gave no answer")}
                               : describe_failure(&run, arena);
  wf_run_free(&run);
  wf_buffer_free(&source);
  free(cpu);
  free(features);
  if (whole || count == 1) return;
  // What it had printed may be lost in its buffer, so the case to blame is found by halving.
  wf_llvm_assemble(program, timeout, cases, chosen, count / 2, answers, arena);
  wf_llvm_assemble(program, timeout, cases, chosen + count / 2, count - count / 2, answers, arena);
}
