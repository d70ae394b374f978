// The Source law, and the other four on the bytes, for each line of an input.
#include "fuzz/harness/harness.h"
#include "oracles/laws.h"

static const char *check(const wf_target *target, const uint8_t *line, size_t length) {
  return wf_check_text(target, (const char *)line, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return wf_harness_run(WF_PACKED_TEXT, check, data, size);
}
