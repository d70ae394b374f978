// Releases 0.1 and 0.2 stored no rows. Their findings and entries become rows when they are loaded.
#ifndef WF_MIGRATION_H
#define WF_MIGRATION_H

#include "triage/describe/signature.h"
#include "triage/store/results.h"

// What an entry of those releases says of the cases that it accepts. A list that is empty or has `*` allows
// anything.
typedef struct {
  const char *signature; // empty in version 1
  wf_verdict kind;       // WF_VERDICT_COUNT for any
  wf_names fields;       // that the fault depends on
  wf_names gpus, modes, opcodes, forms;
  wf_names except; // sites
  wf_names given;  // what the title of an entry with no answer says of that
  wf_signature parsed;
} wf_old_rule;

// Reads the signature, if there is one. Returns false if it is malformed.
bool wf_old_rule_prepare(wf_old_rule *rule, const wf_machine *machine);

// Whether the rule of an entry whose case is `example` fits a difference of another case. The title may still
// rule that out.
bool wf_old_rule_accepts(const wf_old_rule *rule, const wf_case *example, const wf_properties *other,
                         const wf_difference *difference);

void wf_old_rule_free(wf_old_rule *rule);

// Adds the row of a stored example, labelled `name`. Its judgement has no differences; the row gets the one
// that the signature foretells, or else one of the judgement's kind.
wf_answer_row *wf_add_vague_row(wf_rows *rows, wf_answer_row example, const char *signature,
                                const char *name);

// Whether such a row has this answer. Those releases stored `ok` for what LLVM marks as invalid, and did not
// store which subject had answered.
bool wf_is_stored_answer(const wf_answer_row *vague, const wf_answer *answer);

// Gives a row to each open finding that has none. A run that was killed before it saved its rows has such
// findings too.
void wf_give_findings_rows(wf_results *results);

#endif
