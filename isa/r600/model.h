// What the generator makes of the R600 tables.
#ifndef WF_R600_MODEL_H
#define WF_R600_MODEL_H

#include "isa/isa.h"

// clang-format off
#define R600_CLASSES(X) X(flow) X(alu) X(literal) X(fetch)
#define R600_ROLES(X) X(operand) X(option) X(source) X(destination) X(cache) X(part) X(op) X(fixed) X(reserved)
#define R600_KINDS(X) X(vgpr) X(kcache) X(constant) X(previous) X(literal) X(inline) X(special)

// The fields that give a program its structure.
#define R600_KEYS(X) X(addr) X(count) X(eop) X(last) X(dst_chan) X(bank_swizzle) X(kcache_mode0) X(kcache_mode1)

#define R600_RULES(X) \
  X(none, "") \
  X(clause_range, "a clause must lie within the program") \
  X(clause_in_flow, "a clause must not start among the control-flow words") \
  X(clause_overlap, "two clauses must be the same or not overlap") \
  X(clause_alignment, "a fetch clause must start at an even address") \
  X(jump_range, "a jump must go to a control-flow word") \
  X(open_group, "an ALU clause must end with a whole group and its literals") \
  X(group_units, "the instructions of a group must go to the units X, Y, Z, W and the transcendental one, in that order") \
  X(trans_swizzle, "the transcendental unit has only four bank swizzles") \
  X(unlocked_cache, "a constant must be read from a cache that its clause has locked")

#define R600_ENUM_CLASS(name) R600_##name,
#define R600_ENUM_ROLE(name) ROLE_##name,
#define R600_ENUM_KIND(name) KIND_##name,
#define R600_ENUM_KEY(name) KEY_##name,
#define R600_ENUM_RULE(name, text) R600_RULE_##name,
typedef enum { R600_CLASSES(R600_ENUM_CLASS) R600_CLASS_COUNT } r600_class;
typedef enum { R600_ROLES(R600_ENUM_ROLE) R600_ROLE_COUNT } r600_role;
typedef enum { R600_KINDS(R600_ENUM_KIND) R600_KIND_COUNT } r600_kind;
typedef enum { R600_KEYS(R600_ENUM_KEY) R600_KEY_COUNT } r600_key;
typedef enum { R600_RULES(R600_ENUM_RULE) R600_RULE_COUNT } r600_rule;
// clang-format on

#define R600_FAMILIES 4
#define R600_MOST_PIECES 6

// The bits of one statement: a slot of 64, or two for a fetch.
typedef struct {
  uint64_t half[2];
} r600_bits;

typedef struct {
  uint16_t first, last;
  uint8_t kind;
  const char *before, *after; // the number within a range comes between them
} r600_name;

typedef struct {
  const char *name, *text, *after;
  const r600_name *names; // NULL for a number
  uint32_t initial, plain;
  r600_bits bits;
  struct {
    uint8_t low, width;
  } pieces[R600_MOST_PIECES];
  uint8_t piece_count, name_count, width, role;
  uint8_t parts; // the items after it that belong to it
  bool optional, hex, by_llc;
} r600_item;

typedef struct {
  const char *name;
  const r600_item *items;
  r600_bits opcode;
  uint8_t item_count, class, slots;
  uint8_t keys[R600_KEY_COUNT]; // the number of each one's item, from 1
} r600_format;

typedef struct {
  const char *mnemonic, *tag, *alias, *aside;
  const r600_format *format;
  r600_bits fixed, value; // the bits that identify it
  r600_bits fields;       // all others are ignored
  uint8_t opens;          // the class of its clause, or 0
  char unit;              // a, v or t
  bool jumps, ends, is_plain;
} r600_row;

// Rows are sorted by class, and within one the more specific come first.
typedef struct {
  const r600_row *rows;
  uint16_t starts[R600_CLASS_COUNT + 1];
  uint16_t first_pair;
  bool has_trans_unit;
} r600_family;

typedef struct {
  wf_gpu gpu;
  const r600_family *family;
} r600_gpu;

extern const r600_gpu wf_r600_gpus[];
extern const uint32_t wf_r600_gpu_count, wf_r600_pair_count;

static inline uint32_t r600_get(const r600_item *item, r600_bits from) {
  uint64_t value = 0;
  for (size_t i = item->piece_count; i--;)
    value =
        value << item->pieces[i].width | (from.half[item->pieces[i].low / 64] >> item->pieces[i].low % 64 &
                                          ((UINT64_C(1) << item->pieces[i].width) - 1));
  return (uint32_t)value;
}

static inline void r600_set(const r600_item *item, r600_bits *in, uint64_t value) {
  for (size_t i = 0; i < item->piece_count; value >>= item->pieces[i++].width) {
    uint64_t *half = &in->half[item->pieces[i].low / 64], mask = (UINT64_C(1) << item->pieces[i].width) - 1;
    *half = (*half & ~(mask << item->pieces[i].low % 64)) | (value & mask) << item->pieces[i].low % 64;
  }
}

static inline bool r600_meet(r600_bits a, r600_bits b) {
  return (a.half[0] & b.half[0]) | (a.half[1] & b.half[1]);
}

#endif
