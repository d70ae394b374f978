// What the driver tells the harnesses and the mutators, through the environment.
#ifndef WF_SETTINGS_H
#define WF_SETTINGS_H

#include "isa/isa.h"

#define WF_QUEUE_VARIABLE "WAVEFUZZ_QUEUE"     // the path of the queue; /dev/null only sets the laws aside
#define WF_TARGETS_VARIABLE "WAVEFUZZ_TARGETS" // the numbers of the targets to try, with commas; all if unset
#define WF_SEARCH_VARIABLE "WAVEFUZZ_SEARCH"   // one of wf_search_names; `full` if unset
#define WF_PLUGIN_VARIABLE "WAVEFUZZ_PLUGIN"   // an instrumented plug-in that is given each case too
#define WF_LIKE_VARIABLE "WAVEFUZZ_CPU"        // the name under which the plug-in knows the one GPU

// The instructions after this many bytes of an input are only decoded. All go through the laws if it is
// empty.
#define WF_LAW_BYTES_VARIABLE "WAVEFUZZ_LAW_BYTES"

// The cases that the mutators aim at and that a plug-in is given, as by --valid-only, --only and --skip. Each
// is empty if it is not given.
#define WF_VALID_VARIABLE "WAVEFUZZ_VALID_ONLY"
#define WF_CANONICAL_VALUE "canonical" // of that variable, for --canonical
#define WF_ONLY_VARIABLE "WAVEFUZZ_ONLY"
#define WF_SKIP_VARIABLE "WAVEFUZZ_SKIP"

// The values of --search. From the second on, each has the aids of those before it.
typedef enum {
  WF_BLIND,       // random bytes
  WF_PLAIN,       // the engine alone
  WF_COVERAGE,    // with ISA coverage
  WF_AIMED,       // with the mutators
  WF_BLACK_BOX,   // with the sweep, which is the driver's part
  WF_FULL_SEARCH, // with the edges and comparisons of an instrumented LLVM
  WF_SEARCH_COUNT
} wf_search;

extern const char *const wf_search_names[WF_SEARCH_COUNT];

#define WF_MOST_TARGETS 512

typedef struct {
  wf_search search;
  wf_target targets[WF_MOST_TARGETS];
  size_t target_count, law_bytes;
  bool wanted[UINT16_MAX + 1]; // by number
} wf_settings;

// Read at the first call.
const wf_settings *wf_get_settings(void);

#endif
