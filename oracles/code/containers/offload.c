// The offload binaries of OpenMP and of clang's new offload driver, as llvm/Object/OffloadBinary.h defines
// them.
#include "oracles/code/containers/compression.h"
#include "oracles/code/containers/readers.h"

#define CUT "the offload binary is cut short"

enum { ENTRY_SIZE = 40, IMAGE_AT = 24 }; // an entry ends with its image's offset and size

static const char *read_images(wf_span binary, uint64_t first, uint64_t count, wf_object_visitor visitor,
                               unsigned depth) {
  if (first > binary.size || count > (binary.size - first) / ENTRY_SIZE) return CUT;
  const char *why = NULL;
  for (uint64_t i = 0, total = 0; i < count && !why; i++) {
    uint64_t offset = 0, length = 0;
    wf_span rest = wf_span_after(binary, first + i * ENTRY_SIZE + IMAGE_AT);
    if (!wf_take_number(&rest, 8, &offset) || !wf_take_number(&rest, 8, &length) || offset > binary.size ||
        length > binary.size - offset)
      return CUT;
    if ((total += length) > binary.size) return "the images of the offload binary overlap";
    why = wf_read_member((wf_span){binary.data + offset, length}, visitor, depth);
  }
  return why;
}

// Version 1 has one entry, and gives its size where later ones give the number of entries. The header of
// version 3 ends with the expanded size, header included, if all that follows the header is compressed.
const char *wf_read_offload_binary(wf_span *file, wf_object_visitor visitor, unsigned depth) {
  wf_span rest = wf_span_after(*file, strlen(WF_OFFLOAD_MAGIC));
  uint64_t version = 0, size = 0, first = 0, count = 0, expanded_size = 0;
  if (!wf_take_number(&rest, 4, &version) || !wf_take_number(&rest, 8, &size) ||
      !wf_take_number(&rest, 8, &first) || !wf_take_number(&rest, 8, &count))
    return CUT;
  if (version < 1 || version > 3) return "the offload binary has an unknown version";
  if (version == 3 && !wf_take_number(&rest, 8, &expanded_size)) return CUT;
  if (version == 1) count = 1;
  size_t header_size = file->size - rest.size;
  if (size < header_size || size > file->size) return CUT;
  wf_span binary = wf_span_first(*file, size);
  *file = wf_span_after(*file, size);
  if (!expanded_size) return read_images(binary, first, count, visitor, depth);
  if (expanded_size > WF_MOST_EXPANDED) return "the compressed offload binary claims more than 16 GiB";
  wf_buffer expanded = {0};
  wf_buffer_add(&expanded, wf_span_first(binary, header_size));
  rest = wf_span_after(binary, header_size);
  bool good = (wf_span_starts(rest, WF_ZSTD_MAGIC) ? wf_expand_zstd : wf_expand_zlib)(&rest, expanded_size,
                                                                                      &expanded);
  const char *why = good && expanded.size == expanded_size
                        ? read_images(wf_buffer_span(&expanded), first, count, visitor, depth)
                        : "the compressed offload binary is damaged or cut short";
  wf_buffer_free(&expanded);
  return why;
}
