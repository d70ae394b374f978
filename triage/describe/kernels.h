// The findings of kernel cases. A breach names its own cause, so there is nothing to scan.
#ifndef WF_DESCRIBE_KERNELS_H
#define WF_DESCRIBE_KERNELS_H

#include "triage/shrink/trials.h"
#include "triage/store/findings.h"

// The finding that a difference of a kernel case belongs to, or NULL.
wf_finding *wf_explaining_kernel(const wf_findings *store, const wf_case *one,
                                 const wf_difference *difference);

wf_finding wf_draft_kernel_finding(wf_setting setting, const wf_trial *example,
                                   const wf_difference *difference);

// Adds to a finding the mnemonics or directives at which a case has its fault.
void wf_add_kernel_sites(wf_finding *finding, const wf_trial *trial, const wf_difference *difference);

#endif
