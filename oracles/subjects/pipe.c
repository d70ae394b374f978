// The host's side of the pipe protocol.
//
// Requests are sent ahead of their replies. A child that dies may take replies with it in its buffer, so
// after a failure the unanswered cases go to a new child one at a time, until one of them fails it too. A
// subject that takes batches gets half of them at a time.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/process.h"
#include "oracles/subjects/stack.h"
#include "oracles/subjects/subject.h"

#define GREETING "wavefuzz-pipe 1\t"
#define START_SECONDS 20
#define HASTY_END_SECONDS 0.1
#define LONGEST_REPLY ((size_t)2 * WF_MAX_TEXT)
#define LONGEST_OBJECT_REPLY ((size_t)16 << 20)
#define KEPT_ERRORS 32768
#define CHUNK 65536
#define BATCH_OF_ONE_TIMEOUT 1000 // requests for which a whole batch gets one more --timeout

typedef struct {
  wf_subject base;
  const char *command;
  pid_t child;
  int requests, replies, errors; // `errors` is -1 once it has closed
  wf_span unsent;
  wf_buffer received, complaints, failure;
  size_t taken; // of `received`
  wf_arena names;
} piped;

// Returns false at the end of the stream.
static bool read_some(int descriptor, wf_buffer *into) {
  ssize_t got = read(descriptor, wf_buffer_extend(into, CHUNK), CHUNK);
  into->size -= CHUNK - (got > 0 ? (size_t)got : 0);
  return got > 0 || (got < 0 && errno == EINTR);
}

static void drop_front(wf_buffer *buffer, size_t count) {
  if (count) memmove(buffer->data, buffer->data + count, buffer->size -= count);
}

static void read_errors(piped *self) {
  if (!read_some(self->errors, &self->complaints)) {
    (void)close(self->errors);
    self->errors = -1;
  }
  drop_front(&self->complaints,
             self->complaints.size > KEPT_ERRORS ? self->complaints.size - KEPT_ERRORS : 0);
}

static void stop(piped *self) {
  if (self->child) (void)wf_stop(self->child);
  self->child = 0;
  const int streams[] = {self->requests, self->replies, self->errors};
  for (size_t i = 0; i < WF_COUNT(streams); i++)
    if (streams[i] >= 0) (void)close(streams[i]);
  self->requests = self->replies = self->errors = -1;
}

static wf_status fail(piped *self, wf_status status, const char *how, wf_span particulars) {
  self->failure.size = 0;
  wf_buffer_printf(&self->failure, "%s%s%.*s", how, particulars.size ? WF_BEFORE_QUOTE : "",
                   WF_SPAN_ARGS(wf_span_first(particulars, 200)));
  return status;
}

static wf_status fail_as_ended(piped *self) {
  int status = 0;
  if (!wf_wait(self->child, 1, &status))
    return fail(self, WF_STATUS_CRASH, "it closed its output", (wf_span){0});
  self->child = 0;
  for (int i = 0; i < 64 && self->errors >= 0 && poll(&(struct pollfd){self->errors, POLLIN, 0}, 1, 0) > 0;
       i++)
    read_errors(self);
  self->failure.size = 0;
  wf_describe_status(&self->failure, status);
  wf_describe_death(wf_buffer_span(&self->complaints), &self->failure);
  return WF_STATUS_CRASH;
}

static void send_some(piped *self) {
  void (*before)(int) = signal(SIGPIPE, SIG_IGN);
  ssize_t written = write(self->requests, self->unsent.data, self->unsent.size);
  if (written < 0 && errno == EPIPE) self->unsent.size = 0;
  if (written > 0) self->unsent = wf_span_after(self->unsent, (size_t)written);
  (void)signal(SIGPIPE, before);
}

// Sends what it can until a line comes, which is good until the next call.
static wf_status await_line(piped *self, double seconds, wf_span *line) {
  for (double start = wf_seconds(), checked = start;;) {
    wf_span rest = wf_span_after(wf_buffer_span(&self->received), self->taken);
    if (wf_span_find(rest, "\n")) {
      *line = wf_span_cut(&rest, '\n');
      self->taken += line->size + 1;
      line->size -= line->size && line->data[line->size - 1] == '\r';
      return WF_STATUS_OK;
    }
    if (rest.size > (self->base.offers.takes_files ? LONGEST_OBJECT_REPLY : LONGEST_REPLY))
      return fail(self, WF_STATUS_CRASH, "it floods its output", (wf_span){0});
    drop_front(&self->received, self->taken);
    self->taken = 0;
    double now = wf_seconds();
    if (now - start > (wf_is_stopping() && self->base.timeout < seconds ? self->base.timeout : seconds) ||
        wf_is_overtime_up())
      return fail(self, WF_STATUS_HANG, "no answer in time", (wf_span){0});
    if (now - checked > WF_MEMORY_CHECK_SECONDS && (checked = now, wf_is_too_large(self->child)))
      return fail(self, WF_STATUS_CRASH, WF_TOO_LARGE, (wf_span){0});
    struct pollfd streams[] = {{self->replies, POLLIN, 0},
                               {self->errors, POLLIN, 0},
                               {self->unsent.size ? self->requests : -1, POLLOUT, 0}};
    if (poll(streams, WF_COUNT(streams), 50) <= 0) continue;
    if (streams[2].revents) send_some(self);
    if (streams[1].revents) read_errors(self);
    if (streams[0].revents && !read_some(self->replies, &self->received)) return fail_as_ended(self);
  }
}

static void start(piped *self) {
  int input[2], output[2], errors[2];
  if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC) || pipe2(errors, O_CLOEXEC) ||
      fcntl(input[1], F_SETFL, O_NONBLOCK))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot make a pipe: %s", strerror(errno));
  self->child =
      wf_spawn((const char *[]){"sh", "-c", self->command, NULL}, NULL, input[0], output[1], errors[1]);
  (void)close(input[0]), (void)close(output[1]), (void)close(errors[1]);
  self->requests = input[1], self->replies = output[0], self->errors = errors[0];
  self->unsent.size = self->received.size = self->complaints.size = self->taken = 0;
  wf_span line = {0};
  wf_status status = await_line(self, START_SECONDS + self->base.timeout, &line);
  if (status == WF_STATUS_OK && !wf_span_starts(line, GREETING))
    status = fail(self, WF_STATUS_CRASH,
                  "its first line is not 'wavefuzz-pipe 1', a name and a version, with tabs", line);
  if (status != WF_STATUS_OK) {
    stop(self);
    wf_die(WF_EXIT_CANNOT_RUN, "the subject `%s` cannot start: %.*s", self->command,
           WF_SPAN_ARGS(self->failure));
  }
  if (self->base.name) return;
  line = wf_span_after(line, strlen(GREETING));
  self->base.name = wf_arena_copy(&self->names, wf_span_cut(&line, '\t')).data;
  self->base.version = wf_arena_copy(&self->names, wf_span_cut(&line, '\t')).data;
  self->base.offers = wf_read_offers(wf_arena_copy(&self->names, wf_span_cut(&line, '\t')).data);
}

// Returns what is wrong with the reply, or NULL.
static const char *read_reply(wf_span line, const wf_case *question, wf_answer *out, wf_arena *arena) {
  if (wf_read_answer(wf_arena_copy(arena, line), question->verb, arena, out)) return "its reply is malformed";
  bool repeats_input = wf_span_equal(wf_span_first(out->bytes, question->input.size),
                                     wf_span_first(question->input, out->bytes.size));
  return question->verb == WF_DIS && wf_has_instruction(out) && !repeats_input
             ? "its reply is about other bytes"
             : NULL;
}

// `waiting` is how many requests the subject may work on before this reply.
static wf_status await_reply(piped *self, double timeout, size_t waiting, wf_span *line) {
  return wf_is_stopping() ? fail(self, WF_STATUS_STOPPED, "the run has ended", (wf_span){0})
                          : await_line(self, timeout * (1 + (double)waiting / BATCH_OF_ONE_TIMEOUT), line);
}

// Asks the cases of `chosen` at once. Returns how many were answered; if not all, the child is stopped.
static size_t converse(piped *self, double timeout, const wf_case *cases, const size_t *chosen, size_t count,
                       wf_answer *answers, wf_arena *arena) {
  if (!self->child) start(self);
  wf_buffer requests = {0};
  for (size_t i = 0; i < count; i++) {
    wf_case one = cases[chosen[i]];
    char room[WF_MAX_TEXT];
    if (one.verb == WF_ENC) one.input = wf_encoder_request(&one, self->base.offers.wants_raw, room);
    wf_write_case(&requests, &one);
    wf_buffer_text(&requests, "\n");
  }
  bool is_batch = self->base.offers.takes_batches;
  if (is_batch) wf_buffer_text(&requests, "\n");
  self->unsent = wf_buffer_span(&requests);
  self->complaints.size = 0;
  size_t done = 0;
  wf_status status = WF_STATUS_OK;
  wf_span line = {0};
  const char *disorder = NULL;
  for (; done < count && !disorder &&
         (status = await_reply(self, timeout, is_batch && !done ? count : 0, &line)) == WF_STATUS_OK;
       done++)
    disorder = read_reply(line, &cases[chosen[done]], &answers[chosen[done]], arena);
  if (done == count && !disorder && self->taken < self->received.size)
    disorder = "it prints more than one reply";
  if (disorder) { // any of the replies may have been shifted
    status = fail(self, WF_STATUS_CRASH, disorder, line);
    done = 0;
  }
  self->unsent = (wf_span){0};
  wf_buffer_free(&requests);
  if (done == count) return done;
  answers[chosen[done]] = (wf_answer){status, {0}, wf_arena_copy(arena, wf_buffer_span(&self->failure))};
  stop(self);
  return done;
}

static void ask(wf_subject *base, wf_limits limits, const wf_case *cases, size_t count, wf_answer *answers,
                wf_arena *arena) {
  size_t *chosen = wf_allocate(count, sizeof *chosen), wanted = 0;
  for (size_t i = 0; i < count; i++) {
    bool is_offered = wf_is_offered(&base->offers, cases[i].verb);
    answers[i] =
        (wf_answer){WF_STATUS_UNSUPPORTED,
                    {0},
                    wf_span_of(is_offered ? "this is not one instruction" : "it does not offer this verb")};
    if (is_offered && wf_is_askable(&base->offers, &cases[i])) chosen[wanted++] = i;
  }
  size_t suspects = 0; // from `next` on, the cases that a failed round has left unanswered
  size_t first = 0;    // of those
  wf_answer failure = {0};
  double start = 0; // of that round
  for (size_t next = 0; next < wanted;) {
    if (!suspects || wf_is_stopping()) {
      if (suspects && failure.status == WF_STATUS_HANG)
        wf_breaker_note_unblamed(limits.breaker, wf_seconds() - start);
      wanted = next + wf_breaker_sift(limits.breaker, cases, chosen + next, wanted - next, answers);
      start = wf_seconds();
    }
    if (next == wanted) break;
    size_t asked = !suspects                    ? wanted - next
                   : base->offers.takes_batches ? (suspects + 1) / 2
                                                : 1,
           done = converse((piped *)base, limits.timeout, cases, chosen + next, asked, answers, arena);
    next += done;
    if (done == asked) {
      if (suspects && !(suspects -= done))
        answers[first] = failure; // no case fails it alone, but it did fail
    } else if (asked == 1) {
      wf_breaker_note(limits.breaker, &cases[chosen[next]], &answers[chosen[next]], wf_seconds() - start);
      next++;
      suspects = 0;
    } else {
      suspects = asked - done;
      failure = answers[first = chosen[next]];
    }
  }
  free(chosen);
}

static void forget(wf_subject *base) { stop((piped *)base); }

static void close_pipe(wf_subject *base) {
  piped *self = (piped *)base;
  int status = 0;
  (void)close(self->requests); // it may want to end in its own way, to write out a profile for one
  self->requests = -1;
  if (self->child && wf_wait(self->child, wf_is_stopping() ? HASTY_END_SECONDS : 1, &status)) self->child = 0;
  stop(self);
  wf_buffer_free(&self->received);
  wf_buffer_free(&self->complaints);
  wf_buffer_free(&self->failure);
  wf_arena_free(&self->names);
  free(self);
}

wf_subject *wf_open_pipe(const char *command, double timeout) {
  piped *self = wf_allocate(1, sizeof *self);
  self->base = (wf_subject){
      .kind = WF_SUBJECT_LIVE, .timeout = timeout, .ask = ask, .close = close_pipe, .forget = forget};
  self->command = command;
  start(self);
  return &self->base;
}
