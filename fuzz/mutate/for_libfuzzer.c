// libFuzzer finds its custom mutator by this name, in the harness itself.
#include <string.h>

#include "fuzz/harness/channel.h"
#include "fuzz/harness/settings.h"
#include "fuzz/mutate/mutate.h"

#define ONE_PLAIN_IN 8 // the tables have blind spots too

// Weak, since OSS-Fuzz also links the harnesses with engines that have no such function, and never call ours.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  static uint8_t made[WF_LONGEST_INPUT];
  static wf_random random; // the seed alone has too few bits for a long run
  wf_search search = wf_get_settings()->search;
  random.state += seed;
  if (search != WF_BLIND && (search < WF_AIMED || wf_one_in(&random, ONE_PLAIN_IN)))
    return LLVMFuzzerMutate(data, size, room);
  size = wf_mutate(&random, wf_mutated_kind, data, size, made, room < sizeof made ? room : sizeof made);
  memcpy(data, made, size);
  return size;
}
