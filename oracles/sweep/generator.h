// What the depths of generate.h share.
#ifndef WF_GENERATOR_H
#define WF_GENERATOR_H

#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/sweep/generate.h"

#define WF_TRAILING 8                // bytes after an instruction, for a literal that a change calls for
#define WF_TRAILING_LITERAL "0x1234" // how those are printed

#define WF_LONGEST_SITE 160

typedef struct {
  char name[WF_LONGEST_SITE];
  const char *mnemonic; // NULL if the site is no opcode of this GPU
  bool is_wanted;       // by the filter
} wf_site;

// So that the filter does not change which opcode is the first of its format or shape, unwanted sites are run
// too, and send nothing. A second generator, which runs only the wanted ones, makes the stand-ins.
typedef struct {
  const wf_sweep_plan *plan;
  wf_depth depth;
  const wf_machine *machine;
  size_t example;     // the index of the opcode and form in hand
  wf_names modifiers; // of the mode in hand, from the broad depth on
  wf_site site;
  bool is_announced; // the plan's listener was last told of `site`
  wf_map seen;       // instructions, shapes and fields that an earlier opcode or mode has covered
  bool bytes_only;   // otherwise what decodes is sent as text too
  bool stands_in;
  wf_map *sent; // the cases of the example in hand, for both generators; NULL if there are no stand-ins
} wf_generator;

// Whether this is the first time that the generator is asked about this topic and key.
static inline bool wf_is_first(wf_generator *to, const char *topic, uint64_t key) {
  return wf_map_add(&to->seen, wf_hash_text(topic, key));
}

// DPP and SDWA extend another form of the same opcode.
static inline bool wf_is_extension(const wf_unit *unit) {
  return !strcmp(wf_encoding(unit), "DPP") || !strcmp(wf_encoding(unit), "SDWA");
}

// ---- sites.c ----

// Each makes a site of generate.h the current one.
void wf_enter_opcode(wf_generator *to, const wf_unit *unit);
void wf_enter_foreign(wf_generator *to, const wf_unit *unit);
void wf_enter_kernels(wf_generator *to, const char *topic);
void wf_enter_unassigned(wf_generator *to, const wf_unit *of_format);

// Sends a case of the current site, if that is wanted. `unit` is what the case decodes as, or NULL.
void wf_send(wf_generator *to, wf_verb verb, wf_span input, const wf_unit *unit);

// ---- emit.c ----

void wf_emit_text(wf_generator *to, wf_span text);
void wf_emit_spliced(wf_generator *to, wf_span before, const char *middle, wf_span after);
void wf_emit_bytes(wf_generator *to, const uint8_t *bytes, size_t size);
wf_outcome wf_emit_decoded(wf_generator *to, const uint8_t *bytes, size_t size,
                           wf_unit *out); // and gives the unit
size_t wf_encode_padded(const wf_unit *unit, uint8_t out[WF_MAX_BYTES + WF_TRAILING]);

// Fills the bits of the mask from its lowest up, which for a field in one piece gives it this value.
void wf_emit_with_bits(wf_generator *to, const wf_unit *unit, const uint8_t *mask, uint64_t value);
void wf_emit_other_bits(wf_generator *to, const wf_unit *unit);

// The instructions of another GPU that this one lacks.
void wf_emit_foreign(wf_generator *to, const wf_gpu *other);

// ---- What each depth adds for one plain example: brief.c, broad.c and full.c ----

void wf_emit_brief(wf_generator *to, const wf_unit *unit);
void wf_emit_broad(wf_generator *to, const wf_unit *unit);
void wf_emit_full(wf_generator *to, const wf_unit *unit);

// ---- kernels.c ----

// What the generator's depth adds for the first of the targets, which those with the same GPU follow.
void wf_emit_kernels(wf_generator *to, const wf_target *targets, size_t count);

// ---- near_misses.c ----

// Each modifier that some instruction of the target takes, with one of its values, as in `offset:1`.
wf_names wf_list_modifiers(const wf_target *target);

// The unit's text with each of those; with an op_sel that contradicts each .l or .h; with lit() and lit64()
// in each place; and with wrong operands.
void wf_emit_near_misses(wf_generator *to, const wf_unit *unit);

// The statement cut short at each operand, with one too many, and with each kind of word in each place.
void wf_emit_wrong_operands(wf_generator *to, wf_span text);

// ---- spellings.c ----

// Each alias that the target `target` has, in each form of its opcode if `in_each_form`, and otherwise in the
// first.
void wf_emit_aliases(wf_generator *to, const wf_target *target, bool in_each_form);

// The other ways to write the unit's mnemonic; and those to write each kind of word that its shape has not
// had yet.
void wf_emit_mnemonic_spellings(wf_generator *to, const wf_unit *unit);
void wf_emit_word_spellings(wf_generator *to, const wf_unit *unit);

// ---- sequences.c ----

// An instruction of each format and form, followed by one of each other, and by each that fuses and its
// halves; or with `by_every_opcode`, by each of the rest. The site is that of the first.
// `stand_ins` may be NULL.
void wf_emit_sequences(wf_generator *to, wf_generator *stand_ins, bool by_every_opcode);

#endif
