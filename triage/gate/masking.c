#include "triage/gate/masking.h"

#include "oracles/judge/effects.h"

static bool has_new_byte(wf_span before, wf_span now, wf_span right) {
  for (size_t i = 0; i < now.size; i++)
    if ((i >= before.size || now.data[i] != before.data[i]) &&
        (i >= right.size || now.data[i] != right.data[i]))
      return true;
  return now.size != before.size && now.size != right.size;
}

static wf_span take_word(wf_span *text) {
  wf_span word = wf_span_word(text);
  word.size -= word.size && word.data[word.size - 1] == ',';
  return word;
}

static bool has_new_word(wf_span before, wf_span now, wf_span right) {
  while (before.size || now.size) {
    const wf_span old = take_word(&before), word = take_word(&now), wanted = take_word(&right);
    if (!wf_span_equal(word, old) && !wf_span_equal(word, wanted)) return true;
  }
  return false;
}

bool wf_masks_new_fault(const wf_answer *before, const wf_judgement *now, wf_verb verb) {
  const wf_answer *answer = &now->answer, *right = &now->expected;
  if (!now->is_masked || wf_same_answer(before, answer, verb)) return false;
  if (!wf_has_instruction(answer)) return wf_has_instruction(before);
  const wf_answer old = wf_has_instruction(before) ? *before : *right;
  return has_new_byte(old.bytes, answer->bytes, right->bytes) ||
         (verb == WF_DIS && has_new_word(wf_without_effects(old.text), wf_without_effects(answer->text),
                                         wf_without_effects(right->text)));
}

static bool is_worse_unseen_than(const wf_answer *before, const wf_answer_row *now) {
  const wf_answer *after = &now->judgement.answer;
  if (now->one.verb == WF_DIS && after->status == WF_STATUS_OK && before->status == WF_STATUS_OK &&
      !wf_span_equal(before->text, after->text) &&
      wf_count_effects(&now->one, after->text) < wf_count_effects(&now->one, before->text))
    return true;
  if (!now->judgement.is_masked || wf_same_answer(before, after, now->one.verb)) return false;
  wf_arena arena = {0};
  const wf_judgement judgement = wf_judgement_of_row(now, &arena);
  bool is_worse = wf_masks_new_fault(before, &judgement, now->one.verb);
  wf_arena_free(&arena);
  return is_worse;
}

bool wf_is_worse_unseen(const wf_answer_row *accepted, const wf_answer_row *now) {
  const wf_answer *first = &accepted->judgement.answer;
  bool is_worse =
      first->status == WF_STATUS_UNRECORDED ? accepted->other_count > 0 : is_worse_unseen_than(first, now);
  for (size_t i = 0; is_worse && i < accepted->other_count; i++)
    is_worse = is_worse_unseen_than(&accepted->other_answers[i], now);
  return is_worse && !accepted->is_vague;
}
