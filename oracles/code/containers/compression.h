// Compressed data inside containers.
#ifndef WF_COMPRESSION_H
#define WF_COMPRESSION_H

#include "oracles/base/memory.h"

#define WF_ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define WF_MOST_EXPANDED ((uint64_t)1 << 34) // bytes of one container

// Each takes one stream off `rest` and adds its content to `out`. It returns false if the stream is damaged,
// or has not ended when `out` holds more than `most` bytes.
bool wf_expand_zstd(wf_span *rest, uint64_t most, wf_buffer *out);
bool wf_expand_zlib(wf_span *rest, uint64_t most, wf_buffer *out);

#endif
