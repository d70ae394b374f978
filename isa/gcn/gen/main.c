#include <stdlib.h>

#include "isa/gcn/gen/gen.h"

static void add_mode(const context *mode) {
  gcn_mode next = {.features = features_of(mode),
                   .isa_bit = GCN_BIT(mode->isa),
                   .wave64 = mode->wave64,
                   .true16 = mode->true16};
  placed_variant *variants = NULL;
  size_t count = expand_mode(mode, &variants);
  index_mode(mode, variants, count, &next);
  free(variants);
  name_values(&next);
  describe_scalars(mode, &next);
  made.modes = grow(made.modes, made.mode_count, sizeof next);
  made.modes[made.mode_count++] = next;
}

int main(int argc, char **argv) {
  if (argc != 3) fail(NULL, "usage: %s TABLE_FOLDER OUTPUT.c", argv[0]);
  // Chain 0 is the empty one, and variant 0 ends a chain.
  (void)pool_add(&made.chains, &(uint32_t){0}, 1);
  (void)pool_add(&made.variants, &(gcn_variant){0}, 1);
  read_targets(argv[1]);
  read_operands(argv[1]);
  read_layouts(argv[1]);
  read_instructions(argv[1]);
  read_aliases(argv[1]);
  read_symbols(argv[1]);
  check_flags();
  static context mode;
  for (mode.isa = 0; mode.isa < isa_count; mode.isa++) {
    const isa *each = &isas[mode.isa];
    for (size_t i = 0; i < each->wave_count * each->half_count; i++) {
      mode.wave64 = each->waves[i % each->wave_count];
      mode.true16 = each->halves[i / each->wave_count];
      add_mode(&mode);
    }
  }
  add_shortcuts();
  write_output(argv[2]);
  return 0;
}
