// The ISA core: bytes <-> instruction <-> text for AMD GPUs.
//
// It needs only libc, allocates nothing and has no mutable global state, so any thread may call it.
// An instruction lives in a wf_unit in the caller's storage. For the R600 family a unit is a whole program,
// and its names are those of its first statement that is more than the frame of an example.
#ifndef WF_ISA_H
#define WF_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Room for any unit's bytes, and for its text with the terminator. Later releases may raise them.
#define WF_MAX_BYTES 4096
#define WF_MAX_TEXT 102400

typedef struct {
  size_t offset; // of the fault, in the text that was given
  char message[200];
  // These are set where text is refused. Programs should match them, and not the message, which may change.
  const char *code;   // the name of the reason, such as out_of_range, or of the rule that is broken
  const char *detail; // what it is about, such as simm16; may be empty
  bool has_unit; // the code names a rule, and the unit is the illegal or disputed instruction that breaks it
} wf_error;

// ---- Targets ----

typedef struct {
  const char *name; // gfx902
  const char *isa;  // gfx900: the first GPU with the same instructions
  uint16_t number;  // EF_AMDGPU_MACH
} wf_gpu;

// A list of operand codes, as wf_operand has them.
typedef struct {
  const uint16_t *items;
  size_t count;
} wf_codes;

// What differs between the families of GPUs, for code that serves them all.
typedef struct {
  const char *name;      // GCN or R600
  bool has_programs;     // a unit is a whole program, and nothing follows it; otherwise it is one instruction
  bool has_field_syntax; // wf_parse_fields can read a unit
  bool has_llvm_mc;      // LLVM assembles it, and its releases differ; otherwise LLVM only compiles for it
  uint16_t literal_code; // the operand code of a 32-bit literal
  uint16_t float_code;   // that of an inline constant whose bits depend on the operand's type
  wf_codes class_codes;  // a code of each class of operand, and each that selects an extension such as DPP
  wf_codes edge_codes;   // the codes on either side of each boundary between classes
  wf_codes likely_codes; // the few that compilers use most
} wf_family;

const wf_family *wf_family_of(const wf_gpu *gpu);

// A GPU in one of its modes.
typedef struct {
  const wf_gpu *gpu;
  const void *tables;
  bool wave64;
  bool true16;
} wf_target;

#define WF_MAX_MODES 4
#define WF_GCN_BYTES 24 // of the longest GCN instruction

// The most bytes that decoding one unit can read.
size_t wf_lookahead(const wf_target *target);

size_t wf_gpu_count(void);
const wf_gpu *wf_gpu_at(size_t index);

// Fills `out` with every mode of `gpu`, its default first, and returns how many there are.
size_t wf_gpu_modes(const wf_gpu *gpu, wf_target out[WF_MAX_MODES]);

// `cpu` is a name in any case (gfx803, Fiji) or a target id (gfx90a:xnack+). `features` is in LLVM's
// spelling; NULL, "" and "-" mean the defaults. An error names the nearest known names.
bool wf_target_open(wf_target *out, const char *cpu, const char *features, wf_error *error);

// The features that select this mode, whatever a tool's defaults are; "-" if the GPU has one mode.
const char *wf_target_features(const wf_target *target);

// False for a mode that LLVM takes but the GPU cannot run, as wave64 on gfx1250.
bool wf_target_has_hardware(const wf_target *target);

// Whether the GPU mishandles a branch over 0x3f words, as RDNA 1 does.
bool wf_target_has_branch_bug(const wf_target *target);

// Releases of LLVM differ harmlessly: in the fill of unused fields, in default features and in spelling.
// Every target reads all of them, and writes as one does: the oldest, unless that does not know the GPU. Its
// canonical bytes are those of that release. Releases after the oldest all write as the newest does.
#define WF_OLDEST_LLVM 22
#define WF_NEWEST_LLVM 24

bool wf_is_new_gpu(const wf_gpu *gpu);                                   // the oldest release lacks it
unsigned wf_target_llvm(const wf_target *target);                        // one of those two
wf_target wf_target_for_llvm(const wf_target *target, unsigned release); // the same mode

// wf_target_open, with the default features of that release too.
bool wf_target_open_for_llvm(wf_target *out, const char *cpu, const char *features, unsigned release,
                             wf_error *error);

// A number for the GPU and mode that never changes its meaning.
uint16_t wf_target_number(const wf_target *target);
bool wf_target_from_number(wf_target *out, uint16_t number);

// ---- Units ----

typedef enum {
  WF_VALID,
  WF_ILLEGAL,   // length and text are known, but a named rule is broken
  WF_UNDEFINED, // no such opcode here, or a field names nothing
  WF_TRUNCATED, // more bytes are needed
} wf_outcome;

#define WF_GCN_FIELDS 128
#define WF_GCN_WORDS 3

// These three are the private parts of a wf_unit.
struct wf_gcn_state {
  const void *variant, *shape;
  uint64_t address_parts;
  uint64_t ignored[WF_GCN_WORDS];
  uint64_t literal;
  uint64_t inexpressible[WF_GCN_WORDS];
  uint8_t literal_size;
  uint8_t rule;
  uint8_t culprit;
  uint8_t bus_reads;
  uint8_t dispute;
  uint32_t field[WF_GCN_FIELDS];
};

struct wf_r600_slot {
  uint64_t fields, ignored;
};

struct wf_r600_state {
  uint16_t flow_slots, culprit;
  uint8_t rule;
  uint16_t marks[WF_MAX_BYTES / 8];
  struct wf_r600_slot slots[WF_MAX_BYTES / 8];
};

// Only `target` and `size` are for the caller to read.
typedef struct {
  wf_target target;
  size_t size; // in bytes
  union {
    struct wf_gcn_state gcn;
    struct wf_r600_state r600;
  };
} wf_unit;

// Decodes the first instruction in `bytes`, reading no further than `size`.
// `out` is filled unless the outcome is undefined or truncated.
wf_outcome wf_decode(const wf_target *target, const uint8_t *bytes, size_t size, wf_unit *out);

// Why bytes are no instruction.
typedef enum {
  WF_DEFECT_NONE,   // they are one, valid or illegal
  WF_DEFECT_CUT,    // it needs more bytes
  WF_DEFECT_FIELD,  // a field names nothing
  WF_DEFECT_TUPLE,  // a field names a register, but the tuple that starts there runs out of its file
  WF_DEFECT_OPCODE, // the format has no such opcode, or not in this form
  WF_DEFECT_FORMAT, // they are like no instruction
} wf_defect;

// Reads bytes as the instruction that they come nearest to; `out` is filled unless the defect is the
// format. A unit with a defect has names and fields, but must not be printed.
wf_defect wf_decode_nearest(const wf_target *target, const uint8_t *bytes, size_t size, wf_unit *out);

// Write unit->size bytes and return that size: the exact bytes, or with the ignored bits canonical.
size_t wf_encode(const wf_unit *unit, uint8_t out[WF_MAX_BYTES]);
size_t wf_encode_canonical(const wf_unit *unit, uint8_t out[WF_MAX_BYTES]);

// Quicker than an assignment, which copies all the room that a unit has.
void wf_copy(wf_unit *to, const wf_unit *from);

// Whether every field and every ignored bit is equal.
bool wf_equal(const wf_unit *a, const wf_unit *b);

// Whether the bytes are equal once the ignored bits are canonical.
bool wf_same(const wf_unit *a, const wf_unit *b);

// The ignored bits that are off their canonical value, and the bits that matter but have no spelling in
// this mode. Each returns whether there is one, and marks them in `mask` unless that is NULL.
bool wf_ignored_bits(const wf_unit *unit, uint8_t mask[WF_MAX_BYTES]);
bool wf_inexpressible_bits(const wf_unit *unit, uint8_t mask[WF_MAX_BYTES]);

// Whether the unit is, or starts with, an instruction that fuses with a certain next one into a single
// longer instruction. Only such a unit depends on the bytes after it, or has a prefix that decodes.
bool wf_fuses(const wf_unit *unit);

// Whether the unit is a relative branch, and how many bytes its target lies after the unit's own start.
// The text of a branch ends with the number for which a label can stand.
bool wf_branch_distance(const wf_unit *unit, int64_t *out);

const char *wf_mnemonic(const wf_unit *unit);        // v_add_f32, without the suffix of the form
const char *wf_second_mnemonic(const wf_unit *unit); // of a dual; otherwise empty
const char *wf_format(const wf_unit *unit);          // VOP2
const char *wf_form(const wf_unit *unit);            // e64+dpp16
const char *wf_encoding(const wf_unit *unit);        // DPP: the family of its last words, whatever its format

// The name of the rule that an illegal unit breaks, and what the rule demands. NULL for a valid unit.
const char *wf_rule(const wf_unit *unit);
const char *wf_rule_text(const wf_unit *unit);
const char *wf_rule_name(const wf_target *target, unsigned number); // NULL past the last, and for 0

// The name of a rule that a valid unit breaks, or NULL. LLVM's assembler enforces such a rule, and AMD's
// tables or shipped code do not. The unit has inexpressible bits, and wf_parse refuses its text with this
// code.
const char *wf_dispute(const wf_unit *unit);

// The field to blame for a broken rule, or for the defect of a field or a tuple. Empty if no one field is.
const char *wf_culprit(const wf_unit *unit);

// ---- Text ----

// Writes the text and a terminator, and returns the length.
size_t wf_print(const wf_unit *unit, char out[WF_MAX_TEXT]);

// The value of an expression.
typedef struct {
  int64_t number;
  int32_t labels; // labels added less labels subtracted: 1 makes `number` an address in the code
  bool deferred;  // it depends on the layout of the code, so it always takes a literal
  bool external;  // only a linker can know it
} wf_value;

// What a statement in a file can refer to.
typedef struct {
  // Returns false if there is no such symbol.
  bool (*find)(void *context, const char *name, size_t length, wf_value *out);
  void *context;
  int64_t address; // of this statement
} wf_scope;

typedef enum {
  WF_ASSEMBLED,
  WF_NEEDS_RELOCATION, // the unit is filled, with zeros where a linker would write
  WF_REFUSED,
} wf_assembly;

// Assembles one instruction, which a comment may follow. Without a `scope`, every symbol is external.
// `error` may be NULL.
wf_assembly wf_parse(const wf_target *target, const char *text, size_t length, const wf_scope *scope,
                     wf_unit *out, wf_error *error);

// Whether this is a listing of a program that leaves fields out, as a compiler's does. Only wf_amend can read
// one.
bool wf_is_partial(const wf_target *target, const char *text, size_t length);

// Reads R600 text that leaves some fields out, as llc's does, and takes those from the unit. Writes
// unit->size bytes, or returns false if it is not the text of a program of this shape.
bool wf_amend(const wf_unit *unit, const char *text, size_t length, uint8_t out[WF_MAX_BYTES]);

// ---- Effects: what a GCN instruction reads and writes, and where it goes ----

#define WF_OPERAND_CODES 768 // every code of a register or a constant is below this
#define WF_SCC 253           // the code of scc

// A set of registers of 32 bits, by the codes that wf_operand has as `named`. Where a GPU has 1,024 VGPRs,
// and so no AGPRs, their codes go on past that of v255.
#define WF_REGISTER_CODES 1280
typedef struct {
  uint64_t words[WF_REGISTER_CODES / 64];
} wf_registers;

static inline bool wf_has_register(const wf_registers *set, unsigned code) {
  return set->words[code / 64] >> code % 64 & 1;
}

static inline void wf_add_register(wf_registers *set, unsigned code) {
  set->words[code / 64] |= UINT64_C(1) << code % 64;
}

// Tools differ harmlessly, as on whether a vector instruction reads exec or a partial write is also a read.
// Any set from `required` to `allowed` is right.
typedef struct {
  wf_registers all, required, allowed;
} wf_access;

typedef enum {
  WF_FLOW_NEXT,
  WF_FLOW_JUMP,
  WF_FLOW_CONDITIONAL,
  WF_FLOW_CALL,
  WF_FLOW_INDIRECT,
  WF_FLOW_END,
  WF_FLOW_COUNT
} wf_flow;

#define WF_FLOW_NAMES \
  { "next", "jump", "conditional", "call", "indirect", "end" }

typedef struct {
  wf_access reads, writes;
  wf_flow flow;
  unsigned allowed_flows; // a bit for each that is right: s_swappc_b64 is a call, and is indirect
  bool has_target;
  int64_t to; // in bytes from the instruction's own start
} wf_effects;

// Implicit registers count. Memory, the program counter and the hardware registers of s_getreg_b32 do not,
// and an index in m0 is not followed. Returns false for R600.
bool wf_effects_of(const wf_unit *unit, wf_effects *out);
wf_flow wf_flow_of(const wf_unit *unit); // quicker, for that alone

// Each writes its text and a terminator, and returns the length: `s[8:9],scc`, and `reads=scc writes=
// flow=conditional to=-8`.
#define WF_MAX_EFFECTS 8192
size_t wf_print_registers(const wf_target *target, const wf_registers *all, char out[WF_MAX_EFFECTS]);
size_t wf_print_effects(const wf_target *target, const wf_effects *effects, char out[WF_MAX_EFFECTS]);

// Adds the registers of one name or range. `null` and the apertures have none. Returns false for any other
// word.
bool wf_read_registers(const wf_target *target, const char *text, size_t length, wf_registers *to);

// ---- Programs. Each returns false, or 0, for GCN and for a program that is illegal or long ----

// Adds the statements of another program to a unit, or takes one of its own out; the rest is laid out anew.
bool wf_join(wf_unit *unit, const wf_unit *other, bool in_one_group);
size_t wf_part_count(const wf_unit *unit);
bool wf_drop(wf_unit *unit, size_t part);

// ---- Fields ----

typedef struct {
  const char *name;
  uint64_t value;
  bool optional; // text can leave it out, and it is then `initial`
  uint64_t initial;
  uint64_t mask;              // the bits of `value` that this instruction has
  uint8_t bits[WF_MAX_BYTES]; // where they are
} wf_field;

// The fields that the unit uses, its literal last.
size_t wf_field_count(const wf_unit *unit);
void wf_field_get(const wf_unit *unit, size_t index, wf_field *out);
void wf_field_peek(const wf_unit *unit, size_t index, wf_field *out); // quicker, and leaves `bits` unusable

// Changes one field. That can change the length, the form or the outcome, so the result is decoded again;
// `unit` is left as it was if the result is undefined.
wf_outcome wf_field_set(wf_unit *unit, size_t index, uint64_t value);

// Writes a value into the field's bits of `bytes`, whatever that makes of them.
void wf_field_write(const wf_unit *unit, size_t index, uint64_t value, uint8_t bytes[WF_MAX_BYTES]);

// Marks the bits of the opcode.
void wf_opcode_bits(const wf_unit *unit, uint8_t mask[WF_MAX_BYTES]);

// A register or a constant, with a number for it that is the same in every field that can hold it.
typedef struct {
  uint32_t code;
  const char *kind; // vgpr, sgpr, literal, nothing, ...
  uint32_t named;   // the code once other fields have chosen the register file, as SDWA's `scalar` does
  uint32_t width;   // in registers; 0 where the operand is off
} wf_operand;

// Each returns false if the field is not of that sort, or has no value for that code.
bool wf_operand_get(const wf_unit *unit, size_t index, wf_operand *out);
bool wf_operand_value(const wf_unit *unit, size_t index, uint32_t code, uint64_t *out);

// Writes a `named` code into the bits of `bytes` that hold this operand, those of other fields included.
// Returns false, and writes nothing, if they cannot hold it.
bool wf_operand_write(const wf_unit *unit, size_t index, uint32_t named, uint8_t bytes[WF_MAX_BYTES]);

// The bits of a field that choose the register file of other operands, and so are part of their codes.
uint64_t wf_file_bits(const wf_unit *unit, size_t index);

// Whether the operand reads the literal and an inline constant has the same value, and that constant's code.
bool wf_operand_inlined(const wf_unit *unit, size_t index, uint32_t *out);

// Whether the operand is an inline float or the literal, and the bits that it then has in the operand's type:
// 1.0 is 0x3c00 as an f16, and a 32-bit literal is the high half of a double.
bool wf_operand_bits(const wf_unit *unit, size_t index, uint64_t *out);

// Reads a register or an inline constant, and fills `named` and `width`. The width is 0 if the text has none.
bool wf_operand_read(const wf_target *target, const char *text, size_t length, wf_operand *out);

// Writes a name for the code that is the same on every GPU of the family: v4, -16, 0.5, literal. A code whose
// meaning differs between them goes by its number, as in code124.
#define WF_MAX_OPERAND_NAME 24
void wf_operand_name(const wf_target *target, uint32_t code, char out[WF_MAX_OPERAND_NAME]);

// Whether the field is a number that the hardware extends with its sign; and whether it is an operand that
// can be a constant.
bool wf_field_is_signed(const wf_unit *unit, size_t index);
bool wf_takes_constants(const wf_unit *unit, size_t index);

// Writes `mnemonic=v_fma_f32 vdst=v5 src0=s[2:3] neg=1` and a terminator, and returns the length. Where an
// earlier form of the opcode has the same fields, `form=` follows the mnemonic.
size_t wf_print_fields(const wf_unit *unit, char out[WF_MAX_TEXT]);

// The same for the value of one field.
#define WF_MAX_FIELD_VALUE 64
size_t wf_print_field_value(const wf_unit *unit, size_t index, char out[WF_MAX_FIELD_VALUE]);

// Reads such words for a GCN instruction, in any order. A field that text can leave out may be missing. The
// unit's ignored bits are canonical. If the words give no instruction, the outcome is undefined and `error`,
// which may be NULL, says why.
wf_outcome wf_parse_fields(const wf_target *target, const char *text, size_t length, wf_unit *out,
                           wf_error *error);

// ---- Every instruction ----

// The number of pairs of an opcode and a form on the target.
size_t wf_example_count(const wf_target *target);

// A valid instruction of the pair. Returns false for the few pairs that have none.
bool wf_example(const wf_target *target, size_t index, wf_unit *out);
bool wf_example_like(const wf_unit *unit, wf_unit *out); // of the unit's pair

// The next example with this mnemonic, in any case. `*next` starts at 0. Returns false past the last.
bool wf_next_example(const wf_target *target, const char *mnemonic, size_t length, size_t *next,
                     wf_unit *out);

// Numbers below wf_pair_limit() for the unit's pair, and for what pairs with the same fields and operands
// share. They hold within one release.
uint32_t wf_pair_number(const wf_unit *unit);
uint32_t wf_shape_number(const wf_unit *unit);
uint32_t wf_pair_limit(void);

// A point of ISA coverage. Place 0 is the pair itself, and its class is 0 or the number of a broken rule.
// Place N is field N - 1 of a valid instruction, and its class is the kind of operand, or of value.
typedef struct {
  uint32_t pair;
  uint8_t place, class_number; // below WF_PLACES, and below 32
} wf_point;

#define WF_PLACES 24
#define WF_MAX_POINTS 256

size_t wf_points(const wf_unit *unit, wf_point out[WF_MAX_POINTS]);

// A row of the instruction tables in isa/gcn/tables, with the flags that hold on one target.
typedef struct {
  const char *mnemonic, *format, *signature, *flags;
  const char *slot_fields; // the field that holds each slot of the signature, or `-`, with commas
  uint32_t opcode;
  uint32_t opcode_limit;         // every opcode of the format is below this
  uint32_t column, column_count; // which of the tables' columns of opcodes the target reads
} wf_row;

size_t wf_row_count(const wf_target *target); // 0 for R600

// Fills `out`, and gives an example of the row's first form, or returns false if there is none. The row of a
// dual is the second half of its example.
bool wf_row_at(const wf_target *target, size_t index, wf_row *out, wf_unit *example);

// Writes another opcode into the bytes of a row's example.
void wf_row_write_opcode(const wf_target *target, size_t index, uint32_t opcode, uint8_t bytes[WF_GCN_BYTES]);

// The mnemonic that a word stands for on the target, as wf_mnemonic gives it; or NULL.
const char *wf_meaning(const wf_target *target, const char *word, size_t length);

// The endings by which a GCN mnemonic chooses a form, such as _e64. A longer one comes before its own ending.
#define WF_FORM_SUFFIXES 5
extern const char *const wf_form_suffixes[WF_FORM_SUFFIXES];

// The length of the `v`, `s`, `a` or `ttmp` with which a numbered GCN register starts, or 0.
size_t wf_register_prefix(const char *text, size_t length);

// Calls `visit` with each mnemonic, alias, modifier and named value of the target.
void wf_each_word(const wf_target *target, void (*visit)(void *context, const char *word), void *context);

#ifdef __cplusplus
}
#endif

#endif
