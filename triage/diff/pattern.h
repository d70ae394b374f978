// What changed between two answers, without the particulars, so that like changes can be shown as one.
#ifndef WF_PATTERN_H
#define WF_PATTERN_H

#include "triage/diff/changes.h"

// `defect` and `unit` are the core's reading of the example. The text lives for ever, and may be empty.
const char *wf_pattern_of(const wf_change *change, wf_defect defect, const wf_unit *unit);

#endif
