// One cause often gives several signatures. A search looks for them all at once, so that a baseline has them
// all.
#ifndef WF_NEIGHBOURS_H
#define WF_NEIGHBOURS_H

#include "triage/describe/scan.h"
#include "triage/describe/spread.h"

// Sends the cases that wf_spread_options describes. `sites` show the fault, and `scan` may be NULL.
void wf_send_neighbours(const wf_example_case *example, const wf_signature *signature, const wf_scan *scan,
                        const wf_site *sites, size_t count, const wf_spread_options *options,
                        wf_arena *arena);

#endif
