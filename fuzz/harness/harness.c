#include "fuzz/harness/harness.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/time.h>
#include <unistd.h>

#include "fuzz/harness/settings.h"
#include "oracles/subjects/slot.h"
#include "triage/run/crashes.h"

#define PLUGIN_SECONDS 2

static bool laws_aside, has_plugin;
static wf_channel *channel;
static volatile sig_atomic_t seconds_left;

static void tick(int number) {
  (void)number;
  if (seconds_left && !--seconds_left) (void)raise(SIGXCPU);
}

static void give_up(int number) {
  (void)number;
  abort();
}

// A child inherits neither the timer nor the wish to die with its parent, so each process sets up its own.
void wf_watch_for_hang(int seconds) {
  static bool ticks;
  seconds_left = seconds;
  if (ticks || !seconds) return;
  ticks = true;
  (void)sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
  if (channel) (void)signal(SIGXCPU, give_up), (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
  (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){{1, 0}, {1, 0}}, NULL);
}

// afl-fuzz cannot clean up if it is killed. So its fork server dies with it, and its shared memory is marked
// to go with the last process that uses it; Linux still lets others attach until then.
static void leave_nothing_behind(void) {
  static const char *const segments[] = {"__AFL_SHM_ID", "__AFL_SHM_FUZZ_ID"};
  (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (size_t i = 0; i < WF_COUNT(segments); i++) {
    const char *id = getenv(segments[i]);
    if (id && isdigit((unsigned char)*id)) (void)shmctl((int)strtol(id, NULL, 10), IPC_RMID, NULL);
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  const char *queue = getenv(WF_QUEUE_VARIABLE), *served = getenv(WF_SERVE_VARIABLE),
             *plugin = served ? served : getenv(WF_PLUGIN_VARIABLE);
  laws_aside = queue;
  (void)wf_get_settings();
  if ((has_plugin = plugin && *plugin)) wf_load_plugin(plugin);
  if (served) wf_serve_plugin(served);
  if (getenv(WF_SORT_VARIABLE)) wf_sort_inputs();
  if (!queue || !strcmp(queue, "/dev/null")) return 0;
  leave_nothing_behind();
  channel =
      mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, open(queue, O_RDWR | O_CLOEXEC), 0);
  if (channel == MAP_FAILED)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot open the queue %s: %s", queue, strerror(errno));
  return 0;
}

static void await_turn(void) {
  while (!channel->is_harness_turn) {
    wf_wait_briefly(&channel->wake_harness);
    if (kill(channel->driver, 0)) _exit(WF_EXIT_CANNOT_RUN);
  }
}

static void end_turn_if_full(void) {
  if (channel->used < channel->quota) return;
  channel->is_harness_turn = false;
  (void)sem_post(&channel->wake_driver);
  await_turn();
}

static void send_input(const uint8_t *data, size_t size, bool breaks_law) {
  await_turn();
  end_turn_if_full(); // an earlier harness may have died before it could
  char *at = channel->messages + channel->used;
  memcpy(at, &(wf_message){(uint16_t)size, breaks_law}, sizeof(wf_message));
  memcpy(at + sizeof(wf_message), data, size);
  channel->used += (uint32_t)(sizeof(wf_message) + size);
}

static _Noreturn void report(const wf_packed *at, const char *law) {
  (void)fprintf(stderr, "wavefuzz: the %s law is broken by this case:\n%s\t%s\t%s\t", law,
                at->kind == WF_PACKED_BYTES ? "dis" : "asm", at->target.gpu->name,
                wf_target_features(&at->target));
  for (size_t i = 0; i < at->size; i++) {
    uint8_t c = at->input[i];
    (void)fprintf(stderr,
                  at->kind == WF_PACKED_BYTES       ? "%02x"
                  : c < ' ' || c > '~' || c == '\\' ? "\\x%02x"
                                                    : "%c",
                  c);
  }
  (void)fputc('\n', stderr);
  abort();
}

int wf_harness_run(wf_packed_kind kind, wf_law_check *check, const uint8_t *data, size_t size) {
  const wf_settings *settings = wf_get_settings();
  wf_packed packed;
  if (channel && size > WF_LONGEST_INPUT) size = WF_LONGEST_INPUT;
  if (!wf_packed_open(&packed, data, size) || packed.kind != kind ||
      !settings->wanted[wf_target_number(&packed.target)])
    return 0;
  if (channel) wf_watch_for_hang(WF_HANG_SECONDS);
  bool breaks_law = false;
  wf_unit unit;
  wf_outcome outcome = WF_UNDEFINED;
  while (!has_plugin && wf_packed_peek(&packed)) {
    const char *law = NULL;
    if (kind == WF_PACKED_BYTES && (size_t)(packed.input - data) >= settings->law_bytes)
      outcome = wf_decode(&packed.target, packed.input, packed.size, &unit);
    else
      law = check(&packed.target, packed.input, packed.size, &unit, &outcome);
    if (law && !laws_aside) report(&packed, law);
    breaks_law |= law != NULL;
    if (outcome <= WF_ILLEGAL && settings->search >= WF_COVERAGE) wf_feed_back(&unit);
    wf_packed_pass(&packed, outcome <= WF_ILLEGAL ? unit.size : 0);
  }
  if (channel) wf_feed_back_discovery(&channel->guidance, data, size);
  if (channel) send_input(data, size, breaks_law);
  if (channel) wf_watch_for_hang(PLUGIN_SECONDS);
  if (has_plugin) wf_run_plugin(data, size, channel);
  if (channel) wf_watch_for_hang(0);
  if (channel) end_turn_if_full();
  return 0;
}
