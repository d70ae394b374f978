#include "oracles/cases/state.h"

#include <stdlib.h>

#include "isa/kernel/descriptor.h"
#include "isa/source/source.h"
#include "oracles/base/names.h"

static wf_state state_of_unit(const wf_unit *unit, wf_defect defect) {
  static const char *const kinds[] = {
      [WF_DEFECT_NONE] = "valid",     [WF_DEFECT_CUT] = "truncated",     [WF_DEFECT_FIELD] = "undefined",
      [WF_DEFECT_TUPLE] = "overlong", [WF_DEFECT_OPCODE] = "unassigned", [WF_DEFECT_FORMAT] = "unknown"};
  if (!defect && wf_rule(unit)) return (wf_state){defect, "illegal", wf_rule(unit), wf_culprit(unit)};
  bool has_culprit = defect == WF_DEFECT_FIELD || defect == WF_DEFECT_TUPLE;
  return (wf_state){defect, kinds[defect], "", has_culprit ? wf_culprit(unit) : ""};
}

static wf_state refusal(const char *reason) { return (wf_state){WF_DEFECT_FORMAT, "refused", reason, ""}; }

static wf_state state_of_kernel(const wf_case *one) {
  const wf_kernel_features features = wf_kernel_features_in(one->machine->cpu, one->machine->features);
  wf_source_error fault;
  uint8_t *code = NULL;
  if (one->verb == WF_FILE &&
      !wf_assemble_source(&one->machine->target, one->input.data, one->input.size,
                          &(wf_source_options){WF_MOST_KERNEL_CODE, .features = &features}, &code,
                          &(size_t){0}, &fault))
    return (wf_state){WF_DEFECT_FORMAT, "refused", fault.error.code,
                      wf_intern(wf_span_of(fault.error.detail))};
  free(code);
  return (wf_state){WF_DEFECT_FORMAT, "valid", "", ""};
}

wf_state wf_state_of(const wf_case *one, wf_unit *nearest) {
  const wf_target *target = &one->machine->target;
  bool is_known = one->machine->known;
  if (wf_is_kernel_case(one)) return is_known ? state_of_kernel(one) : refusal("unknown_gpu");
  if (one->verb == WF_ENC)
    return wf_case_unit(one, nearest) <= WF_ILLEGAL ? state_of_unit(nearest, WF_DEFECT_NONE)
                                                    : refusal("fields");
  if (one->verb == WF_DIS)
    return state_of_unit(
        nearest, is_known ? wf_decode_nearest(target, wf_bytes_of(one->input), one->input.size, nearest)
                          : WF_DEFECT_FORMAT);
  if (!is_known) return refusal("unknown_gpu");
  wf_error error = {0};
  bool assembles = wf_parse(target, one->input.data, one->input.size, NULL, nearest, &error) == WF_ASSEMBLED;
  return assembles || error.has_unit ? state_of_unit(nearest, WF_DEFECT_NONE) : refusal(error.code);
}

static bool has_opcode_of(const wf_unit *example, const uint8_t *mask, wf_span input) {
  uint8_t own_mask[WF_MAX_BYTES], bytes[WF_MAX_BYTES];
  wf_opcode_bits(example, own_mask);
  size_t size = wf_encode(example, bytes);
  for (size_t i = 0; i < size && i < input.size; i++)
    if (own_mask[i] != mask[i] || (bytes[i] ^ wf_bytes_of(input)[i]) & mask[i]) return false;
  return true;
}

const char *wf_opcode_of_undefined(const wf_case *one) {
  uint8_t mask[WF_MAX_BYTES] = {0};
  wf_unit nearest, example;
  if (one->verb != WF_DIS || wf_state_of(one, &nearest).defect != WF_DEFECT_OPCODE) return NULL;
  wf_opcode_bits(&nearest, mask);
  for (size_t i = 0; i < wf_example_count(&nearest.target); i++)
    if (wf_example(&nearest.target, i, &example) &&
        (!strcmp(wf_format(&example), wf_format(&nearest)) ||
         !strcmp(wf_encoding(&example), wf_encoding(&nearest))) &&
        has_opcode_of(&example, mask, one->input))
      return wf_mnemonic(&example);
  return NULL;
}

const char *wf_mode_name(const wf_machine *machine) {
  static const char *const names[2][2] = {{"wave32", "wave32+true16"}, {"wave64", "wave64+true16"}};
  return machine->known ? names[machine->target.wave64][machine->target.true16] : "-";
}
