#include "oracles/kernels/descriptor_fields.h"

#include <stdlib.h>

#include "isa/kernel/descriptor.h"
#include "oracles/base/names.h"
#include "oracles/cases/statement.h"

// Whether some GPU has a field of this name, and none has one whose bits hold this value.
static bool is_invented(wf_span bytes, wf_span name, uint64_t value) {
  bool is_known = false;
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    wf_target modes[WF_MAX_MODES];
    wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
    if (wf_family_of(wf_gpu_at(gpu))->has_programs || !wf_gpu_modes(wf_gpu_at(gpu), modes)) continue;
    for (size_t i = wf_descriptor_fields(&(wf_kernel_target){.isa = *modes}, fields); i--;) {
      if (!wf_span_is(name, fields[i].name)) continue;
      if (wf_descriptor_get(wf_bytes_of(bytes), &fields[i]) == value) return false;
      is_known = true;
    }
  }
  return is_known;
}

static void add_wrong_field(const char *name, wf_span right, wf_span given, wf_breaches *out) {
  wf_add_breach(out,
                (wf_breach){WF_OF_READING, given.size ? WF_ABOUT_DESCRIPTOR : WF_ABOUT_OMISSION, name, "",
                            right.size ? wf_breach_span(out, right) : "0", wf_breach_span(out, given)});
}

// A reader for all GPUs may give the bits of this one under another GPU's names too.
static void check_given_fields(wf_span bytes, wf_span expected, wf_span answer, wf_breaches *out) {
  while (answer.size) {
    wf_span given = wf_span_word(&answer);
    const char *name = wf_breach_span(out, wf_span_cut(&given, '='));
    wf_span right = wf_value_in(expected, name);
    char *end = NULL;
    uint64_t number = strtoull(wf_breach_span(out, given), &end, 0);
    bool is_wrong = right.size ? number != strtoull(right.data, NULL, 0) || *end
                               : number && bytes.size == WF_DESCRIPTOR_SIZE &&
                                     is_invented(bytes, wf_span_of(name), number);
    if (is_wrong && !wf_is_reserved_field(name)) add_wrong_field(name, right, given, out);
  }
}

// As with an instruction, a field that is 0 need not be given.
static void check_missing_fields(wf_span expected, wf_span answer, wf_breaches *out) {
  while (expected.size) {
    wf_span right = wf_span_word(&expected);
    const char *name = wf_breach_span(out, wf_span_cut(&right, '='));
    if (!wf_is_reserved_field(name) && strtoull(right.data, NULL, 0) && !wf_value_in(answer, name).size)
      add_wrong_field(name, right, (wf_span){0}, out);
  }
}

void wf_compare_descriptor_fields(wf_span bytes, wf_span expected, wf_span answer, wf_breaches *out) {
  check_given_fields(bytes, expected, answer, out);
  check_missing_fields(expected, answer, out);
}

bool wf_gives_descriptor_field(wf_span expected, wf_span answer) {
  bool gives = false;
  while (expected.size && !gives) {
    wf_span field = wf_span_word(&expected);
    gives = wf_value_in(answer, wf_intern(wf_span_cut(&field, '='))).size;
  }
  return gives;
}
