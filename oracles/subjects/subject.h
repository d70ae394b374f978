// A subject is anything that answers cases.
#ifndef WF_SUBJECT_H
#define WF_SUBJECT_H

#include "oracles/base/names.h"
#include "oracles/subjects/breaker.h"
#include "oracles/subjects/offers.h"

#define WF_SUBJECTS "builtin, llvm[:VERSION|:/PREFIX], recorded[:PATH|:22|:24], plugin:FILE.so, pipe:COMMAND"
#define WF_CASE_FILE_NAME "expected" // of the subject that holds the replies of case files
#define WF_PROBES 96                 // cases that tell what a subject can do
#define WF_BATCH 8192                // cases to ask at once

typedef enum {
  WF_SUBJECT_CORE,
  WF_SUBJECT_LIVE,
  WF_SUBJECT_STORED, // it answers only what it was once asked
} wf_subject_kind;

// What one call may cost.
typedef struct {
  double timeout;      // seconds for one case
  wf_breaker *breaker; // it counts what crashes and hangs cost, and spares the subject their like
} wf_limits;

typedef struct wf_subject wf_subject;

// Answers every case. The answers' bytes and text live in `arena`, or as long as the subject or case.
typedef void wf_asker(wf_subject *self, wf_limits limits, const wf_case *cases, size_t count,
                      wf_answer *answers, wf_arena *arena);

struct wf_subject {
  wf_subject_kind kind;
  const char *spec;           // as the user gave it
  const char *name, *version; // of who answers: for a recording, of who was recorded
  const char *tool;           // the command of its own llvm-mc, if it is an LLVM
  const char *program;        // and the path of that
  const char
      *instrumented; // the path of a plug-in that is built for an engine, and then `engine` is its name
  const char *engine;
  bool slow_assembler;   // a line of text costs it far more than an instruction's bytes
  bool survives_crashes; // a crash of its decoder costs no restart
  double timeout;        // seconds for one case, as the user gave it
  wf_breaker breaker;    // of the whole run
  wf_offers offers;
  struct wf_subject_coverage *coverage; // of its own code; NULL for a black box

  // What probes have shown, so that each is made once: its verbs, its habits, and how it writes each field.
  wf_map probed;
  wf_names styles;        // of the fields, as FIELD=STYLE
  double probing_seconds; // that the search for a verb among all the opcodes has taken

  wf_asker *ask;
  wf_asker *ask_unclassified; // of an LLVM; see llvm/markers.h
  wf_asker *ask_untraced;     // see trace.h
  void (*close)(wf_subject *self);
  void (*forget)(wf_subject *self); // makes the next question a new child's first; may be NULL

  // For a stored subject: sends every case that it holds for this GPU, or for all if `gpu` is NULL.
  void (*list)(wf_subject *self, const wf_gpu *gpu, wf_case_sink sink);
};

static inline wf_limits wf_usual_limits(wf_subject *subject) {
  return (wf_limits){subject->timeout, &subject->breaker};
}

// Calls `ask`, and gives the cases that it spares the short timeout that the breaker may allow.
wf_asker wf_ask_within;

// The same for questions that neither the breaker nor the stop may withhold.
wf_asker wf_ask_owed;

// Asks within the usual limits.
static inline void wf_ask(wf_subject *subject, const wf_case *cases, size_t count, wf_answer *answers,
                          wf_arena *arena) {
  wf_ask_within(subject, wf_usual_limits(subject), cases, count, answers, arena);
}

// Asks any number of cases, in batches, and sends each with its answer to the sink.
void wf_ask_all(wf_subject *subject, const wf_cases *list, wf_case_sink sink);

// Ends the program if the subject is unknown or cannot start.
wf_subject *wf_subject_open(const char *spec, double timeout);

// Whether the subject has an opinion on any instruction of this machine.
bool wf_subject_knows(wf_subject *subject, const wf_machine *machine);

// Closes a subject, and frees what its users have stored with it.
void wf_subject_close(wf_subject *subject);

// Whether it has an opinion on a valid instruction in this verb. One opcode is enough.
bool wf_subject_has_verb(wf_subject *subject, const wf_machine *machine, wf_verb verb);

// Whether LLVM answers, live or in a recording. Only its departures and its marks are known.
static inline bool wf_is_llvm(const wf_subject *subject) { return !strcmp(subject->name, "llvm"); }

// Whether these are the replies that someone has written into a case file.
static inline bool wf_is_case_file(const wf_subject *subject) {
  return subject->kind == WF_SUBJECT_STORED && !strcmp(subject->name, WF_CASE_FILE_NAME);
}

// Whether the subject's answer to any of the cases passes the test. It stops at the first, or at the deadline
// unless that is 0, and frees the list.
bool wf_any_answer(wf_subject *subject, wf_cases list, bool (*test)(const wf_answer *answer),
                   double deadline);

// Up to WF_PROBES valid instructions, spread over the formats; or a few plain files, or a descriptor.
wf_cases wf_probes(const wf_machine *machine, wf_verb verb);

// One valid instruction of each opcode.
wf_cases wf_each_opcode(const wf_machine *machine, wf_verb verb);

// What the builtin subject answers.
wf_answer wf_core_answer(const wf_case *question, wf_arena *arena);

wf_subject *wf_open_builtin(void);
wf_subject *wf_open_plugin(const char *file, double timeout);
wf_subject *wf_open_pipe(const char *command, double timeout);
wf_subject *wf_open_llvm(const char *which, double timeout); // "", a version or a prefix

// The shipped recordings of one release of LLVM, or for 0, of the oldest release that has each ISA.
wf_subject *wf_open_shipped(unsigned release);

// The recordings in a file or folder. "" stands for the shipped ones, and "22" or "24" for those of that
// release, unless a file has that name.
wf_subject *wf_open_recorded(const char *path);

// A stored subject that is filled from the seven-column rows of case files.
wf_subject *wf_open_expectations(void);
void wf_expect(wf_subject *expectations, const wf_case *one, const wf_answer *answer);

#endif
