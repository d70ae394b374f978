#include "triage/run/wrong_answers.h"

#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/judge/habits.h"
#include "triage/gate/bucket.h"
#include "triage/gate/gate.h"
#include "triage/gate/masking.h"

#define MOST_RANDOM_ROWS 1000 // of one bucket, standing and GPU, among the cases of the engines

// A wrong or missing answer of the batch.
typedef struct {
  size_t index;
  wf_answer_row row;
  wf_answer_row decoding; // with no machine, unless `row` is the statement that this case has printed
  bool is_dropped;
} candidate;

typedef struct {
  candidate *items;
  size_t count;
} candidates;

static const wf_answer_row *accepted_row(const wf_session *session, const wf_case *one) {
  const wf_rows *rows = session->baseline ? &session->baseline->answers.wrong : NULL;
  return rows && rows->count ? wf_rows_find(rows, wf_case_key(one)) : NULL;
}

bool wf_failed_round_trip(const wf_session *session, const wf_case *one) {
  const wf_answer_row *row = one->verb == WF_DIS ? accepted_row(session, one) : NULL;
  return row && (row->judgement.verdict == WF_VERDICT_ROUNDTRIP ||
                 row->judgement.verdict == WF_VERDICT_UNASSEMBLABLE);
}

static wf_answer_row row_of(const wf_batch *batch, size_t index, const wf_case *one,
                            const wf_judgement *judgement) {
  wf_answer_row row = {*one, *judgement, .against = wf_intern(wf_span_of(batch->judge.reference->spec)),
                       .is_random =
                           batch->is_random || (batch->is_sweep && !wf_is_place(batch->places[index]))};
  row.labels = wf_arena_aligned(batch->arena, (judgement->differences.count + 1) * sizeof(wf_label));
  for (size_t i = 0; i <= judgement->differences.count; i++)
    row.labels[i] = (wf_label){"", "", .standing = WF_NEW};
  return row;
}

static wf_judgement *judge_in_any_case(wf_judge *judge, const wf_cases *list, wf_arena *arena) {
  wf_judgement *judgements = wf_arena_aligned(arena, list->count * sizeof *judgements);
  wf_begin_owed_questions();
  if (list->count)
    wf_judge_cases(judge, list->cases, list->count, WF_REASSEMBLE_ALL, NULL, judgements, arena);
  wf_end_owed_questions();
  for (size_t i = 0; i < list->count; i++) judgements[i] = wf_copy_judgement(&judgements[i], arena);
  return judgements;
}

// ---- Right text that does not assemble ----

static bool blames_assembler(const wf_session *session, const candidate *one) {
  const wf_answer_row *row = &one->row;
  return row->judgement.is_finding && row->judgement.text_is_right && !row->one.machine->ahead &&
         !accepted_row(session, &row->one);
}

// Whether a decoding is reassembled depends on where it comes from. So such a fault is kept as the statement,
// which is judged alike from every source.
static void blame_assembler(const wf_session *session, const wf_batch *batch, candidates *all) {
  wf_cases texts = {0};
  for (const candidate *each = all->items; each < all->items + all->count; each++)
    if (blames_assembler(session, each))
      wf_cases_add(&texts, wf_reverse_case(&each->row.one, &each->row.judgement.answer));
  wf_judge judge = batch->judge;
  const wf_judgement *next = judge_in_any_case(&judge, &texts, batch->arena);
  for (candidate *each = all->items; each < all->items + all->count; each++) {
    if (!blames_assembler(session, each)) continue;
    const wf_judgement *own = next++;
    wf_case statement = wf_reverse_case(&each->row.one, &each->row.judgement.answer);
    if (own->is_finding) each->decoding = each->row, each->row = row_of(batch, each->index, &statement, own);
  }
  wf_cases_free(&texts);
}

// ---- The previous build ----

static bool asks_previous(const wf_session *session, const candidate *one) {
  return session->previous && !accepted_row(session, &one->row.one);
}

static bool is_in_previous(const wf_answer_row *row, size_t difference, const wf_judgement *before) {
  return before->is_finding && wf_has_difference(before, &row->judgement.differences.items[difference]) &&
         !wf_masks_new_fault(&before->answer, &row->judgement, row->one.verb);
}

static bool has_new_difference(const wf_answer_row *row, const wf_judgement *before) {
  for (size_t i = 0; row->judgement.is_finding && i < row->judgement.differences.count; i++)
    if (!is_in_previous(row, i, before)) return true;
  return false;
}

static void take_previous(wf_session *session, const wf_batch *batch, candidate *one,
                          const wf_judgement *before) {
  wf_answer_row *row = &one->row;
  const wf_differences *all = &row->judgement.differences;
  if (before->answer.status == WF_STATUS_STOPPED) {
    one->is_dropped = true;
    if (row->judgement.is_finding)
      wf_session_note_gap(session,
                          "the run ended before the previous build was asked about every wrong answer");
    return;
  }
  if (!has_new_difference(row, before) && wf_has_lost(wf_extent_of(before), wf_extent_of(&row->judgement))) {
    wf_label *labels = row->labels;
    *row = wf_lost_row(&row->one, &row->judgement.answer, &row->judgement.expected, row->against,
                       wf_arena_aligned(batch->arena, sizeof(wf_difference)));
    row->labels = labels;
  }
  row->has_previous = true;
  for (size_t i = 0; i < all->count; i++) row->labels[i].is_in_previous = is_in_previous(row, i, before);
}

static void ask_previous(wf_session *session, const wf_batch *batch, candidates *all) {
  wf_cases list = {0};
  for (const candidate *each = all->items; each < all->items + all->count; each++)
    if (asks_previous(session, each)) wf_cases_add(&list, each->row.one);
  if (!list.count) return;
  wf_judge judge = batch->judge;
  judge.subject = session->previous;
  const wf_judgement *next = judge_in_any_case(&judge, &list, batch->arena);
  for (candidate *each = all->items; each < all->items + all->count; each++)
    if (asks_previous(session, each)) take_previous(session, batch, each, next++);
  wf_cases_free(&list);
}

// ---- Keeping ----

// The engines can meet one fault without end.
static bool has_room(wf_session *session, const wf_batch *batch, wf_answer_row *row) {
  bool has = !batch->is_endless;
  for (size_t i = 0; batch->is_endless && i < row->judgement.differences.count; i++) {
    uint64_t key = row->labels[i].bucket + (uint64_t)WF_IMPACT_COUNT * row->labels[i].standing +
                   row->judgement.differences.items[i].impact;
    has |= ++*wf_map_at(&session->random_rows, wf_hash_text(wf_gpu_name(row->one.machine), key)) <=
           MOST_RANDOM_ROWS;
  }
  return has;
}

// Returns false if there is no room for the row.
static bool keep_row(wf_session *session, const wf_batch *batch, candidate *one) {
  wf_answers *answers = &session->results.answers;
  wf_gate_row(session->baseline, &one->row);
  bool is_known = true;
  for (size_t i = 0; i < one->row.judgement.differences.count; i++)
    is_known &= one->row.labels[i].standing == WF_KNOWN;
  if (!is_known || batch->is_endless) wf_set_buckets(&one->row);
  if (!has_room(session, batch, &one->row)) return false;
  if (answers->wrong.count >= WF_MOST_ROWS) return answers->overflow++, false;
  wf_answer_row *kept = wf_rows_add(&answers->wrong, &one->row);
  if (is_known) return true;
  wf_set_buckets(kept);
  bool is_about_decoding = one->decoding.one.machine && !batch->is_search;
  wf_describer_add(&session->describer, kept,
                   (wf_meeting){batch->cases, one->index, is_about_decoding ? &one->decoding : NULL});
  return true;
}

static void note_extent(wf_session *session, const wf_batch *batch, size_t index, bool has_row) {
  wf_answers *answers = &session->results.answers;
  const wf_case *one = &batch->cases[index];
  const wf_place place = batch->places[index];
  wf_answer_extent extent = wf_extent_of(&batch->judgements[index]);
  bool is_swept = wf_is_place(place);
  if (is_swept) wf_extents_note(&answers->parts.items[place.part].by_verb[one->verb], place.index, extent);
  if (has_row || extent < WF_NOT_ANSWERED || (!session->folder && !session->baseline)) return;
  bool is_remembered = (!is_swept && !batch->is_endless) || accepted_row(session, one);
  wf_answer_extent accepted =
      session->baseline && (!is_swept || extent == WF_NOT_ANSWERED)
          ? (wf_answer_extent)wf_map_get(&session->baseline->answers.right, wf_case_key(one))
          : WF_NOT_ASKED;
  if (wf_has_lost(accepted, extent) || (extent == WF_NOT_ANSWERED && is_remembered))
    wf_cases_add(&answers->unanswered, *one);
  else if (extent > WF_NOT_ANSWERED && is_remembered)
    wf_answers_note_right(answers, wf_case_key(one), extent);
}

// Whether the previous build may have answered more of the case.
static bool may_be_lost(wf_subject *previous, const wf_case *one, const wf_judgement *judgement) {
  bool has_effects = one->verb == WF_DIS && judgement->answer.status == WF_STATUS_OK &&
                     wf_has_habit(previous, one->machine, WF_GIVES_EFFECTS);
  return wf_has_lost(has_effects              ? WF_WITH_ALL_EFFECTS
                     : wf_is_kernel_case(one) ? WF_SETTLED
                                              : WF_FULLY_ANSWERED,
                     wf_extent_of(judgement));
}

static candidates find_candidates(const wf_session *session, const wf_batch *batch) {
  candidates all = {0};
  for (size_t i = 0; i < batch->count; i++) {
    const wf_judgement *each = &batch->judgements[i];
    if (each->is_finding ||
        (session->previous && !wf_is_stopping() && may_be_lost(session->previous, &batch->cases[i], each)))
      WF_PUSH(all.items, all.count, ((candidate){i, .row = row_of(batch, i, &batch->cases[i], each)}));
  }
  return all;
}

// Where the run has stopped within the batch, the judge may lack second answers, and so its right cases do
// not count as asked.
void wf_keep_answers(wf_session *session, const wf_batch *batch) {
  bool is_whole = !wf_is_stopping();
  candidates all = find_candidates(session, batch);
  blame_assembler(session, batch, &all);
  ask_previous(session, batch, &all);
  candidate *next = all.items;
  for (size_t i = 0; i < batch->count; i++) {
    candidate *own = next < all.items + all.count && next->index == i ? next++ : NULL;
    bool is_wrong = own && own->row.judgement.is_finding;
    if ((own && own->is_dropped) || (is_wrong && !keep_row(session, batch, own))) continue;
    if (is_whole) note_extent(session, batch, i, is_wrong && !own->decoding.one.machine);
  }
  free(all.items);
}
