// LLVM as a subject: the decoder through libLLVM's C API, and the assembler through llvm-mc.
#ifndef WF_LLVM_H
#define WF_LLVM_H

#include "oracles/subjects/isolate.h"

// From gfx1250 on, LLVM's printer remembers this instruction's operand. This makes it forget.
#define WF_LLVM_RESET "s_set_vgpr_msb 0"

// Loads the library whose path is the argument.
extern const wf_guest wf_llvm_decoder;

// Assembles cases[i] into answers[i] for each i in `chosen`. All are for one machine, spelled as llvm-mc
// wants it, and each is one statement.
void wf_llvm_assemble(const char *program, double timeout, const wf_case *cases, const size_t *chosen,
                      size_t count, wf_answer *answers, wf_arena *arena);

// Gives the bytes of WF_LLVM_RESET, or returns 0 on a GPU without it.
size_t wf_llvm_reset_bytes(const wf_machine *machine, uint8_t out[WF_MAX_BYTES]);

#endif
