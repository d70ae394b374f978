// AFL++ ignores a mutator in the harness. It loads this one as a library, which must have no sanitizer,
// and runs its own stages beside it.
#include <stdlib.h>

#include "fuzz/mutate/mutate.h"

#define EXPORTED __attribute__((visibility("default")))
#define TURNS 8192 // for each input of the queue; AFL++'s own stages take up to some thousands
#define ROOM 1024  // as the driver's -G

typedef struct {
  wf_random random;
  uint8_t made[ROOM];
} mutator;

EXPORTED void *afl_custom_init(void *afl, unsigned seed) {
  (void)afl;
  mutator *self = calloc(1, sizeof *self);
  if (self) self->random.state = seed;
  return self;
}

EXPORTED unsigned afl_custom_fuzz_count(void *self, const uint8_t *data, size_t size) {
  (void)self, (void)data, (void)size;
  return TURNS;
}

EXPORTED size_t afl_custom_fuzz(void *context, uint8_t *data, size_t size, uint8_t **out, uint8_t *other,
                                size_t other_size, size_t room) {
  mutator *self = context;
  if (other && other_size && wf_one_in(&self->random, 2)) data = other, size = other_size;
  wf_packed_kind kind = size && *data == WF_PACKED_TEXT ? WF_PACKED_TEXT : WF_PACKED_BYTES;
  *out = self->made;
  return wf_mutate(&self->random, kind, data, size, self->made, room < ROOM ? room : ROOM);
}

EXPORTED const char *afl_custom_describe(void *self, size_t room) {
  (void)self, (void)room;
  return "wavefuzz";
}

EXPORTED void afl_custom_deinit(void *self) { free(self); }
