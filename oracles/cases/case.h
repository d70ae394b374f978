// Cases, answers, and the rows that carry them in the pipe protocol and in files.
#ifndef WF_CASE_H
#define WF_CASE_H

#include "isa/isa.h"
#include "oracles/base/memory.h"

// A GPU and features as someone spelled them. Equal spellings are one object, which lives for ever.
typedef struct {
  const char *cpu, *features;
  uint64_t hash;
  bool known; // to the core; otherwise `error` says why not
  bool ahead; // it is not, and `target` is that of a GPU like it, good only for making inputs
  wf_target target;
  wf_error error;
} wf_machine;

const wf_machine *wf_machine_named(wf_span cpu, wf_span features);

// The machine whose features spell out this mode.
const wf_machine *wf_machine_of(const wf_target *target);

// The GPU's own name, however it was spelled.
static inline const char *wf_gpu_name(const wf_machine *machine) {
  return machine->known && !machine->ahead ? machine->target.gpu->name : machine->cpu;
}

// From now on the GPU `name` borrows the tables of `like`, and wf_machine_of gives it in that one's place.
void wf_machine_like(const char *name, const wf_gpu *like);

// Machines that are named from now on have the defaults, the fill and the spelling of this release of LLVM.
void wf_machines_follow_llvm(unsigned release);

typedef enum {
  WF_DIS,  // bytes, which start with an instruction
  WF_ASM,  // a statement
  WF_ENC,  // the fields of an instruction
  WF_KD,   // the 64 bytes of a kernel descriptor
  WF_FILE, // a whole file of assembly source
  WF_LLC,  // a program in LLVM IR, whose first line may have options for llc
} wf_verb;
#define WF_VERB_COUNT 6

typedef struct {
  const char *name;
  const char *tool; // what answers it, as a report calls that
  bool takes_bytes; // and not text
  bool is_kernel;   // its case is no single instruction; see oracles/kernels/
  char version;     // the first of case files and recordings that has it
} wf_verb_traits;

extern const wf_verb_traits wf_verb_table[WF_VERB_COUNT];

typedef struct {
  wf_verb verb;
  const wf_machine *machine;
  wf_span input;
} wf_case;

static inline bool wf_is_kernel_case(const wf_case *one) { return wf_verb_table[one->verb].is_kernel; }

// Adds the input on one line: as hex, or with escapes.
void wf_put_input(wf_buffer *out, const wf_case *one);

typedef enum {
  WF_STATUS_OK,
  WF_STATUS_REJECT,
  WF_STATUS_UNSUPPORTED,
  WF_STATUS_ILLEGAL,
  WF_STATUS_CRASH,
  WF_STATUS_HANG,
  // The subject was not asked. Each of these is written as `unsupported`.
  WF_STATUS_UNRECORDED,
  WF_STATUS_SPARED,  // by its breaker
  WF_STATUS_STOPPED, // the run had ended
} wf_status;

typedef struct {
  wf_status status;
  wf_span bytes, text;
} wf_answer;

static inline const char *wf_verb_name(wf_verb verb) { return wf_verb_table[verb].name; }
bool wf_verb_named(wf_span name, wf_verb *out);
const char *wf_status_name(wf_status status);
uint64_t wf_case_hash(const wf_case *own_case);

static inline bool wf_has_instruction(const wf_answer *answer) {
  return answer->status == WF_STATUS_OK || answer->status == WF_STATUS_ILLEGAL;
}

static inline bool wf_has_opinion(const wf_answer *answer) {
  return answer->status != WF_STATUS_UNSUPPORTED && answer->status < WF_STATUS_UNRECORDED;
}

// Whether a live subject was kept from answering.
static inline bool wf_was_withheld(const wf_answer *answer) {
  return answer->status == WF_STATUS_SPARED || answer->status == WF_STATUS_STOPPED;
}

static inline bool wf_has_died(const wf_answer *answer) {
  return answer->status == WF_STATUS_CRASH || answer->status == WF_STATUS_HANG;
}

// The case that checks an answer in the other direction: `asm` of a decoder's text, or `dis` of an
// assembler's bytes.
static inline wf_case wf_reverse_case(const wf_case *one, const wf_answer *answer) {
  return one->verb == WF_DIS ? (wf_case){WF_ASM, one->machine, answer->text}
                             : (wf_case){WF_DIS, one->machine, answer->bytes};
}

// Decodes the first instruction of `bytes`. On a machine that the core does not know, all is undefined.
static inline wf_outcome wf_decode_on(const wf_machine *machine, wf_span bytes, wf_unit *out) {
  return machine->known ? wf_decode(&machine->target, wf_bytes_of(bytes), bytes.size, out) : WF_UNDEFINED;
}

// The same for a case of any verb: text is assembled, and is undefined if it is refused. So is a kernel case.
wf_outcome wf_case_unit(const wf_case *one, wf_unit *out);

// Whether the case can be given to an outside tool. Text must be one statement, or for R600 one program.
// Fields must be those of an instruction of this GPU.
bool wf_is_one_unit(const wf_case *one);

// The case of `enc` for the valid instruction that a case of `dis` starts with. Returns false if there is
// none.
bool wf_as_fields(const wf_case *bytes, char room[WF_MAX_TEXT], wf_case *out);

// The fields of a case of `enc` as an encoder is sent them: all that the instruction has on this GPU, and its
// form. If `is_raw`, each is the number that its bits hold.
wf_span wf_encoder_request(const wf_case *fields, bool is_raw, char room[WF_MAX_TEXT]);

// The case without the bytes after its first instruction, where the core knows where that ends.
wf_case wf_case_trimmed(wf_case own_case);

// The first line of a case file that wavefuzz writes. A file without one has version 1.
#define WF_CASE_FILE_MARK "# wavefuzz-cases "
#define WF_CASE_FILE_HEADER WF_CASE_FILE_MARK "1\n"

// Whether this wavefuzz reads the case files and recordings of a version.
static inline bool wf_reads_version(wf_span version) {
  return version.size == 1 && *version.data >= '1' &&
         *version.data <= wf_verb_table[WF_VERB_COUNT - 1].version;
}

// Raises the version of a case file, if it states one, to what this verb needs.
void wf_suit_version(wf_buffer *file, wf_verb verb);

// Each reads its columns from the start of `row`, and returns NULL or what is wrong with them.
// What they return may point into the row and into the arena.
const char *wf_read_case(wf_span *row, wf_arena *arena, wf_case *out);
const char *wf_read_answer(wf_span row, wf_verb verb, wf_arena *arena, wf_answer *out);

// Undoes wf_buffer_escaped. Returns false if a backslash starts no escape.
bool wf_unescape(wf_span text, wf_arena *arena, wf_span *out);

// Each writes its columns, with no line break.
void wf_write_case(wf_buffer *out, const wf_case *own_case);
void wf_write_answer(wf_buffer *out, const wf_answer *answer);

// Bytes as people write them: `05580dd7`, `05 58 0D D7`, `[0x05,0x58]`; or, as `words`, 32-bit numbers
// such as `D70D5805 00020501`. Returns NULL or what is wrong.
const char *wf_read_typed_bytes(wf_span text, bool words, wf_buffer *out);

// A growing list of cases that owns their inputs.
typedef struct {
  wf_case *cases;
  size_t count;
  wf_arena inputs;
} wf_cases;

void wf_cases_add(wf_cases *list, wf_case one);
void wf_cases_free(wf_cases *list);

// Where a source of cases sends them. `expected` is NULL unless the case comes with its reply.
typedef struct {
  void (*take)(void *context, const wf_case *one, const wf_answer *expected);
  void *context;
} wf_case_sink;

// In a list of targets, the modes of a GPU are neighbours.
static inline bool wf_starts_gpu(const wf_target *targets, size_t index) {
  return !index || targets[index].gpu != targets[index - 1].gpu;
}

#endif
