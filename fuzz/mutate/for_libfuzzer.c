// libFuzzer finds its custom mutator by this name, in the harness itself.
#include <string.h>

#include "fuzz/harness/channel.h"
#include "fuzz/harness/settings.h"
#include "fuzz/mutate/mutate.h"
#include "oracles/base/memory.h"

#define ONE_PLAIN_IN 8 // the tables have blind spots too

// Weak, since OSS-Fuzz also links the harnesses with engines that have no such function, and never call ours.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static bool has_started;

// A sanitizer calls this for each allocation. libFuzzer clears some 40 MB of tables before its first input,
// which in small pages is most of the time that it takes to start.
void __sanitizer_malloc_hook(const void *memory, size_t size);

__attribute__((no_sanitize("address", "undefined", "coverage"))) void
__sanitizer_malloc_hook(const void *memory, size_t size) {
  if (size >= WF_HUGE_PAGE && !has_started) wf_prefer_huge_pages(memory, size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  static uint8_t made[WF_LONGEST_INPUT];
  static wf_random random; // the seed alone has too few bits for a long run
  wf_search search = wf_get_settings()->search;
  has_started = true;
  random.state += seed;
  if (search != WF_BLIND && (search < WF_AIMED || wf_one_in(&random, ONE_PLAIN_IN)))
    return LLVMFuzzerMutate(data, size, room);
  size = wf_mutate(&random, wf_mutated_kind, data, size, made, room < sizeof made ? room : sizeof made);
  memcpy(data, made, size);
  return size;
}
