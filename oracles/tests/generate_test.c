// The sweep's sites: a filter chooses among them, and changes none.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "oracles/base/map.h"
#include "oracles/sweep/generate.h"

typedef struct {
  wf_map digests; // of the cases of each site, in their order
  uint64_t site;
} digest;

static void enter_site(void *context, const char *name, wf_depth depth) {
  ((digest *)context)->site = wf_hash_text(name, depth);
}

static void take_case(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  digest *to = context;
  uint64_t *sum = wf_map_at(&to->digests, to->site);
  *sum = wf_hash(one->input, *sum + one->machine->hash + one->verb);
}

static wf_map digests_of(const char *cpu, wf_depth depth, wf_filter filter) {
  wf_target first, modes[WF_MAX_MODES];
  digest all = {0};
  assert_true(wf_target_open(&first, cpu, NULL, NULL));
  wf_generate_cases(
      modes, wf_gpu_modes(first.gpu, modes),
      &(wf_sweep_plan){WF_OPCODES, depth, {take_case, &all}, &filter, .sites = {enter_site, &all}});
  return all.digests;
}

static void check_part_of(const char *cpu, wf_depth depth, wf_filter wide, wf_filter narrow) {
  wf_map whole = digests_of(cpu, depth, wide), part = digests_of(cpu, depth, narrow);
  assert_in_range(part.count, 2, whole.count - 1);
  for (size_t i = 0; i < part.capacity; i++)
    if (part.entries[i].value)
      assert_int_equal(part.entries[i].value, wf_map_get(&whole, part.entries[i].key));
  wf_map_free(&whole), wf_map_free(&part);
}

static void a_filter_changes_no_site(void **state) {
  (void)state;
  check_part_of("gfx1100", WF_BROAD, (wf_filter){0}, (wf_filter){.only = "v_mul_*,ds,s_sub_u32"});
  check_part_of("gfx900", WF_BROAD, (wf_filter){0}, (wf_filter){.skip = "v_cndmask_b32,s_add_u32,s_nop"});
  check_part_of("gfx700", WF_FULL, (wf_filter){.only = "sop2,mubuf"},
                (wf_filter){.only = "s_xor_b64,buffer_store_*"});
  check_part_of("cayman", WF_FULL, (wf_filter){.only = "mul*"}, (wf_filter){.only = "mul_ieee"});
}

static void count_negative_offset(void *count, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  *(size_t *)count += one->verb == WF_ASM && wf_span_find(one->input, "offset:-4096");
}

// The boundaries of a field are made once for each format, and not with this opcode.
static void an_opcode_stands_in_for_those_that_a_filter_stops(void **state) {
  wf_target target;
  size_t of_sites = 0, of_stand_ins = 0;
  assert_true(wf_target_open(&target, "gfx900", NULL, NULL));
  wf_generate_cases(&target, 1,
                    &(wf_sweep_plan){WF_OPCODES,
                                     WF_BRIEF,
                                     {count_negative_offset, &of_sites},
                                     &(wf_filter){.only = "global_load_dword"},
                                     .stand_ins = {count_negative_offset, &of_stand_ins}});
  assert_int_equal(of_sites, 0);
  assert_in_range(of_stand_ins, 1, 4);
}

static void sites_have_the_documented_names(void **state) {
  (void)state;
  wf_map sites = digests_of("gfx900", WF_BROAD, (wf_filter){.only = "vop2"});
  const char *const names[] = {"v_add_f32 e64", "VOP2 e32 unassigned"};
  for (size_t i = 0; i < WF_COUNT(names); i++)
    assert_true(wf_map_get(&sites, wf_hash_text(names[i], WF_BROAD)));
  assert_true(wf_map_get(&sites, wf_hash_text("v_cndmask_b32 e32 as v_add_f32", WF_BRIEF)));
  assert_false(wf_map_get(&sites, wf_hash_text("v_mov_b32 e32", WF_BROAD)));
  wf_map_free(&sites);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_filter_changes_no_site),
                                     cmocka_unit_test(an_opcode_stands_in_for_those_that_a_filter_stops),
                                     cmocka_unit_test(sites_have_the_documented_names)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
