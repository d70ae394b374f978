// The newest installed llvm-mc, run on a whole file of source.
#ifndef WF_WHOLE_FILES_H
#define WF_WHOLE_FILES_H

#include "oracles/base/names.h"
#include "oracles/cases/case.h"

typedef enum {
  WF_LLVM_LISTING, // source with everything expanded, and each instruction's encoding in a comment
  WF_LLVM_OBJECT,
} wf_llvm_output;

typedef struct {
  const wf_machine *machine;
  const char *path;        // files are included from its folder, and from the current one
  const wf_names *symbols; // to define, each as NAME=VALUE; may be NULL
} wf_source_setting;

// Returns NULL, or the first error, in text that lives for ever.
const char *wf_llvm_assemble_file(wf_span source, const wf_source_setting *setting, wf_llvm_output kind,
                                  wf_buffer *out);

#endif
