#include "triage/store/answers.h"

#include <stdlib.h>

void wf_answers_note_right(wf_answers *answers, uint64_t key, wf_answer_extent extent) {
  uint64_t *kept = wf_map_at(&answers->right, key);
  if (*kept < extent) *kept = extent;
}

static const char *interned(const char *patterns) {
  return patterns ? wf_intern(wf_span_of(patterns)) : NULL;
}

static bool differ_only_in_depth(const wf_pass *a, const wf_pass *b) {
  return a->machine == b->machine && a->shard == b->shard && a->shards == b->shards &&
         a->filter.only == b->filter.only && a->filter.skip == b->filter.skip &&
         a->filter.valid_only == b->filter.valid_only && a->filter.canonical == b->filter.canonical;
}

void wf_answers_add_pass(wf_answers *answers, wf_pass pass) {
  pass.filter.only = interned(pass.filter.only), pass.filter.skip = interned(pass.filter.skip);
  for (wf_pass *each = answers->passes; each < answers->passes + answers->pass_count; each++)
    if (differ_only_in_depth(each, &pass)) {
      if (each->depths < pass.depths) each->depths = pass.depths;
      return;
    }
  WF_PUSH(answers->passes, answers->pass_count, pass);
}

void wf_answers_free(wf_answers *answers) {
  wf_rows_free(&answers->wrong);
  wf_parts_free(&answers->parts);
  wf_map_free(&answers->right);
  wf_cases_free(&answers->unanswered);
  free(answers->passes);
  free(answers->entries);
  *answers = (wf_answers){0};
}
