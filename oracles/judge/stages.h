// The stages by which decide.c comes from the evidence to a verdict. Each runs once, and adds to a
// wf_decision:
//
//   standard.c   chooses the answer that the subject is held to
//   reading.c    reads what the text of each decoder stands for
//   answers.c    compares the two answers, and lists their differences
//   excuses.c    finds the reason, if there is one, why those are no fault
#ifndef WF_STAGES_H
#define WF_STAGES_H

#include "oracles/judge/encodings.h"
#include "oracles/judge/evidence.h"

typedef enum { WF_NO_TEXT, WF_IN_FIELDS, WF_IN_OWN_SYNTAX, WF_IN_LLVM_SYNTAX } wf_notation;

typedef struct {
  wf_notation notation;
  wf_span text;     // with our mnemonics
  bool is_verbatim; // it has the words of the other side, and so was not parsed
  wf_span meaning;  // the bytes that text in LLVM's syntax stands for; empty if that is not known
} wf_reading;

typedef struct {
  const wf_evidence *evidence;
  const wf_case *question;
  wf_arena *arena;
  wf_judgement *out;

  // The core's reading of a case of bytes. `unit` is filled unless that is undefined or truncated.
  wf_outcome outcome;
  const wf_unit *unit;

  wf_side standard;
  bool is_replaced;  // the standard is the core's answer, in place of the reference's
  bool is_binding;   // it is a row of a case file, which is expected as it is written
  wf_verdict caveat; // what a right answer gets in place of `agree`, for want of a sound reference

  wf_reading given, expected;
  wf_differences differences;
  bool names_ignored_bits; // the reply gives ignored bits as a field that no like instruction has
} wf_decision;

void wf_choose_standard(wf_decision *decision);

// Adds a difference for each word that cannot be read, and for a mnemonic that is renamed.
void wf_read_decodings(wf_decision *decision);

wf_verdict wf_find_differences(wf_decision *decision);

// Returns the verdict that takes the fault's place, or the fault if nothing excuses it.
wf_verdict wf_excuse(const wf_decision *decision, wf_verdict fault);

// ---- For the stages ----

static inline wf_verdict wf_note(wf_decision *decision, wf_verdict kind, wf_wrong wrong, const char *text) {
  WF_PUSH(decision->differences.items, decision->differences.count, wf_difference_of(kind, wrong, text));
  return kind;
}

// Notes that the subject names another instruction of the same format, if that has another opcode number.
bool wf_note_other_mnemonic(wf_decision *decision, wf_verdict kind, wf_span text);

// Notes a crash by its stack, or else by its message without the words that are about this case alone.
wf_verdict wf_note_death(wf_decision *decision, wf_verdict kind, wf_span message);

// Whether the subject's assembler has refused the text of its decoder, or died of it.
bool wf_refuses_own_text(const wf_decision *decision);

// The kind of a difference in wrong text. A crash of the assembler on that text is a fault of its own.
wf_verdict wf_kind_of_wrong_text(const wf_decision *decision);

#endif
