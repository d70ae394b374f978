// A case and its answer in plain memory, for code that is loaded at run time; and a plug-in as such code.
#ifndef WF_SLOT_H
#define WF_SLOT_H

#include "oracles/cases/case.h"

typedef struct {
  wf_verb verb;
  char cpu[64], features[160];
  size_t input_size;
  char *input; // with a terminator

  wf_status status;
  size_t size; // of `bytes`; for dis, of what was consumed
  uint8_t *bytes;
  char *text;
  size_t bytes_room, text_room;
} wf_slot;

#define WF_SLOT_ROOM ((size_t)3 * WF_MAX_TEXT) // is enough for any case that is asked at all

// Takes memory for the input and the answer from `*room`, which has WF_SLOT_ROOM, and moves it on. Returns
// false if the case is too long.
bool wf_slot_fill(wf_slot *slot, const wf_case *from, char **room);

// The answer, whatever has been written into the slot.
wf_answer wf_slot_answer(const wf_slot *slot, const wf_case *question, wf_arena *arena);

// With a plug-in's path in this variable, a harness does nothing but serve it through the pipe protocol.
#define WF_SERVE_VARIABLE "WAVEFUZZ_SERVE"

#define WF_PLUGIN_FLAGS                                                                              \
  "for libFuzzer build it with `clang -shared -fPIC -fsanitize=fuzzer-no-link`, and for AFL++ with " \
  "`afl-clang-fast -shared -fPIC`, using the clang that built wavefuzz's harnesses"

// Loads the one plug-in of this process. greeting->text gets its name, its version and its offers, with tabs
// between them; or why it cannot load.
bool wf_plugin_load(const char *path, wf_slot *greeting);
void wf_plugin_answer(wf_slot *slot);

#endif
