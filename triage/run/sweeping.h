// The sweep as a source of a session's cases.
#ifndef WF_SWEEPING_H
#define WF_SWEEPING_H

#include "triage/run/session.h"

// The part of a list of cases that one job of one shard asks.
typedef struct {
  size_t shard, shards; // 0 of 1 if the run is no shard
  size_t job, jobs;
} wf_share_of_work;

// All the cases of a site go to one job. So which of them are left out after its hangs does not depend on the
// number of jobs or shards.
bool wf_is_own_case(wf_share_of_work share, const wf_case *one);

// Whether the machine has the GPU and the tables of one of the targets.
bool wf_is_among_targets(const wf_machine *machine, const wf_target *targets, size_t count);

// Which verbs a search asks: those that the subject or the previous build has for any of the targets.
typedef struct {
  bool has[WF_VERB_COUNT];
} wf_verbs;

wf_verbs wf_verbs_of(const wf_session *session, const wf_target *targets, size_t count);

typedef struct {
  const wf_target *targets; // with the modes of a GPU together
  size_t target_count;
  wf_depth depth;
  wf_verbs verbs;
  wf_share_of_work share;
  // It is called when a case has been added, and judges those that wait when it sees fit. `done` is the share
  // of the work so far. It returns false to end the sweep.
  bool (*go_on)(void *context, double done);
  void *context;
} wf_sweep_task;

// Each depth covers every GPU before the next begins. The tally counts the depths that are finished.
void wf_session_sweep(wf_session *session, const wf_sweep_task *task);

// Notes among the answers which depths the whole run has finished for these targets.
void wf_session_note_passes(wf_session *session, const wf_target *targets, size_t count);

#endif
