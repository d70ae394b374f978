// Makes a finding of a signature and its example.
#ifndef WF_DRAFT_H
#define WF_DRAFT_H

#include "triage/describe/reach.h"
#include "triage/store/results.h"

// `back` is as in wf_finding.
wf_finding wf_draft_finding(wf_setting setting, const wf_trial *example, const wf_reach *reach,
                            const wf_answer *back);

// The same GPU in the subject's default mode, or `machine` itself if it has that. Only LLVM's defaults are
// known.
const wf_machine *wf_in_default_mode(const wf_setting *setting, const wf_machine *machine);

// Gives a label of the case's row to the finding, and counts it there.
void wf_add_to_finding(wf_results *results, wf_label *label, const wf_case *one, wf_finding *finding);

void wf_add_site(wf_finding *finding, const wf_properties *one);

#endif
