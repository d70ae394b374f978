// The relocations of the code. Each place is left as zeros, so one that no relocation can fill is an error.
#include "isa/kernel/relocatable.h"
#include "isa/source/assembler.h"

#define LONGEST_CHAIN 16 // of names that are set to each other

// A name that is set to an undefined symbol is in no object, so the relocation names that symbol.
static wf_relocation without_aliases(assembler *state, const wf_relocation *relocation) {
  wf_relocation last = *relocation;
  for (size_t steps = 0; last.symbol && steps < LONGEST_CHAIN; steps++) {
    const source_name *name = wf_source_name(state, last.symbol, last.symbol_length, 0);
    if (name && !name->defined_in) return last;
    if (!name || !name->alias.symbol) break;
    if (name->alias.type->specifier) last.type = name->alias.type;
    last.symbol = name->alias.symbol, last.symbol_length = name->alias.symbol_length;
    last.addend = (int64_t)((uint64_t)last.addend + (uint64_t)name->alias.addend);
  }
  return *relocation;
}

static void locate(assembler *state, const source_name *symbol, wf_relocation *out) {
  out->is_label = symbol->is_label;
  for (size_t steps = 0; symbol && symbol->alias.symbol && steps < LONGEST_CHAIN; steps++) {
    out->symbol_value += (uint64_t)symbol->alias.addend;
    symbol = wf_source_name(state, symbol->alias.symbol, symbol->alias.symbol_length, 0);
  }
  if (!symbol || symbol->alias.symbol || symbol->value.labels < 0 || symbol->value.labels > 1) return;
  out->definition = symbol->value.external ? WF_DEFINED_IN_DATA
                    : symbol->value.labels ? WF_DEFINED_IN_CODE
                                           : WF_DEFINED_AS_NUMBER;
  out->symbol_section = symbol->section;
  out->symbol_value += symbol->value.external ? symbol->data_offset : (uint64_t)symbol->value.number;
  if (symbol->value.external && symbol->data_offset == WF_UNKNOWN_OFFSET)
    out->symbol_value = WF_UNKNOWN_OFFSET;
}

bool wf_source_names_here(const assembler *state, const wf_relocation *relocation) {
  const char *name = relocation->symbol;
  return name && relocation->symbol_length == 1 && *name == '.' &&
         (name + 1 == state->lexer.end || name[1] != '@');
}

static void locate_here(const assembler *state, wf_relocation *out) {
  const source_section *section = &state->sections[state->current];
  out->definition = section->stated.is_code ? WF_DEFINED_IN_CODE : WF_DEFINED_IN_DATA;
  out->symbol_section = state->current, out->symbol_value = wf_source_offset(state);
}

static bool is_undefined_temporary(const source_name *symbol) {
  return wf_is_temporary(symbol->name, symbol->length) && !symbol->defined_in && !symbol->is_common;
}

bool wf_source_report_relocation(assembler *state, const char *at, const wf_relocation *relocation) {
  if (!state->listening || !state->listening->relocation_listener) return true;
  wf_relocation direct = without_aliases(state, relocation);
  const source_name *symbol =
      direct.symbol ? wf_source_name(state, direct.symbol, direct.symbol_length, 0) : NULL;
  state->lacks_temporary = symbol && wf_source_reports_data(state) && is_undefined_temporary(symbol);
  if (state->lacks_temporary)
    return wf_lex_fail_at(
        &state->lexer, at,
        WF_REASON(undefined_temporary, "a name that starts with .L must be defined in the file"));
  if (symbol && symbol->defined_in) locate(state, symbol, &direct);
  if (wf_source_names_here(state, &direct)) locate_here(state, &direct);
  state->listening->relocation_listener(state->listening->context, &direct);
  return true;
}

static bool relocate_code(assembler *state, const char *at, bool is_relocatable, wf_relocation *relocation) {
  const source_name *symbol = is_relocatable && relocation->symbol
                                  ? wf_source_name(state, relocation->symbol, relocation->symbol_length, 0)
                                  : NULL;
  if (!is_relocatable || (symbol && symbol->is_uncomputable))
    return state->unsettled ||
           wf_lex_fail_at(&state->lexer, at,
                          WF_REASON(not_relocatable,
                                    "this is neither a number that is known here, nor one symbol "
                                    "and a constant; the sizes of data outside the code are not known"));
  relocation->section =
      wf_source_is_in_code(state) || state->label_section == SIZE_MAX ? state->current : state->label_section;
  return wf_source_report_relocation(state, at, relocation);
}

static bool find_relocation(assembler *state, wf_relocation *out) {
  const wf_lexer *lexer = &state->lexer;
  *out = (wf_relocation){0};
  bool is_relocatable = wf_needed_relocation(state->target, lexer->start, (size_t)(lexer->end - lexer->start),
                                             &state->scope, out);
  out->offset += (uint64_t)state->scope.address;
  return is_relocatable;
}

static bool may_take_addresses(const assembler *state) {
  return state->listening && state->listening->takes_address;
}

static bool takes_address(const assembler *state, const wf_relocation *relocation) {
  return relocation->is_bare && relocation->place_size == sizeof(uint32_t) && may_take_addresses(state) &&
         state->listening->takes_address(state->listening->context, state->current,
                                         (size_t)relocation->offset);
}

bool wf_source_leave_label_to_linker(assembler *state) {
  if (!state->first_label || !may_take_addresses(state)) return false;
  wf_relocation relocation;
  state->is_first_label_external = true;
  state->is_first_label_external = find_relocation(state, &relocation) && takes_address(state, &relocation);
  return state->is_first_label_external;
}

bool wf_source_relocate_instruction(assembler *state) {
  wf_relocation relocation;
  bool is_relocatable = find_relocation(state, &relocation);
  if (is_relocatable && takes_address(state, &relocation))
    relocation.type = wf_relocation_named(WF_ADDRESS_RELOCATION, strlen(WF_ADDRESS_RELOCATION));
  return relocate_code(state, state->lexer.start, is_relocatable, &relocation);
}

// Data holds the address of a label, which only a linker knows. But `far - .` counts from a label, so that is
// tried next.
bool wf_source_relocate_data(assembler *state, const char *expression, unsigned size) {
  wf_lexer again = state->lexer;
  wf_relocation relocation;
  size_t offset = state->sections[state->current].size;
  wf_lex_from(&again, expression);
  state->are_labels_external = true;
  bool is_relocatable = wf_read_relocatable(&again, (wf_place){(int64_t)offset, size, false}, &relocation);
  state->are_labels_external = false;
  wf_lex_from(&again, expression);
  is_relocatable =
      is_relocatable || wf_read_relocatable(&again, (wf_place){(int64_t)offset, size, false}, &relocation);
  relocation.offset = offset;
  return relocate_code(state, expression, is_relocatable, &relocation);
}

// `.reloc OFFSET, TYPE` may go on with a symbol, a constant or their sum. Outside the code, an offset that is
// a label of the code counts in that label's section.
bool wf_source_read_reloc(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  const char *at = lexer->start;
  wf_value offset, value = {0};
  bool is_in_code = wf_source_is_in_code(state);
  state->lenient = !is_in_code;
  bool has_offset = wf_read_expression(lexer, &offset);
  state->lenient = false;
  if (!has_offset || !wf_lex_expect(lexer, ',')) return false;
  const wf_relocation_type *type = wf_relocation_named(lexer->start, lexer->length);
  if (!type)
    return wf_lex_fail(
        lexer, WF_REASON(relocation_kind, "expected the name of a relocation, such as R_AMDGPU_ABS32"));
  wf_lex_next(lexer);
  wf_relocation relocation = {0};
  bool is_read = true, is_relocatable = !offset.external && offset.number >= 0;
  state->lenient = state->are_labels_external = true;
  const char *target = wf_lex_skip(lexer, ',') ? lexer->start : NULL;
  if (target) {
    wf_lexer again = *lexer;
    is_read = wf_read_expression(lexer, &value);
    relocation.addend = value.number;
    if (value.external) is_relocatable &= wf_read_relocatable(&again, (wf_place){.size = 4}, &relocation);
  }
  state->lenient = state->are_labels_external = false;
  relocation.type = type, relocation.offset = (uint64_t)offset.number, relocation.place_size = 0;
  if (!is_read) return false;
  if (is_in_code || offset.labels) return relocate_code(state, at, is_relocatable, &relocation);
  return !wf_source_reports_data(state) || wf_source_read_reloc_in_data(state, at, target, type);
}
