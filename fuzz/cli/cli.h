// The command line: options, and the commands that act on them.
#ifndef WF_CLI_H
#define WF_CLI_H

#include "oracles/subject.h"

typedef enum {
  OPTION_CPU,
  OPTION_MATTR,
  OPTION_SUBJECT,
  OPTION_AGAINST,
  OPTION_OUT,
  OPTION_OUTPUT,
  OPTION_STRICT,
  OPTION_VALID_ONLY,
  OPTION_ONLY,
  OPTION_SKIP,
  OPTION_TIMEOUT,
  OPTION_ENGINE,
  OPTION_TIME,
  OPTION_HEX,
  OPTION_WORDS,
  OPTION_TEXT,
  OPTION_EXACT,
  OPTION_FIELDS,
  OPTION_COUNT
} option;

#define TAKES(name) (1U << OPTION_##name)

typedef struct {
  const char *values[OPTION_COUNT]; // NULL where an option is not given
  char **paths;
  size_t path_count;
} arguments;

#define VALUE(given, name) ((given)->values[OPTION_##name])

typedef struct {
  const char *name, *usage, *summary, *example;
  unsigned options; // of TAKES
  size_t most_paths;
  wf_exit (*run)(const arguments *given);
} command;

// ---- options.c. Each ends the program if what is given is wrong. ----

// Prints the command's help and exits if that is asked for. The caller frees `paths`.
arguments read_arguments(const command *of, int count, char **words);

// Ends the program, with the nearest of the names.
_Noreturn void fail_unknown(const char *what, const char *word, const char *prefix, const char *const *names,
                            size_t count);

double seconds_option(const arguments *given, option which, double otherwise);

// The machine of --cpu and --mattr, or NULL without --cpu.
const wf_machine *machine_option(const arguments *given);

// The bytes of --hex or --words.
wf_buffer bytes_option(const arguments *given);

// The subject of --subject or --against.
wf_subject *subject_option(const arguments *given, option which, const char *otherwise);

// Every mode that --mattr leaves of each GPU in --cpu, or without that, of the first GPU of each ISA.
size_t targets_option(const arguments *given, wf_target **out);

wf_exit run_fuzz(const arguments *given);
wf_exit run_replay(const arguments *given);
wf_exit run_triage(const arguments *given);
wf_exit run_record(const arguments *given);
wf_exit run_import(const arguments *given);
wf_exit run_seeds(const arguments *given);
wf_exit run_dis(const arguments *given);
wf_exit run_asm(const arguments *given);
wf_exit run_serve(const arguments *given);

#endif
