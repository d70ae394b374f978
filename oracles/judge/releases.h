// The harmless differences between releases of LLVM, as the judge needs them.
#ifndef WF_RELEASES_H
#define WF_RELEASES_H

#include "oracles/cases/case.h"

typedef struct {
  const wf_machine *first, *end;
} wf_readings;

// What a machine's name and features can mean: the fill and spelling of either release, in the mode that
// either release takes by default. The machine's own target is the first. The copies keep its names and its
// hash, and are good until a call with another machine.
wf_readings wf_readings_of(const wf_machine *machine);

// Whether the readings differ in their mode, and not only in fill and spelling.
bool wf_leaves_mode_open(const wf_machine *machine);

// Whether the two are equal, or are one instruction as two releases fill its unused fields.
bool wf_same_but_fill(const wf_machine *machine, wf_span a, wf_span b);

// Each of these asks about all the readings of the machine.
bool wf_has_no_text(const wf_machine *machine, wf_span bytes);   // they have bits with no spelling
bool wf_some_release_ignores_bits(const wf_case *bytes);         // they are not canonical
bool wf_some_release_prints(const wf_case *bytes, wf_span text); // but for spacing
bool wf_some_release_assembles(const wf_case *statement,
                               const wf_answer *answer); // to these bytes, or refuses too

// Whether a right text of `bytes` can stand for `meaning`. They differ where the text lacks a spelling for
// some bits, or where the bytes are illegal.
bool wf_may_be_printed_as(const wf_machine *machine, wf_span bytes, wf_span meaning);

#endif
