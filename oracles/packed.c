#include "oracles/packed.h"

#include <string.h>

#define VERSION '1'
#define WORD 4 // where the search resumes after bytes that are no instruction

bool wf_packed_open(wf_packed *packed, const uint8_t *data, size_t size) {
  if (size < WF_PACKED_HEADER || (data[0] != WF_PACKED_BYTES && data[0] != WF_PACKED_TEXT) ||
      data[1] != VERSION)
    return false;
  *packed = (wf_packed){.kind = data[0], .next = data + WF_PACKED_HEADER, .end = data + size};
  return wf_target_from_number(&packed->target, (uint16_t)(data[2] | data[3] << 8));
}

bool wf_packed_next(wf_packed *packed) {
  size_t left = (size_t)(packed->end - packed->next), step = 0;
  if (!left) return false;
  packed->input = packed->next;
  if (packed->kind == WF_PACKED_TEXT) {
    const uint8_t *line_break = memchr(packed->input, '\n', left);
    packed->size = line_break ? (size_t)(line_break - packed->input) : left;
    step = packed->size + 1;
  } else {
    wf_unit unit;
    packed->size = left < WF_MAX_BYTES ? left : WF_MAX_BYTES;
    step = wf_decode(&packed->target, packed->input, packed->size, &unit) <= WF_ILLEGAL ? unit.size : WORD;
  }
  packed->next += step < left ? step : left;
  return true;
}

void wf_packed_header(wf_packed_kind kind, const wf_target *target, uint8_t out[WF_PACKED_HEADER]) {
  uint16_t number = wf_target_number(target);
  memcpy(out, (uint8_t[]){(uint8_t)kind, VERSION, (uint8_t)number, (uint8_t)(number >> 8)}, WF_PACKED_HEADER);
}
