// A case moves step by step towards the plain example of its opcode and form, while its verdict and cause
// hold. All cases take each step together, since a subject has a cost for each batch.
#include "triage/shrink.h"

#include <inttypes.h>
#include <stdlib.h>

#define PLAIN_LITERAL 0x1234

enum { DROP_TAIL, ALL_AT_ONCE, CLEAR_IGNORED, FIRST_FIELD };

typedef struct {
  wf_case *one;
  wf_judgement *judgement;
  wf_unit unit, plain, trial;
  wf_span tail; // bytes after the instruction
} shrinking;

static bool decode_with_plain(const wf_case *one, wf_unit *unit, wf_unit *plain) {
  return wf_decode_on(one->machine, one->input, unit) <= WF_ILLEGAL && wf_example_like(unit, plain);
}

bool wf_can_shrink(const wf_judge *judge, const wf_case *one, const wf_judgement *judgement) {
  wf_unit unit, plain;
  return judgement->is_finding && judgement->verdict != WF_VERDICT_HANG && one->verb == WF_DIS &&
         judge->subject->kind != WF_SUBJECT_STORED && judge->reference->kind != WF_SUBJECT_STORED &&
         decode_with_plain(one, &unit, &plain);
}

bool wf_is_mute(wf_verdict verdict) {
  return verdict == WF_VERDICT_CRASH || verdict == WF_VERDICT_REJECTS || verdict == WF_VERDICT_LENGTH;
}

static uint64_t plain_value(const wf_unit *plain, const wf_field *field) {
  for (size_t i = 0; i < wf_field_count(plain); i++) {
    wf_field each;
    wf_field_get(plain, i, &each);
    if (!strcmp(each.name, field->name)) return each.value;
  }
  return strcmp(field->name, "literal") ? field->value : PLAIN_LITERAL;
}

// Fills `trial`, and returns whether the step would change anything.
static bool propose(shrinking *of, size_t step) {
  of->trial = step == ALL_AT_ONCE ? of->plain : of->unit;
  if (step == DROP_TAIL) return of->tail.size;
  if (step == CLEAR_IGNORED) {
    uint8_t bytes[WF_MAX_BYTES];
    if (wf_decode(&of->unit.target, bytes, wf_encode_canonical(&of->unit, bytes), &of->trial) > WF_ILLEGAL)
      return false;
  }
  if (step >= FIRST_FIELD && step - FIRST_FIELD < wf_field_count(&of->unit)) {
    wf_field field;
    wf_field_get(&of->unit, step - FIRST_FIELD, &field);
    (void)wf_field_set(&of->trial, step - FIRST_FIELD, plain_value(&of->plain, &field));
  }
  return !wf_equal(&of->trial, &of->unit) && !strcmp(wf_form(&of->trial), wf_form(&of->unit)) &&
         !strcmp(wf_mnemonic(&of->trial), wf_mnemonic(&of->unit));
}

static wf_case trial_case(const shrinking *of, wf_span tail, wf_arena *arena) {
  char *bytes = wf_arena_take(arena, WF_MAX_BYTES + tail.size);
  size_t size = wf_encode(&of->trial, (uint8_t *)bytes);
  if (tail.size) memcpy(bytes + size, tail.data, tail.size);
  return (wf_case){WF_DIS, of->one->machine, {bytes, size + tail.size}};
}

// Returns whether any case has a later step.
static bool take_step(wf_judge *judge, shrinking *all, size_t count, size_t step, wf_arena *arena) {
  wf_case *trials = wf_allocate(count, sizeof *trials);
  size_t *owners = wf_allocate(count, sizeof *owners), used = 0;
  bool goes_on = false;
  for (size_t i = 0; i < count; i++) {
    goes_on |= step + 1 < FIRST_FIELD + wf_field_count(&all[i].unit);
    if (!propose(&all[i], step)) continue;
    owners[used] = i;
    trials[used++] = trial_case(&all[i], step == DROP_TAIL ? (wf_span){0} : all[i].tail, arena);
  }
  wf_judgement *results = wf_allocate(used, sizeof *results);
  wf_judge_cases(judge, trials, used, results, arena);
  for (size_t i = 0; i < used; i++) {
    shrinking *of = &all[owners[i]];
    if (!results[i].is_finding || results[i].verdict != of->judgement->verdict ||
        !wf_span_equal(results[i].cause, of->judgement->cause))
      continue;
    *of->one = trials[i];
    *of->judgement = results[i];
    of->unit = of->trial;
    of->tail = wf_span_after(trials[i].input, of->unit.size);
  }
  free(results);
  free(owners);
  free(trials);
  return goes_on;
}

static void name_essentials(const shrinking *of, wf_arena *arena) {
  wf_buffer cause = {0}, sentence = {0};
  wf_buffer_add(&cause, of->judgement->cause);
  bool refuses = of->judgement->verdict == WF_VERDICT_REJECTS;
  wf_buffer_add(&sentence, refuses ? wf_span_of("it refuses a valid instruction") : of->judgement->sentence);
  const char *before = ", when ", *rule = wf_rule(&of->unit); // a broken rule says more than its fields
  for (size_t i = 0; i < wf_field_count(&of->unit); i++) {
    wf_field field;
    wf_field_get(&of->unit, i, &field);
    if (field.value == plain_value(&of->plain, &field)) continue;
    if (!rule) wf_buffer_printf(&cause, " %s", field.name);
    wf_buffer_printf(&sentence, "%s%s is %#" PRIx64, before, field.name, field.value);
    before = " and ";
  }
  if (rule) {
    wf_buffer_printf(&cause, " rule %s", rule);
    wf_buffer_printf(&sentence, " (%s)", wf_rule_text(&of->unit));
  } else if (wf_ignored_bits(&of->unit, NULL)) {
    wf_buffer_text(&cause, " ignored bits");
    wf_buffer_printf(&sentence, "%signored bits are set", before);
  }
  // The same rule, or the same complaint about the same bits, is one fault in whatever format.
  of->judgement->any_format =
      rule || (!wf_is_mute(of->judgement->verdict) && cause.size > of->judgement->cause.size);
  if (refuses && wf_equal(&of->unit, &of->plain)) {
    sentence.size = 0;
    wf_buffer_printf(&sentence, "it lacks this %s opcode", wf_format(&of->unit));
  }
  of->judgement->cause = wf_arena_copy(arena, wf_buffer_span(&cause));
  of->judgement->sentence = wf_arena_copy(arena, wf_buffer_span(&sentence));
  wf_buffer_free(&cause);
  wf_buffer_free(&sentence);
}

void wf_shrink(wf_judge *judge, wf_case *cases, wf_judgement *judgements, const size_t *chosen, size_t count,
               wf_arena *arena) {
  shrinking *all = wf_allocate(count, sizeof *all);
  for (size_t i = 0; i < count; i++) {
    all[i].one = &cases[chosen[i]];
    all[i].judgement = &judgements[chosen[i]];
    (void)decode_with_plain(all[i].one, &all[i].unit, &all[i].plain);
    all[i].tail = wf_span_after(all[i].one->input, all[i].unit.size);
  }
  for (size_t step = 0; take_step(judge, all, count, step, arena); step++) continue;
  for (size_t i = 0; i < count; i++)
    if (wf_is_mute(all[i].judgement->verdict) || all[i].judgement->verdict == WF_VERDICT_UNASSEMBLABLE)
      name_essentials(&all[i], arena);
  free(all);
}
