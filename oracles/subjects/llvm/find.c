// Where an LLVM's program and library are.
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/subjects/llvm/llvm.h"

#define NEWEST_TRIED 40
#define OLDEST_TRIED 11

static char *find_version(int version) {
  char *name = wf_text("llvm-mc-%d", version), *path = wf_find_program(name);
  free(name);
  return path;
}

// Frees the path.
static bool is_program(char *path) {
  bool is_one = !access(path, X_OK) && !wf_is_folder(path);
  free(path);
  return is_one;
}

// Whether PATH has a folder with a plain llvm-mc, as a build tree is, before any with a numbered one. Beside
// numbered ones, a plain llvm-mc is only the distribution's default, and often the oldest.
static bool is_plain_name_first(void) {
  const char *folders = getenv("PATH");
  bool has_plain = false, has_numbered = false;
  for (wf_span rest = wf_span_of(folders ? folders : ""); rest.size && !has_plain && !has_numbered;) {
    wf_span folder = wf_span_cut(&rest, ':');
    for (int version = OLDEST_TRIED; version <= NEWEST_TRIED; version++)
      has_numbered |= is_program(wf_text("%.*s/llvm-mc-%d", WF_SPAN_ARGS(folder), version));
    has_plain = is_program(wf_text("%.*s/llvm-mc", WF_SPAN_ARGS(folder)));
  }
  return has_plain && !has_numbered;
}

char *wf_installed_llvm_mc(unsigned version) {
  if (version) return find_version((int)version);
  char *path = is_plain_name_first() ? wf_find_program("llvm-mc") : NULL;
  for (int each = NEWEST_TRIED; each >= OLDEST_TRIED && !path; each--) path = find_version(each);
  return path ? path : wf_find_program("llvm-mc");
}

char *wf_find_llvm_mc(const char *which) {
  char *end = NULL, *path = NULL;
  long version = strtol(which, &end, 10);
  if (!*which) {
    path = wf_installed_llvm_mc(0);
    if (!path) wf_die(WF_EXIT_CANNOT_RUN, "no llvm-mc is in PATH; on Debian, install llvm-22");
  } else if (!*end) {
    path = find_version((int)version);
    if (!path)
      wf_die(WF_EXIT_CANNOT_RUN, "llvm-mc-%s is not in PATH; on Debian, install llvm-%s", which, which);
  } else {
    path = wf_text("%s/bin/llvm-mc", which);
    if (access(path, X_OK)) wf_die(WF_EXIT_CANNOT_RUN, "there is no program %s", path);
  }
  return path;
}

// Asked as ldd asks, the dynamic loader prints "NAME => PATH (ADDRESS)" for each library and runs nothing.
wf_names wf_find_libraries(const char *program, const char *pattern) {
  wf_run run = wf_run_program((const char *[]){program, "--version", NULL},
                              (const char *[]){"LD_TRACE_LOADED_OBJECTS=1", NULL}, (wf_span){0}, 60);
  wf_names paths = {0};
  for (wf_span rest = wf_buffer_span(&run.output); rest.size;) {
    wf_span line = wf_span_trim(wf_span_cut(&rest, '\n'));
    const char *arrow = wf_span_find(line, " => "), *address = memrchr(line.data, '(', line.size);
    if (!arrow || !address || address <= arrow + strlen(" => ")) continue;
    char *name = wf_text("%.*s", (int)(arrow - line.data), line.data);
    const char *path = arrow + strlen(" => ");
    if (!fnmatch(pattern, name, FNM_EXTMATCH))
      (void)wf_names_add(&paths, wf_intern((wf_span){path, (size_t)(address - 1 - path)}));
    free(name);
  }
  wf_run_free(&run);
  return paths;
}

char *wf_find_llvm_library(const char *program) {
  wf_names paths = wf_find_libraries(program, "libLLVM?(-[0-9]*).so*");
  char *library = paths.count ? wf_text("%s", *paths.items) : NULL;
  wf_names_free(&paths);
  return library;
}
