// A planted fault that only a sanitizer sees: the printer reads past a table for DS with gds.
#include <string.h>

#include "isa/isa.h"

size_t __real_wf_print(const wf_unit *unit, char out[WF_MAX_TEXT]);

static const char table[4] = {1, 2, 3, 4};

__attribute__((noinline)) static char planted_overrun(const volatile char *items, size_t index) {
  return items[index]; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): the planted fault
}

size_t __wrap_wf_print(const wf_unit *unit, char out[WF_MAX_TEXT]) {
  size_t length = __real_wf_print(unit, out);
  if (strstr(out, " gds")) (void)planted_overrun(table, sizeof table);
  return length;
}
