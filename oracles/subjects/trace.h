// A log of all that the live subjects of a run are asked, for debugging a subject and for `wavefuzz bench`.
#ifndef WF_TRACE_H
#define WF_TRACE_H

#include "oracles/subjects/subject.h"

#define WF_TRACE_VARIABLE "WAVEFUZZ_TRACE" // the path of a case file

// If the variable is set, each request of a live subject is added to that file. One that the subject leaves
// unanswered or dies of is added as a comment.
void wf_trace_if_wanted(wf_subject *subject);

// The lines around the requests that only serve to describe a finding.
#define WF_TRIALS_BEGIN "# trials begin\n"
#define WF_TRIALS_END "# trials end\n"

// Adds the line to the file, if there is one.
void wf_trace_mark(const char *line);

#endif
