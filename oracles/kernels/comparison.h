// How two objects differ in meaning.
#ifndef WF_OBJECT_COMPARISON_H
#define WF_OBJECT_COMPARISON_H

#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

// Adds a breach of this step for each difference. If either object is an outline, only what an outline has is
// compared. It may change both objects.
void wf_compare_objects(const wf_machine *machine, wf_object *right, wf_object *given, wf_step step,
                        wf_breaches *out);

// The same for their descriptors alone.
void wf_compare_kernels(const wf_machine *machine, const wf_object *right, const wf_object *given,
                        wf_step step, wf_breaches *out);

// The same for the fields of two descriptors.
void wf_compare_descriptors(const wf_machine *machine, const uint8_t *right, const uint8_t *given,
                            wf_step step, wf_breaches *out);

// The same for two stretches of code, as instructions. Returns false if the later ones lie at other places.
bool wf_compare_instructions(const wf_machine *machine, wf_span right, wf_span given, wf_step step,
                             wf_breaches *out);

#endif
