#include "oracles/cases/patterns.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define LONGEST_PATTERN 127

bool wf_patterns_match(const char *list, size_t length, wf_opcode_names names) {
  char pattern[LONGEST_PATTERN + 1];
  for (size_t i = 0, used = 0; i <= length; i++) {
    if (i < length && list[i] != ',') {
      if (!isspace((unsigned char)list[i]) && used < LONGEST_PATTERN) pattern[used++] = list[i];
      continue;
    }
    pattern[used] = 0, used = 0;
    if (*pattern &&
        (!fnmatch(pattern, names.format, FNM_CASEFOLD) || !fnmatch(pattern, names.mnemonic, FNM_CASEFOLD)))
      return true;
  }
  return false;
}

bool wf_patterns_allow_names(const char *only, const char *skip, wf_opcode_names names) {
  return (!only || !*only || wf_patterns_match(only, strlen(only), names)) &&
         !(skip && wf_patterns_match(skip, strlen(skip), names));
}
