// The instructions that one subject has on one GPU, as far as probes show them.
//
// `learn` makes two surveys with the same probes: one of the subject on the new GPU, and one of the core on
// the known GPU. Where the two observe the same, the known GPU's row can be copied, with the flags that no
// probe shows.
#ifndef WF_SURVEY_H
#define WF_SURVEY_H

#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/cases/statement.h"
#include "oracles/subjects/subject.h"

#define WF_SLOTS 5 // of a signature

typedef enum {
  WF_CONSTANTS_UNKNOWN, // the operand takes no inline constant
  WF_CONSTANTS_I16,
  WF_CONSTANTS_F16,
  WF_CONSTANTS_BF16,
  WF_CONSTANTS_V2F16,
  WF_CONSTANTS_V2BF16,
  WF_CONSTANTS_32,
  WF_CONSTANTS_64
} wf_constants;

// What an operand may be.
enum {
  WF_TAKES_VGPR = 1,
  WF_TAKES_AGPR = 2,
  WF_TAKES_SGPR = 4,
  WF_TAKES_INLINE = 8,
  WF_TAKES_EXEC = 16,
  WF_TAKES_LDS = 32,
  WF_TAKES_ANY = 63
};

typedef struct {
  size_t word;    // its place in the statement; 0 if the instruction has no such slot
  uint32_t width; // in registers
  unsigned takes; // of WF_TAKES_
  wf_constants constants;
  bool has_modifiers, is_half;
} wf_observed_slot;

typedef struct {
  const char *mnemonic, *format;
  uint32_t opcode;
  size_t model; // the known GPU's row from whose example the bytes were made
  wf_span bytes, text;
  bool needs_true16;
  bool assembles; // otherwise nothing is known but the widths
  wf_observed_slot slots[WF_SLOTS];
  const char *flags;      // that probes show, with blanks
  const char *other_text; // the shapes of the words that are no slot, such as `0x$` or `off`
} wf_observed;

typedef struct {
  wf_subject *subject;
  wf_target like;                        // in True16 mode, if it has one
  const wf_machine *machine, *in_true16; // `in_true16` is NULL if `like` has no such mode
  wf_observed *found;
  size_t count;
  wf_subject *answers; // every answer so far
  wf_cases waiting;
  wf_map asked;
} wf_survey;

// ---- questions.c ----

wf_survey wf_survey_start(wf_subject *subject, const char *cpu, const wf_target *like);
void wf_survey_free(wf_survey *survey);

// A subject is quick only in batches. So the first time that a case is asked, it is put on a list and the
// answer is WF_STATUS_UNRECORDED. The caller repeats its work until wf_survey_flush has had nothing to ask.
wf_answer wf_survey_ask(wf_survey *survey, wf_case one);
bool wf_survey_flush(wf_survey *survey);

// ---- opcodes.c ----

// Tries every opcode of every format, and fills `found` up to the slots' words and widths.
void wf_find_opcodes(wf_survey *survey);

// The number of characters that two mnemonics share at their start and at their end.
size_t wf_likeness(const char *a, const char *b);

// ---- operands.c ----

// Fills the rest of `found`, from what the subject's assembler takes.
void wf_probe_operands(wf_survey *survey);

// ---- signature.c ----

// The signature in the language of operands.tbl. `known` tells which classes a format gives without being
// told.
const char *wf_draft_signature(const wf_observed *observed, const wf_survey *known);

// ---- leftovers.c ----

// Adds a comment for each word that the subject prints, and that is in neither survey nor in the known GPU's
// tables.
void wf_list_unknown_words(wf_survey *survey, wf_buffer *out);

#endif
