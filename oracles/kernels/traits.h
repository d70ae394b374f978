// The binding, visibility and type of a symbol, as words: `global hidden function`.
#ifndef WF_TRAITS_H
#define WF_TRAITS_H

#include "isa/source/source.h"

#define WF_MAX_TRAITS 48

// As source.h numbers them.
typedef struct {
  unsigned binding, visibility, type;
  unsigned special_section; // SHN_COMMON and SHN_AMDGPU_LDS have a word
  bool is_optional;         // of an entry of the core: an object need not have the symbol
} wf_traits;

// The default visibility and the lack of a type have no word.
void wf_write_traits(wf_traits traits, char out[WF_MAX_TRAITS]);

// It also takes the words of readelf. Returns false if there is none for the binding, as for a mere label.
bool wf_read_traits(const char *text, wf_traits *out);

#endif
