#include "isa/source/predefined.h"

#include <stdlib.h>
#include <string.h>

// The digits of a name are hexadecimal, but for those of the major version.
unsigned wf_gpu_version(const wf_gpu *gpu, wf_version_part part) {
  const char *name = !strcmp(gpu->name, "gfx11-generic")   ? "gfx1103"
                     : !strcmp(gpu->name, "gfx13-generic") ? "gfx1310"
                                                           : gpu->name;
  char *end = NULL;
  unsigned number = (unsigned)strtoul(name + strcspn(name, "0123456789"), &end, 16);
  if (strstr(end, "generic")) number = number << 8 | (unsigned)strtoul(end + 1, NULL, 10) << 4;
  return part == WF_MAJOR ? 10 * (number >> 12) + (number >> 8 & 15)
                          : (part == WF_MINOR ? number >> 4 : number) & 15;
}

size_t wf_version_symbols(const wf_predefined_symbol **out) {
  static const wf_predefined_symbol symbols[] = {
      {".amdgcn.gfx_generation_number", WF_MAJOR},      {".amdgcn.gfx_generation_minor", WF_MINOR},
      {".amdgcn.gfx_generation_stepping", WF_STEPPING}, {".option.machine_version_major", WF_MAJOR},
      {".option.machine_version_minor", WF_MINOR},      {".option.machine_version_stepping", WF_STEPPING}};
  *out = symbols;
  return sizeof symbols / sizeof *symbols;
}
