#include <stdlib.h>
#include <string.h>

#include "fuzz/mutate/mutate.h"

#define MOST_CATALOGUES 128
#define MOST_WORDS 8192

typedef struct {
  wf_target target;
  wf_catalogue catalogue;
} shelf;

static void *take_memory(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) abort();
  return memory;
}

static void add_word(void *context, const char *word) {
  shelf *to = context;
  wf_catalogue *list = &to->catalogue;
  const char *meaning = wf_meaning(&to->target, word, strlen(word));
  if (!meaning && list->word_count < MOST_WORDS) list->words[list->word_count++] = word;
  if (meaning && strcmp(meaning, word) != 0 && list->alias_count < MOST_WORDS)
    list->aliases[list->alias_count++] = (struct wf_alias){word, meaning};
}

const wf_catalogue *wf_catalogue_of(const wf_target *target) {
  static shelf shelves[MOST_CATALOGUES];
  shelf *at = shelves;
  while (at->target.tables && at->target.tables != target->tables) at++;
  if (at->target.tables) return &at->catalogue;
  size_t count = wf_example_count(target);
  *at = (shelf){*target,
                {take_memory(count, sizeof(struct wf_listed)), count, take_memory(MOST_WORDS, sizeof(char *)),
                 0, take_memory(MOST_WORDS, sizeof(struct wf_alias)), 0}};
  wf_unit unit;
  for (size_t i = 0; i < count; i++)
    if (wf_example(target, i, &unit))
      at->catalogue.pairs[i] = (struct wf_listed){wf_mnemonic(&unit), wf_encoding(&unit)};
  wf_each_word(target, add_word, at);
  return &at->catalogue;
}

void wf_pick_example(wf_random *random, const wf_target *target, const char *mnemonic, const char *encoding,
                     wf_unit *out) {
  const wf_catalogue *list = wf_catalogue_of(target);
  size_t chosen = wf_below(random, list->pair_count);
  for (size_t i = 0, seen = 0; (mnemonic || encoding) && i < list->pair_count; i++)
    if ((mnemonic ? list->pairs[i].mnemonic == mnemonic : list->pairs[i].encoding == encoding) &&
        wf_one_in(random, ++seen))
      chosen = i;
  while (!wf_example(target, chosen, out)) chosen = wf_below(random, list->pair_count);
}
