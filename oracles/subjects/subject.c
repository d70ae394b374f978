#include "oracles/subjects/subject.h"

#include <math.h>
#include <stdlib.h>

#include "isa/kernel/descriptor.h"
#include "oracles/base/process.h"
#include "oracles/subjects/coverage/subject_coverage.h"
#include "oracles/subjects/llvm/markers.h"
#include "oracles/subjects/trace.h"

#define MOST_PROBING_SECONDS 5 // for all the GPUs together, since a slow subject may know none of them
#define SHORT_TIMEOUT_SHARE 0.05
#define LEAST_SHORT_TIMEOUT 0.1

// What follows `scheme:`; "" if the spec is the scheme alone; NULL if it is another.
static const char *argument_of(const char *spec, const char *scheme) {
  size_t length = strlen(scheme);
  if (strncmp(spec, scheme, length) != 0) return NULL;
  return !spec[length] ? "" : spec[length] == ':' ? spec + length + 1 : NULL;
}

wf_subject *wf_subject_open(const char *spec, double timeout) {
  wf_subject *subject = NULL;
  // With an unset variable, `llvm:$BUILD` must not become the installed LLVM.
  const char *colon = strchr(spec, ':');
  if (colon && !colon[1]) wf_die(WF_EXIT_BAD_INPUT, "the subject '%s' has nothing after its colon", spec);
  if (!strcmp(spec, "builtin"))
    subject = wf_open_builtin();
  else if (argument_of(spec, "llvm"))
    subject = wf_open_llvm(argument_of(spec, "llvm"), timeout);
  else if (argument_of(spec, "recorded"))
    subject = wf_open_recorded(argument_of(spec, "recorded"));
  else if (argument_of(spec, "plugin") && *argument_of(spec, "plugin"))
    subject = wf_open_plugin(argument_of(spec, "plugin"), timeout);
  else if (argument_of(spec, "pipe") && *argument_of(spec, "pipe"))
    subject = wf_open_pipe(argument_of(spec, "pipe"), timeout);
  else
    wf_die(WF_EXIT_BAD_INPUT, "unknown subject '%s'; the subjects are " WF_SUBJECTS, spec);
  subject->spec = spec;
  subject->timeout = timeout;
  if (subject->kind == WF_SUBJECT_LIVE && wf_is_llvm(subject)) wf_classify_answers_of(subject);
  wf_trace_if_wanted(subject);
  return subject;
}

// A hang ends the child, and the next may be slow to load its tables. So it is first asked a plain
// instruction, and the short timeout is longer by what that took.
static double short_timeout(wf_subject *subject, wf_limits limits, const wf_case *like) {
  wf_cases probes = like->machine->known ? wf_probes(like->machine, like->verb) : (wf_cases){0};
  size_t at = 0;
  while (at < probes.count && wf_map_get(&limits.breaker->hangs, wf_site_hash(&probes.cases[at]))) at++;
  double start = wf_seconds();
  if (at < probes.count) subject->ask(subject, limits, &probes.cases[at], 1, &(wf_answer){0}, &probes.inputs);
  double warming = wf_seconds() - start;
  wf_cases_free(&probes);
  return fmin(limits.timeout, warming + fmax(LEAST_SHORT_TIMEOUT, SHORT_TIMEOUT_SHARE * limits.timeout));
}

void wf_ask_within(wf_subject *subject, wf_limits limits, const wf_case *cases, size_t count,
                   wf_answer *answers, wf_arena *arena) {
  wf_breaker *breaker = limits.breaker;
  const wf_case *answered = NULL; // by the child that is running
  double timeout = 0;
  subject->ask(subject, limits, cases, count, answers, arena);
  for (size_t i = 0; i < count && breaker->short_hangs < breaker->most_short_hangs; i++) {
    if (answers[i].status != WF_STATUS_SPARED) continue;
    if (!answered || answered->machine != cases[i].machine || answered->verb != cases[i].verb)
      timeout = short_timeout(subject, limits, &cases[i]);
    wf_breaker spares_none = {.hangs = breaker->hangs};
    subject->ask(subject, (wf_limits){timeout, &spares_none}, &cases[i], 1, &answers[i], arena);
    breaker->short_hangs += answers[i].status == WF_STATUS_HANG;
    answered = wf_has_died(&answers[i]) ? NULL : &cases[i];
  }
  bool is_cut_short = wf_is_overtime_up(); // and then silence says nothing of the subject
  for (size_t i = 0; is_cut_short && i < count; i++)
    if (answers[i].status == WF_STATUS_HANG || answers[i].status == WF_STATUS_UNSUPPORTED)
      answers[i] = wf_stopped_answer();
}

void wf_ask_owed(wf_subject *subject, wf_limits limits, const wf_case *cases, size_t count,
                 wf_answer *answers, wf_arena *arena) {
  wf_breaker *breaker = limits.breaker;
  const wf_breaker usual = *breaker;
  breaker->allowance = 0, breaker->most_short_hangs = SIZE_MAX;
  wf_begin_owed_questions();
  wf_ask_within(subject, limits, cases, count, answers, arena);
  wf_end_owed_questions();
  breaker->allowance = usual.allowance, breaker->most_short_hangs = usual.most_short_hangs;
}

void wf_ask_all(wf_subject *subject, const wf_cases *list, wf_case_sink sink) {
  wf_answer *answers = wf_allocate(WF_BATCH, sizeof *answers);
  for (size_t first = 0; first < list->count; first += WF_BATCH) {
    size_t count = list->count - first < WF_BATCH ? list->count - first : WF_BATCH;
    wf_arena arena = {0};
    wf_ask(subject, list->cases + first, count, answers, &arena);
    for (size_t i = 0; i < count; i++) sink.take(sink.context, &list->cases[first + i], &answers[i]);
    wf_arena_free(&arena);
  }
  free(answers);
}

static void note_any(void *context, const wf_case *one, const wf_answer *expected) {
  (void)one, (void)expected;
  *(bool *)context = true;
}

void wf_subject_close(wf_subject *subject) {
  wf_breaker_free(&subject->breaker);
  wf_map_free(&subject->probed);
  wf_names_free(&subject->styles);
  wf_subject_coverage_close(subject->coverage);
  subject->close(subject);
}

static void add_example(wf_cases *to, const wf_machine *machine, wf_verb verb, const wf_unit *unit) {
  char input[WF_MAX_TEXT];
  size_t size = verb == WF_DIS   ? wf_encode(unit, (uint8_t *)input)
                : verb == WF_ASM ? wf_print(unit, input)
                                 : wf_print_fields(unit, input);
  wf_cases_add(to, (wf_case){verb, machine, {input, size}});
}

// The first of each format, since a partial subject may have just one; then others, evenly spread.
wf_cases wf_probes(const wf_machine *machine, wf_verb verb) {
  static const char *const files[] = {"s_nop 0\n", "first:\ns_branch first\n", "n = 1\ns_mov_b32 s0, n\n",
                                      ".rodata\n.long 1\n"};
  wf_cases probes = {0};
  for (size_t i = 0; verb == WF_FILE && i < WF_COUNT(files); i++)
    wf_cases_add(&probes, (wf_case){verb, machine, wf_span_of(files[i])});
  if (verb == WF_KD)
    wf_cases_add(&probes, (wf_case){verb, machine, {(char[WF_DESCRIPTOR_SIZE]){0}, WF_DESCRIPTOR_SIZE}});
  if (wf_verb_table[verb].is_kernel) return probes;
  size_t all = wf_example_count(&machine->target);
  const char *format = NULL;
  for (size_t i = 0; i < all && probes.count < WF_PROBES; i++) {
    wf_unit unit;
    if (!wf_example(&machine->target, i, &unit) ||
        (wf_format(&unit) == format && i % (all / (WF_PROBES / 3))))
      continue;
    format = wf_format(&unit);
    add_example(&probes, machine, verb, &unit);
  }
  return probes;
}

wf_cases wf_each_opcode(const wf_machine *machine, wf_verb verb) {
  wf_cases list = {0};
  wf_map seen = {0};
  wf_unit unit;
  for (size_t i = 0; i < wf_example_count(&machine->target); i++)
    if (wf_example(&machine->target, i, &unit) && wf_map_add(&seen, wf_hash_text(wf_mnemonic(&unit), 0)))
      add_example(&list, machine, verb, &unit);
  wf_map_free(&seen);
  return list;
}

// The batches grow, since the first few cases are enough for most subjects, and any may hang.
bool wf_any_answer(wf_subject *subject, wf_cases list, bool (*test)(const wf_answer *answer),
                   double deadline) {
  wf_answer *answers = wf_allocate(list.count, sizeof *answers);
  bool has = false;
  for (size_t i = 0, step = 1; i < list.count && !has && (deadline <= 0 || wf_seconds() < deadline);
       i += step, step *= 4) {
    size_t count = list.count - i < step ? list.count - i : step;
    wf_ask(subject, list.cases + i, count, answers, &list.inputs);
    while (count--) has |= test(&answers[count]);
  }
  free(answers);
  wf_cases_free(&list);
  return has;
}

bool wf_subject_has_verb(wf_subject *subject, const wf_machine *machine, wf_verb verb) {
  if (subject->kind != WF_SUBJECT_LIVE) return verb != WF_LLC || subject->kind == WF_SUBJECT_STORED;
  if (wf_verb_table[verb].is_kernel)
    return !wf_family_of(machine->target.gpu)->has_programs &&
           (verb == WF_LLC ? subject->tool != NULL : wf_is_offered(&subject->offers, verb));
  if ((verb == WF_ENC &&
       (!subject->offers.encodes || !wf_family_of(machine->target.gpu)->has_field_syntax)) ||
      (verb == WF_ASM && subject->offers.has_dialect))
    return false;
  uint64_t key = wf_hash_text(wf_verb_name(verb), machine->hash), known = wf_map_get(&subject->probed, key);
  if (known) return known > 1;
  bool has = wf_any_answer(subject, wf_probes(machine, verb), wf_has_opinion, 0);
  double start = wf_seconds();
  if (!has && !wf_is_llvm(subject) && subject->probing_seconds < MOST_PROBING_SECONDS)
    has = wf_any_answer(subject, wf_each_opcode(machine, verb), wf_has_opinion, start + MOST_PROBING_SECONDS);
  subject->probing_seconds += wf_seconds() - start;
  has |= wf_is_stopping(); // it has not been asked
  *wf_map_at(&subject->probed, key) = 1U + has;
  return has;
}

// An offer does not say which GPUs the subject knows, so it is asked.
static bool answers_kernels(wf_subject *subject, const wf_machine *machine, wf_verb verb) {
  return wf_subject_has_verb(subject, machine, verb) &&
         wf_any_answer(subject, wf_probes(machine, verb), wf_has_opinion, 0);
}

bool wf_subject_knows(wf_subject *subject, const wf_machine *machine) {
  bool knows = false;
  if (subject->kind != WF_SUBJECT_STORED)
    return wf_subject_has_verb(subject, machine, WF_ENC) || wf_subject_has_verb(subject, machine, WF_DIS) ||
           wf_subject_has_verb(subject, machine, WF_ASM) ||
           (!subject->tool &&
            (answers_kernels(subject, machine, WF_KD) || answers_kernels(subject, machine, WF_FILE)));
  subject->list(subject, machine->target.gpu, (wf_case_sink){note_any, &knows});
  return knows;
}
