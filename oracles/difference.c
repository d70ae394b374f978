#include "oracles/difference.h"

#include <inttypes.h>

static bool get_bit(const uint8_t *bytes, size_t bit) { return bytes[bit / 8] >> bit % 8 & 1; }

// "bit 14" or "bits 40:32, 3".
static void put_bits(wf_buffer *out, const uint8_t mask[WF_MAX_BYTES]) {
  size_t count = 0, end = (size_t)8 * WF_MAX_BYTES;
  for (size_t bit = 0; bit < end; bit++) count += get_bit(mask, bit);
  const char *before = count == 1 ? "bit " : "bits ";
  while (end--) {
    if (!get_bit(mask, end)) continue;
    size_t high = end;
    while (end && get_bit(mask, end - 1)) end--;
    wf_buffer_printf(out, "%s%zu", before, high);
    if (end < high) wf_buffer_printf(out, ":%zu", end);
    before = ", ";
  }
}

static bool describe_fields(const wf_unit *right, const wf_unit *given, wf_buffer *names,
                            wf_buffer *details) {
  uint8_t a[WF_MAX_BYTES] = {0}, b[WF_MAX_BYTES] = {0};
  (void)wf_encode_canonical(right, a);
  (void)wf_encode_canonical(given, b);
  bool only_defaults = true;
  for (size_t i = 0; i < wf_field_count(right) && i < wf_field_count(given); i++) {
    wf_field wanted, got;
    wf_field_get(right, i, &wanted);
    wf_field_get(given, i, &got);
    uint8_t changed[WF_MAX_BYTES], any = 0;
    for (size_t k = 0; k < WF_MAX_BYTES; k++) any |= changed[k] = (a[k] ^ b[k]) & wanted.bits[k];
    if (!any) continue;
    bool is_default = wanted.optional && !((wanted.value ^ got.value) & (got.value ^ wanted.initial));
    only_defaults &= is_default;
    wf_buffer_printf(details, "%s%s (", names->size ? "; " : "", wanted.name);
    wf_buffer_printf(names, "%s%s", names->size ? ", " : "", wanted.name);
    put_bits(details, is_default ? changed : wanted.bits);
    if (is_default)
      wf_buffer_text(details, ") is left out");
    else
      wf_buffer_printf(details, ") is %#" PRIx64 " instead of %#" PRIx64, got.value, wanted.value);
  }
  return only_defaults && names->size;
}

bool wf_describe_difference(const wf_unit *right, const wf_unit *given, wf_buffer *names,
                            wf_buffer *details) {
  if (strcmp(wf_mnemonic(right), wf_mnemonic(given)) != 0) {
    wf_buffer_printf(names, "opcode of %s", wf_mnemonic(right));
    wf_buffer_printf(details, "it becomes %s", wf_mnemonic(given));
    return false;
  }
  if (strcmp(wf_form(right), wf_form(given)) != 0 || strcmp(wf_format(right), wf_format(given)) != 0) {
    wf_buffer_text(names, "form");
    wf_buffer_printf(details, "the %s %s form becomes %s %s", wf_format(right), wf_form(right),
                     wf_format(given), wf_form(given));
    return false;
  }
  bool only_defaults = describe_fields(right, given, names, details);
  if (names->size) return only_defaults;
  uint8_t a[WF_MAX_BYTES] = {0}, b[WF_MAX_BYTES] = {0};
  (void)wf_encode(right, a);
  (void)wf_encode(given, b);
  for (size_t k = 0; k < WF_MAX_BYTES; k++) a[k] ^= b[k];
  wf_buffer_text(names, "bits outside the operands");
  wf_buffer_text(details, "it differs outside the operands, in ");
  put_bits(details, a);
  return false;
}
