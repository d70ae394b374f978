#include "oracles/judge/field_names.h"

#include "oracles/base/map.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/claims.h"

const wf_field_synonym wf_field_synonyms[] = {
    {"addr", "vaddr", .width = 0},
    {"bc", "bound_ctrl", .width = 0},
    {"clmp", "clamp", .width = 0},
    {"data", "vdata", .width = 0},
    {"dpp", "dpp_ctrl", .width = 0},
    {"ioffset", "offset", .width = 0},
    {"literal", "imm32", .width = 0},
    {"neg", "neg_lo", .width = 0},
    {"nt", "slc", .width = 0},
    {"offset", "imm32", .width = 0},
    {"opsel", "op_sel", .width = 0},
    {"row", "row_en", .width = 0},
    {"rsrc", "srsrc", .width = 0},
    {"samp", "ssamp", .width = 0},
    {"sc0", "glc", .width = 0},
    {"sc1", "scc", .width = 0},
    {"srcx0", "src0", .width = 0},
    {"tgt", "target", .width = 0},
    {"unrm", "unorm", .width = 0},
    {"vdstx", "vdst", .width = 0},
    {"vsrc", "vdata", .width = 0},
    {"vsrc0", "src0", .width = 0},
    {"vsrcx1", "vsrc1", .width = 0},
    {"waitexp", "wait_exp", .width = 0},
    {"offset0", "offset", .shift = 0, .width = 8},
    {"offset1", "offset", .shift = 8, .width = 8},
    {"opsel_hi", "op_sel_hi", .shift = 0, .width = 2},
    {"opsel_hi2", "op_sel_hi", .shift = 2, .width = 1},
    {"dfmt", "format", .shift = 0, .width = 4},
    {"nfmt", "format", .shift = 4, .width = 3},
    {"s0", "scalar", .shift = 0, .width = 1},
    {"s1", "scalar", .shift = 1, .width = 1},
    {"src0_neg", "neg", .shift = 0, .width = 1},
    {"src0_abs", "abs", .shift = 0, .width = 1},
    {"src0_sext", "sext", .shift = 0, .width = 1},
    {"src1_neg", "neg", .shift = 1, .width = 1},
    {"src1_abs", "abs", .shift = 1, .width = 1},
    {"src1_sext", "sext", .shift = 1, .width = 1},
    {"lane_sel_0", "dpp8", .shift = 0, .width = 3},
    {"lane_sel_1", "dpp8", .shift = 3, .width = 3},
    {"lane_sel_2", "dpp8", .shift = 6, .width = 3},
    {"lane_sel_3", "dpp8", .shift = 9, .width = 3},
    {"lane_sel_4", "dpp8", .shift = 12, .width = 3},
    {"lane_sel_5", "dpp8", .shift = 15, .width = 3},
    {"lane_sel_6", "dpp8", .shift = 18, .width = 3},
    {"lane_sel_7", "dpp8", .shift = 21, .width = 3},
    {"acc_cd", "acc", .shift = 2, .width = 1},
    {"attr_chan", "attr", .shift = 6, .width = 2},
    {"attrchan", "attr", .shift = 6, .width = 2},
    {"fi", "escape", .width = 8, .bias = 0xe9},
    {"acc", "acc", 0, 2, .beside = "acc_cd"},
    {"attr", "attr", 0, 6, .beside = "attr_chan"},
    {"attr", "attr", 0, 6, .beside = "attrchan"},
    // A scalar load of gfx7 has 255 as its offset where a literal follows.
    {"offset", "", .beside = "literal"},
    // With DPP and SDWA, AMD calls the first source vsrc0, and its src0 is the mark of that form.
    {"src0", "escape", .beside = "vsrc0"}};
const size_t wf_field_synonym_count = WF_COUNT(wf_field_synonyms);

static wf_named_field own_field(const wf_unit *unit, wf_span name) {
  wf_named_field found = {0};
  for (size_t count = wf_field_count(unit); found.index < count; found.index++) {
    wf_field_peek(unit, found.index, &found.field);
    if (wf_equal_folded(name, wf_span_of(found.field.name))) return found;
  }
  return (wf_named_field){.index = SIZE_MAX};
}

wf_named_field wf_field_named(const wf_unit *unit, wf_span name) {
  wf_named_field found = own_field(unit, name);
  for (size_t i = 0; found.index == SIZE_MAX && i < wf_field_synonym_count; i++) {
    if (wf_field_synonyms[i].beside || !wf_equal_folded(name, wf_span_of(wf_field_synonyms[i].name)))
      continue;
    found = own_field(unit, wf_span_of(wf_field_synonyms[i].field));
    found.synonym = &wf_field_synonyms[i];
  }
  return found;
}

wf_named_field wf_field_in_reply(const wf_unit *unit, wf_span name, wf_span reply) {
  wf_named_field found = wf_field_named(unit, name);
  for (const wf_field_synonym *each = wf_field_synonyms; each < wf_field_synonyms + wf_field_synonym_count;
       each++) {
    if (!each->beside || !wf_equal_folded(name, wf_span_of(each->name)) ||
        !wf_value_in(reply, each->beside).size)
      continue;
    wf_named_field other = wf_field_named(unit, wf_span_of(each->beside));
    if (other.index == SIZE_MAX || !other.synonym) continue; // in this instruction it is a field of its own
    found = own_field(unit, wf_span_of(each->field));
    found.synonym = each;
  }
  return found;
}

const wf_names *wf_field_names(const wf_gpu *gpu) {
  static wf_map numbers; // of the sets, from 1
  static wf_names **sets;
  static size_t count;
  uint64_t *number = wf_map_at(&numbers, wf_hash_text(gpu->isa, 0));
  if (sets && *number) return sets[*number - 1];
  wf_names *set = wf_allocate(1, sizeof *set);
  wf_target modes[WF_MAX_MODES];
  wf_unit unit;
  wf_field field;
  (void)wf_gpu_modes(gpu, modes);
  (void)wf_names_add(set, WF_LITERAL);
  for (size_t i = 0; i < wf_example_count(modes); i++)
    for (size_t k = wf_example(modes, i, &unit) ? wf_field_count(&unit) : 0; k--;)
      wf_field_peek(&unit, k, &field), (void)wf_names_add(set, field.name);
  for (size_t i = 0; i < wf_field_synonym_count; i++)
    if (!wf_field_synonyms[i].beside && wf_names_has(set, wf_field_synonyms[i].field))
      (void)wf_names_add(set, wf_field_synonyms[i].name);
  sets = wf_grow(sets, count, sizeof(wf_names *));
  sets[count] = set;
  *number = ++count;
  return set;
}
