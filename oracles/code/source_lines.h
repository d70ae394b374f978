// The lines of assembly source, for readers that do not assemble it.
#ifndef WF_SOURCE_LINES_H
#define WF_SOURCE_LINES_H

#include "oracles/cases/case.h"

// The statement of a line, without its labels and its comment.
wf_span wf_statement_of(wf_span line);

// Whether a word has the form of a mnemonic, which need not be one that the core knows.
bool wf_looks_like_mnemonic(wf_span word);

// The machine that the line names, if it is an .amdgcn_target directive; otherwise NULL.
const wf_machine *wf_declared_machine(wf_span line);

#define WF_TEXT_BUNDLE_MARK "# __CLANG_OFFLOAD_BUNDLE____" // START__ or END__ follows

// A stretch of source for one GPU.
typedef struct {
  wf_span text;
  const wf_machine *machine; // from its .amdgcn_target, with the wave size that it states; or NULL
  bool is_for_host;
} wf_source_part;

// Takes the next part off the source. A part ends with its entry of an offload bundle, as clang writes one
// with
// --gpu-bundle-output -S. With `ends_at_target`, it also ends before an .amdgcn_target for another GPU.
wf_source_part wf_next_source_part(wf_span *source, bool ends_at_target);

// Each of these is called with each line in turn, and keeps its state in the flag, which starts as false.

// Takes what lies between /* and */ off a line, where that comment spans lines.
wf_span wf_outside_comments(wf_span line, bool *in_comment);

// Whether the line belongs to a block of metadata, which is YAML.
bool wf_is_metadata(wf_span line, bool *in_block);

#endif
