// The stack of a crash, as function names. In the text of an answer it comes last: ` [in a < b < c]`.
#ifndef WF_STACK_H
#define WF_STACK_H

#include "oracles/base/memory.h"

// Adds `a < b < c`: the innermost frames of a sanitizer's, LLVM's or Python's report, less those of the
// runtime. Adds nothing if they have no names, or if there is only the entry point, which tells no two
// crashes apart.
void wf_name_frames(wf_span report, wf_buffer *out);

// Adds what a child that died had to say: the line that names the cause, and the stack.
void wf_describe_death(wf_span report, wf_buffer *out);

// Takes the stack off the text of an answer, and returns it.
wf_span wf_cut_stack(wf_span *text);

// Adds the frames at these addresses of this process to a report, as a sanitizer would write them.
void wf_report_frames(void *const *addresses, size_t count, wf_buffer *report);

// Adds the name of a symbol as its source has it.
void wf_put_demangled(wf_buffer *out, const char *name);

// In the text of a crash, this comes before a quotation of the subject's output, which is particular to the
// case.
#define WF_BEFORE_QUOTE "; it printed: "

#endif
