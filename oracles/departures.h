// The places where the core deliberately differs from LLVM 22, as listed in departures.tsv.
#ifndef WF_DEPARTURES_H
#define WF_DEPARTURES_H

#include "isa/isa.h"
#include "oracles/base/memory.h"

// The name of the departure that a statement falls under, or NULL. With `printed_only`, just those count
// under which llvm-mc does not take back text that the core prints.
const char *wf_find_departure(const wf_gpu *gpu, wf_span text, bool printed_only);

// Whether the two differ only in how strict they are about writing one and the same instruction.
bool wf_is_harmless(const char *name);

#endif
