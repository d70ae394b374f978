// llvm-mc prints nothing until its input ends, so it runs once for each batch.
#include <stdlib.h>
#include <sys/wait.h>

#include "oracles/base/process.h"
#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/triples.h"
#include "oracles/subjects/stack.h"

#define PLACE "<stdin>:"
#define NO_PLACE "<unknown>:0:"
#define START_SECONDS 1
#define LEAST_BATCH 256 // after a crash

// This line follows each statement. If its output is missing, the parser has read past the statement's end,
// which a bad token can make it do. Only such a statement can fare otherwise as the last line of a file.
#define NEXT_LINE ".byte 6"
#define NEXT_LINE_ECHO "\t.byte\t6\n"

static size_t lines_per_case(const wf_mc_job *job, bool traced) {
  size_t count = 2 + (size_t)traced;
  for (const char *at = job->marker; *at; at++) count += *at == '\n';
  return count;
}

static wf_run run_source(const wf_mc *with, const wf_mc_job *job, const wf_machine *machine, wf_span source) {
  char *triple = wf_text("-triple=%s", wf_llvm_architecture(with->program, machine->cpu)),
       *cpu = wf_text("-mcpu=%s", machine->cpu),
       *features = wf_text("-mattr=%s", strcmp(machine->features, "-") ? machine->features : "");
  const char *const arguments[] = {with->program,   triple,          cpu, features,
                                   job->options[0], job->options[1], NULL};
  const char *const settings[] = {"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1", NULL};
  wf_run run = wf_run_forked(with->server, arguments, settings, source, with->limits.timeout + START_SECONDS);
  free(triple);
  free(cpu);
  free(features);
  return run;
}

static wf_run run_batch(const wf_mc *with, const wf_mc_job *job, const size_t *chosen, size_t count,
                        bool traced) {
  wf_buffer source = {0};
  for (size_t i = 0; i < count; i++) {
    job->write(&source, &with->cases[chosen[i]]);
    wf_buffer_text(&source, job->is_source ? "\n" NEXT_LINE "\n" : "\n\n");
    wf_buffer_text(&source, job->marker);
    if (traced) wf_buffer_printf(&source, "%s\n", job->tracer);
  }
  wf_run run = run_source(with, job, with->cases[*chosen].machine, wf_buffer_span(&source));
  wf_buffer_free(&source);
  return run;
}

typedef struct {
  bool has_place;
  size_t line, column; // from 0, and from 1
  wf_span message;
} diagnostic;

static bool next_diagnostic(wf_span *rest, const char *kind, diagnostic *out) {
  while (rest->size) {
    wf_span line = wf_span_cut(rest, '\n');
    const char *at =
        wf_span_starts(line, PLACE) || wf_span_starts(line, NO_PLACE) ? wf_span_find(line, kind) : NULL;
    if (!at) continue;
    *out = (diagnostic){.column = 1, .message = wf_span_after(line, (size_t)(at - line.data) + strlen(kind))};
    out->has_place = wf_span_starts(line, PLACE);
    if (!out->has_place) return true;
    char *end = NULL;
    out->line = strtoul(line.data + strlen(PLACE), &end, 10) - 1;
    out->column = strtoul(end + 1, NULL, 10);
    return true;
  }
  return false;
}

// llvm-mc exits 1 if it has refused a line, and so does a sanitizer or a fatal error.
static bool has_ended_well(const wf_run *run) {
  wf_span errors = wf_buffer_span(&run->errors);
  return !run->timed_out && WIFEXITED(run->status) && WEXITSTATUS(run->status) <= 1 &&
         !wf_span_find(errors, "LLVM ERROR") &&
         !wf_span_find(errors, "\nSUMMARY: UndefinedBehaviorSanitizer") &&
         !wf_span_find(errors, "==ERROR: AddressSanitizer");
}

static wf_answer describe_failure(const wf_run *run, wf_arena *arena) {
  if (run->timed_out) return (wf_answer){WF_STATUS_HANG, {0}, wf_span_of("no answer in time")};
  wf_buffer how = {0};
  wf_span errors = wf_buffer_span(&run->errors);
  const char *dump = wf_span_find(errors, "PLEASE submit");
  wf_describe_status(&how, run->status);
  wf_describe_death(dump ? wf_span_first(errors, (size_t)(dump - errors.data)) : errors, &how);
  wf_answer answer = {WF_STATUS_CRASH, {0}, wf_arena_copy(arena, wf_buffer_span(&how))};
  wf_buffer_free(&how);
  return answer;
}

static wf_answer ask_as_last_line(const wf_mc *with, const wf_mc_job *job, const wf_case *one) {
  wf_buffer source = {0};
  job->write(&source, one);
  wf_buffer_text(&source, "\n");
  double start = wf_seconds();
  wf_run run = run_source(with, job, one->machine, wf_buffer_span(&source));
  wf_span errors = wf_buffer_span(&run.errors);
  diagnostic first = {0};
  bool has_answered = next_diagnostic(&errors, job->diagnostic, &first) || !run.status;
  wf_answer answer =
      has_answered && has_ended_well(&run)
          ? job->read(one, wf_buffer_span(&run.output), first.column, first.message, with->arena)
          : describe_failure(&run, with->arena);
  wf_breaker_note(with->limits.breaker, one, &answer, wf_seconds() - start);
  wf_run_free(&run);
  wf_buffer_free(&source);
  return answer;
}

// Reads answers for as long as their markers have come back, and returns how many.
static size_t read_answers(const wf_mc *with, const wf_mc_job *job, const wf_run *run, const size_t *chosen,
                           size_t count) {
  wf_span output = wf_buffer_span(&run->output), errors = wf_buffer_span(&run->errors);
  size_t lines = lines_per_case(job, false);
  diagnostic next;
  bool more = next_diagnostic(&errors, job->diagnostic, &next);
  for (size_t i = 0; i < count; i++) {
    const char *mark = wf_span_find(output, job->echo);
    for (const char *later = mark; count == 1 && later; later = strstr(later + 1, job->echo)) mark = later;
    if (!mark) return i;
    while (more && (!next.has_place || next.line < i * lines))
      more = next_diagnostic(&errors, job->diagnostic, &next);
    diagnostic own = more && next.line == i * lines ? next : (diagnostic){0};
    wf_span printed = {output.data, (size_t)(mark - output.data)};
    const wf_case *one = &with->cases[chosen[i]];
    size_t index = chosen[i];
    with->answers[index] = job->read(one, printed, own.column, own.message, with->arena);
    // An error that has no place can be told from silence only when the statement is alone.
    bool is_settled =
        !job->is_source || (wf_span_find(printed, NEXT_LINE_ECHO) && !wf_has_died(&with->answers[index]));
    if (!is_settled && wf_breaker_sift(with->limits.breaker, with->cases, &index, 1, with->answers))
      with->answers[index] = ask_as_last_line(with, job, one);
    output = wf_span_after(output, printed.size + strlen(job->echo));
  }
  return wf_span_find(output, job->echo) ? 0 : count; // a case that prints a marker has shifted the answers
}

// The first case whose tracer does not come back; if all do, the middle one.
static size_t find_suspect(const wf_mc *with, const wf_mc_job *job, const size_t *chosen, size_t count) {
  wf_run run = run_batch(with, job, chosen, count, true);
  size_t lines = lines_per_case(job, true), passed = 0;
  diagnostic each;
  for (wf_span rest = wf_buffer_span(&run.errors); next_diagnostic(&rest, ": warning: ", &each);)
    passed += each.line == (passed + 1) * lines - 1;
  wf_run_free(&run);
  return passed < count ? passed : count / 2;
}

// Returns whether the case has crashed or hung.
static bool ask_alone(const wf_mc *with, const wf_mc_job *job, size_t index) {
  if (!wf_breaker_sift(with->limits.breaker, with->cases, &index, 1, with->answers)) return false;
  double start = wf_seconds();
  wf_run run = run_batch(with, job, &index, 1, false);
  if (!has_ended_well(&run) || !read_answers(with, job, &run, &index, 1)) {
    with->answers[index] = describe_failure(&run, with->arena);
    wf_breaker_note(with->limits.breaker, &with->cases[index], &with->answers[index], wf_seconds() - start);
  }
  wf_run_free(&run);
  return wf_has_died(&with->answers[index]);
}

// Runs one batch, and returns how many of its first cases then have their answers, which is at least one. A
// case is blamed only for what it does alone.
static size_t answer_some(const wf_mc *with, const wf_mc_job *job, size_t *chosen, size_t count) {
  if (count == 1) return (void)ask_alone(with, job, *chosen), 1;
  wf_run run = run_batch(with, job, chosen, count, false);
  size_t done = read_answers(with, job, &run, chosen, count);
  bool is_whole = done == count && has_ended_well(&run);
  wf_run_free(&run);
  if (is_whole) return count;
  if (done < count && ask_alone(with, job, chosen[done])) return done + 1;
  // Buffered output is lost in a crash, where no fork server has turned the buffer off.
  double start = wf_seconds();
  size_t suspect = wf_is_stopping() ? 0 : find_suspect(with, job, chosen, count);
  with->limits.breaker->lost += wf_seconds() - start;
  wf_mc_run(with, job, chosen, suspect);
  (void)ask_alone(with, job, chosen[suspect]);
  return suspect + 1;
}

// The cases after a crash are written and read in vain, so a batch is sized by how far the last one got.
void wf_mc_run(const wf_mc *with, const wf_mc_job *job, size_t *chosen, size_t count) {
  for (size_t most = count;
       (count = wf_breaker_sift(with->limits.breaker, with->cases, chosen, count, with->answers));) {
    size_t done = answer_some(with, job, chosen, count < most ? count : most);
    most = LEAST_BATCH + 4 * done;
    chosen += done;
    count -= done;
  }
}
