#include "triage/diff/differ.h"

#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/sweep/own_text.h"

typedef struct {
  const wf_case *like;
  bool found;
} search;

static void note_if_like(void *context, const wf_case *one, const wf_answer *expected) {
  search *search = context;
  (void)expected;
  search->found |= one->verb == search->like->verb && one->machine->known &&
                   one->machine->target.tables == search->like->machine->target.tables;
}

// A recording need not hold every mode, so it lacks a verb only beside another recording.
static bool has_verb(wf_subject *side, const wf_subject *other, const wf_case *one) {
  search state = {one, false};
  if (!side->list || !other->list) return wf_subject_has_verb(side, one->machine, one->verb);
  side->list(side, one->machine->target.gpu, (wf_case_sink){note_if_like, &state});
  return state.found;
}

bool wf_both_have_verb(wf_differ *differ, wf_changes *list, const wf_case *one) {
  uint64_t key = one->machine->hash + one->verb, state = wf_map_get(&differ->verbs, key);
  if (state || !one->machine->known) return state != 1;
  bool has_old = has_verb(differ->old, differ->new, one), has_new = has_verb(differ->new, differ->old, one);
  if (has_old != has_new && !wf_is_stopping()) {
    wf_arena arena = {0};
    wf_answer old, new;
    wf_ask(differ->old, one, 1, &old, &arena);
    wf_ask(differ->new, one, 1, &new, &arena);
    wf_changes_note_ability(list, one, &old, &new, has_old);
    wf_arena_free(&arena);
  }
  *wf_map_at(&differ->verbs, key) = 1 + (uint64_t)(has_old && has_new);
  return has_old && has_new;
}

static bool both_were_asked(const wf_answer *old, const wf_answer *new) {
  return !wf_was_withheld(old) && !wf_was_withheld(new);
}

// Judges both answers to each case in which they differ.
static void note_changes(const wf_differ *differ, wf_changes *list, const wf_case *cases, size_t all,
                         const wf_answer *old, const wf_answer *new, wf_arena *arena) {
  wf_case *changed = wf_allocate(all, sizeof *changed);
  wf_answer *answers[] = {wf_allocate(all, sizeof *old), wf_allocate(all, sizeof *new)};
  size_t count = 0;
  for (size_t i = 0; i < all; i++) {
    list->left_out += old[i].status == WF_STATUS_SPARED || new[i].status == WF_STATUS_SPARED;
    if (!both_were_asked(&old[i], &new[i])) continue;
    list->cases += old[i].status != WF_STATUS_UNRECORDED && new[i].status != WF_STATUS_UNRECORDED &&
                   (wf_has_opinion(&old[i]) || wf_has_opinion(&new[i]));
    if (wf_change_between(&old[i], &new[i]) == WF_CHANGE_KINDS) continue;
    answers[0][count] = old[i], answers[1][count] = new[i];
    changed[count++] = cases[i];
  }
  wf_judgement *judged = wf_allocate(2 * count, sizeof *judged);
  for (size_t side = 0; side < 2 && count; side++) {
    wf_judge judge = {.subject = side ? differ->new : differ->old, .reference = differ->core};
    wf_judge_answers(&judge, changed, answers[side], count, WF_REASSEMBLE_DOUBTFUL, judged + side * count,
                     arena);
    for (size_t i = 0; i < count; i++) judged[side * count + i].answer = answers[side][i];
  }
  for (size_t i = 0; i < count; i++) wf_changes_note(list, &changed[i], &judged[i], &judged[count + i]);
  free(judged), free(answers[0]), free(answers[1]), free(changed);
}

static void send(wf_case_sink sink, wf_case one) { sink.take(sink.context, &one, NULL); }

static void follow_decoding(const wf_differ *differ, const wf_case *one, const wf_answer *old,
                            const wf_answer *new, wf_follow_ups to) {
  wf_unit unit;
  if (old->status == WF_STATUS_OK && old->text.size && !wf_is_fields(old->text) &&
      differ->old->offers.has_dialect) {
    send(to.statements, wf_reverse_case(one, old));
    if (to.own_texts) wf_vary_own_text(to.own_texts, one, old->text, to.statements);
  }
  if (new->status == WF_STATUS_OK &&new->text.size && !wf_span_equal(old->text, new->text) &&
      wf_case_unit(one, &unit) > WF_ILLEGAL)
    send(to.explored, wf_reverse_case(one, new));
}

void wf_compare_answers(const wf_differ *differ, wf_changes *list, const wf_case *cases, size_t count,
                        wf_explorer *explorer, wf_follow_ups follow_ups) {
  wf_answer *old = wf_allocate(2 * count, sizeof *old), *new = old + count;
  wf_arena arena = {0};
  wf_ask(differ->old, cases, count, old, &arena);
  wf_ask(differ->new, cases, count, new, &arena);
  note_changes(differ, list, cases, count, old, new, &arena);
  const wf_machine *latest = NULL;
  for (size_t i = 0; i < count; i++) {
    const wf_case *one = &cases[i];
    if (!both_were_asked(&old[i], &new[i])) continue;
    if (one->machine != latest && wf_has_opinion(&old[i]) && wf_has_opinion(&new[i]))
      (void)wf_names_add(&list->gpus, wf_gpu_name(latest = one->machine));
    wf_explore(explorer, one, &old[i], follow_ups.explored);
    wf_explore(explorer, one, &new[i], follow_ups.explored);
    if (one->verb == WF_DIS) follow_decoding(differ, one, &old[i], &new[i], follow_ups);
  }
  wf_arena_free(&arena);
  free(old);
}

void wf_differ_free(wf_differ *differ) { wf_map_free(&differ->verbs); }
