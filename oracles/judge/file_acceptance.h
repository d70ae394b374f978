// When it is wrong to take a whole file, or to refuse one.
#ifndef WF_FILE_ACCEPTANCE_H
#define WF_FILE_ACCEPTANCE_H

#include "oracles/cases/case.h"
#include "oracles/kernels/breach.h"

// Whether the core is sure that no assembler may take the file, which `expected` refuses.
bool wf_is_refusal_sure(const wf_case *one, const wf_answer *expected);

// For a file that the subject takes, and `expected` refuses. Adds a breach if the core is sure of that
// refusal.
void wf_note_file_taken(const wf_case *one, const wf_answer *expected, wf_breaches *out);

// For a file that the reference takes, and `answer` refuses. Adds breaches unless an assembler may do that.
void wf_note_file_refused(const wf_case *one, const wf_answer *answer, wf_breaches *out);

// Whether both refuse the file, but the core only at a directive that it lacks, and that the subject has
// taken.
bool wf_refuses_for_lack_of_directive(const wf_case *one, const wf_answer *answer, const wf_answer *expected);

#endif
