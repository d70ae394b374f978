// The sweep alone, with no engine.
#include "fuzz/campaign/campaign.h"
#include "triage/run/stored_rows.h"

// Describing waits for the cases that are quickly asked, since its budget is then spent where the rows are.
// The last depth can take hours, so it does not wait for that.
static bool go_on(void *context, double done) {
  wf_job *job = context;
  bool continues = wf_job_should_continue(job, done);
  if (!job->session->pending.count && wf_session_tally(job->session)->depths > WF_BROAD)
    wf_session_describe(job->session, false);
  return continues;
}

static void sweep(wf_job *job, void *context) {
  const wf_campaign *plan = context;
  const wf_target *targets = plan->engines.targets;
  size_t count = plan->engines.target_count;
  wf_session *session = job->session;
  wf_session_sweep(session, &(wf_sweep_task){targets, count, plan->depth,
                                             wf_verbs_of(session, targets, count), job->share, go_on, job});
  wf_session_ask_baseline(session, targets, count, job->share);
  wf_session_describe(session, true);
}

wf_exit wf_run_sweep(wf_session *session, const wf_campaign *plan) {
  return wf_run_jobs(session, &plan->split, sweep, (void *)plan);
}
