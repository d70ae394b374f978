// The inside of an instrumented subject: the lines that a run or one case reaches, the cases that reach new
// edges, and the stack of a crash.
#ifndef WF_SUBJECT_COVERAGE_H
#define WF_SUBJECT_COVERAGE_H

#include "oracles/base/monitor.h"
#include "oracles/subjects/coverage/line_map.h"
#include "oracles/subjects/subject.h"

// A case that has taken an edge of the subject for the first time, or a new number of times.
typedef struct {
  wf_case question;
  uint32_t edge;
  bool is_new_edge;
} wf_discovery;

typedef struct {
  wf_discovery *items;
  size_t count;
  wf_arena inputs;
} wf_discoveries;

typedef struct wf_subject_coverage {
  const char *path; // of the subject's ELF file
  char *setting;    // NAME=VALUE, which the subject's process needs in its environment
  int descriptor;
  wf_monitor *monitor;
  const wf_run_totals *totals;
  wf_line_map lines; // see wf_subject_lines
  bool has_lines;

  // Runs a case with as little else as can be, and gives no answer. If this is NULL, the case is simply
  // asked.
  void (*run_bare)(wf_subject *subject, const wf_case *one);

  // The cases with which runs have warmed up, if those crashed. Whoever asks them sets `asked_warm_ups`.
  wf_cases failed_warm_ups;
  size_t asked_warm_ups;

  bool has_stacks_of_hangs;
  wf_source_place failed_check; // the assertion or the like that the last crash has named; line 0 for none

  // By verb. They are kept only once a search has set `keeps_discoveries`, and it empties the lists.
  bool keeps_discoveries;
  wf_discoveries discoveries[WF_VERB_COUNT];

  // The frames at each address that a stack has had; there are several where code is inlined.
  wf_map address_numbers; // from 1
  wf_places *frames_at;
  size_t address_count;
} wf_subject_coverage;

// Returns NULL if the ELF file is not built with -fsanitize=fuzzer-no-link. Jobs that are forked after this
// call and open the same file add to the same totals.
wf_subject_coverage *wf_subject_coverage_open(const char *path, double timeout);
void wf_subject_coverage_close(wf_subject_coverage *coverage);

// It is read at the first call. It is empty if the subject has no debug information.
const wf_line_map *wf_subject_lines(wf_subject_coverage *coverage);

// Prepares the monitor for a run of llvm-mc that is one case.
void wf_monitor_whole_run(wf_subject_coverage *coverage, double timeout);

// How many of the subject's edges the run has taken.
size_t wf_edges_reached(const wf_subject_coverage *coverage);

// Runs one case. Returns how often it runs each piece of wf_subject_lines, which the caller frees.
uint64_t *wf_profile_case(wf_subject *subject, const wf_case *one);

// Asks one case. If it crashes or hangs, the frames are the failed check, if there is one, and then the
// stack.
wf_places wf_stack_of_case(wf_subject *subject, const wf_case *one, wf_answer *answer, wf_arena *arena);

// The frames that have a line in the subject's source. The sanitizers' own are left out.
wf_places wf_name_stack(wf_subject_coverage *coverage, const wf_raw_stack *raw);

void wf_add_discovery(wf_subject_coverage *coverage, const wf_case *one,
                      const struct wf_raw_discovery *found);
void wf_forget_discoveries(wf_discoveries *list);

#endif
