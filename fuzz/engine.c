#include "fuzz/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "triage/crashes.h"

// A harness also waits while the driver asks a slow subject, so only a very long silence is a hang.
#define HANG_SECONDS "60"

const char *wf_engine_name(wf_engine_kind kind) { return kind == WF_AFL ? "afl" : "libfuzzer"; }

const char *wf_harness_name(wf_verb verb) { return verb == WF_DIS ? "bytes" : "text"; }

void wf_engine_prepare(wf_engine *engine, wf_engine_kind kind, wf_verb verb, const char *work) {
  char *folder = wf_text("%s/%s", work, wf_harness_name(verb));
  const char *found = kind == WF_AFL ? "/afl/default" : "";
  *engine = (wf_engine){kind,
                        verb,
                        wf_harness_path(verb, wf_engine_name(kind)),
                        folder,
                        wf_text("%s/seeds", folder),
                        wf_text("%s%s/queue", folder, found),
                        wf_text("%s%s/crashes", folder, found),
                        wf_text("%s%s/hangs", folder, found),
                        0};
  char *program = kind == WF_AFL ? wf_find_program("afl-fuzz") : NULL;
  if (kind == WF_AFL && !program)
    wf_die(WF_EXIT_CANNOT_RUN, "afl-fuzz is not in PATH; on Debian, install afl++");
  free(program);
  wf_make_folder(engine->seeds);
  if (kind == WF_AFL) return;
  wf_make_folder(engine->corpus);
  wf_make_folder(engine->crashes);
}

static pid_t start_libfuzzer(const wf_engine *engine, const char *const settings[2], const char *dictionary,
                             int log) {
  char *artifacts = wf_text("-artifact_prefix=%s/", engine->crashes),
       *words = wf_text("-dict=%s", dictionary);
  const char *const arguments[] = {engine->harness,
                                   "-max_len=192",
                                   "-len_control=0",
                                   "-timeout=" HANG_SECONDS,
                                   "-report_slow_units=" HANG_SECONDS,
                                   "-verbosity=0",
                                   artifacts,
                                   words,
                                   engine->corpus,
                                   engine->seeds,
                                   NULL};
  const char *const environment[] = {settings[0], settings[1], "ASAN_OPTIONS=symbolize=0:detect_leaks=0",
                                     NULL};
  pid_t child = wf_spawn(arguments, environment, -1, log, log);
  free(artifacts);
  free(words);
  return child;
}

// The settings let it run on a desktop as it is: no core pattern, governor or free core is asked for.
static pid_t start_afl(const wf_engine *engine, const char *const settings[2], const char *dictionary,
                       int log) {
  char *output = wf_text("%s/afl", engine->folder);
  const char *const arguments[] = {"afl-fuzz",         "-i", engine->seeds,   "-o", output, "-x",
                                   dictionary,         "-G", "192",           "-m", "none", "-t",
                                   HANG_SECONDS "000", "--", engine->harness, NULL};
  const char *const environment[] = {settings[0],
                                     settings[1],
                                     "ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=0",
                                     "UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:symbolize=0",
                                     "AFL_SKIP_CPUFREQ=1",
                                     "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                                     "AFL_NO_AFFINITY=1",
                                     "AFL_NO_UI=1",
                                     "AFL_NO_COLOR=1",
                                     "AFL_AUTORESUME=1",
                                     "AFL_FAST_CAL=1",
                                     "AFL_DISABLE_TRIM=1",
                                     NULL};
  pid_t child = wf_spawn(arguments, environment, -1, log, log);
  free(output);
  return child;
}

void wf_engine_start(wf_engine *engine, const char *const settings[2]) {
  char *name = wf_text("seeds/%s.dict", wf_harness_name(engine->verb)), *dictionary = wf_data_path(name);
  char *path = wf_text("%s/log", engine->folder);
  int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (log < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(errno));
  engine->child = (engine->kind == WF_AFL ? start_afl : start_libfuzzer)(engine, settings, dictionary, log);
  (void)close(log);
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
  bool ended = engine->kind == WF_AFL && !kill(engine->child, SIGTERM) && wf_wait(engine->child, 3, &status);
  if (!ended) (void)wf_stop(engine->child);
  engine->child = 0;
}

void wf_engine_fail(const wf_engine *engine) {
  wf_buffer log = wf_read_file(wf_text("%s/log", engine->folder));
  wf_span last = wf_span_after(wf_buffer_span(&log), log.size > 1200 ? log.size - 1200 : 0);
  wf_die(WF_EXIT_CANNOT_RUN, "%s cannot run the %s harness:\n%.*s", wf_engine_name(engine->kind),
         wf_harness_name(engine->verb), WF_SPAN_ARGS(last));
}

void wf_engine_free(wf_engine *engine) {
  char *const owned[] = {engine->harness, engine->folder,  engine->seeds,
                         engine->corpus,  engine->crashes, engine->hangs};
  for (size_t i = 0; i < WF_COUNT(owned); i++) free(owned[i]);
}
