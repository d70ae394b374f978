// An entry of release 0.1 has no answer, but its title says what the subject gave.
#ifndef WF_OLD_TITLES_H
#define WF_OLD_TITLES_H

#include "triage/store/rows.h"

// Adds what the title says of the answer to `example`, as `op=s_xnor_b32` or `ssrc1=242`. The title of a
// refusal or a crash says nothing, and nor does one that someone has rewritten.
void wf_read_old_title(const char *title, const wf_case *example, wf_names *given);

// Whether a title that says `given` leaves room for this difference of the row.
bool wf_old_title_allows(const wf_names *given, const wf_answer_row *row, const wf_difference *difference);

#endif
