#include <stdlib.h>

#include "oracles/base/version.h"
#include "oracles/kernels/laws.h"
#include "oracles/subjects/subject.h"

static wf_answer without_instruction(wf_status status, const char *reason, wf_arena *arena) {
  return (wf_answer){.status = status, .text = wf_arena_copy(arena, wf_span_of(reason))};
}

wf_answer wf_core_answer(const wf_case *question, wf_arena *arena) {
  const wf_machine *machine = question->machine;
  wf_span input = question->input;
  if (!machine->known) return without_instruction(WF_STATUS_UNSUPPORTED, machine->error.message, arena);
  if (wf_is_kernel_case(question)) return wf_core_kernel_answer(question, NULL, arena);
  wf_unit unit;
  wf_answer result = {.status = WF_STATUS_OK};
  if (question->verb == WF_DIS) {
    wf_outcome outcome = wf_decode(&machine->target, wf_bytes_of(input), input.size, &unit);
    if (outcome == WF_TRUNCATED && input.size >= WF_MAX_BYTES)
      return without_instruction(WF_STATUS_UNSUPPORTED, "a program this long needs `wavefuzz dis`", arena);
    if (outcome > WF_ILLEGAL)
      return without_instruction(WF_STATUS_REJECT, outcome == WF_UNDEFINED ? "undefined" : "truncated",
                                 arena);
    result =
        (wf_answer){outcome == WF_VALID ? WF_STATUS_OK : WF_STATUS_ILLEGAL, {input.data, unit.size}, {0}};
  } else if (question->verb == WF_ENC) {
    wf_error error;
    wf_outcome outcome = wf_parse_fields(&machine->target, input.data, input.size, &unit, &error);
    if (outcome != WF_VALID)
      return without_instruction(WF_STATUS_REJECT,
                                 outcome == WF_ILLEGAL ? wf_rule_text(&unit) : error.message, arena);
  } else {
    wf_error error;
    wf_assembly outcome = wf_parse(&machine->target, input.data, input.size, NULL, &unit, &error);
    if (outcome == WF_REFUSED && !wf_is_one_unit(question))
      return without_instruction(WF_STATUS_UNSUPPORTED, "this is not one instruction", arena);
    if (outcome != WF_ASSEMBLED)
      return without_instruction(outcome == WF_REFUSED ? WF_STATUS_REJECT : WF_STATUS_UNSUPPORTED,
                                 error.message, arena);
  }
  uint8_t bytes[WF_MAX_BYTES];
  if (question->verb != WF_DIS)
    result.bytes = wf_arena_copy(arena, (wf_span){(char *)bytes, wf_encode(&unit, bytes)});
  char text[WF_MAX_TEXT];
  result.text = wf_arena_copy(arena, (wf_span){text, wf_print(&unit, text)});
  return result;
}

static void ask(wf_subject *self, wf_limits limits, const wf_case *cases, size_t count, wf_answer *answers,
                wf_arena *arena) {
  (void)limits;
  (void)self;
  for (size_t i = 0; i < count; i++) answers[i] = wf_core_answer(&cases[i], arena);
}

static void close_builtin(wf_subject *self) { free(self); }

wf_subject *wf_open_builtin(void) {
  wf_subject *subject = wf_allocate(1, sizeof *subject);
  *subject = (wf_subject){.kind = WF_SUBJECT_CORE,
                          .spec = "builtin",
                          .name = "wavefuzz",
                          .version = WF_VERSION,
                          .ask = ask,
                          .close = close_builtin};
  return subject;
}
