// The cases that a stored signature speaks of, made again from its example with no subject at hand.
#ifndef WF_SAMPLES_H
#define WF_SAMPLES_H

#include "triage/describe/sites.h"
#include "triage/store/scope.h"

typedef struct {
  const wf_signature *signature;
  const wf_case *example;
  const wf_scope_lists *lists;
  // Signatures whose boundaries are to be among the values of wide fields.
  const wf_signature *const *others;
  size_t other_count;
} wf_sampling;

// The machines that the lists name, the example's first. The caller frees the array.
size_t wf_listed_machines(const wf_case *example, const wf_scope_lists *lists, const wf_machine ***out);

// A case at each listed site of the machine, and then one for each value of each property. The caller frees
// the array.
size_t wf_samples(const wf_sampling *of, const wf_machine *machine, wf_arena *arena, wf_properties **out);

static inline bool wf_lists_case(const wf_scope_lists *lists, const wf_properties *of) {
  return wf_lists_machine(lists, wf_gpu_name(of->one.machine), wf_mode_name(of->one.machine)) &&
         wf_lists_site(lists, of->opcode, of->form);
}

#endif
