// How often compiled code has each site and each value, from usage.tsv. It only orders a report.
#ifndef WF_USAGE_H
#define WF_USAGE_H

#include "triage/describe/signature.h"
#include "triage/store/findings.h"

// An estimate of how many in a million instructions have one of the finding's sites, and values that its
// signature needs.
double wf_usage_of(const wf_finding *finding, const wf_signature *signature);

#endif
