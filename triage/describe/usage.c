#include "triage/describe/usage.h"

#include <math.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/judge/field_names.h"

#define MILLION 1e6
#define UNSEEN 0.5      // what the table lacks counts as this many in a million
#define OTHER_CODE 1000 // has other values, so each field counts as having this many more, evenly spread

// Counts by the hash of a kind of row and its two names. An empty name stands for all.
static wf_map table;

static struct value_row {
  const char *field;
  uint64_t value, count;
} * values;
static size_t value_count;

static uint64_t key_of(const char *kind, wf_span first, wf_span second) {
  return wf_hash(second, wf_hash(first, wf_hash_text(kind, 0)));
}

static void load_table(void) {
  char *path = wf_data_path("usage.tsv");
  wf_buffer file = wf_read_file(path);
  for (wf_span rest = wf_buffer_span(&file); rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    if (wf_span_starts(line, "#")) continue;
    const char *kind = wf_intern(wf_span_cut(&line, '\t'));
    const wf_span first = wf_span_cut(&line, '\t'), second = wf_span_cut(&line, '\t');
    uint64_t count = line.size ? strtoull(line.data, NULL, 10) : 0;
    if (!strcmp(kind, "value"))
      WF_PUSH(values, value_count,
              ((struct value_row){wf_intern(first), strtoull(second.data, NULL, 0), count}));
    *wf_map_at(&table, key_of(kind, first, second)) += count;
    *wf_map_at(&table, key_of(kind, first, (wf_span){0})) += count;
    *wf_map_at(&table, key_of(kind, (wf_span){0}, second)) += count;
  }
  wf_buffer_free(&file);
  free(path);
}

static double count_of(const char *kind, const char *first, const char *second) {
  return (double)wf_map_get(&table, key_of(kind, wf_span_of(first), wf_span_of(second)));
}

// A site that the table lacks is as common as its opcode and its form together suggest, but no commoner than
// UNSEEN, or the table would have it.
static double usage_of_site(const char *site) {
  const char *opcode = wf_site_opcode(site), *form = wf_site_form_of(site);
  double own = form ? count_of("site", opcode, form) : 0;
  if (own > 0) return own;
  double share_of_form = ((form ? count_of("site", "", form) : 0) + UNSEEN) / MILLION;
  return fmin((count_of("site", opcode, "") + UNSEEN) * share_of_form, UNSEEN);
}

static double even_share(const wf_field *field, const wf_condition *condition) {
  double count = 0, all = (double)field->mask + 1;
  if (!condition || condition->test < WF_IN_RANGES) return 0.5;
  if (condition->test >= WF_WITH_BITS) count = ldexp(all, -__builtin_popcountll(condition->mask));
  for (size_t i = 0; i < condition->count; i++)
    count += (double)(condition->ranges[i].last - condition->ranges[i].first) + 1;
  count = count < all ? count : all;
  return (condition->test == WF_IN_RANGES || condition->test == WF_WITH_BITS ? count : all - count) / all;
}

// Of the instructions that have the field, the share in which it meets the condition. With none, it must not
// have its default. An operand goes by the kind that it has in the example.
static double share_of(const wf_unit *example, const char *name, const wf_condition *condition) {
  wf_named_field named = wf_field_named(example, wf_span_of(name));
  wf_operand operand;
  if (named.index == SIZE_MAX) return 1;
  const char *field = named.field.name;
  if (wf_operand_get(example, named.index, &operand))
    return (count_of("operand", field, operand.kind) + UNSEEN) / (count_of("operand", field, "") + 1);
  double count = 0;
  for (const struct value_row *row = values; row < values + value_count; row++)
    if (!strcmp(row->field, field) &&
        (condition ? wf_condition_holds(condition, row->value) : row->value != named.field.initial))
      count += (double)row->count;
  double all = count_of("value", field, "");
  double share = (count + OTHER_CODE * even_share(&named.field, condition)) / (all + OTHER_CODE);
  return strcmp(field, "literal") ? share : share * all / MILLION;
}

double wf_usage_of(const wf_finding *finding, const wf_signature *signature) {
  const wf_symptom *symptom = &signature->symptom;
  double usage = 0;
  wf_unit unit;
  if (!table.count) load_table();
  for (size_t i = 0; i < finding->sites.count; i++) usage += usage_of_site(finding->sites.items[i]);
  if (*finding->report || wf_case_unit(&finding->example, &unit) > WF_ILLEGAL) return usage;
  for (const wf_condition *each = signature->conditions; each < signature->conditions + signature->count;
       each++)
    usage *= share_of(&unit, each->name, each);
  if (symptom->wrong >= WF_MADE_LITERAL && !wf_condition_on(signature, symptom->field))
    usage *= share_of(&unit, symptom->field, NULL);
  return usage;
}
