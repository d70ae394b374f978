// Sending an instruction with a change, as bytes and as text.
#include "oracles/sweep/generator.h"

void wf_emit_text(wf_generator *to, wf_span text) { wf_send(to, WF_ASM, text, NULL); }

// What decodes is sent as text too: it must assemble if it is valid, and be refused if it is illegal.
wf_outcome wf_emit_decoded(wf_generator *to, const uint8_t *bytes, size_t size, wf_unit *out) {
  char text[WF_MAX_TEXT];
  wf_outcome outcome = wf_decode(&to->machine->target, bytes, size, out);
  wf_send(to, WF_DIS, (wf_span){(const char *)bytes, size}, outcome <= WF_ILLEGAL ? out : NULL);
  if (to->site.is_wanted && !to->bytes_only && outcome <= WF_ILLEGAL)
    wf_send(to, WF_ASM, (wf_span){text, wf_print(out, text)}, out);
  return outcome;
}

void wf_emit_bytes(wf_generator *to, const uint8_t *bytes, size_t size) {
  wf_unit unit;
  if (to->site.is_wanted) (void)wf_emit_decoded(to, bytes, size, &unit);
}

size_t wf_encode_padded(const wf_unit *unit, uint8_t out[WF_MAX_BYTES + WF_TRAILING]) {
  size_t size = wf_encode(unit, out);
  memcpy(out + size, (uint8_t[WF_TRAILING]){0x34, 0x12}, WF_TRAILING);
  return size + WF_TRAILING;
}

void wf_emit_with_bits(wf_generator *to, const wf_unit *unit, const uint8_t *bits, uint64_t value) {
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING];
  size_t size = wf_encode_padded(unit, bytes);
  for (size_t bit = 0; bit < 8 * unit->size; bit++) {
    uint8_t mask = (uint8_t)(1U << bit % 8);
    if (!(bits[bit / 8] & mask)) continue;
    bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~mask) | (value & 1 ? mask : 0));
    value >>= 1;
  }
  wf_emit_bytes(to, bytes, size);
}

// The bits outside every field are the opcode, the fixed bits and the ignored ones.
void wf_emit_other_bits(wf_generator *to, const wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES + WF_TRAILING], in_field[WF_MAX_BYTES] = {0};
  size_t size = wf_encode_padded(unit, bytes);
  for (size_t i = 0; i < wf_field_count(unit); i++) {
    wf_field field;
    wf_field_get(unit, i, &field);
    for (size_t k = 0; k < unit->size; k++) in_field[k] |= field.bits[k];
  }
  for (size_t bit = 0; bit < 8 * unit->size; bit++) {
    if (in_field[bit / 8] >> bit % 8 & 1) continue;
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    wf_emit_bytes(to, bytes, size);
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
  }
  wf_emit_bytes(to, bytes, unit->size - 4);
}

void wf_emit_spliced(wf_generator *to, wf_span before, const char *middle, wf_span after) {
  if (!to->site.is_wanted) return;
  wf_buffer text = {0};
  wf_buffer_printf(&text, "%.*s%s%.*s", WF_SPAN_ARGS(before), middle, WF_SPAN_ARGS(after));
  wf_emit_text(to, wf_buffer_span(&text));
  wf_buffer_free(&text);
}

void wf_emit_foreign(wf_generator *to, const wf_gpu *other) {
  wf_target modes[WF_MAX_MODES];
  (void)wf_gpu_modes(other, modes);
  for (size_t i = 0; i < wf_example_count(modes); i++) {
    wf_unit unit, own;
    char text[WF_MAX_TEXT];
    if (!wf_example(modes, i, &unit) || !wf_map_add(&to->seen, wf_hash_text(wf_mnemonic(&unit), 1))) continue;
    size_t length = wf_print(&unit, text);
    wf_enter_foreign(to, &unit);
    if (wf_parse(&to->machine->target, text, length, NULL, &own, NULL) != WF_ASSEMBLED ||
        strcmp(wf_mnemonic(&own), wf_mnemonic(&unit)) != 0)
      wf_emit_text(to, (wf_span){text, length});
  }
}
