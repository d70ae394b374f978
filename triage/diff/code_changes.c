#include "triage/diff/code_changes.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"

#define WINDOW 64 // instructions within which the two listings are expected to meet again

typedef struct {
  wf_changes *list;
  const wf_machine *machine;
  const char *name;
  wf_filter opcodes;
} comparison;

static wf_span mnemonic_of(const wf_compiled *one) { return wf_without_suffix(wf_first_word(one->text)); }

static void add(const comparison *to, wf_change next, wf_span function) {
  char *place = wf_text("%s%s%.*s", to->name, function.size ? ", function " : "", WF_SPAN_ARGS(function));
  next.program = wf_intern(wf_span_of(place));
  next.form = "";
  next.count = 1;
  next.example =
      (wf_case){WF_ASM, to->machine, wf_has_instruction(&next.new) ? next.new.text : next.old.text};
  wf_changes_add(to->list, next);
  free(place);
}

static wf_answer answer_of(const wf_compiled *one) {
  return one && one->bytes.size
             ? (wf_answer){WF_STATUS_OK, one->bytes, one->text}
             : (wf_answer){WF_STATUS_UNSUPPORTED, {0}, one ? one->text : wf_span_of("not there")};
}

static bool is_wanted(const comparison *to, const wf_compiled *one) {
  return one && wf_filter_passes(&to->opcodes, &(wf_case){WF_ASM, to->machine, one->text});
}

// Either instruction may be NULL.
static void compare(const comparison *to, const wf_compiled *old, const wf_compiled *new) {
  bool same_bytes = old && new &&wf_span_equal(old->bytes, new->bytes),
       same_text = old &&new &&wf_span_equal(old->text, new->text);
  if (same_bytes && same_text) return;
  const wf_compiled *named = old ? old : new;
  wf_change next = {same_text    ? WF_BYTES_CHANGED
                    : same_bytes ? WF_TEXT_CHANGED
                                 : WF_CODE_CHANGED,
                    wf_intern(mnemonic_of(named)), .old = answer_of(old), .new = answer_of(new),
                    .direction = WF_NEUTRAL};
  next.pattern = same_text || same_bytes                             ? ""
                 : !old                                              ? "added"
                 : !new                                              ? "removed"
                 : wf_span_equal(mnemonic_of(old), mnemonic_of(new)) ? "other operands or another form"
                                                                     : "replaced";
  add(to, next, named->function);
}

static bool meet(const wf_compiled *a, const wf_compiled *b) {
  return wf_span_equal(a->function, b->function) &&
         (wf_span_equal(a->bytes, b->bytes) || wf_span_equal(mnemonic_of(a), mnemonic_of(b)));
}

// The fewest instructions to pass over on each side until the two meet; one of each if they do not.
static void find_meeting(const wf_compilation *old, size_t i, const wf_compilation *new, size_t k,
                         size_t *skip_old, size_t *skip_new) {
  for (size_t sum = 0; sum < WINDOW; sum++)
    for (size_t step = 0; step <= sum; step++) {
      *skip_old = step % 2 ? sum / 2 + (step + 1) / 2 : sum / 2 - step / 2; // the most even split first
      *skip_new = sum - *skip_old;
      if (i + *skip_old < old->count && k + *skip_new < new->count &&meet(&old->instructions[i + *skip_old],
                                                                          &new->instructions[k + *skip_new]))
        return;
    }
  *skip_old = i < old->count, *skip_new = k < new->count;
}

static void add_other_outcome(const comparison *to, const wf_compilation *old, const wf_compilation *new) {
  const wf_answer *before = &old->outcome, *after = &new->outcome;
  wf_change_kind kind = wf_has_died(after)              ? WF_CRASH_GAINED
                        : wf_has_died(before)           ? WF_CRASH_LOST
                        : after->status == WF_STATUS_OK ? WF_NEWLY_ACCEPTED
                                                        : WF_NEWLY_REFUSED;
  wf_change next = {kind, "(program)", .pattern = "", .old = *before, .new = *after};
  next.direction = before->status == WF_STATUS_OK || kind == WF_CRASH_GAINED ? WF_REGRESSED : WF_NOW_FIXED;
  next.impact = wf_has_died(before) || wf_has_died(after) ? WF_MISREADS : WF_REFUSES;
  if (before->status == WF_STATUS_OK) next.old = answer_of(old->instructions);
  if (after->status == WF_STATUS_OK) next.new = answer_of(new->instructions);
  add(to, next, (wf_span){0});
}

// Returns whether the filter let any instruction be compared.
static bool compare_listings(const comparison *to, const wf_compilation *old, const wf_compilation *new) {
  bool has_compared = false;
  for (size_t i = 0, k = 0; i < old->count || k < new->count;) {
    size_t skip_old = 0, skip_new = 0;
    find_meeting(old, i, new, k, &skip_old, &skip_new);
    if (!skip_old && !skip_new) skip_old = skip_new = 1;
    for (size_t n = 0; n < skip_old || n < skip_new; n++) {
      const wf_compiled *before = n < skip_old ? &old->instructions[i + n] : NULL,
                        *after = n < skip_new ? &new->instructions[k + n] : NULL;
      if (!is_wanted(to, before) && !is_wanted(to, after)) continue;
      compare(to, before, after);
      has_compared = true;
    }
    i += skip_old, k += skip_new;
  }
  return has_compared;
}

void wf_compare_code(wf_changes *list, const wf_filter *filter, const wf_machine *machine, const char *name,
                     const wf_compilation *old, const wf_compilation *new) {
  const comparison to = {
      list,
      machine,
      name,
      {.only = wf_names_kernels(filter->only) ? NULL : filter->only, .skip = filter->skip}};
  if (old->outcome.status != new->outcome.status)
    add_other_outcome(&to, old, new);
  else if (!compare_listings(&to, old, new))
    return;
  list->programs++;
  (void)wf_names_add(&list->gpus, wf_gpu_name(machine));
}
