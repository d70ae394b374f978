// Mutations that follow an instrumented LLVM; see fuzz/harness/guidance.h.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/harness/channel.h"
#include "fuzz/harness/settings.h"
#include "fuzz/mutate/mutate.h"

#define RECENT 128 // cases of the pool, which get half of the draws
#define TRIES 8

wf_guidance *wf_get_guidance(void) {
  static wf_channel *channel;
  if (!channel) {
    const char *path = getenv(WF_QUEUE_VARIABLE);
    int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0) (void)close(descriptor);
  }
  return channel != MAP_FAILED && channel->guidance.has_focus ? &channel->guidance : NULL;
}

size_t wf_hand_over_discovery(wf_guidance *guidance, wf_packed_kind kind, uint8_t *out, size_t room) {
  if (guidance->pooled - guidance->handed_over > WF_POOL_SIZE)
    guidance->handed_over = guidance->pooled - WF_POOL_SIZE;
  while (guidance->handed_over != guidance->pooled) {
    const wf_pooled_case *found = &guidance->pool[guidance->handed_over++ % WF_POOL_SIZE];
    size_t size = WF_PACKED_HEADER + (size_t)found->size;
    wf_target target;
    if (!found->is_new_edge || size > room || !wf_target_from_number(&target, found->target)) continue;
    wf_packed_header(kind, &target, out);
    memcpy(out + WF_PACKED_HEADER, found->input, found->size);
    uint64_t mark = wf_input_mark(out, size);
    guidance->marks[mark % WF_MARK_SLOTS] = mark;
    return size;
  }
  return 0;
}

// A case of another GPU is taken only if none of this one turns up.
bool wf_draw_discovery(wf_random *random, const wf_guidance *guidance, wf_packed_kind kind,
                       const wf_target *target, wf_packed *out) {
  size_t count = guidance->pooled < WF_POOL_SIZE ? guidance->pooled : WF_POOL_SIZE;
  if (count > RECENT && wf_one_in(random, 2)) count = RECENT;
  for (size_t tries = 1 + wf_below(random, TRIES); count && tries--;) {
    const wf_pooled_case *found =
        &guidance->pool[(guidance->pooled - 1 - wf_below(random, count)) % WF_POOL_SIZE];
    *out = (wf_packed){.kind = kind, .next = found->input, .end = found->input + found->size};
    if (!wf_target_from_number(&out->target, found->target)) return false;
    if (!strcmp(out->target.gpu->isa, target->gpu->isa)) break;
  }
  return count;
}

bool wf_compared_number(wf_random *random, uint64_t value, uint64_t *out) {
  const wf_guidance *guidance = wf_get_guidance();
  if (!guidance) return false;
  const uint64_t *row = guidance->comparisons.numbers[wf_number_hash(value) % WF_COMPARISON_ROWS];
  *out = row[wf_below(random, WF_COMPARISON_COLUMNS)] + (wf_one_in(random, 3) ? wf_below(random, 3) - 1 : 0);
  return true;
}

// LLVM compares strings only if their lengths are equal, so the rows of other words are tried too.
const char *wf_compared_word(wf_random *random, const char *word, size_t length) {
  const wf_guidance *guidance = wf_get_guidance();
  size_t row = wf_one_in(random, 2) ? wf_word_hash(word, length) : wf_draw(random);
  for (size_t i = 0; guidance && i < (size_t)TRIES * WF_COMPARISON_COLUMNS; i++) {
    if (i % WF_COMPARISON_COLUMNS == WF_COMPARISON_COLUMNS - 1) row = wf_draw(random);
    const char *other =
        guidance->comparisons.words[row % WF_COMPARISON_ROWS][wf_below(random, WF_COMPARISON_COLUMNS)];
    if (*other && *other != '.' && !other[WF_LONGEST_COMPARED_WORD]) return other; // a case has no directive
  }
  return NULL;
}
