#include "triage/shrink/unsteady.h"

#include <stdlib.h>

#include "oracles/base/names.h"

#define TRIES_ALONE 2

// Whether the last of the cases has a difference of this kind, when a new child is asked just these cases
// with the full timeout.
static bool shows_after(wf_trials *trials, const wf_case *cases, size_t count, wf_verdict kind) {
  wf_subject *subject = trials->judge->subject;
  wf_judgement *results = wf_allocate(count, sizeof *results);
  wf_arena arena = {0};
  wf_judge patient = *trials->judge;
  patient.limits = (wf_limits){subject->timeout, &(wf_breaker){0}};
  bool shows = false, needs_assembler = kind == WF_VERDICT_UNASSEMBLABLE || kind == WF_VERDICT_ROUNDTRIP;
  if (subject->forget) subject->forget(subject);
  wf_judge_cases(&patient, cases, count, needs_assembler ? WF_REASSEMBLE_ALL : WF_REASSEMBLE_DOUBTFUL, NULL,
                 results, &arena);
  for (size_t i = 0; i < results[count - 1].differences.count; i++)
    shows |= results[count - 1].differences.items[i].kind == kind;
  wf_arena_free(&arena);
  free(results);
  return shows;
}

bool wf_repeats_alone(wf_trials *trials, const wf_case *one, wf_verdict kind) {
  const wf_subject *subject = trials->judge->subject;
  int tries = subject->kind != WF_SUBJECT_LIVE                     ? 0
              : kind == WF_VERDICT_HANG || subject->slow_assembler ? 1
                                                                   : TRIES_ALONE;
  while (tries && shows_after(trials, one, 1, kind)) tries--;
  return !tries;
}

const char *wf_find_earlier(wf_trials *trials, const wf_case *cases, size_t index, wf_verdict kind) {
  if (!index || shows_after(trials, cases + index, 1, kind) || !shows_after(trials, cases, index + 1, kind))
    return NULL;
  size_t first = 0;
  for (size_t beyond = index; beyond - first > 1;) {
    size_t middle = first + (beyond - first) / 2;
    *(shows_after(trials, cases + middle, index + 1 - middle, kind) ? &first : &beyond) = middle;
  }
  bool one_does = shows_after(trials, (wf_case[]){cases[first], cases[index]}, 2, kind);
  if (!one_does && !shows_after(trials, cases + first, index + 1 - first, kind)) return NULL;
  wf_buffer rows = {0};
  for (size_t i = first; i < (one_does ? first + 1 : index); i++) {
    wf_write_case(&rows, &cases[i]);
    wf_buffer_text(&rows, "\n");
  }
  const char *kept = wf_intern(wf_buffer_span(&rows));
  wf_buffer_free(&rows);
  return kept;
}
