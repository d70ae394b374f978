// Whole source files, on the core alone: a packed input of text is assembled as one file.
#include <stdlib.h>

#include "fuzz/harness/harness.h"
#include "isa/source/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  wf_packed packed;
  if (!wf_packed_open(&packed, data, size)) return 0;
  const char *text = (const char *)packed.next, *end = (const char *)packed.end;
  wf_source_error fault;
  uint8_t *code = NULL;
  size_t code_size = 0;
  bool good = wf_assemble_source(&packed.target, text, (size_t)(end - text),
                                 &(wf_source_options){.most_bytes = 1 << 16}, &code, &code_size, &fault);
  // An error has a cause, and a place within a line of the file.
  if (!good && (!*fault.error.message || fault.text < text || fault.text + fault.length > end ||
                fault.error.offset > fault.length))
    abort();
  free(code);
  return 0;
}
