// A file is changed by pieces: a piece is a line, or a block such as a kernel descriptor. The directives are
// those of LLVM's "User Guide for AMDGPU Backend".
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/mutate/mutate.h"
#include "isa/kernel/descriptor.h"

#define PIECE_ROOM 4096
#define USUAL_COUNT 8 // of registers

// Few names, so that a use often meets a definition. Labels and constants have names of their own, since most
// files that set a name twice are refused.
#define LABEL "{k;next;.L1}"
#define CONSTANT "{n;m}"
#define NUMBER "{#;#;64;255;256;0x1234;-1;-17;0xffff;0x10000;0x7fffffff;0xffffffff;0x100000000}"
#define TERM "{" NUMBER ";" CONSTANT "}"
#define SPECIFIER "@{abs32@lo;abs32@hi;rel32@lo;rel32@hi;gotpcrel32@lo;gotpcrel32@hi;gotpcrel;rel64;abs64}"
#define FUNCTION                                                                                     \
  "{max(" TERM "{;, " TERM ";, #, " CONSTANT "});or(" TERM ", " TERM ");alignto(" TERM ", {4;8;#});" \
  "extrasgprs({0;1}, {0;1;n}, {0;1});totalnumvgprs(#, " TERM ");occupancy(10, 4, 256, #, 8, " TERM   \
  ", 24);max()}"
#define BUILT_IN                                                                                         \
  "{.amdgcn.next_free_{v;s}gpr;.amdgcn.gfx_generation_{number;minor;stepping};.kernel.{v;s;a}gpr_count;" \
  ".option.machine_version_major}"
#define EXPRESSION                                                                                     \
  "{" TERM ";" CONSTANT ";" TERM "{+;-;*;&;|;^;<<#+;>>#+;==;<}" TERM ";{-;~;!}" CONSTANT ";(" CONSTANT \
  "+#)/{1;2;4};" FUNCTION "}"
#define VALUE "{" EXPRESSION ";" EXPRESSION ";" EXPRESSION ";" BUILT_IN "}"
#define ADDRESS \
  "{{far;" LABEL "}{;" SPECIFIER ";" SPECIFIER "}{;;+#;-4};" LABEL "-{.;k};(next-k){>>32;&0xffffffff}}"

// An instruction raises .amdgcn.next_free_vgpr, so that has no certain value within one.
#define OPERAND \
  "{" EXPRESSION ";" EXPRESSION ";" ADDRESS ";" ADDRESS ";{lit;lit64;abs;neg}({n;far});{v;s}[n{;:n+1}]}"

static const char *const labels[] = {LABEL ":\n", "next:\n", "k:\n"};

static const char *const symbols[] = {
    CONSTANT " = " NUMBER "\n",
    "{n = {" NUMBER ";m+#};m = {" NUMBER ";next-k};.set n, " VALUE "}\n",
    ".{globl;weak;protected;hidden;local} {k;next;far;n}\n",
    ".type {k;next;far},@{function;object}\n",
    ".size k, {#;next-k;.-k}\n",
    ".amdgpu_lds {far;lds;k;#}{,;,;} {" NUMBER ";65536;163840}{;, {0;1;4;6;16;0x80000000}}\n",
};

static const char *const sections[] = {
    "{.text;.text;.rodata;.data;.section .text.k,\"ax\",@progbits;.section .AMDGPU.csdata}\n",
    ".p2align {2;3;6;8}\n",
    ".p2alignl {6;7}, {0xbf9f0000;0xbf800000}\n",
    ".zero {4;8;64;131064;131068;131072}\n",
    ".rodata\n.{long;quad} {" VALUE ";" ADDRESS "}\n.text\n",
    ".long {" CONSTANT ";" ADDRESS "}\n",
    ".reloc {.;k;next+4}, R_AMDGPU_{NONE;ABS32;ABS32_LO;ABS64;REL32;REL32_HI;REL64}, {far;next}{;+#}\n",
};

static const char *const control[] = {
    "s_{branch;cbranch_scc0;cbranch_execz} {" LABEL ";" LABEL "{+4;-4};far;" CONSTANT "}\n",
    "s_{call_b64 s[2:3],;call_i64 s[2:3],;add_pc_i64;subvector_loop_begin s2,} {" LABEL ";far}\n",
    "{s_endpgm;s_nop #;s_code_end;v_mov_b32 v{#;255}, s{#;101};v_accvgpr_write_b32 a#, v1}\n",
    "s_mov_b{32 s2;64 s[2:3]}, " OPERAND "\n",
    "s_set_vgpr_msb {#;0x40;0x55;0xe4;0xffff}\n",
    "s_setreg_imm32_b32 hwreg({1;2}, {0;12;14}, {2;8;32}), {#;0x79;0x55000}\n",
    ".rept {0;1;2}\ns_nop #\n.endr\n",
    ".if " VALUE "\ns_nop 1\n.else\ns_nop 2\n.endif\n",
};

#define CODE_FIELD                                                                                          \
  "{{wavefront_size;kernarg_segment_alignment;amd_machine_kind;call_convention;float_mode;priority} = #;"   \
  "{granulated_{workitem_v;wavefront_s}gpr_count;user_sgpr_count;wavefront_sgpr_count;workitem_vgpr_count;" \
  "workitem_private_segment_byte_size;compute_pgm_resource_registers} = " TERM ";"                          \
  "enable_{wavefront_size32;wgp_mode;mem_ordered;fwd_progress;ieee_mode;dx10_clamp;sgpr_queue_ptr;vgpr_"    \
  "workitem_id} = {0;1;n};"                                                                                 \
  "{is_ptr64;is_dynamic_callstack;max_scratch_backing_memory_byte_size;none}{ =;} {0;1;n}}\n"

static const char *const headers[] = {
    ".amdhsa_code_object_version {4;5;6;#;n}\n",
    "{;.amdgpu_hsa_kernel {k;#}\n}.amd_kernel_code_t\n{;" CODE_FIELD "}{;" CODE_FIELD
    "}.end_amd_kernel_code_t\n",
    ".amd_amdgpu_isa {\"amdgcn-mesa-mesa3d--gfx900\";#}\n",
    ".amd_amdgpu_pal_metadata {0x2c0a;0x2e12;n}, " NUMBER "{;;, 0x1000001b, #;, #;, far, #}\n",
    ".amdgpu_pal_metadata\n---\namdpal.pipelines:\n  - .registers:\n      {0x2c0a;0x2e12;[}: #\n"
    "{;    .hardware_stages:\n      .cs:\n        .vgpr_count: "
    "#\n}...\n{.end_amdgpu_pal_metadata;.end_amdgpu_pal_metadata;}\n",
    ".amdgpu_metadata\n---\namdhsa.version: [1, #]\namdhsa.kernels:{ [];\n  - .name: k\n    .symbol: k.kd\n"
    "    .kernarg_segment_size: #\n    .group_segment_fixed_size: 0\n    .private_segment_fixed_size: 0\n"
    "    .kernarg_segment_align: 4\n    .wavefront_size: {32;64}\n    .sgpr_count: #\n    .vgpr_count: #\n"
    "    .max_flat_workgroup_size: {256;256;x}}\n...\n{.end_amdgpu_metadata;.end_amdgpu_metadata;}\n",
};

typedef struct {
  wf_random *random;
  const wf_target *target;
  char text[PIECE_ROOM];
  size_t length;
} piece;

static void put_template(piece *out, const char *template) {
  out->length += wf_expand_template(out->random, out->target, template, out->text + out->length,
                                    sizeof out->text - out->length);
}

static void put_text(piece *out, const char *text, size_t length) {
  if (length >= sizeof out->text - out->length) return;
  memcpy(out->text + out->length, text, length);
  out->text[out->length += length] = 0;
}

static void put_string(piece *out, const char *text) { put_text(out, text, strlen(text)); }

// ---- Descriptors ----

static size_t list_directives(const wf_target *target, wf_directive out[WF_MAX_DESCRIPTOR_ITEMS]) {
  return wf_descriptor_directives(&(wf_kernel_target){.isa = *target}, out);
}

static uint64_t pick_value(wf_random *random, const wf_directive *directive) {
  uint64_t values[WF_MAX_BOUNDARIES];
  if (wf_one_in(random, 4)) return values[wf_below(random, wf_directive_boundaries(directive, values))];
  uint64_t span = directive->most - directive->least;
  return directive->least + wf_draw(random) % ((span < UINT32_MAX ? span : UINT32_MAX) + 1);
}

static void put_directive(piece *out, const wf_directive *directive, bool is_plain) {
  char number[24];
  uint64_t usual = directive->least ? directive->least : USUAL_COUNT;
  (void)snprintf(number, sizeof number, "%" PRIu64, is_plain ? usual : pick_value(out->random, directive));
  put_string(out, directive->name), put_string(out, " ");
  put_template(out, !is_plain && wf_one_in(out->random, 6) ? VALUE : number);
  put_string(out, "\n");
}

// Now and then it is one of another GPU.
static void put_any_directive(piece *out) {
  wf_directive all[WF_MAX_DESCRIPTOR_ITEMS];
  wf_target modes[WF_MAX_MODES];
  (void)wf_gpu_modes(wf_gpu_at(wf_below(out->random, wf_gpu_count())), modes);
  bool is_foreign = !wf_family_of(modes->gpu)->has_programs && wf_one_in(out->random, 4);
  put_directive(out, &all[wf_below(out->random, list_directives(is_foreign ? modes : out->target, all))],
                false);
}

static void put_descriptor(piece *out) {
  wf_directive all[WF_MAX_DESCRIPTOR_ITEMS];
  size_t count = list_directives(out->target, all), odds = 4 + wf_below(out->random, count);
  put_template(out, ".rodata\n.p2align 6\n.amdhsa_kernel {k;k;next}\n");
  for (const wf_directive *each = all; each < all + count; each++) {
    bool varies = wf_one_in(out->random, odds);
    if (varies || each->is_required) put_directive(out, each, !varies);
  }
  put_string(out, ".end_amdhsa_kernel\n.text\n");
}

// ---- Other pieces ----

static void put_target_id(piece *out) {
  put_template(out, ".amdgcn_target \"amdgcn-amd-{amdhsa;amdhsa;amdpal}--");
  put_string(out, out->target->gpu->name);
  put_template(out, "{;;:xnack+;:xnack-;:sramecc+}\"\n");
}

// Any instruction, with an expression for one of its operands.
static void put_instruction(piece *out) {
  char text[WF_MAX_TEXT];
  wf_unit unit;
  wf_pick_example(out->random, out->target, NULL, NULL, &unit);
  size_t length = wf_print(&unit, text), start = length;
  for (size_t at = 0, count = 0; at < length; at++)
    if ((text[at] == ' ' && (!count || text[at - 1] == ',')) && wf_one_in(out->random, ++count))
      start = at + 1;
  put_text(out, text, start);
  put_template(out, start < length ? OPERAND : " " OPERAND);
  put_string(out, text + start + strcspn(text + start, ", "));
  put_string(out, "\n");
}

static void put_piece(piece *out) {
  wf_random *random = out->random;
  switch (wf_below(random, 12)) {
  case 0: put_template(out, WF_PICK(random, labels)); break;
  case 1:
  case 2: put_template(out, WF_PICK(random, symbols)); break;
  case 3: put_template(out, WF_PICK(random, sections)); break;
  case 4:
  case 5: put_template(out, WF_PICK(random, control)); break;
  case 6: put_template(out, WF_PICK(random, headers)); break;
  case 7:
  case 8: put_descriptor(out); break;
  default: (wf_one_in(random, 12) ? put_target_id : put_instruction)(out);
  }
}

// ---- Lines ----

static bool starts(const char *line, size_t length, const char *text) {
  return length >= strlen(text) && !memcmp(line, text, strlen(text));
}

// A number in any other line may say how much is emitted.
static bool is_safe_to_vary(const char *line, size_t length) {
  while (length && isspace((unsigned char)*line)) line++, length--;
  return length && (*line != '.' || starts(line, length, ".amd"));
}

static bool is_in_word(char letter) {
  return isalnum((unsigned char)letter) || letter == '_' || letter == '.';
}

// A word that LLVM has compared with one of its input, or nothing. Directives other than its own are not
// given.
static void put_compared_word(piece *out, const wf_comparisons *compared) {
  for (size_t tries = 0; compared && tries < WF_COMPARISON_ROWS; tries++) {
    const char *word =
        compared
            ->words[wf_below(out->random, WF_COMPARISON_ROWS)][wf_below(out->random, WF_COMPARISON_COLUMNS)];
    size_t length = strnlen(word, WF_LONGEST_COMPARED_WORD);
    if (!length || (*word == '.' && !starts(word, length, ".amd") && !starts(word, length, ".end_amd")))
      continue;
    put_text(out, word, length);
    return;
  }
}

// Replaces one word of the line.
static void put_varied(piece *out, const char *line, size_t length, const wf_comparisons *compared) {
  size_t start = 0, end = 0;
  for (size_t at = 0, count = 0; at < length; at++)
    if (is_in_word(line[at]) && (!at || !is_in_word(line[at - 1])) && wf_one_in(out->random, ++count))
      start = at;
  for (end = start; end < length && is_in_word(line[end]);) end++;
  put_text(out, line, start);
  if (start && !wf_one_in(out->random, 4))
    put_template(out, OPERAND);
  else
    put_compared_word(out, compared);
  put_text(out, line + end, length - end);
}

typedef struct {
  char *text;
  size_t size, room;
} file;

// A piece that does not fit is left out.
static void splice(file *to, size_t start, size_t removed, const piece *added) {
  if (to->size - removed + added->length > to->room) return;
  memmove(to->text + start + added->length, to->text + start + removed, to->size - start - removed);
  memcpy(to->text + start, added->text, added->length);
  to->size += added->length - removed;
}

// Gives the start of a line, or the end of the file, and the length with the line break.
static size_t pick_line(wf_random *random, const file *from, size_t *length) {
  size_t start = 0;
  for (size_t at = 0, count = 1; at < from->size; at++)
    if (from->text[at] == '\n' && wf_one_in(random, ++count)) start = at + 1;
  const char *end = memchr(from->text + start, '\n', from->size - start);
  *length = end ? (size_t)(end - from->text) + 1 - start : from->size - start;
  return start;
}

static bool is_in_descriptor(const char *line, size_t length) {
  while (length && isspace((unsigned char)*line)) line++, length--;
  return starts(line, length, ".end_amdhsa_kernel") ||
         (starts(line, length, ".amdhsa_") && !starts(line, length, ".amdhsa_kernel ") &&
          !starts(line, length, ".amdhsa_code"));
}

static void change_file(wf_random *random, const wf_target *target, const wf_comparisons *compared,
                        file *to) {
  piece added = {random, target, "", 0};
  size_t length = 0, start = pick_line(random, to, &length), removed = 0, choice = wf_below(random, 8);
  const char *line = to->text + start;
  if (choice == 0 && length) {
    removed = length;
  } else if (choice == 1 &&
             length) { // the line moves, which turns a use before a definition into one after it
    put_text(&added, line, length);
    splice(to, start, length, &(piece){0});
    start = pick_line(random, to, &length);
  } else if (choice <= 3 && is_safe_to_vary(line, length)) {
    put_varied(&added, line, removed = length, compared);
  } else {
    (is_in_descriptor(line, length) ? put_any_directive : put_piece)(&added);
  }
  splice(to, start, removed, &added);
}

size_t wf_mutate_source(wf_random *random, const wf_target *target, const wf_comparisons *compared,
                        const char *old, size_t size, char *out, size_t room) {
  file made = {out, size <= room ? size : 0, room};
  if (made.size) memmove(out, old, made.size);
  if (wf_family_of(target->gpu)->has_programs) return made.size;
  for (size_t count = 1 + wf_below(random, made.size ? 2 : 4); count; count--)
    change_file(random, target, compared, &made);
  return made.size;
}
