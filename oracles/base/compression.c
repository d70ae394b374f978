#include "oracles/base/compression.h"

#include <zstd.h>

#define MOST_BYTES ((size_t)4 << 30) // of text

const char *wf_decompress(wf_span file, wf_buffer *out) {
  if (wf_span_starts(file, "version https://git-lfs"))
    return "it is only a Git LFS pointer; run `git lfs pull`";
  ZSTD_DStream *stream = ZSTD_createDStream();
  if (!stream) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  ZSTD_inBuffer input = {file.data, file.size, 0};
  size_t state = 1;
  for (bool full = false;
       !ZSTD_isError(state) && out->size < MOST_BYTES && (input.pos < input.size || (full && state));) {
    ZSTD_outBuffer output = {wf_buffer_extend(out, 1 << 17), 1 << 17, 0};
    state = ZSTD_decompressStream(stream, &output, &input);
    out->size -= output.size - output.pos;
    full = output.pos == output.size;
  }
  (void)ZSTD_freeDStream(stream);
  if (out->size >= MOST_BYTES) return "it holds more than 4 GiB of text";
  return ZSTD_isError(state) ? "it is damaged: zstd cannot read it" : state ? "it is cut short" : NULL;
}

wf_buffer wf_compress(wf_span text, int level) {
  wf_buffer file = {0};
  size_t bound = ZSTD_compressBound(text.size);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  if (!context) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  (void)ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  (void)ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog,
                               25); // a recording's two rows for one text lie far apart
  (void)ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  size_t size = ZSTD_compress2(context, wf_buffer_extend(&file, bound), bound, text.data, text.size);
  if (ZSTD_isError(size)) wf_die(WF_EXIT_CANNOT_RUN, "cannot compress: %s", ZSTD_getErrorName(size));
  (void)ZSTD_freeCCtx(context);
  file.size = size;
  return file;
}
