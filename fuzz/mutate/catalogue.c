#include <stdlib.h>
#include <string.h>

#include "fuzz/harness/settings.h"
#include "fuzz/mutate/mutate.h"
#include "oracles/cases/patterns.h"

#define MOST_CATALOGUES 128
#define MOST_WORDS 8192

typedef struct {
  wf_target target;
  wf_catalogue catalogue;
  uint8_t (*examples)[WF_GCN_BYTES]; // for GCN: decoding one is quicker than making it
  size_t *allowed, allowed_count,
      left; // the examples that the filter passes, of which the first few are still to be drawn
} target_examples;

static void *take_memory(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) abort();
  return memory;
}

static void add_word(void *context, const char *word) {
  target_examples *to = context;
  wf_catalogue *list = &to->catalogue;
  const char *meaning = wf_meaning(&to->target, word, strlen(word));
  if (!meaning && list->word_count < MOST_WORDS) list->words[list->word_count++] = word;
  if (meaning && strcmp(meaning, word) != 0 && list->alias_count < MOST_WORDS)
    list->aliases[list->alias_count++] = (struct wf_other_name){word, meaning};
}

static int compare_listed(const void *first, const void *second) {
  const struct wf_listed *a = first, *b = second;
  int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
  return order ? order : (a->example > b->example) - (a->example < b->example);
}

static int compare_words(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void fill(target_examples *to, const wf_target *target) {
  size_t count = wf_example_count(target);
  wf_catalogue *list = &to->catalogue;
  const char *only = getenv(WF_ONLY_VARIABLE), *skip = getenv(WF_SKIP_VARIABLE);
  to->target = *target;
  to->examples = wf_family_of(target->gpu)->has_programs ? NULL : take_memory(count, WF_GCN_BYTES);
  to->allowed = take_memory(count, sizeof *to->allowed);
  *list = (wf_catalogue){.by_mnemonic = take_memory(count, sizeof(struct wf_listed)),
                         .by_encoding = take_memory(count, sizeof(struct wf_listed)),
                         .words = take_memory(MOST_WORDS, sizeof(char *)),
                         .aliases = take_memory(MOST_WORDS, sizeof(struct wf_other_name))};
  for (size_t i = 0; i < count; i++) {
    wf_unit unit;
    uint8_t bytes[WF_MAX_BYTES];
    if (!wf_example(target, i, &unit)) continue;
    if (wf_patterns_allow(only, skip, &unit)) to->allowed[to->allowed_count++] = i;
    list->by_mnemonic[list->pair_count] = (struct wf_listed){wf_mnemonic(&unit), i};
    list->by_encoding[list->pair_count++] = (struct wf_listed){wf_encoding(&unit), i};
    if (to->examples) memcpy(to->examples[i], bytes, wf_encode(&unit, bytes));
  }
  if (!to->allowed_count)
    to->allowed[to->allowed_count++] = list->by_mnemonic->example; // the filter is for other GPUs
  qsort(list->by_mnemonic, list->pair_count, sizeof(struct wf_listed), compare_listed);
  qsort(list->by_encoding, list->pair_count, sizeof(struct wf_listed), compare_listed);
  wf_each_word(target, add_word, to);
  qsort(list->words, list->word_count, sizeof *list->words, compare_words);
}

static target_examples *shelf_of(const wf_target *target) {
  static target_examples all_examples[MOST_CATALOGUES];
  target_examples *at = all_examples;
  while (at->target.tables && at->target.tables != target->tables) at++;
  if (!at->target.tables) fill(at, target);
  return at;
}

const wf_catalogue *wf_catalogue_of(const wf_target *target) { return &shelf_of(target)->catalogue; }

const char *wf_pick_word(wf_random *random, const wf_target *target, const char *prefix, size_t length) {
  const wf_catalogue *list = wf_catalogue_of(target);
  size_t first = 0, end = list->word_count;
  while (first < end) {
    size_t middle = first + (end - first) / 2;
    if (strncmp(list->words[middle], prefix, length) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  while (end < list->word_count && !strncmp(list->words[end], prefix, length)) end++;
  return first < end ? list->words[first + wf_below(random, end - first)] : NULL;
}

uint16_t *wf_turn_of(const wf_unit *unit, size_t field) {
  static uint16_t(*turns)[WF_PLACES];
  if (!turns) turns = take_memory(wf_pair_limit(), sizeof *turns);
  return &turns[wf_pair_number(unit)][field % WF_PLACES];
}

// How many of the pairs come before this name, or with `or_at`, before the next.
static size_t count_before(const struct wf_listed *pairs, size_t count, const char *name, bool or_at) {
  size_t first = 0;
  while (first < count) {
    size_t middle = first + (count - first) / 2;
    if (pairs[middle].name == name ? or_at : strcmp(pairs[middle].name, name) < 0)
      first = middle + 1;
    else
      count = middle;
  }
  return first;
}

// Draws examples without replacement. With replacement, some would come eight times before all had come once.
static size_t draw_example(wf_random *random, target_examples *from) {
  if (!from->left) from->left = from->allowed_count;
  size_t *drawn = &from->allowed[wf_below(random, from->left)], example = *drawn;
  *drawn = from->allowed[--from->left];
  return from->allowed[from->left] = example;
}

void wf_pick_example(wf_random *random, const wf_target *target, const char *mnemonic, const char *encoding,
                     wf_unit *out) {
  target_examples *from = shelf_of(target);
  const struct wf_listed *pairs = mnemonic ? from->catalogue.by_mnemonic : from->catalogue.by_encoding;
  const char *name = mnemonic ? mnemonic : encoding;
  size_t count = from->catalogue.pair_count, first = name ? count_before(pairs, count, name, false) : 0,
         end = name ? count_before(pairs, count, name, true) : 0;
  size_t example =
      first < end ? pairs[first + wf_below(random, end - first)].example : draw_example(random, from);
  if (!from->examples || wf_decode(target, from->examples[example], WF_GCN_BYTES, out) != WF_VALID)
    (void)wf_example(target, example, out);
}
