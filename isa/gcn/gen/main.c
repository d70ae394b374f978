#include <stdlib.h>

#include "isa/gcn/gen/gen.h"

static void add_mode(const context *mode) {
  gcn_mode next = {.features = features_of(mode),
                   .isa_bit = GCN_BIT(mode->isa),
                   .column = (uint8_t)isas[mode->isa].column,
                   .wave64 = mode->wave64,
                   .true16 = mode->true16,
                   .newest = mode->newest};
  placed_variant *variants = NULL;
  size_t count = expand_mode(mode, &variants, &next);
  index_mode(mode, variants, count, &next);
  free(variants);
  name_values(&next);
  describe_scalars(mode, &next);
  made.modes = grow(made.modes, made.mode_count, sizeof next);
  made.modes[made.mode_count++] = next;
}

// The default mode comes first.
static void add_modes(isa *to, bool newest) {
  static context mode;
  mode = (context){.isa = (size_t)(to - isas), .newest = newest};
  bool true16_first = to->has_true16 && is_in_set("true16_by_default", &mode);
  to->first_mode[newest] = made.mode_count;
  for (size_t i = 0; i < mode_count(to); i++) {
    mode.wave64 = to->waves[i % to->wave_count];
    mode.true16 = true16_first == (i < to->wave_count);
    add_mode(&mode);
  }
}

int main(int argc, char **argv) {
  if (argc != 3) fail(NULL, "usage: %s TABLE_FOLDER OUTPUT.c", argv[0]);
  // Chain 0 is the empty one, and variant 0 ends a chain.
  (void)pool_add(&made.chains, &(uint32_t){0}, 1);
  (void)pool_add(&made.variants, &(gcn_variant){0}, 1);
  read_targets(argv[1]);
  read_flags(argv[1]);
  read_operands(argv[1]);
  read_layouts(argv[1]);
  read_instructions(argv[1]);
  read_aliases(argv[1]);
  read_effects(argv[1]);
  read_symbols(argv[1]);
  check_flags();
  for (isa *each = isas; each < isas + isa_count; each++) {
    if (!each->is_new) add_modes(each, false);
    add_modes(each, true);
  }
  add_shortcuts();
  write_output(argv[2]);
  return 0;
}
