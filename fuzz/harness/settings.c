#include "fuzz/harness/settings.h"

#include <stdlib.h>
#include <string.h>

const char *const wf_search_names[WF_SEARCH_COUNT] = {"blind", "plain",     "coverage",
                                                      "aimed", "black-box", "full"};

const wf_settings *wf_get_settings(void) {
  static wf_settings settings;
  if (settings.target_count) return &settings;
  const char *search = getenv(WF_SEARCH_VARIABLE), *law_bytes = getenv(WF_LAW_BYTES_VARIABLE);
  settings.law_bytes = law_bytes && *law_bytes ? strtoul(law_bytes, NULL, 10) : SIZE_MAX;
  while (settings.search < WF_FULL_SEARCH &&
         (!search || strcmp(search, wf_search_names[settings.search]) != 0))
    settings.search++;
  for (char *list = getenv(WF_TARGETS_VARIABLE); list && *list && settings.target_count < WF_MOST_TARGETS;
       list += *list != 0)
    settings.target_count +=
        wf_target_from_number(&settings.targets[settings.target_count], (uint16_t)strtoul(list, &list, 10));
  for (size_t i = settings.target_count ? wf_gpu_count() : 0; i < wf_gpu_count(); i++)
    settings.target_count += wf_gpu_modes(wf_gpu_at(i), settings.targets + settings.target_count);
  for (size_t i = 0; i < settings.target_count; i++)
    settings.wanted[wf_target_number(&settings.targets[i])] = true;
  return &settings;
}
