// The listing of R600 code: a line for each statement, with its slot in its program.
#include <inttypes.h>
#include <stdlib.h>

#include "isa/r600/program.h"
#include "oracles/base/files.h"
#include "oracles/code/listing/listing.h"

#define WORD 4
#define COMMENT_COLUMN 72
#define GCN_NOP "\x00\x00\x80\xbf" // which LLVM pads with here too

static void put_words(wf_buffer *out, wf_span bytes, const char *prefix, const char *separator) {
  size_t width = bytes.size % WORD ? 1 : WORD;
  for (size_t i = 0; i < bytes.size; i += width) {
    wf_buffer_printf(out, "%s%s", i ? separator : "", prefix);
    for (size_t k = width; k--;) wf_buffer_hex(out, (wf_span){bytes.data + i + k, 1});
  }
}

// `text` is empty for data. As data, it becomes a comment.
static void put_line(wf_listing *listing, wf_span text, bool as_data, wf_span bytes, uint64_t address) {
  wf_buffer *out = &listing->text;
  size_t start = out->size;
  wf_buffer_text(out, listing->bare ? "" : "\t");
  wf_buffer_add(out, !as_data ? text : wf_span_of(bytes.size % WORD ? ".byte " : ".long "));
  if (as_data) put_words(out, bytes, "0x", ", ");
  if (!listing->bare) {
    wf_buffer_printf(out, "%*s // %012" PRIx64 ": ",
                     out->size - start < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - (out->size - start)) : 0, "",
                     address);
    put_words(out, bytes, "", " ");
  }
  if (as_data && text.size) wf_buffer_printf(out, " ; %.*s", WF_SPAN_ARGS(text));
  wf_buffer_text(out, "\n");
  if (out->size > 1 << 16) wf_output(wf_buffer_span(out)), out->size = 0;
}

// Text cannot stand beside data in one program, so all of it is one or the other.
static void put_program(wf_listing *listing, const char *code, uint64_t address, const wf_r600_mark *marks,
                        const wf_r600_extent *extent) {
  bool as_data = listing->exact && (extent->rule || extent->has_ignored_bits);
  for (size_t slot = 0; slot < extent->slots; slot++) {
    char room[4 * WF_R600_STATEMENT_TEXT];
    wf_span heading = {room, (size_t)(wf_r600_put_heading(room, &listing->target, marks[slot], slot) - room)},
            bytes = {code + WF_R600_SLOT * slot,
                     WF_R600_SLOT * (slot + 1 < extent->slots && !marks[slot + 1] ? 2U : 1U)};
    if (heading.size && !listing->fields)
      wf_buffer_printf(&listing->text, "%s%.*s\n", as_data ? "; " : "", WF_SPAN_ARGS(heading));
    if (extent->rule && slot == extent->culprit && !listing->fields)
      wf_buffer_printf(&listing->text, "; illegal: %s\n", wf_r600_text_of_rule(extent->rule));
    if (!marks[slot]) continue;
    char *end = (listing->fields ? wf_r600_put_fields : wf_r600_put_statement)(
        room, &listing->target, marks[slot], wf_bytes_of(bytes));
    put_line(listing, (wf_span){room, (size_t)(end - room)}, as_data, bytes, address + WF_R600_SLOT * slot);
  }
}

static size_t run_of(wf_span code, const char *word) {
  size_t size = 0;
  while (size + WORD <= code.size && !memcmp(code.data + size, word, WORD)) size += WORD;
  return size;
}

static size_t put_padding(wf_listing *listing, wf_span code, uint64_t address, bool follows_program) {
  size_t zeros = run_of(code, "\0\0\0"), nops = run_of(code, GCN_NOP);
  if (follows_program && zeros >= WF_R600_SLOT && address / WF_R600_SLOT % 2) {
    put_line(listing, wf_span_of("PAD"), false, wf_span_first(code, WF_R600_SLOT), address);
    return WF_R600_SLOT;
  }
  const char *indent = listing->bare ? "" : "\t";
  if (nops >= WF_R600_SLOT)
    wf_buffer_printf(&listing->text, "%s.fill %zu, 4, 0xbf800000\n", indent, nops / WF_R600_SLOT * 2);
  if (zeros >= WF_R600_SLOT)
    wf_buffer_printf(&listing->text, "%s.zero %zu\n", indent, zeros / WF_R600_SLOT * WF_R600_SLOT);
  return (zeros + nops) / WF_R600_SLOT * WF_R600_SLOT;
}

// Slots that were read in vain are listed as data, so that each is read only once.
void wf_list_programs(wf_listing *listing, wf_span code, uint64_t address) {
  wf_r600_mark *marks = wf_allocate(code.size / WF_R600_SLOT, sizeof *marks);
  bool follows_text = false;
  for (size_t offset = 0, size = 0; offset < code.size; offset += size) {
    wf_span rest = wf_span_after(code, offset);
    wf_r600_extent extent = {0};
    wf_outcome outcome = offset
                             ? WF_TRUNCATED
                             : wf_r600_survey(&listing->target, wf_bytes_of(rest), rest.size, marks, &extent);
    size = outcome > WF_ILLEGAL ? put_padding(listing, rest, address + offset, follows_text) : 0;
    follows_text = false;
    if (size) continue;
    if (offset) outcome = wf_r600_survey(&listing->target, wf_bytes_of(rest), rest.size, marks, &extent);
    size = extent.slots ? WF_R600_SLOT * extent.slots : rest.size;
    if (outcome <= WF_ILLEGAL) put_program(listing, rest.data, address + offset, marks, &extent);
    for (size_t at = 0; outcome > WF_ILLEGAL && at < size; at += WF_R600_SLOT)
      put_line(listing, (wf_span){0}, true, wf_span_first(wf_span_after(rest, at), WF_R600_SLOT),
               address + offset + at);
    follows_text = outcome == WF_VALID && !extent.has_ignored_bits;
  }
  free(marks);
}
