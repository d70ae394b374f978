// All 2^32 first words, in blocks. DIR/exhaustive/ has an empty file for each block that is done, so a run
// can stop anywhere and go on with any number of jobs.
#include "fuzz/exhaustive.h"

#include <endian.h>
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

typedef struct {
  uint8_t bytes[4 * (1 + LATER_WORDS)];
} trial;

static void set_word(trial *of, size_t index, uint32_t word) {
  memcpy(of->bytes + 4 * index, &(uint32_t){htole32(word)}, sizeof word);
}

static trial filled(void) {
  trial words = {0};
  for (size_t i = 1; i <= LATER_WORDS; i++) set_word(&words, i, filler);
  return words;
}

static void send(const wf_machine *machine, const trial *words, wf_case_sink sink) {
  sink.take(sink.context, &(wf_case){WF_DIS, machine, {(const char *)words->bytes, sizeof words->bytes}},
            NULL);
}

size_t wf_check_words(const wf_machine *machine, uint32_t first, uint32_t count, wf_case_sink broken) {
  trial words = filled();
  wf_unit unit;
  size_t lawful = count;
  for (uint32_t i = 0; i < count; i++) {
    set_word(&words, 0, first + i);
    wf_outcome outcome = wf_decode(&machine->target, words.bytes, sizeof words.bytes, &unit);
    if (outcome > WF_ILLEGAL || !wf_check_coding(&unit, outcome, words.bytes, sizeof words.bytes)) continue;
    send(machine, &words, broken);
    lawful--;
  }
  return lawful;
}

// The core's own laws are checked here and now; only a word that breaks one goes on to the judge.
static void try_words(wf_session *session, const wf_machine *machine, uint32_t first, bool by_laws) {
  if (by_laws) {
    size_t lawful = wf_check_words(machine, first, 1U << STEP_BITS, wf_session_sink(session));
    wf_session_tally(session)->counters[WF_CASES] += lawful;
    wf_session_tally(session)->verdicts[WF_VERDICT_UNRECORDED] += lawful;
    return;
  }
  trial words = filled();
  for (uint32_t i = 0; i < 1U << STEP_BITS; i++) {
    set_word(&words, 0, first + i);
    send(machine, &words, wf_session_sink(session));
  }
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
