// The core through its header. Expected bytes follow AMD's field positions, and llvm-mc-22 agrees with them.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "isa/isa.h"

#define BYTES(literal) (const uint8_t *)(literal), sizeof(literal) - 1

static wf_target target(const char *cpu, const char *features) {
  wf_target result;
  assert_true(wf_target_open(&result, cpu, features, NULL));
  return result;
}

static wf_outcome decode(const char *cpu, const char *features, const uint8_t *bytes, size_t size,
                         wf_unit *out) {
  wf_target where = target(cpu, features);
  return wf_decode(&where, bytes, size, out);
}

static const char *text_of(const wf_unit *unit) {
  static char text[WF_MAX_TEXT];
  size_t length = wf_print(unit, text);
  assert_int_equal(length, strlen(text));
  return text;
}

static void tells_the_four_outcomes_apart(void **state) {
  wf_unit unit;
  assert_int_equal(decode("gfx900", "-", BYTES("\x01\x05\x0a\x02"), &unit), WF_VALID);
  assert_string_equal(text_of(&unit), "v_add_f32_e32 v5, v1, v2");
  assert_null(wf_rule(&unit));
  assert_int_equal(decode("gfx900", "-", BYTES("\x05\x00\x01\xd1\x01\x04\x00\x00"), &unit), WF_ILLEGAL);
  assert_string_equal(text_of(&unit), "v_add_f32_e64 v5, s1, s2");
  assert_string_equal(wf_rule(&unit), "constant_bus");
  assert_int_equal(decode("gfx900", "-", BYTES("\xe6\xd0\x84\x10"), &unit), WF_UNDEFINED);
  assert_int_equal(decode("gfx900", "-", BYTES("\xff\x02\x00\x7e"), &unit), WF_TRUNCATED);
}

static void keeps_ignored_bits_and_says_which(void **state) {
  wf_unit marked, plain;
  uint8_t mask[WF_MAX_BYTES], bytes[WF_MAX_BYTES];
  // v_cmpx has no destination, and the canonical value of that field is exec, not 0.
  assert_int_equal(decode("gfx1030", "-", BYTES("\x00\x00\xd2\xd4\x0c\x01\x01\x00"), &marked), WF_VALID);
  assert_int_equal(decode("gfx1030", "-", BYTES("\x7e\x00\xd2\xd4\x0c\x01\x01\x00"), &plain), WF_VALID);
  assert_true(wf_ignored_bits(&marked, mask));
  assert_memory_equal(mask, "\x7e\0\0\0\0\0\0\0", 8);
  assert_false(wf_ignored_bits(&plain, NULL));
  assert_true(wf_same(&marked, &plain));
  assert_false(wf_equal(&marked, &plain));
  assert_int_equal(wf_encode(&marked, bytes), 8);
  assert_int_equal(bytes[0], 0);
  assert_int_equal(wf_encode_canonical(&marked, bytes), 8);
  assert_int_equal(bytes[0], 0x7e);
}

static void a_high_half_is_inexpressible_without_true16(void **state) {
  wf_unit unit;
  uint8_t mask[WF_MAX_BYTES];
  assert_int_equal(decode("gfx1200", "-", BYTES("\x02\x08\x35\xd5\x01\x05\x02\x00"), &unit), WF_VALID);
  assert_true(wf_inexpressible_bits(&unit, mask));
  assert_memory_equal(mask, "\0\x08\0\0\0\0\0\0", 8);
  assert_int_equal(decode("gfx1200", "+real-true16", BYTES("\x02\x08\x35\xd5\x01\x05\x02\x00"), &unit),
                   WF_VALID);
  assert_false(wf_inexpressible_bits(&unit, NULL));
  assert_string_equal(text_of(&unit), "v_mul_f16_e64 v2.l, v1.h, v2.l op_sel:[1,0,0]");
}

static void lists_and_sets_fields(void **state) {
  wf_unit unit;
  wf_field field;
  char text[WF_MAX_TEXT];
  assert_int_equal(decode("gfx900", "-", BYTES("\x01\x05\x0a\x02"), &unit), WF_VALID);
  wf_print_fields(&unit, text);
  assert_string_equal(text, "mnemonic=v_add_f32 vdst=v5 src0=v1 vsrc1=v2");
  assert_int_equal(wf_field_count(&unit), 3);
  wf_field_get(&unit, 1, &field);
  assert_string_equal(field.name, "src0");
  assert_int_equal(field.value, 257);
  assert_memory_equal(field.bits, "\xff\x01\0\0", 4);
  assert_int_equal(wf_field_set(&unit, 1, 209), WF_UNDEFINED);
  assert_int_equal(wf_field_set(&unit, 1, 255), WF_VALID);
  assert_int_equal(wf_field_set(&unit, 3, 0x1234), WF_VALID);
  assert_string_equal(text_of(&unit), "v_add_f32_e32 v5, 0x1234, v2");
}

static void a_prefix_fuses_only_with_its_instruction(void **state) {
  static const char both[] = "\x00\x00\xac\xd3\x01\x05\x02\x00\x00\x08\xad\xd3\x08\x31\xa2\x04";
  wf_unit unit;
  assert_int_equal(decode("gfx950", "-", BYTES(both), &unit), WF_VALID);
  assert_int_equal(unit.size, 16);
  assert_int_equal(decode("gfx950", "-", (const uint8_t *)both, 15, &unit), WF_VALID);
  assert_string_equal(wf_mnemonic(&unit), "v_mfma_ld_scale_b32");
  assert_true(wf_fuses(&unit));
}

static void an_error_points_at_its_cause(void **state) {
  static const struct {
    const char *cpu, *text, *at, *message;
  } cases[] = {
      {"gfx900", "v_add_f32 v0, s1, s2", "s2", "constant bus"},
      {"gfx900", "v_add_f64 v[0:1], v2, v[4:5]", "v2", "a pair of registers"},
      {"gfx900", "v_mov_b32 v0, s102", "s102", "no such register"},
      {"gfx900", "v_mov_b23 v0, v1", "v_mov", "did you mean v_mov_b32?"},
      {"gfx900", "v_add_nc_u32 v0, v1, v2", "v_add", "does not exist on this GPU"},
      {"gfx900", "s_waitcnt vmcnt(64)", "64", "out of range for vmcnt"},
      {"gfx1100", "image_load v[0:1], v4, s[8:15] dmask:0x7 dim:1D", "v[0:1]", "3 registers"},
      {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", "v2, v2", "even and the other odd"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    wf_target where = target(cases[i].cpu, NULL);
    wf_unit unit;
    wf_error error;
    assert_int_equal(wf_parse(&where, cases[i].text, strlen(cases[i].text), NULL, &unit, &error), WF_REFUSED);
    assert_int_equal(error.offset, strstr(cases[i].text, cases[i].at) - cases[i].text);
    if (!strstr(error.message, cases[i].message)) fail_msg("%s: %s", cases[i].text, error.message);
  }
}

static void finds_targets_as_people_name_them(void **state) {
  assert_string_equal(target("GFX900", NULL).gpu->name, "gfx900");
  assert_string_equal(target("Fiji", "").gpu->name, "gfx803");
  assert_string_equal(target("gfx90a:sramecc-:xnack+", "-").gpu->name, "gfx90a");
  assert_true(target("gfx1100", NULL).true16);
  assert_false(target("gfx1200", NULL).true16);
  assert_true(target("gfx1030", "-wavefrontsize32,+wavefrontsize64").wave64);
  wf_target unused;
  wf_error error;
  assert_false(wf_target_open(&unused, "gfx1l00", NULL, &error));
  assert_non_null(strstr(error.message, "gfx1100"));
  assert_false(wf_target_open(&unused, "gfx1100", "+wavefrontsize46", &error));
  assert_non_null(strstr(error.message, "nearest name is wavefrontsize"));
  assert_false(wf_target_open(&unused, "gfx900", "+wavefrontsize32", &error));
}

// Corpus files hold these numbers.
static void target_numbers_keep_their_meaning(void **state) {
  wf_target gfx900 = target("gfx900", NULL), gfx1100 = target("gfx1100", "+real-true16"), found;
  assert_int_equal(wf_target_number(&gfx900), 0x2c1);
  assert_int_equal(wf_target_number(&gfx1100), 0x412);
  assert_true(wf_target_from_number(&found, 0x411));
  assert_string_equal(wf_target_features(&found), "+wavefrontsize64,-real-true16");
  assert_false(wf_target_from_number(&found, 0x2c0));
}

static void lists_the_forms_of_a_mnemonic(void **state) {
  static const char *const encodings[] = {"VOP2", "VOP3", "DPP", "SDWA"};
  wf_target where = target("gfx900", "-");
  wf_unit unit;
  unsigned seen = 0, count = 0;
  for (size_t next = 0; wf_next_example(&where, "V_ADD_F32 v0", 9, &next, &unit); count++) {
    assert_string_equal(wf_mnemonic(&unit), "v_add_f32");
    for (unsigned i = 0; i < 4; i++) seen |= (unsigned)!strcmp(wf_encoding(&unit), encodings[i]) << i;
  }
  assert_int_equal(count, 4);
  assert_int_equal(seen, 15);
  assert_false(wf_next_example(&where, "v_add_f3", 8, &(size_t){0}, &unit));
}

static uint32_t shape_of(const char *mnemonic) {
  wf_target where = target("cypress", NULL);
  wf_unit unit;
  assert_true(wf_next_example(&where, mnemonic, strlen(mnemonic), &(size_t){0}, &unit));
  return wf_shape_number(&unit);
}

static void r600_opcodes_share_a_shape_if_they_have_the_same_sources_and_units(void **state) {
  assert_int_equal(shape_of("ADD"), shape_of("MUL"));
  assert_int_not_equal(shape_of("ADD"), shape_of("MOV"));
  assert_int_not_equal(shape_of("MOV"), shape_of("SIN"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tells_the_four_outcomes_apart),
      cmocka_unit_test(keeps_ignored_bits_and_says_which),
      cmocka_unit_test(a_high_half_is_inexpressible_without_true16),
      cmocka_unit_test(lists_and_sets_fields),
      cmocka_unit_test(lists_the_forms_of_a_mnemonic),
      cmocka_unit_test(r600_opcodes_share_a_shape_if_they_have_the_same_sources_and_units),
      cmocka_unit_test(a_prefix_fuses_only_with_its_instruction),
      cmocka_unit_test(an_error_points_at_its_cause),
      cmocka_unit_test(finds_targets_as_people_name_them),
      cmocka_unit_test(target_numbers_keep_their_meaning),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
