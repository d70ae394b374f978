#include "triage/describe/scan.h"

#include <stdlib.h>

#include "oracles/base/names.h"
#include "triage/describe/relation.h"

#define CRASH_SAMPLES 10 // points of an axis that are asked at first, where each may crash
#define HANG_SAMPLES 2
#define MOST_ROUNDS 80
#define MOST_RANGES 12 // of a wide axis; with more, its values are taken to follow no rule
#define INNER_VALUES 6 // that are tried inside each range of a wide axis
#define MOST_LISTED 4  // ranges of a narrow axis, beyond which a test of bits reads better
#define LONGEST_GAP 3  // of values that no case has within a range, such as the odd registers among tuples
#define FAR_MORE 16    // times as many wrong values as right ones, and it is the right ones that are listed
#define OPERAND_STRIDE 53 // between the codes of a sample; odd, so that every low bit varies
#define CUTS 15           // new points in an interval that has a boundary in it

static wf_result result_at(const wf_scan *scan, const wf_point_on_axis *point) {
  return point->trial
             ? wf_result_of(&scan->symptom, point->trial, scan->example->trial.properties.has_odd_bits)
             : WF_MOOT;
}

static size_t count_points(const wf_scan *scan, const wf_axis *axis, wf_result result) {
  size_t count = 0;
  for (size_t i = 0; i < axis->count; i++) count += result_at(scan, &axis->points[i]) == result;
  return count;
}

// Up to `most` points with this result, evenly spread from the first to the last.
static size_t choose_points(const wf_scan *scan, const wf_axis *axis, wf_result result,
                            const wf_point_on_axis **out, size_t most) {
  size_t all = count_points(scan, axis, result), wanted = all < most ? all : most, count = 0;
  for (size_t i = 0, seen = 0; i < axis->count && count < wanted; i++)
    if (result_at(scan, &axis->points[i]) == result &&
        seen++ == (wanted > 1 ? count * (all - 1) / (wanted - 1) : 0))
      out[count++] = &axis->points[i];
  return count;
}

// ---- Conditions ----

static bool agrees_with_trials(const wf_scan *scan, const wf_axis *axis, const wf_condition *condition) {
  for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++) {
    wf_result result = result_at(scan, each);
    if ((result == WF_SHOWS || result == WF_CLEARS) &&
        wf_condition_holds(condition, each->value) != (result == WF_SHOWS))
      return false;
  }
  return true;
}

// The bits that matter are those whose change alone clears the fault. Failing that, it may be that the fault
// is cleared by the bits which all the right values share.
static bool find_bits(const wf_scan *scan, const wf_axis *axis, wf_condition *out) {
  uint64_t own = axis->property.value, all = axis->property.is_operand ? 1023 : axis->property.mask;
  uint64_t mattering = 0, shared = all, right = 0;
  bool has_right = false;
  for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++) {
    uint64_t flipped = each->value ^ own;
    if (result_at(scan, each) != WF_CLEARS) continue;
    if (!(flipped & (flipped - 1))) mattering |= flipped;
    shared &= has_right ? ~(right ^ each->value) : all;
    right = each->value, has_right = true;
  }
  out->test = WF_WITH_BITS, out->mask = mattering, out->bits = own & mattering;
  bool is_one_value = mattering == all || count_points(scan, axis, WF_SHOWS) == 1;
  if (!is_one_value && agrees_with_trials(scan, axis, out)) return true;
  out->test = WF_WITHOUT_BITS, out->mask = shared, out->bits = right & shared;
  return !is_one_value && agrees_with_trials(scan, axis, out);
}

// A range runs from a value with the wanted result to another, with none between them that has the opposite
// one.
static void find_ranges(const wf_scan *scan, const wf_axis *axis, wf_result wanted, wf_condition *out) {
  bool is_open = false;
  size_t unmade = 0;
  out->test = wanted == WF_SHOWS ? WF_IN_RANGES : WF_OUTSIDE_RANGES;
  for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++) {
    wf_result result = result_at(scan, each);
    unmade = each->trial ? 0 : unmade + 1;
    if (result == wanted && is_open) out->ranges[out->count - 1].last = each->value;
    if (result == wanted && !is_open)
      WF_PUSH(out->ranges, out->count, ((wf_range){each->value, each->value}));
    if (result == WF_SHOWS || result == WF_CLEARS || (unmade > LONGEST_GAP && !wf_is_wide(&axis->property)))
      is_open = result == wanted;
  }
}

// Where the core refuses a statement for how two of its numbers go together, trying one at a time says
// nothing of the other.
static bool depends_on_other_words(const wf_scan *scan) {
  size_t numbers = 0;
  for (size_t i = 0; i < scan->count; i++) numbers += scan->axes[i].count > 0;
  return numbers > 1 && !scan->example->trial.properties.has_unit;
}

// Returns false if the fault does not depend on the axis.
static bool find_condition(const wf_scan *scan, const wf_axis *axis, wf_condition *out) {
  const wf_claim *own = &axis->property;
  bool is_wide = wf_is_wide(own), is_word = wf_is_spelling(own->field);
  *out = (wf_condition){own->field, WF_ANY_VALUE, .is_operand = own->is_operand};
  for (const wf_axis *each = scan->axes; each < scan->axes + scan->count; each++)
    if (each->partner && !strcmp(each->partner, own->field)) {
      out->test = WF_SAME_VALUE, out->other = wf_intern(wf_span_of(each->property.field));
      return true;
    }
  if (!strcmp(own->field, WF_OPERAND_COUNT)) {
    out->test = WF_IN_RANGES;
    WF_PUSH(out->ranges, out->count, ((wf_range){own->value, own->value}));
  }
  if (!count_points(scan, axis, WF_CLEARS) || (is_word && depends_on_other_words(scan))) return is_word;
  wf_condition by_bits = *out;
  // Points stay unasked only where most of a sample has shown the fault.
  bool is_rarely_right =
      !is_wide && (count_points(scan, axis, WF_UNASKED) ||
                   FAR_MORE * count_points(scan, axis, WF_CLEARS) <= count_points(scan, axis, WF_SHOWS));
  find_ranges(scan, axis, is_rarely_right ? WF_CLEARS : WF_SHOWS, out);
  if ((is_wide || out->count > MOST_LISTED) && find_bits(scan, axis, &by_bits)) {
    free(out->ranges);
    *out = by_bits;
  } else if (is_wide && (out->count > MOST_RANGES ||
                         wf_is_other_field(own->field))) { // ignored bits are no number, and have no ranges
    free(out->ranges);
    *out = (wf_condition){.name = own->field, WF_SOME_VALUES};
  }
  if (out->test == WF_IN_RANGES && !wf_condition_holds(out, own->value))
    WF_PUSH(out->ranges, out->count, ((wf_range){own->value, own->value}));
  return true;
}

wf_signature wf_scan_signature(const wf_scan *scan) {
  const wf_properties *own = &scan->example->trial.properties;
  wf_signature signature = {own->one.verb, scan->symptom, wf_intern(wf_span_of(own->state)), NULL, 0,
                            WF_ANY_SCOPE};
  for (size_t i = 0; i < scan->count; i++) {
    wf_condition next;
    if (find_condition(scan, &scan->axes[i], &next)) wf_signature_add(&signature, next);
  }
  return signature;
}

// ---- Asking ----

typedef struct {
  wf_trial **items;
  size_t count;
} trial_list;

static void want(trial_list *to, const wf_point_on_axis *point) {
  if (!point->trial || point->trial->judgement) return;
  to->items = wf_grow(to->items, to->count, sizeof(wf_trial *));
  to->items[to->count++] = point->trial;
}

static bool ask(wf_scan *scan, trial_list *list) {
  bool any = list->count;
  wf_try(scan->trials, &scan->symptom, list->items, list->count);
  free(list->items);
  *list = (trial_list){0};
  return any;
}

static void want_all(const wf_axis *axis, trial_list *to) {
  for (size_t i = 0; i < axis->count; i++) want(to, &axis->points[i]);
}

// The ends of each class of operand, each float, and some between.
static void want_each_class(const wf_scan *scan, const wf_axis *axis, trial_list *to) {
  const wf_point_on_axis *previous = NULL;
  uint64_t previous_class = 0;
  for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++) {
    if (!each->trial) continue;
    uint64_t class = wf_class_of_operand(scan->example->recipe.machine, each->value);
    if (class != previous_class && previous) want(to, previous);
    if (class != previous_class || class == WF_FLOAT_CLASS || each->value % OPERAND_STRIDE == 0)
      want(to, each);
    previous = each, previous_class = class;
  }
  if (previous) want(to, previous);
}

// An operand that shrinking has made plain seldom matters. All its values are asked only once one of a sample
// is right. Where each trial may cost a restart or a timeout, a few are asked, and then those that lie at a
// boundary.
static void want_first(const wf_scan *scan, const wf_axis *axis, trial_list *to) {
  const wf_point_on_axis *some[CRASH_SAMPLES];
  bool is_bystander =
      axis->property.is_operand && !axis->is_edited && strcmp(axis->property.field, scan->symptom.field) != 0;
  if (!scan->takes_samples && is_bystander) want_each_class(scan, axis, to);
  if (!scan->takes_samples && !is_bystander) want_all(axis, to);
  size_t most = !scan->takes_samples                    ? 0
                : scan->symptom.kind == WF_VERDICT_HANG ? HANG_SAMPLES
                                                        : CRASH_SAMPLES;
  for (size_t i = choose_points(scan, axis, WF_UNASKED, some, most); i--;) want(to, some[i]);
  for (size_t i = 0; most && axis->is_edited && i < axis->count; i++)
    if (axis->points[i].value == axis->property.value - 1 ||
        axis->points[i].value == axis->property.value + 1)
      want(to, &axis->points[i]);
}

// Looks closer between two points, of which one shows the fault and the other does not.
static void want_between(const wf_scan *scan, wf_axis *axis, size_t low, size_t high, trial_list *to) {
  size_t unasked = 0;
  for (size_t i = low; i < high; i++) unasked += result_at(scan, &axis->points[i]) == WF_UNASKED;
  for (size_t i = low, left = (unasked + 1) / 2; i < high && left; i++)
    if (result_at(scan, &axis->points[i]) == WF_UNASKED && !--left) want(to, &axis->points[i]);
  if (unasked || !wf_is_wide(&axis->property)) return;
  bool rises = result_at(scan, &axis->points[high]) == WF_SHOWS;
  uint64_t first = axis->points[rises ? high - 1 : low].value,
           last = axis->points[rises ? high : low + 1].value;
  uint64_t step = (last - first) / (scan->takes_samples ? 2 : CUTS + 1);
  size_t before = axis->count;
  step += !step;
  for (uint64_t value = first + step; value < last && value > first; value += step)
    wf_axis_add(axis, &scan->example->recipe, &scan->example->trial.properties, value,
                &scan->trials->scratch);
  for (size_t i = low; i < high + axis->count - before; i++) want(to, &axis->points[i]);
}

static void add_point(const wf_scan *scan, wf_axis *axis, uint64_t value) {
  wf_axis_add(axis, &scan->example->recipe, &scan->example->trial.properties, value & axis->property.mask,
              &scan->trials->scratch);
}

// Adds the points of a wide axis that are most likely to refute the condition.
static void add_challenges(const wf_scan *scan, wf_axis *axis, const wf_condition *found) {
  uint64_t own = axis->property.value, low_bits = (found->mask & -found->mask) - 1;
  if (found->test == WF_WITH_BITS) {
    add_point(scan, axis, own ^ ~found->mask);
    add_point(scan, axis, (own | low_bits) + 1);
    add_point(scan, axis, (own & ~low_bits) - 1);
  }
  for (const wf_range *each = found->ranges; each < found->ranges + found->count; each++)
    for (uint64_t i = 0; i < (scan->takes_samples ? 1 : INNER_VALUES) && each->last > each->first; i++)
      add_point(scan, axis, each->first + wf_hash_text("", i) % (each->last - each->first));
}

static size_t count_boundaries(const wf_scan *scan, const wf_axis *axis) {
  size_t count = 0;
  wf_result last = WF_UNASKED;
  for (size_t i = 0; i < axis->count; i++) {
    wf_result result = result_at(scan, &axis->points[i]);
    if (result != WF_SHOWS && result != WF_CLEARS) continue;
    count += last != WF_UNASKED && result != last;
    last = result;
  }
  return count;
}

static void want_boundaries(const wf_scan *scan, wf_axis *axis, trial_list *to) {
  size_t showing = count_points(scan, axis, WF_SHOWS), clear = count_points(scan, axis, WF_CLEARS),
         before = to->count;
  bool is_irregular = count_boundaries(scan, axis) > MOST_LISTED; // a sample says little of the rest
  bool asks_all = !scan->takes_samples ||
                  (scan->symptom.kind != WF_VERDICT_HANG && (2 * showing <= clear || is_irregular));
  wf_condition found;
  if (!clear) return;
  if (asks_all) want_all(axis, to);
  if (to->count > before || !find_condition(scan, axis, &found)) return;
  wf_result last = WF_UNASKED;
  for (size_t low = axis->count, high = low; found.count && low--;) { // downwards, since points are added
    wf_result result = result_at(scan, &axis->points[low]);
    if (result != WF_SHOWS && result != WF_CLEARS) continue;
    if (last != WF_UNASKED && result != last) want_between(scan, axis, low, high, to);
    last = result, high = low;
  }
  if (to->count == before && wf_is_wide(&axis->property)) {
    add_challenges(scan, axis, &found);
    if (asks_all) want_all(axis, to);
  }
  free(found.ranges);
}

static void ask_first(wf_scan *scan) {
  trial_list list = {0};
  for (size_t i = 0; i < scan->count; i++) want_first(scan, &scan->axes[i], &list);
  (void)ask(scan, &list);
}

static void ask_boundaries(wf_scan *scan) {
  trial_list list = {0};
  for (int round = 0; round < MOST_ROUNDS && (!round || ask(scan, &list)); round++)
    for (size_t i = 0; i < scan->count; i++) want_boundaries(scan, &scan->axes[i], &list);
  free(list.items);
}

static bool needs_its_one_register(const wf_scan *scan, const wf_axis *axis) {
  for (size_t i = 0; i < scan->count; i++)
    if (scan->axes[i].partner && !strcmp(scan->axes[i].partner, axis->property.field)) return false;
  return axis->property.is_operand && !axis->partner && count_points(scan, axis, WF_SHOWS) == 1;
}

// Where two operands are equal and neither can change alone, the fault may only need them to be equal. So
// they are changed together, and if it then shows for other values, that axis takes the place of the first
// one's.
static void join_equal_operands(wf_scan *scan) {
  for (wf_axis *first = scan->axes; first < scan->axes + scan->count; first++)
    for (const wf_axis *second = first + 1; second < scan->axes + scan->count; second++) {
      if (first->property.value != second->property.value || !needs_its_one_register(scan, first) ||
          !needs_its_one_register(scan, second))
        continue;
      wf_axis joint = wf_joint_axis(first, second->property.field, &scan->example->recipe,
                                    &scan->example->trial.properties, &scan->trials->scratch);
      trial_list list = {0};
      want_first(scan, &joint, &list);
      (void)ask(scan, &list);
      if (count_points(scan, &joint, WF_SHOWS) <= 1) {
        free(joint.points);
        continue;
      }
      free(first->points);
      *first = joint;
      ask_boundaries(scan);
      break;
    }
}

wf_scan wf_scan_open(wf_trials *trials, const wf_example_case *example) {
  wf_scan scan = {
      trials, example, example->symptom, wf_must_sample(trials, example->recipe.verb, &example->symptom),
      NULL,   0};
  scan.count = wf_axes_of(&example->recipe, &example->trial.properties, &trials->scratch, &scan.axes);
  for (wf_axis *axis = scan.axes; axis < scan.axes + scan.count; axis++)
    for (wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++)
      if (each->trial && each->value == axis->property.value)
        each->trial->judgement = example->trial.judgement;
  if (wf_property(&example->trial.properties, WF_OPCODE_NUMBER))
    (void)wf_make_shift(&scan.symptom, &example->trial.properties);
  ask_first(&scan);
  if (scan.symptom.wrong == WF_WRONG_VALUE) scan.symptom = wf_best_relation(example, scan.axes, scan.count);
  ask_boundaries(&scan);
  join_equal_operands(&scan);
  return scan;
}

void wf_scan_again(wf_scan *scan) {
  ask_first(scan);
  ask_boundaries(scan);
}

void wf_scan_close(wf_scan *scan) { wf_axes_free(scan->axes, scan->count); }
