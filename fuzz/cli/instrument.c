// Builds an instrumented llvm-mc from a checkout of LLVM. The build itself is the CMake project in
// oracles/instrument/; this file checks what that needs, and reports its progress.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/base/process.h"

#define TARGET_FOLDER "lib/Target/AMDGPU"
#define TARGET_LIST TARGET_FOLDER "/CMakeLists.txt"
#define OLDEST_CLANG 16
#define SHOWN_LINES 20      // of a step that fails
#define SECONDS_PER_LINE 10 // of progress, where standard error is no terminal

typedef struct {
  char *source; // the checkout's llvm/
  char *prefix; // of the LLVM that lends the rest
  char *folder, *log;
  char *compiler; // clang; clang++ has the same name with "++"
  unsigned long version;
  size_t jobs;
} build;

// ---- What the build needs ----

static char *find_source(const char *given) {
  static const char *const places[] = {"/llvm/", "/"};
  for (size_t i = 0; i < WF_COUNT(places); i++) {
    char *folder = wf_text("%s%s", given, places[i]), *list = wf_text("%s" TARGET_LIST, folder);
    char *found = wf_exists(list) ? realpath(folder, NULL) : NULL;
    free(list), free(folder);
    if (found) return found;
  }
  wf_die(WF_EXIT_BAD_INPUT, "%s is no checkout of LLVM: it has no llvm/" TARGET_LIST, given);
}

// Before LLVM 19 the version is in the top CMakeLists.txt.
static unsigned long version_of_source(const char *source) {
  static const char *const files[] = {"../cmake/Modules/LLVMVersion.cmake", "CMakeLists.txt"};
  static const char setting[] = "set(LLVM_VERSION_MAJOR ";
  unsigned long version = 0;
  for (size_t i = 0; i < WF_COUNT(files) && !version; i++) {
    wf_buffer text = {0};
    const char *at =
        wf_try_read_in(source, files[i], &text) ? wf_span_find(wf_buffer_span(&text), setting) : NULL;
    if (at) version = strtoul(at + strlen(setting), NULL, 10);
    wf_buffer_free(&text);
  }
  if (!version) wf_die(WF_EXIT_BAD_INPUT, "%s/%s does not give LLVM's version", source, *files);
  return version;
}

// `llvm:22` is the installation that llvm-config-22 belongs to.
static char *find_prefix(const char *with) {
  const char *which = wf_span_starts(wf_span_of(with), "llvm:") ? with + strlen("llvm:") : "";
  if (!*which) wf_die(WF_EXIT_BAD_INPUT, "--with takes llvm:VERSION or llvm:DIR, not '%s'", with);
  if (which[strspn(which, "0123456789")]) {
    char *prefix = realpath(which, NULL);
    if (!prefix) wf_die(WF_EXIT_BAD_INPUT, "--with: cannot read %s: %s", which, strerror(errno));
    return prefix;
  }
  char *name = wf_text("llvm-config-%s", which), *link = wf_find_program(name),
       *prefix = link ? realpath(link, NULL) : NULL;
  if (!prefix)
    wf_die(WF_EXIT_CANNOT_RUN,
           "%s is not in PATH; on Debian, install llvm-%s-dev, or name a build tree with --with llvm:DIR",
           name, which);
  for (int up = 0; up < 2 && strrchr(prefix, '/'); up++) *strrchr(prefix, '/') = 0;
  free(link), free(name);
  return prefix;
}

// The first line that the program prints, or NULL if it fails.
static char *ask_program(const char *const *words) {
  wf_run run = wf_run_program(words, NULL, (wf_span){0}, 60);
  char *line = run.status ? NULL
                          : wf_text("%.*s", (int)strcspn(wf_buffer_span(&run.output).data, "\n"),
                                    wf_buffer_span(&run.output).data);
  wf_run_free(&run);
  return line;
}

static void check_lender(const build *plan) {
  char *config = wf_text("%s/bin/llvm-config", plan->prefix),
       *tblgen = wf_text("%s/bin/llvm-tblgen", plan->prefix);
  char *version = ask_program((const char *[]){config, "--version", NULL});
  if (version && strtoul(version, NULL, 10) != plan->version)
    wf_die(WF_EXIT_BAD_INPUT,
           "the checkout is of LLVM %lu, but %s is LLVM %s; give --with llvm:%lu, or llvm:DIR for a "
           "build tree of the checkout",
           plan->version, plan->prefix, version, plan->version);
  char *libraries = ask_program((const char *[]){config, "--link-static", "--libfiles", "mcparser", NULL});
  if (!libraries || access(tblgen, X_OK))
    wf_die(WF_EXIT_CANNOT_RUN,
           "%s lacks llvm-config, llvm-tblgen or LLVM's static libraries; on Debian, install "
           "llvm-%lu-dev; in a build tree without BUILD_SHARED_LIBS, run `ninja llvm-config llvm-mc`",
           plan->prefix, plan->version);
  free(libraries), free(version), free(tblgen), free(config);
}

// The clang of $CC, or else the one that comes with the lender, or else the nearest in PATH.
static char *find_compiler(const build *plan) {
  const char *chosen = getenv("CC");
  char *own = wf_text("%s/bin/clang", plan->prefix), *numbered = wf_text("clang-%lu", plan->version),
       *found = NULL;
  const char *const names[] = {chosen && strstr(basename(chosen), "clang") ? chosen : "", own, numbered,
                               "clang"};
  for (size_t i = 0; i < WF_COUNT(names) && !found; i++)
    found = !strchr(names[i], '/')   ? wf_find_program(names[i])
            : access(names[i], X_OK) ? NULL
                                     : wf_text("%s", names[i]);
  if (!found) wf_die(WF_EXIT_CANNOT_RUN, "no clang is in PATH; on Debian, install %s", numbered);
  char *version = ask_program((const char *[]){found, "-dumpversion", NULL});
  if (version && strtoul(version, NULL, 10) < OLDEST_CLANG)
    wf_die(WF_EXIT_CANNOT_RUN, "%s is clang %s; name version %d or later in CC", found, version,
           OLDEST_CLANG);
  char *linked = ask_program((const char *[]){found, "-fsanitize=address", "-xc", "/dev/null",
                                              "-Wl,--defsym=main=0", "-o", "/dev/null", NULL});
  if (!linked)
    wf_die(WF_EXIT_CANNOT_RUN,
           "%s cannot link with AddressSanitizer; on Debian, install libclang-rt-%lu-dev, or name "
           "another clang in CC",
           found, plan->version);
  free(linked), free(version), free(numbered), free(own);
  return found;
}

static void check_program(const char *name, const char *package) {
  char *path = wf_find_program(name);
  if (!path) wf_die(WF_EXIT_CANNOT_RUN, "%s is not in PATH; on Debian, install %s", name, package);
  free(path);
}

// The build writes bin/llvm-mc, which must not be someone else's.
static void check_folder(const char *folder) {
  char *program = wf_text("%s/bin/llvm-mc", folder), *own = wf_text("%s/build/uninstrumented.txt", folder);
  if (wf_exists(program) && !wf_exists(own))
    wf_die(WF_EXIT_BAD_INPUT,
           "-o %s already has an llvm-mc that `instrument` did not build; name another folder", folder);
  free(own), free(program);
}

// ---- Running the steps ----

static _Noreturn void fail_step(const build *plan, const char *step, wf_span output) {
  const char *error = wf_span_find(output, "error: "),
             *start = error ? error : wf_span_find(output, "CMake Error");
  while (start && start > output.data && start[-1] != '\n') start--;
  output = wf_span_after(output, start ? (size_t)(start - output.data) : 0);
  wf_buffer text = {0};
  for (int i = 0; i < SHOWN_LINES && output.size; i++) {
    wf_buffer_tamed(&text, wf_span_cut(&output, '\n'));
    wf_buffer_text(&text, "\n");
  }
  (void)fputs(wf_buffer_span(&text).data, stderr);
  wf_die(WF_EXIT_CANNOT_RUN,
         "%s failed; %s has all that it printed. If the error is not in your own change, %s is too "
         "far from the checkout: give --with llvm:DIR for a build tree of the checkout",
         step, plan->log, plan->prefix);
}

// Ninja starts a line with this status when a step has finished.
#define STATUS_SETTING "NINJA_STATUS=[%f/%t] "

static void show_progress(const char *step, wf_span output, double seconds) {
  unsigned long done = 0, all = 0;
  while (output.size) {
    wf_span line = wf_span_cut(&output, '\n');
    char *end = NULL;
    unsigned long number = wf_span_starts(line, "[") ? strtoul(line.data + 1, &end, 10) : 0;
    if (number && *end == '/') done = number, all = strtoul(end + 1, NULL, 10);
  }
  wf_buffer text = {0};
  wf_buffer_printf(&text, "%s: %.0f s", step, seconds);
  if (done && done < all)
    wf_buffer_printf(&text, ", %lu of %lu files, about %.0f s left", done, all,
                     seconds * (double)(all - done) / (double)done);
  (void)fprintf(stderr, isatty(STDERR_FILENO) ? "\r%s\033[K" : "%s\n", text.data);
  wf_buffer_free(&text);
}

// What it prints is added to the log.
static void run_step(const build *plan, const char *step, const char *const *words) {
  int log = open(plan->log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666), status = 0;
  if (log < 0) wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", plan->log, strerror(errno));
  size_t before = wf_scratch_size(log);
  bool is_terminal = isatty(STDERR_FILENO), has_shown = false;
  pid_t child = wf_spawn(words, (const char *[]){STATUS_SETTING, NULL}, -1, log, log);
  for (double start = wf_seconds(); !wf_wait(child, is_terminal ? 1 : SECONDS_PER_LINE, &status);
       has_shown = true) {
    wf_buffer output = wf_read_file(plan->log);
    show_progress(step, wf_span_after(wf_buffer_span(&output), before), wf_seconds() - start);
    wf_buffer_free(&output);
  }
  if (has_shown && is_terminal) (void)fputs("\r\033[K", stderr);
  (void)close(log);
  if (!status) return;
  wf_buffer output = wf_read_file(plan->log);
  fail_step(plan, step, wf_span_after(wf_buffer_span(&output), before));
}

static void move_file(const char *from, const char *to) {
  if (rename(from, to)) wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", to, strerror(errno));
}

static void run_steps(const build *plan) {
  const char *name = basename(plan->compiler), *suffix = strstr(name, "clang") + strlen("clang");
  char *project = wf_data_path("instrument"), *work = wf_text("%s/build", plan->folder),
       *jobs = wf_text("-j%zu", plan->jobs), *source = wf_text("-DLLVM_SOURCE=%s", plan->source),
       *config = wf_text("-DLLVM_CONFIG=%s/bin/llvm-config", plan->prefix),
       *c = wf_text("-DCMAKE_C_COMPILER=%s", plan->compiler),
       *cxx =
           wf_text("-DCMAKE_CXX_COMPILER=%.*s++%s", (int)(suffix - plan->compiler), plan->compiler, suffix);
  // CMake refuses its cache once wavefuzz has moved, and drops these settings with it if the compiler has
  // changed.
  char *cache = wf_text("%s/CMakeCache.txt", work);
  (void)unlink(cache);
  // A build that fails or is stopped must not leave the earlier program to be tested in its place.
  char *program = wf_text("%s/bin/llvm-mc", plan->folder), *built = wf_text("%s/llvm-mc", work),
       *target = wf_text("%s/" TARGET_FOLDER, plan->source),
       *copy = wf_text("%s/" WF_BUILT_SOURCE "/llvm/" TARGET_FOLDER, plan->folder);
  if (wf_exists(program)) move_file(program, built);
  run_step(plan, "Copying the source", (const char *[]){"cmake", "-E", "copy_directory", target, copy, NULL});
  run_step(plan, "Reading the checkout",
           (const char *[]){"cmake", "-GNinja", "-S", project, "-B", work, source, config, c, cxx, NULL});
  run_step(plan, "Running llvm-tblgen (step 1 of 2)",
           (const char *[]){"ninja", "-C", work, jobs, "tables", NULL});
  run_step(plan, "Compiling (step 2 of 2)", (const char *[]){"ninja", "-C", work, jobs, NULL});
  move_file(built, program);
  char *const owned[] = {project, work, jobs, source, config, c, cxx, cache, program, built, target, copy};
  for (size_t i = 0; i < WF_COUNT(owned); i++) free(owned[i]);
}

wf_exit run_instrument(const arguments *given) {
  if (!given->path_count || !VALUE(given, OUTPUT))
    wf_die(WF_EXIT_BAD_INPUT, "instrument needs a checkout of LLVM, and a folder to build in: SOURCE -o DIR");
  build plan = {find_source(*given->paths), .jobs = jobs_option(given)};
  plan.version = version_of_source(plan.source);
  char *same_version = wf_text("llvm:%lu", plan.version);
  plan.prefix = find_prefix(VALUE(given, WITH) ? VALUE(given, WITH) : same_version);
  check_lender(&plan);
  check_program("cmake", "cmake");
  check_program("ninja", "ninja-build");
  plan.compiler = find_compiler(&plan);
  check_folder(VALUE(given, OUTPUT));
  wf_lock_folder(VALUE(given, OUTPUT));
  plan.folder = wf_text("%s", VALUE(given, OUTPUT));
  plan.log = wf_text("%s/build.log", plan.folder);
  wf_write_file(plan.log, wf_span_of(""));
  run_steps(&plan);

  // A name of digits alone would be taken for a version.
  wf_buffer text = {0};
  char *subject = wf_text("llvm:%s%s", strchr(plan.folder, '/') ? "" : "./", plan.folder);
  wf_buffer_printf(&text, "Built %s/bin/llvm-mc. Test it with --subject ", plan.folder);
  wf_buffer_quoted(&text, wf_span_of(subject));
  wf_buffer_text(&text, "\n");
  print_text(&text);
  char *const owned[] = {subject,     same_version, plan.source,  plan.prefix,
                         plan.folder, plan.log,     plan.compiler};
  for (size_t i = 0; i < WF_COUNT(owned); i++) free(owned[i]);
  return WF_EXIT_CLEAN;
}
