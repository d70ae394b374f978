// For each shape, two functions that move its fields out of the words and into them. As straight code that
// is much quicker than loops over pieces and operands. Shapes share a function where they can.
#include <inttypes.h>
#include <stdlib.h>

#include "isa/gcn/gen/gen.h"

#define BUS_RULES (GCN_BIT(RULE_constant_bus) | GCN_BIT(RULE_narrow_bus))

// All that a packer depends on: the pieces, each with the index of its value in place of its field.
typedef struct {
  uint32_t count;
  gcn_piece pieces[2 * GCN_STORED_FIELDS];
} packing;

// All that an unpacker depends on. Neither has padding.
typedef struct {
  uint32_t packing, stored_count, marks;
  struct look_up {
    uint32_t index, mask, scale, direct, marks, scalar_bit;
  } look_ups[GCN_MAX_OPERANDS];
} recipe;

static packing packing_of(const gcn_shape *shape) {
  packing out = {.count = shape->piece_count};
  if (out.count > COUNT(out.pieces))
    fail(NULL, "a form of %s has too many pieces", made.names[shape->format]);
  for (size_t i = 0; i < out.count; i++) {
    out.pieces[i] = ((const gcn_piece *)(void *)made.pieces.items)[shape->pieces + i];
    out.pieces[i].field = ((const gcn_storage_map *)(void *)made.storage_maps.items)[shape->storage_map]
                              .of[out.pieces[i].field];
  }
  return out;
}

// One read of the constant bus breaks none of its rules.
static recipe recipe_of(const gcn_shape *shape, uint32_t packing_number) {
  bool is_unusual = shape->doubtful || shape->rules & ~BUS_RULES || shape->traits[TRAIT_x_short];
  recipe out = {packing_number, shape->stored_count, is_unusual ? GCN_UNUSUAL : 0, {{0}}};
  for (uint32_t rest = shape->checked & ~shape->doubtful, count = 0; rest; rest &= rest - 1) {
    const gcn_operand *each =
        (const gcn_operand *)(void *)made.operands.items + shape->operands + __builtin_ctz(rest);
    out.look_ups[count++] = (struct look_up){
        each->index,  each->direct_mask,   each->scale,
        each->direct, gcn_marks_for(each), (each->flags >> FLAG_scalar_bit & 1) << each->source};
  }
  return out;
}

static void put_unpacker(const packing *fields, const recipe *recipe, uint32_t number) {
  put("static uint32_t unpack%u(uint64_t w0, uint64_t w1, uint64_t w2, uint32_t *restrict f, const "
      "gcn_direct *d) {\n"
      "(void)w0, (void)w1, (void)w2, (void)f, (void)d;\n",
      number);
  for (unsigned index = 0; index < recipe->stored_count; index++) {
    bool is_due = index >= GCN_FIXED_INDICES;
    for (const gcn_piece *each = fields->pieces; each < fields->pieces + fields->count; each++)
      is_due |= each->field == index;
    if (!is_due) continue;
    put("f[%u] = 0", index);
    for (const gcn_piece *each = fields->pieces; each < fields->pieces + fields->count; each++)
      if (each->field == index)
        put(" | ((uint32_t)(w%u >> %u) & %#xU) << %u", each->word, each->low, each->mask, each->shift);
    put(";\n");
  }
  put("return %#xU", recipe->marks);
  for (const struct look_up *each = recipe->look_ups;
       each < recipe->look_ups + GCN_MAX_OPERANDS && each->direct; each++)
    put("\n+ (d[%u + ((size_t)(f[%u] & %u) << %u) - (f[F_scalar] & %u ? CODE_VGPR : 0)].marks & %#xU)",
        each->direct, each->index, each->mask, each->scale, each->scalar_bit, each->marks);
  put(";\n}\n");
}

static void put_packer(const packing *fields, uint32_t number) {
  put("static void pack%u(const uint32_t *restrict f, uint64_t *w) {\n(void)f, (void)w;\n", number);
  for (unsigned word = 0; word < WF_GCN_WORDS; word++) {
    uint64_t all = 0;
    for (const gcn_piece *each = fields->pieces; each < fields->pieces + fields->count; each++)
      if (each->word == word) all |= (uint64_t)each->mask << each->low;
    if (!all) continue;
    put("w[%u] = (w[%u] & ~UINT64_C(%#" PRIx64 "))", word, word, all);
    for (const gcn_piece *each = fields->pieces; each < fields->pieces + fields->count; each++)
      if (each->word == word)
        put(" | (uint64_t)(f[%u] >> %u & %#xU) << %u", each->field, each->shift, each->mask, each->low);
    put(";\n");
  }
  put("}\n");
}

void put_coders(void) {
  const gcn_shape *shapes = (void *)made.shapes.items;
  pool recipes = {.item_size = sizeof(recipe)}, packings = {.item_size = sizeof(packing)};
  uint16_t *coders = allocate(made.shapes.count, sizeof *coders);
  for (size_t i = 0; i < made.shapes.count; i++) {
    size_t unpacker_count = recipes.count, packer_count = packings.count;
    packing fields = packing_of(&shapes[i]);
    recipe own = recipe_of(&shapes[i], pool_add(&packings, &fields, 1));
    coders[i] = pool_add_near(&recipes, &own, 1);
    if (recipes.count > unpacker_count) put_unpacker(&fields, &own, coders[i]);
    if (packings.count > packer_count) put_packer(&fields, own.packing);
  }
  put("const gcn_coder wf_gcn_coders[] = {\n");
  for (size_t i = 0; i < recipes.count; i++)
    put("{unpack%zu,pack%u},\n", i, ((const recipe *)(void *)recipes.items)[i].packing);
  put("};\n");
  gcn_variant *variants = (void *)made.variants.items;
  for (size_t i = 1; i < made.variants.count; i++) variants[i].coder = coders[variants[i].shape];
  gcn_choice *choices = (void *)made.choices.items;
  for (gcn_choice *each = choices; each < choices + made.choices.count; each++) {
    each->size = shapes[variants[each->last].shape].size;
    each->coder = variants[each->last].coder & 0xfffU;
    if (each->coder != variants[each->last].coder) fail(NULL, "the tables have outgrown gcn_choice");
  }
  free(coders);
  pool_free(&recipes);
  pool_free(&packings);
}
