// Findings for the wrong answers that the budget has not reached.
#include <stdlib.h>

#include "triage/describe/describer.h"
#include "triage/describe/draft.h"
#include "triage/describe/kernels.h"

typedef struct {
  const wf_answer_row *row; // the example
  size_t difference, count;
  wf_names sites;
  const char *finding;
} bucket;

typedef struct {
  bucket *items;
  size_t count;
  wf_map numbers; // from 1
} buckets;

// The example of a bucket is the shortest among those of its cases that are worst.
static bool is_better_example(const wf_answer_row *row, size_t difference, const bucket *than) {
  wf_standing standing = row->labels[difference].standing,
              other = than->row->labels[than->difference].standing;
  wf_impact impact = row->judgement.differences.items[difference].impact,
            other_impact = than->row->judgement.differences.items[than->difference].impact;
  if (standing != other) return standing < other;
  if (impact != other_impact) return impact > other_impact;
  if (row->one.input.size != than->row->one.input.size)
    return row->one.input.size < than->row->one.input.size;
  return memcmp(row->one.input.data, than->row->one.input.data, row->one.input.size) < 0;
}

static void add_to_bucket(buckets *all, const wf_answer_row *row, size_t difference,
                          const wf_properties *own) {
  char room[WF_LONGEST_SITE_NAME];
  uint64_t *number = wf_map_at(&all->numbers, row->labels[difference].bucket);
  if (!*number) {
    WF_PUSH(all->items, all->count, ((bucket){row, .difference = difference}));
    *number = all->count;
  }
  bucket *to = &all->items[*number - 1];
  if (is_better_example(row, difference, to)) to->row = row, to->difference = difference;
  to->count++;
  (void)wf_names_add(&to->sites, wf_site_name(own, room));
}

// Its signature has the bucket's parts and no others, such as `dis meaning; src0 is misread in many ways;
// valid; in any`.
static const char *keep_bucket(wf_results *results, bucket *bucket) {
  wf_arena arena = {0};
  wf_judgement judgement = wf_judgement_of_row(bucket->row, &arena);
  const wf_difference *difference = &judgement.differences.items[bucket->difference];
  wf_setting setting = results->setting;
  setting.against = bucket->row->against;
  wf_trial example = {wf_properties_of_row(bucket->row, &arena), &judgement};
  bool has_state = !wf_is_lost(bucket->row) && difference->kind != WF_VERDICT_RENAMED;
  wf_reach reach = {{example.properties.one.verb, wf_symptom_of(difference),
                     has_state ? example.properties.state : "", .scope = WF_ANY_SCOPE},
                    .sites = bucket->sites};
  reach.signature.symptom.varies = !wf_is_lost(bucket->row) && !wf_has_stack(difference);
  bool is_kernel = wf_is_kernel_case(&bucket->row->one);
  wf_finding next =
      is_kernel ? wf_draft_kernel_finding(setting, &example, difference)
                : wf_draft_finding(setting, &example, &reach, &(wf_answer){.status = WF_STATUS_UNRECORDED});
  char *detail = wf_text(
      "%s%s%s", next.detail,
      has_state && !is_kernel && example.properties.has_odd_bits ? " The case has unused bits set." : "",
      bucket->count > 1 && has_state && !is_kernel
          ? " It stands for others of its kind, which were not shrunk."
          : "");
  next.detail = wf_intern(wf_span_trim(wf_span_of(detail)));
  next.standing = bucket->row->labels[bucket->difference].standing;
  next.sampled = true;
  free(detail);
  wf_reach_free(&reach);
  wf_arena_free(&arena);
  return wf_intern(wf_span_of(wf_findings_add(&results->findings, next)->id));
}

static bool lacks_finding(const wf_answer_row *row) {
  for (size_t i = 0; !row->is_trial && i < row->judgement.differences.count; i++)
    if (!*row->labels[i].finding) return true;
  return false;
}

size_t wf_describe_leftovers(wf_results *results) {
  wf_answer_row *const first = results->answers.wrong.items;
  wf_answer_row *const end = first + results->answers.wrong.count;
  wf_known known = {.findings = &results->findings};
  buckets all = {0};
  size_t left = 0;
  for (size_t i = 0; i < results->findings.count; i++)
    if (results->findings.findings[i].standing != WF_FIXED)
      wf_known_add(&known, &results->findings.findings[i]);
  for (wf_answer_row *row = first; row < end; row++) {
    if (!lacks_finding(row)) continue;
    wf_arena arena = {0};
    wf_properties own = wf_properties_of_row(row, &arena);
    for (size_t i = 0; i < row->judgement.differences.count; i++) {
      if (*row->labels[i].finding) continue;
      const wf_difference *each = &row->judgement.differences.items[i];
      wf_finding *finding = wf_is_kernel_case(&row->one)
                                ? wf_explaining_kernel(&results->findings, &row->one, each)
                                : wf_explaining(&known, &own, each);
      if (finding)
        wf_add_to_finding(results, &row->labels[i], &row->one, finding);
      else
        add_to_bucket(&all, row, i, &own);
    }
    wf_arena_free(&arena);
  }
  for (size_t i = 0; i < all.count; i++) all.items[i].finding = keep_bucket(results, &all.items[i]);
  for (wf_answer_row *row = first; all.items && row < end; row++)
    for (size_t i = 0; lacks_finding(row); i++) {
      if (*row->labels[i].finding) continue;
      const char *id = all.items[wf_map_get(&all.numbers, row->labels[i].bucket) - 1].finding;
      wf_add_to_finding(results, &row->labels[i], &row->one, wf_findings_find(&results->findings, id));
      left += row->labels[i].standing != WF_KNOWN && !wf_is_lost(row) &&
              row->judgement.differences.items[i].kind != WF_VERDICT_RENAMED;
    }
  free(all.items);
  wf_map_free(&all.numbers);
  wf_known_free(&known);
  return left;
}
