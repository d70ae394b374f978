// The rows in which a run keeps its wrong answers.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "triage/store/rows.h"

static wf_status expected_on(const char *cpu) {
  const wf_answer_row row = {
      {WF_DIS, wf_machine_named(wf_span_of(cpu), wf_span_of("-")), {"\x01\x00\x80\xbf", 4}},
      {.expected = {WF_STATUS_UNSUPPORTED}},
      .against = WF_CORE_NAME};
  wf_arena arena = {0};
  wf_status status = wf_judgement_of_row(&row, &arena).expected.status;
  wf_arena_free(&arena);
  return status;
}

static void borrowed_tables_give_a_row_no_expected_answer(void **state) {
  (void)state;
  assert_int_equal(expected_on("gfx900"), WF_STATUS_OK);
  wf_machine_like("gfx999", wf_machine_named(wf_span_of("gfx900"), wf_span_of("-"))->target.gpu);
  assert_int_equal(expected_on("gfx999"), WF_STATUS_UNSUPPORTED);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(borrowed_tables_give_a_row_no_expected_answer)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
