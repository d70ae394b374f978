#include "oracles/code/run_lines.h"

#include <stdlib.h>

#include "oracles/base/names.h"
#include "oracles/subjects/llvm/triples.h"

#define MOST_SUBSTITUTIONS 64
#define LONGEST_PIPELINE (1 << 16)

bool wf_starts_part(wf_span line, wf_span *name) {
  wf_span mark = wf_span_word(&line);
  bool starts = wf_span_is(mark, "//---") || wf_span_is(mark, "#---") || wf_span_is(mark, ";---");
  if (starts) *name = line;
  return starts;
}

// One command of a pipeline.
typedef struct {
  wf_span cpu, architecture, filetype;
  wf_buffer features;
  bool is_llvm_mc, is_negated, decodes, shows_encoding, drops_output;
  const char *part;
} command;

static wf_span unquoted(wf_span word) {
  bool is_quoted = word.size >= 2 && (*word.data == '"' || *word.data == '\'');
  return is_quoted ? (wf_span){word.data + 1, word.size - 2} : word;
}

// Reads an option of llvm-mc that has a value, after `=` or as the next word.
static void read_valued_option(command *to, wf_span word, wf_span *rest) {
  enum { CPU, FEATURES, TRIPLE, ARCH, FILETYPE };
  static const char *const names[] = {"-mcpu", "-mattr", "-triple", "-arch", "-filetype"};
  wf_span value = word, name = wf_span_cut(&value, '=');
  size_t which = 0;
  while (which < WF_COUNT(names) && !wf_span_is(name, names[which])) which++;
  if (which == WF_COUNT(names)) return;
  value = unquoted(name.size == word.size ? wf_span_word(rest) : value);
  if (which == CPU) to->cpu = value;
  if (which == FEATURES)
    wf_buffer_printf(&to->features, "%s%.*s", to->features.size ? "," : "", WF_SPAN_ARGS(value));
  if (which == TRIPLE || which == ARCH) to->architecture = wf_span_cut(&value, '-');
  if (which == FILETYPE) to->filetype = value;
}

// Takes the command off the pipeline. A part of the file is named by split-file's %t/NAME, or by the range
// /^#--- NAME$/ with which the tests that wavefuzz writes as one file pick it.
static command read_command(wf_span *pipeline, const char *part) {
  command next = {.part = part};
  for (wf_span word; (word = wf_span_word(pipeline)).size && !wf_span_is(word, "|");) {
    if (wf_span_starts(word, "--")) word = wf_span_after(word, 1);
    next.is_llvm_mc |= wf_span_find(word, "llvm-mc") != NULL;
    next.is_negated |= wf_span_is(word, "not");
    next.decodes |= wf_span_is(word, "-disassemble");
    next.shows_encoding |= wf_span_is(word, "-show-encoding");
    next.drops_output |= wf_span_is(word, ">/dev/null");
    if (wf_span_is(word, "-o") || wf_span_is(word, ">") || wf_span_is(word, "2>")) {
      next.drops_output |= wf_span_is(wf_span_word(pipeline), "/dev/null") && *word.data != '2';
    } else if (wf_span_starts(word, "%t/")) {
      next.part = wf_intern(wf_span_after(word, strlen("%t/")));
    } else if (wf_span_is(word, "'/^#---")) {
      wf_span range = wf_span_word(pipeline);
      next.part = wf_intern(wf_span_cut(&range, '$'));
    } else {
      read_valued_option(&next, word, pipeline);
    }
  }
  return next;
}

static void add_run(wf_run_lines *to, wf_run_line next) {
  for (size_t i = 0; i < to->count; i++) {
    wf_run_line *each = &to->items[i];
    if (each->verb != next.verb || each->machine != next.machine || each->part != next.part) continue;
    each->checks_output |= next.checks_output;
    each->round_trips |= next.round_trips;
    each->writes_object |= next.writes_object;
    return;
  }
  WF_PUSH(to->items, to->count, next);
}

// The machine that a command names; or else, if it is for AMD GPUs at all, the assumed GPU.
static const wf_machine *machine_of(const command *mc, bool has_subarch, const wf_machine *assumed) {
  wf_span features = wf_buffer_span(&mc->features);
  if (mc->cpu.size || has_subarch)
    return wf_machine_named(mc->cpu.size ? mc->cpu : wf_gpu_of_subarch(mc->architecture), features);
  if (!assumed || (mc->architecture.size && !wf_span_starts(mc->architecture, "amdg"))) return NULL;
  return features.size ? wf_machine_named(wf_span_of(assumed->cpu), features) : assumed;
}

typedef struct {
  wf_run_lines runs;
  const wf_machine *assumed;
  bool is_to_fail;
} gathering;

// Only the first llvm-mc of a pipeline reads the file.
static void read_pipeline(void *context, wf_span pipeline) {
  gathering *to = context;
  const wf_machine *assumed = to->assumed;
  command mc = {0};
  bool round_trips = false;
  while (pipeline.size) {
    command next = read_command(&pipeline, mc.part);
    round_trips |= mc.is_llvm_mc && next.is_llvm_mc && next.decodes != mc.decodes;
    wf_buffer_free(mc.is_llvm_mc ? &next.features : &mc.features);
    if (!mc.is_llvm_mc) mc = next;
  }
  bool has_subarch = wf_span_starts(mc.architecture, WF_SUBARCH) && mc.architecture.size > strlen(WF_SUBARCH);
  bool has_only_errors =
      mc.drops_output || wf_span_is(mc.filetype, "null") || (mc.is_negated && !mc.shows_encoding);
  const wf_machine *machine = mc.is_llvm_mc ? machine_of(&mc, has_subarch, assumed) : NULL;
  if (machine)
    add_run(&to->runs, (wf_run_line){.verb = mc.decodes ? WF_DIS : WF_ASM,
                                     .machine = machine,
                                     .part = mc.part,
                                     .is_assumed = assumed != NULL,
                                     .has_subarch = has_subarch,
                                     .checks_output = !has_only_errors && !to->is_to_fail,
                                     .round_trips = round_trips,
                                     .writes_object = wf_span_is(mc.filetype, "obj")});
  wf_buffer_free(&mc.features);
}

// What DEFINE: and REDEFINE: have given to names such as %{mc}.
typedef struct {
  struct substitution {
    const char *name, *value;
  } items[MOST_SUBSTITUTIONS];
  size_t count;
} substitutions;

// `definition` is `%{NAME} = VALUE`.
static void define(substitutions *to, wf_span definition) {
  const char *name = wf_intern(wf_span_trim(wf_span_cut(&definition, '=')));
  size_t index = 0;
  while (index < to->count && to->items[index].name != name) index++;
  if (index == MOST_SUBSTITUTIONS || !wf_span_starts(wf_span_of(name), "%{")) return;
  to->items[index] = (struct substitution){name, wf_intern(wf_span_trim(definition))};
  to->count += index == to->count;
}

// As in lit, the newest is applied first, so that it can use the older ones.
static void substitute(const substitutions *known, wf_buffer *pipeline) {
  for (size_t i = known->count; i--;) {
    wf_buffer result = {0};
    wf_span rest = wf_buffer_span(pipeline);
    for (const char *use;
         result.size < LONGEST_PIPELINE && (use = wf_span_find(rest, known->items[i].name));) {
      wf_buffer_printf(&result, "%.*s%s", (int)(use - rest.data), rest.data, known->items[i].value);
      rest = wf_span_after(rest, (size_t)(use - rest.data) + strlen(known->items[i].name));
    }
    wf_buffer_add(&result, rest);
    wf_buffer_free(pipeline), *pipeline = result;
    if (result.size >= LONGEST_PIPELINE) break;
  }
}

// A name that the test does not define, or a program that lit's configuration names, may hide llvm-mc or its
// options.
static bool has_unknown_substitution(wf_span pipeline) {
  wf_span words = pipeline, program = wf_span_word(&words);
  if (wf_span_is(program, "not")) program = wf_span_word(&words);
  return wf_span_find(wf_span_cut(&pipeline, '|'), "%{") ||
         (wf_span_starts(program, "%") && wf_span_find(program, "mc"));
}

wf_run_lines wf_each_run_line(wf_span text, void (*take)(void *context, wf_span pipeline), void *context) {
  wf_run_lines runs = {0};
  wf_buffer joined = {0};
  substitutions known = {0};
  for (wf_span rest = wf_span_find(text, "RUN:") ? text : (wf_span){0}; rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    const char *run = wf_span_find(line, "RUN:"), *mark = run ? run : wf_span_find(line, "DEFINE:");
    if (!mark) continue;
    line = wf_span_after(line, (size_t)(mark - line.data));
    (void)wf_span_cut(&line, ':');
    line = wf_span_trim(line);
    bool continues = line.size && line.data[line.size - 1] == '\\';
    wf_buffer_printf(&joined, " %.*s", WF_SPAN_ARGS(wf_span_first(line, line.size - continues)));
    runs.is_lit_test = true;
    if (continues) continue;
    if (run) substitute(&known, &joined);
    if (!run)
      define(&known, wf_buffer_span(&joined));
    else if (has_unknown_substitution(wf_buffer_span(&joined)))
      runs.unread++;
    else
      take(context, wf_buffer_span(&joined));
    joined.size = 0;
  }
  wf_buffer_free(&joined);
  return runs;
}

static wf_run_lines read_all(wf_span text, const wf_machine *assumed) {
  gathering state = {.assumed = assumed, wf_span_find(text, "XFAIL: *")};
  wf_run_lines runs = wf_each_run_line(text, read_pipeline, &state);
  runs.items = state.runs.items, runs.count = state.runs.count;
  return runs;
}

wf_run_lines wf_read_run_lines(wf_span text, const wf_machine *assumed) {
  wf_run_lines runs = read_all(text, NULL);
  if (runs.count || runs.unread || !assumed) return runs;
  free(runs.items);
  return read_all(text, assumed);
}
