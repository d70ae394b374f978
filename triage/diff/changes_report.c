// For people, changes of one pattern are folded into one entry that names its instructions; the JSON has
// each.
#include <stdlib.h>

#include "triage/diff/changes.h"
#include "triage/report/report.h"
#include "triage/store/json.h"

#define SHOWN_NAMES 8
#define SHOWN_GPUS 4
#define LONGEST_FILE 400

// The Markdown has to fit a review comment. These are sizes in bytes: of what is in view, and of the whole.
#define OPEN_MARKDOWN 5000
#define WHOLE_MARKDOWN 14000

static const char *const headings[WF_DIRECTIONS] = {"Regressed", "Wrong before and after", "Fixed",
                                                    "Neutral"};

static const wf_change *end_of_entry(const wf_change *first, const wf_change *end) {
  const wf_change *at = first;
  while (at < end && !wf_compare_patterns(first, at)) at++;
  return at;
}

static const wf_change *end_of_direction(const wf_change *first, const wf_change *end) {
  const wf_change *at = first;
  while (at < end && at->direction == first->direction) at++;
  return at;
}

static size_t entries_in(const wf_change *first, const wf_change *end) {
  size_t count = 0;
  for (; first < end; first = end_of_entry(first, end)) count++;
  return count;
}

static size_t cases_in(const wf_change *first, const wf_change *end) {
  size_t count = 0;
  for (; first < end; first++) count += first->count;
  return count;
}

static void put_example(wf_buffer *out, const wf_change *change) {
  const wf_case *one = &change->example;
  wf_buffer_text(out, "      case: ");
  if (*change->program)
    wf_buffer_tamed(out, wf_span_of(change->program));
  else
    wf_put_input(out,
                 &(wf_case){one->verb, one->machine,
                            wf_span_first(one->input, wf_is_kernel_case(one) ? LONGEST_FILE : SIZE_MAX)});
  if (strcmp(one->machine->features, "-") != 0)
    wf_buffer_text(out, "   with "), wf_buffer_tamed(out, wf_span_of(one->machine->features));
  for (size_t i = 0; i < 2; i++) {
    wf_buffer_text(out, i ? "\n      new:  " : "\n      old:  ");
    wf_put_answer(out, i ? &change->new : &change->old);
  }
  wf_buffer_text(out, "\n");
}

static void put_title(wf_buffer *out, const wf_change *change) {
  static const char *const deeds[WF_CHANGE_KINDS] = {
      "now crashes or hangs",       "gives other bytes",          "refuses what it took",
      "takes what it refused",      "prints other text",          "chooses other instructions",
      "no longer crashes or hangs", "gives another error message"};
  bool reads_other_length =
      !*change->program && change->example.verb == WF_DIS && change->kind == WF_BYTES_CHANGED;
  if (change->direction != WF_NEUTRAL) wf_buffer_printf(out, "[%s] ", wf_impact_names[change->impact]);
  wf_buffer_printf(out, "%s %s", *change->program ? "llc" : wf_verb_table[change->example.verb].tool,
                   reads_other_length ? "reads another length"
                   : change->kind == WF_NEWLY_ACCEPTED && change->new.status == WF_STATUS_ILLEGAL
                       ? "prints as invalid what it refused"
                   : change->kind == WF_NEWLY_REFUSED && change->old.status == WF_STATUS_ILLEGAL
                       ? "refuses what it printed as invalid"
                   : wf_is_kernel_case(&change->example) && change->kind == WF_TEXT_CHANGED
                       ? "treats a kernel otherwise"
                       : deeds[change->kind]);
  if (wf_is_minor(change))
    wf_buffer_text(out, " (invalid input only)");
  else if (*change->pattern)
    wf_buffer_text(out, " ("), wf_buffer_tamed(out, wf_span_of(change->pattern)), wf_buffer_text(out, ")");
}

// Changes of one pattern: what they are, where, and the plainest example.
static void put_entry(wf_buffer *out, const wf_change *first, const wf_change *end) {
  wf_names gpus = {0}, mnemonics = {0};
  const wf_change *plainest = first;
  for (const wf_change *each = first; each < end; each++) {
    if (each->oddness < plainest->oddness) plainest = each;
    (void)wf_names_add(&gpus, wf_gpu_name(each->example.machine));
    (void)wf_names_add(&mnemonics, each->mnemonic);
  }
  size_t cases = cases_in(first, end);
  wf_buffer_text(out, "  ");
  put_title(out, first);
  wf_buffer_printf(out, "\n      %zu case%s on ", cases, wf_plural(cases));
  wf_buffer_names(out, &gpus, SHOWN_GPUS);
  wf_buffer_text(out, ": ");
  wf_buffer_names(out, &mnemonics, SHOWN_NAMES);
  wf_buffer_text(out, "\n");
  put_example(out, plainest);
  wf_names_free(&gpus), wf_names_free(&mnemonics);
}

// Adds entries until `out` has `most` bytes, and returns the first change that is left.
static const wf_change *put_entries(wf_buffer *out, const wf_change *first, const wf_change *end,
                                    size_t most) {
  for (const wf_change *next = NULL; first < end && out->size < most; first = next)
    put_entry(out, first, next = end_of_entry(first, end));
  return first;
}

static void put_heading(wf_buffer *out, const wf_change *first, const wf_change *end) {
  size_t entries = entries_in(first, end), cases = cases_in(first, end);
  wf_buffer_printf(out, "%s: %zu kind%s of change, %zu case%s", headings[first->direction], entries,
                   wf_plural(entries), cases, wf_plural(cases));
}

static void put_directions(wf_buffer *out, const wf_changes *list) {
  const wf_change *end = list->changes + list->count;
  for (const wf_change *first = list->changes, *next = NULL; first < end; first = next)
    wf_buffer_printf(out, "%s%zu %s", first == list->changes ? " (" : ", ",
                     cases_in(first, next = end_of_direction(first, end)),
                     wf_direction_name(first->direction));
  wf_buffer_text(out, list->changes->direction == WF_REGRESSED ? ")." : "; none regressed).");
}

static bool is_complete(const wf_changes *list) {
  return !list->is_cut_short && !list->left_out && list->gpus.count;
}

static void put_totals(wf_buffer *out, const wf_changes *list) {
  if (list->unknown.count) {
    wf_buffer_printf(out, "%zu instructions unknown to the core: ", list->unknown.count);
    wf_buffer_names(out, &list->unknown, 200);
    wf_buffer_text(out, ". ");
  }
  wf_buffer_printf(out, "Compared %zu cases and %zu compiled programs%s", list->cases, list->programs,
                   list->gpus.count ? " on " : "");
  wf_buffer_names(out, &list->gpus, 8);
  if (list->count) {
    wf_buffer_printf(out, ": %zu changed", cases_in(list->changes, list->changes + list->count));
    put_directions(out, list);
  }
  if (!list->count) wf_buffer_text(out, is_complete(list) ? ": nothing changed." : ".");
  wf_buffer_text(out, " ");
  if (!is_complete(list))
    wf_buffer_text(out, "The comparison is not complete.");
  else if (list->is_of_recording)
    wf_buffer_text(out, "That covers only what the recording holds.");
  else if (list->cases)
    wf_put_depth(out, list->depth + 1, &list->filter);
  wf_put_spared(out, list->left_out);
}

void wf_changes_terminal(const wf_changes *list, wf_buffer *out) {
  const wf_change *end = list->changes + list->count;
  for (const wf_change *first = list->changes, *next = NULL; first < end; first = next) {
    next = end_of_direction(first, end);
    if (wf_wants_colour()) wf_buffer_text(out, "\033[1m");
    put_heading(out, first, next);
    wf_buffer_text(out, wf_wants_colour() ? "\033[0m\n" : "\n");
    (void)put_entries(out, first, next, SIZE_MAX);
    wf_buffer_text(out, "\n");
  }
  wf_put_passed_over(out, &list->passed_over);
  put_totals(out, list);
  wf_buffer_text(out, "\n");
  if (list->patch) wf_put_patch_coverage(out, list->patch, list->new_coverage);
}

// `room` is for the entries; the rest are counted.
static void put_folded(wf_buffer *out, const char *summary, const wf_change *first, const wf_change *end,
                       size_t room) {
  wf_buffer text = {0};
  size_t left = entries_in(put_entries(&text, first, end, room), end);
  if (left) wf_buffer_printf(&text, "  and %zu more, which --format text lists\n", left);
  wf_buffer_printf(out, "<details><summary>%s</summary>\n\n", summary);
  wf_put_fenced(out, "text", wf_buffer_span(&text));
  wf_buffer_text(out, "</details>\n\n");
  wf_buffer_free(&text);
}

// Regressions are in view, as far as they fit. Each direction may take half of the room that is left.
static void put_section(wf_buffer *out, const wf_change *first, const wf_change *end) {
  wf_buffer heading = {0}, text = {0};
  put_heading(&heading, first, end);
  if (first->direction == WF_REGRESSED) {
    wf_buffer_printf(out, "## %s\n\n", heading.data);
    first = put_entries(&text, first, end, OPEN_MARKDOWN);
    wf_put_fenced(out, "text", wf_buffer_span(&text));
    heading.size = 0;
    wf_buffer_printf(&heading, "%zu more regressions", entries_in(first, end));
  }
  if (first < end)
    put_folded(out, heading.data, first, end,
               out->size < WHOLE_MARKDOWN ? (WHOLE_MARKDOWN - out->size) / 2 + 1 : 1);
  wf_buffer_free(&heading), wf_buffer_free(&text);
}

void wf_changes_markdown(const wf_changes *list, wf_buffer *out) {
  const wf_change *end = list->changes + list->count;
  wf_buffer text = {0};
  wf_buffer_printf(&text, "From %s to %s", list->old, list->new);
  wf_buffer_text(out, "# ");
  wf_put_markdown(out, wf_buffer_span(&text));
  wf_buffer_text(out, "\n\n");
  text.size = 0;
  wf_put_passed_over(&text, &list->passed_over);
  if (text.size) text.data[text.size - 1] = ' ';
  put_totals(&text, list);
  wf_put_markdown(out, wf_buffer_span(&text));
  wf_buffer_text(out, "\n\n");
  text.size = 0;
  if (list->patch) wf_put_patch_coverage(&text, list->patch, list->new_coverage);
  if (list->patch) wf_put_fenced(out, "text", wf_buffer_span(&text));
  for (const wf_change *first = list->changes, *next = NULL; first < end; first = next)
    put_section(out, first, next = end_of_direction(first, end));
  wf_buffer_free(&text);
}

void wf_changes_json(const wf_changes *list, wf_buffer *out) {
  json_t *report = json_object();
  wf_json_set_count(report, "format", WF_JSON_FORMAT);
  wf_json_set_text(report, "old", list->old);
  wf_json_set_text(report, "new", list->new);
  (void)wf_json_set(report, "complete", json_boolean(is_complete(list)));
  wf_json_set_text(report, "depth",
                   list->is_of_recording || !is_complete(list) ? "" : wf_depth_names[list->depth]);
  wf_json_set_names(report, "passed_over", &list->passed_over);
  wf_json_set_count(report, "cases", list->cases);
  wf_json_set_count(report, "spared", list->left_out);
  wf_json_set_count(report, "programs", list->programs);
  wf_json_set_names(report, "gpus", &list->gpus);
  wf_json_set_names(report, "unknown", &list->unknown);
  if (list->patch)
    (void)wf_json_set(report, "patch", wf_patch_coverage_json(list->patch, list->new_coverage));
  json_t *changes = wf_json_set(report, "changes", json_array());
  for (const wf_change *each = list->changes; each < list->changes + list->count; each++) {
    json_t *object = wf_json_set(changes, NULL, json_object());
    const char *const texts[][2] = {
        {"kind", wf_change_name(each->kind)},
        {"direction", wf_direction_name(each->direction)},
        {"impact", each->direction == WF_NEUTRAL ? "" : wf_impact_names[each->impact]},
        {"mnemonic", each->mnemonic},
        {"form", each->form},
        {"pattern", each->pattern},
        {"program", each->program}};
    for (size_t i = 0; i < WF_COUNT(texts); i++) wf_json_set_text(object, texts[i][0], texts[i][1]);
    wf_json_set_count(object, "count", each->count);
    wf_json_set_case(object, &each->example);
    wf_json_set_answer(object, "old", &each->old);
    wf_json_set_answer(object, "new", &each->new);
  }
  wf_json_dump(report, JSON_INDENT(2), out);
}

// The tests hold the new answers. A refusal's wording is not checked, so a changed one gives no test.
void wf_lit_add_changes(wf_lit *tests, const wf_changes *list) {
  for (const wf_change *each = list->changes; each < list->changes + list->count; each++)
    if (!*each->program && !wf_is_kernel_case(&each->example) && each->kind != WF_DIAGNOSTIC_CHANGED &&
        each->kind != WF_CRASH_GAINED && wf_has_opinion(&each->new))
      wf_lit_add(tests, &each->example, &each->new, "");
}
