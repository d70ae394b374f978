#include "oracles/judge/kernels.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "oracles/cases/constants.h"
#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/omissions.h"
#include "oracles/judge/releases.h"
#include "oracles/kernels/comparison.h"
#include "oracles/kernels/laws.h"

// ---- Taking and refusing ----

// The core passes over much that an assembler may check, and lacks some directives. It is sure only of
// descriptors and of the reach of branches.
static bool is_sure_of_refusal(const wf_state *state) {
  return wf_span_starts(wf_span_of(state->reason), "branch_") ||
         (wf_span_starts(wf_span_of(state->culprit), ".amdhsa_") &&
          strcmp(state->reason, "not_constant") != 0);
}

// An assembler may check numbers, and not the names that are set later. That is one fault for all directives.
static bool has_name_for_value(wf_span source, const char *directive) {
  for (wf_span line; source.size;)
    if (line = wf_span_cut(&source, '\n'),
        wf_span_is(wf_span_word(&line), directive) && line.size && !strchr("-0123456789", *line.data))
      return true;
  return false;
}

static void note_acceptance(const wf_case *one, const wf_answer *expected, wf_breaches *out) {
  wf_unit unit;
  wf_state state = wf_state_of(one, &unit);
  wf_span errors = expected->text, message,
          line = wf_source_line(one->input, wf_cut_error(&errors, &message));
  if (is_sure_of_refusal(&state))
    wf_add_breach(out, (wf_breach){WF_OF_OBJECT, WF_ABOUT_ACCEPTANCE,
                                   has_name_for_value(one->input, state.culprit)
                                       ? "the value of a name"
                                       : wf_breach_text(out, "%s %s", state.reason, state.culprit),
                                   wf_breach_span(out, line), wf_breach_span(out, message), ""});
}

// Whether the file before `end` assembles by itself, and needs no linker.
static bool stands_alone(const wf_case *one, const char *end) {
  wf_object object;
  bool is_whole =
      wf_object_of_source(one->machine, wf_span_first(one->input, (size_t)(end - one->input.data)), &object,
                          &(wf_source_error){0}) &&
      !object.relocation_count;
  wf_object_free(&object);
  return is_whole;
}

// Whether the lines before this one set each of its names to a number.
static bool has_only_constants(const wf_case *one, wf_span line) {
  wf_constants_table table = {0};
  wf_buffer resolved = {0};
  for (wf_span rest = wf_span_first(one->input, (size_t)(line.data - one->input.data)); rest.size;)
    (void)wf_note_assignment(&table, wf_span_cut(&rest, '\n'));
  bool has = wf_resolve(&table, &one->machine->target, line, &resolved) == WF_RESOLVED;
  wf_constants_free(&table), wf_buffer_free(&resolved);
  return has;
}

// LLVM means to refuse a branch to `label+4`, and its tests say so.
static bool branches_to_expression(const wf_machine *machine, wf_span line) {
  wf_words words = wf_split_statement(line);
  wf_span target = words.items[words.operands];
  if (!words.operands || strcspn(wf_intern(target), "+-*/|&^<>( ") == target.size) return false;
  char *plain = wf_text("%.*s0", (int)(target.data - line.data), line.data);
  wf_unit unit;
  bool is_branch = wf_case_unit(&(wf_case){WF_ASM, machine, wf_span_of(plain)}, &unit) == WF_VALID &&
                   wf_branch_distance(&unit, &(int64_t){0});
  free(plain);
  return is_branch;
}

// An assembler may refuse a name whose value it does not know yet. So a refusal is wrong only in a descriptor
// or an instruction that needs nothing from the lines after it; and an instruction with no name in it is the
// business of cases of `asm`.
static bool must_take_line(const wf_case *one, size_t number) {
  wf_span rest = one->input, line = wf_source_line(one->input, number), word = wf_first_word(line);
  wf_unit unit;
  bool is_in_descriptor = wf_span_starts(word, ".amdhsa_") || wf_span_is(word, ".end_amdhsa_kernel");
  if (!is_in_descriptor &&
      (!line.size || *line.data == '.' || wf_span_find(line, "@") ||
       (branches_to_expression(one->machine, line) && !has_only_constants(one, line)) ||
       !wf_meaning(&one->machine->target, wf_without_suffix(word).data, wf_without_suffix(word).size) ||
       wf_case_unit(&(wf_case){WF_ASM, one->machine, line}, &unit) == WF_VALID))
    return false;
  for (size_t i = 1; rest.size; i++) {
    wf_span each = wf_first_word(wf_span_cut(&rest, '\n'));
    if (i >= number && (!is_in_descriptor || wf_span_is(each, ".end_amdhsa_kernel"))) break;
  }
  return stands_alone(one, one->input.data + one->input.size - rest.size) &&
         !wf_span_is(word, ".amdhsa_code_object_version");
}

// A label, or one of the few directives that every assembler has.
static bool is_scaffolding(wf_span line) {
  return !line.size || wf_span_is(line, ".text") || wf_span_is(line, ".rodata") ||
         (line.data[line.size - 1] == ':' && wf_is_plain_name(wf_span_first(line, line.size - 1)));
}

static bool must_take_each_line(const wf_case *one) {
  wf_span rest = one->input;
  for (size_t number = 1; rest.size; number++)
    if (!is_scaffolding(wf_source_line(wf_span_cut(&rest, '\n'), 1)) && !must_take_line(one, number))
      return false;
  return true;
}

// A subject may blame the wrong line, or none.
static void note_refusal(const wf_case *one, const wf_answer *answer, wf_breaches *out) {
  wf_span errors = answer->text, message;
  if (must_take_line(one, wf_cut_error(&errors, &message)) || must_take_each_line(one))
    wf_note_refusals(one->machine, one->input,
                     answer->text.size ? answer->text : wf_span_of("no reason given"), WF_OF_OBJECT, out);
}

// ---- Comparing ----

static void compare_objects(const wf_case *one, wf_span expected, wf_span answer, wf_breaches *out) {
  wf_object right, given;
  bool is_right_read = wf_object_of_description(expected, &right),
       is_read = wf_object_of_description(answer, &given);
  if (is_read && is_right_read) wf_compare_objects(one->machine, &right, &given, WF_OF_OBJECT, out);
  if (!is_read)
    wf_add_breach(out, (wf_breach){WF_OF_OBJECT, WF_ABOUT_DATA, "malformed", "the reply", "an object",
                                   "lines that are none"});
  wf_object_free(&right), wf_object_free(&given);
}

// Whether some GPU has a field of this name, and none has one whose bits hold this value.
static bool is_invented(wf_span bytes, wf_span name, uint64_t value) {
  bool is_known = false;
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    wf_target modes[WF_MAX_MODES];
    wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
    if (wf_family_of(wf_gpu_at(gpu))->has_programs || !wf_gpu_modes(wf_gpu_at(gpu), modes)) continue;
    for (size_t i = wf_descriptor_fields(&(wf_kernel_target){.isa = *modes}, fields); i--;) {
      if (!wf_span_is(name, fields[i].name)) continue;
      if (wf_descriptor_get(wf_bytes_of(bytes), &fields[i]) == value) return false;
      is_known = true;
    }
  }
  return is_known;
}

// A reader for all GPUs may give the bits of this one under another GPU's names too.
static void check_foreign_fields(wf_span bytes, wf_span expected, wf_span answer, wf_breaches *out) {
  while (answer.size && bytes.size == WF_DESCRIPTOR_SIZE) {
    wf_span value = wf_span_word(&answer);
    const char *name = wf_breach_span(out, wf_span_cut(&value, '=')), *given = wf_breach_span(out, value);
    uint64_t number = strtoull(given, NULL, 0);
    if (number && !wf_value_in(expected, name).size && is_invented(bytes, wf_span_of(name), number))
      wf_add_breach(out, (wf_breach){WF_OF_READING, WF_ABOUT_DESCRIPTOR, name, "", "0", given});
  }
}

static bool gives_some_field(wf_span expected, wf_span answer) {
  bool gives = false;
  while (expected.size && !gives) {
    wf_span field = wf_span_word(&expected);
    gives = wf_value_in(answer, wf_intern(wf_span_cut(&field, '='))).size;
  }
  return gives;
}

// As with an instruction, a field that is 0 need not be given.
static void compare_fields(wf_span expected, wf_span answer, wf_breaches *out) {
  while (expected.size) {
    wf_span right = wf_span_word(&expected);
    const char *name = wf_breach_span(out, wf_span_cut(&right, '=')),
               *given = wf_breach_span(out, wf_value_in(answer, name));
    char *end = NULL;
    if (wf_span_starts(wf_span_of(name), "reserved_") ||
        (strtoull(given, &end, 0) == strtoull(right.data, NULL, 0) && !*end))
      continue;
    wf_add_breach(out, (wf_breach){WF_OF_READING, *given ? WF_ABOUT_DESCRIPTOR : WF_ABOUT_OMISSION, name, "",
                                   wf_breach_span(out, right), given});
  }
}

static void compare_answers(const wf_case *one, const wf_answer *answer, const wf_answer *expected,
                            wf_breaches *out) {
  if (!one->machine->known || one->verb == WF_LLC || !wf_has_opinion(expected) || wf_has_died(expected) ||
      wf_has_died(answer))
    return;
  bool takes = wf_has_instruction(answer), is_valid = wf_has_instruction(expected);
  if (one->verb == WF_KD && is_valid && !takes)
    wf_add_breach(
        out, (wf_breach){WF_OF_READING, WF_ABOUT_REFUSAL, "", "", "", wf_breach_span(out, answer->text)});
  if (one->verb == WF_KD && is_valid && takes) {
    compare_fields(expected->text, answer->text, out);
    check_foreign_fields(one->input, expected->text, answer->text, out);
  }
  if (one->verb == WF_KD) return;
  if (takes && is_valid) compare_objects(one, expected->text, answer->text, out);
  if (takes && !is_valid) note_acceptance(one, expected, out);
  if (!takes && is_valid) note_refusal(one, answer, out);
}

// What a subject goes on to make of a file that it should have refused is no further fault.
static void add_own_breaches(const wf_answer *answer, wf_breaches *to) {
  if (answer->status == WF_STATUS_OK && !(to->count && to->items->topic == WF_ABOUT_ACCEPTANCE))
    wf_read_breaches(answer->text, to);
}

wf_breaches wf_breaches_of(const wf_case *one, const wf_answer *answer, const wf_answer *expected) {
  wf_breaches all = {0};
  compare_answers(one, answer, expected, &all);
  add_own_breaches(answer, &all);
  return all;
}

// ---- Differences ----

static wf_verdict kind_of(const wf_breach *breach) {
  bool is_of_own_text = breach->step >= WF_OF_PRINTED;
  switch (breach->topic) {
  case WF_ABOUT_REFUSAL: return is_of_own_text ? WF_VERDICT_UNASSEMBLABLE : WF_VERDICT_REJECTS;
  case WF_ABOUT_ACCEPTANCE: return WF_VERDICT_ACCEPTS;
  case WF_ABOUT_OMISSION: return WF_VERDICT_LOSSY;
  case WF_ABOUT_TARGET:
  case WF_ABOUT_REGISTER:
  case WF_ABOUT_DIRECTIVE:
  case WF_ABOUT_SIZE: return WF_VERDICT_MEANING;
  default: return is_of_own_text ? WF_VERDICT_ROUNDTRIP : WF_VERDICT_MEANING;
  }
}

static wf_impact impact_of(const wf_breach *breach) {
  switch (breach->topic) {
  case WF_ABOUT_REFUSAL: return WF_REFUSES;
  case WF_ABOUT_ACCEPTANCE:
    return wf_span_starts(wf_span_of(breach->cause), "branch_") ? WF_MISCOMPILES : WF_LENIENT;
  case WF_ABOUT_DIRECTIVE: return WF_LENIENT;
  case WF_ABOUT_SIZE: return WF_MISREADS;
  default:
    return breach->step == WF_OF_LISTING || breach->step == WF_OF_READING ? WF_MISREADS : WF_MISCOMPILES;
  }
}

wf_difference wf_difference_of_breach(const wf_breach *breach) {
  wf_difference difference =
      wf_difference_of(kind_of(breach), WF_IN_KERNEL, wf_intern(wf_span_of(breach->cause)));
  char *field = wf_text("%s_%s", wf_step_names[breach->step], wf_topic_names[breach->topic]);
  difference.field = wf_intern(wf_span_of(field));
  difference.given = wf_hash_text(breach->place, wf_hash_text(breach->given, 0));
  difference.impact = impact_of(breach);
  free(field);
  return difference;
}

bool wf_is_breach_like(const wf_breach *breach, const wf_difference *difference) {
  return !strcmp(breach->cause, difference->text) &&
         !strcmp(wf_difference_of_breach(breach).field, difference->field);
}

const wf_breach *wf_breach_like(const wf_breaches *all, const wf_difference *difference) {
  for (const wf_breach *each = all->items; each < all->items + all->count; each++)
    if (wf_is_breach_like(each, difference)) return each;
  return NULL;
}

const wf_breach *wf_breach_named_in(const wf_breaches *all, const char *signature) {
  const wf_breach *found = NULL;
  for (const wf_breach *each = all->items; each < all->items + all->count; each++)
    if (strstr(signature, wf_difference_of_breach(each).field) &&
        (!found || (strstr(signature, each->cause) && !strstr(signature, found->cause))))
      found = each;
  return found;
}

// ---- The standard ----

// Where LLVM's object is not the core's. docs/llvm-faults.md has a command for each.
static const struct {
  wf_topic topic;
  const char *cause; // a shell pattern
} departures[] = {
    {WF_ABOUT_ACCEPTANCE, "out_of_range .amdhsa_named_barrier_count"},
    {WF_ABOUT_ACCEPTANCE, "the value of a name"},
    {WF_ABOUT_ACCEPTANCE, "branch_unaligned*"},
    {WF_ABOUT_RELOCATION, "for a constant"},
};

static bool is_departure(const wf_breach *breach) {
  for (size_t i = 0; i < WF_COUNT(departures); i++)
    if (departures[i].topic == breach->topic && !fnmatch(departures[i].cause, breach->cause, 0)) return true;
  return false;
}

static bool is_at_fault(const wf_evidence *evidence, wf_arena *arena) {
  const wf_answer *expected = &evidence->reference.first;
  if (wf_has_died(expected)) return true;
  if (!evidence->reference.is_llvm || !evidence->question->machine->known) return false;
  wf_answer own = wf_core_answer(evidence->question, arena);
  wf_breaches all = {0};
  compare_answers(evidence->question, expected, &own, &all);
  bool departs = all.count;
  for (size_t i = 0; i < all.count; i++) departs &= is_departure(&all.items[i]);
  wf_breaches_free(&all);
  return departs;
}

// Releases differ in the limits of some directives, and in the mode that they take by default. Returns
// whether one of them gives what the subject gives, and then leaves that answer in `out`.
static bool follows_some_release(const wf_case *one, const wf_answer *answer, wf_answer *out,
                                 wf_arena *arena) {
  wf_readings all = wf_readings_of(one->machine);
  bool follows = false;
  for (const wf_machine *each = all.first; each < all.end && !follows; each++) {
    wf_breaches found = {0};
    const wf_case reading = {one->verb, each, one->input};
    wf_answer own = wf_core_answer(&reading, arena);
    compare_answers(&reading, answer, &own, &found);
    if ((follows = !found.count && own.status == answer->status)) *out = own;
    wf_breaches_free(&found);
  }
  return follows;
}

// Some directives had other defaults in the releases before those that the core follows.
static bool is_old_default(const wf_evidence *evidence, const wf_breach *breach) {
  return evidence->subject.is_llvm && strtoul(evidence->judge->subject->version, NULL, 10) < WF_OLDEST_LLVM &&
         breach->step == WF_OF_OBJECT && breach->topic == WF_ABOUT_DESCRIPTOR && *breach->place &&
         !wf_span_find(evidence->question->input, breach->place);
}

static bool lacks_listing(const wf_answer *answer) {
  return wf_span_starts(answer->text, WF_UNLISTED "\n") || wf_span_find(answer->text, "\n" WF_UNLISTED "\n");
}

static wf_verdict verdict_without_breaches(const wf_case *one, wf_judgement *out, wf_verdict caveat) {
  bool takes = wf_has_instruction(&out->answer), has_standard = wf_has_opinion(&out->expected);
  bool is_checked = has_standard && takes == wf_has_instruction(&out->expected);
  out->compared = one->verb == WF_KD && takes && is_checked
                      ? gives_some_field(out->expected.text, out->answer.text)
                      : takes || is_checked;
  out->by_mnemonic = takes && lacks_listing(&out->answer);
  if (caveat != WF_VERDICT_AGREE) return caveat;
  if (!out->compared)
    return out->expected.status == WF_STATUS_UNRECORDED ? WF_VERDICT_UNRECORDED : WF_VERDICT_UNSUPPORTED;
  return (is_checked || one->verb == WF_LLC) && !out->by_mnemonic ? WF_VERDICT_AGREE : WF_VERDICT_PARTIAL;
}

// Returns whether any is left.
static bool keep_only_symbols(wf_breaches *list) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].topic == WF_ABOUT_SYMBOL) list->items[kept++] = list->items[i];
  return (list->count = kept) > 0;
}

wf_verdict wf_judge_kernel(const wf_evidence *evidence, wf_judgement *out, wf_differences *differences,
                           wf_arena *arena) {
  const wf_case *one = evidence->question;
  bool is_core = evidence->subject.kind == WF_SUBJECT_CORE,
       is_binding = wf_is_case_file(evidence->reference.writer);
  wf_verdict caveat = WF_VERDICT_AGREE;
  if (is_core && !wf_has_opinion(&out->expected)) // it has no laws of its own to break
    return out->expected.status == WF_STATUS_UNRECORDED ? WF_VERDICT_UNRECORDED : WF_VERDICT_UNSUPPORTED;
  if (evidence->reference.kind != WF_SUBJECT_CORE && !is_binding && is_at_fault(evidence, arena))
    caveat = WF_VERDICT_REFERENCE_FAULT, out->expected = wf_core_answer(one, arena);
  wf_breaches all = {0};
  compare_answers(one, &out->answer, &out->expected, &all);
  wf_answer other;
  // The core does not know all that there is to a symbol, so it cannot excuse a difference in one.
  if (all.count && !is_binding && one->verb == WF_FILE &&
      follows_some_release(one, &out->answer, &other, arena) &&
      follows_some_release(one, &out->expected, &(wf_answer){0}, arena) && !keep_only_symbols(&all))
    caveat = WF_VERDICT_CONTESTED, out->expected = other, wf_breaches_free(&all);
  add_own_breaches(&out->answer, &all);
  for (const wf_breach *each = all.items; each < all.items + all.count; each++)
    if (is_old_default(evidence, each))
      caveat = WF_VERDICT_CONTESTED;
    else if (each->step != WF_OF_READING || each->topic != WF_ABOUT_OMISSION ||
             !wf_may_omit(evidence->judge, NULL, each->cause))
      WF_PUSH(differences->items, differences->count, wf_difference_of_breach(each));
  wf_breaches_free(&all);
  out->compared |= differences->count > 0;
  if (differences->count) return differences->items->kind;
  wf_verdict verdict = verdict_without_breaches(one, out, caveat);
  out->is_settled = verdict != WF_VERDICT_UNSUPPORTED;
  return verdict;
}
