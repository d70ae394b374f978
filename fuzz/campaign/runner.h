// An engine as a source of cases: it is seeded, given turns and restarted when it dies, and its corpus and
// crash files are collected.
#ifndef WF_RUNNER_H
#define WF_RUNNER_H

#include "fuzz/campaign/engine.h"
#include "fuzz/campaign/jobs.h"
#include "fuzz/campaign/queue.h"
#include "fuzz/campaign/seeds.h"
#include "triage/run/crashes.h"

typedef struct {
  wf_job *job;
  wf_engine engine;
  wf_queue queue;
  wf_sample sample; // of other cases of the run, which become seeds when the engine starts
  uint64_t seed;
  size_t starts, turns, fruitless, crash_count;
  uint64_t *recent; // hashes of cases
  wf_map files;     // of the engine, that have been dealt with
  wf_crash_files crashes;
} wf_runner;

void wf_runner_open(wf_runner *runner, wf_job *job, const wf_engine_plan *plan, wf_verb verb, uint64_t seed);

// Lets the engine make `quota` bytes of inputs, or what it can before `deadline`, and judges their cases.
void wf_runner_turn(wf_runner *runner, size_t quota, double deadline);

// Keeps what the engine has added to its corpus, and triages its crash files.
void wf_runner_collect(wf_runner *runner);

// Stops the engine and empties its folders. The next turn starts it from a sample of the corpus.
void wf_runner_reset(wf_runner *runner);
void wf_runner_close(wf_runner *runner);

#endif
