// descriptor_reader CPU FEATURES RELEASE: for each block of directives on standard input, ended by a zero,
// prints the core's descriptor in hexadecimal, or the code and the detail of its refusal. descriptor_audit.py
// builds it.
#include <stdio.h>
#include <stdlib.h>

#include "isa/kernel/descriptor.h"

int main(int count, char **words) {
  wf_kernel_target target;
  if (count != 4 ||
      !wf_target_open_for_llvm(&target.isa, words[1], words[2], (unsigned)strtoul(words[3], NULL, 10), NULL))
    return 2;
  target.features = wf_kernel_features_in(words[1], words[2]);
  char *text = NULL;
  size_t room = 0;
  for (ssize_t length = 0; (length = getdelim(&text, &room, 0, stdin)) > 0;) {
    uint8_t bytes[WF_DESCRIPTOR_SIZE];
    wf_error error;
    bool is_read = wf_descriptor_parse(&target, text, (size_t)length - 1, bytes, &error);
    for (size_t i = 0; is_read && i < sizeof bytes; i++) printf("%02x", bytes[i]);
    if (!is_read) printf("%s %s", error.code, error.detail);
    printf("\n");
  }
  free(text);
  return fflush(stdout) != 0;
}
