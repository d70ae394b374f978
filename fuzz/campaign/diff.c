#include "fuzz/campaign/diff.h"

#include <stdio.h>
#include <stdlib.h>

#include "fuzz/campaign/jobs.h"
#include "oracles/base/files.h"
#include "triage/diff/code_changes.h"

typedef struct {
  wf_job *job;
  const wf_diff *plan;
  double done; // to show for the cases that are not the sweep's
  bool stop;
} comparison;

static bool is_own(const comparison *comparison, const wf_case *one) {
  return !comparison->stop &&
         wf_is_among_targets(one->machine, comparison->plan->targets, comparison->plan->target_count) &&
         wf_is_own_case(comparison->job->share, one);
}

static void take_recorded(void *context, const wf_case *one, const wf_answer *expected) {
  comparison *comparison = context;
  (void)expected;
  if (!is_own(comparison, one)) return;
  wf_session_hold(comparison->job->session, one, WF_FROM_LONG_LIST);
  comparison->stop = !wf_job_should_continue(comparison->job, comparison->done);
}

static void take_with_defaults(void *context, const wf_case *found, const wf_answer *expected) {
  comparison *comparison = context;
  wf_case one = {found->verb, wf_machine_named(wf_span_of(found->machine->cpu), (wf_span){0}), found->input};
  (void)expected;
  if (!is_own(comparison, &one)) return;
  wf_session_hold_swept(comparison->job->session, &one, WF_NO_PLACE);
  comparison->stop = !wf_job_should_continue(comparison->job, comparison->done);
}

// The lower depths skip cases that an earlier mode had, and so may never ask a mode. Here each mode is probed
// for each verb.
static void compare_abilities(wf_session *session, const wf_target *mode) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    wf_cases probes = wf_probes(wf_machine_of(mode), verb);
    if (probes.count) (void)wf_both_have_verb(&session->differ, session->changes, probes.cases);
    wf_cases_free(&probes);
  }
}

static void compare_defaults(comparison *comparison, const wf_target *mode) {
  const wf_machine *own = wf_machine_of(mode), *plain = wf_machine_named(wf_span_of(own->cpu), (wf_span){0});
  if (plain != own)
    wf_generate_cases(&plain->target, 1,
                      &(wf_sweep_plan){WF_OPCODES,
                                       comparison->plan->depth ? WF_BRIEF : WF_OPCODES,
                                       {take_with_defaults, comparison},
                                       &comparison->job->session->filter,
                                       .stop = &comparison->stop,
                                       .stand_ins = {take_with_defaults, comparison}});
}

static void compare_live_subjects(comparison *comparison) {
  wf_session *session = comparison->job->session;
  const wf_target *targets = comparison->plan->targets;
  size_t count = comparison->plan->target_count;
  for (size_t i = 0; i < count; i++) compare_abilities(session, &targets[i]);
  wf_session_sweep(session, &(wf_sweep_task){targets, count, comparison->plan->depth,
                                             wf_verbs_of(session, targets, count), comparison->job->share,
                                             wf_job_should_continue, comparison->job});
  comparison->done = 1;
  for (size_t i = 0; i < count && comparison->plan->with_defaults && !wf_interrupted; i++)
    if (wf_starts_gpu(targets, i)) compare_defaults(comparison, &targets[i]);
}

// A program for another family, or one that needs what the GPU lacks, fails on both sides alike.
static void compare_programs(const comparison *comparison, const char *old, const char *new, size_t target) {
  const wf_machine *machine = wf_machine_of(&comparison->plan->targets[target]);
  const wf_names *programs = comparison->plan->programs;
  wf_changes *changes = comparison->job->session->changes;
  const wf_filter *filter = &comparison->job->session->filter;
  if (!wf_llc_knows(old, machine) || !wf_llc_knows(new, machine)) return;
  for (size_t i = 0; i < programs->count && !wf_interrupted; i++) {
    const char *path = programs->items[i], *name = wf_program_name(path);
    if ((target + i) % comparison->job->share.jobs != comparison->job->share.job ||
        !wf_program_suits(path, machine->target.gpu))
      continue;
    wf_buffer source = wf_read_file(path);
    wf_compilation before = wf_compile(old, machine, wf_buffer_span(&source)),
                   after = wf_compile(new, machine, wf_buffer_span(&source));
    wf_compare_code(changes, filter, machine, name, &before, &after);
    if (name == path && !before.count && !after.count)
      (void)fprintf(stderr, "wavefuzz: neither llc makes code of %s for %s: %s\n", path, wf_gpu_name(machine),
                    wf_intern(after.outcome.text));
    wf_compilation_free(&before);
    wf_compilation_free(&after);
    wf_buffer_free(&source);
  }
}

// Only what a recording holds can be compared with it.
static void compare(wf_job *job, void *context) {
  const wf_diff *plan = context;
  wf_session *session = job->session;
  wf_subject *old = session->previous, *new = session->judge.subject,
             *stored = old->list   ? old
                       : new->list ? new
                                   : NULL;
  comparison state = {job, .plan = plan};
  for (size_t i = job->share.job; i < plan->given->count; i += job->share.jobs)
    wf_session_add(session, &plan->given->cases[i], WF_FROM_CORPUS);
  for (size_t i = 0; stored && i < plan->target_count; i++)
    if (wf_starts_gpu(plan->targets, i))
      stored->list(stored, plan->targets[i].gpu, (wf_case_sink){take_recorded, &state});
  if (!stored) compare_live_subjects(&state);
  wf_session_flush(session);
  char *old_llc = wf_find_tool(old, "llc"), *new_llc = wf_find_tool(new, "llc");
  for (size_t i = 0; old_llc && new_llc && i < plan->target_count; i++)
    compare_programs(&state, old_llc, new_llc, i);
  free(old_llc), free(new_llc);
}

wf_exit wf_run_diff(wf_session *session, const wf_diff *plan) {
  wf_exit status = wf_run_jobs(session, &(wf_split){.jobs = plan->jobs}, compare, (void *)plan);
  wf_changes_sort(session->changes);
  return status;
}
