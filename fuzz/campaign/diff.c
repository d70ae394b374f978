#include "fuzz/campaign/diff.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/campaign/jobs.h"
#include "fuzz/campaign/progress.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/judge/dialect.h"
#include "oracles/sweep/explore.h"
#include "oracles/sweep/generate.h"
#include "oracles/sweep/own_text.h"
#include "triage/diff/code_changes.h"

#define ASSEMBLER_BATCH (4 * WF_BATCH) // llvm-mc takes long to start

typedef struct {
  const wf_diff *plan;
  int lists[WF_MOST_JOBS]; // a file for each job's changes
  struct progress {
    atomic_size_t cases, target, work_done;
  } * progress;
  size_t work; // of one job
  wf_progress_line line;
} team;

typedef struct {
  const team *team;
  const wf_diff *plan;
  size_t index;
  wf_subject *old, *new, *core;
  wf_changes changes;
  wf_cases pending[WF_VERB_COUNT], raised;
  wf_cases statements; // in a dialect, which neither the filter nor the probes of a verb can read
  wf_map varied;
  wf_explorer explorer;
  wf_map verbs;     // by machine and verb: 2 if both sides have it, 1 if not
  size_t work_done; // since it was last added to the progress
  bool stop;
} worker;

typedef struct {
  const wf_case *like;
  bool found;
} search;

static void note_if_like(void *context, const wf_case *one, const wf_answer *expected) {
  search *of = context;
  (void)expected;
  of->found |= one->verb == of->like->verb && one->machine->known &&
               one->machine->target.tables == of->like->machine->target.tables;
}

// A recording need not hold every mode, so it lacks a verb only beside another recording.
static bool has_verb(wf_subject *side, const wf_subject *other, const wf_case *one) {
  search state = {one, false};
  if (!side->list || !other->list) return wf_subject_has_verb(side, one->machine, one->verb);
  side->list(side, one->machine->target.gpu, (wf_case_sink){note_if_like, &state});
  return state.found;
}

// A verb that only one side has, in some mode, is one change and not one for each of its cases.
static bool both_have(worker *of, const wf_case *one) {
  uint64_t key = one->machine->hash + one->verb, state = wf_map_get(&of->verbs, key);
  if (state || !one->machine->known) return state != 1;
  bool has_old = has_verb(of->old, of->new, one), has_new = has_verb(of->new, of->old, one);
  if (has_old != has_new && !wf_is_stopping()) {
    wf_arena arena = {0};
    wf_answer old, new;
    wf_ask(of->old, one, 1, &old, &arena);
    wf_ask(of->new, one, 1, &new, &arena);
    wf_changes_note_ability(&of->changes, one, &old, &new, has_old);
    wf_arena_free(&arena);
  }
  *wf_map_at(&of->verbs, key) = 1 + (uint64_t)(has_old && has_new);
  return has_old && has_new;
}

static void raise_case(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_cases_add(context, *one);
}

static bool was_asked(const wf_answer *answer) { return answer->status != WF_STATUS_STOPPED; }

// Judges both answers to each case in which they differ.
static void note_changes(worker *of, wf_cases *list, const wf_answer *old, const wf_answer *new) {
  wf_case *changed = wf_allocate(list->count, sizeof *changed);
  wf_answer *answers[] = {wf_allocate(list->count, sizeof *old), wf_allocate(list->count, sizeof *new)};
  size_t count = 0;
  for (size_t i = 0; i < list->count; i++) {
    if (!was_asked(&old[i]) || !was_asked(&new[i])) continue;
    of->changes.cases += old[i].status != WF_STATUS_UNRECORDED && new[i].status != WF_STATUS_UNRECORDED &&
                         (wf_has_opinion(&old[i]) || wf_has_opinion(&new[i]));
    if (wf_change_between(&old[i], &new[i]) == WF_CHANGE_KINDS) continue;
    answers[0][count] = old[i], answers[1][count] = new[i];
    changed[count++] = list->cases[i];
  }
  wf_judgement *judged = wf_allocate(2 * count, sizeof *judged);
  for (size_t side = 0; side < 2 && count; side++) {
    wf_judge judge = {.subject = side ? of->new : of->old, .reference = of->core};
    wf_judge_answers(&judge, changed, answers[side], count, WF_REASSEMBLE_DOUBTFUL, judged + side * count,
                     &list->inputs);
    for (size_t i = 0; i < count; i++) judged[side * count + i].answer = answers[side][i];
  }
  for (size_t i = 0; i < count; i++)
    wf_changes_note(&of->changes, &changed[i], &judged[i], &judged[count + i]);
  free(judged), free(answers[0]), free(answers[1]), free(changed);
}

static void compare_pending(worker *of, wf_cases *list) {
  wf_answer *old = wf_allocate(2 * list->count, sizeof *old), *new = old + list->count;
  wf_ask(of->old, list->cases, list->count, old, &list->inputs);
  wf_ask(of->new, list->cases, list->count, new, &list->inputs);
  note_changes(of, list, old, new);
  const wf_machine *latest = NULL;
  for (size_t i = 0; i < list->count; i++) {
    if (!was_asked(&old[i]) || !was_asked(&new[i])) continue;
    const wf_case *one = &list->cases[i];
    if (one->machine != latest && wf_has_opinion(&old[i]) && wf_has_opinion(&new[i]))
      (void)wf_names_add(&of->changes.gpus, wf_gpu_name(latest = one->machine));
    wf_explore(&of->explorer, one, &old[i], (wf_case_sink){raise_case, &of->raised});
    wf_explore(&of->explorer, one, &new[i], (wf_case_sink){raise_case, &of->raised});
    if (one->verb == WF_DIS && old[i].status == WF_STATUS_OK && old[i].text.size &&
        !wf_is_fields(old[i].text) && wf_prints_dialect(of->old, one->machine)) {
      wf_cases_add(&of->statements, wf_reverse_case(one, &old[i]));
      if (of->plan->depth >= WF_BROAD && !of->plan->filter.valid_only && !of->plan->filter.canonical)
        wf_vary_own_text(&of->varied, one, old[i].text, (wf_case_sink){raise_case, &of->statements});
    }
    wf_unit unit;
    if (one->verb == WF_DIS && new[i].status == WF_STATUS_OK &&new[i].text.size &&
        wf_case_unit(one, &unit) > WF_ILLEGAL && !wf_span_equal(old[i].text, new[i].text))
      wf_cases_add(&of->raised, wf_reverse_case(one, &new[i]));
  }
  of->team->progress->cases += list->count;
  of->team->progress->work_done += of->work_done;
  of->work_done = 0;
  of->stop = wf_interrupted;
  free(old);
  wf_cases_free(list);
  if (list != &of->statements && of->statements.count) compare_pending(of, &of->statements);
}

static void hold(worker *of, const wf_case *one) {
  char room[WF_MAX_TEXT];
  wf_case fields;
  if (of->stop || !wf_filter_validity(&of->plan->filter, one)) return;
  if ((of->old->offers.encodes || of->new->offers.encodes) && !of->old->list && !of->new->list &&
      wf_as_fields(one, room, &fields))
    hold(of, &fields);
  if (!both_have(of, one)) return;
  wf_cases *list = &of->pending[one->verb];
  wf_cases_add(list, *one);
  if (list->count >= (one->verb == WF_ASM ? ASSEMBLER_BATCH : WF_BATCH)) compare_pending(of, list);
}

static void flush(worker *of) {
  while (of->pending[WF_DIS].count || of->pending[WF_ASM].count || of->pending[WF_ENC].count ||
         of->raised.count) {
    for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++)
      if (of->pending[verb].count) compare_pending(of, &of->pending[verb]);
    wf_cases raised = of->raised;
    of->raised = (wf_cases){0};
    for (size_t i = 0; i < raised.count; i++)
      if (wf_filter_passes(&of->plan->filter, &raised.cases[i])) hold(of, &raised.cases[i]);
    wf_cases_free(&raised);
  }
}

static void take(void *context, const wf_case *one, const wf_answer *expected) {
  worker *of = context;
  (void)expected;
  if (of->plan->jobs > 1 && wf_hash(one->input, 0) % of->plan->jobs != of->index) return;
  for (const wf_target *target = of->plan->targets; target < of->plan->targets + of->plan->target_count;
       target++)
    if (target->gpu == one->machine->target.gpu && target->tables == one->machine->target.tables)
      hold(of, one);
}

static void take_stored(void *context, const wf_case *one, const wf_answer *expected) {
  if (wf_filter_passes(&((worker *)context)->plan->filter, one)) take(context, one, expected);
}

static void take_with_defaults(void *context, const wf_case *one, const wf_answer *expected) {
  take(context,
       &(wf_case){one->verb, wf_machine_named(wf_span_of(one->machine->cpu), (wf_span){0}), one->input},
       expected);
}

// The lower depths skip cases that an earlier mode had, and so may never ask a mode. Here each mode is probed
// for each verb.
static void compare_abilities(worker *of, const wf_target *mode) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    wf_cases probes = wf_probes(wf_machine_of(mode), verb);
    if (probes.count) (void)both_have(of, probes.cases);
    wf_cases_free(&probes);
  }
}

// Only what a recording holds can be compared with it.
static void compare_gpu(worker *of, const wf_target *modes, size_t count) {
  wf_subject *stored = of->old->list ? of->old : of->new->list ? of->new : NULL;
  if (stored) stored->list(stored, modes->gpu, (wf_case_sink){take_stored, of});
  const wf_diff *plan = of->plan;
  for (size_t i = 0; !stored && i < count && modes[i].gpu == modes->gpu; i++)
    compare_abilities(of, &modes[i]);
  if (!stored)
    wf_generate_cases(
        modes, count,
        &(wf_sweep_plan){
            WF_OPCODES, plan->depth, {take, of}, &plan->filter, &of->stop, .work_done = &of->work_done});
  const wf_machine *own = wf_machine_of(modes), *plain = wf_machine_named(wf_span_of(own->cpu), (wf_span){0});
  if (!stored && of->plan->with_defaults && plain != own)
    wf_generate_cases(&plain->target, 1,
                      &(wf_sweep_plan){WF_OPCODES,
                                       plan->depth ? WF_BRIEF : WF_OPCODES,
                                       {take_with_defaults, of},
                                       &plan->filter,
                                       .stop = &of->stop});
  flush(of);
}

// A program for another family, or one that needs what the GPU lacks, fails on both sides alike.
static void compare_programs(worker *of, const char *old, const char *new, size_t target) {
  const wf_machine *machine = wf_machine_of(&of->plan->targets[target]);
  const wf_names *programs = of->plan->programs;
  if (!wf_llc_knows(old, machine) || !wf_llc_knows(new, machine)) return;
  for (size_t i = 0; i < programs->count && !wf_interrupted; i++) {
    const char *path = programs->items[i], *name = wf_program_name(path);
    if ((target + i) % of->plan->jobs != of->index || !wf_program_suits(path, machine->target.gpu)) continue;
    wf_buffer source = wf_read_file(path);
    wf_compilation before = wf_compile(old, machine, wf_buffer_span(&source)),
                   after = wf_compile(new, machine, wf_buffer_span(&source));
    wf_compare_code(&of->changes, machine, name, &before, &after);
    if (before.count && after.count) (void)wf_names_add(&of->changes.gpus, wf_gpu_name(machine));
    if (name == path && !before.count && !after.count)
      (void)fprintf(stderr, "wavefuzz: neither llc makes code of %s for %s: %s\n", path, wf_gpu_name(machine),
                    wf_intern(after.outcome.text));
    wf_compilation_free(&before);
    wf_compilation_free(&after);
    wf_buffer_free(&source);
  }
}

static void work(size_t index, void *context) {
  const team *all = context;
  const wf_diff *plan = all->plan;
  worker own = {all,          plan, index, wf_reopen(plan->old), wf_reopen(plan->new), wf_open_builtin(),
                .stop = false};
  char *old_llc = wf_find_llc(own.old), *new_llc = wf_find_llc(own.new);
  for (size_t i = index; i < plan->given->count; i += plan->jobs)
    if (wf_filter_passes(&plan->filter, &plan->given->cases[i])) hold(&own, &plan->given->cases[i]);
  for (size_t i = 0; i < plan->target_count && !wf_interrupted; i++) {
    all->progress->target = i;
    if (wf_starts_gpu(plan->targets, i)) compare_gpu(&own, &plan->targets[i], plan->target_count - i);
    if (old_llc && new_llc) compare_programs(&own, old_llc, new_llc, i);
  }
  flush(&own);
  wf_buffer rows = {0};
  own.changes.unknown = own.explorer.unknown;
  wf_changes_write(&own.changes, &rows);
  if (!wf_write_descriptor(all->lists[index], wf_buffer_span(&rows)))
    wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  own.old->close(own.old);
  own.new->close(own.new);
  wf_subject_close(own.core);
}

static void show_progress(void *context) {
  team *of = context;
  if (!wf_progress_is_due(&of->line) || !of->plan->target_count) return;
  char *text = wf_text("%s  %zu cases", wf_gpu_name(wf_machine_of(&of->plan->targets[of->progress->target])),
                       (size_t)of->progress->cases);
  wf_progress_show(&of->line, text,
                   (double)of->progress->work_done / (double)(of->work * of->plan->jobs + 1));
  free(text);
}

wf_exit wf_run_diff(const wf_diff *plan, wf_changes *out) {
  team all = {.plan = plan,
              .progress = wf_share(sizeof(struct progress)),
              .line = wf_progress_start(),
              .work = wf_sweep_work(plan->targets, plan->target_count,
                                    &(wf_sweep_plan){WF_OPCODES, plan->depth, .filter = &plan->filter})};
  for (size_t i = 0; i < plan->jobs; i++) all.lists[i] = wf_scratch_file();
  wf_exit status = wf_in_parallel(plan->jobs, work, show_progress, &all);
  wf_progress_end();
  for (size_t i = 0; i < plan->jobs; i++) {
    wf_buffer rows = wf_scratch_content(all.lists[i]);
    if (!status && rows.size) wf_changes_read(out, wf_buffer_span(&rows));
    wf_buffer_free(&rows);
    (void)close(all.lists[i]);
  }
  wf_unshare(all.progress, sizeof(struct progress));
  wf_changes_sort(out);
  return status;
}
