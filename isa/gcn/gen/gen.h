// The program that compiles the tables of isa/gcn/tables into C. Any fault in them ends it with a message.
#ifndef WF_GCN_GEN_H
#define WF_GCN_GEN_H

#include "isa/gcn/model.h"
#include "isa/gen/reader.h"

// ---- pool.c: arrays in which equal runs are stored once ----

typedef struct {
  size_t item_size;
  char *items;
  size_t count, capacity;
  struct pool_run *runs;
  size_t run_count, run_capacity;
} pool;

uint32_t pool_add(pool *to, const void *items, size_t count);
uint16_t pool_add_near(pool *to, const void *items, size_t count); // fails if the run starts too far in
void pool_free(pool *pool);

// ---- conditions.c: ISAs, modes and conditions ----

#define MAX_ISAS 32
#define MAX_FLAGS 256
#define MAX_SLOTS 5
#define COLUMNS GCN_COLUMNS

typedef enum { PROPERTY_half, PROPERTY_mods, PROPERTY_float, PROPERTY_either_wave } property;

typedef struct {
  bool present;
  uint8_t width, constants;
  uint32_t properties;
  const char *class_name; // NULL to take the form's
} slot;

typedef struct {
  size_t isa;
  bool wave64, true16;
  bool newest;                  // it is written as the newest LLVM writes it
  const char *flags[MAX_FLAGS]; // NULL where it is not set, otherwise its value
  slot slots[MAX_SLOTS];
} context;

typedef struct {
  const line *source;
  const char *name;
  size_t column;
  size_t wave_count;
  bool waves[2]; // wave64 of its modes, the default first
  bool has_true16;
  bool is_new;          // the oldest LLVM knows none of its GPUs
  size_t first_mode[2]; // for the oldest LLVM, and for the newest
} isa;

static inline size_t mode_count(const isa *isa) { return isa->wave_count * (isa->has_true16 ? 2 : 1); }

extern isa isas[MAX_ISAS];
extern size_t isa_count;

void read_targets(const char *folder);
const term *compile_condition(const line *at, char *const *words, size_t count);
void compile_conditions(table *lines);
bool holds(const term *condition, const context *in);
void read_flags(const char *folder);

// Each returns the number of the flag. A form's tags share their numbers with the rows' flags.
size_t give_flag(const line *at, const char *name); // which a row sets, and flags.tbl must declare
size_t give_tag(const line *at, const char *name);  // which a form sets
size_t test_flag(const line *at, const char *name); // which a condition asks for
void check_flags(void);
bool is_in_set(const char *name, const context *in);
uint32_t features_of(const context *in);
int find_property(const char *name);

// ---- slots.c: types and classes ----

void read_operands(const char *folder);
bool read_slot(const line *at, const char *text, const context *in, slot *out); // false for no such type
uint16_t class_members(const line *at, const char *name, const context *in);

// ---- layouts.c ----

typedef struct {
  uint8_t size;
  uint8_t widths[GCN_FIELD_COUNT];     // 0 for a field that is not there
  uint8_t places[GCN_FIELD_COUNT][32]; // the bit of the encoding for each bit of a field, or NO_PLACE
  uint64_t fixed[WF_GCN_WORDS], bits[WF_GCN_WORDS];
} layout;

#define NO_PLACE GCN_NO_PLACE

void read_layouts(const char *folder);
void resolve_layout(const line *user, const char *name, const context *in, layout *out);
gcn_field field_named(const line *at, const char *name);
void place_value(const line *at, const layout *in, gcn_field field, uint32_t value, uint32_t mask,
                 uint64_t bits[WF_GCN_WORDS], uint64_t marked[WF_GCN_WORDS]);

// ---- operands.c: one line of a group ----

// Returns false if the line does not apply. Adds the bits of each field that it needs to `uses`.
bool build_operand(const line *at, const context *in, const layout *fields, gcn_operand *out,
                   uint32_t uses[GCN_FIELD_COUNT]);
const char *substitute(const line *at, const char *value, const context *in);
void note_substitutions(const line *at);

// ---- forms.c: rows into variants ----

typedef struct {
  uint32_t variant;
  uint32_t opcode_bits; // of the first word
  const line *row;
} placed_variant;

void read_instructions(const char *folder);

// Returns the variants of a mode, and lists the mode's rows in `described`.
size_t expand_mode(const context *mode, placed_variant **out, gcn_mode *described);

// ---- effects.c ----

void read_effects(const char *folder); // once the mnemonics are known

// Returns the number of the gcn_effects of a row. The operands are those of its first form.
uint32_t settle_effects(const line *row, gcn_name mnemonic, const context *in, const gcn_operand *operands,
                        size_t count);

// ---- index.c: look-up tables ----

void read_aliases(const char *folder);
void index_mode(const context *mode, const placed_variant *variants, size_t count, gcn_mode *out);

// ---- symbols.c ----

void read_symbols(const char *folder);
void name_values(gcn_mode *mode);
void describe_scalars(const context *mode, gcn_mode *out);

// ---- shortcuts.c ----

// Completes the operands, shapes, variants and modes, after which none can be added.
void add_shortcuts(void);

// ---- coders.c ----

void put_coders(void); // and gives each variant and choice the number of its own

// ---- store.c: all that the tables have been compiled to ----

typedef struct {
  pool pieces, storage_maps, operands, shapes, variants, chains, cells, windows, choices, scalars, directs,
      value_names, effects, rows, row_lists;
  gcn_mode *modes;
  size_t mode_count;
  gcn_symbol *symbols;
  size_t symbol_count;
  gcn_symbol_set sets[GCN_SET_COUNT];
  const char **names;
  gcn_name name_slots[GCN_HASH_SLOTS]; // a hash table of the names
  size_t name_count, mnemonic_count;
} output;

extern output made;

gcn_name intern(const line *at, const char *name);
gcn_name intern_text(const line *at, const char *name); // of any length, for what the printer never writes

// ---- output.c ----

void write_output(const char *path);

// ---- file.c: the generated file ----

void open_output(const char *path);
__attribute__((format(printf, 1, 2))) void put(const char *format, ...);
void close_output(const char *path); // fails, and removes the file, if any write has failed

#endif
