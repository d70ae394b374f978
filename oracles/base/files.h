// Files and folders. A failure ends the program with a message that names the path.
#ifndef WF_FILES_H
#define WF_FILES_H

#include "oracles/base/memory.h"

// `-` is standard input. A file of more than 4 GiB, or more than 256 MiB from a pipe or a device, fails with
// EFBIG.
wf_buffer wf_read_file(const char *path);
bool wf_try_read_file(const char *path, wf_buffer *out);
bool wf_read_descriptor(int descriptor, wf_buffer *out);
bool wf_write_descriptor(int descriptor, wf_span bytes);

// Makes UTF-8 of UTF-16, drops a byte order mark, and turns CRLF and CR into LF.
void wf_normalize_text(wf_buffer *text);

// A file that is only read, and may be large. A regular one is mapped, which spares a copy of it.
typedef struct {
  wf_span bytes;
  wf_span mapping;
  wf_buffer copy;
} wf_input;

wf_input wf_open_input(const char *path);
wf_buffer *wf_copy_input(wf_input *input); // for the caller to change, who then sets `bytes` again
void wf_normalize_input(wf_input *input);
void wf_close_input(wf_input *input);

// Writes the file whole or not at all. A file that exists keeps its permissions, and a symbolic link stays
// one. `-` is standard output.
void wf_write_file(const char *path, wf_span bytes);

// The same for a file in a folder. Reading returns false if there is none.
void wf_write_in(const char *folder, const char *name, wf_span bytes);
bool wf_try_read_in(const char *folder, const char *name, wf_buffer *out);

// A folder is written whole or not at all, too: it is filled as a hidden draft in `place`, and then given its
// path. If another process was first, that one's folder stays. One draft is open at a time.
const char *wf_start_draft(const char *place);
void wf_finish_draft(const char *path);

// Checked output; wf_flush must come before a successful exit.
void wf_output(wf_span bytes);
void wf_flush(void);

bool wf_is_folder(const char *path);
bool wf_exists(const char *path);
bool wf_is_same_file(const char *input, const char *output); // a regular one; the input may be `-`
void wf_make_folder(const char *path);                       // with its parents
void wf_remove_tree(const char *path);
// Makes the folder, refuses one that another run has, and removes the drafts that a killed run has left.
void wf_lock_folder(const char *folder);

// Calls `visit` for `path` if it is a file, or for the files below it in the order of their names.
// Links are followed, and names that start with a dot are passed over.
void wf_each_file(const char *path, void (*visit)(void *context, const char *file), void *context);

// Paths in the product, which the caller frees: a harness or another part, and shipped data.
char *wf_program_path(const char *name);
char *wf_data_path(const char *name);

// A path for such a part that has no blank, colon or comma, for settings that are lists of paths. It names a
// descriptor of this process, which stays open.
char *wf_part_by_descriptor(const char *name);

#endif
