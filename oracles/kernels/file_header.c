#include "oracles/kernels/file_header.h"

#include <inttypes.h>
#include <sys/param.h>

#include "oracles/base/amdgpu_elf.h"

#define GENERIC_VERSION 1 // of each generic GPU so far

// The last mention decides: `-xnack` among features, or `xnack-` in a target id.
static void read_setting(const char *list, const char *feature, wf_feature_setting *out) {
  for (const char *at = list; (at = strstr(at, feature)); at++) {
    const char *sign = at > list && strchr("+-", at[-1]) ? at - 1 : at + strlen(feature);
    if (*sign == '+' || *sign == '-') *out = *sign == '+' ? WF_FEATURE_ON : WF_FEATURE_OFF;
  }
}

static uint64_t bits_of(const wf_machine *machine, uint64_t abi_version, const char *target,
                        const char *feature) {
  wf_feature_setting setting = WF_FEATURE_ANY;
  if (!target) read_setting(machine->features, feature, &setting);
  read_setting(target ? target : machine->cpu, feature, &setting);
  return abi_version >= WF_ABI_OF_V4 ? setting : setting != WF_FEATURE_OFF;
}

static unsigned sramecc_low(uint64_t abi_version) {
  return abi_version >= WF_ABI_OF_V4 ? EF_AMDGPU_SRAMECC_LOW_V4 : EF_AMDGPU_SRAMECC_LOW_V3;
}

static uint64_t flags_of(const wf_machine *machine, uint64_t abi_version, const char *target) {
  const wf_gpu *gpu = machine->target.gpu;
  uint64_t flags = gpu->number;
  if (wf_gpu_has_xnack(gpu)) flags |= bits_of(machine, abi_version, target, "xnack") << EF_AMDGPU_XNACK_LOW;
  if (wf_gpu_has_sramecc(gpu))
    flags |= bits_of(machine, abi_version, target, "sramecc") << sramecc_low(abi_version);
  if (abi_version >= WF_ABI_OF_V6 && strstr(gpu->name, "generic"))
    flags |= GENERIC_VERSION << EF_AMDGPU_GENERIC_VERSION_LOW;
  return flags;
}

// Where the options and the directive differ, LLVM 22 refuses a file for HSA. For another system it takes the
// options, and later releases the directive.
uint64_t wf_elf_flags(const wf_machine *machine, uint64_t abi_version, const char *target) {
  const uint64_t flags = flags_of(machine, abi_version, target),
                 by_options = flags_of(machine, abi_version, NULL);
  return abi_version || by_options == flags || by_options == flags_of(machine, abi_version, "")
             ? flags
             : WF_UNKNOWN_OFFSET;
}

// The bits of each feature that an object says its GPU lacks.
static uint64_t bits_of_lacking_features(const wf_object *object) {
  const uint64_t field = object->abi_version >= WF_ABI_OF_V4 ? 3 : 1, xnack = field << EF_AMDGPU_XNACK_LOW,
                 sramecc = field << sramecc_low(object->abi_version);
  return (object->flags & xnack ? 0 : xnack) | (object->flags & sramecc ? 0 : sramecc);
}

// The bits of e_flags that mean the same in both versions.
static uint64_t common_bits(uint64_t one, uint64_t other) {
  if (one == other || MIN(one, other) >= WF_ABI_OF_V6) return UINT32_MAX;
  return MIN(one, other) >= WF_ABI_OF_V4 ? (1U << EF_AMDGPU_GENERIC_VERSION_LOW) - 1 : EF_AMDGPU_MACH;
}

static bool tells_features(const wf_object *object) {
  return object->is_of_core ? !object->lacks_metadata : object->abi_version != WF_UNKNOWN_OFFSET;
}

// Unless the source states a version for HSA, each release has its own default, and the core has none.
static bool has_right_version(const wf_object *right, const wf_object *given) {
  if (right->abi_version == given->abi_version) return true;
  if (right->abi_version == WF_UNKNOWN_OFFSET) return given->abi_version || !tells_features(right);
  if (given->abi_version == WF_UNKNOWN_OFFSET) return right->abi_version || !tells_features(given);
  return right->source.data && !wf_span_find(right->source, ".amdhsa_code_object_version") &&
         right->abi_version && given->abi_version;
}

static const char *text_of_version(uint64_t version, wf_breaches *list) {
  return version == WF_UNKNOWN_OFFSET ? "one of HSA" : wf_breach_text(list, "%" PRIu64, version);
}

// Names the lowest field that has any of these bits.
static const char *field_of(uint64_t bits, uint64_t abi_version) {
  const unsigned lowest = (unsigned)__builtin_ctzll(bits);
  return lowest < EF_AMDGPU_XNACK_LOW             ? "the GPU"
         : lowest < sramecc_low(abi_version)      ? "xnack"
         : lowest < EF_AMDGPU_SRAMECC_LOW_V4 + 2  ? "sramecc"
         : lowest < EF_AMDGPU_GENERIC_VERSION_LOW ? "reserved bits"
                                                  : "the generic version";
}

void wf_compare_file_headers(const wf_machine *machine, const wf_object *right, const wf_object *given,
                             wf_step step, wf_breaches *out) {
  if (right->flags == WF_UNKNOWN_OFFSET || given->flags == WF_UNKNOWN_OFFSET) {
    wf_note_uncompared(out, right->is_of_core && right->flags == WF_UNKNOWN_OFFSET);
    return;
  }
  uint64_t compared = tells_features(right) && tells_features(given)
                          ? common_bits(right->abi_version, given->abi_version)
                          : EF_AMDGPU_MACH;
  out->is_partial |= compared == EF_AMDGPU_MACH;
  if (right->is_of_core != given->is_of_core && wf_gpu_has_disputed_features(machine->target.gpu))
    compared &= ~bits_of_lacking_features(right->is_of_core ? given : right);
  if (!has_right_version(right, given))
    wf_add_breach(
        out, (wf_breach){step, WF_ABOUT_HEADER, "ABI version", "", text_of_version(right->abi_version, out),
                         wf_breach_text(out, "ABI version %s", text_of_version(given->abi_version, out))});
  if ((right->flags ^ given->flags) & compared)
    wf_add_breach(out, (wf_breach){step, WF_ABOUT_HEADER, "e_flags", "",
                                   wf_breach_text(out, "0x%" PRIx64 " (%s)", right->flags,
                                                  field_of((right->flags ^ given->flags) & compared,
                                                           given->abi_version)),
                                   wf_breach_text(out, "e_flags 0x%" PRIx64, given->flags)});
}
