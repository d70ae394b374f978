#include "oracles/laws.h"

#include <string.h>

// Decodes from the very end of an array, where a sanitizer sees any read past `size`.
static wf_outcome decode_exactly(const wf_target *target, const uint8_t *bytes, size_t size, wf_unit *out) {
  uint8_t copy[WF_MAX_BYTES];
  return wf_decode(target, memcpy(copy + sizeof copy - size, bytes, size), size, out);
}

// Every shorter prefix is truncated; bytes after the end change nothing.
static bool length_holds(const wf_unit *unit, const uint8_t *bytes) {
  if (wf_fuses(unit)) return true;
  wf_unit other;
  for (size_t size = 0; size < unit->size; size++)
    if (decode_exactly(&unit->target, bytes, size, &other) != WF_TRUNCATED) return false;
  uint8_t longer[WF_MAX_BYTES];
  memset(longer, 0xff, sizeof longer);
  memcpy(longer, bytes, unit->size);
  return wf_decode(&unit->target, longer, sizeof longer, &other) <= WF_ILLEGAL && wf_equal(unit, &other);
}

static bool reassemble(const wf_unit *unit, wf_unit *out) {
  char text[WF_MAX_TEXT];
  return wf_parse(&unit->target, text, wf_print(unit, text), NULL, out, NULL) == WF_ASSEMBLED;
}

const char *wf_check_bytes(const wf_target *target, const uint8_t *bytes, size_t size) {
  wf_unit unit, again;
  wf_outcome outcome = wf_decode(target, bytes, size, &unit);
  if (outcome == WF_UNDEFINED || outcome == WF_TRUNCATED) return NULL;

  uint8_t encoded[WF_MAX_BYTES];
  if (unit.size > size || wf_encode(&unit, encoded) != unit.size || memcmp(encoded, bytes, unit.size) != 0)
    return "Bytes";
  if (decode_exactly(target, encoded, unit.size, &again) != outcome || !wf_equal(&unit, &again))
    return "Idempotence";
  if (!length_holds(&unit, bytes)) return "Length";

  bool assembles = reassemble(&unit, &again); // for any unit, since its printer must not fail either
  if (outcome == WF_VALID && !wf_inexpressible_bits(&unit, NULL) && !(assembles && wf_same(&unit, &again)))
    return "Text";
  return NULL;
}

const char *wf_check_text(const wf_target *target, const char *text, size_t length) {
  wf_unit written, decoded, again;
  wf_error error;
  if (wf_parse(target, text, length, NULL, &written, &error) != WF_ASSEMBLED) return NULL;
  uint8_t first[WF_MAX_BYTES], second[WF_MAX_BYTES];
  size_t size = wf_encode(&written, first);
  if (wf_decode(target, first, size, &decoded) != WF_VALID || !reassemble(&decoded, &again) ||
      wf_encode(&again, second) != size || memcmp(first, second, size) != 0)
    return "Source";
  return wf_check_bytes(target, first, size);
}
