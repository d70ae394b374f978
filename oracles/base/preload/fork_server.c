// The library that is preloaded into a program to make it a fork server; see oracles/base/fork_server.h.
// It takes the place of `main`, so the program's libraries and static objects are set up only once.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "oracles/base/fork_server.h"
#include "oracles/base/monitor.h"
#include "oracles/base/preload/streams.h"

// A shared sanitizer runtime would refuse to start behind another library.
// NOLINTBEGIN(bugprone-reserved-identifier)
const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
// NOLINTEND(bugprone-reserved-identifier)

static bool is_child;

// LLVM's handler of a crash prints a stack that nobody reads, which takes longer than the rest of a small
// run. It would also replace the handler of a sanitizer.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  static int (*next)(int, const struct sigaction *, struct sigaction *);
  if (!next) *(void **)&next = dlsym(RTLD_NEXT, "sigaction");
  bool is_crash = number == SIGSEGV || number == SIGABRT || number == SIGILL || number == SIGTRAP;
  return next(number, is_child && is_crash ? NULL : action, old);
}

// An interpreter has arguments of its own before those of its script, so the last ones are replaced.
static void replace_arguments(int count, char **arguments, char *words, size_t size) {
  int given = 0;
  for (size_t i = 0; i < size; i++) given += !words[i];
  for (int i = count - given; i > 0 && i < count; i++, words += strlen(words) + 1) arguments[i] = words;
}

// Returns a copy of a variable's value, or NULL, and empties the variable so that no program that this one
// starts uses it. unsetenv would not do: bash replaces it with a function that does nothing before main.
static char *take_setting(char **environment, const char *prefix) {
  for (; *environment; environment++) {
    if (strncmp(*environment, prefix, strlen(prefix)) != 0) continue;
    char *value = *environment + strlen(prefix), *copy = *value ? strdup(value) : NULL;
    *value = 0;
    return copy;
  }
  return NULL;
}

// AddressSanitizer maps and poisons a region for each size of block at its first use. Left to each child,
// that is half of its page faults.
static void use_each_block_size(void) {
  for (size_t size = 1; size < 1 << 17; size += 16 + size / 8) {
    void *volatile block = malloc(size);
    free(block);
  }
}

// Returns only in a child, or if the program is not to be a server.
static void serve(int count, char **arguments, char **environment) {
  static char request[WF_LONGEST_REQUEST];
  char *setting = take_setting(environment, WF_FORK_SERVER_VARIABLE "=");
  if (!setting) return;
  int socket = (int)strtol(setting, NULL, 10), status = 0;
  free(setting);
  setting = take_setting(environment, WF_MONITOR_VARIABLE "=");
  if (setting && wf_monitor_attach(setting, NULL)) use_each_block_size();
  free(setting);
  pid_t server = getpid();
  for (;;) {
    pid_t child = _Fork(); // AddressSanitizer's handlers of `fork` write to megabytes of its tables
    if (!child) break;
    if (child < 0 || waitpid(child, &status, 0) < 0 || send(socket, &status, sizeof status, MSG_NOSIGNAL) < 0)
      _exit(1);
    ssize_t size = recv(socket, request, sizeof request, 0);
    if (size <= 0) _exit(0);
    replace_arguments(count, arguments, request, (size_t)size);
  }
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != server) _exit(1);
  (void)close(socket);
  wf_monitor_start_run();
  is_child = true;
  wf_map_streams();
}

typedef int main_function(int count, char **arguments, char **environment);
static main_function *real_main;

static int serve_and_run(int count, char **arguments, char **environment) {
  serve(count, arguments, environment);
  return real_main(count, arguments, environment);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
typedef int start_function(main_function *entry, int count, char **arguments, void *init, void *fini,
                           void *loader_fini, void *stack_end);
start_function __libc_start_main;

int __libc_start_main(main_function *entry, int count, char **arguments, void *init, void *fini,
                      void *loader_fini, void *stack_end) {
  start_function *next = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, "__libc_start_main");
  real_main = entry;
  return next(serve_and_run, count, arguments, init, fini, loader_fini, stack_end);
}
// NOLINTEND(bugprone-reserved-identifier)
