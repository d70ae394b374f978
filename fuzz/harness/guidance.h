// What an instrumented LLVM tells the engines. It runs in a process of its own, where each case is asked
// once, for the judge. Between turns the driver writes here which cases have reached new code, and what LLVM
// has compared.
#ifndef WF_GUIDANCE_H
#define WF_GUIDANCE_H

#include <stdbool.h>

#include "oracles/instrument/hooks.h"

#define WF_POOL_SIZE 8192
#define WF_LONGEST_POOLED 250
#define WF_MARK_SLOTS 65536

typedef struct {
  uint16_t target; // its number
  bool is_new_edge;
  uint8_t size;
  uint8_t input[WF_LONGEST_POOLED];
} wf_pooled_case;

// All zeros gives no guidance.
typedef struct {
  // Each GPU in a turn costs a run of llvm-mc, so all its cases are asked for this one.
  bool has_focus;
  uint16_t focus;

  // The mutators vary these cases. Case n is in place n % WF_POOL_SIZE.
  uint32_t pooled;
  wf_pooled_case pool[WF_POOL_SIZE];

  // The mutator hands the engine each case that took a new edge, once, as an input of its own, and notes the
  // input's mark here. The harness turns a noted mark into coverage, so the engine keeps the input in its
  // corpus.
  uint32_t handed_over;
  uint64_t marks[WF_MARK_SLOTS];

  wf_comparisons comparisons;
} wf_guidance;

// FNV-1a, with the top bit set so that it is never 0.
static inline uint64_t wf_input_mark(const uint8_t *data, size_t size) {
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  while (size--) hash = (hash ^ *data++) * UINT64_C(0x100000001b3);
  return (hash ^ hash >> 32) | UINT64_C(1) << 63;
}

#endif
