// The names by which a reply may give a field: the core's, or those of AMD's manuals.
#ifndef WF_FIELD_NAMES_H
#define WF_FIELD_NAMES_H

#include "oracles/base/names.h"
#include "oracles/cases/case.h"

#define WF_LITERAL "literal" // the name of that field

// AMD's name for a field of ours, or for `width` of its bits from `shift` on. A width of 0 is the whole
// field.
typedef struct {
  const char *name, *field;
  unsigned shift, width;
  // If it is not NULL, `name` has this meaning only in a reply that gives `beside` too. It is then a name of
  // ours with another meaning, or with none if `field` is empty.
  const char *beside;
  unsigned bias; // which the field has more than the value that is given
} wf_field_synonym;

extern const wf_field_synonym wf_field_synonyms[];
extern const size_t wf_field_synonym_count;

typedef struct {
  size_t index; // of the unit's field, or SIZE_MAX if it has none of this name
  wf_field field;
  const wf_field_synonym *synonym; // NULL for the field's own name
} wf_named_field;

// Names match in any case, and the core's own go first.
wf_named_field wf_field_named(const wf_unit *unit, wf_span name);

// The same for a name in a reply, whose other names can change what this one means.
wf_named_field wf_field_in_reply(const wf_unit *unit, wf_span name, wf_span reply);

// The names, synonyms included, of all the fields that the GPU's instructions have. They live for ever.
const wf_names *wf_field_names(const wf_gpu *gpu);

#endif
