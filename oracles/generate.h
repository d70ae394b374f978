// The systematic cases of a GPU, made from the tables.
#ifndef WF_GENERATE_H
#define WF_GENERATE_H

#include "oracles/case.h"

// For every mode of the GPU: each opcode in each form, each field at its boundaries, each bit outside the
// fields, and near misses of both kinds. The same tables always give the same cases.
void wf_generate_cases(const wf_gpu *gpu, wf_case_sink sink);

#endif
