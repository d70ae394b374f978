// New tests as additions to the files that a tree has already. Such a file has several RUN lines, for several
// modes and GPUs, and each must still pass.
#include <stdio.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/code/import.h"
#include "oracles/subjects/llvm/printing.h"
#include "triage/report/lit.h"
#include "triage/store/findings.h"

#define MOST_RUNS 32      // of a file
#define MOST_ATTEMPTS 6   // files that are tried for one test
#define COMMENT_COLUMN 40 // of llvm-mc, after its tab

typedef struct {
  wf_run_line line;
  wf_names prefixes;
} run;

typedef struct {
  const char *path;
  run runs[MOST_RUNS];
  size_t run_count;
  bool is_unsuited;    // some RUN line does what an addition may break
  bool has_no_padding; // its checks have one blank before the encoding
  wf_map likes;        // how many tests it has, by kind_of
  wf_buffer additions;
} host;

typedef struct {
  const wf_lit *tests;
  host *items;
  size_t count;
} hosts;

static uint64_t kind_of(const wf_machine *machine, wf_verb verb, const char *format, const char *form) {
  return wf_hash_text(form, wf_hash_text(format, wf_hash_text(machine->target.gpu->isa, verb)));
}

// ---- Reading the tree ----

static void read_prefixes(wf_span command, wf_names *out) {
  for (wf_span word; (word = wf_span_word(&command)).size;) {
    if (!wf_span_find(wf_span_cut(&word, '='), "-check-prefix")) continue;
    if (!word.size) word = wf_span_word(&command);
    while (word.size) (void)wf_names_add(out, wf_intern(wf_span_cut(&word, ',')));
  }
  if (!out->count) (void)wf_names_add(out, "CHECK");
}

static bool is_plain_pipeline(wf_span pipeline) {
  while (pipeline.size) {
    wf_span command = wf_span_cut(&pipeline, '|'), program = wf_span_word(&command);
    if (wf_span_is(program, "not")) program = wf_span_word(&command);
    if (!wf_span_is(program, "llvm-mc") && !wf_span_is(program, "FileCheck") &&
        !wf_span_is(program, "%extract-encodings"))
      return false;
  }
  return true;
}

static void read_run(void *context, wf_span pipeline) {
  host *to = context;
  char *text = wf_text("RUN:%.*s", WF_SPAN_ARGS(pipeline));
  wf_run_lines found = wf_read_run_lines(wf_span_of(text), NULL);
  to->is_unsuited |= found.count != 1 || to->run_count == MOST_RUNS || !is_plain_pipeline(pipeline) ||
                     found.items->part || found.items->writes_object || !found.items->machine->known ||
                     (found.items->checks_output && !strstr(text, "-show-encoding"));
  to->has_no_padding |= strstr(text, "-comment-column=0") != NULL;
  if (!to->is_unsuited) {
    to->runs[to->run_count] = (run){.line = *found.items};
    read_prefixes(pipeline, &to->runs[to->run_count++].prefixes);
  }
  free(found.items), free(text);
}

static void count_test(void *context, const wf_case *one, const wf_answer *expected) {
  host *to = context;
  wf_unit unit;
  (void)expected;
  if (wf_case_unit(one, &unit) != WF_VALID) return;
  ++*wf_map_at(&to->likes, kind_of(one->machine, one->verb, wf_format(&unit), wf_form(&unit)));
  ++*wf_map_at(&to->likes, kind_of(one->machine, one->verb, wf_format(&unit), ""));
}

static void free_host(host *file) {
  while (file->run_count) wf_names_free(&file->runs[--file->run_count].prefixes);
  wf_map_free(&file->likes);
  wf_buffer_free(&file->additions);
}

static bool checks_isa_of(const host *file, const wf_lit *tests) {
  const wf_machine *last = NULL;
  for (const wf_lit_case *one = tests->cases; one < tests->cases + tests->count; last = one++->machine)
    for (const run *each = file->runs; one->machine != last && each < file->runs + file->run_count; each++)
      if (each->line.checks_output &&
          !strcmp(each->line.machine->target.gpu->isa, one->machine->target.gpu->isa))
        return true;
  return false;
}

static void read_host(void *context, const char *path) {
  hosts *to = context;
  wf_buffer text = wf_read_file(path);
  host next = {.path = wf_intern(wf_span_of(path))};
  next.is_unsuited = wf_each_run_line(wf_buffer_span(&text), read_run, &next).unread || next.is_unsuited ||
                     wf_span_find(wf_buffer_span(&text), "XFAIL") ||
                     wf_span_find(wf_buffer_span(&text), "\r");
  if (!next.is_unsuited && checks_isa_of(&next, to->tests) &&
      !wf_import(&(wf_importer){.sink = {count_test, &next}}, wf_buffer_span(&text)))
    WF_PUSH(to->items, to->count, next);
  else
    free_host(&next);
  wf_buffer_free(&text);
}

// ---- Placing ----

static uint64_t likeness(const host *file, const wf_lit_case *one) {
  return wf_map_get(&file->likes, kind_of(one->machine, one->verb, one->format, one->form)) << 32 |
         wf_map_get(&file->likes, kind_of(one->machine, one->verb, one->format, ""));
}

// The file that has the most tests like this one, after `rank` better ones; or NULL.
static host *host_for(const hosts *all, const wf_lit_case *one, size_t rank) {
  host *best = NULL;
  for (uint64_t limit = UINT64_MAX, round = 0; round <= rank && limit; round++) {
    const host *last = best;
    uint64_t most = 0;
    best = NULL;
    for (host *each = all->items; each < all->items + all->count; each++) {
      uint64_t own = likeness(each, one);
      if (own > most && (own < limit || (own == limit && each > last))) best = each, most = own;
    }
    limit = most;
  }
  return best;
}

// What a RUN line ends by printing: for one that goes both ways, the decoding of the test's bytes.
static wf_case question_of(const run *line, const wf_lit_case *one) {
  bool decodes = one->verb == WF_DIS || line->line.round_trips;
  return (wf_case){decodes ? WF_DIS : WF_ASM, line->line.machine,
                   decodes ? one->bytes : wf_span_of(one->line)};
}

static bool is_right(const wf_case *question, const wf_answer *answer, const wf_lit_case *one) {
  return answer->status == WF_STATUS_OK && wf_span_equal(answer->bytes, one->bytes) &&
         wf_lit_is_harmless(answer->text) && wf_spells(question->machine, answer->text, one->bytes);
}

// The RUN lines that have the prefix, as bits; or none unless they all print the same.
static uint32_t runs_sharing(const host *file, const char *prefix, const wf_answer *answers) {
  uint32_t runs = 0;
  for (size_t i = 0; i < file->run_count; i++) {
    if (!wf_names_has(&file->runs[i].prefixes, prefix)) continue;
    if (!file->runs[i].line.checks_output ||
        (runs && !wf_span_equal(answers[i].text, answers[__builtin_ctz(runs)].text)))
      return 0;
    runs |= 1U << i;
  }
  return runs;
}

// Chooses the prefixes as update_mc_test_checks.py does: the most widely shared first. Returns false if some
// RUN line would go unchecked.
static bool put_checks(wf_buffer *out, const host *file, const wf_lit_case *one, const wf_answer *answers) {
  uint32_t left = 0;
  for (size_t i = 0; i < file->run_count; i++) left |= (uint32_t)file->runs[i].line.checks_output << i;
  while (left) {
    const char *best = NULL;
    uint32_t covered = 0;
    for (const run *each = file->runs; each < file->runs + file->run_count; each++)
      for (size_t i = 0; i < each->prefixes.count; i++) {
        uint32_t runs = runs_sharing(file, each->prefixes.items[i], answers);
        if (!(runs & ~left) && __builtin_popcount(runs) > __builtin_popcount(covered))
          best = each->prefixes.items[i], covered = runs;
      }
    if (!covered) return false;
    wf_buffer_printf(out, "%s %s: %-*.*s ; encoding: [", one->verb == WF_DIS ? "#" : "//", best,
                     file->has_no_padding ? 0 : COMMENT_COLUMN - 1,
                     WF_SPAN_ARGS(answers[__builtin_ctz(covered)].text));
    wf_put_byte_list(out, one->bytes);
    wf_buffer_text(out, "]\n");
    left &= ~covered;
  }
  return true;
}

static bool try_adding(host *file, const wf_lit_case *one, const wf_case *questions,
                       const wf_answer *answers) {
  wf_buffer text = {0};
  bool fits = true;
  for (size_t i = 0; i < file->run_count; i++)
    fits &= file->runs[i].line.verb == one->verb && is_right(&questions[i], &answers[i], one);
  wf_buffer_printf(&text, "\n%s\n", one->line);
  fits = fits && put_checks(&text, file, one, answers);
  if (fits) wf_buffer_add(&file->additions, wf_buffer_span(&text));
  wf_buffer_free(&text);
  return fits;
}

// Tries each test with its file of this rank, and takes out those that fit.
static void place_tests(wf_lit *tests, const hosts *all, wf_subject *llvm, size_t rank) {
  wf_cases questions = {0};
  size_t kept = 0, next = 0;
  for (const wf_lit_case *one = tests->cases; one < tests->cases + tests->count; one++) {
    const host *file = *one->note ? NULL : host_for(all, one, rank);
    for (size_t i = 0; file && i < file->run_count; i++)
      wf_cases_add(&questions, question_of(&file->runs[i], one));
  }
  if (!questions.cases) return;
  wf_answer *answers = wf_allocate(questions.count, sizeof *answers);
  if (llvm) wf_llvm_print(llvm, questions.cases, questions.count, answers, &questions.inputs);
  for (size_t i = 0; !llvm && i < questions.count; i++)
    answers[i] = wf_core_answer(&questions.cases[i], &questions.inputs);
  for (const wf_lit_case *one = tests->cases; one < tests->cases + tests->count; one++) {
    host *file = *one->note ? NULL : host_for(all, one, rank);
    if (!file || !try_adding(file, one, questions.cases + next, answers + next)) tests->cases[kept++] = *one;
    next += file ? file->run_count : 0;
  }
  tests->count = kept;
  free(answers);
  wf_cases_free(&questions);
}

static void append_to_file(const host *file) {
  wf_buffer text = wf_read_file(file->path);
  if (text.size && text.data[text.size - 1] != '\n') wf_buffer_text(&text, "\n");
  wf_buffer_add(&text, wf_buffer_span(&file->additions));
  wf_write_file(file->path, wf_buffer_span(&text));
  wf_buffer_free(&text);
}

void wf_lit_append(wf_lit *tests, wf_subject *llvm, const char *root) {
  static const char *const folders[] = {"AMDGPU", "Disassembler/AMDGPU"};
  hosts all = {.tests = tests};
  size_t before = tests->count, files = 0;
  for (size_t i = 0; i < WF_COUNT(folders); i++) {
    char *folder = wf_text("%s/%s", root, folders[i]);
    if (wf_is_folder(folder)) wf_each_file(folder, read_host, &all);
    free(folder);
  }
  for (size_t rank = 0; all.count && tests->count && rank < MOST_ATTEMPTS; rank++)
    place_tests(tests, &all, llvm, rank);
  for (host *each = all.items; each < all.items + all.count; each++) {
    if (each->additions.size) append_to_file(each), files++;
    free_host(each);
  }
  if (files)
    (void)fprintf(stderr, "Added %zu test%s to %zu of the files in %s\n", before - tests->count,
                  before - tests->count == 1 ? "" : "s", files, root);
  free(all.items);
}
