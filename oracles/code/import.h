// Cases from users' own files: code objects and what embeds them, dumps of code, assembly source, and LLVM's
// lit tests.
#ifndef WF_IMPORT_H
#define WF_IMPORT_H

#include "oracles/base/names.h"
#include "oracles/code/run_lines.h"

// Where in a text file a case comes from. It is all zero for machine code.
typedef struct {
  size_t line;       // 0 if llvm-mc has expanded the file
  wf_span statement; // the line without its labels and its comment
  const wf_run_line *run;
  bool is_lit_test;
} wf_import_place;

// Why something gives no case.
typedef enum {
  WF_NEEDS_ADDRESS, // lines
  WF_IN_MACRO,
  WF_NO_STATEMENT,
  WF_UNREAD_RUN_LINES,
  WF_UNDEFINED_WORDS, // words of code
  WF_OTHER_OBJECTS,   // code objects
  WF_OMISSIONS
} wf_omission;

typedef struct {
  // The caller sets these. `machine` may be NULL. If given, it is the one GPU taken from containers, and the
  // GPU of a file that names none.
  const wf_machine *machine;
  const char *path;        // for the files that it includes; with NULL, llvm-mc is never run
  const wf_names *symbols; // for llvm-mc to define, each as NAME=VALUE; may be NULL
  wf_case_sink sink;
  wf_names *unread_parts; // gets a phrase for each embedded file or array that is left out. With NULL and a
                          // path, standard error does

  wf_import_place place; // of the case that the sink is getting
  size_t left_out[WF_OMISSIONS];
  bool is_intact; // the file was refused for its kind, or for what it needs, and not for damage
} wf_importer;

// Returns NULL, or why the file is refused.
const char *wf_import(wf_importer *importer, wf_span file);

extern const char wf_import_no_gpu[]; // that answer, for a file that names no GPU

// A line for each kind of thing that was left out.
void wf_put_omissions(wf_buffer *out, const size_t counts[WF_OMISSIONS]);

#endif
