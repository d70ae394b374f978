#include "oracles/judge/kernels.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "oracles/judge/file_acceptance.h"
#include "oracles/judge/omissions.h"
#include "oracles/judge/releases.h"
#include "oracles/kernels/comparison.h"
#include "oracles/kernels/descriptor_fields.h"
#include "oracles/kernels/laws.h"
#include "oracles/kernels/outline.h"

// ---- Comparing ----

static void compare_objects(const wf_case *one, wf_span expected, wf_span answer, wf_breaches *out) {
  wf_object right, given;
  bool is_right_read = wf_object_of_description(expected, &right),
       is_read = wf_object_of_description(answer, &given);
  if (right.is_outline) wf_locate_temporaries(one->machine, one->input, &right);
  if (given.is_outline) wf_locate_temporaries(one->machine, one->input, &given);
  wf_keep_gaps_of_core(one->machine, one->input, &given);
  right.source = one->input;
  if (given.has_namesakes)
    wf_add_breach(out, (wf_breach){WF_OF_OBJECT, WF_ABOUT_DATA, "ambiguous", WF_THE_REPLY, "NAME and NAME#2",
                                   "two sections of one name"});
  else if (is_read && is_right_read)
    wf_compare_objects(one->machine, &right, &given, WF_OF_OBJECT, out);
  if (!is_read)
    wf_add_breach(out, (wf_breach){WF_OF_OBJECT, WF_ABOUT_DATA, "malformed", WF_THE_REPLY, "an object",
                                   wf_breach_text(out, "the malformed line '%s'", given.malformed_line)});
  if (!is_read || given.has_namesakes) wf_add_unshown(out, wf_hash(answer, 0));
  wf_object_free(&right), wf_object_free(&given);
}

static void compare_answers(const wf_case *one, const wf_answer *answer, const wf_answer *expected,
                            wf_breaches *out) {
  if (!one->machine->known || one->verb == WF_LLC || !wf_has_opinion(expected) || wf_has_died(expected) ||
      wf_has_died(answer))
    return;
  bool takes = answer->status == WF_STATUS_OK, is_valid = wf_has_instruction(expected);
  if (one->verb == WF_KD && is_valid && !takes)
    wf_add_breach(
        out, (wf_breach){WF_OF_READING, WF_ABOUT_REFUSAL, "", "", "", wf_breach_span(out, answer->text)});
  if (one->verb == WF_KD && is_valid && takes)
    wf_compare_descriptor_fields(one->input, expected->text, answer->text, out);
  if (one->verb == WF_KD) return;
  if (takes && is_valid) compare_objects(one, expected->text, answer->text, out);
  if (takes && !is_valid) wf_note_file_taken(one, expected, out);
  if (!takes && is_valid) wf_note_file_refused(one, answer, out);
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

bool wf_restates_object(const wf_case *one, const wf_answer *before, const wf_answer *after) {
  if (one->verb != WF_FILE || !one->machine->known || before->status != WF_STATUS_OK ||
      after->status != WF_STATUS_OK || wf_detail_of(before->text) == wf_detail_of(after->text))
    return false;
  wf_breaches found = {0};
  compare_objects(one, before->text, after->text, &found);
  bool is_same = !found.count;
  wf_breaches_free(&found);
  return is_same;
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
  difference.given = wf_hash_given(breach->place, breach->given);
  difference.impact = impact_of(breach);
  free(field);
  return difference;
}

bool wf_restates_difference(const wf_case *one, const wf_judgement *before, const wf_answer *after,
                            const wf_difference *difference) {
  bool is_of_object = difference->wrong == WF_IN_KERNEL &&
                      wf_span_starts(wf_span_of(difference->field), wf_step_names[WF_OF_OBJECT]);
  for (size_t i = 0; is_of_object && i < before->differences.count; i++) {
    const wf_difference *each = &before->differences.items[i];
    if (each->wrong == WF_IN_KERNEL && !strcmp(each->field, difference->field) &&
        !strcmp(each->text, difference->text))
      return wf_restates_object(one, &before->answer, after);
  }
  return false;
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

// The core's answer, with the choices that `other` has made.
static wf_answer core_answer_like(const wf_case *one, const wf_answer *other, wf_arena *arena) {
  wf_object like = {0};
  bool has_object = other->status == WF_STATUS_OK && wf_object_of_description(other->text, &like);
  wf_answer own = wf_core_kernel_answer(one, has_object ? &like : NULL, arena);
  wf_object_free(&like);
  return own;
}

static bool is_at_fault(const wf_evidence *evidence, wf_arena *arena) {
  const wf_answer *expected = &evidence->reference.first;
  if (wf_has_died(expected)) return true;
  if (!evidence->reference.is_llvm || !evidence->question->machine->known) return false;
  wf_answer own = core_answer_like(evidence->question, expected, arena);
  wf_breaches all = {0};
  compare_answers(evidence->question, expected, &own, &all);
  bool departs = all.count;
  for (size_t i = 0; i < all.count; i++) departs &= is_departure(&all.items[i]);
  wf_breaches_free(&all);
  return departs;
}

// Releases differ in the limits of some directives, and in the mode that they take by default. Returns
// whether one of them gives what the subject gives, and then leaves that answer in `out`. `marks` learns what
// was not compared.
static bool follows_some_release(const wf_case *one, const wf_answer *answer, wf_answer *out,
                                 wf_breaches *marks, wf_arena *arena) {
  wf_readings all = wf_readings_of(one->machine);
  bool follows = false;
  for (const wf_machine *each = all.first; each < all.end && !follows; each++) {
    wf_breaches found = {0};
    const wf_case reading = {one->verb, each, one->input};
    wf_answer own = core_answer_like(&reading, answer, arena);
    compare_answers(&reading, answer, &own, &found);
    if ((follows = !found.count && own.status == answer->status)) *out = own;
    if (follows && found.is_partial) wf_note_uncompared(marks, found.is_partly_unchecked);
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

static bool is_inexact(const wf_answer *answer) { return wf_span_find(answer->text, "\n" WF_INEXACT "\n"); }

// Only LLVM is held to laws of its own.
static wf_verdict verdict_without_breaches(const wf_evidence *evidence, wf_judgement *out,
                                           wf_verdict caveat) {
  const wf_case *one = evidence->question;
  bool takes = out->answer.status == WF_STATUS_OK, has_standard = wf_has_opinion(&out->expected);
  bool is_checked = has_standard && takes == wf_has_instruction(&out->expected);
  out->compared = one->verb == WF_KD && takes && is_checked
                      ? wf_gives_descriptor_field(out->expected.text, out->answer.text)
                      : (takes && evidence->subject.is_llvm) || is_checked;
  out->by_mnemonic =
      takes && (lacks_listing(&out->answer) || is_inexact(&out->answer) || is_inexact(&out->expected));
  if (caveat != WF_VERDICT_AGREE) return caveat;
  if (!out->compared)
    return out->expected.status == WF_STATUS_UNRECORDED ? WF_VERDICT_UNRECORDED : WF_VERDICT_UNSUPPORTED;
  return (is_checked || one->verb == WF_LLC) && !out->by_mnemonic ? WF_VERDICT_AGREE : WF_VERDICT_PARTIAL;
}

// Returns false if the breach is only contested.
static bool add_difference(const wf_evidence *evidence, const wf_breach *breach, uint64_t given,
                           wf_differences *to) {
  wf_difference next = wf_difference_of_breach(breach);
  next.given = given;
  if (is_old_default(evidence, breach)) return false;
  if (breach->step != WF_OF_READING || breach->topic != WF_ABOUT_OMISSION ||
      !wf_may_omit(evidence->judge, NULL, breach->cause))
    WF_PUSH(to->items, to->count, next);
  return true;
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
    caveat = WF_VERDICT_REFERENCE_FAULT;
  wf_breaches all = {0};
  compare_answers(one, &out->answer, &out->expected, &all);
  bool may_have_chosen = all.count && evidence->reference.kind == WF_SUBJECT_CORE && one->verb == WF_FILE &&
                         out->answer.status == WF_STATUS_OK;
  if (one->machine->known && (caveat != WF_VERDICT_AGREE || may_have_chosen)) {
    out->expected = core_answer_like(one, &out->answer, arena);
    wf_breaches_free(&all);
    compare_answers(one, &out->answer, &out->expected, &all);
  }
  wf_answer other, like_expected;
  wf_breaches of_release = {0};
  // The core excuses a difference only by giving two answers itself, and never one in a symbol, of which it
  // does not know all.
  if (all.count && !is_binding && one->verb == WF_FILE &&
      follows_some_release(one, &out->answer, &other, &of_release, arena) &&
      follows_some_release(one, &out->expected, &like_expected, &of_release, arena) &&
      !wf_span_equal(other.text, like_expected.text) && !wf_keep_topic(&all, WF_ABOUT_SYMBOL))
    caveat = WF_VERDICT_CONTESTED, out->expected = other, wf_breaches_free(&all), all = of_release;
  add_own_breaches(&out->answer, &all);
  for (const wf_breach *each = all.items; each < all.items + all.count; each++)
    if (!add_difference(evidence, each, wf_hash_given(each->place, each->given), differences))
      caveat = WF_VERDICT_CONTESTED;
  for (const wf_unshown_part *each = all.unshown; each < all.unshown + all.unshown_count; each++)
    (void)add_difference(evidence, &each->shown, each->given, differences);
  bool is_partial = all.is_partial;
  out->is_partly_unchecked = all.is_partly_unchecked;
  wf_breaches_free(&all);
  out->compared |= differences->count > 0;
  if (differences->count) return differences->items->kind;
  wf_verdict verdict = verdict_without_breaches(evidence, out, caveat);
  if (verdict == WF_VERDICT_AGREE && is_partial) verdict = WF_VERDICT_PARTIAL;
  out->is_settled =
      verdict != WF_VERDICT_UNSUPPORTED || (one->verb == WF_FILE && out->answer.status == WF_STATUS_OK);
  out->is_doubtful_refusal = one->verb == WF_FILE && out->is_settled &&
                             out->answer.status == WF_STATUS_REJECT &&
                             !(one->machine->known && wf_is_refusal_sure(one, &out->expected));
  return verdict;
}
