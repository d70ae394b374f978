// The words of a case and of its answers that a difference is about. A title quotes only these.
#ifndef WF_WORDING_H
#define WF_WORDING_H

#include "triage/shrink/trials.h"

// Words with blanks between them. Either may be empty.
typedef struct {
  wf_buffer right; // of the expected text, or of the statement that was given
  wf_buffer given; // that the subject has printed in their place
} wf_wording;

// For a decoder's reply, in text or in fields.
wf_wording wf_wording_of_decoding(const wf_trial *example, const wf_difference *difference);

// For the input of an assembler or an encoder, of which `statement` is the text. `given` stays empty.
wf_wording wf_wording_of_statement(const wf_case *statement, const wf_difference *difference);

// Adds the words of the text that the plain example of its opcode lacks.
void wf_put_unusual_words(wf_buffer *out, const wf_case *one, wf_span text);

void wf_wording_free(wf_wording *words);

#endif
