// Machine code that is written out as text: the listings of llvm-objdump, Mesa's dumps of shaders, and arrays
// in C and C++.
#ifndef WF_DUMPS_H
#define WF_DUMPS_H

#include "oracles/code/containers/containers.h"

// Takes normalised text. Returns NULL, or what is wrong in text that lives for ever.
const char *wf_read_dump(wf_span text, wf_object_visitor visitor);

extern const char wf_no_dump[]; // that answer, for text of none of these kinds

#endif
