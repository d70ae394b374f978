#include <stdio.h>
#include <stdlib.h>

#include "isa/kernel/relocatable.h"
#include "isa/source/assembler.h"

#define LONGEST_CYCLE 16

uint64_t wf_source_hash(const char *name, size_t length, uint64_t seed) {
  uint64_t hash = UINT64_C(14695981039346656037) + seed;
  for (size_t i = 0; i < length; i++) hash = (hash ^ (uint8_t)name[i]) * UINT64_C(1099511628211);
  return hash;
}

static source_name *find_slot(source_name *names, size_t capacity, const char *name, size_t length,
                              uint64_t kind) {
  uint64_t hash = wf_source_hash(name, length, kind);
  for (size_t place = (hash ^ hash >> 32) % capacity;; place = (place + 1) % capacity) {
    source_name *slot = &names[place];
    if (!slot->name || (slot->length == length && slot->kind == kind && !memcmp(slot->name, name, length)))
      return slot;
  }
}

source_name *wf_source_name(assembler *state, const char *name, size_t length, uint64_t kind) {
  if (2 * state->name_count >= state->name_capacity) {
    size_t capacity = state->name_capacity ? 2 * state->name_capacity : 64;
    source_name *names = calloc(capacity, sizeof *names);
    if (!names) {
      state->out_of_memory = !wf_lex_fail(&state->lexer, WF_REASON(out_of_memory, "out of memory"));
      return NULL;
    }
    for (const source_name *old = state->names; old && old < state->names + state->name_capacity; old++)
      if (old->name) *find_slot(names, capacity, old->name, old->length, old->kind) = *old;
    free(state->names);
    state->names = names;
    state->name_capacity = capacity;
  }
  source_name *slot = find_slot(state->names, state->name_capacity, name, length, kind);
  if (!slot->name) {
    *slot = (source_name){.name = name, .length = length, .kind = kind};
    state->name_count++;
  }
  return slot;
}

source_name *wf_source_lookup(const assembler *state, const char *name, size_t length) {
  return find_slot(state->names, state->name_capacity, name, length, 0);
}

source_name *wf_source_descriptor_named(const assembler *state, const char *symbol, size_t length) {
  size_t stem = wf_source_kernel_length(symbol, length);
  source_name *found =
      stem ? find_slot(state->names, state->name_capacity, symbol, stem, KIND_OF_KERNEL) : NULL;
  return found && found->defined_in ? found : NULL;
}

bool wf_is_temporary(const char *name, size_t length) { return length >= 2 && !memcmp(name, ".L", 2); }

static wf_value here(const assembler *state) {
  const source_section *section = &state->sections[state->current];
  return (wf_value){.number = (int64_t)section->size,
                    .labels = section->stated.is_code,
                    .deferred = true,
                    .external = !section->stated.is_code};
}

// For a triple with no operating system, llc's code reads its scratch descriptor from these symbols without
// declaring them.
static bool is_loaders(const char *name, size_t length) {
  static const char stem[] = "SCRATCH_RSRC_DWORD";
  return length == sizeof stem && !memcmp(name, stem, sizeof stem - 1);
}

// Notes the use of a label at this place in the text.
static bool is_external_label(assembler *state, const char *at) {
  if (!state->first_label) state->first_label = at;
  return state->are_labels_external || (state->is_first_label_external && at == state->first_label);
}

// Outside the code, the labels of any one section of code can be compared, as in the size of a kernel.
static bool is_in_reach(assembler *state, const source_name *label) {
  if (wf_source_is_in_code(state)) return label->section == state->current;
  if (state->label_section == SIZE_MAX) state->label_section = label->section;
  return label->section == state->label_section;
}

// A symbol that is defined further on takes a literal in every pass, so no pass changes any size.
bool wf_source_find(void *context, const char *name, size_t length, wf_value *out) {
  assembler *state = context;
  *out = here(state);
  if (length == 1 && *name == '.') {
    out->external |= is_external_label(state, name), state->external_uses += out->external;
    return true;
  }
  source_name *symbol = wf_source_name(state, name, length, 0);
  if (!symbol) return false;
  if (symbol->defined_in != state->pass) symbol->used_early = state->pass;
  if ((!symbol->defined_in && state->pass == 1) || symbol->awaited) {
    state->awaited = symbol->name, state->awaited_length = length;
    state->unsettled = state->kernel.block.is_provisional = true;
  }
  if (!symbol->defined_in && state->pass == 1) return true;
  bool is_elsewhere =
      !symbol->defined_in ||
      (symbol->value.labels && (is_external_label(state, name) || !is_in_reach(state, symbol)));
  *out = is_elsewhere ? (wf_value){.deferred = true, .external = true} : symbol->value;
  out->deferred |= symbol->defined_in != state->pass;
  state->external_uses += (size_t)out->external + symbol->is_uncomputable;
  return symbol->defined_in || symbol->is_declared || state->lenient || is_loaders(name, length);
}

source_name *wf_source_read_symbol(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  size_t quote = lexer->kind == TOKEN_STRING;
  if (lexer->kind != TOKEN_WORD && !quote) {
    (void)wf_lex_fail(lexer, WF_REASON(expected_symbol, "expected the name of a symbol"));
    return NULL;
  }
  source_name *symbol = wf_source_name(state, lexer->start + quote, lexer->length - 2 * quote, 0);
  wf_lex_next(lexer);
  return symbol;
}

// Follows what the symbol waits for. A longer cycle than this finds is caught by the limit on passes.
static bool is_acyclic(assembler *state, const source_name *symbol, const char *at) {
  const source_name *next = symbol;
  size_t used = 0;
  for (int steps = 0; steps < LONGEST_CYCLE && next->awaited; steps++) {
    if (used < sizeof state->cycle)
      used += (size_t)snprintf(state->cycle + used, sizeof state->cycle - used, "%.*s -> ", (int)next->length,
                               next->name);
    next = wf_source_lookup(state, next->awaited, next->awaited_length);
    if (next != symbol) continue;
    if (used < sizeof state->cycle)
      (void)snprintf(state->cycle + used, sizeof state->cycle - used, "%.*s", (int)next->length, next->name);
    return wf_lex_fail_with(&state->lexer, at, WF_REASON(circular_symbols, "cyclic dependency of symbols: "),
                            "", state->cycle);
  }
  return true;
}

// Where a label outside the code is, or a name that is set to `.` there.
static uint64_t data_offset_of(const assembler *state, const wf_relocation *alias) {
  uint64_t offset = wf_source_offset(state);
  if (!alias || offset == WF_UNKNOWN_OFFSET) return offset;
  return wf_source_names_here(state, alias) ? offset + (uint64_t)alias->addend : WF_UNKNOWN_OFFSET;
}

// `alias` is NULL for a label.
static source_name *define(assembler *state, wf_value value, const wf_relocation *alias) {
  bool is_label = !alias;
  const char *at = state->lexer.start;
  source_name *symbol = wf_source_read_symbol(state);
  if (!symbol) return NULL;
  bool again = symbol->defined_in == state->pass;
  if (again && (is_label || symbol->is_label))
    return wf_lex_fail_at(&state->lexer, at, WF_REASON(redefined_symbol, "this symbol is already defined")),
           NULL;
  bool changes = symbol->value.number != value.number || symbol->value.labels != value.labels ||
                 symbol->value.external != value.external;
  if (symbol->used_early == state->pass && again)
    return wf_lex_fail_at(&state->lexer, at,
                          WF_REASON(redefined_symbol,
                                    "a symbol that is used before its definition cannot be set twice")),
           NULL;
  state->unsettled |= symbol->used_early == state->pass && changes;
  symbol->value = value;
  symbol->data_offset = data_offset_of(state, alias);
  symbol->alias = alias && !wf_source_names_here(state, alias) ? *alias : (wf_relocation){0};
  symbol->section = is_label || state->label_section == SIZE_MAX ? state->current : state->label_section;
  // A relocation counts only from its own place, so none can stand for a name that is set to `far - .`.
  bool counts_from_label =
      symbol->alias.type && symbol->alias.type->is_relative && !symbol->alias.type->specifier;
  symbol->is_uncomputable = !is_label && value.external && (state->external_uses > 1 || counts_from_label);
  if (is_label && !wf_source_is_in_code(state) && !wf_family_of(state->target->gpu)->has_programs)
    wf_source_note_data_label(state, symbol);
  if (is_label && state->listening && state->listening->label_listener)
    state->listening->label_listener(state->listening->context, symbol->name, symbol->length, state->current,
                                     (size_t)wf_source_offset(state));
  symbol->defined_in = state->pass;
  symbol->is_label = is_label, symbol->is_set_twice |= again;
  symbol->awaited = is_label ? NULL : state->awaited, symbol->awaited_length = state->awaited_length;
  state->unsettled |= symbol->awaited != NULL;
  return !symbol->awaited || is_acyclic(state, symbol, at) ? symbol : NULL;
}

bool wf_source_define_label(assembler *state) { return define(state, here(state), NULL); }

// As `a`, or `a + 4`.
static bool is_name_and_offset(wf_lexer rest) {
  if (rest.kind != TOKEN_WORD) return false;
  wf_lex_next(&rest);
  bool has_offset = wf_lex_skip(&rest, '+') || wf_lex_skip(&rest, '-');
  return has_offset ? rest.kind == TOKEN_INTEGER && !wf_lex_peek(&rest) : rest.kind == TOKEN_END;
}

bool wf_source_assign(assembler *state, char separator) {
  wf_lexer *lexer = &state->lexer;
  const char *name = lexer->start;
  wf_value value;
  if (WF_LEX_IS(lexer, ".")) { // `. = X` means .org X
    if (wf_source_is_in_code(state) || state->kernel.name)
      return wf_lex_fail(lexer,
                         WF_REASON(unknown_directive, "`.` cannot be set here; pad with .zero or .p2align"));
    return wf_source_skip_data(state);
  }
  state->lenient = true;
  state->awaited = NULL;
  bool good = wf_source_read_symbol(state) && wf_lex_expect(lexer, separator);
  const wf_lexer first = *lexer;
  wf_lexer again = first;
  wf_relocation alias;
  good = good && wf_read_expression(lexer, &value);
  size_t external_uses = state->external_uses;
  if (!good || !value.external || !wf_read_relocatable(&again, (wf_place){.size = 4}, &alias))
    alias = (wf_relocation){0};
  state->external_uses = external_uses;
  state->lenient = false;
  if (!good) return false;
  if (value.external) value.number = 0;
  const char *rest = lexer->start;
  wf_lex_from(lexer, name);
  source_name *symbol = define(state, value, &alias);
  if (!symbol) return false;
  symbol->traits.original = is_name_and_offset(first) ? first.start : NULL,
  symbol->traits.original_length = first.length;
  wf_lex_from(lexer, rest);
  return true;
}
