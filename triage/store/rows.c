#include "triage/store/rows.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"

uint64_t wf_case_key(const wf_case *one) {
  static const wf_machine *latest; // most cases are for the machine of the one before
  static uint64_t seed;
  if (!latest || one->machine != latest)
    seed = wf_hash_text(one->machine->features, wf_hash_text(wf_gpu_name(latest = one->machine), 0));
  const char *settings =
      wf_is_kernel_case(one) ? strchr(one->machine->cpu, ':') : NULL; // as in gfx90a:xnack-
  return wf_hash(one->input, (settings ? wf_hash_text(settings, seed) : seed) + one->verb);
}

wf_answer_row *wf_rows_find(const wf_rows *rows, uint64_t key) {
  uint64_t number = wf_map_get(&rows->numbers, key);
  return number ? &rows->items[number - 1] : NULL;
}

static void *copy_with_room(wf_arena *arena, const void *items, size_t count, size_t room, size_t size) {
  void *copy = wf_arena_aligned(arena, room * size);
  return count ? memcpy(copy, items, count * size) : copy;
}

static wf_answer copy_answer(wf_answer answer, wf_arena *arena) {
  answer.bytes = wf_arena_copy(arena, answer.bytes);
  answer.text = wf_arena_copy(arena, answer.text);
  return answer;
}

wf_judgement wf_copy_judgement(const wf_judgement *judgement, wf_arena *arena) {
  wf_judgement copy = *judgement;
  size_t count = judgement->differences.count;
  copy.answer = copy_answer(judgement->answer, arena);
  copy.expected = copy_answer(judgement->expected, arena);
  copy.differences.items =
      copy_with_room(arena, judgement->differences.items, count, count, sizeof(wf_difference));
  return copy;
}

static wf_label label_of(const wf_answer_row *row, size_t index) {
  return row->labels ? row->labels[index] : (wf_label){"", "", .standing = WF_NEW};
}

static void add_other_answer(wf_answer_row *to, const wf_answer *answer, wf_arena *arena) {
  const size_t count = to->other_count;
  bool is_needed = !wf_is_kernel_case(&to->one) && wf_has_opinion(answer) && !wf_has_died(answer) &&
                   !wf_same_answer(&to->judgement.answer, answer, to->one.verb);
  for (size_t i = 0; i < count; i++)
    is_needed &= !wf_same_answer(&to->other_answers[i], answer, to->one.verb);
  if (!is_needed) return;
  to->other_answers = copy_with_room(arena, to->other_answers, count, count + 1, sizeof *answer);
  to->other_answers[to->other_count++] = copy_answer(*answer, arena);
}

static void add_answers(wf_answer_row *to, const wf_answer_row *from, wf_arena *arena) {
  add_other_answer(to, &from->judgement.answer, arena);
  for (size_t i = 0; i < from->other_count; i++) add_other_answer(to, &from->other_answers[i], arena);
}

void wf_rows_replace_answers(wf_rows *rows, wf_answer_row *to, const wf_answer_row *from) {
  to->judgement.answer = copy_answer(from->judgement.answer, &rows->arena);
  to->other_count = 0;
  add_answers(to, from, &rows->arena);
}

static wf_answer_row copy_row(const wf_answer_row *from, wf_arena *arena) {
  wf_answer_row copy = *from;
  size_t count = from->judgement.differences.count;
  copy.one.input = wf_arena_copy(arena, from->one.input);
  copy.judgement = wf_copy_judgement(&from->judgement, arena);
  copy.labels = wf_arena_aligned(arena, count * sizeof(wf_label));
  for (size_t i = 0; i < count; i++) copy.labels[i] = label_of(from, i);
  copy.other_answers = NULL, copy.other_count = 0;
  if (from->other_count) add_answers(&copy, from, arena);
  return copy;
}

static void add_difference(wf_answer_row *to, const wf_difference *difference, wf_label label,
                           wf_arena *arena) {
  wf_differences *all = &to->judgement.differences;
  size_t index = wf_find_difference(&to->judgement, difference);
  if (index == SIZE_MAX) {
    all->items = copy_with_room(arena, all->items, all->count, all->count + 1, sizeof *difference);
    to->labels = copy_with_room(arena, to->labels, all->count, all->count + 1, sizeof label);
    all->items[all->count] = *difference;
    to->labels[all->count++] = label;
    return;
  }
  wf_label *own = &to->labels[index];
  if (!*own->finding) own->finding = label.finding;
  if (label.standing < own->standing) own->standing = label.standing;
  if (difference->impact > all->items[index].impact) all->items[index].impact = difference->impact;
}

// A row that a case of the run has given says more than one of a trial, and that more than a vague one.
static int weight_of(const wf_answer_row *row) { return row->is_vague ? 0 : row->is_trial ? 1 : 2; }

wf_answer_row *wf_rows_add(wf_rows *rows, const wf_answer_row *from) {
  uint64_t *number = wf_map_at(&rows->numbers, wf_case_key(&from->one));
  if (!*number) {
    WF_PUSH(rows->items, rows->count, copy_row(from, &rows->arena));
    *number = rows->count;
    return &rows->items[*number - 1];
  }
  wf_answer_row *kept = &rows->items[*number - 1], lesser = *from;
  if (weight_of(from) > weight_of(kept)) {
    lesser = *kept;
    *kept = copy_row(from, &rows->arena);
  }
  bool is_equal = weight_of(&lesser) == weight_of(kept);
  if (is_equal) kept->is_random &= lesser.is_random, add_answers(kept, &lesser, &rows->arena);
  for (size_t i = 0; i < lesser.judgement.differences.count; i++) {
    const wf_difference *each = &lesser.judgement.differences.items[i];
    size_t index = wf_find_difference(&kept->judgement, each);
    if (is_equal)
      add_difference(kept, each, label_of(&lesser, i), &rows->arena);
    else if (index != SIZE_MAX && !*kept->labels[index].finding)
      kept->labels[index].finding = label_of(&lesser, i).finding;
  }
  return kept;
}

void wf_rows_free(wf_rows *rows) {
  free(rows->items);
  wf_map_free(&rows->numbers);
  wf_arena_free(&rows->arena);
  *rows = (wf_rows){0};
}

wf_judgement wf_judgement_of_row(const wf_answer_row *row, wf_arena *arena) {
  wf_judgement judgement = row->judgement;
  if (!strcmp(row->against, WF_CORE_NAME) && !wf_is_own_statement(row) && !row->ends_core &&
      !row->one.machine->ahead)
    judgement.expected = wf_core_answer(&row->one, arena);
  return judgement;
}

wf_answer_row wf_lost_row(const wf_case *one, const wf_answer *answer, const wf_answer *expected,
                          const char *against, wf_difference *room) {
  *room = wf_difference_of(WF_VERDICT_UNSUPPORTED, WF_AS_VERDICT_SAYS, "");
  room->impact = WF_REFUSES;
  return (wf_answer_row){*one,
                         {WF_VERDICT_UNSUPPORTED, .is_finding = true, .answer = *answer,
                          .expected = *expected, .differences = {room, 1}},
                         .against = against};
}

bool wf_same_difference(const wf_difference *a, const wf_difference *b) {
  if (wf_is_death(a->kind) || wf_is_death(b->kind)) return a->kind == b->kind;
  if (a->wrong != b->wrong) return false;
  if (a->wrong == WF_AS_VERDICT_SAYS && a->kind != b->kind) return false;
  return a->wrong == WF_DIES || (a->right == b->right && a->given == b->given &&
                                 !strcmp(a->field, b->field) && !strcmp(a->text, b->text));
}

size_t wf_find_difference(const wf_judgement *judgement, const wf_difference *wanted) {
  for (size_t i = 0; i < judgement->differences.count; i++)
    if (wf_same_difference(&judgement->differences.items[i], wanted)) return i;
  return SIZE_MAX;
}

bool wf_has_difference(const wf_judgement *judgement, const wf_difference *wanted) {
  size_t index = wf_find_difference(judgement, wanted);
  return index != SIZE_MAX && (wanted->wrong != WF_AS_VERDICT_SAYS ||
                               wanted->impact <= judgement->differences.items[index].impact);
}

bool wf_same_answer(const wf_answer *a, const wf_answer *b, wf_verb verb) {
  bool is_in_text = verb == WF_DIS || wf_verb_table[verb].is_kernel;
  return a->status == b->status &&
         (!wf_has_instruction(a) ||
          (wf_span_equal(a->bytes, b->bytes) && (!is_in_text || wf_same_words(a->text, b->text))));
}
