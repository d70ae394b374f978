// The kernel descriptor: the 64 bytes that tell a GPU how to start a kernel.
//
// It has two views. Its *fields* are runs of bits, and together they hold any 64 bytes. Its *directives* are
// the lines of an .amdhsa_kernel block: they have defaults and limits, some count in granules, and they
// cannot say everything. Like the rest of the core, this allocates nothing and has no state.
#ifndef WF_DESCRIPTOR_H
#define WF_DESCRIPTOR_H

#include <string.h>

#include "isa/isa.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WF_DESCRIPTOR_SIZE 64
#define WF_DESCRIPTOR_ENTRY 16      // the offset of kernel_code_entry_byte_offset, which a linker fills in
#define WF_MAX_DESCRIPTOR_ITEMS 80  // of fields, and of directives
#define WF_MAX_DESCRIPTOR_TEXT 8192 // in either view, with the terminator

// The features that change a descriptor and no instruction. All false is LLVM's default.
typedef struct wf_kernel_features {
  bool xnack_off, cumode, tgsplit;
} wf_kernel_features;

// Reads them from a target id such as gfx90a:xnack- and from features in LLVM's spelling; each may be NULL.
wf_kernel_features wf_kernel_features_in(const char *cpu, const char *features);

// The features that a target id may set. For a few GPUs, releases of LLVM differ on which they have.
bool wf_gpu_has_xnack(const wf_gpu *gpu);
bool wf_gpu_has_sramecc(const wf_gpu *gpu);
bool wf_gpu_has_disputed_features(const wf_gpu *gpu);

// Any GPU but one of the R600 family. Its mode gives the default wave size.
typedef struct {
  wf_target isa;
  wf_kernel_features features;
} wf_kernel_target;

// ---- Fields ----

typedef struct {
  char name[48];             // as in LLVM's user guide, in small letters; or reserved_N, from bit N on
  unsigned first_bit, width; // bit 0 is the lowest of the first byte
  const char *directive;     // the one that decides it, or NULL if directives leave it 0
} wf_descriptor_field;

static inline bool wf_is_reserved_field(const char *name) {
  return !strncmp(name, "reserved_", strlen("reserved_"));
}

// Lists the fields in the order of their bits, and returns their number. Each bit is in one of them.
size_t wf_descriptor_fields(const wf_kernel_target *target, wf_descriptor_field out[WF_MAX_DESCRIPTOR_ITEMS]);

uint64_t wf_descriptor_get(const uint8_t bytes[WF_DESCRIPTOR_SIZE], const wf_descriptor_field *field);
void wf_descriptor_set(uint8_t bytes[WF_DESCRIPTOR_SIZE], const wf_descriptor_field *field, uint64_t value);

// Writes `kernarg_size=8 priority=0 ...` and a terminator, and returns the length. A reserved field is left
// out where it is 0.
size_t wf_descriptor_print_fields(const wf_kernel_target *target, const uint8_t bytes[WF_DESCRIPTOR_SIZE],
                                  char out[WF_MAX_DESCRIPTOR_TEXT]);

// ---- Directives ----

typedef struct {
  const char *name;     // .amdhsa_next_free_vgpr
  uint64_t least, most; // what it takes where the others are at their defaults; they can lower `most`
  uint64_t granule;     // the bytes change once in this many values
  uint64_t initial;     // its default
  bool is_required;     // and so has none
  bool is_idle;         // assemblers take it, but the user guide does not give it for this GPU
} wf_directive;

// Lists those of the target, in the order of printing, and returns their number.
size_t wf_descriptor_directives(const wf_kernel_target *target, wf_directive out[WF_MAX_DESCRIPTOR_ITEMS]);

// The values on either side of each limit and of the first and last granule, in rising order.
#define WF_MAX_BOUNDARIES 12
size_t wf_directive_boundaries(const wf_directive *directive, uint64_t out[WF_MAX_BOUNDARIES]);

// Writes a line for each directive and a terminator, and returns the length. A comment names each field that
// those lines do not give back. `is_exact` tells whether there is none; kernel_code_entry_byte_offset is the
// linker's, and does not count.
size_t wf_descriptor_print(const wf_kernel_target *target, const uint8_t bytes[WF_DESCRIPTOR_SIZE],
                           char out[WF_MAX_DESCRIPTOR_TEXT], bool *is_exact);

// ---- Reading either view ----

// Reads what stands between .amdhsa_kernel and .end_amdhsa_kernel: lines of directives, or fields in any
// order, where one that is left out is 0. The error has a code, and any directive that is to blame as its
// detail.
bool wf_descriptor_parse(const wf_kernel_target *target, const char *text, size_t length,
                         uint8_t out[WF_DESCRIPTOR_SIZE], wf_error *error);

#ifdef __cplusplus
}
#endif

#endif
