// A field as the bytes have it. A unit's own value leaves out the bits that its instruction ignores, such as
// `abs` of a third source that it lacks.
#ifndef WF_RAW_BITS_H
#define WF_RAW_BITS_H

#include "isa/isa.h"

uint64_t wf_raw_bits(const wf_unit *unit, size_t index);

// Where each bit of a field's value is in an instruction.
typedef struct {
  uint16_t places[64];
} wf_field_layout;

uint64_t wf_bits_in_layout(const wf_unit *unit, const wf_field_layout *layout);
void wf_clear_layout(const wf_field_layout *layout, uint8_t bytes[WF_MAX_BYTES]);

// Whether the value is what some run of the unit's bits holds, among which is an ignored bit that is set. The
// run has `width` bits, or more if the value needs them.
bool wf_lies_in_ignored_bits(const wf_unit *unit, uint64_t value, unsigned width);

// What the other instructions of a GPU say about a field that one of them lacks.
typedef struct {
  const char *name;
  bool is_modifier; // text can leave it out, and it is small or instructions like this one have it
  bool has_place;   // in this format or one like it, so it cannot lie in bits that the unit ignores elsewhere
  uint64_t initial; // its default
  wf_field_layout *layouts; // in each encoding that starts as this one does and is as long
  size_t layout_count;
} wf_absent_field;

// Of a modifier, and of an operand. A result is good until the next call of either.
const wf_absent_field *wf_absent_field_of(const wf_unit *unit, const char *name);
const wf_absent_field *wf_absent_operand_of(const wf_unit *unit, const char *name);

#endif
