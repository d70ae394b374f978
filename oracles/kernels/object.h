// What a code object means: its sections, symbols, relocations and kernel descriptors.
#ifndef WF_OBJECT_H
#define WF_OBJECT_H

#include "isa/kernel/descriptor.h"
#include "isa/kernel/section.h"
#include "isa/source/source.h"
#include "oracles/cases/state.h"

#define WF_ALL_CODE "*"             // names the one section of an outline whose code is joined
#define WF_ABSOLUTE "(absolute)"    // the section of a symbol that is a constant
#define WF_NO_SECTION "(undefined)" // how a report shows that a symbol has no section
#define WF_LABEL "label"            // the traits of a symbol of an outline
#define WF_DATA_LABEL "data label"  // or of a descriptor or other data, whose value may be WF_UNKNOWN_OFFSET
#define WF_ALIAS "alias"            // or of a name that is set to a value, if a relocation names it
#define WF_INEXACT "inexact"        // the line of a description that stands for has_unknown_addend
#define WF_DESCRIPTOR_SUFFIX ".kd"
#define WF_SYMBOL_TABLE ".symtab"      // has a gap if the core cannot tell a symbol that a linker may see
#define WF_MOST_DATA ((size_t)1 << 22) // that a description has the bytes of, in all sections together

typedef struct {
  const char *name;
  bool is_code;
  uint8_t *bytes;     // NULL if only a digest is known
  size_t size;        // SIZE_MAX if that does not tell it
  const char *digest; // of data, as a reply gives it in place of the bytes; or NULL
} wf_object_section;

// Each section that is not empty has one, even if it has no bytes in the file, as .bss.
typedef struct {
  const char *name;
  wf_section_header header;
  const char *group; // its signature, with `,comdat` if it is one; NULL if there is none, or it is not known
  const char *link;  // the section that the flag `o` ties it to; the same
} wf_object_header;

// Bytes of an outline that are not known. Neither they nor their relocations are compared.
typedef struct {
  const char *section;
  uint64_t offset, size; // which is WF_UNKNOWN_OFFSET for all the rest, whose length is not known either
} wf_object_gap;

typedef struct {
  const char *name;
  const char *section; // empty if it is undefined
  uint64_t value, size;
  const char *traits; // as in traits.h, or one of those above
} wf_object_symbol;

typedef struct {
  const char *section;
  uint64_t offset;
  const char *type;
  const char *symbol; // a local one goes by its section, as `(.text)`; a constant is WF_ABSOLUTE
  int64_t addend;
} wf_object_relocation;

typedef struct {
  const char *kernel;
  uint8_t bytes[WF_DESCRIPTOR_SIZE]; // without the entry, which is a linker's to fill
} wf_object_descriptor;

// A relocation that only gives the distance to a symbol of its own section is applied, and not listed.
typedef struct {
  bool is_outline;            // as in outline.h
  bool is_of_core;            // an outline that leaves out nothing but its gaps
  bool lacks_metadata;        // or also the notes and the features in `flags`, as in older recordings
  const char *malformed_line; // of a description, or NULL
  bool has_headers;           // a reply need not give any
  bool has_namesakes;         // a reply has given two sections of code one name, so its symbols are ambiguous
  bool has_misfit_addend;     // of an outline: with SHT_REL, it is not clear which bytes hold an addend
  bool has_unknown_addend;    // or a relocation names a symbol whose offset is not known
  uint64_t abi_version, flags; // of the ELF header, or WF_UNKNOWN_OFFSET
  wf_span source;              // that it is the reference for, if any
  wf_object_section *sections;
  wf_object_header *headers;
  wf_object_symbol *symbols;
  wf_object_symbol *entries; // what an outline knows of the symbol table, as wf_source_symbol has it
  wf_object_relocation *relocations;
  wf_object_descriptor *descriptors;
  wf_object_gap *gaps;
  size_t section_count, header_count, symbol_count, entry_count, relocation_count, descriptor_count,
      gap_count;
  wf_arena arena;
} wf_object;

// Each returns NULL if there is none.
wf_object_section *wf_section_of(const wf_object *object, const char *name);
const wf_object_header *wf_header_of(const wf_object *object, const char *name);
const wf_object_symbol *wf_symbol_of(const wf_object *object, const char *name);

bool wf_has_gap(const wf_object *object, const char *section);

bool wf_has_same_place(const wf_object_relocation *a, const wf_object_relocation *b);

// What a relocation names for a local symbol of this section.
const char *wf_section_symbol(wf_object *object, const char *section);
const char *wf_section_symbol_of(wf_object *object, const wf_object_symbol *symbol); // or WF_ABSOLUTE

bool wf_has_offset(const wf_object_symbol *symbol); // false for NULL

// Makes the relocation count from the start of its symbol's section.
void wf_refer_to_section(wf_object *object, wf_object_relocation *relocation, const wf_object_symbol *symbol);

// A copy that lives as long as the object.
const char *wf_object_keep(wf_object *object, wf_span text);

// False for a section that is empty, one of debug information, and the tables of symbols and relocations.
bool wf_has_meaning(const char *name, const wf_section_header *header);

// Adds the header and the bytes of a section that has meaning. Several can have one name, so each after the
// first gets a number, as `.text#2`. Returns the name that it goes by.
const char *wf_add_section(wf_object *object, wf_object_header section, bool is_code, wf_span bytes);

// The `group` of a header.
const char *wf_group_text(wf_object *object, wf_span signature, bool is_comdat);

// How a report names a section.
const char *wf_section_text(const char *name);

// Applies the relocation to `symbol`, or else adds it.
void wf_add_relocation(wf_object *object, wf_object_relocation relocation, const wf_object_symbol *symbol);

void wf_add_descriptor(wf_object *object, wf_span kernel, const uint8_t *bytes);

// For these two, the section may be NULL. The second clears what it has of these bytes.
wf_span wf_bytes_in(const wf_object_section *section);
void wf_blank(wf_object_section *section, uint64_t offset, uint64_t size);

bool wf_names_descriptor(const char *symbol);
bool wf_is_plain_name(wf_span name); // as in C

// NULL unless the symbol names a descriptor, with all its 64 bytes.
const wf_object_descriptor *wf_descriptor_at(const wf_object *object, const wf_object_symbol *symbol);

// Fills in a relocation as a linker would, if it counts from its place to `target`, an offset in its section.
bool wf_apply_relocation(wf_object_section *section, const wf_object_relocation *relocation, uint64_t target);

// For PAL and Mesa, an addend is kept in the bytes that the linker fills in. Clears those, and returns it. A
// branch has none.
int64_t wf_take_addend(wf_object_section *section, uint64_t offset, const wf_relocation_type *type);

void wf_object_free(wf_object *object);

// The GPU of a machine that the core knows, with the features that change a descriptor.
wf_kernel_target wf_kernel_target_of(const wf_machine *machine);

// Returns false if the file is malformed. The object must be freed either way.
bool wf_object_of_elf(wf_span file, wf_object *out);

// ---- description.c: an object as lines of text, which docs/formats.md describes ----

void wf_describe_object(wf_buffer *out, const wf_object *object);

// The digest that stands for data beyond WF_MOST_DATA, and whether a text is of that form.
const char *wf_digest_of(wf_object *owner, const wf_object_section *section);
bool wf_is_own_digest(const char *digest);

// Descriptions have grown: first by headers, and then by the kind of each common symbol. Counts those it has.
unsigned wf_detail_of(wf_span description);

// Passes over lines of other kinds. Returns false if one of its own is malformed.
bool wf_object_of_description(wf_span text, wf_object *out);

#endif
