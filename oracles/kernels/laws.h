// The answer to a kernel case. A subject that has its own tools is held to the laws that need no reference
// while it answers, so its answer has its object and then its breaches.
#ifndef WF_KERNEL_LAWS_H
#define WF_KERNEL_LAWS_H

#include "oracles/kernels/breach.h"
#include "oracles/kernels/object.h"

#define WF_UNLISTED "unlisted" // a line of an answer: the subject has no tool that lists its object
#define WF_LINE_MARK "line "   // starts the text of a refusal: `line 3: invalid operand`

typedef enum {
  WF_TO_OBJECT,         // from source
  WF_TO_SOURCE,         // from source
  WF_TO_LISTED_CODE,    // from an object
  WF_TO_LISTED_KERNELS, // from an object: its descriptors, whose symbols `names` has with commas between them
  WF_COMPILE_TO_SOURCE,
  WF_COMPILE_TO_OBJECT,
} wf_tool_job;

typedef struct {
  // The text of an `ok` is what the tool has written, and that of a `reject` has a line for each error.
  wf_answer (*run)(void *context, wf_tool_job job, wf_span input, const char *names);
  void *context;
  const wf_machine *machine;
  wf_arena *scratch; // where `run` keeps its answers
} wf_toolchain;

// Each gives a text that lives in the toolchain's scratch arena.
wf_answer wf_answer_file(const wf_toolchain *tools, wf_span source);
wf_answer wf_answer_program(const wf_toolchain *tools, wf_span program);

// The step in which a subject has crashed or hung.
wf_step wf_step_of_death(const wf_answer *answer);

// What the core answers. It has no compiler. It makes the choices that `like` makes, as in outline.h.
wf_answer wf_core_kernel_answer(const wf_case *one, const wf_object *like, wf_arena *arena);

// The line of this number, from 1, without its comment; or an empty span.
wf_span wf_source_line(wf_span source, size_t number);

// Takes the first line off the text of a refusal. Returns the number of the line that it is about, or 0.
size_t wf_cut_error(wf_span *errors, wf_span *message);

// Adds a breach for each of those lines.
void wf_note_refusals(const wf_machine *machine, wf_span source, wf_span errors, wf_step step,
                      wf_breaches *out);

// ---- listing.c ----

// Checks that the listing of an object has all its code, and what it says of targets and registers. Adds to
// `source` the text of each instruction that must assemble to its own bytes, and those to `code`.
void wf_check_listed_code(const wf_machine *machine, const wf_object *object, wf_span listing,
                          wf_breaches *out, wf_buffer *source, wf_buffer *code);

// Adds the listed descriptors to `source`, and takes out of the object those that are not listed.
void wf_check_listed_kernels(const wf_machine *machine, wf_object *object, wf_span listing, wf_breaches *out,
                             wf_buffer *source);

// For a listing that does not assemble, so that one line which is refused does not hide the others.
void wf_check_listed_values(const wf_machine *machine, const wf_object *object, wf_span listing,
                            wf_breaches *out);

#endif
