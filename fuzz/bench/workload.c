// A workload is a pool of instructions, thinned or repeated to the size that is wanted.
#include <stdlib.h>

#include "fuzz/bench/bench.h"
#include "oracles/base/files.h"
#include "oracles/code/containers/containers.h"
#include "oracles/subjects/llvm/compiler.h"
#include "oracles/sweep/generate.h"

typedef struct {
  const wf_machine *machine;
  wf_cases bytes;
} pool;

// Returns the size of the first instruction, or of a word if there is none.
static size_t offer(pool *to, wf_span code) {
  wf_unit unit;
  if (wf_decode_on(to->machine, code, &unit) != WF_VALID) return code.size < 4 ? code.size : 4;
  if (!wf_ignored_bits(&unit, NULL) && !wf_inexpressible_bits(&unit, NULL) && !wf_fuses(&unit))
    wf_cases_add(&to->bytes, (wf_case){WF_DIS, to->machine, wf_span_first(code, unit.size)});
  return unit.size;
}

static void offer_object(void *context, const wf_code_object *object) {
  pool *to = context;
  for (size_t i = 0; object->gpu == to->machine->target.gpu && i < object->section_count; i++)
    for (wf_span rest = object->sections[i].bytes; rest.size;) rest = wf_span_after(rest, offer(to, rest));
}

static void offer_case(void *context, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  pool *to = context;
  if (one->verb == WF_DIS && one->machine->known && one->machine->target.tables == to->machine->target.tables)
    (void)offer(to, one->input);
}

static void offer_shipped_programs(const wf_bench *bench, pool *to) {
  char *llc = wf_llvm_part(bench, "llc");
  wf_names programs = {0};
  wf_find_programs(NULL, &programs);
  for (size_t i = 0; i < programs.count; i++) {
    if (!wf_program_suits(programs.items[i], to->machine->target.gpu)) continue;
    wf_buffer source = wf_read_file(programs.items[i]);
    wf_compilation code = wf_compile(llc, to->machine, wf_buffer_span(&source));
    for (size_t k = 0; k < code.count; k++) (void)offer(to, code.instructions[k].bytes);
    wf_compilation_free(&code);
    wf_buffer_free(&source);
  }
  wf_names_free(&programs);
  free(llc);
}

// Keeps up to `most` instructions, evenly spread, that LLVM decodes and whose text from the core it assembles
// to the same bytes.
static void keep_agreed(const wf_bench *bench, const wf_cases *from, size_t most, wf_workload *to) {
  size_t count = from->count < most ? from->count : most;
  wf_case *cases = wf_allocate(2 * count, sizeof *cases), *lines = cases + count;
  wf_answer *answers = wf_allocate(2 * count, sizeof *answers);
  wf_arena arena = {0};
  for (size_t i = 0; i < count; i++) {
    wf_unit unit;
    char text[WF_MAX_TEXT];
    cases[i] = from->cases[i * from->count / count];
    (void)wf_decode_on(bench->machine, cases[i].input, &unit);
    lines[i] =
        (wf_case){WF_ASM, bench->machine, wf_arena_copy(&arena, (wf_span){text, wf_print(&unit, text)})};
  }
  wf_ask(bench->llvm, cases, 2 * count, answers, &arena);
  for (size_t i = 0; i < count; i++) {
    if (!wf_span_equal(answers[i].bytes, cases[i].input) ||
        !wf_span_equal(answers[count + i].bytes, cases[i].input))
      continue;
    wf_cases_add(&to->bytes, cases[i]);
    wf_cases_add(&to->lines, lines[i]);
  }
  wf_arena_free(&arena);
  free(answers);
  free(cases);
}

static wf_workload from_pool(const wf_bench *bench, const char *name, pool *from) {
  wf_workload load = {.name = name,
                      .source_file = wf_text("%s/%s.s", bench->folder, name),
                      .object_file = wf_text("%s/%s.o", bench->folder, name)};
  size_t size = wf_bench_size(bench);
  keep_agreed(bench, &from->bytes, size, &load);
  wf_cases_free(&from->bytes);
  if (!load.bytes.count)
    wf_die(WF_EXIT_BAD_INPUT, "there is no instruction for %s among the %s; see --cpu", bench->machine->cpu,
           name);
  wf_buffer source = {0};
  for (size_t i = 0; i < size; i++) {
    if (load.bytes.count < size) wf_cases_add(&load.bytes, load.bytes.cases[i]);
    if (load.lines.count < size) wf_cases_add(&load.lines, load.lines.cases[i]);
    wf_buffer_add(&load.code, load.bytes.cases[i].input);
    wf_buffer_printf(&source, "%.*s\n", WF_SPAN_ARGS(load.lines.cases[i].input));
  }
  wf_write_file(load.source_file, wf_buffer_span(&source));
  wf_buffer_free(&source);
  return load;
}

wf_workload wf_kernel_workload(const wf_bench *bench, char *const *files, size_t file_count) {
  pool found = {.machine = bench->machine};
  for (size_t i = 0; i < file_count; i++) {
    wf_buffer file = wf_read_file(files[i]);
    const char *why =
        wf_is_container(wf_buffer_span(&file))
            ? wf_each_code_object(wf_buffer_span(&file), (wf_object_visitor){offer_object, &found, NULL})
            : "this is no code object, bundle or host library";
    if (why) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", files[i], why);
    wf_buffer_free(&file);
  }
  if (!file_count) offer_shipped_programs(bench, &found);
  return from_pool(bench, "kernels", &found);
}

wf_workload wf_generated_workload(const wf_bench *bench) {
  pool made = {.machine = bench->machine};
  wf_generate_cases(&bench->machine->target, 1,
                    &(wf_sweep_plan){WF_OPCODES, WF_BROAD, .sink = {offer_case, &made}});
  return from_pool(bench, "generated", &made);
}

void wf_workload_free(wf_workload *load) {
  wf_cases_free(&load->bytes);
  wf_cases_free(&load->lines);
  wf_buffer_free(&load->code);
  free(load->source_file);
  free(load->object_file);
}
