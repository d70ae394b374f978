#include "oracles/base/map.h"

#include <stdlib.h>
#include <xxhash.h>

// For up to 16 bytes XXH3 only adds the seed to the input, so a near seed could cancel a near input.
// Scrambling the seed prevents that, and leaves seed 0 as it is.
uint64_t wf_hash(wf_span span, uint64_t seed) {
  seed = (seed ^ seed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  seed = (seed ^ seed >> 27) * UINT64_C(0x94d049bb133111eb);
  return XXH3_64bits_withSeed(span.data, span.size, seed ^ seed >> 31);
}

// Key 0 marks a free entry, so it shares with key 1.
static struct wf_map_entry *find(const wf_map *map, uint64_t key) {
  size_t place = (key * UINT64_C(0x9e3779b97f4a7c15)) >> 32 & (map->capacity - 1);
  while (map->entries[place].key && map->entries[place].key != key) place = (place + 1) & (map->capacity - 1);
  return &map->entries[place];
}

uint64_t *wf_map_at(wf_map *map, uint64_t key) {
  if (3 * map->count >= 2 * map->capacity) {
    wf_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->entries = wf_allocate(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
      if (old.entries[i].key) *find(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
  }
  struct wf_map_entry *entry = find(map, key + !key);
  map->count += !entry->key;
  entry->key = key + !key;
  return &entry->value;
}

uint64_t wf_map_get(const wf_map *map, uint64_t key) {
  return map->capacity ? find(map, key + !key)->value : 0;
}

void wf_map_free(wf_map *map) {
  free(map->entries);
  *map = (wf_map){0};
}
