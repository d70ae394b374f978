#include "oracles/code/kernel_files.h"

#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/code/run_lines.h"
#include "oracles/kernels/options.h"
#include "oracles/subjects/llvm/compiler.h"
#include "oracles/subjects/llvm/triples.h"

#define NO_GPU "it names no GPU; give one with --cpu"

bool wf_is_kernel_file(const char *path) {
  return wf_is_ir(path) || (strrchr(path, '.') && !strcasecmp(strrchr(path, '.'), ".s"));
}

// Takes off `rest` all up to the end of the next string that follows `mark`, and returns that string.
static wf_span cut_string_after(wf_span *rest, const char *mark) {
  const char *start = wf_span_find(*rest, mark);
  *rest = start ? wf_span_after(*rest, (size_t)(start - rest->data) + strlen(mark)) : (wf_span){0};
  return wf_span_cut(rest, '"');
}

// ---- Source ----

static const char *send_source(wf_span text, const wf_machine *assumed, wf_case_sink sink) {
  wf_span rest = text, target = cut_string_after(&rest, ".amdgcn_target \"");
  for (size_t i = 0; i < 4; i++) (void)wf_span_cut(&target, '-'); // the parts of the triple
  const wf_machine *named =
      target.size ? wf_machine_named(target, wf_span_of(assumed ? assumed->features : "-")) : NULL;
  wf_run_lines runs = wf_read_run_lines(text, NULL);
  size_t sent = 0;
  for (const wf_run_line *each = runs.items; each < runs.items + runs.count; each++)
    if (each->verb == WF_ASM && !each->part)
      sink.take(sink.context, &(wf_case){WF_FILE, each->machine, text}, NULL), sent++;
  free(runs.items);
  if (!sent && (named || assumed))
    sink.take(sink.context, &(wf_case){WF_FILE, named ? named : assumed, text}, NULL), sent++;
  return sent ? NULL : NO_GPU;
}

// ---- Programs ----

typedef struct {
  wf_span body;              // without its comments
  wf_span cpu, features;     // that its functions ask for
  const wf_machine *assumed; // for a command that names no GPU; NULL while others may
  wf_case_sink sink;
  wf_map sent;
  size_t commands; // that run llc for a GCN GPU
} program;

// Returns false if functions ask for several values, since no one set of options then assembles the text.
static bool read_attribute(wf_span body, const char *mark, wf_span *out) {
  *out = cut_string_after(&body, mark);
  for (wf_span each; (each = cut_string_after(&body, mark)).size;)
    if (!wf_span_equal(each, *out)) return false;
  return true;
}

static void send_program(program *program, wf_span cpu, wf_span features, wf_span options) {
  wf_buffer all = {0}, mode = {0}, text = {0};
  const wf_machine *assumed = cpu.size ? NULL : program->assumed;
  if (assumed && strcmp(assumed->features, "-") != 0) wf_buffer_printf(&all, ",%s", assumed->features);
  if (features.size) wf_buffer_add(&all, features);
  if (program->features.size) wf_buffer_printf(&all, ",%.*s", WF_SPAN_ARGS(program->features));
  wf_put_mode_features(&mode, wf_buffer_span(&all));
  wf_buffer_printf(&text, WF_PROGRAM_MARK "%.*s%s%s\n", WF_SPAN_ARGS(options), all.size ? " -mattr=" : "",
                   all.size ? all.data + 1 : "");
  wf_buffer_add(&text, program->body);
  const wf_case one = {WF_LLC,
                       wf_machine_named(assumed ? wf_span_of(assumed->cpu) : cpu, wf_buffer_span(&mode)),
                       wf_buffer_span(&text)};
  if (one.machine->known && wf_llvm_assembles(one.machine->target.gpu) &&
      (!program->cpu.size || wf_span_is(program->cpu, wf_gpu_name(one.machine))) &&
      wf_map_add(&program->sent, wf_case_hash(&one)))
    program->sink.take(program->sink.context, &one, NULL);
  wf_buffer_free(&all), wf_buffer_free(&mode), wf_buffer_free(&text);
}

// The next option, with one dash, and with its value after `=` even if that is a word of its own. The input
// and the output are passed over.
static bool take_option(wf_span *rest, wf_buffer *out) {
  wf_span word = wf_span_word(rest);
  while (word.size && (*word.data != '-' || word.size == 1)) word = wf_span_word(rest);
  wf_span next = wf_first_word(*rest);
  out->size = 0;
  for (size_t i = wf_span_starts(word, "--"); i < word.size; i++)
    if (!strchr("'\"", word.data[i])) wf_buffer_add(out, (wf_span){word.data + i, 1});
  if (!wf_span_find(word, "=") && next.size && !strchr("-<>%2", *next.data))
    wf_buffer_printf(out, "=%.*s", WF_SPAN_ARGS(wf_span_word(rest)));
  return word.size;
}

// Whether -mattr sets only the wave size and True16. Other features of a RUN line with no -mcpu are meant for
// llc's default GPU: on gfx1250, -fast-fmaf also turns off the generation's feature, which implies it.
static bool suits_any_gpu(wf_span features) {
  wf_buffer mode = {0};
  wf_put_mode_features(&mode, features);
  bool has_only_modes = !features.size || wf_span_equal(wf_buffer_span(&mode), wf_span_after(features, 1));
  wf_buffer_free(&mode);
  return has_only_modes;
}

// Only a command that compiles the file as it is counts. One that is expected to fail starts with `not`.
static void read_command(void *context, wf_span pipeline) {
  static const char *const idle[] = {"-o", "-filetype", "-verify-machineinstrs", "-show-mc-encoding",
                                     "-asm-verbose"};
  program *program = context;
  wf_span rest = wf_span_cut(&pipeline, '|'), cpu = {0};
  wf_buffer word = {0}, options = {0}, features = {0};
  bool counts =
      wf_span_is(wf_span_word(&rest), "llc") && !wf_span_find(rest, "%t") && !wf_span_find(rest, "%S");
  while (counts && take_option(&rest, &word)) {
    wf_span value = wf_buffer_span(&word), name = wf_span_cut(&value, '='), system = value,
            architecture = wf_span_cut(&system, '-');
    bool is_idle = false, is_triple = wf_span_is(name, "-mtriple") || wf_span_is(name, "-march");
    for (size_t i = 0; i < WF_COUNT(idle); i++) is_idle |= wf_span_is(name, idle[i]);
    if (is_triple && !cpu.size && wf_span_starts(architecture, WF_SUBARCH) &&
        architecture.size > strlen(WF_SUBARCH))
      cpu = wf_span_of(wf_intern(wf_gpu_of_subarch(architecture)));
    if (is_triple) counts = wf_span_starts(architecture, "amdg");
    if (wf_span_is(name, "-mcpu"))
      cpu = wf_span_of(wf_intern(value));
    else if (wf_span_is(name, "-mattr"))
      wf_buffer_printf(&features, ",%.*s", WF_SPAN_ARGS(value));
    else if (is_triple && system.size)
      wf_buffer_printf(&options, " -mtriple=amdgcn-%.*s", WF_SPAN_ARGS(system));
    else if (!is_triple && !is_idle && (counts = wf_is_harmless_option(wf_buffer_span(&word))))
      wf_buffer_printf(&options, " %s", word.data);
  }
  if (!cpu.size) cpu = program->cpu;
  program->commands += cpu.size || !counts;
  if (counts && (cpu.size || (program->assumed && suits_any_gpu(wf_buffer_span(&features)))))
    send_program(program, cpu, wf_buffer_span(&features), wf_buffer_span(&options));
  wf_buffer_free(&word), wf_buffer_free(&options), wf_buffer_free(&features);
}

static const char *send_programs(wf_span text, const wf_machine *assumed, wf_case_sink sink) {
  wf_buffer body = {0};
  for (wf_span rest = text; rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n'), content = wf_span_trim(line);
    if (content.size && *content.data != ';') wf_buffer_add(&body, line), wf_buffer_text(&body, "\n");
  }
  program state = {wf_buffer_span(&body), .sink = sink};
  bool has_one_target = read_attribute(state.body, "\"target-cpu\"=\"", &state.cpu) &&
                        read_attribute(state.body, "\"target-features\"=\"", &state.features);
  bool is_test = has_one_target && wf_each_run_line(text, read_command, &state).is_lit_test;
  state.assumed = assumed;
  if (is_test && !state.commands) (void)wf_each_run_line(text, read_command, &state);
  if (has_one_target && !is_test) read_command(&state, wf_span_of("llc"));
  const char *why = state.sent.count  ? NULL
                    : !has_one_target ? "its functions are for several targets"
                    : assumed && assumed->known && !wf_llvm_assembles(assumed->target.gpu)
                        ? "LLVM has no assembler for this GPU, so only `diff` compiles for it"
                    : state.commands ? "no RUN line compiles all of it for a GCN GPU"
                                     : NO_GPU;
  wf_map_free(&state.sent);
  wf_buffer_free(&body);
  return why;
}

const char *wf_read_kernel_file(const char *path, const wf_machine *assumed, wf_case_sink sink) {
  wf_buffer file = wf_read_file(path);
  wf_normalize_text(&file);
  const char *why = (wf_is_ir(path) ? send_programs : send_source)(wf_buffer_span(&file), assumed, sink);
  wf_buffer_free(&file);
  return why;
}
