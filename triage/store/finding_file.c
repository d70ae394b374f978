// DIR/findings/ID: finding.json, and the case as a file that `replay` or `triage` reads.
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/cases/inputs.h"
#include "triage/store/findings.h"
#include "triage/store/json.h"

#define FINDING_FILE "finding.json"
#define REPORT_FILE "report.txt"

static void set_command(json_t *object, const char *key, wf_buffer command) {
  (void)wf_json_set(object, key, wf_json_text(wf_buffer_span(&command)));
  wf_buffer_free(&command);
}

static int compare_shares(const void *a, const void *b) {
  return strcmp(((const wf_share_of_count *)a)->run, ((const wf_share_of_count *)b)->run);
}

void wf_set_setting(json_t *object, const wf_setting *setting) {
  const char *const texts[][2] = {{"subject", setting->subject},         {"subject_name", setting->name},
                                  {"subject_version", setting->version}, {"subject_tool", setting->tool},
                                  {"against", setting->against},         {"like", setting->like},
                                  {"options", setting->options}};
  for (size_t i = 0; i < WF_COUNT(texts); i++)
    wf_json_set_text(object, texts[i][0], texts[i][1] ? texts[i][1] : "");
  (void)wf_json_set(object, "strict", json_boolean(setting->strict));
}

wf_setting wf_get_setting(const json_t *object) {
  return (wf_setting){wf_json_get_text(object, "subject"),
                      wf_json_get_text(object, "subject_name"),
                      wf_json_get_text(object, "subject_version"),
                      wf_json_get_text(object, "subject_tool"),
                      wf_json_get_text(object, "against"),
                      wf_json_get_text(object, "like"),
                      json_is_true(json_object_get(object, "strict")),
                      wf_json_get_text(object, "options")};
}

static bool has_old_id(const wf_finding *finding) {
  return strcmp(finding->id, wf_finding_blank(wf_hash_text(finding->signature, 0)).id) != 0;
}

json_t *wf_finding_json(const char *folder, const wf_finding *finding) {
  json_t *object = json_object();
  wf_json_set_count(object, "format", WF_JSON_FORMAT);
  const char *const texts[][2] = {{"id", finding->id},
                                  {"signature", finding->signature},
                                  {"family", finding->family},
                                  {"departure", finding->departure},
                                  {"kind", wf_verdict_name(finding->kind)},
                                  {"impact", wf_impact_names[finding->impact]},
                                  {"title", finding->title},
                                  {"detail", finding->detail},
                                  {"status", wf_standing_name(finding->standing)},
                                  {"repeats", wf_repeat_name(finding->repeat)},
                                  {"backing", finding->backing},
                                  {"reason", finding->reason},
                                  {"earlier", finding->earlier}};
  for (size_t i = 0; i < WF_COUNT(texts); i++) wf_json_set_text(object, texts[i][0], texts[i][1]);
  (void)wf_json_set(object, "old_id", json_boolean(has_old_id(finding)));
  wf_set_setting(object, &finding->setting);
  wf_json_set_case(object, &finding->example);
  wf_json_set_count(object, "count", wf_finding_count(finding));
  wf_json_set_count(object, "seen", finding->seen);
  set_command(object, "reproduce", wf_reproducer(folder, finding));
  set_command(object, "native", wf_native_command(finding, false));
  wf_json_set_answer(object, "answer", &finding->answer);
  wf_json_set_answer(object, "expected", &finding->expected);
  if (wf_has_opinion(&finding->back)) wf_json_set_answer(object, "round_trip", &finding->back);
  (void)wf_json_set(object, "needs_other_mode", json_boolean(finding->needs_other_mode));
  if (finding->location.count)
    wf_json_set_places(object, "location", finding->location.items, finding->location.count);
  wf_json_set_names(object, "fields", &finding->guilty);
  wf_json_set_names(object, "gpus", &finding->gpus);
  wf_json_set_names(object, "modes", &finding->modes);
  wf_json_set_names(object, "opcodes", &finding->opcodes);
  wf_json_set_names(object, "sites", &finding->sites);
  wf_json_set_names(object, "changed_entries", &finding->changed);
  wf_json_set_names(object, "opcodes_not_asked", &finding->assumed);
  wf_json_set_names(object, "similar", &finding->similar);
  (void)wf_json_set(object, "opcodes_sampled", json_boolean(finding->sampled));
  wf_json_set_names(object, "baseline_entries", &finding->entries);
  json_t *shares = wf_json_set(object, "count_by_run", json_object());
  if (finding->share_count)
    qsort(finding->shares, finding->share_count, sizeof *finding->shares, compare_shares);
  for (size_t i = 0; i < finding->share_count; i++)
    wf_json_set_count(shares, finding->shares[i].run, finding->shares[i].count);
  return object;
}

static void save_parts(const char *folder, const char *path, const wf_finding *finding) {
  wf_buffer text = {0};
  wf_buffer_text(&text, WF_CASE_FILE_HEADER);
  wf_put_rows(&text, finding, wf_is_expectation(finding));
  wf_suit_version(&text, finding->example.verb);
  wf_write_in(path, "case.tsv", wf_buffer_span(&text));
  text.size = 0;
  if (*finding->report && wf_pack_case(&text, &finding->example)) {
    wf_write_in(path, "input", wf_buffer_span(&text));
    wf_write_in(path, REPORT_FILE, wf_span_of(finding->report));
  }
  wf_json_save(wf_finding_json(folder, finding), path, FINDING_FILE);
  wf_buffer_free(&text);
}

void wf_save_finding(const char *folder, const wf_finding *finding, bool only_if_absent) {
  char *path = wf_text("%s/findings/%s", folder, finding->id), *parent = wf_text("%s/findings", folder);
  if (!wf_is_folder(path)) {
    wf_make_folder(parent);
    save_parts(folder, wf_start_draft(folder), finding);
    wf_finish_draft(path);
  } else if (!only_if_absent) {
    save_parts(folder, path, finding);
  }
  free(parent);
  free(path);
}

static const char *read_answer(const json_t *object, const char *key, wf_verb verb, wf_arena *arena,
                               wf_answer *out) {
  const json_t *parts = json_object_get(object, key);
  *out = (wf_answer){.status = WF_STATUS_UNRECORDED};
  if (!parts) return NULL;
  char *row = wf_text("%s\t%s\t%s", wf_json_get_text(parts, "status"), wf_json_get_text(parts, "hex"),
                      wf_json_get_text(parts, "text"));
  const char *why = wf_read_answer(wf_arena_copy(arena, wf_span_of(row)), verb, arena, out);
  free(row);
  return why;
}

static const char *read_example(const json_t *object, wf_finding *out) {
  wf_arena arena = {0};
  char *text = wf_text("%s\t%s\t%s\t%s", wf_json_get_text(object, "verb"), wf_json_get_text(object, "cpu"),
                       wf_json_get_text(object, "features"), wf_json_get_text(object, "input"));
  wf_span row = wf_span_of(text);
  wf_case one;
  wf_answer back;
  wf_judgement judgement = {.verdict = wf_verdict_named(wf_span_of(wf_json_get_text(object, "kind")))};
  const char *why =
      judgement.verdict == WF_VERDICT_COUNT ? "its kind is unknown" : wf_read_case(&row, &arena, &one);
  if (!why) why = read_answer(object, "answer", one.verb, &arena, &judgement.answer);
  if (!why) why = read_answer(object, "expected", one.verb, &arena, &judgement.expected);
  if (!why) why = read_answer(object, "round_trip", one.verb, &arena, &back);
  if (!why) wf_finding_set_example(out, &one, &judgement), out->back = wf_interned_answer(&back);
  wf_arena_free(&arena);
  free(text);
  return why;
}

// A file with no count for each run is taken to be from one run, which its folder's name stands for.
static void read_counts(json_t *object, const char *path, wf_finding *out) {
  const char *run = NULL;
  json_t *shares = json_object_get(object, "count_by_run"), *count = NULL;
  json_object_foreach(shares, run, count) * wf_finding_share(out, wf_intern(wf_span_of(run))) =
      wf_json_get_count(shares, run);
  if (!shares) *wf_finding_share(out, wf_run_named_after(path)) = wf_json_get_count(object, "count");
}

bool wf_load_finding(const char *path, wf_finding *out) {
  json_t *object = wf_json_load(path, FINDING_FILE);
  if (!object) return false;
  *out = wf_finding_blank(0);
  const char *id = wf_json_get_text(object, "id"), *why = read_example(object, out);
  if (!wf_is_id(id)) why = "its id is not 12 hex digits";
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s/" FINDING_FILE ": %s", path, why);
  memcpy(out->id, id, WF_ID_SIZE);
  memcpy(out->family, id, WF_ID_SIZE);
  out->signature = wf_json_get_text(object, "signature");
  out->departure = wf_json_get_text(object, "departure");
  out->setting = wf_get_setting(object);
  out->setting.strict |= wf_needs_strict(out->kind);
  out->title = wf_json_get_text(object, "title");
  out->detail = wf_json_get_text(object, "detail");
  out->needs_other_mode = json_is_true(json_object_get(object, "needs_other_mode"));
  out->backing = wf_json_get_text(object, "backing");
  out->earlier = wf_json_get_text(object, "earlier");
  out->reason = wf_json_get_text(object, "reason");
  for (wf_standing each = WF_FIXED + 1; each--;) // the `spread` of release 0.2 stays new
    if (!strcmp(wf_json_get_text(object, "status"), wf_standing_name(each))) out->standing = each;
  for (wf_repeat each = WF_REPEATS; each <= WF_FLAKY; each++)
    if (!strcmp(wf_json_get_text(object, "repeats"), wf_repeat_name(each))) out->repeat = each;
  out->location = wf_json_get_places(object, "location");
  wf_json_get_names(object, "fields", &out->guilty);
  wf_json_get_names(object, "gpus", &out->gpus);
  wf_json_get_names(object, "modes", &out->modes);
  wf_json_get_names(object, "opcodes", &out->opcodes);
  wf_json_get_names(object, "sites", &out->sites);
  wf_json_get_names(object, "changed_entries", &out->changed);
  wf_json_get_names(object, "opcodes_not_asked", &out->assumed);
  wf_json_get_names(object, "similar", &out->similar);
  wf_json_get_names(object, "baseline_entries", &out->entries);
  (void)wf_names_add(&out->gpus, wf_gpu_name(out->example.machine));
  out->sampled = !json_is_false(json_object_get(object, "opcodes_sampled"));
  read_counts(object, path, out);
  wf_buffer report = {0};
  if (wf_try_read_in(path, REPORT_FILE, &report)) out->report = wf_intern(wf_buffer_span(&report));
  wf_buffer_free(&report);
  out->seen = wf_json_get_count(object, "seen");
  out->impact = wf_impact_named(wf_json_get_text(object, "impact"));
  if (out->impact ==
      WF_IMPACT_COUNT) // release 0.1 gave none, and the core must not read a case that crashes it
    out->impact = *out->report ? WF_MISREADS
                               : wf_impact_of_verdict(out->kind, &out->example, &out->answer, &out->expected);
  json_decref(object);
  return true;
}

const char *wf_run_named_after(const char *path) {
  char *real = realpath(path, NULL);
  wf_finding named = wf_finding_blank(wf_hash_text(real ? real : path, 0));
  free(real);
  return wf_intern(wf_span_of(named.id));
}
