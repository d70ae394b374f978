#include "triage/gaps/suite.h"

#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/cases/inputs.h"
#include "oracles/cases/packed.h"
#include "oracles/cases/recording.h"
#include "oracles/code/containers/containers.h"
#include "oracles/code/import.h"
#include "oracles/subjects/llvm/triples.h"

typedef struct {
  wf_suite *suite;
  bool in_folder;
  wf_map files;  // that have been read, by their real path
  wf_map by_gpu; // how many cases each has had
  const char *file;
  size_t offered; // by this file
  wf_importer importer;
} reader;

static wf_tested_isa *isa_of(wf_suite *suite, const wf_gpu *gpu) {
  size_t at = 0;
  while (at < suite->isa_count && strcmp(suite->isas[at].gpu->isa, gpu->isa) != 0) at++;
  if (at == suite->isa_count) WF_PUSH(suite->isas, suite->isa_count, ((wf_tested_isa){.gpu = gpu}));
  return &suite->isas[at];
}

static bool is_selected(const wf_suite *suite, const wf_target *target) {
  for (size_t i = 0; i < suite->target_count; i++)
    if (wf_target_number(&suite->targets[i]) == wf_target_number(target)) return true;
  return !suite->target_count;
}

size_t wf_suite_modes(const wf_suite *suite, const wf_tested_isa *isa, unsigned release,
                      wf_target out[WF_MAX_MODES]) {
  wf_target modes[WF_MAX_MODES];
  size_t count = 0;
  for (size_t i = 0, all = wf_gpu_modes(isa->gpu, modes); i < all; i++)
    if (suite->target_count ? is_selected(suite, &modes[i]) : wf_target_has_hardware(&modes[i]))
      out[count++] = wf_target_for_llvm(&modes[i], release);
  return count;
}

// Only releases with other default features have triples that name the GPU.
static wf_machine machine_of(const wf_case *one, const wf_run_line *run) {
  wf_machine machine = *one->machine;
  if (run && run->has_subarch && machine.known)
    machine.known =
        wf_target_open_for_llvm(&machine.target, machine.cpu, machine.features, WF_NEWEST_LLVM, NULL);
  return machine;
}

// Spacing makes no other test, but another spelling does.
static uint64_t hash_of_words(wf_span text, uint64_t seed) {
  while (text.size) seed = wf_hash(wf_span_word(&text), seed);
  return seed;
}

// A program repeats instructions on purpose, so only tests of single lines are held against each other.
static void note_line(reader *from, const wf_case *one, bool is_error_test) {
  const wf_run_line *run = from->importer.place.run;
  if (!from->importer.place.line || (run && (!from->importer.place.is_lit_test || run->writes_object)))
    return;
  uint64_t key = ((uint64_t)wf_target_number(&one->machine->target) * WF_VERB_COUNT + one->verb) * 2;
  key += is_error_test;
  wf_buffer bytes = {0};
  if (one->verb != WF_DIS)
    key = hash_of_words(one->input, key);
  else if (run && !wf_read_typed_bytes(from->importer.place.statement, false, &bytes))
    key = wf_hash(wf_buffer_span(&bytes), key);
  else
    key = wf_hash(one->input, key);
  wf_buffer_free(&bytes);
  wf_repeats_note(&from->suite->repeats, from->file, from->importer.place.line, key);
}

static void note_unknown(wf_suite *suite, const wf_machine *machine) {
  bool has_features = strcmp(machine->features, "-") != 0;
  char *name =
      wf_text("%s%s%s", machine->cpu, has_features ? " " : "", has_features ? machine->features : "");
  (void)wf_names_add(&suite->unknown_targets, name);
  free(name);
  suite->uncounted[WF_UNCOUNTED_UNKNOWN_TARGET]++;
}

// Without --cpu, an ISA goes by the name of its GPU with the most tests.
static void count_test(reader *from, const wf_unit *unit, unsigned verbs) {
  const wf_gpu *gpu = unit->target.gpu;
  wf_tested_isa *isa = isa_of(from->suite, gpu);
  uint64_t cases = ++*wf_map_at(&from->by_gpu, gpu->number);
  if (cases == 1) (void)wf_names_add(&isa->gpus, gpu->name);
  if (!from->suite->target_count && cases > wf_map_get(&from->by_gpu, isa->gpu->number)) isa->gpu = gpu;
  isa->cases++;
  if (wf_filter_names(&from->suite->filter, unit)) wf_note_test(isa, unit, verbs);
}

static void take_case(void *context, const wf_case *given, const wf_answer *expected) {
  reader *from = context;
  wf_suite *suite = from->suite;
  const wf_run_line *run = from->importer.place.run;
  if (run && run->is_assumed && from->importer.place.is_lit_test)
    return; // it tests llvm-mc's default, not this GPU
  from->offered++;
  wf_machine machine = machine_of(given, run);
  wf_case one = {given->verb, &machine, given->input};
  if (!machine.known || !wf_llvm_assembles(machine.target.gpu)) {
    note_unknown(suite, &machine);
    return;
  }
  if (!is_selected(suite, &machine.target)) {
    (void)wf_names_add(&suite->other_gpus, machine.target.gpu->name);
    suite->uncounted[WF_UNCOUNTED_OTHER_TARGET]++;
    return;
  }
  if (run && from->importer.place.is_lit_test)
    ++*(run->has_subarch ? &suite->subarch_cases : &suite->mcpu_cases);
  bool is_error_test = (run && !run->checks_output) || (expected && expected->status != WF_STATUS_OK);
  if (wf_filter_passes(&suite->filter, &one)) note_line(from, &one, is_error_test);
  wf_unit unit;
  if (is_error_test || wf_case_unit(&one, &unit) != WF_VALID) {
    suite->uncounted[is_error_test ? WF_UNCOUNTED_ERROR_TEST : WF_UNCOUNTED_INVALID]++;
    return;
  }
  bool both = run && run->round_trips;
  count_test(from, &unit, (both || one.verb == WF_DIS) << WF_DIS | (both || one.verb != WF_DIS) << WF_ASM);
}

// A folder holds more than code, so a file in it is not taken for source or raw code unless its name says so.
static const wf_machine *assumed_for(const reader *from, wf_span content) {
  static const char *const endings[] = {".s", ".S", ".asm", ".bin"};
  const char *dot = strrchr(from->file, '.');
  bool is_code = !from->in_folder || wf_is_container(content);
  for (size_t i = 0; dot && i < WF_COUNT(endings); i++) is_code |= !strcmp(dot, endings[i]);
  return is_code ? from->suite->assumed : NULL;
}

static const char *read_recording(wf_span content, wf_case_sink sink) {
  wf_recording recording;
  const char *why = wf_recording_open(content, &recording);
  if (why) return why;
  why = wf_read_rows(recording.rows, sink, &(size_t){0});
  wf_buffer_free(&recording.text);
  return why;
}

// Returns NULL for a file that only holds no test.
static const char *import(reader *from, wf_span content) {
  from->importer = (wf_importer){assumed_for(from, content), from->file, .sink = {take_case, from}};
  const char *why = wf_import(&from->importer, content);
  return why == wf_import_no_gpu || (from->in_folder && from->importer.is_intact) ? NULL : why;
}

static void read_content(reader *from, wf_buffer *file) {
  wf_case_sink sink = {take_case, from};
  wf_span content = wf_buffer_span(file);
  from->importer.place = (wf_import_place){0};
  if (wf_unpack_cases(content, sink)) return;
  const char *why = NULL;
  wf_buffer text = {0};
  if (!wf_is_container(content)) wf_buffer_add(&text, content);
  if (text.size) wf_normalize_text(&text);
  if (wf_is_recording(content))
    why = read_recording(content, sink);
  else if (!wf_is_meant_for_cases(from->file, wf_buffer_span(&text)))
    why = import(from, content);
  else if ((why = wf_read_rows(wf_buffer_span(&text), sink, &from->importer.place.line)))
    wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: %s", from->file, from->importer.place.line, why);
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", from->file, why);
  wf_buffer_free(&text);
}

// A file that is named twice does not repeat itself.
static void read_file(void *context, const char *path) {
  reader *from = context;
  char *real = realpath(path, NULL);
  bool is_new = wf_map_add(&from->files, wf_hash_text(real ? real : path, 0));
  free(real);
  if (!is_new) return;
  wf_buffer file = wf_read_file(path);
  from->file = wf_intern(wf_span_of(path));
  from->offered = 0;
  read_content(from, &file);
  if (from->offered)
    from->suite->files++;
  else
    (void)wf_names_add(&from->suite->passed_over, path);
  wf_buffer_free(&file);
}

static size_t index_of(const wf_gpu *gpu) {
  size_t index = 0;
  while (wf_gpu_at(index) != gpu) index++;
  return index;
}

static int by_age(const void *a, const void *b) {
  return (int)index_of(((const wf_tested_isa *)a)->gpu) - (int)index_of(((const wf_tested_isa *)b)->gpu);
}

void wf_read_suite(wf_suite *suite, char *const *paths, size_t count) {
  reader from = {.suite = suite};
  for (size_t i = 0; i < suite->target_count; i++) (void)isa_of(suite, suite->targets[i].gpu);
  for (size_t i = 0; i < count; i++) {
    from.in_folder = wf_is_folder(paths[i]);
    wf_each_file(paths[i], read_file, &from);
  }
  if (suite->isa_count) qsort(suite->isas, suite->isa_count, sizeof *suite->isas, by_age);
  wf_map_free(&from.files);
  wf_map_free(&from.by_gpu);
}

void wf_suite_free(wf_suite *suite) {
  for (size_t i = 0; i < suite->isa_count; i++) wf_tested_isa_free(&suite->isas[i]);
  free(suite->isas);
  wf_repeats_free(&suite->repeats);
  wf_names_free(&suite->passed_over);
  wf_names_free(&suite->other_gpus);
  wf_names_free(&suite->unknown_targets);
}
