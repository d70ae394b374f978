#include "oracles/subjects/coverage/symbols.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/names.h"
#include "oracles/base/process.h"
#include "oracles/subjects/stack.h"

#define SYMBOLIZER "llvm-symbolizer"
#define SECONDS 60
#define ANONYMOUS "(anonymous namespace)::"

// Parameters, template arguments and ABI tags are in brackets, and a return type comes before a blank.
const char *wf_plain_function_name(wf_span name) {
  wf_buffer whole = {0}, plain = {0};
  wf_put_demangled(&whole, wf_intern(name));
  int depth = 0;
  for (wf_span rest = wf_buffer_span(&whole); rest.size; rest = wf_span_after(rest, 1)) {
    if (wf_span_starts(rest, ANONYMOUS)) {
      rest = wf_span_after(rest, strlen(ANONYMOUS) - 1);
      continue;
    }
    // The first parameters end the name, so a lambda is named after the function that it is in.
    if (!depth && *rest.data == '(') break;
    if (!depth && wf_span_starts(rest, "operator")) {
      wf_buffer_add(&plain,
                    wf_span_starts(rest, "operator()") ? wf_span_of("operator()") : wf_span_cut(&rest, '('));
      break;
    }
    depth += *rest.data == '<' || *rest.data == '[';
    if (!depth && *rest.data == ' ')
      plain.size = 0;
    else if (!depth)
      wf_buffer_add(&plain, wf_span_first(rest, 1));
    depth -= depth && (*rest.data == '>' || *rest.data == ']');
  }
  const char *kept = wf_intern(wf_buffer_span(&plain));
  wf_buffer_free(&whole);
  wf_buffer_free(&plain);
  return kept;
}

const char *wf_plain_path(wf_span path) {
  while (wf_span_starts(path, "./")) path = wf_span_after(path, strlen("./"));
  return wf_intern(path);
}

bool wf_is_system_header(const char *path) {
  return wf_span_starts(wf_span_of(path), "/usr/include/") || strstr(path, "/include/c++/");
}

static char *find_symbolizer(const char *path) {
  char *copy = wf_text("%s", path), *program = wf_text("%s/" SYMBOLIZER, dirname(copy));
  free(copy);
  if (!access(program, X_OK)) return program;
  free(program);
  program = wf_find_program(SYMBOLIZER);
  if (!program)
    wf_die(WF_EXIT_CANNOT_RUN, "the lines of %s need " SYMBOLIZER " in PATH; on Debian, install llvm", path);
  return program;
}

// FILE:LINE:COLUMN
static wf_source_place read_frame(wf_span function, wf_span place) {
  const char *column = memrchr(place.data, ':', place.size),
             *line = column ? memrchr(place.data, ':', (size_t)(column - place.data)) : NULL;
  return (wf_source_place){wf_plain_path(wf_span_first(place, line ? (size_t)(line - place.data) : 0)),
                           wf_plain_function_name(function),
                           line ? (unsigned)strtoul(line + 1, NULL, 10) : 0};
}

// It prints two lines for each frame, and an empty one after each address.
void wf_symbolize(const char *path, const uint64_t *addresses, size_t count,
                  void (*take)(void *context, size_t index, wf_source_place place), void *context) {
  if (!count) return;
  wf_buffer input = {0};
  for (size_t i = 0; i < count; i++) wf_buffer_printf(&input, "0x%" PRIx64 "\n", addresses[i]);
  char *program = find_symbolizer(path), *object = wf_text("--obj=%s", path);
  const char *const settings[] = {"DEBUGINFOD_URLS=", "LLVM_SYMBOLIZER_OPTS=", NULL};
  wf_run run =
      wf_run_program((const char *[]){program, object, NULL}, settings, wf_buffer_span(&input), SECONDS);
  if (run.status) wf_die(WF_EXIT_CANNOT_RUN, "%s cannot read %s: %.300s", program, path, run.errors.data);
  wf_span rest = wf_buffer_span(&run.output);
  for (size_t index = 0; rest.size && index < count;) {
    wf_span function = wf_span_cut(&rest, '\n');
    if (function.size)
      take(context, index, read_frame(function, wf_span_cut(&rest, '\n')));
    else
      index++;
  }
  wf_run_free(&run);
  wf_buffer_free(&input);
  free(object);
  free(program);
}
