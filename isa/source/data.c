// The values of data outside the code, for a caller that has a data_listener. They change no size, so they
// are read in the last pass alone, when each name has its final value.
#include "isa/kernel/relocatable.h"
#include "isa/source/assembler.h"

#define FIRST_SECTION_MET SIZE_MAX
#define NO_SECTION (SIZE_MAX - 1)

// The labels of one section count as their offsets, and all others as external symbols.
typedef struct {
  assembler *state;
  size_t home;
  wf_scope scope;
} reading;

bool wf_source_has_clear_value(const assembler *state, const source_name *symbol) {
  bool is_unplaced = symbol->value.external && !symbol->is_label && !symbol->alias.symbol &&
                     symbol->data_offset == WF_UNKNOWN_OFFSET;
  return !is_unplaced && !symbol->is_uncomputable &&
         (symbol->value.labels == 0 || symbol->value.labels == 1) &&
         (symbol->defined_in == state->pass || !symbol->is_set_twice);
}

static void place(reading *how, size_t section, uint64_t offset, wf_value *out) {
  if (how->home == FIRST_SECTION_MET) how->home = section;
  if (section == how->home && offset != WF_UNKNOWN_OFFSET)
    *out = (wf_value){.number = (int64_t)offset, .labels = 1};
}

static bool find(void *context, const char *name, size_t length, wf_value *out) {
  reading *how = context;
  assembler *state = how->state;
  *out = (wf_value){.external = true};
  if (length == 1 && *name == '.') return place(how, state->current, wf_source_offset(state), out), true;
  const source_name *symbol = wf_source_name(state, name, length, 0);
  if (!symbol || !wf_source_has_clear_value(state, symbol)) return false;
  if (!symbol->defined_in || symbol->alias.symbol) return true;
  if (symbol->value.external || symbol->value.labels)
    place(how, symbol->section, symbol->value.external ? symbol->data_offset : (uint64_t)symbol->value.number,
          out);
  else
    *out = symbol->value;
  return true;
}

static wf_lexer lexer_at(assembler *state, const char *expression, size_t home, reading *how) {
  wf_lexer lexer = state->lexer;
  *how = (reading){state, home, {find, how, 0}};
  lexer.scope = &how->scope;
  wf_lex_from(&lexer, expression);
  return lexer;
}

// The symbol is looked up again, since the reader passes over one that has a specifier.
static bool read_relocation(assembler *state, const char *expression, size_t home, wf_place where,
                            wf_relocation *out) {
  reading how;
  wf_lexer lexer = lexer_at(state, expression, home, &how);
  return wf_read_relocatable(&lexer, where, out) &&
         find(&how, out->symbol, out->symbol_length, &(wf_value){0});
}

// Reads a number, or a label and a constant. `section` gets that of the label, or else the current one.
static bool read_value(assembler *state, const char *expression, wf_value *out, size_t *section) {
  reading how;
  wf_lexer lexer = lexer_at(state, expression, FIRST_SECTION_MET, &how);
  bool is_read = wf_read_expression(&lexer, out);
  *section = out->labels ? how.home : state->current;
  return is_read && !out->external && (out->labels == 0 || out->labels == 1);
}

bool wf_source_read_number(assembler *state, const char *expression, int64_t *out) {
  wf_value value = {0};
  bool is_number = read_value(state, expression, &value, &(size_t){0}) && !value.labels;
  return *out = value.number, is_number;
}

static void note_unknown(const assembler *state, size_t section, uint64_t offset, uint64_t size) {
  if (offset != WF_UNKNOWN_OFFSET)
    state->listening->data_listener(state->listening->context, section, offset, NULL, 1, size);
}

// A relocation gives an address, or else the distance from a label of this section, as in `far - .`.
bool wf_source_read_datum(assembler *state, const char *expression, unsigned size, wf_value *out) {
  uint64_t offset = wf_source_offset(state);
  const wf_place where = {(int64_t)offset, size, false};
  int64_t number = 0;
  wf_relocation relocation;
  if (wf_source_read_number(state, expression, &number) && wf_source_fits(number, size))
    return *out = (wf_value){.number = number}, true;
  if (!read_relocation(state, expression, NO_SECTION, where, &relocation) &&
      !read_relocation(state, expression, state->current, where, &relocation))
    return note_unknown(state, state->current, offset, size), true;
  relocation.section = state->current, relocation.offset = offset;
  return wf_source_report_relocation(state, expression, &relocation);
}

bool wf_source_read_reloc_in_data(assembler *state, const char *place_text, const char *target_text,
                                  const wf_relocation_type *type) {
  wf_value offset = {0};
  wf_relocation relocation = {0};
  size_t section = 0;
  if (!read_value(state, place_text, &offset, &section))
    return note_unknown(state, state->current, 0, WF_UNKNOWN_OFFSET), true;
  if (target_text && !read_relocation(state, target_text, NO_SECTION, (wf_place){.size = 4}, &relocation)) {
    relocation = (wf_relocation){0};
    if (!wf_source_read_number(state, target_text, &relocation.addend))
      return note_unknown(state, section, (uint64_t)offset.number, type->size + !type->size), true;
  }
  relocation.type = type, relocation.place_size = 0;
  relocation.section = section, relocation.offset = (uint64_t)offset.number;
  return wf_source_report_relocation(state, place_text, &relocation);
}

// The distance from the descriptor to its kernel.
bool wf_source_relocate_entry(assembler *state, const char *kernel, size_t length) {
  static const char type[] = "R_AMDGPU_REL64";
  uint64_t start = wf_source_offset(state);
  if (!wf_source_reports_data(state) || start == WF_UNKNOWN_OFFSET) return true;
  const wf_relocation entry = {wf_relocation_named(type, strlen(type)),
                               start + WF_DESCRIPTOR_ENTRY,
                               kernel,
                               length,
                               WF_DESCRIPTOR_ENTRY,
                               sizeof(int64_t),
                               .is_entry = true,
                               .section = state->current};
  return wf_source_report_relocation(state, state->lexer.start, &entry);
}
