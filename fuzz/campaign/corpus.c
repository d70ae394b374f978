#include "fuzz/campaign/corpus.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/campaign/seeds.h"
#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/base/process.h"
#include "oracles/cases/inputs.h"
#include "oracles/cases/packed.h"

#define SMALL_ENOUGH 3000 // files for one harness
#define MOST_FILES 6000   // beyond which some go even if they reach something
#define MERGE_SECONDS 120
#define MERGE_SHARE 0.125 // of the time that a run has left, for each of the two harnesses
#define EDGE_PREFIX "edge-"
#define KERNELS_FOLDER "corpus/" WF_KERNELS

char *wf_corpus_path(const char *folder, wf_verb verb) {
  return wf_text("%s/corpus/%s", folder, wf_harness_name(verb));
}

typedef struct {
  struct file {
    char *path;
    uint64_t rank;
  } * files;
  size_t count;
  uint64_t seed;
} listing;

static void list_file(void *context, const char *path) {
  listing *to = context;
  WF_PUSH(to->files, to->count,
          ((struct file){wf_text("%s", path), wf_hash_text(strrchr(path, '/'), to->seed)}));
}

static int compare_ranks(const void *a, const void *b) {
  uint64_t first = ((const struct file *)a)->rank, second = ((const struct file *)b)->rank;
  return (first > second) - (first < second);
}

static listing list_shuffled(const char *folder, wf_verb verb, uint64_t seed) {
  listing all = {.seed = seed};
  char *path = wf_corpus_path(folder, verb);
  if (wf_is_folder(path)) wf_each_file(path, list_file, &all);
  if (all.count) qsort(all.files, all.count, sizeof *all.files, compare_ranks);
  free(path);
  return all;
}

static void free_listing(listing *list) {
  while (list->count) free(list->files[--list->count].path);
  free(list->files);
}

// Another job may have removed the file since it was listed.
static bool read_input(const char *path, wf_buffer *file, wf_packed *packed) {
  file->size = 0;
  return wf_try_read_file(path, file) && wf_packed_open(packed, (uint8_t *)file->data, file->size);
}

static bool is_for_edge(const char *path) { return wf_span_starts(wf_span_of(basename(path)), EDGE_PREFIX); }

void wf_corpus_keep_for_edge(const char *folder, const wf_case *one, uint32_t edge) {
  wf_buffer packed = {0};
  char *corpus = wf_corpus_path(folder, one->verb), *name = wf_text(EDGE_PREFIX "%u", edge);
  if (wf_pack_case(&packed, one)) wf_write_in(corpus, name, wf_buffer_span(&packed));
  free(name);
  free(corpus);
  wf_buffer_free(&packed);
}

void wf_corpus_read_edges(const char *folder, wf_verb verb, wf_case_sink sink) {
  listing all = list_shuffled(folder, verb, 0);
  wf_buffer file = {0};
  wf_packed packed;
  for (size_t i = 0; i < all.count; i++)
    if (is_for_edge(all.files[i].path) && read_input(all.files[i].path, &file, &packed) &&
        wf_packed_peek(&packed))
      sink.take(sink.context,
                &(wf_case){verb, wf_machine_of(&packed.target), {(const char *)packed.input, packed.size}},
                NULL);
  wf_buffer_free(&file);
  free_listing(&all);
}

void wf_corpus_keep_kernel(const char *folder, const wf_case *one) {
  wf_buffer file = {0};
  char *corpus = wf_text("%s/" KERNELS_FOLDER, folder), *name = wf_kernel_file_name(one);
  wf_buffer_text(&file, WF_CASE_FILE_HEADER);
  wf_suit_version(&file, one->verb);
  wf_write_case(&file, one);
  wf_buffer_text(&file, "\n");
  wf_make_folder(corpus);
  wf_write_in(corpus, name, wf_buffer_span(&file));
  wf_buffer_free(&file);
  free(corpus), free(name);
}

void wf_corpus_read_kernels(const char *folder, wf_case_sink sink) {
  char *corpus = wf_text("%s/" KERNELS_FOLDER, folder);
  if (wf_is_folder(corpus)) wf_read_cases(corpus, sink);
  free(corpus);
}

static void copy_kernel(void *folder, const wf_case *one, const wf_answer *expected) {
  (void)expected;
  wf_corpus_keep_kernel(folder, one);
}

void wf_corpus_copy_sample(const char *folder, const wf_engine *engine, size_t most, uint64_t seed) {
  listing all = list_shuffled(folder, engine->verb, seed);
  wf_buffer file = {0};
  wf_packed packed;
  for (size_t i = 0; i < all.count && most; i++)
    for (size_t k = read_input(all.files[i].path, &file, &packed) ? engine->plan->target_count : 0; k--;)
      if (wf_target_number(&engine->plan->targets[k]) == wf_target_number(&packed.target) && most--)
        wf_save_input(engine->seeds, wf_buffer_span(&file));
  wf_buffer_free(&file);
  free_listing(&all);
}

void wf_corpus_merge(const char *folder, const char *other) {
  wf_buffer file = {0};
  wf_packed packed;
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    listing all = list_shuffled(other, verb, 0);
    char *path = wf_corpus_path(folder, verb);
    wf_make_folder(path);
    for (size_t i = 0; i < all.count; i++) {
      if (!read_input(all.files[i].path, &file, &packed)) continue;
      if (is_for_edge(all.files[i].path))
        wf_write_in(path, basename(all.files[i].path), wf_buffer_span(&file));
      else
        wf_save_input(path, wf_buffer_span(&file));
    }
    free(path);
    free_listing(&all);
  }
  wf_corpus_read_kernels(other, (wf_case_sink){copy_kernel, (void *)folder});
  wf_buffer_free(&file);
}

static void note_kept(void *kept, const char *path) {
  wf_buffer file = wf_read_file(path);
  (void)wf_map_add(kept, wf_hash(wf_buffer_span(&file), 0));
  wf_buffer_free(&file);
}

// libFuzzer's harness does this for either engine, unless it is missing or cannot load the plug-in.
// Returns false if its time ran out, which is no reason to drop any input.
static bool choose_inputs(const char *folder, const wf_engine_plan *plan, wf_verb verb, const char *work,
                          double seconds, wf_map *kept) {
  char *name = wf_text("wavefuzz-%s-libfuzzer", wf_harness_name(verb)), *harness = wf_program_path(name),
       *all = wf_corpus_path(folder, verb), *chosen = wf_text("%s/chosen", work),
       *artifacts = wf_text("-artifact_prefix=%s/", work),
       *control = wf_text("-merge_control_file=%s/control", work),
       *plugin = wf_text(WF_PLUGIN_VARIABLE "=%s", plan->plugin ? plan->plugin : "");
  wf_remove_tree(work);
  wf_make_folder(chosen);
  wf_run run = wf_run_program(
      (const char *[]){harness, "-merge=1", "-timeout=10", artifacts, control, chosen, all, NULL},
      (const char *[]){WF_QUEUE_VARIABLE "=/dev/null", plugin, "ASAN_OPTIONS=symbolize=0:detect_leaks=0",
                       NULL},
      (wf_span){0}, seconds);
  if (!run.status) wf_each_file(chosen, note_kept, kept);
  const bool was_cut_short = run.timed_out;
  wf_run_free(&run);
  wf_remove_tree(work);
  char *const owned[] = {name, harness, all, chosen, artifacts, control, plugin};
  for (size_t i = 0; i < WF_COUNT(owned); i++) free(owned[i]);
  return !was_cut_short;
}

// A file that is not named by its hash is someone's own, and stays.
void wf_corpus_minimise(const char *folder, const wf_engine_plan *plan, const char *work, double deadline) {
  const double seconds = fmin(MERGE_SECONDS, MERGE_SHARE * (deadline - wf_seconds()));
  if (seconds <= 0) return;
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    listing all = list_shuffled(folder, verb, 0);
    wf_map kept = {0};
    const bool trims = all.count > SMALL_ENOUGH && choose_inputs(folder, plan, verb, work, seconds, &kept);
    wf_buffer file = {0};
    wf_packed packed;
    for (size_t i = 0, left = 0; trims && i < all.count; i++) {
      if (is_for_edge(all.files[i].path) || !read_input(all.files[i].path, &file, &packed)) continue;
      uint64_t hash = wf_hash(wf_buffer_span(&file), 0);
      bool is_needed = (!kept.count || wf_map_get(&kept, hash)) && left++ < MOST_FILES;
      if (!is_needed && strtoull(strrchr(all.files[i].path, '/') + 1, NULL, 16) == hash)
        (void)unlink(all.files[i].path);
    }
    wf_buffer_free(&file);
    wf_map_free(&kept);
    free_listing(&all);
  }
}
