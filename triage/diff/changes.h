// What differs between the raw answers of two subjects, by GPU, mnemonic and form.
#ifndef WF_CHANGES_H
#define WF_CHANGES_H

#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/judge/judge.h"
#include "oracles/sweep/generate.h"
#include "triage/diff/patch.h"
#include "triage/report/lit.h"

// The worst first.
typedef enum {
  WF_CRASH_GAINED,
  WF_BYTES_CHANGED,
  WF_NEWLY_REFUSED,
  WF_NEWLY_ACCEPTED,
  WF_TEXT_CHANGED,
  WF_CODE_CHANGED, // llc chose other instructions
  WF_CRASH_LOST,
  WF_DIAGNOSTIC_CHANGED,
  WF_CHANGE_KINDS
} wf_change_kind;

// Which way a change goes, as the judge sees the two answers. Reports are in this order.
typedef enum { WF_REGRESSED, WF_STILL_WRONG, WF_NOW_FIXED, WF_NEUTRAL, WF_DIRECTIONS } wf_direction;

// How far an input is from one that a compiler would make.
typedef enum { WF_PLAIN_INPUT, WF_IGNORED_BITS_SET, WF_ILLEGAL_INPUT, WF_UNDEFINED_INPUT } wf_oddness;

// Its text is interned.
typedef struct {
  wf_change_kind kind;
  const char *mnemonic, *form;
  const char *pattern; // what changed, without the particulars
  const char *program; // the IR file and function, if llc made the answers; otherwise empty
  size_t count;
  wf_oddness oddness; // of the example; the plainest is kept
  wf_case example;
  wf_answer old, new;
  wf_direction direction;
  wf_impact impact; // of the new answer, or if the change is a fix, of the old one
} wf_change;

// Whether the change concerns only invalid input, which both sides answer acceptably.
static inline bool wf_is_minor(const wf_change *change) {
  return change->direction == WF_NEUTRAL && change->oddness >= WF_ILLEGAL_INPUT;
}

typedef struct {
  const char *old, *new; // the subjects
  wf_change *changes;
  size_t count, cases, programs;
  size_t left_out;                    // cases of sites that hang
  bool is_cut_short, is_of_recording; // then the cases were those of the recording, and not the sweep's
  wf_depth depth;
  wf_filter filter;
  wf_names gpus, unknown, passed_over;
  const wf_patch *patch; // NULL, or one whose lines the report accounts for
  wf_subject_coverage *new_coverage;
  wf_map numbers;
} wf_changes;

const char *wf_change_name(wf_change_kind kind);

const char *wf_direction_name(wf_direction direction);

// WF_CHANGE_KINDS if the answers do not differ.
wf_change_kind wf_change_between(const wf_answer *old, const wf_answer *new);

// Notes a case whose answers differ, with the judgement of each.
void wf_changes_note(wf_changes *list, const wf_case *one, const wf_judgement *before,
                     const wf_judgement *after);

// Notes that only one side has the verb on the machine of this case.
void wf_changes_note_ability(wf_changes *list, const wf_case *one, const wf_answer *old, const wf_answer *new,
                             bool is_lost);

// Adds a change, or joins it with the one that it is like.
void wf_changes_add(wf_changes *list, wf_change next);

// Rows of text that carry the list from one process to another.
void wf_changes_write(const wf_changes *list, wf_buffer *out);
void wf_changes_read(wf_changes *list, wf_span rows);

// The order of a report, worst first. Changes that compare equal are shown as one entry.
int wf_compare_patterns(const wf_change *first, const wf_change *second);

// In that order, and then by mnemonic, form and GPU. Nothing can be added afterwards.
void wf_changes_sort(wf_changes *list);
void wf_changes_free(wf_changes *list);

// ---- changes_report.c: each takes a sorted list ----

typedef void wf_changes_reporter(const wf_changes *list, wf_buffer *out);

wf_changes_reporter wf_changes_terminal, wf_changes_json, wf_changes_markdown;

void wf_lit_add_changes(wf_lit *tests, const wf_changes *list);

#endif
