// Assembles whole files, such as those that `clang -S` prints. This is the one part of the core that
// allocates.
#ifndef WF_SOURCE_H
#define WF_SOURCE_H

#include "isa/isa.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WF_LONGEST_SOURCE_LINE ((size_t)1 << 20)

struct wf_relocation;
struct wf_source_section;

// ELF's numbers for the binding, the visibility and the type of a symbol.
enum { WF_LOCAL, WF_GLOBAL, WF_WEAK };
enum { WF_INTERNAL = 1, WF_HIDDEN, WF_PROTECTED };
enum { WF_OBJECT = 1, WF_FUNCTION, WF_THREAD_LOCAL = 6 };
#define WF_ANY_TYPE 16U // for a type that the core cannot tell

#define WF_NOWHERE SIZE_MAX // in place of a section's number: the symbol is undefined, or common
#define WF_AS_NUMBER (SIZE_MAX - 1)

typedef struct {
  const char *name;
  size_t length;
  bool is_descriptor;        // of the kernel that has this name
  bool is_unknown;           // a linker may see it, but the core cannot tell all that follows
  bool needs_relocation;     // an object need not have it unless a relocation names it
  bool is_common, is_in_lds; // a linker finds room for it, and whether in LDS
  size_t section;
  uint64_t value; // of a name that is set to one, or the alignment of a common; otherwise WF_UNKNOWN_OFFSET
  uint64_t size;  // which may be that too
  unsigned binding, visibility, type;
} wf_source_symbol;

// What the text is that the metadata_listener gets.
typedef enum {
  WF_TARGET_ID,      // the string of .amdgcn_target
  WF_ISA_NAME,       // the string of .amd_amdgpu_isa
  WF_HSA_METADATA,   // the YAML of an .amdgpu_metadata block, with any comments
  WF_PAL_METADATA,   // that of an .amdgpu_pal_metadata block
  WF_PAL_REGISTERS,  // the operands of .amd_amdgpu_pal_metadata
  WF_OTHER_METADATA, // the name of a section that another directive adds to, such as .eh_frame
} wf_metadata_kind;

typedef struct {
  size_t most_bytes;                                    // of code; 0 for 1 GiB
  void (*listener)(void *context, const wf_unit *unit); // gets each instruction in turn; may be NULL
  void *context;
  // These may be NULL too. isa/kernel/descriptor.h, relocation.h and section.h have their types.
  const struct wf_kernel_features *features;
  // Gets the 64 bytes of each .amdhsa_kernel block, and of each label NAME.kd that stands before data.
  void (*descriptor_listener)(void *context, const char *kernel, size_t length, const uint8_t *bytes);
  // Gets each relocation of the code, with its offset in its section.
  void (*relocation_listener)(void *context, const struct wf_relocation *relocation);
  // Gets each label, with the number of its section and its offset there, which may be WF_UNKNOWN_OFFSET.
  void (*label_listener)(void *context, const char *name, size_t length, size_t section, size_t offset);
  // Gets the sections, from number 0 on, before any other listener is called.
  void (*section_listener)(void *context, const struct wf_source_section *section);
  // Says, in each pass, whether to put an s_nop after the branch that ends at this offset.
  bool (*pads_branch)(void *context, size_t section, size_t end);
  // Says whether a bare symbol in the 32-bit literal at this offset stands for its address, and not for the
  // distance to it.
  bool (*takes_address)(void *context, size_t section, size_t offset);
  // Gets the data outside the code, as `count` copies of the bytes, which are NULL if the core cannot tell
  // them. With this listener the source is read as for an object: relocations are also reported for that data
  // and for descriptors, a name in data need not be declared, and a temporary such as .L1 must be defined.
  void (*data_listener)(void *context, size_t section, uint64_t offset, const uint8_t *bytes, size_t size,
                        uint64_t count);
  // Gets, last of all and in no order, the symbols of the object. Some local ones may be left out.
  void (*symbol_listener)(void *context, const wf_source_symbol *symbol);
  void (*version_listener)(void *context, uint32_t version); // of each .amdhsa_code_object_version
  void (*metadata_listener)(void *context, wf_metadata_kind kind, const char *text, size_t length);
} wf_source_options;

typedef struct {
  size_t line;      // from 1
  const char *text; // of that line, within the source
  size_t length;
  wf_error error; // its offset is within the line
} wf_source_error;

// Whether an assembler leaves this name out of the object, as it does .L1.
bool wf_is_temporary(const char *name, size_t length);

// The s_nop 0 with which code is padded. Returns false if the GPU has none.
bool wf_idle_instruction(const wf_target *target, wf_unit *out);

// The code is every executable section: .text, then the others in the order in which they first appear.
// Lines end with \n. On success the caller frees `*code`.
bool wf_assemble_source(const wf_target *target, const char *text, size_t length,
                        const wf_source_options *options, uint8_t **code, size_t *size,
                        wf_source_error *error);

#ifdef __cplusplus
}
#endif

#endif
