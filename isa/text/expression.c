#include "isa/kernel/relocation.h"
#include "isa/text/lexer.h"

static bool read_binary(wf_lexer *lexer, int least, int depth, wf_value *out);

static bool is_plain(const wf_value *value) { return !value->labels && !value->external; }

static void inherit(wf_value *to, const wf_value *from) {
  to->deferred |= from->deferred;
  to->external |= from->external;
}

// LLVM's max(...) and or(...), which its compiler writes for the resources of a function.
static bool read_max_or_or(wf_lexer *lexer, int depth, wf_value *out) {
  bool is_max = *lexer->start == 'm';
  wf_lex_next(lexer);
  wf_lex_next(lexer);
  if (!read_binary(lexer, 1, depth, out)) return false;
  out->external |= out->labels != 0;
  for (wf_value next; wf_lex_skip(lexer, ',');) {
    if (!read_binary(lexer, 1, depth, &next)) return false;
    inherit(out, &next);
    out->external |= next.labels != 0;
    out->number = !is_max ? out->number | next.number : next.number > out->number ? next.number : out->number;
  }
  return wf_lex_expect(lexer, ')');
}

static const wf_function *find_function(const wf_lexer *lexer) {
  for (size_t i = 0; lexer->functions && wf_lex_peek(lexer) == '(' && i < lexer->functions->count; i++)
    if (wf_lex_is(lexer, lexer->functions->items[i].name, strlen(lexer->functions->items[i].name)))
      return &lexer->functions->items[i];
  return NULL;
}

static bool read_call(wf_lexer *lexer, const wf_function *function, int depth, wf_value *out) {
  uint64_t arguments[WF_MAX_ARGUMENTS] = {0};
  *out = (wf_value){0};
  wf_lex_next(lexer);
  for (size_t i = 0; i < function->argument_count; i++) {
    wf_value argument;
    if (!wf_lex_expect(lexer, i ? ',' : '(') || !read_binary(lexer, 1, depth, &argument)) return false;
    inherit(out, &argument);
    out->external |= argument.labels != 0;
    arguments[i] = (uint64_t)argument.number;
  }
  out->number = (int64_t)function->compute(lexer->functions->context, arguments);
  return wf_lex_expect(lexer, ')');
}

// Reads `@rel32@lo`.
static bool read_specifier(wf_lexer *lexer, const wf_relocation_type **out) {
  const char *start = NULL, *end = NULL;
  for (; wf_lex_skip(lexer, '@'); wf_lex_next(lexer)) {
    if (!start) start = lexer->start;
    end = lexer->start + lexer->length;
  }
  *out = start ? wf_relocation_specified(start, (size_t)(end - start)) : NULL;
  return *out || wf_lex_fail_at(lexer, start ? start : lexer->start,
                                WF_REASON(relocation_kind, "expected the kind of relocation"));
}

static bool read_symbol(wf_lexer *lexer, wf_value *out) {
  const wf_scope *scope = lexer->scope;
  const char *at = lexer->start;
  size_t quote = lexer->kind == TOKEN_STRING, length = lexer->length - 2 * quote;
  const wf_relocation_type *type = NULL;
  wf_lex_next(lexer);
  *out = (wf_value){.deferred = true, .external = true};
  if (lexer->kind == '@' && !read_specifier(lexer, &type)) return false;
  if (!type && scope && !scope->find(scope->context, at + quote, length, out))
    return wf_lex_fail_at(lexer, at,
                          WF_REASON(unknown_symbol, "this is neither a register nor a known symbol"));
  if (out->external && lexer->relocation && !lexer->relocation->symbol) {
    *lexer->relocation = (wf_relocation){type, .symbol = at + quote, .symbol_length = length};
    *out = (wf_value){.labels = WF_RELOCATED_SYMBOL, .deferred = true};
  }
  return true;
}

static bool read_unary(wf_lexer *lexer, int depth, wf_value *out) {
  if (++depth > WF_MAX_EXPRESSION_DEPTH)
    return wf_lex_fail(lexer, WF_REASON(nested_too_deep, "the expression is nested more than 200 deep"));
  int kind = lexer->kind;
  if (kind == TOKEN_INTEGER || kind == TOKEN_FLOAT) {
    *out = (wf_value){.number = (int64_t)lexer->value};
    wf_lex_next(lexer);
    return true;
  }
  if ((WF_LEX_IS(lexer, "max") || WF_LEX_IS(lexer, "or")) && wf_lex_peek(lexer) == '(')
    return read_max_or_or(lexer, depth, out);
  const wf_function *function = find_function(lexer);
  if (function) return read_call(lexer, function, depth, out);
  if (kind == TOKEN_WORD || (kind == TOKEN_STRING && lexer->length > 2)) return read_symbol(lexer, out);
  if (wf_lex_skip(lexer, '(')) return read_binary(lexer, 1, depth, out) && wf_lex_expect(lexer, ')');
  if (wf_lex_skip(lexer, '[')) return read_binary(lexer, 1, depth, out) && wf_lex_expect(lexer, ']');
  if (kind == TOKEN_BAD)
    return wf_lex_fail(lexer, WF_REASON(malformed_token, "this number, string or comment is malformed"));
  if ((kind != '-' && kind != '+' && kind != '~' && kind != '!') || !wf_lex_skip(lexer, kind))
    return wf_lex_fail(lexer, WF_REASON(expected_expression, "expected an expression"));
  if (!read_unary(lexer, depth, out)) return false;
  if (kind == '+') return true;
  out->number = kind == '-'   ? (int64_t)(0 - (uint64_t)out->number)
                : kind == '~' ? ~out->number
                              : !out->number;
  out->external |= kind != '-' && out->labels;
  out->labels = -out->labels;
  return true;
}

#define PAIR(a, b) ((a) << 8 | (b))

// GNU precedence, where the bitwise operators bind tighter than addition.
static int precedence(int operation) {
  switch (operation) {
  case PAIR('|', '|'): return 1;
  case PAIR('&', '&'): return 2;
  case '<':
  case '>':
  case PAIR('=', '='):
  case PAIR('!', '='):
  case PAIR('<', '>'):
  case PAIR('<', '='):
  case PAIR('>', '='): return 3;
  case '+':
  case '-': return 4;
  case '|':
  case '&':
  case '^':
  case '!': return 5;
  case '*':
  case '/':
  case '%':
  case PAIR('<', '<'):
  case PAIR('>', '>'): return 6;
  default: return 0;
  }
}

static int64_t compute(int operation, int64_t a, int64_t b) {
  uint64_t x = (uint64_t)a, y = (uint64_t)b;
  switch (operation) {
  case PAIR('|', '|'): return a || b;
  case PAIR('&', '&'): return a && b;
  case '<': return -(a < b); // a true comparison is -1
  case '>': return -(a > b);
  case PAIR('<', '='): return -(a <= b);
  case PAIR('>', '='): return -(a >= b);
  case PAIR('=', '='): return -(a == b);
  case '+': return (int64_t)(x + y);
  case '-': return (int64_t)(x - y);
  case '|': return a | b;
  case '&': return a & b;
  case '^': return a ^ b;
  case '!': return a | ~b;
  case '*': return (int64_t)(x * y);
  case '/': return b == -1 ? (int64_t)(0 - x) : b ? a / b : 0;
  case '%': return b == -1 || !b ? 0 : a % b;
  case PAIR('<', '<'): return (int64_t)(x << (y & 63));
  case PAIR('>', '>'): return (int64_t)(x >> (y & 63));
  default: return -(a != b);
  }
}

static bool read_binary(wf_lexer *lexer, int least, int depth, wf_value *out) {
  if (!read_unary(lexer, depth, out)) return false;
  while (lexer->kind < TOKEN_END) {
    const char *at = lexer->start;
    int operation = lexer->length == 2 ? PAIR(lexer->kind, at[1]) : lexer->kind,
        level = precedence(operation);
    if (level < least) break;
    wf_lex_next(lexer);
    wf_value right;
    if (!read_binary(lexer, level + 1, depth, &right)) return false;
    if ((operation == '/' || operation == '%') && !right.number && is_plain(&right))
      return wf_lex_fail_at(lexer, at, WF_REASON(division_by_zero, "division by zero"));
    inherit(out, &right);
    if (operation == '+' || operation == '-')
      out->external |= __builtin_add_overflow(out->labels, operation == '+' ? right.labels : -right.labels,
                                              &out->labels) ||
                       out->labels == INT32_MIN;
    else
      out->external |= out->labels || right.labels;
    if (out->external) out->labels = 0;
    out->number = compute(operation, out->number, right.number);
  }
  return true;
}

bool wf_read_expression(wf_lexer *lexer, wf_value *out) { return read_binary(lexer, 1, 0, out); }

bool wf_read_primary(wf_lexer *lexer, wf_value *out) { return read_unary(lexer, 0, out); }

bool wf_read_integer(wf_lexer *lexer, int64_t *out) {
  const char *at = lexer->start, *after = at + lexer->length;
  if (lexer->kind == TOKEN_INTEGER &&
      (after == lexer->end || *after == ':' || *after == ']' || *after == ')')) {
    *out = (int64_t)lexer->value; // no operator follows
    wf_lex_next(lexer);
    return true;
  }
  wf_value value;
  if (!wf_read_expression(lexer, &value)) return false;
  *out = value.number;
  return !value.deferred ||
         wf_lex_fail_at(lexer, at, WF_REASON(not_constant, "expected a number that is known here"));
}

bool wf_read_bounded(wf_lexer *lexer, int64_t least, int64_t most, const char *what, int64_t *out) {
  const char *at = lexer->start;
  if (!wf_read_integer(lexer, out)) return false;
  return (*out >= least && *out <= most) ||
         wf_lex_fail_with(lexer, at, WF_REASON(out_of_range, "this value is out of range for "), what, "");
}
