// What `agree` promises, on seeded cases from the sweep and seeded replies to them.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "oracles/judge/judge.h"
#include "oracles/sweep/generate.h"

#define SAMPLE 12 // one case in this many is taken
#define OMITTED "glc"

static const char *const gpus[] = {"gfx700", "gfx900", "gfx950", "gfx1030", "gfx1200", "gfx1250"};

static size_t below(size_t limit) {
  static uint64_t seed = 1;
  seed = seed * UINT64_C(6364136223846793005) + 1442695040888963407;
  return (size_t)(seed >> 33) % limit;
}

static void take_some(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  if (!below(SAMPLE)) wf_cases_add(context, wf_case_trimmed(*one));
}

static wf_cases cases_of(const char *gpu) {
  wf_cases list = {0};
  wf_target first, modes[WF_MAX_MODES];
  assert_true(wf_target_open(&first, gpu, NULL, NULL));
  wf_generate_cases(modes, wf_gpu_modes(first.gpu, modes),
                    &(wf_sweep_plan){WF_OPCODES, WF_BRIEF, {take_some, &list}});
  return list;
}

static bool agrees(wf_judge *judge, const wf_case *one, wf_answer answer, wf_answer *expected,
                   wf_arena *arena) {
  wf_judgement judgement;
  wf_judge_answers(judge, one, &answer, 1, WF_REASSEMBLE_ALL, &judgement, arena);
  if (expected) *expected = judgement.expected;
  return judgement.verdict == WF_VERDICT_AGREE;
}

static wf_judge judge_against(wf_subject *reference) {
  wf_subject *subject = wf_open_expectations();
  subject->name = "scripted";
  subject->offers = wf_read_offers("*=meaning");
  return (wf_judge){subject, reference, .omit = OMITTED};
}

static void close_judge(wf_judge *judge) {
  wf_subject_close(judge->subject), wf_subject_close(judge->reference);
}

// The subject answers as the core does in any mode and release, or as one of LLVM's recordings, or refuses.
static void both_sides_take_the_case_or_both_refuse_it(void **state) {
  (void)state;
  wf_judge judges[] = {judge_against(wf_open_builtin()), judge_against(wf_open_shipped(WF_OLDEST_LLVM))};
  wf_subject *newest = wf_open_shipped(WF_NEWEST_LLVM);
  size_t agreed = 0, differed = 0;
  for (size_t gpu = 0; gpu < WF_COUNT(gpus); gpu++) {
    wf_cases list = cases_of(gpus[gpu]);
    for (const wf_case *one = list.cases; one < list.cases + list.count; one++) {
      wf_machine other = *one->machine;
      wf_target modes[WF_MAX_MODES];
      other.target = wf_target_for_llvm(&modes[below(wf_gpu_modes(other.target.gpu, modes))], WF_NEWEST_LLVM);
      wf_answer answers[] = {{WF_STATUS_REJECT},
                             wf_core_answer(&(wf_case){one->verb, &other, one->input}, &list.inputs),
                             {0}},
                expected;
      wf_ask(newest, one, 1, &answers[2], &list.inputs);
      for (size_t i = 0; i < WF_COUNT(answers); i++) {
        bool is_agreed = agrees(&judges[below(2)], one, answers[i], &expected, &list.inputs),
             is_alike = (answers[i].status == WF_STATUS_OK) == (expected.status == WF_STATUS_OK);
        assert_true(is_alike || !is_agreed);
        agreed += is_agreed, differed += !is_alike;
      }
    }
    wf_cases_free(&list);
  }
  assert_true(agreed > 10000 && differed > 5000);
  close_judge(&judges[0]), close_judge(&judges[1]), wf_subject_close(newest);
}

// The unit's text, or its fields without a few of them.
static wf_span describe(const wf_unit *unit, wf_arena *arena) {
  char room[WF_MAX_TEXT];
  if (!below(3)) return wf_arena_copy(arena, (wf_span){room, wf_print(unit, room)});
  wf_buffer kept = {0};
  for (wf_span rest = {room, wf_print_fields(unit, room)}; rest.size;) {
    wf_span word = wf_span_word(&rest);
    bool is_default = word.data[word.size - 2] == '=' && word.data[word.size - 1] == '0';
    if (below(is_default ? 2 : 8)) wf_buffer_printf(&kept, "%.*s ", WF_SPAN_ARGS(word));
  }
  wf_span copy = wf_arena_copy(arena, wf_buffer_span(&kept));
  wf_buffer_free(&kept);
  return copy;
}

// Changes one bit of a field that is not omitted. Returns false unless that gives another instruction of this
// opcode, form and length.
static bool change_field(const wf_unit *unit, wf_unit *out) {
  wf_field field;
  size_t count = wf_field_count(unit), index = count ? below(count) : 0;
  if (!count) return false;
  wf_field_peek(unit, index, &field);
  wf_copy(out, unit);
  return strcmp(field.name, OMITTED) != 0 &&
         wf_field_set(out, index,
                      field.value ^ (field.mask & UINT64_C(1) << below(field.mask > 15 ? 8 : 4))) ==
             WF_VALID &&
         out->size == unit->size && wf_pair_number(out) == wf_pair_number(unit) && !wf_same(unit, out) &&
         !wf_inexpressible_bits(out, NULL);
}

// If every field of an agreed reply is right or omitted, that reply cannot also be right for another
// instruction.
static void no_reply_agrees_with_two_instructions(void **state) {
  (void)state;
  wf_judge judge = judge_against(wf_open_builtin());
  size_t checked = 0;
  for (size_t gpu = 0; gpu < WF_COUNT(gpus); gpu++) {
    wf_cases list = cases_of(gpus[gpu]);
    for (size_t round = 0; round < 8 * list.count; round++) {
      const wf_case *one = &list.cases[round % list.count];
      wf_unit unit, other;
      char own[WF_MAX_BYTES], bytes[WF_MAX_BYTES];
      if (wf_case_unit(one, &unit) != WF_VALID || wf_inexpressible_bits(&unit, NULL) ||
          !change_field(&unit, &other))
        continue;
      wf_answer reply = {WF_STATUS_OK, {own, wf_encode(&unit, (uint8_t *)own)}, {0}};
      if (one->verb == WF_DIS) reply.text = describe(&unit, &list.inputs);
      if (!agrees(&judge, one, reply, NULL, &list.inputs)) continue;
      reply.bytes = (wf_span){bytes, wf_encode(&other, (uint8_t *)bytes)};
      const wf_case second = {one->verb, one->machine, one->verb == WF_DIS ? reply.bytes : one->input};
      if (agrees(&judge, &second, reply, NULL, &list.inputs))
        fail_msg("%s: %s agrees with %s", gpus[gpu], reply.text.data,
                 wf_core_answer(&second, &list.inputs).text.data);
      checked++;
    }
    wf_cases_free(&list);
  }
  assert_true(checked > 30000);
  close_judge(&judge);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(both_sides_take_the_case_or_both_refuse_it),
                                     cmocka_unit_test(no_reply_agrees_with_two_instructions)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
