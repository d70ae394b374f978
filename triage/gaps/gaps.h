// The gaps of a test suite, and instructions that close them.
#ifndef WF_GAPS_H
#define WF_GAPS_H

#include "triage/gaps/suite.h"

// Who gets instructions that close gaps.
typedef struct {
  void (*take)(void *context, const wf_unit *unit);
  void *context;
  bool wants_classes;   // otherwise it gets one for each untested form
  bool wants_all_modes; // otherwise, only for the release's default
} wf_gap_closers;

// Adds every form that the suite's filter allows to its ISA, and sets the `untested` classes of their fields.
// A gap needs an instruction that shows it: the example of the form, with at most one field changed, whose
// text this release of LLVM is known to assemble to the same bytes.
//
// If `closers` is not NULL, it gets few instructions that close the gaps. Where it wants classes, each takes
// an untested one in as many of its fields as it can.
void wf_find_gaps(wf_suite *suite, unsigned release, const wf_gap_closers *closers);

#endif
