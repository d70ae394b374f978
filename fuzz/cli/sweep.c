#include <stdlib.h>

#include "fuzz/cli/searching.h"

wf_exit run_sweep(const arguments *given) {
  wf_campaign plan = {.split = split_option(given), .depth = sweep_depth_option(given)};
  if (!VALUE(given, EXHAUSTIVE)) return search(given, &plan, wf_run_sweep);
  if (!VALUE(given, CPU)) wf_die(WF_EXIT_BAD_INPUT, "--exhaustive needs --cpu");
  if (VALUE(given, DEPTH)) wf_die(WF_EXIT_BAD_INPUT, "--exhaustive has no --depth");
  wf_target *targets = NULL;
  for (size_t i = targets_option(given, &targets); i--;)
    if (wf_family_of(targets[i].gpu)->has_programs)
      wf_die(WF_EXIT_BAD_INPUT, "--exhaustive is for GCN GPUs: one word of %s is no program",
             targets[i].gpu->name);
  free(targets);
  return search(given, &plan, wf_run_exhaustive);
}
