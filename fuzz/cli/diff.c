#include "fuzz/campaign/diff.h"

#include <stdio.h>
#include <stdlib.h>

#include "fuzz/campaign/jobs.h"
#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/cases/inputs.h"
#include "oracles/code/import.h"
#include "oracles/code/kernel_files.h"
#include "oracles/subjects/llvm/compiler.h"
#include "oracles/subjects/llvm/printing.h"

typedef struct {
  const arguments *given;
  const wf_diff *plan;
  wf_cases cases;
  wf_names programs, passed_over;
} inputs;

static void take_case(void *context, const wf_case *one, const wf_answer *expected) {
  inputs *to = context;
  (void)expected;
  bool wanted = !VALUE(to->given, CPU);
  for (size_t i = 0; i < to->plan->target_count; i++)
    wanted |= !strcmp(wf_gpu_name(wf_machine_of(&to->plan->targets[i])), wf_gpu_name(one->machine));
  if (wanted) wf_cases_add(&to->cases, *one);
}

static bool has_ending(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && !strcmp(dot, ending);
}

static bool is_code(const char *path) {
  static const char *const endings[] = {".s", ".S", ".o", ".so", ".co", ".hsaco", ".a"};
  for (size_t i = 0; i < WF_COUNT(endings); i++)
    if (has_ending(path, endings[i])) return true;
  return false;
}

// Returns NULL, or why the file gives no cases.
static const char *import_code(inputs *to, const char *path) {
  wf_buffer file = wf_read_file(path);
  const char *cpu = VALUE(to->given, CPU);
  wf_importer importer = {cpu && !strchr(cpu, ',') ? machine_option(to->given) : NULL, path,
                          .sink = {take_case, to}};
  const char *why = wf_import(&importer, wf_buffer_span(&file));
  wf_buffer_free(&file);
  return why;
}

// A file for several GPUs that names none is compared only as instructions, or as compiled code.
static void add_kernel_cases(void *context, const char *path) {
  inputs *to = context;
  const char *cpu = VALUE(to->given, CPU);
  if (wf_is_kernel_file(path))
    (void)wf_read_kernel_file(path, cpu && !strchr(cpu, ',') ? machine_option(to->given) : NULL,
                              (wf_case_sink){take_case, to});
}

static void take_other(void *context, const char *path) {
  inputs *to = context;
  size_t before = to->cases.count;
  if (is_code(path)) (void)import_code(to, path);
  if (to->cases.count == before && !wf_is_ir(path)) (void)wf_names_add(&to->passed_over, path);
}

// Source and code objects are imported; anything else is taken for cases.
static void take_path(inputs *to, const char *path) {
  if (!wf_exists(path) && strcmp(path, "-") != 0) wf_die(WF_EXIT_BAD_INPUT, "%s does not exist", path);
  wf_find_programs(path, &to->programs);
  size_t before = to->cases.count;
  const char *why = is_code(path) && !wf_is_folder(path) ? import_code(to, path) : NULL;
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, why);
  if (wf_is_folder(path) || (!is_code(path) && !wf_is_ir(path)))
    wf_read_case_files(path, (wf_case_reader){{take_case, to}, .take_other = take_other});
  if (to->cases.count == before && !wf_is_folder(path) && !wf_is_ir(path))
    (void)wf_names_add(&to->passed_over, path);
  if (strcmp(path, "-") != 0) wf_each_file(path, add_kernel_cases, to);
}

wf_exit run_diff(const arguments *given) {
  static const char *const formats[] = {"text", "json", "markdown", "lit"};
  static wf_changes_reporter *const reporters[] = {wf_changes_terminal, wf_changes_json, wf_changes_markdown,
                                                   NULL};
  size_t format = choice_option(given, OPTION_FORMAT, formats, WF_COUNT(formats));
  if (given->path_count < 2)
    wf_die(WF_EXIT_BAD_INPUT, "diff needs two subjects, the old and the new: " WF_SUBJECTS);
  wf_target *targets = NULL;
  wf_diff plan = {
      .jobs = jobs_option(given), .depth = sweep_depth_option(given), .with_defaults = !VALUE(given, MATTR)};
  plan.target_count = targets_option(given, &targets);
  plan.targets = targets;
  wf_filter filter = filter_option(given);
  wf_subject *old = subject_option(given, OPTION_SUBJECT, given->paths[0]);
  wf_subject *new = subject_option(given, OPTION_SUBJECT, given->paths[1]);
  describe_route(old), describe_route(new);
  inputs more = {.given = given, .plan = &plan};
  for (size_t i = 2; i < given->path_count; i++) take_path(&more, given->paths[i]);
  char *compilers[] = {wf_find_tool(old, "llc"), wf_find_tool(new, "llc")};
  bool skips_programs = wf_names_kernels(filter.skip);
  if (more.programs.count && skips_programs)
    wf_die(WF_EXIT_BAD_INPUT, "%s would not be compiled, since --skip matches " WF_KERNELS,
           *more.programs.items);
  if (more.programs.count && (!compilers[0] || !compilers[1]))
    wf_die(WF_EXIT_CANNOT_RUN, "%s needs an LLVM with llc on both sides", *more.programs.items);
  if (!skips_programs) wf_find_programs(NULL, &more.programs);
  plan.given = &more.cases, plan.programs = &more.programs;
  wf_changes changes = {.old = old->spec, .new = new->spec, .passed_over = more.passed_over};
  wf_session session = {{.subject = new, .reference = wf_open_builtin()},
                        old,
                        .filter = filter,
                        .changes = &changes,
                        .patch = patch_option(given, new)};
  wf_session_start(&session);
  wf_catch_interrupts();
  wf_exit status = wf_run_diff(&session, &plan);
  if (status) exit((int)status);
  const char *uncompared = NULL;
  for (size_t i = 0; VALUE(given, CPU) && i < plan.target_count; i++)
    if (!wf_names_has(&changes.gpus, wf_gpu_name(wf_machine_of(&targets[i]))))
      uncompared = wf_gpu_name(wf_machine_of(&targets[i]));
  changes.is_cut_short = wf_interrupted || uncompared;
  changes.is_of_recording = old->list || new->list;
  changes.depth = plan.depth, changes.filter = filter;
  if (session.patch.count) changes.patch = &session.patch, changes.new_coverage = new->coverage;
  wf_buffer text = {0};
  if (reporters[format]) {
    reporters[format](&changes, &text);
    wf_write_file(VALUE(given, OUTPUT) ? VALUE(given, OUTPUT) : "-", wf_buffer_span(&text));
  } else {
    wf_lit tests = {.release = wf_llvm_release(new->name, new->version)};
    wf_lit_add_changes(&tests, &changes);
    if (wf_runs_llvm_mc(new) && !wf_interrupted) wf_lit_copy_output(&tests, new);
    wf_lit_write(&tests, VALUE(given, OUTPUT));
    if (changes.patch) wf_put_patch_coverage(&text, changes.patch, new->coverage);
    (void)fputs(wf_buffer_span(&text).data, stderr);
  }
  if (!wf_interrupted && (uncompared || !changes.gpus.count))
    wf_die(WF_EXIT_CANNOT_RUN, "nothing was compared%s%s: there is no case that both sides answer",
           uncompared ? " for " : "", uncompared ? uncompared : "");
  status = changes.count ? WF_EXIT_FINDINGS : WF_EXIT_CLEAN;
  if (wf_interrupted)
    wf_die(status ? status : WF_EXIT_CANNOT_RUN, "interrupted, so this is not every change");
  if (changes.left_out) wf_die(status ? status : WF_EXIT_CANNOT_RUN, WF_TOO_MANY_HANGS);
  wf_session_free(&session);
  wf_buffer_free(&text);
  wf_changes_free(&changes);
  wf_cases_free(&more.cases);
  wf_names_free(&more.programs);
  free(compilers[0]), free(compilers[1]), free(targets);
  return status;
}
