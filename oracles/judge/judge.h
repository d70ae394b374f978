// The judge holds a subject's answers against a reference's.
#ifndef WF_JUDGE_H
#define WF_JUDGE_H

#include "oracles/base/map.h"
#include "oracles/judge/aliases.h"
#include "oracles/judge/compare.h"
#include "oracles/subjects/subject.h"

typedef struct {
  wf_verdict verdict;
  bool is_finding;
  bool compared;       // both sides had an opinion
  bool by_length;      // the subject's decoder gave no text, so nothing else was compared
  bool by_mnemonic;    // its operands could not be compared
  bool by_fields;      // it gave those, and they were compared
  uint8_t effect_keys; // how many keys of effects it gave
  bool lacks_effects;  // it lacks a key of effects that a stored reply has
  bool in_dialect;     // its text, or the statement that it was asked, is in a syntax of its own
  bool text_is_right;  // a decoding's round trip fails, so the fault is the assembler's
  bool text_hangs;     // the subject's assembler hangs on the text of this decoding
  bool doubts_decoder; // a statement in a dialect is assembled right, and its bytes seem to be misprinted
  bool is_masked;      // a fault, such as another length or format, keeps the rest from being compared
  bool is_settled;     // a kernel case with no finding, that is taken or compared
  bool is_doubtful_refusal; // both sides refuse a file, which may still be valid
  bool is_partly_unchecked; // the reference cannot tell all of a file's object
  const char *departure;    // the name of the row of departures.tsv that has this answer, or NULL
  wf_answer answer, expected;
  wf_differences differences; // a finding has at least one
} wf_judgement;

wf_impact wf_worst_impact(const wf_judgement *judgement);

// Which of the texts that a live decoder prints are given to its assembler.
typedef enum {
  WF_REASSEMBLE_ALL,
  // Not the reference's own text, which a search sends as a case of its own. If the assembler is slow, nor
  // any other that the core reads as the instruction that it came from.
  WF_REASSEMBLE_DOUBTFUL,
} wf_reassembly;

typedef struct {
  wf_subject *subject, *reference;
  wf_limits limits; // for the subject; where a member is 0, its usual one holds
  bool strict;
  bool checks_laws;     // false where a harness has checked them already
  bool requires_fields; // a decoder must give text or fields with a mnemonic, and its offers to omit are void
  const char *omit;     // NULL, or patterns for the fields that the subject does not model
  wf_aliases aliases;
} wf_judge;

static inline bool wf_is_live(const wf_judge *judge) {
  return judge->subject->kind == WF_SUBJECT_LIVE || judge->reference->kind == WF_SUBJECT_LIVE;
}

// `always` is NULL, or says for each case whether its text is reassembled whatever the policy. What the
// judgements point to lives in `arena`, or as long as the cases and subjects.
void wf_judge_cases(wf_judge *judge, const wf_case *cases, size_t count, wf_reassembly policy,
                    const bool *always, wf_judgement *out, wf_arena *arena);

// The same, where the subject has been asked these cases already.
void wf_judge_answers(wf_judge *judge, const wf_case *cases, const wf_answer *answers, size_t count,
                      wf_reassembly policy, wf_judgement *out, wf_arena *arena);

#endif
