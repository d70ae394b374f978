// The RUN lines of a lit test that run llvm-mc.
#ifndef WF_RUN_LINES_H
#define WF_RUN_LINES_H

#include "oracles/cases/case.h"

typedef struct {
  wf_verb verb;
  const wf_machine *machine;
  const char *part;   // the name of the one part of the file that it reads, as with split-file; or NULL
  bool is_assumed;    // it names no GPU, and `machine` has the one that the user gave
  bool has_subarch;   // its triple names the GPU, as amdgpu9.0a does from LLVM 23 on
  bool checks_output; // it is more than a test of diagnostics, and is not expected to fail
  bool round_trips;   // a second llvm-mc takes its output in the other direction
  bool writes_object;
} wf_run_line;

typedef struct {
  wf_run_line *items; // the caller frees them
  size_t count;
  size_t unread;    // RUN lines with a substitution that the file does not define
  bool is_lit_test; // there is some RUN line, even if of another tool or another architecture
} wf_run_lines;

// RUN lines that give llvm-mc the same input in the same way are joined. If none names a GPU, they get that
// of `assumed`, or are left out where that is NULL.
wf_run_lines wf_read_run_lines(wf_span text, const wf_machine *assumed);

// Gives `take` each RUN line, whatever it runs, with its continuations and substitutions. The result has no
// items.
wf_run_lines wf_each_run_line(wf_span text, void (*take)(void *context, wf_span pipeline), void *context);

// Whether the line starts a part of the file, as `//--- NAME` does; then it sets `name`.
bool wf_starts_part(wf_span line, wf_span *name);

#endif
