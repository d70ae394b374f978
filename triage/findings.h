// The findings of a run: one for each cause, with the simplest case that has shown it.
#ifndef WF_FINDINGS_H
#define WF_FINDINGS_H

#include "oracles/judge.h"

#define WF_ID_SIZE 13 // with the terminator

typedef struct {
  char id[WF_ID_SIZE];
  wf_verdict kind;
  wf_span title;
  wf_case example;
  wf_answer answer, expected;
  const char *against;
  wf_span report; // of a sanitizer, if it is the sanitized harness that crashes
  size_t count;
  const char **gpus, **opcodes; // sorted
  size_t gpu_count, opcode_count;
  wf_arena arena; // for the example and what is said of it
} wf_finding;

typedef struct {
  const char *folder; // NULL to keep nothing
  const char *subject;
  bool strict;
  wf_finding *findings;
  size_t count;
  wf_map numbers; // of the findings, from 1, by the hash that their id shows
} wf_findings;

// What groups a case with others: its verb, verdict, format and cause, and if asked, its opcode and form.
uint64_t wf_finding_key(const wf_case *one, const wf_judgement *judgement, bool by_opcode);

// Counts a judgement that is a finding, and returns the finding's index. A new finding is saved at once.
size_t wf_findings_add(wf_findings *store, const wf_case *one, const wf_judgement *judgement,
                       const char *against, wf_span report);

// Counts a case towards a finding, without making it the example.
void wf_finding_tally(wf_finding *finding, const wf_case *one, const wf_judgement *judgement);

// Sorts the findings, worst first, and saves them with their final counts. Nothing can be added after.
void wf_findings_settle(wf_findings *store);
void wf_findings_free(wf_findings *store);

// ---- finding_file.c ----

void wf_save_finding(const wf_findings *store, const wf_finding *finding);

// A shell command that exits 1 while the fault is there. It is empty where it would need a saved file and
// there is no folder.
wf_buffer wf_reproducer(const wf_findings *store, const wf_finding *finding);

#endif
