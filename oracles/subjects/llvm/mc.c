// llvm-mc prints nothing until its input ends, so it runs once for each batch.
//
// A run of an instrumented llvm-mc starts with a warm-up, `s_nop 0`, and its monitor counts the cases as they
// end; see oracles/base/monitor.h.
#include <stdio.h>
#include <stdlib.h>

#include "oracles/subjects/llvm/failure.h"
#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/triples.h"

#define NO_PLACE "<unknown>:0:"
#define START_SECONDS 1
#define MONITORED_PATIENCE 20  // times the timeout, on the clock
#define LAST_LINE_SECONDS 0.15 // of the processor
#define LEAST_BATCH 256        // after a crash

// This line follows each statement. If its output is missing, the parser has read past the statement's end,
// which a bad token can make it do. Only such a statement can fare otherwise as the last line of a file.
#define NEXT_LINE ".byte 6"
#define NEXT_LINE_ECHO "\t.byte\t6\n"

#define LINES_PER_CASE 4 // the case, the next line, the reset, and the marker
#define WARM_UP "s_nop"
#define WARM_UP_BYTES "\0\0\x80\xbf" // on every GPU

// ---- Writing ----

// The monitor prints the marker's echo when it sees the tracer, which runs almost none of the target's code.
static void write_case(const wf_mc *with, const wf_mc_job *job, const wf_case *one, wf_buffer *source) {
  uint8_t reset[WF_MAX_BYTES];
  size_t reset_size = wf_llvm_reset_bytes(one->machine, reset);
  job->write(source, one->input);
  wf_buffer_text(source, job->is_source ? "\n" NEXT_LINE "\n" : "\n\n");
  if (reset_size)
    job->write(source, job->is_source ? wf_span_of(WF_LLVM_RESET) : (wf_span){(char *)reset, reset_size});
  wf_buffer_text(source, "\n");
  wf_buffer_text(source, with->coverage ? job->tracer : job->marker);
  wf_buffer_text(source, "\n");
}

static wf_case warm_up_of(const wf_mc_job *job, const wf_machine *machine) {
  return job->is_source ? (wf_case){WF_ASM, machine, wf_span_of(WARM_UP " 0")}
                        : (wf_case){WF_DIS, machine, {WARM_UP_BYTES, sizeof WARM_UP_BYTES - 1}};
}

// Returns the start of a run's input.
static wf_buffer write_warm_up(const wf_mc *with, const wf_mc_job *job, const wf_machine *machine) {
  wf_buffer source = {0};
  const wf_case one = warm_up_of(job, machine);
  if (with->coverage) write_case(with, job, &one, &source);
  return source;
}

// Frees the source.
static wf_run run_source(const wf_mc *with, const wf_mc_job *job, const wf_machine *machine,
                         wf_buffer *source) {
  char *triple = wf_text("-triple=%s", wf_llvm_architecture(with->program, machine->cpu)),
       *cpu = wf_text("-mcpu=%s", machine->cpu),
       *features = wf_text("-mattr=%s", strcmp(machine->features, "-") ? machine->features : "");
  const char *const arguments[] = {with->program,   triple,          cpu, features,
                                   job->options[0], job->options[1], NULL};
  const char *const plain[] = {"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1", NULL};
  const char *const monitored[] = {with->coverage ? with->coverage->setting : NULL,
                                   WF_LLVM_SANITIZER_SETTINGS, NULL};
  if (with->coverage) {
    wf_monitor *monitor = with->coverage->monitor;
    monitor->run = (wf_monitored_run){0};
    monitor->timeout = with->limits.timeout;
    (void)snprintf(monitor->last_line, sizeof monitor->last_line, "%s", job->tracer);
    (void)snprintf(monitor->echo, sizeof monitor->echo, "%s", job->echo);
  }
  // A run that spins gets no time for starting, which would be most of the cost of a hang's trial.
  with->server->spin_limit = with->coverage ? 0 : with->limits.timeout;
  // The monitor counts processor time, and takes the stack of a hang, so it should be the first to see one.
  double seconds = (with->coverage ? MONITORED_PATIENCE : 1) * with->limits.timeout + START_SECONDS;
  wf_run run = wf_run_forked(with->server, arguments, with->coverage ? monitored : plain,
                             wf_buffer_span(source), seconds);
  wf_buffer_free(source);
  free(triple);
  free(cpu);
  free(features);
  return run;
}

static wf_run run_batch(const wf_mc *with, const wf_mc_job *job, const size_t *chosen, size_t count,
                        bool traced) {
  const wf_machine *machine = with->cases[*chosen].machine;
  wf_buffer source = write_warm_up(with, job, machine);
  for (size_t i = 0; i < count; i++) {
    write_case(with, job, &with->cases[chosen[i]], &source);
    if (traced) wf_buffer_printf(&source, "%s\n", job->tracer);
  }
  wf_run run = run_source(with, job, machine, &source);
  for (size_t i = 0; with->coverage && i < with->coverage->monitor->run.discovery_count; i++) {
    const struct wf_raw_discovery *found = &with->coverage->monitor->discoveries[i];
    if (found->case_number && found->case_number <= count)
      wf_add_discovery(with->coverage, &with->cases[chosen[found->case_number - 1]], found);
  }
  return run;
}

void wf_mc_run_bare(const wf_mc *with, const wf_mc_job *job, const wf_case *one) {
  wf_buffer source = {0};
  job->write(&source, one->input);
  wf_buffer_text(&source, "\n");
  wf_run run = run_source(with, job, one->machine, &source);
  wf_run_free(&run);
}

// ---- Reading ----

typedef struct {
  bool has_place;
  size_t line, column; // from 0, and from 1
  wf_span message;
} diagnostic;

static bool next_diagnostic(wf_span *rest, const char *kind, diagnostic *out) {
  while (rest->size) {
    wf_span line = wf_span_cut(rest, '\n');
    const char *at = wf_span_starts(line, WF_LLVM_PLACE) || wf_span_starts(line, NO_PLACE)
                         ? wf_span_find(line, kind)
                         : NULL;
    if (!at) continue;
    *out = (diagnostic){.column = 1, .message = wf_span_after(line, (size_t)(at - line.data) + strlen(kind))};
    out->has_place = wf_span_starts(line, WF_LLVM_PLACE);
    if (!out->has_place) return true;
    char *end = NULL;
    out->line = strtoul(line.data + strlen(WF_LLVM_PLACE), &end, 10) - 1;
    out->column = strtoul(end + 1, NULL, 10);
    return true;
  }
  return false;
}

// What the cases have printed, without the warm-up.
static wf_span output_of(const wf_mc *with, const wf_mc_job *job, const wf_run *run) {
  wf_span output = wf_buffer_span(&run->output);
  const char *mark = with->coverage ? wf_span_find(output, job->echo) : NULL;
  return wf_span_after(output, mark ? (size_t)(mark - output.data) + strlen(job->echo) : 0);
}

// A report in the warm-up would be one in every case. It is made the answer to the warm-up's opcode alone, so
// that it is one finding, and hides no other.
static bool stands_for_warm_up(const wf_mc *with, const wf_case *one) {
  wf_unit unit;
  return with->coverage && with->coverage->monitor->run.warm_up_has_failed &&
         wf_case_unit(one, &unit) == WF_VALID && !strcmp(wf_mnemonic(&unit), WARM_UP);
}

static void note_failed_warm_up(wf_subject_coverage *coverage, wf_case one) {
  for (size_t i = 0; i < coverage->failed_warm_ups.count; i++)
    if (wf_case_hash(&coverage->failed_warm_ups.cases[i]) == wf_case_hash(&one)) return;
  wf_cases_add(&coverage->failed_warm_ups, one);
}

// Reads answers for as long as their markers have come back, and returns how many. A statement that must be
// asked again as the last line is left `unrecorded`.
static size_t read_answers(const wf_mc *with, const wf_mc_job *job, const wf_run *run, const size_t *chosen,
                           size_t count) {
  wf_span output = output_of(with, job, run), errors = wf_buffer_span(&run->errors);
  if (count && with->coverage && with->coverage->monitor->run.warm_up_has_failed)
    note_failed_warm_up(with->coverage, warm_up_of(job, with->cases[*chosen].machine));
  diagnostic next;
  bool more = next_diagnostic(&errors, job->diagnostic, &next);
  for (size_t i = 0; i < count; i++) {
    const char *mark = wf_span_find(output, job->echo);
    for (const char *later = mark; count == 1 && later; later = strstr(later + 1, job->echo)) mark = later;
    if (!mark) return i;
    size_t line = (i + (with->coverage != NULL)) * LINES_PER_CASE;
    while (more && (!next.has_place || next.line < line))
      more = next_diagnostic(&errors, job->diagnostic, &next);
    diagnostic own = more && next.line == line ? next : (diagnostic){0};
    wf_span printed = {output.data, (size_t)(mark - output.data)};
    const wf_case *one = &with->cases[chosen[i]];
    wf_answer *answer = &with->answers[chosen[i]];
    *answer = job->read(one, printed, own.column, own.message, with->arena);
    // An error that has no place can be told from silence only when the statement is alone.
    if (job->is_source && (!wf_span_find(printed, NEXT_LINE_ECHO) || wf_has_died(answer)))
      answer->status = WF_STATUS_UNRECORDED;
    if (stands_for_warm_up(with, one)) *answer = wf_llvm_warm_up_failure(run, with->coverage, with->arena);
    output = wf_span_after(output, printed.size + strlen(job->echo));
  }
  return wf_span_find(output, job->echo) ? 0 : count; // a case that prints a marker has shifted the answers
}

// ---- Asking ----

static void blame(const wf_mc *with, const wf_run *run, size_t index, double start) {
  with->answers[index] = wf_llvm_failure(run, with->coverage, with->arena);
  wf_breaker_note(with->limits.breaker, &with->cases[index], &with->answers[index], wf_seconds() - start);
}

static void ask_as_last_line(const wf_mc *with, const wf_mc_job *job, size_t index) {
  if (!wf_breaker_sift(with->limits.breaker, with->cases, &index, 1, with->answers)) return;
  const wf_case *one = &with->cases[index];
  wf_buffer source = write_warm_up(with, job, one->machine);
  job->write(&source, one->input);
  wf_buffer_text(&source, "\n");
  double start = wf_seconds();
  // The statement has just been answered in a batch, so it is not slow. Most such statements hang if one
  // does, and only the first hang of a run is given the whole timeout.
  with->server->processor_limit = with->limits.breaker->hangs.count ? LAST_LINE_SECONDS : 0;
  wf_run run = run_source(with, job, one->machine, &source);
  with->server->processor_limit = 0;
  wf_span errors = wf_buffer_span(&run.errors);
  diagnostic first = {0};
  bool has_answered = next_diagnostic(&errors, job->diagnostic, &first) || !run.status;
  if (has_answered && wf_llvm_has_ended_well(&run, with->coverage))
    with->answers[index] =
        job->read(one, output_of(with, job, &run), first.column, first.message, with->arena);
  else
    blame(with, &run, index, start);
  wf_run_free(&run);
}

// The first case whose tracer does not come back; if all do, the middle one.
static size_t find_suspect(const wf_mc *with, const wf_mc_job *job, const size_t *chosen, size_t count) {
  wf_run run = run_batch(with, job, chosen, count, true);
  size_t lines = LINES_PER_CASE + 1, passed = 0;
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
  if (!wf_llvm_has_ended_well(&run, with->coverage) || !read_answers(with, job, &run, &index, 1))
    blame(with, &run, index, start);
  wf_run_free(&run);
  return wf_has_died(&with->answers[index]);
}

// Runs one batch, and returns how many of its first cases then have their answers, which is at least one.
// Without a monitor to say which case was running, a case is blamed only for what it does alone.
static size_t answer_some(const wf_mc *with, const wf_mc_job *job, size_t *chosen, size_t count) {
  if (count == 1) {
    (void)ask_alone(with, job, *chosen);
    return 1;
  }
  wf_run run = run_batch(with, job, chosen, count, false);
  double start = wf_seconds();
  size_t done = read_answers(with, job, &run, chosen, count);
  bool has_failed = !wf_llvm_has_ended_well(&run, with->coverage), is_whole = done == count && !has_failed,
       is_blamed = with->coverage && has_failed && done < count &&
                   with->coverage->monitor->run.cases_ended == done + 1;
  if (is_blamed)
    blame(with, &run, chosen[done],
          with->coverage->monitor->run.has_hung ? start - with->limits.timeout : start);
  else if (run.timed_out && wf_is_stopping())
    wf_breaker_note_unblamed(with->limits.breaker, with->limits.timeout);
  wf_run_free(&run);
  if (is_whole) return count;
  if (is_blamed || (done < count && ask_alone(with, job, chosen[done]))) return done + 1;
  // Buffered output is lost in a crash, where no fork server has turned the buffer off.
  start = wf_seconds();
  size_t suspect = wf_is_stopping() ? 0 : with->coverage ? count / 2 : find_suspect(with, job, chosen, count);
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
    for (size_t i = 0; job->is_source && i < done; i++)
      if (with->answers[chosen[i]].status == WF_STATUS_UNRECORDED) ask_as_last_line(with, job, chosen[i]);
    most = LEAST_BATCH + 4 * done;
    chosen += done;
    count -= done;
  }
}
