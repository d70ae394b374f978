// The exceptions of departures.tsv: where the core differs from a release of LLVM, and where the witnesses
// differ.
#ifndef WF_DEPARTURES_H
#define WF_DEPARTURES_H

#include "oracles/cases/case.h"

// The header of departures.tsv says what each means.
typedef enum {
  WF_SIDE_PRINTED,
  WF_SIDE_WRITTEN,
  WF_SIDE_HARMLESS,
  WF_SIDE_RELEASE,
  WF_SIDE_CONTESTED
} wf_departure_side;

typedef struct {
  const char *name;
  wf_departure_side side;
  unsigned first_release, last_release; // of those from WF_OLDEST_LLVM to WF_NEWEST_LLVM that give its answer
} wf_departure;

// The departure under which LLVM is known to give this very answer to the case, or NULL. It is never a
// contested one.
const wf_departure *wf_departure_with(const wf_case *one, const wf_answer *llvm);

// Whether it may be no fault to take a statement that the core refuses, or the reverse.
bool wf_may_depart_harmlessly(const wf_case *statement);

// The row by which the witnesses disagree on whether the case's instruction exists or is allowed, or NULL. It
// fills `unit` with that instruction, even where the core's assembler refuses it.
const wf_departure *wf_contest_of(const wf_case *one, wf_unit *unit);

// Whether the llvm-mc that the target writes for is known not to take back this text, which the core has
// printed.
bool wf_departs_in_print(const wf_target *target, wf_span text);

// wf_parse, but a disputed statement is read too. Returns whether `out` is filled.
bool wf_read_statement(const wf_target *target, wf_span text, wf_unit *out);

#endif
