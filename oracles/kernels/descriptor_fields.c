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

// A reader for all GPUs may give the bits of this one under another GPU's names too.
static void check_foreign_fields(wf_span bytes, wf_span expected, wf_span answer, wf_breaches *out) {
  while (answer.size && bytes.size == WF_DESCRIPTOR_SIZE) {
    wf_span value = wf_span_word(&answer);
    const char *name = wf_breach_span(out, wf_span_cut(&value, '=')), *given = wf_breach_span(out, value);
    uint64_t number = strtoull(given, NULL, 0);
    if (number && !wf_value_in(expected, name).size && is_invented(bytes, wf_span_of(name), number))
      wf_add_breach(out, (wf_breach){WF_OF_READING, WF_ABOUT_DESCRIPTOR, name, "", "0", given});
  }
}

bool wf_gives_descriptor_field(wf_span expected, wf_span answer) {
  bool gives = false;
  while (expected.size && !gives) {
    wf_span field = wf_span_word(&expected);
    gives = wf_value_in(answer, wf_intern(wf_span_cut(&field, '='))).size;
  }
  return gives;
}

// As with an instruction, a field that is 0 need not be given.
static void check_own_fields(wf_span expected, wf_span answer, wf_breaches *out) {
  while (expected.size) {
    wf_span right = wf_span_word(&expected);
    const char *name = wf_breach_span(out, wf_span_cut(&right, '=')),
               *given = wf_breach_span(out, wf_value_in(answer, name));
    char *end = NULL;
    if (wf_span_starts(wf_span_of(name), "reserved_") ||
        (strtoull(given, &end, 0) == strtoull(right.data, NULL, 0) && !*end))
      continue;
    wf_add_breach(out, (wf_breach){WF_OF_READING, *given ? WF_ABOUT_DESCRIPTOR : WF_ABOUT_OMISSION, name, "",
                                   wf_breach_span(out, right), given});
  }
}

void wf_compare_descriptor_fields(wf_span bytes, wf_span expected, wf_span answer, wf_breaches *out) {
  check_own_fields(expected, answer, out);
  check_foreign_fields(bytes, expected, answer, out);
}
