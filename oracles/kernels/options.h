// What a kernel case says of how LLVM's tools are to be run. A program has its options in its first line:
//
//   ; RUN: llc -mtriple=amdgcn-amd-amdhsa -mattr=+cumode -global-isel
#ifndef WF_KERNEL_OPTIONS_H
#define WF_KERNEL_OPTIONS_H

#include "oracles/base/amdgpu_elf.h"
#include "oracles/cases/case.h"

#define WF_PROGRAM_MARK "; RUN: llc"

typedef struct {
  const char *system;   // what follows the architecture in the triple, such as -amd-amdhsa; may be empty
  const char *features; // all of them, with those of a target id such as gfx90a:xnack-
  const char *mode;     // those that change how code is decoded
  const char *others;   // the other options of llc, with blanks between them
} wf_tool_options;

// `features` are those of the case's machine. Returns NULL, or why no tool may be given the case: it would
// read or write other files.
const char *wf_read_tool_options(const wf_case *one, const char *features, wf_arena *arena,
                                 wf_tool_options *out);

// Whether a file has directives or symbols that only HSA has, and others that HSA lacks. No triple suits it.
bool wf_mixes_systems(wf_span source);

// The one that a file is assembled for. All but HSA keep a relocation's addend in its place.
wf_system wf_system_of(wf_span source);

// Whether an option of llc leaves it compiling the whole program, and names no file.
bool wf_is_harmless_option(wf_span word);

// Adds those of the features that change how code is decoded.
void wf_put_mode_features(wf_buffer *out, wf_span features);

#endif
