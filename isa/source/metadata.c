// The directives from which an assembler makes notes and other metadata. The core only passes their text on.
#include "isa/source/assembler.h"

#define UNWIND_TABLES ".eh_frame"

static const struct metadata_block {
  const char *end;
  wf_metadata_kind kind;
  const char *section; // for WF_OTHER_METADATA
} blocks[] = {
    [HSA_BLOCK] = {".end_amdgpu_metadata", WF_HSA_METADATA, NULL},
    [PAL_BLOCK] = {".end_amdgpu_pal_metadata", WF_PAL_METADATA, NULL},
    [OLD_HSA_BLOCK] = {".end_amd_amdgpu_hsa_metadata", WF_OTHER_METADATA, WF_NOTE_SECTION},
    [INFO_BLOCK] = {".end_amdgpu_info", WF_OTHER_METADATA, ".amdgpu.info"},
};

void wf_source_report_metadata(const assembler *state, wf_metadata_kind kind, const char *text,
                               size_t length) {
  if (state->listening && state->listening->metadata_listener)
    state->listening->metadata_listener(state->listening->context, kind, text, length);
}

static void report_section(const assembler *state, const char *name) {
  wf_source_report_metadata(state, WF_OTHER_METADATA, name, strlen(name));
}

bool wf_source_begin_metadata(assembler *state, unsigned block) {
  state->metadata.block = &blocks[block], state->metadata.start = state->lexer.start;
  return (block == INFO_BLOCK ? wf_source_use_names : wf_source_skip_line)(state, 0);
}

void wf_source_metadata_line(assembler *state, const char *line) {
  const struct metadata_block *block = state->metadata.block;
  if (!wf_lex_is(&state->lexer, block->end, strlen(block->end))) {
    if (block == &blocks[INFO_BLOCK]) wf_lex_next(&state->lexer), (void)wf_source_use_names(state, 0);
    return;
  }
  if (block->section)
    report_section(state, block->section);
  else
    wf_source_report_metadata(state, block->kind, state->metadata.start,
                              (size_t)(line - state->metadata.start));
  state->metadata.block = NULL;
}

bool wf_source_read_note(assembler *state, unsigned kind) {
  const wf_lexer *lexer = &state->lexer;
  if (kind == WF_PAL_REGISTERS)
    wf_source_report_metadata(state, kind, lexer->start, (size_t)(lexer->end - lexer->start));
  else if (kind == WF_ISA_NAME && lexer->kind == TOKEN_STRING)
    wf_source_report_metadata(state, kind, lexer->start + 1, lexer->length - 2);
  else
    report_section(state, WF_NOTE_SECTION);
  return wf_source_skip_line(state, 0);
}

bool wf_source_read_frame_sections(assembler *state, unsigned unused) {
  (void)unused;
  state->metadata.has_frame_sections = true;
  for (wf_lexer *lexer = &state->lexer; lexer->kind != TOKEN_END; wf_lex_next(lexer))
    if (wf_role_of_section(lexer->start, lexer->length) == WF_SECTION_OF_METADATA)
      wf_source_report_metadata(state, WF_OTHER_METADATA, lexer->start, lexer->length);
  return true;
}

bool wf_source_begin_frame(assembler *state, unsigned unused) {
  if (!state->metadata.has_frame_sections) report_section(state, UNWIND_TABLES);
  return wf_source_skip_line(state, unused);
}
