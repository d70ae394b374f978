// Words that the subject prints and that no table has: new modifiers, named values, and instructions in
// formats that the known GPU lacks.
#include <ctype.h>
#include <stdlib.h>

#include "oracles/learn/survey.h"

#define RANDOM_CASES 20000
#define VALUES 256 // of the low byte of a scalar instruction, which is where most named values are

// Numbered names, such as param0 to param31, are listed once. A mnemonic's number is its type, and stays.
static const char *stem_of(wf_span name) {
  while (name.size && !wf_span_find(name, "_") && isdigit((unsigned char)name.data[name.size - 1]))
    name.size--;
  return wf_intern(name);
}

static void know(void *words, const char *word) {
  (void)wf_names_add(words, stem_of((wf_span){word, strcspn(word, ":")}));
}

static bool is_letter(char c) { return isalpha((unsigned char)c) || c == '_'; }

// The next name in the text. Those of registers and numbers, such as v1 and 0x1f, are passed over.
static wf_span next_name(wf_span *rest) {
  while (rest->size) {
    wf_span name = {rest->data, 0};
    while (name.size < rest->size &&
           (is_letter(name.data[name.size]) || isdigit((unsigned char)name.data[name.size])))
      name.size++;
    *rest = wf_span_after(*rest, name.size ? name.size : 1);
    if (name.size > 1 && is_letter(name.data[0]) && is_letter(name.data[1])) return wf_without_suffix(name);
  }
  return (wf_span){0};
}

// Text that the subject does not take back is more likely its own fault than news, and is passed over.
static void check_case(wf_survey *survey, wf_case one, wf_names *words, wf_buffer *out) {
  wf_answer answer = wf_survey_ask(survey, one);
  wf_unit unit;
  if (answer.status != WF_STATUS_OK ||
      wf_parse(&survey->like, answer.text.data, answer.text.size, NULL, &unit, NULL) == WF_ASSEMBLED)
    return;
  for (wf_span rest = answer.text, name; (name = next_name(&rest)).size;) {
    if (wf_names_has(words, stem_of(name)) ||
        wf_survey_ask(survey, wf_reverse_case(&one, &answer)).status != WF_STATUS_OK)
      continue;
    (void)wf_names_add(words, stem_of(name));
    wf_buffer_printf(out, "# the word %.*s, in ", WF_SPAN_ARGS(name));
    wf_buffer_hex(out, answer.bytes);
    wf_buffer_text(out, "  ");
    wf_buffer_escaped(out, answer.text);
    wf_buffer_text(out, "\n");
  }
}

// The instruction with each bit from `first` on changed, and a short one with each value of its low byte.
static void add_neighbours(wf_cases *to, const wf_machine *machine, wf_span own, size_t first) {
  char bytes[WF_GCN_BYTES];
  for (size_t bit = first; bit < 8 * own.size; bit++) {
    memcpy(bytes, own.data, own.size);
    bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
    wf_cases_add(to, (wf_case){WF_DIS, machine, {bytes, own.size}});
  }
  memcpy(bytes, own.data, own.size);
  for (unsigned value = 0; own.size == 4 && value < VALUES; value++) {
    *bytes = (char)value;
    wf_cases_add(to, (wf_case){WF_DIS, machine, {bytes, own.size}});
  }
}

// A packed operation with no result can be the first half of a longer instruction, as one that loads scales
// is.
static bool may_be_prefix(const wf_observed *observed) {
  return !strcmp(observed->format, "VOP3P") && !observed->slots->word;
}

static void add_fusions(wf_cases *to, const wf_survey *survey, wf_span prefix) {
  for (const wf_observed *each = survey->found; each < survey->found + survey->count; each++) {
    char bytes[WF_GCN_BYTES];
    if (!strstr(each->format, "MA") || prefix.size + each->bytes.size > sizeof bytes)
      continue; // MFMA or WMMA
    memcpy(bytes, prefix.data, prefix.size);
    memcpy(bytes + prefix.size, each->bytes.data, each->bytes.size);
    add_neighbours(to, survey->machine, (wf_span){bytes, prefix.size + each->bytes.size}, 8 * prefix.size);
  }
}

void wf_list_unknown_words(wf_survey *survey, wf_buffer *out) {
  static const char *const syntax[] = {"off",     "abs",     "neg",       "sext",    "lit",     "lit64",
                                       "mul",     "div",     "quad_perm", "hwreg",   "sendmsg", "swizzle",
                                       "instid0", "instid1", "instskip",  "gpr_idx", "ttmp",    "attr"};
  wf_names words = {0};
  wf_each_word(&survey->like, know, &words);
  for (size_t i = 0; i < WF_COUNT(syntax); i++) know(&words, syntax[i]);
  wf_cases cases = {0};
  wf_map kinds = {0};
  for (const wf_observed *each = survey->found; each < survey->found + survey->count; each++) {
    know(&words, each->mnemonic);
    for (wf_span flags = wf_span_of(each->flags); flags.size;) know(&words, wf_intern(wf_span_word(&flags)));
    if (wf_map_add(&kinds,
                   wf_hash_text(each->format, wf_hash_text(each->flags, wf_hash_text(each->other_text, 0)))))
      add_neighbours(&cases, survey->machine, each->bytes, 0);
    if (may_be_prefix(each)) add_fusions(&cases, survey, each->bytes);
  }
  for (uint64_t i = 0; i < RANDOM_CASES; i++) {
    uint64_t code[] = {wf_hash_text("first", i), wf_hash_text("second", i) & wf_hash_text("sparse", i)};
    wf_cases_add(&cases, (wf_case){WF_DIS, survey->machine, {(char *)code, sizeof code}});
  }
  do {
    for (size_t i = 0; i < cases.count; i++) check_case(survey, cases.cases[i], &words, out);
  } while (wf_survey_flush(survey));
  wf_cases_free(&cases);
  wf_map_free(&kinds);
  wf_names_free(&words);
}
