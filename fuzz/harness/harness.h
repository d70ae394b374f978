// What the harnesses share.
//
// Run directly, a harness aborts on a broken law. Under the driver it writes each input to a queue instead.
#ifndef WF_HARNESS_H
#define WF_HARNESS_H

#include "fuzz/harness/channel.h"
#include "oracles/cases/packed.h"

// Checks the laws for a case. `unit` is filled if `*outcome` is valid or illegal.
typedef const char *wf_law_check(const wf_target *target, const uint8_t *input, size_t size, wf_unit *unit,
                                 wf_outcome *outcome);

int wf_harness_run(wf_packed_kind kind, wf_law_check *check, const uint8_t *data, size_t size);

// Aborts once one input has had this much processor time since the call; 0 ends the watch.
void wf_watch_for_hang(int seconds);

// ---- feedback.c: ISA coverage, in the way that the engine reads it ----

void wf_feed_back(const wf_unit *unit);

// Gives an input coverage of its own if it is one that has taken a new edge of the subject.
void wf_feed_back_discovery(const wf_guidance *guidance, const uint8_t *data, size_t size);

// ---- plugin.c: an instrumented plug-in ----

void wf_load_plugin(const char *path);
void wf_run_plugin(const uint8_t *data, size_t size, wf_channel *channel); // `channel` may be NULL
_Noreturn void wf_serve_plugin(const char *path);

// ---- sort.c: see WF_SORT_VARIABLE ----

_Noreturn void wf_sort_inputs(void);

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
