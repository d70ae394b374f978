// The file of known findings, which people keep and edit.
#ifndef WF_BASELINE_H
#define WF_BASELINE_H

#include "triage/store/scope.h"

typedef enum {
  WF_UNTRIED,
  WF_REPRODUCES, // somewhere, or as another wrong answer
  WF_STALE,
} wf_entry_state;

// Its text is interned, and empty where there is none.
typedef struct {
  const char *id, *title, *reason;
  const char *signature;
  wf_verdict kind; // WF_VERDICT_COUNT for any
  wf_case one;
  wf_answer answer; // the wrong one; unrecorded if it has none
  wf_answer reply;  // the right one, where a case file gave it; otherwise unrecorded
  const char *earlier;
  wf_scope_lists lists;
  wf_names fields; // that the fault depended on
  bool flaky;
  wf_entry_state state;

  // Only what has changed is written anew. Comments and the reason always stay as people wrote them.
  bool has_new_lists, has_new_case, is_removed;
  size_t line;
  wf_span *lines; // as they were written, with the comments before it
  size_t line_count;
} wf_entry;

typedef struct {
  const char *path;
  wf_entry *entries;
  size_t count;
  wf_span *ending; // the comments after the last
  size_t ending_count;
  wf_buffer text;
  wf_arena arena;
} wf_baseline;

// Ends the program if the file is malformed; or if it is missing, unless it `may_be_new`.
wf_baseline *wf_baseline_open(const char *path, bool may_be_new);
void wf_baseline_close(wf_baseline *baseline);

// A name for an entry as it is now, by which an output folder can speak of it. It changes with the entry's
// case, signature or answer.
const char *wf_entry_key(const wf_entry *entry);

// Gives an entry the signature, the case and the answer of a finding, and leaves its lists.
void wf_entry_take_case(wf_entry *entry, const wf_finding *finding);

void wf_baseline_add(wf_baseline *baseline, const wf_finding *finding, const char *reason);
void wf_baseline_save(const wf_baseline *baseline);

#endif
