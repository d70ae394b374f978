// Work that is split over processes. Each job is a fork of the session with subjects of its own, and the
// parent gathers what they save.
#ifndef WF_JOBS_H
#define WF_JOBS_H

#include <signal.h>

#include "triage/run/sweeping.h"

#define WF_MOST_JOBS 256
#define WF_CLOSING_SECONDS 1.0 // after an interrupt or the end of --time, to finish with the cases in hand

// Set by SIGINT, SIGTERM and SIGHUP once wf_catch_interrupts has been called.
extern volatile sig_atomic_t wf_interrupted;
void wf_catch_interrupts(void);

typedef struct {
  size_t jobs;
  size_t shard, shards; // 0 shards if the run is none
  double seconds;       // to show the progress against; may be 0
  const char *plan;     // as in wf_tally
  const char *set;      // of --shard-set, or NULL
} wf_split;

typedef struct {
  wf_session *session;
  wf_share_of_work share;
  char *folder; // for its working files; NULL if the session has no folder
  double next_save, batch_started;
  size_t batch; // how many cases of a list it judges at once
  struct wf_progress *progress;
  wf_map saved; // by the id of a finding: how far it had grown then
} wf_job;

// The size of the next piece of work, after one of this size has taken these seconds. Pieces stay short, so
// that a slow subject neither overruns --time nor holds up the line of progress.
size_t wf_next_quota(size_t quota, double seconds, size_t most);

// Judges the cases that wait, if they are a batch, and then is a checkpoint. Returns false after an
// interrupt.
bool wf_job_should_continue(void *job, double share);

// Shows how far the job is, with the share of its work that is done if that is known, and now and then saves
// its results. Returns whether it did.
bool wf_job_checkpoint(wf_job *job, double share);

// Runs the jobs to their end, with their results added to the session's. Returns the worst of their exits.
wf_exit wf_run_jobs(wf_session *session, const wf_split *split, void (*work)(wf_job *job, void *context),
                    void *context);

#endif
