#include "oracles/base/monitor.h"

#include <dlfcn.h>
#include <endian.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define COUNTERS_OF_BLOCK ((size_t)64)
#define TICKS_A_SECOND 10
#define SAMPLES_OF_A_HANG 16
#define MICROSECONDS_A_SAMPLE 1000

// Only some subjects have these.
extern wf_instrument_hooks wf_hooks __attribute__((weak));
// NOLINTNEXTLINE(bugprone-reserved-identifier)
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

static wf_monitor *monitor;
static wf_run_totals *totals;
static struct link_map *subject;
static size_t last_line_length;
static volatile sig_atomic_t ticks; // in the case in hand

static void *loaded(uint64_t address) {
  return (void *)(subject->l_addr + address); // NOLINT(performance-no-int-to-ptr)
}

static void *map_file(const char *path, size_t size) {
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (descriptor >= 0) (void)close(descriptor);
  return memory == MAP_FAILED ? NULL : memory;
}

static void add_count(size_t index, uint64_t count) {
  monitor->counts[index] += count;
  (void)__atomic_fetch_add(&totals->counts[index], count, __ATOMIC_RELAXED);
}

// 1, 2, 3, 4 to 7, 8 to 15, 16 to 31, 32 to 127, and more.
static uint8_t range_bit(uint8_t count) {
  if (count < 4) return (uint8_t)(1U << (count - 1));
  if (count >= 32) return count < 128 ? 64 : 128;
  return (uint8_t)(1U << (32 - __builtin_clz(count)));
}

static void take_edge(size_t edge, uint8_t count, struct wf_raw_discovery *found) {
  uint8_t *seen = &monitor->seen[edge], bit = range_bit(count);
  if (!monitor->region_counts.count) add_count(edge, count);
  if (*seen & bit) return;
  if (!found->is_new_edge) *found = (struct wf_raw_discovery){found->case_number, (uint32_t)edge, !*seen};
  *seen |= bit;
  totals->is_taken[edge] = true;
}

static bool is_all_zero(const uint8_t *counters) {
  uint64_t words[COUNTERS_OF_BLOCK / sizeof(uint64_t)], any = 0;
  memcpy(words, counters, sizeof words);
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) any |= words[i];
  return !any;
}

// Few counters are not zero, so they are passed over by blocks, and then eight at a time.
static void take_edges(void) {
  uint8_t *counters = loaded(monitor->edges.address);
  size_t edge_count = monitor->edges.count, first = 0;
  struct wf_raw_discovery found = {monitor->run.cases_ended, .edge = UINT32_MAX};
  for (uint64_t word = 0; first + sizeof word <= edge_count; first += sizeof word) {
    while (first % COUNTERS_OF_BLOCK == 0 && first + 2 * COUNTERS_OF_BLOCK <= edge_count &&
           is_all_zero(counters + first))
      first += COUNTERS_OF_BLOCK;
    memcpy(&word, counters + first, sizeof word);
    if (!word) continue;
    memset(counters + first, 0, sizeof word);
    for (word = le64toh(word); word;) {
      unsigned byte = (unsigned)__builtin_ctzll(word) / 8;
      take_edge(first + byte, (uint8_t)(word >> 8 * byte), &found);
      word &= ~(UINT64_C(0xff) << 8 * byte);
    }
  }
  for (; first < edge_count; counters[first++] = 0)
    if (counters[first]) take_edge(first, counters[first], &found);
  if (found.edge != UINT32_MAX && monitor->run.discovery_count < WF_MOST_DISCOVERIES)
    monitor->discoveries[monitor->run.discovery_count++] = found;
}

static void take_last_counts(void) {
  uint64_t *counters = loaded(monitor->region_counts.address);
  if (!monitor->region_counts.count || !last_line_length) take_edges();
  for (size_t i = 0; i < monitor->region_counts.count; i++) {
    if (counters[i]) add_count(i, counters[i]);
    counters[i] = 0;
  }
}

void wf_monitor_end_case(void) { take_last_counts(); }

static wf_raw_stack take_stack(void) {
  void *frames[WF_MOST_FRAMES];
  wf_raw_stack stack = {0};
  for (int i = 0, depth = backtrace(frames, WF_MOST_FRAMES); i < depth; i++) {
    struct dl_find_object file;
    // A return address is that of the instruction after the call.
    if (!_dl_find_object(frames[i], &file) && file.dlfo_link_map == subject)
      stack.frames[stack.depth++] = (uintptr_t)frames[i] - subject->l_addr - 1;
  }
  return stack;
}

// Only the first failure of a case has its stack taken.
static void note_failure(void) {
  if (monitor->run.has_failed) return;
  monitor->run.has_failed = true;
  monitor->run.stack = take_stack();
}

// A hang is interrupted at any point of its loop. The callers of the function that loops are in every sample,
// so this keeps the outer frames that both stacks have, and one more.
static void narrow_to_loop(wf_raw_stack *kept, const wf_raw_stack *sample) {
  uint32_t depth = 1;
  while (depth < kept->depth && depth < sample->depth &&
         kept->frames[kept->depth - depth] == sample->frames[sample->depth - depth])
    depth++;
  if (depth > kept->depth || !sample->depth) return;
  memmove(kept->frames, kept->frames + kept->depth - depth, depth * sizeof *kept->frames);
  kept->depth = depth;
  kept->is_of_loop = true;
}

static void note_death(void) {
  note_failure();
  take_last_counts();
}

wf_monitor *wf_monitor_attach(const char *path, const char *library) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD), *frame = NULL;
  wf_monitor *shared =
      handle && !dlinfo(handle, RTLD_DI_LINKMAP, &subject) ? map_file(path, sizeof *shared) : NULL;
  if (!shared || !(totals = map_file(shared->totals_path, sizeof *totals))) return NULL;
  monitor = shared;
  const uintptr_t *places = loaded(monitor->edge_places.address);
  for (size_t i = 0; !monitor->region_counts.count && i < monitor->edge_places.count; i++)
    monitor->edge_addresses[i] = places[2 * i] - subject->l_addr;
  (void)backtrace(&frame, 1); // the first call loads a library
  if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(note_death);
  monitor->is_attached = true;
  return monitor;
}

// NOLINTBEGIN(bugprone-signal-handler): backtrace is safe once it has been called
static void die_of(int number) {
  note_death();
  (void)raise(number);
}

static void set_ticks(suseconds_t microseconds) {
  const struct timeval period = {0, microseconds};
  (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

static void end_as_hang(void) {
  take_last_counts();
  _exit(1);
}

static void tick(int number) {
  static int samples;
  (void)number;
  if (monitor->run.has_hung) {
    wf_raw_stack sample = take_stack();
    narrow_to_loop(&monitor->run.stack, &sample);
    if (++samples == SAMPLES_OF_A_HANG) end_as_hang();
  } else if (++ticks > TICKS_A_SECOND * monitor->timeout) {
    monitor->run.has_hung = true;
    if (monitor->run.has_failed) end_as_hang(); // the stack is that of an earlier report
    note_failure();
    set_ticks(MICROSECONDS_A_SAMPLE);
  }
}
// NOLINTEND(bugprone-signal-handler)

// What `main` has made is destroyed by now. What is left is the server's, and takes longer than a small run.
static void end_run(int status, void *unused) {
  (void)unused;
  take_last_counts();
  _exit(fflush(NULL) ? EXIT_FAILURE : status);
}

void wf_monitor_start_run(void) {
  static char room[1 << 16]; // the stack itself may be what has run out
  static const int fatal[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  if (!monitor) return;
  last_line_length = strlen(monitor->last_line);
  if (&wf_hooks) wf_hooks = (wf_instrument_hooks){&monitor->comparisons, note_failure};
  (void)sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  struct sigaction action = {.sa_handler = die_of, .sa_flags = (int)(SA_NODEFER | SA_ONSTACK | SA_RESETHAND)};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) (void)sigaction(fatal[i], &action, NULL);
  (void)sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
  set_ticks(1000000 / TICKS_A_SECOND);
  (void)on_exit(end_run, NULL);
}

// UBSan reports each place once in a process. So a report ends the run, or a later case would seem free of
// it. The first case is a plain one, whose reports would end every run: they are let pass, and thereby
// silenced.
const char *wf_monitor_see_error(const void *bytes, size_t size) {
  if (!size || size != last_line_length || memcmp(bytes, monitor->last_line, size) != 0) return NULL;
  wf_monitored_run *run = &monitor->run;
  if (run->has_failed && run->cases_ended) {
    take_last_counts();
    _exit(1);
  }
  if (run->has_failed) {
    run->warm_up_has_failed = true;
    run->warm_up_stack = run->stack;
    run->has_failed = false;
  }
  take_edges();
  run->cases_ended++;
  ticks = 0;
  return monitor->echo;
}
