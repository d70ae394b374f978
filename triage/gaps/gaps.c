#include "triage/gaps/gaps.h"

#include <stdlib.h>

#include "oracles/judge/departures.h"
#include "oracles/sweep/values.h"

#define SPARES 3 // values to keep of each class, since a value may clash with another field or opcode

typedef struct {
  wf_assignment assignment;
  const char *field;
  wf_classes classes;
} change;

// The changes that are worth trying on the examples of one shape, field by field.
typedef struct {
  change *items;
  size_t count;
} changes;

typedef struct {
  wf_machine machine;
  const wf_gap_closers *closers;
  changes *by_shape;
  size_t shape_count;
  wf_map shape_numbers; // from 1
} search;

// Assemblers take some constants, such as src_scc, as a destination. No test should demand that.
static bool writes_read_only(const wf_unit *unit) {
  wf_operand operand;
  wf_field field;
  for (size_t i = 0; i < wf_field_count(unit) && i < 2; i++)
    if (wf_field_peek(unit, i, &field),
        strstr(field.name, "dst") && wf_operand_get(unit, i, &operand) &&
            (!strcmp(operand.kind, "aperture") || !strcmp(operand.kind, "condition")))
      return true;
  return false;
}

// Whether a test can hold the instruction in both directions, with its text and its bytes.
static bool is_testable(const search *in, const wf_unit *unit) {
  char text[WF_MAX_TEXT];
  uint8_t bytes[WF_MAX_BYTES];
  wf_span line = {text, wf_print(unit, text)};
  wf_case code = {WF_DIS, &in->machine, {(char *)bytes, wf_encode(unit, bytes)}};
  wf_unit back;
  return !writes_read_only(unit) &&
         wf_parse(&unit->target, line.data, line.size, NULL, &back, NULL) == WF_ASSEMBLED &&
         wf_equal(unit, &back) && !wf_departs_in_print(&unit->target, line) && !wf_contest_of(&code, &back);
}

// Those that have several classes at once come first.
static int by_breadth(const void *a, const void *b) {
  const change *first = a, *second = b;
  int order = __builtin_popcountll(second->classes) - __builtin_popcountll(first->classes);
  if (order) return order;
  uint64_t x = first->assignment.value * 2 + first->assignment.is_code,
           y = second->assignment.value * 2 + second->assignment.is_code;
  return (x > y) - (x < y);
}

static void add_changes(changes *to, const wf_unit *example, size_t field) {
  wf_assignment values[WF_MOST_VALUES];
  wf_map kept = {0};
  size_t first = to->count;
  for (size_t i = 0, count = wf_every_value(example, field, values); i < count; i++) {
    wf_unit changed;
    change next = {.assignment = values[i]};
    if (!wf_try_assignment(example, values[i], &changed)) continue;
    next.classes = wf_classes_of(&changed, field, &next.field);
    if (next.classes && ++*wf_map_at(&kept, next.classes) <= SPARES) WF_PUSH(to->items, to->count, next);
  }
  if (to->count > first) qsort(to->items + first, to->count - first, sizeof *to->items, by_breadth);
  wf_map_free(&kept);
}

static const changes *changes_for(search *in, const wf_unit *example) {
  uint64_t *number = wf_map_at(&in->shape_numbers, (uint64_t)wf_shape_number(example) + 1);
  if (!*number) {
    changes next = {0};
    for (size_t i = 0, count = wf_field_count(example); i < count; i++) add_changes(&next, example, i);
    WF_PUSH(in->by_shape, in->shape_count, next);
    *number = in->shape_count;
  }
  return &in->by_shape[*number - 1];
}

static wf_classes classes_after(const wf_unit *unit, const change *one, wf_unit *out) {
  const char *name = NULL;
  return wf_try_assignment(unit, one->assignment, out) ? wf_classes_of(out, one->assignment.field, &name) : 0;
}

// What one example adds to the gaps of its form, field by field.
typedef struct {
  wf_classes classes[WF_GCN_FIELDS];
  change *witnesses; // between them they have those classes, each applied alone to the example
  size_t witness_count;
} found_gaps;

static wf_classes add_gap(wf_tested_form *form, const char *name, wf_classes classes) {
  wf_tested_field *field = wf_field_entry(form, name);
  classes &= ~(field->tested | field->untested);
  field->untested |= classes;
  return classes;
}

static void find_in_example(search *in, wf_tested_form *form, const wf_unit *example, found_gaps *out) {
  for (size_t i = 0, count = wf_field_count(example); i < count; i++) {
    const char *name = NULL;
    wf_classes own = wf_classes_of(example, i, &name);
    if (own) out->classes[i] = add_gap(form, name, own);
  }
  const changes *all = changes_for(in, example);
  for (const change *each = all->items; each < all->items + all->count; each++) {
    const wf_tested_field *field = wf_field_entry(form, each->field);
    wf_unit changed;
    if (!(each->classes & ~(field->tested | field->untested)) ||
        classes_after(example, each, &changed) != each->classes || !is_testable(in, &changed))
      continue;
    out->classes[each->assignment.field] |= add_gap(form, each->field, each->classes);
    if (in->closers) WF_PUSH(out->witnesses, out->witness_count, *each);
  }
}

// How many of the open gaps the unit closes.
static int gain_of(const found_gaps *open, const wf_unit *unit) {
  const char *name = NULL;
  int gain = 0;
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++)
    if (open->classes[i]) gain += __builtin_popcountll(open->classes[i] & wf_classes_of(unit, i, &name));
  return gain;
}

// Makes each change that closes more gaps than it gives up.
static void improve(search *in, const found_gaps *open, const changes *all, wf_unit *unit) {
  int gain = gain_of(open, unit);
  for (const change *each = all->items; each < all->items + all->count; each++) {
    wf_unit changed;
    if (!(each->classes & open->classes[each->assignment.field]) || !classes_after(unit, each, &changed))
      continue;
    int next = gain_of(open, &changed);
    if (next <= gain || !is_testable(in, &changed)) continue;
    wf_copy(unit, &changed);
    gain = next;
  }
}

static void send_closer(search *in, found_gaps *open, const changes *all, wf_unit *unit) {
  const char *name = NULL;
  improve(in, open, all, unit);
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++)
    open->classes[i] &= ~wf_classes_of(unit, i, &name);
  in->closers->take(in->closers->context, unit);
}

// Every instruction that is sent closes some gap, so each loop ends.
static void close_gaps(search *in, found_gaps *open, const wf_unit *example, bool needs_any) {
  const changes *all = changes_for(in, example);
  wf_unit unit;
  for (const change *each = open->witnesses; each < open->witnesses + open->witness_count; each++)
    while (each->classes & open->classes[each->assignment.field] && classes_after(example, each, &unit)) {
      send_closer(in, open, all, &unit);
      needs_any = false;
    }
  for (; needs_any || gain_of(open, example); needs_any = false) {
    wf_copy(&unit, example);
    send_closer(in, open, all, &unit);
  }
}

static void search_mode(search *in, const wf_filter *filter, wf_tested_isa *isa) {
  const wf_target *mode = &in->machine.target;
  for (size_t i = 0, count = wf_example_count(mode); i < count; i++) {
    wf_unit example;
    if (!wf_example(mode, i, &example) || !wf_filter_names(filter, &example)) continue;
    wf_tested_form *form = wf_form_entry(isa, &example);
    if (!is_testable(in, &example)) continue;
    if (in->closers && !in->closers->wants_classes) {
      if (!form->is_testable) in->closers->take(in->closers->context, &example);
      form->is_testable = true;
      continue;
    }
    found_gaps found = {0};
    find_in_example(in, form, &example, &found);
    if (in->closers) close_gaps(in, &found, &example, !form->is_testable);
    form->is_testable = true;
    free(found.witnesses);
  }
}

static bool is_default_mode(const wf_target *mode, unsigned release) {
  wf_target usual;
  return wf_target_open_for_llvm(&usual, mode->gpu->name, "-", release, NULL) &&
         wf_target_number(&usual) == wf_target_number(mode);
}

void wf_find_gaps(wf_suite *suite, unsigned release, const wf_gap_closers *closers) {
  for (wf_tested_isa *isa = suite->isas; isa < suite->isas + suite->isa_count; isa++) {
    wf_target modes[WF_MAX_MODES];
    for (size_t i = 0, count = wf_suite_modes(suite, isa, release, modes); i < count; i++) {
      if (closers && !closers->wants_all_modes && !is_default_mode(&modes[i], release)) continue;
      search in = {.machine = *wf_machine_of(&modes[i]), .closers = closers};
      in.machine.target = modes[i];
      search_mode(&in, &suite->filter, isa);
      for (size_t k = 0; k < in.shape_count; k++) free(in.by_shape[k].items);
      free(in.by_shape);
      wf_map_free(&in.shape_numbers);
    }
    for (const wf_tested_form *form = isa->forms; form < isa->forms + isa->form_count; form++) {
      char *name = wf_text("%s %s", form->mnemonic, form->form);
      if (!form->is_testable) (void)wf_names_add(&isa->untestable, name);
      free(name);
    }
  }
}
