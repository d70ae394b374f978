// What a subject has answered, as far as a gate needs it: each wrong answer, and which other cases it was
// asked. A run keeps this in its folder, and a baseline beside its text.
#ifndef WF_ANSWERS_H
#define WF_ANSWERS_H

#include "triage/store/parts.h"
#include "triage/store/rows.h"

#define WF_ANSWERS_FILE "answers.zst"

// A sweep of one mode that has finished some depths. Its text is interned.
typedef struct {
  const wf_machine *machine;
  size_t depths;
  wf_filter filter;
  size_t shard, shards; // 0 of 1 if the run was no shard
} wf_pass;

// What a baseline keeps of an entry beside its text. Its text is interned.
typedef struct {
  const char *name, *signature;
  uint64_t example; // the wf_case_key of its case, by which an entry that someone has renamed is recognised
} wf_entry_record;

typedef struct {
  wf_rows wrong;
  size_t overflow; // wrong answers beyond WF_MOST_ROWS, which were not kept
  wf_parts parts;
  wf_pass *passes;
  size_t pass_count;

  // Cases from outside the sweep, but for those of the engines, which are too many.
  wf_map right;        // the extent of each right answer, by wf_case_key
  wf_cases unanswered; // only a run has these

  wf_entry_record *entries; // only a baseline has these
  size_t entry_count;
} wf_answers;

void wf_answers_note_right(wf_answers *answers, uint64_t key, wf_answer_extent extent);
void wf_answers_add_pass(wf_answers *answers, wf_pass pass);
void wf_answers_free(wf_answers *answers);

// ---- answers_file.c ----

// The same answers always give the same file. `level` is zstd's.
wf_buffer wf_answers_file(const wf_answers *answers, int level);

// Adds what a file holds. Ends the program, naming `path`, if the file is damaged or of a newer format.
void wf_answers_read(wf_answers *answers, wf_span file, const char *path);

#endif
