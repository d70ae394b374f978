#include "triage/store/results.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#include "oracles/base/files.h"
#include "triage/store/json.h"

#define SUMMARY_FILE "summary.json"
#define COMPRESSION 1 // of the answers, which are saved again and again
#define SHOWN_NAMES 20
#define MOST_GROWTH 240
#define MOST_MISSING 40 // that are named for one format

static const char *const counter_names[WF_COUNTER_COUNT] = {
    "cases",         "compared",      "filtered",
    "spared",        "by_mnemonic",   "by_length",
    "in_dialect",    "untriaged",     "answered_by_reference",
    "recorded",      "swept",         "byte_inputs",
    "text_inputs",   "kernel_inputs", "real_instructions",
    "left_to_shards"};

static const char *const list_names[WF_NAMES_COUNT] = {"gpus",
                                                       "answered",
                                                       "unknown",
                                                       "gaps",
                                                       "passed_over",
                                                       "fields_met",
                                                       "fields_unknown",
                                                       "field_styles",
                                                       "format_fields_met",
                                                       "format_fields_compared"};

const char *wf_new_run(void) {
  uint64_t number = 0;
  if (getrandom(&number, sizeof number, 0) != sizeof number)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot get a random number: %s", strerror(errno));
  wf_finding named = wf_finding_blank(number);
  return wf_intern(wf_span_of(named.id));
}

wf_tally wf_results_total(const wf_results *results) {
  wf_tally total = {.id = "", .depths = results->run_count ? WF_DEPTH_COUNT : 0};
  for (const wf_tally *run = results->runs; run < results->runs + results->run_count; run++) {
    for (size_t i = 0; i < WF_COUNTER_COUNT; i++) total.counters[i] += run->counters[i];
    for (size_t i = 0; i < WF_VERDICT_COUNT; i++) total.verdicts[i] += run->verdicts[i];
    for (size_t i = 0; i < run->field_count; i++)
      wf_tally_field(&total, run->fields[i].name, run->fields[i].count);
    total.seconds += run->seconds, total.seconds_hung += run->seconds_hung;
    if (!run->is_superseded && run->depths < total.depths) total.depths = run->depths;
    for (size_t i = 0; i < WF_NAMES_COUNT; i++)
      if (i != WF_GAPS || !run->is_superseded) wf_names_add_all(&total.names[i], &run->names[i]);
  }
  return total;
}

void wf_tally_free(wf_tally *tally) {
  for (size_t i = 0; i < WF_NAMES_COUNT; i++) wf_names_free(&tally->names[i]);
  free(tally->fields);
  tally->fields = NULL, tally->field_count = 0;
}

void wf_tally_field(wf_tally *tally, const char *name, size_t count) {
  size_t at = 0;
  while (at < tally->field_count && tally->fields[at].name != name &&
         strcmp(tally->fields[at].name, name) != 0)
    at++;
  if (at == tally->field_count)
    WF_PUSH(tally->fields, tally->field_count, ((wf_field_count_of_run){name, 0}));
  tally->fields[at].count += count;
}

wf_names wf_fields_never_compared(const wf_tally *tally) {
  wf_names names = {0};
  wf_names_add_all(&names, &tally->names[WF_FIELDS_MET]);
  for (size_t i = 0; i < tally->field_count; i++) wf_names_remove(&names, tally->fields[i].name);
  return names;
}

wf_names wf_results_gaps(const wf_results *results) {
  wf_names gaps = {0};
  wf_names_add_all(&gaps, &results->lost);
  wf_names_add_all(&gaps, &results->absent);
  wf_names_add_all(&gaps, &results->doubts);
  for (const wf_tally *run = results->runs; run < results->runs + results->run_count; run++)
    for (size_t i = 0; !run->is_superseded && i < run->names[WF_GAPS].count; i++) {
      char *gap = run->shards
                      ? wf_text("shard %zu/%zu: %s", run->shard, run->shards, run->names[WF_GAPS].items[i])
                      : wf_text("%s", run->names[WF_GAPS].items[i]);
      (void)wf_names_add(&gaps, gap);
      free(gap);
    }
  return gaps;
}

void wf_results_note_growth(wf_results *results, double seconds) {
  if (!results->coverage) return;
  wf_growth now = wf_coverage_now(results->coverage);
  now.seconds = seconds;
  size_t count = results->growth_count;
  if (count > 1 && seconds - results->growth[count - 2].seconds < seconds / MOST_GROWTH) {
    results->growth[count - 1] = now;
    return;
  }
  if (count >= MOST_GROWTH) {
    for (size_t i = 0; 2 * i < count; i++) results->growth[i] = results->growth[2 * i];
    results->growth_count = (count + 1) / 2;
  }
  WF_PUSH(results->growth, results->growth_count, now);
}

// ---- Writing ----

static void set_tally(json_t *object, const wf_tally *tally) {
  for (size_t i = 0; i < WF_COUNTER_COUNT; i++)
    wf_json_set_count(object, counter_names[i], tally->counters[i]);
  (void)wf_json_set(object, "seconds", json_real(tally->seconds));
  (void)wf_json_set(object, "seconds_hung", json_real(tally->seconds_hung));
  wf_json_set_text(object, "depth", tally->depths ? wf_depth_names[tally->depths - 1] : "");
  json_t *verdicts = wf_json_set(object, "verdicts", json_object());
  for (wf_verdict each = 0; each < WF_VERDICT_COUNT; each++)
    wf_json_set_count(verdicts, wf_verdict_name(each), tally->verdicts[each]);
  for (size_t i = 0; i < WF_NAMES_COUNT; i++) wf_json_set_names(object, list_names[i], &tally->names[i]);
  json_t *fields = wf_json_set(object, "fields_compared", json_object());
  for (size_t i = 0; i < tally->field_count; i++)
    wf_json_set_count(fields, tally->fields[i].name, tally->fields[i].count);
  wf_names never = wf_fields_never_compared(tally);
  wf_json_set_names(object, "fields_never_compared", &never);
  wf_names_free(&never);
}

static void set_run(json_t *object, const wf_tally *run) {
  wf_json_set_text(object, "id", run->id);
  wf_json_set_count(object, "shard", run->shard);
  wf_json_set_count(object, "shards", run->shards);
  wf_json_set_text(object, "plan", run->plan ? run->plan : "");
  wf_json_set_text(object, "set", run->set ? run->set : "");
  (void)wf_json_set(object, "superseded", json_boolean(run->is_superseded));
  (void)wf_json_set(object, "valid_only", json_boolean(run->filter.valid_only));
  (void)wf_json_set(object, "canonical", json_boolean(run->filter.canonical));
  wf_json_set_text(object, "only", run->filter.only ? run->filter.only : "");
  wf_json_set_text(object, "skip", run->filter.skip ? run->filter.skip : "");
  set_tally(object, run);
}

static void set_format_coverage(void *gpus, const wf_gpu *gpu, const wf_format_coverage *format) {
  json_t *formats = json_object_get(gpus, gpu->name),
         *object = wf_json_set(formats ? formats : wf_json_set(gpus, gpu->name, json_object()), format->name,
                               json_object());
  wf_json_set_count(object, "pairs", format->pairs);
  wf_json_set_count(object, "all_pairs", format->all_pairs);
  wf_json_set_count(object, "points", format->points);
  wf_json_set_count(object, "all_points", format->all_points);
  wf_json_set_names(object, "missing",
                    &(wf_names){format->missing.items,
                                format->missing.count < MOST_MISSING ? format->missing.count : MOST_MISSING});
  wf_json_set_names(object, "partial", &format->partial);
  wf_json_set_names(object, "rules", &format->rules);
  json_t *fields = wf_json_set(object, "fields", json_object());
  for (const wf_field_coverage *each = format->fields; each < format->fields + format->field_count; each++) {
    json_t *counts = wf_json_set(fields, each->name, json_object());
    wf_json_set_count(counts, "points", each->points);
    wf_json_set_count(counts, "all_points", each->all_points);
  }
}

static int compare_runs(const void *a, const void *b) {
  return strcmp(((const wf_tally *)a)->id, ((const wf_tally *)b)->id);
}

json_t *wf_summary_json(wf_results *results) {
  json_t *summary = json_object();
  const wf_findings *store = &results->findings;
  if (results->run_count) qsort(results->runs, results->run_count, sizeof *results->runs, compare_runs);
  wf_tally total = wf_results_total(results);
  wf_json_set_count(summary, "format", WF_JSON_FORMAT);
  wf_set_setting(summary, &results->setting);
  wf_names_free(&total.names[WF_GAPS]);
  total.names[WF_GAPS] = wf_results_gaps(results);
  (void)wf_json_set(summary, "complete", json_boolean(!total.names[WF_GAPS].count));
  set_tally(summary, &total);
  wf_json_set_names(summary, "lost", &results->lost);
  wf_json_set_names(summary, "absent", &results->absent);
  wf_tally_free(&total);
  wf_json_set_count(summary, "findings", wf_findings_count(store, WF_KNOWN));
  wf_json_set_count(summary, "new_findings", wf_findings_count(store, WF_NEW));
  wf_json_set_count(summary, "similar_findings",
                    wf_findings_count(store, WF_SIMILAR) - wf_findings_count(store, WF_NEW));
  wf_json_set_count(summary, "families", wf_families_count(store, WF_KNOWN));
  wf_json_set_count(summary, "fixed_findings", store->count - wf_findings_count(store, WF_KNOWN));
  json_t *impacts = wf_json_set(summary, "impacts", json_object());
  for (wf_impact impact = WF_IMPACT_COUNT; impact--;) {
    size_t count = 0;
    for (size_t i = 0; i < store->count; i++)
      count += store->findings[i].impact == impact && store->findings[i].standing != WF_FIXED;
    wf_json_set_count(impacts, wf_impact_names[impact], count);
  }
  wf_json_set_names(summary, "stale_entries", &results->stale);
  json_t *runs = wf_json_set(summary, "runs", json_array());
  for (size_t i = 0; i < results->run_count; i++)
    set_run(wf_json_set(runs, NULL, json_object()), &results->runs[i]);
  json_t *growth = wf_json_set(summary, "growth", json_array()),
         *coverage = wf_json_set(summary, "coverage", json_object());
  for (const wf_growth *at = results->growth; at < results->growth + results->growth_count; at++)
    (void)wf_json_set(growth, NULL,
                      json_pack("{sfsIsI}", "seconds", at->seconds, "pairs", (json_int_t)at->pairs, "points",
                                (json_int_t)at->points));
  if (results->coverage) wf_coverage_visit(results->coverage, set_format_coverage, coverage);
  wf_set_source_coverage(summary, &results->source);
  if (results->patch) (void)wf_json_set(summary, "patch", json_incref(results->patch));
  return summary;
}

static void save_buffer(const char *folder, const char *name, wf_buffer content) {
  wf_write_in(folder, name, wf_buffer_span(&content));
  wf_buffer_free(&content);
}

void wf_results_save(wf_results *results, const char *folder, bool has_ended) {
  const wf_findings *store = &results->findings;
  for (size_t i = 0; i < store->count; i++) wf_save_finding(folder, &store->findings[i], false);
  save_buffer(folder, WF_ANSWERS_FILE, wf_answers_file(&results->answers, COMPRESSION));
  if (results->coverage) {
    wf_buffer text = {0};
    wf_coverage_write(results->coverage, &text);
    save_buffer(folder, WF_COVERAGE_FILE, text);
  }
  json_t *summary = wf_summary_json(results),
         *ids = has_ended ? wf_json_set(summary, "finding_ids", json_array()) : NULL;
  for (size_t i = 0; ids && i < store->count; i++) wf_json_set_text(ids, NULL, store->findings[i].id);
  wf_json_save(summary, folder, SUMMARY_FILE);
}

void wf_reopen_summary(const char *folder) {
  json_t *summary = wf_json_load(folder, SUMMARY_FILE);
  if (!summary) return;
  (void)wf_json_set(summary, "complete", json_false());
  for (size_t i = 0; i < 2; i++)
    wf_json_set_text(wf_json_set(summary, i ? "lost" : "gaps", json_array()), NULL, WF_NOT_ENDED);
  wf_json_save(summary, folder, SUMMARY_FILE);
}

// ---- Reading ----

static const char *text_or_null(const json_t *object, const char *key) {
  const char *text = wf_json_get_text(object, key);
  return *text ? text : NULL;
}

// A release without `gaps` wrote `finding_ids` when a run ended, unless it was so early as to have no `runs`.
static void guess_gaps(wf_tally *run, const json_t *summary) {
  size_t unanswered = run->verdicts[WF_VERDICT_UNSUPPORTED];
  if (json_object_get(summary, "runs") && !json_object_get(summary, "finding_ids"))
    (void)wf_names_add(&run->names[WF_GAPS], WF_NOT_ENDED);
  if (run->counters[WF_CASES] == unanswered && !run->names[WF_GPUS].count)
    (void)wf_names_add(&run->names[WF_GAPS], "nothing was checked");
}

static void add_run(wf_results *results, const json_t *summary, const json_t *object, const char *id) {
  wf_tally next = {.id = id,
                   .seconds = json_number_value(json_object_get(object, "seconds")),
                   .seconds_hung = json_number_value(json_object_get(object, "seconds_hung")),
                   .shard = wf_json_get_count(object, "shard"),
                   .shards = wf_json_get_count(object, "shards"),
                   .plan = text_or_null(object, "plan"),
                   .set = text_or_null(object, "set"),
                   .is_superseded = json_is_true(json_object_get(object, "superseded")),
                   .filter = {json_is_true(json_object_get(object, "valid_only")),
                              text_or_null(object, "only"), text_or_null(object, "skip"),
                              json_is_true(json_object_get(object, "canonical"))}};
  const char *name = NULL;
  json_t *fields = json_object_get(object, "fields_compared"), *count = NULL;
  json_object_foreach(fields, name, count)
      wf_tally_field(&next, wf_intern(wf_span_of(name)), wf_json_get_count(fields, name));
  for (wf_depth each = 0; each < WF_DEPTH_COUNT; each++)
    if (text_or_null(object, "depth") && !strcmp(text_or_null(object, "depth"), wf_depth_names[each]))
      next.depths = each + 1;
  for (size_t i = 0; i < WF_COUNTER_COUNT; i++)
    next.counters[i] = wf_json_get_count(object, counter_names[i]);
  for (wf_verdict each = 0; each < WF_VERDICT_COUNT; each++)
    next.verdicts[each] = wf_json_get_count(json_object_get(object, "verdicts"), wf_verdict_name(each));
  for (size_t i = 0; i < WF_NAMES_COUNT; i++) wf_json_get_names(object, list_names[i], &next.names[i]);
  if (!json_object_get(object, list_names[WF_GAPS])) guess_gaps(&next, summary);
  for (wf_tally *run = results->runs; run < results->runs + results->run_count; run++) {
    if (run->id != id) continue;
    bool is_later = next.counters[WF_CASES] > run->counters[WF_CASES] ||
                    (next.counters[WF_CASES] == run->counters[WF_CASES] &&
                     next.names[WF_GAPS].count < run->names[WF_GAPS].count);
    wf_tally_free(is_later ? run : &next);
    if (is_later) *run = next;
    return;
  }
  WF_PUSH(results->runs, results->run_count, next);
}

// Of several runs' growth, that of the one that got furthest is kept.
static void add_growth(wf_results *results, const json_t *series) {
  size_t count = json_array_size(series);
  if (!count || (results->growth_count && results->growth[results->growth_count - 1].points >=
                                              wf_json_get_count(json_array_get(series, count - 1), "points")))
    return;
  results->growth_count = 0;
  for (size_t i = 0; i < count; i++) {
    const json_t *at = json_array_get(series, i);
    WF_PUSH(results->growth, results->growth_count,
            ((wf_growth){json_number_value(json_object_get(at, "seconds")), wf_json_get_count(at, "pairs"),
                         wf_json_get_count(at, "points")}));
  }
}

static void add_summary(wf_results *results, const json_t *summary, const char *folder) {
  const json_t *runs = json_object_get(summary, "runs");
  for (size_t i = 0; i < json_array_size(runs); i++)
    add_run(results, summary, json_array_get(runs, i), wf_json_get_text(json_array_get(runs, i), "id"));
  if (!runs) add_run(results, summary, summary, wf_run_named_after(folder));
  add_growth(results, json_object_get(summary, "growth"));
  wf_source_coverage_join(&results->source, wf_get_source_coverage(summary));
  wf_json_get_names(summary, "stale_entries", &results->stale);
  wf_json_get_names(summary, "lost", &results->lost);
  wf_json_get_names(summary, "absent", &results->absent);
  if (!results->setting.subject) results->setting = wf_get_setting(summary);
}

static void add_coverage(wf_coverage **coverage, const char *folder) {
  wf_buffer text = {0};
  if (!wf_try_read_in(folder, WF_COVERAGE_FILE, &text)) return;
  if (!*coverage) *coverage = wf_coverage_open();
  wf_normalize_text(&text);
  const char *why = wf_coverage_read(*coverage, wf_buffer_span(&text));
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s/" WF_COVERAGE_FILE ": %s", folder, why);
  wf_buffer_free(&text);
}

void wf_answers_load(wf_answers *answers, const char *folder) {
  wf_buffer file = {0};
  char *path = wf_text("%s/" WF_ANSWERS_FILE, folder);
  if (wf_try_read_file(path, &file)) wf_answers_read(answers, wf_buffer_span(&file), path);
  wf_buffer_free(&file);
  free(path);
}

// `wanted` may be NULL. `found` gets the names of the folders that were read.
static bool add_findings(wf_findings *store, const char *folder, const wf_names *wanted, wf_names *found) {
  char *parent = wf_text("%s/findings", folder);
  struct dirent **entries = NULL;
  int count = scandir(parent, &entries, NULL, alphasort);
  if (count < 0 && errno != ENOENT)
    wf_die(WF_EXIT_BAD_INPUT, "cannot read the folder %s: %s", parent, strerror(errno));
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name;
    char *path = wf_text("%s/%s", parent, name);
    wf_finding next;
    if (*name != '.' && (!wanted || wf_names_has(wanted, name)) && wf_is_folder(path) &&
        wf_load_finding(path, &next))
      (void)wf_findings_add(store, next), (void)wf_names_add(found, name);
    free(path);
    free(entries[i]);
  }
  free(entries);
  free(parent);
  return count >= 0;
}

void wf_findings_load(wf_findings *store, const char *folder) {
  wf_names found = {0};
  (void)add_findings(store, folder, NULL, &found);
  wf_names_free(&found);
}

wf_names wf_runs_in(const char *folder) {
  json_t *summary = wf_is_folder(folder) ? wf_json_load(folder, SUMMARY_FILE) : NULL,
         *runs = json_object_get(summary, "runs");
  wf_names ids = {0};
  for (size_t i = 0; i < json_array_size(runs); i++)
    (void)wf_names_add(&ids, wf_json_get_text(json_array_get(runs, i), "id"));
  json_decref(summary);
  return ids;
}

static void note_losses(wf_results *results, const char *folder, const json_t *summary, const wf_names *ids,
                        const wf_names *found) {
  wf_names missing = {0};
  wf_buffer text = {0};
  for (size_t i = 0; i < ids->count; i++)
    if (!wf_names_has(found, ids->items[i])) (void)wf_names_add(&missing, ids->items[i]);
  if (!summary)
    wf_buffer_printf(&text, "%s has no " SUMMARY_FILE ", so its run has not come to its end", folder);
  char *answers = wf_text("%s/" WF_ANSWERS_FILE, folder);
  if (json_object_get(summary, "similar_findings") && !wf_exists(answers)) // a key that came with the file
    wf_buffer_printf(&text, "%s is missing", answers);
  else if (missing.count || found->count < wf_json_get_count(summary, "findings"))
    wf_buffer_printf(&text, "findings are missing from %s%s", folder, missing.count ? ": " : "");
  wf_buffer_names(&text, &missing, SHOWN_NAMES);
  if (text.size) (void)wf_names_add(&results->lost, text.data);
  wf_buffer_free(&text);
  wf_names_free(&missing);
  free(answers);
}

bool wf_results_load(wf_results *results, const char *folder, bool all) {
  if (!wf_is_folder(folder)) return false;
  json_t *summary = wf_json_load(folder, SUMMARY_FILE);
  wf_names ids = {0}, found = {0};
  wf_json_get_names(summary, "finding_ids", &ids);
  bool any = add_findings(&results->findings, folder,
                          !all && json_object_get(summary, "finding_ids") ? &ids : NULL, &found) ||
             summary;
  if (summary) add_summary(results, summary, folder);
  if (any) note_losses(results, folder, summary, &ids, &found);
  add_coverage(&results->coverage, folder);
  wf_answers_load(&results->answers, folder);
  wf_names_free(&ids);
  wf_names_free(&found);
  json_decref(summary);
  return any;
}

void wf_results_free(wf_results *results) {
  wf_findings_free(&results->findings);
  for (size_t i = 0; i < results->run_count; i++) wf_tally_free(&results->runs[i]);
  free(results->runs);
  free(results->growth);
  wf_names_free(&results->stale);
  wf_names_free(&results->doubts);
  wf_answers_free(&results->answers);
  wf_names_free(&results->lost);
  wf_names_free(&results->absent);
  wf_coverage_close(results->coverage);
  wf_source_coverage_free(&results->source);
  json_decref(results->patch);
  *results = (wf_results){0};
}
