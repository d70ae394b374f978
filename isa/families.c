// The properties of each family of GPUs.
#include "isa/family.h"

#define CODES(list) \
  { list, sizeof(list) / sizeof *(list) }

// 0-105 are SGPRs, 106-127 named scalar registers, 128-208 inline integers, 240-248 inline floats, 233, 249
// and 250 the extensions, 254 and 255 literals, and 256-511 VGPRs.
static const uint16_t gcn_classes[] = {4,   5,   106, 124, 125, 126, 129, 193,     233,
                                       235, 240, 249, 250, 253, 254, 255, 256 + 9, 256 + 136};
static const uint16_t gcn_edges[] = {101, 102, 104, 106, 107, 108, 112, 123, 124, 125, 126, 192, 193, 208,
                                     209, 230, 235, 239, 240, 247, 248, 251, 253, 254, 255, 383, 384};
static const uint16_t gcn_likely[] = {0, 2, 3, 106, 124, 126, 128, 193, 240, 249, 250, 255, 256, 511};

// 0-127 are GPRs, 128-191 and 256-319 the constant caches, 219-247 special values, 248-252 inline constants,
// 253 the literal, and 254 and 255 the results of the group before.
static const uint16_t r600_classes[] = {4,   5,   124, 129, 161, 219, 244, 248, 249,
                                        250, 251, 252, 253, 254, 255, 257, 289};
static const uint16_t r600_edges[] = {123, 124, 127, 128, 159, 160, 191, 192, 218, 219, 247,
                                      248, 252, 253, 254, 255, 256, 287, 288, 319, 320};
static const uint16_t r600_likely[] = {0, 2, 3, 128, 160, 248, 249, 253, 254, 255, 256, 511};

static const wf_family gcn = {.name = "GCN",
                              .has_field_syntax = true,
                              .has_llvm_mc = true,
                              .literal_code = 255,
                              .float_code = 248,
                              .class_codes = CODES(gcn_classes),
                              .edge_codes = CODES(gcn_edges),
                              .likely_codes = CODES(gcn_likely)};

static const wf_family r600 = {.name = "R600",
                               .has_programs = true,
                               .literal_code = 253,
                               .float_code = 249,
                               .class_codes = CODES(r600_classes),
                               .edge_codes = CODES(r600_edges),
                               .likely_codes = CODES(r600_likely)};

const wf_family *wf_family_of(const wf_gpu *gpu) { return wf_is_r600(gpu) ? &r600 : &gcn; }

size_t wf_lookahead(const wf_target *target) { return wf_is_r600(target->gpu) ? WF_MAX_BYTES : WF_GCN_BYTES; }
