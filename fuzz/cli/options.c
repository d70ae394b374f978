#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

#include "fuzz/campaign/jobs.h"
#include "fuzz/cli/cli.h"
#include "isa/text/lexer.h"
#include "oracles/base/files.h"

#define DEFAULT_TIMEOUT 5
#define DEFAULT_MOST_JOBS 4
#define SHOWN_GPUS 20

static const struct {
  const char *name, *value, *help; // `value` is NULL for an option without one
} options[OPTION_COUNT] = {
    [OPTION_CPU] =
        {"--cpu", "CPU",
         "the GPU, such as gfx900 or fiji; for fuzz, sweep, diff, record and coverage, a list with commas"},
    [OPTION_LIKE] = {"--like", "KNOWN",
                     "the GPU whose tables make the inputs for one that the core does not know"},
    [OPTION_FORMAT] = {"--format", "NAME",
                       "text, json or lit; for diff and report, markdown; for report, html, junit and csv"},
    [OPTION_BASELINE] = {"--baseline", "FILE", "the known wrong answers, which do not make the exit 1"},
    [OPTION_PREVIOUS] = {"--previous", "S",
                         "the last accepted build; a wrong answer that it gives too is known"},
    [OPTION_PRUNE] = {"--prune", NULL,
                      "also remove or narrow the entries that these runs tried and did not find"},
    [OPTION_FAIL_ON] =
        {"--fail-on", "IMPACT",
         "exit 1 only for this impact or worse: miscompiles, misreads, refuses, fragile or lenient"},
    [OPTION_CODE] = {"--code", "PATH",
                     "real code, as `import` reads it, to try and to rank the findings by; may be repeated"},
    [OPTION_SEARCH] = {"--search", "NAME",
                       "full, the default; or with fewer aids: black-box, aimed, coverage, plain or blind"},
    [OPTION_CASES] = {"--cases", "N", "end after about this many cases"},
    [OPTION_SEED] = {"--seed", "N", "make a run of one job repeatable"},
    [OPTION_DEPTH] =
        {"--depth", "NAME",
         "how far the sweep goes: opcodes, brief, broad or full; sweep and diff take full with --cpu "
         "or --only, else broad. For lit tests of coverage: opcodes, or full for every class of value"},
    [OPTION_EXHAUSTIVE] = {"--exhaustive", NULL, "try all 2^32 first words instead"},
    [OPTION_JOBS] = {"--jobs", "N", "how many cores to use; by default all, up to 4"},
    [OPTION_SHARD] = {"--shard", "K/N", "do part K of N, counted from 0, for `merge` to join"},
    [OPTION_SHARD_SET] = {"--shard-set", "NAME",
                          "the subject's build, such as a commit; by default, a hash of its files"},
    [OPTION_MATTR] = {"--mattr", "F", "features in LLVM's spelling, such as +wavefrontsize64,-real-true16"},
    [OPTION_LLVM] = {"--llvm", "RELEASE", "write as this release of LLVM does: 22, the default, 23 or 24"},
    [OPTION_SUBJECT] = {"--subject", "S", WF_SUBJECTS},
    [OPTION_AGAINST] = {"--against", "R",
                        "the reference: recorded for builtin, and builtin for any other subject"},
    [OPTION_OUT] = {"--out", "DIR",
                    "where findings and the summary go; for fuzz and sweep, wavefuzz-out by default"},
    [OPTION_OUTPUT] =
        {"-o", "FILE",
         "the file to write; - is standard output. For lit, a folder too: DIR/. For instrument, a folder"},
    [OPTION_STRICT] = {"--strict", NULL,
                       "make findings of illegal, contested, ignored-bits, equivalent and spelling too"},
    [OPTION_VALID_ONLY] = {"--valid-only", NULL, "ask only about valid instructions"},
    [OPTION_CANONICAL] = {"--canonical", NULL,
                          "ask only about valid instructions that have no ignored bit set"},
    [OPTION_DIALECT] = {"--dialect", NULL,
                        "the subject's text is its own: judge it through its own assembler"},
    [OPTION_REQUIRE_FIELDS] = {"--require-fields", NULL,
                               "want a mnemonic and every field of a decoder, whatever it offers to omit"},
    [OPTION_OMIT] = {"--omit", "PATTERNS",
                     "the fields that the subject does not model, such as glc,'mimg.*'"},
    [OPTION_ALIASES] = {"--aliases", "FILE",
                        "the subject's names for instructions, as lines of THEIR_MNEMONIC OURS"},
    [OPTION_ONLY] = {"--only", "PATTERNS",
                     "ask only about these formats or mnemonics, such as SOP2,'v_cmp_*'"},
    [OPTION_SKIP] = {"--skip", "PATTERNS", "do not ask about these"},
    [OPTION_TIMEOUT] = {"--timeout", "SECONDS", "how long a subject may take for one case; 5 by default"},
    [OPTION_ENGINE] = {"--engine", "NAME", "libfuzzer, the default, or afl"},
    [OPTION_TIME] = {"--time", "SECONDS",
                     "how long to search, as 90, 30m, 8h or 2d; 30 by default, and 0 until Ctrl-C"},
    [OPTION_HEX] = {"--hex", "BYTES",
                    "bytes in memory order: 05580dd7, \"05 58 0D D7\" or [0x05,0x58,0x0d,0xd7]"},
    [OPTION_WORDS] = {"--words", "WORDS", "32-bit words as llvm-objdump prints them: \"D70D5805 00020501\""},
    [OPTION_TEXT] = {"--text", "LINE", "one instruction, as a statement or as fields"},
    [OPTION_EXACT] = {"--exact", NULL, "print source that assembles to the same bytes"},
    [OPTION_FIELDS] = {"--fields", NULL, "print each instruction as its fields"},
    [OPTION_EFFECTS] = {"--effects", NULL,
                        "add the registers that each instruction reads and writes, and where it goes"},
    [OPTION_PATCH] = {"--patch", "FILE",
                      "name the lines of this unified diff that no case reaches in an instrumented subject"},
    [OPTION_WITH] = {"--with", "LLVM",
                     "llvm:VERSION or llvm:DIR, which lends its headers, libraries and llvm-tblgen; by "
                     "default the checkout's version"},
    [OPTION_DEFSYM] = {"--defsym", "NAME=N", "define a symbol for source, through llvm-mc; may be repeated"},
    [OPTION_RAW] = {"--raw", NULL, "read the file as plain code, whatever it looks like"},
};

void fail_unknown(const char *what, const char *word, const char *prefix, const char *const *names,
                  size_t count) {
  size_t length = strcspn(word, "="), best = length / 2 + 1;
  const char *nearest = NULL;
  for (size_t i = 0; i < count; i++) {
    size_t distance = wf_name_distance(word, length, names[i], strlen(names[i]));
    if (distance < best) best = distance, nearest = names[i];
  }
  if (nearest)
    wf_die(WF_EXIT_BAD_INPUT, "unknown %s '%.*s'; did you mean %s?", what, (int)length, word, nearest);
  wf_die(WF_EXIT_BAD_INPUT, "unknown %s '%.*s'; see `wavefuzz %s%s--help`", what, (int)length, word, prefix,
         *prefix ? " " : "");
}

static _Noreturn void show_help(const command *command) {
  wf_buffer text = {0};
  wf_buffer_printf(&text, "usage: wavefuzz %s %s\n\n%s.\n\n", command->name, command->usage,
                   command->summary);
  for (option i = 0; i < OPTION_COUNT; i++)
    if (command->options >> i & 1)
      wf_buffer_printf(&text, "  %s %-*s%s\n", options[i].name, 19 - (int)strlen(options[i].name),
                       options[i].value ? options[i].value : "", options[i].help);
  wf_buffer_printf(&text, "%sExample:\n  wavefuzz %s %s\n", command->options ? "\n" : "", command->name,
                   command->example);
  wf_output(wf_buffer_span(&text));
  wf_flush();
  exit(WF_EXIT_CLEAN);
}

static option find_option(const command *command, const char *word) {
  const char *names[OPTION_COUNT];
  size_t count = 0;
  for (option i = 0; i < OPTION_COUNT; i++) {
    bool is_taken = command->options >> i & 1;
    if (is_taken) names[count++] = options[i].name;
    if (!wf_span_is((wf_span){word, strcspn(word, "=")}, options[i].name)) continue;
    if (is_taken) return i;
    wf_die(WF_EXIT_BAD_INPUT, "%s is an option of other commands; usage: wavefuzz %s %s", options[i].name,
           command->name, command->usage);
  }
  fail_unknown("option", word, command->name, names, count);
}

arguments read_arguments(const command *command, int count, char **words) {
  arguments given = {.command = command->name, .paths = wf_allocate((size_t)count, sizeof(char *))};
  bool only_paths = false;
  for (int i = 0; i < count; i++) {
    const char *word = words[i], *value = strchr(word, '=');
    if (only_paths || *word != '-' || !word[1]) {
      if (given.path_count == command->most_paths)
        wf_die(WF_EXIT_BAD_INPUT, "'%s' is one argument too many; usage: wavefuzz %s %s", word, command->name,
               command->usage);
      given.paths[given.path_count++] = words[i];
      continue;
    }
    if (!strcmp(word, "--help") || !strcmp(word, "-h")) show_help(command);
    if ((only_paths = !strcmp(word, "--"))) continue;
    option which = find_option(command, word);
    if (value && !options[which].value) wf_die(WF_EXIT_BAD_INPUT, "%s takes no value", options[which].name);
    if (!value && options[which].value && ++i == count)
      wf_die(WF_EXIT_BAD_INPUT, "%s needs a value: %s", word, options[which].help);
    value = value ? value + 1 : words[i];
    if (which == OPTION_CODE || which == OPTION_DEFSYM)
      (void)wf_names_add(which == OPTION_CODE ? &given.code : &given.symbols, value);
    else if (given.values[which] && strcmp(given.values[which], value) != 0)
      wf_die(WF_EXIT_BAD_INPUT, "%s is given twice", options[which].name);
    if (!*value && which != OPTION_MATTR && which != OPTION_TEXT)
      wf_die(WF_EXIT_BAD_INPUT, "%s is empty", options[which].name);
    given.values[which] = value;
  }
  return given;
}

void put_option(wf_buffer *out, const arguments *given, option which) {
  if (!given->values[which]) return;
  wf_buffer_printf(out, " %s", options[which].name);
  if (options[which].value) wf_buffer_text(out, " "), wf_buffer_quoted(out, wf_span_of(given->values[which]));
}

double seconds_option(const arguments *given, option which, double otherwise) {
  static const struct {
    char letter;
    double seconds;
  } units[] = {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
  const char *text = given->values[which];
  if (!text) return otherwise;
  char *end = NULL;
  double seconds = strtod(text, &end);
  bool has_number = end > text;
  size_t unit = 0;
  while (unit < WF_COUNT(units) && *end != units[unit].letter) unit++;
  if (unit < WF_COUNT(units)) seconds *= units[unit].seconds, end++;
  if (!has_number || *end || !(seconds >= 0 && seconds < 1e9))
    wf_die(WF_EXIT_BAD_INPUT, "%s takes a number of seconds, or a time such as 30m, 8h or 2d, not '%s'",
           options[which].name, text);
  return seconds;
}

uint64_t number_option(const arguments *given, option which, uint64_t least, uint64_t most,
                       uint64_t otherwise) {
  const char *text = given->values[which];
  char *end = NULL;
  errno = 0;
  uint64_t number = text ? strtoull(text, &end, 10) : otherwise;
  if (text && (*end || errno || strchr(text, '-') || number < least || number > most))
    wf_die(WF_EXIT_BAD_INPUT, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
           options[which].name, least, most, text);
  return number;
}

size_t choice_option(const arguments *given, option which, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!given->values[which] || !strcasecmp(given->values[which], names[i])) return i;
  fail_unknown(options[which].name + strlen("--"), given->values[which], given->command, names, count);
}

wf_depth depth_option(const arguments *given, wf_depth otherwise) {
  return VALUE(given, DEPTH) ? (wf_depth)choice_option(given, OPTION_DEPTH, wf_depth_names, WF_DEPTH_COUNT)
                             : otherwise;
}

wf_depth sweep_depth_option(const arguments *given) {
  return depth_option(given, VALUE(given, CPU) || VALUE(given, ONLY) ? WF_FULL : WF_BROAD);
}

wf_impact fail_on_option(const arguments *given) {
  return (wf_impact)choice_option(given, OPTION_FAIL_ON, wf_impact_names, WF_IMPACT_COUNT);
}

wf_real_code code_option(const arguments *given, const wf_target *targets, size_t count) {
  wf_real_code code = {targets, count, .names_gpus = VALUE(given, CPU)};
  for (size_t i = 0; i < given->code.count; i++) wf_real_code_add(&code, given->code.items[i]);
  wf_real_code_sort(&code);
  if (code.instructions || !given->code.count) return code;
  wf_buffer others = {0};
  wf_buffer_names(&others, &code.other_gpus, SHOWN_GPUS);
  wf_die(WF_EXIT_BAD_INPUT, "--code holds no instruction%s%.*s",
         others.size ? " for these GPUs and wave sizes, only for " : "", WF_SPAN_ARGS(others));
}

size_t jobs_option(const arguments *given) {
  cpu_set_t usable;
  size_t cores =
      VALUE(given, SEED) || sched_getaffinity(0, sizeof usable, &usable) ? 1 : (size_t)CPU_COUNT(&usable);
  return number_option(given, OPTION_JOBS, 1, WF_MOST_JOBS,
                       cores < DEFAULT_MOST_JOBS ? cores : DEFAULT_MOST_JOBS);
}

static const char *checked_patterns(const char *list) {
  wf_span idle = list ? wf_idle_pattern(list) : (wf_span){0};
  if (idle.size) wf_die(WF_EXIT_BAD_INPUT, "no format or mnemonic matches '%.*s'", WF_SPAN_ARGS(idle));
  return list;
}

wf_filter filter_option(const arguments *given) {
  return (wf_filter){VALUE(given, VALID_ONLY), checked_patterns(VALUE(given, ONLY)),
                     checked_patterns(VALUE(given, SKIP)), VALUE(given, CANONICAL)};
}

void llvm_option(const arguments *given) {
  wf_machines_follow_llvm(
      (unsigned)number_option(given, OPTION_LLVM, WF_OLDEST_LLVM, WF_NEWEST_LLVM, WF_OLDEST_LLVM));
}

void like_option(const arguments *given) {
  const char *name = VALUE(given, CPU);
  if (!VALUE(given, LIKE)) return;
  if (!name || name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")])
    wf_die(WF_EXIT_BAD_INPUT, "--like needs --cpu with the name of one GPU");
  const wf_machine *like = wf_machine_named(wf_span_of(VALUE(given, LIKE)), (wf_span){0});
  if (!like->known) wf_die(WF_EXIT_BAD_INPUT, "--like: %s", like->error.message);
  wf_machine_like(name, like->target.gpu);
}

static const wf_machine *known_machine(const arguments *given, wf_span cpu) {
  const wf_machine *machine =
      wf_machine_named(wf_span_trim(cpu), wf_span_of(VALUE(given, MATTR) ? VALUE(given, MATTR) : "-"));
  if (!machine->known) wf_die(WF_EXIT_BAD_INPUT, "%s", machine->error.message);
  return machine;
}

const wf_machine *machine_option(const arguments *given) {
  return VALUE(given, CPU) ? known_machine(given, wf_span_of(VALUE(given, CPU))) : NULL;
}

void check_output_option(const arguments *given) {
  const char *output = VALUE(given, OUTPUT);
  for (size_t i = 0; output && i <= given->path_count; i++) {
    const char *input = i < given->path_count    ? given->paths[i]
                        : VALUE(given, BASELINE) ? VALUE(given, BASELINE)
                                                 : "-";
    if (wf_is_same_file(input, output))
      wf_die(WF_EXIT_BAD_INPUT, "-o %s would overwrite what %s reads", output, given->command);
  }
}

wf_buffer bytes_option(const arguments *given) {
  option which = VALUE(given, WORDS) ? OPTION_WORDS : OPTION_HEX;
  wf_buffer bytes = {0};
  const char *why = wf_read_typed_bytes(wf_span_of(given->values[which]), which == OPTION_WORDS, &bytes);
  if (why || !bytes.size)
    wf_die(WF_EXIT_BAD_INPUT, "%s '%.80s': %s", options[which].name, given->values[which],
           why ? why : "there are no bytes");
  return bytes;
}

wf_subject *subject_option(const arguments *given, option which, const char *otherwise) {
  double timeout = seconds_option(given, OPTION_TIMEOUT, DEFAULT_TIMEOUT);
  if (timeout <= 0) wf_die(WF_EXIT_BAD_INPUT, "--timeout must be more than 0");
  wf_subject *subject = wf_subject_open(given->values[which] ? given->values[which] : otherwise, timeout);
  subject->offers.has_dialect |=
      which != OPTION_AGAINST && VALUE(given, DIALECT) && subject->kind != WF_SUBJECT_CORE;
  return subject;
}

wf_patch patch_option(const arguments *given, wf_subject *subject) {
  if (!VALUE(given, PATCH)) return (wf_patch){0};
  if (!subject->coverage || !wf_subject_lines(subject->coverage)->piece_count)
    wf_die(WF_EXIT_BAD_INPUT,
           "--patch needs a subject that counts its lines, and %s does not; build one with `wavefuzz "
           "instrument`, "
           "or a plug-in with -g -fsanitize=fuzzer-no-link",
           subject->spec);
  wf_patch patch = wf_read_patch(VALUE(given, PATCH));
  if (subject->program) {
    char *source = wf_text("%.*s../" WF_BUILT_SOURCE, (int)(basename(subject->program) - subject->program),
                           subject->program);
    wf_check_patch_applied(&patch, source);
    free(source);
  }
  return patch;
}

static void add_modes(const arguments *given, const wf_machine *machine, wf_target **targets, size_t *count) {
  for (size_t i = 0; i < *count; i++)
    if ((*targets)[i].gpu == machine->target.gpu) return;
  wf_target modes[WF_MAX_MODES] = {machine->target};
  for (size_t i = 0, all = VALUE(given, MATTR) ? 1 : wf_gpu_modes(machine->target.gpu, modes); i < all; i++)
    if (VALUE(given, MATTR) || wf_target_has_hardware(&modes[i])) WF_PUSH(*targets, *count, modes[i]);
}

size_t targets_option(const arguments *given, wf_target **out) {
  size_t count = 0;
  *out = NULL;
  for (wf_span list = wf_span_of(VALUE(given, CPU) ? VALUE(given, CPU) : ""); list.size;)
    add_modes(given, known_machine(given, wf_span_cut(&list, ',')), out, &count);
  for (size_t i = 0; !VALUE(given, CPU) && i < wf_gpu_count(); i++) {
    const wf_machine *machine = wf_machine_named(wf_span_of(wf_gpu_at(i)->isa),
                                                 wf_span_of(VALUE(given, MATTR) ? VALUE(given, MATTR) : "-"));
    if (machine->known) add_modes(given, machine, out, &count);
    if (!count && i + 1 == wf_gpu_count()) wf_die(WF_EXIT_BAD_INPUT, "%s", machine->error.message);
  }
  return count;
}
