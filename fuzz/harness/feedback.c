// A table-driven decoder takes the same branches for thousands of instructions, so the engines are also
// told which points of the ISA an input reaches. Both engines sort the value of a counter into eight
// buckets, so a point is hashed to a counter and a bucket: they scan every counter after every input.
#include "fuzz/harness/harness.h"

#define PAIR_COUNTERS 1024 // for the opcodes, forms and rules, which the many other points must not crowd out
#define ISA_COUNTERS 4096
#define SUBJECT_COUNTERS 1024 // for the cases that have reached new code of an instrumented LLVM
#define COUNTERS (ISA_COUNTERS + SUBJECT_COUNTERS)

#ifdef WF_FOR_afl
// AFL++ numbers these as it does the guards of edges, and so makes room for them in its map.
__attribute__((section("__sancov_guards"), used)) static volatile uint32_t guards[COUNTERS];
extern uint8_t *__afl_area_ptr;
#define COUNTER(index) __afl_area_ptr[guards[index]]
#else
__attribute__((section("__libfuzzer_extra_counters"), used,
               aligned(64))) static volatile uint8_t counters[COUNTERS];
#define COUNTER(index) counters[index]
#endif

static const uint8_t buckets[] = {1, 2, 3, 4, 8, 16, 32, 128};

void wf_feed_back_discovery(const wf_guidance *guidance, const uint8_t *data, size_t size) {
  if (!guidance->has_focus || size > WF_PACKED_HEADER + WF_LONGEST_POOLED) return;
  uint64_t mark = wf_input_mark(data, size);
  if (guidance->marks[mark % WF_MARK_SLOTS] == mark)
    COUNTER(ISA_COUNTERS + (mark >> 3) % SUBJECT_COUNTERS) = buckets[mark & 7];
}

void wf_feed_back(const wf_unit *unit) {
  wf_point points[WF_MAX_POINTS];
  for (size_t i = 0, count = wf_points(unit, points); i < count; i++) {
    const wf_point *point = &points[i];
    uint32_t hash =
        (uint32_t)(((uint64_t)point->pair << 16 | (uint64_t)point->place << 8 | point->class_number) *
                       UINT64_C(0x9e3779b97f4a7c15) >>
                   40);
    uint32_t index = point->place ? PAIR_COUNTERS + (hash >> 3) % (ISA_COUNTERS - PAIR_COUNTERS)
                                  : (hash >> 3) % PAIR_COUNTERS;
    COUNTER(index) = buckets[hash & 7];
  }
}
