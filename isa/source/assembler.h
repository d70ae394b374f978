// The state of assembling one file.
#ifndef WF_ASSEMBLER_H
#define WF_ASSEMBLER_H

#include "isa/kernel/descriptor_model.h"
#include "isa/kernel/section.h"
#include "isa/r600/program.h"
#include "isa/source/source.h"
#include "isa/text/lexer.h"

#define SECTION_STACK 64

#define KIND_OF_KERNEL UINT64_MAX // of a descriptor, which goes by the name of its kernel

// What the directives of this pass have said of a symbol so far.
typedef struct {
  unsigned binding, visibility, type;
  uint64_t size, alignment; // the second is that of a common symbol, or else 0
  bool has_binding, has_size;
  const char *original; // the name that it is set to, perhaps with an offset; or NULL
  size_t original_length;
  bool is_predefined, is_in_lds;
  bool is_signature; // of a group of sections
  bool is_unsure;    // a statement that the core does not know has named it
} symbol_traits;

// Symbols and sections are both found by name.
typedef struct {
  const char *name; // NULL in a free slot
  size_t length;
  uint64_t kind; // 0 for a symbol; for a section, 1 more than what tells it from others of its name
  wf_value value;
  uint64_t data_offset; // of a symbol outside the code, as wf_source_offset gives it
  size_t section;       // a symbol's, if its value counts labels; or the section's own number
  unsigned defined_in;  // the last pass that defined it, or 0
  unsigned used_early;  // the last pass that used it before that
  bool is_label, is_declared, is_common, is_set_twice;
  bool is_uncomputable; // it is set to something that neither the assembler nor a linker can know
  const char *awaited;  // a symbol that its value depends on and that has no final value yet, or NULL
  size_t awaited_length;
  wf_relocation
      alias; // what it is set to, if that is one external symbol and a constant; otherwise all zeros
  symbol_traits traits;
} source_name;

typedef struct {
  wf_source_section stated; // without its size
  uint8_t *bytes;
  size_t size, capacity; // of code
  uint64_t data_size;    // of any other section, whose bytes are not kept; or WF_UNKNOWN_OFFSET
  bool is_shared;        // an assembler puts metadata there
} source_section;

typedef struct {
  const wf_target *target;
  size_t most_bytes, total;
  source_name *names;
  size_t name_count, name_capacity;
  source_section *sections;
  size_t section_count, current, previous;
  size_t stack[SECTION_STACK][2], depth;
  unsigned pass;
  bool unsettled;               // this pass used a value that turned out otherwise
  bool are_labels_external;     // as they are to an absolute relocation
  bool counts_registers;        // the file uses .amdgcn.next_free_vgpr or its like
  size_t label_section;         // outside the code, that of the first label in the statement; or SIZE_MAX
  size_t external_uses;         // in the statement
  const char *first_label;      // in the statement, or NULL
  bool is_first_label_external; // so that the literal is relocated to its address
  bool lenient;                 // an unknown symbol is external, not a mistake
  const char *awaited;          // the same for the expression in hand
  size_t awaited_length;
  char cycle[120]; // names the symbols of a cyclic definition
  bool ended, out_of_memory, lacks_temporary;
  struct { // the R600 statements since the last directive
    wf_r600_note *notes;
    struct source_place {
      const char *text;
      size_t line, length, offset;
    } * places;
    size_t count, capacity;
  } run;
  struct { // the descriptor that is being read, from a block or from data
    wf_kernel_target target;
    const char *name; // NULL if there is none
    size_t name_length, data_size;
    bool is_in_block;
    kd_block block;
  } kernel;
  struct {
    const struct metadata_block *block; // that is open, or NULL
    const char *start;                  // of its text
    bool has_frame_sections;            // there has been a .cfi_sections
  } metadata;
  wf_kernel_features given_features;
  wf_functions functions;
  const wf_source_options *options;
  const wf_source_options *listening; // NULL but in the last pass
  wf_scope scope;
  wf_lexer lexer;
} assembler;

static inline bool wf_source_is_in_code(const assembler *state) {
  return state->sections[state->current].stated.is_code;
}

static inline bool wf_source_reports_data(const assembler *state) {
  return state->listening && state->listening->data_listener;
}

// Each of these returns false, or NULL, after recording a fault in the lexer.

// ---- names.c ----

uint64_t wf_source_hash(const char *name, size_t length, uint64_t seed);
source_name *wf_source_name(assembler *state, const char *name, size_t length, uint64_t kind);
source_name *wf_source_lookup(const assembler *state, const char *name, size_t length); // or a free slot
source_name *wf_source_descriptor_named(const assembler *state, const char *symbol, size_t length); // or NULL
bool wf_source_find(void *context, const char *name, size_t length, wf_value *out);

// Reads a word or a string, and finds the symbol. The pointer is good until the next name is looked up.
source_name *wf_source_read_symbol(assembler *state);
bool wf_source_define_label(assembler *state);

// Reads `NAME, VALUE` or `NAME = VALUE`.
bool wf_source_assign(assembler *state, char separator);

// ---- sections.c ----

// Only the first entry decides what kind of section it is.
bool wf_source_enter_section(assembler *state, const wf_source_section *stated, uint64_t identity);

// The size of a section so far, or WF_UNKNOWN_OFFSET. The second is for the current one.
uint64_t wf_source_size(const source_section *section);
uint64_t wf_source_offset(const assembler *state);

// Aligns the current section to a power of two. Returns the number of bytes that it must be padded with.
uint64_t wf_source_align(assembler *state, uint64_t boundary);

void wf_source_report_sections(const assembler *state);

// Passes over the rest of a line outside the code, after which no offset in its section is known.
bool wf_source_skip_data(assembler *state);

// Adds `count` copies of the bytes to the current section.
bool wf_source_emit(assembler *state, const uint8_t *bytes, size_t size, uint64_t count);
bool wf_source_emit_unit(assembler *state, const wf_unit *unit);

// ---- section_directives.c ----

bool wf_source_enter_usual_section(assembler *state, const char *name);
bool wf_source_read_section(assembler *state, unsigned pushes);
bool wf_source_return_to_section(assembler *state, unsigned pops); // .popsection or .previous

// ---- symbols.c ----

enum { SETS_BINDING = 4, SETS_VISIBILITY = 8 }; // added to one of those, for wf_source_declare
enum { COMMON_PLAIN, COMMON_LOCAL, COMMON_IN_LDS };

// These read what follows a directive.
bool wf_source_declare(assembler *state, unsigned what);
bool wf_source_read_type(assembler *state, unsigned unused);
bool wf_source_read_size(assembler *state, unsigned unused);
bool wf_source_read_common(assembler *state, unsigned kind);

// Passes over the rest of a statement that the core does not know, and that may change any symbol in it.
bool wf_source_doubt_names(assembler *state);

// The same for a statement that only uses its symbols, so that an assembler may list them as undefined.
bool wf_source_use_names(assembler *state, unsigned unused);

void wf_source_derive_descriptor_symbol(const assembler *state, source_name *descriptor);
void wf_source_report_symbols(const assembler *state);

// ---- programs.c: these two leave a fault in `at` instead ----

// Assembles the R600 statements of a line.
bool wf_source_add_statements(assembler *state, wf_source_error *at);

// Checks that the statements since the last call are whole programs.
bool wf_source_end_programs(assembler *state, wf_source_error *at);

// ---- kernels.c ----

bool wf_source_begin_kernels(assembler *state); // at the start of a pass
bool wf_source_check_target(assembler *state);  // reads the string of .amdgcn_target

// Raises .amdgcn.next_free_vgpr and .amdgcn.next_free_sgpr past the registers that the instruction names.
bool wf_source_count_registers(assembler *state, const wf_unit *unit);

bool wf_source_begin_descriptor(assembler *state); // reads the name after .amdhsa_kernel
bool wf_source_descriptor_line(assembler *state);

// The length of `kernel` in `kernel.kd`, or 0 for any other symbol.
size_t wf_source_kernel_length(const char *symbol, size_t length);

// Outside the code, data is passed over unless it follows a label such as kernel.kd.
void wf_source_note_data_label(assembler *state, const source_name *label);
void wf_source_add_descriptor_data(assembler *state, const uint8_t *bytes, size_t size, uint64_t count);

// ---- metadata.c ----

enum { HSA_BLOCK, PAL_BLOCK, OLD_HSA_BLOCK, INFO_BLOCK };

// These read what follows a directive.
bool wf_source_begin_metadata(assembler *state, unsigned block);
bool wf_source_read_note(assembler *state, unsigned kind); // a wf_metadata_kind
bool wf_source_read_frame_sections(assembler *state, unsigned unused);
bool wf_source_begin_frame(assembler *state, unsigned unused);

void wf_source_metadata_line(assembler *state, const char *line); // of the open block, which it may end
void wf_source_report_metadata(const assembler *state, wf_metadata_kind kind, const char *text,
                               size_t length);

// ---- relocations.c ----

// Whether its symbol is `.`, the place of this statement. In `.@abs32@lo`, that is an undefined symbol.
bool wf_source_names_here(const assembler *state, const wf_relocation *relocation);

// For these two, the lexer is at the mnemonic.
bool wf_source_relocate_instruction(assembler *state);
// If the literal is to be the address of its label, makes that label external and returns true.
bool wf_source_leave_label_to_linker(assembler *state);
bool wf_source_relocate_data(assembler *state, const char *expression, unsigned size);
bool wf_source_read_reloc(assembler *state);

// Completes a relocation that has its section and offset, and gives it to the listener.
bool wf_source_report_relocation(assembler *state, const char *at, const wf_relocation *relocation);

// ---- data.c ----

// Whether the symbol has one value here, which is a number, a place, or another symbol and a constant.
bool wf_source_has_clear_value(const assembler *state, const source_name *symbol);

// Returns whether the expression is a number. It records no fault.
bool wf_source_read_number(assembler *state, const char *expression, int64_t *out);

// Sets `out` if the expression is a number. Otherwise it reports a relocation, or bytes that are not known.
bool wf_source_read_datum(assembler *state, const char *expression, unsigned size, wf_value *out);

// For a .reloc outside the code. `target_text` is NULL if it names no symbol or constant.
bool wf_source_read_reloc_in_data(assembler *state, const char *place_text, const char *target_text,
                                  const wf_relocation_type *type);

// For the descriptor that the listener has just got, and that is about to be emitted.
bool wf_source_relocate_entry(assembler *state, const char *kernel, size_t length);

// ---- directives.c ----

bool wf_source_fits(int64_t value, unsigned size); // in so many bytes, with or without a sign
bool wf_source_skip_line(assembler *state, unsigned unused);
bool wf_source_directive(assembler *state);

#endif
