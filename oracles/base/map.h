// Identity by xxHash, and a map from such hashes to numbers.
#ifndef WF_MAP_H
#define WF_MAP_H

#include "oracles/base/memory.h"

// Hashes are chained through `seed`.
uint64_t wf_hash(wf_span span, uint64_t seed);

static inline uint64_t wf_hash_text(const char *text, uint64_t seed) {
  return wf_hash(wf_span_of(text), seed);
}

typedef struct {
  struct wf_map_entry {
    uint64_t key, value;
  } * entries;
  size_t count, capacity;
} wf_map;

// The value of a key, which is 0 for a new one. The pointer is good until the next call.
uint64_t *wf_map_at(wf_map *map, uint64_t key);
uint64_t wf_map_get(const wf_map *map, uint64_t key);
void wf_map_free(wf_map *map);

// Whether the key is new to a map that serves as a set.
static inline bool wf_map_add(wf_map *map, uint64_t key) { return (*wf_map_at(map, key))++ == 0; }

#endif
