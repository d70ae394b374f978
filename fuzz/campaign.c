#include "fuzz/campaign.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

#include <unistd.h>

#include "fuzz/harness/harness.h"
#include "fuzz/queue.h"
#include "fuzz/seeds.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/generate.h"
#include "oracles/inputs.h"
#include "triage/crashes.h"

#define RECENT_CASES (1 << 20) // a mutation leaves most cases of an input as they were
#define KEPT_SEEDS 300         // files of an earlier corpus that each engine starts from
#define HARVEST_SECONDS 10
#define ENDLESS_SWEEP_SECONDS 600
#define FRUITLESS_STARTS 3
#define BATCH_SECONDS 0.5
#define FIRST_BATCH 128

typedef struct {
  wf_session *session;
  const wf_target *targets;
  size_t target_count;
  wf_engine engines[2]; // by verb
  char *corpora[2];     // DIR/corpus/bytes and DIR/corpus/text
  wf_sample samples[2];
  size_t inputs[2], fruitless[2];
  wf_queue queues[2];
  double spent[2]; // seconds of judging each harness's cases
  double sweep_end;
  size_t batches[2]; // how many of them to judge at once
  char *work, *targets_setting;
  uint64_t *recent;
  wf_map files; // of the engines, that have been dealt with
  size_t corpus_files, crash_files;
} campaign;

static volatile sig_atomic_t interrupted;

static void interrupt(int number) { interrupted = number; }

static bool is_wanted(const campaign *of, const wf_target *target) {
  for (size_t i = 0; i < of->target_count; i++)
    if (of->targets[i].gpu == target->gpu && of->targets[i].tables == target->tables) return true;
  return false;
}

// ---- Seeding ----

static void take_recorded(void *context, const wf_case *one, const wf_answer *expected) {
  campaign *of = context;
  (void)expected;
  if (interrupted || !is_wanted(of, &one->machine->target)) return;
  wf_session_add(of->session, one);
  wf_sample_offer(&of->samples[one->verb], one);
}

// The shipped seeds of an ISA serve each of its GPUs and modes.
static void take_seed(void *context, const wf_case *one, const wf_answer *expected) {
  campaign *of = context;
  (void)expected;
  for (size_t i = 0; i < of->target_count; i++)
    if (!strcmp(of->targets[i].gpu->isa, one->machine->target.gpu->isa))
      wf_sample_offer(&of->samples[one->verb],
                      &(wf_case){one->verb, wf_machine_of(&of->targets[i]), one->input});
}

static void save_samples(campaign *of) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    wf_sample_save(&of->samples[verb], of->engines[verb].seeds);
    of->samples[verb].seed = (uint64_t)(wf_seconds() * 1e6);
  }
}

static void take_earlier(void *context, const char *path) {
  campaign *of = context;
  wf_buffer file = wf_read_file(path);
  wf_packed packed;
  if (wf_packed_open(&packed, (uint8_t *)file.data, file.size) && is_wanted(of, &packed.target)) {
    wf_verb verb = packed.kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM;
    if (of->engines[verb].kind == WF_LIBFUZZER || of->inputs[verb]++ < KEPT_SEEDS)
      wf_save_input(of->engines[verb].seeds, wf_buffer_span(&file));
  }
  wf_buffer_free(&file);
}

static void check_recordings(campaign *of, wf_subject *side) {
  for (size_t i = 0; side->list && i < of->target_count; i++)
    if (!i || of->targets[i].gpu != of->targets[i - 1].gpu)
      side->list(side, of->targets[i].gpu, (wf_case_sink){take_recorded, of});
  wf_session_flush(of->session);
}

static void sow(campaign *of) {
  save_samples(of);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    char *name = wf_text("seeds/%s", wf_harness_name(verb)), *shipped = wf_data_path(name);
    wf_read_cases(shipped, (wf_case_sink){take_seed, of});
    wf_each_file(of->corpora[verb], take_earlier, of);
    of->inputs[verb] = 0;
    free(shipped);
    free(name);
  }
  save_samples(of);
  check_recordings(of, of->session->judge.reference);
  check_recordings(of, of->session->judge.subject);
  save_samples(of);
}

static void take_generated(void *context, const wf_case *one, const wf_answer *expected) {
  campaign *of = context;
  if (one->verb == WF_DIS && wf_seconds() < of->sweep_end) take_recorded(of, one, expected);
}

// With no recording to go by, an outside decoder first sees the systematic cases, for as long as allowed.
static void sweep(campaign *of, double seconds) {
  const wf_judge *judge = &of->session->judge;
  if (judge->subject->kind != WF_SUBJECT_LIVE || judge->reference->list) return;
  of->sweep_end = wf_seconds() + seconds;
  for (size_t i = 0; i < of->target_count && wf_seconds() < of->sweep_end; i++)
    if (!i || of->targets[i].gpu != of->targets[i - 1].gpu)
      wf_generate_cases(of->targets[i].gpu, (wf_case_sink){take_generated, of});
  wf_session_flush(of->session);
  save_samples(of);
}

// A new finding is worth searching around.
static void take_finding(void *context, const wf_case *one, const wf_answer *expected) {
  campaign *of = context;
  (void)expected;
  wf_buffer packed = {0};
  if (wf_pack_case(&packed, one)) {
    wf_save_input(of->corpora[one->verb], wf_buffer_span(&packed));
    wf_save_input(of->engines[one->verb].seeds, wf_buffer_span(&packed));
    if (of->engines[one->verb].kind == WF_LIBFUZZER)
      wf_save_input(of->engines[one->verb].corpus, wf_buffer_span(&packed));
  }
  wf_buffer_free(&packed);
}

// ---- The queue ----

static void take_made(void *context, const wf_case *one, const wf_answer *expected) {
  campaign *of = context;
  (void)expected;
  wf_case trimmed = wf_case_trimmed(*one);
  uint64_t hash = wf_case_hash(&trimmed), *seen = &of->recent[hash % RECENT_CASES];
  if (*seen != hash) wf_session_add(of->session, one);
  *seen = hash;
}

// Judges one batch from a harness, sized to take about half a second. Returns whether any input came.
static bool serve(campaign *of, wf_verb verb) {
  double start = wf_seconds();
  size_t before = of->inputs[verb];
  wf_span packed;
  for (bool breaks_law = false;
       of->session->pending.count < of->batches[verb] && wf_seconds() - start < BATCH_SECONDS &&
       wf_queue_next(&of->queues[verb], &packed, &breaks_law);
       of->inputs[verb]++) {
    of->session->judge.checks_laws |= breaks_law; // otherwise the harness has checked them
    (void)wf_unpack_cases(packed, (wf_case_sink){take_made, of});
  }
  size_t count = of->session->pending.count;
  wf_session_flush(of->session);
  of->session->judge.checks_laws = false;
  double seconds = wf_seconds() - start;
  of->spent[verb] += seconds;
  if (seconds > 2 * BATCH_SECONDS) of->batches[verb] = count / 2 + FIRST_BATCH;
  if (seconds < BATCH_SECONDS && count >= of->batches[verb] && count < WF_BATCH / 2) of->batches[verb] *= 2;
  return of->inputs[verb] > before;
}

// The harnesses get equal time, since text can cost a subject a thousand times what bytes do. A live
// subject also has a cost for each batch, so its batches are given time to fill.
static void serve_either(campaign *of) {
  wf_verb first = of->spent[WF_ASM] < of->spent[WF_DIS] ? WF_ASM : WF_DIS;
  if (!serve(of, first)) (void)serve(of, first == WF_DIS ? WF_ASM : WF_DIS);
  (void)poll(NULL, 0, 5);
}

static char *targets_setting(const campaign *of) {
  wf_buffer setting = {0};
  wf_buffer_text(&setting, WF_TARGETS_VARIABLE);
  for (size_t i = 0; i < of->target_count; i++)
    wf_buffer_printf(&setting, "%c%u", i ? ',' : '=', wf_target_number(&of->targets[i]));
  return setting.data;
}

// ---- What the engines leave ----

// Reads a file of an engine the first time that it is there and not empty.
static bool read_new(campaign *of, const char *path, wf_buffer *out) {
  uint64_t name = wf_hash_text(path, 0);
  return !wf_map_get(&of->files, name) && wf_try_read_file(path, out) && out->size &&
         wf_map_add(&of->files, name);
}

static void keep_input(void *context, const char *path) {
  campaign *of = context;
  wf_buffer file = {0};
  wf_packed packed;
  if (read_new(of, path, &file) && wf_packed_open(&packed, (uint8_t *)file.data, file.size)) {
    wf_save_input(of->corpora[packed.kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM], wf_buffer_span(&file));
    of->corpus_files++;
  }
  wf_buffer_free(&file);
}

static void remove_copy(void *context, const char *path) {
  wf_buffer file = {0};
  if (wf_try_read_file(path, &file) && wf_span_equal(wf_buffer_span(&file), wf_buffer_span(context)))
    (void)unlink(path);
  wf_buffer_free(&file);
}

// A seed that crashes would end libFuzzer at every start, so it is taken out.
static void take_crash(void *context, const char *path) {
  campaign *of = context;
  wf_buffer file = {0};
  if (read_new(of, path, &file) && wf_triage_input(of->session, wf_buffer_span(&file))) {
    const wf_engine *engine = &of->engines[*file.data == WF_PACKED_BYTES ? WF_DIS : WF_ASM];
    of->crash_files++;
    if (engine->kind == WF_LIBFUZZER) {
      wf_each_file(engine->seeds, remove_copy, &file);
      wf_each_file(engine->corpus, remove_copy, &file);
    }
  }
  wf_buffer_free(&file);
}

static void harvest(campaign *of, const wf_engine *engine) {
  of->session->judge.checks_laws = true;
  if (wf_is_folder(engine->corpus)) wf_each_file(engine->corpus, keep_input, of);
  if (wf_is_folder(engine->crashes)) wf_each_file(engine->crashes, take_crash, of);
  if (wf_is_folder(engine->hangs)) wf_each_file(engine->hangs, take_crash, of);
  wf_session_flush(of->session);
  of->session->judge.checks_laws = false;
}

static void keep_running(campaign *of, wf_engine *engine) {
  bool was_running = engine->child != 0;
  if (!wf_engine_has_ended(engine)) return;
  size_t crashes = of->crash_files;
  if (was_running) harvest(of, engine);
  if (was_running && crashes == of->crash_files && ++of->fruitless[engine->verb] >= FRUITLESS_STARTS)
    wf_engine_fail(engine);
  wf_engine_start(engine, (const char *[]){of->queues[engine->verb].setting, of->targets_setting});
}

static void show_progress(const campaign *of, double elapsed, double seconds) {
  char limit[32] = "";
  if (seconds > 0) (void)snprintf(limit, sizeof limit, "/%.0f", seconds);
  (void)fprintf(stderr, "\r%.0f%s s  %zu cases  %zu compared  corpus %zu  findings %zu\033[K", elapsed, limit,
                of->session->cases, of->session->compared, of->corpus_files, of->session->findings.count);
}

static void search(campaign *of, double seconds) {
  bool on_terminal = isatty(STDERR_FILENO);
  double start = wf_seconds(), next_look = 0, next_harvest = 2;
  of->session->judge.checks_laws = false;
  for (double elapsed = 0; !interrupted && (seconds <= 0 || elapsed < seconds);
       elapsed = wf_seconds() - start) {
    if (elapsed >= next_look) {
      for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) keep_running(of, &of->engines[verb]);
      if (on_terminal) show_progress(of, elapsed, seconds);
      next_look = elapsed + 0.25;
    }
    if (elapsed >= next_harvest) {
      for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) harvest(of, &of->engines[verb]);
      next_harvest = elapsed + HARVEST_SECONDS;
    }
    serve_either(of);
  }
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_engine_stop(&of->engines[verb]);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++)
    while (serve(of, verb)) continue;
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) harvest(of, &of->engines[verb]);
  if (on_terminal) (void)fputs("\r\033[K", stderr);
}

// The lock goes with the process, however that ends.
static void lock_folder(const char *folder) {
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
    wf_die(WF_EXIT_BAD_INPUT, "another run is using %s; choose another folder with --out", folder);
}

void wf_run_campaign(wf_session *session, const wf_target *targets, size_t count, wf_engine_kind engine,
                     double seconds) {
  const char *folder = session->findings.folder;
  lock_folder(folder);
  campaign state = {.session = session,
                    .targets = targets,
                    .target_count = count,
                    .work = wf_text("%s/.work", folder),
                    .recent = wf_allocate(RECENT_CASES, sizeof(uint64_t))};
  wf_remove_tree(state.work);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    wf_engine_prepare(&state.engines[verb], engine, verb, state.work);
    state.corpora[verb] = wf_text("%s/corpus/%s", folder, wf_harness_name(verb));
    wf_make_folder(state.corpora[verb]);
    // What waits in a queue is judged before the run ends, so a slow side gets a short one.
    bool is_slow = verb == WF_ASM && (session->judge.subject->kind == WF_SUBJECT_LIVE ||
                                      session->judge.reference->kind == WF_SUBJECT_LIVE);
    wf_queue_open(&state.queues[verb], state.engines[verb].folder, is_slow ? 1 << 15 : 1 << 19);
    state.batches[verb] = FIRST_BATCH;
  }
  state.targets_setting = targets_setting(&state);
  (void)signal(SIGINT, interrupt);
  (void)signal(SIGTERM, interrupt);
  session->on_finding = (wf_case_sink){take_finding, &state};
  session->judge.subject->breaker.started = session->judge.reference->breaker.started = wf_seconds();
  sow(&state);
  size_t recorded = session->cases;
  double start = wf_seconds();
  sweep(&state, seconds > 0 ? seconds / 2 : ENDLESS_SWEEP_SECONDS);
  double swept = wf_seconds() - start;
  search(&state, swept < seconds / 2 ? seconds - swept : seconds / 2);
  session->on_finding.take = NULL;
  wf_map_free(&session->judge.subject->breaker.deaths);
  wf_map_free(&session->judge.reference->breaker.deaths);

  char *line =
      wf_text("Checked %zu recorded cases; %s then ran %zu inputs of bytes and %zu of text\n", recorded,
              engine == WF_AFL ? "AFL++" : "libFuzzer", state.inputs[WF_DIS], state.inputs[WF_ASM]);
  wf_output(wf_span_of(line));
  free(line);

  wf_remove_tree(state.work);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    wf_engine_free(&state.engines[verb]);
    free(state.corpora[verb]);
    wf_queue_close(&state.queues[verb]);
  }
  free(state.targets_setting);
  wf_map_free(&state.files);
  free(state.recent);
  free(state.work);
}
