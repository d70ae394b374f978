#include "oracles/kernels/traits.h"

#include <elf.h>
#include <stdio.h>
#include <strings.h>
#include <sys/param.h>

#include "oracles/base/amdgpu_elf.h"
#include "oracles/base/memory.h"

#define ANY_TYPE "any"
#define COMMON "common"
#define IN_LDS "lds"
#define OPTIONAL "optional"
#define LAST 3U // of each list; for a binding or a type, it stands for all further ones

static const char *const bindings[] = {"local", "global", "weak", "unique"},
                         *const visibilities[] = {"", "internal", "hidden", "protected"},
                         *const types[] = {"", "object", "function", "special"};

void wf_write_traits(wf_traits traits, char out[WF_MAX_TRAITS]) {
  const char *type = traits.type == WF_ANY_TYPE ? ANY_TYPE : types[MIN(traits.type, LAST)];
  (void)snprintf(out, WF_MAX_TRAITS, "%s%s%s%s%s%s%s", bindings[MIN(traits.binding, LAST)],
                 traits.visibility ? " " : "", visibilities[MIN(traits.visibility, LAST)],
                 traits.type ? " " : "", type,
                 traits.special_section == SHN_COMMON       ? " " COMMON
                 : traits.special_section == SHN_AMDGPU_LDS ? " " IN_LDS
                                                            : "",
                 traits.is_optional ? " " OPTIONAL : "");
}

// Four letters tell each word, so FUNC is `function`.
static bool read_word(wf_span word, const char *const *names, unsigned *out) {
  for (unsigned i = 0; i <= LAST; i++)
    if (word.size >= 4 && word.size <= strlen(names[i]) && !strncasecmp(word.data, names[i], word.size))
      return *out = i, true;
  return false;
}

bool wf_read_traits(const char *text, wf_traits *out) {
  bool has_binding = false;
  *out = (wf_traits){0};
  for (wf_span rest = wf_span_of(text); rest.size;) {
    wf_span word = wf_span_word(&rest);
    if (wf_span_is(word, ANY_TYPE)) out->type = WF_ANY_TYPE;
    if (wf_span_is(word, COMMON)) out->special_section = SHN_COMMON;
    if (wf_span_is(word, IN_LDS)) out->special_section = SHN_AMDGPU_LDS;
    out->is_optional |= wf_span_is(word, OPTIONAL);
    has_binding |= read_word(word, bindings, &out->binding);
    (void)(read_word(word, visibilities, &out->visibility) || read_word(word, types, &out->type));
  }
  return has_binding;
}
