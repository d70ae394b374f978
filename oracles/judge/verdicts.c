#include "oracles/judge/verdicts.h"

typedef enum { NEVER, UNDER_STRICT, ALWAYS } when_finding;

static const struct {
  const char *name;
  when_finding when;
  const char *reason;
} verdicts[WF_VERDICT_COUNT] = {
    [WF_VERDICT_CRASH] = {"crash", ALWAYS, "the subject died"},
    [WF_VERDICT_HANG] = {"hang", ALWAYS, "the subject gave no answer in time"},
    [WF_VERDICT_UNSUPPORTED] = {"unsupported", NEVER,
                                "one side has no opinion, or the instruction has no text in this mode"},
    [WF_VERDICT_UNRECORDED] = {"unrecorded", NEVER, "the recording does not hold this case"},
    [WF_VERDICT_REFERENCE_FAULT] = {"reference-fault", NEVER,
                                    "the reference's own answer is wrong, so the subject is not blamed"},
    [WF_VERDICT_ILLEGAL] = {"illegal", UNDER_STRICT,
                            "the bytes are no valid instruction, so a decoder may show them or refuse them"},
    [WF_VERDICT_CONTESTED] =
        {"contested", UNDER_STRICT,
         "LLVM's releases and AMD's tables disagree on it, so a tool may take it or refuse it"},
    [WF_VERDICT_ACCEPTS] = {"accepts", ALWAYS, "the subject takes what the reference refuses"},
    [WF_VERDICT_REJECTS] = {"rejects", ALWAYS, "the subject refuses what the reference takes"},
    [WF_VERDICT_LENGTH] = {"length", ALWAYS, "the subject reads another number of bytes"},
    [WF_VERDICT_UNASSEMBLABLE] = {"unassemblable", ALWAYS,
                                  "the subject's assembler refuses the text of its decoder"},
    [WF_VERDICT_LOSSY] = {"lossy", ALWAYS, "the answer leaves out a field"},
    [WF_VERDICT_MEANING] = {"meaning", ALWAYS, "the answer is another instruction"},
    [WF_VERDICT_ROUNDTRIP] = {"roundtrip", ALWAYS, "the subject's own text assembles to another instruction"},
    [WF_VERDICT_IGNORED_BITS] = {"ignored-bits", UNDER_STRICT,
                                 "the answers differ only in bits that the instruction ignores"},
    [WF_VERDICT_SPELLING] = {"spelling", UNDER_STRICT,
                             "the answers differ only in how one instruction may be written"},
    [WF_VERDICT_AGREE] = {"agree", NEVER, "both sides refuse the case, or both give the same instruction"},
    [WF_VERDICT_EQUIVALENT] = {"equivalent", UNDER_STRICT,
                               "the encoder has chosen another encoding that does the same"},
    [WF_VERDICT_PARTIAL] = {"partial", NEVER,
                            "only a part of the answer could be checked, and that part is right"},
    [WF_VERDICT_RENAMED] = {"renamed", ALWAYS, "the subject has a name of its own for the opcode"},
};

const char *wf_verdict_name(wf_verdict verdict) { return verdicts[verdict].name; }
const char *wf_verdict_reason(wf_verdict verdict) { return verdicts[verdict].reason; }
bool wf_is_fault(wf_verdict verdict) {
  return verdict < WF_VERDICT_COUNT && verdicts[verdict].when == ALWAYS;
}
bool wf_needs_strict(wf_verdict verdict) {
  return verdict < WF_VERDICT_COUNT && verdicts[verdict].when == UNDER_STRICT;
}

wf_verdict wf_verdict_named(wf_span name) {
  wf_verdict verdict = 0;
  while (verdict < WF_VERDICT_COUNT && !wf_span_is(name, wf_verdict_name(verdict))) verdict++;
  return verdict;
}
