// clang's source-based coverage (-fprofile-instr-generate -fcoverage-mapping), read from the ELF file.
#ifndef WF_REGIONS_H
#define WF_REGIONS_H

#include "oracles/subjects/coverage/line_map.h"
#include "oracles/subjects/coverage/sections.h"

#define WF_REGION_COUNTERS "__llvm_prf_cnts"
#define WF_REGION_RECORDS "__llvm_covfun"

// The map for the counters in the first of those sections, with the lines that llvm-cov would count. Returns
// false if the sections are not in the format of clang 14 to 22.
bool wf_map_regions(Elf *file, wf_line_map *out);

#endif
