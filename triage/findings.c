#include "triage/findings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_unit(const wf_case *one, const wf_judgement *judgement, wf_unit *out) {
  wf_span bytes = one->verb == WF_DIS                        ? one->input
                  : wf_has_instruction(&judgement->expected) ? judgement->expected.bytes
                                                             : judgement->answer.bytes;
  return wf_decode_on(one->machine, bytes, out) <= WF_ILLEGAL;
}

static bool is_cut(const wf_case *one) {
  wf_unit unit;
  return one->verb == WF_DIS && wf_decode_on(one->machine, one->input, &unit) == WF_TRUNCATED;
}

static wf_answer copy_answer(wf_arena *arena, const wf_answer *answer) {
  return (wf_answer){answer->status, wf_arena_copy(arena, answer->bytes), wf_arena_copy(arena, answer->text)};
}

static void set_example(wf_finding *finding, const wf_case *one, const wf_judgement *judgement,
                        const wf_unit *unit, wf_span report) {
  wf_arena *arena = &finding->arena;
  wf_arena_free(arena);
  wf_buffer title = {0};
  if (unit || is_cut(one)) wf_buffer_printf(&title, "%s: ", unit ? wf_mnemonic(unit) : "a cut instruction");
  wf_buffer_escaped(&title, judgement->sentence);
  finding->title = wf_arena_copy(arena, wf_buffer_span(&title));
  finding->example = (wf_case){one->verb, one->machine, wf_arena_copy(arena, one->input)};
  finding->answer = copy_answer(arena, &judgement->answer);
  finding->expected = copy_answer(arena, &judgement->expected);
  finding->report = wf_arena_copy(arena, report);
  wf_buffer_free(&title);
}

static void add_sorted(const char ***names, size_t *count, const char *name) {
  size_t at = 0;
  while (at < *count && strcmp((*names)[at], name) < 0) at++;
  if (at < *count && !strcmp((*names)[at], name)) return;
  *names = wf_grow(*names, *count, sizeof **names);
  memmove(*names + at + 1, *names + at, ((*count)++ - at) * sizeof **names);
  (*names)[at] = name;
}

void wf_finding_tally(wf_finding *finding, const wf_case *one, const wf_judgement *judgement) {
  wf_unit unit;
  finding->count++;
  add_sorted(&finding->gpus, &finding->gpu_count, one->machine->cpu);
  if (read_unit(one, judgement, &unit))
    add_sorted(&finding->opcodes, &finding->opcode_count, wf_mnemonic(&unit));
}

static uint64_t hash_cause(const wf_case *one, const wf_judgement *judgement, const char *format) {
  uint64_t hash = wf_hash_text(wf_verb_name(one->verb), wf_hash_text(wf_verdict_name(judgement->verdict), 0));
  return wf_hash(judgement->cause, wf_hash_text(format, hash));
}

uint64_t wf_finding_key(const wf_case *one, const wf_judgement *judgement, bool by_opcode) {
  wf_unit unit;
  bool known = read_unit(one, judgement, &unit);
  uint64_t hash = hash_cause(one, judgement, known ? wf_format(&unit) : "");
  return known && by_opcode ? wf_hash_text(wf_mnemonic(&unit), wf_hash_text(wf_form(&unit), hash)) : hash;
}

size_t wf_findings_add(wf_findings *store, const wf_case *one, const wf_judgement *judgement,
                       const char *against, wf_span report) {
  wf_unit unit;
  bool known = read_unit(one, judgement, &unit);
  uint64_t hash = hash_cause(one, judgement,
                             report.size || judgement->any_format ? ""
                             : known                              ? wf_format(&unit)
                             : is_cut(one)                        ? "cut"
                                                                  : "");
  uint64_t *number = wf_map_at(&store->numbers, hash);
  bool is_new = !*number;
  if (is_new) {
    wf_finding next = {.kind = judgement->verdict};
    (void)snprintf(next.id, sizeof next.id, "%012" PRIx64, hash >> 16);
    WF_PUSH(store->findings, store->count, next);
    *number = store->count;
  }
  wf_finding *finding = &store->findings[*number - 1];
  wf_finding_tally(finding, one, judgement);
  if (is_new || one->input.size < finding->example.input.size) {
    finding->against = against;
    set_example(finding, one, judgement, known ? &unit : NULL, report);
  }
  if (is_new) wf_save_finding(store, finding);
  return *number - 1;
}

static int compare_findings(const void *a, const void *b) {
  const wf_finding *first = a, *second = b;
  return first->kind != second->kind ? (int)first->kind - (int)second->kind : strcmp(first->id, second->id);
}

void wf_findings_settle(wf_findings *store) {
  if (store->count) qsort(store->findings, store->count, sizeof *store->findings, compare_findings);
  for (size_t i = 0; i < store->count; i++) wf_save_finding(store, &store->findings[i]);
}

void wf_findings_free(wf_findings *store) {
  for (size_t i = 0; i < store->count; i++) {
    wf_arena_free(&store->findings[i].arena);
    free(store->findings[i].gpus);
    free(store->findings[i].opcodes);
  }
  free(store->findings);
  wf_map_free(&store->numbers);
}
