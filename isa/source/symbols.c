// The directives that say what kind of symbol a name is, and the symbol table that follows from them.
#include "isa/source/assembler.h"

#define LDS_ALIGNMENT 4

// A directive about k.kd is about the descriptor of k, if there is one. Returns NULL if memory runs out.
static symbol_traits *traits_of(assembler *state, const char *name, size_t length) {
  source_name *owner = wf_source_descriptor_named(state, name, length);
  if (!owner) owner = wf_source_name(state, name, length, 0);
  return owner ? &owner->traits : NULL;
}

// The pointer is good until the next name is looked up.
static symbol_traits *read_declared(assembler *state, bool is_common) {
  source_name *symbol = wf_source_read_symbol(state);
  if (!symbol) return NULL;
  symbol->is_declared = true, symbol->is_common |= is_common;
  return traits_of(state, symbol->name, symbol->length);
}

bool wf_source_declare(assembler *state, unsigned what) {
  do {
    symbol_traits *traits = read_declared(state, false);
    if (!traits) return false;
    if (what & SETS_BINDING) traits->binding = what % SETS_BINDING, traits->has_binding = true;
    if (what & SETS_VISIBILITY) traits->visibility = what % SETS_VISIBILITY;
  } while (wf_lex_skip(&state->lexer, ','));
  return wf_source_skip_line(state, 0);
}

// Of two types, the one with the higher number wins.
static unsigned joint_type(unsigned a, unsigned b) { return a > b ? a : b; }

bool wf_source_read_type(assembler *state, unsigned unused) {
  (void)unused;
  wf_lexer *lexer = &state->lexer;
  symbol_traits *traits = read_declared(state, false);
  if (!traits) return false;
  while (lexer->kind != TOKEN_WORD && lexer->kind != TOKEN_END) wf_lex_next(lexer);
  unsigned type = WF_LEX_IS(lexer, "function") || WF_LEX_IS(lexer, "STT_FUNC")   ? WF_FUNCTION
                  : WF_LEX_IS(lexer, "object") || WF_LEX_IS(lexer, "STT_OBJECT") ? WF_OBJECT
                                                                                 : 0;
  traits->type = joint_type(traits->type, type);
  traits->is_unsure |= !type && !WF_LEX_IS(lexer, "notype");
  return wf_source_skip_line(state, 0);
}

// If the object has the symbol, each name in its size must be defined.
static bool check_size(assembler *state, bool is_in_object) {
  wf_lexer *lexer = &state->lexer;
  while (lexer->kind != TOKEN_END) {
    const char *at = lexer->start;
    if (lexer->kind != TOKEN_WORD || WF_LEX_IS(lexer, ".") || wf_lex_peek(lexer) == '(') {
      wf_lex_next(lexer);
      continue;
    }
    const source_name *symbol = wf_source_read_symbol(state);
    if (!symbol) return false;
    if (!symbol->defined_in && state->pass > 1 && is_in_object)
      return wf_lex_fail_at(lexer, at, WF_REASON(undefined_size, "a size needs a symbol that is defined"));
    state->unsettled |= !symbol->defined_in && state->pass == 1;
  }
  return true;
}

bool wf_source_read_size(assembler *state, unsigned unused) {
  (void)unused;
  const source_name *found = wf_source_read_symbol(state);
  if (!found || !wf_lex_expect(&state->lexer, ',')) return false;
  const source_name sized = *found;
  int64_t size = 0;
  bool is_known = state->listening && state->listening->symbol_listener &&
                  wf_source_read_number(state, state->lexer.start, &size);
  symbol_traits *traits = traits_of(state, sized.name, sized.length);
  if (!traits) return false;
  traits->size = is_known ? (uint64_t)size : WF_UNKNOWN_OFFSET, traits->has_size = true;
  return check_size(state, sized.defined_in || sized.is_declared || sized.used_early);
}

// Reads `, NUMBER`, where the number has no name in it. Gives WF_UNKNOWN_OFFSET for any other.
static uint64_t read_amount(wf_lexer *lexer, uint64_t if_left_out) {
  int64_t amount = 0;
  if (lexer->kind == TOKEN_END) return if_left_out;
  return wf_lex_skip(lexer, ',') && wf_read_bounded(lexer, 0, UINT32_MAX, "", &amount) ? (uint64_t)amount
                                                                                       : WF_UNKNOWN_OFFSET;
}

// Defines the symbol at `name` as a label in .bss.
static bool reserve(assembler *state, const char *name, uint64_t size, uint64_t alignment) {
  static const uint8_t zero;
  const size_t current = state->current, previous = state->previous;
  if (!wf_source_enter_usual_section(state, ".bss")) return false;
  bool is_known = size != WF_UNKNOWN_OFFSET && alignment != WF_UNKNOWN_OFFSET;
  bool is_done = is_known ? wf_source_emit(state, &zero, 1, wf_source_align(state, alignment))
                          : wf_source_skip_data(state);
  wf_lex_from(&state->lexer, name);
  is_done = is_done && wf_source_define_label(state) && wf_source_emit(state, &zero, 1, is_known ? size : 0);
  state->current = current, state->previous = previous;
  return is_done;
}

// `NAME, SIZE` may go on with an alignment, as a power of two but for LDS. A linker finds room for the
// symbol, unless it is local.
bool wf_source_read_common(assembler *state, unsigned kind) {
  const char *name = state->lexer.start;
  symbol_traits *traits = read_declared(state, true);
  if (!traits) return false;
  wf_lexer rest = state->lexer;
  rest.scope = NULL;
  uint64_t size = read_amount(&rest, WF_UNKNOWN_OFFSET),
           alignment = read_amount(&rest, kind == COMMON_IN_LDS ? LDS_ALIGNMENT : 0);
  if (kind != COMMON_IN_LDS) alignment = alignment < 32 ? UINT64_C(1) << alignment : WF_UNKNOWN_OFFSET;
  if (kind == COMMON_LOCAL || (kind == COMMON_PLAIN && !traits->has_binding))
    traits->binding = kind == COMMON_LOCAL ? WF_LOCAL : WF_GLOBAL, traits->has_binding = true;
  traits->has_size = true, traits->is_in_lds = kind == COMMON_IN_LDS;
  traits->type = WF_OBJECT, traits->size = size, traits->alignment = alignment;
  bool is_reserved = kind != COMMON_IN_LDS && traits->binding == WF_LOCAL;
  return (!is_reserved || reserve(state, name, size, alignment)) && wf_source_skip_line(state, 0);
}

// Enters each word and string in the rest of the line as a name.
static bool enter_names(assembler *state, bool are_unsure) {
  for (wf_lexer *lexer = &state->lexer; lexer->kind != TOKEN_END;) {
    if (lexer->kind != TOKEN_WORD && lexer->kind != TOKEN_STRING) {
      wf_lex_next(lexer);
      continue;
    }
    const source_name *symbol = wf_source_read_symbol(state);
    symbol_traits *traits = symbol ? traits_of(state, symbol->name, symbol->length) : NULL;
    if (!traits) return false;
    traits->is_unsure |= are_unsure;
  }
  return true;
}

bool wf_source_doubt_names(assembler *state) { return enter_names(state, true); }

bool wf_source_use_names(assembler *state, unsigned unused) {
  bool is_wanted = state->listening && state->listening->symbol_listener;
  return is_wanted ? enter_names(state, false) : wf_source_skip_line(state, unused);
}

// ---- The table ----

static unsigned binding_of(const assembler *state, const source_name *symbol) {
  return symbol->traits.has_binding          ? symbol->traits.binding
         : symbol->defined_in == state->pass ? WF_LOCAL
                                             : WF_GLOBAL;
}

// An assembler may define the signature of a group, if the source does not.
static bool is_bare_signature(const assembler *state, const source_name *symbol) {
  return symbol->traits.is_signature && !symbol->traits.has_binding && symbol->defined_in != state->pass;
}

// The kernel becomes protected, so that the distance to it can be filled in before it is loaded.
void wf_source_derive_descriptor_symbol(const assembler *state, source_name *descriptor) {
  source_name *kernel = wf_source_lookup(state, descriptor->name, descriptor->length);
  descriptor->section = state->current;
  descriptor->traits =
      (symbol_traits){binding_of(state, kernel),
                      kernel->traits.visibility,
                      WF_OBJECT,
                      WF_DESCRIPTOR_SIZE,
                      .has_binding = true,
                      .has_size = true,
                      .is_unsure = kernel->traits.is_unsure || is_bare_signature(state, kernel) ||
                                   descriptor->traits.is_unsure};
  if (!kernel->traits.visibility) kernel->traits.visibility = WF_PROTECTED;
}

static unsigned type_of(const assembler *state, const source_name *symbol) {
  uint64_t flags = symbol->is_label ? state->sections[symbol->section].stated.header.flags : 0;
  return flags == WF_UNKNOWN_OFFSET ? WF_ANY_TYPE : flags & WF_TLS ? WF_THREAD_LOCAL : symbol->traits.type;
}

// A name that is set to a label takes its type and size. The core follows that only for `a = b + 4` and its
// like.
static void inherit(const assembler *state, const source_name *symbol, wf_source_symbol *out) {
  const symbol_traits *traits = &symbol->traits;
  if (traits->original && traits->original_length == 1 && *traits->original == '.' &&
      !(state->sections[out->section].stated.header.flags & WF_TLS))
    return;
  const source_name *label =
      traits->original ? wf_source_lookup(state, traits->original, traits->original_length) : NULL;
  bool is_known = label && label->is_label && !label->traits.is_unsure &&
                  (!traits->type || type_of(state, label) <= WF_FUNCTION);
  out->type = is_known ? joint_type(traits->type, type_of(state, label)) : WF_ANY_TYPE;
  if (!traits->has_size) out->size = is_known ? label->traits.size : WF_UNKNOWN_OFFSET;
}

// For a name that is set to a value. Returns false unless that is a number, or a label and a constant.
static bool place_variable(const assembler *state, const source_name *symbol, wf_source_symbol *out) {
  const wf_relocation *alias = &symbol->alias;
  const source_name *base =
      alias->symbol ? wf_source_lookup(state, alias->symbol, alias->symbol_length) : symbol;
  if (symbol->is_set_twice || !wf_source_has_clear_value(state, symbol) ||
      (alias->symbol && (!base->is_label || alias->type->specifier)))
    return false;
  out->value = base->value.external ? base->data_offset : (uint64_t)base->value.number;
  if (!base->value.external && !base->value.labels) return out->section = WF_AS_NUMBER, true;
  if (out->value != WF_UNKNOWN_OFFSET) out->value += (uint64_t)alias->addend;
  out->section = base->section;
  inherit(state, symbol, out);
  return true;
}

static void report_symbol(const assembler *state, const source_name *symbol) {
  const symbol_traits *traits = &symbol->traits;
  bool is_temporary = wf_is_temporary(symbol->name, symbol->length),
       is_named = symbol->defined_in || traits->has_binding || traits->visibility || traits->type ||
                  traits->is_unsure;
  if ((!traits->has_binding && (is_temporary || traits->is_predefined)) ||
      (!is_named && wf_source_descriptor_named(state, symbol->name, symbol->length)))
    return;
  wf_source_symbol next = {.name = symbol->name,
                           .length = symbol->length,
                           .is_descriptor = symbol->kind == KIND_OF_KERNEL,
                           .needs_relocation = !is_named || is_bare_signature(state, symbol) ||
                                               (traits->is_in_lds && !traits->has_binding),
                           .is_common = traits->alignment && !symbol->defined_in,
                           .is_in_lds = traits->is_in_lds,
                           .section = symbol->defined_in ? symbol->section : WF_NOWHERE,
                           .value = traits->alignment && !symbol->defined_in ? traits->alignment
                                                                             : WF_UNKNOWN_OFFSET,
                           .size = traits->size,
                           .binding = binding_of(state, symbol),
                           .visibility = traits->visibility,
                           .type = type_of(state, symbol)};
  bool is_variable = symbol->defined_in && !symbol->is_label && !next.is_descriptor,
       is_placed =
           !is_temporary && !traits->is_predefined && (!is_variable || place_variable(state, symbol, &next));
  next.is_unknown = traits->is_unsure || (next.binding != WF_LOCAL && !is_placed);
  if (is_placed || next.is_unknown) state->listening->symbol_listener(state->listening->context, &next);
}

void wf_source_report_symbols(const assembler *state) {
  for (const source_name *each = state->names; each < state->names + state->name_capacity; each++)
    if (each->name && (!each->kind || each->kind == KIND_OF_KERNEL)) report_symbol(state, each);
}
