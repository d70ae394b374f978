// All 2^32 first words, in blocks. DIR/exhaustive/SETTING/ has an empty file for each block that is done, so
// a run can stop anywhere and go on with any number of jobs. Any other run in the folder may change the
// findings of those blocks, and so makes their marks void.
#include "fuzz/campaign/exhaustive.h"

#include <endian.h>
#include <stdlib.h>

#include "fuzz/campaign/campaign.h"
#include "oracles/base/files.h"
#include "oracles/judge/laws.h"
#include "oracles/subjects/build_digest.h"

#define MARKS "exhaustive"
#define LATEST MARKS "/.latest" // names the setting of the folder's latest run, if that was exhaustive
#define BLOCK_BITS 20
#define BLOCKS (1U << (32 - BLOCK_BITS)) // of one target
#define STEP_BITS 16                     // between looks at the clock
#define LATER_WORDS 5
#define TRIALS_AHEAD 16

// The words after the first. As a second word this is v1, v2 and v4 in VOP3; as an extension, a valid DPP or
// SDWA word.
static const uint32_t filler = 0x04120501;

typedef struct {
  uint8_t bytes[4 * (1 + LATER_WORDS)];
} trial;

static void set_word(trial *trial, size_t index, uint32_t word) {
  memcpy(trial->bytes + 4 * index, &(uint32_t){htole32(word)}, sizeof word);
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

// Loading bytes just after storing them in other widths stalls the processor, so each input is written some
// iterations before it is decoded.
size_t wf_check_words(const wf_machine *machine, uint32_t first, uint32_t count, wf_case_sink broken) {
  trial ring[TRIALS_AHEAD];
  for (uint32_t i = 0; i < TRIALS_AHEAD; i++) ring[i] = filled(), set_word(&ring[i], 0, first + i);
  wf_unit unit;
  size_t lawful = count;
  for (uint32_t i = 0; i < count; i++) {
    trial *words = &ring[i % TRIALS_AHEAD];
    wf_outcome outcome = wf_decode(&machine->target, words->bytes, sizeof words->bytes, &unit);
    if (outcome <= WF_ILLEGAL && wf_check_coding(&unit, outcome, words->bytes, sizeof words->bytes)) {
      send(machine, words, broken);
      lawful--;
    }
    set_word(words, 0, first + i + TRIALS_AHEAD);
  }
  return lawful;
}

static void add_case(void *session, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_session_add(session, one, WF_FROM_LONG_LIST);
}

// The core's own laws are checked here and now; only a word that breaks one goes on to the judge.
static void try_words(wf_session *session, const wf_machine *machine, uint32_t first, bool by_laws) {
  if (by_laws) {
    size_t lawful = wf_check_words(machine, first, 1U << STEP_BITS, (wf_case_sink){add_case, session});
    wf_session_tally(session)->counters[WF_CASES] += lawful;
    wf_session_tally(session)->verdicts[WF_VERDICT_UNRECORDED] += lawful;
    return;
  }
  trial words = filled();
  for (uint32_t i = 0; i < 1U << STEP_BITS; i++) {
    set_word(&words, 0, first + i);
    send(machine, &words, (wf_case_sink){add_case, session});
  }
}

// Names the builds of the subject and the reference, and the options. A block's mark holds only for a run
// with the same ones. `set` is the user's name for the builds, or NULL.
static uint32_t setting_of(const wf_session *session, const char *set) {
  const wf_judge *judge = &session->judge;
  const wf_filter *filter = &session->filter;
  char *text =
      wf_text("%s %s %s %s %s %s %s %x %d %d %s %s", set ? set : "", session->results.setting.options,
              session->results.setting.like, session->previous ? session->previous->spec : "",
              judge->subject->spec, judge->subject->kind == WF_SUBJECT_STORED ? "" : judge->subject->version,
              judge->reference->spec, filler, judge->strict, filter->valid_only + 2 * filter->canonical,
              filter->only ? filter->only : "-", filter->skip ? filter->skip : "-");
  uint32_t hash =
      (uint32_t)wf_hash_text(text, wf_build_digest(judge->subject) + 3 * wf_build_digest(judge->reference));
  free(text);
  return hash;
}

// Returns NULL if the builds cannot be identified. The caller frees the path.
static char *folder_of_marks(const wf_session *session, const wf_campaign *plan) {
  const wf_judge *judge = &session->judge;
  bool is_identified =
      plan->split.set || (wf_digest_covers_build(judge->subject) && wf_digest_covers_build(judge->reference));
  return is_identified ? wf_text("%s/" MARKS "/%08x", session->folder, setting_of(session, plan->split.set))
                       : NULL;
}

void wf_forget_exhaustive(const char *folder) {
  char *path = wf_text("%s/" LATEST, folder);
  if (wf_exists(path)) wf_remove_tree(path);
  free(path);
}

void wf_prepare_exhaustive(const wf_session *session, const wf_campaign *plan) {
  char *marks = folder_of_marks(session, plan);
  wf_buffer latest = {0};
  const wf_span name = marks ? wf_span_of(strrchr(marks, '/') + 1) : (wf_span){0};
  if (!marks) {
    wf_forget_exhaustive(session->folder);
  } else if (!wf_try_read_in(session->folder, LATEST, &latest) ||
             !wf_span_equal(wf_buffer_span(&latest), name)) {
    if (wf_exists(marks)) wf_remove_tree(marks);
    wf_make_folder(marks);
    wf_write_in(session->folder, LATEST, name);
  }
  wf_buffer_free(&latest);
  free(marks);
}

// The blocks of this shard that are still to do.
typedef struct {
  const wf_campaign *plan;
  char *marks; // their folder; NULL if a later run could not tell whether it has the same builds
  size_t *blocks, count;
} agenda;

// Blocks are numbered through all the targets. The caller frees the path.
static char *mark_of(const agenda *due, size_t block) {
  const wf_target *target = &due->plan->engines.targets[block / BLOCKS];
  return wf_text("%s/%s-%x-%08x", due->marks, wf_gpu_name(wf_machine_of(target)), wf_target_number(target),
                 (uint32_t)block << BLOCK_BITS);
}

static bool is_done(const agenda *due, size_t block) {
  char *mark = due->marks ? mark_of(due, block) : NULL;
  bool exists = mark && wf_exists(mark);
  free(mark);
  return exists;
}

static void try_all(wf_job *job, void *context) {
  const agenda *due = context;
  wf_session *session = job->session;
  const wf_judge *judge = &session->judge;
  bool by_laws = judge->subject->kind == WF_SUBJECT_CORE && judge->reference->kind != WF_SUBJECT_LIVE;
  for (size_t i = job->share.job; i < due->count && !wf_interrupted; i += job->share.jobs) {
    size_t block = due->blocks[i];
    const wf_machine *machine = wf_machine_of(&due->plan->engines.targets[block / BLOCKS]);
    uint32_t done = 0;
    if (by_laws) (void)wf_names_add(&wf_session_tally(session)->names[WF_GPUS], wf_gpu_name(machine));
    for (; !wf_interrupted && done < 1U << BLOCK_BITS; done += 1U << STEP_BITS) {
      try_words(session, machine, ((uint32_t)block << BLOCK_BITS) + done, by_laws);
      (void)wf_job_checkpoint(job, ((double)i + (double)done / (1U << BLOCK_BITS)) / (double)due->count);
    }
    wf_session_describe(session, true);
    if (!due->marks || wf_interrupted) continue;
    char *mark = mark_of(due, block);
    wf_write_file(mark, (wf_span){0});
    free(mark);
  }
}

wf_exit wf_run_exhaustive(wf_session *session, const wf_campaign *plan) {
  size_t shards = plan->split.shards ? plan->split.shards : 1, own = 0;
  if (shards > BLOCKS) wf_die(WF_EXIT_BAD_INPUT, "--exhaustive takes up to %u shards", BLOCKS);
  agenda due = {.plan = plan, .marks = folder_of_marks(session, plan)};
  if (due.marks) wf_make_folder(due.marks);
  for (size_t block = 0; block < plan->engines.target_count * BLOCKS; block++) {
    if (block % BLOCKS % shards != plan->split.shard) continue;
    own++;
    if (is_done(&due, block))
      (void)wf_names_add(&wf_session_tally(session)->names[WF_GPUS],
                         wf_gpu_name(wf_machine_of(&plan->engines.targets[block / BLOCKS])));
    else
      WF_PUSH(due.blocks, due.count, block);
  }
  char *line =
      wf_text("First words in blocks of 2^%d: %zu to do, %zu done before. Each later word is 0x%08x.\n",
              BLOCK_BITS, due.count, own - due.count, filler);
  wf_output(wf_span_of(line));
  if (!due.marks)
    wf_output(wf_span_of("After an interrupt this run would start again. To let it resume, name the tool's "
                         "build with --shard-set NAME.\n"));
  wf_flush();
  wf_exit status = wf_run_jobs(session, &plan->split, try_all, &due);
  free(line);
  free(due.marks);
  free(due.blocks);
  return status;
}
