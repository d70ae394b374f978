// count_usage PATH...: prints the rows of triage/describe/usage.tsv for the code in these files and folders.
// Each path has the same weight, however much code it has.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/code/import.h"
#include "triage/shrink/properties.h"

#define RAREST_VALUE 10 // in a million; there are very many rarer offsets and literals

static wf_names rows;
static wf_map counts; // of the path in hand, by the row's name
static size_t instructions;

static void count(const char *kind, const char *first, const char *second) {
  char name[2 * WF_LONGEST_SITE_NAME];
  (void)snprintf(name, sizeof name, "%s\t%s\t%s", kind, first, second);
  if (wf_map_add(&counts, wf_hash_text(name, 0))) (void)wf_names_add(&rows, name);
}

static void take(void *context, const wf_case *one, const wf_answer *expected) {
  wf_unit unit;
  wf_field field;
  (void)context, (void)expected;
  if (wf_case_unit(one, &unit) != WF_VALID || !strcmp(wf_mnemonic(&unit), "s_code_end"))
    return; // that is padding
  instructions++;
  count("site", wf_mnemonic(&unit), wf_site_form(&unit));
  for (size_t i = 0; i < wf_field_count(&unit); i++) {
    char value[24];
    wf_operand operand;
    wf_field_peek(&unit, i, &field);
    (void)snprintf(value, sizeof value, "%#" PRIx64, field.value);
    if (wf_operand_get(&unit, i, &operand))
      count("operand", field.name, operand.kind);
    else
      count("value", field.name, value);
  }
}

static void read_file(void *context, const char *path) {
  wf_buffer file = wf_read_file(path);
  (void)context;
  const char *why = wf_import(&(wf_importer){.sink = {take, NULL}}, wf_buffer_span(&file));
  if (why) (void)fprintf(stderr, "%s: %s\n", path, why);
  wf_buffer_free(&file);
}

int main(int count_of_words, char **words) {
  wf_map billionths = {0};
  for (int at = 1; at < count_of_words; at++, instructions = 0) {
    wf_each_file(words[at], read_file, NULL);
    for (size_t i = 0; i < rows.count && instructions; i++) {
      uint64_t key = wf_hash_text(rows.items[i], 0);
      *wf_map_at(&billionths, key) +=
          wf_map_get(&counts, key) * 1000000000 / instructions / (size_t)(count_of_words - 1);
    }
    wf_map_free(&counts);
  }
  for (size_t i = 0; i < rows.count; i++) {
    unsigned long millionths = wf_map_get(&billionths, wf_hash_text(rows.items[i], 0)) / 1000;
    if (millionths >= (wf_span_starts(wf_span_of(rows.items[i]), "value") ? RAREST_VALUE : 1))
      printf("%s\t%lu\n", rows.items[i], millionths);
  }
  return fflush(stdout) != 0;
}
