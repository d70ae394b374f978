// The command `check`: a first look at a subject, which says how to test it. It makes no findings.
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/process.h"
#include "oracles/judge/styles.h"
#include "triage/report/report.h"

#define MOST_OF_A_KIND 200   // valid cases in each verb; half as many of each other kind
#define MOST_KERNEL_CASES 20 // of each kind
#define USUAL_GPU "gfx900"
#define SHOWN_NAMES 8
#define SHOWN_TEXT 100
#define SLOW_RATE 100 // answers a second
#define ALLOWANCE 2.0 // seconds for crashes and hangs, after which cases like them are spared
#define MANY_SHARE 10 // "many" is more than one in this many

typedef enum {
  VALID_BYTES,
  VALID_TEXT,
  VALID_FIELDS,
  IGNORED_BITS,
  INVALID_BYTES,
  DESCRIPTORS,
  FILES,
  KIND_COUNT
} kind;

static const char *const kind_names[KIND_COUNT] = {"Valid bytes",      "Valid statements", "Valid fields",
                                                   "Ignored bits set", "Invalid bytes",    "Descriptors",
                                                   "Whole files"};

typedef struct {
  size_t asked, answered, wrong, died;
} score;

typedef struct {
  wf_session session;
  const wf_machine *machine;
  wf_cases cases[KIND_COUNT];
  score scores[KIND_COUNT];
  size_t in_fields, in_dialect, by_length, in_llvm_syntax, unreadable; // of the answers to valid bytes
  wf_names strange_names, missing_fields;
  wf_buffer reply, wrong_reply;
  bool is_slow;
} checkup;

static void take_odd_case(void *context, const wf_case *one, const wf_answer *expected) {
  checkup *to = context;
  wf_unit unit;
  (void)expected;
  wf_outcome outcome = wf_case_unit(one, &unit);
  if (one->verb == WF_DIS && (outcome != WF_VALID || wf_ignored_bits(&unit, NULL)))
    wf_cases_add(&to->cases[outcome == WF_VALID ? IGNORED_BITS : INVALID_BYTES], *one);
}

static void take_kernel_case(void *context, const wf_case *one, const wf_answer *expected) {
  checkup *to = context;
  (void)expected;
  if (wf_subject_has_verb(to->session.judge.subject, one->machine, one->verb))
    wf_cases_add(&to->cases[one->verb == WF_KD ? DESCRIPTORS : FILES], *one);
}

static void thin(wf_cases *list, size_t most) {
  for (size_t i = 0; list->count > most && i < most; i++)
    list->cases[i] = list->cases[i * list->count / most];
  if (list->count > most) list->count = most;
}

static void put_exchange(wf_buffer *out, const wf_case *one, const wf_answer *answer) {
  if (out->size) return;
  (wf_verb_table[one->verb].takes_bytes ? wf_buffer_hex
                                        : wf_buffer_escaped)(out, wf_span_first(one->input, SHOWN_TEXT));
  wf_buffer_text(out, "  ->  ");
  wf_put_answer(out, &(wf_answer){answer->status, answer->bytes, wf_span_first(answer->text, SHOWN_TEXT)});
}

static void note_reading(checkup *checkup, const wf_case *one, const wf_judgement *judgement) {
  const wf_difference *first = judgement->is_finding ? judgement->differences.items : NULL;
  if (judgement->answer.status != WF_STATUS_OK) return;
  put_exchange(&checkup->reply, one, &judgement->answer);
  ++*(wf_is_fields(judgement->answer.text) ? &checkup->in_fields
      : judgement->in_dialect              ? &checkup->in_dialect
      : !judgement->answer.text.size       ? &checkup->by_length
                                           : &checkup->in_llvm_syntax);
  for (size_t i = 0; first && i < judgement->differences.count; i++)
    if (first[i].wrong == WF_NOT_GIVEN) (void)wf_names_add(&checkup->missing_fields, first[i].field);
  wf_span name = wf_without_suffix(wf_name_given(judgement->answer.text));
  if (first && name.size && !wf_meaning(&checkup->machine->target, name.data, name.size))
    (void)wf_names_add(&checkup->strange_names, wf_intern(wf_span_first(name, SHOWN_TEXT)));
  else
    checkup->unreadable += first && first->wrong == WF_UNREADABLE && !judgement->by_fields;
}

static void judge_kind(checkup *checkup, kind which) {
  const wf_cases *list = &checkup->cases[which];
  wf_judgement *judgements = wf_allocate(list->count, sizeof *judgements);
  wf_arena arena = {0};
  score *own = &checkup->scores[which];
  wf_breaker breaker = {.allowance = ALLOWANCE};
  wf_judge limited = checkup->session.judge;
  limited.limits.breaker = &breaker;
  wf_judge_cases(&limited, list->cases, list->count, WF_REASSEMBLE_ALL, NULL, judgements, &arena);
  wf_breaker_free(&breaker);
  for (size_t i = 0; i < list->count; i++) {
    const wf_judgement *each = &judgements[i];
    wf_session_count(&checkup->session, &list->cases[i], each);
    own->asked++, own->answered += wf_has_opinion(&each->answer), own->wrong += each->is_finding,
        own->died += wf_has_died(&each->answer);
    if (which == VALID_BYTES) note_reading(checkup, &list->cases[i], each);
    if (each->is_finding && which != IGNORED_BITS && which != INVALID_BYTES)
      put_exchange(&checkup->wrong_reply, &list->cases[i], &each->answer);
  }
  wf_arena_free(&arena);
  free(judgements);
}

// A subject that knows few opcodes is asked about those.
static void keep_answered(wf_subject *subject, wf_cases *list) {
  wf_answer *answers = wf_allocate(list->count, sizeof *answers);
  size_t kept = 0;
  wf_ask(subject, list->cases, list->count, answers, &list->inputs);
  for (size_t i = 0; i < list->count; i++)
    if (wf_has_opinion(&answers[i])) list->cases[kept++] = list->cases[i];
  list->count = kept;
  free(answers);
}

static void examine_instructions(checkup *checkup) {
  static const wf_verb verbs[] = {[VALID_BYTES] = WF_DIS, [VALID_TEXT] = WF_ASM, [VALID_FIELDS] = WF_ENC};
  wf_subject *subject = checkup->session.judge.subject;
  for (kind which = VALID_BYTES; which <= VALID_FIELDS; which++) {
    wf_verb verb = verbs[which];
    if (!wf_subject_has_verb(subject, checkup->machine, verb)) continue;
    checkup->cases[which] = wf_each_opcode(checkup->machine, verb);
    thin(&checkup->cases[which], MOST_OF_A_KIND);
    judge_kind(checkup, which);
    if (checkup->scores[which].answered) continue;
    wf_cases_free(&checkup->cases[which]);
    checkup->cases[which] = wf_each_opcode(checkup->machine, verb);
    keep_answered(subject, &checkup->cases[which]);
    judge_kind(checkup, which);
  }
  if (!checkup->scores[VALID_BYTES].asked) return;
  wf_generate_cases(&checkup->machine->target, 1,
                    &(wf_sweep_plan){WF_BRIEF, WF_BRIEF, .sink = {take_odd_case, checkup}});
  for (kind which = IGNORED_BITS; which <= INVALID_BYTES; which++)
    thin(&checkup->cases[which], MOST_OF_A_KIND / 2), judge_kind(checkup, which);
}

// The speed is that of instructions, since a file may cost as much as a thousand of them.
static void examine(checkup *checkup) {
  examine_instructions(checkup);
  wf_session_settle(&checkup->session);
  const wf_tally *tally = wf_session_tally(&checkup->session);
  checkup->is_slow =
      tally->counters[WF_CASES] && (double)tally->counters[WF_CASES] < SLOW_RATE * tally->seconds;
  wf_generate_cases(&checkup->machine->target, 1,
                    &(wf_sweep_plan){WF_BRIEF,
                                     WF_BRIEF,
                                     {take_kernel_case, checkup},
                                     &(wf_filter){.only = WF_KERNELS},
                                     .has_kernels = true});
  for (kind which = DESCRIPTORS; which <= FILES; which++)
    thin(&checkup->cases[which], MOST_KERNEL_CASES), judge_kind(checkup, which);
}

// ---- The screen ----

static void put_offers(wf_buffer *out, const wf_subject *subject) {
  wf_buffer_text(out, "Subject: ");
  wf_buffer_tamed(out, wf_span_of(subject->name));
  wf_buffer_text(out, " ");
  wf_buffer_tamed(out, wf_span_of(subject->version));
  wf_buffer_text(out, subject->offers.list.size ? "; it offers" : "; it declares no offers");
  for (wf_span rest = subject->offers.list; rest.size;) {
    wf_span each = wf_span_trim(wf_span_cut(&rest, ','));
    bool is_known = wf_declares_style(each) || wf_span_is(each, WF_BATCH_OFFER) ||
                    wf_span_is(each, WF_ENC_OFFER) || wf_span_is(each, WF_DIALECT_OFFER) ||
                    wf_span_is(each, WF_RAW_ENC_OFFER) || wf_span_is(each, WF_KD_OFFER) ||
                    wf_span_is(each, WF_FILE_OFFER) || wf_span_starts(each, WF_OMIT_OFFER);
    wf_buffer_text(out, " ");
    wf_buffer_tamed(out, each);
    wf_buffer_printf(out, "%s%s", is_known ? "" : " (which is unknown, and has no effect)",
                     rest.size ? "," : "");
  }
  wf_buffer_text(out, "\n");
}

static void put_readings(wf_buffer *out, checkup *checkup) {
  const struct {
    size_t count;
    const char *text;
  } readings[] = {
      {checkup->in_llvm_syntax, "text in LLVM's syntax, of which every operand and modifier is compared"},
      {checkup->in_fields,
       "fields, which must give every operand and set modifier that is not declared as omitted"},
      {checkup->in_dialect, "text in a dialect"},
      {checkup->by_length, "a length and nothing else"}};
  for (size_t i = 0; i < WF_COUNT(readings); i++)
    if (readings[i].count)
      wf_buffer_printf(out, "%zu %s read as %s.\n", readings[i].count,
                       readings[i].count == 1 ? "reply was" : "replies were", readings[i].text);
  if (checkup->reply.size) wf_buffer_printf(out, "    for example:  %s\n", checkup->reply.data);
  if (checkup->wrong_reply.size) wf_buffer_printf(out, "    a wrong one:  %s\n", checkup->wrong_reply.data);
  wf_put_extent(out, wf_session_tally(&checkup->session));
}

static bool is_often_wrong(const score *score) {
  return score->died || MANY_SHARE * score->wrong > score->answered;
}

static void advise(wf_buffer *out, wf_buffer *command, const char *name, const char *why) {
  wf_buffer_printf(out, "    %-18s%s\n", name, why);
  if (command) wf_buffer_printf(command, " %s", name);
}

static void put_advice(wf_buffer *out, checkup *checkup, const arguments *given) {
  const wf_subject *subject = checkup->session.judge.subject;
  wf_buffer advice = {0}, command = {0};
  wf_buffer_text(&command, "wavefuzz fuzz --subject ");
  wf_buffer_quoted(&command, wf_span_of(subject->spec));
  wf_buffer_printf(&command, " --cpu %s", wf_gpu_name(checkup->machine));
  if (VALUE(given, ALIASES))
    wf_buffer_text(&command, " --aliases "), wf_buffer_quoted(&command, wf_span_of(VALUE(given, ALIASES)));
  if (VALUE(given, OMIT))
    wf_buffer_text(&command, " --omit "), wf_buffer_quoted(&command, wf_span_of(VALUE(given, OMIT)));
  if (VALUE(given, REQUIRE_FIELDS)) wf_buffer_text(&command, " --require-fields");
  if (VALUE(given, DIALECT) || (!subject->offers.has_dialect &&
                                MANY_SHARE * MANY_SHARE * checkup->unreadable > 2 * checkup->in_llvm_syntax))
    advise(&advice, &command, "--dialect",
           "if its syntax is meant to differ from LLVM's; some of its text is not in that");
  if (is_often_wrong(&checkup->scores[IGNORED_BITS]) && !is_often_wrong(&checkup->scores[VALID_BYTES]))
    advise(&advice, &command, "--canonical",
           "if it is meant for compiled code only; it fails on bits that the hardware ignores");
  else if (is_often_wrong(&checkup->scores[INVALID_BYTES]))
    advise(&advice, &command, "--valid-only",
           "if it is not meant to refuse invalid bytes; it takes them, or dies of them");
  if (checkup->missing_fields.count) {
    wf_buffer names = {0};
    wf_buffer_text(&names, "for those of these fields that it is not meant to model: ");
    wf_buffer_names(&names, &checkup->missing_fields, SHOWN_NAMES);
    advise(&advice, NULL, "--omit PATTERNS", names.data);
    wf_buffer_free(&names);
  }
  if (checkup->strange_names.count) {
    wf_buffer names = {0};
    wf_buffer_text(&names, "for its own names of instructions: ");
    wf_buffer_names(&names, &checkup->strange_names, SHOWN_NAMES / 2);
    advise(&advice, NULL, "--aliases FILE", names.data);
    wf_buffer_free(&names);
  }
  if (!subject->offers.takes_batches && wf_span_starts(wf_span_of(subject->spec), "pipe:") &&
      checkup->is_slow)
    advise(&advice, NULL, "the offer `batch`", "if it starts a program for each request; it answers slowly");
  if (advice.size) wf_buffer_printf(out, "\nOptions that suit it:\n%s", advice.data);
  wf_buffer_text(out, "\nThese few cases prove nothing. To test it:\n    ");
  wf_buffer_tamed(out, wf_buffer_span(&command));
  wf_buffer_text(out, "\n");
  wf_buffer_free(&advice), wf_buffer_free(&command);
}

// Adds the GPUs that the subject knows, and returns the first, or a usual one.
static const wf_machine *find_machines(wf_subject *subject, const arguments *given, wf_names *known) {
  const wf_machine *chosen = NULL;
  wf_target *targets = NULL;
  size_t count = targets_option(given, &targets);
  for (size_t i = 0; i < count; i++) {
    const wf_machine *each = wf_machine_of(&targets[i]);
    if (wf_names_has(known, wf_gpu_name(each)) || !wf_subject_knows(subject, each)) continue;
    (void)wf_names_add(known, wf_gpu_name(each));
    if (!chosen || (!VALUE(given, CPU) && !strcmp(wf_gpu_name(each), USUAL_GPU))) chosen = each;
  }
  free(targets);
  return chosen;
}

wf_exit run_check(const arguments *given) {
  if (!given->path_count) wf_die(WF_EXIT_BAD_INPUT, "check needs a subject: " WF_SUBJECTS);
  arguments settled = *given;
  VALUE(&settled, SUBJECT) = *given->paths, VALUE(&settled, AGAINST) = "builtin";
  checkup state = {0};
  wf_names gpus = {0};
  wf_buffer text = {0};
  start_session(&state.session, &settled, NULL);
  put_offers(&text, state.session.judge.subject);
  state.machine = find_machines(state.session.judge.subject, given, &gpus);
  if (!state.machine) {
    print_text(&text);
    wf_die(WF_EXIT_CANNOT_RUN, "the subject answers `unsupported` to each valid instruction%s",
           VALUE(given, CPU) ? "" : " that it was asked; name its GPU with --cpu");
  }
  wf_buffer_text(&text, "It knows ");
  wf_buffer_names(&text, &gpus, SHOWN_NAMES);
  state.session.started = wf_seconds();
  examine(&state);
  wf_session_settle(&state.session);
  wf_buffer_printf(&text, "\n\nOn %-17s%8s%10s%8s%8s\n", wf_gpu_name(state.machine), "Asked", "Answered",
                   "Wrong", "Died");
  for (kind which = 0; which < KIND_COUNT; which++) {
    const score *own = &state.scores[which];
    if (own->asked)
      wf_buffer_printf(&text, "%-20s%8zu%10zu%8zu%8zu\n", kind_names[which], own->asked, own->answered,
                       own->wrong, own->died);
    wf_cases_free(&state.cases[which]);
  }
  if (state.scores[VALID_BYTES].asked || state.wrong_reply.size) wf_buffer_text(&text, "\n");
  put_readings(&text, &state);
  put_advice(&text, &state, given);
  print_text(&text);
  wf_names_free(&gpus), wf_names_free(&state.strange_names), wf_names_free(&state.missing_fields);
  wf_buffer_free(&state.reply), wf_buffer_free(&state.wrong_reply);
  wf_session_free(&state.session);
  return WF_EXIT_CLEAN;
}
