// What a linker asks of any code object, whatever its source. No description has these members.
#ifndef WF_WELL_FORMED_H
#define WF_WELL_FORMED_H

#include "oracles/base/amdgpu_elf.h"
#include "oracles/kernels/breach.h"

void wf_check_well_formed(wf_span elf, wf_system system, wf_breaches *out);

#endif
