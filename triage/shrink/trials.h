// Trials are the cases that shrinking and scanning make up. Many are wanted more than once, so their
// judgements are kept.
#ifndef WF_TRIALS_H
#define WF_TRIALS_H

#include "oracles/cases/filter.h"
#include "oracles/judge/judge.h"
#include "triage/shrink/recipe.h"
#include "triage/shrink/symptom.h"

typedef struct {
  wf_properties properties;
  const wf_judgement *judgement; // NULL until it is asked. Only that of a finding has its answers
} wf_trial;

typedef struct {
  wf_judge *judge;
  const wf_filter *filter;
  // Whether a case is known to crash or hang the subject, and so is not worth asking. May be NULL.
  bool (*is_fatal)(void *context, const wf_properties *of);
  void *context;

  bool asks_fatal;  // `is_fatal` is wrong about the case in hand, and so is not heeded
  wf_arena scratch; // for the trials of one fault
  wf_arena kept;    // for the judgements
  wf_map judgements;
  size_t failures;
  size_t cost;  // of all trials so far, in cases. It does not depend on the clock, so a run can be repeated
  size_t limit; // of that cost, beyond which nothing is asked
  double deadline; // likewise, on the clock of wf_seconds
} wf_trials;

// Whether trials have gone unasked because of a limit or the end of the run, so that the latest say too
// little.
bool wf_trials_were_cut_short(const wf_trials *trials);

// Judges each trial that has no judgement yet, in the way that suits the symptom which is looked for. One
// that is not asked, because of the filter or for any other reason, is `unsupported`.
void wf_try(wf_trials *trials, const wf_symptom *wanted, wf_trial *const *list, size_t count);
void wf_try_all(wf_trials *trials, const wf_symptom *wanted, wf_trial *array, size_t count);

// The subject's bare answer; WF_STATUS_UNRECORDED if it lacks the verb, or the run has stopped.
wf_answer wf_ask_in_trial(wf_trials *trials, const wf_case *one, wf_arena *arena);

// Whether each trial that shows the symptom costs a restart or a timeout, so that only a sample can be asked.
bool wf_must_sample(const wf_trials *trials, wf_verb verb, const wf_symptom *symptom);

// Frees the scratch arena; and the judgements too, if they are many or `all` is set.
void wf_trials_release(wf_trials *trials, bool all);

// The difference of a trial that has the symptom, or NULL.
const wf_difference *wf_shown(const wf_symptom *symptom, const wf_trial *trial);

typedef enum {
  WF_UNASKED,
  WF_SHOWS,
  WF_CLEARS, // the symptom could have shown, and has not
  WF_MOOT,   // it says nothing: it was not answered, another fault hides this one, or this one would change
             // nothing
} wf_result;

// `has_odd_bits` is that of the case which is known to show the symptom.
wf_result wf_result_of(const wf_symptom *symptom, const wf_trial *trial, bool has_odd_bits);

// A case that shows one fault.
typedef struct {
  wf_trial trial;
  wf_symptom symptom;
  bool has_recipe; // otherwise no edits of a plain example give a case that shows it
  wf_recipe recipe;
} wf_example_case;

#endif
