// A case as the plain example of an opcode and form, with some properties changed. Shrinking takes edits
// away, scanning changes their values, and spreading makes the same edits to other examples.
#ifndef WF_RECIPE_H
#define WF_RECIPE_H

#include "triage/shrink/properties.h"

#define WF_MOST_EDITS 40

typedef struct {
  const char *name; // of a property
  uint64_t value;
} wf_edit;

typedef struct {
  wf_verb verb;
  const wf_machine *machine;
  const wf_unit *plain; // NULL for bytes that are like no instruction
  wf_edit edits[WF_MOST_EDITS];
  size_t count;
} wf_recipe;

// The recipe whose edits are the fields in which the case differs from its plain example. A statement gets
// the core's own spelling by it. Returns false if there is none.
bool wf_recipe_by_fields(const wf_properties *properties, wf_arena *arena, wf_recipe *out);

// The same by the words of a statement, which keeps their spelling.
bool wf_recipe_by_words(const wf_properties *properties, wf_arena *arena, wf_recipe *out);

// The plain example that is most like a statement. Returns false if the core does not know its mnemonic.
bool wf_model_of(const wf_case *statement, wf_unit *out);

// The edit of this name, or NULL.
static inline const wf_edit *wf_edit_of(const wf_recipe *recipe, const char *name) {
  for (size_t i = 0; i < recipe->count; i++)
    if (!strcmp(recipe->edits[i].name, name)) return &recipe->edits[i];
  return NULL;
}

void wf_recipe_set(wf_recipe *recipe, const char *name, uint64_t value);

// Makes the case, or returns false if a value does not fit. An edit of a field that the example lacks does
// nothing.
bool wf_make_case(const wf_recipe *recipe, wf_arena *arena, wf_properties *out);

// The same for the input alone, which is quicker.
bool wf_make_input(const wf_recipe *recipe, wf_arena *arena, wf_case *out);

#endif
