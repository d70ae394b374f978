// The symbols that source sets to numbers, so that a statement which uses them can stand alone.
#ifndef WF_CONSTANTS_H
#define WF_CONSTANTS_H

#include "oracles/base/map.h"
#include "oracles/cases/case.h"

typedef struct {
  wf_map is_known, values; // by the hash of a name
  bool was_used;
} wf_constants_table;

// Returns whether the statement is an assignment, as `.set n, 4` and `n = 4` are.
bool wf_note_assignment(wf_constants_table *table, wf_span statement);

typedef enum { WF_HAS_NO_SYMBOL, WF_RESOLVED, WF_UNRESOLVED } wf_resolution;

// If the statement's symbols are all constants, `out` gets the same instruction with numbers in their place.
wf_resolution wf_resolve(wf_constants_table *table, const wf_target *target, wf_span statement,
                         wf_buffer *out);

void wf_constants_free(wf_constants_table *table);

#endif
