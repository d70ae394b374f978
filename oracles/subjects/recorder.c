#include "oracles/subjects/recorder.h"

#include <stdlib.h>

#include "oracles/cases/recording.h"
#include "oracles/cases/statement.h"

typedef struct {
  wf_map asked;
  wf_span *rows;
  size_t count;
  wf_arena text;
  wf_buffer row;
  wf_verb last_verb;
  wf_cases raised; // the questions in the other direction that the answers of this round raise
} recorder;

static void add_new(recorder *to, wf_cases *list, wf_case one) {
  if (wf_map_add(&to->asked, wf_case_hash(&one))) wf_cases_add(list, one);
}

static void record_answer(void *context, const wf_case *one, const wf_answer *answer) {
  recorder *to = context;
  if (!wf_has_opinion(answer)) return;
  to->row.size = 0;
  if (one->verb > to->last_verb) to->last_verb = one->verb;
  wf_write_case(&to->row, one);
  wf_buffer_text(&to->row, "\t");
  wf_write_answer(&to->row, answer);
  WF_PUSH(to->rows, to->count, wf_arena_copy(&to->text, wf_buffer_span(&to->row)));
  wf_case back = wf_reverse_case(one, answer);
  if (wf_has_instruction(answer) && !wf_is_kernel_case(one) && back.input.size &&
      !(back.verb == WF_ASM && wf_is_fields(back.input)))
    add_new(to, &to->raised, back);
}

wf_buffer wf_record(wf_subject *subject, const wf_cases *cases, wf_subject *compiled, size_t *row_count) {
  recorder state = {0};
  compiled->list(compiled, NULL, (wf_case_sink){record_answer, &state});
  wf_cases_free(&state.raised);
  wf_cases pending = {0};
  for (size_t i = 0; i < cases->count; i++) add_new(&state, &pending, wf_case_trimmed(cases->cases[i]));
  // A subject that keeps answering with something new is followed for a few rounds only, and the last
  // round holds only the texts of the one before.
  for (int round = 0; pending.count; round++) {
    wf_ask_all(subject, &pending, (wf_case_sink){record_answer, &state});
    wf_cases raised = state.raised;
    state.raised = (wf_cases){0};
    wf_cases_free(&pending);
    for (size_t i = 0; i < raised.count; i++)
      if (round < 3 || raised.cases[i].verb == WF_ASM) wf_cases_add(&pending, raised.cases[i]);
    wf_cases_free(&raised);
  }
  wf_buffer file =
      wf_recording_make(subject->name, subject->version, state.last_verb, state.rows, state.count);
  *row_count = state.count;
  wf_buffer_free(&state.row);
  wf_map_free(&state.asked);
  wf_arena_free(&state.text);
  free(state.rows);
  return file;
}
