// The notes in the section .note of a code object, and how two objects differ in them.
#ifndef WF_NOTES_H
#define WF_NOTES_H

#include "oracles/base/amdgpu_elf.h"
#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

#define WF_NOTE_ALIGNMENT 4
#define WF_DEEPEST_METADATA 32 // in arrays and maps; beyond that it is compared as bytes

// The type tells its owner.
void wf_put_note(wf_buffer *notes, uint32_t type, wf_span content);

// Compares what the notes say, whatever their order and encoding, and then empties both sections. It leaves
// them to be compared as data if either is malformed.
void wf_compare_notes(wf_object *right, wf_object *given, wf_breaches *out);

#endif
