#include <string.h>

#include "isa/gcn/gen/gen.h"

output made = {
    .pieces.item_size = sizeof(gcn_piece),
    .storage_maps.item_size = sizeof(gcn_storage_map),
    .value_names.item_size = sizeof(gcn_name),
    .operands.item_size = sizeof(gcn_operand),
    .shapes.item_size = sizeof(gcn_shape),
    .variants.item_size = sizeof(gcn_variant),
    .chains.item_size = sizeof(uint32_t),
    .cells.item_size = sizeof(uint32_t),
    .windows.item_size = sizeof(gcn_window),
    .choices.item_size = sizeof(gcn_choice),
    .scalars.item_size = sizeof(gcn_scalar),
    .effects.item_size = sizeof(gcn_effects),
    .rows.item_size = sizeof(gcn_row),
    .row_lists.item_size = sizeof(uint32_t),
    .directs.item_size = sizeof(gcn_direct),
};

gcn_name intern_text(const line *at, const char *name) {
  if (!made.names) {
    made.names = allocate(GCN_HASH_SLOTS, sizeof *made.names);
    made.names[made.name_count++] = "";
  }
  size_t length = strlen(name);
  if (!length) return 0;
  uint32_t place = gcn_hash(name, length);
  for (; made.name_slots[place]; place = (place + 1) % GCN_HASH_SLOTS)
    if (equal(made.names[made.name_slots[place]], name)) return made.name_slots[place];
  if (2 * made.name_count >= GCN_HASH_SLOTS) fail(at, "too many names for GCN_HASH_SLOTS");
  made.names[made.name_count] = copy_text(name, length);
  return made.name_slots[place] = (gcn_name)made.name_count++;
}

gcn_name intern(const line *at, const char *name) {
  if (strlen(name) >= GCN_MAX_NAME) fail(at, "the name '%s' is too long", name);
  return intern_text(at, name);
}
