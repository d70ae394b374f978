// The library that is preloaded into a program to make it a fork server; see oracles/base/fork_server.h.
// Its constructor runs once the program's libraries are loaded and set up, and returns only in a child.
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

// Returns the descriptor in a variable, or -1, and empties the variable so that no program that this one
// starts uses it. unsetenv would not do: bash replaces it with a function that does nothing before main.
static int take_descriptor(char **environment, const char *prefix) {
  for (; *environment; environment++) {
    if (strncmp(*environment, prefix, strlen(prefix)) != 0) continue;
    char *value = *environment + strlen(prefix);
    int descriptor = *value ? (int)strtol(value, NULL, 10) : -1;
    *value = 0;
    return descriptor;
  }
  return -1;
}

__attribute__((constructor)) static void serve(int count, char **arguments, char **environment) {
  static char request[WF_LONGEST_REQUEST];
  int socket = take_descriptor(environment, WF_FORK_SERVER_VARIABLE "="), status = 0;
  if (socket < 0) return;
  pid_t server = getpid();
  for (;;) {
    pid_t child = fork();
    if (!child) break;
    if (child < 0 || waitpid(child, &status, 0) < 0 || send(socket, &status, sizeof status, MSG_NOSIGNAL) < 0)
      _exit(1);
    ssize_t size = recv(socket, request, sizeof request, 0);
    if (size <= 0) _exit(0);
    replace_arguments(count, arguments, request, (size_t)size);
  }
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != server) _exit(1);
  (void)close(socket);
  is_child = true;
  wf_map_streams();
}
