#include "oracles/subjects/isolate.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "oracles/base/process.h"
#include "oracles/subjects/stack.h"

#define SLOTS 4096
#define HEAP (16 << 20) // for the inputs and answers of a round
#define LOAD_SECONDS 60
#define PAUSE_SECONDS 0.1
#define WORKER_ROUNDS 64 // the code may leak
#define FRAMES 24
#define OWN_FRAMES 2 // of the handler and the kernel's way back from it
#define MOST_ERRORS (1 << 20)

typedef struct {
  int signal; // 0 unless the case was cut short by one
  int frame_count;
  void *frames[FRAMES];
} death;

typedef struct {
  size_t count;
  atomic_size_t done;
  atomic_bool stops;    // the round ends with the case in hand
  bool pauses;          // a round ends once deaths have cost PAUSE_SECONDS
  bool has_lost_worker; // in this round
  bool wants_new;       // the round must go to a new worker
  _Atomic double timeout;
  death deaths[SLOTS];
  wf_slot slots[SLOTS];
  char heap[HEAP + WF_SLOT_ROOM];
} shared;

struct wf_isolate {
  pid_t loader;
  int socket; // one byte each way starts and ends a round
  shared *memory;
};

static bool signal_peer(int socket) { return send(socket, "", 1, MSG_NOSIGNAL) == 1; }

static bool await_peer(int socket) {
  char byte = 0;
  ssize_t got = 0;
  while ((got = recv(socket, &byte, 1, 0)) < 0 && errno == EINTR) continue;
  return got == 1;
}

// ---- The worker ----

static struct {
  shared *memory;
  bool recovers;
  sigjmp_buf next_case;
} working;

// NOLINTBEGIN(bugprone-signal-handler): backtrace is safe once it has been called
static void note_death(int number) {
  if (working.memory->done < SLOTS) {
    death *own = &working.memory->deaths[working.memory->done];
    own->frame_count = backtrace(own->frames, FRAMES);
    own->signal = number;
  }
  if (working.recovers && number != SIGABRT) siglongjmp(working.next_case, 1);
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}
// NOLINTEND(bugprone-signal-handler)

static _Noreturn void work(const wf_isolated_code *code, shared *memory, int socket) {
  static char room[1 << 16]; // the stack itself may be what has run out
  static const int fatal[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  working.memory = memory;
  working.recovers = code->recovers;
  (void)sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  struct sigaction action = {.sa_handler = note_death, .sa_flags = SA_NODEFER | SA_ONSTACK};
  for (size_t i = 0; i < WF_COUNT(fatal); i++) (void)sigaction(fatal[i], &action, NULL);
  if (sigsetjmp(working.next_case, 0)) memory->done++;
  do
    for (; memory->done < memory->count && !memory->stops; memory->done++)
      code->answer(&memory->slots[memory->done]);
  while (signal_peer(socket) && await_peer(socket));
  _exit(0);
}

// ---- The loader ----

typedef struct {
  const wf_isolated_code *code;
  shared *memory;
  pid_t worker;
  int socket, rounds;
} supervision;

static int retire(supervision *supervision) {
  int status = 0;
  if (supervision->worker) status = wf_stop(supervision->worker), (void)close(supervision->socket);
  supervision->worker = 0;
  while (waitpid(-1, NULL, WNOHANG) > 0) continue; // orphans of the worker
  return status;
}

static void drop_errors(size_t beyond) {
  if (wf_scratch_size(STDERR_FILENO) > beyond && ftruncate(STDERR_FILENO, 0)) _exit(1);
}

static void wake_worker(supervision *supervision) {
  drop_errors(0);
  if (supervision->worker && ++supervision->rounds < WORKER_ROUNDS && signal_peer(supervision->socket))
    return;
  (void)retire(supervision);
  shared *memory = supervision->memory;
  for (size_t i = memory->done; supervision->code->prepare && i < memory->count; i++)
    supervision->code->prepare(&memory->slots[i]);
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets)) _exit(1);
  if (!(supervision->worker = wf_fork())) work(supervision->code, memory, sockets[1]);
  (void)close(sockets[1]);
  supervision->socket = sockets[0];
  supervision->rounds = 0;
}

static void blame(wf_slot *slot, wf_status status, const char *how) {
  (void)snprintf(slot->text, slot->text_room, "%s", how);
  slot->status = status;
}

// The worker was forked from this process, so its addresses mean the same here.
static void blame_for_death(shared *memory, size_t index, int status, bool with_errors) {
  death *own = &memory->deaths[index];
  wf_buffer how = {0}, report = with_errors ? wf_scratch_content(STDERR_FILENO) : (wf_buffer){0};
  if (own->signal && own->frame_count > OWN_FRAMES && own->frame_count <= FRAMES)
    wf_report_frames(own->frames + OWN_FRAMES, (size_t)own->frame_count - OWN_FRAMES, &report);
  wf_describe_status(&how, status);
  wf_describe_death(wf_buffer_span(&report), &how);
  blame(&memory->slots[index], WF_STATUS_CRASH, how.data);
  own->signal = 0;
  wf_buffer_free(&report);
  wf_buffer_free(&how);
}

// Runs a worker until the round is done or one case has ended it.
static void watch_worker(supervision *supervision) {
  shared *memory = supervision->memory;
  size_t seen = memory->done;
  bool spoke = false, too_large = false;
  wake_worker(supervision);
  for (double since = wf_seconds(); !spoke && !too_large && wf_seconds() - since < memory->timeout;) {
    spoke =
        poll(&(struct pollfd){supervision->socket, POLLIN, 0}, 1, (int)(1000 * WF_MEMORY_CHECK_SECONDS)) > 0;
    too_large = !spoke && wf_is_too_large(supervision->worker);
    if (seen != memory->done) since = wf_seconds();
    seen = memory->done;
    if (!spoke) drop_errors(MOST_ERRORS);
  }
  if (spoke && await_peer(supervision->socket)) return;
  int status = retire(supervision);
  memory->has_lost_worker = true;
  if (memory->done >= memory->count) return;
  size_t index = memory->done++;
  if (spoke)
    blame_for_death(memory, index, status, true);
  else
    blame(&memory->slots[index], too_large ? WF_STATUS_CRASH : WF_STATUS_HANG,
          too_large ? WF_TOO_LARGE : "no answer in time");
}

static _Noreturn void supervise(const wf_isolated_code *code, const char *argument, int socket,
                                shared *memory) {
  // Another subject sees the end of its requests only once no process holds its pipe open.
  for (int descriptor = STDERR_FILENO + 1; descriptor < socket; descriptor++) (void)close(descriptor);
  closefrom(socket + 1);
  wf_own_descendants();
  int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream = 0; stream < 3; stream++)
    (void)dup2(stream == STDERR_FILENO ? wf_scratch_file() : nowhere, stream);
  (void)fcntl(STDERR_FILENO, F_SETFL, O_APPEND);
  (void)backtrace(memory->deaths->frames, 1); // the first call loads a library
  if (!code->load(argument, memory->slots)) _exit(1);
  supervision state = {.code = code, .memory = memory};
  while (signal_peer(socket) && await_peer(socket)) {
    if (memory->wants_new) (void)retire(&state);
    memory->wants_new = false;
    double start = wf_seconds();
    do watch_worker(&state);
    while (memory->done < memory->count && !memory->stops &&
           !(memory->pauses && wf_seconds() - start > PAUSE_SECONDS));
    for (size_t i = 0; code->recovers && i < memory->done && i < SLOTS; i++)
      if (memory->deaths[i].signal)
        blame_for_death(memory, i, W_EXITCODE(0, memory->deaths[i].signal), false);
  }
  (void)raise(WF_END_SIGNAL);
  _exit(0);
}

// ---- The host ----

void wf_isolate_forget(wf_isolate *isolate) { isolate->memory->wants_new = true; }

wf_isolate *wf_isolate_open(const wf_isolated_code *code, const char *argument, wf_buffer *greeting) {
  int sockets[2];
  shared *memory = wf_share(sizeof *memory);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot set up a child process: %s", strerror(errno));
  *memory->slots = (wf_slot){.text = memory->heap, .text_room = 1024};
  wf_isolate *isolate = wf_allocate(1, sizeof *isolate);
  *isolate = (wf_isolate){wf_fork(), sockets[0], memory};
  if (!isolate->loader) supervise(code, argument, sockets[1], memory);
  (void)close(sockets[1]);
  (void)setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){LOAD_SECONDS, 0},
                   sizeof(struct timeval));
  bool loaded = await_peer(sockets[0]);
  (void)setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 0}, sizeof(struct timeval));
  wf_buffer_printf(greeting, "%.*s", (int)memory->slots->text_room, memory->heap);
  if (loaded) return isolate;
  if (!greeting->size) wf_buffer_text(greeting, "it crashed or hung while loading");
  wf_isolate_close(isolate);
  return NULL;
}

// Moves the cases that fit to the front of `chosen`, up to a round's worth, and returns how many there
// are. Those that do not fit are answered and dropped.
static size_t fill_round(shared *memory, const wf_case *cases, size_t *chosen, size_t *count,
                         wf_answer *answers) {
  size_t used = 0;
  for (char *room = memory->heap; used < *count && used < SLOTS && room < memory->heap + HEAP;) {
    answers[chosen[used]] = (wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of("the case is too long")};
    if (wf_slot_fill(&memory->slots[used], &cases[chosen[used]], &room))
      used++;
    else
      chosen[used] = chosen[--*count];
  }
  return used;
}

static bool run_round(wf_isolate *isolate) {
  if (!signal_peer(isolate->socket)) return false;
  while (poll(&(struct pollfd){isolate->socket, POLLIN, 0}, 1, (int)(1000 * PAUSE_SECONDS)) <= 0) {
    isolate->memory->stops = wf_is_stopping();
    if (wf_is_overtime_up()) isolate->memory->timeout = 0;
  }
  return await_peer(isolate->socket);
}

void wf_isolate_ask(wf_isolate *isolate, wf_limits limits, const wf_case *cases, size_t *chosen, size_t count,
                    wf_answer *answers, wf_arena *arena) {
  shared *memory = isolate->memory;
  wf_breaker *breaker = limits.breaker;
  memory->timeout = limits.timeout;
  while ((count = wf_breaker_sift(breaker, cases, chosen, count, answers))) {
    size_t used = memory->count = fill_round(memory, cases, chosen, &count, answers);
    memory->done = 0;
    memory->has_lost_worker = false;
    memory->pauses = wf_breaker_is_on(breaker);
    double start = wf_seconds();
    if (!run_round(isolate)) wf_die(WF_EXIT_CANNOT_RUN, "the subject died while setting itself up");
    size_t done = memory->done < used ? memory->done : used;
    double seconds = wf_seconds() - start;
    for (size_t i = 0; i < done; i++) {
      const wf_answer *answer = &answers[chosen[i]];
      answers[chosen[i]] = wf_slot_answer(&memory->slots[i], &cases[chosen[i]], arena);
      if (!wf_has_died(answer) || !memory->has_lost_worker) continue;
      wf_breaker_note(breaker, &cases[chosen[i]], answer, seconds);
      seconds = 0;
    }
    chosen += done;
    count -= done;
  }
}

void wf_isolate_close(wf_isolate *isolate) {
  int status = 0;
  if (kill(isolate->loader, WF_END_SIGNAL) || !wf_wait(isolate->loader, 1, &status))
    (void)wf_stop(isolate->loader);
  (void)close(isolate->socket);
  wf_unshare(isolate->memory, sizeof *isolate->memory);
  free(isolate);
}
