// What a file says about its kernels: their descriptors, the target, and the registers that they use.
#include "isa/source/assembler.h"
#include "isa/source/predefined.h"
#include "isa/text/register_names.h"

#define DESCRIPTOR_SUFFIX ".kd"

static const char next_free_vgpr[] = ".amdgcn.next_free_vgpr", next_free_sgpr[] = ".amdgcn.next_free_sgpr";

static bool set_constant(assembler *state, const char *name, int64_t value) {
  source_name *symbol = wf_source_name(state, name, strlen(name), 0);
  if (!symbol) return false;
  symbol->value = (wf_value){.number = value}, symbol->defined_in = state->pass;
  symbol->traits.is_predefined = true; // an assembler has it only for some triples
  return true;
}

bool wf_source_begin_kernels(assembler *state) {
  const wf_predefined_symbol *symbols = NULL;
  state->kernel.target = (wf_kernel_target){*state->target, state->given_features};
  state->kernel.name = NULL, state->kernel.is_in_block = false;
  if (wf_family_of(state->target->gpu)->has_programs) return true;
  wf_kd_begin(&state->kernel.block, &state->kernel.target);
  state->functions = wf_kd_functions(&state->kernel.block.tables);
  bool good = set_constant(state, next_free_vgpr, 0) && set_constant(state, next_free_sgpr, 0);
  for (size_t i = 0, count = wf_version_symbols(&symbols); i < count && good; i++)
    good = set_constant(state, symbols[i].name, wf_gpu_version(state->target->gpu, symbols[i].part));
  return good;
}

bool wf_source_count_registers(assembler *state, const wf_unit *unit) {
  char text[WF_MAX_TEXT];
  wf_lexer lexer;
  wf_lex_start(&lexer, text, wf_print(unit, text), NULL);
  for (wf_register_name name; wf_next_register_name(&lexer, &name);) {
    if (name.file == 'a') continue;
    const char *counter = name.file == 'v' ? next_free_vgpr : next_free_sgpr;
    source_name *symbol = wf_source_name(state, counter, strlen(counter), 0);
    if (!symbol) return false;
    if (symbol->value.number <= name.last) symbol->value.number = name.last + 1;
  }
  return true;
}

// The GPU with its features is what follows the four parts of a triple. One that has the same instructions as
// the target is let through.
bool wf_source_check_target(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  if (lexer->kind != TOKEN_STRING) return wf_lex_fail(lexer, WF_REASON(expected_string, "expected a string"));
  char id[64] = "";
  for (size_t i = 1, dashes = 0, length = 0; i + 1 < lexer->length && length + 1 < sizeof id; i++)
    if (dashes == 4)
      id[length++] = lexer->start[i];
    else
      dashes += lexer->start[i] == '-';
  if (strstr(id, ":xnack"))
    state->kernel.target.features.xnack_off = wf_kernel_features_in(id, NULL).xnack_off;
  id[strcspn(id, ":+")] = 0;
  wf_target named;
  if (wf_target_open(&named, id, NULL, NULL) && strcmp(named.gpu->isa, state->target->gpu->isa) != 0)
    return wf_lex_fail_with(lexer, lexer->start, WF_REASON(other_target, "the source is for another GPU, "),
                            named.gpu->name, "");
  wf_source_report_metadata(state, WF_TARGET_ID, lexer->start + 1, lexer->length - 2);
  wf_lex_next(lexer);
  return true;
}

// ---- Descriptors ----

static void finish_descriptor(assembler *state) {
  if (state->listening && state->listening->descriptor_listener)
    state->listening->descriptor_listener(state->listening->context, state->kernel.name,
                                          state->kernel.name_length, state->kernel.block.bytes);
  state->kernel.name = NULL;
}

bool wf_source_begin_descriptor(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  const char *at = lexer->start;
  if (wf_family_of(state->target->gpu)->has_programs)
    return wf_lex_fail(lexer, WF_REASON(directive_of_other_gpu, "this GPU has no kernel descriptors"));
  source_name *kernel = wf_source_read_symbol(state);
  if (!kernel) return false;
  kernel->is_declared = true;
  source_name *descriptor = wf_source_name(state, kernel->name, kernel->length, KIND_OF_KERNEL);
  if (!descriptor) return false;
  if (descriptor->defined_in == state->pass)
    return wf_lex_fail_at(lexer, at, WF_REASON(redefined_symbol, "this kernel already has a descriptor"));
  descriptor->defined_in = state->pass;
  wf_source_derive_descriptor_symbol(state, descriptor);
  state->kernel.name = descriptor->name, state->kernel.name_length = descriptor->length;
  state->kernel.is_in_block = true;
  wf_kd_begin(&state->kernel.block, &state->kernel.target);
  return true;
}

bool wf_source_descriptor_line(assembler *state) {
  wf_lexer *lexer = &state->lexer;
  kd_block *block = &state->kernel.block;
  if (!WF_LEX_IS(lexer, ".end_amdhsa_kernel")) return wf_kd_read_line(block, lexer);
  if (!wf_kd_end(block, lexer)) return false;
  const char *kernel = state->kernel.name;
  state->kernel.is_in_block = false;
  finish_descriptor(state);
  wf_lex_next(lexer);
  return (lexer->kind == TOKEN_END ||
          wf_lex_fail(lexer, WF_REASON(expected_line_end, "expected the end of the line"))) &&
         wf_source_relocate_entry(state, kernel, state->kernel.name_length) &&
         wf_source_emit(state, block->bytes, sizeof block->bytes, 1);
}

size_t wf_source_kernel_length(const char *symbol, size_t length) {
  size_t suffix = strlen(DESCRIPTOR_SUFFIX);
  return length > suffix && !memcmp(symbol + length - suffix, DESCRIPTOR_SUFFIX, suffix) ? length - suffix
                                                                                         : 0;
}

void wf_source_note_data_label(assembler *state, const source_name *label) {
  size_t length = wf_source_kernel_length(label->name, label->length);
  if (length)
    state->kernel.name = label->name, state->kernel.name_length = length, state->kernel.data_size = 0;
}

void wf_source_add_descriptor_data(assembler *state, const uint8_t *bytes, size_t size, uint64_t count) {
  for (uint64_t i = 0; state->kernel.name && i / size < count; i++) {
    state->kernel.block.bytes[state->kernel.data_size++] = bytes[i % size];
    if (state->kernel.data_size == WF_DESCRIPTOR_SIZE) finish_descriptor(state);
  }
}
