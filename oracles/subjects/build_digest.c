#include "oracles/subjects/build_digest.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/subjects/llvm/compiler.h"
#include "oracles/subjects/llvm/llvm.h"

#define BETWEEN_WORDS " \t\n'\"|;&()="

// Frees the path, which may be NULL.
static uint64_t add_file(uint64_t digest, char *path) {
  struct stat status;
  if (path && !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, R_OK)) {
    wf_input file = wf_open_input(path);
    digest = wf_hash(file.bytes, digest);
    wf_close_input(&file);
  }
  free(path);
  return digest;
}

static uint64_t digest_of_llvm(const wf_subject *subject) {
  static const char *const tools[] = {"llvm-mc", "llvm-objdump", "llc"};
  uint64_t digest = 0;
  for (size_t i = 0; i < WF_COUNT(tools); i++) digest = add_file(digest, wf_find_tool(subject, tools[i]));
  wf_names libraries = wf_find_libraries(subject->program, "libLLVM*");
  for (size_t i = 0; i < libraries.count; i++) digest = add_file(digest, wf_text("%s", libraries.items[i]));
  wf_names_free(&libraries);
  return digest;
}

// The length of the word at `at`. A path with blanks is one word if it is in quotes.
static size_t word_length(const char *command, const char *at) {
  const char *closing = at > command && strchr("'\"", at[-1]) ? strchr(at, at[-1]) : NULL;
  bool is_path = closing && wf_exists(wf_intern((wf_span){at, (size_t)(closing - at)}));
  return is_path ? (size_t)(closing - at) : strcspn(at, BETWEEN_WORDS);
}

// A file that the command is redirected to is a log, and no part of the build.
static uint64_t digest_of_command(const char *command) {
  uint64_t digest = 0;
  const char *at = command;
  for (bool is_log = false; *(at += strspn(at, BETWEEN_WORDS));) {
    char *word = wf_text("%.*s", (int)word_length(command, at), at);
    at += strlen(word);
    if (!is_log) digest = add_file(digest, wf_exists(word) ? wf_text("%s", word) : wf_find_program(word));
    is_log = at[-1] == '>' || !strcmp(word, "tee");
    free(word);
  }
  return digest;
}

static void add_recording(void *digest, const char *path) {
  *(uint64_t *)digest = add_file(*(uint64_t *)digest, wf_text("%s", path));
}

uint64_t wf_build_digest(const wf_subject *subject) {
  wf_span rest = wf_span_of(subject->spec), kind = wf_span_cut(&rest, ':');
  if (subject->program) return digest_of_llvm(subject);
  if (wf_span_is(kind, "pipe")) return digest_of_command(wf_intern(rest));
  if (wf_span_is(kind, "plugin")) return add_file(0, wf_text("%.*s", WF_SPAN_ARGS(rest)));
  uint64_t digest = 0;
  if (!wf_exists(wf_intern(rest)))
    return add_file(0, wf_text("/proc/self/exe")); // the core, or what it ships
  wf_each_file(wf_intern(rest), add_recording, &digest);
  return digest;
}

bool wf_digest_covers_build(const wf_subject *subject) {
  if (!subject->program) return subject->kind != WF_SUBJECT_LIVE;
  wf_input file = wf_open_input(subject->program);
  bool is_script = wf_span_starts(file.bytes, "#!");
  wf_close_input(&file);
  return !is_script;
}
