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
} wf_patch;

// Reads a unified diff, and ends the program if the file is none.
wf_patch wf_read_patch(const char *path);

// Each says what the run has reached so far: as lines of text, and as the value of the key `patch`.
void wf_put_patch_coverage(wf_buffer *out, const wf_patch *patch, wf_subject_coverage *subject);
json_t *wf_patch_coverage_json(const wf_patch *patch, wf_subject_coverage *subject);

void wf_patch_free(wf_patch *patch);

#endif
