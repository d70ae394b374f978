// The kinds of value that a field can hold: for coverage, and for carrying an operand to another field.
#include "isa/gcn/syntax.h"

// The classes of the tables, and then the distinctions that only coverage makes.
enum {
  CLASS_inline_float = GCN_CLASS_COUNT,
  CLASS_named_sgpr,
  CLASS_high_half,
  CLASS_broken_tuple,
  CLASS_nothing
};

#define X(name) #name,
static const char *const class_names[] = {GCN_CLASSES(X) "inline_float", "named_sgpr", "high_half",
                                          "broken_tuple", "nothing"};
#undef X

uint32_t wf_gcn_pair_number(const wf_unit *unit) { return (uint32_t)(variant_of(unit) - wf_gcn_variants); }
uint32_t wf_gcn_shape_number(const wf_unit *unit) { return variant_of(unit)->shape; }

static uint8_t operand_class(const wf_unit *unit, const gcn_operand *operand) {
  if (direct_of(directs_of(unit), unit, operand)->marks & CLASS(vgpr)) return CLASS_vgpr;
  bool high = false;
  unsigned code = code_and_half(unit, operand, &high), width = width_of(unit, operand);
  uint32_t class = wf_gcn_class(mode_of(unit), code, width ? width : 1);
  if (!class) return wf_gcn_class(mode_of(unit), code, 1) ? CLASS_broken_tuple : CLASS_nothing;
  if (high) return CLASS_high_half;
  if (class == CLASS(inline) && code >= CODE_HALF) return CLASS_inline_float;
  if (class == CLASS(sgpr) && code > mode_of(unit)->last_sgpr) return CLASS_named_sgpr;
  return (uint8_t)__builtin_ctz(class);
}

size_t wf_gcn_points(const wf_unit *unit, wf_point *out) {
  uint32_t pair = wf_gcn_pair_number(unit);
  out[0] = (wf_point){pair, 0, unit->gcn.rule};
  if (unit->gcn.rule) return 1;
  uint8_t registers[GCN_STORED_FIELDS] = {0}; // 1 + the class
  EACH_OPERAND(operand, unit)
  if (operand->syntax == SYNTAX_reg) registers[operand->index] = (uint8_t)(1 + operand_class(unit, operand));
  const uint8_t *indices = wf_gcn_storage_maps[shape_of(unit)->storage_map].of;
  const gcn_piece *piece = &wf_gcn_pieces[shape_of(unit)->pieces], *end = piece + shape_of(unit)->piece_count;
  uint8_t count = 1;
  for (; piece < end && count < WF_PLACES; count++) {
    uint32_t mask = 0;
    uint8_t field = piece->field, index = indices[field];
    for (; piece < end && piece->field == field; piece++) mask |= piece->mask << piece->shift;
    out[count] = (wf_point){pair, count,
                            registers[index] ? (uint8_t)(registers[index] - 1)
                                             : wf_value_class(unit->gcn.field[index], mask)};
  }
  return count;
}

static const gcn_operand *register_in(const wf_unit *unit, size_t index, uint32_t *mask) {
  gcn_field field = F_none;
  if (!wf_gcn_find_field(unit, index, &field, mask)) return NULL;
  EACH_OPERAND(operand, unit) if (operand->field == field && operand->syntax == SYNTAX_reg) return operand;
  return NULL;
}

// The half of a register stays as the field has it.
static unsigned named_code(const wf_unit *unit, const gcn_operand *operand) {
  bool high = false;
  unsigned code = code_and_half(unit, operand, &high);
  return high && HAS(operand, high_bit) ? code | 128 : code;
}

bool wf_gcn_operand_get(const wf_unit *unit, size_t index, wf_operand *out) {
  uint32_t mask = 0;
  const gcn_operand *operand = register_in(unit, index, &mask);
  if (operand)
    *out = (wf_operand){(value_of(unit, operand) << operand->scale) + operand->bias,
                        class_names[operand_class(unit, operand)], named_code(unit, operand),
                        width_of(unit, operand)};
  return operand;
}

bool wf_gcn_operand_value(const wf_unit *unit, size_t index, uint32_t code, uint64_t *out) {
  uint32_t mask = 0;
  const gcn_operand *operand = register_in(unit, index, &mask);
  if (!operand || code < operand->bias || (code - operand->bias) & low_bits(operand->scale)) return false;
  *out = (uint64_t)((code - operand->bias) >> operand->scale) << operand->low;
  return !(*out & ~(uint64_t)mask);
}

static void write_bit(const wf_unit *unit, gcn_field field, unsigned bit, bool value, uint8_t *bytes) {
  uint64_t words[WF_GCN_WORDS] = {0};
  uint8_t mask[WF_GCN_BYTES];
  wf_gcn_mark(unit, field, GCN_BIT(bit), words);
  wf_gcn_store(words, mask);
  for (size_t i = 0; i < shape_of(unit)->size; i++)
    bytes[i] = (uint8_t)(value ? bytes[i] | mask[i] : bytes[i] & ~mask[i]);
}

bool wf_gcn_operand_write(const wf_unit *unit, size_t index, uint32_t named, uint8_t *bytes) {
  uint32_t mask = 0;
  uint64_t value = 0;
  const gcn_operand *operand = register_in(unit, index, &mask);
  if (!operand) return false;
  bool is_agpr = named >= CODE_AGPR, is_scalar = named < CODE_VGPR && HAS(operand, scalar_bit);
  if (is_agpr ? !HAS(operand, agpr) && !HAS(operand, acc_bit) : named >= CODE_VGPR && HAS(operand, agpr))
    return false;
  uint32_t code = is_agpr ? named - (CODE_AGPR - CODE_VGPR) : is_scalar ? named + CODE_VGPR : named;
  if (!wf_gcn_operand_value(unit, index, HAS(operand, other_parity) ? code & ~1U : code, &value))
    return false;
  wf_gcn_field_write(unit, index, value, bytes);
  if (HAS(operand, scalar_bit)) write_bit(unit, F_scalar, operand->source, is_scalar, bytes);
  if (HAS(operand, acc_bit) && named >= CODE_VGPR) write_bit(unit, F_acc, operand->source, is_agpr, bytes);
  return true;
}

uint64_t wf_gcn_file_bits(const wf_unit *unit, size_t index) {
  gcn_field field = F_none;
  uint32_t mask = 0, bits = 0;
  if (!wf_gcn_find_field(unit, index, &field, &mask) || (field != F_scalar && field != F_acc)) return 0;
  EACH_OPERAND(operand, unit)
  if (operand->syntax == SYNTAX_reg && (field == F_scalar ? HAS(operand, scalar_bit) : HAS(operand, acc_bit)))
    bits |= GCN_BIT(operand->source);
  return bits & mask;
}

bool wf_gcn_operand_bits(const wf_unit *unit, size_t index, uint64_t *out) {
  const gcn_operand *operand = register_in(unit, index, &(uint32_t){0});
  return operand && wf_gcn_constant_bits(unit, operand, named_code(unit, operand), out);
}

bool wf_gcn_operand_inlined(const wf_unit *unit, size_t index, uint32_t *out) {
  uint32_t mask = 0;
  const gcn_operand *operand = register_in(unit, index, &mask);
  unsigned code = 0;
  uint64_t literal = 0;
  if (!operand || !reads_literal(unit, operand)) return false;
  gcn_number number = {.is_float = operand->constants == CONSTANTS_f64};
  (void)wf_gcn_constant_bits(unit, operand, CODE_LITERAL, &number.bits);
  if (wf_gcn_convert(unit, operand, number, &code, &literal).code) return false;
  *out = code;
  return !is_literal_code(unit, code);
}

bool wf_gcn_operand_read(const wf_target *target, const char *text, size_t length, wf_operand *out) {
  wf_unit unit = {.target = *target};
  gcn_parser parser = {.unit = &unit};
  gcn_register found;
  wf_lex_start(&parser.lexer, text, length, NULL);
  if (wf_gcn_read_register(&parser, &found) && parser.lexer.kind == TOKEN_END) {
    *out = (wf_operand){.named = found.code | (found.half == 'h' ? 128 : 0), .width = found.width};
    return true;
  }
  for (uint32_t code = CODE_ZERO; code <= CODE_INVERSE_2PI; code++) {
    char name[WF_MAX_OPERAND_NAME];
    if (length && (size_t)(wf_gcn_put_operand_name(name, code) - name) == length &&
        !memcmp(name, text, length))
      return *out = (wf_operand){.named = code}, true;
  }
  return false;
}

char *wf_gcn_put_operand_name(char *at, uint32_t code) {
  enum { SGPRS_OF_EVERY_GPU = 102 };
  if (code >= WF_OPERAND_CODES) return at;
  if (code >= CODE_VGPR) return wf_put_decimal(code >= CODE_AGPR ? PUT(at, "a") : PUT(at, "v"), code % 256);
  if (code < SGPRS_OF_EVERY_GPU) return wf_put_decimal(PUT(at, "s"), code);
  if ((code >= CODE_ZERO && code <= CODE_MINUS_16) || (code >= CODE_HALF && code <= CODE_INVERSE_2PI))
    return wf_gcn_put_inline(at, &(gcn_operand){.constants = CONSTANTS_b32}, code);
  if (code / 2 == CODE_VCC / 2) return wf_put_text(at, code % 2 ? "vcc_hi" : "vcc_lo");
  if (code / 2 == CODE_EXEC / 2) return wf_put_text(at, code % 2 ? "exec_hi" : "exec_lo");
  return code == CODE_LITERAL ? PUT(at, "literal") : at;
}
