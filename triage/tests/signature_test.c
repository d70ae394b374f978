// Signatures and shrinking, with a subject in this process that is the core with one fault.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "oracles/cases/statement.h"
#include "triage/run/session.h"

// The decoder prints `wrong` in place of `right`, in the instructions that start with `scope`.
// With `needs_equal_sources`, it does so only where the last two operands are the same.
static struct {
  const char *scope, *right, *wrong;
  bool needs_equal_sources;
} fault;

static bool has_equal_sources(wf_span text) {
  wf_words words = wf_split_statement(text);
  return words.count > 2 && wf_span_equal(words.items[words.count - 1], words.items[words.count - 2]);
}

static void ask(wf_subject *self, wf_limits limits, const wf_case *cases, size_t count, wf_answer *answers,
                wf_arena *arena) {
  (void)limits;
  for (size_t i = 0; i < count; i++) {
    answers[i] = wf_core_answer(&cases[i], arena);
    wf_span text = answers[i].text;
    const char *at =
        cases[i].verb == WF_DIS && wf_span_starts(text, fault.scope) ? wf_span_find(text, fault.right) : NULL;
    if (!at || (fault.needs_equal_sources && !has_equal_sources(text))) continue;
    char *changed =
        wf_text("%.*s%s%s", (int)(at - text.data), text.data, fault.wrong, at + strlen(fault.right));
    answers[i].text = wf_arena_copy(arena, wf_span_of(changed));
    free(changed);
  }
}

static void close_nothing(wf_subject *self) { (void)self; }

static const wf_machine *gfx900(void) { return wf_machine_named(wf_span_of("gfx900"), (wf_span){0}); }

static wf_case case_of(const char *statement, wf_arena *arena) {
  wf_answer own = wf_core_answer(&(wf_case){WF_ASM, gfx900(), wf_span_of(statement)}, arena);
  assert_int_equal(own.status, WF_STATUS_OK);
  return (wf_case){WF_DIS, gfx900(), own.bytes};
}

typedef struct {
  const char *signature, *example; // the example as the core prints it
  size_t opcodes;
} outcome;

static outcome reduce(const char *scope, const char *right, const char *wrong, const char *statement) {
  wf_subject subject = {WF_SUBJECT_LIVE,       "faulty", "faulty", "0", .timeout = 1, .ask = ask,
                        .close = close_nothing};
  wf_session session = {.judge = {&subject, wf_open_builtin()}};
  wf_arena arena = {0};
  wf_case one = case_of(statement, &arena);
  fault.scope = scope, fault.right = right, fault.wrong = wrong;
  wf_session_start(&session);
  wf_session_add(&session, &one, WF_FROM_TEST);
  wf_session_describe(&session, true);
  const wf_findings *store = &session.results.findings;
  assert_int_equal(store->count, 1);
  outcome result = {store->findings->signature, store->findings->expected.text.data,
                    store->findings->opcodes.count};
  wf_session_free(&session);
  wf_arena_free(&arena);
  return result;
}

static void a_signature_names_the_one_constant_that_is_misread(void **state) {
  assert_string_equal(reduce("s_mov_b32", " 0.5", " 1.0", "s_mov_b32 s1, 0.5").signature,
                      "dis meaning; ssrc0 is read as 1.0; valid; when ssrc0=0.5; in s_mov_b32");
  assert_string_equal(reduce("s_mov_b32", " -16", " 16", "s_mov_b32 s1, -16").signature,
                      "dis meaning; ssrc0 is read as 16; valid; when ssrc0=-16; in s_mov_b32");
  assert_string_equal(reduce("s_mov_b32", " 0.5", " 0x3800", "s_mov_b32 s1, 0.5").signature,
                      "dis meaning; ssrc0 becomes the literal 0x3800; valid; when ssrc0=0.5; in s_mov_b32");
}

static void a_fault_that_needs_equal_operands_has_one_signature(void **state) {
  const char *expected = "dis meaning; op is taken for 'v_sub_f32'; valid; when vsrc1==src0; in v_add_f32";
  fault.needs_equal_sources = true;
  const char *first = reduce("v_add_f32_e32", "add", "sub", "v_add_f32 v1, v7, v7").signature,
             *second = reduce("v_add_f32_e32", "add", "sub", "v_add_f32 v1, v200, v200").signature;
  fault.needs_equal_sources = false;
  assert_string_equal(first, expected);
  assert_string_equal(second, expected);
  wf_signature read;
  wf_arena arena = {0};
  wf_case equal = case_of("v_add_f32 v2, v9, v9", &arena), unequal = case_of("v_add_f32 v2, v9, v10", &arena);
  wf_properties covered = wf_properties_of(&equal, &arena), other = wf_properties_of(&unequal, &arena);
  assert_true(wf_signature_read(expected, gfx900(), &read));
  assert_true(wf_signature_covers(&read, &covered));
  assert_false(wf_signature_covers(&read, &other));
  wf_signature_free(&read);
  wf_arena_free(&arena);
}

static void a_signature_names_the_other_opcode(void **state) {
  assert_string_equal(reduce("s_xor_b32", "xor", "nand", "s_xor_b32 s0, s1, 7").signature,
                      "dis meaning; op is taken for 's_nand_b32'; valid; in s_xor_b32");
}

static void a_signature_is_as_general_as_the_trials_show(void **state) {
  outcome found = reduce("ds_", " gds", "", "ds_add_u32 v1, v2 offset:12 gds");
  assert_string_equal(found.signature, "dis lossy; gds is left out; valid; in DS");
  assert_true(found.opcodes > 100);
}

static void cases_of_one_fault_shrink_to_one_example(void **state) {
  outcome first = reduce("v_fma_f32", " clamp", "", "v_fma_f32 v200, -|s9|, 4.0, v77 clamp mul:4"),
          second = reduce("v_fma_f32", " clamp", "", "v_fma_f32 v1, 17, -v2, vcc_hi clamp");
  assert_string_equal(first.example, "v_fma_f32 v4, v8, v12, v16 clamp");
  assert_string_equal(second.example, first.example);
  assert_string_equal(second.signature, first.signature);
}

static void shrinking_keeps_each_field_that_the_fault_needs(void **state) {
  outcome found =
      reduce("v_fma_f32", " clamp mul:2", " mul:2", "v_fma_f32 v200, -|s9|, 4.0, v77 clamp mul:2");
  assert_string_equal(found.example, "v_fma_f32 v4, v8, v12, v16 clamp mul:2");
  assert_string_equal(found.signature, "dis lossy; clamp is left out; valid; when omod=0x1; in v_fma_f32");
}

static void a_signature_reads_back_from_its_text(void **state) {
  static const char *const texts[] = {
      "dis meaning; src0 is read as 1.0; valid; when src0=0.5; in VOP2",
      "dis length; takes 4 bytes for 8; valid; when ssrc0!=literal; when ssrc1=literal; in SOPC",
      "asm meaning; offset loses the bits 0x1000; valid; when offset&0x1000=0x1000; in any",
      "dis accepts; as the kind says; overlong vdata; when vdata=s0..s7,v253..v255; in MUBUF",
      "asm accepts; as the kind says; refused out_of_range; when modifier 'dmask:$'=some; in any",
      "dis crash; dies 'it%27s over%3b really'; any state; in any"};
  wf_signature signature;
  for (size_t i = 0; i < WF_COUNT(texts); i++) {
    assert_true(wf_signature_read(texts[i], gfx900(), &signature));
    assert_string_equal(wf_signature_text(&signature, gfx900()), texts[i]);
    wf_signature_free(&signature);
  }
  assert_false(wf_signature_read("dis meaning; src0 is odd; valid; in any", gfx900(), &signature));
  assert_false(
      wf_signature_read("dis meaning; src0 is negated; valid; when src0=v999; in any", gfx900(), &signature));
}

static bool covers(const char *text, const char *statement) {
  wf_arena arena = {0};
  wf_signature signature;
  wf_case one = case_of(statement, &arena);
  wf_properties own = wf_properties_of(&one, &arena);
  assert_true(wf_signature_read(text, gfx900(), &signature));
  bool result = wf_signature_covers(&signature, &own);
  wf_signature_free(&signature);
  wf_arena_free(&arena);
  return result;
}

static void a_signature_covers_only_the_cases_that_meet_its_conditions(void **state) {
  const char *text = "dis rejects; as the kind says; valid; when offset&0x10=0x10; when vaddr=v2..v4; in any";
  assert_true(covers(text, "flat_store_dword v[2:3], v9 offset:48"));
  assert_false(covers(text, "flat_store_dword v[2:3], v9 offset:32"));
  assert_false(covers(text, "flat_store_dword v[9:10], v2 offset:48"));
  assert_false(covers(text, "ds_write_b32 v2, v9 offset:48"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_signature_names_the_one_constant_that_is_misread),
      cmocka_unit_test(a_fault_that_needs_equal_operands_has_one_signature),
      cmocka_unit_test(a_signature_names_the_other_opcode),
      cmocka_unit_test(a_signature_is_as_general_as_the_trials_show),
      cmocka_unit_test(cases_of_one_fault_shrink_to_one_example),
      cmocka_unit_test(shrinking_keeps_each_field_that_the_fault_needs),
      cmocka_unit_test(a_signature_reads_back_from_its_text),
      cmocka_unit_test(a_signature_covers_only_the_cases_that_meet_its_conditions)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
