// Between the directives of a kernel descriptor and its bytes.
#include <stdio.h>

#include "isa/kernel/descriptor_model.h"
#include "isa/source/predefined.h"

#define WORD_BITS 32
#define VCC_SGPRS 2
#define XNACK_MASK_SGPRS 4 // vcc included
#define KERNARG_WORD 4

// The last mention of a feature decides.
static void read_feature(const char *list, const char *on, const char *off, bool *is_on) {
  for (const char *at = list ? list : ""; *at; at++) {
    if (!strncmp(at, on, strlen(on))) *is_on = true;
    if (!strncmp(at, off, strlen(off))) *is_on = false;
  }
}

wf_kernel_features wf_kernel_features_in(const char *cpu, const char *features) {
  wf_kernel_features found = {0};
  read_feature(cpu, "xnack-", "xnack+", &found.xnack_off);
  read_feature(features, "-xnack", "+xnack", &found.xnack_off);
  read_feature(features, "+cumode", "-cumode", &found.cumode);
  read_feature(features, "+tgsplit", "-tgsplit", &found.tgsplit);
  return found;
}

// ---- Fields ----

// No field crosses a boundary of 64 bits.
static uint64_t get_bits(const uint8_t *bytes, unsigned first_bit, unsigned width) {
  uint64_t word = 0;
  for (unsigned i = 0; i < 8; i++) word |= (uint64_t)bytes[first_bit / 64 * 8 + i] << 8 * i;
  return word >> first_bit % 64 & kd_largest(width);
}

static void set_bits(uint8_t *bytes, unsigned first_bit, unsigned width, uint64_t value) {
  uint64_t change = ((get_bits(bytes, first_bit, width) ^ value) & kd_largest(width)) << first_bit % 64;
  for (unsigned i = 0; i < 8; i++) bytes[first_bit / 64 * 8 + i] ^= (uint8_t)(change >> 8 * i);
}

uint64_t wf_descriptor_get(const uint8_t bytes[WF_DESCRIPTOR_SIZE], const wf_descriptor_field *field) {
  return get_bits(bytes, field->first_bit, field->width);
}

void wf_descriptor_set(uint8_t bytes[WF_DESCRIPTOR_SIZE], const wf_descriptor_field *field, uint64_t value) {
  set_bits(bytes, field->first_bit, field->width, value);
}

// A reserved field ends with its word.
static size_t add_reserved(wf_descriptor_field *fields, size_t count, unsigned from, unsigned to) {
  for (unsigned end = 0; from < to; from = end) {
    end = (from / WORD_BITS + 1) * WORD_BITS < to ? (from / WORD_BITS + 1) * WORD_BITS : to;
    fields[count] = (wf_descriptor_field){.first_bit = from, .width = end - from};
    (void)snprintf(fields[count++].name, sizeof fields->name, KD_RESERVED "%u", from);
  }
  return count;
}

size_t wf_descriptor_fields(const wf_kernel_target *target,
                            wf_descriptor_field out[WF_MAX_DESCRIPTOR_ITEMS]) {
  kd_tables tables;
  wf_kd_open_tables(&tables, target);
  size_t count = 0;
  unsigned next_bit = 0;
  for (size_t i = 0; i < tables.count; i++) {
    const kd_row *row = tables.rows[i];
    if (!row->field) continue;
    count = add_reserved(out, count, next_bit, row->first_bit);
    bool is_unused = row->role == ROLE_sgprs && !tables.layout->addressable_sgprs;
    out[count] = (wf_descriptor_field){"", row->first_bit, row->width, is_unused ? NULL : row->directive};
    strncat(out[count++].name, row->field, sizeof out->name - 1);
    next_bit = row->first_bit + row->width;
  }
  return add_reserved(out, count, next_bit, 8 * WF_DESCRIPTOR_SIZE);
}

// ---- Directives ----

static unsigned vgpr_granule(const kd_tables *tables, bool wave32) {
  return tables->layout->vgpr_granule << wave32;
}

unsigned wf_kd_extra_sgprs(const kd_tables *tables, bool vcc, bool flat_scratch, bool xnack_mask) {
  if (tables->layout->addressable_sgprs && (flat_scratch || tables->has_architected_scratch))
    return tables->layout->flat_scratch_sgprs;
  if (tables->layout->addressable_sgprs && xnack_mask && kd_row_with(tables, ROLE_reserve_xnack_mask))
    return XNACK_MASK_SGPRS;
  return vcc ? VCC_SGPRS : 0;
}

// The largest .amdhsa_next_free_sgpr that leaves room for the extra ones.
static uint64_t most_sgprs(const kd_tables *tables, unsigned extra) {
  const kd_layout *layout = tables->layout;
  if (tables->fixed_sgprs) return tables->fixed_sgprs - extra;
  return layout->addressable_sgprs
             ? layout->addressable_sgprs - (layout->limit_counts_extra_sgprs ? extra : 0)
             : INT64_MAX;
}

wf_directive wf_kd_directive(const kd_tables *tables, const kd_row *row) {
  const wf_kernel_target *target = &tables->target;
  wf_directive it = {row->directive, 0, kd_largest(row->width), 1, .initial = row->initial};
  switch (row->role) {
  case ROLE_vgprs:
    it.granule = vgpr_granule(tables, !target->isa.wave64);
    it.most = (it.most + 1) * it.granule, it.is_required = true;
    break;
  case ROLE_sgprs:
    it.granule = KD_SGPR_GRANULE;
    it.most = most_sgprs(tables, wf_kd_extra_sgprs(tables, true, true, false)), it.is_required = true;
    break;
  case ROLE_accum_offset:
    it.least = it.granule = KD_ACCUM_GRANULE;
    it.most = (it.most + 1) * it.granule, it.is_required = true;
    break;
  case ROLE_reserve_xnack_mask:
    it.least = it.most = it.initial = tables->reserves_xnack_mask;
    it.is_idle = !tables->has_xnack && wf_gpu_version(target->isa.gpu, WF_MAJOR) > 10;
    break;
  case ROLE_user_sgpr_count: // LLVM 22 takes any count that fits, and its guide says that the rest are not
                             // set up
    if (wf_target_llvm(&target->isa) > WF_OLDEST_LLVM) it.most = tables->layout->most_user_sgprs;
    break;
  case ROLE_preload_length: it.most = tables->layout->most_user_sgprs; break;
  case ROLE_wave32: it.initial = !target->isa.wave64; break;
  case ROLE_wgp_mode: it.initial = !target->features.cumode; break;
  case ROLE_tg_split: it.initial = target->features.tgsplit; break;
  default: break;
  }
  return it;
}

size_t wf_descriptor_directives(const wf_kernel_target *target, wf_directive out[WF_MAX_DESCRIPTOR_ITEMS]) {
  kd_tables tables;
  wf_kd_open_tables(&tables, target);
  size_t count = 0;
  for (size_t i = 0; i < tables.count; i++)
    if (tables.rows[i]->directive) out[count++] = wf_kd_directive(&tables, tables.rows[i]);
  return count;
}

size_t wf_directive_boundaries(const wf_directive *directive, uint64_t out[WF_MAX_BOUNDARIES]) {
  uint64_t least = directive->least, most = directive->most, granule = directive->granule;
  const uint64_t edges[] = {least - !!least, least, least + granule, most > granule ? most - granule : least,
                            most};
  size_t count = 0;
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
    for (uint64_t value = edges[i]; value <= edges[i] + 1 && value <= most + 1; value++)
      if (!count || value > out[count - 1]) out[count++] = value;
  return count;
}

// ---- From directives to bytes ----

static uint64_t value_at(const kd_tables *tables, const kd_settings *settings, size_t index) {
  return settings->is_given[index] ? settings->values[index]
                                   : wf_kd_directive(tables, tables->rows[index]).initial;
}

static uint64_t value_of(const kd_tables *tables, const kd_settings *settings, kd_role role,
                         uint64_t if_absent) {
  return tables->by_role[role] ? value_at(tables, settings, tables->by_role[role] - 1U) : if_absent;
}

static bool is_given(const kd_tables *tables, const kd_settings *settings, kd_role role) {
  return tables->by_role[role] && settings->is_given[tables->by_role[role] - 1];
}

static unsigned extra_sgprs_of(const kd_tables *tables, const kd_settings *settings) {
  return wf_kd_extra_sgprs(tables, value_of(tables, settings, ROLE_reserve_vcc, 1),
                           value_of(tables, settings, ROLE_reserve_flat_scratch, 1),
                           tables->reserves_xnack_mask);
}

// A field that counts registers holds one less than the number of granules, of which there is at least one.
static uint64_t granulated(uint64_t count, uint64_t granule) { return count ? (count - 1) / granule : 0; }

// What follows from several directives together.
typedef struct {
  uint64_t implied_user_sgprs, user_sgprs, sgprs, vgpr_blocks;
  unsigned extra_sgprs;
} totals;

static totals add_up(const kd_tables *tables, const kd_settings *settings) {
  totals sum = {.sgprs = value_of(tables, settings, ROLE_sgprs, 0),
                .extra_sgprs = extra_sgprs_of(tables, settings)};
  for (size_t i = 0; i < tables->count; i++)
    if (settings->is_given[i]) sum.implied_user_sgprs += settings->values[i] * tables->rows[i]->user_sgprs;
  sum.user_sgprs = is_given(tables, settings, ROLE_user_sgpr_count)
                       ? value_of(tables, settings, ROLE_user_sgpr_count, 0)
                       : sum.implied_user_sgprs;
  // Preloaded arguments take their SGPRs even if the code never names them.
  if (value_of(tables, settings, ROLE_preload_length, 0) && sum.sgprs < sum.user_sgprs)
    sum.sgprs = sum.user_sgprs;
  sum.vgpr_blocks = granulated(value_of(tables, settings, ROLE_vgprs, 0),
                               vgpr_granule(tables, value_of(tables, settings, ROLE_wave32, 0)));
  return sum;
}

static wf_reason check_row(const kd_tables *tables, const kd_settings *settings, size_t index,
                           const totals *sum) {
  const kd_row *row = tables->rows[index];
  wf_directive directive = wf_kd_directive(tables, row);
  uint64_t value = value_at(tables, settings, index), vgprs = value_of(tables, settings, ROLE_vgprs, 0);
  if (directive.is_required && !settings->is_given[index])
    return WF_REASON(missing_directive, "the descriptor needs ");
  switch (row->role) {
  case ROLE_vgprs: return sum->vgpr_blocks > kd_largest(row->width) ? KD_OUT_OF_RANGE : WF_NO_REASON;
  case ROLE_sgprs: return sum->sgprs > most_sgprs(tables, sum->extra_sgprs) ? KD_OUT_OF_RANGE : WF_NO_REASON;
  case ROLE_accum_offset:
    if (value % KD_ACCUM_GRANULE) return WF_REASON(accum_granule, "a multiple of 4 is needed for ");
    if (granulated(value, KD_ACCUM_GRANULE) > granulated(vgprs, KD_ACCUM_GRANULE))
      return WF_REASON(accum_beyond_vgprs, "the kernel has too few VGPRs for its ");
    break;
  case ROLE_user_sgpr_count:
    if (sum->implied_user_sgprs > directive.most)
      return WF_REASON(too_many_user_sgprs, "more user SGPRs are enabled than the GPU allows for ");
    if (sum->user_sgprs < sum->implied_user_sgprs)
      return WF_REASON(too_few_user_sgprs, "more user SGPRs are enabled than are counted in ");
    break;
  case ROLE_preload_length: {
    uint64_t size = value_of(tables, settings, ROLE_kernarg_size, 0);
    if (value && size && KERNARG_WORD * (value + value_of(tables, settings, ROLE_preload_offset, 0)) > size)
      return WF_REASON(preload_beyond_arguments, "the kernel has too few bytes of arguments for its ");
    break;
  }
  case ROLE_shared_vgprs:
    // LLVM takes a count where wave32 is only the default, so source that relies on that exists.
    if (value && is_given(tables, settings, ROLE_wave32) && value_of(tables, settings, ROLE_wave32, 0))
      return WF_REASON(shared_vgprs_in_wave32, "only a wave64 kernel can have ");
    if (2 * value + sum->vgpr_blocks > kd_largest(kd_row_with(tables, ROLE_vgprs)->width))
      return WF_REASON(too_many_shared_vgprs, "the kernel's own VGPRs leave no room for its ");
    break;
  default: break;
  }
  return value < directive.least || value > directive.most ? KD_OUT_OF_RANGE : WF_NO_REASON;
}

static uint64_t field_value(const kd_tables *tables, const kd_settings *settings, size_t index,
                            const totals *sum) {
  switch (tables->rows[index]->role) {
  case ROLE_vgprs: return sum->vgpr_blocks;
  case ROLE_sgprs:
    if (!tables->layout->addressable_sgprs) return 0;
    return granulated(tables->fixed_sgprs ? tables->fixed_sgprs : sum->sgprs + sum->extra_sgprs,
                      KD_SGPR_GRANULE);
  case ROLE_accum_offset: return granulated(settings->values[index], KD_ACCUM_GRANULE);
  case ROLE_user_sgpr_count: return sum->user_sgprs;
  default: return value_at(tables, settings, index);
  }
}

wf_reason wf_kd_encode(const kd_tables *tables, const kd_settings *settings, uint8_t out[WF_DESCRIPTOR_SIZE],
                       const char **culprit) {
  const totals sum = add_up(tables, settings);
  wf_reason why = WF_NO_REASON;
  memset(out, 0, WF_DESCRIPTOR_SIZE);
  for (size_t i = 0; i < tables->count; i++) {
    const kd_row *row = tables->rows[i];
    if (!row->directive) continue;
    if (row->field) set_bits(out, row->first_bit, row->width, field_value(tables, settings, i, &sum));
    if (!why.code) why = check_row(tables, settings, i, &sum), *culprit = row->directive;
  }
  return why;
}

// ---- From bytes to directives ----

static void give(const kd_tables *tables, kd_settings *settings, kd_role role, uint64_t value) {
  if (!tables->by_role[role]) return;
  settings->values[tables->by_role[role] - 1] = value;
  settings->is_given[tables->by_role[role] - 1] = true;
}

static uint64_t bits_of(const kd_tables *tables, const uint8_t *bytes, kd_role role) {
  const kd_row *row = kd_row_with(tables, role);
  return row ? get_bits(bytes, row->first_bit, row->width) : 0;
}

// The field does not say how many of the SGPRs are extra ones. With all of them reserved, the count is the
// same whatever the target says of xnack, so they are given up only where the count cannot be reached
// otherwise.
static void choose_sgprs(const kd_tables *tables, uint64_t blocks, kd_settings *settings) {
  for (unsigned dropped = 0; dropped <= 2; dropped++) {
    kd_settings trial = *settings;
    give(tables, &trial, ROLE_reserve_flat_scratch, dropped < 1);
    give(tables, &trial, ROLE_reserve_vcc, dropped < 2);
    unsigned extra = extra_sgprs_of(tables, &trial);
    uint64_t count = (blocks + 1) * KD_SGPR_GRANULE - extra, most = most_sgprs(tables, extra);
    give(tables, &trial, ROLE_sgprs, !tables->layout->addressable_sgprs ? 0 : count < most ? count : most);
    const totals sum = add_up(tables, &trial);
    bool fits = field_value(tables, &trial, tables->by_role[ROLE_sgprs] - 1U, &sum) == blocks;
    if (fits || !dropped) *settings = trial;
    if (fits) return;
  }
}

// .amdhsa_reserve_xnack_mask is never given, since it can only repeat what the target says.
void wf_kd_decode(const kd_tables *tables, const uint8_t bytes[WF_DESCRIPTOR_SIZE], kd_settings *out) {
  *out = (kd_settings){0};
  for (size_t i = 0; i < tables->count; i++) {
    const kd_row *row = tables->rows[i];
    out->is_given[i] = row->field && row->directive;
    if (out->is_given[i]) out->values[i] = get_bits(bytes, row->first_bit, row->width);
  }
  bool wave32 = bits_of(tables, bytes, ROLE_wave32);
  give(tables, out, ROLE_vgprs, (bits_of(tables, bytes, ROLE_vgprs) + 1) * vgpr_granule(tables, wave32));
  give(tables, out, ROLE_accum_offset, (bits_of(tables, bytes, ROLE_accum_offset) + 1) * KD_ACCUM_GRANULE);
  choose_sgprs(tables, bits_of(tables, bytes, ROLE_sgprs), out);
}
