#include "isa/gcn/unit.h"

const gcn_symbol *wf_gcn_find_symbol(uint32_t isas, gcn_set set, const char *name, size_t length) {
  const gcn_symbol *first = &wf_gcn_symbols[wf_gcn_sets[set].first];
  for (const gcn_symbol *each = first; each < first + wf_gcn_sets[set].count; each++)
    if (each->isas & isas && wf_gcn_names[each->name].length == length &&
        !memcmp(name_text(each->name), name, length))
      return each;
  return NULL;
}

#define X(name) #name,
const char *const wf_form_suffixes[] = {GCN_SUFFIXES(X)};
#undef X
_Static_assert(GCN_SUFFIX_COUNT == WF_FORM_SUFFIXES, "isa.h has another number of suffixes");
