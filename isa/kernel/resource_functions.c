// A kernel's needs depend on the functions that it calls, which may come later in the file. So LLVM's
// compiler writes them as expressions, with these functions.
#include "isa/kernel/descriptor_model.h"

#define PREFETCH_GRANULE 128 // bytes

static uint64_t granules_in(uint64_t value, uint64_t granule) {
  return granule ? value / granule + (value % granule != 0) : 0;
}

static uint64_t align_to(const void *context, const uint64_t *arguments) {
  (void)context;
  return granules_in(arguments[0], arguments[1]) * arguments[1];
}

static uint64_t extra_sgprs(const void *tables, const uint64_t *arguments) {
  return wf_kd_extra_sgprs(tables, arguments[0], arguments[1], arguments[2]);
}

// From gfx90a on, the AGPRs follow the VGPRs in one file.
static uint64_t total_vgprs(const void *tables, const uint64_t *arguments) {
  uint64_t agprs = arguments[0], vgprs = arguments[1];
  if (agprs && kd_row_with(tables, ROLE_accum_offset))
    return granules_in(vgprs, KD_ACCUM_GRANULE) * KD_ACCUM_GRANULE + agprs;
  return agprs > vgprs ? agprs : vgprs;
}

static uint64_t prefetch_size(const void *tables, const uint64_t *arguments) {
  const kd_row *row = kd_row_with(tables, ROLE_prefetch_size);
  uint64_t size = granules_in(arguments[0], PREFETCH_GRANULE), most = row ? kd_largest(row->width) : 0;
  return size < most ? size : most;
}

wf_functions wf_kd_functions(const kd_tables *tables) {
  static const wf_function all[] = {{"alignto", 2, align_to},
                                    {"extrasgprs", 3, extra_sgprs},
                                    {"totalnumvgprs", 2, total_vgprs},
                                    {"instprefsize", 1, prefetch_size}};
  return (wf_functions){all, sizeof all / sizeof *all, tables};
}
