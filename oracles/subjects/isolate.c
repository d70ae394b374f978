#include "oracles/subjects/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "oracles/base/process.h"

#define SLOTS 4096
#define LOAD_SECONDS 60
#define PAUSE_SECONDS 0.1

typedef struct {
  size_t count;
  atomic_size_t done;
  bool pauses; // a round ends once deaths have cost PAUSE_SECONDS
  wf_slot slots[SLOTS];
} shared;

struct wf_isolate {
  pid_t keeper;
  int socket; // one byte each way starts and ends a batch
  shared *memory;
};

static bool signal_peer(int socket) { return send(socket, "", 1, MSG_NOSIGNAL) == 1; }

static bool await_peer(int socket) {
  char byte = 0;
  ssize_t got = 0;
  while ((got = recv(socket, &byte, 1, 0)) < 0 && errno == EINTR) continue;
  return got == 1;
}

// Runs one worker until the batch is done or one case has ended it.
static void run_worker(const wf_guest *guest, shared *memory, double timeout) {
  pid_t worker = wf_fork();
  if (!worker) {
    for (; memory->done < memory->count; memory->done++) guest->answer(&memory->slots[memory->done]);
    _exit(0);
  }
  int status = 0;
  bool ended = false, too_large = false;
  size_t seen = memory->done;
  for (double since = wf_seconds(); !ended && !too_large && wf_seconds() - since < timeout;) {
    ended = wf_wait(worker, WF_MEMORY_CHECK_SECONDS, &status);
    too_large = !ended && wf_is_too_large(worker);
    if (seen != memory->done) since = wf_seconds();
    seen = memory->done;
  }
  if (!ended) (void)wf_stop(worker);
  if (memory->done >= memory->count) return;
  wf_slot *slot = &memory->slots[memory->done++];
  wf_buffer how = {0};
  if (ended) wf_describe_status(&how, status);
  (void)snprintf(slot->text, sizeof slot->text, "%s",
                 ended       ? how.data
                 : too_large ? WF_TOO_LARGE
                             : "no answer in time");
  slot->status = ended || too_large ? WF_STATUS_CRASH : WF_STATUS_HANG;
  wf_buffer_free(&how);
}

static _Noreturn void keep(const wf_guest *guest, const char *argument, double timeout, int socket,
                           shared *memory) {
  int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream = 0; stream < 3; stream++) (void)dup2(nowhere, stream);
  if (!guest->load(argument, memory->slots)) _exit(1);
  while (signal_peer(socket) && await_peer(socket)) {
    for (size_t i = 0; guest->prepare && i < memory->count; i++) guest->prepare(&memory->slots[i]);
    double start = wf_seconds();
    do run_worker(guest, memory, timeout);
    while (memory->done < memory->count && !(memory->pauses && wf_seconds() - start > PAUSE_SECONDS));
  }
  _exit(0);
}

wf_isolate *wf_isolate_open(const wf_guest *guest, const char *argument, double timeout,
                            wf_buffer *greeting) {
  int sockets[2];
  shared *memory = mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot set up a child process: %s", strerror(errno));
  wf_isolate *isolate = wf_allocate(1, sizeof *isolate);
  *isolate = (wf_isolate){wf_fork(), sockets[0], memory};
  if (!isolate->keeper) keep(guest, argument, timeout, sockets[1], memory);
  (void)close(sockets[1]);
  (void)setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){LOAD_SECONDS, 0},
                   sizeof(struct timeval));
  bool loaded = await_peer(sockets[0]);
  (void)setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 0}, sizeof(struct timeval));
  wf_buffer_printf(greeting, "%.*s", (int)sizeof memory->slots->text, memory->slots->text);
  if (loaded) return isolate;
  if (!greeting->size) wf_buffer_text(greeting, "it crashed or hung while loading");
  wf_isolate_close(isolate);
  return NULL;
}

static bool fill(wf_slot *slot, const wf_case *from) {
  wf_span input = from->verb == WF_DIS ? wf_span_first(from->input, sizeof slot->bytes) : from->input;
  size_t cpu = strlen(from->machine->cpu) + 1, features = strlen(from->machine->features) + 1;
  if (input.size >= sizeof slot->input || cpu > sizeof slot->cpu || features > sizeof slot->features)
    return false;
  memcpy(slot->cpu, from->machine->cpu, cpu);
  memcpy(slot->features, from->machine->features, features);
  if (input.size) memcpy(slot->input, input.data, input.size);
  slot->input[slot->input_size = input.size] = 0;
  slot->verb = from->verb;
  slot->status = WF_STATUS_UNSUPPORTED;
  slot->size = 0;
  slot->text[0] = 0;
  return true;
}

// The guest may have written anything into the slot.
static wf_answer take(const wf_slot *slot, const wf_case *question, wf_arena *arena) {
  wf_answer answer = {
      .status = slot->status,
      .text = wf_arena_copy(arena, (wf_span){slot->text, strnlen(slot->text, sizeof slot->text)})};
  if (answer.status > WF_STATUS_HANG)
    return (wf_answer){WF_STATUS_CRASH, {0}, wf_span_of("it gave an unknown status")};
  if (!wf_has_instruction(&answer)) return answer;
  if (!slot->size || slot->size > sizeof slot->bytes)
    return (wf_answer){WF_STATUS_CRASH, {0}, wf_span_of("it gave an impossible length")};
  char bytes[sizeof slot->bytes] = {0}; // a decoder may claim more than it was given
  wf_span source = question->verb == WF_DIS ? wf_span_first(question->input, slot->size)
                                            : (wf_span){(const char *)slot->bytes, slot->size};
  if (source.size) memcpy(bytes, source.data, source.size);
  answer.bytes = wf_arena_copy(arena, (wf_span){bytes, slot->size});
  return answer;
}

// Moves the cases that fit to the front of `chosen`, up to a round's worth, and returns how many there
// are. Those that do not fit are answered and dropped.
static size_t fill_round(shared *memory, const wf_case *cases, size_t *chosen, size_t *count,
                         wf_answer *answers) {
  size_t used = 0;
  while (used < *count && used < SLOTS) {
    answers[chosen[used]] = (wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of("the case is too long")};
    if (fill(&memory->slots[used], &cases[chosen[used]]))
      used++;
    else
      chosen[used] = chosen[--*count];
  }
  return used;
}

void wf_isolate_ask(wf_isolate *isolate, wf_breaker *breaker, const wf_case *cases, size_t *chosen,
                    size_t count, wf_answer *answers, wf_arena *arena) {
  shared *memory = isolate->memory;
  while ((count = wf_breaker_sift(breaker, cases, chosen, count, answers))) {
    size_t used = memory->count = fill_round(memory, cases, chosen, &count, answers);
    memory->done = 0;
    memory->pauses = breaker->started > 0;
    double start = wf_seconds();
    if (!signal_peer(isolate->socket) || !await_peer(isolate->socket))
      wf_die(WF_EXIT_CANNOT_RUN, "the subject died while setting itself up");
    size_t done = memory->done < used ? memory->done : used;
    double seconds = wf_seconds() - start;
    for (size_t i = 0; i < done; i++) {
      const wf_answer *answer = &answers[chosen[i]];
      answers[chosen[i]] = take(&memory->slots[i], &cases[chosen[i]], arena);
      if (answer->status != WF_STATUS_CRASH && answer->status != WF_STATUS_HANG) continue;
      wf_breaker_note(breaker, &cases[chosen[i]], seconds);
      seconds = 0;
    }
    chosen += done;
    count -= done;
  }
}

void wf_isolate_close(wf_isolate *isolate) {
  (void)wf_stop(isolate->keeper);
  (void)close(isolate->socket);
  (void)munmap(isolate->memory, sizeof *isolate->memory);
  free(isolate);
}
