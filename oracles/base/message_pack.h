// MessagePack, read and written in place. Its C library builds a tree first, and allocates whatever size a
// damaged file claims.
#ifndef WF_MESSAGE_PACK_H
#define WF_MESSAGE_PACK_H

#include "oracles/base/memory.h"

typedef enum {
  WF_PACK_NOTHING, // the input ends before the item does
  WF_PACK_UNSIGNED,
  WF_PACK_NEGATIVE,
  WF_PACK_BOOLEAN,
  WF_PACK_STRING,
  WF_PACK_ARRAY,
  WF_PACK_MAP,
  WF_PACK_OTHER, // nil, a float, a binary or an extension
} wf_pack_type;

typedef struct {
  wf_pack_type type;
  uint64_t number;   // of an integer, in two's complement, or of a boolean
  wf_span text;      // of a string; for WF_PACK_OTHER, the whole item
  uint64_t children; // a map has two for each entry
} wf_pack_item;

// The first takes an item without its children. The second takes it with them, and gives all their bytes, or
// none if they are cut short.
wf_pack_item wf_take_pack_item(wf_span *rest);
wf_span wf_take_pack_value(wf_span *rest);

static inline wf_pack_item wf_pack_item_at(wf_span value) { return wf_take_pack_item(&value); }

// For an integer, a boolean or a string.
void wf_pack_scalar(wf_buffer *out, wf_pack_item scalar);

// Equal scalars have one hash, whatever their encodings.
uint64_t wf_hash_pack_scalar(wf_pack_item scalar);

// Starts an array or a map, and returns the place that the second needs once its children are written.
size_t wf_begin_pack(wf_buffer *out, wf_pack_type type);
void wf_end_pack(wf_buffer *out, size_t place, size_t entries);

#endif
