#include "triage/describe/family.h"

#include <ctype.h>
#include <stdlib.h>

#include "oracles/judge/effects.h"
#include "triage/describe/signature.h"
#include "triage/describe/usage.h"

typedef struct {
  wf_finding *finding;
  wf_signature signature;
  bool has_signature;
  uint64_t trigger; // the kinds of value that it needs, whichever operands hold them; 0 if it needs none
} member;

// Of `lit($)` that is `lit`, and of `op_sel:[0,0]` it is `op_sel`. All words in capitals count as one.
static uint64_t kind_of_spelling(const char *shape) {
  return isupper((unsigned char)*shape) ? 1 : wf_hash((wf_span){shape, strcspn(shape, "(:'")}, 0);
}

// What a condition asks for, whichever operand holds it.
static uint64_t kind_of_value(const member *member, const wf_condition *condition) {
  const char *quote = strchr(condition->name, '\'');
  if (condition->test == WF_SAME_VALUE) return wf_hash_text("equal operands", 0);
  if (quote) return kind_of_spelling(quote + 1);
  return condition->is_operand && condition->test == WF_IN_RANGES
             ? wf_class_of_operand(member->finding->example.machine, condition->ranges->first)
             : wf_hash_text(condition->name, 0);
}

// Which operand is the literal does not count, where the literal's value does.
static uint64_t trigger_of(const member *member) {
  uint64_t sum = 0;
  if (wf_condition_on(&member->signature, "literal")) return wf_hash_text("literal", 0);
  for (size_t i = 0; i < member->signature.count; i++)
    if (strcmp(member->signature.conditions[i].name, WF_FOLLOWING) != 0) // room for a literal is no value
      sum += kind_of_value(member, &member->signature.conditions[i]);
  return sum;
}

static size_t shared_names(const wf_names *a, const wf_names *b) {
  size_t count = 0;
  for (size_t i = 0; i < a->count; i++) count += wf_names_has(b, a->items[i]);
  return count;
}

static bool is_same_condition(const wf_condition *a, const wf_condition *b) {
  return b && a->test == b->test && a->mask == b->mask && a->bits == b->bits && a->count == b->count &&
         (!a->count || !memcmp(a->ranges, b->ranges, a->count * sizeof *a->ranges));
}

// Whether `other` needs all that `head` needs.
static bool narrows(const wf_signature *other, const wf_signature *head) {
  for (const wf_condition *each = head->conditions; each < head->conditions + head->count; each++)
    if (!is_same_condition(each, wf_condition_on(other, each->name))) return false;
  return true;
}

// The state without the field to blame.
static wf_span reason_of(const wf_signature *signature) {
  wf_span state = wf_span_of(signature->state), rest = state, first = wf_span_word(&rest);
  bool has_name = wf_span_is(first, "illegal") || wf_span_is(first, "refused");
  return has_name ? wf_span_first(state, first.size + 1 + wf_first_word(rest).size) : first;
}

// A refusal, a signal or a missing word says nothing of its cause.
static bool is_telling(const wf_symptom *symptom) {
  return symptom->wrong != WF_AS_VERDICT_SAYS && symptom->wrong != WF_DIES &&
         (symptom->wrong != WF_UNREADABLE || *symptom->text);
}

// Whichever operand it befalls.
static bool has_same_way(const wf_symptom *a, const wf_symptom *b) {
  if (a->wrong != b->wrong || !is_telling(a)) return false;
  if (a->wrong == WF_WRONG_LENGTH) return a->amount - a->right == b->amount - b->right;
  if (a->wrong == WF_WRONG_VALUE && a->relation == WF_LEFT_OUT) return !strcmp(a->field, b->field);
  if (wf_is_about_effects(a->wrong) && strcmp(a->field, b->field) != 0) return false;
  return a->relation == b->relation && a->amount == b->amount && !strcmp(a->text, b->text);
}

static bool is_misnumbering(const member *member) { return wf_is_shift(&member->signature.symptom); }

// With a table that is shifted, the subject also refuses the opcodes that have moved, and takes unassigned
// ones for them.
static bool is_explained_by_number(const member *head, const member *other) {
  const wf_finding *a = head->finding, *b = other->finding;
  wf_unit first, second;
  bool is_in_table = wf_state_of(&a->example, &first).defect != WF_DEFECT_FORMAT &&
                     wf_state_of(&b->example, &second).defect != WF_DEFECT_FORMAT &&
                     wf_format(&first) == wf_format(&second);
  if (is_misnumbering(other))
    return is_in_table && head->signature.symptom.amount == other->signature.symptom.amount;
  if (b->kind == WF_VERDICT_ACCEPTS || other->signature.count) return false;
  wf_span name = wf_without_suffix(wf_name_given(a->answer.text));
  for (size_t i = 0; i < b->opcodes.count; i++)
    if (wf_equal_folded(name, wf_span_of(b->opcodes.items[i]))) return true;
  return is_in_table && a->kind != WF_VERDICT_ACCEPTS;
}

static bool is_same_line(const wf_source_place *a, const wf_source_place *b) {
  return a->file == b->file && a->line == b->line;
}

// An assertion in a header, such as that an operand is a register, fails for many reasons. Its caller tells
// which.
static const wf_source_place *first_outside_headers(const wf_places *stack) {
  for (size_t i = 0; i < stack->count; i++) {
    const char *ending = strrchr(stack->items[i].file, '.');
    if (!ending || strcmp(ending, ".h") != 0) return &stack->items[i];
  }
  return stack->items;
}

static bool is_death(const wf_finding *finding) {
  return finding->kind == WF_VERDICT_CRASH || finding->kind == WF_VERDICT_HANG;
}

static bool has_one_location(const wf_finding *a, const wf_finding *b) {
  return is_same_line(a->location.items, b->location.items) &&
         (!is_death(a) ||
          is_same_line(first_outside_headers(&a->location), first_outside_headers(&b->location)));
}

// With some values, a swap looks like another fault of its two fields, or like none.
static bool is_explained_by_swap(const wf_signature *swap, const wf_symptom *other) {
  const wf_symptom *own = &swap->symptom;
  for (size_t i = 0; i < swap->count; i++)
    if (swap->conditions[i].test != WF_OUTSIDE_RANGES) return false;
  return own->wrong == WF_SWAPPED && (!strcmp(other->field, own->field) || !strcmp(other->field, own->text));
}

// A fault that gives each value another wrong result, as dropping lit() does, has a finding for each value.
static bool is_about_one_value(const member *member) {
  for (size_t i = 0; i < member->signature.count; i++) {
    const wf_condition *each = &member->signature.conditions[i];
    if (each->test != WF_IN_RANGES || each->count != 1 || each->ranges->first != each->ranges->last)
      return false;
  }
  return member->signature.count;
}

// Whether most opcodes of `a` are among those of `b`.
static bool lies_within(const wf_finding *a, const wf_finding *b) {
  return 2 * shared_names(&a->opcodes, &b->opcodes) > a->opcodes.count;
}

static bool have_same_opcodes(const wf_finding *a, const wf_finding *b) {
  return lies_within(a, b) && lies_within(b, a);
}

// Whether the two need the same values of operands, whichever operands hold them.
static bool need_same_operands(const wf_signature *a, const wf_signature *b) {
  bool has_operand = false;
  for (size_t i = 0; i < a->count && a->count == b->count; i++) {
    if (!is_same_condition(&a->conditions[i], &b->conditions[i])) return false;
    has_operand |= a->conditions[i].is_operand && a->conditions[i].test == WF_IN_RANGES;
  }
  return has_operand;
}

// One coincidence is not enough: two of where they show, what they need and how they are wrong must agree.
static bool look_alike(const member *head, const member *other) {
  const wf_finding *a = head->finding, *b = other->finding;
  const wf_symptom *first = &head->signature.symptom, *second = &other->signature.symptom;
  bool is_within = lies_within(b, a), is_same_place = have_same_opcodes(a, b);
  bool is_same_way = has_same_way(first, second),
       is_same_field = *first->field && !strcmp(first->field, second->field);
  bool is_narrower = narrows(&other->signature, &head->signature);
  bool is_same_trigger = head->trigger == other->trigger;
  if (first->wrong == WF_NOT_GIVEN && !is_same_field && !is_same_trigger) return false;
  if (is_within && is_explained_by_swap(&head->signature, second)) return true;
  // Each inline constant of a kind becomes a literal of its own, so the literals need not be equal.
  if (first->wrong == WF_MADE_LITERAL && second->wrong == WF_MADE_LITERAL && head->trigger && is_same_trigger)
    return true;
  if (is_same_place)
    return is_same_way || (is_narrower && (head->trigger || is_same_field || is_same_trigger)) ||
           (is_same_trigger && first->wrong == second->wrong &&
            (!is_telling(first) || (is_same_field && is_about_one_value(head) && is_about_one_value(other))));
  if (is_same_way && need_same_operands(&head->signature, &other->signature)) return true;
  if (is_same_way && is_same_field && is_narrower) return is_within || head->trigger;
  bool has_unused_bits = head->signature.count == 1 && wf_is_other_field(head->signature.conditions->name);
  return is_same_way && (is_within || has_unused_bits) && head->trigger && (is_same_trigger || is_narrower);
}

// `head` is at least as broad as `other`.
static bool are_related(const member *head, const member *other) {
  const wf_finding *a = head->finding, *b = other->finding;
  const wf_symptom *first = &head->signature.symptom, *second = &other->signature.symptom;
  if (!head->has_signature || !other->has_signature ||
      (a->standing == WF_FIXED) != (b->standing == WF_FIXED) ||
      head->signature.verb != other->signature.verb || is_death(a) != is_death(b))
    return false;
  if (a->location.count && b->location.count) return has_one_location(a, b);
  if (first->wrong == WF_DIES && wf_span_starts(wf_span_of(first->text), WF_STACK_PREFIX))
    return second->wrong == WF_DIES && !strcmp(first->text, second->text);
  if (first->wrong == WF_DIES && wf_is_kernel_case(&a->example)) // the text is STEP: SIGNAL[: MESSAGE]
    return strchr(first->text, ':') != strrchr(first->text, ':') && !strcmp(first->text, second->text);
  bool are_listed =
      *a->departure && *b->departure; // a shared departure is one of the two things that must agree
  if (are_listed && strcmp(a->departure, b->departure) != 0) return false;
  if (are_listed && (has_same_way(first, second) || have_same_opcodes(a, b))) return true;
  if (!*head->signature.state || !*other->signature.state)
    return first->wrong == second->wrong && first->wrong == WF_CUTS_NUMBER;
  if (is_misnumbering(head) && is_explained_by_number(head, other)) return true;
  // A tool can have one fault on both valid and invalid input.
  if (!wf_span_equal(reason_of(&head->signature), reason_of(&other->signature)))
    return (are_listed && head->trigger == other->trigger) ||
           (have_same_opcodes(a, b) && has_same_way(first, second) && !strcmp(first->field, second->field));
  if (strcmp(head->signature.state, "valid") != 0 && a->kind == b->kind && !is_telling(first) && !is_death(a))
    return head->trigger == other->trigger;
  return look_alike(head, other);
}

// The length of the spellings that a signature needs. `lit(1)` heads a family better than `lit((2-1))`.
static size_t spelling_length(const wf_signature *signature) {
  size_t length = 0;
  for (size_t i = 0; i < signature->count; i++) {
    const char *shape = strchr(signature->conditions[i].name, '\'');
    length += shape ? strlen(shape) : 0;
  }
  return length;
}

static int compare_breadth(const void *a, const void *b) {
  const member *first = a, *second = b;
  if (is_misnumbering(first) != is_misnumbering(second)) return is_misnumbering(first) ? -1 : 1;
  if (first->signature.count != second->signature.count)
    return first->signature.count < second->signature.count ? -1 : 1;
  if (spelling_length(&first->signature) != spelling_length(&second->signature))
    return spelling_length(&first->signature) < spelling_length(&second->signature) ? -1 : 1;
  if (first->finding->sites.count != second->finding->sites.count)
    return first->finding->sites.count > second->finding->sites.count ? -1 : 1;
  return strcmp(first->finding->id, second->finding->id);
}

void wf_sort_into_families(wf_findings *store) {
  member *all = wf_allocate(store->count, sizeof *all);
  bool has_real_code = false;
  for (size_t i = 0; i < store->count; i++) has_real_code |= store->findings[i].seen > 0;
  for (size_t i = 0; i < store->count; i++) {
    all[i].finding = &store->findings[i];
    all[i].has_signature =
        wf_signature_read(all[i].finding->signature, all[i].finding->example.machine, &all[i].signature);
    all[i].trigger = trigger_of(&all[i]);
    all[i].finding->usage = has_real_code ? 0 : wf_usage_of(all[i].finding, &all[i].signature);
  }
  qsort(all, store->count, sizeof *all, compare_breadth);
  size_t heads = 0; // they are moved to the front
  for (size_t i = 0; i < store->count; i++) {
    size_t head = 0;
    while (head < heads && !are_related(&all[head], &all[i])) head++;
    member own = all[i];
    memcpy(own.finding->family, head < heads ? all[head].finding->id : own.finding->id, WF_ID_SIZE);
    if (head == heads) all[i] = all[heads], all[heads++] = own;
  }
  for (size_t i = 0; i < store->count; i++) wf_signature_free(&all[i].signature);
  free(all);
  wf_findings_sort(store);
}
