#include "oracles/subjects/llvm/compiler.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "oracles/subjects/llvm/kernel_tools.h"
#include "oracles/subjects/llvm/triples.h"

#define SHIPPED "/seeds/programs/"
#define SECONDS 120
#define ENCODING "; encoding: ["

char *wf_find_tool(const wf_subject *subject, const char *name) {
  return subject->program ? wf_find_beside(subject->program, name) : NULL;
}

static const char *triple_of(const char *llc, const wf_machine *machine) {
  if (machine->known && !wf_llvm_assembles(machine->target.gpu)) return "-mtriple=r600";
  char *option = wf_text("-mtriple=%s", wf_llvm_architecture(llc, wf_gpu_name(machine)));
  const char *kept = wf_intern(wf_span_of(option));
  free(option);
  return kept;
}

// llc says nothing, or only warns, about a GPU that it does not know.
bool wf_llc_knows(const char *llc, const wf_machine *machine) {
  static wf_map lists;
  static wf_span *texts;
  static size_t count;
  uint64_t *number = wf_map_at(&lists, wf_hash_text(llc, wf_hash_text(triple_of(llc, machine), 0)));
  if (!texts || !*number) {
    wf_run run = wf_run_program((const char *[]){llc, triple_of(llc, machine), "-mcpu=help", NULL}, NULL,
                                (wf_span){0}, SECONDS);
    WF_PUSH(texts, count, wf_span_of(wf_intern(wf_buffer_span(&run.errors))));
    *number = count;
    wf_run_free(&run);
  }
  char *line = wf_text("\n  %s ", wf_gpu_name(machine));
  bool knows =
      wf_span_find(texts[*number - 1], line) &&
      (!strstr(machine->features, "+real-true16") || wf_span_find(texts[*number - 1], "\n  real-true16 "));
  free(line);
  return knows;
}

// A byte is 0x12, a fixup's letter, or bits of both kinds after 0b.
static wf_span read_bytes(wf_span list, wf_arena *arena) {
  char *bytes = wf_arena_take(arena, list.size);
  size_t count = 0;
  while (list.size) {
    wf_span item = wf_span_cut(&list, ',');
    unsigned long value = wf_span_starts(item, "0x") ? strtoul(item.data, NULL, 16) : 0;
    for (size_t i = 2; wf_span_starts(item, "0b") && i < item.size; i++)
      value = value << 1 | (item.data[i] == '1');
    bytes[count++] = (char)value;
  }
  return (wf_span){bytes, count};
}

static wf_span squeeze(wf_span text, wf_arena *arena) {
  char *plain = wf_arena_take(arena, text.size + 1);
  size_t size = 0;
  for (size_t i = 0; i < text.size; i++) {
    char c = (char)(text.data[i] == '\t' ? ' ' : text.data[i]);
    if (c != ' ' || (size && plain[size - 1] != ' ')) plain[size++] = c;
  }
  plain[size] = 0;
  return wf_span_trim((wf_span){plain, size});
}

static void read_listing(wf_span rest, wf_compilation *out) {
  wf_span function = {0};
  while (rest.size) {
    wf_span line = wf_span_cut(&rest, '\n'), after = line, code = wf_span_trim(wf_span_cut(&after, ';'));
    const char *comment = wf_span_find(line, ENCODING);
    if (code.size && code.data[code.size - 1] == ':' && wf_span_find(line, "; @"))
      function = wf_arena_copy(&out->arena, wf_span_first(code, code.size - 1));
    if (!comment) continue;
    wf_span list = wf_span_after(line, (size_t)(comment - line.data) + strlen(ENCODING));
    WF_PUSH(out->instructions, out->count,
            ((wf_compiled){function, squeeze(code, &out->arena),
                           read_bytes(wf_span_cut(&list, ']'), &out->arena)}));
  }
}

static wf_run run_llc(const char *llc, const wf_machine *machine, wf_span source, const char *option) {
  char *cpu = wf_text("-mcpu=%s", wf_gpu_name(machine)),
       *features = wf_text("-mattr=%s",
                           strcmp(machine->features, "-") ? wf_features_for_llvm(machine->features, 0) : "");
  wf_run run = wf_run_program(
      (const char *[]){llc, triple_of(llc, machine), cpu, features, "-show-mc-encoding", "-o", "-", option,
                       NULL},
      (const char *[]){"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1", NULL}, source, SECONDS);
  free(cpu);
  free(features);
  return run;
}

wf_compilation wf_compile(const char *llc, const wf_machine *machine, wf_span source) {
  wf_run run = run_llc(llc, machine, source, NULL);
  if (run.status && wf_span_find(wf_buffer_span(&run.errors), "-opaque-pointers")) { // LLVM 14 has to be told
    wf_run_free(&run);
    run = run_llc(llc, machine, source, "-opaque-pointers");
  }
  wf_compilation result = {.outcome.status = run.timed_out             ? WF_STATUS_HANG
                                             : WIFSIGNALED(run.status) ? WF_STATUS_CRASH
                                             : run.status              ? WF_STATUS_REJECT
                                                                       : WF_STATUS_OK};
  wf_span first = wf_llvm_first_error(wf_buffer_span(&run.errors));
  const char *message = wf_span_find(first, "error: ");
  if (run.status)
    result.outcome.text = wf_arena_copy(
        &result.arena,
        wf_span_first(message ? wf_span_after(first, (size_t)(message - first.data)) : first, 200));
  if (!run.status) read_listing(wf_buffer_span(&run.output), &result);
  wf_run_free(&run);
  return result;
}

// llc goes on after the last word of a program that has no clause; that is left out.
void wf_send_programs(const wf_compilation *code, const wf_machine *machine, wf_case_sink sink) {
  const wf_compiled *end = code->instructions + code->count;
  for (const wf_compiled *first = code->instructions, *next = first; first < end; first = next) {
    wf_buffer bytes = {0}, text = {0};
    wf_unit unit;
    for (bool is_whole = false; next < end && next->function.data == first->function.data; next++) {
      if (is_whole) continue;
      wf_buffer_add(&bytes, next->bytes);
      wf_buffer_printf(&text, "%s%.*s", next > first ? " :: " : "", WF_SPAN_ARGS(next->text));
      is_whole = wf_decode_on(machine, wf_buffer_span(&bytes), &unit) == WF_VALID;
    }
    if (bytes.size <= WF_MAX_BYTES)
      sink.take(sink.context, &(wf_case){WF_DIS, machine, wf_buffer_span(&bytes)},
                &(wf_answer){WF_STATUS_OK, wf_buffer_span(&bytes), wf_buffer_span(&text)});
    wf_buffer_free(&bytes);
    wf_buffer_free(&text);
  }
}

bool wf_program_suits(const char *path, const wf_gpu *gpu) {
  return !strstr(path, SHIPPED) || !strstr(path, SHIPPED "r600/") != wf_family_of(gpu)->has_programs;
}

const char *wf_program_name(const char *path) {
  return strstr(path, SHIPPED) ? strstr(path, SHIPPED) + 1 : path;
}

static void take_program(void *context, const char *path) {
  if (wf_is_ir(path)) (void)wf_names_add(context, path);
}

void wf_find_programs(const char *path, wf_names *out) {
  char *shipped = wf_data_path("seeds/programs");
  wf_each_file(path ? path : shipped, take_program, out);
  free(shipped);
}

void wf_compilation_free(wf_compilation *compilation) {
  free(compilation->instructions);
  wf_arena_free(&compilation->arena);
}
