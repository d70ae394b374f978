// All that an output folder holds but its corpus: answers, findings, counts and coverage.
#ifndef WF_RESULTS_H
#define WF_RESULTS_H

#include "oracles/sweep/coverage.h"
#include "oracles/sweep/generate.h"
#include "triage/store/answers.h"
#include "triage/store/findings.h"
#include "triage/store/source_coverage.h"

typedef enum {
  WF_CASES,
  WF_COMPARED,
  WF_FILTERED,
  WF_SPARED_CASES,
  WF_BY_MNEMONIC,
  WF_BY_LENGTH,
  WF_IN_DIALECT,
  WF_UNTRIAGED,    // wrong answers that describing has not reached
  WF_BY_REFERENCE, // cases that the reference answered
  WF_RECORDED,     // cases that came from a recording, and from the sweep
  WF_SWEPT,
  WF_BYTE_INPUTS, // of the engines
  WF_TEXT_INPUTS,
  WF_KERNEL_INPUTS,
  WF_REAL_INSTRUCTIONS, // of --code
  WF_LEFT_TO_SHARDS,    // cases that are those of other shards
  WF_COUNTER_COUNT
} wf_counter;

typedef enum {
  WF_GPUS,              // for which the subject answered
  WF_ANSWERED,          // the same in full, as `GPU MODE VERB`
  WF_UNKNOWN,           // mnemonics that the subject has and the core does not
  WF_GAPS,              // why the run is not complete, as sentences
  WF_PASSED_OVER,       // files that hold no cases
  WF_FIELDS_MET,        // that the instructions have which the subject gave in fields
  WF_FIELDS_UNKNOWN,    // names in those replies that no instruction of the GPU has
  WF_FIELD_STYLES,      // as FIELD=STYLE
  WF_FORMAT_FIELDS_MET, // as FORMAT.FIELD: those of WF_FIELDS_MET, and those that a reply gave
  WF_FORMAT_FIELDS_COMPARED,
  WF_NAMES_COUNT
} wf_name_list;

// Two of the gaps.
#define WF_NOT_ENDED "the run has not come to its end"
#define WF_TOO_MANY_HANGS "so many cases hang that some were not asked; name their opcodes with --skip"

typedef struct {
  const char *name; // interned, or the core's own
  size_t count;
} wf_field_count_of_run;

// What one run has counted.
typedef struct {
  const char *id;
  size_t counters[WF_COUNTER_COUNT], verdicts[WF_VERDICT_COUNT];
  double seconds, seconds_hung; // the second is the time that the subject's hangs have cost all jobs together
  wf_names names[WF_NAMES_COUNT];
  wf_field_count_of_run *fields; // how often each was compared
  size_t field_count;
  size_t shard, shards; // 0 shards if it is none
  const char *plan;     // of a shard: the command and the options that choose its cases; interned, or NULL
  const char *set;      // what --shard-set has named it, or NULL
  bool is_superseded;   // by a later run of its shard, or as one of an earlier set of shards
  wf_filter filter;
  size_t depths; // how many depths of the sweep it has finished, for its share
} wf_tally;

typedef struct {
  wf_setting setting; // its text is NULL until a run is loaded or started
  wf_answers answers;
  wf_findings findings;
  wf_impact fail_on; // new findings of a lesser impact do not make the exit 1
  wf_tally *runs;
  size_t run_count;
  wf_coverage *coverage;     // of all the searches in the folder; may be NULL
  wf_source_coverage source; // of an instrumented subject
  json_t *patch;             // what this run has reached of --patch, or NULL
  wf_growth *growth;
  size_t growth_count;
  wf_names lost;   // why the folders that were read are not whole
  wf_names absent; // which shards or folders a merge lacks; a later merge may bring them

  // What the gate has found beside the standings of the rows.
  const char *baseline;  // its path, or NULL
  wf_names stale;        // its entries that no longer show
  size_t other_parts;    // of the sweep, that have another list of cases than they had for the baseline
  const char *mute_site; // one of those, or the replayed files, if less of it is answered now; or NULL
  wf_names doubts;       // why the gate cannot pass the run, as sentences
} wf_results;

// An id that no other run has.
const char *wf_new_run(void);

// The sum of the runs. The caller frees it.
wf_tally wf_results_total(const wf_results *results);
void wf_tally_free(wf_tally *tally);
void wf_tally_field(wf_tally *tally, const char *name, size_t count);

// The caller frees them.
wf_names wf_fields_never_compared(const wf_tally *tally);

// Why the results do not show that all is well, as sentences; none if they are complete. The caller frees
// them.
wf_names wf_results_gaps(const wf_results *results);

// Adds a point to the growth of the coverage, and thins the earlier ones when there are many.
void wf_results_note_growth(wf_results *results, double seconds);

// Adds what a folder holds, and returns whether that is anything. What is there already is not counted
// twice. Findings that an earlier replay left in it are passed over, unless `all` is set.
bool wf_results_load(wf_results *results, const char *folder, bool all);

// The ids of the runs that a folder holds. The caller frees them.
wf_names wf_runs_in(const char *folder);

// Adds the answers in a folder, and nothing else.
void wf_answers_load(wf_answers *answers, const char *folder);

// Adds all the findings in a folder, and nothing else.
void wf_findings_load(wf_findings *store, const char *folder);

// Writes the findings, the answers, the coverage and summary.json. `has_ended` says that no more findings are
// to come.
void wf_results_save(wf_results *results, const char *folder, bool has_ended);

// Marks the summary that a folder may have as that of a run which has not ended, in case the next is killed.
void wf_reopen_summary(const char *folder);

json_t *wf_summary_json(wf_results *results);
void wf_results_free(wf_results *results);

#endif
