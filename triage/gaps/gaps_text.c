// The gaps of a test suite on a screen or two, the worst first.
#include <stdlib.h>

#include "triage/gaps/gaps_report.h"
#include "triage/report/report.h"

#define WIDTH 110
#define SHOWN_ROWS 10
#define SHOWN_NAMES 6

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

// A line of a list: a label, and the names that it applies to.
typedef struct {
  const char *label;
  wf_names names;
  size_t order; // of its first use
} row;

typedef struct {
  row *rows;
  size_t count, entries;
  wf_map numbers; // from 1
} list;

static void add_entry(list *to, const char *label, const char *name) {
  uint64_t *number = wf_map_at(&to->numbers, wf_hash_text(label, 0));
  if (!to->rows || !*number) {
    row next = {wf_intern(wf_span_of(label)), .order = to->count};
    WF_PUSH(to->rows, to->count, next);
    *number = to->count;
  }
  to->entries += wf_names_add(&to->rows[*number - 1].names, name);
}

static int by_size(const void *a, const void *b) {
  const row *first = a, *second = b;
  if (first->names.count != second->names.count) return first->names.count < second->names.count ? 1 : -1;
  return first->order < second->order ? -1 : 1;
}

static void put_row(wf_buffer *out, const row *row, size_t label_width) {
  size_t start = out->size, shown = 0;
  wf_buffer_printf(out, "  %-*s %5zu  ", (int)label_width, row->label, row->names.count);
  for (size_t end = out->size - start + strlen(" and 999 more"); shown < row->names.count; shown++)
    if ((end += strlen(row->names.items[shown]) + 2) > WIDTH && shown) break;
  wf_buffer_names(out, &row->names, shown);
  wf_buffer_text(out, "\n");
}

// Writes the longest rows, and frees the list.
static void put_list(wf_buffer *out, const char *heading, list *list) {
  size_t shown = list->count < SHOWN_ROWS ? list->count : SHOWN_ROWS, width = 0, rest = list->entries;
  if (list->count) {
    qsort(list->rows, list->count, sizeof *list->rows, by_size);
    wf_buffer_printf(out, "\n%s: %zu\n", heading, list->entries);
  }
  for (size_t i = 0; i < shown; i++)
    if (strlen(list->rows[i].label) > width) width = strlen(list->rows[i].label);
  for (size_t i = 0; i < shown; rest -= list->rows[i++].names.count) put_row(out, &list->rows[i], width);
  if (rest) wf_buffer_printf(out, "  and %zu more\n", rest);
  for (size_t i = 0; i < list->count; i++) wf_names_free(&list->rows[i].names);
  free(list->rows);
  wf_map_free(&list->numbers);
}

static void note_tested_opcodes(wf_map *to, const wf_tested_isa *isa) {
  for (const wf_tested_form *form = isa->forms; form < isa->forms + isa->form_count; form++)
    if (form->verbs) (void)wf_map_add(to, (uintptr_t)form->mnemonic);
}

// Suites test what GPUs share on only one of them, so with several it is the opcodes that none has which
// matter. Each is listed under the oldest GPU.
static void put_opcodes(wf_buffer *out, const wf_suite *suite) {
  wf_map settled = {0};
  list opcodes = {0};
  for (size_t i = 0; i < suite->isa_count; i++) note_tested_opcodes(&settled, &suite->isas[i]);
  for (const wf_tested_isa *isa = suite->isas; isa < suite->isas + suite->isa_count; isa++)
    for (const wf_tested_form *form = isa->forms; form < isa->forms + isa->form_count; form++)
      if (form->is_testable && wf_map_add(&settled, (uintptr_t)form->mnemonic))
        add_entry(&opcodes, suite->isa_count > 1 ? isa->gpu->name : form->format, form->mnemonic);
  put_list(out, suite->isa_count > 1 ? "Opcodes with no test on any of these GPUs" : "Opcodes with no test",
           &opcodes);
  wf_map_free(&settled);
}

static void add_field(list *to, const wf_tested_form *form, const wf_tested_field *field) {
  wf_names classes = wf_class_names(field->untested);
  wf_buffer label = {0};
  wf_buffer_printf(&label, "%s: ", field->name);
  wf_buffer_names(&label, &classes, SHOWN_NAMES / 2);
  char *name = wf_text("%s/%s", form->mnemonic, form->form);
  add_entry(to, label.data, name);
  free(name);
  wf_buffer_free(&label);
  wf_names_free(&classes);
}

static void put_forms_and_fields(wf_buffer *out, const wf_tested_isa *isa) {
  wf_map tested = {0};
  list forms = {0}, fixed_fields = {0}, fields = {0};
  note_tested_opcodes(&tested, isa);
  for (const wf_tested_form *form = isa->forms; form < isa->forms + isa->form_count; form++) {
    if (form->is_testable && !form->verbs && wf_map_get(&tested, (uintptr_t)form->mnemonic))
      add_entry(&forms, form->form, form->mnemonic);
    for (size_t i = 0; form->verbs && i < form->field_count; i++)
      if (form->fields[i].untested)
        add_field(wf_is_only_zero(form->fields[i].tested) ? &fixed_fields : &fields, form, &form->fields[i]);
  }
  put_list(out, "Forms with no test, of opcodes that have one", &forms);
  put_list(out, "Fields that are 0 in every test of a form", &fixed_fields);
  put_list(out, "Other fields with classes of value that no test has", &fields);
  wf_map_free(&tested);
}

// Lines that repeat others in the same order.
typedef struct {
  const wf_duplicate *first;
  size_t count;
} block;

// A repeat within one file is more surely a mistake.
static int by_weight(const void *a, const void *b) {
  const block *x = a, *y = b;
  int order = (y->first->file == y->first->first_file) - (x->first->file == x->first->first_file);
  if (order) return order;
  return x->count != y->count ? (x->count < y->count ? 1 : -1) : x->first < y->first ? -1 : 1;
}

static void put_lines(wf_buffer *out, const char *file, size_t first, size_t last) {
  wf_buffer_tamed(out, wf_span_of(file));
  wf_buffer_printf(out, "%s%zu", *file ? ":" : first == last ? "line " : "lines ", first);
  if (last != first) wf_buffer_printf(out, "-%zu", last);
}

static void put_duplicates(wf_buffer *out, const wf_repeats *repeats) {
  block *blocks = NULL;
  size_t count = 0, rest = repeats->count;
  for (const wf_duplicate *each = repeats->duplicates; each < repeats->duplicates + repeats->count; each++) {
    if (!count || !each->extends_block) WF_PUSH(blocks, count, ((block){each, 0}));
    blocks[count - 1].count++;
  }
  if (!count) return;
  qsort(blocks, count, sizeof *blocks, by_weight);
  wf_buffer_printf(out, "\nTests that repeat an earlier one: %zu\n", repeats->count);
  for (size_t i = 0; i < count && i < SHOWN_ROWS; rest -= blocks[i++].count) {
    const wf_duplicate *first = blocks[i].first, *last = first + blocks[i].count - 1;
    wf_buffer_printf(out, "  %5zu  ", blocks[i].count);
    put_lines(out, first->file, first->line, last->line);
    wf_buffer_text(out, " repeats ");
    put_lines(out, first->first_file == first->file ? "" : first->first_file, first->first_line,
              last->first_line);
    wf_buffer_text(out, "\n");
  }
  if (rest) wf_buffer_printf(out, "  and %zu more\n", rest);
  free(blocks);
}

static void put_share(wf_buffer *out, wf_tested_share share) {
  char *text = wf_text("%zu/%zu", share.tested, share.all);
  wf_buffer_printf(out, " %14s", text);
  free(text);
}

// Returns whether there is any gap.
static bool put_totals(wf_buffer *out, const wf_suite *suite) {
  bool has_gaps = false;
  wf_buffer_printf(out, "%-15s %8s %14s %14s %14s %14s\n", "Tested on", "cases", "opcodes", "forms", "fields",
                   "classes");
  for (const wf_tested_isa *isa = suite->isas; isa < suite->isas + suite->isa_count; isa++) {
    wf_test_totals totals = wf_totals_of(isa);
    has_gaps |= totals.forms.tested < totals.forms.all || totals.classes.tested < totals.classes.all;
    wf_buffer_printf(out, "%-15s %8zu", isa->gpu->name, isa->cases);
    put_share(out, totals.opcodes), put_share(out, totals.forms);
    put_share(out, totals.fields), put_share(out, totals.classes);
    wf_names others = {0};
    wf_names_add_all(&others, &isa->gpus);
    wf_names_remove(&others, isa->gpu->name);
    wf_buffer_text(out, others.count ? "  with " : "");
    wf_buffer_names(out, &others, 2);
    wf_buffer_text(out, "\n");
    wf_names_free(&others);
    if (suite->isa_count == 1 && totals.only_assembled + totals.only_disassembled)
      wf_buffer_printf(out, "Forms tested in one direction only: %zu assembled, %zu disassembled\n",
                       totals.only_assembled, totals.only_disassembled);
  }
  return has_gaps;
}

static void put_cases(wf_buffer *out, size_t count, const char *reason, const wf_names *names) {
  if (!count) return;
  wf_buffer_printf(out, "Not counted: %zu case%s %s", count, plural(count), reason);
  if (names) wf_buffer_names(out, names, SHOWN_NAMES);
  wf_buffer_text(out, "\n");
}

static void put_siblings(wf_buffer *out, const wf_suite *suite, const wf_tested_isa *isa) {
  wf_names siblings = {0};
  for (size_t i = 0; i < wf_gpu_count(); i++)
    if (wf_gpu_at(i) != isa->gpu && !strcmp(wf_gpu_at(i)->isa, isa->gpu->isa) &&
        wf_names_has(&suite->other_gpus, wf_gpu_at(i)->name))
      (void)wf_names_add(&siblings, wf_gpu_at(i)->name);
  if (!siblings.count) return;
  wf_buffer_printf(out,
                   "To count the tests of GPUs with the instructions of %s, add to --cpu: ", isa->gpu->name);
  wf_buffer_names(out, &siblings, SHOWN_NAMES);
  wf_buffer_text(out, "\n");
  wf_names_free(&siblings);
}

void wf_put_uncounted(const wf_suite *suite, wf_buffer *out) {
  const size_t *counts = suite->uncounted;
  wf_names untestable = {0};
  put_cases(out, counts[WF_UNCOUNTED_OTHER_TARGET], "for other GPUs or modes: ", &suite->other_gpus);
  for (const wf_tested_isa *isa = suite->isas; isa < suite->isas + suite->isa_count; isa++) {
    put_siblings(out, suite, isa);
    wf_names_add_all(&untestable, &isa->untestable);
  }
  put_cases(out, counts[WF_UNCOUNTED_UNKNOWN_TARGET],
            "for unknown or R600 targets: ", &suite->unknown_targets);
  put_cases(out, counts[WF_UNCOUNTED_ERROR_TEST], "where only errors are checked", NULL);
  put_cases(out, counts[WF_UNCOUNTED_INVALID], "with no valid instruction", NULL);
  if (untestable.count) {
    wf_buffer_printf(out,
                     "Not counted: %zu form%s that LLVM does not take in both directions: ", untestable.count,
                     plural(untestable.count));
    wf_buffer_names(out, &untestable, SHOWN_NAMES / 2);
    wf_buffer_text(out, "\n");
  }
  wf_names_free(&untestable);
  wf_put_passed_over(out, &suite->passed_over);
}

void wf_gaps_text(const wf_suite *suite, wf_buffer *out) {
  bool has_gaps = put_totals(out, suite);
  put_opcodes(out, suite);
  if (suite->isa_count == 1) put_forms_and_fields(out, suite->isas);
  put_duplicates(out, &suite->repeats);
  wf_buffer_text(out, "\n");
  wf_put_uncounted(suite, out);
  if (!has_gaps)
    wf_buffer_text(out, "No gaps.\n");
  else
    wf_buffer_printf(out, "%s--format json lists every gap, and --format lit -o DIR writes tests for them.\n",
                     suite->isa_count > 1 ? "--cpu with one GPU shows its forms and fields.\n" : "");
}
