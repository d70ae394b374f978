#include "fuzz/campaign/engine.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "triage/run/crashes.h"

// A harness blocks while it waits for its turn, and detects hangs itself. So the engine's own timeout is set
// very high.
#define HANG_SECONDS "1200"
#define LONGEST_INPUT 1024
#define LONGEST_GUIDED (4 + WF_GCN_BYTES) // a plug-in's branches are followed best one instruction at a time
#define LONGEST_UNAIMED 192               // an engine alone changes few of the cases in an input
#define AFL_WITH_LENGTH_LIMIT 401
#define AFL_WITH_DETERMINISTIC_STAGE 420
#define SHOWN_LOG 1200 // bytes, of an engine that fails

const char *wf_engine_name(wf_engine_kind kind) { return kind == WF_AFL ? "afl" : "libfuzzer"; }

const char *wf_harness_name(wf_verb verb) { return verb == WF_DIS ? "bytes" : "text"; }

void wf_engine_check(wf_engine_kind kind) {
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) free(wf_harness_path(verb, wf_engine_name(kind)));
  char *program = kind == WF_AFL ? wf_find_program("afl-fuzz") : NULL;
  if (kind == WF_AFL && !program)
    wf_die(WF_EXIT_CANNOT_RUN, "afl-fuzz is not in PATH; on Debian, install afl++");
  free(program);
}

void wf_engine_prepare(wf_engine *engine, const wf_engine_plan *plan, wf_verb verb, const char *work) {
  char *folder = wf_text("%s/%s", work, wf_harness_name(verb));
  const char *found = plan->kind == WF_AFL ? "/afl/default" : "";
  *engine = (wf_engine){plan,
                        verb,
                        wf_harness_path(verb, wf_engine_name(plan->kind)),
                        folder,
                        wf_text("%s/seeds", folder),
                        wf_text("%s%s/queue", folder, found),
                        wf_text("%s%s/crashes", folder, found),
                        wf_text("%s%s/hangs", folder, found),
                        0};
  wf_remove_tree(folder);
  wf_make_folder(engine->seeds);
  if (plan->kind == WF_AFL) return;
  wf_make_folder(engine->corpus);
  wf_make_folder(engine->crashes);
}

// Words that live until the list is freed, with a NULL after them.
typedef struct {
  char **items;
  size_t count;
} words;

static void add(words *to, char *word) {
  to->items = wf_resize(to->items, to->count + 2, sizeof *to->items);
  to->items[to->count++] = word;
  to->items[to->count] = NULL;
}

static void add_each(words *to, const char *list) {
  for (wf_span rest = wf_span_of(list); rest.size;) {
    wf_span word = wf_span_cut(&rest, ' ');
    add(to, wf_text("%.*s", WF_SPAN_ARGS(word)));
  }
}

static void free_words(words *list) {
  while (list->count) free(list->items[--list->count]);
  free(list->items);
}

static int longest_input(const wf_engine *engine) {
  const wf_engine_plan *plan = engine->plan;
  if (plan->plugin && !wf_family_of(plan->targets[plan->target_count - 1].gpu)->has_programs)
    return engine->verb == WF_DIS ? LONGEST_GUIDED : LONGEST_UNAIMED;
  return plan->search == WF_PLAIN || plan->search == WF_COVERAGE ? LONGEST_UNAIMED : LONGEST_INPUT;
}

// libFuzzer must not look at its folder again, or what it does would depend on the clock.
static void set_up_libfuzzer(const wf_engine *engine, const char *dictionary, uint32_t seed, words *arguments,
                             words *settings) {
  add(arguments, wf_text("%s", engine->harness));
  add_each(arguments, "-entropic=0 -len_control=0 -reload=0 -reduce_inputs=0 -verbosity=0 -print_funcs=0 "
                      "-timeout=" HANG_SECONDS " -report_slow_units=" HANG_SECONDS);
  add(arguments, wf_text("-max_len=%d", longest_input(engine)));
  add(arguments, wf_text("-seed=%u", seed));
  add(arguments, wf_text("-artifact_prefix=%s/", engine->crashes));
  add(arguments, wf_text("-dict=%s", dictionary));
  add(arguments, wf_text("%s", engine->corpus));
  add(arguments, wf_text("%s", engine->seeds));
  add_each(settings, "ASAN_OPTIONS=symbolize=0:detect_leaks=0:quarantine_size_mb=16");
}

static char *mutator_setting(void) {
  char *path = wf_part_by_descriptor("wavefuzz-mutator-afl.so"),
       *setting = wf_text("AFL_CUSTOM_MUTATOR_LIBRARY=%s", path);
  free(path);
  return setting;
}

// 421 for 4.21c. Its help starts with `afl-fuzz++4.21c`.
static unsigned long afl_version(void) {
  static unsigned long version;
  if (version) return version;
  wf_run run = wf_run_program((const char *[]){"afl-fuzz", "-h", NULL}, NULL, (wf_span){0}, 60);
  const char *mark = wf_span_find(wf_buffer_span(&run.output), "++");
  char *end = NULL;
  version = mark ? 100 * strtoul(mark + strlen("++"), &end, 10) : 0;
  if (!version || *end != '.') wf_die(WF_EXIT_CANNOT_RUN, "afl-fuzz does not say its version; is it AFL++?");
  version += strtoul(end + 1, NULL, 10);
  wf_run_free(&run);
  return version;
}

// The settings let it run on a desktop as it is: no core pattern, governor or free core is asked for.
// AFL++ sleeps for two seconds over a setting that it does not know, and Debian's does not know AFL_NO_COLOR.
static void set_up_afl(const wf_engine *engine, const char *dictionary, uint32_t seed, words *arguments,
                       words *settings) {
  wf_search search = engine->plan->search;
  add_each(arguments, "afl-fuzz -m none -t " HANG_SECONDS "000");
  if (afl_version() >= AFL_WITH_LENGTH_LIMIT) add(arguments, wf_text("-G%d", longest_input(engine)));
  if (afl_version() >= AFL_WITH_DETERMINISTIC_STAGE)
    add_each(arguments, "-z"); // that stage would starve our mutator
  add(arguments, wf_text("-s%u", seed));
  add(arguments, wf_text("-i%s", engine->seeds));
  add(arguments, wf_text("-o%s/afl", engine->folder));
  add(arguments, wf_text("-x%s", dictionary));
  add_each(arguments, "--");
  add(arguments, wf_text("%s", engine->harness));
  add_each(settings, "ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=0 "
                     "UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:symbolize=0 "
                     "AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_NO_AFFINITY=1 "
                     "AFL_NO_UI=1 "
                     "AFL_AUTORESUME=1 AFL_FAST_CAL=1 AFL_DISABLE_TRIM=1");
  if (search == WF_BLIND || search >= WF_AIMED) add(settings, mutator_setting());
  if (search == WF_BLIND) add_each(settings, "AFL_CUSTOM_MUTATOR_ONLY=1");
}

static void add_plan(const wf_engine_plan *plan, words *settings) {
  wf_buffer targets = {0};
  wf_buffer_text(&targets, WF_TARGETS_VARIABLE);
  for (size_t i = 0; i < plan->target_count; i++)
    wf_buffer_printf(&targets, "%c%u", i ? ',' : '=', wf_target_number(&plan->targets[i]));
  add(settings, targets.data);
  add(settings, wf_text(WF_SEARCH_VARIABLE "=%s", wf_search_names[plan->search]));
  add(settings, plan->spares_core ? wf_text(WF_LAW_BYTES_VARIABLE "=%d", LONGEST_UNAIMED)
                                  : wf_text(WF_LAW_BYTES_VARIABLE "="));
  add(settings, wf_text(WF_PLUGIN_VARIABLE "=%s", plan->plugin ? plan->plugin : ""));
  add(settings, wf_text(WF_VALID_VARIABLE "=%s", plan->filter.canonical    ? WF_CANONICAL_VALUE
                                                 : plan->filter.valid_only ? "1"
                                                                           : ""));
  add(settings, wf_text(WF_ONLY_VARIABLE "=%s", plan->filter.only ? plan->filter.only : ""));
  add(settings, wf_text(WF_SKIP_VARIABLE "=%s", plan->filter.skip ? plan->filter.skip : ""));
  const wf_machine *machine = wf_machine_of(plan->targets);
  add(settings, wf_text(WF_LIKE_VARIABLE "=%s", machine->ahead ? machine->cpu : ""));
}

void wf_engine_start(wf_engine *engine, const char *queue, uint32_t seed) {
  char *name = wf_text("seeds/%s.dict", wf_harness_name(engine->verb)), *dictionary = wf_data_path(name);
  char *path = wf_text("%s/log", engine->folder);
  int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (log < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(errno));
  words arguments = {0}, settings = {0};
  add(&settings, wf_text("%s", queue));
  add_plan(engine->plan, &settings);
  (engine->plan->kind == WF_AFL ? set_up_afl : set_up_libfuzzer)(engine, dictionary, (seed & INT32_MAX) | 1,
                                                                 &arguments, &settings);
  engine->child = wf_spawn((const char **)arguments.items, (const char **)settings.items, -1, log, log);
  (void)close(log);
  free_words(&arguments);
  free_words(&settings);
  free(path);
  free(dictionary);
  free(name);
}

bool wf_engine_has_ended(wf_engine *engine) {
  int status = 0;
  if (engine->child && wf_wait(engine->child, 0, &status)) engine->child = 0;
  return !engine->child;
}

// AFL++'s fork server is in a session of its own, so afl-fuzz gets the chance to end it.
void wf_engine_stop(wf_engine *engine) {
  int status = 0;
  if (!engine->child) return;
  bool ended =
      engine->plan->kind == WF_AFL && !kill(engine->child, SIGTERM) && wf_wait(engine->child, 3, &status);
  if (!ended) (void)wf_stop(engine->child);
  engine->child = 0;
}

// AFL++ colours its log even in a file. Each escape sequence ends with its first letter.
static void drop_colours(wf_buffer *log) {
  size_t kept = 0;
  bool in_escape = false;
  for (size_t i = 0; i < log->size; i++) {
    unsigned char c = (unsigned char)log->data[i];
    if (!in_escape && (c >= ' ' || c == '\n')) log->data[kept++] = (char)c;
    in_escape = in_escape ? !isalpha(c) : c == '\033';
  }
  log->size = kept;
}

void wf_engine_fail(const wf_engine *engine) {
  wf_buffer log = wf_read_file(wf_text("%s/log", engine->folder));
  drop_colours(&log);
  wf_span last = wf_span_trim(wf_buffer_span(&log));
  while (last.size > SHOWN_LOG && wf_span_find(last, "\n")) (void)wf_span_cut(&last, '\n');
  if (!last.size) last = wf_span_of("it ended without a word");
  wf_die(WF_EXIT_CANNOT_RUN, "%s cannot run the %s harness:\n%.*s", wf_engine_name(engine->plan->kind),
         wf_harness_name(engine->verb), WF_SPAN_ARGS(last));
}

void wf_engine_free(wf_engine *engine) {
  char *const owned[] = {engine->harness, engine->folder,  engine->seeds,
                         engine->corpus,  engine->crashes, engine->hangs};
  for (size_t i = 0; i < WF_COUNT(owned); i++) free(owned[i]);
}
