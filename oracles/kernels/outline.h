// An outline is the part of an object that the core knows.
#ifndef WF_OUTLINE_H
#define WF_OUTLINE_H

#include "oracles/base/map.h"
#include "oracles/kernels/object.h"

// The outline that the core assembles. It must be freed even if the source is refused.
// Where an assembler has a choice, the outline makes that of `like`, unless that is NULL:
// - Some GPUs mishandle one distance of a branch, so an s_nop may follow any branch there.
// - A symbol with no specifier in a literal may stand for the distance to it, or for its address. No document
//   says which, and LLVM's source doubts its own choice.
bool wf_outline_of_source(const wf_machine *machine, wf_span source, const wf_object *like, wf_object *out,
                          wf_source_error *error);

// A reply may name a label such as `.L1` in a relocation without listing it. Adds each as the core places it.
void wf_locate_temporaries(const wf_machine *machine, wf_span source, wf_object *object);

// A subject cannot excuse its own data. Takes out each of its gaps that the core does not have too.
void wf_keep_gaps_of_core(const wf_machine *machine, wf_span source, wf_object *object);

// The hashes of the names that the source uses, and neither declares nor defines. Unless a relocation needs
// one, as none does for `.addrsig_sym NAME`, an assembler may list it or not.
wf_map wf_names_only_used(const wf_machine *machine, wf_span source);

// For two objects of which one at least is an outline. Leaves of both what can be compared, in the same
// terms.
void wf_make_outlines(wf_object *right, wf_object *given);

#endif
