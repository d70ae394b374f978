// Commands that show a finding with LLVM's own tools, and nothing of ours.
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "oracles/judge/kernels.h"
#include "oracles/kernels/laws.h"
#include "oracles/kernels/options.h"
#include "oracles/subjects/llvm/triples.h"
#include "triage/store/findings.h"

void wf_put_llvm_mc(wf_buffer *out, const char *program, unsigned release, const wf_machine *machine) {
  wf_buffer_quoted(out, wf_span_of(program));
  wf_buffer_text(out, " -triple=amdgcn -mcpu=");
  wf_buffer_quoted(out, wf_span_of(wf_gpu_name(machine)));
  if (!strcmp(machine->features, "-")) return;
  wf_buffer_text(out, " -mattr=");
  wf_buffer_quoted(out, wf_span_of(wf_features_for_llvm(machine->features, release)));
}

void wf_put_byte_list(wf_buffer *out, wf_span bytes) {
  for (size_t i = 0; i < bytes.size; i++)
    wf_buffer_printf(out, "%s0x%02x", i ? "," : "", wf_bytes_of(bytes)[i]);
}

typedef struct {
  wf_buffer out;
  const wf_finding *finding;
  const char *llvm_mc;
  unsigned release;
  wf_tool_options options; // of a kernel case
} script;

// ---- One instruction ----

static void put_question(script *to, const wf_case *one) {
  wf_buffer *out = &to->out;
  if (one->verb == WF_DIS) {
    wf_buffer_text(out, "echo "), wf_put_byte_list(out, one->input);
  } else if (wf_is_plain_text(one->input)) {
    wf_buffer_text(out, wf_span_find(one->input, "\\") ? "printf '%s\\n' " : "echo "),
        wf_buffer_quoted(out, one->input);
  } else {
    wf_buffer_text(out, "printf '");
    for (const uint8_t *each = wf_bytes_of(one->input); each < wf_bytes_of(one->input) + one->input.size;
         each++)
      wf_buffer_printf(out, *each < ' ' || *each > '~' || strchr("'%\\", *each) ? "\\%03o" : "%c", *each);
    wf_buffer_text(out, "\\n'");
  }
  wf_buffer_text(out, " | ");
  wf_put_llvm_mc(out, to->llvm_mc, to->release, one->machine);
  wf_buffer_text(out, one->verb == WF_DIS ? " -disassemble -show-encoding" : " -show-encoding");
}

// A round trip has a command for each of its steps.
static void put_instruction(script *to) {
  const wf_finding *finding = to->finding;
  wf_case first = finding->example, back;
  // A case that was not shrunk has more instructions after its own.
  if (first.verb == WF_DIS && wf_has_instruction(&finding->answer) && finding->answer.bytes.size &&
      wf_has_instruction(&finding->expected))
    first.input = wf_span_first(first.input, MAX(finding->answer.bytes.size, finding->expected.bytes.size));
  put_question(to, &first);
  bool is_about_round_trip =
      finding->kind == WF_VERDICT_UNASSEMBLABLE || finding->kind == WF_VERDICT_ROUNDTRIP;
  if (!(is_about_round_trip || wf_has_round_trip(finding)) ||
      !wf_question_back(&finding->example, &finding->answer, &finding->expected, &back))
    return;
  wf_buffer_text(&to->out, "\n");
  put_question(to, &back);
}

// ---- A file or a program ----

static void put_word(script *to, const char *before, const char *word) {
  wf_buffer_text(&to->out, before);
  wf_buffer_quoted(&to->out, wf_span_of(word));
}

// Starts a line with the tool of this name beside llvm-mc, or else with the one in PATH: an instrumented
// build has no llvm-objdump.
static void put_tool(script *to, const char *name) {
  const char *own = strstr(basename(to->llvm_mc), "llvm-mc");
  char *path = own ? wf_text("%.*s%s%s", (int)(own - to->llvm_mc), to->llvm_mc, name, own + strlen("llvm-mc"))
                   : wf_text("%s", name);
  bool is_missing = strchr(path, '/') && !access(to->llvm_mc, X_OK) && access(path, X_OK);
  put_word(to, "\n", is_missing ? name : path);
  free(path);
}

static void put_target(script *to, const char *triple_option) {
  put_word(to, triple_option, "amdgcn");
  if (*to->options.system) put_word(to, "", to->options.system);
  put_word(to, " -mcpu=", wf_gpu_name(to->finding->example.machine));
  if (*to->options.features) put_word(to, " -mattr=", to->options.features);
}

static void put_assembling(script *to, const char *words) {
  put_tool(to, "llvm-mc"), put_target(to, " -triple=");
  wf_buffer_printf(&to->out, " %s", words);
}

static void put_compiling(script *to, const char *words) {
  put_tool(to, "llc"), put_target(to, " -mtriple=");
  for (wf_span rest = wf_span_of(to->options.others); rest.size;)
    put_word(to, " ", wf_intern(wf_span_word(&rest)));
  wf_buffer_printf(&to->out, " %s", words);
}

static void put_listing(script *to, const char *options, const char *files) {
  put_tool(to, "llvm-objdump");
  if (*to->options.mode && !strstr(options, "-s")) put_word(to, " --mattr=", to->options.mode);
  wf_buffer_printf(&to->out, " %s %s", options, files);
}

static void put_file(script *to, const char *name) {
  const wf_span text = to->finding->example.input;
  wf_buffer end = {0};
  do wf_buffer_text(&end, "END");
  while (wf_span_find(text, end.data));
  wf_buffer_printf(&to->out, "cat >%s <<'%s'\n%.*s%s%s", name, end.data, WF_SPAN_ARGS(text),
                   text.data[text.size - 1] == '\n' ? "" : "\n", end.data);
  wf_buffer_free(&end);
}

// The text that is assembled again comes to be in again.s.
static void put_second_step(script *to, wf_step step, const wf_breach *breach) {
  bool is_of_descriptor =
      breach ? breach->topic == WF_ABOUT_DESCRIPTOR || *breach->place == '.' ||
                   (breach->topic == WF_ABOUT_OMISSION && strcmp(breach->cause, WF_AN_INSTRUCTION) != 0)
             : wf_span_find(to->finding->example.input, ".amdhsa_kernel") != NULL;
  if (step == WF_OF_PRINTED) put_assembling(to, "-o again.s case.s");
  if (step == WF_OF_COMPILED) put_compiling(to, "-o again.s case.ll");
  if (step != WF_OF_LISTING) return;
  if (is_of_descriptor)
    put_listing(
        to, "-D -j .text -j .rodata",
        "case.o 2>/dev/null | sed -n '/^.amdhsa_kernel/,/^.end_amdhsa_kernel/p;/rror/p' | tee again.s");
  else
    put_listing(to, "-d", "case.o | tee case.txt\nsed -n 's,// .*,,p' case.txt >again.s");
}

static void put_kernel(script *to) {
  const wf_finding *finding = to->finding;
  wf_breaches all = wf_breaches_of(&finding->example, &finding->answer, &finding->expected);
  const wf_breach *breach = wf_breach_named_in(&all, finding->signature);
  wf_step step = breach ? breach->step : wf_step_of_death(&finding->answer);
  wf_topic topic = breach ? breach->topic : WF_ABOUT_REFUSAL;
  bool is_program = finding->example.verb == WF_LLC;
  put_file(to, is_program ? "case.ll" : "case.s");
  (is_program ? put_compiling : put_assembling)(to, is_program ? "-filetype=obj -o case.o case.ll"
                                                               : "-filetype=obj -o case.o case.s");
  put_second_step(to, step, breach);
  if (step != WF_OF_OBJECT && topic <= WF_ABOUT_METADATA)
    put_assembling(to, "-filetype=obj -o again.o again.s");
  if (topic == WF_ABOUT_SIZE)
    wf_buffer_text(&to->out, "\ngrep codeLenInByte again.s"), put_listing(to, "-t", "case.o");
  const char *objects = step == WF_OF_OBJECT ? "case.o" : "case.o again.o";
  if (topic >= WF_ABOUT_SECTION && topic <= WF_ABOUT_METADATA)
    put_tool(to, "llvm-readelf"), wf_buffer_printf(&to->out, " %s %s",
                                                   topic == WF_ABOUT_HEADER     ? "-h"
                                                   : topic == WF_ABOUT_METADATA ? "-n"
                                                                                : "-S -g",
                                                   objects);
  else if (topic >= WF_ABOUT_ACCEPTANCE && topic <= WF_ABOUT_DATA)
    put_listing(to,
                topic == WF_ABOUT_CODE || topic == WF_ABOUT_RELOCATION ? "-d -r"
                : topic == WF_ABOUT_SYMBOL                             ? "-t"
                                                                       : "-s",
                objects);
  wf_breaches_free(&all);
}

static bool is_plain_file(wf_span text) {
  for (size_t i = 0; i < text.size; i++)
    if (!wf_is_plain_text((wf_span){text.data + i, 1}) && text.data[i] != '\n' && text.data[i] != '\t')
      return false;
  return true;
}

wf_buffer wf_native_command(const wf_finding *finding, bool for_anyone) {
  const wf_case *one = &finding->example;
  script state = {.finding = finding,
                  for_anyone ? "llvm-mc" : finding->setting.tool,
                  (unsigned)strtoul(finding->setting.version, NULL, 10)};
  wf_arena arena = {0};
  if (!*finding->setting.tool || *finding->earlier || !one->input.size) return state.out;
  if (one->verb <= WF_ASM) put_instruction(&state);
  if (one->verb >= WF_FILE && is_plain_file(one->input) &&
      !wf_read_tool_options(one, wf_features_for_llvm(one->machine->features, state.release), &arena,
                            &state.options))
    put_kernel(&state);
  wf_arena_free(&arena);
  return state.out;
}
