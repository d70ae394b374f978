// Text that is stored with zstd.
#ifndef WF_COMPRESSION_H
#define WF_COMPRESSION_H

#include "oracles/base/memory.h"

// The frame has a checksum. `level` is zstd's.
wf_buffer wf_compress(wf_span text, int level);

// Returns NULL, or what is wrong with the file; either way `out` is to be freed.
const char *wf_decompress(wf_span file, wf_buffer *out);

#endif
