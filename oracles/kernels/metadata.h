// The notes that the directives of a source ask for.
#ifndef WF_METADATA_H
#define WF_METADATA_H

#include "isa/source/source.h"
#include "oracles/base/memory.h"

// Adds the note for the text of a block or a directive. Returns false if it is not clear what that holds:
// the text is no plain YAML or list of numbers, or assemblers may read it in several ways.
bool wf_put_note_of_source(wf_buffer *notes, wf_metadata_kind kind, wf_span text);

#endif
