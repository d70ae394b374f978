// One coverage-guided engine running one harness, in a working folder of its own.
#ifndef WF_ENGINE_H
#define WF_ENGINE_H

#include <sys/types.h>

#include "oracles/case.h"

typedef enum { WF_LIBFUZZER, WF_AFL } wf_engine_kind;

typedef struct {
  wf_engine_kind kind;
  wf_verb verb;
  char *harness, *folder;
  char *seeds;   // the driver fills this folder
  char *corpus;  // what the engine keeps
  char *crashes; // the inputs that ended the harness; not all files there are packed inputs
  char *hangs;
  pid_t child; // 0 while it is not running
} wf_engine;

const char *wf_engine_name(wf_engine_kind kind);

// "bytes" or "text".
const char *wf_harness_name(wf_verb verb);

// Ends the program if the harness or the engine is missing.
void wf_engine_prepare(wf_engine *engine, wf_engine_kind kind, wf_verb verb, const char *work);

// `settings` are the two variables of harness.h, as NAME=VALUE.
void wf_engine_start(wf_engine *engine, const char *const settings[2]);
bool wf_engine_has_ended(wf_engine *engine);
void wf_engine_stop(wf_engine *engine);

// Ends the program with the last of what the engine printed.
_Noreturn void wf_engine_fail(const wf_engine *engine);
void wf_engine_free(wf_engine *engine);

#endif
