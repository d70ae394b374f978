// The types are those of LLVM's "User Guide for AMDGPU Backend".
#include "isa/kernel/relocation.h"
#include "isa/text/lexer.h"

// clang-format off
static const wf_relocation_type types[] = {
  // name                    specifier        number, size, is relative
  {"R_AMDGPU_NONE",          NULL,            0,  0, false},
  {"R_AMDGPU_ABS32_LO",      "abs32@lo",      1,  4, false},
  {"R_AMDGPU_ABS32_HI",      "abs32@hi",      2,  4, false},
  {"R_AMDGPU_ABS64",         "abs64",         3,  8, false},
  {"R_AMDGPU_REL32",         NULL,            4,  4, true},
  {"R_AMDGPU_REL64",         "rel64",         5,  8, true},
  {"R_AMDGPU_ABS32",         NULL,            6,  4, false},
  {"R_AMDGPU_GOTPCREL",      "gotpcrel",      7,  4, true},
  {"R_AMDGPU_GOTPCREL32_LO", "gotpcrel32@lo", 8,  4, true},
  {"R_AMDGPU_GOTPCREL32_HI", "gotpcrel32@hi", 9,  4, true},
  {"R_AMDGPU_REL32_LO",      "rel32@lo",      10, 4, true},
  {"R_AMDGPU_REL32_HI",      "rel32@hi",      11, 4, true},
  {"R_AMDGPU_RELATIVE64",    NULL,            13, 8, false},
  {"R_AMDGPU_REL16",         NULL,            14, 2, true},
};

static const char *const synonyms[][2] = {
  {"BFD_RELOC_NONE", "R_AMDGPU_NONE"},
  {"BFD_RELOC_32",   "R_AMDGPU_ABS32"},
  {"BFD_RELOC_64",   "R_AMDGPU_ABS64"},
};
// clang-format on

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool is_name(const char *known, const char *text, size_t length) {
  return strlen(known) == length && !memcmp(known, text, length);
}

const wf_relocation_type *wf_relocation_at(size_t index) {
  return index < COUNT(types) ? &types[index] : NULL;
}

const wf_relocation_type *wf_relocation_numbered(unsigned number) {
  for (size_t i = 0; i < COUNT(types); i++)
    if (types[i].number == number) return &types[i];
  return NULL;
}

const wf_relocation_type *wf_relocation_named(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT(synonyms); i++)
    if (is_name(synonyms[i][0], name, length)) length = strlen(name = synonyms[i][1]);
  for (size_t i = 0; i < COUNT(types); i++)
    if (is_name(types[i].name, name, length)) return &types[i];
  return NULL;
}

const wf_relocation_type *wf_relocation_specified(const char *specifier, size_t length) {
  for (size_t i = 0; i < COUNT(types); i++)
    if (types[i].specifier &&
        !wf_name_distance(specifier, length, types[i].specifier, strlen(types[i].specifier)))
      return &types[i];
  return NULL;
}
