#include "isa/text/lexer.h"

#include <stdlib.h>

#include "isa/text/writer.h"

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

enum {
  IS_BLANK = 1,
  STARTS_WORD = 2,
  CONTINUES_WORD = 4,
  STANDS_ALONE = 8,
  ENDS_LINE = 16,
  MAY_STAY_OPEN = 32
};

static const uint8_t kinds[256] = {[' '] = IS_BLANK,
                                   ['\t'] = IS_BLANK,
                                   ['a' ... 'z'] = STARTS_WORD | CONTINUES_WORD,
                                   ['A' ... 'Z'] = STARTS_WORD | CONTINUES_WORD,
                                   ['_'] = STARTS_WORD | CONTINUES_WORD,
                                   ['.'] = CONTINUES_WORD, // and starts one, unless a digit follows
                                   ['0' ... '9'] = CONTINUES_WORD,
                                   ['$'] = CONTINUES_WORD,
                                   ['?'] = CONTINUES_WORD,
                                   [','] = STANDS_ALONE,
                                   [':'] = STANDS_ALONE,
                                   ['['] = STANDS_ALONE,
                                   [']'] = STANDS_ALONE,
                                   ['('] = STANDS_ALONE,
                                   [')'] = STANDS_ALONE,
                                   ['\n'] = ENDS_LINE,
                                   ['\r'] = ENDS_LINE,
                                   [0] = ENDS_LINE,
                                   ['#'] = MAY_STAY_OPEN,
                                   ['/'] = MAY_STAY_OPEN,
                                   ['"'] = MAY_STAY_OPEN,
                                   ['\''] = MAY_STAY_OPEN};

static bool is(char c, unsigned kind) { return kinds[(uint8_t)c] & kind; }

static unsigned digit_value(char c) {
  if (is_digit(c)) return (unsigned)(c - '0');
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (unsigned)((c | 0x20) - 'a' + 10) : 16;
}

static char look(const wf_lexer *lexer, const char *at) { return (char)(at < lexer->end ? *at : 0); }

// Stops at a comment that does not end, which then lexes as a bad token.
static inline const char *skip_space(const wf_lexer *lexer, const char *at) {
  for (;;) {
    while (at < lexer->end && is(*at, IS_BLANK)) at++;
    if (look(lexer, at) != '/' || look(lexer, at + 1) != '*') return at;
    const char *close = at + 2;
    while (close + 1 < lexer->end && (close[0] != '*' || close[1] != '/')) close++;
    if (close + 1 >= lexer->end) return at;
    at = close + 2;
  }
}

// strtod reads the point in the caller's locale, so it is given the digits without one.
static const char *lex_float(wf_lexer *lexer, const char *at, unsigned base) {
  char text[800 + 32], *out = text;
  if (base == 16) out = PUT(out, "0x");
  const char *first = out;
  int64_t shift = 0;
  bool point = false, any = false;
  for (;; at++) {
    char c = look(lexer, at);
    if (c == '.' && !point) {
      point = true;
    } else if (digit_value(c) < base) {
      any = true;
      bool room = out < text + 800; // more digits than these cannot change a double
      if (room && (c != '0' || out > first)) *out++ = c;
      shift += !room - point;
    } else {
      break;
    }
  }
  if (out == first) *out++ = '0';
  int64_t exponent = 0;
  bool marked = (look(lexer, at) | 0x20) == (base == 16 ? 'p' : 'e'), negative = false, digits = false;
  if (marked) {
    negative = look(lexer, ++at) == '-';
    at += negative || look(lexer, at) == '+';
    for (; is_digit(look(lexer, at)); at++, digits = true)
      if (exponent < 100000000) exponent = exponent * 10 + (*at - '0');
  }
  *out++ = base == 16 ? 'p' : 'e';
  *wf_put_signed(out, (negative ? -exponent : exponent) + shift * (base == 16 ? 4 : 1)) = 0;
  double value = strtod(text, NULL);
  lexer->single = strtof(text, NULL);
  memcpy(&lexer->value, &value, sizeof value);
  bool stray_sign = !marked && (look(lexer, at) == '-' || look(lexer, at) == '+');
  lexer->kind = any && !stray_sign && (base == 10 || digits) ? TOKEN_FLOAT : TOKEN_BAD;
  return at;
}

static const char *lex_number(wf_lexer *lexer, const char *at) {
  unsigned base = 10;
  char second = look(lexer, at + 1);
  if (*at == '0' && second != '.') {
    base = (second | 0x20) == 'x' ? 16 : (second | 0x20) == 'b' && is_digit(look(lexer, at + 2)) ? 2 : 8;
    at += base == 8 ? 0 : 2;
  }
  const char *first = at;
  bool good = true;
  uint64_t value = 0;
  for (unsigned digit = 0; (digit = digit_value(look(lexer, at))) < (base == 16 ? 16U : 10U); at++)
    good &= digit < base && !__builtin_mul_overflow(value, base, &value) &&
            !__builtin_add_overflow(value, digit, &value);
  char next = look(lexer, at);
  if ((base == 10 || base == 16) && (next == '.' || (next | 0x20) == (base == 16 ? 'p' : 'e')))
    return lex_float(lexer, first, base);
  lexer->kind = good && at > first ? TOKEN_INTEGER : TOKEN_BAD;
  lexer->value = value;
  at += (look(lexer, at) | 0x20) == 'u'; // C's suffixes mean nothing
  at += (look(lexer, at) | 0x20) == 'l';
  return at + ((look(lexer, at) | 0x20) == 'l');
}

static const char *lex_character(wf_lexer *lexer, const char *at) {
  bool escaped = look(lexer, ++at) == '\\';
  char c = look(lexer, at += escaped);
  lexer->kind = TOKEN_BAD;
  if (at + 1 >= lexer->end || at[1] != '\'') return lexer->end;
  static const char letters[] = "tnbfr", codes[] = "\t\n\b\f\r";
  const char *letter = escaped && c ? strchr(letters, c) : NULL;
  lexer->kind = TOKEN_INTEGER;
  lexer->value = (uint64_t)(int64_t)(signed char)(letter ? codes[letter - letters] : c);
  return at + 2;
}

static const char *lex_string(wf_lexer *lexer, const char *at) {
  for (at++; at < lexer->end && *at != '"'; at++) at += *at == '\\' && at + 1 < lexer->end;
  lexer->kind = at < lexer->end ? TOKEN_STRING : TOKEN_BAD;
  return at + (at < lexer->end);
}

static const char *lex_punctuation(wf_lexer *lexer, const char *at) {
  char c = *at, next = look(lexer, at + 1);
  lexer->kind = (unsigned char)c;
  if (c == ';' || (c == '/' && next == '/')) {
    lexer->kind = TOKEN_END;
    return at;
  }
  if (c == '/' && next == '*') lexer->kind = TOKEN_BAD;
  bool doubles = c == '<' || c == '>' || c == '|' || c == '&' || c == '=';
  bool compares = c == '<' || c == '>' || c == '!';
  return at + 1 + ((doubles && next == c) || (compares && next == '=') || (c == '<' && next == '>'));
}

typedef uint8_t sixteen __attribute__((vector_size(16)));

// How many of sixteen characters are small letters, digits or underscores before another comes.
static inline size_t common_run(const char *at) {
  sixteen text;
  memcpy(&text, at, sizeof text);
  sixteen others = ~(sixteen)(((sixteen)(text - 'a') < 26) | ((sixteen)(text - '0') < 10) | (text == '_'));
  uint64_t halves[2];
  memcpy(halves, &others, sizeof halves);
  if (halves[0]) return (size_t)__builtin_ctzll(wf_little_endian(halves[0])) / 8;
  return halves[1] ? 8 + (size_t)__builtin_ctzll(wf_little_endian(halves[1])) / 8 : 16;
}

static inline const char *lex_word(wf_lexer *lexer, const char *at) {
  lexer->kind = TOKEN_WORD;
  if (lexer->end - ++at >= 16) at += common_run(at);
  while (at < lexer->end && is(*at, CONTINUES_WORD)) at++;
  return at;
}

// It stays out of line, so that words and commas do not pay for its registers and its stack.
__attribute__((noinline)) static void lex_any(wf_lexer *lexer, const char *at) {
  lexer->start = at = skip_space(lexer, at);
  if (at == lexer->end) {
    lexer->kind = TOKEN_END;
  } else if (*at == '.' && is_digit(look(lexer, at + 1))) {
    at = lex_float(lexer, at, 10);
  } else if (*at == '.' || is(*at, STARTS_WORD)) {
    at = lex_word(lexer, at);
  } else if (is_digit(*at)) {
    at = lex_number(lexer, at);
  } else {
    at = *at == '"'    ? lex_string(lexer, at)
         : *at == '\'' ? lex_character(lexer, at)
                       : lex_punctuation(lexer, at);
  }
  lexer->length = (size_t)(at - lexer->start);
}

// Returns false unless this is a few decimal digits with a separator or the end after them, as in v[10:11].
static inline bool lex_short_decimal(wf_lexer *lexer, const char *start) {
  const char *at = start;
  uint64_t value = 0;
  for (; at - start < 9 && is_digit(look(lexer, at)); at++) value = 10 * value + (uint64_t)(*at - '0');
  if (at == start || (*start == '0' && at > start + 1) ||
      (at < lexer->end && !is(*at, STANDS_ALONE | IS_BLANK)))
    return false;
  lexer->kind = TOKEN_INTEGER;
  lexer->value = value;
  lexer->length = (size_t)(at - start);
  return true;
}

void wf_lex_from(wf_lexer *lexer, const char *at) {
  at += look(lexer, at) == ' ';
  char first = look(lexer, at);
  lexer->start = at;
  if (is(first, STARTS_WORD)) {
    lexer->length = (size_t)(lex_word(lexer, at) - at);
  } else if (is(first, STANDS_ALONE)) {
    lexer->kind = (unsigned char)first;
    lexer->length = 1;
  } else if (at == lexer->end) {
    lexer->kind = TOKEN_END;
    lexer->length = 0;
  } else if (!lex_short_decimal(lexer, at)) {
    lex_any(lexer, at);
  }
}

void wf_lex_start(wf_lexer *lexer, const char *text, size_t length, const wf_scope *scope) {
  lexer->end = text + length;
  lexer->scope = scope;
  lexer->functions = NULL;
  lexer->relocation = NULL;
  lexer->value = 0;
  lexer->fault = (wf_fault){text, WF_REASON(malformed, ""), "", ""};
  wf_lex_from(lexer, text);
}

char wf_lex_peek(const wf_lexer *lexer) {
  return look(lexer, skip_space(lexer, lexer->start + lexer->length));
}

bool wf_lex_expect(wf_lexer *lexer, char character) {
  static const char characters[] = "()[]{}:,|=";
  static const char *const quoted[] = {"'('", "')'", "'['", "']'", "'{'", "'}'", "':'", "','", "'|'", "'='"};
  if (wf_lex_skip(lexer, character)) return true;
  const char *known = strchr(characters, character);
  return wf_lex_fail_with(lexer, lexer->start, WF_REASON(expected_punctuation, "expected "),
                          known ? quoted[known - characters] : "punctuation", "");
}

void wf_fault_to_error(const wf_fault *fault, const char *text, wf_error *out) {
  if (!out) return;
  out->offset = (size_t)(fault->at - text);
  out->message[0] = 0;
  out->code = fault->reason.code;
  out->detail = fault->detail;
  out->has_unit = false;
  const char *const parts[] = {fault->reason.message, fault->detail, fault->ending};
  for (size_t i = 0; i < 3; i++) wf_error_append(out, parts[i], strlen(parts[i]));
}

bool wf_is_one_statement(const char *text, size_t length) {
  unsigned seen = 0;
  for (size_t i = 0; i < length; i++) seen |= kinds[(uint8_t)text[i]];
  if (seen & ENDS_LINE) return false;
  wf_lexer lexer;
  wf_lex_start(&lexer, text, length, NULL);
  if (lexer.kind != TOKEN_WORD || *lexer.start == '.') return false;
  const char *end = lexer.start + lexer.length; // of a name, in which LLVM also takes @
  while (look(&lexer, end) == '@' || is(look(&lexer, end), CONTINUES_WORD)) end++;
  char next = look(&lexer, skip_space(&lexer, end));
  if (next == ':' || next == '=') return false;
  for (; seen & MAY_STAY_OPEN && lexer.kind != TOKEN_END; wf_lex_next(&lexer))
    if (lexer.kind == '#' || (lexer.kind == TOKEN_BAD && strchr("/\"'", *lexer.start))) return false;
  return true;
}

size_t wf_name_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t row[64];
  if (b_length >= 64 || a_length >= 64) return SIZE_MAX;
  for (size_t k = 0; k <= b_length; k++) row[k] = k;
  for (size_t i = 0; i < a_length; i++) {
    size_t diagonal = row[0]++;
    for (size_t k = 0; k < b_length; k++) {
      size_t best = diagonal + ((a[i] | 0x20) != (b[k] | 0x20));
      diagonal = row[k + 1];
      if (row[k] + 1 < best) best = row[k] + 1;
      row[k + 1] = diagonal + 1 < best ? diagonal + 1 : best;
    }
  }
  return row[b_length];
}
