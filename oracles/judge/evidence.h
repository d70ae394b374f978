// Everything that is known about one case when it is judged.
#ifndef WF_EVIDENCE_H
#define WF_EVIDENCE_H

#include "oracles/judge/judge.h"

// What the subject or the reference has answered. An answer that was not asked for has the status
// WF_STATUS_UNRECORDED.
typedef struct {
  wf_subject_kind kind;
  wf_subject *writer;  // whose habits and styles its replies follow; NULL for the core in a reference's place
  bool is_llvm;        // its assembler defines the syntax, and departures.tsv knows some of its answers
  wf_answer first;     // to the case
  wf_answer back;      // in the other direction: about its answer, or if it refused, about the other side's
  wf_answer again;     // on a GPU ahead of the core, the answer to the reverse case of `back`
  wf_answer canonical; // of a decoder that refused, to the same bytes with the ignored bits canonical
} wf_side;

typedef struct {
  const wf_judge *judge;
  const wf_case *question;
  wf_side subject, reference;
  wf_answer reading; // a live reference's assembly of the subject's text
} wf_evidence;

// Whether the subject can only be checked against its own round trip, since the core does not know the GPU.
static inline bool wf_lacks_reference(const wf_evidence *evidence) {
  return evidence->question->machine->ahead && evidence->reference.kind == WF_SUBJECT_CORE;
}

// Whether both sides have given one answer, but for spacing and for the words of a refusal.
static inline bool wf_answer_alike(const wf_evidence *evidence) {
  const wf_answer *given = &evidence->subject.first, *expected = &evidence->reference.first;
  return given->status == expected->status && wf_span_equal(given->bytes, expected->bytes) &&
         (evidence->question->verb != WF_DIS || !wf_has_instruction(given) ||
          wf_same_words(given->text, expected->text));
}

// Fills the judgement, but for the impacts of its differences.
void wf_decide(const wf_evidence *evidence, wf_judgement *out, wf_arena *arena);

// Gives each difference of the judgement its impact.
void wf_rate_differences(const wf_case *one, wf_judgement *judgement);

// Gives the judgement a copy of the differences.
void wf_keep_differences(const wf_differences *differences, wf_judgement *out, wf_arena *arena);

#endif
