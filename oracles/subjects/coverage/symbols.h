// From addresses and symbols of an ELF file to the names in its source.
#ifndef WF_SYMBOLS_H
#define WF_SYMBOLS_H

#include "oracles/subjects/coverage/line_map.h"

// Calls `take` for each frame at addresses[index], the innermost of inlined frames first. A frame without
// debug information has line 0. It runs the llvm-symbolizer that lies beside the file or is in PATH, and ends
// the program if there is none.
void wf_symbolize(const char *path, const uint64_t *addresses, size_t count,
                  void (*take)(void *context, size_t index, wf_source_place place), void *context);

// `Parser::parse` for `(anonymous namespace)::Parser::parse(int) const`, or for the symbol of that. The text
// lives for ever, and so does that of the next function.
const char *wf_plain_function_name(wf_span name);

// The path without `./` at its start.
const char *wf_plain_path(wf_span path);

bool wf_is_system_header(const char *path);

#endif
