// A number in a reply can be a field's bits or what they mean: 133 or 5 for an inline constant, 8188 or -4
// for an offset. A subject writes each field in one of these styles. It may declare which; otherwise a vote
// among probes, or among a recording's rows, settles it.
#ifndef WF_STYLES_H
#define WF_STYLES_H

#include "oracles/subjects/subject.h"

typedef enum { WF_UNSETTLED, WF_RAW, WF_MEANING } wf_style;

// The style of this field of the unit, which is of this machine. It may ask the subject, and adds what it
// settles to `subject->styles`.
wf_style wf_style_of(wf_subject *subject, const wf_machine *machine, const wf_unit *unit, size_t index);

// Whether an offer has the form FIELD=STYLE, with a style that there is.
bool wf_declares_style(wf_span offer);

#endif
