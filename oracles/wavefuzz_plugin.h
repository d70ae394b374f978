// A decoder or assembler as a wavefuzz subject. Define `wavefuzz_plugin`, build a shared library, and pass
// `--subject plugin:FILE.so`. It runs in a child process, so it may crash; it must not count on keeping
// state from one call to the next.
#ifndef WAVEFUZZ_PLUGIN_H
#define WAVEFUZZ_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WF_PLUGIN_ABI 1
#define WF_PLUGIN_ABI_WITH_OFFERS 2 // of a plug-in that also defines `wavefuzz_plugin_offers`

typedef enum {
  WF_PLUGIN_OK,
  WF_PLUGIN_REJECT,      // this is no instruction
  WF_PLUGIN_UNSUPPORTED, // no opinion: an unknown GPU, or a format that is not implemented
  WF_PLUGIN_ILLEGAL,     // it decodes, but breaks a rule
} wf_plugin_status;

typedef struct {
  size_t size;    // set this to the number of bytes consumed or produced
  uint8_t *bytes; // for an assembler to fill
  size_t bytes_room;
  char *text; // the instruction, its fields (`mnemonic=s_nop simm16=3`), or why it is refused; may stay empty
  size_t text_room;
} wf_plugin_reply;

// `features` is in LLVM's spelling, or "-" for the plug-in's defaults. Either function may be NULL.
typedef struct {
  unsigned abi; // WF_PLUGIN_ABI or WF_PLUGIN_ABI_WITH_OFFERS
  const char *name, *version;
  wf_plugin_status (*decode)(const char *cpu, const char *features, const uint8_t *bytes, size_t size,
                             wf_plugin_reply *reply);
  wf_plugin_status (*assemble)(const char *cpu, const char *features, const char *text,
                               wf_plugin_reply *reply);
} wf_plugin;

typedef struct {
  const char
      *offers; // as in the greeting of the pipe protocol, such as "dialect" or "offset=signed"; may be NULL
  // An encoder with no text, which may be NULL. `fields` is as `wavefuzz dis --fields` prints it.
  wf_plugin_status (*encode)(const char *cpu, const char *features, const char *fields,
                             wf_plugin_reply *reply);
} wf_plugin_offers;

// A plug-in that reads kernel descriptors defines a function of this type too. It is given 64 bytes, and
// writes their fields into the text: `kernarg_size=8 enable_wavefront_size32=1`.
typedef wf_plugin_status wf_plugin_descriptor_reader(const char *cpu, const char *features,
                                                     const uint8_t *bytes, wf_plugin_reply *reply);

__attribute__((visibility("default"))) wf_plugin_descriptor_reader wavefuzz_plugin_read_descriptor;
__attribute__((visibility("default"))) extern const wf_plugin wavefuzz_plugin;
__attribute__((visibility("default"))) extern const wf_plugin_offers wavefuzz_plugin_offers;

#ifdef __cplusplus
}
#endif

#endif
