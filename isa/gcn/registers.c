// The names of registers: v1, s[2:3], [v1,v2], vcc_lo, v3.h.
#include "isa/gcn/syntax.h"

typedef enum { FILE_NONE, FILE_V, FILE_A, FILE_S, FILE_TTMP } register_file;

// A numbered register: the file that the word starts with, if digits or `[` follow.
static inline register_file file_at(const wf_lexer *lexer, size_t *prefix) {
  const char *word = lexer->start;
  size_t length = lexer->length;
  register_file file = *word == 'v' ? FILE_V : *word == 's' ? FILE_S : *word == 'a' ? FILE_A : FILE_NONE;
  *prefix = file == FILE_A && length >= 3 && !memcmp(word, "acc", 3) ? 3 : 1;
  if (length >= 4 && !memcmp(word, "ttmp", 4)) {
    file = FILE_TTMP;
    *prefix = 4;
  }
  if (!file || length == *prefix) return file && wf_lex_peek(lexer) == '[' ? file : FILE_NONE;
  if (length > *prefix + 2 && word[length - 2] == '.' && (word[length - 1] == 'l' || word[length - 1] == 'h'))
    length -= 2;
  for (size_t i = *prefix; i < length; i++)
    if (word[i] < '0' || word[i] > '9') return FILE_NONE;
  return file;
}

static const gcn_symbol *special_at(const wf_lexer *lexer, uint32_t isas, unsigned *width) {
  static const uint8_t widths[] = {[SET_register] = 1, [SET_pair] = 2, [SET_source] = 0};
  for (gcn_set set = SET_register; set <= SET_source; set++) {
    const gcn_symbol *symbol = wf_gcn_find_symbol(isas, set, lexer->start, lexer->length);
    *width = widths[set];
    if (symbol) return symbol;
  }
  return NULL;
}

bool wf_gcn_at_register(const wf_lexer *lexer) {
  size_t prefix = 0;
  unsigned width = 0;
  if (lexer->kind != TOKEN_WORD) return lexer->kind == '[';
  return file_at(lexer, &prefix) || special_at(lexer, UINT32_MAX, &width);
}

static bool is_tuple_width(unsigned width) { return width <= 12 || width == 16 || width == 32; }

static bool read_range(wf_lexer *lexer, int64_t *first, int64_t *last) {
  const char *at = lexer->start;
  if (!wf_lex_expect(lexer, '[') || !wf_read_bounded(lexer, 0, 1023, "a register", first)) return false;
  *last = *first;
  if (wf_lex_skip(lexer, ':') && !wf_read_bounded(lexer, 0, 1023, "a register", last)) return false;
  if (*last < *first)
    return wf_lex_fail_at(lexer, at, WF_REASON(backward_range, "the range of registers runs backwards"));
  return wf_lex_expect(lexer, ']');
}

static bool read_numbered(gcn_parser *parser, register_file file, size_t prefix, gcn_register *out) {
  wf_lexer *lexer = &parser->lexer;
  const char *word = lexer->start, *end = word + lexer->length, *digit = word + prefix;
  int64_t first = 0, last = 0;
  wf_lex_next(lexer);
  if (digit == end) {
    if (!read_range(lexer, &first, &last)) return false;
    if (first == last && (WF_LEX_IS(lexer, ".l") || WF_LEX_IS(lexer, ".h"))) {
      out->half = lexer->start[1];
      wf_lex_next(lexer);
    }
  } else {
    for (; digit < end && *digit != '.'; digit++)
      last = first = first < 1024 ? first * 10 + (*digit - '0') : first;
    if (digit < end) out->half = digit[1];
  }
  const gcn_mode *mode = mode_of(parser->unit);
  unsigned base = file == FILE_V   ? CODE_VGPR
                  : file == FILE_A ? CODE_AGPR
                  : file == FILE_S ? 0
                                   : mode->first_ttmp;
  unsigned limit = file == FILE_S ? mode->last_sgpr : file == FILE_TTMP ? CODE_LAST_TTMP : base + 255;
  out->code = base + (unsigned)first;
  out->width = (unsigned)(last - first + 1);
  if (base + (file == FILE_V && FEATURE(parser->unit, more_vgprs) ? first : last) > limit)
    return wf_lex_fail_at(lexer, word, WF_REASON(unknown_register, "this GPU has no such register"));
  return is_tuple_width(out->width) ||
         wf_lex_fail_at(lexer, word, WF_REASON(tuple_width, "no operand has this many registers"));
}

static bool read_single(gcn_parser *parser, gcn_register *out) {
  wf_lexer *lexer = &parser->lexer;
  *out = (gcn_register){0};
  if (lexer->kind != TOKEN_WORD)
    return wf_lex_fail(lexer, WF_REASON(expected_register, "expected a register"));
  size_t prefix = 0;
  register_file file = file_at(lexer, &prefix);
  if (file) return read_numbered(parser, file, prefix, out);
  const gcn_symbol *symbol = special_at(lexer, mode_of(parser->unit)->isa_bit, &out->width);
  if (!symbol)
    return wf_lex_fail(lexer, wf_gcn_at_register(lexer)
                                  ? WF_REASON(unknown_register, "this GPU has no such register")
                                  : WF_REASON(expected_register, "expected a register"));
  out->code = symbol->value;
  wf_lex_next(lexer);
  return true;
}

bool wf_gcn_read_register(gcn_parser *parser, gcn_register *out) {
  wf_lexer *lexer = &parser->lexer;
  const char *list = lexer->start;
  if (!wf_lex_skip(lexer, '[')) return read_single(parser, out);
  *out = (gcn_register){0};
  do {
    const char *at = lexer->start;
    size_t prefix = 0;
    bool is_special = lexer->kind == TOKEN_WORD && !file_at(lexer, &prefix);
    gcn_register next;
    if (!read_single(parser, &next)) return false;
    if (!out->width && is_special && wf_lex_skip(lexer, ']')) {
      *out = next;
      return true;
    }
    if (next.width > 1 || next.half)
      return wf_lex_fail_at(lexer, at, WF_REASON(list_element, "a list holds single 32-bit registers"));
    if (!out->width) out->code = next.code;
    if (next.code != out->code + out->width)
      return wf_lex_fail_at(lexer, at, WF_REASON(list_gap, "the registers of a list are consecutive"));
    out->width++;
  } while (wf_lex_skip(lexer, ','));
  if (!is_tuple_width(out->width) || !wf_gcn_class(mode_of(parser->unit), out->code, out->width))
    return wf_lex_fail_at(lexer, list, WF_REASON(list_tuple, "these registers do not form a tuple"));
  return wf_lex_expect(lexer, ']');
}

static char *put_list(char *at, const gcn_mode *mode, unsigned code, unsigned width) {
  for (unsigned i = 0; i < width; i++)
    at = wf_gcn_spell_register(i ? PUT(at, ",") : PUT(at, "["), mode, code + i, 1);
  return PUT(at, "]");
}

char *wf_gcn_spell_register(char *at, const gcn_mode *mode, unsigned code, unsigned width) {
  if (runs_into_vcc(mode, code, width)) return put_list(at, mode, code, width);
  if (code >= CODE_VGPR) {
    *at++ = code >= CODE_AGPR ? 'a' : 'v';
    code %= 256;
  } else if (scalar_of(mode, code, width)->name) {
    return put_name(at, scalar_of(mode, code, width)->name);
  } else if (code >= mode->first_ttmp) {
    at = PUT(at, "ttmp");
    code -= mode->first_ttmp;
  } else {
    *at++ = 's';
  }
  if (width == 1) return wf_put_decimal(at, code);
  return PUT(wf_put_decimal(PUT(wf_put_decimal(PUT(at, "["), code), ":"), code + width - 1), "]");
}

size_t wf_register_prefix(const char *text, size_t length) {
  size_t prefix = length > strlen("ttmp") && !memcmp(text, "ttmp", strlen("ttmp"))
                      ? strlen("ttmp")
                      : length > 1 && (*text == 'v' || *text == 's' || *text == 'a');
  return prefix && text[prefix] >= '0' && text[prefix] <= '9' ? prefix : 0;
}
