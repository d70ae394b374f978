#include "oracles/subjects/llvm/kernel_tools.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "oracles/kernels/laws.h"
#include "oracles/kernels/options.h"
#include "oracles/subjects/llvm/failure.h"
#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/triples.h"

#define START_SECONDS 1
#define MONITORED_PATIENCE 20   // times the timeout, on the clock
#define COMPILING_SECONDS 300   // for each step of a program
#define SMALL_FILE 8192         // bytes of source that cannot take long,
#define SMALL_FILE_SECONDS 0.5  // so after the first hang of a run they get this much of the processor
#define MOST_OUTPUT (256 << 20) // of a tool

static const char *const quiet[] = {"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1", NULL};

char *wf_find_beside(const char *llvm_mc, const char *name) {
  char *path = NULL;
  for (size_t follows_link = 0; !path && follows_link < 2; follows_link++) {
    char *own = follows_link ? realpath(llvm_mc, NULL) : wf_text("%s", llvm_mc),
         *slash = own ? strrchr(own, '/') : NULL;
    if (slash && wf_span_starts(wf_span_of(slash), "/llvm-mc"))
      path = wf_text("%.*s/%s%s", (int)(slash - own), own, name, slash + strlen("/llvm-mc"));
    if (path && access(path, X_OK)) free(path), path = NULL;
    free(own);
  }
  return path;
}

typedef struct {
  wf_kernel_tools *tools;
  wf_limits limits;
  const wf_case *one;
  wf_tool_options options;
  const char *object; // its path
  wf_arena scratch;
} job;

static const char *option(job *job, const char *name, const char *value, const char *more) {
  char *text = wf_text("%s%s%s", name, value, more);
  const char *kept = wf_arena_copy(&job->scratch, wf_span_of(text)).data;
  free(text);
  return kept;
}

// The triple is in the object, so the text of a program is assembled for the one that llc needs.
static const char *triple_for(job *job, const char *name) {
  const char *program = job->one->verb == WF_LLC ? job->tools->llc : job->tools->llvm_mc;
  return option(job, name, wf_llvm_architecture(program, wf_gpu_name(job->one->machine)),
                job->options.system);
}

static wf_span errors_in(job *job, wf_span diagnostics) {
  wf_buffer text = {0};
  for (wf_span rest = diagnostics; rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    const char *mark =
        wf_span_starts(line, "<") || wf_span_starts(line, "error: ") ? wf_span_find(line, "error: ") : NULL;
    if (!mark) continue;
    if (wf_span_starts(line, WF_LLVM_PLACE))
      wf_buffer_printf(&text, WF_LINE_MARK "%lu: ", strtoul(line.data + strlen(WF_LLVM_PLACE), NULL, 10));
    wf_buffer_printf(&text, "%.*s\n",
                     WF_SPAN_ARGS(wf_span_after(line, (size_t)(mark - line.data) + strlen("error: "))));
  }
  wf_span kept =
      wf_arena_copy(&job->scratch, text.size ? wf_buffer_span(&text) : wf_llvm_first_error(diagnostics));
  wf_buffer_free(&text);
  return kept;
}

// LLVM ends in this way, with no stack dump, where it blames its input and not itself.
static bool is_usage_error(const wf_run *run) {
  return !run->timed_out && WIFEXITED(run->status) && WEXITSTATUS(run->status) == 1 &&
         wf_span_find(wf_buffer_span(&run->errors), "LLVM ERROR: ");
}

// Frees the run.
static wf_answer answer_of(job *job, wf_run *run, struct wf_subject_coverage *coverage, bool is_in_object) {
  wf_answer answer = {.status = run->status ? WF_STATUS_REJECT : WF_STATUS_OK};
  wf_buffer written = is_in_object && !run->status ? wf_scratch_content(job->tools->object) : (wf_buffer){0};
  if (wf_scratch_size(job->tools->object) >= MOST_OUTPUT || run->output.size >= MOST_OUTPUT)
    answer = (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_of("it gives more than 256 MiB")};
  else if (!is_usage_error(run) && !wf_llvm_has_ended_well(run, coverage))
    answer = wf_llvm_failure(run, coverage, &job->scratch);
  else if (run->status)
    answer.text = errors_in(job, wf_buffer_span(&run->errors));
  else
    answer.text = wf_arena_copy(&job->scratch, wf_buffer_span(is_in_object ? &written : &run->output));
  wf_buffer_free(&written);
  wf_run_free(run);
  return answer;
}

static double seconds_for(const job *job) {
  return job->one->verb == WF_LLC ? COMPILING_SECONDS : job->limits.timeout;
}

static wf_answer assemble(job *job, const char *filetype, wf_span source) {
  wf_kernel_tools *tools = job->tools;
  struct wf_subject_coverage *coverage = tools->coverage;
  const char *const arguments[] = {tools->llvm_mc,
                                   triple_for(job, "-triple="),
                                   option(job, "-mcpu=", wf_gpu_name(job->one->machine), ""),
                                   option(job, "-mattr=", job->options.features, ""),
                                   filetype,
                                   option(job, "-o=", job->object, ""),
                                   NULL};
  const char *const monitored[] = {coverage ? coverage->setting : NULL, WF_LLVM_SANITIZER_SETTINGS, NULL};
  bool is_quick = source.size < SMALL_FILE && job->limits.breaker->hangs.count;
  if (coverage) wf_monitor_whole_run(coverage, is_quick ? 4 * SMALL_FILE_SECONDS : seconds_for(job));
  tools->assembler.processor_limit = is_quick && !coverage ? SMALL_FILE_SECONDS : 0;
  wf_run run = wf_run_forked(&tools->assembler, arguments, coverage ? monitored : quiet, source,
                             (coverage ? MONITORED_PATIENCE : 1) * seconds_for(job) + START_SECONDS);
  if (coverage && coverage->monitor->run.discovery_count)
    wf_add_discovery(coverage, job->one, coverage->monitor->discoveries);
  return answer_of(job, &run, coverage, true);
}

// An object says whether it is for xnack, so llvm-objdump is told only the mode.
static wf_answer list(job *job, wf_span object, const char *symbols) {
  const wf_machine *machine = job->one->machine;
  if (!job->tools->objdump || !wf_llvm_disassembles(wf_gpu_name(machine)))
    return (wf_answer){.status = WF_STATUS_UNSUPPORTED};
  wf_prepare_file(job->tools->object, object);
  const char *const arguments[] = {job->tools->objdump,
                                   symbols ? "-D" : "-d",
                                   symbols ? option(job, "--disassemble-symbols=", symbols, "") : "-d",
                                   option(job, "--mcpu=", wf_gpu_name(machine), ""),
                                   option(job, "--mattr=", job->options.mode, ""),
                                   job->object,
                                   NULL};
  wf_run run =
      wf_run_forked(&job->tools->lister, arguments, quiet, (wf_span){0}, seconds_for(job) + START_SECONDS);
  return answer_of(job, &run, NULL, false);
}

static wf_answer compile(job *job, const char *filetype, wf_span program) {
  const char *llc = job->tools->llc, **words = NULL;
  size_t count = 0;
  if (!llc)
    return (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_of("there is no llc beside this llvm-mc")};
  const char *const first[] = {llc,
                               triple_for(job, "-mtriple="),
                               option(job, "-mcpu=", wf_gpu_name(job->one->machine), ""),
                               option(job, "-mattr=", job->options.features, ""),
                               filetype,
                               option(job, "-o=", job->object, "")};
  for (size_t i = 0; i < WF_COUNT(first); i++) WF_PUSH(words, count, first[i]);
  for (wf_span rest = wf_span_of(job->options.others); rest.size;)
    WF_PUSH(words, count, wf_arena_copy(&job->scratch, wf_span_word(&rest)).data);
  WF_PUSH(words, count, (const char *)NULL);
  wf_run run = wf_run_program(words, quiet, program, COMPILING_SECONDS);
  free(words);
  return answer_of(job, &run, NULL, true);
}

static wf_answer run_tool(void *context, wf_tool_job what, wf_span input, const char *names) {
  job *job = context;
  if (what == WF_TO_LISTED_CODE || what == WF_TO_LISTED_KERNELS) return list(job, input, names);
  const char *filetype =
      what == WF_TO_OBJECT || what == WF_COMPILE_TO_OBJECT ? "-filetype=obj" : "-filetype=asm";
  wf_prepare_file(job->tools->object, (wf_span){0});
  return (what == WF_TO_OBJECT || what == WF_TO_SOURCE ? assemble : compile)(job, filetype, input);
}

// A tool that cannot start would seem to crash on every case.
static char *find_working(const char *llvm_mc, const char *name) {
  char *path = wf_find_beside(llvm_mc, name);
  if (!path) return NULL;
  wf_run run = wf_run_program((const char *[]){path, "--version", NULL}, NULL, (wf_span){0}, 60);
  if (run.status)
    wf_die(WF_EXIT_CANNOT_RUN, "%s does not run: %.*s", path,
           WF_SPAN_ARGS(wf_span_first(wf_buffer_span(&run.errors), 300)));
  wf_run_free(&run);
  return path;
}

static void open_tools(wf_kernel_tools *tools) {
  tools->object = wf_scratch_file();
  tools->objdump = find_working(tools->llvm_mc, "llvm-objdump");
  tools->llc = find_working(tools->llvm_mc, "llc");
  tools->assembler.file_limit = tools->lister.file_limit = MOST_OUTPUT;
}

wf_answer wf_llvm_answer_kernel(wf_kernel_tools *tools, wf_limits limits, const wf_case *one,
                                const char *features, wf_arena *arena) {
  if (!tools->object) open_tools(tools);
  job state = {tools, limits, .one = one};
  const char *obstacle = wf_read_tool_options(one, features, &state.scratch, &state.options);
  char *path = wf_text("/proc/%d/fd/%d", (int)getpid(), tools->object);
  state.object = path;
  double start = wf_seconds();
  const wf_toolchain chain = {run_tool, &state, one->machine, &state.scratch};
  wf_answer answer = obstacle              ? (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_of(obstacle)}
                     : one->verb == WF_LLC ? wf_answer_program(&chain, one->input)
                                           : wf_answer_file(&chain, one->input);
  answer.text = wf_arena_copy(arena, answer.text);
  wf_breaker_note(limits.breaker, one, &answer, wf_seconds() - start);
  wf_arena_free(&state.scratch);
  free(path);
  return answer;
}

void wf_kernel_tools_close(wf_kernel_tools *tools) {
  wf_fork_server_stop(&tools->assembler), wf_fork_server_stop(&tools->lister);
  if (tools->object) (void)close(tools->object);
  free(tools->objdump), free(tools->llc);
}
