// Which of the shards in some merged results count.
#ifndef WF_SHARDS_H
#define WF_SHARDS_H

#include "triage/store/results.h"

// `earlier` has the ids of the runs that were merged before, and are not given again by themselves. If a
// shard of theirs has been run again, they are all of an earlier set, and none stands in for a shard of the
// later one. A run that is not complete is superseded by any complete one of its shard.
void wf_supersede_shards(wf_results *results, const wf_names *earlier);

// Adds a sentence for each shard that no run of the same plan stands for.
void wf_name_missing_shards(const wf_results *results, wf_names *out);

// Adds a sentence for each run that is not a shard of this set.
void wf_name_other_sets(const wf_results *results, const char *set, wf_names *out);

#endif
