// Cases from the files and folders that users name.
#ifndef WF_INPUTS_H
#define WF_INPUTS_H

#include "oracles/cases/case.h"

// Reads a case file, a recording, a corpus file, or a folder of them, such as the output of a campaign.
// A file that is none of these ends the program, unless it only lies in such a folder.
void wf_read_cases(const char *path, wf_case_sink sink);

typedef struct {
  wf_case_sink sink;
  // Called before the cases of each file, with who answered them if it is a recording, or NULL. May be NULL.
  void (*start_file)(void *context, const char *recorded_subject);
  // Gets each file in a folder that holds no cases, but for those that wavefuzz writes beside its own. May be
  // NULL.
  void (*take_other)(void *context, const char *path);
  bool skips_packed_text;
  // Is offered each file first, and returns whether it has read it. May be NULL.
  bool (*take_whole)(void *context, const char *path, bool is_in_folder);
} wf_case_reader;

// The same, and its functions get the sink's context.
void wf_read_case_files(const char *path, wf_case_reader reader);

// The name under which a corpus keeps a kernel case. The caller frees it.
char *wf_kernel_file_name(const wf_case *one);

// Returns false if the bytes are not a packed input.
bool wf_unpack_cases(wf_span packed, wf_case_sink sink);

// Whether a text file is to be read as a case file, by its rows or its name.
bool wf_is_meant_for_cases(const char *path, wf_span text);

// Reads the rows of a case file. Returns NULL, or what is wrong with line number `line`.
const char *wf_read_rows(wf_span text, wf_case_sink sink, size_t *line);

// Appends a case to a packed input, which it starts if that is empty. The case must be for the same target
// and verb as the others. Returns false for any verb but dis and asm, and for text that does not fit on one
// line.
bool wf_pack_case(wf_buffer *packed, const wf_case *one);

#endif
