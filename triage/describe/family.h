// Findings that probably share a cause form a family, which a report shows as one entry. Nothing else depends
// on it but how a baseline's text groups its rows.
#ifndef WF_FAMILY_OF_FINDINGS_H
#define WF_FAMILY_OF_FINDINGS_H

#include "triage/store/findings.h"

// Gives each finding the id of the broadest finding of its family, and sorts them: the worst family first,
// with that finding at its head.
void wf_sort_into_families(wf_findings *store);

#endif
