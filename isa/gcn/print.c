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

size_t wf_gcn_print(const wf_unit *unit, char *out) {
  const gcn_shape *shape = shape_of(unit);
  char *at = put_name(out, variant_of(unit)->mnemonic);
  bool needs_long_form = FIELD(unit, op_sel) || FIELD(unit, src0) >= CODE_VGPR + 128;
  if (shape->prints_suffix && !(shape->traits[TRAIT_quiet_suffix] && needs_long_form)) {
    memcpy(at, suffixes[shape->suffix].text, sizeof suffixes->text);
    at += suffixes[shape->suffix].length;
  }
  const gcn_direct *directs = directs_of(unit);
  uint32_t modified = FIELD(unit, neg) | FIELD(unit, abs) | FIELD(unit, sext), silent = shape->silent;
  bool first = true;
  EACH_OPERAND(operand, unit) {
    bool is_unset = silent & 1 && !unit->gcn.field[operand->field];
    silent >>= 1;
    if (is_unset) continue;
    const gcn_direct *known = direct_of(directs, unit, operand);
    bool has_comma = !first && HAS(operand, positional) && !HAS(operand, no_comma);
    *at = ',';
    char *start = PUT(at + has_comma, " "), *end = start + known->length;
    if (known->length && !HAS(operand, hidden) && !(modified >> operand->source & 1))
      memcpy(start, known, sizeof *known); // a fixed size is much quicker to copy
    else if ((end = printers[operand->syntax](start, unit, operand)) == start)
      continue;
    at = end;
    first = operand->syntax == SYNTAX_second;
  }
  *at = 0;
  return (size_t)(at - out);
}
