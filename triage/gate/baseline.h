// A baseline is what an accepted build has answered. It is two files: the text that the user names, and
// beside that, a file of answers whose rows are labelled with the names of the entries.
#ifndef WF_BASELINE_H
#define WF_BASELINE_H

#include "triage/gate/entries.h"

#define WF_ROWS_SUFFIX ".rows.zst"

typedef struct {
  const char *path;
  wf_entries entries;
  wf_answers answers;
  wf_map numbers; // of the entries by name, from 1
  wf_map buckets; // see gate.c; empty until it is needed
  int lock;       // or -1
} wf_baseline;

// Ends the program if a file is missing or malformed. The rows of an entry that has been deleted are left
// out, and their cases count as having been right.
wf_baseline *wf_baseline_open(const char *path);

// The same, but it makes the file if there is none, and keeps other processes from doing this until it is
// closed.
wf_baseline *wf_baseline_open_to_change(const char *path);

// The entry of this name, or NULL. It is good until the next is added.
wf_entry *wf_entry_named(const wf_baseline *baseline, const char *name);
wf_entry *wf_baseline_add_entry(wf_baseline *baseline, const char *name);

// Gives each label the entry that `entry_of` returns. It leaves out those for which that is NULL, and notes a
// case that has none left as right.
void wf_baseline_relabel(wf_baseline *baseline,
                         const char *(*entry_of)(void *context, const wf_answer_row *row, size_t label),
                         void *context);

void wf_baseline_save(wf_baseline *baseline);
void wf_baseline_close(wf_baseline *baseline); // which may be NULL

#endif
