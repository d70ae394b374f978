// From what the probes show of each operand to the types and classes of operands.tbl.
#include <fnmatch.h>

#include "oracles/learn/survey.h"

// What the known GPU's instructions of one format have in one slot.
typedef struct {
  unsigned takes; // the most common value
  bool has_modifiers;
} usual_slot;

// The usual operands of known instructions of this format. A flag can change the class of a slot, so those
// with the same flags count first.
static usual_slot usual_operands(const wf_survey *known, const wf_observed *observed, size_t index) {
  size_t counts[WF_TAKES_ANY + 1] = {0};
  usual_slot out = {0};
  for (const wf_observed *each = known->found; each < known->found + known->count; each++) {
    const wf_observed_slot *slot = &each->slots[index];
    if (strcmp(each->format, observed->format) != 0 || !slot->word || !each->assembles) continue;
    counts[slot->takes] += *observed->flags && each->flags == observed->flags ? known->count : 1;
    if (counts[slot->takes] > counts[out.takes]) out.takes = slot->takes;
    out.has_modifiers |= slot->has_modifiers && slot->constants == WF_CONSTANTS_32;
  }
  return out;
}

static bool names(const wf_observed *observed, const char *pattern) {
  return !fnmatch(pattern, observed->mnemonic, FNM_EXTMATCH);
}

// No constant can show the type of a destination, but a mnemonic names it before the types of the sources.
static const char *destination_type(const wf_observed *observed) {
  static const char *const floats[] = {"f16", "bf16", "f32", "f64"};
  const char *type = NULL;
  for (wf_span rest = wf_span_of(observed->mnemonic); rest.size && !type;) {
    const char *part = wf_intern(wf_span_cut(&rest, '_'));
    if (!fnmatch("@([biuf]|bf|fp)+([0-9])", part, FNM_EXTMATCH)) type = part;
  }
  for (size_t i = 0; type && i < WF_COUNT(floats) && *observed->mnemonic == 'v'; i++) {
    if (strcmp(type, floats[i]) != 0 || observed->slots->width != (strcmp(type, "f64") ? 1 : 2)) continue;
    if (i > 1 || observed->slots->is_half || !names(observed, "*_pk*")) return type;
    return i ? "v2bf16" : "v2f16";
  }
  bool is_halfword = type && strstr(type, "16") && *observed->mnemonic == 'v' &&
                     observed->slots->width == 1 && !names(observed, "*_pk*");
  return observed->slots->is_half || is_halfword ? "b16" : NULL;
}

// NULL where the operand is no more than so many bits.
static const char *source_type(const wf_observed_slot *slot) {
  switch (slot->constants) {
  case WF_CONSTANTS_I16: return "b16";
  case WF_CONSTANTS_F16: return "f16";
  case WF_CONSTANTS_BF16: return "bf16";
  case WF_CONSTANTS_V2F16: return "v2f16";
  case WF_CONSTANTS_V2BF16: return "v2bf16";
  case WF_CONSTANTS_64: return slot->has_modifiers ? "f64" : "b64";
  case WF_CONSTANTS_32: return slot->has_modifiers ? "f32" : slot->width == 2 ? "b32" : NULL;
  case WF_CONSTANTS_UNKNOWN: return slot->is_half ? "b16" : slot->has_modifiers ? "f32" : NULL;
  }
  return NULL;
}

static void put_type(wf_buffer *out, const wf_observed *observed, size_t index, bool has_true16,
                     usual_slot usual) {
  const wf_observed_slot *slot = &observed->slots[index];
  const char *type = index ? source_type(slot) : destination_type(observed);
  if (!type) {
    bool has_name = slot->width == 3 || !(slot->width & (slot->width - 1));
    wf_buffer_printf(out, has_name ? "b%u" : "b32x%u", has_name ? 32 * slot->width : slot->width);
    return;
  }
  wf_buffer_text(out, type);
  bool is_halfword = *type != 'v' && strstr(type, "16"), is_float = strchr(type, 'f');
  if (slot->width != (strstr(type, "64") ? 2 : 1) || (is_halfword && has_true16 && !slot->is_half))
    wf_buffer_printf(out, "x%u", slot->width);
  if (index && usual.has_modifiers && is_float != slot->has_modifiers)
    wf_buffer_text(out, is_float ? "-" : "+");
}

static const char *class_name(const wf_observed_slot *slot, bool is_destination) {
  bool is_constant = slot->takes & WF_TAKES_INLINE, is_scalar = slot->takes & WF_TAKES_SGPR;
  if (slot->takes & WF_TAKES_VGPR) {
    if (is_scalar) return slot->takes & WF_TAKES_LDS ? "vsrc" : "rev";
    if (slot->takes & WF_TAKES_AGPR) return is_constant ? "accum" : "any_gpr";
    return is_constant ? "vconst" : slot->takes & WF_TAKES_LDS ? "vreg" : "vgpr";
  }
  if (slot->takes & WF_TAKES_AGPR) return "agpr";
  if (!is_scalar) return "barrier";
  if (slot->takes & WF_TAKES_EXEC) return is_constant ? "ssrc" : is_destination ? "sdst" : "sreg";
  return is_destination ? "sdata_m0" : "sgpr";
}

const char *wf_draft_signature(const wf_observed *observed, const wf_survey *known) {
  size_t count = WF_SLOTS;
  while (count > 1 && !observed->slots[count - 1].word) count--;
  wf_buffer text = {0};
  for (size_t i = 0; i < count; i++) {
    const wf_observed_slot *slot = &observed->slots[i];
    wf_buffer_printf(&text, "%s%s", i ? "," : "", slot->word ? "" : "-");
    if (!slot->word) continue;
    usual_slot usual = usual_operands(known, observed, i);
    put_type(&text, observed, i, known->in_true16, usual);
    unsigned possible = slot->width > 2 ? WF_TAKES_ANY & ~WF_TAKES_EXEC : WF_TAKES_ANY;
    if (slot->width > 1) possible &= ~(unsigned)WF_TAKES_LDS;
    if (slot->takes & WF_TAKES_VGPR) possible &= ~(unsigned)WF_TAKES_AGPR; // the format decides on AGPRs
    if (observed->assembles && (slot->takes ^ usual.takes) & possible)
      wf_buffer_printf(&text, ":%s", class_name(slot, !i));
  }
  const char *signature = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return signature;
}
