// Holds the core's operands against AMD's machine-readable ISA, and prints each difference.
//
//   amd_audit OPCODES.tsv oracles/judge/amd-operands.tsv
//
// The first file has the columns source, cpu, format, opcode, mnemonic and operands, where an operand is
// FIELD:TYPE:BITS:KIND. The second settles each difference, and the exit is 1 if one is not there.
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa/isa.h"
#include "oracles/base/files.h"
#include "oracles/base/names.h"

enum { VGPR = 1, SGPR = 2, INLINE = 4, LITERAL = 8, KINDS = 4 };

// An operand code of each kind. AGPRs count as VGPRs.
static const struct {
  const char *name;
  uint32_t codes[2];
} kinds[KINDS] = {
    {"vgpr", {256 + 64, 512 + 64}}, {"sgpr", {32, 32}}, {"inline", {129, 129}}, {"literal", {255, 255}}};

// AMD's kinds that are registers or constants; the first match counts.
static const struct {
  const char *pattern;
  unsigned takes;
} amd_kinds[] = {{"src_vgpr_or_@(inline|accvgpr_or_const)", VGPR | INLINE},
                 {"?(src_)?(acc)vgpr*", VGPR},
                 {"src_@(nolit|simple)", VGPR | SGPR | INLINE},
                 {"src?(_nolds)", VGPR | SGPR | INLINE | LITERAL},
                 {"ssrc_barrier_id", INLINE},
                 {"@(ssrc_nolit|ssrc_lanesel|sreg_m0_inl)", SGPR | INLINE},
                 {"ssrc?(_nolds)", SGPR | INLINE | LITERAL},
                 {"sreg_literal", SGPR | LITERAL},
                 {"sdst_null", 0},
                 {"@(sreg|sdst)*", SGPR}};

// The core's names for each of AMD's fields, where they differ.
static const char *const field_names[][2] = {
    {"addr", "@(addr|vaddr)"}, {"data", "vdata"},         {"rsrc", "srsrc"},
    {"samp", "ssamp"},         {"src0", "src0"},          {"vsrc0", "@(vsrc0|src0)"},
    {"src1", "?(v)src1"},      {"vsrc1", "?(v)src1"},     {"vsrc", "@(vsrc|vdata|src1)"},
    {"sdst", "@(sdst|vdst)"},  {"vdata", "@(vdata|vdst)"}};

// What all forms of an instruction have in one field.
typedef struct {
  unsigned takes;
  uint64_t widths; // a bit for each number of registers
} field_use;

static bool matches(const char *pattern, const char *word) { return !fnmatch(pattern, word, FNM_EXTMATCH); }

static void add_field(const wf_unit *unit, size_t index, field_use *to) {
  wf_operand own;
  if (!wf_operand_get(unit, index, &own)) return;
  to->widths |= UINT64_C(1) << own.width;
  for (unsigned i = 0; i < 2 * KINDS; i++) {
    uint8_t bytes[WF_MAX_BYTES] = {0};
    wf_unit changed;
    (void)wf_encode(unit, bytes);
    if (!wf_operand_write(unit, index, kinds[i / 2].codes[i % 2], bytes)) continue;
    wf_outcome outcome = wf_decode(&unit->target, bytes, WF_GCN_BYTES, &changed);
    if (outcome == WF_VALID || (outcome == WF_ILLEGAL && strcmp(wf_rule(&changed), "operand_class") != 0))
      to->takes |= 1U << i / 2;
  }
}

// Returns false if the core lacks the instruction. `count` gets the most register fields of any form.
static bool read_core(const wf_gpu *gpu, wf_span mnemonic, const char *fields, field_use *out,
                      size_t *count) {
  wf_target modes[WF_MAX_MODES];
  bool exists = false;
  *count = 0;
  for (size_t mode = 0, all = wf_gpu_modes(gpu, modes); mode < all; mode++) {
    wf_unit unit;
    if (modes[mode].true16 != modes->true16) continue;
    for (size_t next = 0; wf_next_example(&modes[mode], mnemonic.data, mnemonic.size, &next, &unit);
         exists = true) {
      size_t registers = 0;
      for (size_t i = 0; i < wf_field_count(&unit); i++) {
        wf_field field;
        wf_field_peek(&unit, i, &field);
        registers += wf_operand_get(&unit, i, &(wf_operand){0});
        if (matches(fields, field.name)) add_field(&unit, i, out);
      }
      *count = registers > *count ? registers : *count;
    }
  }
  return exists;
}

typedef struct {
  wf_span settled; // the text of amd-operands.tsv
  size_t operands, differences, unsettled;
} audit;

static void report(audit *audit, const char *cpu, const char *mnemonic, const char *field,
                   const char *difference) {
  const char *verdict = NULL, *words[] = {cpu, mnemonic, field, difference};
  for (wf_span rest = audit->settled; rest.size && !verdict;) {
    wf_span row = wf_span_cut(&rest, '\n');
    size_t i = 0;
    while (i < WF_COUNT(words) && matches(wf_intern(wf_span_cut(&row, '\t')), words[i])) i++;
    if (i == WF_COUNT(words)) verdict = wf_intern(wf_span_cut(&row, '\t'));
  }
  audit->differences++;
  audit->unsettled += !verdict;
  if (printf("%s\t%s\t%s\t%s\t%s\n", cpu, mnemonic, field, difference, verdict ? verdict : "UNSETTLED") < 0)
    wf_die(WF_EXIT_CANNOT_RUN, "cannot write");
}

// Returns whether the operand is a register or a constant.
static bool compare_operand(audit *audit, const wf_gpu *gpu, const char *mnemonic, wf_span operand) {
  const char *field = wf_intern(wf_span_cut(&operand, ':')), *type = wf_intern(wf_span_cut(&operand, ':')),
             *ours = field;
  unsigned long width = (strtoul(wf_intern(wf_span_cut(&operand, ':')), NULL, 10) + 31) / 32;
  size_t kind = 0, count = 0;
  while (kind < WF_COUNT(amd_kinds) && !matches(amd_kinds[kind].pattern, wf_intern(operand))) kind++;
  if (kind == WF_COUNT(amd_kinds)) return wf_span_starts(operand, "smem_offset"); // a register or a number
  for (size_t i = 0; i < WF_COUNT(field_names); i++)
    if (!strcmp(field, field_names[i][0])) ours = field_names[i][1];
  field_use core = {0};
  (void)read_core(gpu, wf_span_of(mnemonic), field, &core, &count);
  if (!core.widths || strcmp(field, "sdst") != 0)
    (void)read_core(gpu, wf_span_of(mnemonic), ours, &core, &count);
  audit->operands++;
  if (!core.widths) return report(audit, gpu->name, mnemonic, field, "amd-only"), true;
  // An operand of the type `any` is as wide as modifiers make it.
  if (strcmp(type, "any") != 0 && (width >= 64 || !(core.widths >> width & 1)))
    report(audit, gpu->name, mnemonic, field, "width");
  for (unsigned i = 0; i < KINDS; i++) {
    if (!((core.takes ^ amd_kinds[kind].takes) >> i & 1)) continue;
    char *difference = wf_text("%s-%s", core.takes >> i & 1 ? "core" : "amd", kinds[i].name);
    report(audit, gpu->name, mnemonic, field, difference);
    free(difference);
  }
  return true;
}

static void compare_row(audit *audit, wf_span row, wf_names *done) {
  if (!wf_span_is(wf_span_cut(&row, '\t'), "amd-xml")) return;
  wf_target target;
  if (!wf_target_open(&target, wf_intern(wf_span_cut(&row, '\t')), NULL, NULL)) return;
  (void)wf_span_cut(&row, '\t'), (void)wf_span_cut(&row, '\t');
  wf_span name = wf_span_cut(&row, '\t');
  const char *mnemonic = wf_meaning(&target, name.data, name.size);
  size_t theirs = 0, ours = 0;
  // The half of a dual is no instruction of the core's.
  if (!mnemonic || wf_span_is(row, "-") || wf_span_starts(name, "v_dual") ||
      !read_core(target.gpu, wf_span_of(mnemonic), "", NULL, &ours))
    return;
  char *key = wf_text("%s %s", target.gpu->name, mnemonic);
  bool is_new = wf_names_add(done, wf_intern(wf_span_of(key)));
  free(key);
  while (is_new && row.size) theirs += compare_operand(audit, target.gpu, mnemonic, wf_span_word(&row));
  if (is_new && ours > theirs) report(audit, target.gpu->name, mnemonic, "-", "count");
}

int main(int argc, char **argv) {
  if (argc != 3) wf_die(WF_EXIT_BAD_INPUT, "usage: amd_audit OPCODES.tsv SETTLED.tsv");
  wf_buffer facts = wf_read_file(argv[1]), settled = wf_read_file(argv[2]);
  audit state = {.settled = wf_buffer_span(&settled)};
  wf_names done = {0};
  for (wf_span rest = wf_buffer_span(&facts); rest.size;)
    compare_row(&state, wf_span_cut(&rest, '\n'), &done);
  (void)fprintf(stderr, "%zu operands of %zu instructions: %zu differences, %zu not settled\n",
                state.operands, done.count, state.differences, state.unsettled);
  wf_names_free(&done);
  wf_buffer_free(&facts);
  wf_buffer_free(&settled);
  return state.unsettled || !state.operands;
}
