// The tokens and expressions of LLVM's assembly syntax, for every family and for whole files.
#ifndef WF_LEXER_H
#define WF_LEXER_H

#include <string.h>

#include "isa/isa.h"

#define WF_MAX_EXPRESSION_DEPTH 200

// Any other token is its first character; `length` tells `<` from `<<`.
enum { TOKEN_END = 256, TOKEN_WORD, TOKEN_INTEGER, TOKEN_FLOAT, TOKEN_STRING, TOKEN_BAD };

// Why text is refused. The code is a name that never changes; the message is for people.
typedef struct {
  const char *code, *message;
} wf_reason;

#define WF_REASON(code, message) ((wf_reason){#code, message})
#define WF_NO_REASON ((wf_reason){NULL, NULL})

// The message is kept in three parts, so that failing costs nothing until someone asks why.
typedef struct {
  const char *at;
  wf_reason reason;
  const char *detail, *ending; // they follow the reason's message
} wf_fault;

// A function that expressions can call, beyond max and or.
#define WF_MAX_ARGUMENTS 3
typedef struct {
  const char *name;
  size_t argument_count;
  uint64_t (*compute)(const void *context, const uint64_t *arguments);
} wf_function;

typedef struct {
  const wf_function *items;
  size_t count;
  const void *context;
} wf_functions;

// While a lexer has a `relocation`, the first external symbol is noted there, and counts as this many labels.
// A sum that still has them at the end has the symbol once.
#define WF_RELOCATED_SYMBOL (1 << 24)

typedef struct {
  const char *start; // of the current token
  size_t length;
  int kind;
  float single;   // a float, rounded once
  uint64_t value; // of an integer, or the bits of a float as a double
  const char *end;
  const wf_scope *scope;
  const wf_functions *functions; // these two may be NULL
  struct wf_relocation *relocation;
  wf_fault fault;
} wf_lexer;

// A comment that starts with `;` or `//` ends the text.
void wf_lex_start(wf_lexer *lexer, const char *text, size_t length, const wf_scope *scope);

// Reads the token at or after `at`.
void wf_lex_from(wf_lexer *lexer, const char *at);

static inline void wf_lex_next(wf_lexer *lexer) { wf_lex_from(lexer, lexer->start + lexer->length); }

// The first character of the token after the current one, or 0.
char wf_lex_peek(const wf_lexer *lexer);

static inline bool wf_lex_is(const wf_lexer *lexer, const char *word, size_t length) {
  return lexer->kind == TOKEN_WORD && lexer->length == length && memcmp(lexer->start, word, length) == 0;
}

#define WF_LEX_IS(lexer, literal) wf_lex_is(lexer, literal, sizeof(literal) - 1)

// Steps over the token if it is this one character.
static inline bool wf_lex_skip(wf_lexer *lexer, int kind) {
  if (lexer->kind != kind || lexer->length != 1) return false;
  wf_lex_next(lexer);
  return true;
}

// Each of these records the fault and returns false.
static inline bool wf_lex_fail_with(wf_lexer *lexer, const char *at, wf_reason reason, const char *detail,
                                    const char *ending) {
  lexer->fault = (wf_fault){at, reason, detail, ending};
  return false;
}

static inline bool wf_lex_fail_at(wf_lexer *lexer, const char *at, wf_reason reason) {
  return wf_lex_fail_with(lexer, at, reason, "", "");
}

static inline bool wf_lex_fail(wf_lexer *lexer, wf_reason reason) {
  return wf_lex_fail_at(lexer, lexer->start, reason);
}

// Steps over this character, or fails.
bool wf_lex_expect(wf_lexer *lexer, char character);

void wf_fault_to_error(const wf_fault *fault, const char *text, wf_error *out);

// A whole expression; one with no binary operator outside parentheses; one that must be a plain number.
bool wf_read_expression(wf_lexer *lexer, wf_value *out);
bool wf_read_primary(wf_lexer *lexer, wf_value *out);
bool wf_read_integer(wf_lexer *lexer, int64_t *out);

// The same, where the number must lie between two bounds. `what` names it in the message.
bool wf_read_bounded(wf_lexer *lexer, int64_t least, int64_t most, const char *what, int64_t *out);

// Whether the text is one instruction and no more: not a directive, a label or an assignment, with no
// line break and no comment or string left open. Only such text can share a batch with others.
bool wf_is_one_statement(const char *text, size_t length);

static inline char wf_small_letter(char c) { return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c); }

// The edit distance between two names, without regard to case.
size_t wf_name_distance(const char *a, size_t a_length, const char *b, size_t b_length);

#endif
