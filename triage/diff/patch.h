// Which of the lines that a patch changes a run has reached, in an instrumented subject that is built with
// the patch.
#ifndef WF_PATCH_H
#define WF_PATCH_H

#include <jansson.h>

#include "oracles/subjects/coverage/subject_coverage.h"

typedef struct {
  struct wf_changed_line {
    const char *file; // interned
    unsigned line;    // in the new file. Where lines are only removed, it is the one that follows them
  } * lines;
  size_t count;
  struct wf_patched_line { // each line of a hunk that the new file has
    const char *file;
    unsigned line;
    uint64_t hash;
  } * texts;
  size_t text_count;
} wf_patch;

#define WF_BUILT_SOURCE "built-source" // beside bin/, where `instrument` copies what it builds

// Reads a unified diff, and ends the program if the file is none.
wf_patch wf_read_patch(const char *path);

// Ends the program if a file in this folder lacks a line that the patch gives it.
void wf_check_patch_applied(const wf_patch *patch, const char *folder);

// Each says what the run has reached so far: as lines of text, and as the value of the key `patch`.
void wf_put_patch_coverage(wf_buffer *out, const wf_patch *patch, wf_subject_coverage *subject);
json_t *wf_patch_coverage_json(const wf_patch *patch, wf_subject_coverage *subject);

void wf_patch_free(wf_patch *patch);

#endif
