#include "oracles/subjects/llvm/reducer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/subjects/llvm/compiler.h"
#include "oracles/subjects/llvm/kernel_tools.h"
#include "oracles/subjects/llvm/llvm.h"

// The test sends the path of a candidate through one named pipe, and reads its own exit code from another.
#define TEST_SCRIPT \
  "#!/bin/sh\necho \"$1\" >\"${0%/*}/requests\"\nread -r code <\"${0%/*}/replies\"\nexit \"$code\"\n"

static char *find_reducer(const wf_subject *subject) {
  char *own = wf_find_tool(subject, "llvm-reduce"), *installed = own ? NULL : wf_installed_llvm_mc(0);
  if (installed) own = wf_find_beside(installed, "llvm-reduce");
  free(installed);
  return own;
}

static int open_pipe(const char *folder, const char *name) {
  char *path = wf_text("%s/%s", folder, name);
  int descriptor = mkfifo(path, 0600) ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot make %s: %s", path, strerror(errno));
  free(path);
  return descriptor;
}

// The first lines of a candidate name its file, and would make it longer than the program.
static wf_buffer read_candidate(int requests) {
  char path[PATH_MAX] = "";
  wf_buffer file = {0}, program = {0};
  if (read(requests, path, sizeof path - 1) > 0)
    path[strcspn(path, "\n")] = 0, (void)wf_try_read_file(path, &file);
  for (wf_span rest = wf_buffer_span(&file); rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    if (line.size && *line.data != ';' && !wf_span_starts(line, "source_filename") &&
        !wf_span_starts(line, "target datalayout"))
      wf_buffer_printf(&program, "%.*s\n", WF_SPAN_ARGS(line));
  }
  wf_buffer_free(&file);
  return program;
}

void wf_reduce_program(const wf_subject *subject, wf_span program, double deadline,
                       bool (*has_fault)(void *context, wf_span program), void *context) {
  char *reducer = find_reducer(subject);
  if (!reducer) return;
  const char *temporary = getenv("TMPDIR");
  char *folder = wf_text("%s/wavefuzz-XXXXXX", temporary && *temporary ? temporary : "/tmp");
  if (!mkdtemp(folder)) wf_die(WF_EXIT_CANNOT_RUN, "cannot make %s: %s", folder, strerror(errno));
  char *input = wf_text("%s/program.ll", folder), *test = wf_text("--test=%s/test", folder),
       *setting = wf_text("TMPDIR=%s", folder);
  wf_write_file(input, program);
  wf_write_in(folder, "test", wf_span_of(TEST_SCRIPT));
  if (chmod(strchr(test, '=') + 1, 0700))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot set up llvm-reduce: %s", strerror(errno));
  int requests = open_pipe(folder, "requests"), replies = open_pipe(folder, "replies"), status = 0;
  pid_t child = wf_spawn((const char *[]){reducer, test, "--in-place", input, NULL},
                         (const char *[]){setting, NULL}, -1, -1, -1);
  bool has_ended = false;
  while (!has_ended && wf_seconds() < deadline && !wf_is_stopping()) {
    if (poll(&(struct pollfd){requests, POLLIN, 0}, 1, 100) <= 0) {
      has_ended = wf_wait(child, 0, &status);
      continue;
    }
    wf_buffer candidate = read_candidate(requests);
    bool is_sent = wf_write_descriptor(
        replies, wf_span_of(has_fault(context, wf_buffer_span(&candidate)) ? "0\n" : "1\n"));
    wf_buffer_free(&candidate);
    if (!is_sent) break;
  }
  if (!has_ended) (void)wf_stop(child);
  (void)close(requests), (void)close(replies);
  wf_remove_tree(folder);
  free(setting), free(test), free(input), free(folder), free(reducer);
}
