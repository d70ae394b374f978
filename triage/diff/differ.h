// Asks two builds the same cases, and notes each answer that differs. Only those are judged.
#ifndef WF_DIFFER_H
#define WF_DIFFER_H

#include "oracles/sweep/explore.h"
#include "triage/diff/changes.h"

typedef struct {
  wf_subject *old, *new, *core;
  wf_map verbs; // by machine and verb: 2 if both sides have it, 1 if not
} wf_differ;

// A verb that only one side has, in some mode, is one change and not one for each of its cases. This notes
// that change, the first time.
bool wf_both_have_verb(wf_differ *differ, wf_changes *list, const wf_case *one);

// Where the cases go that the answers give rise to.
typedef struct {
  wf_case_sink explored;   // those around an instruction that the core does not know
  wf_case_sink statements; // the old side's own text, if it has a dialect
  wf_map *own_texts;       // for wf_vary_own_text; NULL if that text gets no changes
} wf_follow_ups;

void wf_compare_answers(const wf_differ *differ, wf_changes *list, const wf_case *cases, size_t count,
                        wf_explorer *explorer, wf_follow_ups follow_ups);

void wf_differ_free(wf_differ *differ);

#endif
