#include "triage/diff/changes.h"

#include <stdlib.h>
#include <strings.h>

#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/kernels.h"
#include "triage/diff/pattern.h"
#include "triage/store/rows.h"

const char *wf_change_name(wf_change_kind kind) {
  static const char *const names[] = {"crash gained", "bytes changed", "newly refused", "newly accepted",
                                      "text changed", "code changed",  "crash lost",    "diagnostic changed"};
  return names[kind];
}

const char *wf_direction_name(wf_direction direction) {
  static const char *const names[] = {"regressed", "still-wrong", "fixed", "neutral"};
  return names[direction];
}

wf_change_kind wf_change_between(const wf_answer *old, const wf_answer *new) {
  if (old->status == WF_STATUS_UNRECORDED || new->status == WF_STATUS_UNRECORDED) return WF_CHANGE_KINDS;
  if (wf_has_died(old) || wf_has_died(new))
    return wf_has_died(old) == wf_has_died(new) ? WF_CHANGE_KINDS
           : wf_has_died(new)                   ? WF_CRASH_GAINED
                                                : WF_CRASH_LOST;
  if (wf_has_instruction(old) != wf_has_instruction(new))
    return wf_has_instruction(new) ? WF_NEWLY_ACCEPTED : WF_NEWLY_REFUSED;
  if (!wf_span_equal(old->bytes, new->bytes)) return WF_BYTES_CHANGED;
  if (wf_span_equal(old->text, new->text))
    return old->status == new->status ? WF_CHANGE_KINDS : WF_DIAGNOSTIC_CHANGED;
  return wf_has_instruction(old)                      ? WF_TEXT_CHANGED
         : wf_has_opinion(old) || wf_has_opinion(new) ? WF_DIAGNOSTIC_CHANGED
                                                      : WF_CHANGE_KINDS;
}

static const char *first_word(wf_span text) {
  return wf_intern(wf_span_first(wf_without_suffix(wf_name_given(text)), 64));
}

// A decoder may show illegal bytes, or mark an operand as invalid. But whoever asks it whether bytes are code
// is better served by a refusal.
static bool changes_taking_of_invalid(const wf_change *change, const wf_judgement *old,
                                      const wf_judgement *new) {
  return (change->kind == WF_NEWLY_ACCEPTED || change->kind == WF_NEWLY_REFUSED) &&
         change->example.verb == WF_DIS &&
         (change->kind == WF_NEWLY_ACCEPTED ? new : old)->verdict == WF_VERDICT_ILLEGAL;
}

static bool says_more(const wf_judgement *one, const wf_judgement *other) {
  if (!wf_has_instruction(&one->answer)) return false;
  return !wf_has_opinion(&other->answer) ||
         (one->is_settled &&
          ((!other->is_settled && other->verdict == WF_VERDICT_UNSUPPORTED) || other->is_doubtful_refusal)) ||
         (wf_has_instruction(&other->answer) && other->effect_keys < one->effect_keys);
}

// A right answer or an effect that is no longer given is a loss too, though neither is a finding.
static void set_direction(wf_change *change, const wf_judgement *old, const wf_judgement *new) {
  bool is_lost = says_more(old, new), is_gained = says_more(new, old);
  if (new->is_finding) {
    change->impact = wf_worst_impact(new);
    change->direction = old->is_finding && change->kind != WF_CRASH_GAINED ? WF_STILL_WRONG : WF_REGRESSED;
  } else if (old->is_finding && (new->verdict != WF_VERDICT_UNSUPPORTED || wf_has_died(&old->answer))) {
    change->direction = WF_NOW_FIXED, change->impact = wf_worst_impact(old);
  } else if (is_lost || is_gained) {
    change->direction = is_lost ? WF_REGRESSED : WF_NOW_FIXED, change->impact = WF_REFUSES;
  } else if (changes_taking_of_invalid(change, old, new)) {
    change->direction = change->kind == WF_NEWLY_ACCEPTED ? WF_REGRESSED : WF_NOW_FIXED,
    change->impact = WF_LENIENT;
  } else {
    change->direction = WF_NEUTRAL;
  }
}

// Leaves in the answer its first line that the other lacks.
static void narrow_to_own_line(wf_answer *own, wf_span other) {
  wf_map others = {0};
  wf_span rest = own->text;
  while (other.size) (void)wf_map_add(&others, wf_hash(wf_span_cut(&other, '\n'), 0));
  do own->text = wf_span_cut(&rest, '\n');
  while (own->text.size && wf_map_get(&others, wf_hash(own->text, 0)));
  wf_map_free(&others);
}

// The reason for a refusal, or the fault that comes or goes; or else the kind of line that differs. The
// caller frees it.
static char *kernel_pattern(const wf_change *change, const wf_difference *fault) {
  bool is_refusal = change->kind == WF_NEWLY_ACCEPTED || change->kind == WF_NEWLY_REFUSED;
  if (is_refusal && change->example.verb != WF_KD)
    return wf_text("%s", wf_pattern_of(change, WF_DEFECT_FORMAT, NULL));
  if (fault) return wf_text("%s %s", fault->field, fault->text);
  wf_span line = change->new.text.size ? change->new.text : change->old.text;
  return wf_text("%.*s", WF_SPAN_ARGS(change->kind == WF_TEXT_CHANGED ? wf_first_word(line) : (wf_span){0}));
}

static void note_kernel_change(wf_changes *list, wf_change next, const wf_judgement *before,
                               const wf_judgement *after) {
  const wf_difference *fault = NULL;
  wf_unit unit;
  for (size_t side = 0; side < 2; side++) {
    const wf_judgement *own = side ? before : after, *other = side ? after : before;
    for (size_t i = 0; own->is_finding && !fault && i < own->differences.count; i++)
      if (!other->is_finding ||
          (wf_find_difference(other, &own->differences.items[i]) == SIZE_MAX &&
           !wf_restates_difference(&next.example, other, &own->answer, &own->differences.items[i])))
        fault = &own->differences.items[i], next.direction = side ? WF_NOW_FIXED : WF_REGRESSED,
        next.impact = fault->impact;
  }
  if ((next.direction == WF_NEUTRAL || next.direction == WF_STILL_WRONG) &&
      wf_restates_object(&next.example, &next.old, &next.new))
    return;
  narrow_to_own_line(&next.old, after->answer.text), narrow_to_own_line(&next.new, before->answer.text);
  char *pattern = kernel_pattern(&next, fault);
  next.pattern = wf_intern(wf_span_trim(wf_span_of(pattern))), next.mnemonic = WF_KERNELS;
  next.oddness =
      strcmp(wf_state_of(&next.example, &unit).kind, "valid") ? WF_UNDEFINED_INPUT : WF_PLAIN_INPUT;
  wf_changes_add(list, next);
  free(pattern);
}

void wf_changes_note(wf_changes *list, const wf_case *one, const wf_judgement *before,
                     const wf_judgement *after) {
  wf_change next = {wf_change_between(&before->answer, &after->answer),
                    .form = "",
                    .program = "",
                    .count = 1,
                    .example = *one,
                    .old = before->answer,
                    .new = after->answer};
  const wf_answer *old = &next.old, *new = &next.new;
  set_direction(&next, before, after);
  if (wf_is_kernel_case(one)) {
    note_kernel_change(list, next, before, after);
    return;
  }
  const wf_answer *taken = wf_has_instruction(old) ? old : new;
  wf_span bytes = one->verb == WF_DIS ? one->input : taken->bytes;
  wf_unit unit;
  bool is_valid_text = one->verb != WF_DIS && wf_case_unit(one, &unit) == WF_VALID;
  wf_defect defect = is_valid_text ? WF_DEFECT_NONE
                     : one->machine->known
                         ? wf_decode_nearest(&one->machine->target, wf_bytes_of(bytes), bytes.size, &unit)
                         : WF_DEFECT_FORMAT;
  if (defect < WF_DEFECT_OPCODE) next.form = wf_form(&unit);
  next.mnemonic = one->verb != WF_DIS                                 ? first_word(one->input)
                  : defect < WF_DEFECT_OPCODE && !one->machine->ahead ? wf_mnemonic(&unit)
                  : wf_has_instruction(taken) && taken->text.size     ? first_word(taken->text)
                                                                      : "(unassigned)";
  if (!defect && !strcasecmp(next.mnemonic, wf_mnemonic(&unit))) next.mnemonic = wf_mnemonic(&unit);
  next.oddness = defect || (one->verb != WF_DIS && !is_valid_text) ? WF_UNDEFINED_INPUT
                 : wf_rule(&unit)                                  ? WF_ILLEGAL_INPUT
                 : wf_ignored_bits(&unit, NULL)                    ? WF_IGNORED_BITS_SET
                                                                   : WF_PLAIN_INPUT;
  next.pattern = wf_pattern_of(&next, defect, &unit);
  if (one->verb == WF_DIS && old->bytes.size == new->bytes.size && old->bytes.size)
    next.example.input = old->bytes;
  wf_changes_add(list, next);
}

void wf_changes_note_ability(wf_changes *list, const wf_case *one, const wf_answer *old, const wf_answer *new,
                             bool is_lost) {
  char *pattern = wf_text("it %s this verb%s%s", is_lost ? "no longer has" : "now has",
                          strcmp(one->machine->features, "-") ? " with " : "",
                          strcmp(one->machine->features, "-") ? one->machine->features : "");
  wf_changes_add(list, (wf_change){is_lost ? WF_NEWLY_REFUSED : WF_NEWLY_ACCEPTED, "(all)", "",
                                   wf_intern(wf_span_of(pattern)), "", 1, 0, *one, *old, *new,
                                   is_lost ? WF_REGRESSED : WF_NOW_FIXED, WF_REFUSES});
  free(pattern);
}

// ---- The list ----

static wf_span keep(wf_span span) { return (wf_span){wf_intern(span), span.size}; }

// A total order, so that the example does not depend on the jobs.
static bool is_plainer(const wf_change *a, const wf_change *b) {
  if (a->oddness != b->oddness) return a->oddness < b->oddness;
  size_t first = a->old.text.size + a->new.text.size + a->example.input.size,
         second = b->old.text.size + b->new.text.size + b->example.input.size;
  if (first != second) return first < second;
  int order = strcmp(a->example.machine->features, b->example.machine->features);
  if (!order)
    order = memcmp(a->example.input.data, b->example.input.data,
                   wf_span_first(a->example.input, b->example.input.size).size);
  return order < 0;
}

void wf_changes_add(wf_changes *list, wf_change next) {
  const char *const parts[] = {wf_gpu_name(next.example.machine), next.mnemonic, next.form, next.pattern,
                               *next.program ? "llc" : wf_verb_name(next.example.verb)};
  uint64_t key = next.kind | (uint64_t)next.direction << 8 | (uint64_t)next.impact << 16;
  for (size_t i = 0; i < WF_COUNT(parts); i++) key = wf_hash_text(parts[i], key);
  uint64_t *number = wf_map_at(&list->numbers, key);
  wf_change *kept = *number ? &list->changes[*number - 1] : NULL;
  if (kept) next.count = kept->count += next.count;
  if (kept && !is_plainer(&next, kept)) return;
  wf_span *const spans[] = {&next.example.input, &next.old.bytes, &next.old.text, &next.new.bytes,
                            &next.new.text};
  for (size_t i = 0; i < WF_COUNT(spans); i++) *spans[i] = keep(*spans[i]);
  if (kept) *kept = next;
  if (!kept) WF_PUSH(list->changes, list->count, next), *number = list->count;
}

static void write_names(wf_buffer *out, const wf_names *names) {
  for (size_t i = 0; i < names->count; i++) wf_buffer_printf(out, "%s\t", names->items[i]);
  wf_buffer_text(out, "\n");
}

// A change takes four lines: its numbers and names, its case, and its answers.
void wf_changes_write(const wf_changes *list, wf_buffer *out) {
  wf_buffer_printf(out, "%zu %zu %zu\n", list->cases, list->programs, list->left_out);
  write_names(out, &list->gpus);
  write_names(out, &list->unknown);
  for (const wf_change *each = list->changes; each < list->changes + list->count; each++) {
    wf_buffer_printf(out, "%u %zu %u %u %u", each->kind, each->count, each->oddness, each->direction,
                     each->impact);
    const char *const names[] = {each->mnemonic, each->form, each->pattern, each->program};
    for (size_t i = 0; i < WF_COUNT(names); i++)
      wf_buffer_text(out, "\t"), wf_buffer_tamed(out, wf_span_of(names[i]));
    wf_buffer_text(out, "\n");
    wf_write_case(out, &each->example);
    for (size_t i = 0; i < 2; i++)
      wf_buffer_text(out, "\n"), wf_write_answer(out, i ? &each->new : &each->old);
    wf_buffer_text(out, "\n");
  }
}

static void read_names(wf_span line, wf_names *names) {
  while (line.size) (void)wf_names_add(names, wf_intern(wf_span_cut(&line, '\t')));
}

void wf_changes_read(wf_changes *list, wf_span rows) {
  char *at = NULL;
  list->cases += strtoull(wf_span_cut(&rows, '\n').data, &at, 10);
  list->programs += strtoull(at, &at, 10);
  list->left_out += strtoull(at, NULL, 10);
  read_names(wf_span_cut(&rows, '\n'), &list->gpus);
  read_names(wf_span_cut(&rows, '\n'), &list->unknown);
  while (rows.size) {
    wf_arena arena = {0};
    wf_span head = wf_span_cut(&rows, '\n'), question = wf_span_cut(&rows, '\n');
    wf_change next = {.kind = (wf_change_kind)strtoul(wf_span_cut(&head, '\t').data, &at, 10)};
    next.count = strtoull(at, &at, 10);
    next.oddness = (wf_oddness)strtoul(at, &at, 10);
    next.direction = (wf_direction)strtoul(at, &at, 10);
    next.impact = (wf_impact)strtoul(at, NULL, 10);
    const char **const names[] = {&next.mnemonic, &next.form, &next.pattern, &next.program};
    for (size_t i = 0; i < WF_COUNT(names); i++) *names[i] = wf_intern(wf_span_cut(&head, '\t'));
    if (wf_read_case(&question, &arena, &next.example) ||
        wf_read_answer(wf_span_cut(&rows, '\n'), next.example.verb, &arena, &next.old) ||
        wf_read_answer(wf_span_cut(&rows, '\n'), next.example.verb, &arena, &next.new))
      wf_die(WF_EXIT_CANNOT_RUN, "a job's list of changes is damaged");
    wf_changes_add(list, next);
    wf_arena_free(&arena);
  }
}

int wf_compare_patterns(const wf_change *first, const wf_change *second) {
  int order = (int)first->direction - (int)second->direction;
  if (!order) order = (int)second->impact - (int)first->impact;
  if (!order) order = wf_is_minor(first) - wf_is_minor(second);
  if (!order) order = !!*first->program - !!*second->program;
  if (!order) order = (int)first->kind - (int)second->kind;
  if (!order) order = (int)second->example.verb - (int)first->example.verb;
  return order || wf_is_minor(first) ? order : strcmp(first->pattern, second->pattern);
}

static int compare_changes(const void *a, const void *b) {
  const wf_change *first = a, *second = b;
  int order = wf_compare_patterns(first, second);
  if (!order) order = strcmp(first->mnemonic, second->mnemonic);
  if (!order) order = strcmp(first->form, second->form);
  if (!order) order = strcmp(first->pattern, second->pattern);
  return order ? order
               : strverscmp(wf_gpu_name(first->example.machine), wf_gpu_name(second->example.machine));
}

void wf_changes_sort(wf_changes *list) {
  if (list->count) qsort(list->changes, list->count, sizeof *list->changes, compare_changes);
}

void wf_changes_free(wf_changes *list) {
  free(list->changes);
  wf_names_free(&list->gpus);
  wf_names_free(&list->unknown);
  wf_names_free(&list->passed_over);
  wf_map_free(&list->numbers);
}
