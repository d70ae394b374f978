// The text of a baseline, which people review and edit: an entry for each family of accepted wrong answers.
#ifndef WF_ENTRIES_H
#define WF_ENTRIES_H

#include "triage/gate/migration.h"

// Its text is interned, and empty where there is none.
typedef struct {
  const char *name, *title, *reason;
  const char *signature; // of the finding that it is named after; the file of rows has it
  wf_case one;           // an example
  wf_answer answer;      // the wrong one; unrecorded if it has none
  wf_answer reply;       // the right one, where a case file gave it; otherwise unrecorded
  const char *earlier;   // rows of the cases that must come before the example
  size_t row_count;
  bool flaky;
  bool has_old_rule;
  wf_old_rule old_rule;

  // Only what has changed is written anew. The title, comments and the reason stay as people wrote them.
  bool has_new_example, is_removed;
  size_t line;
  wf_span *lines; // as they were written, with the comments before it
  size_t line_count;
} wf_entry;

typedef struct {
  wf_entry *items;
  size_t count;
  bool has_rows_beside; // its version says so
  wf_span *ending;      // the comments after the last entry
  size_t ending_count;
  wf_buffer text;
  wf_arena arena;
} wf_entries;

// Ends the program if the file is missing or malformed.
wf_entries wf_entries_read(const char *path);

// Adds an empty entry, which is good until the next is added.
wf_entry *wf_entries_add(wf_entries *file);

wf_buffer wf_entries_text(const wf_entries *file);
void wf_entries_free(wf_entries *file);

#endif
