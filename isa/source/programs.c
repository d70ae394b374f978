// R600 source is assembled statement by statement. At each directive, and at the end, the statements before
// it must be whole programs.
#include <stdlib.h>

#include "isa/source/assembler.h"

static bool fail(wf_source_error *at, wf_reason reason) {
  wf_fault_to_error(&(wf_fault){at->text + at->error.offset, reason, "", ""}, at->text, &at->error);
  return false;
}

static bool make_room(assembler *state) {
  if (state->run.count + 3 <= state->run.capacity) return true;
  size_t capacity = 2 * state->run.capacity + 64;
  wf_r600_note *notes = realloc(state->run.notes, capacity * sizeof *notes);
  if (notes && !state->run.notes) notes->heading = 0;
  if (notes) state->run.notes = notes;
  struct source_place *places = notes ? realloc(state->run.places, capacity * sizeof *places) : NULL;
  if (places) state->run.places = places, state->run.capacity = capacity;
  return places;
}

bool wf_source_add_statements(assembler *state, wf_source_error *at) {
  wf_lexer *lexer = &state->lexer;
  while (lexer->kind != TOKEN_END) {
    at->error.offset = (size_t)(lexer->start - at->text);
    if (!make_room(state)) return fail(at, WF_REASON(out_of_memory, "out of memory"));
    size_t *count = &state->run.count;
    uint8_t bytes[2 * WF_R600_SLOT];
    state->run.places[*count] = state->run.places[*count + 1] =
        (struct source_place){at->text, at->line, at->length, at->error.offset};
    state->scope.address = (int64_t)state->sections[state->current].size;
    int slots = wf_r600_read_statement(state->target, lexer, bytes, state->run.notes + *count);
    if (slots < 0 || !wf_source_emit(state, bytes, WF_R600_SLOT * (size_t)slots, 1))
      return wf_fault_to_error(&lexer->fault, at->text, &at->error), false;
    if (slots) state->run.notes[ *count += (size_t)slots].heading = 0;
    if (wf_lex_skip(lexer, ':')) (void)wf_lex_skip(lexer, ':');
  }
  return true;
}

// Returns NULL, or what is wrong with slot `*first`. PAD may stand between programs.
static wf_reason check_programs(const assembler *state, wf_r600_mark *marks, size_t *first) {
  const wf_source_options *listening =
      state->listening && state->listening->listener ? state->listening : NULL;
  const source_section *section = &state->sections[state->current];
  size_t count = state->run.count;
  const uint8_t *bytes = section->bytes + section->size - WF_R600_SLOT * count;
  for (wf_r600_extent extent; *first < count; *first += extent.slots) {
    const uint8_t *start = bytes + WF_R600_SLOT * *first;
    extent.slots = 1;
    if (*first && !memcmp(start, (uint8_t[WF_R600_SLOT]){0}, WF_R600_SLOT)) continue;
    wf_reason why =
        wf_r600_verify(state->target, start, state->run.notes + *first, count - *first, marks, &extent);
    if (why.code) return *first += extent.culprit, why;
    wf_unit unit;
    if (listening && wf_decode(state->target, start, WF_R600_SLOT * extent.slots, &unit) != WF_VALID)
      return WF_REASON(program_too_long,
                       "a program this long cannot be shown with its encoding; write it to a file");
    if (listening) listening->listener(listening->context, &unit);
  }
  return state->run.notes[count].heading ? WF_REASON(misplaced_heading, "a clause must follow this heading")
                                         : WF_NO_REASON;
}

bool wf_source_end_programs(assembler *state, wf_source_error *at) {
  if (!state->run.notes || (!state->run.count && !state->run.notes->heading)) return true;
  size_t culprit = 0;
  wf_r600_mark *marks = calloc(state->run.count + 1, sizeof *marks);
  wf_reason why = !marks             ? WF_REASON(out_of_memory, "out of memory")
                  : state->unsettled ? WF_NO_REASON
                                     : check_programs(state, marks, &culprit);
  free(marks);
  state->run.count = state->run.notes->heading = 0;
  if (!why.code) return true;
  struct source_place place = state->run.places[culprit];
  *at = (wf_source_error){place.line, place.text, place.length, {.offset = place.offset}};
  return fail(at, why);
}
