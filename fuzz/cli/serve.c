// The subject's side of the pipe protocol.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"

#define CHUNK (1 << 20)
#define LONGEST_REQUEST ((size_t)4 << 20)

// Answers whole lines as one batch. Each gets a reply, so that a bad one cannot shift the others.
static void answer_lines(wf_subject *subject, wf_span lines) {
  wf_cases batch = {0};
  const char **faults = NULL;
  size_t count = 0;
  while (lines.size) {
    wf_span line = wf_span_cut(&lines, '\n');
    if (wf_span_starts(line, "\xef\xbb\xbf")) line = wf_span_after(line, 3);
    if (!wf_span_trim(line).size || *line.data == '#') continue;
    line.size -= line.data[line.size - 1] == '\r';
    wf_case one;
    const char *why = wf_read_case(&line, &batch.inputs, &one);
    WF_PUSH(faults, count, why);
    if (!why) WF_PUSH(batch.cases, batch.count, one);
  }
  wf_answer *answers = wf_allocate(batch.count, sizeof *answers), *next = answers;
  wf_ask(subject, batch.cases, batch.count, answers, &batch.inputs);
  wf_buffer replies = {0};
  for (size_t i = 0; i < count; i++) {
    wf_write_answer(&replies,
                    faults[i] ? &(wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of(faults[i])} : next++);
    wf_buffer_text(&replies, "\n");
  }
  wf_output(wf_buffer_span(&replies));
  wf_flush();
  wf_buffer_free(&replies);
  wf_cases_free(&batch);
  free(answers);
  free(faults);
}

wf_exit run_serve(const arguments *given) {
  wf_subject *subject = subject_option(given, OPTION_SUBJECT, "builtin");
  wf_buffer text = {0};
  wf_buffer_printf(&text, "wavefuzz-pipe 1\t%s\t%s", subject->name, subject->version);
  const char *separator = "\t";
  for (wf_span rest = subject->offers.list; rest.size; separator = ",") {
    wf_span offer = wf_span_trim(wf_span_cut(&rest, ','));
    if (wf_span_is(offer, WF_RAW_ENC_OFFER)) offer = wf_span_of(WF_ENC_OFFER); // the fields are made raw here
    wf_buffer_printf(&text, "%s%.*s", separator, WF_SPAN_ARGS(offer));
  }
  wf_buffer_text(&text, "\n");
  wf_output(wf_buffer_span(&text));
  wf_flush();
  text.size = 0;
  for (ssize_t got = 1; got;) {
    got = read(STDIN_FILENO, wf_buffer_extend(&text, CHUNK), CHUNK);
    if (got < 0 && errno != EINTR)
      wf_die(WF_EXIT_CANNOT_RUN, "cannot read standard input: %s", strerror(errno));
    text.size -= CHUNK - (got > 0 ? (size_t)got : 0);
    const char *last = memrchr(text.data, '\n', text.size);
    size_t whole = !got ? text.size : last ? (size_t)(last + 1 - text.data) : 0;
    answer_lines(subject, (wf_span){text.data, whole});
    memmove(text.data, text.data + whole, text.size -= whole);
    if (text.size > LONGEST_REQUEST) wf_die(WF_EXIT_BAD_INPUT, "a request is longer than 4 MiB");
  }
  wf_buffer_free(&text);
  subject->close(subject);
  return WF_EXIT_CLEAN;
}
