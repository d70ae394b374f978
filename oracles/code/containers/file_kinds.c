#include "oracles/code/containers/file_kinds.h"

#include <zstd.h>

#include "oracles/code/containers/compression.h"

#define SAMPLE 4096
#define SHORTEST_TEXT 12
#define SURE_SIZE 96        // random bytes of this size pass for text once in a million times
#define SHORTEST_NOISE 1024 // real code of this size shrinks by a fifth or more
#define MOST_FRAMES 16      // that are followed to their ends
#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_FLAGS 0x1f
#define UNPACK "; unpack it first"
#define COMPILE "; compile it for the GPU first"

// In UTF-16 nearly every second byte is 0, and other letters than ASCII's may look like control characters.
bool wf_is_text(wf_span file) {
  wf_span sample = wf_span_first(file, SAMPLE);
  size_t printable = 0, zeros = 0, controls = 0;
  for (size_t i = 0; i < sample.size; i++) {
    uint8_t c = wf_bytes_of(sample)[i];
    bool is_space = c >= '\t' && c <= '\r';
    printable += is_space || (c >= ' ' && c <= '~'), zeros += !c, controls += c && c < ' ' && !is_space;
  }
  if (sample.size >= SURE_SIZE && 10 * printable >= 9 * sample.size) return true; // with stray characters
  if (!zeros) return !controls && 2 * printable >= sample.size;
  return 5 * printable > 2 * sample.size && 5 * zeros > 2 * sample.size && 20 * controls < sample.size;
}

bool wf_is_plainly_text(wf_span file) {
  size_t ascii = 0;
  for (size_t i = 0; i < file.size && i < SURE_SIZE; i++) ascii += wf_bytes_of(file)[i] <= '~';
  return wf_is_text(file) &&
         (file.size >= SURE_SIZE || (file.size > SHORTEST_TEXT && 10 * ascii >= 9 * file.size));
}

// The two bytes of its header say little, so the start of the stream must expand too.
static bool is_zlib_stream(wf_span file) {
  if (file.size < 2 || *file.data != 'x' || ('x' << 8 | wf_bytes_of(file)[1]) % 31) return false;
  wf_buffer content = {0};
  bool expands = wf_expand_zlib(&file, SAMPLE, &content) || content.size > SAMPLE;
  wf_buffer_free(&content);
  return expands;
}

// Each mark has four bytes or more, so that real code is hardly ever taken for one of these.
const char *wf_foreign_kind(wf_span file) {
  static const struct {
    size_t offset;
    wf_span mark;
    const char *kind;
  } kinds[] = {
#define MARK(text) {text, sizeof(text) - 1}
      {0, MARK("BC\xc0\xde"), "it is LLVM bitcode" COMPILE},
      {0, MARK("\xde\xc0\x17\x0b"), "it is LLVM bitcode" COMPILE},
      {0, MARK("\x03\x02\x23\x07"), "it is SPIR-V" COMPILE},
      {0, MARK("DXBC"), "it is a DirectX shader" COMPILE},
      {0, MARK("\x50\xed\x55\xba"), "it is a CUDA fat binary"},
      {0, MARK("!<thin>\n"), "it is a thin archive; give its members instead"},
      {0, MARK("KPAK"), "it is a kpack archive of ROCm's kernels" UNPACK},
      {0, MARK("\x04\x22\x4d\x18"), "it is compressed with lz4" UNPACK},
      {0, MARK("7z\xbc\xaf"), "it is a 7z archive" UNPACK},
      {0, MARK("\xfd\x37zXZ\x00"), "it is compressed with xz" UNPACK},
      {0, MARK(WF_ZSTD_MAGIC), "it is compressed with zstd" UNPACK},
      {4, MARK("1AY&SY"), "it is compressed with bzip2" UNPACK},
      {0, MARK("PK\x03\x04"), "it is a zip archive" UNPACK},
      {257, MARK("ustar"), "it is a tar archive" UNPACK},
      {0, MARK("MZ\x90\x00"), "it is a Windows program or library"},
      {0, MARK("MZx\x00"), "it is a Windows program or library"},
      {0, MARK("\xcf\xfa\xed\xfe"), "it is a Mach-O file"},
      {0, MARK("%PDF-"), "it is a PDF document"},
      {0, MARK("\x89PNG"), "it is a PNG image"},
      {0, MARK("\xff\xd8\xff\xe0"), "it is a JPEG image"},
#undef MARK
  };
  for (size_t i = 0; i < WF_COUNT(kinds); i++)
    if (file.size > kinds[i].offset &&
        wf_span_equal(wf_span_first(wf_span_after(file, kinds[i].offset), kinds[i].mark.size), kinds[i].mark))
      return kinds[i].kind;
  if (wf_span_starts(file, GZIP_MAGIC) && file.size > strlen(GZIP_MAGIC) &&
      wf_bytes_of(file)[strlen(GZIP_MAGIC)] <= GZIP_FLAGS)
    return "it is compressed with gzip" UNPACK;
  return is_zlib_stream(file) ? "it is compressed with zlib" UNPACK : NULL;
}

const char *wf_why_not_raw_code(wf_span file) {
  wf_span rest = file;
  for (int tries = 0; tries < MOST_FRAMES && rest.size; tries++) {
    const char *frame = wf_span_find(rest, WF_ZSTD_MAGIC);
    rest = wf_span_after(rest, frame ? (size_t)(frame - rest.data) : rest.size);
    if (frame && !ZSTD_isError(ZSTD_findFrameCompressedSize(frame, rest.size)))
      return "it holds data that is compressed with zstd, in a container of an unknown kind";
    rest = wf_span_after(rest, frame != NULL);
  }
  const char *object = wf_span_find(file, "\177ELF\2\1\1");
  return object ? "it holds an ELF file, in a container of an unknown kind" : NULL;
}

bool wf_is_incompressible(wf_span file) {
  wf_span sample = wf_span_first(file, SAMPLE);
  char packed[SAMPLE];
  return sample.size >= SHORTEST_NOISE &&
         ZSTD_isError(ZSTD_compress(packed, sample.size - sample.size / 16, sample.data, sample.size, 1));
}
