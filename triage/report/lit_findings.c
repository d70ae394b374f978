// The tests for findings.
#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "triage/report/lit.h"

// Where the decoder's text is right and it is the assembler that fails on it, the text is what is tested.
static wf_case case_to_test(const wf_finding *finding) {
  bool text_is_right = finding->example.verb == WF_DIS && finding->expected.status == WF_STATUS_OK &&
                       wf_same_words(finding->answer.text, finding->expected.text);
  return text_is_right ? wf_reverse_case(&finding->example, &finding->expected) : finding->example;
}

// Where the subject's text is right and only its bytes are wrong, the test keeps its spelling. Text with a
// mark such as /*Invalid immediate*/ is not right.
static wf_answer answer_to_check(const wf_finding *finding) {
  wf_answer right = finding->expected;
  if (finding->example.verb == WF_ASM && right.status == WF_STATUS_OK &&
      finding->answer.status == WF_STATUS_OK && !wf_span_find(finding->answer.text, "/*") &&
      wf_llvm_release(finding->setting.name, finding->setting.version) &&
      wf_spells(finding->example.machine, finding->answer.text, right.bytes))
    right.text = finding->answer.text;
  return right;
}

// A test has only the bytes of its own instruction, which would pass without those that it fails to fuse
// with.
static bool needs_following_bytes(const wf_finding *finding) {
  wf_unit unit;
  return finding->example.verb == WF_DIS && wf_case_unit(&finding->example, &unit) == WF_VALID &&
         wf_fuses(&unit) && finding->example.input.size > unit.size;
}

// A test of illegal bytes demands only that llvm-mc survives them.
static bool cannot_fail(const wf_finding *finding) {
  return answer_to_check(finding).status == WF_STATUS_ILLEGAL && !wf_is_death(finding->kind);
}

void wf_lit_add_findings(wf_lit *tests, const wf_findings *findings) {
  for (const wf_finding *each = findings->findings; each < findings->findings + findings->count; each++) {
    if (each->repeat != WF_REPEATS || wf_is_kernel_case(&each->example) || !wf_has_opinion(&each->expected) ||
        needs_following_bytes(each) || cannot_fail(each)) {
      tests->left_out++;
      continue;
    }
    tests->release = wf_llvm_release(each->setting.name, each->setting.version);
    wf_case one = case_to_test(each);
    wf_answer right = answer_to_check(each);
    char *note = wf_text("finding %s, %s", each->id, each->title);
    wf_lit_add(tests, &one, &right, note);
    free(note);
  }
}
