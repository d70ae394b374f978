// The ISA core: bytes <-> instruction <-> text for AMD GPUs.
//
// It needs only libc, allocates nothing and has no mutable global state, so any thread may call it.
// An instruction lives in a wf_unit in the caller's storage.
#ifndef WF_ISA_H
#define WF_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Room for any unit's bytes, and for its text with the terminator. Later releases may raise them.
#define WF_MAX_BYTES 24
#define WF_MAX_TEXT 512

typedef struct {
  size_t offset; // of the fault, in the text that was given
  char message[200];
} wf_error;

// ---- Targets ----

typedef struct {
  const char *name; // gfx902
  const char *isa;  // gfx900: the first GPU with the same instructions
  uint16_t number;  // EF_AMDGPU_MACH
} wf_gpu;

// A GPU in one of its modes.
typedef struct {
  const wf_gpu *gpu;
  const void *tables;
  bool wave64;
  bool true16;
} wf_target;

#define WF_MAX_MODES 4

size_t wf_gpu_count(void);
const wf_gpu *wf_gpu_at(size_t index);

// Fills `out` with every mode of `gpu`, its default first, and returns how many there are.
size_t wf_gpu_modes(const wf_gpu *gpu, wf_target out[WF_MAX_MODES]);

// `cpu` is a name in any case (gfx803, Fiji) or a target id (gfx90a:xnack+). `features` is in LLVM's
// spelling; NULL, "" and "-" mean the defaults. An error names the nearest known names.
bool wf_target_open(wf_target *out, const char *cpu, const char *features, wf_error *error);

// The features that select this mode, whatever a tool's defaults are; "-" if the GPU has one mode.
const char *wf_target_features(const wf_target *target);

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

// Only `target` and `size` are for the caller to read.
typedef struct {
  wf_target target;
  size_t size; // in bytes
  struct wf_gcn_state {
    const void *variant;
    uint64_t literal;
    uint64_t ignored[WF_GCN_WORDS];
    uint64_t inexpressible[WF_GCN_WORDS];
    uint8_t literal_size;
    uint8_t rule;
    uint8_t culprit;
    uint32_t field[WF_GCN_FIELDS];
  } gcn;
} wf_unit;

// Decodes the first instruction in `bytes`, reading no further than `size`.
// `out` is filled unless the outcome is undefined or truncated.
wf_outcome wf_decode(const wf_target *target, const uint8_t *bytes, size_t size, wf_unit *out);

// Write unit->size bytes and return that size: the exact bytes, or with the ignored bits canonical.
size_t wf_encode(const wf_unit *unit, uint8_t out[WF_MAX_BYTES]);
size_t wf_encode_canonical(const wf_unit *unit, uint8_t out[WF_MAX_BYTES]);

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

const char *wf_mnemonic(const wf_unit *unit); // v_add_f32, without the suffix of the form
const char *wf_format(const wf_unit *unit);   // VOP2
const char *wf_form(const wf_unit *unit);     // e64+dpp16

// The name of the rule that an illegal unit breaks, and what the rule demands. NULL for a valid unit.
const char *wf_rule(const wf_unit *unit);
const char *wf_rule_text(const wf_unit *unit);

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

// Changes one field. That can change the length, the form or the outcome, so the result is decoded again;
// `unit` is left as it was if the result is undefined.
wf_outcome wf_field_set(wf_unit *unit, size_t index, uint64_t value);

// Writes `mnemonic=v_fma_f32 vdst=v5 src0=s[2:3] neg=1` and a terminator, and returns the length.
size_t wf_print_fields(const wf_unit *unit, char out[WF_MAX_TEXT]);

// ---- Every instruction ----

// The number of pairs of an opcode and a form on the target.
size_t wf_example_count(const wf_target *target);

// A valid instruction of the pair. Returns false for the few pairs that have none.
bool wf_example(const wf_target *target, size_t index, wf_unit *out);
bool wf_example_like(const wf_unit *unit, wf_unit *out); // of the unit's pair

// Calls `visit` with each mnemonic, alias, modifier and named value of the target.
void wf_each_word(const wf_target *target, void (*visit)(void *context, const char *word), void *context);

#endif
