#include "fuzz/campaign/kernel_search.h"

#include <ctype.h>
#include <stdlib.h>

#include "fuzz/campaign/corpus.h"
#include "oracles/kernels/laws.h"
#include "oracles/subjects/coverage/subject_coverage.h"
#include "triage/run/sweeping.h"

#define LONGEST_FILE 2048
#define MOST_POOLED 4096
#define ONE_FRESH_IN 3          // files
#define DESCRIPTORS_PER_FILE 64 // which cost about as much

static bool is_pooled(wf_kernel_search *search, const wf_case *one) {
  if (one->verb != WF_FILE || one->input.size > LONGEST_FILE || search->pool.count >= MOST_POOLED ||
      !wf_is_among_targets(one->machine, search->targets, search->target_count) ||
      !wf_map_add(&search->kinds, wf_case_hash(one)))
    return false;
  wf_cases_add(&search->pool, *one);
  return true;
}

static void take_stored(void *search, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  (void)is_pooled(search, one);
}

static void keep(wf_kernel_search *search, const wf_case *one) {
  if (is_pooled(search, one)) wf_corpus_keep_kernel(search->session->folder, one);
}

// The first word of each line, and the relocations, tell the answers to valid files apart.
static uint64_t kind_of_answer(const wf_answer *answer) {
  uint64_t kind = answer->status;
  wf_span rest = answer->text, message;
  if (answer->status == WF_STATUS_REJECT) {
    (void)wf_cut_error(&rest, &message);
    for (size_t i = 0; i < message.size && message.data[i] != '\''; i++)
      if (!isdigit(wf_bytes_of(message)[i])) kind = wf_hash((wf_span){message.data + i, 1}, kind);
    return kind;
  }
  for (uint64_t last = 0; rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    const char *type = wf_span_find(line, "R_AMDGPU_");
    uint64_t word = wf_hash(wf_first_word(type ? wf_span_after(line, (size_t)(type - line.data)) : line), 0);
    if (word != last) kind += last = word;
  }
  return kind;
}

// The mutants of a file that crashes or hangs mostly do the same.
static void note_answer(void *context, const wf_case *one, const wf_judgement *judgement) {
  wf_kernel_search *search = context;
  if (one->verb == WF_FILE && wf_has_opinion(&judgement->answer) && !wf_has_died(&judgement->answer) &&
      wf_map_add(&search->kinds, kind_of_answer(&judgement->answer)))
    keep(search, one);
}

bool wf_kernel_search_open(wf_kernel_search *search, wf_session *session, const wf_engine_plan *plan,
                           bool has_files, uint64_t seed) {
  *search = (wf_kernel_search){session, has_files, session->judge.subject->offers.reads_descriptors,
                               .random = {seed}};
  if (!search->has_files && !search->has_descriptors) return false;
  for (const wf_target *each = plan->targets; each < plan->targets + plan->target_count; each++)
    if (!wf_family_of(each->gpu)->has_programs && !wf_machine_of(each)->ahead &&
        wf_filter_passes(&session->filter, &(wf_case){WF_FILE, wf_machine_of(each), wf_span_of("s_nop 0\n")}))
      WF_PUSH(search->targets, search->target_count, *each);
  if (!search->target_count) return false;
  wf_corpus_read_kernels(session->folder, (wf_case_sink){take_stored, search});
  session->on_judged.take = note_answer, session->on_judged.context = search;
  return true;
}

static void take_discoveries(wf_kernel_search *search, wf_discoveries *list) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].is_new_edge) keep(search, &list->items[i].question);
  wf_forget_discoveries(list);
}

// A file mostly stays with its GPU, which its directives suit.
static void hold_mutant(wf_kernel_search *search, const wf_comparisons *compared) {
  char text[LONGEST_FILE];
  wf_random *random = &search->random;
  wf_case one = {WF_FILE, NULL, {0}};
  if (search->pool.count && !wf_one_in(random, ONE_FRESH_IN))
    one = search->pool.cases[wf_below(random, search->pool.count)];
  if (!one.machine || wf_one_in(random, 4))
    one.machine = wf_machine_of(&search->targets[wf_below(random, search->target_count)]);
  one.input = (wf_span){text, wf_mutate_source(random, &one.machine->target, compared, one.input.data,
                                               one.input.size, text, sizeof text)};
  wf_session_hold(search->session, &one, WF_FROM_ENGINE);
}

// Sets half of the fields, each to a value of any size. A reader may refuse reserved bits, so those stay 0.
static void hold_descriptor(wf_kernel_search *search) {
  wf_random *random = &search->random;
  const wf_machine *machine = wf_machine_of(&search->targets[wf_below(random, search->target_count)]);
  const wf_kernel_target target = wf_kernel_target_of(machine);
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  uint8_t bytes[WF_DESCRIPTOR_SIZE] = {0};
  for (size_t i = wf_descriptor_fields(&target, fields); i--;) {
    if (wf_is_reserved_field(fields[i].name) || wf_one_in(random, 2)) continue;
    size_t width = 1 + wf_below(random, fields[i].width);
    wf_descriptor_set(bytes, &fields[i], wf_draw(random) >> (64 - width));
  }
  wf_session_hold(search->session, &(wf_case){WF_KD, machine, {(char *)bytes, sizeof bytes}}, WF_FROM_ENGINE);
}

void wf_kernel_search_turn(wf_kernel_search *search, size_t count) {
  wf_subject_coverage *inside = search->session->judge.subject->coverage;
  bool is_guided = inside && inside->keeps_discoveries;
  if (is_guided) take_discoveries(search, &inside->discoveries[WF_FILE]);
  size_t files = search->has_files ? count : 0,
         descriptors = search->has_descriptors ? DESCRIPTORS_PER_FILE * count : 0;
  wf_session_tally(search->session)->counters[WF_KERNEL_INPUTS] += files + descriptors;
  while (files--) hold_mutant(search, is_guided ? &inside->monitor->comparisons : NULL);
  while (descriptors--) hold_descriptor(search);
  wf_session_flush(search->session);
}

void wf_kernel_search_close(wf_kernel_search *search) {
  if (search->target_count) search->session->on_judged.take = NULL;
  wf_cases_free(&search->pool);
  wf_map_free(&search->kinds);
  free(search->targets);
}
