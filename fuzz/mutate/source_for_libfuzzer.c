// The custom mutator of the harness for whole files.
#include "fuzz/mutate/mutate.h"

__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room); // see for_libfuzzer.c
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  wf_random random = {seed};
  wf_packed packed;
  if (!wf_packed_open(&packed, data, size) || wf_one_in(&random, 2))
    return LLVMFuzzerMutate(data, size, room);
  char *text = (char *)data + WF_PACKED_HEADER;
  return WF_PACKED_HEADER + wf_mutate_source(&random, &packed.target, NULL, text, size - WF_PACKED_HEADER,
                                             text, room - WF_PACKED_HEADER);
}
