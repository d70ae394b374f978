#include "triage/shrink/kernels.h"

#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/kernels/object.h"
#include "oracles/kernels/options.h"
#include "oracles/subjects/llvm/reducer.h"
#include "oracles/subjects/trace.h"

#define COST_OF_A_FILE 200 // in cases
#define MOST_LINES 2000    // that are taken out one by one
#define REDUCING_SECONDS 30

const wf_difference *wf_same_kernel_fault(const wf_judgement *judgement, const wf_difference *wanted) {
  for (size_t i = 0; judgement->is_finding && i < judgement->differences.count; i++) {
    const wf_difference *each = &judgement->differences.items[i];
    if (each->kind == wanted->kind && each->wrong == wanted->wrong && !strcmp(each->field, wanted->field) &&
        !strcmp(each->text, wanted->text))
      return each;
  }
  return NULL;
}

typedef struct {
  wf_trials *trials;
  const wf_difference *wanted;
  wf_trial *best;
  wf_span options; // the first line of a program, which stays
  wf_breaker breaker;
} shrinking;

static wf_span body_of(const shrinking *shrinking) {
  return wf_span_after(shrinking->best->properties.one.input, shrinking->options.size);
}

// Keeps the case if it has the fault and is shorter. Returns whether it has the fault.
static bool try_body(void *context, wf_span body) {
  shrinking *shrinking = context;
  wf_trials *trials = shrinking->trials;
  if (wf_is_stopping() || wf_seconds() >= trials->deadline) return false;
  wf_buffer text = {0};
  wf_arena arena = {0};
  wf_buffer_add(&text, shrinking->options), wf_buffer_add(&text, body);
  wf_case one = {shrinking->best->properties.one.verb, shrinking->best->properties.one.machine,
                 wf_buffer_span(&text)};
  wf_judge judge = *trials->judge;
  wf_judgement judgement;
  judge.limits.breaker = &shrinking->breaker;
  wf_trace_mark(WF_TRIALS_BEGIN);
  wf_judge_cases(&judge, &one, 1, WF_REASSEMBLE_ALL, NULL, &judgement, &arena);
  wf_trace_mark(WF_TRIALS_END);
  bool has_fault = wf_same_kernel_fault(&judgement, shrinking->wanted);
  if (has_fault && body.size <= body_of(shrinking).size) {
    wf_judgement *kept = wf_arena_aligned(&trials->scratch, sizeof *kept);
    *kept = wf_copy_judgement(&judgement, &trials->scratch);
    one.input = wf_arena_copy(&trials->scratch, one.input);
    *shrinking->best = (wf_trial){wf_properties_of(&one, &trials->scratch), kept};
  }
  wf_arena_free(&arena);
  wf_buffer_free(&text);
  return has_fault;
}

// A part is a line; or if `by_blocks`, a whole descriptor or function, which has nothing after its last line.
static size_t split(wf_span text, bool by_blocks, wf_span **out) {
  size_t count = 0;
  for (*out = NULL; text.size;) {
    wf_span part = text, word = wf_first_word(wf_span_cut(&text, '\n'));
    const char *last = !by_blocks                           ? NULL
                       : wf_span_is(word, ".amdhsa_kernel") ? ".end_amdhsa_kernel"
                       : wf_span_is(word, "define")         ? "}"
                                                            : NULL;
    while (last && text.size && !wf_span_is(wf_first_word(wf_span_cut(&text, '\n')), last)) continue;
    part.size -= text.size;
    if (last || !by_blocks) WF_PUSH(*out, count, part);
  }
  return count;
}

// Takes out runs of parts, the longest runs first.
static void take_out_parts(shrinking *shrinking, bool by_blocks) {
  wf_span *parts = NULL;
  size_t count = split(body_of(shrinking), by_blocks, &parts);
  for (size_t run = by_blocks || count <= MOST_LINES ? (count + 1) / 2 : 0; run;
       run = run > 1 ? (run + 1) / 2 : 0)
    for (size_t first = 0; first < count && !wf_trials_were_cut_short(shrinking->trials);) {
      wf_buffer rest = {0};
      wf_span body = body_of(shrinking);
      for (const wf_span *each = parts + first; each < parts + count && each < parts + first + run; each++) {
        wf_buffer_add(&rest, wf_span_first(body, (size_t)(each->data - body.data)));
        body = wf_span_after(body, (size_t)(each->data - body.data) + each->size);
      }
      wf_buffer_add(&rest, body);
      shrinking->trials->cost += COST_OF_A_FILE;
      if (rest.size && try_body(shrinking, wf_buffer_span(&rest)))
        free(parts), count = split(body_of(shrinking), by_blocks, &parts);
      else
        first += run;
      wf_buffer_free(&rest);
    }
  free(parts);
}

static void clear_fields(shrinking *shrinking) {
  const wf_kernel_target target = wf_kernel_target_of(shrinking->best->properties.one.machine);
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  for (size_t i = wf_descriptor_fields(&target, fields); i--;) {
    uint8_t bytes[WF_DESCRIPTOR_SIZE];
    memcpy(bytes, body_of(shrinking).data, sizeof bytes);
    if (!wf_descriptor_get(bytes, &fields[i])) continue;
    wf_descriptor_set(bytes, &fields[i], 0);
    shrinking->trials->cost++;
    (void)try_body(shrinking, (wf_span){(char *)bytes, sizeof bytes});
  }
}

void wf_shrink_kernel(wf_trials *trials, const wf_difference *wanted, wf_trial *example) {
  const wf_case one = example->properties.one;
  shrinking state = {trials, wanted, .best = example};
  wf_span rest = one.input;
  if (one.verb == WF_LLC && wf_span_starts(rest, WF_PROGRAM_MARK)) (void)wf_span_cut(&rest, '\n');
  state.options = wf_span_first(one.input, one.input.size - rest.size);
  state.breaker.most_hangs = UINT32_MAX; // which spares nothing, and counts them
  if (wanted->kind == WF_VERDICT_HANG) wf_breaker_note(&state.breaker, &one, &example->judgement->answer, 0);
  if (one.verb != WF_KD) take_out_parts(&state, true);
  if (one.verb == WF_KD && one.machine->known && one.input.size == WF_DESCRIPTOR_SIZE) clear_fields(&state);
  if (one.verb == WF_LLC)
    wf_reduce_program(trials->judge->subject, body_of(&state), wf_seconds() + REDUCING_SECONDS, try_body,
                      &state);
  if (one.verb == WF_FILE) take_out_parts(&state, false);
  wf_breaker_free(&state.breaker);
}
