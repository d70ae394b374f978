#include "fuzz/campaign/jobs.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/campaign/progress.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "triage/gate/migration.h"
#include "triage/report/report.h"
#include "triage/run/conclusion.h"
#include "triage/store/folder.h"

#define SAVE_SECONDS 20
#define SAVE_SHARE 0.03 // of the time, at the most, that saving takes
#define LOOK_SECONDS 0.25
#define PIECE_SECONDS 0.3
#define LEAST_QUOTA 512

volatile sig_atomic_t wf_interrupted;

// A second Ctrl-C ends the program at once.
static void interrupt(int number) {
  wf_interrupted = number;
  // NOLINTNEXTLINE(bugprone-signal-handler): these only read the clock and set a variable
  wf_stop_asking_at(wf_seconds() + WF_CLOSING_SECONDS);
  if (number == SIGINT) (void)signal(SIGINT, SIG_DFL);
}

void wf_catch_interrupts(void) {
  (void)signal(SIGINT, interrupt);
  (void)signal(SIGTERM, interrupt);
  if (signal(SIGHUP, interrupt) == SIG_IGN) (void)signal(SIGHUP, SIG_IGN); // under nohup
}

// Forks children that each call `work` with their index, and waits for them. Meanwhile it calls `idle`
// several times a second. An interrupt, or the failure of one, is passed on to all.
static wf_exit in_parallel(size_t count, void (*work)(size_t index, void *context),
                           void (*idle)(void *context), void *context) {
  pid_t children[WF_MOST_JOBS];
  for (size_t i = 0; i < count; i++) {
    if ((children[i] = wf_fork())) continue;
    wf_catch_interrupts();
    (void)signal(SIGTTOU, SIG_IGN); // its group is in the background, and it may have an error to print
    work(i, context);
    _exit(WF_EXIT_CLEAN);
  }
  wf_exit worst = WF_EXIT_CLEAN;
  for (size_t left = count; left;) {
    for (size_t i = 0; i < count; i++) {
      int status = 0;
      if (children[i] && (wf_interrupted || worst)) (void)kill(children[i], SIGTERM);
      if (!children[i] || !wf_wait(children[i], LOOK_SECONDS / (double)left, &status)) continue;
      children[i] = 0;
      left--;
      if (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM && (wf_interrupted || worst)) continue;
      if (WIFSIGNALED(status))
        (void)fprintf(stderr, "wavefuzz: job %zu died: %s\n", i, strsignal(WTERMSIG(status)));
      if (status && !worst) worst = WIFEXITED(status) ? (wf_exit)WEXITSTATUS(status) : WF_EXIT_CANNOT_RUN;
    }
    idle(context);
  }
  return worst;
}

struct wf_progress {
  atomic_size_t cases, wrong, findings, millionths;
};

typedef struct {
  wf_session *session;
  const wf_split *split;
  void (*work)(wf_job *job, void *context);
  void *context;
  struct wf_progress *progress;
  wf_tally own; // what the parent had counted before
  size_t own_wrong, own_unanswered;
  double earlier_seconds, next_save;
  wf_progress_line line;
  int changes[WF_MOST_JOBS]; // for `diff`, a file for the changes that each job finds
} team;

static char *job_folder(const wf_session *session, size_t index) {
  return wf_text("%s/" WF_WORK_FOLDER "/job-%zu", session->folder, index);
}

// When the next save is due, after one that began at this time.
static double next_save(double began, double least_seconds) {
  return wf_seconds() + fmax(least_seconds, (wf_seconds() - began) / SAVE_SHARE);
}

// ---- In a job ----

// A number that grows whenever a finding does.
static uint64_t extent_of(const wf_finding *finding) {
  return 1 + finding->sites.count + finding->gpus.count + finding->modes.count +
         (finding->standing != WF_FIXED) + wf_finding_count(finding);
}

// Of the findings, only those that have changed since the job began or last saved.
static void save_job(wf_job *job) {
  wf_session *session = job->session;
  wf_session_settle(session);
  wf_results own = {.answers = session->results.answers, .runs = session->results.runs, .run_count = 1};
  for (size_t i = 0; i < session->results.findings.count; i++) {
    const wf_finding *finding = &session->results.findings.findings[i];
    uint64_t *saved = wf_map_at(&job->saved, wf_hash_text(finding->id, 0)), now = extent_of(finding);
    if (now != *saved) wf_save_finding(job->folder, finding, false);
    *saved = now;
  }
  wf_results_save(&own, job->folder, false);
}

bool wf_job_checkpoint(wf_job *job, double share) {
  const wf_results *results = &job->session->results;
  double now = wf_seconds();
  job->progress->cases = results->runs->counters[WF_CASES];
  job->progress->wrong = results->answers.wrong.count;
  job->progress->findings = wf_findings_count(&results->findings, WF_KNOWN);
  job->progress->millionths = (size_t)(1e6 * share);
  if (!job->folder || now < job->next_save) return false;
  save_job(job);
  job->next_save = next_save(now, SAVE_SECONDS);
  return true;
}

size_t wf_next_quota(size_t quota, double seconds, size_t most) {
  if (seconds < PIECE_SECONDS) return 4 * quota < most ? 4 * quota : most;
  return seconds > 4 * PIECE_SECONDS && quota > LEAST_QUOTA ? quota / 2 : quota;
}

bool wf_job_should_continue(void *job, double share) {
  wf_job *own_job = job;
  if (own_job->session->pending_work < own_job->batch) return true;
  wf_session_flush(own_job->session);
  own_job->batch = wf_next_quota(own_job->batch, wf_seconds() - own_job->batch_started,
                                 wf_session_batch(own_job->session));
  (void)wf_job_checkpoint(own_job, share);
  own_job->batch_started = wf_seconds();
  return !wf_interrupted;
}

static void hand_in_changes(wf_session *session, int file) {
  wf_buffer rows = {0};
  wf_names_add_all(&session->changes->unknown, &session->explorer.unknown);
  wf_changes_write(session->changes, &rows);
  if (!wf_write_descriptor(file, wf_buffer_span(&rows))) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  wf_buffer_free(&rows);
}

static void run_job(size_t index, void *context) {
  team *team = context;
  wf_session *session = team->session;
  wf_job job = {session,
                {team->split->shard, team->split->shards ? team->split->shards : 1, index, team->split->jobs},
                session->folder ? job_folder(session, index) : NULL,
                .next_save = wf_seconds() + SAVE_SECONDS,
                .batch_started = wf_seconds(),
                .batch = LEAST_QUOTA,
                .progress = &team->progress[index]};
  wf_session_become_job(session);
  if (job.folder) wf_make_folder(job.folder);
  for (size_t i = 0; i < session->results.findings.count; i++) {
    const wf_finding *each = &session->results.findings.findings[i];
    *wf_map_at(&job.saved, wf_hash_text(each->id, 0)) = extent_of(each);
  }
  team->work(&job, team->context);
  wf_session_flush(session);
  if (job.folder) save_job(&job);
  if (session->changes) hand_in_changes(session, team->changes[index]);
  wf_session_close_subjects(session);
  wf_map_free(&job.saved);
  free(job.folder);
}

// ---- In the parent ----

static void gather(team *team) {
  wf_session *session = team->session;
  wf_results jobs = {.answers = session->results.answers};
  jobs.answers.unanswered.count = team->own_unanswered, jobs.answers.overflow = 0;
  for (size_t i = 0; i < team->split->jobs; i++) {
    char *folder = job_folder(session, i);
    (void)wf_results_load(&jobs, folder, true);
    free(folder);
  }
  session->results.answers = jobs.answers, jobs.answers = (wf_answers){0};
  for (size_t i = 0; i < jobs.findings.count; i++)
    (void)wf_findings_add(&session->results.findings, jobs.findings.findings[i]);
  jobs.findings.count = 0;
  size_t depths = jobs.run_count == team->split->jobs ? WF_DEPTH_COUNT : 0;
  for (size_t i = 0; i < jobs.run_count; i++)
    depths = jobs.runs[i].depths < depths ? jobs.runs[i].depths : depths;
  WF_PUSH(jobs.runs, jobs.run_count, team->own);
  wf_tally *tally = wf_session_tally(session);
  wf_tally_free(tally);
  *tally = wf_results_total(&jobs);
  jobs.run_count--;
  tally->id = team->own.id, tally->shard = team->split->shard, tally->shards = team->split->shards;
  tally->plan = team->split->plan, tally->set = team->split->set, tally->depths = depths;
  wf_session_settle(session);
  wf_results_free(&jobs);
}

// A job saves each finding in the run's folder at once, and its own results only now and then.
static void gather_from_failed(wf_session *session) {
  wf_findings saved = {0}, *store = &session->results.findings;
  wf_findings_load(&saved, session->folder);
  while (saved.count) {
    wf_finding *each = &saved.findings[--saved.count];
    if (wf_findings_find(store, each->id) ||
        strcmp(each->setting.subject, session->results.setting.subject) != 0)
      wf_finding_free(each);
    else
      (void)wf_findings_add(store, *each);
  }
  wf_give_findings_rows(&session->results);
  wf_findings_free(&saved);
}

static void gather_changes(team *team, wf_exit status) {
  for (size_t i = 0; i < team->split->jobs; i++) {
    wf_buffer rows = wf_scratch_content(team->changes[i]);
    if (!status && rows.size) wf_changes_read(team->session->changes, wf_buffer_span(&rows));
    wf_buffer_free(&rows);
    (void)close(team->changes[i]);
  }
}

static void show_progress(team *team, double elapsed) {
  size_t cases = 0, wrong = team->own_wrong, findings = 0, done = 0;
  for (const struct wf_progress *each = team->progress; each < team->progress + team->split->jobs; each++) {
    cases += each->cases;
    wrong += each->wrong > team->own_wrong ? each->wrong - team->own_wrong : 0;
    done += each->millionths;
    findings = each->findings > findings ? each->findings : findings;
  }
  wf_buffer line = {0};
  wf_buffer_printf(&line, team->split->seconds > 0 ? "%.0f/%.0f" : "%.0f", elapsed, team->split->seconds);
  wf_buffer_printf(&line, " s  %zu cases", cases);
  if (team->session->results.coverage)
    wf_buffer_printf(&line, "  coverage %zu", wf_coverage_now(team->session->results.coverage).points);
  if (!team->session->changes) wf_buffer_printf(&line, "  wrong %zu  findings %zu", wrong, findings);
  wf_progress_show(&team->line, line.data, (double)done / 1e6 / (double)team->split->jobs);
  wf_buffer_free(&line);
}

static void look_in(void *context) {
  team *team = context;
  wf_session *session = team->session;
  double now = wf_seconds(), elapsed = now - team->line.started;
  wf_results_note_growth(&session->results, team->earlier_seconds + elapsed);
  if (wf_progress_is_due(&team->line)) show_progress(team, elapsed);
  if (!session->folder || now < team->next_save) return;
  gather(team);
  wf_update_standings(&session->results);
  wf_publish(&session->results, session->folder, false);
  team->next_save = next_save(now, 3 * SAVE_SECONDS);
}

static void remove_work_folder(const wf_session *session) {
  char *folder = wf_text("%s/" WF_WORK_FOLDER, session->folder);
  wf_remove_tree(folder);
  free(folder);
}

wf_exit wf_run_jobs(wf_session *session, const wf_split *split, void (*work)(wf_job *job, void *context),
                    void *context) {
  const wf_results *results = &session->results;
  team state = {session,
                split,
                work,
                context,
                wf_share(split->jobs * sizeof(struct wf_progress)),
                wf_results_total(results),
                results->answers.wrong.count,
                results->answers.unanswered.count,
                results->growth_count ? results->growth[results->growth_count - 1].seconds : 0,
                wf_seconds() + SAVE_SECONDS + 5,
                .line = wf_progress_start()};
  wf_subject *const sides[] = {session->judge.subject, session->judge.reference, session->previous};
  state.own.id = wf_session_tally(session)->id;
  for (size_t i = 0; session->changes && i < split->jobs; i++) state.changes[i] = wf_scratch_file();
  if (session->folder) remove_work_folder(session);
  for (size_t i = 0; i < WF_COUNT(sides); i++)
    if (sides[i] && sides[i]->forget) sides[i]->forget(sides[i]);
  wf_results_note_growth(&session->results, state.earlier_seconds);
  wf_exit status = in_parallel(split->jobs, run_job, look_in, &state);
  wf_progress_end();
  if (session->changes) gather_changes(&state, status);
  if (session->folder) {
    gather(&state);
    if (status) gather_from_failed(session);
    remove_work_folder(session);
  }
  wf_tally_free(&state.own);
  wf_unshare(state.progress, split->jobs * sizeof(struct wf_progress));
  return status;
}
