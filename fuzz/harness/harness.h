// What the harnesses share, and what they and the driver agree on.
//
// Run directly, a harness aborts on a broken law. Under the driver it writes each input to a queue
// instead, which is a FIFO: when the driver falls behind, the harness waits.
#ifndef WF_HARNESS_H
#define WF_HARNESS_H

#include "oracles/packed.h"

#define WF_QUEUE_VARIABLE "WAVEFUZZ_QUEUE"     // the path of the queue
#define WF_TARGETS_VARIABLE "WAVEFUZZ_TARGETS" // the numbers of the targets to try, with commas; all if unset

// A message is this header and a packed input. It is written in one piece, so writers cannot interleave.
typedef struct {
  uint16_t size;
  uint16_t breaks_law;
} wf_message;

#define WF_LONGEST_INPUT (4096 - sizeof(wf_message)) // PIPE_BUF

typedef const char *wf_law_check(const wf_target *target, const uint8_t *input, size_t size);

int wf_harness_run(wf_packed_kind kind, wf_law_check *check, const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
