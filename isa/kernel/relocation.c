// Which relocation an expression or an instruction needs.
#include "isa/kernel/relocatable.h"

// The type for a whole address of this size. Of those that have a specifier, only the 64-bit ones are such.
static const wf_relocation_type *plain_type(unsigned size, bool is_relative) {
  const wf_relocation_type *type = NULL;
  for (size_t i = 0; (type = wf_relocation_at(i)); i++)
    if (type->size == size && type->is_relative == is_relative &&
        (!type->specifier || size == sizeof(uint64_t)))
      break;
  return type;
}

// The loader gives these two their values, each a word of the descriptor of scratch memory.
static bool is_scratch_word(const wf_relocation *relocation) {
  static const char stem[] = "SCRATCH_RSRC_DWORD";
  return relocation->symbol_length == sizeof stem && !memcmp(relocation->symbol, stem, sizeof stem - 1) &&
         strchr("01", relocation->symbol[sizeof stem - 1]);
}

bool wf_read_relocatable(wf_lexer *lexer, wf_place place, wf_relocation *out) {
  wf_value value;
  *out = (wf_relocation){0};
  lexer->relocation = out;
  bool is_read = wf_read_expression(lexer, &value);
  lexer->relocation = NULL;
  bool subtracts_label = is_read && value.labels == WF_RELOCATED_SYMBOL - 1;
  if (!is_read || value.external || (value.labels != WF_RELOCATED_SYMBOL && !subtracts_label)) return false;
  if (subtracts_label && out->type && !out->type->is_relative) return false;
  out->addend = (int64_t)((uint64_t)value.number + (uint64_t)(subtracts_label ? place.address : 0));
  out->place_size = place.size;
  if (is_scratch_word(out)) out->type = wf_relocation_specified("abs32@lo", strlen("abs32@lo"));
  out->is_bare = !out->type && place.is_relative && !subtracts_label;
  if (!out->type) out->type = plain_type(place.size, place.is_relative || subtracts_label);
  return out->type;
}

// Stands between the parser and the caller's scope, to learn which word of the text is the external symbol.
typedef struct {
  const wf_scope *scope;
  const char *last_external;
} observer;

static bool observe(void *context, const char *name, size_t length, wf_value *out) {
  observer *seen = context;
  *out = length == 1 && *name == '.' ? (wf_value){.labels = 1, .deferred = true}
                                     : (wf_value){.deferred = true, .external = true};
  bool is_found = !seen->scope || seen->scope->find(seen->scope->context, name, length, out);
  if (is_found && out->external) seen->last_external = name;
  return is_found;
}

static const char *find_specifier(wf_lexer lexer) {
  while (lexer.kind != TOKEN_END && lexer.kind != '@') wf_lex_next(&lexer);
  return lexer.kind == '@' ? lexer.start : NULL;
}

// The literal is an instruction's last field.
static wf_place place_in(const wf_unit *unit, int64_t address, uint64_t *offset) {
  wf_field literal;
  bool is_branch = wf_branch_distance(unit, &(int64_t){0});
  wf_field_peek(unit, wf_field_count(unit) - 1, &literal);
  unsigned size = is_branch ? 2 : literal.mask >> 32 ? 8 : 4;
  *offset = is_branch ? 0 : unit->size - size;
  return (wf_place){address + (int64_t)*offset, size, true};
}

// The operand is the longest expression that has the symbol in it, and so the first.
bool wf_needed_relocation(const wf_target *target, const char *text, size_t length, const wf_scope *scope,
                          wf_relocation *out) {
  observer seen = {scope, NULL};
  const wf_scope observed = {observe, &seen, scope ? scope->address : 0};
  wf_unit unit;
  wf_lexer lexer;
  if (wf_family_of(target->gpu)->has_programs ||
      wf_parse(target, text, length, scope, &unit, NULL) != WF_NEEDS_RELOCATION)
    return false;
  wf_lex_start(&lexer, text, length, &observed);
  const char *symbol = find_specifier(lexer);
  if (!symbol)
    (void)wf_parse(target, text, length, &observed, &(wf_unit){0}, NULL), symbol = seen.last_external;
  uint64_t offset = 0;
  wf_place place = place_in(&unit, observed.address, &offset);
  for (wf_lex_next(&lexer); symbol && lexer.kind != TOKEN_END && lexer.start <= symbol; wf_lex_next(&lexer)) {
    wf_lexer after = lexer;
    if (!wf_read_expression(&after, &(wf_value){0}) || after.start <= symbol) continue;
    bool is_relocatable = wf_read_relocatable(&lexer, place, out);
    out->offset = offset;
    return is_relocatable;
  }
  return false;
}
