#include "oracles/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "oracles/base/files.h"

double wf_seconds(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double wf_processor_seconds_of(pid_t process) {
  clockid_t clock = 0;
  struct timespec used;
  if (clock_getcpuclockid(process, &clock) || clock_gettime(clock, &used)) return 0;
  return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void settle_in(pid_t parent) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent) _exit(WF_EXIT_CANNOT_RUN);
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  static const int handled[] = {SIGINT, SIGTERM, SIGPIPE};
  for (size_t i = 0; i < WF_COUNT(handled); i++) (void)signal(handled[i], SIG_DFL);
}

static _Atomic double stop_time; // 0 for none
static double overtime;
static unsigned owed_depth;

void wf_stop_asking_at(double seconds) {
  if (stop_time <= 0 || seconds < stop_time) stop_time = seconds;
}

bool wf_is_stopping(void) {
  return owed_depth ? wf_is_overtime_up() : stop_time > 0 && wf_seconds() >= stop_time;
}

void wf_put_off_stop(double seconds) {
  if (stop_time > 0) stop_time = stop_time + seconds;
}

bool wf_has_time_for(double seconds) { return stop_time <= 0 || wf_seconds() + seconds < stop_time; }

void wf_allow_overtime(double seconds) { overtime = seconds; }
void wf_begin_owed_questions(void) { owed_depth++; }
void wf_end_owed_questions(void) { owed_depth--; }
bool wf_is_overtime_up(void) { return owed_depth && stop_time > 0 && wf_seconds() >= stop_time + overtime; }

pid_t wf_fork(void) {
  (void)fflush(NULL);
  pid_t parent = getpid(), child = fork();
  if (child < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot start a process: %s", strerror(errno));
  (void)setpgid(child, child); // on both sides, so that neither has to wait for the other
  if (!child) settle_in(parent);
  return child;
}

typedef struct {
  const char *const *arguments, **environment;
  int streams[3];
  pid_t parent;
  sigset_t blocked; // in the parent
} launch;

static int run_launch(void *context) {
  const launch *plan = context;
  (void)setpgid(0, 0);
  settle_in(plan->parent);
  (void)sigprocmask(SIG_SETMASK, &plan->blocked, NULL);
  for (int i = 0; i < 3; i++)
    if (dup2(plan->streams[i] < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : plan->streams[i], i) < 0)
      _exit(127);
  (void)execvpe(plan->arguments[0], (char *const *)plan->arguments, (char *const *)plan->environment);
  (void)dprintf(STDERR_FILENO, "cannot run %s: %s\n", plan->arguments[0], strerror(errno));
  _exit(127);
}

// The caller frees the list. A later setting takes the place of an earlier one.
static const char **environment_with(const char *const *settings) {
  const char **all = NULL;
  size_t count = 0;
  for (char **each = environ; *each; each++) WF_PUSH(all, count, *each);
  for (; settings && *settings; settings++) {
    size_t at = 0, length = strcspn(*settings, "=") + 1;
    while (at < count && strncmp(all[at], *settings, length) != 0) at++;
    if (at == count) WF_PUSH(all, count, NULL);
    all[at] = *settings;
  }
  WF_PUSH(all, count, NULL);
  return all;
}

// The child borrows this process's memory until it runs the program: after a fork, every page would fault
// again. posix_spawn does the same, but cannot have the child die with its parent.
pid_t wf_spawn(const char *const *arguments, const char *const *settings, int input, int output, int errors) {
  static _Alignas(16) char stack[1 << 16];
  launch plan = {arguments, environment_with(settings), {input, output, errors}, .parent = getpid()};
  sigset_t all;
  (void)fflush(NULL);
  (void)sigfillset(&all);
  (void)sigprocmask(SIG_SETMASK, &all, &plan.blocked);
  pid_t child = clone(run_launch, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &plan);
  if (child < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot start a process: %s", strerror(errno));
  (void)sigprocmask(SIG_SETMASK, &plan.blocked, NULL);
  free(plan.environment);
  return child;
}

int wf_stop(pid_t child) {
  int status = 0;
  (void)kill(-child, SIGKILL);
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

bool wf_wait(pid_t child, double seconds, int *status) {
  sigset_t wanted, before;
  (void)sigemptyset(&wanted);
  (void)sigaddset(&wanted, SIGCHLD);
  (void)sigprocmask(SIG_BLOCK, &wanted, &before);
  siginfo_t ended = {0};
  // The child is left unreaped until its group is gone, so that its number cannot be reused.
  for (double end = wf_seconds() + seconds;
       !waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);) {
    double left = end - wf_seconds();
    if (ended.si_pid || left <= 0) break;
    (void)sigtimedwait(&wanted, NULL,
                       &(struct timespec){(time_t)left, (long)((left - (double)(time_t)left) * 1e9)});
  }
  (void)sigprocmask(SIG_SETMASK, &before, NULL);
  if (ended.si_pid) *status = wf_stop(child);
  return ended.si_pid != 0;
}

// The children of a killed process become this one's, so the list is read until it is empty.
static void end_descendants(int number) {
  (void)number;
  for (bool any = true; any;) {
    char list[4096];
    int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    ssize_t size = read(file, list, sizeof list);
    (void)close(file);
    any = false;
    for (pid_t i = 0, child = 0; i < size; i++) {
      if (list[i] == ' ' && !kill(child, SIGKILL)) any |= waitpid(child, NULL, 0) > 0;
      child = list[i] == ' ' ? 0 : 10 * child + (list[i] - '0');
    }
  }
  (void)kill(0, SIGKILL);
}

void wf_own_descendants(void) {
  (void)signal(WF_END_SIGNAL, end_descendants);
  (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
  (void)prctl(PR_SET_PDEATHSIG, WF_END_SIGNAL);
}

// A limit on the address space would not do: a sanitizer reserves terabytes of it.
static uint64_t resident_pages(long process) {
  char *sizes_path = wf_text("/proc/%ld/statm", process),
       *children_path = wf_text("/proc/%ld/task/%ld/children", process, process);
  wf_buffer sizes = {0}, children = {0};
  const char *second = wf_try_read_file(sizes_path, &sizes) ? strchr(sizes.data, ' ') : NULL;
  uint64_t pages = second ? strtoull(second, NULL, 10) : 0;
  char *next = wf_try_read_file(children_path, &children) ? children.data : NULL;
  for (long child = 0; next && (child = strtol(next, &next, 10)) > 0;) pages += resident_pages(child);
  wf_buffer_free(&sizes);
  wf_buffer_free(&children);
  free(sizes_path);
  free(children_path);
  return pages;
}

bool wf_is_too_large(pid_t child) {
  return resident_pages(child) * (uint64_t)sysconf(_SC_PAGESIZE) > UINT64_C(2) << 30;
}

void *wf_share(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) wf_die(WF_EXIT_CANNOT_RUN, "cannot get shared memory: %s", strerror(errno));
  return memory;
}

void wf_unshare(void *memory, size_t size) { (void)munmap(memory, size); }

size_t wf_scratch_size(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) ? 0 : (size_t)status.st_size;
}

int wf_scratch_file(void) {
  int descriptor = memfd_create("wavefuzz", MFD_CLOEXEC);
  if (descriptor < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot make a file in memory: %s", strerror(errno));
  return descriptor;
}

wf_buffer wf_scratch_content(int descriptor) {
  wf_buffer content = {0};
  if (lseek(descriptor, 0, SEEK_SET) || !wf_read_descriptor(descriptor, &content))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot read a child's output: %s", strerror(errno));
  return content;
}

void wf_prepare_file(int descriptor, wf_span bytes) {
  if (ftruncate(descriptor, 0) || lseek(descriptor, 0, SEEK_SET) ||
      (bytes.size && (!wf_write_descriptor(descriptor, bytes) || lseek(descriptor, 0, SEEK_SET))))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot write a child's input: %s", strerror(errno));
}

void wf_prepare_streams(const int streams[3], wf_span input) {
  for (int i = 0; i < 3; i++) wf_prepare_file(streams[i], i ? (wf_span){0} : input);
}

wf_run wf_watch_run(const int streams[3], double seconds,
                    bool (*has_ended)(void *context, double seconds, int *status), void *context) {
  wf_run run = {0};
  size_t written = 0;
  for (double since = wf_seconds();
       !run.timed_out && !has_ended(context, WF_MEMORY_CHECK_SECONDS, &run.status);) {
    size_t now = wf_scratch_size(streams[1]) + wf_scratch_size(streams[2]);
    if (!wf_is_stopping() && now != written) since = wf_seconds();
    written = now;
    run.timed_out = wf_seconds() - since > seconds || wf_is_overtime_up() || written > (size_t)1 << 30;
  }
  run.output = wf_scratch_content(streams[1]);
  run.errors = wf_scratch_content(streams[2]);
  return run;
}

static bool child_has_ended(void *child, double seconds, int *status) {
  return wf_wait(*(pid_t *)child, seconds, status);
}

wf_run wf_run_program(const char *const *arguments, const char *const *settings, wf_span input,
                      double seconds) {
  const int streams[] = {wf_scratch_file(), wf_scratch_file(), wf_scratch_file()};
  wf_prepare_streams(streams, input);
  pid_t child = wf_spawn(arguments, settings, streams[0], streams[1], streams[2]);
  wf_run run = wf_watch_run(streams, seconds, child_has_ended, &child);
  if (run.timed_out) run.status = wf_stop(child);
  for (size_t i = 0; i < WF_COUNT(streams); i++) (void)close(streams[i]);
  return run;
}

void wf_run_free(wf_run *run) {
  wf_buffer_free(&run->output);
  wf_buffer_free(&run->errors);
}

void wf_describe_status(wf_buffer *out, int status) {
  const char *name = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
  if (WIFSIGNALED(status))
    wf_buffer_printf(out, "killed by SIG%s", name ? name : "RT");
  else
    wf_buffer_printf(out, "exited with status %d", WEXITSTATUS(status));
}

char *wf_find_program(const char *name) {
  const char *path = getenv("PATH");
  for (wf_span rest = wf_span_of(path ? path : "/usr/bin:/bin"); rest.size;) {
    wf_span folder = wf_span_cut(&rest, ':');
    char *candidate = wf_text("%.*s/%s", WF_SPAN_ARGS(folder), name);
    if (!access(candidate, X_OK) && !wf_is_folder(candidate)) return candidate;
    free(candidate);
  }
  return NULL;
}
