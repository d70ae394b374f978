#include "triage/run/sweeping.h"

#include "oracles/base/process.h"

bool wf_is_own_case(wf_share_of_work share, const wf_case *one) {
  if (share.shards == 1 && share.jobs == 1) return true;
  uint64_t hash = wf_site_hash(one);
  return hash % share.shards == share.shard && hash / share.shards % share.jobs == share.job;
}

// Only the first job says yes, so that the case counts once.
static bool is_of_other_shard(wf_share_of_work share, const wf_case *one) {
  return share.shards > 1 && !share.job && wf_site_hash(one) % share.shards != share.shard;
}

bool wf_is_among_targets(const wf_machine *machine, const wf_target *targets, size_t count) {
  for (size_t i = 0; i < count && machine->known; i++)
    if (targets[i].gpu == machine->target.gpu && targets[i].tables == machine->target.tables) return true;
  return false;
}

static bool has_verb(wf_subject *subject, const wf_machine *machine, wf_verb verb) {
  return subject && wf_subject_has_verb(subject, machine, verb);
}

wf_verbs wf_verbs_of(const wf_session *session, const wf_target *targets, size_t count) {
  wf_verbs verbs = {0};
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++)
    for (size_t i = 0; i < count && !verbs.has[verb]; i++)
      verbs.has[verb] = has_verb(session->judge.subject, wf_machine_of(&targets[i]), verb) ||
                        has_verb(session->previous, wf_machine_of(&targets[i]), verb);
  return verbs;
}

typedef struct {
  wf_session *session;
  const wf_sweep_task *task;
  size_t work, work_done;
  bool stop;
} sweep;

// The baseline has a hang for the case, or has left it out after others. `fuzz` has better uses for the time.
static bool is_known_to_hang(const wf_session *session, const wf_case *one, wf_place place) {
  const wf_answers *accepted = &session->baseline->answers;
  const wf_answer_row *row = wf_rows_find(&accepted->wrong, wf_case_key(one));
  const wf_part *part =
      wf_is_place(place) ? wf_parts_find(&accepted->parts, &session->results.answers.parts.items[place.part])
                         : NULL;
  return row ? row->judgement.verdict == WF_VERDICT_HANG
             : part && wf_extent_at(&part->by_verb[one->verb], place.index) == WF_LEFT_OUT_FOR_HANGS;
}

// A verb that the subject lacks is not asked, and counts as not answered.
static void take_case(void *context, const wf_case *one, wf_place place) {
  sweep *sweep = context;
  wf_session *session = sweep->session;
  const bool *has = sweep->task->verbs.has;
  bool is_asked = has[one->verb] || (one->verb == WF_DIS && has[WF_ENC]); // fields are made of bytes
  if (sweep->stop) return;
  if (!wf_is_own_case(sweep->task->share, one)) {
    if (is_asked && is_of_other_shard(sweep->task->share, one) && wf_filter_validity(&session->filter, one))
      wf_session_tally(session)->counters[WF_LEFT_TO_SHARDS]++;
    return;
  }
  wf_extents *extents = wf_is_place(place) ? session->results.answers.parts.items[place.part].by_verb : NULL;
  if (extents && one->verb == WF_DIS && !has[WF_ENC])
    wf_extents_note(&extents[WF_ENC], place.index, WF_NOT_ANSWERED);
  if (extents && !has[one->verb]) wf_extents_note(&extents[one->verb], place.index, WF_NOT_ANSWERED);
  if (!is_asked) return;
  if (session->is_fuzz && session->baseline && is_known_to_hang(session, one, place)) {
    wf_session_tally(session)->counters[WF_SPARED_CASES]++;
    return;
  }
  wf_session_hold_swept(session, one, place);
  wf_session_tally(session)->counters[WF_SWEPT]++;
  sweep->stop =
      !sweep->task->go_on(sweep->task->context, (double)sweep->work_done / (double)(sweep->work + 1));
}

static void take_stand_in(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  take_case(context, one, WF_NO_PLACE);
}

void wf_session_sweep(wf_session *session, const wf_sweep_task *task) {
  const wf_target *targets = task->targets;
  sweep state = {session, .task = task};
  wf_sweep_plan plan = {WF_OPCODES,  task->depth,      .filter = &session->filter,
                        &state.stop, &state.work_done, .stand_ins = {take_stand_in, &state}};
  if (!session->is_fuzz) state.work = wf_sweep_work(targets, task->target_count, &plan);
  for (; plan.first <= task->depth && !state.stop; plan.first++) {
    plan.last = plan.first;
    for (size_t i = 0; i < task->target_count && !state.stop; i++)
      if (wf_starts_gpu(targets, i))
        wf_walk_sweep(&targets[i], task->target_count - i, plan, &session->results.answers.parts,
                      (wf_place_sink){take_case, &state});
    wf_session_flush(session);
    state.stop |= wf_is_stopping();
    wf_session_tally(session)->depths += !state.stop;
  }
}

void wf_session_note_passes(wf_session *session, const wf_target *targets, size_t count) {
  const wf_tally *tally = wf_session_tally(session);
  for (size_t i = 0; i < count && tally->depths; i++)
    wf_answers_add_pass(&session->results.answers,
                        (wf_pass){wf_machine_of(&targets[i]), tally->depths, session->filter, tally->shard,
                                  tally->shards ? tally->shards : 1});
}
