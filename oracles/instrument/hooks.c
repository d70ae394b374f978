// The functions that the sanitizers and the coverage instrumentation call in an instrumented llvm-mc. This
// file is itself compiled without either. With no monitor, as when a reproducer is run by hand, the hooks do
// nothing.
#include "hooks.h"

#include <string.h>

wf_instrument_hooks wf_hooks;

static void note_number(uint64_t constant, uint64_t value) {
  if (wf_hooks.comparisons && constant != value)
    wf_hooks.comparisons->numbers[wf_number_hash(value) % WF_COMPARISON_ROWS]
                                 [wf_number_hash(constant) % WF_COMPARISON_COLUMNS] = constant;
}

// NOLINTBEGIN(bugprone-reserved-identifier)

// Whether these bytes are the whole of a string in the program's own file.
static int is_literal(const char *text, size_t length) {
  extern const char __executable_start[], edata[];
  return text >= __executable_start && text + length < edata && !text[length];
}

static void note_word(const char *constant, const char *value, size_t length) {
  char *slot = wf_hooks.comparisons->words[wf_word_hash(value, length) % WF_COMPARISON_ROWS]
                                          [wf_word_hash(constant, length) % WF_COMPARISON_COLUMNS];
  for (size_t i = 0; i <= length; i++) slot[i] = constant[i];
}

void __sanitizer_weak_hook_memcmp(void *caller, const char *left, const char *right, size_t length,
                                  int result) {
  (void)caller;
  if (!wf_hooks.comparisons || !result || length > WF_LONGEST_COMPARED_WORD) return;
  if (is_literal(right, length))
    note_word(right, left, length);
  else if (is_literal(left, length))
    note_word(left, right, length);
}

void __sanitizer_cov_trace_const_cmp1(uint8_t constant, uint8_t value) { note_number(constant, value); }
void __sanitizer_cov_trace_const_cmp2(uint16_t constant, uint16_t value) { note_number(constant, value); }
void __sanitizer_cov_trace_const_cmp4(uint32_t constant, uint32_t value) { note_number(constant, value); }
void __sanitizer_cov_trace_const_cmp8(uint64_t constant, uint64_t value) { note_number(constant, value); }

// `cases` holds the number of labels, their width, and then the labels. Each call notes one, in turn.
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases) {
  static uint32_t turn;
  if (cases[0]) note_number(cases[2 + turn++ % cases[0]], value);
}

void __ubsan_on_report(void) {
  if (wf_hooks.on_report) wf_hooks.on_report();
}

// LLVM's libraries have no AddressSanitizer, so they would not undo the poisoning that inline code in LLVM's
// headers does. llvm-mc leaves some memory for the system to free.
const char *__asan_default_options(void) {
  return "allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0";
}

// NOLINTEND(bugprone-reserved-identifier)
