// Whole source files, on the core alone: a packed input of text is assembled as one file.
#include <stdlib.h>
#include <string.h>

#include "fuzz/harness/harness.h"
#include "isa/kernel/descriptor.h"
#include "isa/source/source.h"

// A descriptor's fields give it back, and so do its directives if they say so. They leave the entry to a
// linker.
static void check_descriptor(void *isa, const char *kernel, size_t length, const uint8_t *bytes) {
  (void)kernel, (void)length;
  const wf_kernel_target target = {.isa = *(const wf_target *)isa};
  char text[WF_MAX_DESCRIPTOR_TEXT];
  uint8_t again[WF_DESCRIPTOR_SIZE];
  bool is_exact = false;
  if (!wf_descriptor_parse(&target, text, wf_descriptor_print_fields(&target, bytes, text), again, NULL) ||
      memcmp(again, bytes, sizeof again) != 0)
    abort();
  bool is_read =
      wf_descriptor_parse(&target, text, wf_descriptor_print(&target, bytes, text, &is_exact), again, NULL);
  memcpy(again + WF_DESCRIPTOR_ENTRY, bytes + WF_DESCRIPTOR_ENTRY, sizeof(int64_t));
  if (is_exact != (is_read && !memcmp(again, bytes, sizeof again))) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  wf_packed packed;
  if (!wf_packed_open(&packed, data, size)) return 0;
  const char *text = (const char *)packed.next, *end = (const char *)packed.end;
  wf_source_error fault;
  uint8_t *code = NULL;
  size_t code_size = 0;
  const wf_source_options options = {1 << 16, .context = &packed.target,
                                     .descriptor_listener = check_descriptor};
  bool good =
      wf_assemble_source(&packed.target, text, (size_t)(end - text), &options, &code, &code_size, &fault);
  // An error has a cause, and a place within a line of the file.
  if (!good && (!*fault.error.message || fault.text < text || fault.text + fault.length > end ||
                fault.error.offset > fault.length))
    abort();
  free(code);
  return 0;
}
