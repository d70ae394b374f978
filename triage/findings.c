#include "triage/findings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_unit(const wf_case *one, const wf_judgement *judgement, wf_unit *out) {
  wf_span bytes = one->verb == WF_DIS                        ? one->input
                  : wf_has_instruction(&judgement->expected) ? judgement->expected.bytes
                                                             : judgement->answer.bytes;
  return one->machine->known &&
         wf_decode(&one->machine->target, wf_bytes_of(bytes), bytes.size, out) <= WF_ILLEGAL;
}

static wf_answer copy_answer(wf_arena *arena, const wf_answer *answer) {
  return (wf_answer){answer->status, wf_arena_copy(arena, answer->bytes), wf_arena_copy(arena, answer->text)};
}

static void set_example(wf_finding *finding, const wf_case *one, const wf_judgement *judgement,
                        const wf_unit *unit, wf_span report) {
  wf_arena *arena = &finding->arena;
  wf_arena_free(arena);
  wf_buffer title = {0};
  if (unit) wf_buffer_printf(&title, "%s: ", wf_mnemonic(unit));
  wf_buffer_escaped(&title, judgement->sentence);
  finding->title = wf_arena_copy(arena, wf_buffer_span(&title));
  finding->example = (wf_case){one->verb, one->machine, wf_arena_copy(arena, one->input)};
  finding->answer = copy_answer(arena, &judgement->answer);
  finding->expected = copy_answer(arena, &judgement->expected);
  finding->report = wf_arena_copy(arena, report);
  wf_buffer_free(&title);
}

static void note_gpu(wf_finding *finding, const char *cpu) {
  for (size_t i = 0; i < finding->gpu_count; i++)
    if (!strcmp(finding->gpus[i], cpu)) return;
  WF_PUSH(finding->gpus, finding->gpu_count, cpu);
}

bool wf_findings_add(wf_findings *store, const wf_case *one, const wf_judgement *judgement,
                     const char *against, wf_span report) {
  wf_unit unit;
  bool known = read_unit(one, judgement, &unit);
  uint64_t hash = wf_hash_text(wf_verb_name(one->verb), wf_hash_text(wf_verdict_name(judgement->verdict), 0));
  hash = wf_hash(judgement->cause, wf_hash_text(known && !report.size ? wf_format(&unit) : "", hash));
  uint64_t *number = wf_map_at(&store->numbers, hash);
  bool is_new = !*number;
  if (is_new) {
    wf_finding next = {.kind = judgement->verdict};
    (void)snprintf(next.id, sizeof next.id, "%012" PRIx64, hash >> 16);
    WF_PUSH(store->findings, store->count, next);
    *number = store->count;
  }
  wf_finding *finding = &store->findings[*number - 1];
  finding->count++;
  note_gpu(finding, one->machine->cpu);
  if (is_new || one->input.size < finding->example.input.size) {
    finding->against = against;
    set_example(finding, one, judgement, known ? &unit : NULL, report);
  }
  if (is_new) wf_save_finding(store, finding);
  return is_new;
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
  }
  free(store->findings);
  wf_map_free(&store->numbers);
}
