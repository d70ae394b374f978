// Wrong answers, each kept as a row: its case, the judgement, and what the gate and the report make of each
// difference.
#ifndef WF_ROWS_H
#define WF_ROWS_H

#include "oracles/judge/judge.h"

#define WF_MOST_ROWS ((size_t)1 << 21) // that one job keeps

#define WF_CORE_NAME "builtin"  // as a subject or a reference
#define WF_OWN_REPLY "expected" // names the reference of a case that a case file gives a reply

// What the gate says of a difference, the worst first.
typedef enum {
  WF_CHANGED,   // the baseline has its case, with other differences
  WF_NEW,       // the accepted build did not have it
  WF_UNDECIDED, // it is similar, in a run that must settle each case or under a baseline that knows too
                // little
  WF_SIMILAR,   // the accepted build was never asked its case, and has others of its bucket
  WF_KNOWN,
  WF_FIXED, // only of a finding: an earlier run found it, and its case no longer shows it
} wf_standing;

// Its text is interned, and empty where there is none.
typedef struct {
  const char *finding; // the id of the finding that shows it; in a baseline, the name of its entry
  const char *entry;   // the baseline's entry that has its case, or else its bucket
  uint64_t bucket;     // 0 until the gate has needed it
  wf_standing standing;
  bool is_in_previous;   // the build of --previous has this difference too
  const char *old_title; // in a vague row, that of the finding; otherwise NULL. It is not stored
} wf_label;

typedef struct {
  wf_case one;
  wf_judgement judgement;
  wf_label *labels;         // one for each difference
  const char *against;      // the reference, as the user named it, or WF_OWN_REPLY; interned
  bool is_random;           // `fuzz` has met it, or it is from a corpus or an earlier run, or is a stand-in
  bool is_trial;            // only shrinking has asked it, so it counts for no exit code
  bool has_previous;        // the build of --previous was asked its case
  bool ends_core;           // it crashes or hangs the sanitized harness, so the core must not read it
  bool is_vague;            // a release without rows stored it, and so it may have more differences
  wf_answer *other_answers; // that other builds gave to an instruction, and whose differences it has too
  size_t other_count;
} wf_answer_row;

// One row for each case. It owns all that they point to.
typedef struct {
  wf_answer_row *items;
  size_t count;
  wf_map numbers; // by wf_case_key, from 1
  wf_arena arena;
} wf_rows;

// Identifies a case, however the name of its GPU is spelled.
uint64_t wf_case_key(const wf_case *one);

// The row of this case, or NULL. It is good until the next is added.
wf_answer_row *wf_rows_find(const wf_rows *rows, uint64_t key);

// Copies the row, or adds its differences and its answers to those that its case has already. Without
// `labels`, each difference is new and has no finding.
wf_answer_row *wf_rows_add(wf_rows *rows, const wf_answer_row *from);

// Gives one of the rows the answers of another, in place of its own.
void wf_rows_replace_answers(wf_rows *rows, wf_answer_row *to, const wf_answer_row *from);

void wf_rows_free(wf_rows *rows);

// A copy whose answers and differences live in the arena.
wf_judgement wf_copy_judgement(const wf_judgement *judgement, wf_arena *arena);

static inline bool wf_is_death(wf_verdict kind) {
  return kind == WF_VERDICT_CRASH || kind == WF_VERDICT_HANG;
}

static inline bool wf_has_stack(const wf_difference *difference) {
  return difference->wrong == WF_DIES && wf_span_starts(wf_span_of(difference->text), WF_STACK_PREFIX);
}

// A lost answer is a case that the accepted build answered, and that this one does not, or less fully.
static inline bool wf_is_lost(const wf_answer_row *row) {
  return row->judgement.verdict == WF_VERDICT_UNSUPPORTED;
}

// Whether the case is a statement in the subject's dialect, which the core cannot read.
static inline bool wf_is_own_statement(const wf_answer_row *row) {
  return row->judgement.in_dialect && row->one.verb == WF_ASM;
}

// The row's judgement. A file of answers does not hold what the core expects, so that is asked again.
wf_judgement wf_judgement_of_row(const wf_answer_row *row, wf_arena *arena);

// The row of a lost answer. It points to `room`.
wf_answer_row wf_lost_row(const wf_case *one, const wf_answer *answer, const wf_answer *expected,
                          const char *against, wf_difference *room);

// Whether two differences of one case are the same. All crashes are. A wrong field is the same whether or not
// the answer's other faults make it unassemblable.
bool wf_same_difference(const wf_difference *a, const wf_difference *b);

// The index of that difference in the judgement, or SIZE_MAX.
size_t wf_find_difference(const wf_judgement *judgement, const wf_difference *wanted);

// Whether the judgement has the difference, and no less badly. A statement that is wrongly accepted can get
// worse with no other difference, as when its bytes now swallow the next instruction.
bool wf_has_difference(const wf_judgement *judgement, const wf_difference *wanted);

// Whether two answers to one case are the same, but for the wording of a refusal or a crash.
bool wf_same_answer(const wf_answer *a, const wf_answer *b, wf_verb verb);

#endif
