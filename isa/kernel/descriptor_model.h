// The tables of the kernel descriptor, and the steps from a block of directives to its bytes.
#ifndef WF_DESCRIPTOR_MODEL_H
#define WF_DESCRIPTOR_MODEL_H

#include "isa/kernel/descriptor.h"
#include "isa/text/lexer.h"

// ---- descriptor_tables.c ----

// The GPUs of one layout have the same fields and directives.
typedef struct {
  unsigned first_version;        // major << 8 | minor << 4 | stepping
  unsigned bit;                  // in the `layouts` of a row
  unsigned vgpr_granule;         // in wave64; wave32 doubles it
  unsigned addressable_sgprs;    // 0 where every wave gets them all, and the descriptor has no count
  unsigned flat_scratch_sgprs;   // how many follow the kernel's own if it has flat scratch, vcc included
  bool limit_counts_extra_sgprs; // those too must be addressable
  unsigned most_user_sgprs;      // that the hardware sets up, though the field can count further
} kd_layout;

// The rows that are more than a number in a field.
typedef enum {
  ROLE_plain,
  ROLE_kernarg_size,
  ROLE_vgprs,
  ROLE_sgprs,
  ROLE_accum_offset,
  ROLE_reserve_vcc,
  ROLE_reserve_flat_scratch,
  ROLE_reserve_xnack_mask,
  ROLE_user_sgpr_count,
  ROLE_preload_length,
  ROLE_preload_offset,
  ROLE_wave32,
  ROLE_wgp_mode,
  ROLE_tg_split,
  ROLE_shared_vgprs,
  ROLE_prefetch_size,
  ROLE_COUNT
} kd_role;

typedef struct {
  const char *field; // NULL for a directive that only helps to decide another's field
  unsigned first_bit, width;
  unsigned layouts;
  kd_role role;
  unsigned initial;
  unsigned user_sgprs;   // that the kernel gets if the bit is set
  const char *directive; // NULL for a field that has none
} kd_row;

#define KD_RESERVED "reserved_"
#define KD_OUT_OF_RANGE WF_REASON(out_of_range, "this value is out of range for ")
#define KD_SGPR_GRANULE 8
#define KD_ACCUM_GRANULE 4

// A target's part of the tables.
typedef struct {
  wf_kernel_target target;
  const kd_layout *layout;
  bool has_xnack, reserves_xnack_mask;
  bool has_architected_scratch; // the hardware sets up flat_scratch for every wave
  unsigned fixed_sgprs;         // that every kernel must ask for, or 0
  const kd_row *rows[WF_MAX_DESCRIPTOR_ITEMS];
  size_t count;
  uint8_t by_role[ROLE_COUNT]; // 1 more than the index in `rows`, or 0
} kd_tables;

void wf_kd_open_tables(kd_tables *out, const wf_kernel_target *target);

// The name of directive `index` of any GPU; NULL past the last. A name may come twice.
const char *wf_kd_any_directive(size_t index);

static inline uint64_t kd_largest(unsigned width) { return UINT64_MAX >> (64 - width); }

static inline const kd_row *kd_row_with(const kd_tables *tables, kd_role role) {
  return tables->by_role[role] ? tables->rows[tables->by_role[role] - 1] : NULL;
}

// ---- descriptor.c ----

// The directives of one block, by the index of their rows.
typedef struct {
  uint64_t values[WF_MAX_DESCRIPTOR_ITEMS];
  bool is_given[WF_MAX_DESCRIPTOR_ITEMS];
} kd_settings;

wf_directive wf_kd_directive(const kd_tables *tables, const kd_row *row);

// How many SGPRs follow a kernel's own: vcc, and after it xnack_mask and flat_scratch.
unsigned wf_kd_extra_sgprs(const kd_tables *tables, bool vcc, bool flat_scratch, bool xnack_mask);

// Writes the bytes. Returns no reason, or why the settings do not go together, with the directive to blame in
// `culprit`.
wf_reason wf_kd_encode(const kd_tables *tables, const kd_settings *settings, uint8_t out[WF_DESCRIPTOR_SIZE],
                       const char **culprit);

// Finds the settings that come nearest to the bytes.
void wf_kd_decode(const kd_tables *tables, const uint8_t bytes[WF_DESCRIPTOR_SIZE], kd_settings *out);

// ---- descriptor_text.c: each returns false after recording a fault in the lexer ----

// A block that is read line by line.
typedef struct {
  kd_tables tables;
  kd_settings settings;
  bool has_directives, has_fields;
  bool is_provisional; // a value is not final yet, so nothing is checked
  bool has_field[WF_MAX_DESCRIPTOR_ITEMS];
  uint8_t bytes[WF_DESCRIPTOR_SIZE];
} kd_block;

void wf_kd_begin(kd_block *block, const wf_kernel_target *target);

// Reads one line. The scope's `find` may set `is_provisional`.
bool wf_kd_read_line(kd_block *block, wf_lexer *lexer);

// Leaves the descriptor in `bytes`.
bool wf_kd_end(kd_block *block, wf_lexer *lexer);

// ---- resource_functions.c ----

// The functions in which LLVM's compiler states what a kernel needs, such as totalnumvgprs(agprs, vgprs).
wf_functions wf_kd_functions(const kd_tables *tables);

#endif
