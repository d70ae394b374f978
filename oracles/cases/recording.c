#include "oracles/cases/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/compression.h"
#include "oracles/base/map.h"

#define MAGIC "# wavefuzz-recording "
#define TIGHTLY_PACKED (16 << 20) // the best compression takes minutes on more text than this

bool wf_is_recording(wf_span file) {
  return wf_span_starts(file, "\x28\xb5\x2f\xfd") || wf_span_starts(file, MAGIC);
}

static bool read_header_line(wf_span *rest, const char *key, wf_span *value) {
  wf_span line = wf_span_cut(rest, '\n');
  if (!wf_span_starts(line, key)) return false;
  *value = wf_span_after(line, strlen(key));
  return true;
}

static void checksum(wf_span covered, char out[17]) {
  (void)snprintf(out, 17, "%016" PRIx64, wf_hash(covered, 0));
}

const char *wf_recording_open(wf_span file, wf_recording *out) {
  *out = (wf_recording){0};
  if (wf_span_starts(file, MAGIC)) {
    wf_buffer_add(&out->text, file);
  } else {
    const char *why = wf_decompress(file, &out->text);
    if (why) return why;
  }
  wf_span rest = wf_buffer_span(&out->text), format, stated;
  if (!read_header_line(&rest, MAGIC, &format)) return "it is not a recording";
  if (!wf_reads_version(format)) return "its format is newer than this wavefuzz";
  if (!read_header_line(&rest, "# xxh3 ", &stated)) return "it is damaged: it has no checksum";
  char actual[17];
  checksum(rest, actual);
  if (!wf_span_is(stated, actual)) return "it is damaged or cut short: the checksum does not match";
  if (!read_header_line(&rest, "# subject ", &out->name) ||
      !read_header_line(&rest, "# version ", &out->version))
    return "it does not say who answered";
  out->rows = rest;
  return NULL;
}

static int compare_rows(const void *a, const void *b) {
  return strcmp(((const wf_span *)a)->data, ((const wf_span *)b)->data);
}

wf_buffer wf_recording_make(const char *name, const char *version, wf_verb last_verb, wf_span *rows,
                            size_t count) {
  if (count) qsort(rows, count, sizeof *rows, compare_rows);

  wf_buffer text = {0};
  wf_buffer_printf(&text, MAGIC "%c\n# xxh3 0123456789abcdef\n", wf_verb_table[last_verb].version);
  size_t covered = text.size;
  wf_buffer_printf(&text, "# subject %s\n# version %s\n", name, version);
  for (size_t i = 0; i < count; i++) {
    wf_buffer_add(&text, rows[i]);
    wf_buffer_text(&text, "\n");
  }
  char sum[17];
  checksum(wf_span_after(wf_buffer_span(&text), covered), sum);
  memcpy(text.data + covered - sizeof sum, sum, sizeof sum - 1);
  wf_buffer file = wf_compress(wf_buffer_span(&text), text.size < TIGHTLY_PACKED ? 19 : 6);
  wf_buffer_free(&text);
  return file;
}
