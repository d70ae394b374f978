// The lines of assembly source, for readers that do not assemble it.
#ifndef WF_SOURCE_LINES_H
#define WF_SOURCE_LINES_H

#include "oracles/base/memory.h"

// The statement of a line, without its labels and its comment.
wf_span wf_statement_of(wf_span line);

// Each of these is called with each line in turn, and keeps its state in the flag, which starts as false.

// Takes what lies between /* and */ off a line, where that comment spans lines.
wf_span wf_outside_comments(wf_span line, bool *in_comment);

// Whether the line belongs to a block of metadata, which is YAML.
bool wf_is_metadata(wf_span line, bool *in_block);

#endif
