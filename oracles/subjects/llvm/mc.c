// llvm-mc prints nothing until its input ends, so it runs once for each batch.
#include <stdlib.h>
#include <sys/wait.h>

#include "oracles/base/process.h"
#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/triples.h"
#include "oracles/subjects/stack.h"

#define PLACE "<stdin>:"
#define START_SECONDS 1

static size_t lines_per_case(const wf_mc_job *job, bool traced) {
  size_t count = 2 + (size_t)traced;
  for (const char *at = job->marker; *at; at++) count += *at == '\n';
  return count;
}

static wf_run run_once(const wf_mc *with, const wf_mc_job *job, const size_t *chosen, size_t count,
                       bool traced) {
  const wf_machine *machine = with->cases[*chosen].machine;
  wf_buffer source = {0};
  for (size_t i = 0; i < count; i++) {
    job->write(&source, &with->cases[chosen[i]]);
    wf_buffer_text(&source, "\n\n"); // a bad token at the end of a line can take the next one along
    wf_buffer_text(&source, job->marker);
    if (traced) wf_buffer_printf(&source, "%s\n", job->tracer);
  }
  char *triple = wf_text("-triple=%s", wf_llvm_architecture(with->program, machine->cpu)),
       *cpu = wf_text("-mcpu=%s", machine->cpu),
       *features = wf_text("-mattr=%s", strcmp(machine->features, "-") ? machine->features : "");
  const char *const arguments[] = {with->program,   triple,          cpu, features,
                                   job->options[0], job->options[1], NULL};
  const char *const settings[] = {"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1", NULL};
  wf_run run = wf_run_forked(with->server, arguments, settings, wf_buffer_span(&source),
                             with->limits.timeout + START_SECONDS);
  wf_buffer_free(&source);
  free(triple);
  free(cpu);
  free(features);
  return run;
}

typedef struct {
  size_t line, column; // from 0, and from 1
  wf_span message;
} diagnostic;

static bool next_diagnostic(wf_span *rest, const char *kind, diagnostic *out) {
  while (rest->size) {
    wf_span line = wf_span_cut(rest, '\n');
    const char *at = wf_span_starts(line, PLACE) ? wf_span_find(line, kind) : NULL;
    if (!at) continue;
    char *end = NULL;
    out->line = strtoul(line.data + strlen(PLACE), &end, 10) - 1;
    out->column = strtoul(end + 1, NULL, 10);
    out->message = wf_span_after(line, (size_t)(at - line.data) + strlen(kind));
    return true;
  }
  return false;
}

// Returns whether the marker came back exactly once for each case.
static bool read_answers(const wf_mc *with, const wf_mc_job *job, const wf_run *run, const size_t *chosen,
                         size_t count) {
  wf_span output = wf_buffer_span(&run->output), errors = wf_buffer_span(&run->errors);
  size_t lines = lines_per_case(job, false);
  diagnostic next;
  bool more = next_diagnostic(&errors, job->diagnostic, &next);
  for (size_t i = 0; i < count; i++) {
    const char *mark = wf_span_find(output, job->echo);
    for (const char *later = mark; count == 1 && later; later = strstr(later + 1, job->echo)) mark = later;
    if (!mark) return false;
    while (more && next.line < i * lines) more = next_diagnostic(&errors, job->diagnostic, &next);
    diagnostic own = more && next.line == i * lines ? next : (diagnostic){0};
    wf_span printed = {output.data, (size_t)(mark - output.data)};
    with->answers[chosen[i]] =
        job->read(&with->cases[chosen[i]], printed, own.column, own.message, with->arena);
    output = wf_span_after(output, printed.size + strlen(job->echo));
  }
  return !wf_span_find(output, job->echo);
}

static bool has_ended_well(const wf_run *run) {
  return !run->timed_out && WIFEXITED(run->status) && WEXITSTATUS(run->status) <= 1 &&
         !wf_span_find(wf_buffer_span(&run->errors), "LLVM ERROR");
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

// The first case whose tracer does not come back; if all do, the middle one.
static size_t find_suspect(const wf_mc *with, const wf_mc_job *job, const size_t *chosen, size_t count) {
  wf_run run = run_once(with, job, chosen, count, true);
  size_t lines = lines_per_case(job, true), passed = 0;
  diagnostic each;
  for (wf_span rest = wf_buffer_span(&run.errors); next_diagnostic(&rest, ": warning: ", &each);)
    passed += each.line == (passed + 1) * lines - 1;
  wf_run_free(&run);
  return passed < count ? passed : count / 2;
}

void wf_mc_run(const wf_mc *with, const wf_mc_job *job, size_t *chosen, size_t count) {
  wf_breaker *breaker = with->limits.breaker;
  while ((count = wf_breaker_sift(breaker, with->cases, chosen, count, with->answers))) {
    double start = wf_seconds();
    wf_run run = run_once(with, job, chosen, count, false);
    with->answers[*chosen] = (wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of("llvm-mc gave no answer")};
    bool whole = has_ended_well(&run) && read_answers(with, job, &run, chosen, count);
    if (!whole && count == 1 && !has_ended_well(&run)) {
      with->answers[*chosen] = describe_failure(&run, with->arena);
      wf_breaker_note(breaker, &with->cases[*chosen], &with->answers[*chosen], wf_seconds() - start);
    }
    wf_run_free(&run);
    if (whole || count == 1) return;
    size_t suspect = wf_is_stopping() ? 0 : find_suspect(with, job, chosen, count);
    breaker->lost += wf_seconds() - start;
    wf_mc_run(with, job, chosen, suspect);
    wf_mc_run(with, job, chosen + suspect, 1);
    chosen += suspect + 1;
    count -= suspect + 1;
  }
}
