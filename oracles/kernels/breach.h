// A breach is one way in which the answer to a kernel case breaks a law. docs/kernels.md has the laws.
#ifndef WF_BREACH_H
#define WF_BREACH_H

#include "oracles/base/map.h"
#include "oracles/base/memory.h"

// What has gone wrong. All but the first two contradict the subject's own object, and so need no reference.
typedef enum {
  WF_OF_OBJECT,   // that the file assembles to
  WF_OF_READING,  // of the bytes of a descriptor
  WF_OF_PRINTED,  // the source that the assembler prints
  WF_OF_LISTING,  // of the object
  WF_OF_COMPILED, // the text that the compiler prints
  WF_STEP_COUNT
} wf_step;

typedef enum {
  WF_ABOUT_REFUSAL,    // the assembler refuses it
  WF_ABOUT_ACCEPTANCE, // it takes what it should refuse
  WF_ABOUT_DESCRIPTOR, // the cause is the field
  WF_ABOUT_CODE,
  WF_ABOUT_RELOCATION,
  WF_ABOUT_SYMBOL,
  WF_ABOUT_DATA,
  WF_ABOUT_SECTION,   // its header
  WF_ABOUT_HEADER,    // of the ELF file
  WF_ABOUT_METADATA,  // the cause is the last key of its path
  WF_ABOUT_OMISSION,  // a descriptor is not listed; or with the cause WF_AN_INSTRUCTION, an instruction
  WF_ABOUT_DIRECTIVE, // one is listed that the GPU has no use for
  WF_ABOUT_TARGET,    // of a branch
  WF_ABOUT_REGISTER,  // that an operand means, given earlier instructions
  WF_ABOUT_SIZE,      // that is stated for a function
  WF_TOPIC_COUNT
} wf_topic;

extern const char *const wf_step_names[WF_STEP_COUNT], *const wf_topic_names[WF_TOPIC_COUNT];

#define WF_MOST_BREACHES 64 // that are shown of one answer
#define WF_AN_INSTRUCTION "an instruction"
#define WF_THE_REPLY "the reply" // as a `place`
#define WF_NOTHING "nothing"     // as `right` or `given`

// Each text is one line of plain ASCII, and may be empty.
typedef struct {
  wf_step step;
  wf_topic topic;
  const char *cause; // what the breaches of one fault share, such as a field or a message; it has no values
  const char *place; // a line of text, or a name in the object
  const char *right, *given;
} wf_breach;

// A report shows one breach for several wrong parts, such as the words of a section, and only the start of a
// long value. A gate must see all of them, or else a known fault could grow unnoticed.
typedef struct {
  wf_breach shown;
  uint64_t given; // a hash, as wf_hash_given gives for what is shown
} wf_unshown_part;

typedef struct {
  wf_breach *items;
  wf_unshown_part *unshown;
  size_t count, unshown_count;
  size_t latest;            // the item that stands for the breach added last
  bool is_partial;          // a part of the objects could not be compared
  bool is_partly_unchecked; // since the reference could not tell it, and so any subject would pass
  wf_map numbers, repeats;  // of the items, from 1; and how often each part has been added
  struct wf_part_tally {
    uint16_t count, last; // of the unshown parts of each item
  } tallies[WF_MOST_BREACHES];
  wf_arena arena;
} wf_breaches;

static inline void wf_note_uncompared(wf_breaches *list, bool is_unknown_to_reference) {
  list->is_partial = true, list->is_partly_unchecked |= is_unknown_to_reference;
}

bool wf_is_full(const wf_breaches *list); // so that it takes no more

// Copies a breach, and escapes its text. Of those with one cause and one first word of their place, only the
// first is shown.
void wf_add_breach(wf_breaches *to, wf_breach next);

// Adds a further part to the breach that was added last.
void wf_add_unshown(wf_breaches *to, uint64_t given);

static inline uint64_t wf_hash_given(const char *place, const char *given) {
  return wf_hash_text(place, wf_hash_text(given, 0));
}

// Takes out the breaches of all other topics. Returns whether any is left.
bool wf_keep_topic(wf_breaches *list, wf_topic topic);

// Keeps formatted text as long as the list.
const char *wf_breach_text(wf_breaches *list, const char *format, ...) WF_PRINTF(2, 3);

static inline const char *wf_breach_span(wf_breaches *list, wf_span text) {
  return wf_breach_text(list, "%.*s", WF_SPAN_ARGS(text));
}

// In an answer, each is a line that starts with `breach`. Reading passes over other lines.
void wf_write_breaches(wf_buffer *out, const wf_breaches *list);
void wf_read_breaches(wf_span text, wf_breaches *to);

void wf_breaches_free(wf_breaches *list);

#endif
