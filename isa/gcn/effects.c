// What an instruction reads and writes: the roles of effects.tbl, applied to its operands and fields.
#include "isa/gcn/syntax.h"
#include "isa/gcn/vgpr_msb.h"

enum { SDWA_DWORD = 6, SDWA_PRESERVE = 2, ALL_LANES = 15, SHORT_RESOURCE = 4 };

typedef struct {
  unsigned code, width;
} run;

// Whether a register is read, or written.
typedef enum {
  NEVER,
  ARGUABLY, // the core does not say so, but a tool may
  TRULY,    // the core says so, but a tool need not
  PLAINLY,  // every tool must
} certainty;

typedef struct {
  certainty read, written;
} use;

typedef struct {
  const wf_unit *unit;
  const gcn_effects *own; // in a dual, of the half that is being read
  wf_effects *out;
  const wf_vgpr_msbs *msbs; // NULL if they are not known, and only the first 256 VGPRs can be named
  unsigned vgpr_base;       // of the operand that is being read
} reading;

static void add_to_access(wf_access *to, certainty how, run some) {
  for (unsigned code = some.code; how && code < some.code + some.width; code++) {
    wf_add_register(&to->allowed, code);
    if (how >= TRULY) wf_add_register(&to->all, code);
    if (how == PLAINLY) wf_add_register(&to->required, code);
  }
}

static void add(reading *to, use how, run some) {
  unsigned end_of_file = some.code / CODE_VGPR * CODE_VGPR + CODE_VGPR;
  if (to->msbs && some.code >= CODE_VGPR) some.code += to->vgpr_base, end_of_file = WF_REGISTER_CODES;
  if (some.code + some.width > end_of_file)
    some.width = some.code < end_of_file ? end_of_file - some.code : 0;
  add_to_access(&to->out->reads, how.read, some), add_to_access(&to->out->writes, how.written, some);
}

static use at_most(certainty most, use how) {
  return (use){how.read < most ? how.read : most, how.written < most ? how.written : most};
}

static use use_of(const reading *reading, gcn_place place, gcn_role usual) {
  certainty returned = FIELD(reading->unit, glc) || FIELD(reading->unit, th) & 1 ? PLAINLY : NEVER;
  const use uses[] = {[ROLE_reads] = {.read = PLAINLY},         [ROLE_writes] = {NEVER, PLAINLY},
                      [ROLE_updates] = {PLAINLY, PLAINLY},      [ROLE_keeps] = {TRULY, PLAINLY},
                      [ROLE_heeds] = {.read = TRULY},           [ROLE_returns] = {PLAINLY, returned},
                      [ROLE_returns_half] = {PLAINLY, returned}};
  if (place == GCN_PLACE_COUNT) return uses[usual];
  use how = uses[reading->own->roles[place] ? reading->own->roles[place] : usual];
  if (reading->own->may_read >> place & 1) how.read = how.read ? TRULY : ARGUABLY;
  if (reading->own->may_write >> place & 1) how.written = how.written ? TRULY : ARGUABLY;
  return how;
}

// Tools also call a mask of 32 lanes `vcc` or `exec`.
static void add_mask(reading *to, use how, unsigned code) {
  add(to, how, (run){code, 1});
  add(to, to->unit->target.wave64 ? how : at_most(ARGUABLY, how), (run){code + 1, 1});
}

static void add_m0(reading *to, use how) {
  add(to, how,
      (run){scalar_of(mode_of(to->unit), CODE_M0, 1)->classes & CLASS(m0) ? CODE_M0 : CODE_M0 + 1, 1});
}

// ---- Operands ----

// Whether a vector result leaves some of the old bits in its register.
static certainty keeping_of(const wf_unit *unit, const gcn_operand *operand) {
  bool is_dpp16 = stored_at(unit, F_dpp_ctrl) != F_none, is_dpp8 = stored_at(unit, F_dpp8) != F_none;
  bool is_half =
      operand->width == 1 && operand->constants >= CONSTANTS_i16 && operand->constants <= CONSTANTS_bf16;
  if (stored_at(unit, F_dst_sel) != F_none)
    return FIELD(unit, dst_unused) != SDWA_PRESERVE ? (is_half ? ARGUABLY : NEVER)
           : FIELD(unit, dst_sel) == SDWA_DWORD     ? ARGUABLY
                                                    : TRULY;
  if (is_dpp16 && (!FIELD(unit, bound_ctrl) || (FIELD(unit, row_mask) & FIELD(unit, bank_mask)) != ALL_LANES))
    return TRULY;
  if (is_half && (FIELD(unit, op_sel) >> 3 || FEATURE(unit, kept_halves))) return TRULY;
  return is_dpp16 || is_dpp8 || is_half ? ARGUABLY : NEVER;
}

// With tfe or lwe, a status follows the data. A load that fails writes nothing else.
static void add_data(reading *to, use how, run some) {
  const wf_unit *unit = to->unit;
  bool has_status = FIELD(unit, tfe) || FIELD(unit, lwe);
  if (has_status || FIELD(unit, d16)) add(to, (use){.read = ARGUABLY}, some);
  some.width -= FIELD(unit, tfe);
  if (FIELD(unit, tfe))
    add(to, (use){.written = how.read == PLAINLY ? TRULY : PLAINLY}, (run){some.code + some.width, 1});
  if (FIELD(unit, lwe) && !FIELD(unit, tfe))
    add(to, (use){ARGUABLY, ARGUABLY}, (run){some.code + some.width, 1});
  if (to->own->roles[PLACE_data] == ROLE_returns_half) {
    add(to, (use){how.read, at_most(ARGUABLY, how).written}, some);
    some.width /= 2;
  }
  add(to, how, some);
}

// Before gfx10, only the descriptor of an image tells how long its address is.
static void add_open_address(reading *to, const gcn_operand *operand, run shortest) {
  add(to, (use){.read = PLAINLY}, (run){shortest.code, 1});
  add(to, (use){.read = TRULY}, shortest);
  add(to, (use){.read = ARGUABLY}, (run){shortest.code, 31U - (unsigned)__builtin_clz(operand->initial)});
}

static void add_special_source(reading *to, use how, unsigned code, uint32_t class) {
  if (how.written) how = (use){.written = ARGUABLY}; // it cannot be written
  if (code == CODE_VCCZ || code == CODE_EXECZ)
    add_mask(to, how, code == CODE_VCCZ ? CODE_VCC : CODE_EXEC);
  else if (code == WF_SCC)
    add(to, how, (run){code, 1});
  else if (class & CLASS(lds))
    add_m0(to, (use){.read = TRULY});
}

static void add_register(reading *to, const gcn_operand *operand) {
  const wf_unit *unit = to->unit;
  const run some = {code_of(unit, operand), width_of(unit, operand)};
  gcn_place place = gcn_place_of(operand);
  use how = use_of(to, place, ROLE_reads);
  uint32_t class = some.width ? wf_gcn_class(mode_of(unit), some.code, 1) : CLASS(null);
  if (place == PLACE_dst && how.written && some.code >= CODE_VGPR && how.read < keeping_of(unit, operand))
    how.read = keeping_of(unit, operand);
  if (class & CLASS(null)) return;
  if (some.code >= CODE_ZERO && some.code < CODE_VGPR) {
    add_special_source(to, how, some.code, class);
  } else if (operand->field == F_none && some.code == CODE_VCC) {
    add_mask(to, how, some.code);
  } else if (place == PLACE_data) {
    add_data(to, how, some);
  } else if (operand->sizer == SIZER_any_address) {
    add_open_address(to, operand, some);
  } else if (operand->field == F_srsrc && FIELD(unit, r128)) {
    add(to, at_most(ARGUABLY, how), some), add(to, how, (run){some.code, SHORT_RESOURCE});
  } else {
    add(to, how, some);
  }
}

static void add_address(reading *to, const gcn_operand *operand) {
  enum { RAY_ORIGIN = 2, RAY_DIRECTION };
  uint64_t parts = to->unit->gcn.address_parts;
  for (unsigned i = 0; i < operand->count && i < part_count(parts); i++)
    add(to, use_of(to, i == RAY_ORIGIN || i == RAY_DIRECTION ? PLACE_ray : GCN_PLACE_COUNT, ROLE_reads),
        (run){CODE_VGPR + field_of(to->unit, operand->field + i), part_width(parts, i)});
}

static void add_operand(reading *to, const gcn_operand *operand) {
  const wf_unit *unit = to->unit;
  run some = {0};
  if (operand->syntax == SYNTAX_reg) add_register(to, operand);
  if (operand->syntax == SYNTAX_address) add_address(to, operand);
  if (operand->syntax == SYNTAX_descriptor) some.code = wf_gcn_descriptor_code(unit, operand, &some.width);
  if (operand->syntax == SYNTAX_export && source_bit(unit, F_en, operand))
    some = (run){CODE_VGPR + field_of(unit, wf_gcn_export_field(unit, operand)), 1};
  add(to, (use){.read = PLAINLY}, some);
}

// ---- The whole instruction ----

static void add_implicit(reading *to) {
  const wf_unit *unit = to->unit;
  const gcn_symbol *scratch =
      wf_gcn_find_symbol(mode_of(unit)->isa_bit, SET_pair, "flat_scratch", strlen("flat_scratch"));
  add(to, use_of(to, PLACE_scc, ROLE_none), (run){WF_SCC, 1});
  add_mask(to, use_of(to, PLACE_vcc, ROLE_none), CODE_VCC);
  add_mask(to, use_of(to, PLACE_exec, ROLE_none), CODE_EXEC);
  add(to, use_of(to, PLACE_exec_lo, ROLE_none), (run){CODE_EXEC, 1});
  add(to, at_most(ARGUABLY, use_of(to, PLACE_exec_lo, ROLE_none)), (run){CODE_EXEC + 1, 1});
  add(to, use_of(to, PLACE_exec_hi, ROLE_none), (run){CODE_EXEC + 1, 1});
  add_m0(to, use_of(to, PLACE_m0, ROLE_none));
  if (FIELD(unit, lds) || FIELD(unit, gds) || FIELD(unit, row_en)) add_m0(to, (use){.read = PLAINLY});
  if (scratch) add(to, use_of(to, PLACE_flat_scratch, ROLE_none), (run){scratch->value, 2});
}

static const gcn_effects *effects_of(const wf_unit *unit, gcn_name mnemonic) {
  return &wf_gcn_effects[wf_gcn_cells[mode_of(unit)->effects + mnemonic]];
}

wf_flow wf_gcn_flow(const wf_unit *unit) { return effects_of(unit, variant_of(unit)->mnemonic)->flow; }

static void read_effects(const wf_unit *unit, const wf_vgpr_msbs *msbs, wf_effects *out) {
  reading state = {unit, effects_of(unit, variant_of(unit)->mnemonic), out, msbs, 0};
  *out = (wf_effects){.flow = state.own->flow, .allowed_flows = state.own->flows};
  out->has_target = wf_gcn_branch_distance(unit, &out->to);
  add_implicit(&state);
  EACH_OPERAND(operand, unit) {
    if (operand->syntax == SYNTAX_second)
      state.own = effects_of(unit, variant_of(unit)->second), add_implicit(&state);
    if (msbs) state.vgpr_base = wf_gcn_vgpr_base(unit, operand, *msbs);
    add_operand(&state, operand);
  }
}

void wf_gcn_effects_of(const wf_unit *unit, wf_effects *out) { read_effects(unit, NULL, out); }

void wf_effects_with_msbs(const wf_unit *unit, wf_vgpr_msbs msbs, wf_effects *out) {
  read_effects(unit, &msbs, out);
}
