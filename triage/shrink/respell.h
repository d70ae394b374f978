// Makes the edits of a recipe that are about words.
#ifndef WF_RESPELL_H
#define WF_RESPELL_H

#include "triage/shrink/recipe.h"

// `text` is the core's own for the recipe's example. Returns false if it has no place for a word.
bool wf_respell(const wf_recipe *recipe, wf_span text, wf_arena *arena, wf_span *out);

// Whether two words are modifiers of one name.
bool wf_same_modifier(wf_span a, wf_span b);

#endif
