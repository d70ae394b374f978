// The kernel descriptor and relocations, through the core's own interface.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "isa/kernel/descriptor.h"
#include "isa/kernel/relocation.h"

#define COUNTS ".amdhsa_next_free_vgpr 32\n.amdhsa_next_free_sgpr 32\n"

static wf_kernel_target target_of(const char *cpu, const char *features) {
  wf_kernel_target target = {.features = wf_kernel_features_in(cpu, features)};
  assert_true(wf_target_open(&target.isa, cpu, features, NULL));
  return target;
}

static uint64_t next_random(uint64_t *state) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return *state >> 32;
}

static void for_each_target(void (*check)(const wf_kernel_target *target)) {
  for (size_t i = 0; i < wf_gpu_count(); i++) {
    wf_target modes[WF_MAX_MODES];
    for (size_t k = 0,
                count = wf_family_of(wf_gpu_at(i))->has_programs ? 0 : wf_gpu_modes(wf_gpu_at(i), modes);
         k < count; k++)
      check(&(wf_kernel_target){modes[k], {.xnack_off = k % 2}});
  }
}

// The words are COMPUTE_PGM_RSRC3, 1 and 2 and the properties, as llvm-mc 22 gives them.
static void directives_give_the_bytes_that_llvm_gives(void **state) {
  (void)state;
  static const struct {
    const char *cpu, *features, *text;
    uint32_t words[4];
  } cases[] = {
      {"gfx802", "", COUNTS, {0, 0x00ac02c7, 0x80, 0}},
      {"gfx900", "", COUNTS ".amdhsa_user_sgpr_private_segment_buffer 1", {0, 0x00ac0107, 0x88, 1}},
      {"gfx90a", "+tgsplit", COUNTS ".amdhsa_accum_offset 8", {0x10001, 0x00ac0103, 0x80, 0}},
      {"gfx1030", "+wavefrontsize64,+cumode", COUNTS, {0, 0xc0ac0007, 0x80, 0}},
      {"gfx1250", "", COUNTS ".amdhsa_inst_pref_size instprefsize(129)", {0x20, 0xc00c0001, 0x80, 0x400}},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const wf_kernel_target target = target_of(cases[i].cpu, cases[i].features);
    uint8_t bytes[WF_DESCRIPTOR_SIZE];
    assert_true(wf_descriptor_parse(&target, cases[i].text, strlen(cases[i].text), bytes, NULL));
    for (unsigned k = 0; k < 4; k++)
      assert_int_equal(
          wf_descriptor_get(bytes, &(wf_descriptor_field){.first_bit = 352 + 32 * k, .width = 32}),
          cases[i].words[k]);
  }
}

static void each_refusal_has_its_code(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"gfx900", COUNTS ".amdhsa_kernarg_sise 8", "unknown_directive"},
      {"gfx900", COUNTS ".amdhsa_wavefront_size32 0", "directive_of_other_gpu"},
      {"gfx900", COUNTS COUNTS, "repeated_directive"},
      {"gfx90a", COUNTS, "missing_directive"},
      {"gfx900", ".amdhsa_next_free_vgpr 257\n.amdhsa_next_free_sgpr 0", "out_of_range"},
      {"gfx900", COUNTS ".amdhsa_kernarg_size elsewhere", "not_constant"},
      {"gfx900:xnack-", COUNTS ".amdhsa_reserve_xnack_mask 1", "xnack_mismatch"},
      {"gfx90a", COUNTS ".amdhsa_accum_offset 6", "accum_granule"},
      {"gfx90a", COUNTS ".amdhsa_accum_offset 36", "accum_beyond_vgprs"},
      {"gfx900", COUNTS ".amdhsa_user_sgpr_queue_ptr 1\n.amdhsa_user_sgpr_count 1", "too_few_user_sgprs"},
      {"gfx1250", COUNTS ".amdhsa_kernarg_size 4\n.amdhsa_user_sgpr_kernarg_preload_length 2",
       "preload_beyond_arguments"},
      {"gfx1030", COUNTS ".amdhsa_wavefront_size32 1\n.amdhsa_shared_vgpr_count 1", "shared_vgprs_in_wave32"},
      {"gfx900", COUNTS "priority=1", "fields_among_directives"},
      {"gfx900", "priority=4", "out_of_range"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const wf_kernel_target target = target_of(cases[i][0], NULL);
    uint8_t bytes[WF_DESCRIPTOR_SIZE];
    wf_error error;
    assert_false(wf_descriptor_parse(&target, cases[i][1], strlen(cases[i][1]), bytes, &error));
    assert_string_equal(error.code, cases[i][2]);
  }
}

static void check_fields(const wf_kernel_target *target) {
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  unsigned next_bit = 0;
  size_t count = wf_descriptor_fields(target, fields);
  assert_true(count <= WF_MAX_DESCRIPTOR_ITEMS);
  for (size_t i = 0; i < count; next_bit += fields[i++].width)
    assert_int_equal(fields[i].first_bit, next_bit);
  assert_int_equal(next_bit, 8 * WF_DESCRIPTOR_SIZE);
  uint64_t seed = target->isa.gpu->number;
  for (int round = 0; round < 20; round++) {
    uint8_t bytes[WF_DESCRIPTOR_SIZE], again[WF_DESCRIPTOR_SIZE];
    char text[WF_MAX_DESCRIPTOR_TEXT];
    bool is_exact = true;
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = round ? (uint8_t)next_random(&seed) : 0xff;
    assert_true(
        wf_descriptor_parse(target, text, wf_descriptor_print_fields(target, bytes, text), again, NULL));
    assert_memory_equal(again, bytes, sizeof bytes);
    assert_true(wf_descriptor_print(target, bytes, text, &is_exact) < sizeof text);
    assert_false(is_exact);
  }
}

static void the_fields_hold_any_bytes(void **state) { (void)state, for_each_target(check_fields); }

// The required directives have values that leave the one under test its whole range.
static size_t write_block(char *text, const wf_directive *all, size_t count, const wf_directive *tested,
                          uint64_t value) {
  size_t length = 0;
  for (const wf_directive *each = all; each < all + count; each++) {
    bool needs_vgprs = strstr(each->name, "next_free_vgpr") && strstr(tested->name, "accum_offset");
    if (each == tested || each->is_required)
      length += (size_t)sprintf(text + length, "%s %ju\n", each->name,
                                (uintmax_t)(each == tested ? value
                                            : needs_vgprs  ? each->most
                                                           : each->least));
  }
  return length;
}

static void check_boundaries(const wf_kernel_target *target) {
  wf_directive all[WF_MAX_DESCRIPTOR_ITEMS];
  size_t count = wf_descriptor_directives(target, all);
  for (const wf_directive *each = all; each < all + count; each++) {
    uint64_t values[WF_MAX_BOUNDARIES];
    for (size_t i = 0, value_count = wf_directive_boundaries(each, values); i < value_count; i++) {
      char text[WF_MAX_DESCRIPTOR_TEXT];
      uint8_t bytes[WF_DESCRIPTOR_SIZE], again[WF_DESCRIPTOR_SIZE];
      bool is_exact = false,
           is_legal = values[i] >= each->least && values[i] <= each->most &&
                      (!strstr(each->name, "accum_offset") || values[i] % each->granule == 0);
      assert_int_equal(
          wf_descriptor_parse(target, text, write_block(text, all, count, each, values[i]), bytes, NULL),
          is_legal);
      if (!is_legal) continue;
      size_t length = wf_descriptor_print(target, bytes, text, &is_exact);
      // A count of shared VGPRs is taken where wave32 is only the default, and a listing states the wave
      // size.
      assert_int_equal(is_exact, !(strstr(each->name, "shared_vgpr") && values[i] && !target->isa.wave64));
      assert_int_equal(wf_descriptor_parse(target, text, length, again, NULL), is_exact);
      if (is_exact) assert_memory_equal(again, bytes, sizeof bytes);
    }
  }
}

static void each_directive_takes_its_range_and_comes_back(void **state) {
  (void)state, for_each_target(check_boundaries);
}

static void a_statement_names_its_relocation(void **state) {
  (void)state;
  static const struct {
    const char *cpu, *text, *type;
    unsigned offset;
    int addend;
  } cases[] = {
      {"gfx900", "s_add_u32 s0, s0, far@rel32@lo+4", "R_AMDGPU_REL32_LO", 4, 4},
      {"gfx1030", "v_add3_u32 v4, v6, -3, 2*4+far@ABS32@HI", "R_AMDGPU_ABS32_HI", 8, 8},
      {"gfx900", "v_add_f32 v0, \"far\"-1, v1", "R_AMDGPU_REL32", 4, -1},
      {"gfx1250", "s_mov_b64 s[0:1], far@abs64", "R_AMDGPU_ABS64", 4, 0},
      {"gfx900", "s_branch far", "R_AMDGPU_REL16", 0, 0},
      {"gfx900", "s_mov_b32 s0, far*2", NULL, 0, 0},
      {"gfx900", "s_mov_b32 s0, far+far", NULL, 0, 0},
      {"gfx900", "s_mov_b32 s0, far@rel33@lo", NULL, 0, 0},
      {"gfx900", "s_mov_b32 s0, 5", NULL, 0, 0},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const wf_kernel_target target = target_of(cases[i].cpu, NULL);
    wf_relocation found;
    assert_int_equal(wf_needed_relocation(&target.isa, cases[i].text, strlen(cases[i].text), NULL, &found),
                     cases[i].type != NULL);
    if (!cases[i].type) continue;
    assert_string_equal(found.type->name, cases[i].type);
    assert_true(found.offset == cases[i].offset && found.addend == cases[i].addend);
    assert_true(found.symbol_length == 3 && !memcmp(found.symbol, "far", 3));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(directives_give_the_bytes_that_llvm_gives),
                                     cmocka_unit_test(each_refusal_has_its_code),
                                     cmocka_unit_test(the_fields_hold_any_bytes),
                                     cmocka_unit_test(each_directive_takes_its_range_and_comes_back),
                                     cmocka_unit_test(a_statement_names_its_relocation)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
