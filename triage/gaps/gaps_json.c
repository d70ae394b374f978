// The gaps of a test suite as JSON. docs/test-coverage.md describes it.
#include <stdlib.h>

#include "triage/gaps/gaps_report.h"
#include "triage/store/json.h"

// The lists can have a million entries, so they are written one by one, each on a line.
static void put_entry(wf_buffer *out, json_t *entry) {
  wf_buffer_text(out, out->data[out->size - 1] == '[' ? "\n    " : ",\n    ");
  wf_json_dump(entry, 0, out);
  out->size -= out->data[out->size - 1] == '\n';
}

static json_t *entry_for(const wf_tested_isa *isa, const wf_tested_form *form) {
  json_t *entry = json_object();
  wf_json_set_text(entry, "cpu", isa->gpu->name);
  wf_json_set_text(entry, "mnemonic", form->mnemonic);
  wf_json_set_text(entry, "format", form->format);
  wf_json_set_text(entry, "form", form->form);
  return entry;
}

// Without a field, the whole form is untested.
static void put_gap(wf_buffer *out, const wf_tested_isa *isa, const wf_tested_form *form,
                    const wf_tested_field *field) {
  json_t *entry = entry_for(isa, form);
  wf_names classes = wf_class_names(field ? field->untested : 0);
  (void)wf_json_set(entry, "field", field ? wf_json_text(wf_span_of(field->name)) : json_null());
  wf_json_set_names(entry, "classes", &classes);
  wf_names_free(&classes);
  put_entry(out, entry);
}

static void put_untested(wf_buffer *out, const wf_tested_isa *isa) {
  for (const wf_tested_form *form = isa->forms; form < isa->forms + isa->form_count; form++) {
    if (form->is_testable && !form->verbs) put_gap(out, isa, form, NULL);
    for (size_t i = 0; form->verbs && i < form->field_count; i++)
      if (form->fields[i].untested) put_gap(out, isa, form, &form->fields[i]);
  }
}

static void put_one_way(wf_buffer *out, const wf_tested_isa *isa) {
  for (const wf_tested_form *form = isa->forms; form < isa->forms + isa->form_count; form++) {
    wf_verb verb = wf_is_tested_only_by(form, WF_DIS) ? WF_DIS : WF_ASM;
    if (!wf_is_tested_only_by(form, verb)) continue;
    json_t *entry = entry_for(isa, form);
    wf_json_set_text(entry, "verb", wf_verb_name(verb));
    put_entry(out, entry);
  }
}

static void put_duplicate(wf_buffer *out, const wf_duplicate *duplicate) {
  json_t *entry = json_object();
  char *first = wf_text("%s:%zu", duplicate->first_file, duplicate->first_line);
  wf_json_set_text(entry, "file", duplicate->file);
  wf_json_set_count(entry, "line", duplicate->line);
  wf_json_set_text(entry, "first", first);
  free(first);
  put_entry(out, entry);
}

static void set_share(json_t *object, const char *key, wf_tested_share share) {
  json_t *pair = wf_json_set(object, key, json_object());
  wf_json_set_count(pair, "tested", share.tested);
  wf_json_set_count(pair, "all", share.all);
}

static json_t *totals_json(const wf_tested_isa *isa) {
  json_t *object = json_object();
  wf_test_totals totals = wf_totals_of(isa);
  wf_json_set_text(object, "cpu", isa->gpu->name);
  wf_json_set_names(object, "gpus", &isa->gpus);
  wf_json_set_count(object, "cases", isa->cases);
  set_share(object, "opcodes", totals.opcodes);
  set_share(object, "forms", totals.forms);
  set_share(object, "fields", totals.fields);
  set_share(object, "classes", totals.classes);
  wf_json_set_names(object, "untestable", &isa->untestable);
  return object;
}

static json_t *summary_json(const wf_suite *suite) {
  static const char *const reasons[WF_UNCOUNTED_COUNT] = {"other_target", "unknown_target", "error_test",
                                                          "invalid"};
  json_t *summary = json_object();
  wf_json_set_count(summary, "format", WF_JSON_FORMAT);
  wf_json_set_count(summary, "files", suite->files);
  wf_json_set_names(summary, "passed_over", &suite->passed_over);
  wf_json_set_names(summary, "other_gpus", &suite->other_gpus);
  wf_json_set_names(summary, "unknown_targets", &suite->unknown_targets);
  json_t *uncounted = wf_json_set(summary, "uncounted", json_object());
  for (size_t i = 0; i < WF_UNCOUNTED_COUNT; i++)
    wf_json_set_count(uncounted, reasons[i], suite->uncounted[i]);
  json_t *totals = wf_json_set(summary, "totals", json_array());
  for (size_t i = 0; i < suite->isa_count; i++) (void)wf_json_set(totals, NULL, totals_json(&suite->isas[i]));
  return summary;
}

void wf_gaps_json(const wf_suite *suite, wf_buffer *out) {
  wf_json_dump(summary_json(suite), JSON_INDENT(2), out);
  out->size = (size_t)(strrchr(out->data, ']') + 1 - out->data); // the object stays open after `totals`
  wf_buffer_text(out, ",\n  \"untested\": [");
  for (size_t i = 0; i < suite->isa_count; i++) put_untested(out, &suite->isas[i]);
  wf_buffer_text(out, "\n  ],\n  \"one_direction\": [");
  for (size_t i = 0; i < suite->isa_count; i++) put_one_way(out, &suite->isas[i]);
  wf_buffer_text(out, "\n  ],\n  \"duplicates\": [");
  for (size_t i = 0; i < suite->repeats.count; i++) put_duplicate(out, &suite->repeats.duplicates[i]);
  wf_buffer_text(out, "\n  ]\n}\n");
}
