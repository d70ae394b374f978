// Telling raw code from files that are plainly something else.
#ifndef WF_FILE_KINDS_H
#define WF_FILE_KINDS_H

#include "oracles/base/memory.h"

// Whether the file starts as text does, in UTF-8 or UTF-16.
bool wf_is_text(wf_span file);

// The same, but false for a file so short that code could look like this by chance.
bool wf_is_plainly_text(wf_span file);

// A sentence that says what a binary file of a well-known kind is, and what to do with it; or NULL.
const char *wf_foreign_kind(wf_span file);

// The same for a file of no known kind that plainly has another file inside it.
const char *wf_why_not_raw_code(wf_span file);

// Whether the file starts with bytes that are as dense as compressed or random ones, which code never is.
bool wf_is_incompressible(wf_span file);

#endif
