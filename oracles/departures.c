#include "oracles/departures.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/map.h"

typedef struct {
  wf_departure about;
  const char *gpus, *mnemonics;
  regex_t pattern;
} departure;

#define MOST 63 // one bit each, and one to say that the others are known
#define KNOWN (UINT64_C(1) << MOST)

static departure departures[MOST];
static size_t count;

static const char *column(wf_span *line) {
  wf_span text = wf_span_cut(line, '\t');
  return wf_text("%.*s", WF_SPAN_ARGS(text));
}

static void load(void) {
  char *path = wf_data_path("departures.tsv");
  wf_buffer file = wf_read_file(path);
  for (wf_span rest = wf_buffer_span(&file); rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    if (!line.size || *line.data == '#') continue;
    if (count == MOST) wf_die(WF_EXIT_CANNOT_RUN, "%s has more than %d rows", path, MOST);
    departure *next = &departures[count++];
    const char *name = column(&line);
    wf_span side = wf_span_cut(&line, '\t');
    next->about = (wf_departure){name, wf_span_is(side, "printed"), wf_span_is(side, "harmless")};
    next->gpus = column(&line);
    next->mnemonics = column(&line);
    char *pattern = (char *)column(&line);
    if (!*pattern || regcomp(&next->pattern, pattern, REG_EXTENDED | REG_NOSUB | REG_ICASE))
      wf_die(WF_EXIT_CANNOT_RUN, "%s: the row '%s' has no valid pattern", path, name);
    free(pattern);
  }
  wf_buffer_free(&file);
  free(path);
}

// Patterns are slow, so each mnemonic of each ISA remembers which of them can apply.
static uint64_t candidates(const wf_gpu *gpu, wf_span mnemonic) {
  static wf_map known;
  if (!count) load();
  uint64_t *bits = wf_map_at(&known, wf_hash(mnemonic, wf_hash_text(gpu->isa, 0)));
  if (*bits) return *bits;
  char *word = wf_text("%.*s", WF_SPAN_ARGS(mnemonic));
  *bits = KNOWN;
  for (size_t i = 0; i < count; i++)
    if (!fnmatch(departures[i].gpus, gpu->isa, FNM_EXTMATCH) &&
        !fnmatch(departures[i].mnemonics, word, FNM_EXTMATCH | FNM_CASEFOLD))
      *bits |= UINT64_C(1) << i;
  free(word);
  return *bits;
}

const wf_departure *wf_find_departure(const wf_gpu *gpu, wf_span text, bool printed_only) {
  wf_span mnemonic = text = wf_span_trim(text);
  for (mnemonic.size = 0; mnemonic.size < text.size && text.data[mnemonic.size] > ' ';) mnemonic.size++;
  uint64_t bits = candidates(gpu, mnemonic) & ~KNOWN;
  for (; bits; bits &= bits - 1) {
    const departure *each = &departures[__builtin_ctzll(bits)];
    regmatch_t range = {0, (regoff_t)wf_span_first(text, 4096).size};
    if ((each->about.printed || !printed_only) &&
        !regexec(&each->pattern, text.data, 1, &range, REG_STARTEND))
      return &each->about;
  }
  return NULL;
}
