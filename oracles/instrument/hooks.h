// What hooks.c adds to an instrumented llvm-mc. The monitor (oracles/base/monitor.h) finds it by
// name.
#ifndef WF_HOOKS_H
#define WF_HOOKS_H

#include <stddef.h>
#include <stdint.h>

#define WF_COMPARISON_ROWS 512
#define WF_COMPARISON_COLUMNS 16
#define WF_LONGEST_COMPARED_WORD 31

// The constants that the subject has lately compared with a value, in the row of that value. If it has
// compared `vmcnt` with the string `vm_vs`, and 7 with 63, a mutator can try `vm_vs` for `vmcnt`, and 63
// for 7.
typedef struct {
  uint64_t numbers[WF_COMPARISON_ROWS][WF_COMPARISON_COLUMNS];
  char words[WF_COMPARISON_ROWS][WF_COMPARISON_COLUMNS][WF_LONGEST_COMPARED_WORD + 1];
} wf_comparisons;

static inline size_t wf_number_hash(uint64_t number) {
  return (size_t)(number * UINT64_C(0x9e3779b97f4a7c15) >> 48);
}

static inline size_t wf_word_hash(const char *word, size_t length) {
  uint64_t sum = 0;
  while (length--) sum = sum * 131 + (unsigned char)*word++;
  return wf_number_hash(sum);
}

typedef struct {
  wf_comparisons *comparisons;
  void (*on_report)(void); // of UBSan, which then lets the program go on
} wf_instrument_hooks;

#endif
