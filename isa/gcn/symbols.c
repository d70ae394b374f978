#include "isa/gcn/unit.h"

gcn_name wf_gcn_name_of(const wf_unit *unit, gcn_set set, uint32_t value) {
  if (value >= wf_gcn_sets[set].value_count) return 0;
  for (const uint32_t *chain = &wf_gcn_chains[wf_gcn_cells[wf_gcn_sets[set].by_value + value]]; *chain;
       chain++)
    if (wf_gcn_symbols[*chain].isas & mode_of(unit)->isa_bit) return wf_gcn_symbols[*chain].name;
  return 0;
}

const gcn_symbol *wf_gcn_find_symbol(uint32_t isas, gcn_set set, const char *name, size_t length) {
  const gcn_symbol *first = &wf_gcn_symbols[wf_gcn_sets[set].first];
  for (const gcn_symbol *each = first; each < first + wf_gcn_sets[set].count; each++)
    if (each->isas & isas && wf_gcn_names[each->name].length == length &&
        !memcmp(name_text(each->name), name, length))
      return each;
  return NULL;
}
