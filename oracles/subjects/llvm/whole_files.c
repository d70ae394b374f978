#include "oracles/subjects/llvm/whole_files.h"

#include <libgen.h>
#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/triples.h"

#define SECONDS 60

static const char *failure(const char *program, const wf_run *run) {
  wf_buffer text = {0};
  wf_buffer_printf(&text, "%s cannot expand it: ", strrchr(program, '/') + 1);
  if (run->timed_out)
    wf_buffer_text(&text, "it takes more than a minute, or gives more than 1 GiB");
  else
    wf_buffer_add(&text, wf_llvm_first_error(wf_buffer_span(&run->errors)));
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

// llvm-mc takes the features of a target id, as in gfx90a:xnack+, only through -mattr.
static char *features_option(const wf_machine *machine) {
  wf_buffer option = {0};
  wf_span settings = wf_span_of(machine->cpu);
  wf_buffer_printf(&option, "-mattr=%s",
                   strcmp(machine->features, "-") ? wf_features_for_llvm(machine->features, 0) : "");
  for ((void)wf_span_cut(&settings, ':'); settings.size;) {
    wf_span each = wf_span_cut(&settings, ':');
    if (each.size)
      wf_buffer_printf(&option, ",%c%.*s", each.data[each.size - 1], (int)each.size - 1, each.data);
  }
  return option.data;
}

static wf_run run_for_system(const char *program, const char *system, wf_span source,
                             const wf_source_setting *setting, wf_llvm_output kind) {
  const char *gpu = wf_gpu_name(setting->machine);
  char *path = wf_text("%s", setting->path), **words = NULL;
  size_t count = 0;
  WF_PUSH(words, count, wf_text("%s", program));
  WF_PUSH(words, count, wf_text("-triple=%s%s", wf_llvm_architecture(program, gpu), system));
  WF_PUSH(words, count, wf_text("-mcpu=%s", gpu));
  WF_PUSH(words, count, features_option(setting->machine));
  WF_PUSH(words, count, wf_text("-I=%s", dirname(path)));
  WF_PUSH(words, count, wf_text("%s", kind == WF_LLVM_OBJECT ? "-filetype=obj" : "-show-encoding"));
  for (size_t i = 0; setting->symbols && i < setting->symbols->count; i++)
    WF_PUSH(words, count, wf_text("-defsym=%s", setting->symbols->items[i]));
  WF_PUSH(words, count, (char *)NULL);
  wf_run run = wf_run_program((const char *const *)words,
                              (const char *[]){"LLVM_DISABLE_SYMBOLIZATION=1", NULL}, source, SECONDS);
  while (count) free(words[--count]);
  free(words), free(path);
  return run;
}

// Each operating system has directives that the other refuses, so both are tried. The error is that of the
// one that has fewer.
const char *wf_llvm_assemble_file(wf_span source, const wf_source_setting *setting, wf_llvm_output kind,
                                  wf_buffer *out) {
  static const char *const systems[] = {"-amd-amdhsa", "-mesa-mesa3d"};
  char *program = wf_installed_llvm_mc(0);
  if (!program)
    return "it has macros, conditions, repeats, includes or numeric labels, which need llvm-mc; on Debian, "
           "install llvm";
  const char *why = NULL;
  bool continues = true;
  for (size_t i = 0, least = SIZE_MAX; i < WF_COUNT(systems) && continues; i++) {
    wf_run run = run_for_system(program, systems[i], source, setting, kind);
    if (!run.status && !run.timed_out)
      why = NULL, wf_buffer_add(out, wf_buffer_span(&run.output));
    else if (run.errors.size < least)
      why = failure(program, &run), least = run.errors.size;
    continues = why && !run.timed_out;
    wf_run_free(&run);
  }
  free(program);
  return why;
}
