#include "triage/store/findings.h"

#include "oracles/cases/statement.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_SIMILAR 16

const char *wf_standing_name(wf_standing standing) {
  return (const char *const[]){"changed", "new", "similar", "similar", "known", "fixed"}[standing];
}

const char *wf_repeat_name(wf_repeat repeat) {
  return (const char *const[]){"always", "needs-earlier-cases", "flaky"}[repeat];
}

wf_finding wf_finding_blank(uint64_t hash) {
  wf_finding blank = {.standing = WF_NEW,
                      .signature = "",
                      .departure = "",
                      .setting = {"", "", "", "", "", "", false, ""},
                      .back.status = WF_STATUS_UNRECORDED,
                      .title = "",
                      .detail = "",
                      .backing = "",
                      .report = "",
                      .earlier = "",
                      .reason = ""};
  (void)snprintf(blank.id, sizeof blank.id, "%012" PRIx64, hash >> 16);
  memcpy(blank.family, blank.id, sizeof blank.id);
  return blank;
}

static wf_span keep(wf_span span) { return (wf_span){wf_intern(span), span.size}; }

wf_answer wf_interned_answer(const wf_answer *answer) {
  return (wf_answer){answer->status, keep(answer->bytes), keep(answer->text)};
}

void wf_finding_set_example(wf_finding *finding, const wf_case *one, const wf_judgement *judgement) {
  finding->kind = judgement->verdict;
  finding->example = (wf_case){one->verb, one->machine, keep(one->input)};
  finding->answer = wf_interned_answer(&judgement->answer);
  finding->expected = wf_interned_answer(&judgement->expected);
}

size_t *wf_finding_share(wf_finding *finding, const char *run) {
  for (size_t i = finding->share_count; i--;)
    if (finding->shares[i].run == run) return &finding->shares[i].count;
  WF_PUSH(finding->shares, finding->share_count, ((wf_share_of_count){run, 0}));
  return &finding->shares[finding->share_count - 1].count;
}

size_t wf_finding_count(const wf_finding *finding) {
  size_t count = 0;
  for (size_t i = 0; i < finding->share_count; i++) count += finding->shares[i].count;
  return count + !count; // it is saved before its first case is counted
}

void wf_finding_free(wf_finding *finding) {
  wf_names *const sets[] = {&finding->guilty,  &finding->gpus,    &finding->opcodes,
                            &finding->assumed, &finding->entries, &finding->similar,
                            &finding->modes,   &finding->sites,   &finding->changed};
  for (size_t i = 0; i < WF_COUNT(sets); i++) wf_names_free(sets[i]);
  free(finding->shares);
}

const char *wf_site_opcode(const char *site) { return wf_intern((wf_span){site, strcspn(site, "/")}); }
const char *wf_site_form_of(const char *site) { return strchr(site, '/') ? strchr(site, '/') + 1 : NULL; }

wf_finding *wf_findings_find(const wf_findings *store, const char *name) {
  uint64_t number = *name ? wf_map_get(&store->numbers, wf_hash_text(name, 0)) : 0;
  return number ? &store->findings[number - 1] : NULL;
}

// A total order, so that the example does not depend on which came first.
static bool is_simpler(const wf_finding *a, const wf_finding *b) {
  const wf_case *first = &a->example, *second = &b->example;
  if ((a->standing == WF_KNOWN) != (b->standing == WF_KNOWN)) return b->standing == WF_KNOWN;
  if (a->repeat != b->repeat) return a->repeat < b->repeat;
  if (a->impact != b->impact) return a->impact > b->impact;
  if (a->guilty.count != b->guilty.count) return a->guilty.count < b->guilty.count;
  if (first->input.size != second->input.size) return first->input.size < second->input.size;
  int order = strverscmp(first->machine->cpu, second->machine->cpu);
  if (!order) order = strcmp(first->machine->features, second->machine->features);
  return (order ? order : memcmp(first->input.data, second->input.data, first->input.size)) < 0;
}

static void join(wf_finding *kept, wf_finding *other) {
  wf_places location = other->location.count ? other->location : kept->location; // lines move between builds
  bool was_fixed = kept->standing == WF_FIXED, is_fixed = other->standing == WF_FIXED;
  if (was_fixed != is_fixed ? was_fixed : is_simpler(other, kept)) {
    wf_finding loser = *kept;
    *kept = *other;
    *other = loser;
  }
  if (was_fixed != is_fixed) { // where a fault used to show says nothing of today
    wf_names *const lists[] = {&other->gpus,  &other->modes,   &other->opcodes,
                               &other->sites, &other->assumed, &other->changed};
    for (size_t i = 0; i < WF_COUNT(lists); i++) wf_names_free(lists[i]);
    other->sampled = false;
    other->seen = 0;
  }
  wf_names_add_all(&kept->gpus, &other->gpus);
  wf_names_add_all(&kept->modes, &other->modes);
  wf_names_add_all(&kept->opcodes, &other->opcodes);
  wf_names_add_all(&kept->sites, &other->sites);
  wf_names_add_all(&kept->changed, &other->changed);
  wf_names_add_all(&kept->assumed, &other->assumed);
  wf_names_add_all(&kept->entries, &other->entries);
  wf_names_add_all(&kept->similar, &other->similar);
  if (kept->similar.count > MOST_SIMILAR) kept->similar.count = MOST_SIMILAR;
  kept->sampled |= other->sampled;
  kept->location = location;
  if (other->seen > kept->seen) kept->seen = other->seen; // each job and each shard has tried the same code
  for (size_t i = 0; i < other->share_count; i++) {
    size_t *count = wf_finding_share(kept, other->shares[i].run);
    if (*count < other->shares[i].count) *count = other->shares[i].count;
  }
  wf_finding_free(other);
}

static void index_name(wf_findings *store, const char *name, const wf_finding *finding) {
  if (*name) *wf_map_at(&store->numbers, wf_hash_text(name, 0)) = (size_t)(finding - store->findings) + 1;
}

static void index_finding(wf_findings *store, const wf_finding *finding) {
  index_name(store, finding->id, finding);
  index_name(store, finding->signature, finding);
}

wf_finding *wf_findings_add(wf_findings *store, wf_finding next) {
  wf_finding *same = wf_findings_find(store, next.id);
  if (same)
    join(same, &next);
  else
    WF_PUSH(store->findings, store->count, next), same = &store->findings[store->count - 1];
  index_finding(store, same);
  return same;
}

size_t wf_findings_count(const wf_findings *store, wf_standing best) {
  size_t count = 0;
  for (size_t i = 0; i < store->count; i++) count += store->findings[i].standing <= best;
  return count;
}

size_t wf_family_size(const wf_findings *store, size_t first) {
  size_t end = first;
  while (end < store->count && !strcmp(store->findings[end].family, store->findings[first].family)) end++;
  return end - first;
}

size_t wf_families_count(const wf_findings *store, wf_standing best) {
  size_t count = 0;
  for (size_t first = 0; first < store->count; first += wf_family_size(store, first))
    count += store->findings[first].standing <= best;
  return count;
}

size_t wf_count_failing(const wf_findings *store, wf_impact least) {
  size_t count = 0;
  for (size_t i = 0; i < store->count; i++) count += wf_fails_run(&store->findings[i], least);
  return count;
}

bool wf_is_on_valid_input(const wf_finding *finding) {
  wf_unit unit;
  if (finding->kind == WF_VERDICT_ACCEPTS || finding->impact == WF_FRAGILE) return false;
  if (finding->impact != WF_LENIENT || wf_is_kernel_case(&finding->example)) return true;
  return wf_case_unit(&finding->example, &unit) == WF_VALID && !wf_ignored_bits(&unit, NULL);
}

bool wf_question_back(const wf_case *one, const wf_answer *answer, const wf_answer *expected, wf_case *out) {
  const wf_answer *about = answer->status == WF_STATUS_OK ? answer : expected;
  *out = wf_reverse_case(one, about);
  return one->verb <= WF_ASM && about->status == WF_STATUS_OK && out->input.size &&
         (one->verb == WF_ASM || !wf_is_fields(out->input));
}

int wf_compare_rank(const wf_finding *first, const wf_finding *second) {
  if ((first->standing == WF_FIXED) != (second->standing == WF_FIXED))
    return first->standing == WF_FIXED ? 1 : -1;
  int validity = wf_is_on_valid_input(second) - wf_is_on_valid_input(first);
  if (validity) return validity;
  if (first->impact != second->impact) return (int)second->impact - (int)first->impact;
  if (first->seen != second->seen) return first->seen > second->seen ? -1 : 1;
  if (first->needs_other_mode != second->needs_other_mode) return first->needs_other_mode ? 1 : -1;
  if (first->usage < second->usage || first->usage > second->usage)
    return first->usage > second->usage ? -1 : 1;
  if ((first->kind <= WF_VERDICT_HANG) != (second->kind <= WF_VERDICT_HANG))
    return first->kind <= WF_VERDICT_HANG ? -1 : 1;
  if (first->opcodes.count != second->opcodes.count)
    return first->opcodes.count > second->opcodes.count ? -1 : 1;
  return strcmp(first->id, second->id);
}

static int compare_pointers(const void *a, const void *b) {
  return wf_compare_rank(*(const wf_finding *const *)a, *(const wf_finding *const *)b);
}

const wf_finding **wf_findings_by_rank(const wf_findings *store) {
  const wf_finding **all = wf_allocate(store->count, sizeof(wf_finding *));
  for (size_t i = 0; i < store->count; i++) all[i] = &store->findings[i];
  qsort(all, store->count, sizeof(wf_finding *), compare_pointers);
  return all;
}

// Within a family, what is beyond the baseline comes first.
static int compare_members(const wf_finding *first, const wf_finding *second) {
  return first->standing != second->standing ? (int)first->standing - (int)second->standing
                                             : wf_compare_rank(first, second);
}

typedef struct {
  wf_finding own;
  const wf_finding *first; // of its family
} ranked;

static int compare_ranked(const void *a, const void *b) {
  const ranked *one = a, *other = b;
  return one->first != other->first ? wf_compare_rank(one->first, other->first)
                                    : compare_members(&one->own, &other->own);
}

void wf_findings_sort(wf_findings *store) {
  wf_map firsts = {0}; // by family: the number of its first finding, from 1
  for (size_t i = 0; i < store->count; i++) {
    uint64_t *first = wf_map_at(&firsts, wf_hash_text(store->findings[i].family, 0));
    if (!*first || compare_members(&store->findings[i], &store->findings[*first - 1]) < 0) *first = i + 1;
  }
  ranked *all = wf_allocate(store->count, sizeof *all);
  for (size_t i = 0; i < store->count; i++)
    all[i] = (ranked){store->findings[i],
                      &store->findings[wf_map_get(&firsts, wf_hash_text(store->findings[i].family, 0)) - 1]};
  qsort(all, store->count, sizeof *all, compare_ranked);
  for (size_t i = 0; i < store->count; i++) store->findings[i] = all[i].own;
  free(all);
  wf_map_free(&firsts);
  wf_map_free(&store->numbers);
  for (size_t i = 0; i < store->count; i++) index_finding(store, &store->findings[i]);
}

void wf_findings_free(wf_findings *store) {
  for (size_t i = 0; i < store->count; i++) wf_finding_free(&store->findings[i]);
  free(store->findings);
  wf_map_free(&store->numbers);
  *store = (wf_findings){0};
}
