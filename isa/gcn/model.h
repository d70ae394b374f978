// What the generator makes of the tables, and the words of the tables that C code has to know.
#ifndef WF_GCN_MODEL_H
#define WF_GCN_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/text/writer.h"

// clang-format off

// The first six hold one bit for each source. vaddr to vaddr12 and vsrc0 to vsrc3 must stay in order.
#define GCN_FIELDS(X) \
  X(neg) X(abs) X(sext) X(op_sel) X(scalar) X(acc) X(none) X(op) X(opy) X(scale_op) X(escape) \
  X(sdst) X(ssrc0) X(ssrc1) X(simm16) X(imm32) X(sdata) X(sbase) X(imm) X(offset) X(soffset) X(soffset_en) \
  X(vdst) X(src0) X(src1) X(src2) X(vsrc0) X(vsrc1) X(vsrc2) X(vsrc3) X(vdsty) X(srcy0) X(vsrcy1) X(vsrcy2) \
  X(clamp) X(omod) X(op_sel_hi) X(neg_lo) X(neg_hi) X(bitop3) X(byte_sel) \
  X(dpp_ctrl) X(dpp8) X(fi) X(bound_ctrl) X(row_mask) X(bank_mask) \
  X(dst_sel) X(dst_unused) X(src0_sel) X(src1_sel) X(sd) \
  X(cbsz) X(abid) X(blgp) X(index_key) X(a_reuse) X(b_reuse) X(a_fmt) X(b_fmt) \
  X(scale_src0) X(scale_src1) X(scale_src2) X(a_scale) X(b_scale) X(a_scale_fmt) X(b_scale_fmt) \
  X(attr) X(high) X(vsrc) X(wait_exp) X(wait_vdst) X(wait_vsrc) \
  X(en) X(target) X(compr) X(done) X(vm) X(row_en) \
  X(glc) X(slc) X(dlc) X(scc) X(nv) X(scope) X(th) X(cfs) X(scale_offset) X(gds) X(lds) X(tfe) \
  X(addr) X(data0) X(data1) X(vdata) X(srsrc) X(ssamp) X(saddr) X(seg) X(sve) \
  X(offen) X(idxen) X(addr64) X(format) \
  X(nsa) X(dim) X(dmask) X(unorm) X(da) X(r128) X(a16) X(d16) X(lwe) \
  X(vaddr) X(vaddr1) X(vaddr2) X(vaddr3) X(vaddr4) X(vaddr5) X(vaddr6) X(vaddr7) X(vaddr8) X(vaddr9) \
  X(vaddr10) X(vaddr11) X(vaddr12)

// How an operand is written. The second argument says whether it is separated by a comma.
#define GCN_SYNTAXES(X) \
  X(reg, true)          /* a register or a constant, with its source modifiers */ \
  X(constant, true)     /* a literal that is always there */ \
  X(off, true)          /* the word `off` */ \
  X(second, false)      /* `::` and the second mnemonic of a dual */ \
  X(carried, false)     /* a field that the text of other operands gives */ \
  X(flag, false)        /* glc */ \
  X(number, false)      /* offset:4 */ \
  X(symbol, false)      /* dim:SQ_RSRC_IMG_2D */ \
  X(bits, false)        /* op_sel:[0,1,0] */ \
  X(omod, false)        /* mul:2 */ \
  X(attribute, true)    /* attr3.y */ \
  X(dpp_ctrl, false) X(dpp8, false) X(old_bound_ctrl, false) X(swizzle, false) \
  X(branch, true) X(counters, true) X(delay, true) X(hwreg, true) X(message, true) X(version, true) \
  X(gpr_idx, true) X(hint, false) X(format, false) \
  X(old_format, false)  /* dfmt:1, nfmt:2 before the offset; never printed */ \
  X(address, true)      /* the address registers of an image, from gfx10 on */ \
  X(descriptor, true)   /* s[4:7], or rsrcidx(v1) */ \
  X(event, true) X(export, true)

#define GCN_OPERAND_FLAGS(X) \
  X(positional)    /* it has no name */ \
  X(optional)      /* a positional operand that may be left out */ \
  X(required)      /* a named one that may not */ \
  X(always)        /* printed at its initial value too */ \
  X(hidden)        /* not in the text */ \
  X(implied)       /* not printed, since other operands say it */ \
  X(inexpressible) /* its text means another form; with an initial value, only at that value */ \
  X(any_order)     /* among its neighbours with this flag */ \
  X(no_comma) X(hex) X(signed) \
  X(wraps)         /* signed and unsigned numbers both fit */ \
  X(inline_style)  /* printed in decimal where an inline constant would be */ \
  X(decimal_to_10) /* printed in decimal up to 10 */ \
  X(non_negative)  /* a signed field that must not be below 0 */ \
  X(wide)          /* values below 256 assemble to a shorter form */ \
  X(numeric)       /* a symbol that may also be written as a number */ \
  X(open)          /* a symbol whose values need no name */ \
  X(exact)         /* counters: each is named once, and the other bits are not ignored */ \
  X(neg) X(abs) X(sext) \
  X(folds)         /* neg and abs of a constant change its value */ \
  X(bus)           /* a scalar value here is read over the constant bus */ \
  X(high_bit)      /* bit 7 of a VGPR's number picks its high half */ \
  X(op_sel_half)   /* op_sel does */ \
  X(scalar_bit)    /* `scalar` says that it is no VGPR */ \
  X(acc_bit)       /* `acc` says that it is an AGPR */ \
  X(agpr)          /* it always is */ \
  X(other_parity)  /* its low bit is the inverse of vdst's */ \
  X(may_be_off) \
  X(even)          /* aligned as a tuple would be */

// What an operand code can be. `condition` is scc, vccz and execz as 32 bits; `aperture` is every other
// read-only value.
#define GCN_CLASSES(X) \
  X(vgpr) X(agpr) X(sgpr) X(m0) X(exec_lo) X(exec_hi) X(null) X(condition) X(aperture) X(lds) X(inline) X(literal) X(literal64)

#define GCN_CONSTANTS(X) X(b32) X(i16) X(f16) X(bf16) X(v2f16) X(v2bf16) X(splat16) X(i64) X(f64)

// Ways in which other fields give an operand its width.
#define GCN_SIZERS(X) \
  X(fixed) X(with_status) X(buffer_address) X(image_data) X(gather_data) X(any_address) X(matrix_format) \
  X(either_wave)

// The rules up to too_large hold for every operand; the tables say where the others apply.
#define GCN_RULES(X) \
  X(none, "") \
  X(operand_class, "this kind of operand is not allowed here") \
  X(sgpr_alignment, "a pair of SGPRs starts at an even register, and a longer tuple at a multiple of 4") \
  X(vgpr_alignment, "a tuple of vector registers starts at an even register on this GPU") \
  X(one_literal, "an instruction has room for one literal value") \
  X(value_range, "the offset into a buffer must not be negative") \
  X(too_large, "the value is larger than this instruction allows") \
  X(constant_bus, "too many scalar values for the constant bus") \
  X(narrow_bus, "a 64-bit shift reads one scalar value at most") \
  X(dpp64, "DPP on 64-bit data can only broadcast within a row") \
  X(whole_accumulator, "an instruction that reads its destination writes all of it") \
  X(scalar_selects, "a scalar source of a packed 32-bit operation has op_sel and op_sel_hi 0") \
  X(dual_sources, "the halves of a dual read their sources from different VGPR banks") \
  X(dual_destinations, "the halves of a dual write different registers") \
  X(accumulator_overlap, "the accumulator is the destination, or does not overlap it") \
  X(buffer_addressing, "addr64 excludes offen and idxen") \
  X(image_address, "the number of address registers must fit dim and a16") \
  X(atomic_dmask, "the dmask of an image atomic is 0x1 or 0x3") \
  X(compare_dmask, "the dmask of an image compare-and-swap is 0x3 or 0xf") \
  X(gather_dmask, "the dmask of a gather has exactly one bit") \
  X(msaa_dim, "the dim of a multisample load is an MSAA one") \
  X(lane_bus, "too many scalar values for the constant bus; only m0 can select the lane besides") \
  X(barrier_id, "a barrier is named by m0 or by an integer from -4 to 31") \
  X(cluster_barrier, "the barrier of a cluster, -3, cannot tell which wave is first") \
  X(high_constant, "a bf16 inline constant is the high half of the f32 one, so it needs op_sel") \
  X(matrix_formats, "a matrix format has a name, only FP4 has a scale format other than E8, and two FP4 matrices share it") \
  X(vector_scales, "the scales of a matrix instruction are in VGPRs") \
  X(no_assembler, "AMD's tables or a compiler have this instruction, but no assembler takes it")

// The rules that LLVM's assembler enforces and AMD's tables or code do not. See wf_dispute.
#define GCN_DISPUTED_RULES (GCN_BIT(RULE_scalar_selects) | GCN_BIT(RULE_vector_scales) | GCN_BIT(RULE_no_assembler))

// Where .l and .h are written, besides in True16 mode, which also takes whole registers in their place.
typedef enum {
  HALVES_IN_ANY_MODE = 1, // they can be written without True16 too
  HALVES_NEEDED = 2,      // True16 mode does not take whole registers
} gcn_halves;

#define GCN_TRAITS(X) \
  X(prefix)           /* see wf_fuses */ \
  X(unaligned)        /* its destination is exempt from vgpr_alignment */ \
  X(x_short) X(y_short) /* the short dual encoding has this half too */ \
  X(x_moves) X(y_moves) /* two moves in a dual use different ports */ \
  X(halves)           /* a gcn_halves, in a mode without True16 */ \
  X(long_constant)    /* its literal always has 64 bits */ \
  X(quiet_suffix)     /* the suffix is left out where only this form has such operands */ \
  X(mixed)            /* op_sel_hi says which sources have 16 bits */ \
  X(x_accumulates) X(y_accumulates) /* this half of a dual also reads its destination */ \
  X(extra)            /* image: offset, bias and compare values before the coordinates */ \
  X(address_list)     /* image: words follow that hold four more addresses each */ \
  X(sampler) X(coordinates) X(level) X(gradients) X(packed_gradients) \
  X(ray) X(packed_ray) /* the widths of the parts of a ray, as decimal digits; the same with a16 */

#define GCN_SETS(X) \
  X(register) X(pair) X(source) X(file) X(waitcnt) X(depctr) X(delay_id) X(delay_skip) X(hwreg) X(message) \
  X(gs_op) X(system_op) X(gpr_idx) X(swizzle) X(version) X(sdwa_sel) X(sdwa_unused) X(dpp_ctrl) \
  X(interp_slot) X(export_target) X(dim) X(th_load) X(th_store) X(th_atomic) X(scope) X(cfs) X(event) X(matrix_fmt) \
  X(matrix_scale) X(scale_fmt) X(data_format) X(num_format) X(format)

#define GCN_FEATURES(X) \
  X(aligned_vgprs) X(two_scalars) X(inverse_2pi) X(long_literals) X(packed_d16) X(wide_messages) \
  X(swizzle_fft) X(unified_formats) X(partial_addresses) X(shared_dual_reads) X(more_vgprs) X(no_hardware) X(vcc_in_tuples) \
  X(kept_halves) X(setreg_msbs) X(branch_bug)

// What effects.tbl speaks of. The first are operands; `data` is that of a memory instruction, and `ray` the origin and the
// direction of one. `vcc` and `exec` have the size of the wave.
#define GCN_PLACES(X) X(dst) X(data) X(src0) X(addr) X(ray) X(scc) X(vcc) X(exec) X(exec_lo) X(exec_hi) X(m0) X(flat_scratch)

#define GCN_ROLES(X) \
  X(reads) X(writes) \
  X(updates)      /* reads and writes */ \
  X(keeps)        /* writes a part, or at times; a tool need not call that a read */ \
  X(heeds)        /* reads, as everything of its kind does; a tool need not say so */ \
  X(returns)      /* reads, and writes if the atomic returns the old value */ \
  X(returns_half) /* the same, but writes only the first half */

// Longer suffixes come before their own endings.
#define GCN_SUFFIXES(X) X(_e64_dpp) X(_e32) X(_e64) X(_sdwa) X(_dpp)

#define GCN_ENUM_FIELD(name) F_##name,
#define GCN_ENUM_SYNTAX(name, positional) SYNTAX_##name,
#define GCN_ENUM_FLAG(name) FLAG_##name,
#define GCN_ENUM_CLASS(name) CLASS_##name,
#define GCN_ENUM_CONSTANTS(name) CONSTANTS_##name,
#define GCN_ENUM_SIZER(name) SIZER_##name,
#define GCN_ENUM_RULE(name, text) RULE_##name,
#define GCN_ENUM_TRAIT(name) TRAIT_##name,
#define GCN_ENUM_SET(name) SET_##name,
#define GCN_ENUM_FEATURE(name) FEATURE_##name,
#define GCN_ENUM_SUFFIX(name) SUFFIX##name,
#define GCN_ENUM_PLACE(name) PLACE_##name,
#define GCN_ENUM_ROLE(name) ROLE_##name,
typedef enum { GCN_FIELDS(GCN_ENUM_FIELD) GCN_FIELD_COUNT } gcn_field;
typedef enum { GCN_SYNTAXES(GCN_ENUM_SYNTAX) GCN_SYNTAX_COUNT } gcn_syntax;
typedef enum { GCN_OPERAND_FLAGS(GCN_ENUM_FLAG) GCN_FLAG_COUNT } gcn_flag;
typedef enum { GCN_CLASSES(GCN_ENUM_CLASS) GCN_CLASS_COUNT } gcn_class;
typedef enum { GCN_CONSTANTS(GCN_ENUM_CONSTANTS) GCN_CONSTANTS_COUNT } gcn_constants;
typedef enum { GCN_SIZERS(GCN_ENUM_SIZER) GCN_SIZER_COUNT } gcn_sizer;
typedef enum { GCN_RULES(GCN_ENUM_RULE) GCN_RULE_COUNT } gcn_rule;
typedef enum { GCN_TRAITS(GCN_ENUM_TRAIT) GCN_TRAIT_COUNT } gcn_trait;
typedef enum { GCN_SETS(GCN_ENUM_SET) GCN_SET_COUNT } gcn_set;
typedef enum { GCN_FEATURES(GCN_ENUM_FEATURE) GCN_FEATURE_COUNT } gcn_feature;
typedef enum { GCN_SUFFIXES(GCN_ENUM_SUFFIX) GCN_SUFFIX_COUNT } gcn_suffix;
typedef enum { GCN_PLACES(GCN_ENUM_PLACE) GCN_PLACE_COUNT } gcn_place;
typedef enum { ROLE_none, GCN_ROLES(GCN_ENUM_ROLE) GCN_ROLE_COUNT } gcn_role;

// clang-format on

// A unit holds only the fields of its shape, packed at the start of its array `field`. The shape's
// storage map gives the index of each. The fields up to `none` are always at their own number. The value of
// `none` stays 0, and stands for every field that the shape lacks.
#define GCN_FIXED_INDICES (F_none + 1)
#define GCN_STORED_FIELDS 39

_Static_assert(GCN_STORED_FIELDS <= WF_GCN_FIELDS, "wf_unit has no room for the fields");
_Static_assert(GCN_FLAG_COUNT <= 32, "gcn_operand has no room for the flags");

#define GCN_BIT(n) (UINT32_C(1) << (n))
#define GCN_SOURCE_FIELDS (F_acc + 1)
#define GCN_MAX_OPERANDS 24
#define GCN_QUAD_PERMS 256 // the values of dpp_ctrl that are lists of lanes; the others have names

// With any of these flags, an operand's register depends on other fields besides its own.
#define GCN_INDIRECT                                                                                    \
  (GCN_BIT(FLAG_scalar_bit) | GCN_BIT(FLAG_other_parity) | GCN_BIT(FLAG_agpr) | GCN_BIT(FLAG_acc_bit) | \
   GCN_BIT(FLAG_high_bit) | GCN_BIT(FLAG_op_sel_half))

// Operand codes: the hardware's nine bits, and the AGPRs after them.
enum {
  CODE_VCC = 106,
  CODE_LAST_TTMP = 123,
  CODE_M0 = 124, // or the next
  CODE_EXEC = 126,
  CODE_ZERO = 128,
  CODE_MINUS_ONE = 193,
  CODE_MINUS_16 = 208,
  CODE_HALF = 240,
  CODE_INVERSE_2PI = 248,
  CODE_VCCZ = 251,
  CODE_EXECZ = 252,
  CODE_LITERAL64 = 254,
  CODE_LITERAL = 255,
  CODE_VGPR = 256,
  CODE_AGPR = 512,
};

// An index into wf_gcn_names. Name 0 is empty, and the mnemonics come next.
typedef uint16_t gcn_name;

typedef struct {
  uint32_t offset; // in wf_gcn_characters
  uint32_t length;
} gcn_name_entry;

#define GCN_MAX_NAME 48 // wf_gcn_characters has this many bytes after the start of any name
#define GCN_HASH_SLOTS 16384

// Without regard to case. A long name goes in eight characters at a time, and its last eight come last.
static inline uint32_t gcn_hash(const char *name, size_t length) {
  const uint64_t lower = UINT64_C(0x2020202020202020), odd = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = length, part = 0;
  for (size_t i = 0; i + 8 < length; i += 8) {
    memcpy(&part, name + i, 8);
    hash = (hash ^ (wf_little_endian(part) | lower)) * odd;
    hash ^= hash >> 32;
  }
  if (length >= 8) memcpy(&part, name + length - 8, 8);
  part = wf_little_endian(part);
  for (size_t i = 0; length < 8 && i < length; i++) part = part << 8 | (uint8_t)name[i];
  return (uint32_t)((hash ^ (part | lower)) * odd >> 48) % GCN_HASH_SLOTS;
}

// A run of bits of one field: field |= (words[word] >> low & mask) << shift.
typedef struct {
  uint8_t field, word, low, shift;
  uint32_t mask;
} gcn_piece;

typedef struct {
  uint32_t flags;   // of gcn_flag
  uint32_t initial; // the value when it is left out; for the any_address sizer, a bit for each width
  uint16_t accepts; // of gcn_class
  uint16_t bias;    // added to the field to give an operand code; taken from it to give a number
  gcn_name name;
  gcn_name map; // bits: for each element the bit that it sets, `_` if it is dropped, `x` if it must be 0
  uint8_t syntax, field, index, constants, sizer;
  union {
    uint8_t set;  // of its names
    uint8_t most; // number: its largest legal value, or 0 if all are
    uint8_t by;   // the field that the sizer reads
  };
  uint8_t width;                // in dwords
  uint8_t source;               // its bit in neg, abs and the like
  uint8_t scale;                // log2
  uint8_t low, bits;            // the part of the field that it has
  uint8_t count;                // address: how many fields there are
  uint16_t direct, direct_mask; // for a direct one, the gcn_direct of the value 0, and the bits of its field
} gcn_operand;

// The place that effects.tbl knows an operand by, or GCN_PLACE_COUNT. A vcc that is not on the constant bus
// is a result.
static inline gcn_place gcn_place_of(const gcn_operand *operand) {
  if (operand->syntax != SYNTAX_reg) return GCN_PLACE_COUNT;
  switch (operand->field) {
  case F_none: return operand->flags & GCN_BIT(FLAG_bus) ? GCN_PLACE_COUNT : PLACE_dst;
  case F_sdst:
  case F_vdst:
  case F_vdsty: return PLACE_dst;
  case F_sdata:
  case F_vdata: return PLACE_data;
  case F_src0: return PLACE_src0;
  case F_addr: return PLACE_addr;
  default: return GCN_PLACE_COUNT;
  }
}

// What effects.tbl says of one mnemonic in one mode.
typedef struct {
  uint16_t may_read, may_write; // of gcn_place: the witnesses disagree
  uint8_t roles[GCN_PLACE_COUNT];
  uint8_t flow, flows; // as wf_effects has them
} gcn_effects;

// Most operands are direct: their field describes them, with at most their bit of `scalar`. They are named
// values, and the registers and constants of one small width. Each mode has a table of what their values are.
// Its first entry serves every other operand, and says nothing.
typedef struct {
  char text[11];
  uint8_t length; // of the text; 0 if that is not known beforehand
  uint32_t marks; // a gcn_class bit or GCN_UNKNOWN; GCN_ON_BUS; GCN_LITERAL
} gcn_direct;

// An operand's marks are small counters packed into one word, so that adding the words of all the operands
// counts each property.
#define GCN_UNKNOWN 0x8000U     // the value needs a closer look
#define GCN_REFUSALS 0x1fffffU  // in a sum: the classes that an operand does not accept
#define GCN_ON_BUS 0x200000U    // it may take a place on the constant bus
#define GCN_LITERAL 0x04000000U // it is a literal of 32 bits
#define GCN_UNUSUAL 0x80000000U // in a sum: the shape has more to check than its direct operands

_Static_assert(GCN_BIT(GCN_CLASS_COUNT) <= GCN_UNKNOWN, "gcn_direct has no room for the classes");

#define GCN_DIRECT_WIDTHS 8

static inline unsigned gcn_direct_index(unsigned code, unsigned width) {
  return 1 + (width - 1) * CODE_AGPR + code;
}

// The marks that count for an operand.
static inline uint32_t gcn_marks_for(const gcn_operand *operand) {
  return GCN_UNKNOWN | (uint16_t)~operand->accepts | GCN_LITERAL |
         (operand->flags >> FLAG_bus & 1) * GCN_ON_BUS;
}

// What the pieces of a shape do, as code. `unpack` fills every element of `values` but the fixed ones that
// have no piece, and returns the sum of the marks of the direct operands. `pack` leaves the other bits of the
// words alone.
typedef struct {
  uint32_t (*unpack)(uint64_t first, uint64_t second, uint64_t third, uint32_t *values,
                     const gcn_direct *directs);
  void (*pack)(const uint32_t *values, uint64_t *words);
} gcn_coder;

// All that the instructions with one signature and one form have in common.
typedef struct {
  uint64_t fixed[2];           // the bits that identify a variant
  uint64_t idle[WF_GCN_WORDS]; // the bits that are neither fixed nor in a piece
  uint16_t operands, pieces;   // the first of each
  uint32_t silent;             // a bit for each operand that has no text while its field is 0
  uint32_t doubtful;           // for each that is neither direct nor valid at every value
  uint8_t size;                // in bytes, without a literal
  uint8_t operand_count, piece_count, field_count, stored_count;
  uint8_t plain_count; // how many of the first operands are direct registers with commas between them
  uint8_t suffix, prints_suffix;
  uint32_t checked;     // a bit for each operand that is not valid at every value
  uint32_t rules;       // of gcn_rule
  uint16_t storage_map; // in wf_gcn_storage_maps
  gcn_name format;
  uint64_t opcode; // the fixed bits of the first two words that tell opcodes apart
  uint16_t traits[GCN_TRAIT_COUNT];
  gcn_name form, encoding;
  bool has_plain_literal : 1; // only 32-bit operands can read it, so any value can be written
  bool has_fixed_field : 1;   // a piece lies on bits that identify the variant
  bool is_branch;
} gcn_shape;

_Static_assert(sizeof(gcn_shape) == 128, "the decoder is quickest with a shape of just two cache lines");

typedef struct {
  uint8_t of[GCN_FIELD_COUNT];
} gcn_storage_map;

// One opcode in one form.
typedef struct {
  uint64_t bits[2]; // the fixed and idle bits; the pieces are 0
  uint64_t fixed;   // the shape's first, here too so that a search need not fetch the shape
  uint16_t shape;
  uint16_t coder; // the shape's, in wf_gcn_coders
  gcn_name mnemonic, second;
} gcn_variant;

// The top bits of the first word pick a window of its other bits, and that picks a choice of variants.
#define GCN_KEY_LOW 23
#define GCN_KEYS (1 << (32 - GCN_KEY_LOW))

typedef struct {
  uint32_t choices; // the first
  uint16_t mask;
  uint16_t low;
} gcn_window;

// A shortcut for the commonest variant, which is the last of the chain. If the first word lacks the bits that
// all the other variants share, only that variant can match, and it has no fixed bits past the first 64. Its
// size and coder are repeated here to save the load of its shape.
typedef struct {
  uint32_t chain : 24, size : 8;
  uint32_t last : 20, coder : 12;
  uint32_t shared, shared_bits;
} gcn_choice;

typedef struct {
  uint16_t classes; // one gcn_class bit, or 0 for a code that names nothing
  gcn_name name;    // 0 for a numbered register or a constant
} gcn_scalar;

#define GCN_COLUMNS 6
#define GCN_OPCODE_BITS 10
#define GCN_NO_PLACE 255

// A row of the instruction tables as it holds in one mode. wf_row says what the members are.
typedef struct {
  uint32_t variant; // of its first form
  uint16_t opcode, opcode_offset;
  gcn_name mnemonic, signature, flags, slot_fields;
  uint8_t opcode_places[GCN_OPCODE_BITS]; // where each bit of the opcode is, or GCN_NO_PLACE
} gcn_row;

#define GCN_ALIAS_OF_E64 0x10000U // in a meaning: the name stands for that form alone
#define GCN_ALIAS_SIGNED 0x20000U // it sets the first two bits of neg_lo

// One ISA in one mode. Chains are lists in wf_gcn_chains of variant numbers, ended by 0.
typedef struct {
  uint32_t windows;     // the first of GCN_KEYS, in wf_gcn_windows
  uint32_t by_mnemonic; // the first of wf_gcn_mnemonic_count chains, in wf_gcn_cells
  uint32_t meanings;    // the same for the mnemonic that each name stands for, or 0
  uint32_t effects;     // the same for its gcn_effects
  uint32_t all;         // the chain of every variant
  uint32_t variant_count;
  uint32_t scalars;         // the first of 256 for one dword and 256 for two, in wf_gcn_scalars
  uint32_t directs;         // the first, in wf_gcn_directs
  uint32_t value_names;     // the first, in wf_gcn_value_names
  uint32_t rows, row_count; // a run in wf_gcn_row_lists
  uint32_t features;
  uint32_t isa_bit;
  uint8_t last_sgpr, first_ttmp;
  uint8_t column; // of the opcodes in the instruction tables
  bool wave64, true16;
  bool newest; // it writes as WF_NEWEST_LLVM does
} gcn_mode;

typedef struct {
  wf_gpu gpu;
  const char *old_names; // separated by commas
  uint8_t first_mode[2]; // by gcn_mode.newest; equal for a GPU that only the newest LLVM knows
  uint8_t mode_count;
} gcn_gpu;

typedef struct {
  uint32_t isas; // of gcn_mode.isa_bit
  uint16_t value;
  gcn_name name;
  uint32_t alias;
} gcn_symbol;

// Symbols are in the order of the table. A mode has the names of a set's small values from `by_value` on.
typedef struct {
  uint32_t first, count;
  uint32_t by_value, value_count;
} gcn_symbol_set;

#pragma GCC visibility push(hidden)
extern const char wf_gcn_characters[];
extern const gcn_name_entry wf_gcn_names[];
extern const gcn_name wf_gcn_mnemonic_slots[GCN_HASH_SLOTS];
extern const uint32_t wf_gcn_mnemonic_count;
extern const gcn_piece wf_gcn_pieces[];
extern const gcn_storage_map wf_gcn_storage_maps[];
extern const gcn_coder wf_gcn_coders[];
extern const gcn_operand wf_gcn_operands[];
extern const gcn_shape wf_gcn_shapes[];
extern const gcn_variant wf_gcn_variants[];
extern const uint32_t wf_gcn_variant_count;
extern const uint32_t wf_gcn_chains[];
extern const uint32_t wf_gcn_cells[];
extern const gcn_window wf_gcn_windows[];
extern const gcn_choice wf_gcn_choices[];
extern const gcn_scalar wf_gcn_scalars[];
extern const gcn_direct wf_gcn_directs[];
extern const gcn_effects wf_gcn_effects[];
extern const gcn_row wf_gcn_rows[];
extern const uint32_t wf_gcn_row_lists[];
extern const gcn_mode wf_gcn_modes[];
extern const gcn_gpu wf_gcn_gpus[];
extern const uint32_t wf_gcn_gpu_count;
extern const gcn_symbol wf_gcn_symbols[];
extern const gcn_name wf_gcn_value_names[];
extern const gcn_symbol_set wf_gcn_sets[GCN_SET_COUNT];
#pragma GCC visibility pop

#endif
