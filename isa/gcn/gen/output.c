#include <inttypes.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

// Writes an array, with `one` as the body of a loop over `item`.
#define ARRAY(type, name, items, count, one)                              \
  do {                                                                    \
    put("_Alignas(64) const " #type " wf_gcn_" #name "[] = {\n");         \
    const type *first = (const void *)(items);                            \
    for (const type *item = first; item < first + (count); item++) (one); \
    put("};\n");                                                          \
  } while (0)
#define POOL(type, name, one) ARRAY(type, name, made.name.items, made.name.count, one)

static void put_operand(const gcn_operand *o) {
  put("{%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,{%u},%u,%u,%u,%u,%u,%u,%u,%u},\n", o->flags, o->initial, o->accepts,
      o->bias, o->name, o->map, o->syntax, o->field, o->index, o->constants, o->sizer, o->set, o->width,
      o->source, o->scale, o->low, o->bits, o->count, o->direct, o->direct_mask);
}

static void put_shape(const gcn_shape *s) {
  put("{{%#" PRIx64 ",%#" PRIx64 "},{%#" PRIx64 ",%#" PRIx64 ",%#" PRIx64 "},%u,%u,%u,%u,", s->fixed[0],
      s->fixed[1], s->idle[0], s->idle[1], s->idle[2], s->operands, s->pieces, s->silent, s->doubtful);
  put("%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%#" PRIx64 ",{", s->size, s->operand_count, s->piece_count,
      s->field_count, s->stored_count, s->plain_count, s->suffix, s->prints_suffix, s->checked, s->rules,
      s->storage_map, s->format, s->opcode);
  for (size_t i = 0; i < GCN_TRAIT_COUNT; i++) put("%u,", s->traits[i]);
  put("},%u,%u,%d,%d,%d},\n", s->form, s->encoding, s->has_plain_literal, s->has_fixed_field, s->is_branch);
}

static void put_storage_map(const gcn_storage_map *map) {
  put("{{");
  for (size_t i = 0; i < GCN_FIELD_COUNT; i++) put("%u,", map->of[i]);
  put("}},\n");
}

static void put_effects(const gcn_effects *effects) {
  put("{%u,%u,{", effects->may_read, effects->may_write);
  for (size_t i = 0; i < GCN_PLACE_COUNT; i++) put("%u,", effects->roles[i]);
  put("},%u,%u},\n", effects->flow, effects->flows);
}

static void put_row(const gcn_row *row) {
  put("{%u,%u,%u,%u,%u,%u,%u,{", row->variant, row->opcode, row->opcode_offset, row->mnemonic, row->signature,
      row->flags, row->slot_fields);
  for (size_t i = 0; i < GCN_OPCODE_BITS; i++) put("%u,", row->opcode_places[i]);
  put("}},\n");
}

static void put_names(void) {
  size_t offset = 0;
  put("const gcn_name_entry wf_gcn_names[] = {\n");
  for (size_t i = 0; i < made.name_count; offset += strlen(made.names[i++]) + 1)
    put("{%zu,%zu},\n", offset, strlen(made.names[i]));
  put("};\nconst char wf_gcn_characters[%zu] =\n", offset + GCN_MAX_NAME);
  for (size_t i = 0; i < made.name_count; i++) put("\"%s\\0\"\n", made.names[i]);
  put(";\nconst uint32_t wf_gcn_mnemonic_count = %zu;\n", made.mnemonic_count);
  // The mnemonics were entered first, so no other name lies on the way to one.
  ARRAY(gcn_name, mnemonic_slots, made.name_slots, GCN_HASH_SLOTS,
        put("%u,\n", *item < made.mnemonic_count ? *item : 0));
}

static void put_gpus(void) {
  size_t count = 0;
  if (made.mode_count > UINT8_MAX) fail(NULL, "the modes have outgrown gcn_gpu");
  put("const gcn_gpu wf_gcn_gpus[] = {\n");
  for (const isa *each = isas; each < isas + isa_count; each++) {
    for (size_t i = 4; i < each->source->count; i++, count++) {
      bool is_new = *each->source->words[i] == '+';
      const char *word = each->source->words[i] + is_new, *number = strchr(word, '='),
                 *old = strchr(word, ',');
      if (!number) fail(each->source, "expected NAME=NUMBER");
      put("{{\"%.*s\",\"%s\",%u},\"%s\",{%zu,%zu},%zu},\n", (int)(number - word), word, each->name,
          to_number(each->source, copy_text(number + 1, strcspn(number + 1, ","))), old ? old + 1 : "",
          each->first_mode[is_new], each->first_mode[true], mode_count(each));
    }
  }
  put("};\nconst uint32_t wf_gcn_gpu_count = %zu, wf_gcn_variant_count = %zu;\n", count, made.variants.count);
}

void write_output(const char *path) {
  open_output(path);
  put("// Generated from isa/gcn/tables.\n#include \"isa/gcn/model.h\"\n");
  put_names();
  put_gpus();
  put_coders();
  POOL(gcn_piece, pieces,
       put("{%u,%u,%u,%u,%u},\n", item->field, item->word, item->low, item->shift, item->mask));
  POOL(gcn_storage_map, storage_maps, put_storage_map(item));
  POOL(gcn_name, value_names, put("%u,\n", *item));
  POOL(gcn_operand, operands, put_operand(item));
  POOL(gcn_shape, shapes, put_shape(item));
  POOL(gcn_variant, variants,
       put("{{%#" PRIx64 ",%#" PRIx64 "},%#" PRIx64 ",%u,%u,%u,%u},\n", item->bits[0], item->bits[1],
           item->fixed, item->shape, item->coder, item->mnemonic, item->second));
  POOL(uint32_t, chains, put("%u,\n", *item));
  POOL(uint32_t, cells, put("%u,\n", *item));
  POOL(gcn_window, windows, put("{%u,%u,%u},\n", item->choices, item->mask, item->low));
  POOL(gcn_choice, choices,
       put("{%d,%d,%d,%d,%u,%u},\n", item->chain, item->size, item->last, item->coder, item->shared,
           item->shared_bits));
  POOL(gcn_scalar, scalars, put("{%u,%u},\n", item->classes, item->name));
  POOL(gcn_direct, directs, put("{\"%s\",%u,%u},\n", item->text, item->length, item->marks));
  POOL(gcn_effects, effects, put_effects(item));
  POOL(gcn_row, rows, put_row(item));
  POOL(uint32_t, row_lists, put("%u,\n", *item));
  ARRAY(gcn_mode, modes, made.modes, made.mode_count,
        put("{%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%u,%d,%d,%d},\n", item->windows, item->by_mnemonic,
            item->meanings, item->effects, item->all, item->variant_count, item->scalars, item->directs,
            item->value_names, item->rows, item->row_count, item->features, item->isa_bit, item->last_sgpr,
            item->first_ttmp, item->column, item->wave64, item->true16, item->newest));
  ARRAY(gcn_symbol, symbols, made.symbols, made.symbol_count,
        put("{%u,%u,%u,%u},\n", item->isas, item->value, item->name, item->alias));
  ARRAY(gcn_symbol_set, sets, made.sets, GCN_SET_COUNT,
        put("{%u,%u,%u,%u},\n", item->first, item->count, item->by_value, item->value_count));
  close_output(path);
}
