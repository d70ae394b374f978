// The kernel descriptor of every GPU. The facts are those of LLVM's "User Guide for AMDGPU Backend", checked
// against the assemblers of LLVM 22 and 24.
#include "isa/kernel/descriptor_model.h"
#include "isa/source/predefined.h"

// clang-format off

enum {
  GFX6 = 1 << 0, GFX7 = 1 << 1, GFX8 = 1 << 2, GFX9 = 1 << 3, GFX90A = 1 << 4, GFX94 = 1 << 5, GFX10 = 1 << 6,
  GFX110 = 1 << 7, GFX117 = 1 << 8, GFX120 = 1 << 9, GFX125 = 1 << 10, GFX13 = 1 << 11,
};

#define ALL            (2 * GFX13 - 1)
#define BEFORE(layout) ((layout) - 1)
#define SINCE(layout)  (ALL - BEFORE(layout))
#define CDNA2          (GFX90A | GFX94)
#define GFX11          (GFX110 | GFX117)
#define SCRATCH_SGPRS  (BEFORE(GFX94) | GFX10) // the kernel sets up scratch memory itself, from SGPRs

// A GPU has the last layout that its version has reached.
static const kd_layout layouts[] = {
  // version      VGPR     addressable  with flat  limit counts  most user
  //              granule  SGPRs        scratch    extra SGPRs   SGPRs
  {0x600, GFX6,   4,       104,         4,         true,         16},
  {0x700, GFX7,   4,       104,         4,         true,         16},
  {0x800, GFX8,   4,       102,         6,         false,        16},
  {0x900, GFX9,   4,       102,         6,         false,        16},
  {0x90a, GFX90A, 8,       102,         6,         false,        16},
  {0x90c, GFX9,   4,       102,         6,         false,        16},
  {0x940, GFX94,  8,       102,         6,         false,        16},
  {0xa00, GFX10,  4,       0,           0,         false,        16},
  {0xb00, GFX110, 4,       0,           0,         false,        16},
  {0xb70, GFX117, 4,       0,           0,         false,        16},
  {0xc00, GFX120, 4,       0,           0,         false,        16},
  {0xc50, GFX125, 8,       0,           0,         false,        32},
  {0xd00, GFX13,  4,       0,           0,         false,        32},
};

// The starts of GPUs' names.
static const char *const with_xnack[] = {"gfx801", "gfx810", "gfx9", "gfx101", "gfx10-1", "gfx125", NULL};
static const char *const with_sramecc[] = {"gfx906", "gfx908", "gfx90a", "gfx94", "gfx95", "gfx9-4", "gfx125", "gfx12-5", NULL};
static const char *const with_disputed_features[] = {"gfx125", "gfx12-5", NULL};
static const char *const with_sgpr_init_bug[] = {"gfx802", "gfx805", NULL};
#define SGPRS_WITH_INIT_BUG 96

enum { RSRC3 = 44 * 8, RSRC1 = 48 * 8, RSRC2 = 52 * 8, CODE = 56 * 8 };

#define D(name)      .directive = ".amdhsa_" #name
#define NO_DIRECTIVE .directive = NULL

// In the order of their bits. A directive sets its field to its value, and is 0 by default, unless the row
// says otherwise.
static const kd_row rows[] = {
  // field                                           first bit   width, layouts              directive
  // Sizes
  {"group_segment_fixed_size",                       0,          32, ALL,                    D(group_segment_fixed_size)},
  {"private_segment_fixed_size",                     32,         32, ALL,                    D(private_segment_fixed_size)},
  {"kernarg_size",                                   64,         32, ALL,                    D(kernarg_size), .role = ROLE_kernarg_size},
  {"kernel_code_entry_byte_offset",                  128,        64, ALL,                    NO_DIRECTIVE},
  // COMPUTE_PGM_RSRC3
  {"accum_offset",                                   RSRC3 + 0,  6,  CDNA2,                  D(accum_offset), .role = ROLE_accum_offset},
  {"shared_vgpr_count",                              RSRC3 + 0,  4,  GFX10 | GFX11,          D(shared_vgpr_count), .role = ROLE_shared_vgprs},
  {"inst_pref_size",                                 RSRC3 + 4,  6,  GFX11,                  D(inst_pref_size), .role = ROLE_prefetch_size},
  {"inst_pref_size",                                 RSRC3 + 4,  8,  SINCE(GFX120),          D(inst_pref_size), .role = ROLE_prefetch_size},
  {"trap_on_start",                                  RSRC3 + 10, 1,  GFX11,                  NO_DIRECTIVE},
  {"trap_on_end",                                    RSRC3 + 11, 1,  GFX11,                  NO_DIRECTIVE},
  {"glg_en",                                         RSRC3 + 13, 1,  SINCE(GFX120),          NO_DIRECTIVE},
  {"named_bar_cnt",                                  RSRC3 + 14, 3,  SINCE(GFX125),          D(named_barrier_count)},
  {"tg_split",                                       RSRC3 + 16, 1,  CDNA2,                  D(tg_split), .role = ROLE_tg_split},
  {"enable_dynamic_vgpr",                            RSRC3 + 17, 1,  SINCE(GFX125),          NO_DIRECTIVE},
  {"tcp_split",                                      RSRC3 + 18, 3,  SINCE(GFX125),          NO_DIRECTIVE},
  {"enable_didt_throttle",                           RSRC3 + 21, 1,  SINCE(GFX125),          NO_DIRECTIVE},
  {"image_op",                                       RSRC3 + 31, 1,  SINCE(GFX110),          NO_DIRECTIVE},
  // COMPUTE_PGM_RSRC1
  {"granulated_workitem_vgpr_count",                 RSRC1 + 0,  6,  ALL,                    D(next_free_vgpr), .role = ROLE_vgprs},
  {"granulated_wavefront_sgpr_count",                RSRC1 + 6,  4,  ALL,                    D(next_free_sgpr), .role = ROLE_sgprs},
  {NULL,                                             0,          1,  ALL,                    D(reserve_vcc), .role = ROLE_reserve_vcc, .initial = 1},
  {NULL,                                             0,          1,  SCRATCH_SGPRS & ~GFX6,  D(reserve_flat_scratch), .role = ROLE_reserve_flat_scratch, .initial = 1},
  {NULL,                                             0,          1,  SINCE(GFX8),            D(reserve_xnack_mask), .role = ROLE_reserve_xnack_mask},
  {"priority",                                       RSRC1 + 10, 2,  ALL,                    NO_DIRECTIVE},
  {"float_round_mode_32",                            RSRC1 + 12, 2,  ALL,                    D(float_round_mode_32)},
  {"float_round_mode_16_64",                         RSRC1 + 14, 2,  ALL,                    D(float_round_mode_16_64)},
  {"float_denorm_mode_32",                           RSRC1 + 16, 2,  ALL,                    D(float_denorm_mode_32)},
  {"float_denorm_mode_16_64",                        RSRC1 + 18, 2,  ALL,                    D(float_denorm_mode_16_64), .initial = 3},
  {"priv",                                           RSRC1 + 20, 1,  ALL,                    NO_DIRECTIVE},
  {"enable_dx10_clamp",                              RSRC1 + 21, 1,  BEFORE(GFX117),         D(dx10_clamp), .initial = 1},
  {"enable_wg_rr_en",                                RSRC1 + 21, 1,  SINCE(GFX120),          D(round_robin_scheduling)},
  {"debug_mode",                                     RSRC1 + 22, 1,  ALL,                    NO_DIRECTIVE},
  {"enable_ieee_mode",                               RSRC1 + 23, 1,  BEFORE(GFX117),         D(ieee_mode), .initial = 1},
  {"disable_perf",                                   RSRC1 + 23, 1,  SINCE(GFX120),          NO_DIRECTIVE},
  {"bulky",                                          RSRC1 + 24, 1,  ALL,                    NO_DIRECTIVE},
  {"cdbg_user",                                      RSRC1 + 25, 1,  ALL,                    NO_DIRECTIVE},
  {"fp16_ovfl",                                      RSRC1 + 26, 1,  SINCE(GFX9),            D(fp16_overflow)},
  {"flat_scratch_is_nv",                             RSRC1 + 27, 1,  SINCE(GFX125),          NO_DIRECTIVE},
  {"wgp_mode",                                       RSRC1 + 29, 1,  SINCE(GFX10) & ~GFX125, D(workgroup_processor_mode), .role = ROLE_wgp_mode},
  {"mem_ordered",                                    RSRC1 + 30, 1,  SINCE(GFX10),           D(memory_ordered), .initial = 1},
  {"fwd_progress",                                   RSRC1 + 31, 1,  SINCE(GFX10),           D(forward_progress), .initial = 1},
  // COMPUTE_PGM_RSRC2
  {"enable_private_segment",                         RSRC2 + 0,  1,  SCRATCH_SGPRS,          D(system_sgpr_private_segment_wavefront_offset)},
  {"enable_private_segment",                         RSRC2 + 0,  1,  ALL & ~SCRATCH_SGPRS,   D(enable_private_segment)},
  {"user_sgpr_count",                                RSRC2 + 1,  5,  BEFORE(GFX125),         D(user_sgpr_count), .role = ROLE_user_sgpr_count},
  {"user_sgpr_count",                                RSRC2 + 1,  6,  SINCE(GFX125),          D(user_sgpr_count), .role = ROLE_user_sgpr_count},
  {"enable_trap_handler",                            RSRC2 + 6,  1,  BEFORE(GFX120),         NO_DIRECTIVE},
  {"enable_dynamic_vgpr",                            RSRC2 + 6,  1,  GFX120,                 NO_DIRECTIVE},
  {"enable_sgpr_workgroup_id_x",                     RSRC2 + 7,  1,  ALL,                    D(system_sgpr_workgroup_id_x), .initial = 1},
  {"enable_sgpr_workgroup_id_y",                     RSRC2 + 8,  1,  ALL,                    D(system_sgpr_workgroup_id_y)},
  {"enable_sgpr_workgroup_id_z",                     RSRC2 + 9,  1,  ALL,                    D(system_sgpr_workgroup_id_z)},
  {"enable_sgpr_workgroup_info",                     RSRC2 + 10, 1,  ALL,                    D(system_sgpr_workgroup_info)},
  {"enable_vgpr_workitem_id",                        RSRC2 + 11, 2,  ALL,                    D(system_vgpr_workitem_id)},
  {"enable_exception_address_watch",                 RSRC2 + 13, 1,  ALL,                    NO_DIRECTIVE},
  {"enable_exception_memory",                        RSRC2 + 14, 1,  ALL,                    NO_DIRECTIVE},
  {"granulated_lds_size",                            RSRC2 + 15, 9,  ALL,                    NO_DIRECTIVE},
  {"enable_exception_ieee_754_fp_invalid_operation", RSRC2 + 24, 1,  ALL,                    D(exception_fp_ieee_invalid_op)},
  {"enable_exception_fp_denormal_source",            RSRC2 + 25, 1,  ALL,                    D(exception_fp_denorm_src)},
  {"enable_exception_ieee_754_fp_division_by_zero",  RSRC2 + 26, 1,  ALL,                    D(exception_fp_ieee_div_zero)},
  {"enable_exception_ieee_754_fp_overflow",          RSRC2 + 27, 1,  ALL,                    D(exception_fp_ieee_overflow)},
  {"enable_exception_ieee_754_fp_underflow",         RSRC2 + 28, 1,  ALL,                    D(exception_fp_ieee_underflow)},
  {"enable_exception_ieee_754_fp_inexact",           RSRC2 + 29, 1,  ALL,                    D(exception_fp_ieee_inexact)},
  {"enable_exception_int_divide_by_zero",            RSRC2 + 30, 1,  ALL,                    D(exception_int_div_zero)},
  // The properties of the kernel's code
  {"enable_sgpr_private_segment_buffer",             CODE + 0,   1,  SCRATCH_SGPRS,          D(user_sgpr_private_segment_buffer), .user_sgprs = 4},
  {"enable_sgpr_dispatch_ptr",                       CODE + 1,   1,  ALL,                    D(user_sgpr_dispatch_ptr), .user_sgprs = 2},
  {"enable_sgpr_queue_ptr",                          CODE + 2,   1,  ALL,                    D(user_sgpr_queue_ptr), .user_sgprs = 2},
  {"enable_sgpr_kernarg_segment_ptr",                CODE + 3,   1,  ALL,                    D(user_sgpr_kernarg_segment_ptr), .user_sgprs = 2},
  {"enable_sgpr_dispatch_id",                        CODE + 4,   1,  ALL,                    D(user_sgpr_dispatch_id), .user_sgprs = 2},
  {"enable_sgpr_flat_scratch_init",                  CODE + 5,   1,  SCRATCH_SGPRS,          D(user_sgpr_flat_scratch_init), .user_sgprs = 2},
  {"enable_sgpr_private_segment_size",               CODE + 6,   1,  ALL,                    D(user_sgpr_private_segment_size), .user_sgprs = 1},
  {"enable_wavefront_size32",                        CODE + 10,  1,  SINCE(GFX10),           D(wavefront_size32), .role = ROLE_wave32},
  {"uses_dynamic_stack",                             CODE + 11,  1,  ALL,                    D(uses_dynamic_stack)},
  {"kernarg_preload_spec_length",                    CODE + 16,  7,  CDNA2 | GFX125,         D(user_sgpr_kernarg_preload_length), .role = ROLE_preload_length, .user_sgprs = 1},
  {"kernarg_preload_spec_offset",                    CODE + 23,  9,  CDNA2 | GFX125,         D(user_sgpr_kernarg_preload_offset), .role = ROLE_preload_offset},
};

// clang-format on

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool is_among(const wf_gpu *gpu, const char *const *names) {
  while (*names && strncmp(gpu->name, *names, strlen(*names)) != 0) names++;
  return *names;
}

bool wf_gpu_has_xnack(const wf_gpu *gpu) { return is_among(gpu, with_xnack); }
bool wf_gpu_has_sramecc(const wf_gpu *gpu) { return is_among(gpu, with_sramecc); }
bool wf_gpu_has_disputed_features(const wf_gpu *gpu) { return is_among(gpu, with_disputed_features); }

void wf_kd_open_tables(kd_tables *out, const wf_kernel_target *target) {
  const wf_gpu *gpu = target->isa.gpu;
  unsigned version = wf_gpu_version(gpu, WF_MAJOR) << 8 | wf_gpu_version(gpu, WF_MINOR) << 4 |
                     wf_gpu_version(gpu, WF_STEPPING);
  *out = (kd_tables){*target, layouts, .has_xnack = wf_gpu_has_xnack(gpu)};
  out->reserves_xnack_mask = out->has_xnack && !target->features.xnack_off;
  if (is_among(gpu, with_sgpr_init_bug)) out->fixed_sgprs = SGPRS_WITH_INIT_BUG;
  for (size_t i = 0; i < COUNT(layouts) && layouts[i].first_version <= version; i++)
    out->layout = &layouts[i];
  out->has_architected_scratch = !(out->layout->bit & SCRATCH_SGPRS);
  for (const kd_row *row = rows; row < rows + COUNT(rows); row++) {
    if (!(row->layouts & out->layout->bit)) continue;
    out->rows[out->count++] = row;
    out->by_role[row->role] = (uint8_t)out->count;
  }
}

_Static_assert(COUNT(rows) <= WF_MAX_DESCRIPTOR_ITEMS,
               "a target may have more rows than kd_tables has room for");

const char *wf_kd_any_directive(size_t index) {
  for (const kd_row *row = rows; row < rows + COUNT(rows); row++)
    if (row->directive && !index--) return row->directive;
  return NULL;
}
