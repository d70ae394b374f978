// Tests in the style of llvm/test/MC.
#ifndef WF_LIT_H
#define WF_LIT_H

#include "oracles/base/map.h"
#include "oracles/subjects/subject.h"
#include "triage/store/results.h"

typedef enum {
  WF_LIT_TAKES,
  WF_LIT_REFUSES,
  WF_LIT_SURVIVES, // the bytes may decode or not, but llvm-mc must not crash
} wf_lit_demand;

// One line of input, and what is checked of its output.
typedef struct {
  const wf_machine *machine;
  unsigned release; // of LLVM, which decides the triple
  wf_verb verb;
  wf_lit_demand demand;
  const char *format, *form; // of the instruction, or empty
  const char *line, *check, *note;
  wf_span bytes, text; // that it is to give, if it is to be taken
  bool is_exact;       // `check` is all that llvm-mc prints, as update_mc_test_checks.py would write it
} wf_lit_case;

typedef struct {
  unsigned release; // of the LLVM that the next cases are for; 0 is the oldest that the core follows
  wf_lit_case *cases;
  size_t count;
  size_t left_out;  // cases that llvm-mc or FileCheck cannot be given
  size_t failing;   // cases that wf_lit_keep_passing has taken out
  size_t unchecked; // cases on which the LLVM that was asked has no opinion
  wf_map seen;
  wf_arena texts;
} wf_lit;

// The release of a subject with this name and version, or 0 if it is no LLVM.
unsigned wf_llvm_release(const char *name, const char *version);

// Adds a check that the case gets this answer. `note` may be empty. A check that is there already is passed
// over; one that llvm-mc or FileCheck cannot be given safely is counted as left out.
void wf_lit_add(wf_lit *tests, const wf_case *one, const wf_answer *expected, const char *note);

// Adds a test of the assembler and one of the disassembler for a valid instruction.
void wf_lit_add_unit(wf_lit *tests, const wf_unit *unit);

// Sets the check of a case that is to be taken. `text` or `bytes` may be empty, where it is not known.
void wf_lit_check_output(wf_lit *tests, wf_lit_case *one, wf_span text, wf_span bytes);

// Whether lit and FileCheck would take the text for nothing but text.
bool wf_lit_is_harmless(wf_span text);

// ---- lit_spelling.c. `llvm` is a subject for which wf_runs_llvm_mc holds. ----

// Whether the text is some spelling of the instruction with these bytes.
bool wf_spells(const wf_machine *machine, wf_span text, wf_span bytes);

// Makes each check what that LLVM prints, where it takes or refuses the case as the check demands.
void wf_lit_copy_output(wf_lit *tests, wf_subject *llvm);

// The same for tests of valid instructions, but those for which it gives other bytes or none are taken out.
// Where only its text is wrong, a FIXME above the test gives the right one.
void wf_lit_keep_passing(wf_lit *tests, wf_subject *llvm);

// ---- lit_findings.c ----

// Adds tests that hold the right answers, so that each fails until its fault is fixed.
void wf_lit_add_findings(wf_lit *tests, const wf_findings *findings);

// ---- lit_additions.c ----

// If `root` is a tree like llvm/test/MC, appends each test of a valid instruction to the file that has the
// most like it, with a check for each of that file's RUN lines. Those that no file can take stay in `tests`.
// Without `llvm`, the checks hold the core's answers.
void wf_lit_append(wf_lit *tests, wf_subject *llvm, const char *root);

// ---- lit_files.c ----

// Writes the tests and frees them. `path` is that of -o, or NULL for standard output.
//
// It is a folder if there is one, if it ends with a slash, or if it is new and has no suffix, without which
// lit would not run a file. A folder gets AMDGPU/*.s and Disassembler/AMDGPU/*.txt, and loses none of its
// files. Any other path gets all the tests as one file.
void wf_lit_write(wf_lit *tests, const char *path);

#endif
