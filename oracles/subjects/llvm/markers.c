#include "oracles/subjects/llvm/markers.h"

static bool has_marker(wf_span text) {
  static const char *const markers[] = {"/*Invalid immediate*/",
                                        "/*invalid immediate*/",
                                        "/*Invalid register, operand has ",
                                        "/* Invalid dpp_ctrl value */",
                                        " dpp only supports row_",
                                        " is not supported starting from GFX",
                                        " is not supported on ASICs earlier than GFX",
                                        " th:0x7",
                                        "/*INV_OP*/",
                                        "/*Missing OP",
                                        " invalid_target_",
                                        " invalid_param_",
                                        "/* invalid instid value */",
                                        "/* invalid instskip value */",
                                        " th:TH_ATOMIC_0x"};
  for (size_t i = 0; i < WF_COUNT(markers); i++)
    if (wf_span_find(text, markers[i])) return true;
  return false;
}

void wf_classify_llvm_answer(const wf_case *question, wf_answer *answer) {
  if (question->verb == WF_DIS && answer->status == WF_STATUS_OK && has_marker(answer->text))
    answer->status = WF_STATUS_ILLEGAL;
}

static void ask_and_classify(wf_subject *self, wf_limits limits, const wf_case *cases, size_t count,
                             wf_answer *answers, wf_arena *arena) {
  self->ask_unclassified(self, limits, cases, count, answers, arena);
  for (size_t i = 0; i < count; i++) wf_classify_llvm_answer(&cases[i], &answers[i]);
}

void wf_classify_answers_of(wf_subject *llvm) {
  llvm->ask_unclassified = llvm->ask;
  llvm->ask = ask_and_classify;
}
