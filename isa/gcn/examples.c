// A valid instruction for each variant, and the vocabulary of a target.
#include "isa/gcn/unit.h"

size_t wf_gcn_example_count(const wf_target *target) {
  return ((const gcn_mode *)target->tables)->variant_count;
}

// Gives each register operand its own registers, so that swapped fields show. Scalar sources share
// one, to keep to the constant bus, and the second half of a dual moves to other banks.
static void choose_register(wf_unit *unit, const gcn_operand *operand, unsigned *next_vector,
                            unsigned *next_scalar, unsigned bank) {
  unsigned width = operand->sizer == SIZER_fixed && operand->syntax == SYNTAX_reg ? operand->width : 16,
           code = 0;
  unsigned step = (width + 3) / 4 * 4;
  if (operand->accepts & (CLASS(vgpr) | CLASS(agpr))) {
    code = CODE_VGPR + *next_vector + bank;
    *next_vector += step;
  } else if (operand->accepts & CLASS(sgpr)) {
    code = HAS(operand, bus) ? 4 : *next_scalar;
    *next_scalar += step;
  } else {
    while (code < CODE_VGPR && !(wf_gcn_class(mode_of(unit), code, width) & operand->accepts)) code++;
  }
  for (unsigned i = 1; i < operand->count; i++) set_field(unit, operand->field + i, 64 + 4 * i);
  set_value(unit, operand, (code - operand->bias) >> operand->scale);
}

static void choose_values(wf_unit *unit) {
  unsigned next_vector = 4, next_scalar = 8, bank = 0;
  EACH_OPERAND(operand, unit) {
    if (operand->syntax == SYNTAX_second) bank = 3;
    if (operand->field == F_none) continue;
    if (operand->width)
      choose_register(unit, operand, &next_vector, &next_scalar, bank);
    else if (operand->syntax == SYNTAX_dpp_ctrl)
      set_value(unit, operand, shape_of(unit)->rules & GCN_BIT(RULE_dpp64) ? 0x151 : 0x1b);
    else if (HAS(operand, wide) || (operand->field == F_offset && HAS(operand, positional)))
      set_value(unit, operand, HAS(operand, wide) ? 0x1234 : 0x10);
    else
      set_value(unit, operand, operand->initial);
  }
  unit->gcn.literal_size = 4;
  unit->gcn.literal = 0x1234;
}

static bool make_example(const wf_target *target, const gcn_variant *variant, wf_unit *out) {
  wf_unit draft;
  wf_gcn_begin(&draft, target, variant);
  choose_values(&draft);
  // Only images need more than one attempt: a dmask, a dim and an a16 that suit the opcode and the form.
  for (uint32_t attempt = 0; attempt < 32; attempt++) {
    set_field(&draft, F_dmask, attempt % 2 ? 3 : 1);
    set_field(&draft, F_dim, attempt / 2 % 8);
    set_field(&draft, F_a16, attempt / 16);
    uint64_t words[WF_GCN_WORDS];
    wf_gcn_pack(&draft, words);
    for (size_t i = 0; i < 2; i++)
      words[i] = (words[i] & ~shape_of(&draft)->fixed[i]) | (variant->bits[i] & shape_of(&draft)->fixed[i]);
    uint8_t bytes[WF_GCN_BYTES];
    wf_gcn_store(words, bytes);
    if (wf_gcn_decode(target, bytes, sizeof bytes, out) != WF_VALID || out->gcn.variant != variant) continue;
    (void)wf_gcn_encode_canonical(out, bytes);
    return wf_gcn_decode(target, bytes, sizeof bytes, out) == WF_VALID;
  }
  return false;
}

static const gcn_variant *variant_at(const wf_target *target, size_t index) {
  return &wf_gcn_variants[wf_gcn_chains[((const gcn_mode *)target->tables)->all + index]];
}

bool wf_gcn_example(const wf_target *target, size_t index, wf_unit *out) {
  return make_example(target, variant_at(target, index), out);
}

const char *wf_gcn_example_mnemonic(const wf_target *target, size_t index) {
  return name_text(variant_at(target, index)->mnemonic);
}

bool wf_gcn_example_like(const wf_unit *unit, wf_unit *out) {
  return make_example(&unit->target, variant_of(unit), out);
}

void wf_gcn_each_word(const wf_target *target, void (*visit)(void *context, const char *word),
                      void *context) {
  const gcn_mode *mode = target->tables;
  uint8_t wanted[GCN_HASH_SLOTS] = {0};
  for (gcn_name name = 1; name < wf_gcn_mnemonic_count; name++)
    wanted[name] = wf_gcn_cells[mode->meanings + name] != 0;
  wf_unit unit;
  unit.target = *target;
  for (const uint32_t *chain = &wf_gcn_chains[mode->all]; *chain; chain++) {
    unit.gcn.shape = &wf_gcn_shapes[wf_gcn_variants[*chain].shape];
    EACH_OPERAND(operand, &unit)
    wanted[operand->name] |= !HAS(operand, positional) && operand->field != F_none;
  }
  for (gcn_set set = 0; set < GCN_SET_COUNT; set++) EACH_SYMBOL(symbol, &unit, set) wanted[symbol->name] = 1;
  for (gcn_name name = 1; name < GCN_HASH_SLOTS; name++)
    if (wanted[name]) visit(context, name_text(name));
}
