#include "isa/text/register_names.h"

static const char *read_digits(const char *at, const char *end, unsigned *out) {
  for (*out = 0; at < end && *at >= '0' && *at <= '9'; at++) *out = 10 * *out + (unsigned)(*at - '0');
  return at;
}

bool wf_next_register_name(wf_lexer *lexer, wf_register_name *out) {
  for (; lexer->kind != TOKEN_END; wf_lex_next(lexer)) {
    if (lexer->kind != TOKEN_WORD || !strchr("vsa", *lexer->start)) continue;
    const char *after = lexer->start + lexer->length;
    bool is_tuple = lexer->length == 1 && after < lexer->end && *after == '[';
    const char *digits = lexer->start + 1 + is_tuple, *at = read_digits(digits, lexer->end, &out->first);
    if (at == digits) continue;
    out->file = *lexer->start, out->last = out->first;
    if (is_tuple) at = after = read_digits(at + 1, lexer->end, &out->last) + 1;
    out->half = at, out->end = after;
    wf_lex_from(lexer, after);
    return true;
  }
  return false;
}
