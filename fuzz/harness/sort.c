// Tells quickly where each of many inputs dies. A sanitizer's report takes far longer to write than the
// input takes to run, so the child only hashes its stack and leaves.
#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/harness/harness.h"
#include "oracles/base/files.h"
#include "triage/crashes.h"

#define FRAMES 12
#define LONGEST_JUMP (1 << 28) // from the program's start; beyond that lie the libraries, which move

static struct progress {
  size_t next; // where the input after the current one starts
  uint64_t place;
  bool running;
} * progress;
static uintptr_t base;

// NOLINTBEGIN(bugprone-signal-handler): backtrace is safe once it has been called, and the child is lost
// anyway
static void die_here(int number) {
  void *frames[FRAMES];
  uint64_t hash = 1;
  for (int i = 0, count = number == SIGXCPU ? 0 : backtrace(frames, FRAMES); i < count; i++)
    if ((uintptr_t)frames[i] - base < LONGEST_JUMP)
      hash = (hash ^ ((uintptr_t)frames[i] - base)) * UINT64_C(0x100000001b3);
  progress->place = hash | 1;
  _exit(1);
}
// NOLINTEND(bugprone-signal-handler)

void __asan_on_error(void);
void __ubsan_on_report(void);

void __asan_on_error(void) {
  if (progress) die_here(0);
}

void __ubsan_on_report(void) {
  if (progress) die_here(0);
}

// An input gets memory of its own size, so that a read past its end shows.
static _Noreturn void run_from(const wf_buffer *inputs) {
  static const int fatal[] = {SIGABRT, SIGILL, SIGTRAP, SIGXCPU};
  for (size_t i = 0; i < WF_COUNT(fatal); i++) (void)signal(fatal[i], die_here);
  for (uint32_t size = 0; progress->next + sizeof size <= inputs->size; progress->running = false) {
    const char *start = inputs->data + progress->next;
    memcpy(&size, start, sizeof size);
    progress->next += sizeof size + size;
    progress->running = true;
    wf_watch_for_hang(WF_HANG_SECONDS);
    uint8_t *input = memcpy(wf_allocate(size, 1), start + sizeof size, size);
    (void)LLVMFuzzerTestOneInput(input, size);
    free(input);
    if (!wf_write_descriptor(STDOUT_FILENO, wf_span_of("0\n"))) break;
  }
  _exit(0);
}

void wf_sort_inputs(void) {
  wf_buffer inputs = wf_read_file("-");
  void *frame = NULL;
  Dl_info own;
  progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (progress == MAP_FAILED || !backtrace(&frame, 1) || !dladdr(&base, &own)) _exit(WF_EXIT_CANNOT_RUN);
  base = (uintptr_t)own.dli_fbase;
  while (progress->next + sizeof(uint32_t) <= inputs.size) {
    progress->place = 2; // for a death that leaves no stack
    pid_t child = fork();
    if (!child) run_from(&inputs);
    if (child < 0 || waitpid(child, NULL, 0) < 0 ||
        (progress->running && dprintf(STDOUT_FILENO, "%" PRIx64 "\n", progress->place) < 0))
      _exit(WF_EXIT_CANNOT_RUN);
  }
  _exit(0);
}
