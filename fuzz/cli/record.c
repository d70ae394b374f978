#include <stdio.h>
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/cases/inputs.h"
#include "oracles/cases/recording.h"
#include "oracles/code/kernel_files.h"
#include "oracles/subjects/llvm/compiler.h"
#include "oracles/subjects/recorder.h"
#include "oracles/sweep/generate.h"

typedef struct {
  const wf_target *targets;
  size_t target_count;
  const wf_offers *offers; // of the subject
  wf_filter filter;
  const wf_machine *assumed;          // for a file that names no GPU; may be NULL
  bool takes_any_gpu, takes_any_mode; // from files: without --cpu, and without --mattr
  wf_cases cases;
  wf_names passed_over;
} selection;

static void pass_over(void *context, const char *path) {
  if (!wf_is_ir(path)) (void)wf_names_add(&((selection *)context)->passed_over, path);
}

// The sweep has applied --only and --skip, by the opcode that it made the case from.
static void select_swept(void *context, const wf_case *one, const wf_answer *expected) {
  selection *to = context;
  (void)expected;
  bool wanted = to->takes_any_gpu && to->takes_any_mode;
  for (const wf_target *each = to->targets; each < to->targets + to->target_count; each++)
    wanted |= (to->takes_any_mode && !strcmp(each->gpu->name, one->machine->cpu)) ||
              (one->machine->known && wf_target_number(each) == wf_target_number(&one->machine->target));
  char room[WF_MAX_TEXT];
  wf_case fields;
  wanted &= wf_filter_validity(&to->filter, one);
  if (wanted && !(one->verb == WF_ASM && to->offers->has_dialect)) wf_cases_add(&to->cases, *one);
  if (wanted && to->offers->encodes && wf_as_fields(one, room, &fields)) wf_cases_add(&to->cases, fields);
}

static void select_case(void *context, const wf_case *one, const wf_answer *expected) {
  if (wf_filter_passes(&((selection *)context)->filter, one)) select_swept(context, one, expected);
}

// A program for the R600 family is recorded as the code that llc makes of it.
static bool take_kernel_file(void *context, const char *path, bool is_in_folder) {
  selection *to = context;
  if (!wf_is_kernel_file(path)) return false;
  const char *why = wf_read_kernel_file(path, to->assumed, (wf_case_sink){select_case, to});
  if (why && !is_in_folder && !wf_is_ir(path)) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, why);
  if (why) pass_over(to, path);
  return true;
}

static void keep_compiled(void *compiled, const wf_case *one, const wf_answer *answer) {
  wf_answer earlier;
  wf_ask(compiled, one, 1, &earlier, NULL);
  if (!wf_has_opinion(&earlier)) wf_expect(compiled, one, answer);
}

// LLVM neither decodes nor assembles R600, so what its llc makes of programs is recorded instead.
static bool compile_programs(const wf_subject *subject, const wf_target *target, const wf_names *programs,
                             wf_subject *compiled) {
  const wf_machine *machine = wf_machine_of(target);
  char *llc = !wf_family_of(target->gpu)->has_llvm_mc ? wf_find_tool(subject, "llc") : NULL;
  bool can = llc && wf_llc_knows(llc, machine);
  for (size_t i = 0; can && i < programs->count; i++) {
    const char *path = programs->items[i];
    if (!wf_program_suits(path, target->gpu)) continue;
    wf_buffer source = wf_read_file(path);
    wf_compilation code = wf_compile(llc, machine, wf_buffer_span(&source));
    if (!code.count && path == wf_program_name(path))
      wf_die(WF_EXIT_BAD_INPUT, "llc makes no code of %s for %s: %.*s", path, machine->cpu,
             WF_SPAN_ARGS(code.outcome.text));
    wf_send_programs(&code, machine, (wf_case_sink){keep_compiled, compiled});
    wf_compilation_free(&code);
    wf_buffer_free(&source);
  }
  free(llc);
  return can;
}

wf_exit run_record(const arguments *given) {
  if (!VALUE(given, SUBJECT) || !VALUE(given, OUTPUT))
    wf_die(WF_EXIT_BAD_INPUT, "record needs --subject and -o");
  wf_target *targets = NULL;
  size_t count = targets_option(given, &targets), rows = 0;
  wf_subject *subject = subject_option(given, OPTION_SUBJECT, NULL);
  selection chosen = {.targets = targets,
                      .target_count = count,
                      .offers = &subject->offers,
                      filter_option(given),
                      .takes_any_gpu = !VALUE(given, CPU),
                      .takes_any_mode = !VALUE(given, MATTR)};
  if (VALUE(given, CPU) && !strchr(VALUE(given, CPU), ',')) chosen.assumed = machine_option(given);
  wf_subject *compiled = wf_open_expectations();
  wf_names programs = {0};
  wf_find_programs(NULL, &programs);
  for (size_t i = 0; i < given->path_count; i++) {
    wf_find_programs(given->paths[i], &programs);
    wf_read_case_files(
        given->paths[i],
        (wf_case_reader){{select_case, &chosen}, .take_other = pass_over, .take_whole = take_kernel_file});
  }
  name_passed_over(&chosen.passed_over);
  for (size_t i = 0; i < count; i++) {
    if (!wf_starts_gpu(targets, i)) continue;
    if (wf_subject_knows(subject,
                         wf_machine_named(wf_span_of(wf_machine_of(&targets[i])->cpu), wf_span_of("-"))))
      wf_generate_cases(&targets[i], count - i,
                        &(wf_sweep_plan){WF_OPCODES, depth_option(given, WF_BRIEF),
                                         .sink = {select_swept, &chosen}, &chosen.filter,
                                         .stand_ins = {select_swept, &chosen}, .has_kernels = true});
    else if (!wf_wants_only_kernels(&chosen.filter) &&
             !compile_programs(subject, &targets[i], &programs, compiled) && VALUE(given, CPU))
      wf_die(WF_EXIT_CANNOT_RUN, "%s does not know %s", subject->spec,
             wf_gpu_name(wf_machine_of(&targets[i])));
  }
  wf_buffer file = wf_record(subject, &chosen.cases, compiled, &rows);
  if (!rows) wf_die(WF_EXIT_CANNOT_RUN, "%s answered none of the cases", subject->spec);
  wf_write_file(VALUE(given, OUTPUT), wf_buffer_span(&file));
  (void)fprintf(stderr, "Recorded %zu answers of %s %s in %s (%zu bytes)\n", rows, subject->name,
                subject->version, VALUE(given, OUTPUT), file.size);
  wf_buffer_free(&file);
  wf_cases_free(&chosen.cases);
  wf_names_free(&programs);
  compiled->close(compiled);
  wf_subject_close(subject);
  free(targets);
  return WF_EXIT_CLEAN;
}
