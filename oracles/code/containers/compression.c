// Both methods take memory only as the data really expands, whatever size a header claims.
#include "oracles/code/containers/compression.h"

#include <zlib.h>
#include <zstd.h>

#define STEP (1 << 20)

bool wf_expand_zstd(wf_span *rest, uint64_t most, wf_buffer *out) {
  ZSTD_DStream *stream = ZSTD_createDStream();
  if (!stream) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  (void)ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, 30); // clang uses a long window
  ZSTD_inBuffer input = {rest->data, rest->size, 0};
  size_t state = 1;
  for (bool moving = true; state && !ZSTD_isError(state) && moving && out->size <= most;) {
    ZSTD_outBuffer output = {wf_buffer_extend(out, STEP), STEP, 0};
    state = ZSTD_decompressStream(stream, &output, &input);
    out->size -= STEP - output.pos;
    moving = output.pos == STEP || input.pos < input.size;
  }
  (void)ZSTD_freeDStream(stream);
  *rest = wf_span_after(*rest, input.pos);
  return !state;
}

bool wf_expand_zlib(wf_span *rest, uint64_t most, wf_buffer *out) {
  z_stream stream = {.next_in = (Bytef *)rest->data, .avail_in = (uInt)wf_span_first(*rest, UINT32_MAX).size};
  int state = inflateInit(&stream);
  while (state == Z_OK && out->size <= most) {
    stream.next_out = (Bytef *)wf_buffer_extend(out, STEP);
    stream.avail_out = STEP;
    state = inflate(&stream, Z_NO_FLUSH);
    out->size -= stream.avail_out;
  }
  *rest = wf_span_after(*rest, stream.total_in);
  (void)inflateEnd(&stream);
  return state == Z_STREAM_END;
}
