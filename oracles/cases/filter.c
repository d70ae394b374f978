#include "oracles/cases/filter.h"

#include <stdio.h>

#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"

#define LONGEST_MNEMONIC 100

bool wf_filter_names(const wf_filter *filter, const wf_unit *unit) {
  return wf_patterns_allow(filter->only, filter->skip, unit);
}

bool wf_filter_validity(const wf_filter *filter, const wf_case *one) {
  wf_unit unit;
  if (!filter->valid_only && !filter->canonical) return true;
  if (wf_is_kernel_case(one)) return !strcmp(wf_state_of(one, &unit).kind, "valid");
  return wf_case_unit(one, &unit) == WF_VALID && !(filter->canonical && wf_ignored_bits(&unit, NULL));
}

// The opcode that a case is about, even if the core refuses the case. `nearest` and `word` hold the names.
static wf_opcode_names nearest_opcode(const wf_case *one, wf_unit *nearest, char word[LONGEST_MNEMONIC]) {
  const wf_target *target = &one->machine->target;
  if (wf_is_kernel_case(one)) return (wf_opcode_names){WF_KERNELS, ""};
  if (!one->machine->known) return (wf_opcode_names){"", ""};
  if (one->verb == WF_DIS) {
    wf_defect defect = wf_decode_nearest(target, wf_bytes_of(one->input), one->input.size, nearest);
    return (wf_opcode_names){defect == WF_DEFECT_FORMAT ? "" : wf_format(nearest),
                             defect == WF_DEFECT_FORMAT || defect == WF_DEFECT_OPCODE ? ""
                                                                                      : wf_mnemonic(nearest)};
  }
  if (wf_case_unit(one, nearest) <= WF_ILLEGAL) return wf_names_of_opcode(nearest);
  wf_span name = one->verb == WF_ENC ? wf_value_in(one->input, "mnemonic") : wf_first_word(one->input);
  (void)snprintf(word, LONGEST_MNEMONIC, "%.*s", WF_SPAN_ARGS(wf_without_suffix(name)));
  const char *meaning = wf_meaning(target, word, strlen(word));
  if (meaning && wf_next_example(target, meaning, strlen(meaning), &(size_t){0}, nearest))
    return wf_names_of_opcode(nearest);
  return (wf_opcode_names){"", word};
}

bool wf_filter_passes(const wf_filter *filter, const wf_case *one) {
  wf_unit nearest;
  char word[LONGEST_MNEMONIC];
  return wf_filter_validity(filter, one) &&
         ((!filter->only && !filter->skip) ||
          wf_patterns_allow_names(filter->only, filter->skip, nearest_opcode(one, &nearest, word)));
}

bool wf_filter_leaves_opcodes(const wf_filter *filter, const wf_target *targets, size_t count) {
  wf_unit unit;
  bool takes_unassigned = !filter->valid_only && !filter->canonical;
  for (const wf_target *target = targets; target < targets + count; target++)
    for (size_t i = 0; i < wf_example_count(target); i++)
      if (wf_example(target, i, &unit) &&
          (wf_filter_names(filter, &unit) ||
           (takes_unassigned &&
            wf_patterns_allow_names(filter->only, filter->skip, (wf_opcode_names){wf_format(&unit), ""}))))
        return true;
  return false;
}

static bool matches_any(wf_span pattern) {
  if (wf_patterns_match(pattern.data, pattern.size, (wf_opcode_names){WF_KERNELS, WF_KERNELS})) return true;
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    wf_target modes[WF_MAX_MODES];
    size_t count =
        strcmp(wf_gpu_at(gpu)->name, wf_gpu_at(gpu)->isa) ? 0 : wf_gpu_modes(wf_gpu_at(gpu), modes);
    for (const wf_target *mode = modes; mode < modes + count; mode++) {
      wf_unit unit;
      for (size_t i = 0; i < wf_example_count(mode); i++)
        if (wf_example(mode, i, &unit) &&
            wf_patterns_match(pattern.data, pattern.size, wf_names_of_opcode(&unit)))
          return true;
    }
  }
  return false;
}

wf_span wf_idle_pattern(const char *list) {
  for (wf_span rest = wf_span_of(list); rest.size;) {
    wf_span pattern = wf_span_cut(&rest, ',');
    if (pattern.size && !matches_any(pattern)) return pattern;
  }
  return (wf_span){0};
}
