// All 2^32 first words, in blocks. DIR/exhaustive/ has an empty file for each block that is done, so a run
// can stop anywhere and go on with any number of jobs.
#include <stdlib.h>

#include "fuzz/campaign.h"
#include "oracles/base/files.h"
#include "oracles/laws.h"

#define BLOCK_BITS 24
#define STEP_BITS 16 // between looks at the clock
#define LATER_WORDS 5

// The words after the first. As a second word this is v1, v2 and v4 in VOP3; as an extension, a valid DPP or
// SDWA word.
static const uint32_t filler = 0x04120501;

static void judge_word(wf_session *session, const wf_machine *machine, const uint8_t *bytes, size_t size) {
  wf_session_add(session, &(wf_case){WF_DIS, machine, {(const char *)bytes, size}});
}

// The core's own laws are checked here and now; only a word that breaks one goes on to the judge.
static void try_words(wf_session *session, const wf_machine *machine, uint32_t first, bool by_laws) {
  uint8_t bytes[4 * (1 + LATER_WORDS)];
  for (size_t i = 4; i < sizeof bytes; i++) bytes[i] = (uint8_t)(filler >> 8 * (i % 4));
  size_t lawful = 0;
  for (uint32_t word = first; word - first < 1U << STEP_BITS; word++) {
    for (size_t i = 0; i < 4; i++) bytes[i] = (uint8_t)(word >> 8 * i);
    wf_unit unit;
    wf_outcome outcome = by_laws ? wf_decode(&machine->target, bytes, sizeof bytes, &unit) : WF_UNDEFINED;
    if (!by_laws || (outcome <= WF_ILLEGAL && wf_check_coding(&unit, outcome, bytes, sizeof bytes)))
      judge_word(session, machine, bytes, sizeof bytes);
    else
      lawful++;
  }
  wf_tally *tally = wf_session_tally(session);
  tally->counters[WF_CASES] += lawful;
  tally->verdicts[WF_VERDICT_UNRECORDED] += lawful;
}

static void try_all(wf_job *job, void *context) {
  const wf_campaign *plan = context;
  wf_session *session = job->session;
  const wf_judge *judge = &session->judge;
  bool by_laws = judge->subject->kind == WF_SUBJECT_CORE && judge->reference->kind != WF_SUBJECT_LIVE;
  size_t blocks = plan->engines.target_count << (32 - BLOCK_BITS);
  session->explores = session->namer.hurries = true;
  session->judge.thrift = WF_THRIFT_AGREED;
  for (size_t block = 0; block < blocks && !wf_interrupted; block++) {
    const wf_machine *machine = wf_machine_of(&plan->engines.targets[block >> (32 - BLOCK_BITS)]);
    uint32_t first = (uint32_t)block << BLOCK_BITS, done = 0;
    if (!wf_is_own(job, first >> BLOCK_BITS)) continue;
    uint64_t setting = wf_hash_text(judge->subject->spec, wf_hash_text(judge->reference->spec, 0));
    char *mark = wf_text("%s/exhaustive/1-%s-%x-%08x-%08x", session->folder, wf_gpu_name(machine),
                         wf_target_number(&machine->target), (uint32_t)setting, first);
    (void)wf_names_add(&wf_session_tally(session)->gpus, wf_gpu_name(machine));
    for (bool is_due = !wf_exists(mark); is_due && !wf_interrupted && done < 1U << BLOCK_BITS;
         done += 1U << STEP_BITS) {
      try_words(session, machine, first + done, by_laws);
      (void)wf_job_checkpoint(job, ((double)block + (double)done / (1U << BLOCK_BITS)) / (double)blocks);
    }
    wf_session_flush(session);
    if (done >> BLOCK_BITS) wf_write_file(mark, (wf_span){0});
    free(mark);
  }
}

wf_exit wf_run_exhaustive(wf_session *session, const wf_campaign *plan) {
  char *marks = wf_text("%s/exhaustive", session->folder);
  wf_make_folder(marks);
  free(marks);
  return wf_run_jobs(session, &plan->split, try_all, (void *)plan);
}
