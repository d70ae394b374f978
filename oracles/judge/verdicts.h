// What the judge can say of a case.
#ifndef WF_VERDICTS_H
#define WF_VERDICTS_H

#include "oracles/base/memory.h"

// verdicts.c says what each means.
typedef enum {
  WF_VERDICT_CRASH,
  WF_VERDICT_HANG,
  WF_VERDICT_UNSUPPORTED,
  WF_VERDICT_UNRECORDED,
  WF_VERDICT_REFERENCE_FAULT,
  WF_VERDICT_ILLEGAL,
  WF_VERDICT_CONTESTED,
  WF_VERDICT_ACCEPTS,
  WF_VERDICT_REJECTS,
  WF_VERDICT_LENGTH,
  WF_VERDICT_UNASSEMBLABLE,
  WF_VERDICT_LOSSY,
  WF_VERDICT_MEANING,
  WF_VERDICT_ROUNDTRIP,
  WF_VERDICT_IGNORED_BITS,
  WF_VERDICT_SPELLING,
  WF_VERDICT_AGREE,
  WF_VERDICT_EQUIVALENT,
  WF_VERDICT_PARTIAL,
  WF_VERDICT_RENAMED,
  WF_VERDICT_COUNT
} wf_verdict;

const char *wf_verdict_name(wf_verdict verdict);
wf_verdict wf_verdict_named(wf_span name);         // WF_VERDICT_COUNT if there is none
const char *wf_verdict_reason(wf_verdict verdict); // a clause that says what it means

bool wf_is_fault(wf_verdict verdict);     // it is always a finding
bool wf_needs_strict(wf_verdict verdict); // it is a finding only under --strict

#endif
