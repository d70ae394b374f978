#include "oracles/subjects/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "oracles/base/files.h"

static int descriptor = -1;

static void add_to_file(wf_span text) {
  if (!wf_write_descriptor(descriptor, text))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot write the file of " WF_TRACE_VARIABLE ": %s", strerror(errno));
}

void wf_trace_mark(const char *line) {
  if (descriptor >= 0) add_to_file(wf_span_of(line));
}

// A batch is written at once, so the rows of several jobs do not mix.
static void ask_and_trace(wf_subject *self, wf_limits limits, const wf_case *cases, size_t count,
                          wf_answer *answers, wf_arena *arena) {
  wf_buffer rows = {0};
  self->ask_untraced(self, limits, cases, count, answers, arena);
  for (size_t i = 0; i < count; i++) {
    if (wf_was_withheld(&answers[i])) continue;
    if (wf_has_died(&answers[i]) || !wf_has_opinion(&answers[i]))
      wf_buffer_printf(&rows, "# %s: ", wf_status_name(answers[i].status));
    wf_write_case(&rows, &cases[i]);
    wf_buffer_text(&rows, "\n");
  }
  add_to_file(wf_buffer_span(&rows));
  wf_buffer_free(&rows);
}

void wf_trace_if_wanted(wf_subject *subject) {
  const char *path = getenv(WF_TRACE_VARIABLE);
  if (!path || !*path || subject->kind != WF_SUBJECT_LIVE) return;
  if (descriptor < 0 && (descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(errno));
  subject->ask_untraced = subject->ask;
  subject->ask = ask_and_trace;
}
