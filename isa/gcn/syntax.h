// Each syntax of model.h has a printer and a parser, side by side in a syntax_*.c file.
#ifndef WF_GCN_SYNTAX_H
#define WF_GCN_SYNTAX_H

#include "isa/gcn/unit.h"
#include "isa/text/lexer.h"

// One attempt to read a statement as one variant.
typedef struct {
  wf_lexer lexer;
  wf_unit *unit;
  const char *places[GCN_MAX_OPERANDS]; // where each operand is in the text, or would be
  uint32_t plain, marks;                // a bit for each operand that needs no more checks, and their marks
  uint8_t widths[GCN_MAX_OPERANDS];     // as written, to hold against later modifiers; for a hint, its symbol
  uint8_t addresses[GCN_MAX_ADDRESSES], address_count;
  uint8_t given[GCN_SOURCE_FIELDS]; // the bits that the text has already decided
  bool has_halves, has_wholes;      // how its 16-bit VGPRs are written
  bool skips_vcc, took_vcc;         // of a vcc that may be left out
  bool has_literal, has_format, needs_relocation;
} gcn_parser;

typedef enum { FAILED, PARSED, ABSENT } gcn_parsed;

static inline gcn_parsed parsed_if(bool good) { return good ? PARSED : FAILED; }

static inline gcn_parsed refuse(gcn_parser *parser, const char *at, wf_reason reason) {
  return parsed_if(wf_lex_fail_at(&parser->lexer, at, reason));
}

static inline bool at_name(const wf_lexer *lexer, gcn_name name) {
  return wf_lex_is(lexer, name_text(name), wf_gcn_names[name].length);
}

// Steps over a word and the character after it, if both are there.
static inline bool skip_opening(wf_lexer *lexer, const char *word, size_t length, char next) {
  if (!wf_lex_is(lexer, word, length) || wf_lex_peek(lexer) != next) return false;
  wf_lex_next(lexer);
  wf_lex_next(lexer);
  return true;
}

#define SKIP_OPENING(lexer, literal, next) skip_opening(lexer, literal, sizeof(literal) - 1, next)

// Steps over `name:`.
static inline bool skip_label(wf_lexer *lexer, const gcn_operand *operand) {
  return skip_opening(lexer, name_text(operand->name), wf_gcn_names[operand->name].length, ':');
}

// A printer that writes nothing leaves the operand out.
#define X(name, positional)                                                             \
  char *wf_gcn_print_##name(char *at, const wf_unit *unit, const gcn_operand *operand); \
  gcn_parsed wf_gcn_parse_##name(gcn_parser *parser, const gcn_operand *operand);
GCN_SYNTAXES(X)
#undef X

// Some also check a value: they mark bits and break rules, and return false if it names nothing.
bool wf_gcn_check_number(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_bits(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_attribute(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_dpp_ctrl(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_swizzle(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_counters(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_delay(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_message(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_hint(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_address(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_descriptor(wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_check_export(wf_unit *unit, const gcn_operand *operand);

// ---- parse.c ----

// The mnemonic that a word or its alias names in this mode, or 0. `suffix` is GCN_SUFFIX_COUNT if the
// word has none.
gcn_name wf_gcn_mnemonic_named(const gcn_mode *mode, const wf_lexer *word, gcn_suffix *suffix);

// Decides one bit of neg, op_sel or the like. Returns false if the text has decided otherwise.
bool wf_gcn_decide(gcn_parser *parser, gcn_field field, unsigned bit, bool value);

// Reads the name of a value. Returns ABSENT for a word that is in the set on no GPU.
gcn_parsed wf_gcn_read_symbol(gcn_parser *parser, gcn_set set, int64_t *out);

// Reads a plain number for the whole of the operand's field.
gcn_parsed wf_gcn_read_raw(gcn_parser *parser, const gcn_operand *operand, bool may_be_negative);

// ---- registers.c ----

typedef struct {
  unsigned code;
  unsigned width; // 0 for one that reads the same at any width
  char half;      // 'l', 'h' or 0
} gcn_register;

bool wf_gcn_at_register(const wf_lexer *lexer);
bool wf_gcn_read_register(gcn_parser *parser, gcn_register *out);

char *wf_gcn_spell_register(char *at, const gcn_mode *mode, unsigned code, unsigned width);

// Like the function before it, with a fast path for common registers.
static inline char *wf_gcn_put_register(char *at, const gcn_mode *mode, unsigned code, unsigned width) {
  const gcn_direct *known = direct_at(mode, code, width);
  return known->length ? put_direct(at, known) : wf_gcn_spell_register(at, mode, code, width);
}

// ---- vgpr_msb.c ----

// What the bits of s_set_vgpr_msb add to the number of a VGPR in this operand.
unsigned wf_gcn_vgpr_base(const wf_unit *unit, const gcn_operand *operand, uint8_t msbs);

// ---- plain_operands.c ----

// Reads from `at` for as many operands as are direct and are written just as the printer writes them, each
// with its comma. Leaves the lexer after those, and returns the next operand.
const gcn_operand *wf_gcn_read_plain(gcn_parser *parser, const gcn_operand *operand, const char *at);

// ---- syntax_operands.c ----

// A VGPR or a tuple of them by number, which may be beyond v255.
static inline char *wf_gcn_put_vgprs(char *at, unsigned first, unsigned width) {
  if (width == 1) return wf_put_decimal(PUT(at, "v"), first);
  return PUT(wf_put_decimal(PUT(wf_put_decimal(PUT(at, "v["), first), ":"), first + width - 1), "]");
}

// A register or constant without its source modifiers.
char *wf_gcn_put_operand(char *at, const wf_unit *unit, const gcn_operand *operand);
bool wf_gcn_wrong_width(gcn_parser *parser, const char *at, unsigned wanted, const char *reason);

// ---- syntax_memory.c: what can be settled only when the later modifiers are known ----

bool wf_gcn_hint_fits_scope(const wf_unit *unit, const gcn_operand *operand, unsigned written);
bool wf_gcn_addresses_fit(const gcn_parser *parser, const gcn_operand *operand);
void wf_gcn_compress_export(wf_unit *unit);
unsigned wf_gcn_export_field(const wf_unit *unit, const gcn_operand *operand); // that holds the source
unsigned wf_gcn_descriptor_code(const wf_unit *unit, const gcn_operand *operand,
                                unsigned *width); // or that of its index

// ---- constants.c ----

typedef enum { SHORTEST, FORCE_LITERAL, FORCE_LITERAL64 } gcn_forcing;

typedef struct {
  uint64_t bits; // an integer, or a double
  bool is_float;
  bool modified; // it has neg or abs
  bool neg, abs; // to fold into the value
  gcn_forcing forcing;
} gcn_number;

// The operand code for a number, and the literal if that code needs one. Returns why there is none, if so.
wf_reason wf_gcn_convert(const wf_unit *unit, const gcn_operand *operand, gcn_number number, unsigned *code,
                         uint64_t *literal);

// The code of the inline constant that has these bits, or 0.
unsigned wf_gcn_inline_code(const wf_unit *unit, const gcn_operand *operand, uint64_t value);
bool wf_gcn_constant_bits(const wf_unit *unit, const gcn_operand *operand, unsigned code, uint64_t *out);
char *wf_gcn_put_inline(char *at, const gcn_operand *operand, unsigned code);

// ---- literals.c ----

void wf_gcn_check_literal(wf_unit *unit);
char *wf_gcn_put_literal(char *at, const wf_unit *unit, const gcn_operand *operand);

#endif
