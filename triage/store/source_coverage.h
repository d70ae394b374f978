// How much of an instrumented subject's source a run has reached.
#ifndef WF_SOURCE_COVERAGE_H
#define WF_SOURCE_COVERAGE_H

#include <jansson.h>

#include "oracles/subjects/coverage/subject_coverage.h"

typedef struct {
  const char *file;
  size_t lines;            // that have code
  wf_source_place *missed; // those that no case has reached, in order
  size_t missed_count;
} wf_file_coverage;

// All zeros is that of a black box.
typedef struct {
  wf_file_coverage *files; // by name
  size_t file_count;
  size_t edges, edges_reached;
} wf_source_coverage;

// What all the jobs of this run have reached so far.
wf_source_coverage wf_measure_source(wf_subject_coverage *subject);

// Takes over `newer`. A line stays missed if both have missed it. Where a file has changed, the newer figures
// hold.
void wf_source_coverage_join(wf_source_coverage *coverage, wf_source_coverage newer);

// The keys `subject_coverage` and `subject_edges` of summary.json.
void wf_set_source_coverage(json_t *summary, const wf_source_coverage *coverage);
wf_source_coverage wf_get_source_coverage(const json_t *summary);

void wf_source_coverage_free(wf_source_coverage *coverage);

#endif
