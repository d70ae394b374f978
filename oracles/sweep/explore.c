#include "oracles/sweep/explore.h"

#include <ctype.h>

#include "oracles/cases/statement.h"
#include "oracles/judge/claims.h"
#include "oracles/sweep/generate.h"

#define MOST_UNKNOWN 4096 // a subject may print garbage
#define LONGEST_NAME 64

typedef struct {
  wf_map *seen;
  uint64_t seed;
} vocabulary;

static void learn(void *context, const char *word) {
  const vocabulary *to = context;
  char name[LONGEST_NAME] = "";
  for (size_t i = 0; word[i] && i + 1 < sizeof name; i++) name[i] = (char)tolower((unsigned char)word[i]);
  (void)wf_map_add(to->seen, wf_hash_text(name, to->seed));
}

static bool is_known(wf_explorer *explorer, const wf_gpu *gpu, const char *name) {
  vocabulary words = {&explorer->seen, (uintptr_t)gpu};
  wf_target modes[WF_MAX_MODES];
  if (wf_map_add(&explorer->seen, words.seed))
    for (size_t i = wf_gpu_modes(gpu, modes); i--;) wf_each_word(&modes[i], learn, &words);
  return wf_map_get(&explorer->seen, wf_hash_text(name, words.seed));
}

void wf_explore(wf_explorer *explorer, const wf_case *one, const wf_answer *answer, wf_case_sink sink) {
  if (!one->machine->known || wf_is_kernel_case(one) || !wf_has_instruction(answer) ||
      explorer->unknown.count >= MOST_UNKNOWN)
    return;
  wf_span word = wf_name_given(answer->text);
  if (!word.size || word.size >= LONGEST_NAME ||
      !wf_map_add(&explorer->seen, wf_hash(word, one->machine->hash + answer->bytes.size)))
    return;
  char name[LONGEST_NAME] = "";
  word = wf_without_suffix(word);
  for (size_t i = 0; i < word.size; i++) {
    if (!isalnum(wf_bytes_of(word)[i]) && word.data[i] != '_') return;
    name[i] = (char)tolower(wf_bytes_of(word)[i]);
  }
  if (is_known(explorer, one->machine->target.gpu, name)) return;
  (void)wf_names_add(&explorer->unknown, name);
  if (!wf_is_fields(answer->text))
    sink.take(sink.context, &(wf_case){WF_ASM, one->machine, answer->text}, NULL);
  wf_generate_around(one->machine, answer->bytes, sink);
}

void wf_explorer_free(wf_explorer *explorer) {
  wf_names_free(&explorer->unknown);
  wf_map_free(&explorer->seen);
}
