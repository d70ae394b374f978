#include "oracles/code/source_lines.h"

#include <ctype.h>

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

bool wf_looks_like_mnemonic(wf_span word) {
  for (size_t i = 0; i < word.size; i++)
    if (!isalnum(wf_bytes_of(word)[i]) && word.data[i] != '_') return false;
  return word.size && isalpha(*wf_bytes_of(word)) && wf_span_find(word, "_");
}

// A target id is a triple, whose environment may be empty, and then the GPU with its features.
const wf_machine *wf_declared_machine(wf_span line) {
  line = wf_span_trim(line);
  if (!wf_span_starts(line, ".amdgcn_target")) return NULL;
  (void)wf_span_cut(&line, '"');
  wf_span id = wf_span_cut(&line, '"');
  for (int i = 0; i < 4; i++) (void)wf_span_cut(&id, '-');
  wf_span old_id = id, old_name = wf_span_cut(&old_id, '+'); // code object version 3 wrote gfx900+xnack
  return id.size ? wf_machine_named(wf_span_find(id, ":") ? id : old_name, wf_span_of("-")) : NULL;
}

// A descriptor or the metadata of a kernel or a shader states the wave size.
static bool states_wave64(wf_span line) {
  wf_span key = wf_span_word(&line), value = wf_span_word(&line);
  return wf_span_is(key, ".amdhsa_wavefront_size32")
             ? wf_span_is(value, "0")
             : wf_span_is(key, ".wavefront_size:") && (wf_span_is(value, "64") || wf_span_is(value, "0x40"));
}

wf_source_part wf_next_source_part(wf_span *source, bool ends_at_target) {
  wf_source_part part = {{source->data, 0}, NULL, false};
  bool is_wave64 = false, is_ended = false;
  for (wf_span rest = *source; rest.size && !is_ended; part.text.size = source->size - rest.size) {
    wf_span line = wf_span_trim(wf_span_cut(&rest, '\n'));
    if (wf_span_starts(line, WF_TEXT_BUNDLE_MARK "START__ ")) part.is_for_host = !wf_span_find(line, "-amdg");
    is_ended = wf_span_starts(line, WF_TEXT_BUNDLE_MARK "END__ ");
    if (!wf_span_starts(line, ".")) continue;
    const wf_machine *machine = wf_declared_machine(line);
    if (ends_at_target && machine && part.machine && machine != part.machine) break;
    if (!part.machine) part.machine = machine;
    is_wave64 |= states_wave64(line);
  }
  *source = wf_span_after(*source, part.text.size);
  if (part.machine && part.machine->known && is_wave64 && !part.machine->target.wave64)
    part.machine = wf_machine_named(wf_span_of(part.machine->cpu), wf_span_of("+wavefrontsize64"));
  return part;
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
