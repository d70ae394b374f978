// What the parts of the GCN core share: reading the tables and a unit's fields, and the steps of a check.
#ifndef WF_GCN_UNIT_H
#define WF_GCN_UNIT_H

#include "isa/family.h"
#include "isa/gcn/model.h"
#include "isa/text/writer.h"

#define HAS(operand, flag) (((operand)->flags & GCN_BIT(FLAG_##flag)) != 0)
#define CLASS(name) GCN_BIT(CLASS_##name)
#define FEATURE(unit, name) ((mode_of(unit)->features & GCN_BIT(FEATURE_##name)) != 0)
#define TRAIT(unit, name) (shape_of(unit)->traits[TRAIT_##name])
#define FIELD(unit, name) field_of(unit, F_##name)
#define EACH_OPERAND(each, unit)                                                                        \
  for (const gcn_operand *each = operands_of(unit), *each##_end = each + shape_of(unit)->operand_count; \
       each < each##_end; each++)

static inline const gcn_mode *mode_of(const wf_unit *unit) { return unit->target.tables; }
static inline const gcn_variant *variant_of(const wf_unit *unit) { return unit->gcn.variant; }
static inline const gcn_shape *shape_of(const wf_unit *unit) { return unit->gcn.shape; }
static inline const gcn_operand *operands_of(const wf_unit *unit) {
  return &wf_gcn_operands[shape_of(unit)->operands];
}
static inline const gcn_direct *directs_of(const wf_unit *unit) {
  return &wf_gcn_directs[mode_of(unit)->directs];
}
static inline const char *name_text(gcn_name name) { return wf_gcn_characters + wf_gcn_names[name].offset; }

static inline char *put_name(char *at, gcn_name name) {
  memcpy(at, name_text(name), GCN_MAX_NAME); // a fixed size is much quicker to copy
  return at + wf_gcn_names[name].length;
}

static inline char *put_direct(char *at, const gcn_direct *known) {
  size_t length = known->length;
  return (char *)memcpy(at, known, sizeof *known) + length;
}

static inline uint32_t low_bits(unsigned count) { return (uint32_t)((UINT64_C(1) << count) - 1); }

static inline unsigned stored_at(const wf_unit *unit, unsigned field) {
  return field < GCN_FIXED_INDICES ? field : wf_gcn_storage_maps[shape_of(unit)->storage_map].of[field];
}

static inline uint32_t field_of(const wf_unit *unit, unsigned field) {
  return unit->gcn.field[stored_at(unit, field)];
}

// A field that the shape lacks stays 0.
static inline void set_field(wf_unit *unit, unsigned field, uint32_t value) {
  unsigned index = stored_at(unit, field);
  if (index != F_none) unit->gcn.field[index] = value;
}

static inline uint32_t value_of(const wf_unit *unit, const gcn_operand *operand) {
  return unit->gcn.field[operand->index] >> operand->low & low_bits(operand->bits);
}

static inline void set_value(wf_unit *unit, const gcn_operand *operand, uint32_t value) {
  uint32_t *field = &unit->gcn.field[operand->index], mask = low_bits(operand->bits) << operand->low;
  *field = (*field & ~mask) | (value << operand->low & mask);
}

static inline bool source_bit(const wf_unit *unit, gcn_field field, const gcn_operand *operand) {
  return field_of(unit, field) >> operand->source & 1;
}

// The precomputed entry for the value of a direct operand that has no scalar bit.
static inline const gcn_direct *plain_of(const gcn_direct *table, const wf_unit *unit,
                                         const gcn_operand *operand) {
  return &table[operand->direct +
                ((unit->gcn.field[operand->index] & operand->direct_mask) << operand->scale)];
}

// The precomputed entry for any operand. An operand that is not direct gets the empty entry.
static inline const gcn_direct *direct_of(const gcn_direct *table, const wf_unit *unit,
                                          const gcn_operand *operand) {
  bool is_scalar = HAS(operand, scalar_bit) && operand->direct && source_bit(unit, F_scalar, operand);
  return plain_of(table, unit, operand) - (is_scalar ? CODE_VGPR : 0);
}

// The precomputed entry for `width` registers from `code`.
static inline const gcn_direct *direct_at(const gcn_mode *mode, unsigned code, unsigned width) {
  bool is_direct = code < CODE_AGPR && width <= GCN_DIRECT_WIDTHS;
  return &wf_gcn_directs[mode->directs + (is_direct ? gcn_direct_index(code, width) : 0)];
}

// The operand code of a register operand, and whether it is the high half of a VGPR.
static inline unsigned code_and_half(const wf_unit *unit, const gcn_operand *operand, bool *high) {
  unsigned code = (value_of(unit, operand) << operand->scale) + operand->bias;
  *high = false;
  if (!(operand->flags & GCN_INDIRECT) || code < CODE_VGPR) return code;
  if (HAS(operand, scalar_bit) && source_bit(unit, F_scalar, operand)) return code - CODE_VGPR;
  if (HAS(operand, other_parity)) return code | (~FIELD(unit, vdst) & 1);
  if (HAS(operand, agpr) || (HAS(operand, acc_bit) && source_bit(unit, F_acc, operand)))
    return code + CODE_AGPR - CODE_VGPR;
  *high =
      HAS(operand, high_bit) ? code & 128 : HAS(operand, op_sel_half) && source_bit(unit, F_op_sel, operand);
  return HAS(operand, high_bit) ? code & ~128U : code;
}

static inline unsigned code_of(const wf_unit *unit, const gcn_operand *operand) {
  bool high = false;
  return code_and_half(unit, operand, &high);
}

static inline const gcn_scalar *scalar_of(const gcn_mode *mode, unsigned code, unsigned width) {
  return &wf_gcn_scalars[mode->scalars + (width > 1 ? CODE_VGPR : 0) + code];
}

// Whether a tuple starts among the SGPRs and ends in vcc.
static inline bool runs_into_vcc(const gcn_mode *mode, unsigned code, unsigned width) {
  return width > 2 && code + width > CODE_VCC && code + width <= CODE_VCC + 2 &&
         mode->features & GCN_BIT(FEATURE_vcc_in_tuples);
}

static inline bool is_literal_code(const wf_unit *unit, unsigned code) {
  return code == CODE_LITERAL || (code == CODE_LITERAL64 && FEATURE(unit, long_literals));
}

static inline bool reads_literal(const wf_unit *unit, const gcn_operand *operand) {
  return operand->syntax == SYNTAX_constant ||
         (operand->syntax == SYNTAX_reg && is_literal_code(unit, code_of(unit, operand)));
}

// Keeps the first rule that is broken, and the operand to blame. A disputed rule leaves the unit valid, but
// with no text that assembles.
static inline void break_rule(wf_unit *unit, gcn_rule rule, const gcn_operand *operand) {
  if (unit->gcn.rule) return;
  if (GCN_DISPUTED_RULES & GCN_BIT(rule)) {
    unit->gcn.dispute = (uint8_t)rule;
    unit->gcn.inexpressible[0] |= shape_of(unit)->fixed[0];
  } else {
    unit->gcn.rule = (uint8_t)rule;
  }
  unit->gcn.culprit = (uint8_t)(operand - operands_of(unit));
}

// ---- coding.c ----

// The bytes of a unit's state up to the end of this many stored fields.
#define GCN_STATE_SIZE(count) (offsetof(struct wf_gcn_state, field) + (count) * sizeof(uint32_t))

// Starts a unit of this variant with every field 0.
static inline void wf_gcn_begin(wf_unit *unit, const wf_target *target, const gcn_variant *variant) {
  unit->target = *target;
  memset(&unit->gcn, 0, GCN_STATE_SIZE(GCN_STORED_FIELDS));
  unit->gcn.variant = variant;
  unit->gcn.shape = &wf_gcn_shapes[variant->shape];
  unit->size = shape_of(unit)->size;
}

void wf_gcn_pack(const wf_unit *unit, uint64_t words[WF_GCN_WORDS]);
void wf_gcn_store(const uint64_t words[WF_GCN_WORDS], uint8_t *out);

// Sets the bits of `words` that hold these bits of a field, or of the literal.
void wf_gcn_mark_some(const wf_unit *unit, gcn_field field, uint32_t bits, uint64_t words[WF_GCN_WORDS]);
static inline void wf_gcn_mark(const wf_unit *unit, gcn_field field, uint32_t bits,
                               uint64_t words[WF_GCN_WORDS]) {
  if (bits) wf_gcn_mark_some(unit, field, bits, words);
}
void wf_gcn_mark_literal(const wf_unit *unit, uint64_t bits, uint64_t words[WF_GCN_WORDS]);

// ---- check.c ----

// The gcn_class bit of `width` registers from `code`, or 0 if there are none.
uint32_t wf_gcn_class(const gcn_mode *mode, unsigned code, unsigned width);
bool wf_gcn_check_register(wf_unit *unit, const gcn_operand *operand, unsigned code, unsigned width);

// ---- query.c ----

// The rule, disputed or not, for which the assembler refuses a unit that has been checked.
wf_reason wf_gcn_refusal(const wf_unit *unit);

// Returns false past the last field, the literal aside.
bool wf_gcn_find_field(const wf_unit *unit, size_t index, gcn_field *field, uint32_t *mask);

// ---- rules.c ----

void wf_gcn_check_rules(wf_unit *unit, uint32_t rules); // of gcn_rule

// ---- sizes.c ----

#define GCN_MAX_ADDRESSES 16

unsigned wf_gcn_sized_width(const wf_unit *unit, const gcn_operand *operand);

// In dwords; 0 where the operand is `off`.
static inline unsigned width_of(const wf_unit *unit, const gcn_operand *operand) {
  return operand->sizer == SIZER_fixed ? operand->width : wf_gcn_sized_width(unit, operand);
}

// The widths of the registers that an image's address is written as: a hexadecimal digit for each, the first
// lowest. There may be more than the encoding has fields for. The check of an address keeps them in the unit.
uint64_t wf_gcn_address_parts(const wf_unit *unit, const gcn_operand *operand);

static inline unsigned part_width(uint64_t parts, size_t index) { return parts >> 4 * index & 15; }
static inline size_t part_count(uint64_t parts) { return (size_t)(67 - __builtin_clzll(parts | 1)) / 4; }

unsigned wf_gcn_longest_address(const wf_unit *unit);

// ---- isa/targets.c ----

// Another mode of the same GPU, written for the same release of LLVM.
bool wf_gcn_find_mode(const wf_target *like, bool wave64, bool true16, wf_target *out);

// ---- symbols.c ----

// The name of a value on this target, or 0.
static inline gcn_name wf_gcn_name_of(const wf_unit *unit, gcn_set set, uint32_t value) {
  const gcn_symbol_set *symbol_set = &wf_gcn_sets[set];
  return value < symbol_set->value_count
             ? wf_gcn_value_names[mode_of(unit)->value_names + symbol_set->by_value + value]
             : 0;
}

// The symbol with this name on one of `isas`, or NULL.
const gcn_symbol *wf_gcn_find_symbol(uint32_t isas, gcn_set set, const char *name, size_t length);

#define EACH_SYMBOL(each, unit, set)                                     \
  for (const gcn_symbol *each = &wf_gcn_symbols[wf_gcn_sets[set].first], \
                        *each##_end = each + wf_gcn_sets[set].count;     \
       each < each##_end; each++)                                        \
    if (each->isas & mode_of(unit)->isa_bit)

#endif
