// Source with macros, conditions, repeats, includes or numeric labels, which an installed llvm-mc expands.
#ifndef WF_EXPAND_H
#define WF_EXPAND_H

#include "oracles/subjects/llvm/whole_files.h"

// Whether the source has any of those, or --defsym defines symbols for it.
bool wf_needs_expansion(wf_span source, const wf_source_setting *setting);

// Adds plain statements and directives to `out`. Each instruction is spelled as the source spells it. Returns
// NULL, or why that fails, in text that lives for ever.
const char *wf_expand(wf_span source, const wf_source_setting *setting, wf_buffer *out);

#endif
