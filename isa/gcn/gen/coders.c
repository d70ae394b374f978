// For each shape, two functions that move its fields out of the words and into them. As straight code that
// is much quicker than loops over pieces and operands. Shapes share a function where they can.
#include <inttypes.h>
#include <stdlib.h>

#include "isa/gcn/gen/gen.h"

static const gcn_piece *pieces_of(const gcn_shape *shape) {
  return (const gcn_piece *)(void *)made.pieces.items + shape->pieces;
}

// All that an unpacker depends on, with no padding.
typedef struct {
  uint32_t pieces, piece_count, doubtful;
  struct look_up {
    uint32_t field, mask, scale, direct, accepts, on_bus;
  } look_ups[GCN_MAX_OPERANDS];
} recipe;

static recipe recipe_of(const gcn_shape *shape) {
  recipe out = {.pieces = shape->pieces, .piece_count = shape->piece_count};
  for (uint32_t rest = shape->checked; rest; rest &= rest - 1) {
    unsigned i = (unsigned)__builtin_ctz(rest);
    const gcn_operand *each = (const gcn_operand *)(void *)made.operands.items + shape->operands + i;
    if (each->direct)
      out.look_ups[i] = (struct look_up){each->field,  each->direct_mask, each->scale,
                                         each->direct, each->accepts,     each->flags >> FLAG_bus & 1};
    else
      out.doubtful |= GCN_BIT(i);
  }
  return out;
}

// The pieces of a field are neighbours.
static void put_unpacker(const gcn_shape *shape, const recipe *of) {
  const gcn_piece *first = pieces_of(shape);
  put("static uint32_t unpack%u(uint64_t w0, uint64_t w1, uint64_t w2, uint32_t *restrict f, const "
      "gcn_direct *d) {\n"
      "(void)w0, (void)w1, (void)w2, (void)f, (void)d;\n",
      shape->coder);
  for (const gcn_piece *each = first; each < first + shape->piece_count; each++)
    put("f[%u] %s= ((uint32_t)(w%u >> %u) & %#xU) << %u;\n", each->field,
        each > first && each[-1].field == each->field ? "|" : "", each->word, each->low, each->mask,
        each->shift);
  put("return %#xU", of->doubtful);
  for (unsigned i = 0; i < GCN_MAX_OPERANDS; i++) {
    const struct look_up *each = &of->look_ups[i];
    if (each->direct)
      put("\n+ gcn_look_up(&d[%u + ((f[%u] & %u) << %u)], %u, %u, %u)", each->direct, each->field, each->mask,
          each->scale, each->accepts, each->on_bus, i);
  }
  put(";\n}\n");
}

static void put_packer(const gcn_shape *shape, uint32_t number) {
  const gcn_piece *first = pieces_of(shape);
  put("static void pack%u(const uint32_t *f, uint64_t *w) {\n(void)f, (void)w;\n", number);
  for (const gcn_piece *each = first; each < first + shape->piece_count; each++)
    put("w[%u] = (w[%u] & ~UINT64_C(%#" PRIx64 ")) | (uint64_t)(f[%u] >> %u & %#xU) << %u;\n", each->word,
        each->word, (uint64_t)each->mask << each->low, each->field, each->shift, each->mask, each->low);
  put("}\n");
}

void put_coders(void) {
  gcn_shape *shapes = (void *)made.shapes.items;
  pool recipes = {.item_size = sizeof(recipe)}, lists = {.item_size = 2 * sizeof(uint32_t)};
  uint32_t *packers = allocate(made.shapes.count, sizeof *packers);
  for (gcn_shape *shape = shapes; shape < shapes + made.shapes.count; shape++) {
    size_t unpacker_count = recipes.count, packer_count = lists.count;
    recipe own = recipe_of(shape);
    shape->coder = (uint16_t)pool_add(&recipes, &own, 1);
    packers[shape->coder] = pool_add(&lists, (uint32_t[]){shape->pieces, shape->piece_count}, 1);
    if (recipes.count > unpacker_count) put_unpacker(shape, &own);
    if (lists.count > packer_count) put_packer(shape, packers[shape->coder]);
  }
  put("const gcn_coder wf_gcn_coders[] = {\n");
  for (size_t i = 0; i < recipes.count; i++) put("{unpack%zu,pack%u},\n", i, packers[i]);
  put("};\n");
  free(packers);
  pool_free(&recipes);
  pool_free(&lists);
}
