#include "isa/gcn/syntax.h"

typedef char *printer(char *at, const wf_unit *unit, const gcn_operand *operand);

#define X(name, positional) wf_gcn_print_##name,
static printer *const printers[] = {GCN_SYNTAXES(X)};
#undef X
#define X(name) {#name, sizeof #name - 1},
static const struct {
  char text[16];
  size_t length;
} suffixes[] = {GCN_SUFFIXES(X)};
#undef X

// A modifier of these syntaxes is left out while it is 0, if that is its default.
static inline bool is_unset(const wf_unit *unit, const gcn_operand *operand) {
  const uint32_t syntaxes = GCN_BIT(SYNTAX_flag) | GCN_BIT(SYNTAX_omod) | GCN_BIT(SYNTAX_bits) |
                            GCN_BIT(SYNTAX_number),
                 shown = GCN_BIT(FLAG_positional) | GCN_BIT(FLAG_always) | GCN_BIT(FLAG_required);
  return GCN_BIT(operand->syntax) & syntaxes &&
         !((operand->flags & shown) | operand->initial | unit->gcn.field[operand->field]);
}

// A VGPR or an SGPR with no modifier. Returns NULL for any other operand.
static inline char *put_bare_register(char *at, const wf_unit *unit, const gcn_operand *operand,
                                      uint32_t modified) {
  if (!is_direct(operand, GCN_BIT(FLAG_hidden)) || modified >> operand->source & 1) return NULL;
  unsigned code = direct_code(unit, operand);
  if ((code > mode_of(unit)->last_sgpr) & (code / 256 != CODE_VGPR / 256)) return NULL;
  *at = code >= CODE_VGPR ? 'v' : 's';
  return put_range(at + 1, code % 256, operand->width);
}

size_t wf_gcn_print(const wf_unit *unit, char *out) {
  const gcn_shape *shape = shape_of(unit);
  char *at = put_name(out, variant_of(unit)->mnemonic);
  bool needs_long_form = FIELD(unit, op_sel) || FIELD(unit, src0) >= CODE_VGPR + 128;
  if (shape->prints_suffix && !(shape->traits[TRAIT_quiet_suffix] && needs_long_form)) {
    memcpy(at, suffixes[shape->suffix].text, sizeof suffixes->text);
    at += suffixes[shape->suffix].length;
  }
  bool first = true;
  uint32_t modified = FIELD(unit, neg) | FIELD(unit, abs) | FIELD(unit, sext);
  EACH_OPERAND(operand, unit) {
    if (is_unset(unit, operand)) continue;
    *at = ',';
    char *start = PUT(at + (!first & HAS(operand, positional) & !HAS(operand, no_comma)), " ");
    char *end = put_bare_register(start, unit, operand, modified);
    if (!end) end = printers[operand->syntax](start, unit, operand);
    if (end == start) continue;
    at = end;
    first = operand->syntax == SYNTAX_second;
  }
  *at = 0;
  return (size_t)(at - out);
}
