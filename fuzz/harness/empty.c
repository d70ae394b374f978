// Does nothing, so that `wavefuzz bench` can tell what an engine and the sanitizers cost alone.
#include "fuzz/harness/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  (void)data, (void)size;
  return 0;
}
