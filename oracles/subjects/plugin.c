// A plug-in runs in a child of this program. One that is built with a sanitizer or for an engine loads only
// where those runtimes are, so a harness serves it through the pipe protocol.
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "oracles/base/files.h"
#include "oracles/base/names.h"
#include "oracles/subjects/coverage/subject_coverage.h"
#include "oracles/subjects/isolate.h"

typedef struct {
  wf_subject base;
  wf_isolate *isolate;
  wf_buffer greeting; // the name, the version and the offers, each with a terminator
} plugin;

static void ask(wf_subject *base, wf_limits limits, const wf_case *cases, size_t count, wf_answer *answers,
                wf_arena *arena) {
  size_t *chosen = wf_allocate(count, sizeof *chosen), wanted = 0;
  for (size_t i = 0; i < count; i++) {
    answers[i] = (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_of("this is not one instruction")};
    if (wf_is_askable(&base->offers, &cases[i])) chosen[wanted++] = i;
  }
  wf_isolate_ask(((plugin *)base)->isolate, limits, cases, chosen, wanted, answers, arena);
  free(chosen);
}

static void forget(wf_subject *base) { wf_isolate_forget(((plugin *)base)->isolate); }

static void close_plugin(wf_subject *base) {
  plugin *self = (plugin *)base;
  wf_isolate_close(self->isolate);
  wf_buffer_free(&self->greeting);
  free(self);
}

// Whether the library needs a symbol whose name starts like this.
static bool needs(const char *path, const char *start) {
  bool found = false;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  Elf *file =
      descriptor >= 0 && elf_version(EV_CURRENT) ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
  for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file, section));) {
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *table =
        gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
      const char *name = elf_strptr(file, header.sh_link, symbol.st_name);
      found |= name && symbol.st_shndx == SHN_UNDEF && wf_span_starts(wf_span_of(name), start);
    }
  }
  (void)elf_end(file);
  if (descriptor >= 0) (void)close(descriptor);
  return found;
}

static wf_subject *open_in_harness(const char *path, const char *engine, double timeout) {
  char *name = wf_text("wavefuzz-bytes-%s", engine ? engine : "libfuzzer"), *harness = wf_program_path(name);
  wf_buffer command = {0};
  // In the engines too, clang's runtime would empty ./default.profraw.
  if (setenv("LLVM_PROFILE_FILE", "/dev/null", false)) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  wf_subject_coverage *coverage = wf_subject_coverage_open(path, timeout);
  if (coverage) wf_buffer_printf(&command, "%s ", coverage->setting);
  wf_buffer_text(&command, "__AFL_DEFER_FORKSRV=1 "); // or AFL++'s runtime refuses code that is loaded late
  wf_buffer_text(&command, "ASAN_OPTIONS=handle_abort=1:handle_sigill=1:detect_leaks=0 "
                           "UBSAN_OPTIONS=print_stacktrace=1 " WF_SERVE_VARIABLE "=");
  wf_buffer_quoted(&command, wf_span_of(path));
  wf_buffer_text(&command, " exec ");
  wf_buffer_quoted(&command, wf_span_of(harness));
  wf_subject *subject = wf_open_pipe(wf_intern(wf_buffer_span(&command)), timeout);
  subject->offers.takes_batches = false; // the harness answers each request at once
  subject->offers.wants_raw = false;     // and makes the fields raw itself
  subject->engine = engine;
  subject->coverage = coverage;
  subject->instrumented = engine ? wf_intern(wf_span_of(path)) : NULL;
  wf_buffer_free(&command);
  free(harness);
  free(name);
  return subject;
}

wf_subject *wf_open_plugin(const char *file, double timeout) {
  static const wf_isolated_code code = {wf_plugin_load, NULL, wf_plugin_answer, false};
  char *path = wf_text("%s%s", strchr(file, '/') ? "" : "./", file); // or dlopen would search for it
  const char *engine = needs(path, "__afl_area_ptr")         ? "afl"
                       : needs(path, "__sanitizer_cov_8bit") ? "libfuzzer"
                                                             : NULL;
  if (!engine && needs(path, "__sanitizer_cov_"))
    wf_die(WF_EXIT_CANNOT_RUN,
           "the plug-in %s has coverage of a kind that neither engine reads; " WF_PLUGIN_FLAGS, file);
  if (engine || needs(path, "__asan_") || needs(path, "__ubsan_")) {
    wf_subject *served = open_in_harness(path, engine, timeout);
    free(path);
    return served;
  }
  plugin *self = wf_allocate(1, sizeof *self);
  self->isolate = wf_isolate_open(&code, path, &self->greeting);
  if (!self->isolate) wf_die(WF_EXIT_CANNOT_RUN, "cannot load the plug-in %s: %s", file, self->greeting.data);
  free(path);
  char *rest = self->greeting.data, *name = strsep(&rest, "\t"), *version = strsep(&rest, "\t");
  self->base = (wf_subject){.kind = WF_SUBJECT_LIVE,
                            .name = name,
                            .version = version,
                            .offers = wf_read_offers(rest),
                            .timeout = timeout,
                            .ask = ask,
                            .close = close_plugin,
                            .forget = forget};
  return &self->base;
}
