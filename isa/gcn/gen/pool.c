#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

struct pool_run {
  uint64_t hash;
  uint32_t first, count; // a count of 0 is an empty slot
};

static uint64_t hash_bytes(const unsigned char *bytes, size_t size) {
  uint64_t hash = UINT64_C(14695981039346656037);
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * UINT64_C(1099511628211);
  return hash ^ hash >> 29;
}

static void widen_index(pool *pool) {
  size_t capacity = pool->run_capacity ? 2 * pool->run_capacity : 1024;
  struct pool_run *runs = allocate(capacity, sizeof *runs);
  for (size_t i = 0; i < pool->run_capacity; i++) {
    if (!pool->runs[i].count) continue;
    size_t place = pool->runs[i].hash % capacity;
    while (runs[place].count) place = (place + 1) % capacity;
    runs[place] = pool->runs[i];
  }
  free(pool->runs);
  pool->runs = runs;
  pool->run_capacity = capacity;
}

uint32_t pool_add(pool *to, const void *items, size_t count) {
  if (!count) return 0;
  if (2 * to->run_count >= to->run_capacity) widen_index(to);
  size_t size = count * to->item_size;
  uint64_t hash = hash_bytes(items, size);
  size_t place = hash % to->run_capacity;
  for (; to->runs[place].count; place = (place + 1) % to->run_capacity) {
    const struct pool_run *run = &to->runs[place];
    if (run->hash == hash && run->count == count &&
        !memcmp(to->items + run->first * to->item_size, items, size))
      return run->first;
  }
  if (to->count + count > to->capacity) {
    to->capacity = 2 * (to->count + count);
    to->items = realloc(to->items, to->capacity * to->item_size);
    if (!to->items) fail(NULL, "out of memory");
  }
  memcpy(to->items + to->count * to->item_size, items, size);
  to->runs[place] = (struct pool_run){hash, (uint32_t)to->count, (uint32_t)count};
  to->run_count++;
  to->count += count;
  return to->runs[place].first;
}

uint16_t pool_add_near(pool *to, const void *items, size_t count) {
  uint32_t first = pool_add(to, items, count);
  if (first > UINT16_MAX) fail(NULL, "the tables have outgrown an index of 16 bits");
  return (uint16_t)first;
}

void pool_free(pool *pool) {
  free(pool->items);
  free(pool->runs);
}
