// Operands whose width depends on other fields.
#include "isa/gcn/unit.h"

static unsigned image_data(const wf_unit *unit, unsigned components) {
  if (!components) components = 1;
  if (FIELD(unit, d16) && FEATURE(unit, packed_d16)) components = (components + 1) / 2;
  return components + FIELD(unit, tfe);
}

unsigned wf_gcn_sized_width(const wf_unit *unit, const gcn_operand *operand) {
  static const uint8_t bit_counts[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  switch ((gcn_sizer)operand->sizer) {
  case SIZER_with_status: return operand->width + FIELD(unit, tfe);
  case SIZER_buffer_address: return FIELD(unit, addr64) ? 2 : FIELD(unit, offen) + FIELD(unit, idxen);
  case SIZER_image_data: return image_data(unit, bit_counts[FIELD(unit, dmask)]);
  case SIZER_gather_data: return image_data(unit, 4);
  case SIZER_any_address: return (unsigned)__builtin_ctz(operand->initial);
  case SIZER_either_wave:
    return code_of(unit, operand) % 2 && code_of(unit, operand) <= CODE_LAST_TTMP ? 1 : 2;
  case SIZER_matrix_format: {
    // The width is given for elements of eight bits; formats 2 and 3 have six, and format 4 has four.
    uint32_t format = field_of(unit, operand->by);
    return operand->width * (format == 2 || format == 3 ? 6U : format == 4 ? 4U : 8U) / 8;
  }
  default: return operand->width;
  }
}

static unsigned address_dwords(const wf_unit *unit, uint32_t dim, bool a16, bool packed_gradients) {
  // For each dim: 1D, 2D, 3D, CUBE, 1D_ARRAY, 2D_ARRAY, 2D_MSAA, 2D_MSAA_ARRAY.
  static const uint8_t coordinates[] = {1, 2, 3, 3, 2, 3, 3, 4}, axes[] = {1, 2, 3, 2, 1, 2, 2, 2};

  unsigned position = (TRAIT(unit, coordinates) ? coordinates[dim] : 0U) + TRAIT(unit, level);
  unsigned gradient = packed_gradients ? (axes[dim] + 1U) / 2 : axes[dim];
  return TRAIT(unit, extra) + (a16 ? (position + 1) / 2 : position) +
         (TRAIT(unit, gradients) ? 2 * gradient : 0);
}

// Multisample images have neither samplers nor mipmaps, so a volume takes the most with either.
unsigned wf_gcn_longest_address(const wf_unit *unit) {
  return TRAIT(unit, sampler) ? address_dwords(unit, 2, false, false) : 4;
}

uint64_t wf_gcn_address_parts(const wf_unit *unit, const gcn_operand *operand) {
  bool a16 = FIELD(unit, a16), partial = FEATURE(unit, partial_addresses);
  unsigned ray = a16 ? TRAIT(unit, packed_ray) : TRAIT(unit, ray);
  unsigned total = ray ? 0 : address_dwords(unit, FIELD(unit, dim), a16, TRAIT(unit, packed_gradients));
  uint64_t parts = 0;
  for (unsigned rest = ray; rest; rest /= 10) {
    parts = parts << 4 | rest % 10;
    total += rest % 10;
  }
  if (ray && partial && operand->count > 1) return parts;
  size_t count = operand->count == 1 || (partial && total > operand->count) ? operand->count : total,
         singles = count ? count - 1 : 0;
  uint64_t ones = UINT64_MAX / 15 & ~(UINT64_MAX << 4 * singles);
  return ones | (uint64_t)(total - singles) << 4 * singles;
}
