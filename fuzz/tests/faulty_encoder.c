// A planted fault: the encoder loses the top bit of vdst in VOP2. No seed has that bit set.
#include <string.h>

#include "isa/isa.h"

size_t __real_wf_encode(const wf_unit *unit, uint8_t out[WF_MAX_BYTES]);

size_t __wrap_wf_encode(const wf_unit *unit, uint8_t out[WF_MAX_BYTES]) {
  size_t size = __real_wf_encode(unit, out);
  if (!strcmp(wf_format(unit), "VOP2") && !strcmp(wf_form(unit), "e32")) out[3] &= 0xfe;
  return size;
}
