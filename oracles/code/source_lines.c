#include "oracles/code/source_lines.h"

#include "isa/text/lexer.h"

wf_span wf_statement_of(wf_span line) {
  wf_lexer lexer;
  wf_lex_start(&lexer, line.data, line.size, NULL);
  while (lexer.kind == TOKEN_WORD && wf_lex_peek(&lexer) == ':') {
    wf_lex_next(&lexer);
    wf_lex_next(&lexer);
  }
  wf_span statement = {lexer.start, 0};
  for (; lexer.kind != TOKEN_END && lexer.kind != '#'; wf_lex_next(&lexer))
    statement.size = (size_t)(lexer.start + lexer.length - statement.data);
  return statement;
}

wf_span wf_outside_comments(wf_span line, bool *in_comment) {
  const char *end = *in_comment ? wf_span_find(line, "*/") : NULL;
  if (*in_comment && !end) return wf_span_first(line, 0);
  if (end) line = wf_span_after(line, (size_t)(end - line.data) + strlen("*/"));
  wf_span statement = wf_statement_of(line);
  const char *start = wf_span_find(statement, "/*");
  *in_comment = start && !wf_span_find(wf_span_after(line, (size_t)(start - line.data)), "*/");
  return *in_comment ? wf_span_first(line, (size_t)(start - line.data)) : line;
}

bool wf_is_metadata(wf_span line, bool *in_block) {
  wf_span word = wf_first_word(line);
  bool belongs = *in_block || wf_span_is(word, ".amdgpu_metadata") ||
                 wf_span_is(word, ".amdgpu_pal_metadata") || wf_span_is(word, ".amd_amdgpu_hsa_metadata");
  *in_block = belongs && !wf_span_starts(word, ".end_amd");
  return belongs;
}
