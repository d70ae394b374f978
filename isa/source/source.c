// Lines and passes. A pass is repeated while it has used a symbol before knowing its value.
#include <stdlib.h>

#include "isa/family.h"
#include "isa/source/assembler.h"
#include "isa/text/writer.h"

#define MOST_PASSES 17

static const char *find_pair(const char *at, const char *end, char first, char second) {
  while ((at = memchr(at, first, (size_t)(end - at))) && ++at < end)
    if (*at == second) return at - 1;
  return NULL;
}

static bool mentions_register_counts(const char *text, const char *end) {
  static const char stem[] = ".amdgcn.next_free_";
  for (; (text = find_pair(text, end, '.', 'a')); text++)
    if ((size_t)(end - text) >= strlen(stem) && !memcmp(text, stem, strlen(stem))) return true;
  return false;
}

// Narrows a line to what lies outside any comment that spans lines.
static void cut_comments(const char **start, const char **end, bool *in_comment) {
  if (*in_comment) {
    const char *close = find_pair(*start, *end, '*', '/');
    *start = close ? close + 2 : *end;
    *in_comment = !close;
  }
  if (!find_pair(*start, *end, '/', '*')) return;
  wf_lexer lexer;
  wf_lex_start(&lexer, *start, (size_t)(*end - *start), NULL);
  if (lexer.kind == '#') return;
  while (lexer.kind != TOKEN_END && !(lexer.kind == TOKEN_BAD && *lexer.start == '/')) wf_lex_next(&lexer);
  if (lexer.kind == TOKEN_END) return;
  *end = lexer.start;
  *in_comment = true;
}

// Whether the colon after the word is the first of two, which end an R600 statement.
static bool is_separator(const wf_lexer *lexer) {
  wf_lexer next = *lexer;
  wf_lex_next(&next);
  return next.start + 1 < next.end && next.start[1] == ':';
}

// `mnemonic=v_nop` is an instruction as fields, unless what follows the sign is no mnemonic.
static bool starts_fields(const assembler *state) {
  wf_lexer next = state->lexer;
  if (!WF_LEX_IS(&next, "mnemonic") || wf_lex_peek(&next) != '=') return false;
  wf_lex_next(&next), wf_lex_next(&next);
  return next.kind == TOKEN_WORD && wf_meaning(state->target, next.start, next.length);
}

static bool parse_fields(const assembler *state, const char *line, wf_unit *unit, wf_error *error) {
  const wf_lexer *lexer = &state->lexer;
  if (wf_parse_fields(state->target, lexer->start, (size_t)(lexer->end - lexer->start), unit, error) <=
      WF_ILLEGAL)
    return true;
  error->offset += (size_t)(lexer->start - line);
  return false;
}

static bool pad_branch(assembler *state, const wf_unit *unit) {
  const wf_source_options *options = state->options;
  wf_unit idle;
  return !options->pads_branch || !wf_branch_distance(unit, &(int64_t){0}) ||
         !options->pads_branch(options->context, state->current, state->sections[state->current].size) ||
         !wf_idle_instruction(state->target, &idle) || wf_source_emit_unit(state, &idle);
}

static bool instruction(assembler *state, bool is_fields, const char *line, wf_error *error) {
  const wf_lexer *lexer = &state->lexer;
  wf_unit unit;
  state->scope.address = (int64_t)state->sections[state->current].size;
  wf_assembly result = !is_fields ? wf_gcn_parse_from(state->target, lexer, line, &unit, error)
                       : parse_fields(state, line, &unit, error) ? WF_ASSEMBLED
                                                                 : WF_REFUSED;
  if (result == WF_ASSEMBLED && wf_source_leave_label_to_linker(state))
    result = wf_gcn_parse_from(state->target, lexer, line, &unit, error);
  if (result == WF_REFUSED) return false;
  if (state->listening && state->listening->listener)
    state->listening->listener(state->listening->context, &unit);
  if ((result == WF_ASSEMBLED || wf_source_relocate_instruction(state)) &&
      (!state->counts_registers || wf_source_count_registers(state, &unit)) &&
      wf_source_emit_unit(state, &unit) && pad_branch(state, &unit))
    return true;
  wf_fault_to_error(&lexer->fault, line, error);
  return false;
}

// Only executable sections are written, so an instruction anywhere else would be lost.
static bool skip_outside_code(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  if (lexer->kind == TOKEN_WORD && wf_meaning(state->target, lexer->start, lexer->length))
    return wf_lex_fail(lexer,
                       WF_REASON(outside_code, "this instruction is in a section that is not executable"));
  return wf_source_doubt_names(state) && wf_source_skip_data(state);
}

static bool statement(assembler *state, wf_source_error *at) {
  const char *line = at->text;
  wf_error *error = &at->error;
  wf_lexer *lexer = &state->lexer;
  state->label_section = SIZE_MAX, state->external_uses = 0;
  state->first_label = NULL, state->is_first_label_external = false;
  if (state->kernel.is_in_block)
    return wf_source_descriptor_line(state) || (wf_fault_to_error(&lexer->fault, line, error), false);
  bool good = true;
  char next = 0;
  while (good && (lexer->kind == TOKEN_WORD || lexer->kind == TOKEN_STRING) &&
         (next = wf_lex_peek(lexer)) == ':' && !is_separator(lexer))
    good = wf_source_define_label(state) && wf_lex_expect(lexer, ':');
  if (good && (lexer->kind == TOKEN_END || lexer->kind == '#')) return true;
  bool is_directive = good && lexer->kind == TOKEN_WORD && *lexer->start == '.';
  if (is_directive && !wf_source_end_programs(state, at)) return false;
  if (good && next == '=' && starts_fields(state)) return instruction(state, true, line, error);
  if (good && lexer->kind == TOKEN_WORD && next == '=')
    good = wf_source_assign(state, '=');
  else if (is_directive)
    good = wf_source_directive(state);
  else if (good && !wf_source_is_in_code(state))
    good = skip_outside_code(state);
  else if (good)
    return wf_is_r600(state->target->gpu) ? wf_source_add_statements(state, at)
                                          : instruction(state, false, line, error);
  if (good && (lexer->kind == TOKEN_END ||
               wf_lex_fail(lexer, WF_REASON(expected_line_end, "expected the end of the line"))))
    return true;
  wf_fault_to_error(&lexer->fault, line, error);
  return false;
}

static bool fail(wf_source_error *out, wf_reason reason) {
  wf_fault_to_error(&(wf_fault){out->text, reason, "", ""}, out->text, &out->error);
  return false;
}

static bool is_in_block(const assembler *state) { return state->metadata.block || state->kernel.is_in_block; }

static bool run_pass(assembler *state, const char *text, size_t length, wf_source_error *at) {
  for (size_t i = 0; i < state->section_count; i++)
    state->sections[i].data_size = state->sections[i].size = 0;
  state->total = state->current = state->previous = state->depth = 0;
  for (size_t i = 0; i < state->name_capacity; i++) state->names[i].traits = (symbol_traits){0};
  state->unsettled = state->ended = state->metadata.has_frame_sections = false;
  state->pass++;
  *at = (wf_source_error){.text = text};
  if (!wf_source_enter_usual_section(state, ".text") || !wf_source_begin_kernels(state))
    return fail(at, WF_REASON(out_of_memory, "out of memory"));
  bool in_comment = false, has_long_comments = find_pair(text, text + length, '/', '*');
  wf_source_error opened = *at; // where the open comment or block began
  for (const char *next = text, *last = text + length; next < last && !state->ended;) {
    const char *start = next, *end = memchr(start, '\n', (size_t)(last - start));
    next = end ? end + 1 : last;
    end = end ? end : last;
    at->line++;
    at->text = start;
    at->length = (size_t)(end - start);
    if (at->length > WF_LONGEST_SOURCE_LINE)
      return fail(at, WF_REASON(line_too_long, "the line is longer than 1 MiB"));
    if (!in_comment && !is_in_block(state))
      opened.line = at->line, opened.text = start, opened.length = at->length;
    if (has_long_comments && !state->metadata.block) cut_comments(&start, &end, &in_comment);
    wf_lex_start(&state->lexer, start, (size_t)(end - start), &state->scope);
    state->lexer.functions = &state->functions;
    if (state->metadata.block)
      wf_source_metadata_line(state, start);
    else if (!statement(state, at))
      return false;
    if (state->out_of_memory) return fail(at, WF_REASON(out_of_memory, "out of memory"));
  }
  if (!in_comment && !is_in_block(state)) return wf_source_end_programs(state, at);
  *at = opened;
  return fail(at, in_comment ? WF_REASON(open_comment, "this comment does not end")
                             : WF_REASON(open_block, "this block does not end"));
}

static bool join_sections(assembler *state, uint8_t **code, size_t *size) {
  uint8_t *all = realloc(state->sections->bytes, state->total + 1), *end = all;
  if (!all) return false;
  state->sections->bytes = NULL;
  for (const source_section *each = state->sections; each < state->sections + state->section_count;
       end += each++->size)
    if (each->bytes) memcpy(end, each->bytes, each->size);
  *code = all;
  *size = state->total;
  return true;
}

bool wf_assemble_source(const wf_target *target, const char *text, size_t length,
                        const wf_source_options *options, uint8_t **code, size_t *size,
                        wf_source_error *error) {
  static const wf_source_options none;
  if (!options) options = &none;
  assembler state = {.target = target,
                     .options = options,
                     .most_bytes = options->most_bytes ? options->most_bytes : (size_t)1 << 30};
  state.scope = (wf_scope){wf_source_find, &state, 0};
  state.counts_registers = mentions_register_counts(text, text + length);
  if (options->features) state.given_features = *options->features;
  bool good = true;
  do {
    good = state.pass < MOST_PASSES
               ? run_pass(&state, text, length, error)
               : fail(error,
                      WF_REASON(
                          circular_symbols,
                          "symbols are defined in terms of each other, or through more than 15 later ones"));
  } while (good && state.unsettled);
  state.listening = options;
  if (good && options->section_listener) wf_source_report_sections(&state);
  if (good && (options->listener || options->descriptor_listener || options->relocation_listener ||
               options->label_listener || options->data_listener || options->symbol_listener ||
               options->version_listener || options->metadata_listener))
    good = run_pass(&state, text, length, error);
  if (good && options->symbol_listener) wf_source_report_symbols(&state);
  good =
      good && (join_sections(&state, code, size) || fail(error, WF_REASON(out_of_memory, "out of memory")));
  for (size_t i = 0; i < state.section_count; i++) free(state.sections[i].bytes);
  free(state.sections);
  free(state.names);
  free(state.run.notes);
  free(state.run.places);
  return good;
}
