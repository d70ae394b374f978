#include "fuzz/cli/searching.h"

#define DEFAULT_SECONDS 30

wf_exit run_fuzz(const arguments *given) {
  const char *const engines[] = {wf_engine_name(WF_LIBFUZZER), wf_engine_name(WF_AFL)};
  wf_campaign plan = {
      .engines.kind = (wf_engine_kind)choice_option(given, OPTION_ENGINE, engines, WF_COUNT(engines)),
      .engines.search = VALUE(given, SEARCH)
                            ? (wf_search)choice_option(given, OPTION_SEARCH, wf_search_names, WF_SEARCH_COUNT)
                            : WF_FULL_SEARCH,
      .split = split_option(given),
      .depth = depth_option(given, WF_FULL),
      .cases = number_option(given, OPTION_CASES, 1, UINT64_MAX, 0),
      .seed = number_option(given, OPTION_SEED, 0, UINT64_MAX, wf_hash_text(wf_new_run(), 0)),
      .is_repeatable = VALUE(given, SEED)};
  plan.split.seconds = seconds_option(given, OPTION_TIME, plan.cases ? 0 : DEFAULT_SECONDS);
  return search(given, &plan, wf_run_campaign);
}
