// Compares the symbols of two objects. Of an outline, only what it knows is compared.
#ifndef WF_OBJECT_SYMBOLS_H
#define WF_OBJECT_SYMBOLS_H

#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

void wf_compare_symbols(const wf_machine *machine, const wf_object *right, const wf_object *given,
                        wf_step step, wf_breaches *out);

#endif
