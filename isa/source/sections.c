#include <stdlib.h>

#include "isa/source/assembler.h"

bool wf_source_enter_section(assembler *state, const wf_source_section *stated, uint64_t identity) {
  source_name *entry = wf_source_name(state, stated->name, stated->name_length, identity + 1);
  if (!entry) return false;
  if (!entry->defined_in) {
    size_t count = state->section_count;
    source_section *sections = count & (count - 1)
                                   ? state->sections
                                   : realloc(state->sections, (count ? 2 * count : 1) * sizeof *sections);
    if (!sections) return wf_lex_fail(&state->lexer, WF_REASON(out_of_memory, "out of memory"));
    state->sections = sections;
    sections[entry->section = state->section_count++] =
        (source_section){*stated, .is_shared = wf_role_of_section(stated->name, stated->name_length) ==
                                               WF_SECTION_OF_METADATA};
    entry->defined_in = state->pass;
  }
  state->kernel.name = NULL;
  state->previous = state->current;
  state->current = entry->section;
  return true;
}

uint64_t wf_source_size(const source_section *section) {
  return section->stated.is_code ? section->size
         : section->is_shared    ? WF_UNKNOWN_OFFSET
                                 : section->data_size;
}

uint64_t wf_source_offset(const assembler *state) { return wf_source_size(&state->sections[state->current]); }

uint64_t wf_source_align(assembler *state, uint64_t boundary) {
  uint64_t offset = wf_source_offset(state),
           *alignment = &state->sections[state->current].stated.header.alignment;
  if (boundary > *alignment) *alignment = boundary;
  return offset == WF_UNKNOWN_OFFSET ? 0 : (0 - offset) & (boundary - 1);
}

void wf_source_report_sections(const assembler *state) {
  for (const source_section *each = state->sections; each < state->sections + state->section_count; each++) {
    wf_source_section next = each->stated;
    next.header.size = each->size || each->data_size ? wf_source_size(each) : 0;
    if (next.header.size == WF_UNKNOWN_OFFSET) next.header.alignment = WF_UNKNOWN_OFFSET;
    state->listening->section_listener(state->listening->context, &next);
  }
}

bool wf_source_skip_data(assembler *state) {
  state->sections[state->current].data_size = WF_UNKNOWN_OFFSET;
  wf_lex_from(&state->lexer, state->lexer.end);
  return true;
}

bool wf_source_emit(assembler *state, const uint8_t *bytes, size_t size, uint64_t count) {
  source_section *section = &state->sections[state->current];
  if (!size || !count) return true;
  uint64_t wanted = 0;
  bool overflows = __builtin_mul_overflow(count, size, &wanted);
  if (!section->stated.is_code) {
    if (wf_source_reports_data(state) && wf_source_offset(state) != WF_UNKNOWN_OFFSET)
      state->listening->data_listener(state->listening->context, state->current, section->data_size, bytes,
                                      size, count);
    if (overflows || __builtin_add_overflow(section->data_size, wanted, &section->data_size))
      section->data_size = WF_UNKNOWN_OFFSET;
    wf_source_add_descriptor_data(state, bytes, size, count);
    return true;
  }
  if (overflows || wanted > state->most_bytes - state->total)
    return wf_lex_fail(
        &state->lexer,
        WF_REASON(code_too_large,
                  "the code would grow past its limit, which is 1 GiB unless the caller set another"));
  size_t added = (size_t)wanted;
  if (section->size + added > section->capacity) {
    size_t capacity = section->size + added + section->size / 2 + 64;
    uint8_t *larger = realloc(section->bytes, capacity);
    if (!larger) return wf_lex_fail(&state->lexer, WF_REASON(out_of_memory, "out of memory"));
    section->bytes = larger;
    section->capacity = capacity;
  }
  uint8_t *start = memcpy(section->bytes + section->size, bytes, size);
  for (size_t done = size; done < added; done *= 2)
    memcpy(start + done, start, done < added - done ? done : added - done);
  section->size += added;
  state->total += added;
  return true;
}

bool wf_idle_instruction(const wf_target *target, wf_unit *out) {
  static const char idle[] = "s_nop 0";
  return wf_parse(target, idle, sizeof idle - 1, NULL, out, NULL) == WF_ASSEMBLED;
}

// Most instructions are encoded in place.
bool wf_source_emit_unit(assembler *state, const wf_unit *unit) {
  source_section *section = &state->sections[state->current];
  uint8_t bytes[WF_MAX_BYTES];
  if (section->capacity - section->size < sizeof bytes || unit->size > state->most_bytes - state->total)
    return wf_source_emit(state, bytes, wf_encode(unit, bytes), 1);
  section->size += wf_encode(unit, section->bytes + section->size);
  state->total += unit->size;
  return true;
}
