// Statements for an assembler that has a dialect, made by changing what the subject's own decoder has
// printed.
#ifndef WF_OWN_TEXT_H
#define WF_OWN_TEXT_H

#include "oracles/base/map.h"
#include "oracles/cases/case.h"

// `text` is the subject's for the case of bytes. The first text of each opcode and form, with the literal in
// each place, gets every change, and some of the others get one. `seen` remembers those.
void wf_vary_own_text(wf_map *seen, const wf_case *decoded, wf_span text, wf_case_sink sink);

#endif
