// Processor time, unlike the time of day, keeps its ratios on a machine that is busy with other work.
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"

#define FIELDS_BEFORE_CUTIME 14 // in /proc/PID/stat, from the name on

void wf_clock_start(void) {
  cpu_set_t one;
  int core = sched_getcpu();
  CPU_ZERO(&one);
  if (core >= 0) CPU_SET((size_t)core, &one);
  if (sched_setaffinity(0, sizeof one, &one) || prctl(PR_SET_CHILD_SUBREAPER, 1))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot keep to one core: %s", strerror(errno));
}

// The processor time of the children that another process has waited for.
static double reaped_seconds(pid_t process) {
  char *path = wf_text("/proc/%d/stat", (int)process);
  wf_buffer status = {0};
  char *at = wf_try_read_file(path, &status) ? strrchr(status.data, ')') : NULL;
  for (int i = 0; at && i < FIELDS_BEFORE_CUTIME; i++) at = strchr(at + 1, ' ');
  double ticks = 0;
  for (int i = 0; at && i < 2; i++) ticks += strtod(at, &at);
  wf_buffer_free(&status);
  free(path);
  return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double seconds_below(pid_t process) {
  char *path = wf_text("/proc/%d/task/%d/children", (int)process, (int)process);
  wf_buffer children = {0};
  if (!wf_try_read_file(path, &children) && process == getpid())
    wf_die(WF_EXIT_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
  double seconds = 0;
  char *next = children.data;
  for (pid_t child = 0; next && (child = (pid_t)strtol(next, &next, 10)) > 0;)
    seconds += wf_processor_seconds_of(child) + reaped_seconds(child) + seconds_below(child);
  wf_buffer_free(&children);
  free(path);
  return seconds;
}

double wf_descendants_seconds(void) {
  struct rusage reaped = {0};
  (void)getrusage(RUSAGE_CHILDREN, &reaped); // it fails only on wrong arguments
  return (double)(reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) +
         (double)(reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec) / 1e6 + seconds_below(getpid());
}

double wf_processor_seconds(void) { return wf_descendants_seconds() + wf_processor_seconds_of(0); }

double wf_rate_of(const wf_bench *bench, size_t (*work)(void *context), void *context) {
  double start = wf_processor_seconds(), end = wf_seconds() + wf_bench_slice(bench);
  size_t done = 0;
  do done += work(context);
  while (wf_seconds() < end);
  return (double)done / (wf_processor_seconds() - start);
}

// A fork would charge the program for copying this process.
size_t wf_run_silently(const wf_bench *bench, const char *const *arguments) {
  posix_spawn_file_actions_t streams;
  pid_t child = 0;
  int error = posix_spawn_file_actions_init(&streams), status = 0;
  for (int i = 0; i < 3 && !error; i++)
    error = posix_spawn_file_actions_addopen(&streams, i, "/dev/null", O_RDWR, 0);
  if (!error) error = posix_spawnp(&child, arguments[0], &streams, NULL, (char *const *)arguments, environ);
  struct rusage used;
  if (error || wait4(child, &status, 0, &used) < 0)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot run %s: %s", arguments[0], strerror(error ? error : errno));
  (void)posix_spawn_file_actions_destroy(&streams);
  bool has_findings =
      arguments[0] == bench->program && WIFEXITED(status) && WEXITSTATUS(status) == WF_EXIT_FINDINGS;
  if (!status || has_findings) return (size_t)used.ru_maxrss * 1024;
  wf_buffer message = {0};
  for (; *arguments; arguments++) wf_buffer_printf(&message, "%s ", *arguments);
  wf_describe_status(&message, status);
  wf_die(WF_EXIT_CANNOT_RUN, "%s", message.data);
}

typedef struct {
  const wf_bench *bench;
  const char *const *arguments;
} command;

static size_t run_once(void *context) {
  const command *line = context;
  (void)wf_run_silently(line->bench, line->arguments);
  return 1;
}

double wf_program_rate(const wf_bench *bench, const char *const *arguments, size_t count) {
  return (double)count * wf_rate_of(bench, run_once, &(command){bench, arguments});
}
