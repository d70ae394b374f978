// The command line: options, and the commands that act on them.
#ifndef WF_CLI_H
#define WF_CLI_H

#include "oracles/cases/filter.h"
#include "oracles/code/real_code.h"
#include "triage/run/session.h"

typedef enum {
  OPTION_CPU,
  OPTION_LIKE,
  OPTION_MATTR,
  OPTION_LLVM,
  OPTION_SUBJECT,
  OPTION_AGAINST,
  OPTION_OUT,
  OPTION_OUTPUT,
  OPTION_FORMAT,
  OPTION_BASELINE,
  OPTION_PREVIOUS,
  OPTION_PRUNE,
  OPTION_FAIL_ON,
  OPTION_CODE,
  OPTION_STRICT,
  OPTION_DIALECT,
  OPTION_REQUIRE_FIELDS,
  OPTION_OMIT,
  OPTION_ALIASES,
  OPTION_VALID_ONLY,
  OPTION_CANONICAL,
  OPTION_ONLY,
  OPTION_SKIP,
  OPTION_TIMEOUT,
  OPTION_ENGINE,
  OPTION_SEARCH,
  OPTION_TIME,
  OPTION_CASES,
  OPTION_SEED,
  OPTION_DEPTH,
  OPTION_EXHAUSTIVE,
  OPTION_JOBS,
  OPTION_SHARD,
  OPTION_SHARD_SET,
  OPTION_HEX,
  OPTION_WORDS,
  OPTION_TEXT,
  OPTION_EXACT,
  OPTION_FIELDS,
  OPTION_EFFECTS,
  OPTION_RAW,
  OPTION_DEFSYM,
  OPTION_WITH,
  OPTION_PATCH,
  OPTION_COUNT
} option;

#define TAKES(name) (UINT64_C(1) << OPTION_##name)

typedef struct {
  const char *command;
  const char *values[OPTION_COUNT]; // NULL where an option is not given
  char **paths;
  size_t path_count;
  wf_names code, symbols; // the values of --code and --defsym, which may be repeated
} arguments;

#define VALUE(given, name) ((given)->values[OPTION_##name])

typedef struct {
  const char *name, *usage, *summary, *example;
  uint64_t options; // of TAKES
  size_t most_paths;
  wf_exit (*run)(const arguments *given);
} command;

// ---- options.c. Each ends the program if what is given is wrong. ----

// Prints the command's help and exits if that is asked for. The caller frees `paths`, `code` and `symbols`.
arguments read_arguments(const command *command, int count, char **words);

// Ends the program, with the nearest of the names.
_Noreturn void fail_unknown(const char *what, const char *word, const char *prefix, const char *const *names,
                            size_t count);

// Adds the option as it was given, after a blank; or nothing.
void put_option(wf_buffer *out, const arguments *given, option which);

double seconds_option(const arguments *given, option which, double otherwise);

uint64_t number_option(const arguments *given, option which, uint64_t least, uint64_t most,
                       uint64_t otherwise);

// The index of the option's value among the names; 0 if the option is not given.
size_t choice_option(const arguments *given, option which, const char *const *names, size_t count);

wf_depth depth_option(const arguments *given, wf_depth otherwise);

// For sweep and diff: full where --cpu or --only narrows the run, and otherwise broad.
wf_depth sweep_depth_option(const arguments *given);

wf_impact fail_on_option(const arguments *given);

// The instructions of --code for these targets; none without that option.
wf_real_code code_option(const arguments *given, const wf_target *targets, size_t count);

// The value of --jobs; by default one job for each core, up to four.
size_t jobs_option(const arguments *given);

// The filter that --valid-only, --canonical, --only and --skip describe.
wf_filter filter_option(const arguments *given);

// Makes the GPU of --cpu borrow the tables of --like, if that is given. It must come before any other use of
// --cpu.
void like_option(const arguments *given);

// Makes the core write as the release of --llvm does, if that is given. It must come before any use of --cpu.
void llvm_option(const arguments *given);

// The machine of --cpu and --mattr, or NULL without --cpu.
const wf_machine *machine_option(const arguments *given);

// Ends the program if the file of -o is one that the command reads.
void check_output_option(const arguments *given);

// The bytes of --hex or --words.
wf_buffer bytes_option(const arguments *given);

// Opens the subject that --subject, --previous or --against names. --dialect does not apply to --against.
wf_subject *subject_option(const arguments *given, option which, const char *otherwise);

// The patch of --patch, or all zeros. The subject must count its lines.
wf_patch patch_option(const arguments *given, wf_subject *subject);

// Every mode that --mattr leaves of each GPU in --cpu, or without that, of the first GPU of each ISA.
size_t targets_option(const arguments *given, wf_target **out);

// ---- judging.c ----

// Starts a session from the options that the judging commands share. `folder` stands in for --out.
void start_session(wf_session *session, const arguments *given, const char *folder);

// 1 if there are new findings of an impact that counts; otherwise 3 if the results are not complete. It says
// why they are not.
wf_exit exit_for(const wf_results *results);

// What a run was asked to do, as far as its end needs to know.
typedef struct {
  const wf_target *targets; // each of whose GPUs must have been checked
  size_t target_count;
  const wf_real_code *code; // may be NULL
  bool fails_if_stale;      // an entry of the baseline that no longer shows makes the exit 1
} request;

// Concludes the run, saves and prints its results, and frees the session.
wf_exit finish_session(wf_session *session, const arguments *given, request asked);

// Names the files on standard error, and frees the list.
void name_passed_over(wf_names *files);

// For an LLVM, says on standard error how it decodes.
void describe_route(wf_subject *subject);

// Prints and frees the text.
void print_text(wf_buffer *text);

// ---- results.c ----

// Adds the output folder of a run to the results, or ends the program if it is none.
void load_results(wf_results *results, const char *folder);

// Concludes results that were loaded, under --baseline and --fail-on. `folder` is where they are kept.
void conclude_results(wf_results *results, const arguments *given, const char *folder);

// ---- The commands, each in the file of its name ----

wf_exit run_fuzz(const arguments *given);
wf_exit run_sweep(const arguments *given);
wf_exit run_diff(const arguments *given);
wf_exit run_report(const arguments *given);
wf_exit run_compare(const arguments *given);
wf_exit run_coverage(const arguments *given);
wf_exit run_merge(const arguments *given);
wf_exit run_baseline(const arguments *given);
wf_exit run_regress(const arguments *given);
wf_exit run_replay(const arguments *given);
wf_exit run_triage(const arguments *given);
wf_exit run_record(const arguments *given);
wf_exit run_import(const arguments *given);
wf_exit run_instrument(const arguments *given);
wf_exit run_seeds(const arguments *given);
wf_exit run_dis(const arguments *given);
wf_exit run_asm(const arguments *given);
wf_exit run_serve(const arguments *given);
wf_exit run_check(const arguments *given);
wf_exit run_fields(const arguments *given);
wf_exit run_learn(const arguments *given);
wf_exit run_bench(const arguments *given);

#endif
