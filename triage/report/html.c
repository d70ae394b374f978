// The JSON report, and report.html, which is a page that shows it.
#include <stdlib.h>

#include "oracles/base/files.h"
#include "triage/describe/family.h"
#include "triage/report/report.h"
#include "triage/shrink/properties.h"
#include "triage/store/json.h"

#define SLOT "{\"data\": \"goes here\"}" // in the template

static void own_bits(const char **owners, size_t count, const uint8_t *mask, const char *name) {
  for (size_t bit = 0; bit < count; bit++)
    if (mask[bit / 8] >> bit % 8 & 1) owners[bit] = name;
}

// The instruction's bytes, and runs of its bits from the lowest up as [name, width].
static json_t *layout_of(const wf_finding *finding) {
  wf_unit unit, plain;
  const wf_case made = {WF_DIS, finding->example.machine,
                        finding->answer.bytes}; // of a statement that the core refuses
  if (*finding->report || wf_is_kernel_case(&finding->example) ||
      (wf_state_of(&finding->example, &unit).defect == WF_DEFECT_FORMAT &&
       wf_state_of(&made, &unit).defect == WF_DEFECT_FORMAT))
    return json_null();
  uint8_t mask[WF_MAX_BYTES], bytes[WF_MAX_BYTES];
  size_t size = wf_encode(&unit, bytes), count = 8 * size;
  if (finding->example.verb == WF_DIS) {
    size = wf_span_first(finding->example.input, size).size;
    memcpy(bytes, finding->example.input.data, size);
  }
  const char **owners = wf_allocate(count, sizeof *owners);
  if (wf_example_like(&unit, &plain)) {
    for (size_t i = wf_encode(&plain, mask); i < unit.size; i++) mask[i] = 0;
    for (size_t i = 0; i < unit.size; i++) mask[i] = i < size ? mask[i] ^ bytes[i] : 0;
    own_bits(owners, count, mask, "other");
  }
  wf_opcode_bits(&unit, mask);
  own_bits(owners, count, mask, "op");
  for (size_t i = 0; i < wf_field_count(&unit); i++) {
    wf_field field;
    wf_field_get(&unit, i, &field);
    own_bits(owners, count, field.bits, field.name);
  }
  json_t *layout = json_object(), *runs = wf_json_set(layout, "runs", json_array());
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && owners[end] == owners[first] && end / 32 == first / 32) end++;
    (void)wf_json_set(runs, NULL, json_pack("[si]", owners[first] ? owners[first] : "", (int)(end - first)));
  }
  wf_buffer hex = {0};
  wf_buffer_hex(&hex, (wf_span){(char *)bytes, size});
  wf_json_set_text(layout, "hex", hex.data);
  wf_json_set_text(layout, "format", wf_format(&unit));
  wf_json_set_text(layout, "form", wf_form(&unit));
  wf_buffer_free(&hex);
  free(owners);
  return layout;
}

static json_t *whole_report(wf_results *results, const char *folder) {
  json_t *report = json_object();
  wf_json_set_count(report, "format", WF_JSON_FORMAT);
  (void)wf_json_set(report, "summary", wf_summary_json(results));
  json_t *list = wf_json_set(report, "findings", json_array());
  const wf_finding **ranked = wf_findings_by_rank(&results->findings);
  for (size_t i = 0; i < results->findings.count; i++) {
    const wf_finding *finding = ranked[i];
    json_t *object = wf_json_set(list, NULL, wf_finding_json(folder, finding));
    (void)wf_json_set(object, "layout", layout_of(finding));
    wf_json_set_text(object, "report", finding->report);
    (void)wf_json_set(object, "valid_input", json_boolean(wf_is_on_valid_input(finding)));
    (void)wf_json_set(object, "contradicts_itself", json_boolean(wf_has_round_trip(finding)));
    (void)wf_json_set(object, "usage", json_real(finding->usage));
    wf_json_set_count(object, "place", (size_t)(finding - results->findings.findings));
    if (wf_is_kernel_case(&finding->example)) {
      wf_sides sides = wf_sides_of_kernel(finding);
      json_t *breach = wf_json_set(object, "breach", json_object());
      wf_json_set_text(breach, "place", sides.place), wf_json_set_text(breach, "given", sides.given),
          wf_json_set_text(breach, "right", sides.right);
    }
    wf_buffer meaning = {0};
    wf_put_meaning(&meaning, finding);
    (void)wf_json_set(object, "meaning", wf_json_text(wf_buffer_span(&meaning)));
    wf_buffer_free(&meaning);
  }
  free(ranked);
  (void)wf_json_set(report, "fixes", wf_fixes_json(results));
  return report;
}

void wf_report_json(wf_results *results, const char *folder, wf_buffer *out) {
  wf_json_dump(whole_report(results, folder), JSON_INDENT(2), out);
}

// In JSON a `<` can only be in a string, where its escape means the same and cannot end the script.
void wf_report_html(wf_results *results, const char *folder, wf_buffer *out) {
  char *path = wf_data_path(WF_REPORT_FILE);
  wf_buffer page = wf_read_file(path), data = {0};
  const char *slot = wf_span_find(wf_buffer_span(&page), SLOT);
  if (!slot) wf_die(WF_EXIT_CANNOT_RUN, "%s is damaged", path);
  wf_json_dump(whole_report(results, folder), JSON_COMPACT | JSON_ENSURE_ASCII, &data);
  wf_buffer_add(out, (wf_span){page.data, (size_t)(slot - page.data)});
  for (wf_span rest = wf_buffer_span(&data); rest.size;) {
    wf_buffer_add(out, wf_span_cut(&rest, '<'));
    if (rest.size) wf_buffer_text(out, "\\u003c");
  }
  wf_buffer_text(out, slot + strlen(SLOT));
  wf_buffer_free(&data);
  wf_buffer_free(&page);
  free(path);
}

void wf_publish(wf_results *results, const char *folder, bool has_ended) {
  wf_buffer page = {0};
  wf_sort_into_families(&results->findings);
  wf_results_save(results, folder, has_ended);
  wf_report_html(results, folder, &page);
  wf_write_in(folder, WF_REPORT_FILE, wf_buffer_span(&page));
  wf_buffer_free(&page);
}
