// The Bytes, Idempotence, Length and Text laws, for each instruction of an input.
#include "fuzz/harness/harness.h"
#include "oracles/laws.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return wf_harness_run(WF_PACKED_BYTES, wf_check_bytes, data, size);
}
