// The assembler of a subject whose text is not LLVM's. Only its own decoder can say what a statement means.
#ifndef WF_DIALECT_H
#define WF_DIALECT_H

#include "oracles/judge/evidence.h"

// Whether the case is a statement for such an assembler, with no stored answer to hold it to.
static inline bool wf_is_dialect_statement(const wf_evidence *evidence) {
  return evidence->question->verb == WF_ASM && evidence->subject.writer->offers.has_dialect &&
         !(evidence->reference.kind == WF_SUBJECT_STORED && wf_has_opinion(&evidence->reference.first));
}

// The bytes must be an instruction, and where the subject prints them in the statement's own shape, the
// numbers must be the same and no modifier may be gone.
wf_verdict wf_check_own_statement(const wf_evidence *evidence, wf_judgement *out,
                                  wf_differences *differences);

#endif
