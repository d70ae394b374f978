// Offload bundles, plain and compressed.
#include "oracles/code/containers/compression.h"
#include "oracles/code/containers/readers.h"

#define CUT "the offload bundle is cut short"

// Each entry has an offset, a size and the name of its target.
const char *wf_read_bundle(wf_span *file, wf_object_visitor visitor, unsigned depth) {
  wf_span rest = wf_span_after(*file, strlen(WF_BUNDLE_MAGIC));
  uint64_t count = 0, end = 0, total = 0;
  if (!wf_take_number(&rest, 8, &count)) return CUT;
  while (count--) {
    uint64_t offset = 0, size = 0, name_size = 0;
    if (!wf_take_number(&rest, 8, &offset) || !wf_take_number(&rest, 8, &size) ||
        !wf_take_number(&rest, 8, &name_size) || name_size > rest.size || offset > file->size ||
        size > file->size - offset)
      return CUT;
    if ((total += size) > file->size) return "the entries of the offload bundle overlap";
    bool is_host = wf_span_starts(wf_span_first(rest, name_size), "host");
    rest = wf_span_after(rest, name_size);
    end = offset + size > end ? offset + size : end;
    wf_span entry = {file->data + offset, size};
    const char *why = is_host ? NULL : wf_read_member(entry, visitor, depth);
    if (why) return why;
  }
  *file = wf_span_after(*file, end > file->size - rest.size ? end : file->size - rest.size);
  return NULL;
}

// The header has a version, a method, from version 2 on the whole size, the expanded size, and a hash.
const char *wf_read_compressed_bundle(wf_span *file, wf_object_visitor visitor, unsigned depth) {
  uint64_t version = 0, method = 0, whole = 0, size = 0, hash = 0;
  *file = wf_span_after(*file, strlen(WF_COMPRESSED_BUNDLE_MAGIC));
  if (!wf_take_number(file, 2, &version) || !wf_take_number(file, 2, &method)) return CUT;
  if (version < 1 || version > 3 || method > 1)
    return "the compressed offload bundle has an unknown version or method";
  size_t width = version == 3 ? 8 : 4;
  if ((version > 1 && !wf_take_number(file, width, &whole)) || !wf_take_number(file, width, &size) ||
      !wf_take_number(file, 8, &hash))
    return CUT;
  if (size > WF_MOST_EXPANDED) return "the compressed offload bundle claims more than 16 GiB";
  wf_buffer expanded = {0};
  bool good = (method ? wf_expand_zstd : wf_expand_zlib)(file, size, &expanded) && expanded.size == size;
  const char *why = good ? wf_read_containers(wf_buffer_span(&expanded), visitor, depth + 1)
                         : "the compressed offload bundle is damaged or cut short";
  wf_buffer_free(&expanded);
  return why;
}
