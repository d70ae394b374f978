#include "oracles/cases/statement.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "isa/isa.h"

static bool is_operator(char c) { return c && strchr("+*/&^<>%", c); }

// Blanks separate words, unless they are in brackets or beside an operator.
static size_t end_of_word(wf_span text, size_t start, bool is_mnemonic) {
  size_t at = start;
  for (int depth = 0; at < text.size; at++) {
    char c = text.data[at];
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
    bool joins = c == ' ' && !is_mnemonic && at > start && at + 1 < text.size &&
                 is_operator(text.data[at - 1]) != is_operator(text.data[at + 1]);
    if (depth <= 0 && (c == ',' || c == ' ' || c == '\t') && !joins) break;
  }
  return at;
}

static bool is_named_modifier(wf_span word) {
  size_t at = 0;
  while (at < word.size && (isalnum(wf_bytes_of(word)[at]) || word.data[at] == '_')) at++;
  return at < word.size && word.data[at] == ':';
}

wf_words wf_split_statement(wf_span text) {
  wf_words words = {0};
  bool after_comma = false;
  for (size_t at = 0; at < text.size && words.count < WF_MOST_WORDS; at++) {
    size_t end = end_of_word(text, at, !words.count);
    wf_span word = {text.data + at, end - at};
    if (word.size) {
      if (after_comma || (words.count == 1 && !is_named_modifier(word))) words.operands = words.count;
      words.items[words.count++] = word;
      after_comma = false;
    }
    at = end;
    after_comma |= at < text.size && text.data[at] == ',';
  }
  return words;
}

bool wf_has_word(const wf_words *words, wf_span word) {
  for (size_t i = 0; i < words->count; i++)
    if (wf_span_equal(words->items[i], word)) return true;
  return false;
}

bool wf_same_words(wf_span a, wf_span b) {
  if (wf_span_equal(a, b)) return true;
  for (wf_span word; wf_span_equal(word = wf_span_word(&a), wf_span_word(&b));)
    if (!word.size) return true;
  return false;
}

bool wf_equal_folded(wf_span a, wf_span b) {
  return a.size == b.size && (!a.size || !strncasecmp(a.data, b.data, a.size));
}

wf_span wf_value_in(wf_span fields, const char *name) {
  while (fields.size) {
    wf_span value = wf_span_word(&fields);
    if (wf_equal_folded(wf_span_cut(&value, '='), wf_span_of(name))) return value;
  }
  return fields;
}

static wf_span without_ending(wf_span word, const char *ending) {
  size_t length = strlen(ending);
  bool has_it = word.size > length && !strncasecmp(word.data + word.size - length, ending, length);
  return wf_span_first(word, word.size - (has_it ? length : 0));
}

// Other tools than LLVM also name the kind of DPP.
wf_span wf_without_suffix(wf_span mnemonic) {
  mnemonic = without_ending(without_ending(mnemonic, "_dpp8"), "_dpp16");
  for (size_t i = WF_FORM_SUFFIXES; i--;) mnemonic = without_ending(mnemonic, wf_form_suffixes[i]);
  return mnemonic;
}

// The length of what comes before the digits, if a token is an integer or a numbered register.
static bool read_integer(wf_span token, size_t *prefix, uint64_t *out) {
  char digits[24], *end = NULL;
  bool is_hex = wf_span_starts(token, "0x");
  *prefix = is_hex                          ? strlen("0x")
            : wf_span_starts(token, "attr") ? strlen("attr")
                                            : wf_register_prefix(token.data, token.size);
  wf_span rest = wf_span_after(token, *prefix);
  if (!rest.size || rest.size >= sizeof digits || (!is_hex && rest.size > 1 && *rest.data == '0'))
    return false;
  (void)snprintf(digits, sizeof digits, "%.*s", WF_SPAN_ARGS(rest));
  errno = 0;
  *out = strtoull(digits, &end, is_hex ? 16 : 10);
  return end == digits + rest.size && !errno;
}

size_t wf_put_shape(wf_buffer *out, wf_span word, uint64_t *first) {
  size_t count = 0;
  while (word.size) {
    wf_span token = {word.data, 0};
    bool is_number = isdigit(*wf_bytes_of(word)) || *word.data == '.'; // a float stays as it is
    while (token.size < word.size &&
           (isalnum(wf_bytes_of(word)[token.size]) || word.data[token.size] == '_' ||
            (is_number && word.data[token.size] == '.')))
      token.size++;
    size_t prefix = 0;
    uint64_t number = 0;
    bool is_integer = token.size && read_integer(token, &prefix, &number);
    token.size += !token.size;
    wf_buffer_add(out, is_integer ? wf_span_first(token, prefix) : token);
    if (is_integer) wf_buffer_text(out, "$");
    if (is_integer && !count++) *first = number;
    word = wf_span_after(word, token.size);
  }
  return count;
}

void wf_put_word_of_shape(wf_buffer *out, wf_span shape, uint64_t number) {
  for (size_t i = 0; i < shape.size; i++)
    if (shape.data[i] != '$')
      wf_buffer_add(out, (wf_span){shape.data + i, 1});
    else
      wf_buffer_printf(out, i && shape.data[i - 1] == 'x' ? "%" PRIx64 : "%" PRIu64, number);
}

wf_span wf_without_modifiers(wf_span word) {
  static const char *const pairs[][2] = {
      {"-|", "|"}, {"|", "|"}, {"neg(", ")"}, {"abs(", ")"}, {"sext(", ")"}};
  for (size_t i = 0; i < WF_COUNT(pairs); i++) {
    size_t opening = strlen(pairs[i][0]);
    if (word.size > opening + 1 && wf_span_starts(word, pairs[i][0]) &&
        word.data[word.size - 1] == *pairs[i][1])
      return wf_without_modifiers((wf_span){word.data + opening, word.size - opening - 1});
  }
  return word.size > 1 && *word.data == '-' && isalpha(wf_bytes_of(word)[1]) ? wf_span_after(word, 1) : word;
}
