// A decoder sees more than one instruction, and must not let what follows change its answer.
#include <stdlib.h>

#include "oracles/sweep/generator.h"

#define WORD 4
#define FUSING_DISTANCE 8 // from the start of a prefix to the instruction that it fuses with

typedef struct {
  uint8_t bytes[WF_GCN_BYTES];
  size_t size, example; // `example` is the index of the opcode and form that it comes from
  uint64_t form;        // with its format and size
  bool leads;           // it stands for its format and form, or it fuses
} instruction;

typedef struct {
  instruction *items;
  size_t count;
} instructions;

static void add(instructions *to, const uint8_t *bytes, size_t size, size_t example, uint64_t form,
                bool leads) {
  instruction next = {.size = size, example, form, leads};
  memcpy(next.bytes, bytes, size);
  WF_PUSH(to->items, to->count, next);
}

// A fused instruction is also taken apart, and each half stands for itself.
static instructions list_instructions(const wf_target *target) {
  instructions all = {0};
  wf_map forms = {0};
  for (size_t i = 0; i < wf_example_count(target); i++) {
    wf_unit unit, prefix;
    uint8_t bytes[WF_MAX_BYTES];
    if (!wf_example(target, i, &unit) || wf_part_count(&unit) || unit.size > WF_GCN_BYTES) continue;
    size_t size = wf_encode(&unit, bytes);
    uint64_t form = wf_hash_text(wf_form(&unit), wf_hash_text(wf_format(&unit), size));
    bool fuses = wf_fuses(&unit), leads = wf_map_add(&forms, form) || fuses;
    add(&all, bytes, size, i, form, leads);
    if (!fuses || size <= FUSING_DISTANCE ||
        wf_decode(target, bytes, FUSING_DISTANCE, &prefix) == WF_UNDEFINED)
      continue;
    add(&all, bytes, FUSING_DISTANCE, i, form, true);
    add(&all, bytes + FUSING_DISTANCE, size - FUSING_DISTANCE, i, form, true);
  }
  wf_map_free(&forms);
  return all;
}

static void emit_sequence(wf_generator *to, const instruction *first, size_t copies,
                          const instruction *second) {
  uint8_t bytes[3 * WF_GCN_BYTES];
  size_t size = 0;
  for (; copies--; size += first->size) memcpy(bytes + size, first->bytes, first->size);
  memcpy(bytes + size, second->bytes, second->size);
  wf_send(to, WF_DIS, (wf_span){(char *)bytes, size + second->size}, NULL);
}

static void emit_after(wf_generator *to, const instruction *first, const instructions *all,
                       bool by_every_opcode) {
  for (const instruction *second = all->items; second < all->items + all->count && to->site.is_wanted;
       second++) {
    if (second->leads == by_every_opcode) continue;
    emit_sequence(to, first, 1, second);
    if (first->size == WORD && second->leads) emit_sequence(to, first, FUSING_DISTANCE / WORD, second);
  }
}

void wf_emit_sequences(wf_generator *to, wf_generator *stand_ins, bool by_every_opcode) {
  instructions all = list_instructions(&to->machine->target);
  wf_map led = {0}; // the forms that have had a wanted instruction first
  wf_unit unit;
  for (const instruction *first = all.items; first < all.items + all.count; first++) {
    wf_generator *own = first->leads ? to : stand_ins;
    if (!own || !wf_example(&to->machine->target, first->example, &unit)) continue;
    wf_enter_opcode(own, &unit);
    if ((own->site.is_wanted && wf_map_add(&led, first->form)) || first->leads)
      emit_after(own, first, &all, by_every_opcode);
  }
  wf_map_free(&led);
  free(all.items);
}
