// The directives that choose a section.
#include "isa/source/assembler.h"

#define NOT_UNIQUE (-1)

// What follows the name in `.section`, with commas between. Each from ENTRY_SIZE to GROUP is there only if a
// flag calls for it.
typedef enum { NAME, FLAGS, TYPE, ENTRY_SIZE, LINKED_SYMBOL, GROUP, REST } attribute;

typedef struct {
  wf_source_section section; // as far as it is stated
  bool has_odd_flag, takes_last_group;
  uint64_t linked_symbol; // a hash of its name, or 0
  int64_t unique;
} attributes;

static attributes attributes_of(const char *name, size_t length) {
  return (attributes){{name, length, .link = SIZE_MAX}, .unique = NOT_UNIQUE};
}

// The text of a token, without the quotes of a string.
static const char *text_of(const wf_lexer *token, size_t *length) {
  size_t quote = token->kind == TOKEN_STRING;
  *length = token->length - 2 * quote;
  return token->start + quote;
}

// Letters, or a number.
static void read_flags(const wf_lexer *string, attributes *out) {
  size_t length = 0;
  const char *text = text_of(string, &length);
  wf_lexer number;
  wf_lex_start(&number, text, length, NULL);
  if (number.kind == TOKEN_INTEGER) out->section.header.flags = number.value;
  for (size_t i = 0; i < length && number.kind != TOKEN_INTEGER; i++) {
    const char *letters = WF_FLAG_LETTERS,
               *letter = text[i] == ' ' ? NULL : memchr(letters, text[i], sizeof WF_FLAG_LETTERS - 1);
    if (letter) out->section.header.flags |= UINT64_C(1) << (letter - letters);
    out->takes_last_group |= text[i] == '?';
    out->has_odd_flag |= !letter && text[i] != '?';
  }
}

// As in `#alloc, #write`, which old releases of llc print.
static bool read_flag_word(const wf_lexer *word, attributes *out) {
  uint64_t flag = WF_LEX_IS(word, "alloc")       ? WF_ALLOC
                  : WF_LEX_IS(word, "write")     ? WF_WRITE
                  : WF_LEX_IS(word, "execinstr") ? WF_EXECINSTR
                  : WF_LEX_IS(word, "tls")       ? WF_TLS
                                                 : 0;
  out->section.header.flags |= flag;
  return flag;
}

static uint64_t type_of(const wf_lexer *token) {
  size_t length = 0;
  const char *text = text_of(token, &length);
  for (uint64_t type = WF_PROGBITS; type <= WF_PREINIT_ARRAY; type++) {
    const char *name = wf_section_type_name(type);
    if (name && strlen(name) == length && !memcmp(name, text, length)) return type;
  }
  return token->kind == TOKEN_INTEGER ? token->value : WF_UNKNOWN_OFFSET;
}

static attribute attribute_after(attribute last, uint64_t flags) {
  static const uint64_t called_for_by[REST] = {
      [ENTRY_SIZE] = WF_MERGE, [LINKED_SYMBOL] = WF_LINK_ORDER, [GROUP] = WF_GROUP};
  attribute next = last == REST ? REST : last + 1;
  while (next < REST && called_for_by[next] && !(flags & called_for_by[next])) next++;
  return next;
}

static bool read_signature(assembler *state, wf_source_section *out) {
  size_t length = 0;
  const char *text = text_of(&state->lexer, &length);
  if (!out->group) out->group = text;
  out->group_length = (size_t)(text - out->group) + length;
  source_name *signature = wf_source_name(state, out->group, out->group_length, 0);
  if (signature) signature->traits.is_signature = true;
  return signature;
}

static void read_link(const assembler *state, attributes *out) {
  size_t length = 0;
  const char *text = text_of(&state->lexer, &length);
  const source_name *symbol = wf_source_lookup(state, text, length);
  out->linked_symbol = wf_source_hash(text, length, out->linked_symbol);
  out->section.link = symbol->is_label && symbol->defined_in == state->pass ? symbol->section : SIZE_MAX;
}

static bool read_attributes(assembler *state, attributes *out) {
  wf_lexer *lexer = &state->lexer;
  size_t tokens = 0; // of this attribute, so far
  for (attribute now = NAME; lexer->kind != TOKEN_END; wf_lex_next(lexer)) {
    tokens = lexer->kind == ',' ? 0 : tokens + 1;
    if (lexer->kind == ',') {
      now = attribute_after(now, out->section.header.flags);
    } else if (WF_LEX_IS(lexer, "unique") && wf_lex_peek(lexer) == ',') {
      wf_lex_next(lexer), wf_lex_next(lexer);
      return wf_read_bounded(lexer, 0, UINT32_MAX, "unique", &out->unique);
    } else if (now == FLAGS && lexer->kind == TOKEN_STRING) {
      read_flags(lexer, out);
    } else if (now <= TYPE && read_flag_word(lexer, out)) {
      out->section.header.type = 0, now = FLAGS;
    } else if (now == TYPE) {
      out->section.header.type = type_of(lexer);
    } else if (now == ENTRY_SIZE) {
      out->section.header.entry_size =
          tokens == 1 && lexer->kind == TOKEN_INTEGER ? lexer->value : WF_UNKNOWN_OFFSET;
    } else if (now == LINKED_SYMBOL) {
      read_link(state, out);
    } else if (now == GROUP && !read_signature(state, &out->section)) {
      return false;
    }
    out->section.is_comdat |= now == REST && WF_LEX_IS(lexer, WF_COMDAT);
  }
  return true;
}

// Sections of one name differ in their group, in the symbol that they are linked to, or in `unique`.
static uint64_t identity_of(const attributes *given) {
  const uint64_t others[] = {given->linked_symbol, (uint64_t)(given->unique - NOT_UNIQUE)};
  if (!given->section.group && !others[0] && !others[1]) return 0;
  return wf_source_hash((const char *)others, sizeof others,
                        wf_source_hash(given->section.group, given->section.group_length, 0)) /
         2;
}

// What is stated adds to what the name implies.
static bool enter(assembler *state, attributes given) {
  wf_source_section *section = &given.section;
  wf_section_header *header = &section->header;
  const wf_section_header usual = wf_usual_header(section->name, section->name_length);
  if (given.takes_last_group) {
    const wf_source_section *last = &state->sections[state->current].stated;
    section->group = last->group, section->group_length = last->group_length,
    section->is_comdat = last->is_comdat;
  }
  if (!header->type) header->type = usual.type;
  header->flags |= (usual.flags == WF_UNKNOWN_OFFSET ? 0 : usual.flags) | (section->group ? WF_GROUP : 0);
  header->alignment = usual.alignment;
  section->is_code = header->flags & WF_EXECINSTR && header->type != WF_NOBITS;
  bool is_as_compiled = header->flags & WF_ALLOC && header->flags & WF_MERGE; // .rodata.cst4 and its like
  if (given.has_odd_flag || (usual.flags == WF_UNKNOWN_OFFSET && !is_as_compiled))
    header->flags = header->entry_size = WF_UNKNOWN_OFFSET;
  return wf_source_enter_section(state, section, identity_of(&given));
}

bool wf_source_enter_usual_section(assembler *state, const char *name) {
  return enter(state, attributes_of(name, strlen(name)));
}

// `.pushsection NAME, SUBSECTION` may go on as `.section NAME` does. Returns whether that is not number 0.
static bool skip_subsection(wf_lexer *lexer) {
  wf_lexer next = *lexer;
  bool is_other = false;
  if (!wf_lex_skip(&next, ',') || next.kind == TOKEN_STRING || next.kind == '#') return false;
  for (; next.kind != TOKEN_END && next.kind != ','; wf_lex_next(&next))
    is_other |= next.kind != TOKEN_INTEGER || next.value;
  *lexer = next;
  return is_other;
}

bool wf_source_read_section(assembler *state, unsigned pushes) {
  wf_lexer *lexer = &state->lexer;
  if (pushes && state->depth == SECTION_STACK)
    return wf_lex_fail(lexer, WF_REASON(nested_too_deep, "sections are nested more than 64 deep"));
  if (pushes)
    memcpy(state->stack[state->depth++], (size_t[]){state->current, state->previous}, sizeof *state->stack);
  size_t quote = lexer->kind == TOKEN_STRING;
  const char *name = lexer->start + quote, *end = name;
  while (lexer->kind != TOKEN_END && lexer->kind != ',' && lexer->start <= end) { // a name may hold a '-'
    end = lexer->start + lexer->length;
    wf_lex_next(lexer);
  }
  size_t length = (size_t)(end - name) - quote;
  if (!length) return wf_lex_fail(lexer, WF_REASON(expected_section, "expected the name of a section"));
  bool is_subsection = pushes && skip_subsection(lexer);
  attributes given = attributes_of(name, length);
  if (!read_attributes(state, &given) || !enter(state, given)) return false;
  if (is_subsection && wf_source_is_in_code(state))
    return wf_lex_fail_at(lexer, name, WF_REASON(unknown_directive, "subsections are not supported in code"));
  return !is_subsection || wf_source_skip_data(state);
}

bool wf_source_return_to_section(assembler *state, unsigned pops) {
  if (pops && !state->depth)
    return wf_lex_fail(&state->lexer,
                       WF_REASON(unmatched_popsection, "there is no .pushsection to go with this"));
  size_t swapped[] = {state->previous, state->current},
         *wanted = pops ? state->stack[--state->depth] : swapped;
  state->kernel.name = NULL;
  state->current = wanted[0];
  state->previous = wanted[1];
  return true;
}
